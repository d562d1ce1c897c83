"""The result of comparing training runs and fixed agents."""

from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from solitaire_agents.evaluation.formats import cells
from solitaire_agents.evaluation.formats.summary import Columns, Summary, labelled, signed, titled
from solitaire_agents.evaluation.intervals import Interval, with_interval
from solitaire_agents.evaluation.report import Report
from solitaire_agents.evaluation.rows import Ceiling
from solitaire_agents.runs.run import Curve

COMPARISON_FORMAT = 1

_FROM_SEEDS = (
    "worst_win_rate",
    "best_win_rate",
    "steps",
    "seconds",
    "seconds_per_game",
    "illegal_moves",
    "no_actions",
    "loss_per_game",
)


@dataclass(frozen=True)
class SeedRow:
    """The figures of one run, or of a fixed agent. Its intervals cover the deals alone.

    Attributes:
        steps: How many it was trained for, if that is known.
        seconds: How long that took.
        seconds_per_game: The time that it played for here. `==` leaves it out.
    """

    folder: str | None
    seed: int | None
    steps: int | None
    win_rate: float
    win_rate_ci: Interval
    mean_score: float
    illegal_moves: int
    mean_score_ci: Interval | None = None
    no_actions: int = 0
    seconds: float | None = None
    seconds_per_game: float | None = field(default=None, compare=False)
    adjusted_win_rate: float | None = None
    adjusted_win_rate_ci: Interval | None = None
    loss_per_game: float | None = None


@dataclass(frozen=True)
class FolderRow:
    """The mean over a folder's seeds. With several, its intervals cover seeds and deals.

    Attributes:
        fixed: Whether it is a fixed agent and not a folder. It then counts as one seed.
        adjusted_win_rate: With a judge, the win rate with the luck of the cards taken out.
    """

    name: str
    seeds: int
    win_rate: float
    win_rate_ci: Interval
    mean_score: float
    sees_all_cards: bool
    per_seed: list[SeedRow]
    fixed: bool = False
    mean_score_ci: Interval | None = None
    adjusted_win_rate: float | None = None
    adjusted_win_rate_ci: Interval | None = None

    @property
    def worst_win_rate(self) -> float:
        return min(seed.win_rate for seed in self.per_seed)

    @property
    def best_win_rate(self) -> float:
        return max(seed.win_rate for seed in self.per_seed)

    @property
    def steps(self) -> float | None:
        """The mean length of its seeds' training."""
        return _mean([seed.steps for seed in self.per_seed])

    @property
    def seconds(self) -> float | None:
        """The mean time of its seeds' training."""
        return _mean([seed.seconds for seed in self.per_seed])

    @property
    def seconds_per_game(self) -> float | None:
        return _mean([seed.seconds_per_game for seed in self.per_seed])

    @property
    def loss_per_game(self) -> float | None:
        """With a judge, the mean win chance that a game's moves gave away."""
        return _mean([seed.loss_per_game for seed in self.per_seed])

    @property
    def illegal_moves(self) -> int:
        return sum(seed.illegal_moves for seed in self.per_seed)

    @property
    def no_actions(self) -> int:
        return sum(seed.no_actions for seed in self.per_seed)

    def to_dict(self) -> dict[str, Any]:
        """The fields, and the figures that come from the seeds."""
        return asdict(self) | {name: getattr(self, name) for name in _FROM_SEEDS}


def _mean(figures: list[float | None]) -> float | None:
    """None unless all are known."""
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if len(known) == len(figures) else None


@dataclass(frozen=True)
class Difference:
    """The win rate of `name`, less that of `other`, paired by deal.

    Attributes:
        covers_seeds: Whether its interval covers the spread between seeds. It does if both have
            several seeds, or if one has and the other is a fixed agent.
        adjusted_difference: With a judge, the difference with the luck of the cards taken out.
    """

    name: str
    other: str
    difference: float
    difference_ci: Interval
    covers_seeds: bool
    adjusted_difference: float | None = None
    adjusted_difference_ci: Interval | None = None


