"""An agent's games as a Minari dataset."""

import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from solitaire_agents.adapters import Model
from solitaire_agents.display import progress_bar
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.asking import ask_until_it_acts, start_games
from solitaire_agents.players.seeding import check_seed, spread
from solitaire_env import NO_ACTION, MissingExtraError, SolitaireEnv, __version__
from solitaire_env.contract.registry import IDS
from solitaire_env.errors import check_integer, require

MAX_EPISODES = 1_000_000

_ROOT = "MINARI_DATASETS_PATH"
_CHUNK = 500  # episodes in memory at a time


def record(
    agent: Agent,
    episodes: int,
    dataset_id: str,
    *,
    seed: int = 0,
    overwrite: bool = False,
    **keywords: Any,
) -> Path:
    """Write an agent's games on training deals as a dataset in Minari's folder.

    NO_ACTION is never stored. A game that the agent loses by it ends at its last move, and is left
    out if it had none.

    Args:
        agent: It plays under its own rules.
        episodes: How many games, at most 1,000,000.
        dataset_id: Such as "group/name-v0".
        seed: It chooses the deals.
        overwrite: Replace a dataset with this id.
        **keywords: Those of the environment whose observations are stored, which need not be in
            the encoding that the agent reads.

    Returns:
        The dataset's folder.

    Examples:
        ```python
        record(make_agent("value", "pyramid"), 1000, "mine/pyramid-v0", obs="cards")
        ```
    """
    require("minari", "recording a dataset", "minari", "h5py")
    import minari

    if [int(part) for part in re.findall(r"\d+", minari.__version__)] < [0, 5, 4]:
        raise MissingExtraError("before 0.5.4, Minari stores some encodings as JPEG: upgrade it")
    check_integer("episodes", episodes, 1, MAX_EPISODES)
    if not re.fullmatch(r"([-\w]{2,}/)*[-\w]+-v\d+", dataset_id):
        raise ValueError(f"{dataset_id!r} is not a dataset's id, which reads like 'group/name-v0'")
    keywords = {**agent.variant, **keywords}
    env = gymnasium.make(IDS[agent.game.name], **keywords)
    agents_env = SolitaireEnv(agent.game.name, **{**keywords, "obs": agent.obs})
    agent = agent.under(**agent.game.split_keywords(keywords)[0])
    if isinstance(agent, Model) and agent.remembers:
        skipping = keywords.get("skip_forced", False)
        if agent.keywords.get("skip_forced", skipping) != skipping:
            raise ValueError(
                f"{agent.name} remembers earlier steps, so record it with"
                f" skip_forced={not skipping}, as it was trained"
            )
    seer = ", which sees all cards" if agent.game.encodings[agent.obs].sees_all_cards else ""
    about = f"{agent.game.title}, played by {agent.name}{seer}; masks are in the infos."
    root = Path(minari.storage.get_dataset_path(""))
    target = root / dataset_id
    _check_free(target, overwrite)

    seeds = range(first_seed := spread(check_seed(seed)), first_seed + episodes)
    with _draft_root(root) as draft, progress_bar("recording", episodes) as bar:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # Minari asks for an author and a link
            dataset = minari.create_dataset_from_buffers(
                dataset_id,
                [],
                env=env,
                algorithm_name=agent.name,
                description=about,
                requirements=[f"solitaire-env>={__version__}"],
            )
        for first in range(0, episodes, _CHUNK):
            played = [_episode(agent, env, agents_env, s) for s in seeds[first : first + _CHUNK]]
            dataset.update_dataset_from_buffer(
                [minari.data_collector.EpisodeBuffer(**fields) for fields in played if fields]
            )
            bar.advance(len(played))
        target.parent.mkdir(parents=True, exist_ok=True)
        _check_free(target, overwrite)
        if overwrite and target.exists():
            target.rename(draft / "replaced")
        (draft / dataset_id).rename(target)
    return target


def _check_free(target: Path, overwrite: bool) -> None:
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} already exists: choose another id, or ask to overwrite it")


def _episode(
    agent: Agent, env: gymnasium.Env[Any, Any], agents_env: SolitaireEnv, seed: int
) -> dict[str, Any] | None:
    """One game, or None if it had no move. `agents_env` shows it in the agent's encoding."""
    obs, info = env.reset(seed=seed)
    seen, _ = agents_env.reset(seed=seed)
    start_games(agent, 1)
    observations = [obs]
    infos = [info]
    actions, rewards = [], []
    terminated = truncated = False
    while not (terminated or truncated):
        action = ask_until_it_acts(agent, seen, info["action_mask"])
        if action == NO_ACTION:
            terminated = True
            break
        obs, reward, terminated, truncated, info = env.step(action)
        seen = agents_env.step(action)[0]
        observations.append(obs)
        infos.append(info)
        actions.append(action)
        rewards.append(reward)
    if not actions:
        return None
    is_last = np.arange(len(actions)) == len(actions) - 1
    return {
        "seed": seed,
        "observations": np.array(observations),
        "infos": {key: np.array([each[key] for each in infos]) for key in info},
        "actions": np.array(actions),
        "rewards": np.array(rewards),
        "terminations": is_last & terminated,
        "truncations": is_last & truncated,
    }


@contextmanager
def _draft_root(root: Path) -> Iterator[Path]:
    """Point Minari at a hidden folder, so that an interrupted dataset is never seen."""
    before = os.environ.get(_ROOT)
    draft = tempfile.mkdtemp(prefix=".draft-", dir=root)
    os.environ[_ROOT] = draft
    try:
        yield Path(draft)
    finally:
        del os.environ[_ROOT]
        if before is not None:
            os.environ[_ROOT] = before
        shutil.rmtree(draft, ignore_errors=True)
