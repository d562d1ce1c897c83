"""Which games exist, under which short name and Gymnasium id."""

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

from solitaire_env.errors import check_choice

if TYPE_CHECKING:
    from solitaire_env.game import Game

IDS: dict[str, str] = {}
_MODULES: dict[str, str] = {}


def register(name: str, env_id: str, module: str) -> None:
    """Add a game. `module` holds its `GAME` and is imported when the game is first used."""
    IDS[name] = env_id
    _MODULES[name] = module
    # The environment checks the order of calls and counts steps itself, so it needs no wrappers.
    gymnasium.register(
        env_id,
        entry_point="solitaire_env.env:SolitaireEnv",
        vector_entry_point="solitaire_env.vector:SolitaireVectorEnv",
        kwargs={"game": name},
        order_enforce=False,
        disable_env_checker=True,
    )


def load_game(name: str) -> "Game":
    """Return the game with this short name or id."""
    for short_name, env_id in IDS.items():
        if name in (env_id, f"solitaire_env:{env_id}"):
            name = short_name
    game: Game = import_module(_MODULES[check_choice("game", name, _MODULES)]).GAME
    return game
