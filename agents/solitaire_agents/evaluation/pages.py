"""Results as one self-contained web page with no scripts."""

from base64 import b64encode
from html import escape
from itertools import islice
from pathlib import Path

import numpy as np

from solitaire_agents.evaluation.benchmark import Benchmark
from solitaire_agents.evaluation.hindsight import Blunder, blunders
from solitaire_agents.evaluation.pictures import curve_pictures, to_picture
from solitaire_agents.evaluation.report import (
    REPORT_FORMAT,
    Comparison,
    Report,
    html_notes,
    html_tables,
    html_text,
    labelled,
)
from solitaire_agents.evaluation.statistics import rounded, with_interval
from solitaire_env import saving, state_svg
from solitaire_env.authoring import Array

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
    for index, (score, games) in enumerate(zip(bins, counts.tolist(), strict=True)):
        # Square roots, or the many losses would flatten every other bar.
        x = 5 + index * width
        height = 100 * (games / counts.max()) ** 0.5
        span = str(score) if bins.step == 1 else f"{score} to {score + bins.step - 1}"
        parts.append(
            f'<rect x="{x:.1f}" y="{105 - height:.1f}" width="{0.85 * width:.1f}"'
            f' height="{height:.1f}"><title>score {span}: {games:,} games</title></rect>'
        )
        if index % (5 if len(bins) <= 30 else 10) == 0:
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
