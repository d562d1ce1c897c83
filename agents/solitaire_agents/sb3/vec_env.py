"""Many games as a Stable-Baselines3 VecEnv, stepped by one compiled call."""

import time
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.spaces import Discrete
from stable_baselines3.common.monitor import Monitor, ResultsWriter
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from solitaire_agents.utils.migrations import vec_env_fields
from solitaire_env import Simulator, load_game
from solitaire_env.authoring import Array
from solitaire_env.core.game import MAX_STEPS
from solitaire_env.core.registry import IDS
from solitaire_env.engine.batch import Batch, View, info_of
from solitaire_env.engine.settings import check_seeds
from solitaire_env.envs.render_modes import RENDER_METADATA, Renderer
from solitaire_env.states.starts import read_options

_OPTIONS = ("deal", "deck", "state")


class SolitaireVecEnv(VecEnv):
    """Returns what a DummyVecEnv of monitored games would, without a Python step for each.

    `make_vec_env` makes one, and explains the arguments.

    Attributes:
        games: How many episodes have ended so far.
        wins: How many of them were won.
    """

    _log: ResultsWriter | None = None

    def __init__(
        self,
        game: str,
        n_envs: int,
        threads: int = 1,
        render_mode: str | None = None,
        *,
        max_episode_steps: int | None = None,
        monitor_dir: str | Path | None = None,
        **keywords: Any,
    ) -> None:
        limit = MAX_STEPS if max_episode_steps is None else max_episode_steps
        batch = Batch(load_game(game), n_envs, keywords, threads=threads, max_steps=limit)
        self.batch = batch
        self.render_mode = render_mode
        self._renderer = Renderer(batch.game, render_mode)
        super().__init__(batch.size, batch.observation_space(), Discrete(batch.game.actions))
        self.metadata = dict(RENDER_METADATA)
        self.games = self.wins = 0
        self._returns = np.zeros(batch.size)
        self._lengths = np.zeros(batch.size, int)
        self._made_at = time.time()
        if monitor_dir is not None:
            header = {"t_start": self._made_at, "env_id": IDS[batch.game.name]}
            self._log = ResultsWriter(str(_new_log(Path(monitor_dir))), header)  # type: ignore[arg-type]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_log": None}  # a copy does not write to the same file

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vec_env_fields(state))

    def seed(self, seed: int | Sequence[int] | None = None) -> Sequence[int | None]:
        """Seed the next `reset`: with one number for independent streams, or one for each game."""
        if seed is None:
            seed = int(np.random.randint(2**31))  # from the global generator, as VecEnv does
        _, seeds = check_seeds(seed, np.arange(self.num_envs), self.num_envs)
        self._seeds = seeds.tolist()
        return list(self._seeds)

    def reset(self) -> Array:
        requests = [read_options(options or None, 1, _OPTIONS) for options in self._options]
        view = self.batch.reset_each(self._seeds, requests)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _infos(view, *np.zeros((2, self.num_envs), bool))
        return view.obs

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome, ended, last = self.batch.step_and_restart(self._actions)
        view, rewards, terminated, truncated, won, illegal = outcome
        self._returns += rewards
        self._lengths += 1
        infos = _infos(view, won, illegal)
        seconds = round(time.time() - self._made_at, 6)
        # As in DummyVecEnv, an ended game's info is that of its last step.
        for i, obs, mask, score in zip(ended.tolist(), *last, strict=True):
            self.reset_infos[i] = {**infos[i], "is_success": False, "illegal_move": False}
            infos[i].update(
                action_mask=mask,
                score=int(score),
                terminal_observation=obs,
                episode={"r": float(self._returns[i]), "l": int(self._lengths[i]), "t": seconds},
            )
            infos[i]["TimeLimit.truncated"] = bool(truncated[i] and not terminated[i])
            if self._log is not None:
                self._log.write_row(infos[i]["episode"])
        self._returns[ended] = self._lengths[ended] = 0
        self.games += len(ended)
        self.wins += int(won.sum())
        return view.obs, rewards.astype(np.float32), terminated | truncated, infos

    def action_masks(self) -> Array:
        """Which actions are legal in each game, as bools."""
        return self.batch.action_masks()

    def observe(self, obs: str) -> Array:
        """The games in play in any encoding, such as "revealed" for a critic."""
        return self.batch.observe(obs)

    def simulator(self) -> Simulator:
        """A `Simulator` with a copy of the games in play, hidden cards and all."""
        return self.batch.simulator()

    def set_starts(self, starts: Any, weights: Any = None) -> None:
        """Draw every later episode from a pool, as `SolitaireEnv.set_starts` does."""
        self.batch.set_starts(starts, weights, self.observation_space)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        chosen = slice(None) if indices is None else list(self._get_indices(indices))
        if method_name == "action_masks":
            return self.action_masks()[chosen]
        if method_name == "observe":
            return self.observe(*args, **kwargs)[chosen]
        if method_name == "simulator":
            return list(self.simulator()[chosen])  # type: ignore[call-overload]
        if method_name == "set_starts":
            if indices is not None:
                raise ValueError("all games share one pool of starts, so leave out indices")
            self.set_starts(*args, **kwargs)
            return [None] * self.num_envs
        if method_name == "get_state":
            return [self.batch.get_state(i) for i in self._get_indices(indices)]
        if method_name == "render":
            return [
                self._renderer.render(state)
                for state in self.env_method("get_state", indices=indices)
            ]
        raise AttributeError(f"the games have no method {method_name!r}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        chosen = list(self._get_indices(indices))
        if attr_name == "deal":
            deals = self.batch.deals()
            return [deals[i] for i in chosen]
        return [getattr(self, attr_name)] * len(chosen)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: give settings to make_vec_env instead")

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        frames: list[Array | None] = self.env_method("render")
        return frames

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode in ("ansi", "human"):
            return self._renderer.render(self.batch.get_state(0))
        return super().render(mode)

    def close(self) -> None:
        self._renderer.close()
        if self._log is not None:
            self._log.close()


def _new_log(folder: Path) -> Path:
    """The first of 0.monitor.csv, 1.monitor.csv and so on that no earlier run has written."""
    return next(path for n in count() if not (path := folder / f"{n}.{Monitor.EXT}").exists())


def _infos(view: View, won: Array, illegal: Array) -> list[dict[str, Any]]:
    return list(map(info_of, view.masks, view.scores.tolist(), won.tolist(), illegal.tolist()))


def make_vec_env(
    env_id: str,
    n_envs: int = 1,
    seed: int | Sequence[int] | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    monitor_dir: str | Path | None = None,
    **keywords: Any,
) -> SolitaireVecEnv:
    """Many games for Stable-Baselines3, in place of its own `make_vec_env`.

    Args:
        env_id: An id or a short name.
        n_envs: The number of games.
        seed: For the first `reset`. One number gives each game an independent stream of deals,
            and a list has a seed for each game.
        env_kwargs: More keywords, where Stable-Baselines3's function takes them.
        monitor_dir: A folder in which one new file logs all episodes, for `load_results`.
        **keywords: Those of `gym.make`, such as `starts` and `max_episode_steps`, and `threads`.

    Returns:
        A VecEnv that is monitored already.
    """
    env = SolitaireVecEnv(env_id, n_envs, monitor_dir=monitor_dir, **keywords, **(env_kwargs or {}))
    if seed is not None:
        env.seed(seed)
    return env
