"""A report or a comparison as one self-contained web page, with no scripts."""

from base64 import b64encode
from html import escape
from itertools import islice

import numpy as np

from solitaire_agents.evaluation.comparison_report import COMPARISON_FORMAT, Comparison
from solitaire_agents.evaluation.formats.markup import bars, document, notes, table, text
from solitaire_agents.evaluation.formats.plot import curve_pictures
from solitaire_agents.evaluation.formats.summary import labelled
from solitaire_agents.evaluation.hindsight import Blunder, blunders
from solitaire_agents.evaluation.report import REPORT_FORMAT, Report
from solitaire_env import saving, state_svg
from solitaire_env.authoring import Array

_BLUNDERS_SHOWN = 4
_MOST_BARS = 60


def to_html(result: Report | Comparison) -> str:
    """The page that `--report` writes, for a `Report` or a `Comparison`."""
    if isinstance(result, Comparison):
        return _comparison_page(result)
    every = np.concatenate([games["score"] for games in result.games.values()])
    bins = _bins(min(int(every.min()), 0), max(int(every.max()), 10))
    scores = "".join(
        _scores(labelled(row.agent, row.sees_all_cards), result.games[row.agent]["score"], bins)
        for row in result.results
    )
    body = f'{_figures(result)}<h2>Scores</h2><div class="cards">{scores}</div>{_losses(result)}'
    return document(result.title, f"report format {REPORT_FORMAT}", body)


def _comparison_page(comparison: Comparison) -> str:
    body = _figures(comparison)
    if comparison.curves:
        pictures = "".join(
            f'<figure><img alt="Validation wins against {along}"'
            f' src="data:image/svg+xml;base64,{b64encode(svg).decode()}"></figure>'
            for along, svg in curve_pictures(comparison).items()
        )
        body += f'<h2>Learning curves</h2><div class="cards">{pictures}</div>'
    return document(comparison.title, f"comparison format {COMPARISON_FORMAT}", body)


def _figures(result: Report | Comparison) -> str:
    rates = result.rates()
    if top := result.ceiling:
        span = (top.win_rate, top.highest_win_rate) if top.is_range else top.win_rate_ci
        rates.insert(0, ("ceiling (sees all cards)", top.win_rate, span))
    drawn = bars(rates, ceiling=top.rate_text if top else None)
    tables = "".join(map(table, result.tables()))
    return f"<h2>Win rates</h2>{drawn}{tables}{notes(result.footnotes())}"


def _bins(lowest: int, highest: int) -> range:
    """The lowest score of each bar. All agents get the same bars."""
    step = (highest - lowest) // _MOST_BARS + 1
    return range(lowest, highest + 1, step)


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
        f"<figcaption><b>{text(agent)}</b>: mean {scores.mean():.2f}<br><small>Games by score,"
        f" on a square-root scale; the tallest bar is {counts.max():,}.</small>"
        "</figcaption></figure>"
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
        parts.append(f"<h3>{text(agent)}</h3>{cards}")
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
