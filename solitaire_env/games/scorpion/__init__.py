"""Triangle Scorpion."""

from solitaire_env.game import Game
from solitaire_env.games.scorpion import features, layout, notation, observe, pruning, rules
from solitaire_env.games.scorpion.position import CONCEDE, POSITION

GAME = Game(
    name="scorpion",
    title="Triangle Scorpion",
    position=POSITION,
    actions=CONCEDE + 1,
    longest=52,
    rules=rules,
    encodings={"features": features.FEATURES, "onehot": observe.ONEHOT, "cards": observe.CARDS},
    notation=notation,
    layout=layout.lay_out,
    pruning=pruning,
)
