"""The games. Each is one file, or a folder with the same file names as the others."""

from solitaire_env.games.ids import SHIPPED

__all__ = ["SHIPPED"]
