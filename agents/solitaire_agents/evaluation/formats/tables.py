"""Figures as tables, in a terminal and as HTML. Whatever a user wrote is shown as text."""

import io
from abc import ABC, abstractmethod
from collections.abc import Mapping
from html import escape
from typing import Any

from rich.box import Box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from solitaire_agents.display import printable
from solitaire_env import load_game

Columns = dict[str, list[str]]  # a table's cells under their headings

# Only a rule under the headings, in ASCII so that a stream of any encoding takes it.
_RULED = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


class Tables(ABC):
    """Figures that show as text, in a `rich` console, and as tables in a notebook."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The game, the deals, and the rules that differ from the defaults."""

    @abstractmethod
    def tables(self) -> list[Columns]:
        """The figures as text, in tables that each fit 80 characters."""

    @abstractmethod
    def footnotes(self) -> list[str]:
        """The lines under the tables."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(printable(self.title), "bold")
        for columns in self.tables():
            yield ""
            yield _terminal_table(columns)
        yield Text("\n".join(["", *map(printable, self.footnotes())]))

    def __str__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=100, force_jupyter=False, color_system=None).print(self)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        title = f"<p><b>{html_text(self.title)}</b></p>"
        # The classes keep a notebook from reading dollar signs in names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{html_tables(self)}</div>'


def _terminal_table(columns: Columns) -> Table:
    table = Table(box=_RULED, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, (heading, cells) in enumerate(columns.items()):
        heading = printable(heading)
        if len(columns) > 4 and len(heading) > max(map(len, cells)):
            heading = "\n".join(heading.rsplit(" ", 1))
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def html_text(plain: str) -> str:
    return escape(printable(plain))


def html_tables(figures: Tables) -> str:
    """The tables, and the footnotes under them."""
    notes = "<br>".join(map(html_text, figures.footnotes()))
    return f'{"".join(map(_html_table, figures.tables()))}<p class="note">{notes}</p>'


def _html_table(columns: Columns) -> str:
    head = "".join(f"<th>{html_text(heading)}</th>" for heading in columns)
    # A narrow screen shows each cell beside its heading.
    cells = [
        [f'<td data-heading="{html_text(heading)}">{html_text(cell)}</td>' for cell in column]
        for heading, column in columns.items()
    ]
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scroll">{table}</div>'


def titled(game: str, deals: str, rules: Mapping[str, Any]) -> str:
    played = load_game(game)
    return ", ".join(filter(None, [played.title, deals, str(played.variant(**rules))]))


def labelled(name: str, sees_all_cards: bool) -> str:
    return f"{name} (sees all cards)" if sees_all_cards else name


def with_interval(rate: float | None, interval: tuple[float, float] | None, sign: str = "") -> str:
    """A rate in percent, or with `sign="+"` a difference in points."""
    if rate is None or interval is None:
        return "-"
    digits = 2 if max(map(abs, interval)) < 0.1 else 1
    value, low, high = (f"{100 * number:{sign}.{digits}f}" for number in (rate, *interval))
    return f"{value}{'' if sign else '%'} ({low} to {high})"
