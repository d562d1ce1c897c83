"""A report as CSV, with a row for each game."""

import csv
import io
from typing import Any

from solitaire_agents.display import printable
from solitaire_agents.evaluation.report import REPORT_FORMAT, Report


def _as_text(name: str) -> str:
    """Keep a spreadsheet from reading a name as a formula."""
    cell = printable(name)
    return f"'{cell}" if name.lstrip().startswith(("=", "+", "-", "@")) else cell


def _as_number(cell: Any) -> Any:
    return int(cell) if isinstance(cell, bool) else cell


def to_csv(report: Report) -> str:
    """The text that `--csv` writes: `Report.rows`, after a column for the format's version."""
    text = io.StringIO()
    writer = csv.writer(text)
    for place, agent in enumerate(report.games):
        columns = report.games_of(agent)
        name = _as_text(agent)
        if place == 0:
            writer.writerow(["format", *columns])
        rows = zip(*columns.values(), strict=True)
        writer.writerows((REPORT_FORMAT, name, *map(_as_number, cells)) for _, *cells in rows)
    return text.getvalue()
