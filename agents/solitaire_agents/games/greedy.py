"""The `greedy` agents of the games in which always playing is not enough."""

import numpy as np

from solitaire_agents.players.baselines import Baseline
from solitaire_env import NO_CARD
from solitaire_env.authoring import Array


class Uncover(Baseline):
    """A random move among those that turn a card or empty a column, else any."""

    def __init__(self, game: str) -> None:
        super().__init__(game, "cards")

    def merits(self, observations: Array, masks: Array) -> Array:
        under = self.game.encodings["cards"].split(observations)["under"]
        merits = np.zeros(masks.shape, np.float32)
        merits[:, :52] = under >= NO_CARD  # on the table, or on a face-down card
        return merits


_COLUMNS = 7  # in `where`, the numbers below this
_RANKS = np.arange(52) % 13


class UncoverOrFound(Baseline):
    """A random move among those that turn a card or empty a column, else one up, else any."""

    def __init__(self, game: str) -> None:
        super().__init__(game, "cards")

    def merits(self, observations: Array, masks: Array) -> Array:
        fields = self.game.encodings["cards"].split(observations)
        where = fields["where"]
        ranks = np.minimum(fields["foundations"], 12)
        source = np.take_along_axis(where, 13 * np.arange(4) + ranks, axis=1)
        lies_on = (where[:, None] == source[..., None]) & (ranks[..., None] < _RANKS)
        merits = np.zeros(masks.shape, np.float32)
        merits[:, :52] = np.where(where < _COLUMNS, 2, 0)  # these take all the face-up cards
        merits[:, 52:56] = np.where((source < _COLUMNS) & ~lies_on.any(axis=2), 2, 1)
        return merits


_PILES = slice(2, 19)  # their numbers in an observation


class TallestPile(Baseline):
    """A random one of the tallest piles that fit."""

    def __init__(self, game: str) -> None:
        super().__init__(game, "cards")

    def merits(self, observations: Array, masks: Array) -> Array:
        merits = np.zeros(masks.shape, np.float32)
        merits[:, :-1] = self.game.encodings["cards"].split(observations)["height"][:, _PILES]
        return merits
