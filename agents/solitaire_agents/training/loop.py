"""The training loop of every algorithm: learn a little, validate now and then, and save."""

import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from solitaire_agents.loading.catalogue import agent_from, agent_names, make_agent
from solitaire_agents.networks.weights import WEIGHTS_FILE, Weights
from solitaire_agents.runs.plan import Plan
from solitaire_agents.runs.run import (
    CHECKPOINT,
    LOGS,
    WIN_RATE_TAG,
    Run,
    check_free,
    check_resumable,
    owning,
    replacing,
)
from solitaire_agents.runs.settings import LONGEST_RUN
from solitaire_agents.training.curve import draw_curve
from solitaire_agents.training.learner import Learner, make_learner, one_torch_thread
from solitaire_agents.training.validation import Validation
from solitaire_agents.utils.terminal import printable, progress_bar
from solitaire_env.authoring import Array
from solitaire_env.kernels.timing import stopwatch
from solitaire_env.utils.errors import check_integer, require

_SAVE_EVERY = 60  # seconds
_LOG_EVERY = 2


class UnfinishedWarning(UserWarning):
    """A run was stopped and saved before it had done its steps."""


def train(
    plan: Plan,
    folder: str | Path,
    *,
    device: str = "cpu",
    overwrite: bool = False,
    label: str | None = None,
) -> Run:
    """Carry out a plan.

    Ctrl-C saves the run, warns, and returns it unfinished. SIGTERM saves it, and then does what it
    would have done, which by default ends the process.

    Args:
        plan: From `make_plan`.
        folder: Where the run's files go.
        device: A torch device, or "auto".
        overwrite: Replace the run in that folder. Files that are not a run's are never touched.
        label: Show progress as lines that start with this, in place of a bar.

    Returns:
        The `Run`. `run.folder` is the agent's path, and `run.best` its best validation.

    Examples:
        ```python
        run = train(make_plan("pyramid", "a2c", steps=500_000), "runs/first")
        print(evaluate(run.folder, "pyramid"))
        ```
    """
    require_extra()
    run = Run(Path(folder), plan)
    check_free(run.folder, overwrite)  # at once, before torch loads and the lock makes the folder
    with one_torch_thread(plan):
        learner = make_learner(plan, device)
        with owning(run.folder):
            return _Trainer(run, learner, check_free(run.folder, overwrite), label).train()


def resume(
    folder: str | Path, *, steps: int | None = None, device: str = "cpu", label: str | None = None
) -> Run:
    """Go on from a run's last checkpoint. A finished run is returned as it is.

    Args:
        folder: The run's folder.
        steps: A new total, in place of the planned one.
        device: As for `train`.
        label: As for `train`.
    """
    require_extra()
    check_resumable(folder := Path(folder))
    with owning(folder):
        run, arrays = Run.load(folder)
        run.check_has_agent()
        if steps is not None and steps != run.plan.steps:
            if (steps := check_integer("steps", steps, 1, LONGEST_RUN)) <= run.steps:
                raise ValueError(f"the run has done {run.steps:,} steps already: ask for more")
            run.plan = replace(run.plan, steps=steps)
        with one_torch_thread(run.plan):
            learner = _restored(run, arrays, device)
            return run if run.finished else _Trainer(run, learner, [], label).train()


def _restored(run: Run, arrays: dict[str, Array], device: str) -> Learner:
    learner = make_learner(run.plan, device)
    try:
        learner.restore(arrays, run.steps)
    except (KeyError, ValueError, IndexError, TypeError) as error:
        why = f"it lacks the array {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{run.folder / CHECKPOINT} is damaged: {why}") from None
    return learner


def baselines_of(game: str) -> list[str]:
    """The untrained agents that a run is set beside. A user's game may have no `greedy`."""
    return [name for name in ("greedy", "random") if name in agent_names(game)]


def require_extra() -> None:
    """Raise MissingExtraError unless what training needs is installed."""
    require("train", "training", "sb3_contrib", "tensorboard", "matplotlib")


