"""How the policies of release 0.4 read `tokens` and `visible`. No new network does."""

from dataclasses import dataclass

import numpy as np

from solitaire_agents.networks.likeness import SAME_COLOUR, SAME_SUIT, as_sets, ranks_up
from solitaire_agents.networks.readers import Rows
from solitaire_env import NO_CARD
from solitaire_env.authoring import Array, bits, compiled, kernel
from solitaire_env.core import view
from solitaire_env.core.cards import ACES

_RELATIONS = 7
_RELATED = as_sets(SAME_SUIT, SAME_COLOUR, *map(ranks_up, (0, 1, -1, 2, -2)))
_RELATED = np.pad(_RELATED, [(0, 2), (0, 0)])  # for no card and an unseen one
_PAIRS = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (0, 6), (1, 2), (3, 4)])
_OF_A_CARD = 15 + 2 * _RELATIONS
_OF_A_PILE = len(view.KINDS) + 2
_TOKEN_ROW = 3 * _OF_A_CARD + len(_PAIRS) * _RELATIONS + 2 * _OF_A_PILE + 2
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
        for relation in range(_RELATIONS):
            out[at + 15 + relation] = bits.count(_RELATED[each, relation] & exposed) / 4
            out[at + 15 + _RELATIONS + relation] = bits.count(_RELATED[each, relation] & unseen) / 4
        at += _OF_A_CARD
    for pair in range(len(_PAIRS)):
        for relation in range(_RELATIONS):
            out[at + relation] = bits.has(
                _RELATED[cards[_PAIRS[pair, 0]], relation], cards[_PAIRS[pair, 1]]
            )
        at += _RELATIONS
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
    """Gives an `ActionScorer` its rows from `tokens` or `visible`.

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
