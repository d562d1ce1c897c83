"""`benchmark`: one score over the eight games, by the protocol of docs/benchmark.md."""

import csv
import inspect
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.evaluation.agents import (
    game_of,
    is_agent_name,
    make_agents,
    name_entries,
    read_runs,
)
from solitaire_agents.evaluation.evaluate import compare
from solitaire_agents.evaluation.report import Columns, Comparison, Tables, labelled
from solitaire_agents.evaluation.statistics import (
    Interval,
    interquartile_mean,
    resampled_rates,
    with_interval,
)
from solitaire_agents.loading.adapters import imported, names_an_import
from solitaire_agents.loading.catalogue import agent_names
from solitaire_agents.players.agent import check_seed
from solitaire_env import __version__, load_game
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_choice, check_integer

NAME = "benchmark-v1"
BENCHMARK_FORMAT = 1
MAX_DEALS = 10_000  # all that a suite has

_RESAMPLES = 10_000


class Task(NamedTuple):
    """A game's deals, and the win rates that its normalized score calls 0 and 1."""

    suite: str
    random: float
    best: float

    def normalized(self, win_rates: Any) -> Any:
        return (win_rates - self.random) / (self.best - self.random)


def tasks() -> dict[str, Task]:
    lines = files("solitaire_env.seeds").joinpath(f"{NAME}.csv").read_text("utf-8").splitlines()
    return {
        row["game"]: Task(row["suite"], float(row["random"]), float(row["best"]))
        for row in csv.DictReader(lines)
    }


