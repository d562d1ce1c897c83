"""Klondike."""

from solitaire_env.games.klondike.game import GAME

__all__ = ["GAME"]
