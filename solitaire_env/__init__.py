"""Gymnasium environments for two solitaire games. Importing this package registers their ids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_env.errors import IllegalMoveError
from solitaire_env.registry import register

if TYPE_CHECKING:
    from solitaire_env.solver import Solution, solve, solve_many
    from solitaire_env.state import State

__version__ = "0.1.0"
__all__ = ["IllegalMoveError", "Solution", "State", "register", "solve", "solve_many"]

register("pyramid", "solitaire/PyramidBuilder-v0", "solitaire_env.games.pyramid")
register("scorpion", "solitaire/TriangleScorpion-v0", "solitaire_env.games.scorpion")
register("play-or-discard", "solitaire/PlayOrDiscard-v0", "solitaire_env.games.play_or_discard")

# These names need numba, which is slow to import, so they load on first use.
_LAZY = {"Solution": "solver", "solve": "solver", "solve_many": "solver", "State": "state"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
