"""Tables for the terminal."""

import io
from collections.abc import Iterator
from typing import Any

from rich.box import Box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from solitaire_agents.display import printable

# Only a rule under the headings, in ASCII so that a stream of any encoding takes it.
_RULED = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


def parts_of(title: str, tables: list[dict[str, list[str]]], notes: list[str]) -> Iterator[Any]:
    yield Text(printable(title), "bold")
    for columns in tables:
        yield ""
        yield _table(columns)
    yield Text("\n".join(["", *map(printable, notes)]))


def _table(columns: dict[str, list[str]]) -> Table:
    table = Table(box=_RULED, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, (heading, cells) in enumerate(columns.items()):
        heading = printable(heading)
        if len(columns) > 4 and len(heading) > max(map(len, cells)):
            heading = "\n".join(heading.rsplit(" ", 1))
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def as_text(shown: Any) -> str:
    """Plain text, whatever terminal or notebook this runs in."""
    text = io.StringIO()
    Console(file=text, width=100, force_jupyter=False, color_system=None).print(shown)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
