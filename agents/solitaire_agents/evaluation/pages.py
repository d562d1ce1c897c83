"""Results as a picture, and as one self-contained web page with no scripts."""

import io
import textwrap
from base64 import b64encode
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.evaluation.benchmark import Benchmark
from solitaire_agents.evaluation.hindsight import Blunder, blunders
from solitaire_agents.evaluation.report import (
    REPORT_FORMAT,
    Comparison,
    Report,
    html_notes,
    html_tables,
    html_text,
    labelled,
)
from solitaire_agents.evaluation.statistics import rounded, seed_margin, with_interval
from solitaire_agents.runs.run import Curve
from solitaire_agents.utils.terminal import printable
from solitaire_env import saving, state_svg
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_choice, require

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
            place: f"{label}: {rate:.1%}"
            for place, (label, rate, _) in enumerate(comparison.rates())
            if "results" in panels or comparison.results[place].name in comparison.curves
        }
        return _finished(figure, title, labels, legend_columns, kind)


def _draw_benchmark(result: Benchmark, kind: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE):
        figure = Figure(figsize=(10, 4.4), layout="constrained")
        axes = figure.subplots()
        labels = {}
        for place, row in enumerate(result.results):
            points = [(each["normalized"], each["normalized_ci"]) for each in row.games.values()]
            shift = 0.7 * ((place + 0.5) / len(result.results) - 0.5)
            for column, (score, interval) in enumerate([*points, (row.score, row.score_ci)]):
                axes.plot([column + shift] * 2, interval, color=f"C{place}")
                axes.plot(column + shift, score, "o", color=f"C{place}")
            name = labelled(row.name, row.sees_all_cards)
            labels[place] = f"{name}: {rounded(row.score, 3)} ({row.description})"
        columns = [*result.comparisons, "score"]
        axes.set_xticks(range(len(columns)), columns)
        axes.set_xticks(np.arange(len(columns) + 1) - 0.5, minor=True)
        axes.tick_params(axis="x", which="both", length=0)
        axes.grid(axis="x", which="minor", color="#e6eae8")
        for level in (0, 1):
            axes.axhline(level, color="#9aa5a0", linewidth=0.8, zorder=0)
        axes.set_ylabel("normalized: random is 0, and best is 1")
        return _finished(figure, f"{result.title}, with 95% intervals", labels, 3, kind)


def _finished(figure: Any, title: str, labels: dict[int, str], columns: int, kind: str) -> bytes:
    """The file, with a legend under the figure. `labels` has one for each number of a colour."""
    from matplotlib.lines import Line2D

    marks = [Line2D([], [], color=f"C{place}", marker="o", linestyle="") for place in labels]
    texts = [textwrap.fill(printable(label), _LEGEND_WIDTH) for label in labels.values()]
    wrapped = sum(text.count("\n") for text in texts)
    figure.set_figheight(figure.get_figheight() + _LEGEND_LINE * wrapped)
    figure.legend(marks, texts, loc="outside lower center", ncols=columns, frameon=False)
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


_BLUNDERS_SHOWN = 4
_MOST_BARS = 60


def to_html(result: Report | Comparison | Benchmark) -> str:
    """The page that `--report` writes, for a `Report`, a `Comparison` or a `Benchmark`."""
    if not isinstance(result, Report | Comparison | Benchmark):
        raise TypeError(
            f"to_html takes a Report, a Comparison or a Benchmark, not a {type(result).__name__}"
        )
    tables = result.tables()
    notes = html_notes(result.footnotes())
    if isinstance(result, Benchmark):
        *games, training, overall = tables
        chart = _image("Normalized scores", to_picture(result, "svg"))
        body = f'{html_tables([overall, training])}<div class="scroll chart">{chart}</div>{notes}'
        body += f"<h2>Each game</h2>{html_tables(games)}"
    else:
        details = _curves(result) if isinstance(result, Comparison) else _games(result)
        body = f"<h2>Win rates</h2>{_bars(result)}{html_tables(tables)}{notes}{details}"
    kind = type(result).__name__.lower()
    title = html_text(result.title)
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="solitaire-env, {kind} format {REPORT_FORMAT}">
<title>{title}</title><style>{style}</style></head><body>
<h1>{title}</h1>
{body}
</body></html>
"""


def _bars(result: Report | Comparison) -> str:
    """A bar for each win rate, with its interval, under the ceiling's."""
    bars = [(*each, "bar", with_interval(*each[1:])) for each in result.rates()]
    if top := result.ceiling:
        span = (top.win_rate, top.highest_win_rate) if top.is_range else top.win_rate_ci
        bars.insert(
            0, ("ceiling (sees all cards)", top.win_rate, span, "bar ceiling", top.rate_text)
        )
    full = max(high for _, _, (_, high), _, _ in bars)
    rows = "".join(
        f'<span>{html_text(label)}</span><div class="track">'
        f'<div class="{kind}" style="width:{rate / full:.2%}"></div>'
        f'<div class="interval" style="left:{low / full:.2%};width:{(high - low) / full:.2%}">'
        f"</div></div><span>{figure}</span>"
        for label, rate, (low, high), kind, figure in bars
    )
    return f'<div class="rates">{rows}</div>'


