"""A comparison as a picture: learning curves with bands, beside the final win rates."""

import io
import textwrap
from typing import Any

import numpy as np

from solitaire_agents.display import printable
from solitaire_agents.evaluation.report import Comparison
from solitaire_agents.evaluation.statistics import seed_margin
from solitaire_agents.runs.run import Curve
from solitaire_env.authoring import Array
from solitaire_env.errors import check_choice, require

KINDS = ("png", "svg", "pdf")

_CURVES = ("steps", "seconds")  # what the learning curves are drawn against
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
_POINTS = 200
_LEGEND_WIDTH = 34  # characters in a line
_LEGEND_LINE = 0.17  # inches
_WIDE_RANGE = 20  # runs whose lengths differ by more than this factor get a log scale


def check_kind(kind: str) -> str:
    require("train", "drawing a plot", "matplotlib")
    return check_choice("a plot's file type", kind.lower().lstrip("."), KINDS)


def to_picture(comparison: Comparison, kind: str = "png") -> bytes:
    """The file that `--plot` writes, as "png", "svg" or "pdf".

    It has the learning curves against steps and against seconds, if any run has one, and then the
    win rates of the table.
    """
    panels = [*_CURVES, "results"] if comparison.curves else ["results"]
    title = f"{comparison.title}: means over seeds, with 95% intervals"
    return _draw(comparison, panels, check_kind(kind), title, size=(11, 4.2), legend_columns=3)


def curve_pictures(comparison: Comparison) -> dict[str, bytes]:
    """The curves against "steps" and against "seconds", each as an SVG that fits a phone."""
    size = (4.4, 3.2 + 0.22 * len(comparison.curves))
    return {along: _draw(comparison, [along], check_kind("svg"), "", size, 1) for along in _CURVES}


def _draw(
    comparison: Comparison,
    panels: list[str],
    kind: str,
    title: str,
    size: tuple[float, float],
    legend_columns: int,
) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import PercentFormatter

    with rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        widths = [3 if panel in _CURVES else 2 for panel in panels]
        [row] = figure.subplots(1, len(panels), sharey=True, width_ratios=widths, squeeze=False)
        for panel, axes in zip(panels, row, strict=True):
            if panel in _CURVES:
                _draw_curves(axes, comparison, panel)
            else:
                _draw_results(axes, comparison)
            axes.grid(axis="y", color="#e6eae8")
        row[0].set_ylabel("wins")
        row[0].yaxis.set_major_formatter(PercentFormatter(1))

        marks = []
        labels = []
        for place, (label, rate, _) in enumerate(comparison.rates()):
            if "results" in panels or comparison.results[place].name in comparison.curves:
                marks.append(Line2D([], [], color=f"C{place}", marker="o", linestyle=""))
                labels.append(textwrap.fill(f"{printable(label)}: {rate:.1%}", _LEGEND_WIDTH))
        wrapped = sum(label.count("\n") for label in labels)
        figure.set_figheight(size[1] + _LEGEND_LINE * wrapped)
        figure.legend(
            marks, labels, loc="outside lower center", ncols=legend_columns, frameon=False
        )
        if title:
            figure.suptitle(title)
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=110)
    return picture.getvalue()


def band_of(curves: list[Curve], along: str) -> tuple[Array, Array, Array]:
    """At the steps where all the seeds have been validated: mean `along`, mean wins, and margin.

    Seeds are matched by their steps, since their times need not overlap.
    """
    first = max(curve[0]["steps"] for curve in curves)
    last = min(curve[-1]["steps"] for curve in curves)
    steps = np.unique([step for curve in curves for step in _column(curve, "steps")])
    steps = steps[(first <= steps) & (steps <= last)]
    steps = steps[:: max(len(steps) // _POINTS, 1)]
    places = np.array([np.interp(steps, _column(c, "steps"), _column(c, along)) for c in curves])
    wins = np.array([np.interp(steps, _column(c, "steps"), _column(c, "wins")) for c in curves])
    margins = np.array([seed_margin(seeds) for seeds in wins.T])
    return places.mean(axis=0), wins.mean(axis=0), margins


def _column(curve: Curve, key: str) -> list[float]:
    return [point[key] for point in curve]


def _draw_curves(axes: Any, comparison: Comparison, along: str) -> None:
    from matplotlib.ticker import EngFormatter

    lengths = []
    for place, row in enumerate(comparison.results):
        if curves := comparison.curves.get(row.name):
            _draw_seeds(axes, curves, along, f"C{place}")
            lengths.append(curves[0][-1][along])
    if lengths and max(lengths) > _WIDE_RANGE * min(lengths) > 0:
        axes.set_xscale("log")
    axes.xaxis.set_major_formatter(EngFormatter(sep="") if along == "steps" else "{x:g}")
    axes.set_xlabel(f"{along} of training")
    axes.set_title("on validation deals; a thin line for each seed", fontsize="medium")


def _draw_seeds(axes: Any, curves: list[Curve], along: str, colour: str) -> None:
    for curve in curves:
        marker = "." if len(curve) == 1 else ""
        wins = _column(curve, "wins")
        axes.plot(_column(curve, along), wins, color=colour, marker=marker, lw=0.6, alpha=0.4)
    places, mean, margin = band_of(curves, along)
    low, high = np.clip([mean - margin, mean + margin], 0, 1)
    axes.plot(places, mean, color=colour, marker="o" if len(places) == 1 else "", lw=2)
    axes.fill_between(places, low, high, color=colour, alpha=0.15, linewidth=0)


def _draw_results(axes: Any, comparison: Comparison) -> None:
    for place, row in enumerate(comparison.results):
        rates = [] if row.fixed else [seed.win_rate for seed in row.per_seed]
        colour = f"C{place}"
        axes.plot([place + 0.2] * len(rates), rates, ".", color=colour, alpha=0.6)
        axes.plot([place] * 2, row.win_rate_ci, color=colour)
        axes.plot(place, row.win_rate, "o", color=colour)
    right = len(comparison.results) - 0.3
    axes.set(xticks=[], xlim=(-0.6, right), xlabel="a small dot for each seed")
    axes.set_title("on the same deals", fontsize="medium")
