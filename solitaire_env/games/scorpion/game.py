"""The parts of Triangle Scorpion, put together as its `Game`."""

from solitaire_env.core.game import Game
from solitaire_env.games.scorpion import display, encodings, pruning, rules
from solitaire_env.games.scorpion.rules import CONCEDE, POSITION

GAME = Game(
    name="scorpion",
    title="Triangle Scorpion",
    position=POSITION,
    actions=CONCEDE + 1,
    longest=52,
    rules=rules,
    encodings={
        "features": encodings.FEATURES,
        "moves": encodings.MOVES,
        "onehot": encodings.ONEHOT,
        "cards": encodings.CARDS,
        "revealed": encodings.REVEALED,
        "facts": encodings.FACTS,
        **encodings.TOKENS,
    },
    notation=display,
    layout=display.lay_out,
    hidden=rules,
    afterstates=rules,
    pruning=pruning,
)
