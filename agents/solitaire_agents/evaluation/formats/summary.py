"""What reports, comparisons and reviews share: a title, tables and footnotes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from rich.console import Console, ConsoleOptions, RenderResult

from solitaire_agents.display import printable
from solitaire_agents.evaluation.formats import markup, terminal
from solitaire_agents.evaluation.intervals import Interval
from solitaire_env import load_game

Columns = dict[str, list[str]]  # a table's cells under their headings


def titled(game: str, deals: str, rules: Mapping[str, Any]) -> str:
    played = load_game(game)
    return ", ".join(filter(None, [played.title, deals, str(played.variant(**rules))]))


def labelled(name: str, sees_all_cards: bool) -> str:
    return f"{name} (sees all cards)" if sees_all_cards else name


def signed(footnote: str, version: str | None) -> str:
    return f"{footnote}; solitaire-env {version}." if version else f"{footnote}."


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
        return terminal.parts_of(self.title, self.tables(), self.footnotes())

    def __str__(self) -> str:
        return terminal.as_text(self)

    def _repr_html_(self) -> str:
        tables = "".join(map(markup.table, self.tables()))
        title = f"<p><b>{markup.text(self.title)}</b></p>"
        # The classes keep a notebook from reading dollar signs in names as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{title}{tables}'
            f"{markup.notes(self.footnotes())}</div>"
        )


class Summary(Tables):
    """Tables that have a row for each agent."""

    @abstractmethod
    def rates(self) -> list[tuple[str, float, Interval]]:
        """Each player's label, win rate and interval."""

    def columns(self) -> Columns:
        """The tables that have a row for each agent, as one. `pandas.DataFrame` takes it."""
        tables = [table for table in self.tables() if "agent" in table]
        return {heading: cells for table in tables for heading, cells in table.items()}

    def by_agent(self, *parts: Columns) -> list[Columns]:
        """A table of each part, with the agents' names first, and without empty columns."""
        agents = [label for label, _, _ in self.rates()]
        filled = [
            {heading: cells for heading, cells in part.items() if set(cells) != {"-"}}
            for part in parts
        ]
        return [{"agent": agents} | part for part in filled if part]

    def __repr__(self) -> str:
        rates = ", ".join(f"{label} {rate:.1%}" for label, rate, _ in self.rates())
        return printable(f"<{type(self).__name__} of {self.title}: {rates}>")
