"""The results of `evaluate` and of `compare`, as tables, as JSON and as rows.

Whatever a user wrote is shown as text.
"""

import io
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from html import escape
from typing import Any, cast

import numpy as np
from rich.box import Box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table as TerminalTable
from rich.text import Text

from solitaire_agents.evaluation.deals import clusters_of, deal_name, first_state
from solitaire_agents.evaluation.judged import Judgement
from solitaire_agents.evaluation.play import counted_fields
from solitaire_agents.evaluation.statistics import Interval, mean_text, with_interval
from solitaire_agents.evaluation.table import Ceiling, Difference, Row, Table
from solitaire_agents.runs.run import Curve
from solitaire_agents.utils.migrations import report_fields
from solitaire_agents.utils.terminal import printable
from solitaire_env import State, load_game
from solitaire_env.authoring import Array
from solitaire_env.states.starts import Items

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
        """The figures as text, in narrow tables. Each is a dict of a column's cells by heading."""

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
        tables = html_tables(self.tables()) + html_notes(self.footnotes())
        # The classes keep a notebook from reading dollar signs in names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{tables}</div>'


def _terminal_table(columns: Columns) -> TerminalTable:
    table = TerminalTable(box=_RULED, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, (heading, cells) in enumerate(columns.items()):
        heading = printable(heading)
        if len(columns) > 4 and len(heading) > max(map(len, cells)):
            heading = "\n".join(heading.rsplit(" ", 1))
        table.add_column(Text(heading), justify="right" if index else "left", overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def html_text(plain: str) -> str:
    return escape(printable(plain))


def html_tables(tables: list[Columns]) -> str:
    return "".join(map(_html_table, tables))


def html_notes(notes: list[str]) -> str:
    return f'<p class="note">{"<br>".join(map(html_text, notes))}</p>'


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


REPORT_FORMAT = 1


_OF_A_SETTING = ("name", "seeds", "fixed", "worst_win_rate", "best_win_rate", "steps", "seconds")
_OF_A_SEED = ("folder", "seed", "steps", "seconds", "trained_under")


class Results(Tables):
    """A row for each agent, as it is shown. A column that applies to none is left out."""

    results: list[Row]
    notes: list[str]

    @property
    def _report(self) -> "Report":
        """The report of the games behind the rows: a comparison's `report`, or a report itself."""
        return cast(Report, vars(self).get("report", self))

    @property
    def title(self) -> str:
        """The game, the deals, and the rules that differ from the defaults."""
        return titled(self._report.game, self._report.deals, self._report.rules)

    def rates(self) -> list[tuple[str, float, Interval]]:
        """Each agent's label, win rate and interval."""
        return [
            (labelled(row.agent, row.sees_all_cards), row.win_rate, row.win_rate_ci)
            for row in self.results
        ]

    def columns(self) -> Columns:
        """The tables that have a row for each agent, as one. `pandas.DataFrame` takes it."""
        tables = [table for table in self.tables() if "agent" in table]
        return {heading: cells for table in tables for heading, cells in table.items()}

    def tables(self) -> list[Columns]:
        """The figures as text, in tables that each fit 80 characters."""
        rows = self.results
        baseline = self._report.baseline
        wins = {
            "wins": _estimates(rows, "win_rate"),
            "points over random": _estimates(rows, "over_random", "+"),
        }
        seeds = {
            "seeds": [str(row.seeds) for row in rows],
            "worst seed": [f"{row.worst_win_rate:.1%}" if row.seeds > 1 else "-" for row in rows],
            "best seed": [f"{row.best_win_rate:.1%}" if row.seeds > 1 else "-" for row in rows],
            "training steps": [cell_text(row.steps) for row in rows],
            "training seconds": [_duration(row.seconds) for row in rows],
        }
        judged = {
            "adjusted wins": _estimates(rows, "adjusted_win_rate"),
            "adjusted over random": _estimates(rows, "adjusted_over_random", "+"),
        }
        leads = {}
        if baseline != "random":
            leads[f"points over {baseline}"] = _estimates(rows, "over_baseline", "+")
            leads[f"adjusted over {baseline}"] = _estimates(rows, "adjusted_over_baseline", "+")
        scores = {
            "of winnable": _estimates(rows, "share_of_winnable"),
            "mean score": [mean_text(row.mean_score, row.mean_score_ci, 2) for row in rows],
        }
        play = {
            "mean moves": [cell_text(row.mean_moves, ".1f") for row in rows],
            "illegal moves": [cell_text(row.illegal_moves) for row in rows],
        }
        if any(row.no_actions for row in rows):
            play["no actions"] = [cell_text(row.no_actions) for row in rows]
        for key, counted in load_game(self._report.game).statistics.items():
            play[counted.heading] = [cell_text(row.statistics.get(key), ".1%") for row in rows]
        play["tokens"] = [cell_text(row.tokens) for row in rows]
        play["ms a game"] = [_duration(row.seconds_per_game, 1000) for row in rows]
        play["encoding"] = [row.obs or "-" for row in rows]

        agents = [label for label, _, _ in self.rates()]
        compared = any(row.per_seed for row in rows)
        parts = map(filled, (wins, seeds if compared else {}, judged, leads, scores, play))
        return [{"agent": agents} | part for part in parts if part]

    def footnotes(self) -> list[str]:
        """The lines under the tables."""
        report = self._report
        sample = f"{len(report.items):,} games each; 95% intervals in brackets"
        if any(row.seeds > 1 for row in self.results):
            sample = f"{len(report.items):,} games a seed; 95% intervals over seeds and deals"
        lines = [f"{sample}; solitaire-env {report.version}." if report.version else f"{sample}."]
        if report is not self:
            random = report.results[-1]
            lines.append(f"Random wins {with_interval(random.win_rate, random.win_rate_ci)}.")
        return [*lines, *str(report.ceiling or "").splitlines(), *self.notes]

    def __repr__(self) -> str:
        rates = ", ".join(f"{label} {rate:.1%}" for label, rate, _ in self.rates())
        return printable(f"<{type(self).__name__} of {self.title}: {rates}>")


@dataclass(frozen=True, repr=False)
class Report(Results):
    """What `evaluate` found. `print` it for people, or take `to_dict()` or `rows()` for programs.

    Attributes:
        deals: Which were played, in words.
        aces: The same as `rules["aces"]`, and "wild" in a game without that keyword.
        results: A `Row` for each agent, with `random` last.
        ceiling: What a solver that sees all cards wins, if it was asked.
        notes: What a reader of the figures should know.
        items: The deal numbers, decks or states that were played.
        verdicts: The solver's for each of them; "" where it was not asked.
        games: For each agent, a numpy record of each game.
        rules: The game's own keywords.
        baseline: The name of the agent that `over_baseline` is measured from.
        version: The package's; None in a report that release 0.2 or an earlier one pickled.
        judgement: With a judge, its name and what it found of each game.

    Examples:
        >>> report = evaluate("greedy", "pyramid", 100)
        >>> report.results[0].games, len(report.rows())
        (100, 200)
    """

    game: str
    deals: str
    aces: str
    seed: int
    results: list[Row]
    ceiling: Ceiling | None
    notes: list[str]
    items: Items = field(compare=False)
    verdicts: Array = field(compare=False)
    games: dict[str, Array] = field(compare=False)
    rules: dict[str, Any] = field(default_factory=dict)
    baseline: str | None = None
    version: str | None = None
    judgement: Judgement | None = field(default=None, compare=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(report_fields(state))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        head = ("version", "game", "deals", "aces", "rules", "seed", "baseline", "notes")
        return {
            "format": REPORT_FORMAT,
            **{name: getattr(self, name) for name in head},
            "judge": self.judgement and self.judgement.judge,
            "results": [row.to_dict() for row in self.results],
            "ceiling": self.ceiling and self.ceiling.to_dict(),
        }

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each agent and deal, as `pandas.DataFrame` takes them."""
        tables = [self.games_of(row.agent) for row in self.results]
        return [
            dict(zip(table, row, strict=True))
            for table in tables
            for row in zip(*table.values(), strict=True)
        ]

    def games_of(self, agent: str) -> dict[str, list[Any]]:
        """One agent's part of `rows`, as columns."""
        results = self.games[agent]
        figures = [name for name in counted_fields(load_game(self.game)) if name != "no_actions"]
        columns = {
            "agent": [agent] * len(results),
            "deal": list(map(deal_name, self.items)),
            "verdict_seeing_all_cards": [each or "untried" for each in self.verdicts.tolist()],
            **{name: results[name].tolist() for name in figures},
        }
        if first_state(self.items):
            columns["moves_before"] = [len(getattr(item, "actions", ())) for item in self.items]
        if marked := [row.agent for row in self.results if row.sees_all_cards]:
            columns["sees_all_cards"] = [agent in marked] * len(results)
        # It comes last so that the released columns keep their places. Old pickles lack it.
        counted = "no_actions" in (results.dtype.names or ())
        columns["no_actions"] = results["no_actions"].tolist() if counted else [0] * len(results)
        if self.judgement:
            columns["loss"] = self.judgement.losses[agent].tolist()
        return columns

    def table(self) -> Table:
        """The games as a table, which gives the figures of any group of these agents."""
        clusters = clusters_of(self.items)
        return Table(load_game(self.game), self.games, self.verdicts, clusters, self.judgement)

    def start(self, index: int) -> State:
        """Where the games on the `index`-th deal began."""
        item = self.items[index]
        if isinstance(item, State):
            return item
        given: dict[str, Any] = {"deck" if isinstance(item, tuple) else "deal": item}
        return State.new(self.game, **given, **self.rules)

    def state(self, agent: str, index: int) -> State:
        """Where an agent's game on the `index`-th deal ended."""
        start = self.start(index)
        result = self.games[agent][index]
        actions = (*start.actions, *result["history"][: result["moves"]].tolist())
        return replace(start, actions=actions, steps=len(actions))


@dataclass(frozen=True, repr=False)
class Comparison(Results):
    """What `compare` found. `print` it for people, or take `to_dict()` or `rows()` for programs.

    Attributes:
        results: A `Row` for each entry, in the order given. Its `per_seed` has the rows of
            `report` that it is the mean of.
        differences: One for each pair of those, with the higher win rate first.
        notes: What a reader of the figures should know.
        curves: For each folder that has them, the validations of each seed.
        report: The `Report` of every single seed, of the fixed agents, and of `random`. A seed is
            named by its path, or like `mine[0]` if it is an object in a list.
    """

    results: list[Row]
    differences: list[Difference]
    notes: list[str]
    curves: dict[str, list[Curve]] = field(compare=False)
    report: Report = field(compare=False)

    @property
    def ceiling(self) -> Ceiling | None:
        """What a solver that sees all cards wins, if it was asked."""
        return self.report.ceiling

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        report = self.report.to_dict()
        results = [
            row.to_dict(*_OF_A_SETTING)
            | {"per_seed": [seed.to_dict(*_OF_A_SEED) for seed in row.per_seed]}
            for row in self.results
        ]
        return report | {
            "games": len(self.report.items),
            "notes": self.notes,
            "results": results,
            "differences": [asdict(pair) for pair in self.differences],
            "random": report["results"][-1],
        }

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each seed and fixed agent, for `pandas`. `report.rows()` has each game."""
        return [
            {"name": row.name, **seed.to_dict(*_OF_A_SEED), "sees_all_cards": row.sees_all_cards}
            for row in self.results
            for seed in row.per_seed
        ]

    def tables(self) -> list[Columns]:
        """The tables of a `Report`, and then that of the differences."""
        pairs = self.differences
        differences = {
            "difference": [f"{pair.name} - {pair.other}" for pair in pairs],
            "points": _estimates(pairs, "difference", "+"),
            "adjusted points": _estimates(pairs, "adjusted_difference", "+"),
        }
        if single := {row.name for row in self.results if row.seeds == 1 and not row.fixed}:
            differences["covers seeds"] = [_covers_seeds(pair, single) for pair in pairs]
        return [*super().tables(), filled(differences)] if pairs else super().tables()


def filled(columns: Columns) -> Columns:
    """Those of the columns that have a figure in some row."""
    return {heading: cells for heading, cells in columns.items() if set(cells) != {"-"}}


def _estimates(rows: list[Any], name: str, sign: str = "") -> list[str]:
    return [with_interval(getattr(row, name), getattr(row, f"{name}_ci"), sign) for row in rows]


def cell_text(number: float | None, form: str = ",.0f") -> str:
    return "-" if number is None else format(number, form)


def _duration(seconds: float | None, scale: int = 1) -> str:
    """Two significant digits, or the whole number if it has more."""
    time = None if seconds is None else seconds * scale
    if time is None or time >= 10:
        return cell_text(time)
    return np.format_float_positional(time, precision=2, fractional=False, trim="-")


def _covers_seeds(pair: Difference, single_runs: set[str]) -> str:
    if pair.covers_seeds:
        return "yes"
    return "no" if single_runs & {pair.name, pair.other} else "-"
