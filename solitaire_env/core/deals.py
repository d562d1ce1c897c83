"""Deal numbers, the decks that they name, and the random streams that draw them."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from solitaire_env.kernels import Array, Record, compiled, kernel
from solitaire_env.kernels.bits import copy
from solitaire_env.utils.errors import check_integer

LAST_DEAL = 2**64 - 1
FIRST_TRAINING_DEAL = 2**32  # lower numbers are kept for evaluation
MAX_DEALS = 10_000_000  # in one call

STREAM = np.dtype([("state", np.uint64)], align=True)

_SORTED_DECK = np.arange(52, dtype=np.int8)
_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@compiled
def _splitmix(state: Any) -> Any:
    """SplitMix64's output for a state."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@compiled
def _scaled(random: Any, n: int) -> int:
    return (int(np.int64(random >> np.uint64(32))) * n) >> 32


@compiled
def draw(stream: Record) -> Any:
    """The next 64 random bits of a stream, as a uint64. Compiled."""
    stream.state += _GAMMA
    return _splitmix(stream.state)


@compiled
def draw_below(stream: Record, n: int) -> int:
    """A random integer from 0 to `n - 1`, for an `n` below 2**31. Compiled."""
    return _scaled(draw(stream), n)


@compiled
def draw_deal(stream: Record) -> Any:
    """A random deal number that is not kept for evaluation, as a uint64. Compiled."""
    while True:
        deal = draw(stream)
        if deal >= np.uint64(FIRST_TRAINING_DEAL):
            return deal


@compiled
def shuffle(deck: Array, deal: Any) -> None:
    """Lay the deck of a deal number: a Fisher-Yates shuffle on SplitMix64, fixed for ever."""
    copy(deck, 0, _SORTED_DECK, 52)
    for i in range(51, 0, -1):
        deal += _GAMMA
        j = np.uint64(_scaled(_splitmix(deal), i + 1))
        deck[i], deck[j] = deck[j], deck[i]


@kernel
def _shuffle_all(decks: Array, deals: Array) -> None:
    for i in range(len(deals)):
        shuffle(decks[i], deals[i])


@kernel
def _seed_all(streams: Array, seed: Any, purpose: Any) -> None:
    state = _splitmix(_splitmix(seed) + purpose)
    for i in range(len(streams)):
        state += _GAMMA
        streams[i].state = _splitmix(state)


def streams_for(seed: int, purpose: int, size: int) -> Array:
    """Streams that have nothing to do with those of another seed or another purpose."""
    streams = np.empty(size, STREAM)
    _seed_all(streams, np.uint64(seed), np.uint64(purpose))
    return streams


def check_deal(deal: Any) -> int:
    """A deal number as an int, or an error that says why it is none."""
    return check_integer("a deal number", deal, 0, LAST_DEAL)


def at_most(limit: int, values: Iterable[Any], what: str) -> Any:
    """The values as a range, an array or a list. Too many are refused before any is looked at."""
    held = values if isinstance(values, range | np.ndarray | list) else [*islice(values, limit + 1)]
    if len(held[limit : limit + 1]):
        raise ValueError(f"at most {limit:,} {what} can be given at once")
    return held


def check_deals(deals: Any, limit: int = MAX_DEALS) -> Array:
    """Return deal numbers as a fresh array."""
    if isinstance(deals, str | bytes | Mapping) or not isinstance(deals, Iterable):
        raise TypeError(f"deals must be a sequence of deal numbers, not {type(deals).__name__}")
    deals = at_most(limit, deals, "deals")
    if isinstance(deals, range) and deals:
        first = check_deal(deals[0])
        check_deal(deals[-1])
        step = np.uint64(deals.step & LAST_DEAL)  # a step down wraps around
        return np.arange(len(deals), dtype=np.uint64) * step + np.uint64(first)
    if isinstance(deals, np.ndarray) and deals.dtype.kind in "iu" and deals.ndim == 1:
        check_deal(deals.min(initial=0))
        checked = deals.astype(np.uint64)
    else:
        checked = np.fromiter(map(check_deal, deals), np.uint64, len(deals))
    # Checked deals are arrays of uint64, and any 52 of those may be checked again.
    if getattr(deals, "dtype", None) != np.uint64 and _is_shuffled_deck(checked):
        raise ValueError(
            "the numbers 0 to 51 in this order are a deck, not 52 deal numbers: put it in a list,"
            " as in [deck], or decks=[deck] for a Simulator. If they are deals, sort them"
        )
    return checked


def _is_shuffled_deck(numbers: Array) -> bool:
    if len(numbers) != 52 or np.array_equal(numbers, _SORTED_DECK):
        return False
    return np.array_equal(np.sort(numbers), _SORTED_DECK)


def decks_of(deals: Array) -> Array:
    """The decks of checked deal numbers, one a row."""
    decks = np.empty((len(deals), 52), np.int8)
    _shuffle_all(decks, deals)
    return decks


def deck_of(deal: int) -> tuple[int, ...]:
    """The 52 cards of a deal, in the order they are dealt.

    Examples:
        >>> [card_text(card) for card in deck_of(17)[:3]]
        ['JD', 'KS', '7C']
    """
    return tuple(decks_of(np.array([check_deal(deal)], np.uint64))[0].tolist())


def new_stream(seed: int) -> Array:
    """A random stream for a kernel: an array of one STREAM record.

    A kernel gives `stream[0]` to `draw`, `draw_below` and `draw_deal`.
    """
    return np.array([(int(seed) & LAST_DEAL,)], STREAM)
