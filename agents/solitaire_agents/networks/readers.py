"""Readers, which turn observations into a row of inputs for each action that may be legal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from solitaire_agents.networks.likeness import RANK_GAP, SAME_SUIT
from solitaire_env import NO_CARD
from solitaire_env.authoring import Array, Encoding, Game
from solitaire_env.core import view


class Rows(NamedTuple):
    """The live actions of a batch of games, in order of game. Arrays, or tensors for torch."""

    game: Any  # for each row, the index of its game
    action: Any  # and its action
    blocks: Any  # [row, field]
    position: Any  # [game, field]


class Reader(Protocol):
    """Turns a batch of observations into `Rows`."""

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of actions, of fields in a row's block, and of fields of a position."""

    def rows(self, observations: Array) -> Rows: ...


@dataclass(frozen=True)
class Blocks:
    """The reader of `features` and `moves`. They give the same rows, so one network plays both."""

    encoding: Encoding

    @property
    def shape(self) -> tuple[int, int, int]:
        actions = self.encoding.actions
        block = self.encoding.action
        if self.encoding.packed:  # the last field names the action
            return int(block.high[-1]) + 1, block.size - 1, self.encoding.position.size
        return actions, block.size, self.encoding.position.size

    def rows(self, observations: Any) -> Rows:
        """Tensors stay tensors, so that a torch network can be traced through this."""
        count = self.encoding.actions
        size = self.encoding.action.size
        blocks = observations[:, : count * size].reshape(-1, count, size)
        position = observations[:, count * size :]
        live = blocks[:, :, 0] != 0
        arrays = isinstance(observations, np.ndarray)
        game, index = live.nonzero() if arrays else live.nonzero(as_tuple=True)
        chosen = blocks[game, index]
        if not self.encoding.packed:
            return Rows(game, index, chosen, position)
        action = chosen[:, -1].astype(np.int64) if arrays else chosen[:, -1].long()
        return Rows(game, action, chosen[:, :-1], position)


def is_tokens(game: Game, obs: object) -> bool:
    """Whether this names `tokens` or `visible`, which a `TokenNetwork` reads."""
    return any(name == obs and e.position is view.TOKENS for name, e in game.encodings.items())


def reader_of(game: Game, obs: str, slots: "Slots | None" = None) -> Reader | None:
    """How an `ActionScorer` reads an encoding, if one can."""
    encoding = game.encodings[obs]
    if slots is not None:
        return SlotReader(encoding, slots)
    return Blocks(encoding) if encoding.actions else None


# For raw cards, in games where the top of a pile is played into slots on a board.
_TOP = 2  # how many of the pile's cards each slot is shown
_RANKS = np.pad(np.tile(np.eye(13, dtype=np.float32), (4, 1)), [(0, 1), (0, 0)])  # NO_CARD has none
# [card, card]: whether two cards are of one suit, and whether their ranks are 0, 1 or 2 apart.
_LIKENESS = np.dstack([SAME_SUIT, *(abs(RANK_GAP) == gap for gap in range(3))])
_LIKENESS = np.pad(_LIKENESS, [(0, 1), (0, 1), (0, 0)]).astype(np.float32)
_WAYS = _LIKENESS.shape[-1]


@dataclass(frozen=True)
class Slots:
    """The shape of a board, with which a network shares its weights on `obs="cards"`.

    Places are indices into the field `board`, and -1 is no place. The three tables have an entry
    for each action; an action that fills no slot has -1 throughout.

    Attributes:
        board: The field that holds the card in each place.
        pile: The field that holds the pile, from its bottom to the card on offer.
        fills: The place that the action fills.
        under: The places that must be filled before it.
        around: Other places near it, listed in the same order for every slot.
    """

    board: str
    pile: str
    fills: Sequence[int]
    under: Sequence[Sequence[int]]
    around: Sequence[Sequence[int]]


class SlotReader:
    """Gives each open slot the cards near it, with nothing about which cards fit where.

    A row holds the slot's number, each card's rank, the likeness of each two of its cards, and
    each card's likeness summed over all the cards that have been seen.
    """

    def __init__(self, encoding: Encoding, slots: Slots) -> None:
        self.encoding = encoding
        self.slots = slots
        self.fills = np.array(slots.fills)
        self.under = np.array(slots.under)
        self.near = np.hstack([self.under, slots.around])
        cards = self.near.shape[1] + _TOP
        actions = len(self.fills)
        self.pairs = np.triu_indices(cards, 1)
        self.numbers = np.eye(actions, dtype=np.float32)
        size = actions + cards * (13 + _WAYS) + len(self.pairs[0]) * _WAYS
        self.shape = actions, size, 13 + 3

    def rows(self, observations: Array) -> Rows:
        fields = self.encoding.split(observations.astype(np.int64))
        board = fields[self.slots.board]
        pile = fields[self.slots.pile]
        games = len(observations)
        # Index -1, for no place or for a card below the bottom of the pile, finds no card.
        board, pile = (np.c_[cards, np.full(games, NO_CARD)] for cards in (board, pile))
        filled = board != NO_CARD
        height = (pile != NO_CARD).sum(axis=1, keepdims=True)
        top = np.take_along_axis(pile, np.maximum(height - 1 - np.arange(_TOP), -1), axis=1)
        supported = (filled[:, self.under] | (self.under < 0)).all(axis=2)
        game, action = np.nonzero(supported & ~filled[:, self.fills])
        cards = np.hstack([board[game[:, None], self.near[action]], top[game]])

        seen = np.zeros((games, NO_CARD + 1), np.float32)
        np.put_along_axis(seen, np.hstack([board, pile]), 1, axis=1)
        alike = (seen @ _LIKENESS.reshape(NO_CARD + 1, -1) / 8).reshape(-1, _WAYS)
        first, second = (cards[:, side] for side in self.pairs)
        parts = (
            self.numbers[action],
            _RANKS.take(cards, axis=0),
            _LIKENESS.reshape(-1, _WAYS).take(first * (NO_CARD + 1) + second, axis=0),
            alike.take(game[:, None] * (NO_CARD + 1) + cards, axis=0),
        )
        blocks = np.hstack([part.reshape(len(game), np.prod(part.shape[1:])) for part in parts])
        placed = filled.sum(axis=1, keepdims=True)
        counts = np.hstack([placed, height, NO_CARD - placed - height]).astype(np.float32)
        return Rows(game, action, blocks, np.hstack([seen @ _RANKS / 4, counts / 16]))
