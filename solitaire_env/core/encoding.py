"""Observation layouts, and the encodings that every game builds in the same way."""

from collections import namedtuple
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from solitaire_env.core.cards import NO_CARD
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, lowest
from solitaire_env.kernels.hints import prefetch

# A card as bits: 13 for its rank, then 4 for its suit. No card sets none.
BITS_A_CARD = 17
CARD_BITS = np.array(
    [[bit in (card % 13, 13 + card // 13) for bit in range(BITS_A_CARD)] for card in range(NO_CARD)]
    + [[0] * BITS_A_CARD],
    np.uint8,
)


class Field(NamedTuple):
    """One named part of an observation: what it means, how many values it has, and their top.

    With a tuple of tops it is a table with so many columns, which are stored one after another.
    """

    meaning: str
    size: int = 1
    high: float | tuple[float, ...] = 1


class Block:
    """Named fields, side by side. `at.name` is a field's offset, and a constant to numba.

    Examples:
        >>> block = Block(top=Field("the top card", high=52), seen=Field("a bit a card", 52))
        >>> block.size, block.at.seen
        (53, 1)
    """

    def __init__(self, **fields: Field) -> None:
        self.fields = fields
        *offsets, self.size = accumulate((field.size for field in fields.values()), initial=0)
        self.at: Any = namedtuple("Offsets", fields)(*offsets)  # type: ignore[arg-type]
        self.high: list[float] = []
        for field in fields.values():
            self.high += np.repeat(field.high, field.size // np.size(field.high)).tolist()


@dataclass(frozen=True)
class Encoding:
    """A flat observation: the block `action` once for each of `actions`, then `position`.

    Attributes:
        observe: `observe(position, out)` is compiled, and fills a row that starts as zeros.
        dtype: The numpy type of the values.
        position: The fields of the whole position.
        action: The fields that repeat for each action, if any.
        actions: How many times they repeat.
        packed: The blocks are those of the live actions alone, and each ends with its action.
        facts: For a row of facts, how many different ones there are; else 0.
        sees_all_cards: It shows hidden cards.

    Examples:
        >>> cards = load_game("pyramid").encodings["cards"]
        >>> list(cards.split(cards.space().sample()))
        ['pyramid', 'pile', 'offer', 'pile_size', 'stock_size']
    """

    observe: Callable[[Record, Array], Any]
    dtype: type[Any]
    position: Block
    action: Block = Block()  # noqa: RUF009 (blocks never change)
    actions: int = 0
    packed: bool = False
    facts: int = 0
    sees_all_cards: bool = False

    def __post_init__(self) -> None:
        if shared := self.position.fields.keys() & self.action.fields.keys():
            name = min(shared)
            raise ValueError(f"the field {name!r} is in both the action's and the position's block")

    @property
    def size(self) -> int:
        """The number of values in one observation."""
        return self.actions * self.action.size + self.position.size

    def space(self) -> Box:
        """The observation space."""
        high = np.array(self.action.high * self.actions + self.position.high, self.dtype)
        return Box(np.zeros_like(high), high, dtype=self.dtype)

    def split(self, observations: Array) -> dict[str, Array]:
        """Views of every field by name. A field of the action block has an entry an action."""
        end = self.actions * self.action.size
        views = {
            name: observations[..., offset : end : self.action.size]
            for name, offset in zip(self.action.fields, self.action.at, strict=True)
        }
        for (name, field), at in zip(self.position.fields.items(), self.position.at, strict=True):
            view = observations[..., end + at : end + at + field.size]
            if isinstance(field.high, tuple):
                shape = (*view.shape[:-1], len(field.high), field.size // len(field.high))
                view = view.reshape(shape).swapaxes(-1, -2)
            views[name] = view
        return views


_COUNTS = np.arange(64)
_RATIOS = (_COUNTS / _COUNTS.clip(1)[:, None]).astype(np.float32)


@compiled
def ratio(part: int, whole: int) -> float:
    """`part / max(whole, 1)`, both from 0 to 63. A table is quicker than the conversions."""
    quotient: float = _RATIOS[np.uint64(whole), np.uint64(part)]
    return quotient


@compiled
def _prefetch_floats(row: Array, first: int, size: int) -> int:
    """Start to bring some floats into the cache, 16 to a line. Returns the index after them."""
    for index in range(0, size, 16):
        prefetch(row, first + index)
    return first + size


def action_encodings(
    *,
    actions: int,
    most_live: int,
    action: Block,
    position: Block,
    live: Callable[[Record], int],
    describe_action: Callable[[Record, int, Array], None],
    describe_position: Callable[[Record, Array], None],
) -> tuple[Encoding, Encoding]:
    """The encodings `features` and `moves`, which say what each action would do.

    Args:
        actions: The game's number of actions.
        most_live: The most actions that can be live at once, and so the rows of `moves`.
        action: The fields of one action. The first must be 1 in every live action.
        position: The fields of the whole position.
        live: `live(position)` is the set of actions worth describing, all legal ones among them.
        describe_action: `describe_action(position, action, out)` fills a block of zeros.
        describe_position: `describe_position(position, out)` fills a block of zeros.

    Returns:
        `features`, with a block for every action, and `moves`, with the live blocks alone.
    """
    width = action.size
    move = Block(**action.fields, action=Field("the action that this row is for", high=actions - 1))

    @compiled
    def observe_features(record: Record, out: Array) -> None:
        # Clearing a long row that is not in the cache takes as long as describing the actions.
        # So the row after it in a batch is fetched meanwhile, a quarter at a time.
        quarter = len(out) // 4
        fetched = len(out)
        left = live(record)
        while left:
            number = lowest(left)
            left &= left - 1
            fetched = _prefetch_floats(out, fetched, quarter)
            describe_action(record, number, out[number * width :])
        fetched = _prefetch_floats(out, fetched, quarter)
        describe_position(record, out[actions * width :])
        _prefetch_floats(out, fetched, quarter)

    @compiled
    def observe_moves(record: Record, out: Array) -> None:
        left = live(record)
        at = 0
        while left and at < most_live * (width + 1):
            number = lowest(left)
            left &= left - 1
            describe_action(record, number, out[at:])
            out[at + width] = number
            at += width + 1
        describe_position(record, out[most_live * (width + 1) :])

    return (
        Encoding(observe_features, np.float32, position, action, actions),
        Encoding(observe_moves, np.float32, position, move, most_live, packed=True),
    )


def revealed_encoding(
    onehot: Encoding, places: int, hidden_at: Callable[[Record, int], int], meaning: str
) -> Encoding:
    """The encoding `revealed`: `onehot`, and then the hidden cards.

    Args:
        onehot: What the player knows, as bytes.
        places: How many places a hidden card can lie in.
        hidden_at: `hidden_at(position, place)` is the hidden card there, or NO_CARD.
        meaning: The order of the places, in words.
    """
    observe_onehot = onehot.observe
    start = onehot.size

    @compiled
    def observe(record: Record, out: Array) -> None:
        observe_onehot(record, out)
        for place in range(places):
            copy(out, start + place * BITS_A_CARD, CARD_BITS[hidden_at(record, place)], BITS_A_CARD)

    hidden = Field(f"{meaning}, 17 bits each", places * BITS_A_CARD)
    fields = Block(**onehot.position.fields, hidden=hidden)
    return replace(onehot, observe=observe, position=fields, sees_all_cards=True)


def facts_encoding(list_facts: Callable[[Record, Array], int], facts: int, most: int) -> Encoding:
    """The encoding `facts`: which of many statements hold, as the inputs of a value network.

    Args:
        list_facts: `list_facts(position, out)` gives each fact that holds to `note_fact`, and
            returns how many there were. It is also called while a hidden card is due.
        facts: How many different facts there are.
        most: The most that can hold at once.
    """
    row = Field("the facts that hold, numbered from 1, then zeros", most, facts)
    return Encoding(list_facts, np.int32, Block(facts=row), facts=facts)


@compiled
def note_fact(out: Array, noted: int, fact: int) -> int:
    """Add a fact, counted from 0, to a row that has `noted` of them. Returns the new number."""
    out[np.uint64(noted)] = fact + 1
    return noted + 1
