"""What a model's environment did to its observations and masks, to be done again in play."""

import inspect
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import gymnasium
import numpy as np

from solitaire_env import SolitaireEnv, State
from solitaire_env.authoring import Array, Game
from solitaire_env.engine.batch import Batch
from solitaire_env.engine.past_starts import recorded_starts

# These change neither observations nor actions. ActionMasker's masks are checked apart.
_HARMLESS = """ActionMasker ClipReward HumanRendering Monitor NormalizeReward OrderEnforcing
    PassiveEnvChecker RecordEpisodeStatistics RecordVideo RenderCollection TimeLimit
    TransformReward VecCheckNan VecMonitor VecVideoRecorder"""
_PROBED_GAMES = 20

_GIVE_ENV = (
    "load it with the environment that it was trained on, as in"
    " PPO.load(path, env=VecNormalize.load(statistics, envs))"
)
_OWN_MASK = (
    "it was trained under action masks other than the game's, and would be scored without them:"
    " pass a function or an object with act() that narrows the mask in the same way"
)
_OWN_WAY = (
    "pass a function or an object with act() that does the same, or, if the wrapper changes"
    " nothing that the model sees, solitaire_agents.Model(model, game, env=one_without_it)"
)


@dataclass(frozen=True)
class Normalizer:
    """`VecNormalize`, with its statistics held still."""

    mean: Array
    deviation: Array
    clip: float
    remembers: ClassVar[bool] = False

    def apply(self, seen: Array, before: Array | None) -> Array:
        scaled: Array = np.clip((seen - self.mean) / self.deviation, -self.clip, self.clip)
        return scaled.astype(np.float32)


@dataclass(frozen=True)
class Stacker:
    """`VecFrameStack`: the last few observations end to end, with zeros before the first."""

    frames: int
    dtype: np.dtype[Any]  # it keeps them in its space's type, even when that rounds them
    remembers: ClassVar[bool] = True

    def apply(self, seen: Array, before: Array | None) -> Array:
        if before is None:
            before = np.zeros((len(seen), self.frames * seen.shape[1]), self.dtype)
        return np.hstack([before[:, seen.shape[1] :], seen.astype(self.dtype)])


@dataclass(frozen=True)
class Preprocessing:
    keywords: dict[str, Any]  # of the environment
    transforms: list[Normalizer | Stacker] = field(default_factory=list)  # innermost first
    assumed: str = ""
    starts: list[Any] = field(default_factory=list)  # the deals and decks that it trained on


def takes_masks(model: Any) -> bool:
    return "action_masks" in inspect.signature(getattr(model, "policy", model).predict).parameters


def preprocessing_of(
    model: Any, game: Game, env: Any = None, obs: str | None = None
) -> Preprocessing:
    """How to show the game to a model, or a ValueError that says why that is not known."""
    name = type(model).__name__
    if getattr(model.action_space, "n", None) != game.actions:
        raise ValueError(f"this model's spaces are not those of {game.title} in any encoding")
    env = getattr(model, "env", None) if env is None else env
    try:
        found = _from_spaces(model, game, obs) if env is None else _from_env(model, env, game)
        _check_against_records(model, game, found)
    except ValueError as error:
        raise ValueError(f"this {name} cannot be played as it was trained: {error}") from None
    starts = dict.fromkeys([*recorded_starts(model.observation_space), *found.starts])
    return replace(found, starts=list(starts))


def _from_spaces(model: Any, game: Game, obs: str | None) -> Preprocessing:
    if made_for := getattr(model.observation_space, "solitaire", None):
        if made_for["game"] != game.name:
            raise ValueError(f"it was trained on {made_for['game']}, not on {game.name}")
        if model.observation_space == game.encodings[made_for["keywords"]["obs"]].space():
            return Preprocessing(dict(made_for["keywords"]))
    fits = [name for name, e in game.encodings.items() if e.space() == model.observation_space]
    if not fits:
        raise ValueError(
            f"its spaces are not those of {game.title} in any encoding. If a wrapper such as"
            f" VecFrameStack changed them, {_GIVE_ENV}"
        )
    if len(fits) > 1 and obs not in fits:
        raise ValueError(f"it may read {' or '.join(fits)}: say which with obs")
    chosen = obs if obs in fits else fits[0]
    assumed = f"came without its environment, and is taken to read obs={chosen} with no wrappers"
    return Preprocessing({"obs": chosen}, assumed=assumed)


