"""The table of agents by seeds by deals, and the figures that are read from it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from statistics import fmean
from typing import Any

import numpy as np

from solitaire_agents.evaluation.judged import Judgement
from solitaire_agents.evaluation.statistics import (
    Interval,
    difference_interval,
    mean_interval,
    rate_interval,
    with_interval,
    without_luck,
)
from solitaire_agents.utils.migrations import row_fields
from solitaire_env.authoring import Array, Game

Estimate = tuple[float, Interval] | tuple[None, None]

_OF_RUNS = ("per_seed", "seeds", "fixed", "folder", "seed", "steps", "seconds", "trained_under")


@dataclass(frozen=True)
class Row:
    """The figures of an agent, or their mean over its seeds. One that does not apply is None.

    A name that ends in `_ci` is a 95% interval, over the deals and over the seeds. Only `compare`
    fills `per_seed`, `seeds`, `fixed`, `folder`, `seed` and `seconds`.
    """

    agent: str
    win_rate: float
    win_rate_ci: Interval
    mean_score: float
    mean_score_ci: Interval | None = None
    games: int | None = None
    wins: int | None = None
    over_random: float | None = None
    over_random_ci: Interval | None = None
    over_baseline: float | None = None
    over_baseline_ci: Interval | None = None
    share_of_winnable: float | None = None
    share_of_winnable_ci: Interval | None = None
    mean_moves: float | None = None
    illegal_moves: int = 0
    no_actions: int = 0
    discard_rate: float | None = None
    statistics: dict[str, float | None] = field(default_factory=dict, hash=False)
    sees_all_cards: bool = False
    seconds_per_game: float | None = field(default=None, compare=False)
    adjusted_win_rate: float | None = None
    adjusted_win_rate_ci: Interval | None = None
    adjusted_over_random: float | None = None
    adjusted_over_random_ci: Interval | None = None
    adjusted_over_baseline: float | None = None
    adjusted_over_baseline_ci: Interval | None = None
    loss_per_game: float | None = None
    tokens: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    per_seed: Sequence["Row"] = field(default=(), hash=False)
    seeds: int = 1
    fixed: bool = False  # it is one agent, and neither a folder nor a list of seeds
    folder: str | None = None
    seed: int | None = None
    steps: float | None = None  # of training
    seconds: float | None = None
    trained_under: str | None = None  # such as "draw=1" or "default rules"
    obs: str | None = None  # the encoding that it reads; in a search, that its network reads

    def __setstate__(self, state: dict[str, Any]) -> None:
        seeds = state.get("per_seed")
        vars(self).update((over_seeds(seeds) if seeds else {}) | row_fields(state))

    @property
    def name(self) -> str:
        return self.agent

    @property
    def worst_win_rate(self) -> float:
        return min(row.win_rate for row in self.per_seed or [self])

    @property
    def best_win_rate(self) -> float:
        return max(row.win_rate for row in self.per_seed or [self])

    def to_dict(self, *more: str) -> dict[str, Any]:
        """The figures of its games, each statistic under its own key, and `more` attributes."""
        names = [each.name for each in fields(self) if each.name not in _OF_RUNS]
        figures = {name: getattr(self, name) for name in (*more, *names)}
        statistics = figures.pop("statistics")
        return figures | {key: rate for key, rate in statistics.items() if key not in figures}


def over_seeds(rows: Sequence[Row]) -> dict[str, Any]:
    """The fields of a row that are totals or means of its seeds' own."""
    figures: dict[str, Any] = {"per_seed": rows, "seeds": len(rows)}
    figures["sees_all_cards"] = any(row.sees_all_cards for row in rows)
    for name in ("illegal_moves", "no_actions"):
        figures[name] = sum(getattr(row, name) for row in rows)
    for name in ("steps", "seconds", "seconds_per_game", "loss_per_game"):
        values = [getattr(row, name) for row in rows]
        figures[name] = None if None in values else fmean(values)
    for name in ("obs", "trained_under"):
        figures[name] = distinct(getattr(row, name) for row in rows)
    return figures


def distinct(texts: Iterable[str | None]) -> str | None:
    """The different ones, joined by semicolons. None if there is nothing but None."""
    different = dict.fromkeys(texts)
    return "; ".join(text or "unknown" for text in different) if any(different) else None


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


