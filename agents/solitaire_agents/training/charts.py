"""What a run leaves for people to look at: its learning curve, and a log for TensorBoard."""

import io
import time

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.plugins.scalar.summary_v2 import scalar_pb
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from solitaire_agents.display import printable
from solitaire_agents.runs.run import CURVE, LOGS, Run
from solitaire_env import load_game
from solitaire_env.files import write_atomically


def draw_curve(run: Run, baselines: dict[str, float], deals: str) -> None:
    """Write `curve.png`. `baselines` has the win rates of untrained agents on the same deals."""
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
        self.run = run
        self.writer = EventFileWriter(str(run.folder / LOGS))
        # TensorBoard drops what a killed process logged from this step on, as with `purge_step`.
        self._write(run.steps + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self._write(self.run.steps, summary=scalar_pb(name, float(value)))

    def _write(self, step: int, **content: object) -> None:
        self.writer.add_event(Event(wall_time=time.time(), step=step, **content))

    def close(self) -> None:
        self.writer.close()
