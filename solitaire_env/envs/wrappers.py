"""Gymnasium wrappers: the action mask in the observation, and a game as prompts and replies."""

import reprlib
import string
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn, SupportsFloat, cast

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space, Text
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space, create_shared_memory

from solitaire_env.core.game import MAX_NO_ACTIONS, NO_ACTION, load_game
from solitaire_env.envs.single import SolitaireEnv
from solitaire_env.kernels import Array
from solitaire_env.states.state import State
from solitaire_env.text.prompts import introduction, question
from solitaire_env.text.replies import MAX_REPLY_CHARACTERS, move_in
from solitaire_env.utils.errors import check_choice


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


class _AnyText(Text):
    """Samples are plain ASCII, but models and users' games may write any character."""

    def __init__(self) -> None:
        super().__init__(MAX_REPLY_CHARACTERS, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


@create_shared_memory.register(_AnyText)
def _refuse_shared_memory(space: _AnyText, *args: Any, **kwargs: Any) -> NoReturn:
    """`AsyncVectorEnv` would read the prompts from shared memory once, before there are any."""
    raise ValueError(
        "prompts cannot go through shared memory: give AsyncVectorEnv shared_memory=False"
    )


class TextEnv(gymnasium.Wrapper[str, str, Any, Any], RecordConstructorArgs):
    """Gives a prompt as each observation, and takes a model's reply as each action.

    The first prompt has the rules in play, and each has the table. A reply that gives no legal
    move is refused with a reward of 0, and the next prompt says why. Five in a row lose the game.
    `info["action"]` is the action that was played, or `NO_ACTION`, and `info["refusal"]` is empty
    or says why nothing moved.

    Args:
        env: An environment from `gym.make`, whose rewards and other infos are passed on.
        legal_moves: Whether each prompt lists them.

    Examples:
        >>> env = TextEnv(gym.make("solitaire/Golf-v0"))
        >>> prompt, info = env.reset(options={"deal": 10})
        >>> prompt, reward, terminated, truncated, info = env.step("It leads on. Move: TC on 9C")
        >>> info["action"], info["refusal"]
        (4, '')
    """

    def __init__(self, env: gymnasium.Env[Any, Any], legal_moves: bool = True) -> None:
        RecordConstructorArgs.__init__(self, legal_moves=legal_moves)
        if not isinstance(getattr(env, "unwrapped", None), SolitaireEnv):
            raise TypeError(f"TextEnv takes one solitaire game from gym.make, not {env!r}")
        super().__init__(env)
        self.observation_space = _AnyText()
        self.action_space = _AnyText()
        self._legal_moves = legal_moves
        self._refusals = 0  # in a row
        self._info: dict[str, Any] = {}  # the wrapped environment's last

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start a game, with the options of the wrapped environment."""
        _, self._info = self.env.reset(seed=seed, options=options)
        self._refusals = 0
        state = self._state()
        rules = introduction(load_game(state.game), state.variant)
        return f"{rules}\n\n{self._prompt(state, '')}", self._info_with(NO_ACTION, "")

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        """Play the move that a reply names, or refuse the reply."""
        if not isinstance(action, str):
            raise TypeError(f"an action of TextEnv is a reply as text, not {reprlib.repr(action)}")
        state = self._state()
        if not state.legal:
            return self._refuse(state, "the game is over")
        try:
            move = move_in(action, load_game(state.game).notation, state.position, state.legal)
        except ValueError as error:
            self._refusals += 1
            if self._refusals >= MAX_NO_ACTIONS:
                state = self._forfeit(state)
            return self._refuse(state, str(error))
        self._refusals = 0
        _, reward, terminated, truncated, self._info = self.env.step(cast(Any, move))
        prompt = self._prompt(self._state(), "")
        return prompt, reward, terminated, truncated, self._info_with(move, "")

    def _state(self) -> State:
        state: State = self.get_wrapper_attr("get_state")()
        return state

    def _forfeit(self, state: State) -> State:
        """Lose in a step that plays no move, so that the wrappers inside see the episode end."""
        lost = replace(state, forfeited=True)
        base = cast(SolitaireEnv, self.unwrapped)

        def give_up(action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
            observation, info = base.set_state(lost)
            return observation, 0.0, True, False, info

        vars(base)["step"] = give_up
        try:
            *_, self._info = self.env.step(cast(Any, state.legal[0]))
        finally:
            del vars(base)["step"]
        return lost

    def _refuse(self, state: State, why: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        info = self._info_with(NO_ACTION, why)
        return self._prompt(state, why), 0.0, not state.legal, False, info

    def _prompt(self, state: State, refusal: str) -> str:
        if not state.legal:
            return f"The game is over.\n\n{state}"
        listed = state.legal if self._legal_moves else []
        return question(load_game(state.game), state.position, listed, refusal)

    def _info_with(self, action: int, refusal: str) -> dict[str, Any]:
        mask = self._info["action_mask"].copy()  # no two infos share an array
        return {**self._info, "action_mask": mask, "action": action, "refusal": refusal}
