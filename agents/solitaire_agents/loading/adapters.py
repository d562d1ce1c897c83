"""Users' own policies as agents: a model, a function, anything with `act`, or its import path."""

import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.loading.catalogue import OWN_PLANNER, make_agent
from solitaire_agents.loading.models import Model
from solitaire_agents.loading.onnx import is_onnx
from solitaire_agents.players.agent import Agent, check_seed, games_for, takes_games
from solitaire_env import load_game
from solitaire_env.authoring import Array, Game
from solitaire_env.utils.errors import check_choice


class _Function(Agent):
    def __init__(self, function: Callable[[Array, Array], int], game: str, obs: str) -> None:
        super().__init__(game, obs)
        self.function = function
        self.name = getattr(function, "__name__", "function").strip("<>")

    def choose(self, observations: Array, masks: Array) -> Array:
        return np.array(list(map(self.function, observations, masks)))


class _Batched(Agent):
    def __init__(self, inner: Any, game: str, obs: str) -> None:
        self.inner = inner
        self.name = str(getattr(inner, "name", type(inner).__name__))
        super().__init__(game, obs)

    def seed(self, seed: int) -> None:
        if callable(getattr(self.inner, "seed", None)):
            self.inner.seed(seed)

    @property
    def tracks_games(self) -> bool:
        return takes_games(self.inner.act)

    def start(self, count: int) -> None:
        if hasattr(self.inner, "start"):
            self.inner.start(count)

    def choose(self, observations: Array, masks: Array, games: Any = None) -> Array:
        return np.asarray(self.inner.act(observations, masks, **games_for(self.inner.act, games)))


def as_agent(policy: Any, game: Game, obs: str | None = None, **rules: Any) -> Agent:
    """Anything that `evaluate` takes, as an agent.

    Args:
        policy: Text for `load_agent`, or the user's own object.
        game: The game to play.
        obs: The encoding for a policy that does not name its own. By default, the game's first.
        **rules: The game's own keywords, which choose the weights that a name stands for.
    """
    if isinstance(policy, str | Path):
        return load_agent(policy, game.name, obs=obs, memory=True, **rules)
    if isinstance(policy, Agent):
        if policy.game is not game:
            raise ValueError(f"{policy.name} is an agent for {policy.game.name}, not {game.name}")
        return policy
    if _is_model(policy):
        return Model(policy, game.name, obs=obs)
    _check_policy(policy)
    own = getattr(policy, "obs", None) or obs or next(iter(game.encodings))
    kind = _Batched if hasattr(policy, "act") else _Function
    agent = kind(policy, game.name, check_choice("obs", own, game.encodings))
    agent.training = getattr(policy, "training", {})
    return agent


def _is_model(policy: Any) -> bool:
    return hasattr(policy, "predict") and hasattr(policy, "observation_space")


def _check_policy(policy: Any) -> None:
    """Raise a TypeError unless `as_agent` takes it."""
    if isinstance(policy, str | Path) or _is_model(policy) or hasattr(policy, "act"):
        return
    if not callable(policy):
        raise TypeError(
            "an agent must be a name, a path, a Stable-Baselines3 model, an object with act(),"
            f" or a function of an observation and a mask, not {type(policy).__name__}"
        )
    with suppress(ValueError):  # some built-in functions have no signature
        try:
            inspect.signature(policy).bind("observation", "mask")
        except TypeError:
            raise TypeError("a function must take an observation and a mask") from None


def is_seed_list(given: Any) -> bool:
    """Whether it is a list of agents. A named tuple with `act` is one agent."""
    return isinstance(given, list | tuple) and not hasattr(given, "act")


def load_agent(
    text: str | Path,
    game: str,
    seed: int = 0,
    *,
    obs: str | None = None,
    memory: bool = False,
    **rules: Any,
) -> Agent:
    """The agent that a command's `--agent` names. It may import a module, so trust the text.

    Args:
        text: What `make_agent` takes, or `package.module:name`. The module may be in the current
            folder, and the name is of anything that `evaluate` takes, or of a class or a function
            of the game's name that makes one.
        game: A short name or an id.
        seed: For the agent's random choices.
        obs: The encoding for a policy that does not name its own.
        memory: Accept a model that remembers earlier steps. The caller then plays whole games
            under `agent.keywords`, with one `act` a step and `agent.start` before new games.
        **rules: The game's own keywords.

    Examples:
        >>> load_agent("greedy", "pyramid", aces="rank").variant
        Variant({'aces': 'rank'})
    """
    if not names_an_import(text):
        return make_agent(text, game, seed, obs=obs if is_onnx(text) else None, **rules)
    played = load_game(game)
    policy = imported_agent(str(text), played.name)
    if is_seed_list(policy):
        raise ValueError(f"{text} is a list of seeds: score them with compare or benchmark")
    agent = copy(as_agent(policy, played, obs, **rules))
    if isinstance(agent, Model) and agent.remembers and not memory:
        raise ValueError(f"{text} remembers earlier steps, so it can only play whole games")
    agent.name = str(text)
    agent.own_seed = check_seed(seed)
    agent.seed(seed)
    return agent.under(**rules)


def names_an_import(text: Any) -> bool:
    """Whether it is `package.module:name`, and neither a file nor `planner:run`."""
    if not isinstance(text, str) or not re.fullmatch(r"\w[\w.]*:\w[\w.]*", text):
        return False
    return not Path(text).exists() and not OWN_PLANNER.fullmatch(text)


def imported_agent(text: str, game: str) -> Any:
    """What `package.module:name` stands for in a game: what `as_agent` takes, or a list of that."""
    module, name = text.split(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # last, so that it hides nothing that is installed
    try:
        found = reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        raise ValueError(f"cannot load {text}: {type(error).__name__}: {error}") from error
    try:
        return made_for(found, game)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{text} is not an agent: {error}") from error


def made_for(given: Any, game: str) -> Any:
    """The agent that a class, or a function of a game's name, makes. Any other is returned as is.

    A list is made item by item, and `{game}` in a path becomes the game's name.
    """
    if is_seed_list(given):
        return [made_for(each, game) for each in given]
    try:
        if inspect.isclass(given):
            keywords = {"game": game} if "game" in inspect.signature(given).parameters else {}
            given = given(**keywords)
        elif _takes_only_a_game(given):
            given = given(game)
    except Exception as error:
        raise ValueError(f"making it for {game} raised {type(error).__name__}: {error}") from error
    if is_seed_list(given):
        return [_checked_for(each, game) for each in given]
    return _checked_for(given, game)


def _checked_for(policy: Any, game: str) -> Any:
    _check_policy(policy)
    if isinstance(policy, str | Path) and "{game}" in str(policy):
        return str(policy).replace("{game}", game)
    return policy


def _takes_only_a_game(given: Any) -> bool:
    """Whether it has one parameter, or needs only one that is called `game`."""
    if hasattr(given, "predict") or hasattr(given, "act"):
        return False
    with suppress(TypeError, ValueError):  # it has no signature, or needs other arguments
        signature = inspect.signature(given)
        [first] = signature.bind("game").arguments
        return len(signature.parameters) == 1 or first == "game"
    return False
