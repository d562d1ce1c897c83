"""The parts of Golf, put together as its `Game`."""

from solitaire_env.core.game import Game
from solitaire_env.games.golf import display, encodings, pruning, rules
from solitaire_env.games.golf.rules import COLUMNS, PLACES, POSITION, ROWS, STOCK, TURN
from solitaire_env.text.solvitaire import SolvitaireFormat

GAME = Game(
    name="golf",
    title="Golf",
    position=POSITION,
    actions=TURN + 1,
    longest=PLACES + STOCK,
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
    discard=TURN,
    layout=display.lay_out,
    hidden=rules,
    afterstates=rules,
    pruning=pruning,
    deal_format=SolvitaireFormat(heights=(ROWS,) * COLUMNS, hole=True),
)
