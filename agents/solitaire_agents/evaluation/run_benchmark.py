"""`benchmark`: play every entry in the eight games, by the benchmark's protocol."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from solitaire_agents.evaluation.agents import count_trained_on
from solitaire_agents.evaluation.benchmark import Benchmark, Score, Task, tasks
from solitaire_agents.evaluation.entries import (
    ComparedEntry,
    check_seed_list,
    name_entries,
    read_entry,
)
from solitaire_agents.evaluation.evaluate import compare_entries
from solitaire_agents.loading.adapters import (
    as_agent,
    imported_agent,
    is_seed_list,
    made_for,
    names_an_import,
)
from solitaire_agents.loading.onnx import NoEncodingError
from solitaire_agents.players.agent import Agent, check_seed
from solitaire_env import __version__, load_game, load_suite
from solitaire_env.authoring import Array, Game
from solitaire_env.utils.errors import check_choice, check_integer

SUITE_SIZE = 10_000

_PROTOCOL_OBS = "tokens"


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
        agents: A list, or a dict that names its entries. Each is what `compare` takes, a list of
            seeds included, and `{game}` in a path stands for the game's short name. A function of
            one parameter, or whose others after `game` have defaults, is given that name, and
            returns the entry or the seed.
        deals: How many to play in each game, at most 10,000.
        games: Short names, for a subset of the games.
        obs: The encoding for a function or an ONNX file that names none. By default, `tokens`.
        seed: For the agents' random choices.
        jobs: As for `evaluate`.
        ray: As for `evaluate`.
        progress: As for `evaluate`.

    Returns:
        A `Benchmark`, with a `Score` for each entry.

    Raises:
        ValueError: An entry has no agent for one of the games, or was trained on some of the deals.
            Nothing has been played by then.

    Examples:
        >>> result = benchmark({"mine": "greedy"}, 100, games=["pyramid", "golf"])
        >>> result.scores("mine").shape
        (1, 2)
    """
    deals = check_integer("deals", deals, 1, SUITE_SIZE)
    seed = check_seed(seed)
    chosen = _chosen_tasks(games)
    if obs is not None:
        for game in chosen:
            check_choice("obs", obs, load_game(game).encodings)
    named = name_entries(agents)
    items = {game: load_suite(task.suite).deals[:deals] for game, task in chosen.items()}
    entries = {name: _in_each_game(name, given, items, obs) for name, given in named.items()}

    options: dict[str, Any] = {"seed": seed, "jobs": jobs, "ray": ray, "progress": progress}
    comparisons = {}
    for game, task in chosen.items():
        # The agents are made again here, so that only one game's networks are in memory.
        players = {name: _with_agents(entries[name][game], game, obs) for name in named}
        rules = load_game(game).variant()
        comparisons[game] = compare_entries(
            players, game, deals, suite=task.suite, ceiling=False, **options, **rules
        )
    results = [Score.of(name, comparisons) for name in named]
    return Benchmark(results, deals, seed, __version__, comparisons)


def _chosen_tasks(games: Iterable[str] | None) -> dict[str, Task]:
    every = tasks()
    if games is None:
        return every
    names = [load_game(game).name for game in ([games] if isinstance(games, str) else games)]
    if not names or len(set(names)) < len(names):
        raise ValueError("games must name at least one game, and none twice")
    return {name: every[check_choice("a game of the benchmark", name, every)] for name in names}


def _in_each_game(
    name: str, given: Any, deals: dict[str, Array], obs: str | None
) -> dict[str, ComparedEntry]:
    """An entry's seeds in each game of `deals`, all checked before anything is played."""
    if is_seed_list(given):
        check_seed_list(name, given)
    entries = {}
    for game, items in deals.items():
        try:
            entries[game] = read_entry(name, _for_game(given, game), game)
            seeds = _with_agents(entries[game], game, obs).seeds
        except (ValueError, OSError) as error:
            raise ValueError(f"{name} cannot play {game}: {error}") from error
        for seed in seeds:
            if shared := count_trained_on(seed.agent, items):
                raise ValueError(
                    f"{seed.label} was trained on {shared:,} of the benchmark's {len(items):,}"
                    f" deals of {game}, so {name} gets no score: train on the environment's own"
                    " deals, or use evaluate, which says so in its report"
                )
    if len({len(entry.seeds) for entry in entries.values()}) > 1:
        counts = ", ".join(f"{len(entry.seeds)} in {game}" for game, entry in entries.items())
        raise ValueError(f"{name} needs as many seeds in every game, and has {counts}")
    return entries


def _for_game(given: Any, game: str) -> Any:
    """What `compare` would be given in one game."""
    if is_seed_list(given):
        return [_for_game(each, game) for each in given]
    return imported_agent(given, game) if names_an_import(given) else made_for(given, game)


def _with_agents(entry: ComparedEntry, game: str, obs: str | None) -> ComparedEntry:
    """The entry with an `Agent` for each seed."""
    for run in entry.runs:
        if run.game != game:
            raise ValueError(
                f"{run.folder} was trained on {run.game}, so the path needs {{game}} in it, as in"
                " runs/{game}-ppo"
            )
    played = load_game(game)
    seeds = [seed._replace(agent=_agent(seed.agent, played, obs)) for seed in entry.seeds]
    return entry._replace(seeds=seeds)


def _agent(policy: Any, game: Game, obs: str | None) -> Agent:
    """An agent keeps the encoding that it names. Any other gets `obs`, or else the protocol's."""
    if not isinstance(policy, str | Path):
        return as_agent(policy, game, obs or _PROTOCOL_OBS)
    try:
        return as_agent(policy, game, obs, **game.variant())
    except NoEncodingError:
        return as_agent(policy, game, _PROTOCOL_OBS, **game.variant())
