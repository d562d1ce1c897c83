"""Which deals an evaluation plays, and which of them the solver can win."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.games import entry_of
from solitaire_agents.utils.terminal import progress_bar
from solitaire_agents.utils.workers import Progress, Workers
from solitaire_env import State, deck_text, load_suite, solve_many
from solitaire_env.authoring import Array, Game
from solitaire_env.core.deals import MAX_DEALS
from solitaire_env.solver.solving import BUDGET, solver_for
from solitaire_env.states.starts import Items, check_items, deals_and_decks
from solitaire_env.states.state import check_state
from solitaire_env.states.suites import SUITES, Suite, known_verdicts
from solitaire_env.utils.errors import check_integer

DEFAULT_DEALS = 10_000


class Deals(NamedTuple):
    items: Items  # deal numbers, decks or states: one for each game
    in_words: str
    rules: dict[str, Any]  # the game's own keywords that they come with
    suite: Suite | None = None


def deals_to_play(game: Game, deals: Any, suite: str | None) -> Deals:
    """The checked deals that the arguments `deals` and `suite` of `evaluate` ask for."""
    if suite is not None:
        if isinstance(deals, Iterable):
            raise ValueError("give either a suite or a list of deals")
        return _of_suite(game, load_suite(suite), deals)
    if not isinstance(deals, Iterable):
        count = DEFAULT_DEALS if deals is None else deals
        deals = range(check_integer("deals", count, 1, MAX_DEALS))
    items = check_items(deals)
    if not len(items):
        raise ValueError("there are no deals to play")
    if isinstance(deals, range) and deals.step == 1:
        return Deals(items, f"deals {deals[0]:,} to {deals[-1]:,}", {})
    if state := first_state(items):
        return Deals(items, f"{len(items):,} given positions", {**check_state(state, game).variant})
    return Deals(items, f"{len(items):,} given deals", {})


def _of_suite(game: Game, suite: Suite, count: Any) -> Deals:
    if suite.game != (game.solved_as or game.name):
        raise ValueError(f"the suite {suite.name} is for {suite.game}, not for {game.name}")
    rules = suite.fixed_rules
    if count is None:
        return Deals(suite.deals, f"suite {suite.name}", rules, suite)
    count = check_integer(f"deals of {suite.name}", count, 1, len(suite.deals))
    return Deals(suite.deals[:count], f"the first {count:,} deals of {suite.name}", rules, suite)


def first_state(items: Items) -> State | None:
    if isinstance(items, np.ndarray):
        return None
    return next((item for item in items if isinstance(item, State)), None)


def deal_name(item: Any) -> int | str:
    """An item's deal number if it has one, and else its deck as text."""
    if isinstance(item, State):
        item = item.deck if item.deal is None else item.deal
    return deck_text(item) if isinstance(item, tuple | list) else int(item)


def is_range(items: Items) -> bool:
    """Whether they are deal numbers in equal steps, and so were not chosen for their cards."""
    if not isinstance(items, np.ndarray):
        return False
    steps = np.diff(items)
    return bool(steps.all() and (steps == steps[:1]).all())


def deal_indices(items: Items) -> Array:
    """`[items]` numbers from 0, each shared by the numbers, decks and states of one deal."""
    deals = items if isinstance(items, np.ndarray) else _decks(items)
    return np.unique(deals, return_inverse=True)[1]


def clusters_of(items: Items) -> Array | None:
    """`deal_indices`, or None where the games are independent.

    They are if no deal is repeated, or if all are of one deal: an interval is then for that deal.
    """
    clusters = deal_indices(items)
    return None if clusters.max() + 1 in (1, len(items)) else clusters


def count_shared(items: Items, others: Items) -> int:
    """How many of the items are of the same deal as one of the others."""
    if isinstance(items, np.ndarray) and isinstance(others, np.ndarray):
        return int(np.isin(items, others).sum())
    return int(np.isin(_decks(items), _decks(others)).sum())


def _decks(items: Items) -> Array:
    """Each item's deck as one value, so that numpy can sort and compare whole decks."""
    decks = deals_and_decks(items)[1]
    return decks.view(f"V{decks.shape[1]}").ravel()


def has_solver(game: Game) -> bool:
    return game.pruning is not None or game.solved_as is not None


def verdicts_of(
    game: Game,
    items: Items,
    rules: Mapping[str, Any],
    solve: bool | None,
    workers: Workers,
    progress: bool,
) -> Array:
    """`[items]` verdicts: a suite's, or the solver's if `solve` or if that is quick, or else ""."""
    if solve is False or not (solve or has_solver(game)):
        return np.full(len(items), "")
    solved = solver_for(game).name
    known = known_verdicts(solved, **rules)
    listed = items.tolist() if isinstance(items, np.ndarray) else items
    numbers = [item if isinstance(item, int) else -1 for item in listed]
    verdicts = np.array([known.get(number, "") for number in numbers], "U10")
    missing = np.flatnonzero(verdicts == "").tolist()
    if missing and (solve or len(missing) <= entry_of(solved).quick_solves):
        rest = items[missing] if isinstance(items, np.ndarray) else [items[i] for i in missing]
        with progress_bar("solver", len(missing), progress) as bar:
            verdicts[missing] = solve_all(game, rest, rules, workers, bar.advance)
    elif missing:
        # A suite of winnable deals knows only winners, and would lift the ceiling of the others.
        suites = (load_suite(name) for name in SUITES if SUITES[name] == solved)
        sampled = {deal for each in suites if is_range(each.deals) for deal in each.deals.tolist()}
        verdicts[[number not in sampled for number in numbers]] = ""
    return verdicts


def solve_all(
    game: Game,
    items: Items,
    rules: Mapping[str, Any],
    workers: Workers,
    progress: Progress,
    budget: int = BUDGET,
) -> list[str]:
    """The solver's verdicts. With no `jobs` and no `ray`, threads solve on every core."""
    every_core = workers == Workers()
    size = len(items) if every_core else max(entry_of(solver_for(game).name).quick_solves // 5, 1)
    options = {**rules, "budget": budget, "threads": None if every_core else 1}
    parts = workers.map(partial(_solve_chunk, game.name, options), items, size, progress)
    return [verdict for part in parts for verdict in part]


def _solve_chunk(
    game: str, options: dict[str, Any], index: int, items: Items, progress: Progress
) -> list[str]:
    return solve_many(game, items, progress=progress, **options)
