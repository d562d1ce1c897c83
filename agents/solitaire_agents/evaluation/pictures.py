"""Comparisons and benchmarks as plots, drawn by matplotlib."""

import io
import textwrap
from typing import Any

import numpy as np

from solitaire_agents.evaluation.benchmark import Benchmark
from solitaire_agents.evaluation.report import (
    Comparison,
    labelled,
)
from solitaire_agents.evaluation.statistics import rounded, seed_margin
from solitaire_agents.runs.run import Curve
from solitaire_agents.utils.terminal import printable
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_choice, require

KINDS = ("png", "svg", "pdf")

_CURVES = ("steps", "seconds")  # what the learning curves are drawn against
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
_POINTS = 200
_LEGEND_WIDTH = 10  # characters in an inch
_LEGEND_LINE = 0.17  # inches
_WIDE_RANGE = 20  # runs whose lengths differ by more than this factor get a log scale


def check_kind(kind: str) -> str:
    require("train", "drawing a plot", "matplotlib")
    return check_choice("a plot's file type", kind.lower().lstrip("."), KINDS)


def to_picture(comparison: Comparison | Benchmark, kind: str = "png") -> bytes:
    """The file that `--plot` writes, as "png", "svg" or "pdf".

    For a `Comparison` it has the learning curves against steps and against seconds, if any run has
    one, and then the win rates. For a `Benchmark` it has each game's normalized scores.
    """
    if isinstance(comparison, Benchmark):
        return _draw_benchmark(comparison, check_kind(kind))
    if not isinstance(comparison, Comparison):
        raise TypeError(
            f"to_picture draws a Comparison or a Benchmark, not a {type(comparison).__name__}"
        )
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

        labels = {
            index: f"{label}: {rate:.1%}"
            for index, (label, rate, _) in enumerate(comparison.rates())
            if "results" in panels or comparison.results[index].name in comparison.curves
        }
        return _finished(figure, title, labels, legend_columns, kind)


def _draw_benchmark(result: Benchmark, kind: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE):
        figure = Figure(figsize=(10, 4.2 + 0.22 * len(result.results)), layout="constrained")
        axes = figure.subplots()
        labels = {}
        for index, row in enumerate(result.results):
            points = [(each["normalized"], each["normalized_ci"]) for each in row.games.values()]
            shift = 0.7 * ((index + 0.5) / len(result.results) - 0.5)
            for column, (score, interval) in enumerate([*points, (row.score, row.score_ci)]):
                axes.plot([column + shift] * 2, interval, color=f"C{index}")
                axes.plot(column + shift, score, "o", color=f"C{index}")
            name = labelled(row.name, row.sees_all_cards)
            labels[index] = f"{name}: {rounded(row.score, 3)} ({row.description})"
        columns = [*result.comparisons, "score"]
        axes.set_xticks(range(len(columns)), columns)
        axes.set_xticks(np.arange(len(columns) + 1) - 0.5, minor=True)
        axes.tick_params(axis="x", which="both", length=0)
        axes.grid(axis="x", which="minor", color="#e6eae8")
        for level in (0, 1):
            axes.axhline(level, color="#9aa5a0", linewidth=0.8, zorder=0)
        axes.set_ylabel("normalized: random is 0, and best is 1")
        return _finished(figure, f"{result.title}, with 95% intervals", labels, 1, kind)


def _finished(figure: Any, title: str, labels: dict[int, str], columns: int, kind: str) -> bytes:
    """The file, with a legend under the figure. `labels` has one for each number of a colour."""
    from matplotlib.lines import Line2D

    marks = [Line2D([], [], color=f"C{index}", marker="o", linestyle="") for index in labels]
    width = int(_LEGEND_WIDTH * figure.get_figwidth() / columns)
    texts = [textwrap.fill(printable(label), width) for label in labels.values()]
    wrapped = sum(text.count("\n") for text in texts)
    figure.set_figheight(figure.get_figheight() + _LEGEND_LINE * wrapped)
    figure.legend(marks, texts, loc="outside lower center", ncols=columns, frameon=False)
    if title:
        figure.suptitle(title)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=110)
    return picture.getvalue()


def band_of(curves: list[Curve], along: str) -> tuple[Array, Array, Array]:
    """The mean curve of some seeds, as three `[points]` arrays: `along`, wins, and their margin.

    It spans the steps at which every seed has been validated. Seeds are matched by their steps,
    since their times need not overlap.
    """
    first = max(curve[0]["steps"] for curve in curves)
    last = min(curve[-1]["steps"] for curve in curves)
    steps = np.unique([step for curve in curves for step in _column(curve, "steps")])
    steps = steps[(first <= steps) & (steps <= last)]
    steps = steps[:: max(len(steps) // _POINTS, 1)]
    xs = np.array([np.interp(steps, _column(c, "steps"), _column(c, along)) for c in curves])
    wins = np.array([np.interp(steps, _column(c, "steps"), _column(c, "wins")) for c in curves])
    margins = np.array([seed_margin(seeds) for seeds in wins.T])
    return xs.mean(axis=0), wins.mean(axis=0), margins


def _column(curve: Curve, key: str) -> list[float]:
    return [point[key] for point in curve]


def _draw_curves(axes: Any, comparison: Comparison, along: str) -> None:
    from matplotlib.ticker import EngFormatter

    lengths = []
    for index, row in enumerate(comparison.results):
        if curves := comparison.curves.get(row.name):
            _draw_seeds(axes, curves, along, f"C{index}")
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
    xs, mean, margin = band_of(curves, along)
    low, high = np.clip([mean - margin, mean + margin], 0, 1)
    axes.plot(xs, mean, color=colour, marker="o" if len(xs) == 1 else "", lw=2)
    axes.fill_between(xs, low, high, color=colour, alpha=0.15, linewidth=0)


def _draw_results(axes: Any, comparison: Comparison) -> None:
    for index, row in enumerate(comparison.results):
        rates = [] if row.fixed else [seed.win_rate for seed in row.per_seed]
        colour = f"C{index}"
        axes.plot([index + 0.2] * len(rates), rates, ".", color=colour, alpha=0.6)
        axes.plot([index] * 2, row.win_rate_ci, color=colour)
        axes.plot(index, row.win_rate, "o", color=colour)
    right = len(comparison.results) - 0.3
    axes.set(xticks=[], xlim=(-0.6, right), xlabel="a small dot for each seed")
    axes.set_title("on the same deals", fontsize="medium")
