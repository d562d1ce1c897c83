"""`evaluate` and `compare`: play a table of agents by seeds by deals, and report on it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import Any

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.chat.transcripts import check_transcript_files
from solitaire_agents.evaluation.agents import (
    encoding_of,
    free_name,
    make_agents,
    trained_under,
    training_steps,
)
from solitaire_agents.evaluation.deals import clusters_of, deals_to_play, first_state, verdicts_of
from solitaire_agents.evaluation.entries import (
    ComparedEntry,
    Seed,
    game_of,
    name_entries,
    read_entries,
)
from solitaire_agents.evaluation.judged import Judging, judge_for
from solitaire_agents.evaluation.notes import (
    notes_on_agent,
    notes_on_deals,
    notes_on_entry,
    notes_on_forfeits,
    notes_on_seeds,
)
from solitaire_agents.evaluation.play import play_deals
from solitaire_agents.evaluation.report import Comparison, Report
from solitaire_agents.evaluation.table import Ceiling, Row, Table, over_seeds
from solitaire_agents.players.agent import check_seed
from solitaire_agents.players.baselines import Random
from solitaire_agents.utils.terminal import progress_bar
from solitaire_agents.utils.workers import Workers
from solitaire_env import __version__, load_game
from solitaire_env.authoring import Game
from solitaire_env.engine.settings import Settings
from solitaire_env.solver.solving import solver_for
from solitaire_env.states.starts import check_starts


def evaluate(
    agent: Any,
    game: str,
    deals: int | Iterable[Any] | None = None,
    *,
    baseline: Any = None,
    suite: str | None = None,
    seed: int = 0,
    ceiling: bool | None = None,
    judge: Any = None,
    jobs: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    **keywords: Any,
) -> Report:
    """Score agents beside `random`, all on the same deals.

    Args:
        agent: A name, the path of a run or of an ONNX file, `package.module:name`, an `Agent`, a
            Stable-Baselines3 model, or a function of one observation and its mask. Or a list of
            those, or a dict that names them.
        game: A short name or an id.
        deals: How many deals to play from deal 0 (10,000 by default), or deal numbers, decks or
            `State`s to start from. A deal may be repeated: the intervals allow for that.
        baseline: One of the agents or its name, to measure the others against. Any other agent
            is played as well.
        suite: A benchmark suite's name. A number for `deals` then takes its first deals.
        seed: For the agents' random choices. One seed gives one result, however many jobs run.
        ceiling: Whether to solve deals that no suite covers. By default, only if that is quick.
        judge: An agent that gives win chances, its name or its run. The rows then have the chance
            that the moves gave away, and if it has a value network, win rates with the luck of the
            cards taken out.
        jobs: The number of processes, or of Ray tasks at a time.
        ray: The address of a running Ray cluster.
        progress: Show a bar if standard error is a terminal.
        **keywords: The environment's, the game's own included. They replace those of a suite,
            and those that a trained agent stores.

    Returns:
        A `Report`, with a row for each agent and `random` last.

    Examples:
        >>> report = evaluate({"a": "greedy", "b": "value"}, "pyramid", 100, baseline="a")
        >>> [row.agent for row in report.results], report.results[1].over_baseline > 0
        (['a', 'b', 'random'], True)
    """
    definition = load_game(game)
    seed = check_seed(seed)
    workers = Workers(jobs, ray)
    if ceiling not in (None, True, False):
        raise ValueError(f"ceiling must be True, False or None, not {ceiling!r}")
    keywords = _checked_keywords(definition, keywords)

    # Settle which deals are played, by whom, and under which rules.
    deal_set = deals_to_play(definition, deals, suite)
    given_rules = {
        key: keywords[key] for key in definition.keywords if keywords.get(key) is not None
    }
    fixed_rules = deal_set.rules | given_rules
    obs = keywords.get("obs")
    agents, variant, baseline = make_agents(agent, baseline, definition, obs, fixed_rules)
    if deals is None and any(isinstance(each, ChatAgent) for each in agents.values()):
        raise ValueError("say how many deals a language model plays, since each move is a request")
    check_transcript_files(agents.values())
    if first_state(deal_set.items):
        check_starts(deal_set.items, definition, **variant)
    if judge is not None:
        judge = judge_for(judge, definition, variant)

    # Each agent plays every deal.
    games = {}
    seconds = {}
    notes = list[str]()
    for name, player in agents.items():
        asked = {} if type(player) is Random else keywords  # `random` plays alike in every report
        settings = {**player.keywords, **asked, **variant, "winnable_only": False}
        notes += notes_on_agent(name, player, settings, fixed_rules, deal_set.items)
        under_rules = player.under(**variant)
        under_rules.name = name  # so that an error calls it what the report does
        with progress_bar(name, len(deal_set.items), progress) as bar:
            games[name], seconds[name] = play_deals(
                under_rules, deal_set.items, settings, seed, workers, bar.advance
            )

    judgement = None
    if judge is not None:
        judgement = Judging(judge, deal_set, seed, workers, progress).of(agents, games)
        notes += judgement.notes

    # The solver says which of the deals can be won at all.
    verdicts = verdicts_of(definition, deal_set.items, variant, ceiling, workers, progress)

    table = Table(definition, games, verdicts, clusters_of(deal_set.items), judgement)
    rows = [
        replace(
            table.row(name, [name], baseline),
            sees_all_cards=definition.encodings[player.obs].sees_all_cards,
            seconds_per_game=seconds[name] / len(deal_set.items),
            obs=encoding_of(player),
            steps=training_steps(player),
            trained_under=trained_under(player),
        )
        for name, player in agents.items()
    ]
    solver_ceiling = None
    if (verdicts != "").any():
        solver_ceiling = Ceiling.of(verdicts, table.clusters, solver_for(definition).verdict_caveat)
    for row in rows:
        notes += notes_on_forfeits(row, games[row.agent])
    notes += notes_on_deals(definition, deal_set, variant, solver_ceiling, ceiling)
    return Report(
        game=definition.name,
        deals=deal_set.in_words,
        aces=variant.get("aces", "wild"),
        seed=seed,
        results=rows,
        ceiling=solver_ceiling,
        notes=notes,
        items=deal_set.items,
        verdicts=verdicts,
        games=games,
        rules=dict(variant),
        baseline=baseline,
        version=__version__,
        judgement=judgement,
    )


def compare(
    folders: Any,
    deals: int | Iterable[Any] | None = None,
    *,
    game: str | None = None,
    **options: Any,
) -> Comparison:
    """Score training runs and fixed agents on the same deals, and say how far they differ.

    Args:
        folders: A list, or a dict that names its entries. Each is any agent that `evaluate`
            takes, or the seeds of one setting: a folder with a run in each subfolder, a folder of
            files `seed-N.onnx`, or in a dict, a list of agents.
        deals: As for `evaluate`: 10,000 by default.
        game: A short name or an id. It is needed only if no run or `Agent` names the game.
        **options: The other arguments of `evaluate`, such as `suite`, `judge` and `jobs`.

    Returns:
        A `Comparison`, with each entry's mean win rate and the difference of each pair.

    Raises:
        ValueError: The runs are of different games or rules, a folder mixes settings, or a list
            is empty or has an agent twice.

    Examples:
        >>> comparison = compare({"net": "value", "rule": "greedy"}, 200, game="pyramid")
        >>> comparison.differences[0].name
        'net'
    """
    if "baseline" in options:
        raise TypeError("compare takes no baseline: it gives the difference of every pair")
    named = name_entries(folders)
    game = game_of(named, game)
    return compare_entries(read_entries(named, game), game, deals, **options)


def compare_entries(
    entries: dict[str, ComparedEntry], game: str, deals: int | Iterable[Any] | None, **options: Any
) -> Comparison:
    """`compare`, for entries that have been read."""
    # One evaluation plays every seed and every fixed agent, so all results are paired by deal.
    players = {name: entry.seeds[0].agent for name, entry in entries.items() if entry.fixed}
    keys: dict[str, list[str]] = {name: [name] for name in players}
    for name, entry in entries.items():
        if not entry.fixed:
            keys[name] = []
            for seed in entry.seeds:
                keys[name].append(free_name(seed.label, players))
                players[keys[name][-1]] = seed.agent
    report = evaluate(players, game, deals, **options)
    table = report.table()

    by_key = {row.agent: row for row in report.results}
    results = []
    curves = {}
    for name, entry in entries.items():
        pairs = zip(keys[name], entry.seeds, strict=True)
        seeds = [_as_seed(by_key[key], seed) for key, seed in pairs]
        results.append(replace(table.row(name, keys[name]), fixed=entry.fixed, **over_seeds(seeds)))
        if validated := [run.curve for run in entry.runs if run.curve]:
            curves[name] = validated
    ranked = sorted(results, key=lambda row: -row.win_rate)
    notes = list(notes_on_seeds(results))
    for name, entry in entries.items():
        notes += notes_on_entry(name, entry, game)
    return Comparison(
        results=results,
        differences=[table.difference(*pair) for pair in combinations(ranked, 2)],
        notes=[*notes, *report.notes],
        curves=curves,
        report=report,
    )


def _as_seed(row: Row, seed: Seed) -> Row:
    if run := seed.run:
        row = replace(row, folder=str(run.folder), steps=run.steps, seconds=run.seconds)
    return replace(row, seed=seed.number)


def _checked_keywords(game: Game, keywords: dict[str, Any]) -> dict[str, Any]:
    """The environment's keywords, without those that mean nothing in an evaluation."""
    if keywords.get("starts") is not None:
        raise ValueError("evaluate plays each deal once: give these starts as its deals")
    if keywords.get("winnable_only"):
        raise ValueError(
            "evaluate plays the deals that it is given, so it takes no winnable_only: give"
            " winnable deals, such as the suite scorpion-winnable, or read share_of_winnable"
        )
    kept = {key: value for key, value in keywords.items() if key not in ("render_mode", "starts")}
    Settings.checked(game, kept)
    return kept
