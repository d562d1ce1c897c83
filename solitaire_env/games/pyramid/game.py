"""The parts of Pyramid Builder, put together as its `Game`."""

from solitaire_env.core.game import Game
from solitaire_env.games.pyramid import display, encodings, facts, pruning, rules
from solitaire_env.games.pyramid.rules import ACE_RULES, DISCARD, POSITION, SLOTS, STOCK

GAME = Game(
    name="pyramid",
    title="Pyramid Builder",
    position=POSITION,
    actions=SLOTS + 1,
    longest=SLOTS + STOCK,
    rules=rules,
    encodings={
        "features": encodings.FEATURES,
        "moves": encodings.MOVES,
        "onehot": encodings.ONEHOT,
        "cards": encodings.CARDS,
        "revealed": encodings.REVEALED,
        "facts": facts.FACTS,
        "facts-v1": facts.FACTS_V1,
        **encodings.TOKENS,
    },
    notation=display,
    keywords={"aces": ACE_RULES},
    discard=DISCARD,
    layout=display.lay_out,
    hidden=rules,
    afterstates=rules,
    pruning=pruning,
)
