"""Pyramid Builder."""

from solitaire_env.games.pyramid.game import GAME

__all__ = ["GAME"]
