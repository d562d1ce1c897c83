"""One game as a Gymnasium environment."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from solitaire_env.core.game import MAX_STEPS, load_game
from solitaire_env.engine.batch import Batch, info_of
from solitaire_env.engine.simulator import Simulator
from solitaire_env.engine.steps import sample_one
from solitaire_env.envs.copying import copy_attributes
from solitaire_env.envs.render_modes import RENDER_METADATA, Renderer
from solitaire_env.kernels import Array
from solitaire_env.states.starts import read_options
from solitaire_env.states.state import State
from solitaire_env.utils.errors import check_integer


class SolitaireEnv(gymnasium.Env[Array, Any]):
    """One game of solitaire. `gym.make` gives it.

    An observation is a flat array, an action is an integer, and `info["action_mask"]` says which
    actions are legal. Each game's page in the docs has its actions and its observations' fields.

    Args:
        game: A short name or an id.
        render_mode: None, "ansi", "rgb_array" or "human".
        **keywords: The game's own, and `obs`, `reward`, `on_illegal`, `skip_forced`,
            `winnable_only` and `starts`, which docs/reference/environments.md explains.

    Examples:
        >>> env = gym.make("solitaire/PyramidBuilder-v0", obs="cards")
        >>> obs, info = env.reset(options={"deal": 17})
        >>> obs, reward, terminated, truncated, info = env.step(env.unwrapped.sample_action())
        >>> obs.shape, terminated
        ((76,), False)
    """

    metadata = RENDER_METADATA

    def __init__(self, game: str, render_mode: str | None = None, **keywords: Any) -> None:
        batch = Batch(load_game(game), 1, keywords)
        self.batch = batch
        batch.seed(self.np_random_seed)
        self.render_mode = render_mode
        self.observation_space = batch.observation_space()
        self.action_space = gymnasium.spaces.Discrete(batch.game.actions)
        self._renderer = Renderer(batch.game, render_mode)
        # Looked up once, since `step` is so short that each lookup shows.
        self._actions = batch.game.actions
        self._raises = batch.settings.on_illegal == "raise"
        self._obs_size = batch.encoding.size
        self._obs_type = np.dtype(batch.encoding.dtype)
        self._mask_type = np.dtype(np.int8)

    def __deepcopy__(self, memo: dict[int, Any]) -> "SolitaireEnv":
        return copy_attributes(self, memo)

    @property
    def spec(self) -> EnvSpec | None:
        """How `gym.make` made it, with the limit on steps that wrappers look for there."""
        spec: EnvSpec | None = vars(self).get("spec")
        return spec

    @spec.setter
    def spec(self, value: EnvSpec | None) -> None:
        # With the limit in the registry, `gym.make` would put a `TimeLimit` around every game.
        if value is not None and value.max_episode_steps is None:
            value = replace(value, max_episode_steps=MAX_STEPS)
        vars(self)["spec"] = value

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
    def deal(self) -> int | None:
        """The number of the deal in play; None for a deck that was given as cards."""
        return self.batch.deals()[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start an episode: from the option `deal`, `deck` or `state`, or else from a drawn one."""
        request = read_options(options, 1, ("deal", "deck", "state"))
        view = self.batch.reset(None if seed is None else [seed], request)
        if seed is not None:
            super().reset(seed=int(seed))
        if self.render_mode == "human":
            self.render()
        return view.obs[0], info_of(view.masks[0], int(view.scores[0]), False, False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Take an action. `on_illegal` says what an illegal one does."""
        batch = self.batch
        if not batch.started:
            batch.require_started("step")
        if type(action) is not int or not 0 <= action < self._actions:
            action = check_integer("an action", action, 0, self._actions - 1)
        obs = np.empty(self._obs_size, self._obs_type)
        mask = np.empty(self._actions, self._mask_type)
        reward, terminated, truncated, score, won, illegal = batch.kernels.step_one(
            batch.episodes, action, batch.observer, obs, mask
        )
        if illegal and self._raises:
            raise batch.illegal_move(0, action)
        if truncated:
            batch.warn_of_illegal_moves()
        if self.render_mode == "human":
            self.render()
        return obs, reward, terminated, truncated, info_of(mask, score, won, illegal)

    def action_masks(self) -> Array:
        """`[num_actions]` bools: which actions are legal. sb3-contrib calls this."""
        mask: Array = self.batch.action_masks()[0]
        return mask

    def sample_action(self) -> int:
        """A uniformly random legal action, from a stream that `reset(seed=...)` seeds."""
        if not self.batch.started:
            self.batch.require_started("sample_action")
        return sample_one(self.batch.episodes)

    def observe(self, obs: str) -> Array:
        """`[size]`: the game in play in any encoding, such as "revealed" for a critic."""
        observation: Array = self.batch.observe(obs)[0]
        return observation

    def simulator(self) -> Simulator:
        """A `Simulator` with a copy of the game in play, hidden cards and all."""
        return self.batch.simulator()

    def set_starts(self, starts: Any, weights: Any = None) -> None:
        """Draw every later episode from a pool. The game in play goes on.

        Args:
            starts: Deal numbers, decks and `State`s, in any mix; None for all deals again.
            weights: How often to draw each start; equally often by default.
        """
        self.batch.set_starts(starts, weights, self.observation_space)

    def get_state(self) -> State:
        """The game in play, with all the moves since it was dealt."""
        return self.batch.get_state(0)

    def set_state(self, state: State) -> tuple[Array, dict[str, Any]]:
        """Go on from a saved game. Returns its observation and info, as `reset` does."""
        self.batch.set_state(0, state)
        view = self.batch.look()
        return view.obs[0], info_of(view.masks[0], state.score, state.won, False)

    def render(self) -> Any:
        """The table as text or as a frame, or in a window, as `render_mode` says."""
        if self.render_mode is None:
            gymnasium.logger.warn("render() draws nothing unless make() was given a render_mode")
            return None
        self.batch.require_started("render")
        return self._renderer.render(self.get_state())

    def close(self) -> None:
        """Close the window, if there is one."""
        self._renderer.close()
