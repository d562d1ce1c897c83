"""The luck of the cards, which is taken out of a win rate to narrow its interval.

A card's luck is how much better the judge likes it than those that could have come instead. GNU
Backgammon rates the dice so, and AIVAT (Burch and others, 2018) the cards of poker.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.judging.shown_cards import shown_cards
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.value import Value
from solitaire_env.authoring import Array
from solitaire_env.engine import simulator_kernels
from solitaire_env.engine.observers import as_bytes, observer_of
from solitaire_env.states.starts import Items, laid_out

# The most positions of a turn. One game has hundreds of turns to search, most of them never played.
_SEARCH = 256


class CardLuck(NamedTuple):
    """One game's shown cards, in the order of play. Each field is an array."""

    moves: Array  # the index of the action that showed the card
    cards: Array
    luck: Array


class LuckMeter:
    """Measures luck by a judge's value network. Each thread needs its own.

    A position's chance is the network's at the best end of its turn, or the result if the game is
    over. It depends on nothing but what the player sees, and so luck has a mean of exactly zero.
    """

    def __init__(self, judge: Agent) -> None:
        value = getattr(judge, "value", judge)  # a planner has one
        if not isinstance(value, Value):
            raise ValueError(f"{judge.name} has no value network, which the luck of cards needs")
        self._value = value
        self._game = judge.game
        self._variant = judge.variant.number
        self._search = min(value.search, _SEARCH)

    def of_cards(self, deck: Array, actions: Array) -> CardLuck:
        """The luck of each card that these legal actions show, from the deal of this deck."""
        cards, outcomes, due, won = shown_cards(self._game, self._variant, deck, actions)
        chances = np.empty(len(outcomes))
        if due.any():
            chances[due] = self._bare_chances(outcomes[due])
            outcomes = outcomes[~due]
        chances[~due] = self._searched_chances(outcomes)
        chances[won] = 1
        sizes = np.diff(cards["first"], append=len(chances))
        expected = np.add.reduceat(chances, cards["first"]) / sizes
        return CardLuck(cards["move"], cards["card"], chances[cards["actual"]] - expected)

    def opening_chances(self, deals: Items) -> Array:
        """The chance of each deal number or deck before its first move."""
        return self._searched_chances(laid_out(self._game, self._variant, deals, {}))

    def _searched_chances(self, positions: Array) -> Array:
        chances: Array = self._value.best_leaves(positions, self._search)["value"]
        return chances

    def _bare_chances(self, positions: Array) -> Array:
        """`[B]`: the network's values, with no search, where another card is about to be shown."""
        encoding = self._game.encodings[self._value.facts]
        rows = np.zeros(len(positions), simulator_kernels.row_type(self._game))
        rows["position"] = positions
        facts = np.empty((len(rows), encoding.size), encoding.dtype)
        observer = observer_of(self._game, self._value.facts)
        simulator_kernels.observe(0, len(rows), rows, observer, as_bytes(facts))
        return self._value.values(facts)