def _from_env(model: Any, env: Any, game: Game) -> Preprocessing:
    transforms: list[Normalizer | Stacker] = []
    while "venv" in vars(env):
        transforms = _transforms_of(env) + transforms
        env = env.venv
    masked = takes_masks(model)
    if isinstance(env, gymnasium.Env):
        batch = _probed(env, masked)
    elif "batch" in vars(env):
        batch = env.batch
    elif "envs" in vars(env):
        batch = _probed(env.envs[0], masked)
    elif hasattr(env, "env_method"):
        batch = _from_workers(env, masked)
    else:
        raise ValueError(f"{type(env).__name__} is not an environment of Stable-Baselines3's")
    if batch.game is not game:
        raise ValueError(f"its environment plays {batch.game.title}, not {game.title}")
    # The games of a VecEnv may each have a pool of their own, and may have had others before.
    spaces = [batch.observation_space(), env.observation_space]
    if hasattr(env, "env_method") and "batch" not in vars(env):
        spaces += env.get_attr("observation_space")
    starts = [start for space in spaces for start in recorded_starts(space)]
    return Preprocessing(batch.keywords, transforms, starts=starts)


def _transforms_of(wrapper: Any) -> list[Normalizer | Stacker]:
    kind = type(wrapper).__name__
    if kind in _HARMLESS.split() or (kind == "VecNormalize" and not wrapper.norm_obs):
        return []
    if len(wrapper.observation_space.shape or ()) != 1:
        raise ValueError(f"its observations are not one flat array: {_OWN_WAY}")
    if kind == "VecNormalize":
        if wrapper.obs_rms.count < 1:
            raise ValueError(f"its VecNormalize is new, and has no statistics: {_GIVE_ENV}")
        deviation = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
        return [Normalizer(wrapper.obs_rms.mean.copy(), deviation, wrapper.clip_obs)]
    if kind == "VecFrameStack":
        return [Stacker(wrapper.stacked_obs.n_stack, wrapper.observation_space.dtype)]
    raise ValueError(f"{kind} may have changed what it saw: {_OWN_WAY}")


def _probed(env: Any, masked: bool) -> Batch:
    """The batch under Gymnasium's wrappers, once each is seen to change nothing."""
    if not isinstance(env.unwrapped, SolitaireEnv):
        raise ValueError(f"{type(env.unwrapped).__name__} is not one of this package's games")
    kind = type(env).__name__
    own_masks = masked and hasattr(env, "action_masks")
    if isinstance(env, gymnasium.Wrapper):
        _probed(env.env, masked)
        if kind not in _HARMLESS.split():
            _check_wrapper(env, own_masks)
            return env.unwrapped.batch
    if own_masks and getattr(env.action_masks, "__func__", None) is not SolitaireEnv.action_masks:
        _check_masks(env.unwrapped, env.unwrapped.set_state, env.action_masks)
    return env.unwrapped.batch


def _check_wrapper(wrapper: Any, own_masks: bool) -> None:
    """Play some games through a copy of the wrapper, and the same ones without it."""
    changed = f"{type(wrapper).__name__} may have changed what it saw or did: {_OWN_WAY}"
    try:
        difference = next(_differences(wrapper, own_masks), None)
    except Exception:  # it cannot be copied, or needs the wrappers under it
        raise ValueError(changed) from None
    if difference:
        raise ValueError(_OWN_MASK if difference == "mask" else changed)


