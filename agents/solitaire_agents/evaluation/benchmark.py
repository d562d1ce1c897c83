"""The constants of the benchmark, and its result. `run_benchmark.py` plays it."""

import csv
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.resources import files
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.evaluation.agents import DEFAULT_RULES
from solitaire_agents.evaluation.report import (
    Columns,
    Comparison,
    Tables,
    cell_text,
    filled,
    labelled,
)
from solitaire_agents.evaluation.statistics import (
    Interval,
    interquartile_mean,
    mean_text,
    score_interval,
    with_interval,
)
from solitaire_agents.evaluation.table import Row, distinct
from solitaire_env import load_game
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_choice

NAME = "benchmark-v1"
BENCHMARK_FORMAT = 1

_DISCARDED = "playable discarded"


class Task(NamedTuple):
    """A game's deals, and the win rates that its normalized score calls 0 and 1."""

    suite: str
    random: float
    best: float

    def normalized(self, win_rate: float) -> float:
        return (win_rate - self.random) / (self.best - self.random)


@cache
def tasks() -> dict[str, Task]:
    """The benchmark's games, by their short names."""
    lines = files("solitaire_env.seeds").joinpath(f"{NAME}.csv").read_text("utf-8").splitlines()
    return {
        row["game"]: Task(row["suite"], float(row["random"]), float(row["best"]))
        for row in csv.DictReader(lines)
    }


@dataclass(frozen=True)
class Score:
    """An entry's interquartile mean of normalized scores, over all games and seeds.

    Attributes:
        score_ci: A 95% interval, over both the seeds and the deals of each game.
        games: For each game, `win_rate` and `normalized`, each with its interval under `_ci`, and
            that game's own `obs`, `steps`, `trained_under` and `discard_rate`.
        obs: The encoding that it reads, or that the network of its search reads.
        steps: Of training, as a mean over the games and seeds. None if any is unknown.
        trained_under: "default rules", or the others, as in "klondike: draw=1". None if unknown.
        discard_rate: How often it passed up a card that fit, as a mean over the games that give
            that choice. None if none does.
    """

    name: str
    score: float
    score_ci: Interval
    seeds: int
    sees_all_cards: bool
    games: dict[str, dict[str, Any]]
    obs: str | None = None
    steps: float | None = None
    trained_under: str | None = None
    discard_rate: float | None = None

    @classmethod
    def of(cls, name: str, comparisons: dict[str, Comparison]) -> "Score":
        """The score of the entry with this name, from a comparison in each game."""
        every = tasks()
        rows = _rows_of(name, comparisons)
        won = [
            comparisons[game].report.table().of([seed.agent for seed in row.per_seed], "won")
            for game, row in rows.items()
        ]
        zeros = np.array([every[game].random for game in rows])
        ones = np.array([every[game].best for game in rows])
        scores = _normalized_scores(rows)
        steps = [row.steps for row in rows.values() if row.steps is not None]
        discards = [row.discard_rate for row in rows.values() if row.discard_rate is not None]
        return cls(
            name=name,
            score=interquartile_mean(scores),
            score_ci=score_interval(np.array(won), zeros, ones),
            seeds=len(scores),
            sees_all_cards=any(row.sees_all_cards for row in rows.values()),
            games={game: _figures(row, every[game]) for game, row in rows.items()},
            obs=distinct(seed.obs for row in rows.values() for seed in row.per_seed),
            steps=fmean(steps) if len(steps) == len(rows) else None,
            trained_under=_trained_under(rows),
            discard_rate=fmean(discards) if discards else None,
        )

    @property
    def steps_text(self) -> str:
        """The training steps of a game, as a range if the games differ by over a tenth."""
        if self.steps is None:
            return "-"
        steps = [game["steps"] for game in self.games.values()]
        if max(steps) > 1.1 * min(steps):
            return f"{min(steps):,.0f} to {max(steps):,.0f}"
        return f"{self.steps:,.0f}"

    @property
    def description(self) -> str:
        """Its encoding, its seeds, and what is known of its training, for a plot's legend."""
        parts = [self.obs, "1 seed" if self.seeds == 1 else f"{self.seeds} seeds"]
        if self.steps is not None:
            parts.append(f"{self.steps_text} steps")
        if self.trained_under:
            parts.append(f"trained under {self.trained_under}")
        return ", ".join(filter(None, parts))


def _rows_of(name: str, comparisons: dict[str, Comparison]) -> dict[str, Row]:
    """An entry's row in each game."""
    return {
        game: next(row for row in comparison.results if row.name == name)
        for game, comparison in comparisons.items()
    }


def _normalized_scores(rows: dict[str, Row]) -> Array:
    """`[seeds, games]`."""
    every = tasks()
    by_game = [
        [every[game].normalized(seed.win_rate) for seed in row.per_seed]
        for game, row in rows.items()
    ]
    return np.array(by_game).T


def _figures(row: Row, task: Task) -> dict[str, Any]:
    return {
        "win_rate": row.win_rate,
        "win_rate_ci": row.win_rate_ci,
        "normalized": task.normalized(row.win_rate),
        "normalized_ci": tuple(map(task.normalized, row.win_rate_ci)),
        "obs": row.obs,
        "steps": row.steps,
        "trained_under": row.trained_under,
        "discard_rate": row.discard_rate,
    }


