"""Triangle Scorpion."""

from solitaire_env.games.scorpion.game import GAME

__all__ = ["GAME"]
