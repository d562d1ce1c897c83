"""Playing an agent through a list of deals."""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import require_fields

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.chat.playing import play_chats, plays_at_its_own_pace
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.asking import ask, start_games
from solitaire_agents.players.seeding import spread
from solitaire_agents.workers import Progress, Workers
from solitaire_env import NO_ACTION
from solitaire_env.authoring import Array, Game
from solitaire_env.contract.game import MAX_NO_ACTIONS
from solitaire_env.engine.batch import Batch
from solitaire_env.kernels.compiling import stopwatch
from solitaire_env.records.starts import Items

# Deals are played in chunks, each with its own seed, so it does not matter who plays which.
CHUNK = 500

_RELEASED_COUNTS = ("choices", "discards")  # columns that every game has, if only as zeros


class Played(NamedTuple):
    games: Array  # a record for each item
    seconds: float  # CPU time of all workers together, without compiling


def figures_of(game: Game) -> list[str]:
    """What is known of each game that is played."""
    counts = [name for each in game.statistics.values() for name in (each.chances, each.taken)]
    names = ["won", "score", "moves", "illegal_moves", *_RELEASED_COUNTS, *counts, "no_actions"]
    return list(dict.fromkeys(names))


def result_type(game: Game) -> np.dtype[Any]:
    wider = {"won": np.bool_, "score": np.int32, "no_actions": np.uint16}
    figures = [(name, wider.get(name, np.uint8)) for name in figures_of(game)]
    forfeited = ("forfeited", np.bool_)  # it was lost, though the rules had not ended it
    return np.dtype([*figures, forfeited, ("history", np.uint8, (game.longest,))])


def play_timed(
    agent: Agent,
    items: Items,
    keywords: dict[str, Any],
    seed: int = 0,
    workers: Workers | None = None,
    progress: Progress = lambda games: None,
) -> Played:
    """One game on each item. `progress` is told each time that more games have ended."""
    keywords = {**keywords, "obs": agent.obs}
    if isinstance(agent, ChatAgent) and plays_at_its_own_pace(agent):
        return _play_model(agent, items, keywords, progress)
    task = partial(_play_chunk, agent, keywords, seed)
    chunks = (workers or Workers()).map(task, items, CHUNK, progress)
    games = np.concatenate([chunk.games for chunk in chunks])
    return Played(games, sum(chunk.seconds for chunk in chunks))


def play_games(*args: Any, **kwargs: Any) -> Array:
    return play_timed(*args, **kwargs).games


def _play_model(
    agent: ChatAgent, items: Items, keywords: dict[str, Any], progress: Progress
) -> Played:
    """Its records also count `cut_off` replies, and the tokens if every reply told them."""
    play_batch = partial(_play_side_by_side, progress=lambda games: None)
    transcripts, records = zip(
        *play_chats(agent, items, keywords, play_batch, progress), strict=True
    )
    played = np.concatenate(records)
    counts: dict[str, list[Any]] = {
        "cut_off": [sum(turn.cut_off for turn in each.turns) for each in transcripts]
    }
    for kind in ("prompt_tokens", "completion_tokens"):
        if None not in (tokens := [each.tokens(kind) for each in transcripts]):
            counts[kind] = tokens
    games = require_fields(played, [*played.dtype.descr, *((name, np.int64) for name in counts)])
    for name, values in counts.items():
        games[name] = values
    return Played(games, sum(turn.seconds for each in transcripts for turn in each.turns))


def _play_chunk(
    agent: Agent, keywords: dict[str, Any], seed: int, index: int, items: Items, progress: Progress
) -> Played:
    agent.seed(spread(seed, index) + agent.own_seed)
    batch = Batch(agent.game, len(items), keywords)
    with stopwatch(time.process_time) as elapsed:
        games = _play_side_by_side(agent, batch, items, progress)
    return Played(games, elapsed.seconds)


def _play_side_by_side(agent: Agent, batch: Batch, items: Items, progress: Progress) -> Array:
    """Ask the agent about all running games at once, and step them, until none is left."""
    results = np.zeros(len(items), result_type(agent.game))
    no_actions_in_a_row = np.zeros(len(items), np.int64)
    running = np.arange(len(items))
    view = batch.reset(request=items)
    start_games(agent, len(items))
    while len(running):
        masks = view.masks.view(bool)
        actions = np.full(len(items), NO_ACTION)
        actions[running] = ask(agent, view.obs[running], masks[running], running)
        acting = actions != NO_ACTION
        outcome = batch.step_only(acting, actions)
        view = outcome.view

        results["illegal_moves"] += outcome.illegal
        results["no_actions"][running] += ~acting[running]
        no_actions_in_a_row = np.where(acting, 0, no_actions_in_a_row + 1)
        _count_choices(agent.game, results, masks, actions, moved=acting & ~outcome.illegal)

        ended = outcome.terminated | outcome.truncated | (no_actions_in_a_row == MAX_NO_ACTIONS)
        results["forfeited"][running] = (ended & ~outcome.terminated)[running]
        progress(int(ended[running].sum()))
        running = running[~ended[running]]
    results["won"] = outcome.won
    results["score"] = view.scores
    results["forfeited"] |= batch.episodes["forfeited"]
    results["moves"], results["history"] = batch.moves()
    return results


def _count_choices(game: Game, results: Array, masks: Array, actions: Array, moved: Array) -> None:
    for counted in game.statistics.values():
        had_choice = moved & masks[:, counted.action] & (masks.sum(axis=1) > 1)
        results[counted.chances] += had_choice
        results[counted.taken] += had_choice & (actions == counted.action)