@dataclass(frozen=True, repr=False)
class Comparison(Summary):
    """What `compare` found. `print` it for people, or take `to_dict()` or `rows()` for programs.

    Attributes:
        results: A `FolderRow` for each folder or fixed agent, in the order given.
        differences: One for each pair of those, with the higher win rate first.
        notes: What a reader of the figures should know.
        curves: For each folder that has them, the validations of each seed.
        report: The `Report` of every single run, named by its folder, of the fixed agents, and of
            `random`.
    """

    results: list[FolderRow]
    differences: list[Difference]
    notes: list[str]
    curves: dict[str, list[Curve]] = field(compare=False)
    report: Report = field(compare=False)

    @property
    def title(self) -> str:
        return titled(self.report.game, self.report.deals, self.report.rules)

    @property
    def ceiling(self) -> Ceiling | None:
        """What a solver that sees all cards wins, if it was asked."""
        return self.report.ceiling

    def rates(self) -> list[tuple[str, float, Interval]]:
        return [
            (labelled(row.name, row.sees_all_cards), row.win_rate, row.win_rate_ci)
            for row in self.results
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        report = self.report.to_dict()
        return {
            "format": COMPARISON_FORMAT,
            **{key: report[key] for key in ("version", "game", "deals", "rules", "seed", "judge")},
            "games": len(self.report.items),
            "notes": self.notes,
            "results": [row.to_dict() for row in self.results],
            "differences": [asdict(pair) for pair in self.differences],
            "random": report["results"][-1],
            "ceiling": report["ceiling"],
        }

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each run and fixed agent, for `pandas`. `report.rows()` has each game."""
        return [
            {"name": row.name, **asdict(seed), "sees_all_cards": row.sees_all_cards}
            for row in self.results
            for seed in row.per_seed
        ]

    def tables(self) -> list[Columns]:
        rows = self.results
        wins = {
            "seeds": ["-" if row.fixed else str(row.seeds) for row in rows],
            "wins": [with_interval(row.win_rate, row.win_rate_ci) for row in rows],
            "worst seed": [_of_several(row, row.worst_win_rate) for row in rows],
            "best seed": [_of_several(row, row.best_win_rate) for row in rows],
        }
        judged = {
            "adjusted wins": [
                with_interval(row.adjusted_win_rate, row.adjusted_win_rate_ci) for row in rows
            ],
        }
        play = {
            "mean score": [cells.score(row.mean_score, row.mean_score_ci) for row in rows],
            "ms a game": [cells.milliseconds(row.seconds_per_game) for row in rows],
            "training steps": [cells.count(row.steps) for row in rows],
            "training seconds": [cells.duration(row.seconds) for row in rows],
        }
        faults = {}
        if any(row.illegal_moves or row.no_actions for row in rows):
            faults["illegal moves"] = [cells.count(row.illegal_moves) for row in rows]
            faults["no actions"] = [cells.count(row.no_actions) for row in rows]
        tables = self.by_agent(wins, judged, play, faults)
        return [*tables, self._table_of_differences()] if self.differences else tables

    def _table_of_differences(self) -> Columns:
        pairs = self.differences
        table = {
            "difference": [f"{pair.name} - {pair.other}" for pair in pairs],
            "points": [with_interval(pair.difference, pair.difference_ci, "+") for pair in pairs],
        }
        if any(pair.adjusted_difference_ci for pair in pairs):
            table["adjusted points"] = [
                with_interval(pair.adjusted_difference, pair.adjusted_difference_ci, "+")
                for pair in pairs
            ]
        if single := {row.name for row in self.results if row.seeds == 1 and not row.fixed}:
            table["covers seeds"] = [_covers_seeds(pair, single) for pair in pairs]
        return table

    def footnotes(self) -> list[str]:
        random = self.report.results[-1]
        games = f"{len(self.report.items):,} games"
        if any(row.seeds > 1 for row in self.results):
            sample = f"{games} a seed; 95% intervals over seeds and deals"
        else:
            sample = f"{games} each; 95% intervals over deals"
        return [
            signed(sample, self.report.version),
            f"Random wins {with_interval(random.win_rate, random.win_rate_ci)}.",
            *str(self.ceiling or "").splitlines(),
            *self.notes,
        ]


def _covers_seeds(pair: Difference, single_runs: set[str]) -> str:
    if pair.covers_seeds:
        return "yes"
    return "no" if single_runs & {pair.name, pair.other} else "-"


def _of_several(row: FolderRow, rate: float) -> str:
    return cells.percent(rate if row.seeds > 1 else None)
