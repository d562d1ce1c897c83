"""The training loop of every algorithm: learn a little, validate now and then, and save."""

import io
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

import numpy as np

from solitaire_agents.catalogue import agent_from, agent_names, make_agent
from solitaire_agents.display import printable, progress_bar
from solitaire_agents.evaluation.play import play_deals
from solitaire_agents.plan import LONGEST_RUN, Plan
from solitaire_agents.players.agent import Agent
from solitaire_agents.run import (
    CHECKPOINT,
    CURVE,
    LOGS,
    WIN_RATE_TAG,
    Run,
    check_free,
    check_resumable,
    owning,
    replacing,
)
from solitaire_agents.training.td_lambda import TdLearner
from solitaire_agents.weights import WEIGHTS_FILE, Weights
from solitaire_env import FIRST_TRAINING_DEAL, load_game, solve_many
from solitaire_env.authoring import Array
from solitaire_env.deals import decks_of
from solitaire_env.errors import check_integer, require
from solitaire_env.files import write_atomically
from solitaire_env.kernels import stopwatch
from solitaire_env.solver import DEALER_BUDGET
from solitaire_env.starts import check_items, deals_and_decks


def draw_curve(run: Run, baselines: dict[str, float], deals: str) -> None:
    """Write `curve.png`. `baselines` has the win rates of untrained agents on the same deals."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    steps, wins = ([point[key] for point in run.curve] for key in ("steps", "wins"))
    axes.plot(steps, wins, label=run.plan.algo)
    axes.plot(run.best["steps"], run.best["wins"], "oC0", label=f"kept: {run.best['wins']:.1%}")
    for name, rate in baselines.items():
        style = ":" if name == "random" else "--"
        axes.axhline(rate, color="grey", linestyle=style, label=f"{name}: {rate:.1%}")
    axes.set_title(printable(load_game(run.plan.game).title), parse_math=False)
    axes.set(xlabel="steps", ylabel=f"wins on {deals}")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    write_atomically(run.folder / CURVE, picture.getvalue(), overwrite=True)


class Log:
    """Writes figures for TensorBoard, at the step that the run has reached."""

    def __init__(self, run: Run) -> None:
        from tensorboard.compat.proto.event_pb2 import SessionLog
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        self.run = run
        self.writer = EventFileWriter(str(run.folder / LOGS))
        # TensorBoard drops what a killed process logged from this step on, as with `purge_step`.
        self._write(run.steps + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, figures: dict[str, float]) -> None:
        from tensorboard.plugins.scalar.summary_v2 import scalar_pb

        for name, value in figures.items():
            self._write(self.run.steps, summary=scalar_pb(name, float(value)))

    def _write(self, step: int, **content: object) -> None:
        from tensorboard.compat.proto.event_pb2 import Event

        self.writer.add_event(Event(wall_time=time.time(), step=step, **content))

    def close(self) -> None:
        self.writer.close()


_SAVE_EVERY = 60  # seconds
_LOG_EVERY = 2

# Named rather than imported, since torch takes seconds to load and may be absent.
_WITH_TORCH = {"ppo": "ppo:Sb3Learner", "a2c": "a2c:A2cLearner", "dqn": "ppo:Sb3Learner"}


class UnfinishedWarning(UserWarning):
    """A run was stopped and saved before it had done its steps."""


class Learner(Protocol):
    """What the training loop needs of an algorithm."""

    def learn(self, done: int) -> dict[str, float]:
        """Train for a moment. Returns `steps`, `games` and `wins`, and other figures to log."""

    def weights(self) -> Weights:
        """The agent as it is now."""

    def snapshot(self) -> dict[str, Array]:
        """All that is needed to go on training."""

    def restore(self, arrays: dict[str, Array], done: int) -> None:
        """Go on from a snapshot that was taken after `done` steps."""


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

    Examples:
        ```python
        run = train(make_plan("pyramid", "a2c", steps=500_000), "runs/first")
        print(evaluate(run.folder, "pyramid"))
        ```
    """
    require_extra()
    run = Run(Path(folder), plan)
    check_free(run.folder, overwrite)  # at once, before torch loads and the lock makes the folder
    with _one_torch_thread(plan):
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
        with _one_torch_thread(run.plan):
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


def make_learner(plan: Plan, device: str = "cpu") -> Learner:
    """An untrained learner for a plan."""
    if plan.algo in _WITH_TORCH:
        learner: Learner = resolve_name(f"{__package__}.{_WITH_TORCH[plan.algo]}")(plan, device)
        return learner
    if device not in ("cpu", "auto"):
        raise ValueError(f"the value learner runs on the CPU only, not on {device!r}")
    return TdLearner(plan)


