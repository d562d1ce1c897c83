"""Playing an agent through a list of deals."""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import require_fields

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.chat.transcripts import play_chats, plays_at_its_own_pace
from solitaire_agents.players.agent import Agent, derived_seed
from solitaire_agents.players.playing import play_steps
from solitaire_agents.utils.workers import Progress, Workers
from solitaire_env import NO_ACTION
from solitaire_env.authoring import Array, Game
from solitaire_env.engine.batch import Batch
from solitaire_env.kernels.timing import stopwatch
from solitaire_env.states.starts import Items
from solitaire_env.text.replies import ONLY_REASONING

# Deals are played in chunks, each with its own seed, so it does not matter who plays which.
CHUNK = 500


class PlayResult(NamedTuple):
    games: Array  # a record for each item
    seconds: float  # CPU time of all workers together, without compiling


def counted_fields(game: Game) -> list[str]:
    """The fields of a game's record. `choices` and `discards` are 0 if it has no discards."""
    counts = [name for each in game.statistics.values() for name in (each.chances, each.taken)]
    names = ["won", "score", "moves", "illegal_moves", "choices", "discards", *counts, "no_actions"]
    return list(dict.fromkeys(names))


def play_deals(
    agent: Agent,
    items: Items,
    keywords: dict[str, Any],
    seed: int = 0,
    workers: Workers | None = None,
    progress: Progress = lambda games: None,
) -> PlayResult:
    """Play one game on each item. `progress` is called with the number that have just ended.

    Returns:
        `[len(items)]` records of `counted_fields`, `forfeited` and `history`; and the CPU time.
    """
    keywords = {**keywords, "obs": agent.obs}
    if isinstance(agent, ChatAgent) and plays_at_its_own_pace(agent):
        return _play_chats(agent, items, keywords, progress)
    task = partial(_play_chunk, agent, keywords, seed)
    chunks = (workers or Workers()).map(task, items, CHUNK, progress)
    games = np.concatenate([chunk.games for chunk in chunks])
    return PlayResult(games, sum(chunk.seconds for chunk in chunks))


def _play_chunk(
    agent: Agent, keywords: dict[str, Any], seed: int, index: int, items: Items, progress: Progress
) -> PlayResult:
    agent.seed(derived_seed(seed, index) + agent.own_seed)
    batch = Batch(agent.game, len(items), keywords)
    with stopwatch(time.process_time) as elapsed:
        games = _play_batch(agent, batch, items, progress)
    return PlayResult(games, elapsed.seconds)


def _play_batch(agent: Agent, batch: Batch, items: Items, progress: Progress) -> Array:
    """A numpy record of each item's game. A forfeited one was lost before the rules ended it."""
    game = agent.game
    wider = {"won": np.bool_, "score": np.int32, "no_actions": np.uint16}
    figures = [(name, wider.get(name, np.uint8)) for name in counted_fields(game)]
    fields = [*figures, ("forfeited", np.bool_), ("history", np.uint8, (game.longest,))]
    games = np.zeros(len(items), fields)
    for asked, masks, actions, outcome, ended in play_steps(agent, batch, batch.reset(None, items)):
        acted = actions != NO_ACTION
        games["illegal_moves"] += outcome.illegal
        games["no_actions"] += asked & ~acted
        games["forfeited"] |= ended & ~outcome.terminated
        for counted in game.statistics.values():
            had_choice = masks[:, counted.action] & (masks.sum(axis=1) > 1)
            had_choice &= acted & ~outcome.illegal
            games[counted.chances] += had_choice
            games[counted.taken] += had_choice & (actions == counted.action)
        progress(int(ended.sum()))
    games["won"] = outcome.won
    games["score"] = outcome.view.scores
    games["forfeited"] |= batch.episodes["forfeited"]
    games["moves"], games["history"] = batch.moves()
    return games


def _play_chats(
    agent: ChatAgent, items: Items, keywords: dict[str, Any], progress: Progress
) -> PlayResult:
    """Its records also count some kinds of reply, and the tokens if every reply told them."""
    play_batch = partial(_play_batch, progress=lambda games: None)
    chats = play_chats(agent, items, keywords, play_batch, progress)
    transcripts, records, resumed = zip(*chats, strict=True)
    played = np.concatenate(records)
    counts: dict[str, Any] = {
        "resumed": resumed,
        "cut_off": [sum(turn.cut_off for turn in each.turns) for each in transcripts],
        "only_reasoning": [
            sum(turn.refusal == ONLY_REASONING for turn in each.turns) for each in transcripts
        ],
    }
    for kind in ("prompt_tokens", "completion_tokens"):
        if None not in (tokens := [each.tokens(kind) for each in transcripts]):
            counts[kind] = tokens
    games = require_fields(played, [*played.dtype.descr, *((name, np.int64) for name in counts)])
    for name, values in counts.items():
        games[name] = values
    return PlayResult(games, sum(turn.seconds for each in transcripts for turn in each.turns))
