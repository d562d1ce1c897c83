"""Where games start: deal numbers, decks and states as users give them."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from solitaire_env.core.deals import MAX_DEALS, at_most, check_deal, check_deals, decks_of
from solitaire_env.core.game import Game
from solitaire_env.kernels import Array, kernel
from solitaire_env.states.state import State, check_state
from solitaire_env.text.decks import Deck, check_deck

Items: TypeAlias = Array | Sequence[int | Deck | State]

_FOREIGN = {"minari_autoseed"}  # options that other libraries pass down to every environment
_CHECKS: dict[str, Callable[[Any], Any]] = {
    "deal": check_deal,
    "deck": check_deck,
    "state": check_state,
}


def check_items(items: Any) -> Items:
    """Check entries that are each a deal number, a deck or a `State`.

    Returns:
        An array of uint64 if all are numbers, and else a list of ints, tuples and states.

    Examples:
        >>> check_items(range(3)).tolist()
        [0, 1, 2]
    """
    if isinstance(items, Iterable) and not isinstance(items, str | bytes | range | Mapping):
        items = at_most(MAX_DEALS, items, "deals")
        numbers = isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind in "iu"
        if not numbers and not all(map(_is_number, items)):
            return _each(_check_item, items, "entry")
    return check_deals(items)


def check_starts(starts: Any, game: Game, **keywords: Any) -> Items:
    """`check_items`, for entries that episodes of a game are to start from.

    Args:
        starts: Deal numbers, decks and states, in any mix.
        game: The game that the states must be from.
        **keywords: The game's own, which the states must have been played with.

    Raises:
        ValueError: A state is from another game, has other rules, or is finished.
    """
    items = check_items(starts)
    for i, state in states_among(items, game, **keywords).items():
        if not state.legal:
            which = "this state" if len(items) == 1 else f"the state of entry {i}"
            raise ValueError(f"{which} is a finished game, so no episode can start from it")
    return items


def states_among(items: Items, game: Game, **keywords: Any) -> dict[int, State]:
    """The states among checked items, by index. They must fit this game and these keywords."""
    if isinstance(items, np.ndarray):
        return {}
    states = {i: item for i, item in enumerate(items) if isinstance(item, State)}
    for state in states.values():
        state.require(game, **keywords)
    return states


def deals_and_decks(items: Items) -> tuple[Array, Array]:
    """Each checked item's deal number `[B]`, which is 0 if it has none, and its deck `[B, 52]`."""
    if isinstance(items, np.ndarray):
        return items, decks_of(items)
    numbers = (item.deal if isinstance(item, State) else item for item in items)
    deals = np.array([number if isinstance(number, int) else 0 for number in numbers], np.uint64)
    decks = decks_of(deals)
    for i, item in enumerate(items):
        if not isinstance(item, int):
            decks[i] = item.deck if isinstance(item, State) else item
    return deals, decks


def laid_out(game: Game, variant: int, items: Items, states: Mapping[int, State]) -> Array:
    """The positions `[B]` of checked items and of the states among them, with hidden cards."""
    positions = np.zeros(len(items), game.position)
    _starter(game)(positions, deals_and_decks(items)[1], variant)
    for i, state in states.items():
        positions[i] = state.position
    return positions


@cache
def _starter(game: Game) -> Callable[[Array, Array, int], None]:
    start = game.rules.start

    @kernel
    def start_all(positions: Array, decks: Array, variant: int) -> None:
        for i in range(len(positions)):
            start(positions[i], decks[i], variant)

    return start_all


def read_options(options: Any, size: int, known: Sequence[str]) -> Items | None:
    """The starts that the options of a `reset` ask for, if any.

    Args:
        options: What `reset` was given.
        size: The number of games.
        known: The options that this environment takes.

    Returns:
        One item for `deal`, `deck` or `state`, and one a game for `deals`, `decks` or `states`.
    """
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dict, not {type(options).__name__}")
    for name in options:
        if name not in known and name not in _FOREIGN:
            raise ValueError(f"unknown option {name!r}; reset takes {', '.join(known)}")
    given = [k for k, v in options.items() if k.removesuffix("s") in _CHECKS and v is not None]
    if len(given) > 1:
        raise ValueError(f"give only one of the options {' and '.join(given)}")
    if not given:
        return None
    name = given[0]
    value = options[name]
    if name in _CHECKS:
        return [_CHECKS[name](value)]
    if isinstance(value, str | Mapping | Set) or not isinstance(value, Sized) or len(value) != size:
        raise ValueError(f"the option {name} must be a list of {size}, one for each game")
    return one_a_game(name, value)


def one_a_game(name: str, values: Any, limit: int = MAX_DEALS) -> Items:
    """Check the argument `deals`, `decks` or `states`."""
    if name == "deals":
        return check_deals(values, limit)
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, not {type(values).__name__}")
    kind = name.removesuffix("s")
    return _each(_CHECKS[kind], at_most(limit, values, name), f"the {kind} of game")


def _is_number(item: Any) -> bool:
    return not isinstance(item, Iterable | State)


def _check_item(item: Any) -> int | Deck | State:
    if isinstance(item, State):
        return check_state(item)
    return check_deal(item) if _is_number(item) else check_deck(item)


def _each(check: Callable[[Any], Any], values: Iterable[Any], what: str) -> list[Any]:
    checked = []
    for i, value in enumerate(values):
        try:
            checked.append(check(value))
        except ValueError as error:
            raise ValueError(f"{what} {i}: {error}") from None
    return checked