@contextmanager
def _one_torch_thread(plan: Plan) -> Iterator[None]:
    """The networks are so small that more threads only contend. OMP_NUM_THREADS overrules this."""
    if plan.algo not in _WITH_TORCH or "OMP_NUM_THREADS" in os.environ:
        yield
        return
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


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
        run = self.run
        plan = run.plan
        logged_at = run.seconds
        stopping = False
        with (
            closing(Log(run)) as log,
            progress_bar(f"{plan.game} {plan.algo}", plan.steps, not self.label, run.steps) as bar,
        ):
            while not run.finished and not stopping:
                before = run.steps
                figures = self.learn()
                bar.advance(run.steps - before)
                bar.say(f"winning {figures[WIN_RATE_TAG]:.1%}")

                stopping = bool(signals)
                if stopping and not run.finished:
                    self.save()  # first, since a kill may follow SIGTERM before validation ends
                if stopping or self.validations_due(run.steps) > self.validations_due(before):
                    log.add(figures | self.validate())
                elif run.seconds - logged_at > _LOG_EVERY:
                    logged_at = run.seconds
                    log.add(figures)
                if run.seconds - self.saved_at > _SAVE_EVERY:
                    self.save()

    def validations_due(self, steps: int) -> int:
        return steps * self.run.plan.validations // self.run.plan.steps

    def learn(self) -> dict[str, float]:
        """Train for a moment, and return the figures to log."""
        with stopwatch() as elapsed:
            figures = self.learner.learn(self.run.steps)
        self.run.seconds += elapsed.seconds
        self.run.steps += int(figures.pop("steps"))
        self.recent.append((figures.pop("wins"), figures.pop("games")))
        wins, games = np.sum(self.recent, axis=0)
        return {**figures, WIN_RATE_TAG: wins / max(games, 1)}

    def validate(self) -> dict[str, float]:
        """Add a point to the curve, and save, with the weights if they are the best so far."""
        run = self.run
        plan = run.plan
        weights = self.learner.weights()
        self.check_finite(weights.arrays)
        point = {"steps": run.steps, "seconds": round(run.seconds, 2)}
        agent = agent_from(weights)
        with stopwatch() as elapsed:
            figures = self.validation.of(agent)
        run.seconds += elapsed.seconds
        run.curve.append(point | figures)
        training = {"algo": plan.algo, "seed": plan.seed, **run.best}
        training["validation_deals"] = self.validation.span
        if plan.starts:
            training["starts"] = plan.dealt
        self.save(replace(weights, training=training) if run.best is run.curve[-1] else None)
        if self.label or not sys.stderr.isatty():  # a log file gets lines in place of the bar
            line = f"{run.steps:,} steps: {figures['wins']:.1%} of {self.validation}"
            print(printable(f"{self.label}: {line}") if self.label else line, file=sys.stderr)
        return {f"validation/{name}": value for name, value in figures.items()}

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


class Validation:
    """The fixed deals that choose a checkpoint: no evaluation deal, and none of the starts."""

    def __init__(self, plan: Plan) -> None:
        self.keywords = {**plan.keywords, "skip_forced": True, "winnable_only": False}
        self.winnable_only = bool(plan.keywords.get("winnable_only"))
        size = plan.validation_deals
        trained_on = {tuple(deck) for deck in deals_and_decks(check_items(plan.dealt))[1].tolist()}
        found: list[Array] = []
        while sum(map(len, found)) < size:
            first = FIRST_TRAINING_DEAL + len(found) * size
            deals = np.arange(first, first + size, dtype=np.uint64)
            if trained_on:
                deals = deals[[tuple(deck) not in trained_on for deck in decks_of(deals).tolist()]]
            if self.winnable_only:
                verdicts = solve_many(plan.game, deals, budget=DEALER_BUDGET, **plan.variant)
                deals = deals[[verdict == "winnable" for verdict in verdicts]]
            found.append(deals)
        self.deals = np.concatenate(found)[:size]

    def of(self, agent: Agent) -> dict[str, float]:
        """The agent's win rate and mean score."""
        results = play_deals(agent, self.deals, self.keywords).games
        return {"wins": float(results["won"].mean()), "score": float(results["score"].mean())}

    @property
    def span(self) -> int:
        """How many deal numbers it takes up, from FIRST_TRAINING_DEAL on."""
        return int(self.deals[-1]) - FIRST_TRAINING_DEAL + 1

    def __str__(self) -> str:
        kind = "winnable validation" if self.winnable_only else "validation"
        return f"{len(self.deals):,} {kind} deals"
