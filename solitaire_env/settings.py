"""The keywords that every kind of environment takes."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from solitaire_env.errors import check_choice
from solitaire_env.game import Game

MAX_STEPS = 200
REWARDS = ("progress", "win", "score")
ON_ILLEGAL = ("ignore", "lose", "raise")


@dataclass(frozen=True)
class Settings:
    obs: str
    reward: str = "progress"
    on_illegal: str = "ignore"
    skip_forced: bool = False
    winnable_only: bool = False
    aces: str = "wild"

    @classmethod
    def checked(cls, game: Game, keywords: dict[str, Any]) -> "Settings":
        known = [field.name for field in fields(cls)]
        for name in keywords.keys() - known:
            raise TypeError(f"unknown keyword {name!r}; the game's keywords are {', '.join(known)}")
        settings = cls(**{"obs": next(iter(game.encodings)), **keywords})
        check_choice("obs", settings.obs, game.encodings)
        check_choice("reward", settings.reward, REWARDS)
        check_choice("on_illegal", settings.on_illegal, ON_ILLEGAL)
        game.ace_rule(settings.aces)
        for name in ("skip_forced", "winnable_only"):
            if not isinstance(value := getattr(settings, name), bool | np.bool_):
                raise ValueError(f"{name} must be True or False, not {value!r}")
        return settings
