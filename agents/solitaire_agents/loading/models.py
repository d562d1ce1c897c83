"""A Stable-Baselines3 model as an agent."""

from typing import Any

import numpy as np

from solitaire_agents.loading.preprocessing import preprocessing_of, takes_masks
from solitaire_agents.players.agent import Agent
from solitaire_env import load_game
from solitaire_env.authoring import Array


class Model(Agent):
    """Plays a Stable-Baselines3 model deterministically, with masks if it takes them.

    `evaluate` makes one from a model by itself. The encoding, the keywords, `VecNormalize` and
    `VecFrameStack` come from the model's environment, and a recurrent policy keeps its memory.

    Args:
        model: A model, or its policy alone.
        game: A short name or an id.
        env: An environment like the one that it was trained on, in place of `model.get_env()`.
        obs: The encoding, if there is no environment and its space fits several.

    Raises:
        ValueError: The model saw something that cannot be shown to it again.

    Attributes:
        remembers: Whether its choice depends on earlier steps. It then keeps a memory for each of
            the `games` of `act`.
        assumed: What had to be taken on trust, in words; empty if nothing was.
    """

    def __init__(self, model: Any, game: str, env: Any = None, obs: str | None = None) -> None:
        trained = preprocessing_of(model, load_game(game), env, obs)
        super().__init__(game, **trained.keywords)
        self.name = type(model).__name__
        self.transforms = trained.transforms
        self.assumed = trained.assumed
        self.training = {"starts": trained.starts, "assumed": trained.assumed}
        if hasattr(model, "num_timesteps"):
            self.training["steps"] = int(model.num_timesteps)
        # The policy alone travels to other processes; the model would bring its buffers.
        self.policy = getattr(model, "policy", model)
        self.masked = takes_masks(model)
        recurrent = hasattr(self.policy, "lstm_actor")
        self.remembers = recurrent or any(each.remembers for each in self.transforms)
        self.start(0)

    def start(self, count: int) -> None:
        """Make the next step the first of new games."""
        self._count = count
        self.frames: list[Array | None] = [None] * len(self.transforms)  # each [game, value]
        self.state: tuple[Array, ...] | None = None  # each [layer, game, value]

    def choose(self, observations: Array, masks: Array, games: Any = None) -> Array:
        games = self._games_of(masks, games)
        actions, frames, state = self._predict(observations, masks, games)
        self._store_memory(games, frames, state)
        return actions

    def weigh(self, observations: Array, masks: Array) -> Array:
        actions, _, _ = self._predict(observations, masks, np.arange(len(masks)))
        return np.eye(self.game.actions)[actions]

    def _predict(self, seen: Array, masks: Array, games: Array) -> tuple[Array, list[Any], Any]:
        """Actions `[B]`, each transform's new frames or None, and the new recurrent state."""
        frames, state = self._memory_of(games)
        for index, transform in enumerate(self.transforms):
            seen = transform.apply(seen, frames[index])
            frames[index] = seen if transform.remembers else None
        extra: dict[str, Any] = {"action_masks": masks} if self.masked else {}
        if state is not None:
            extra.update(state=state, episode_start=np.zeros(len(masks), bool))
        actions, state = self.policy.predict(seen, deterministic=True, **extra)
        return np.asarray(actions), frames, state

    def _memory_of(self, games: Array) -> tuple[list[Any], Any]:
        frames = [None if each is None else each[games] for each in self.frames]
        state = None if self.state is None else tuple(part[:, games] for part in self.state)
        return frames, state

    def _store_memory(self, games: Array, frames: list[Any], state: Any) -> None:
        """A game that has had no step yet holds zeros, as it does in Stable-Baselines3."""
        count = max(self._count, games.max(initial=0) + 1)
        for index, new in enumerate(frames):
            if new is not None:
                self.frames[index] = _with_rows(self.frames[index], count, games, new, axis=0)
        if state is not None:
            before = self.state or [None] * len(state)
            pairs = zip(before, state, strict=True)
            self.state = tuple(_with_rows(old, count, games, new, axis=1) for old, new in pairs)


def _with_rows(memory: Array | None, count: int, games: Array, new: Array, axis: int) -> Array:
    """A copy of the memory of `count` games along `axis`, with `new` in place of `games`."""
    shape = (*new.shape[:axis], count, *new.shape[axis + 1 :])
    renewed = np.zeros(shape, new.dtype) if memory is None else memory.copy()
    renewed.swapaxes(0, axis)[games] = new.swapaxes(0, axis)
    return renewed
