"""Pyramid Builder."""

from solitaire_env.game import Game
from solitaire_env.games.pyramid import features, layout, notation, observe, pruning, rules
from solitaire_env.games.pyramid.position import DISCARD, POSITION, SLOTS, STOCK
from solitaire_env.games.pyramid.sets import ACE_RULES

GAME = Game(
    name="pyramid",
    title="Pyramid Builder",
    position=POSITION,
    actions=SLOTS + 1,
    longest=SLOTS + STOCK,
    rules=rules,
    encodings={"features": features.FEATURES, "onehot": observe.ONEHOT, "cards": observe.CARDS},
    notation=notation,
    aces=ACE_RULES,
    discard=DISCARD,
    layout=layout.lay_out,
    pruning=pruning,
)
