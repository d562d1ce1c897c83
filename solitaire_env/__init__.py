"""Gymnasium environments for solitaire. Importing this package registers their ids.

Start with `gym.make`, `State`, `Simulator` and `solve`. A new game starts with `piles`, or with
`authoring` for the full contract.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_env import registry, stored
from solitaire_env.games import SHIPPED
from solitaire_env.registry import register

if TYPE_CHECKING:
    from solitaire_env import saving
    from solitaire_env.cards import NO_CARD, card_number, card_text
    from solitaire_env.deals import FIRST_TRAINING_DEAL, deck_of
    from solitaire_env.decks import deck_text, parse_deck, read_deals
    from solitaire_env.drawing import state_svg
    from solitaire_env.engine.simulator import Simulator
    from solitaire_env.engine.simulator_kernels import AfterstateRows
    from solitaire_env.envs.single import SolitaireEnv
    from solitaire_env.envs.vector import SolitaireVectorEnv
    from solitaire_env.envs.wrappers import MaskInObservation, TextEnv, VectorMaskInObservation
    from solitaire_env.errors import IllegalMoveError, MissingExtraError
    from solitaire_env.game import NO_ACTION
    from solitaire_env.registry import game_names, load_game
    from solitaire_env.render import picture
    from solitaire_env.solver import Solution, solve, solve_many
    from solitaire_env.starts import load_suite
    from solitaire_env.state import State

__version__ = "0.4.0"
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


def __getattr__(name: str) -> Any:
    """Most names need numba, which is slow to import, so they load on first use."""
    if name in ("authoring", "piles", "saving", "testing"):
        return import_module(f"{__name__}.{name}")
    return globals().setdefault(name, stored.find(__name__, name))


def __dir__() -> list[str]:
    return [*__all__, "authoring", "piles", "testing", "__version__"]


stored.add_stored_paths()
for _name, _id in SHIPPED.items():
    register(_name, _id, f"{__name__}.games.{_name.replace('-', '_')}")
registry.register_installed()