def _differences(wrapper: Any, own_masks: bool) -> Iterator[str]:
    bare = deepcopy(wrapper.unwrapped)
    wrapped = deepcopy(wrapper, {id(wrapper.env): deepcopy(wrapper.unwrapped)})
    for seed in range(_PROBED_GAMES):
        seen = bare.reset(seed=seed)[0]
        shown = wrapped.reset(seed=seed)[0]
        ended = False
        while not ended:
            if not np.array_equal(seen, shown):
                yield "observation"
            if own_masks and not np.array_equal(wrapped.action_masks(), bare.action_masks()):
                yield "mask"
            action = bare.sample_action()
            seen, _, terminated, truncated, _ = bare.step(action)
            shown, _, *flags, _ = wrapped.step(action)
            ended = terminated or truncated or any(flags)


def _check_masks(
    env: SolitaireEnv, set_state: Callable[[State], Any], action_masks: Callable[[], Array]
) -> None:
    """Compare the masks with the game's own, in the positions of some random games.

    A mask's function may hold the environment itself, or live in another process, so it is asked
    where it is. The game in play is put back afterwards.
    """
    in_play = env.get_state() if env.batch.started else None
    bare = SolitaireEnv(env.batch.game.name, **env.batch.keywords)
    try:
        for seed in range(_PROBED_GAMES):
            bare.reset(seed=seed)
            while (state := bare.get_state()).legal:
                set_state(state)
                if not np.array_equal(action_masks(), bare.action_masks()):
                    raise ValueError(_OWN_MASK)
                bare.step(bare.sample_action())
    finally:
        if in_play:
            set_state(in_play)


def _from_workers(env: Any, masked: bool) -> Batch:
    """Wrappers in other processes cannot be copied, so they are known by their names."""
    if getattr(env, "closed", False):
        raise ValueError(
            "its environment is closed: pass solitaire_agents.Model(model, game, env=a_like_one)"
        )

    def call(method: str, *args: Any) -> Any:
        return env.env_method(method, *args, indices=0)[0]

    *wrappers, _ = re.findall(r"<(\w+)(?=<| instance)", call("__str__"))
    for kind in wrappers:
        if kind not in _HARMLESS.split():
            raise ValueError(f"{kind} may have changed what it saw or did: {_OWN_WAY}")
    unwrapped = env.get_attr("unwrapped", indices=0)[0]
    batch = _probed(unwrapped, masked)
    if masked and "ActionMasker" in wrappers:
        _check_masks(unwrapped, partial(call, "set_state"), partial(call, "action_masks"))
    return batch


def _check_against_records(model: Any, game: Game, found: Preprocessing) -> None:
    """A model keeps its space and its last observations, in its zip too."""
    space = game.encodings[found.keywords["obs"]].space()
    seen = space.high[None]
    for transform in found.transforms:
        seen = transform.apply(seen, None)
    if model.observation_space.shape != seen.shape[1:]:
        raise ValueError(f"its observations do not have its environment's shape: {_GIVE_ENV}")
    last, original = (getattr(model, name, None) for name in ("_last_obs", "_last_original_obs"))
    if any(isinstance(transform, Normalizer) for transform in found.transforms):
        if type(getattr(model, "policy", model)).__name__ == "ActionScoringPolicy":
            raise ValueError("ActionScoringPolicy cannot read what VecNormalize has normalized")
        if original is None and getattr(model, "num_timesteps", 0) > 0:
            raise ValueError(f"it was trained without its environment's VecNormalize: {_GIVE_ENV}")
        return
    if last is None:
        changed = original is not None and getattr(model, "_vec_normalize_env", None) is None
    else:
        frames = np.reshape(last, (-1, len(space.high)))
        whole = space.dtype.kind == "f" or (frames == frames.round()).all()
        changed = not (whole and (frames >= 0).all() and (frames <= space.high).all())
    if changed:
        raise ValueError(f"VecNormalize or another wrapper changed what it saw: {_GIVE_ENV}")
