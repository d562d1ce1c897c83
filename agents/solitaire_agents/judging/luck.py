"""The luck of the cards, which is taken out of a win rate to narrow its interval.

A card's luck is how much better the judge likes it than those that could have come instead. GNU
Backgammon rates the dice so, and AIVAT (Burch and others, 2018) the cards of poker.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.players.agent import Agent
from solitaire_agents.players.value import Value
from solitaire_env.authoring import Array, Game, Record, bits, compiled, kernel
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
        """For positions in which another card is due, and so a turn ends."""
        encoding = self._game.encodings[self._value.facts]
        rows = np.zeros(len(positions), simulator_kernels.row_type(self._game))
        rows["position"] = positions
        facts = np.empty((len(rows), encoding.size), encoding.dtype)
        observer = observer_of(self._game, self._value.facts)
        simulator_kernels.observe(0, len(rows), rows, observer, as_bytes(facts))
        return self._value.values(facts)


# The hidden cards that a game showed, each with all those that could have come in its place.

_MOST_OUTCOMES = 52 * 53 // 2  # each card that is shown leaves one fewer hidden
_MOST_ORDERS = 100_000  # enough for every order of eight cards, from both ends

SHOWN = np.dtype(
    [
        ("move", np.int64),  # the index of the action that showed it
        ("card", np.int64),
        ("first", np.int64),  # its outcomes lie in a row from here, one for each hidden card
        ("actual", np.int64),  # the outcome that came about
    ],
    align=True,
)


class ShownCards(NamedTuple):
    """One game's cards. An *outcome* is the position after a card that was or could be shown."""

    cards: Array  # SHOWN records, in the order of play
    outcomes: Array
    due: Array  # [outcome]: whether the same action shows another card
    won: Array  # [outcome]


def shown_cards(game: Game, variant: int, deck: Array, actions: Array) -> ShownCards:
    """Replay legal actions from the deal of a deck."""
    cards = np.empty(52, SHOWN)
    outcomes = np.empty(_MOST_OUTCOMES, game.position)
    due = np.empty(_MOST_OUTCOMES, bool)
    won = np.empty(_MOST_OUTCOMES, bool)
    spare = np.zeros(3, game.position)
    shown, listed = _lister(game)(deck, variant, actions, spare, cards, outcomes, due, won)
    return ShownCards(cards[:shown], outcomes[:listed], due[:listed], won[:listed])


@cache
def _order_finder(game: Game) -> Callable[[Array, Record, Array, Array], int]:
    reveal = game.part("afterstates.reveal", "the luck of cards")
    key = game.part("afterstates.key", "the luck of cards")
    hidden_cards = game.part("hidden.cards", "the luck of cards")
    no_order = f"in {game.title}, `afterstates.reveal` does not lead where `rules.play` does"

    @compiled
    def find_order(spare: Array, played: Record, deck: Array, order: Array) -> int:
        """Put the cards that lead from `spare[0]` to `played` in order, and return their number.

        A game does not say which card comes first, so orders are tried until one fits. It is
        nearly always that of the deck, forwards or backwards, so those two are the first.
        """
        shown = hidden_cards(spare[0]) & ~hidden_cards(played)
        size = bits.count(shown)
        for attempt in range(_MOST_ORDERS):
            listed = 0
            for place in range(52):
                card = deck[51 - place if attempt & 1 else place]
                if bits.has(shown, card):
                    order[listed] = card
                    listed += 1
            if size == 1:
                return 1
            spare[1] = spare[0]
            swaps = attempt >> 1  # the choices of a Fisher-Yates shuffle, as the digits of a number
            due = True
            turned = 0
            while due and turned < size:
                other = turned + swaps % (size - turned)
                swaps //= size - turned
                order[turned], order[other] = order[other], order[turned]
                due = reveal(spare[1], np.int64(order[turned]))
                turned += 1
            if not due and turned == size and key(spare[1]) == key(played):
                return turned
        raise ValueError(no_order)

    return find_order


@cache
def _lister(game: Game) -> Callable[..., tuple[int, int]]:
    find_order = _order_finder(game)
    start = game.rules.start
    play = game.rules.play
    is_won = game.rules.won
    begin = game.part("afterstates.begin", "the luck of cards")
    reveal = game.part("afterstates.reveal", "the luck of cards")
    hidden_cards = game.part("hidden.cards", "the luck of cards")
    hides_again = f"{game.title} hides cards again that it has shown, so they have no luck"

    @kernel
    def list_shown(
        deck: Array,
        variant: int,
        actions: Array,
        spare: Array,
        cards: Array,
        outcomes: Array,
        due: Array,
        won: Array,
    ) -> tuple[int, int]:
        """Returns how many cards were shown, and how many outcomes they have."""
        played = spare[2]
        order = bits.scratch(52, np.int8)
        shown = 0
        listed = 0
        start(played, deck, variant)
        for move in range(len(actions)):
            spare[0] = played
            action: Any = np.int64(actions[move])  # as other callers have it: compiled once
            shows = begin(spare[0], action)
            play(played, action)
            if not shows:
                continue
            for nth in range(find_order(spare, played, deck, order)):
                hidden = hidden_cards(spare[0])
                if shown == len(cards) or listed + bits.count(hidden) > len(outcomes):
                    raise ValueError(hides_again)
                entry = cards[shown]
                entry.move = move
                entry.card = order[nth]
                entry.first = listed
                while hidden:
                    card = bits.lowest(hidden)
                    hidden &= hidden - 1
                    if card == entry.card:
                        entry.actual = listed
                    outcomes[listed] = spare[0]
                    due[listed] = reveal(outcomes[listed], card)
                    won[listed] = is_won(outcomes[listed])
                    listed += 1
                spare[0] = outcomes[entry.actual]
                shown += 1
        return shown, listed

    return list_shown


# Taking luck out of results, as a control variate with cross-fitted slopes.

# The penalty of ridge regression, which keeps the slopes small until the games say otherwise.
# Without it, the one game in which a poor judge sees much luck could get any slope at all.
_RIDGE = 0.25


class Adjusted(NamedTuple):
    results: Array  # one for each deal, with the same expectation as the plain ones
    slopes: Array  # one for each kind of luck, fitted on all deals


def take_out(luck: Array, results: Array) -> Adjusted:
    """Subtract from each deal's result its luck, times slopes that are fitted on the other deals.

    Luck has a mean of zero, and a slope that owes nothing to a deal keeps it so. The mean of the
    results is therefore unbiased, however poor the measure of luck.

    Args:
        luck: A row for each deal, and a column for each kind of luck.
        results: A number for each of at least two deals.
    """
    design = np.column_stack([np.ones(len(luck)), luck])
    penalty = np.diag([0] + [_RIDGE] * luck.shape[1])
    influence = design @ np.linalg.inv(design.T @ design + penalty)
    fitted = results @ influence
    leverage = np.sum(influence * design, axis=1)
    # The Sherman-Morrison formula gives the fit without each deal, with no need to fit again.
    left_out_errors = (results - design @ fitted) / (1 - leverage)
    without_each = fitted - influence * left_out_errors[:, None]
    return Adjusted(results - np.sum(luck * without_each[:, 1:], axis=1), fitted[1:])
