"""Gymnasium environments for solitaire. Importing this package registers their ids.

Start with `gym.make`, `State`, `Simulator` and `solve`. A new game starts with `piles`, or with
`authoring` for the full contract.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_env.utils import migrations  # isort: skip (first, since it serves later imports)

from solitaire_env.core.registry import game_names, register, register_installed
from solitaire_env.games.ids import register_shipped
from solitaire_env.utils.errors import IllegalMoveError, MissingExtraError

if TYPE_CHECKING:
    from solitaire_env import saving
    from solitaire_env.core.cards import NO_CARD, card_number, card_text
    from solitaire_env.core.deals import FIRST_TRAINING_DEAL, deck_of
    from solitaire_env.core.game import NO_ACTION, load_game
    from solitaire_env.engine.afterstates import AfterstateRows
    from solitaire_env.engine.simulator import Simulator
    from solitaire_env.envs.single import SolitaireEnv
    from solitaire_env.envs.vector import SolitaireVectorEnv
    from solitaire_env.envs.wrappers import MaskInObservation, TextEnv, VectorMaskInObservation
    from solitaire_env.render.frames import picture
    from solitaire_env.render.svg import state_svg
    from solitaire_env.solver.solving import Solution, solve, solve_many
    from solitaire_env.states.state import State
    from solitaire_env.states.suites import load_suite
    from solitaire_env.text.decks import deck_text, parse_deck, read_deals

__version__ = "0.5.0"
__all__ = [
    "FIRST_TRAINING_DEAL",
    "NO_ACTION",
    "NO_CARD",
    "AfterstateRows",
    "IllegalMoveError",
    "MaskInObservation",
    "MissingExtraError",
    "Simulator",
    "SolitaireEnv",
    "SolitaireVectorEnv",
    "Solution",
    "State",
    "TextEnv",
    "VectorMaskInObservation",
    "card_number",
    "card_text",
    "deck_of",
    "deck_text",
    "game_names",
    "load_game",
    "load_suite",
    "parse_deck",
    "picture",
    "read_deals",
    "register",
    "saving",
    "solve",
    "solve_many",
    "state_svg",
]

# These need numba, which is slow to import, so they load on first use.
_SUBMODULES = ("authoring", "piles", "saving", "testing")
_LAZY = {
    "NO_CARD": "core.cards",
    "card_number": "core.cards",
    "card_text": "core.cards",
    "FIRST_TRAINING_DEAL": "core.deals",
    "deck_of": "core.deals",
    "NO_ACTION": "core.game",
    "load_game": "core.game",
    "Simulator": "engine.simulator",
    "AfterstateRows": "engine.afterstates",
    "SolitaireEnv": "envs.single",
    "SolitaireVectorEnv": "envs.vector",
    "MaskInObservation": "envs.wrappers",
    "TextEnv": "envs.wrappers",
    "VectorMaskInObservation": "envs.wrappers",
    "picture": "render.frames",
    "state_svg": "render.svg",
    "Solution": "solver.solving",
    "solve": "solver.solving",
    "solve_many": "solver.solving",
    "State": "states.state",
    "load_suite": "states.suites",
    "deck_text": "text.decks",
    "parse_deck": "text.decks",
    "read_deals": "text.decks",
}


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _LAZY:
        return migrations.MOVED.find(__name__, name)
    globals()[name] = getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*__all__, *_SUBMODULES, "__version__"})


register_shipped()
register_installed()