@dataclass(frozen=True)
class Score:
    """An entry's interquartile mean of normalized scores, over all games and seeds.

    Attributes:
        score_ci: A 95% bootstrap interval, over both the seeds and the deals of each game.
        games: For each game, `win_rate` and `normalized`, each with its interval under `_ci`.
    """

    name: str
    score: float
    score_ci: Interval
    seeds: int
    sees_all_cards: bool
    games: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Benchmark(Tables):
    """What `benchmark` found. `print` it for people, or take `to_dict()` for programs.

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
        check_choice("name", name, [row.name for row in self.results])
        rates = {game: _wins(each, name).mean(axis=1) for game, each in self.comparisons.items()}
        return _normalized(rates)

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
            "results": [asdict(row) for row in self.results],
        }

    def tables(self) -> list[Columns]:
        """A table for each game, and last that of the scores."""
        names = [labelled(row.name, row.sees_all_cards) for row in self.results]
        tables = []
        for game in self.comparisons:
            rows = [row.games[game] for row in self.results]
            wins = [with_interval(row["win_rate"], row["win_rate_ci"]) for row in rows]
            normalized = [score_text(row["normalized"], row["normalized_ci"]) for row in rows]
            tables.append({load_game(game).title: names, "wins": wins, "normalized": normalized})
        seeds = [str(row.seeds) for row in self.results]
        scores = [score_text(row.score, row.score_ci) for row in self.results]
        return [*tables, {"Overall": names, "seeds": seeds, "score": scores}]

    def footnotes(self) -> list[str]:
        """The lines under the tables."""
        return [
            f"{self.deals:,} deals a game; 95% intervals; solitaire-env {self.version}.",
            "Normalized, random is 0 and best is 1. The score is their interquartile mean.",
            *self.notes,
        ]


def score_text(score: float, interval: Interval) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(score, *interval)


def benchmark(
    agents: Any,
    deals: int = 1000,
    *,
    games: Iterable[str] | None = None,
    obs: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> Benchmark:
    """Score agents in all eight games, under the default rules, and sum each up in one number.

    Args:
        agents: A list, or a dict that names its entries. Each is what `compare` takes, with
            `{game}` in a path; or a function of exactly one parameter, which is given a game's
            name and returns that.
        deals: How many to play in each game, at most 10,000.
        games: Short names, for a subset of the games.
        obs: The encoding for a function of an observation and its mask.
        seed: For the agents' random choices and the bootstrap.
        jobs: As for `evaluate`.
        ray: As for `evaluate`.
        progress: As for `evaluate`.

    Raises:
        ValueError: An entry has no agent for one of the games. Nothing has been played by then.

    Examples:
        >>> result = benchmark({"mine": "greedy"}, 100, games=["pyramid", "golf"])
        >>> result.scores("mine").shape
        (1, 2)
    """
    deals = check_integer("deals", deals, 1, MAX_DEALS)
    seed = check_seed(seed)
    chosen = _chosen_tasks(games)
    entries = name_entries(agents)
    players = {game: dict[str, Any]() for game in chosen}
    for name, entry in entries.items():
        seeds = {}
        for game in chosen:
            try:
                players[game][name] = _entry_for(entry, game)
                seeds[game] = _count_seeds(name, players[game][name], game, obs)
            except (ValueError, OSError) as error:
                raise ValueError(f"{name} cannot play {game}: {error}") from error
        if len(set(seeds.values())) > 1:
            counts = ", ".join(f"{count} in {game}" for game, count in seeds.items())
            raise ValueError(f"{name} needs as many seeds in every game, and has {counts}")

    options: dict[str, Any] = {"seed": seed, "jobs": jobs, "ray": ray, "progress": progress}
    if obs is not None:
        options["obs"] = obs
    comparisons = {}
    for game, task in chosen.items():
        rules = load_game(game).variant()
        comparisons[game] = compare(
            players[game], deals, game=game, suite=task.suite, ceiling=False, **options, **rules
        )
    results = [_score(name, comparisons, seed) for name in entries]
    return Benchmark(results, deals, seed, __version__, comparisons)


def _chosen_tasks(games: Iterable[str] | None) -> dict[str, Task]:
    every = tasks()
    if games is None:
        return every
    names = [load_game(game).name for game in ([games] if isinstance(games, str) else games)]
    if not names or len(set(names)) < len(names):
        raise ValueError("games must name at least one game, and none twice")
    return {name: every[check_choice("a game of the benchmark", name, every)] for name in names}


def _entry_for(entry: Any, game: str) -> Any:
    """What `compare` is to be given in one game."""
    named = imported(entry) if names_an_import(entry) else entry
    if _takes_only_a_game(named):
        return named(game)
    if not isinstance(entry, str | Path) or names_an_import(entry) or is_agent_name(entry, game):
        return entry
    if "{game}" not in str(entry):
        raise ValueError(
            f"it is not one of the agents {', '.join(agent_names(game))} and best, and a path"
            " needs {game} in it, as in runs/{game}-ppo"
        )
    return str(entry).replace("{game}", game)


def _takes_only_a_game(entry: Any) -> bool:
    if hasattr(entry, "predict") or hasattr(entry, "act"):
        return False
    with suppress(TypeError, ValueError):  # it cannot be called, or has no signature
        return len(inspect.signature(entry).parameters) == 1
    return False


def _count_seeds(name: str, entry: Any, game: str, obs: str | None) -> int:
    """Make its agents as `compare` will, so that a mistake shows before anything is played."""
    runs = read_runs({name: entry})
    game_of({name: entry}, runs, game)
    seeds = [run.folder for run in runs[name]] if runs else [entry]
    played = load_game(game)
    make_agents(seeds, None, played, obs, dict(played.variant()))
    return len(seeds)


def _wins(comparison: Comparison, name: str) -> Array:
    """`[seeds, deals]`, true for each game that was won."""
    [row] = [row for row in comparison.results if row.name == name]
    return comparison.report.table().of([seed.agent for seed in row.per_seed], "won")


def _normalized(rates: dict[str, Array]) -> Array:
    """Each game's win rates, normalized and stacked along a new last axis."""
    every = tasks()
    return np.stack([every[game].normalized(each) for game, each in rates.items()], axis=-1)


def _score(name: str, comparisons: dict[str, Comparison], seed: int) -> Score:
    rng = np.random.default_rng(seed)
    wins = {game: _wins(comparison, name) for game, comparison in comparisons.items()}
    scores = _normalized({game: won.mean(axis=1) for game, won in wins.items()})
    resampled = _normalized({g: resampled_rates(won, _RESAMPLES, rng) for g, won in wins.items()})
    low, high = np.percentile(interquartile_mean(resampled), [2.5, 97.5]).tolist()

    games = {}
    sees_all_cards = False
    for game, comparison in comparisons.items():
        [row] = [row for row in comparison.results if row.name == name]
        task = tasks()[game]
        sees_all_cards |= row.sees_all_cards
        games[game] = {
            "win_rate": row.win_rate,
            "win_rate_ci": row.win_rate_ci,
            "normalized": task.normalized(row.win_rate),
            "normalized_ci": tuple(map(task.normalized, row.win_rate_ci)),
        }
    score = float(interquartile_mean(scores))
    return Score(name, score, (low, high), len(scores), sees_all_cards, games)
