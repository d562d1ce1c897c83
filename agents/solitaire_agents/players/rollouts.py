"""The rollouts by which a `Lookahead` rates afterstates.

A rollout is truncated (Tesauro and Galperin, 1996): the value agent plays on for a few turns, and
the result is the mean of the network's values after each. Later ones know more, but hold more luck.
Two ways of reducing variance go with it:

- Stratified sampling. At each depth, every hidden card is shown once before any is shown twice.
- Common random numbers. Afterstates with the same hidden cards are shown them in the same orders.

The race is enough to choose a move, but its values do not agree from one position of a turn to the
next. So for `assess` each move gets the best rollouts among the afterstates that it can still lead
to, and an afterstate's rollouts are the same in every position.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from solitaire_agents.players.turn import CHANCE
from solitaire_agents.players.value import Value
from solitaire_env.authoring import Array, Game, Record, bits, kernel

MAX_DEPTH = 52

_MOST_CACHED = 100_000


class Rollouts:
    """Rolls out afterstates, and remembers the results.

    Args:
        value: The agent that plays them, searching each turn as it did in training.
        search: The most positions that it lists for a turn.
        depth: How many turns each lasts.
        seed: For the cards.
        means: Earlier results. The actions of one turn ask about the same afterstates.
    """

    def __init__(
        self, value: Value, search: int, depth: int, seed: int, means: dict[object, float]
    ) -> None:
        self._game = value.game
        self._depth = depth
        self._seed = seed
        self._means = means
        self._value = value
        self._search = search
        self._variant = value.variant.number

    def mean_values(self, leaves: Array, count: int) -> Array:
        """`[K]`: the mean result of about `count` rollouts from each of `[K]` nodes.

        `count` is rounded to a multiple of the hidden cards, so that each is shown equally often.
        """
        if len(self._means) >= _MOST_CACHED:
            self._means.clear()
        keys = [(self._known(leaf), count, self._depth) for leaf in leaves]
        means = np.array([self._means.get(key, np.nan) for key in keys])
        new = np.isnan(means)
        if new.any():
            means[new] = self._roll_out(leaves[new], count)
            self._means.update(zip(keys, means.tolist(), strict=True))
        return means

    def _roll_out(self, starts: Array, count: int) -> Array:
        """All the rollouts take each turn together, so that a value function gets large batches."""
        hidden_cards = self._game.part("hidden.cards", "looking ahead")
        hidden = [hidden_cards(position) for position in starts["position"]]
        seeds = np.array([bits.mix(bits.mix(self._seed, count), cards) for cards in hidden])
        counts = np.array([_rounded(count, max(cards.bit_count(), 1)) for cards in hidden])
        leaves = starts.repeat(counts)
        positions = np.empty(len(leaves), self._game.position)
        totals = np.zeros(len(leaves))
        for turn in range(self._depth):
            _dealer(self._game)(leaves, counts, seeds, turn, positions)
            leaves = self._value.best_leaves(positions, self._search)
            totals += leaves["value"]
        means: Array = np.add.reduceat(totals, counts.cumsum() - counts) / (counts * self._depth)
        return means

    def _known(self, node: Record) -> object:
        """All that the player knows of a node."""
        cards = self._game.encodings["cards"]
        seen = np.zeros(cards.size, cards.dtype)
        cards.observe(node["position"], seen)
        return seen.tobytes(), int(node["kind"]), self._variant


def _rounded(count: int, step: int) -> int:
    """The nearest multiple of `step` above zero."""
    return max(int(count / step + 0.5), 1) * step


@cache
def _dealer(game: Game) -> Callable[..., None]:
    reveal = game.part("afterstates.reveal", "looking ahead")
    hidden_cards = game.part("hidden.cards", "looking ahead")

    @kernel
    def show_cards(leaves: Array, counts: Array, seeds: Array, turn: int, positions: Array) -> None:
        """Write each rollout's position after the cards that are due at its leaf.

        The rollouts from one start lie in a row, and each start has a count and a seed.
        """
        row = 0
        for start in range(len(counts)):
            shown = 0  # at this turn, by the earlier rollouts from this start
            for rollout in range(counts[start]):
                positions[row] = leaves[row].position
                random = bits.mix(seeds[start], rollout * MAX_DEPTH + turn)
                due = leaves[row].kind == CHANCE
                while due:
                    hidden = hidden_cards(positions[row])
                    if not hidden & ~shown:
                        shown = 0
                    fresh = hidden & ~shown
                    card = bits.nth(fresh, ((random & 0xFFFFFFFF) * bits.count(fresh)) >> 32)
                    shown |= 1 << card
                    due = reveal(positions[row], card)
                    random = bits.mix(random, card)
                row += 1

    return show_cards
