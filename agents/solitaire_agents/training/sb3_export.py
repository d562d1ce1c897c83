"""Storing a user's own Stable-Baselines3 model as an agent, with no pickle."""

import inspect
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.loading.preprocessing import Normalizer, Preprocessing, preprocessing_of
from solitaire_agents.networks.weights import WEIGHTS_FILE, Weights
from solitaire_agents.runs.run import check_free, owning, replacing
from solitaire_env import game_names, load_game
from solitaire_env.authoring import Game
from solitaire_env.engine.settings import Settings


def save_agent(
    model: Any,
    folder: str | Path,
    game: str | None = None,
    *,
    env: Any = None,
    overwrite: bool = False,
    **keywords: Any,
) -> Path:
    """Store a Stable-Baselines3 model, so that every command can play it.

    It stores `ActionScoringPolicy`, and `MlpPolicy` of PPO, A2C, MaskablePPO and DQN, with its
    activation, the statistics of `VecNormalize`, and the `starts` that it was trained on. Nothing
    is pickled. Only an `ActionScoringPolicy` on `tokens` or `visible` needs torch to play.

    Args:
        model: The model, with the environment that it was trained on.
        folder: Where `agent.npz` goes.
        game: A short name or an id. By default, the game of the model's environment.
        env: That environment, for a model that was loaded without it.
        overwrite: Replace the run in that folder.
        **keywords: The environment's, such as `skip_forced` and the game's rules, where there is
            none to read them from. Rules that stay unknown are not stored, and reports say so.

    Returns:
        The folder, which `--agent`, `evaluate` and `make_agent` take.

    Raises:
        ValueError: For any other network, or one with memory. Nothing is written.

    Examples:
        ```python
        save_agent(MaskablePPO(ActionScoringPolicy, envs).learn(100_000), "runs/mine")
        ```
    """
    if not hasattr(model, "policy") or not hasattr(model, "observation_space"):
        raise TypeError(f"save_agent takes a Stable-Baselines3 model, not {type(model).__name__}")
    played, trained = _game_of(model, game, env, keywords.get("obs"))
    for name in keywords.keys() & trained.keywords.keys():
        if keywords[name] != trained.keywords[name]:
            raise ValueError(f"the model was trained with {name}={trained.keywords[name]!r}")
    Settings.checked(played, keywords := trained.keywords | keywords)
    try:
        weights = _weights(model, played, replace(trained, keywords=keywords))
    except ValueError as error:
        raise ValueError(f"this {type(model).__name__} cannot be stored: {error}") from None
    if trained.assumed:
        warnings.warn(f"the model {trained.assumed}", stacklevel=2)
    if unknown := [name for name in played.keywords if name not in keywords]:
        usual = ", ".join(f"{name}={played.variant()[name]!r}" for name in unknown)
        warnings.warn(
            f"the rules that the model was trained under are unknown, so it will play with {usual}"
            " unless told otherwise: give them to save_agent as keywords",
            stacklevel=2,
        )

    check_free(folder := Path(folder), overwrite)
    with owning(folder), replacing(folder, check_free(folder, overwrite)) as target:
        weights.save(target / WEIGHTS_FILE)
    return folder


def _game_of(model: Any, game: str | None, env: Any, obs: str | None) -> tuple[Game, Preprocessing]:
    """The one game that the model fits, and how it saw it."""
    actions = getattr(model.action_space, "n", None)
    games = map(load_game, game_names())
    fitting = []
    errors = []
    for played in [load_game(game)] if game else [g for g in games if g.actions == actions]:
        try:
            fitting.append((played, preprocessing_of(model, played, env, obs)))
        except ValueError as error:
            errors.append(error)
    if len(fitting) > 1:
        raise ValueError(f"the model fits {' and '.join(g.name for g, _ in fitting)}: give `game`")
    if not fitting:
        raise errors[0] if errors else ValueError("the model's actions are not those of any game")
    return fitting[0]


def _weights(model: Any, game: Game, trained: Preprocessing) -> Weights:
    from solitaire_agents.sb3.policy import weights_of

    weights = weights_of(model.policy, game.name, trained.keywords)
    arrays = dict(weights.arrays)
    options = dict(weights.options)
    match trained.transforms:
        case []:
            pass
        case [Normalizer(mean, deviation, clip)]:
            arrays |= {"obs_mean": mean, "obs_spread": deviation}
            options["clip_obs"] = float(clip)
        case _:
            raise ValueError("of the wrappers that change observations, one VecNormalize can be")
    if game.masked and "action_masks" not in inspect.signature(model.policy.predict).parameters:
        options["unmasked"] = True
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("some of its weights are not finite")
    training = {"algo": type(model).__name__, "steps": int(model.num_timesteps)}
    if trained.starts:
        training["starts"] = trained.starts
    if trained.assumed:
        training["assumed"] = trained.assumed
    return replace(weights, arrays=arrays, options=options, training=training)