def _trained_under(rows: dict[str, Row]) -> str | None:
    rules = {game: row.trained_under for game, row in rows.items()}
    others = {game: text for game, text in rules.items() if text not in (None, DEFAULT_RULES)}
    if others:
        return "; ".join(f"{game}: {text}" for game, text in others.items())
    return None if None in rules.values() else DEFAULT_RULES


@dataclass(frozen=True)
class Benchmark(Tables):
    """What `benchmark` found. `print` it for people, or take `to_dict()` or `rows()` for programs.

    Attributes:
        results: A `Score` for each entry, in the order given.
        comparisons: Each game's `Comparison`, which has every other figure.
    """

    results: list[Score]
    deals: int
    seed: int
    version: str
    comparisons: dict[str, Comparison] = field(repr=False)

    @property
    def title(self) -> str:
        """The benchmark's name, and the games if they are not all of its own."""
        if self.comparisons.keys() == tasks().keys():
            return f"{NAME}, all {len(self.comparisons)} games"
        return f"{NAME}, only {', '.join(self.comparisons)}"

    @property
    def notes(self) -> list[str]:
        """What a reader should know. A note that holds for only some games names them."""
        games_of: dict[str, list[str]] = {}
        for game, comparison in self.comparisons.items():
            for note in comparison.notes:
                games_of.setdefault(note, []).append(game)
        return [
            note if len(games) == len(self.comparisons) else f"{', '.join(games)}: {note}"
            for note, games in games_of.items()
        ]

    def scores(self, name: str) -> Array:
        """An entry's normalized scores as `[seeds, games]`, which is how rliable takes them."""
        check_choice("name", name, [score.name for score in self.results])
        return _normalized_scores(_rows_of(name, self.comparisons))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format": BENCHMARK_FORMAT,
            "version": self.version,
            "benchmark": NAME,
            "games": list(self.comparisons),
            "deals": self.deals,
            "seed": self.seed,
            "notes": self.notes,
            "results": [asdict(score) for score in self.results],
        }

    def rows(self) -> list[dict[str, Any]]:
        """A dict of plain values for each entry, game and seed, as `pandas.DataFrame` takes them.

        The keys are `name`, `game`, `seed`, `deals`, `wins`, `win_rate`, `normalized`,
        `discard_rate`, `seconds_per_game`, `obs`, `steps`, `trained_under` and `sees_all_cards`.
        A seed that has no number of its own gets its index in the entry.
        """
        every = tasks()
        return [
            {
                "name": score.name,
                "game": game,
                "seed": index if seed.seed is None else seed.seed,
                "deals": seed.games,
                "wins": seed.wins,
                "win_rate": seed.win_rate,
                "normalized": every[game].normalized(seed.win_rate),
                "discard_rate": seed.discard_rate,
                "seconds_per_game": seed.seconds_per_game,
                "obs": seed.obs,
                "steps": seed.steps,
                "trained_under": seed.trained_under,
                "sees_all_cards": seed.sees_all_cards,
            }
            for score in self.results
            for game, row in _rows_of(score.name, self.comparisons).items()
            for index, seed in enumerate(row.per_seed)
        ]

    def columns(self) -> Columns:
        """The table for a paper, as text under headings. `pandas.DataFrame` takes it.

        It has a row for each entry, with its score, how it was made, and its wins in each game.
        """
        wins = {load_game(game).title: self._in_game(game)["wins"] for game in self.comparisons}
        return {"agent": self._names(), **self._overall(), **self._training(), **wins}

    def tables(self) -> list[Columns]:
        """A table for each game, one of how the entries were made, and last that of the scores."""
        parts = [(load_game(game).title, self._in_game(game)) for game in self.comparisons]
        parts += [("Entries", self._training()), ("Overall", self._overall())]
        return [{heading: self._names()} | filled(columns) for heading, columns in parts]

    def footnotes(self) -> list[str]:
        """The lines under the tables."""
        return [
            f"{self.deals:,} deals a game; 95% intervals; solitaire-env {self.version}.",
            "Normalized, random is 0 and best is 1. The score is their interquartile mean.",
            *self.notes,
        ]

    def _names(self) -> list[str]:
        return [labelled(score.name, score.sees_all_cards) for score in self.results]

    def _in_game(self, game: str) -> Columns:
        figures = [score.games[game] for score in self.results]
        rows = self.comparisons[game].results
        return {
            "wins": [with_interval(row.win_rate, row.win_rate_ci) for row in rows],
            "normalized": [mean_text(f["normalized"], f["normalized_ci"], 3) for f in figures],
            _DISCARDED: [cell_text(row.discard_rate, ".1%") for row in rows],
        }

    def _training(self) -> Columns:
        return {
            "encoding": [score.obs or "unknown" for score in self.results],
            "training steps": [score.steps_text for score in self.results],
            "trained under": [score.trained_under or "-" for score in self.results],
        }

    def _overall(self) -> Columns:
        return {
            "seeds": [str(score.seeds) for score in self.results],
            "score": [mean_text(score.score, score.score_ci, 3) for score in self.results],
            _DISCARDED: [cell_text(score.discard_rate, ".1%") for score in self.results],
        }
