"""Which deals an evaluation plays."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.players.agent import Agent
from solitaire_env import State, load_suite
from solitaire_env.authoring import Array, Game
from solitaire_env.deck.deals import MAX_DEALS
from solitaire_env.errors import check_integer
from solitaire_env.records.starts import Items, Suite, check_items, deals_and_decks
from solitaire_env.records.state import check_state

DEFAULT_DEALS = 10_000


class Deals(NamedTuple):
    items: Items  # deal numbers, decks or states: one for each game
    in_words: str
    rules: dict[str, Any]  # the game's own keywords that they come with
    suite: Suite | None = None


def deals_to_play(game: Game, deals: Any, suite: str | None) -> Deals:
    """What the arguments `deals` and `suite` of `evaluate` ask for."""
    if suite is not None:
        if isinstance(deals, Iterable):
            raise ValueError("give either a suite or a list of deals")
        return _of_suite(game, load_suite(suite), deals)
    if not isinstance(deals, Iterable):
        deals = range(
            DEFAULT_DEALS if deals is None else check_integer("deals", deals, 1, MAX_DEALS)
        )
    items = check_items(deals)
    if not len(items):
        raise ValueError("there are no deals to play")
    if isinstance(deals, range) and deals.step == 1:
        return Deals(items, f"deals {deals[0]:,} to {deals[-1]:,}", {})
    if states := states_among(items):
        rules = check_state(states[0], game).variant
        return Deals(items, f"{len(items):,} given positions", dict(rules))
    return Deals(items, f"{len(items):,} given deals", {})


def _of_suite(game: Game, suite: Suite, count: Any) -> Deals:
    if suite.game != (game.solved_as or game.name):
        raise ValueError(f"the suite {suite.name} is for {suite.game}, not for {game.name}")
    rules = suite.fixed_rules
    if count is None:
        return Deals(suite.deals, f"suite {suite.name}", rules, suite)
    count = check_integer(f"deals of {suite.name}", count, 1, len(suite.deals))
    return Deals(suite.deals[:count], f"the first {count:,} deals of {suite.name}", rules, suite)


def states_among(items: Items) -> list[State]:
    if isinstance(items, np.ndarray):
        return []
    return [item for item in items if isinstance(item, State)]


def deal_of(item: Any) -> int | tuple[int, ...]:
    """An item's deal number if it has one, and else its deck."""
    if isinstance(item, State):
        return item.deck if item.deal is None else item.deal
    return tuple(item) if isinstance(item, tuple | list) else int(item)


def clusters_of(items: Items) -> Array | None:
    """A number for each item, shared by those of one deal, be they numbers, decks or states.

    It is None where the games are independent: if no deal is repeated, or if all are of a single
    deal, in which case an interval is for that deal.
    """
    clusters = _numbered(items)
    return None if clusters.max() + 1 in (1, len(items)) else clusters


def count_deals(items: Items) -> int:
    """How many different deals the items are of."""
    return int(_numbered(items).max()) + 1


def is_range(items: Items) -> bool:
    """Whether they are deal numbers in equal steps, and so were not chosen for their cards."""
    if not isinstance(items, np.ndarray):
        return False
    steps = np.diff(items)
    return bool(steps.all() and (steps == steps[:1]).all())


def training_of(agent: Agent) -> dict[str, Any]:
    # A user's subclass may keep something else under this name, as torch's modules do.
    return agent.training if isinstance(agent.training, dict) else {}


def count_trained_on(agent: Agent, items: Items) -> int:
    """How many of the items are of deals that the agent's training started from."""
    starts = training_of(agent).get("starts")
    if not starts:
        return 0
    numbers = all(isinstance(start, int) for start in starts)  # in any order: they were checked
    return count_shared(items, np.array(starts, np.uint64) if numbers else check_items(starts))


def count_shared(items: Items, others: Items) -> int:
    """How many of the items are of the same deal as one of the others."""
    if isinstance(items, np.ndarray) and isinstance(others, np.ndarray):
        return int(np.isin(items, others).sum())
    return int(np.isin(_decks(items), _decks(others)).sum())


def _numbered(items: Items) -> Array:
    deals = items if isinstance(items, np.ndarray) else _decks(items)
    return np.unique(deals, return_inverse=True)[1]


def _decks(items: Items) -> Array:
    """Each item's deck as one value, so that numpy can sort and compare whole decks."""
    decks = deals_and_decks(items)[1]
    return decks.view(f"V{decks.shape[1]}").ravel()
