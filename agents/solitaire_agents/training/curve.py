"""The plot of a run's learning curve."""

import io

from solitaire_agents.runs.run import (
    CURVE,
    Run,
)
from solitaire_agents.utils.terminal import printable
from solitaire_env import load_game
from solitaire_env.utils.files import write_atomically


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
