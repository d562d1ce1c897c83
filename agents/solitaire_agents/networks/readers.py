"""Readers, which turn observations into a row of inputs for each action that may be legal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from solitaire_env import NO_CARD
from solitaire_env.authoring import Array, Encoding, Game, bits, compiled, kernel
from solitaire_env.core import view
from solitaire_env.core.cards import ACES, is_red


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


def _kin_of(card: int) -> list[int]:
    """The sets of cards of its suit, its colour and its rank, and of the ranks 1 and 2 away."""
    suit = sum(1 << other for other in range(52) if other // 13 == card // 13)
    colour = sum(1 << other for other in range(52) if is_red(other) == is_red(card))
    return [suit, colour] + [ACES << (card + gap) % 13 for gap in (0, 1, -1, 2, -2)]


_KINSHIPS = 7
_KIN = np.array([*map(_kin_of, range(52)), *[[0] * _KINSHIPS] * 2])  # no card and an unseen one
_PAIRS = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (0, 6), (1, 2), (3, 4)])
_OF_A_CARD = 15 + 2 * _KINSHIPS
_OF_A_PILE = len(view.KINDS) + 2
_TOKEN_ROW = 3 * _OF_A_CARD + len(_PAIRS) * _KINSHIPS + 2 * _OF_A_PILE + 2
_FOUNDATION = view.KINDS.index("foundation")


@compiled
def _describe_move(
    tokens: Array, action: int, tops: Array, exposed: int, unseen: int, out: Array
) -> None:
    card = tokens[view.MOVED + action]
    target = tokens[view.TARGET + action]
    source = tokens[view.PILE + card] if card < NO_CARD else 0
    cards = bits.scratch(7, np.int64)
    cards[0] = card
    cards[1] = tokens[view.UNDER + card] if card < NO_CARD else NO_CARD
    cards[2] = tops[target]
    for side in range(2):
        cards[3 + side] = tops[tokens[view.LIES_ON + side * view.PILES + target]]
        cards[5 + side] = tops[(target + 2 * side - 1) & 63]
    at = 0
    for each in cards[:3]:
        out[at + (each % 13 if each < NO_CARD else each - NO_CARD + 13)] = 1
        for kin in range(_KINSHIPS):
            out[at + 15 + kin] = bits.count(_KIN[each, kin] & exposed) / 4
            out[at + 15 + _KINSHIPS + kin] = bits.count(_KIN[each, kin] & unseen) / 4
        at += _OF_A_CARD
    for pair in range(len(_PAIRS)):
        for kin in range(_KINSHIPS):
            out[at + kin] = bits.has(_KIN[cards[_PAIRS[pair, 0]], kin], cards[_PAIRS[pair, 1]])
        at += _KINSHIPS
    for pile in (np.int64(source), np.int64(target)):
        out[at] = tokens[view.HEIGHT + pile] / 8
        out[at + 1] = tokens[view.UNSEEN + pile] / 4
        out[at + 2 + tokens[view.KIND + pile]] = 1
        at += _OF_A_PILE
    out[at] = tokens[view.DEPTH + card] / 4 if card < NO_CARD else 0
    out[at + 1] = target / 16


@kernel
def _read_tokens(observations: Array, actions: int, blocks: Array, position: Array) -> None:
    tops = bits.scratch(64, np.int64)
    row = 0
    for game in range(len(observations)):
        tokens = observations[game]
        tops.fill(NO_CARD)
        exposed = unseen = 0
        for card in range(52):
            pile = tokens[view.PILE + card]
            unseen |= (pile == 0) << card
            if pile and not tokens[view.DEPTH + card]:
                tops[pile] = card
                exposed |= (tokens[view.KIND + pile] != _FOUNDATION) << card
        for rank in range(13):
            position[game, rank] = bits.count(exposed & (ACES << rank)) / 2
            position[game, 13 + rank] = bits.count(unseen & (ACES << rank)) / 2
        position[game, 26] = tokens[view.HEIGHT + view.STOCK_PILE] / 16
        position[game, 27] = bits.count(unseen) / 16
        position[game, 28] = tokens[view.REDEALS] / 2
        for action in range(actions):
            if tokens[view.LEGAL + action]:
                _describe_move(tokens, action, tops, exposed, unseen, blocks[row])
                row += 1


@dataclass(frozen=True)
class TokenReader:
    """The reader of `tokens` and `visible`. It knows no rule, and so suits any game.

    A legal action's row is about seven cards: the one that it moves and the one under that, and the
    tops of its target, of the two piles under the target, and of the piles numbered beside it. It
    says how they compare in suit and rank with each other, and with the exposed and unseen cards.
    """

    actions: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.actions, _TOKEN_ROW, 29

    def rows(self, observations: Array) -> Rows:
        tokens = np.array(observations, np.uint8, order="C")
        if (tokens.max(axis=0, initial=0) > view.TOKENS.high).any():  # the kernel checks no index
            raise ValueError("these observations lie outside the space of obs='tokens'")
        game, action = tokens[:, view.LEGAL : view.LEGAL + self.actions].nonzero()
        blocks = np.zeros((len(game), _TOKEN_ROW), np.float32)
        position = np.empty((len(tokens), self.shape[2]), np.float32)
        _read_tokens(tokens, self.actions, blocks, position)
        return Rows(game, action, blocks, position)


def reader_of(game: Game, obs: str, slots: "Slots | None" = None) -> Reader | None:
    """How a network that shares weights between actions reads an encoding, if one can."""
    encoding = game.encodings[obs]
    if slots is not None:
        return SlotReader(encoding, slots)
    if encoding.position is view.TOKENS:
        return TokenReader(game.actions)
    return Blocks(encoding) if encoding.actions else None


# For raw cards, in games where the top of a pile is played into slots on a board.
_TOP = 2  # how many of the pile's cards each slot is shown
_CARDS = np.arange(NO_CARD + 1)
_REAL = _CARDS < NO_CARD
_RANKS = np.eye(13, dtype=np.float32)[_CARDS % 13] * _REAL[:, None]
_GAPS = abs(_CARDS[:, None] % 13 - _CARDS % 13)
# [card, card]: whether two cards are of one suit, and whether their ranks are 0, 1 or 2 apart.
_LIKENESS = np.dstack([_CARDS[:, None] // 13 == _CARDS // 13, _GAPS == 0, _GAPS == 1, _GAPS == 2])
_LIKENESS = (_LIKENESS & np.outer(_REAL, _REAL)[..., None]).astype(np.float32)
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
