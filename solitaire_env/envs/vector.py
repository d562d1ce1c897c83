"""Many games as a Gymnasium vector environment, stepped by one compiled call."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.lib.stride_tricks import as_strided

from solitaire_env.core.game import MAX_STEPS, load_game
from solitaire_env.engine.batch import Batch, View
from solitaire_env.engine.simulator import Simulator
from solitaire_env.envs.render_modes import RENDER_METADATA, Renderer
from solitaire_env.kernels import Array
from solitaire_env.states.starts import read_options
from solitaire_env.states.state import State
from solitaire_env.utils.errors import check_choice

_OPTIONS = ("deal", "deck", "state", "deals", "decks", "states", "reset_mask")


class SolitaireVectorEnv(VectorEnv[Array, Any, Array]):
    """Many games, which return what a SyncVectorEnv of them would. `gym.make_vec` gives it.

    Args:
        game: A short name or an id.
        num_envs: The number of games, at most 2,097,152.
        autoreset_mode: "NextStep", "SameStep" or "Disabled", or Gymnasium's enum.
        threads: How many threads share a step. It changes no result.
        max_episode_steps: The steps after which an episode is cut off, if fewer than 200.
        render_mode: None, "ansi", "rgb_array" or "human".
        **keywords: As for `SolitaireEnv`.

    Examples:
        >>> envs = gym.make_vec("solitaire/PyramidBuilder-v0", 8, obs="cards", starts=[17, 18])
        >>> obs, infos = envs.reset(seed=0)
        >>> obs, rewards, terminated, truncated, infos = envs.step(envs.unwrapped.sample_actions())
        >>> obs.shape, sorted(set(envs.unwrapped.deals))
        ((8, 76), [17, 18])
    """

    metadata = {**RENDER_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **keywords: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        limit = MAX_STEPS if max_episode_steps is None else max_episode_steps
        self.batch = Batch(load_game(game), num_envs, keywords, threads=threads, max_steps=limit)
        self.batch.seed(self.np_random_seed)
        self.num_envs = self.batch.size
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode
        self._renderer = Renderer(self.batch.game, render_mode)
        self.single_observation_space = self.batch.observation_space()
        self.single_action_space = Discrete(self.batch.game.actions)
        self.observation_space = _stacked(self.single_observation_space, self.num_envs)
        self.action_space = MultiDiscrete(np.full(self.num_envs, self.batch.game.actions))

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Setting it seeds the deals that are drawn from then on."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self.batch.seed(value.integers(2**63))
        self._np_random = value
        self._np_random_seed = -1  # Gymnasium's mark for a seed that is not known

    @property
    def deals(self) -> list[int | None]:
        """The number of each deal in play; None for a deck that was given as cards."""
        return self.batch.deals()

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start new episodes.

        One `seed` gives each game an independent stream of deals. A list has a seed for each
        game, and gives what a SyncVectorEnv would.

        The options `deals`, `decks` and `states` give each game its start, `deal`, `deck` and
        `state` give all the same one, and `reset_mask` resets only some.
        """
        request = read_options(options, self.num_envs, _OPTIONS)
        which = (options or {}).get("reset_mask")
        view = self.batch.reset(seed, request, which)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        self._show()
        won, illegal = np.zeros((2, self.num_envs), bool)
        # Unlike Gymnasium's zeros, the rows of games that were not reset hold their true masks.
        return view.obs, self._infos(view, won, illegal, which)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Take one action in each game: `[B]` integers.

        Returns:
            Observations `[B, size]`; rewards, terminated and truncated, each `[B]`; and infos,
            whose `action_mask` is `[B, num_actions]`.
        """
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            return self._step_and_restart(actions)
        autoreset = self.autoreset_mode is AutoresetMode.NEXT_STEP
        if not autoreset and (ended := self.batch.episodes["ended"]).any():
            raise ResetNeeded(
                f"game {ended.argmax()} has ended: reset it with options={{'reset_mask': ...}}"
            )
        view, rewards, terminated, truncated, won, illegal = self.batch.step(
            actions, autoreset=autoreset
        )
        self._show()
        return view.obs, rewards, terminated, truncated, self._infos(view, won, illegal)

    def _step_and_restart(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        outcome, ended, last = self.batch.step_and_restart(actions)
        view, rewards, terminated, truncated, won, illegal = outcome
        self._show()
        done = terminated | truncated
        infos = self._infos(view, won & ~done, illegal & ~done)
        if len(ended):
            masks = np.zeros_like(view.masks)
            scores = np.zeros_like(view.scores)
            final = View(np.full(self.num_envs, None), masks, scores)
            final.obs[ended] = np.fromiter(last.obs, object, len(ended))
            masks[ended] = last.masks
            scores[ended] = last.scores
            infos["final_obs"] = final.obs
            infos["_final_obs"] = done
            infos["final_info"] = self._infos(final, won, illegal & done, done)
            infos["_final_info"] = done.copy()
        return view.obs, rewards, terminated, truncated, infos

    def action_masks(self) -> Array:
        """`[B, num_actions]` bools: which actions are legal in each game."""
        return self.batch.action_masks()

    def sample_actions(self) -> Array:
        """`[B]`: a uniformly random legal action for each game."""
        return self.batch.sample_actions()

    def observe(self, obs: str) -> Array:
        """`[B, size]`: the games in play in any encoding, such as "revealed" for a critic."""
        return self.batch.observe(obs)

    def simulator(self) -> Simulator:
        """A `Simulator` with a copy of the games in play, hidden cards and all."""
        return self.batch.simulator()

    def set_starts(self, starts: Any, weights: Any = None) -> None:
        """Draw every later episode from a pool, as `SolitaireEnv.set_starts` does."""
        self.batch.set_starts(starts, weights)

    def get_state(self, index: int) -> State:
        """One game, with all the moves since it was dealt."""
        return self.batch.get_state(index)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """What a method or an attribute of `SolitaireEnv` gives for each game, as in Gymnasium.

        The methods are `action_masks`, `sample_action`, `observe`, `simulator`, `get_state`,
        `set_starts` and `render`.
        """
        each_game: dict[str, Callable[..., Any]] = {
            "action_masks": self.action_masks,
            "sample_action": lambda: self.sample_actions().tolist(),
            "observe": self.observe,
            "simulator": self.simulator,
            "get_state": lambda: map(self.get_state, range(self.num_envs)),
            "render": self.render,
            "set_starts": self.set_starts,
            "deal": lambda: self.deals,
        }
        if name in each_game:
            results = each_game[name](*args, **kwargs)
            if name in ("render", "set_starts") and (results is None or results[0] is None):
                return (None,) * self.num_envs
            return tuple(results)
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("spec", "metadata", "render_mode"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(
            f"the games of a vector environment have no {name!r}: they have {', '.join(each_game)},"
            " observation_space, action_space, spec, metadata and render_mode"
        )

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call(name)`, as in Gymnasium."""
        return self.call(name)

    def render(self) -> Any:
        """One text or frame for each game. A window shows the first game only."""
        self.batch.require_started("render")
        shown = 1 if self.render_mode == "human" else self.num_envs if self.render_mode else 0
        return tuple(self._renderer.render(self.get_state(i)) for i in range(shown)) or None

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_renderer"):  # gymnasium 1.2 also closes one that failed to be made
            self._renderer.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _infos(
        self, view: View, won: Array, illegal: Array, which: Array | None = None
    ) -> dict[str, Any]:
        present = np.empty((4, self.num_envs), bool)
        if which is None:
            present.fill(True)
        else:
            present[:] = which
        return {
            "action_mask": view.masks,
            "_action_mask": present[0],
            "score": view.scores,
            "_score": present[1],
            "is_success": won,
            "_is_success": present[2],
            "illegal_move": illegal,
            "_illegal_move": present[3],
        }


def _stacked(single: Box, rows: int) -> Box:
    """`batch_space(single, rows)`, with views in place of four arrays as large as a batch."""
    space = Box(single.low[None], single.high[None], dtype=single.low.dtype.type)
    shape = (rows, *single.shape)
    space._shape = shape
    for name in ("low", "high", "bounded_below", "bounded_above"):
        # Not broadcast_to: its views are read-only, which makes TorchRL warn.
        row = getattr(single, name).copy()
        setattr(space, name, as_strided(row, shape, (0, *row.strides)))
    return space
