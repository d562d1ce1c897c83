"""High or Low: call the next card's rank five times, with none wrong."""

import sys

import numpy as np

from solitaire_env import NO_CARD, card_text
from solitaire_env.authoring import (
    Block,
    Encoding,
    Field,
    Game,
    Statistic,
    bits,
    compiled,
    facts_encoding,
    note_fact,
)

CALLS, ROUNDS = ["low", "high"], 5
LOW, HIGH, NO_CALL = range(3)
RULES = "Type low or high: the next card's rank beside this one's. Five right calls win."
POSITION = np.dtype(
    [
        ("deck", np.int8, (52,)),
        ("turned", np.int8),  # the place in the deck of the card that shows
        ("call", np.int8),  # while its card is due
        ("lost", np.bool_),
        ("ties_lose", np.bool_),
    ]
)

# Rules


@compiled
def start(position, deck, variant):
    bits.copy(position.deck, 0, deck, 52)
    position.turned, position.call = 0, NO_CALL
    position.lost, position.ties_lose = False, variant == 1


@compiled
def score(position):
    return position.turned - 1 if position.lost else position.turned


@compiled
def won(position):
    return score(position) == ROUNDS


@compiled
def legal(position):
    return 0 if position.lost or won(position) else 0b11


@compiled
def play(position, action):
    position.turned += 1
    rise = position.deck[position.turned] % 13 - position.deck[position.turned - 1] % 13
    position.lost = position.ties_lose if rise == 0 else (rise > 0) != (action == HIGH)
    return 0.0 if position.lost else 1 / ROUNDS


# Hidden cards


@compiled
def cards(position):
    hidden = 0
    for place in range(position.turned + 1, 52):
        hidden |= 1 << position.deck[place]
    return hidden


@compiled
def lay(position, order):
    bits.copy(position.deck, position.turned + 1, order, 51 - position.turned)


@compiled
def order(position, out):
    bits.copy(out, 0, position.deck[position.turned + 1 :], 51 - position.turned)


@compiled
def recall(position, seen, variant):
    hidden, shown = (1 << 52) - 1, 0
    while shown <= ROUNDS and bits.has(hidden, seen[shown]):
        hidden ^= 1 << int(seen[shown])
        position.deck[shown] = seen[shown]
        shown += 1
    for place in range(shown, 52):
        position.deck[place] = bits.lowest(hidden)
        hidden &= hidden - 1
    position.turned, position.call = shown - 1, NO_CALL
    position.lost, position.ties_lose = seen[ROUNDS + 2] == 1, variant == 1
    return score(position) >= 0


# Afterstates


@compiled
def begin(position, action):
    position.call = action
    return True


@compiled
def reveal(position, card):
    place = position.turned + 1
    while position.deck[place] != card:
        place += 1
    position.deck[place], position.deck[position.turned + 1] = (
        position.deck[position.turned + 1],
        card,
    )
    play(position, position.call)
    position.call = NO_CALL
    return False


@compiled
def key(position):
    showing = position.deck[position.turned] + 64 * position.call + 256 * position.lost
    return bits.mix(bits.mix(0, cards(position)), showing)


# The solver, which has nothing to prune


class Pruning:
    @staticmethod
    @compiled
    def key(position):
        return np.int64(position.turned), np.int64(position.lost), 0

    @staticmethod
    @compiled
    def hopeless(position, wanted):
        return wanted > ROUNDS

    @staticmethod
    @compiled
    def pick(position, untried, stream):
        return bits.lowest(untried)


# Observations


@compiled
def observe_rank(position, out):
    out[0] = position.deck[position.turned] % 13


@compiled
def observe_cards(position, out):
    for place in range(ROUNDS + 1):
        out[place] = position.deck[place] if place <= position.turned else NO_CARD
    out[ROUNDS + 1], out[ROUNDS + 2] = position.call, position.lost


@compiled
def observe_next(position, out):
    out[0], out[1] = position.deck[position.turned] % 13, position.deck[position.turned + 1] % 13


@compiled
def list_facts(position, out):
    noted = note_fact(out, 0, position.deck[position.turned] % 13 + 13 * position.call)
    return note_fact(out, noted, 39 + position.turned)


RANK = Field("the card's rank", high=12)
CARDS = Block(
    shown=Field("the cards so far, then 52s", ROUNDS + 1, NO_CARD),
    call=Field("the call that waits for its card; 2 if none does", high=NO_CALL),
    lost=Field("whether the last call was wrong"),
)
NEXT = Block(rank=RANK, next=Field("the next card's rank", high=12))

# Notation


def show(position):
    return " ".join(map(card_text, position["deck"][: position["turned"] + 1]))


def describe(position, action):
    return CALLS[action]


def parse(position, text):
    if text.lower() not in CALLS:
        raise ValueError("the calls are low and high")
    return CALLS.index(text.lower())


def refusal(position, action):
    return "both calls are always legal"


this = sys.modules[__name__]
GAME = Game(
    name="high-or-low",
    title="High or Low",
    position=POSITION,
    actions=2,
    longest=ROUNDS,
    rules=this,
    notation=this,
    hidden=this,
    afterstates=this,
    pruning=Pruning,
    masked=False,
    final_mask=0b11,
    keywords={"ties": ("win", "lose")},
    statistics={"high_rate": Statistic("called high", HIGH, "calls", "highs")},
    encodings={
        "rank": Encoding(observe_rank, np.uint8, Block(rank=RANK)),
        "cards": Encoding(observe_cards, np.uint8, CARDS),
        "facts": facts_encoding(list_facts, facts=40 + ROUNDS, most=2),
        "revealed": Encoding(observe_next, np.uint8, NEXT, sees_all_cards=True),
    },
)
