"""Arguments that several commands share, and the files that commands write."""

import json
import re
import secrets
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from solitaire_agents.utils.terminal import printable
from solitaire_env import State, game_names, load_game, parse_deck, read_deals, saving
from solitaire_env.core.deals import check_deal
from solitaire_env.states.state import check_state
from solitaire_env.states.suites import SUITES
from solitaire_env.text.decks import is_remark
from solitaire_env.utils.files import check_writable, write_atomically

GameName = Annotated[
    str, Argument(metavar="GAME", help=f"{', '.join(game_names())}.", show_default=False)
]
AgentName = Annotated[
    str, Option("--agent", help="An agent's name, a run's path, or package.module:name.")
]
Aces = Annotated[str | None, Option(help="Short for --rule aces=...")]
Rule = Annotated[
    list[str] | None,
    Option(metavar="KEY=VALUE", help="One of the game's own keywords; repeat it for more."),
]
Seed = Annotated[int, Option(help="One seed gives one result.")]
Deal = Annotated[int | None, Option(help="A deal number.")]
Deck = Annotated[str | None, Option(help='52 cards, as in "KC 10h 9c ...", or JSON, or a board.')]
DealsFile = Annotated[Path | None, Option(help="A file with a deal number or a deck on each line.")]
Deals = Annotated[
    str | None, Option(metavar="N|A-B", help="The first N deals, or A to B.", show_default="10000")
]
Suite = Annotated[
    str | None, Option(help=f"{', '.join(name.removesuffix('-v1') for name in SUITES)}.")
]
Ceiling = Annotated[
    bool | None, Option(help="Solve deals outside the suites.", show_default="if quick")
]
Page = Annotated[Path | None, Option(help="Also write a web page.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is already there.")]
Jobs = Annotated[int | None, Option(help="Processes to use, or Ray tasks at a time.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Use this running Ray cluster.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def rules_of(game: str, rule: list[str] | None, aces: str | None = None) -> dict[str, Any]:
    """The game's own keywords that --rule and --aces give."""
    played = load_game(game)
    keywords = dict[str, Any]()
    for text in [*(rule or []), *([] if aces is None else [f"aces={aces}"])]:
        key, equals, value = text.partition("=")
        if not equals:
            raise ValueError(f"--rule takes KEY=VALUE, not {text!r}")
        for name, chosen in played.read_keyword(key, value).items():
            if keywords.setdefault(name, chosen) != chosen:
                raise ValueError(f"{name} is given twice, with different values")
    return {name: value for name, value in keywords.items() if name in played.keywords}


def as_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=2)


def say_skipped(number: int, line: str) -> None:
    kind = "remark" if is_remark(line) else "title"
    print(f"skipped line {number} as a {kind}: {line[:80]!r}", file=sys.stderr)


def at_most_one(**options: Any) -> None:
    if len(names := given(**options)) > 1:
        flags = " and ".join(f"--{name.replace('_', '-')}" for name in names)
        raise ValueError(f"{flags} cannot be used together")


def parse_count(text: str, option: str) -> int:
    """A count as in 20000, 20,000, 20k, 1.5M or 2e6."""
    plain = re.sub(r"(?<=\d)[,_](?=\d{3}(?!\d))", "", text.strip().lower())
    match = re.fullmatch(r"(\d{1,20})|(\d{1,9}(?:\.\d+)?)(k|m|e\d{1,2})", plain)
    if not match:
        raise ValueError(f"{option} takes a count such as 5000, 20k or 1.5M, not {text!r}")
    whole, digits, scale = match.groups()
    return int(whole) if whole else round(float(digits + {"k": "e3", "m": "e6"}.get(scale, scale)))


def parse_deals(text: str) -> range:
    """A-B is those deals, both included. N is the first N."""
    ends = [
        parse_count(part, "--deals") for part in re.split(r"(?<=\w) *[-\u2013] *", text, maxsplit=1)
    ]
    first, last = ends if len(ends) == 2 else (0, ends[0] - 1)
    if last < first:
        raise ValueError(f"--deals {text} names no deals")
    return range(check_deal(first), check_deal(last) + 1)


def chosen_deals(
    game: str,
    deals: str | None,
    suite: str | None,
    deals_file: Path | None,
    deck: str | None,
    rules: Mapping[str, Any] | None = None,
) -> Any:
    """What these options ask for, as `evaluate` takes it."""
    at_most_one(deals=deals, deals_file=deals_file, deck=deck)
    at_most_one(suite=suite, deals_file=deals_file, deck=deck)
    if deals is not None:
        return parse_count(deals, "--deals with --suite") if suite else parse_deals(deals)
    if deals_file is not None:
        return read_deals(deals_file, game, say_skipped, **(rules or {}))
    return None if deck is None else [parse_deck(deck, game, say_skipped)]


def opening(
    game: str, deal: int | None, deck: str | None, saved: Path | None, rules: Mapping[str, Any]
) -> State:
    """The game that the options name, or else a random deal with a number that is easy to type."""
    if saved is not None:
        return check_state(saving.load(saved, say_skipped), load_game(game), **rules)
    if deck is not None:
        return State.new(game, deal=deal, deck=parse_deck(deck, game, say_skipped), **rules)
    return State.new(game, deal=secrets.randbelow(1_000_000) if deal is None else deal, **rules)


def check_files(overwrite: bool, **paths: Path | None) -> None:
    """Refuse a bad path before the work starts. Each keyword is a flag's name."""
    flags: dict[Path, str] = {}
    for flag, path in paths.items():
        if path is not None:
            check_writable(path, overwrite=overwrite)
            if (first := flags.setdefault(path.resolve(), flag)) != flag:
                raise ValueError(f"--{first} and --{flag} need different files")


def write_then_print(
    files: Sequence[tuple[Path | None, Callable[[], bytes]]], overwrite: bool, text: str
) -> None:
    """Write each file that has a path. The text is printed even if one cannot be written."""
    try:
        for path, contents in files:
            if path is not None:
                write_atomically(path, contents(), overwrite=overwrite)
    finally:
        print(*map(printable, text.split("\n")), sep="\n")
