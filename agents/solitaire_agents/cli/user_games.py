"""`--load FILE.py`, which adds a user's games to every command."""

from pathlib import Path
from traceback import extract_tb

from solitaire_env import load_game
from solitaire_env.core.registry import module_from, registrations
from solitaire_env.testing import ContractError
from solitaire_env.testing.plain_rules import check_plain_rules

_GAMES_CHECKED = 3  # of each game that --load adds


def load_games(path: Path) -> None:
    """Run a file, and make sure that it has added games that can be played."""
    if not path.is_file():
        raise ValueError(f"--load needs a Python file, and there is none at {path}")
    before = registrations()
    try:
        module_from(path)
    except Exception as error:
        frames = extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == path.resolve()]
        where = f"{path}, line {lines[-1]}" if lines else str(path)
        raise ValueError(f"{where}: {type(error).__name__}: {error}") from None

    after = registrations()
    if replaced := [name for name, _, _ in {*before} - {*after}]:
        raise ValueError(
            f"{path} registers {replaced[0]!r}, which is another game's name: choose a new one"
        )
    added = [name for name, *_ in after[len(before) :]]
    if not added and all(module != str(path.resolve()) for *_, module in after):
        raise ValueError(
            f'{path} registers no game: end it with register("NAME", "mine/Name-v0", __name__)'
        )
    for name in added:
        try:
            game = load_game(name)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        try:
            check_plain_rules(game, _GAMES_CHECKED)
        except ContractError as error:
            raise ValueError(str(error)) from None
