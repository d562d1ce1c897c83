"""An agent's games as a Minari dataset."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from solitaire_agents.loading.models import Model
from solitaire_agents.players.agent import Agent, check_seed, derived_seed
from solitaire_agents.players.playing import play_steps
from solitaire_agents.utils.terminal import progress_bar
from solitaire_agents.utils.workers import Progress
from solitaire_env import NO_ACTION, MissingExtraError, __version__
from solitaire_env.core.registry import IDS
from solitaire_env.engine.batch import Batch, info_of
from solitaire_env.engine.settings import SHARED, Settings
from solitaire_env.utils.errors import check_integer, require

MAX_EPISODES = 1_000_000

_ROOT = "MINARI_DATASETS_PATH"
_CHUNK = 500  # episodes in memory at a time
_BYTES_AN_EPISODE = 200_000  # more than all that one takes beside its observations
_REMOVE_AT_EOF = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], True)"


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
    agent = agent.under(**agent.game.split_keywords(keywords)[0])
    if isinstance(agent, Model) and agent.remembers:
        skipping = keywords.get("skip_forced", False)
        if agent.keywords.get("skip_forced", skipping) != skipping:
            raise ValueError(
                f"{agent.name} remembers earlier steps, so record it with"
                f" skip_forced={not skipping}, as it was trained"
            )
    caveat = ", which sees all cards" if agent.game.encodings[agent.obs].sees_all_cards else ""
    about = f"{agent.game.title}, played by {agent.name}{caveat}; masks are in the infos."
    root = Path(minari.storage.get_dataset_path(""))
    target = root / dataset_id
    _check_free(target, overwrite)

    played = {key: value for key, value in keywords.items() if key != "render_mode"}
    first_seed = derived_seed(check_seed(seed))
    seeds = range(first_seed, first_seed + episodes)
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
            chunk = _episodes(agent, played, seeds[first : first + _CHUNK], bar.advance)
            _check_room(draft, chunk)
            buffers = [minari.data_collector.EpisodeBuffer(**fields) for fields in chunk]
            dataset.update_dataset_from_buffer(buffers)
        target.parent.mkdir(parents=True, exist_ok=True)
        _check_free(target, overwrite)
        if overwrite and target.exists():
            target.rename(draft / "replaced")
        (draft / dataset_id).rename(target)
    namespace = dataset_id.rpartition("/")[0]
    if namespace and namespace not in minari.namespace.list_local_namespaces():
        minari.namespace.create_namespace(namespace)
    return target


def _check_free(target: Path, overwrite: bool) -> None:
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} already exists: choose another id, or ask to overwrite it")


def _check_room(folder: Path, episodes: list[dict[str, Any]]) -> None:
    """Refuse a disk with too little room, since HDF5 crashes the process if it fills."""
    needed = sum(2 * each["observations"].nbytes + _BYTES_AN_EPISODE for each in episodes)
    if shutil.disk_usage(folder).free < needed:
        raise OSError(f"the disk of {folder.parent} has no room for the dataset")


def _episodes(
    agent: Agent, keywords: dict[str, Any], seeds: range, progress: Progress
) -> list[dict[str, Any]]:
    """The game of each seed, as the fields of an `EpisodeBuffer`, unless it had no move."""
    stored = Settings.checked(agent.game, keywords, (*SHARED, "starts")).obs
    batch = Batch(agent.game, len(seeds), {**keywords, "obs": agent.obs})
    view = batch.reset(list(seeds))
    seen = [
        [(obs, info_of(mask, score, False, False))]
        for obs, mask, score in zip(batch.observe(stored), view.masks, view.scores, strict=True)
    ]
    moves: list[list[tuple[int, float, bool, bool]]] = [[] for _ in seeds]
    for _, _, actions, outcome, ended in play_steps(agent, batch, view):
        (_, masks, scores), rewards, terminated, truncated, won, illegal = outcome
        acted = np.flatnonzero(actions != NO_ACTION)
        for i, obs in zip(acted, batch.observe(stored)[acted], strict=True):
            seen[i].append((obs, info_of(masks[i], scores[i], won[i], illegal[i])))
            moves[i].append((actions[i], rewards[i], terminated[i], truncated[i]))
        progress(int(ended.sum()))
    return [_fields(*each) for each in zip(seeds, seen, moves, strict=True) if each[-1]]


def _fields(seed: int, seen: list[Any], moves: list[Any]) -> dict[str, Any]:
    observations, infos = zip(*seen, strict=True)
    actions, rewards, terminations, truncations = map(np.array, zip(*moves, strict=True))
    if not truncations[-1]:  # a game that NO_ACTION lost ends at its last move
        terminations[-1] = True
    return {
        "seed": seed,
        "observations": np.array(observations),
        "infos": {key: np.array([info[key] for info in infos]) for key in infos[0]},
        "actions": actions,
        "rewards": rewards,
        "terminations": terminations,
        "truncations": truncations,
    }


@contextmanager
def _draft_root(root: Path) -> Iterator[Path]:
    """Point Minari at a hidden folder, so that an interrupted dataset is never seen."""
    before = os.environ.get(_ROOT)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=root) as draft:
        # If this process is killed, the pipe closes, and the other one removes the folder.
        command = [sys.executable, "-I", "-c", _REMOVE_AT_EOF, draft]
        cleaner = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        os.environ[_ROOT] = draft
        try:
            yield Path(draft)
        finally:
            del os.environ[_ROOT]
            if before is not None:
                os.environ[_ROOT] = before
            cleaner.kill()
            cleaner.communicate()
