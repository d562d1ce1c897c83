"""High or Low, a game from outside solitaire-env."""

from solitaire_env import register


def add_game():
    register("high-or-low", "tests/HighOrLow-v0", "high_or_low.game")
