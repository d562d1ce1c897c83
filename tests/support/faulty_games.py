"""A small game with every optional part, and versions of it with one fault each.

Turn or Stop: turn up to five cards, or stop. Stopping on a red card wins. Its parts are not
modules, and each faulty version shares the code that is sound, so all compile quickly.
"""

import sys
from dataclasses import replace
from types import ModuleType, SimpleNamespace

import numpy as np

from solitaire_env import card_text, register
from solitaire_env.authoring import (
    Block,
    Card,
    Encoding,
    Field,
    Game,
    action_encodings,
    bits,
    compiled,
    facts_encoding,
    note_fact,
)

WORDS = ["turn", "stop"]
POSITION = np.dtype([("deck", np.uint8, (6,)), ("turned", np.int8), ("stopped", np.bool_)])


@compiled
def start(position, deck, variant):
    bits.copy(position.deck, 0, deck, 6)
    position.turned, position.stopped = 0, False


@compiled
def top(position):
    return position.deck[position.turned]


@compiled
def legal(position):
    return 0 if position.stopped else 0b10 if position.turned == 5 else 0b11


@compiled
def won(position):
    return position.stopped and 13 <= top(position) < 39


@compiled
def score(position):
    return 0


@compiled
def play(position, action):
    position.turned += 1 - action
    position.stopped = action == 1
    return 0.0


@compiled
def hidden_cards(position):
    cards = 0
    for i in range(position.turned + 1, 6):
        cards |= 1 << position.deck[i]
    return cards


@compiled
def lay(position, order):
    bits.copy(position.deck, position.turned + 1, order, 5 - position.turned)


@compiled
def begin(position, action):
    position.stopped = action == 1
    return action == 0


@compiled
def reveal(position, card):
    for i in range(position.turned + 1, 6):
        if position.deck[i] == card:
            position.deck[i] = position.deck[position.turned + 1]
    position.turned += 1
    position.deck[position.turned] = card
    return False


@compiled
def key(position):
    return top(position) + 64 * position.stopped + 128 * position.turned


@compiled
def observe(position, out):
    out[0] = top(position)


@compiled
def describe_action(position, action, out):
    out[0] = 1


@compiled
def describe_position(position, out):
    out[0] = position.turned / 5


@compiled
def list_facts(position, out):
    return note_fact(out, 0, position.turned)


def by_action(most_live):
    features, moves = action_encodings(
        actions=2,
        most_live=most_live,
        action=Block(live=Field("it is legal")),
        position=Block(turned=Field("cards turned")),
        live=legal,
        describe_action=describe_action,
        describe_position=describe_position,
    )
    return {"features": features, "moves": moves}


SOUND = Game(
    name="sound",
    title="Turn or Stop",
    position=POSITION,
    actions=2,
    longest=6,
    rules=SimpleNamespace(start=start, legal=legal, play=play, won=won, score=score),
    encodings={
        "cards": Encoding(observe, np.uint8, Block(top=Field("the top card", high=51))),
        "facts": facts_encoding(list_facts, 6, 2),
        **by_action(2),
    },
    notation=SimpleNamespace(
        RULES="Turn cards, and stop on a red one.",
        show=lambda position: card_text(top(position)),
        describe=lambda position, action: WORDS[action],
        parse=lambda position, text: WORDS.index(text),
        refusal=lambda position, action: "no card is left",
    ),
    layout=lambda position, previous: [Card(0, 0, top(position)), Card(90, 0, None)],
    hidden=SimpleNamespace(cards=hidden_cards, lay=lay),
    afterstates=SimpleNamespace(begin=begin, reveal=reveal, key=key),
)


@compiled
def turn_nothing(position, action):
    position.stopped = action == 1
    return 0.0


@compiled
def never_stop(position):
    return 0b01


@compiled
def legal_past_actions(position):
    return legal(position) * 0b101


@compiled
def start_unfinished(position, deck, variant):
    bits.copy(position.deck, 0, deck, 6)
    position.turned = 0


@compiled
def start_stopped(position, deck, variant):
    start(position, deck, variant)
    position.stopped = variant == 1


@compiled
def peek(position, out):
    out[0] = position.deck[5]


@compiled
def observe_too_much(position, out):
    out[0] = top(position) + 1


@compiled
def overrun(position, out):
    out[1] = 0


@compiled
def miscount(position, out):
    return list_facts(position, out) + 1


@compiled
def lay_nothing(position, order):
    pass


@compiled
def recall_nothing(position, seen, variant):
    return False


@compiled
def peeking_key(position):
    return position.deck[5]


@compiled
def reveal_and_stop(position, card):
    position.stopped = True
    return reveal(position, card)


def part(name, **functions):
    return {name: SimpleNamespace(**{**vars(getattr(SOUND, name)), **functions})}


def encoding(name, **fields):
    return {"encodings": {**SOUND.encodings, name: replace(SOUND.encodings[name], **fields)}}


def next_card(position):
    return int(position["deck"][5])


# What is changed, and what `check_game` must say.
FAULTS = {
    "too-long": ({"longest": 5}, "past its `longest` of 5"),
    "loop": (part("rules", play=turn_nothing), "it loops"),
    "forced-loop": (part("rules", play=turn_nothing, legal=never_stop), "it loops"),
    "wide-mask": (part("rules", legal=legal_past_actions), "holds 3, but the game has 2"),
    "unmasked": ({"masked": False}, "not `masked`"),
    "stale": (part("rules", start=start_unfinished), "does not set every field"),
    "peek": (encoding("cards", observe=peek), "shows hidden cards.*`top` of obs='cards'"),
    "text": (part("notation", show=lambda p: card_text(next_card(p))), "hidden.*notation.show"),
    "picture": ({"layout": lambda p, _: [Card(next_card(p), 0, None)]}, "hidden.*`layout`"),
    "space": (encoding("cards", observe=observe_too_much), "space: `top` holds 52"),
    "overrun": (encoding("cards", observe=overrun), "writes outside its row"),
    "facts-range": ({"encodings": {"facts": facts_encoding(list_facts, 5, 2)}}, "`facts` holds 6"),
    "facts-count": (encoding("facts", observe=miscount), "counts 2 facts"),
    "most-live": ({"encodings": by_action(1)}, "`most_live` is 1"),
    "words": (part("notation", describe=lambda p, action: "turn"), "does not round-trip"),
    "raises": (part("notation", show=lambda p: 1 / 0), "raised ZeroDivisionError"),
    "lay": (part("hidden", lay=lay_nothing), "`hidden.lay`"),
    "recall": (part("hidden", recall=recall_nothing), "`hidden.recall` refuses"),
    "key": (part("afterstates", key=peeking_key), "`afterstates.key`"),
    "reveal": (part("afterstates", reveal=reveal_and_stop), "do not lead where `rules.play`"),
}


def registered(name, game=SOUND, **changes):
    """Register a sound game with some fields changed, and return its name."""
    module = sys.modules[f"{__name__}_{name}"] = ModuleType(name)
    module.GAME = replace(game, name=name, **changes)
    register(name, f"faulty/{name}-v0", f"{__name__}_{name}")
    return name
