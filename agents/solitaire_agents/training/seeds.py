"""One plan trained with several seeds, here, in worker processes or on a Ray cluster."""

import warnings
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from solitaire_agents.players.agent import check_seed
from solitaire_agents.runs.plan import Plan
from solitaire_agents.runs.run import CHECKPOINT, Run, check_free, files_of, owning, replacing
from solitaire_agents.training.loop import UnfinishedWarning, require_extra, resume, train
from solitaire_agents.utils.workers import WorkerError, Workers
from solitaire_env.core.deals import at_most
from solitaire_env.utils.files import write_atomically

MAX_SEEDS = 10_000

Files = dict[str, bytes]  # a folder's contents, by relative path


@dataclass(frozen=True)
class Study:
    """What `train_seeds` returns.

    Attributes:
        folder: The folder that holds `seed-1`, `seed-2` and so on. `compare` takes this path.
        runs: The finished run of each seed.
        failures: The error of each seed that has none.
    """

    folder: Path
    runs: dict[int, Run]
    failures: dict[int, BaseException]


def train_seeds(
    plan: Plan,
    folder: str | Path,
    seeds: Iterable[int],
    *,
    jobs: int | None = None,
    ray: str | None = None,
    device: str = "cpu",
    overwrite: bool = False,
    extend: bool = False,
) -> Study:
    """Train a plan once for each seed, in `folder/seed-N`.

    A run that is there already is resumed, or left alone if it is finished. A seed that fails does
    not stop the others. Ctrl-C saves the runs in progress, and raises KeyboardInterrupt.

    Args:
        plan: From `make_plan`. Its own seed is not used.
        folder: It may hold runs of the same plan, and of no other.
        seeds: Up to 10,000 whole numbers.
        jobs: How many runs to train at a time, each in its own process.
        ray: A running Ray cluster's address. Each run's folder comes back when it finishes.
        device: A torch device, or "auto".
        overwrite: Train these seeds afresh.
        extend: Go on with runs that were planned with other `steps`.

    Examples:
        ```python
        study = train_seeds(make_plan("pyramid", "a2c"), "runs/a2c", range(1, 6), jobs=2)
        print([run.best["wins"] for run in study.runs.values()])
        ```
    """
    require_extra()
    workers = Workers(jobs, ray, device)
    study = Study(Path(folder), {}, {})
    tasks = [
        _Task(replace(plan, seed=seed), study.folder / f"seed-{seed}", device, overwrite)
        for seed in dict.fromkeys(map(check_seed, at_most(MAX_SEEDS, seeds, "seeds")))
    ]
    if not tasks:
        raise ValueError("there are no seeds to train")
    if files_of(study.folder):
        raise FileExistsError(f"{study.folder} holds a single run: choose another folder for seeds")
    replaced = [task.folder for task in tasks if overwrite]
    kept = {run.folder: run for run in seed_runs(study.folder) if run.folder not in replaced}
    for other in kept.values():
        _check_is_seed_of(plan, other, extend)
    for task in tasks:
        run = kept.get(task.folder)
        if run and run.finished and run.plan.steps == plan.steps:
            _collect(study, task, None, None)

    left = [task for task in tasks if task.plan.seed not in study.runs | study.failures]
    with ExitStack() as locks:
        if ray is not None:
            left = _packed(left, locks, study)
        work = _Task.here if workers.in_process else _Task.in_worker
        with closing(workers.each(work, left)) as outcomes:
            for place, files, error in outcomes:
                _collect(study, left[place], files, error)
    runs = dict(sorted(study.runs.items()))
    failures = dict(sorted(study.failures.items()))
    if failures:
        listed = ", ".join(map(str, failures))
        warnings.warn(f"these seeds failed: {listed}", UnfinishedWarning, stacklevel=2)
    return replace(study, runs=runs, failures=failures)


def seed_runs(folder: Path) -> list[Run]:
    """The runs of a folder of seeds, but for those that cannot be read."""
    runs = []
    for path in sorted(folder.glob("seed-*")):
        with suppress(OSError, ValueError):  # it will fail in its turn, and stop no other
            runs.append(Run.load(path)[0])
    return runs


def _check_is_seed_of(plan: Plan, run: Run, extend: bool) -> None:
    free = {"seed": None, "steps": None if extend else plan.steps}
    run.check_has({**plan.settings, "starts": plan.starts, **free})
    if run.folder.name != f"seed-{run.plan.seed}":
        raise ValueError(
            f"{run.folder} holds the run of seed {run.plan.seed}:"
            f" name it seed-{run.plan.seed} again, or move it out of {run.folder.parent}"
        )


@dataclass(frozen=True)
class _Task:
    plan: Plan
    folder: Path
    device: str
    overwrite: bool
    files: Files | None = None  # what the folder holds, for a machine that cannot see it

    def here(self) -> None:
        if not self.run_in(self.folder, None).finished:
            raise KeyboardInterrupt

    def in_worker(self) -> Files | None:
        if self.files is None:
            self.run_in(self.folder, self.folder.name)
            return None
        with TemporaryDirectory() as name:
            _write(Path(name), self.files)
            self.run_in(Path(name), self.folder.name)
            return _read(Path(name))

    def run_in(self, folder: Path, label: str | None) -> Run:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UnfinishedWarning)
            if self.overwrite or not (folder / CHECKPOINT).exists():
                return train(
                    self.plan, folder, device=self.device, overwrite=self.overwrite, label=label
                )
            return resume(folder, steps=self.plan.steps, device=self.device, label=label)


def _packed(tasks: list[_Task], locks: ExitStack, study: Study) -> list[_Task]:
    """The tasks with their folders' files, which stay locked until they come back."""
    packed = []
    for task in tasks:
        try:
            locks.enter_context(owning(task.folder))
            if task.overwrite or not (task.folder / CHECKPOINT).exists():
                check_free(task.folder, task.overwrite)
                packed.append(replace(task, files={}))
            else:
                Run.load(task.folder)[0].check_has_agent()
                packed.append(replace(task, files=_read(task.folder)))
        except (OSError, ValueError) as error:
            study.failures[task.plan.seed] = error
    return packed


def _collect(study: Study, task: _Task, files: Files | None, error: BaseException | None) -> None:
    if error is None:
        try:
            if files is not None:
                with replacing(task.folder, files_of(task.folder)) as folder:
                    _write(folder, files)
            run = Run.load(task.folder)[0]
            run.check_has_agent()
            if run.finished:
                study.runs[task.plan.seed] = run
                return
            error = WorkerError(f"its worker was stopped at {run.steps:,} steps")
        except (OSError, ValueError) as failure:
            error = failure
    study.failures[task.plan.seed] = error


def _read(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_of(folder)}


def _write(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, data, overwrite=True)