@dataclass(frozen=True)
class Table:
    """A game for each player on each deal. A player is a fixed agent, or one seed of a setting.

    Each method takes `players`: the names of those whose mean is wanted.
    """

    game: Game
    games: dict[str, Array]  # for each player, a record of each game
    verdicts: Array  # [games]
    clusters: Array | None  # [games]
    judgement: Judgement | None

    def of(self, players: Sequence[str], figure: str) -> Array:
        """One figure of the games, such as "won" or "score", as `[players, games]`."""
        return np.array([self.games[name][figure] for name in players])

    def row(self, name: str, players: Sequence[str], baseline: str | None = None) -> Row:
        """A `Row` called `name`, with the figures of all the games of `players`."""
        won = self.of(players, "won")
        scores = self.of(players, "score")
        estimates = {
            "share_of_winnable": self._share_of_winnable(won),
            "adjusted_win_rate": self._adjusted(players),
        }
        for role, other in (("random", "random"), ("baseline", baseline)):
            if other is not None and other not in players:
                estimates[f"over_{role}"] = self._paired_difference(players, [other])
                estimates[f"adjusted_over_{role}"] = self._adjusted(players, [other])
        figures: dict[str, Any] = {}
        for key, estimate in estimates.items():
            figures[key], figures[f"{key}_ci"] = estimate
        for kind in ("prompt_tokens", "completion_tokens"):
            if all(kind in (self.games[each].dtype.names or ()) for each in players):
                figures[kind] = self._total(players, kind)
        if {"prompt_tokens", "completion_tokens"} <= figures.keys():
            figures["tokens"] = figures["prompt_tokens"] + figures["completion_tokens"]
        if self.judgement:
            figures["loss_per_game"] = float(np.mean([self.judgement.losses[s] for s in players]))
        statistics = {}
        for key, counted in self.game.statistics.items():
            chances = self._total(players, counted.chances)
            statistics[key] = self._total(players, counted.taken) / chances if chances else None
        return Row(
            agent=name,
            games=won.size,
            wins=int(won.sum()),
            win_rate=float(won.mean()),
            win_rate_ci=rate_interval(won, self.clusters),
            mean_score=float(scores.mean()),
            mean_score_ci=mean_interval(scores, self.clusters),
            mean_moves=float(self.of(players, "moves").mean()),
            illegal_moves=self._total(players, "illegal_moves"),
            no_actions=self._total(players, "no_actions"),
            discard_rate=statistics.get("discard_rate"),
            statistics=statistics,
            **figures,
        )

    def difference(self, ahead: Row, behind: Row) -> Difference:
        """The win rate of `ahead` less that of `behind`. Both rows must have `per_seed`."""
        sides = [[seed.agent for seed in row.per_seed] for row in (ahead, behind)]
        trained = [row for row in (ahead, behind) if not row.fixed]
        covers_seeds = bool(trained) and all(row.seeds > 1 for row in trained)
        lead = self._paired_difference(*sides)
        return Difference(ahead.name, behind.name, *lead, covers_seeds, *self._adjusted(*sides))

    def _total(self, players: Sequence[str], count: str) -> int:
        return int(self.of(players, count).sum())

    def _paired_difference(
        self, players: Sequence[str], others: Sequence[str]
    ) -> tuple[float, Interval]:
        won = self.of(players, "won")
        other_won = self.of(others, "won")
        lead = float(np.mean(won.mean(axis=0) - other_won.mean(axis=0)))
        return lead, difference_interval(won, other_won, self.clusters)

    def _adjusted(self, players: Sequence[str], less: Sequence[str] = ()) -> Estimate:
        luck = self.judgement and self.judgement.luck
        if not luck or not luck.cards.keys() >= {*players, *less}:
            return None, None
        return without_luck(self.games, luck, players, less)

    def _share_of_winnable(self, won: Array) -> Estimate:
        winnable = self.verdicts == "winnable"
        return _rate_among(won, winnable, self.clusters) if winnable.any() else (None, None)


def _rate_among(won: Array, chosen: Array, clusters: Array | None) -> tuple[float, Interval]:
    won = won[..., chosen]
    return float(won.mean()), rate_interval(won, None if clusters is None else clusters[chosen])


@dataclass(frozen=True)
class Ceiling:
    """How many of the deals that it tried can be won by a solver that sees all cards."""

    winnable: int
    unwinnable: int
    undecided: int  # its budget ran out
    win_rate: float  # counts only the deals that it won
    win_rate_ci: Interval
    sees_all_cards: bool = True
    caveat: str = ""  # what the game's "unwinnable" takes for granted
    untried: int = 0  # these count in no other figure

    @classmethod
    def of(cls, verdicts: Array, clusters: Array | None = None, caveat: str = "") -> "Ceiling":
        kinds = ("winnable", "unwinnable", "unknown", "")
        won, lost, undecided, untried = (int((verdicts == kind).sum()) for kind in kinds)
        rate = _rate_among(verdicts == "winnable", verdicts != "", clusters)
        return cls(won, lost, undecided, *rate, caveat=caveat if lost else "", untried=untried)

    @property
    def highest_win_rate(self) -> float:
        """The share that is winnable if all the undecided deals are."""
        return (self.winnable + self.undecided) / (self.winnable + self.undecided + self.unwinnable)

    @property
    def is_range(self) -> bool:
        """Whether over 1% are undecided, so that one number would mislead."""
        return 99 * self.undecided > self.winnable + self.unwinnable

    @property
    def rate_text(self) -> str:
        if self.is_range:
            return f"between {self.win_rate:.1%} and {self.highest_win_rate:.1%}"
        bound = "at least " if self.undecided else ""
        return bound + with_interval(self.win_rate, self.win_rate_ci)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"highest_win_rate": self.highest_win_rate}

    def __str__(self) -> str:
        lines = [
            f"Ceiling, by a solver that sees all cards: {self.rate_text}.",
            f"Deals: {self.winnable:,} winnable, {self.unwinnable:,} not,"
            f" {self.undecided:,} undecided.",
            self.untried and f"The other {self.untried:,} are solved if you ask for the ceiling.",
            self.caveat,
        ]
        return "\n".join(str(line) for line in lines if line)
