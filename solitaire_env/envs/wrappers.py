"""Wrappers that put the action mask into the observation, where other libraries look for it."""

from typing import Any, NamedTuple, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from solitaire_env.errors import check_choice
from solitaire_env.kernels import Array
from solitaire_env.stored import pickled


@pickled
class _Keys(NamedTuple):
    obs: str
    mask: str
    mask_type: Any

    def space(self, observations: Space[Any], actions: Space[Any]) -> Dict:
        assert isinstance(actions, Discrete)
        mask = Box(0, 1, (int(actions.n),), self.mask_type)
        return Dict({self.obs: observations, self.mask: mask})

    def join(self, obs: Array, mask: Array) -> dict[str, Array]:
        return {self.obs: obs, self.mask: mask.astype(self.mask_type)}


_LIBRARIES = {
    "rllib": _Keys("observations", "action_mask", np.float32),
    "torchrl": _Keys("observation", "action_mask", np.bool_),
    "tianshou": _Keys("obs", "mask", np.bool_),
}


@pickled
class MaskInObservation(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Makes one game's observation a dict with the mask, under the keys that a library expects.

    Args:
        env: An environment from `gym.make`.
        library: "rllib", "torchrl" or "tianshou".

    Examples:
        >>> env = gym.make("solitaire/PyramidBuilder-v0", obs="cards")
        >>> list(MaskInObservation(env, "tianshou").reset(seed=0)[0])
        ['obs', 'mask']
    """

    def __init__(self, env: gymnasium.Env[Array, Any], library: str = "rllib") -> None:
        RecordConstructorArgs.__init__(self, library=library)
        super().__init__(env)
        self._keys = _LIBRARIES[check_choice("library", library, _LIBRARIES)]
        self.observation_space = self._keys.space(env.observation_space, env.action_space)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        obs, info = self.env.reset(seed=seed, options=options)
        return self._keys.join(obs, info["action_mask"]), info

    def step(
        self, action: Any
    ) -> tuple[dict[str, Array], SupportsFloat, bool, bool, dict[str, Any]]:
        obs, reward, terminated, truncated, info = self.env.step(action)
        return self._keys.join(obs, info["action_mask"]), reward, terminated, truncated, info


@pickled
class VectorMaskInObservation(VectorWrapper):
    """`MaskInObservation` for a vector environment, in any autoreset mode.

    Args:
        env: An environment from `gym.make_vec`.
        library: "rllib", "torchrl" or "tianshou".
    """

    def __init__(self, env: VectorEnv[Array, Any, Array], library: str = "rllib") -> None:
        super().__init__(env)
        self._keys = _LIBRARIES[check_choice("library", library, _LIBRARIES)]
        single = self._keys.space(env.single_observation_space, env.single_action_space)
        self.single_observation_space = single
        masks = batch_space(single[self._keys.mask], env.num_envs)
        self.observation_space = Dict(
            {self._keys.obs: env.observation_space, self._keys.mask: masks}
        )
        self.autoreset_mode = env.metadata["autoreset_mode"]  # TorchRL reads this attribute
        self._masks: Array | None = None

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        obs, infos = self.env.reset(seed=seed, options=options)
        masks = infos["action_mask"]
        if self._masks is not None:  # after a partial reset, the other games keep their masks
            masks = np.where(infos["_action_mask"][:, None], masks, self._masks)
        self._masks = masks
        return self._keys.join(obs, masks), infos

    def step(self, actions: Any) -> tuple[dict[str, Array], Array, Array, Array, dict[str, Any]]:
        obs, rewards, terminated, truncated, infos = self.env.step(actions)
        self._masks = infos["action_mask"]
        for i in np.flatnonzero(infos.get("_final_obs", ())):
            last_mask = infos["final_info"]["action_mask"][i]
            infos["final_obs"][i] = self._keys.join(infos["final_obs"][i], last_mask)
        return self._keys.join(obs, infos["action_mask"]), rewards, terminated, truncated, infos
