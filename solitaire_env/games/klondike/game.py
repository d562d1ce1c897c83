"""The parts of Klondike, put together as its `Game`."""

from solitaire_env.core.game import Game
from solitaire_env.games.klondike import display, encodings, facts, pruning, rules
from solitaire_env.games.klondike.rules import COLUMNS, CONCEDE, DRAWS, POSITION
from solitaire_env.text.solvitaire import SolvitaireFormat

GAME = Game(
    name="klondike",
    title="Klondike",
    position=POSITION,
    actions=CONCEDE + 1,
    longest=2 * 52,  # each card moves at most once to a column, and once up
    rules=rules,
    encodings={
        "features": encodings.FEATURES,
        "moves": encodings.MOVES,
        "onehot": encodings.ONEHOT,
        "cards": encodings.CARDS,
        "revealed": encodings.REVEALED,
        "facts": facts.FACTS,
        "facts-v2": facts.FACTS_V2,
        **encodings.TOKENS,
    },
    notation=display,
    keywords={"draw": DRAWS},
    layout=display.lay_out,
    hidden=rules,
    afterstates=rules,
    pruning=pruning,
    deal_format=SolvitaireFormat(heights=tuple(range(1, COLUMNS + 1)), face_down=True),
    verdict_caveat="Under these rules no card may come back from a foundation.",
)
