"""Results as CSV, for spreadsheets and for pandas."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from solitaire_agents.evaluation.benchmark import BENCHMARK_FORMAT, Benchmark
from solitaire_agents.evaluation.report import REPORT_FORMAT, Report
from solitaire_agents.utils.terminal import printable


def to_csv(report: Report | Benchmark) -> str:
    """The text that `--csv` writes: `rows()`, after a column for the format's version.

    A `Report` has a row for each agent and deal, and a `Benchmark` for each entry, game and seed.
    """
    if not isinstance(report, Report | Benchmark):
        raise TypeError(
            f"to_csv takes a Report or a Benchmark, not a {type(report).__name__}:"
            " a Comparison has its games in its attribute `report`"
        )
    text = io.StringIO()
    writer = csv.writer(text)
    if isinstance(report, Benchmark):
        rows = report.rows()
        writer.writerow(["format", *rows[0]])
        writer.writerows([BENCHMARK_FORMAT, *_cells(row.values())] for row in rows)
        return text.getvalue()
    # One agent at a time, since `rows()` of millions of games would fill the memory.
    for index, agent in enumerate(report.games):
        columns = report.games_of(agent)
        if index == 0:
            writer.writerow(["format", *columns])
        games = zip(*columns.values(), strict=True)
        writer.writerows([REPORT_FORMAT, *_cells(game)] for game in games)
    return text.getvalue()


def _cells(values: Iterable[Any]) -> list[Any]:
    """True and False become 1 and 0, and text that a spreadsheet would run gets an apostrophe."""
    cells = []
    for value in values:
        if isinstance(value, str):
            is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
            value = printable(f"'{value}" if is_formula else value)
        cells.append(int(value) if isinstance(value, bool) else value)
    return cells