@contextmanager
def _deferred(*numbers: int) -> Iterator[set[int]]:
    """Gather these signals in a set, and do nothing else about them. Only the main thread can."""
    received: set[int] = set()
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    before = {number: signal.signal(number, lambda got, _: received.add(got)) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            # None is a handler that was not installed from Python, and so cannot be put back.
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


class _Trainer:
    """Trains one run to its end, or until a signal comes.

    `old` holds the files of a run that this one replaces. They stay until its first save.
    """

    def __init__(self, run: Run, learner: Learner, old: list[Path], label: str | None) -> None:
        self.run = run
        self.learner = learner
        self.old = old
        self.label = label
        self.saved_at = run.seconds
        self.recent = deque[tuple[float, float]](maxlen=10)  # the wins and games of each update
        plan = run.plan
        self.validation = Validation(plan)
        self.baselines = {
            name: self.validation.of(make_agent(name, plan.game, **plan.variant))["wins"]
            for name in baselines_of(plan.game)
        }

    def train(self) -> Run:
        run = self.run
        with _deferred(signal.SIGINT, signal.SIGTERM) as signals:  # no update is cut in half
            if not self.old:
                self.save()
            self.learn_until(signals)
        if signal.SIGTERM in signals:
            signal.raise_signal(signal.SIGTERM)
        if not run.finished:
            saved = f"{run.folder} was stopped at {run.steps:,} of {run.plan.steps:,} steps"
            warnings.warn(f"{saved}: resume() goes on", UnfinishedWarning, stacklevel=3)
        return run

    def learn_until(self, signals: set[int]) -> None:
        from torch.utils.tensorboard import SummaryWriter

        run = self.run
        plan = run.plan
        logged_at = run.seconds
        stopping = False
        with (
            # TensorBoard drops what a killed process logged after the checkpoint.
            closing(SummaryWriter(run.folder / LOGS, purge_step=run.steps + 1)) as log,
            progress_bar(f"{plan.game} {plan.algo}", plan.steps, not self.label, run.steps) as bar,
        ):
            while not run.finished and not stopping:
                before = run.steps
                metrics = self.learn()
                bar.advance(run.steps - before)
                bar.say(f"winning {metrics[WIN_RATE_TAG]:.1%}")

                stopping = bool(signals)
                if stopping and not run.finished:
                    self.save()  # first, since a kill may follow SIGTERM before validation ends
                is_due = stopping or self.validations_due(run.steps) > self.validations_due(before)
                if is_due:
                    metrics |= self.validate()
                if is_due or run.seconds - logged_at > _LOG_EVERY:
                    logged_at = run.seconds
                    for name, value in metrics.items():
                        log.add_scalar(name, value, run.steps, new_style=True)
                if run.seconds - self.saved_at > _SAVE_EVERY:
                    self.save()

    def validations_due(self, steps: int) -> int:
        return steps * self.run.plan.validations // self.run.plan.steps

    def learn(self) -> dict[str, float]:
        """Train for a moment, and return the metrics to log."""
        with stopwatch() as elapsed:
            metrics = self.learner.learn(self.run.steps)
        self.run.seconds += elapsed.seconds
        self.run.steps += int(metrics.pop("steps"))
        self.recent.append((metrics.pop("wins"), metrics.pop("games")))
        wins, games = np.sum(self.recent, axis=0)
        return {**metrics, WIN_RATE_TAG: wins / max(games, 1)}

    def validate(self) -> dict[str, float]:
        """Add a point to the curve, and save, with the weights if they are the best so far."""
        run = self.run
        plan = run.plan
        weights = self.learner.weights()
        self.check_finite(weights.arrays)
        point = {"steps": run.steps, "seconds": round(run.seconds, 2)}
        agent = agent_from(weights)
        with stopwatch() as elapsed:
            metrics = self.validation.of(agent)
        run.seconds += elapsed.seconds
        run.curve.append(point | metrics)
        training = {"algo": plan.algo, "seed": plan.seed, **run.best}
        training["validation_deals"] = self.validation.span
        if plan.starts:
            training["starts"] = plan.dealt
        self.save(replace(weights, training=training) if run.best is run.curve[-1] else None)
        if self.label or not sys.stderr.isatty():  # a log file gets lines in place of the bar
            line = f"{run.steps:,} steps: {metrics['wins']:.1%} of {self.validation}"
            print(printable(f"{self.label}: {line}") if self.label else line, file=sys.stderr)
        return {f"validation/{name}": value for name, value in metrics.items()}

    def save(self, best: Weights | None = None) -> None:
        snapshot = self.learner.snapshot()
        self.check_finite(snapshot)
        with replacing(self.run.folder, self.old) as folder:
            run = replace(self.run, folder=folder)
            if best is not None:
                best.save(folder / WEIGHTS_FILE)
            if run.curve:
                draw_curve(run, self.baselines, str(self.validation))
            run.save(snapshot)
        self.old = []
        self.saved_at = self.run.seconds

    def check_finite(self, arrays: dict[str, Array]) -> None:
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError(
                f"training diverged by step {self.run.steps:,}, so that was not saved:"
                " try a lower learning_rate"
            )
