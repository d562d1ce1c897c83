"""Observation layouts. The spaces, the offsets in kernels and the docs' tables come from these."""

from collections import namedtuple
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from solitaire_env.cards import NO_CARD
from solitaire_env.compiling import Array, Record

# A card as bits: 13 for its rank, then 4 for its suit. No card sets none.
CARD_WIDTH = 17
CARD_BITS = np.array(
    [[bit in (card % 13, 13 + card // 13) for bit in range(CARD_WIDTH)] for card in range(NO_CARD)]
    + [[0] * CARD_WIDTH],
    np.uint8,
)


class Field(NamedTuple):
    meaning: str
    size: int = 1
    high: float = 1


class Block:
    """Named fields, side by side. `at.name` is a field's offset, and a constant to numba."""

    def __init__(self, **fields: Field) -> None:
        self.fields = fields
        *offsets, self.size = accumulate((field.size for field in fields.values()), initial=0)
        self.at: Any = namedtuple("Offsets", fields)(*offsets)  # type: ignore[arg-type]
        self.high = [field.high for field in fields.values() for _ in range(field.size)]


@dataclass(frozen=True)
class Encoding:
    """A flat observation: the block `action` once for each of `actions`, then `position`.

    `observe(position, out)` is compiled, and fills a row that starts as zeros.
    """

    observe: Callable[[Record, Array], None]
    dtype: type[Any]
    position: Block
    action: Block = Block()  # noqa: RUF009 (blocks never change)
    actions: int = 0

    @property
    def size(self) -> int:
        return self.actions * self.action.size + self.position.size

    def space(self) -> Box:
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
            views[name] = observations[..., end + at : end + at + field.size]
        return views
