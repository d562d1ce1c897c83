"""The hidden cards that a game showed, each with all those that could have come in its place."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.authoring import Array, Game, Record, bits, compiled, kernel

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
