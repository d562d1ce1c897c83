"""A game as text that people can read and edit, and that reads back to the same State."""

import re
import reprlib
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from solitaire_env.core.game import Game, load_game
from solitaire_env.core.registry import game_names
from solitaire_env.states.state import State
from solitaire_env.text.decks import deck_text
from solitaire_env.utils.files import (
    Skipped,
    decode,
    numbered_lines,
    on_line,
    read_text,
    write_atomically,
)

TEXT_VERSION = 1
MAX_CHARACTERS = 100_000

_NUMBERING = re.compile(r"^(\d+)[.)]\s*")
_SETTING = re.compile(r"(\w+)\s*[:=]\s*(.*)")
_KEYS = ("format", "game", "deal", "deck", "steps", "forfeited")


def to_text(state: State) -> str:
    """A game as text: its rules, its deal, its moves, and the table as a remark.

    Examples:
        >>> saving.to_text(State.new("pyramid", deal=0).after(5)).splitlines()[:5]
        ['format: solitaire-env 1', 'game: pyramid', 'deal: 0', '', '1. QC to slot 5']
    """
    lines = [f"format: solitaire-env {TEXT_VERSION}", f"game: {state.game}"]
    lines += [f"{name}: {value}" for name, value in state.variant.changed.items()]
    lines += [f"deck: {deck_text(state.deck)}" if state.deal is None else f"deal: {state.deal}"]
    if state.steps != len(state.actions):
        lines.append(f"steps: {state.steps}")
    if state.forfeited:
        lines.append("forfeited: yes")
    lines += ["", *(f"{number}. {move}" for number, move in enumerate(state.moves(), 1))]
    lines += ["", *(f"# {line}".rstrip() for line in str(state).splitlines())]
    return "\n".join(lines) + "\n"


def from_text(text: str | bytes, skipped: Skipped | None = None) -> State:
    """The game that `to_text` wrote, or that a person typed in that form.

    Args:
        text: The saved game, or the bytes of its file.
        skipped: Called with the number and the text of each line that is passed over as a title.

    Raises:
        ValueError: It names the line that is wrong, and why.
    """
    if isinstance(text, bytes):
        text = decode(text[: 4 * MAX_CHARACTERS + 8], "the saved game")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"a saved game can have at most {MAX_CHARACTERS:,} characters")
    lines = [line.partition("#")[0].strip() for _, line in numbered_lines(text)]
    game = _game_of(lines)
    keys = {"aces", *_KEYS, *(name.lower() for name in game.keywords)}
    header: dict[str, str] = {}
    titles: dict[int, str] = {}
    moves: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        key, value = _setting(line)
        if key in keys:
            if key in header:
                raise ValueError(f"line {number}: a second '{key}:' line; a file holds one game")
            header[key] = value
        elif meant := get_close_matches(key, keys, 1, 0.75):
            raise ValueError(f"line {number}: unknown key {key!r}; did you mean {meant[0]!r}?")
        elif line:
            (moves if header else titles)[number] = line
    state = _opening(game, header)
    for number, title in titles.items():
        _check_title(number, title, state)
    for number, move in moves.items():
        with on_line(number):
            due = str(len(state.actions) + 1)
            if (numbered := _NUMBERING.match(move)) and numbered[1].lstrip("0") != due:
                raise ValueError(f"move {due} comes next, but this is numbered {numbered[1]}")
            state = state.after(state.parse(_NUMBERING.sub("", move)))
    if header.get("forfeited", "no") not in ("yes", "no"):
        raise ValueError("'forfeited:' must be followed by yes or no")
    steps = _number(header, "steps") if "steps" in header else state.steps
    if skipped:
        for number, title in titles.items():
            skipped(number, title)
    return replace(state, steps=steps, forfeited=header.get("forfeited") == "yes")


def _setting(line: str) -> tuple[str, str]:
    match = _SETTING.fullmatch(line.lower())
    return (match[1], match[2]) if match else ("", "")


def _game_of(lines: list[str]) -> Game:
    settings = dict(map(_setting, lines))
    if "game" not in settings:
        raise ValueError("this is not a saved game: it has no 'game:' line")
    if settings.get("format", "").split() not in ([], ["solitaire-env", str(TEXT_VERSION)]):
        raise ValueError(
            f"unknown format {reprlib.repr(settings['format'])}: a newer solitaire-env may read it"
        )
    names = {name.lower(): name for name in game_names()}
    return load_game(names.get(settings["game"], settings["game"]))


def _check_title(number: int, title: str, opening: State) -> None:
    """A line above the header is passed over, unless it may be a move or a rule."""
    is_move = bool(_NUMBERING.match(title))
    with suppress(ValueError):
        is_move = is_move or opening.parse(title) in opening.legal
    if is_move:
        raise ValueError(f"line {number}: moves go below the 'game:' and 'deal:' lines")
    words = re.findall(r"[^\W\d]+", title.lower())
    for name, values in {**load_game(opening.game).keywords, "forfeited": ()}.items():
        telling = [str(word).lower() for word in (name, *values)]
        if any(get_close_matches(word, telling, 1, 0.85) for word in words):
            raise ValueError(
                f"line {number}: {reprlib.repr(title)} may be a rule: write it as '{name}: VALUE',"
                " or start a remark with #"
            )


def _opening(game: Game, header: dict[str, str]) -> State:
    deal = _number(header, "deal") if "deal" in header else None
    keywords: dict[str, Any] = {}
    for name in header.keys() - _KEYS:
        keywords |= game.read_keyword(name, header[name])
    return State.new(game.name, deal=deal, deck=header.get("deck"), **keywords)


def _number(header: dict[str, str], key: str) -> int:
    if not re.fullmatch("[0-9]{1,30}", header[key]):
        raise ValueError(f"'{key}:' must be followed by a number in plain digits")
    return int(header[key])


def save(state: State, path: str | Path, *, overwrite: bool = False) -> None:
    """Write `to_text(state)` to a file, which must be new unless `overwrite` is true."""
    write_atomically(Path(path), to_text(state).encode(), overwrite=overwrite)


def load(path: str | Path, skipped: Skipped | None = None) -> State:
    """Read a file with `from_text`."""
    text = read_text(Path(path))
    try:
        return from_text(text, skipped)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
