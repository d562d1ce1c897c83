"""For those who add a game or write a kernel: the `Game` contract, and what its parts need."""

from solitaire_env.core import cards
from solitaire_env.core.deals import draw_below, new_stream
from solitaire_env.core.encoding import (
    BITS_A_CARD,
    CARD_BITS,
    Block,
    Encoding,
    Field,
    action_encodings,
    facts_encoding,
    note_fact,
    revealed_encoding,
)
from solitaire_env.core.game import (
    Afterstates,
    DealFormat,
    Game,
    Hidden,
    Notation,
    Pruning,
    Rules,
    Statistic,
    Variant,
)
from solitaire_env.core.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    FAN_STEP,
    HEIGHT,
    WIDTH,
    Caption,
    Card,
    Move,
    Scene,
    Space,
)
from solitaire_env.kernels import Array, Record, bits, compiled, kernel
from solitaire_env.kernels.threads import in_parts
from solitaire_env.testing import ContractError, check_game
from solitaire_env.text.solvitaire import SolvitaireFormat
from solitaire_env.text.tables import UNSEEN, Fields, TypedTable, grid_lines

__all__ = [
    "BITS_A_CARD",
    "CARD_BITS",
    "CARD_HEIGHT",
    "CARD_WIDTH",
    "FAN_STEP",
    "HEIGHT",
    "UNSEEN",
    "WIDTH",
    "Afterstates",
    "Array",
    "Block",
    "Caption",
    "Card",
    "ContractError",
    "DealFormat",
    "Encoding",
    "Field",
    "Fields",
    "Game",
    "Hidden",
    "Move",
    "Notation",
    "Pruning",
    "Record",
    "Rules",
    "Scene",
    "SolvitaireFormat",
    "Space",
    "Statistic",
    "TypedTable",
    "Variant",
    "action_encodings",
    "bits",
    "cards",
    "check_game",
    "compiled",
    "draw_below",
    "facts_encoding",
    "grid_lines",
    "in_parts",
    "kernel",
    "new_stream",
    "note_fact",
    "revealed_encoding",
]
