"""The commands of `solitaire-rl`, the games that `--load` adds, and how a mistake ends one."""

import sys
import warnings
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from typing import Annotated

import typer

from solitaire_agents.cli import analyse, evaluate, play, train
from solitaire_agents.display import prepare_streams, printable_lines
from solitaire_agents.workers import WorkerError, use_one_thread
from solitaire_env import MissingExtraError, __version__, load_game
from solitaire_env.registry import module_from, module_of, registrations
from solitaire_env.testing import ContractError, check_plain_rules

_MISTAKES = (ValueError, OSError, MissingExtraError, WorkerError)
_GAMES_CHECKED = 3  # of each game that --load adds

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    train.demo,
    train.train,
    evaluate.evaluate,
    evaluate.compare,
    evaluate.benchmark,
    analyse.solve,
    play.play,
    play.watch,
    analyse.advise,
    analyse.review,
    evaluate.record,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"solitaire-env {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    files: Annotated[
        list[Path] | None,
        typer.Option("--load", metavar="FILE.py", help="Run this file first, to add its games."),
    ] = None,
) -> None:
    """Play solitaire games, solve them, and train, score and watch agents for them.

    Start with: solitaire-rl demo
    """
    for file in files or ():
        _load(file)


def _load(path: Path) -> None:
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
    for name, _, _ in {*before} - {*after}:
        raise ValueError(
            f"{path} registers {name!r}, which is another game's name: choose a new one"
        )
    added = [name for name, *_ in after[len(before) :]]
    if not added and all(module != str(path.resolve()) for *_, module in after):
        raise ValueError(
            f'{path} registers no game: end it with register("NAME", "mine/Name-v0", __name__)'
        )
    for name in added:
        if not hasattr(import_module(module_of(name)), "GAME"):
            raise ValueError(f"{path} registers {name!r}, but the module that it names has no GAME")
        if (game := load_game(name)).name != name:
            raise ValueError(f"{path} registers {name!r}, but its game is named {game.name!r}")
        try:
            check_plain_rules(game, _GAMES_CHECKED)
        except ContractError as error:
            raise ValueError(str(error)) from None


def _format_warning(message: Warning | str, *_: object) -> str:
    return f"warning: {printable_lines(str(message))}\n"


def main() -> None:
    """Run a command. A mistake ends it with one line and status 2."""
    use_one_thread()
    prepare_streams()
    warnings.formatwarning = _format_warning  # type: ignore[assignment]
    try:
        app()
    except _MISTAKES as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print("error:", printable_lines(message), file=sys.stderr)
        sys.exit(2)
