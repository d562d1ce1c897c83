"""The folders that a comparison is given: one trained agent, or the seeds of one setting."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import Any

from solitaire_agents.networks.weights import WEIGHTS_FILE, Weights
from solitaire_agents.runs.run import RECORD, Run
from solitaire_agents.runs.run import Curve as Curve
from solitaire_env import load_game

_MAY_DIFFER = ("seed", "steps", "validation_deals", "validations")  # among one folder's seeds


@dataclass(frozen=True)
class StoredRun:
    """What a comparison shows of a folder. A model that `save_agent` stored has no `Run`."""

    folder: Path
    game: str
    rules: dict[str, Any]
    digest: str  # of its weights
    settings: dict[str, Any]
    curve: Curve
    seed: int | None = None
    steps: int | None = None
    seconds: float | None = None
    finished: bool = True

    @classmethod
    def read(cls, folder: Path) -> "StoredRun":
        weights = Weights.load(folder / WEIGHTS_FILE)
        rules = dict(load_game(weights.game).split_keywords(weights.keywords)[0])
        numbers = b"".join(weights.arrays[name].tobytes() for name in sorted(weights.arrays))
        agent = (folder, weights.game, rules, sha256(numbers).hexdigest())
        if not (folder / RECORD).exists():
            return cls(*agent, weights.keywords, [], steps=weights.training.get("steps"))
        run = Run.read(folder)
        settings = {**run.plan.settings, "starts": run.plan.starts}
        return cls(*agent, settings, run.curve, run.plan.seed, run.steps, run.seconds, run.finished)


def runs_in(folder: Path) -> list[StoredRun]:
    """The run in a folder, or else those in its subfolders, which must be seeds of one plan."""
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is not a folder")
    if (folder / WEIGHTS_FILE).exists():
        return [StoredRun.read(folder)]
    runs = [StoredRun.read(path.parent) for path in sorted(folder.glob(f"[!.]*/{WEIGHTS_FILE}"))]
    if not runs:
        raise ValueError(
            f"{folder} holds no trained run: neither it nor a subfolder has {WEIGHTS_FILE}"
        )
    check_same_game(runs)
    for first, second in combinations(runs, 2):
        _check_two_seeds(first, second)
    return sorted(runs, key=lambda run: run.seed or 0)


def _check_two_seeds(first: StoredRun, second: StoredRun) -> None:
    """Refuse two runs that are not independent tries of one setting."""
    for key, value in first.settings.items():
        if key not in _MAY_DIFFER and second.settings.get(key, value) != value:
            raise ValueError(
                f"{first.folder} and {second.folder} differ in {key}, so they are not seeds of"
                " one setting: give each as a folder of its own"
            )
    if first.seed is not None and first.seed == second.seed:
        raise ValueError(f"{first.folder} and {second.folder} have the same seed, {first.seed}")
    if first.digest == second.digest:
        raise ValueError(
            f"{first.folder} and {second.folder} hold copies of the same weights, so they are not"
            " two seeds: remove one of them"
        )


def check_same_game(runs: list[StoredRun]) -> None:
    first = runs[0]
    for run in runs:
        if run.game != first.game:
            raise ValueError(
                f"{first.folder} plays {first.game} and {run.folder} plays {run.game}:"
                " runs of different games cannot be compared"
            )
        for key, value in run.rules.items():
            if value != first.rules[key]:
                raise ValueError(
                    f"{first.folder} has {key}={first.rules[key]} and {run.folder} has"
                    f" {key}={value}: runs under different rules cannot be compared"
                )
