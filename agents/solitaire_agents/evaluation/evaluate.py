"""`evaluate`: play agents and `random` on the same deals, and compare them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.chat.playing import check_transcript_files
from solitaire_agents.display import progress_bar
from solitaire_agents.evaluation.deals import deals_to_play, states_among
from solitaire_agents.evaluation.judged import Judging, judge_for
from solitaire_agents.evaluation.lineup import line_up
from solitaire_agents.evaluation.notes import (
    notes_on_agent,
    notes_on_ceiling,
    notes_on_deals,
    notes_on_forfeits,
)
from solitaire_agents.evaluation.report import Report
from solitaire_agents.evaluation.rollouts import play_timed
from solitaire_agents.evaluation.verdicts import verdicts_of
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.baselines import Random
from solitaire_agents.players.seeding import check_seed
from solitaire_agents.workers import Workers
from solitaire_env import load_game
from solitaire_env.authoring import Game, Variant
from solitaire_env.engine.keywords import Settings
from solitaire_env.records.starts import check_starts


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
        agent: A name, a run's path, `package.module:name`, an `Agent`, a Stable-Baselines3 model,
            or a function of one observation and its mask. Or a list of those, or a dict that
            names them.
        game: A short name or an id.
        deals: How many deals to play from deal 0 (10,000 by default), or deal numbers, decks or
            `State`s to start from. A deal may be repeated: the intervals allow for that.
        baseline: One of the agents or its name, to measure the others against. Any other agent
            is played as well.
        suite: A benchmark suite's name. A number for `deals` then takes its first deals.
        seed: For the agents' random choices. One seed gives one result, however many jobs run.
        ceiling: Whether to solve deals that no suite covers. By default, only if that is quick.
        judge: An agent with a value network, its name or its run. The rows then have win rates
            with the luck of the cards taken out, and the win chance that the moves gave away.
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
    played = load_game(game)
    seed = check_seed(seed)
    workers = Workers(jobs, ray)
    keywords = _checked_keywords(played, keywords)

    # Settle which deals are played, by whom, and under which rules.
    chosen = deals_to_play(played, deals, suite)
    fixed_rules = chosen.rules | _rules_among(played, keywords)
    agents, variant, baseline = line_up(agent, baseline, played, keywords.get("obs"), fixed_rules)
    if deals is None and any(isinstance(each, ChatAgent) for each in agents.values()):
        raise ValueError("say how many deals a language model plays, since each move is a request")
    check_transcript_files(agents.values())
    if states_among(chosen.items):
        check_starts(chosen.items, played, **variant)
    if judge is not None:
        judge = judge_for(judge, played, variant)

    # Each agent plays every deal.
    games = {}
    seconds = {}
    notes = list[str]()
    for name, player in agents.items():
        settings = _settings_for(player, keywords, variant)
        notes += notes_on_agent(name, player, settings, fixed_rules, chosen.items)
        playing = player.under(**variant)
        playing.name = name  # so that an error calls it what the report does
        with progress_bar(name, len(chosen.items), progress) as bar:
            games[name], seconds[name] = play_timed(
                playing, chosen.items, settings, seed, workers, bar.advance
            )

    judgement = None
    if judge is not None:
        judgement = Judging(judge, chosen, seed, workers, progress).of(agents, games)
        notes += judgement.notes

    # The solver says which of the deals can be won at all.
    verdicts = verdicts_of(played, chosen.items, variant, ceiling, workers, progress)

    report = Report.of(agents, games, seconds, chosen, verdicts, variant, baseline, seed, judgement)
    notes += notes_on_forfeits(report)
    notes += notes_on_deals(chosen.items)
    notes += notes_on_ceiling(played, verdicts, ceiling, chosen, variant)
    return replace(report, notes=notes)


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


def _rules_among(game: Game, keywords: dict[str, Any]) -> dict[str, Any]:
    return {key: keywords[key] for key in game.keywords if keywords.get(key) is not None}


def _settings_for(agent: Agent, keywords: dict[str, Any], variant: Variant) -> dict[str, Any]:
    """The keywords of one agent's environment: its own, then the user's, then the common rules."""
    asked = {} if type(agent) is Random else keywords  # `random` plays alike in every report
    return {**agent.keywords, **asked, **variant, "winnable_only": False}
