"""A training run and its folder: how far it has come, and which files are its own."""

import json
import platform
import reprlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import is_zipfile

from solitaire_agents.networks.weights import (
    FORMAT,
    WEIGHTS_FILE,
    check_installed,
    read_archive,
    write_archive,
)
from solitaire_agents.runs.plan import Plan
from solitaire_env.authoring import Array
from solitaire_env.utils.files import locked, write_atomically

Curve = list[dict[str, float]]

RECORD = "run.json"
CHECKPOINT = "checkpoint.npz"
CURVE = "curve.png"
LOGS = "tensorboard"
WIN_RATE_TAG = "train/win_rate"  # in every log that a run writes

_KEYS = {RECORD: {"versions", "plan", "curve"}, CHECKPOINT: {"plan"}, WEIGHTS_FILE: {"network"}}
_PACKAGES = (
    "solitaire-env",
    "gymnasium",
    "numpy",
    "numba",
    "torch",
    "stable-baselines3",
    "sb3-contrib",
)


@dataclass
class Run:
    """A training run, as `train` and `resume` return it.

    Attributes:
        folder: Where its files are. `evaluate` and `make_agent` take this path.
        plan: All its settings.
        steps: How many it has trained on.
        seconds: How long learning and validation took, without start-up, compiling and saving.
        curve: For each validation, its `steps`, `seconds`, `wins` (a rate) and mean `score`.
    """

    folder: Path
    plan: Plan
    steps: int = 0
    seconds: float = 0.0
    curve: Curve = field(default_factory=list)

    @property
    def finished(self) -> bool:
        """Whether it has done the steps of its plan."""
        return self.steps >= self.plan.steps

    @property
    def best(self) -> dict[str, float]:
        """The validation whose weights are kept: by score if that is the reward, else by wins."""
        figure = "score" if self.plan.keywords["reward"] == "score" else "wins"
        return max(reversed(self.curve), key=lambda point: point[figure])

    def check_has(self, settings: Mapping[str, Any]) -> None:
        """Raise ValueError unless the run has these flat settings. None matches any value."""
        own = {"starts": [], **self.plan.settings}
        for key, value in settings.items():
            if value is not None and own.get(key) != value:
                has = reprlib.repr(own.get(key))
                asked = reprlib.repr(value)
                raise ValueError(f"the run in {self.folder} has {key}={has}, not {asked}")

    def check_has_agent(self) -> None:
        """Raise FileNotFoundError if the weights of its best validation have gone."""
        if self.curve and not (self.folder / WEIGHTS_FILE).is_file():
            raise FileNotFoundError(
                f"the run in {self.folder} has lost {WEIGHTS_FILE}, which held its best weights:"
                " put the file back, or overwrite the run"
            )

    def save(self, learner: dict[str, Array]) -> None:
        """Write the checkpoint, with a learner's snapshot, and then the record for people."""
        header = {k: v for k, v in vars(self).items() if k != "folder"} | {"plan": vars(self.plan)}
        write_archive(self.folder / CHECKPOINT, header, learner)
        record = {"format": FORMAT, "versions": _versions(), **header}
        write_atomically(
            self.folder / RECORD, json.dumps(record, indent=1).encode(), overwrite=True
        )

    @classmethod
    def load(cls, folder: str | Path) -> tuple["Run", dict[str, Array]]:
        """The run in a folder, and its learner's snapshot."""
        check_resumable(folder := Path(folder))
        header, learner = read_archive(folder / CHECKPOINT)
        return cls._stored(folder / CHECKPOINT, header), learner

    @classmethod
    def read(cls, folder: str | Path) -> "Run":
        """The run in a folder, from `run.json` alone."""
        path = Path(folder, RECORD)
        try:
            return cls._stored(path, json.loads(path.read_bytes()))
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise ValueError(f"{path} is not a run's record: {error}") from None

    @classmethod
    def _stored(cls, path: Path, header: Any) -> "Run":
        """The checkpoint's header and `run.json` hold the same keys."""
        try:
            plan = Plan(**header["plan"])
            curve = [{**point, "wins": float(point["wins"])} for point in header["curve"]]
            run = cls(path.parent, plan, int(header["steps"]), float(header["seconds"]), curve)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path} is not a run's record: {error!r}") from None
        check_installed(plan.game, path)
        return run


def _versions() -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions


class RunExistsError(FileExistsError):
    """A folder holds a run, which is replaced only on request."""


def files_of(folder: Path) -> list[Path]:
    """The files in a folder that a run wrote. A user's file may have the name of one."""
    files = [folder / name for name in _KEYS if _was_written_by_a_run(folder / name)]
    if folder / RECORD in files:  # so an archive beside it that was cut short is the run's too
        archives = (folder / CHECKPOINT, folder / WEIGHTS_FILE)
        files += [path for path in archives if path.is_file() and not is_zipfile(path)]
    if folder / RECORD in files or folder / CHECKPOINT in files:
        logs = (folder / LOGS).glob("events.out.tfevents.*")
        files += [path for path in logs if WIN_RATE_TAG.encode() in path.read_bytes()]
        files += folder.glob(CURVE)
    return files


def _was_written_by_a_run(path: Path) -> bool:
    try:
        header = json.loads(path.read_bytes()) if path.name == RECORD else read_archive(path)[0]
        return _KEYS[path.name] <= header.keys()
    except (OSError, ValueError, AttributeError, RecursionError):
        return False


def check_resumable(folder: Path) -> None:
    """Raise FileNotFoundError unless the folder holds a checkpoint."""
    if not (folder / CHECKPOINT).exists():
        raise FileNotFoundError(f"there is no run to resume in {folder}")


def check_free(folder: Path, overwrite: bool) -> list[Path]:
    """Refuse a folder where a new run would harm something. Returns the files it would replace."""
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file, and a run needs a folder")
    old = files_of(folder)
    if not old and folder.exists() and any(not p.name.startswith(".") for p in folder.iterdir()):
        raise FileExistsError(f"{folder} holds files that are not a run's: choose another folder")
    if old and not overwrite:
        raise RunExistsError(
            f"{folder} already holds a run: resume it, overwrite it, or choose another folder"
        )
    for path in (folder / name for name in (RECORD, CHECKPOINT, CURVE, WEIGHTS_FILE)):
        if path.exists() and path not in old:
            raise FileExistsError(f"{path} is not a run's file: move it, or choose another folder")
    return old


@contextmanager
def replacing(folder: Path, old: list[Path]) -> Iterator[Path]:
    """A folder to write a run's files in. Once all are written, they take the place of `old`.

    So a full disk or an error leaves the old run whole.
    """
    if not old:
        yield folder
        return
    with TemporaryDirectory(prefix=".new-", dir=folder) as name:
        yield (staging := Path(name))
        written = [path for path in staging.rglob("*") if path.is_file()]
        targets = [folder / path.relative_to(staging) for path in written]
        for path, target in zip(written, targets, strict=True):
            if target.exists():
                shutil.copymode(target, path)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
    for path in set(old).difference(targets):
        path.unlink(missing_ok=True)


def owning(folder: Path) -> AbstractContextManager[None]:
    """Keep a second process from writing a run in the same folder."""
    folder.mkdir(parents=True, exist_ok=True)
    return locked(folder / ".lock", f"another process is training in {folder}")
