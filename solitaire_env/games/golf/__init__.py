"""Golf."""

from solitaire_env.games.golf.game import GAME

__all__ = ["GAME"]
