"""The benchmark suites: fixed deals with the solver's verdicts, as in seeds/README.md."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from solitaire_env.compiling import Array
from solitaire_env.errors import check_choice

# A suite never changes, and neither does what a name without its version stands for.
SUITES = {"pyramid-v1": "pyramid", "scorpion-v1": "scorpion", "scorpion-winnable-v1": "scorpion"}


class Suite(NamedTuple):
    name: str
    game: str
    deals: Array
    verdicts: list[str]


def load_suite(name: str) -> Suite:
    name = check_choice("suite", f"{name}-v1" if f"{name}-v1" in SUITES else name, SUITES)
    text = files("solitaire_env.seeds").joinpath(f"{name}.csv").read_text()
    _, *rows = csv.reader(text.splitlines())
    deals = np.array([int(deal) for deal, _ in rows], np.uint64)
    return Suite(name, SUITES[name], deals, [verdict for _, verdict in rows])


@cache
def known_verdicts(game: str) -> dict[int, str]:
    """The verdict of every deal of a game that is in a suite, with wild aces."""
    suites = [load_suite(name) for name in SUITES if SUITES[name] == game]
    return {
        d: v for suite in suites for d, v in zip(suite.deals.tolist(), suite.verdicts, strict=True)
    }
