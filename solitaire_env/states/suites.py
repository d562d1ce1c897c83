"""The fixed suites of deals, with the solver's verdicts on them."""

import csv
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.core.game import Variant, load_game
from solitaire_env.kernels import Array
from solitaire_env.utils.errors import check_choice


def _suite_rows(name: str) -> list[list[str]]:
    text = files("solitaire_env.seeds").joinpath(f"{name}.csv").read_text("utf-8")
    return list(csv.reader(text.splitlines()))[1:]


# A suite never changes, and neither does what a name without its version stands for.
_INDEX = {suite: (game, rules) for suite, game, rules in _suite_rows("index")}
SUITES = {suite: game for suite, (game, _) in _INDEX.items()}


class Suite(NamedTuple):
    """Fixed deals of one game, each with the verdict of a solver that sees all cards."""

    name: str
    game: str
    deals: Array
    verdicts: list[str]

    @property
    def fixed_rules(self) -> dict[str, Any]:
        """The keywords that its line of the index names. In `evaluate`, agents choose the rest."""
        game = load_game(self.game)
        keywords = dict[str, Any]()
        for rule in _INDEX[self.name][1].split():
            keywords |= game.read_keyword(*rule.split("="))
        return keywords

    @property
    def variant(self) -> Variant:
        """The rules that the verdicts hold under."""
        return load_game(self.game).variant(**self.fixed_rules)


def load_suite(name: str) -> Suite:
    """A benchmark suite. A name without its version means `-v1`.

    Examples:
        >>> load_suite("scorpion-winnable").deals[:3].tolist()
        [33, 49, 58]
    """
    name = check_choice("suite", f"{name}-v1" if f"{name}-v1" in SUITES else name, SUITES)
    rows = _suite_rows(name)
    deals = np.array([int(deal) for deal, _ in rows], np.uint64)
    return Suite(name, SUITES[name], deals, [verdict for _, verdict in rows])


@cache
def known_verdicts(game: str, **keywords: Any) -> dict[int, str]:
    """The verdict of every deal that is in a suite, for a game and its own keywords."""
    verdicts: dict[int, str] = {}
    for suite in (load_suite(name) for name in SUITES if SUITES[name] == game):
        if suite.variant == load_game(game).variant(**keywords):
            verdicts.update(zip(suite.deals.tolist(), suite.verdicts, strict=True))
    return verdicts