def _image(description: str, svg: bytes) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return f'<figure><img alt="{description}" src="{source}"></figure>'


def _curves(comparison: Comparison) -> str:
    if not comparison.curves:
        return ""
    pictures = "".join(
        _image(f"Validation wins against {along}", svg)
        for along, svg in curve_pictures(comparison).items()
    )
    return f'<h2>Learning curves</h2><div class="cards">{pictures}</div>'


def _games(report: Report) -> str:
    every = np.concatenate([games["score"] for games in report.games.values()])
    lowest = min(int(every.min()), 0)
    highest = max(int(every.max()), 10)
    bins = range(lowest, highest + 1, (highest - lowest) // _MOST_BARS + 1)  # alike for all agents
    scores = "".join(
        _scores(labelled(row.agent, row.sees_all_cards), report.games[row.agent]["score"], bins)
        for row in report.results
    )
    return f'<h2>Scores</h2><div class="cards">{scores}</div>{_losses(report)}'


def _scores(agent: str, scores: Array, bins: range) -> str:
    counts = np.bincount((scores.astype(np.int64) - bins.start) // bins.step, minlength=len(bins))
    width = 300 / len(bins)
    parts = []
    for place, (score, games) in enumerate(zip(bins, counts.tolist(), strict=True)):
        # Square roots, or the many losses would flatten every other bar.
        x = 5 + place * width
        height = 100 * (games / counts.max()) ** 0.5
        span = str(score) if bins.step == 1 else f"{score} to {score + bins.step - 1}"
        parts.append(
            f'<rect x="{x:.1f}" y="{105 - height:.1f}" width="{0.85 * width:.1f}"'
            f' height="{height:.1f}"><title>score {span}: {games:,} games</title></rect>'
        )
        if place % (5 if len(bins) <= 30 else 10) == 0:
            parts.append(
                f'<text x="{x + width / 2:.1f}" y="119" text-anchor="middle">{score}</text>'
            )
    return (
        f'<figure><svg class="scores" viewBox="0 0 310 124" role="img">{"".join(parts)}</svg>'
        f"<figcaption><b>{html_text(agent)}</b>: mean {rounded(scores.mean(), 2)}<br>"
        f"<small>Games by score, on a square-root scale; the tallest bar is {counts.max():,}."
        "</small></figcaption></figure>"
    )


def _losses(report: Report) -> str:
    if report.ceiling is None:
        return ""
    parts = [
        "<h2>Winnable deals that were lost, in hindsight</h2>"
        '<p class="note">The solver sees hidden cards. For an agent that does not, a move shown'
        " here may have been the best bet at the time.</p>"
    ]
    for row in report.results[:-1] or report.results:
        agent = labelled(row.agent, row.sees_all_cards)
        found = "".join(_loss(b) for b in islice(blunders(report, row.agent), _BLUNDERS_SHOWN))
        cards = f'<div class="cards">{found}</div>' if found else "<p>The solver found none.</p>"
        parts.append(f"<h3>{html_text(agent)}</h3>{cards}")
    return "".join(parts)


def _loss(blunder: Blunder) -> str:
    state = blunder.state
    deal = f"Given deck {blunder.place + 1}" if state.deal is None else f"Deal {state.deal}"
    return (
        f"<figure>{state_svg(state)}<figcaption><b>{deal}, move {len(state.actions) + 1}.</b>"
        f" After <b>{escape(blunder.played)}</b> the solver can no longer win."
        f" In hindsight, <b>{escape(blunder.better)}</b> would have kept the win."
        "<details><summary>As a saved game</summary>"
        f"<pre>{escape(saving.to_text(state))}</pre></details></figcaption></figure>"
    )
