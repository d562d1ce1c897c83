"""Playing an agent through a list of deals, and having a judge go through the games afterwards."""

import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import require_fields

from solitaire_agents.chat import ChatAgent
from solitaire_agents.chat.transcripts import play_chats, plays_at_its_own_pace
from solitaire_agents.display import progress_bar
from solitaire_agents.evaluation.agents import count_trained_on
from solitaire_agents.evaluation.deals import Deals, is_range
from solitaire_agents.evaluation.statistics import Luck, deal_margin
from solitaire_agents.judging import LuckMeter, is_own_agent, is_solver, load_judge, losses_of
from solitaire_agents.players.agent import Agent, derived_seed, play_steps
from solitaire_agents.workers import Progress, Workers
from solitaire_env import FIRST_TRAINING_DEAL, NO_ACTION, Simulator
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.deals import LAST_DEAL, decks_of
from solitaire_env.engine.batch import Batch
from solitaire_env.kernels import stopwatch
from solitaire_env.starts import Items, laid_out, states_among
from solitaire_env.stored import pickled
from solitaire_env.text.chat import ONLY_REASONING

# Deals are played in chunks, each with its own seed, so it does not matter who plays which.
CHUNK = 500

_LEAST_OUTCOMES = 30  # wins, and losses, without which a normal interval does not hold
_OPENINGS_A_GAME = 25  # independent ones; their mean's error then hardly widens the interval
_OPENINGS_A_CHUNK = 20_000


class Played(NamedTuple):
    games: Array  # a record for each item
    seconds: float  # CPU time of all workers together, without compiling


def figures_of(game: Game) -> list[str]:
    """What is counted in each game. `choices` and `discards` are zeros where there are none."""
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
) -> Played:
    """One game on each item. `progress` is told each time that more games have ended."""
    keywords = {**keywords, "obs": agent.obs}
    if isinstance(agent, ChatAgent) and plays_at_its_own_pace(agent):
        return _play_chats(agent, items, keywords, progress)
    task = partial(_play_chunk, agent, keywords, seed)
    chunks = (workers or Workers()).map(task, items, CHUNK, progress)
    games = np.concatenate([chunk.games for chunk in chunks])
    return Played(games, sum(chunk.seconds for chunk in chunks))


def _play_chunk(
    agent: Agent, keywords: dict[str, Any], seed: int, index: int, items: Items, progress: Progress
) -> Played:
    agent.seed(derived_seed(seed, index) + agent.own_seed)
    batch = Batch(agent.game, len(items), keywords)
    with stopwatch(time.process_time) as elapsed:
        games = _play_batch(agent, batch, items, progress)
    return Played(games, elapsed.seconds)


def _play_batch(agent: Agent, batch: Batch, items: Items, progress: Progress) -> Array:
    """A record of the game on each item. A forfeited one was lost before the rules ended it."""
    game = agent.game
    wider = {"won": np.bool_, "score": np.int32, "no_actions": np.uint16}
    figures = [(name, wider.get(name, np.uint8)) for name in figures_of(game)]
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
) -> Played:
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
    return Played(games, sum(turn.seconds for each in transcripts for turn in each.turns))


@pickled
class Judgement(NamedTuple):
    judge: str
    losses: dict[str, Array]  # for each agent and game, the win chance that was given away
    luck: Luck | None  # None if no agent's rate may be adjusted
    notes: list[str]


def judge_for(judge: Any, game: Game, variant: Variant) -> Agent:
    """The judge of an evaluation, or an error before any game is played."""
    if is_solver(judge):
        raise ValueError(
            "the solver sees all cards, so nothing is luck to it: to judge an evaluation,"
            " name an agent with a value network, such as value"
        )
    agent = load_judge(judge, game, variant)
    LuckMeter(agent)
    return agent


@dataclass(frozen=True)
class Judging:
    """The work of one judge on one list of deals. Its results do not depend on the workers."""

    judge: Agent
    deals: Deals
    seed: int
    workers: Workers
    progress: bool

    def of(self, agents: dict[str, Agent], games: dict[str, Array]) -> Judgement:
        """The agents are only looked at, and are asked nothing."""
        objections = {name: self._objection(agents[name], games[name]) for name in agents}
        losses = {name: self._losses(name, agents[name], games[name]) for name in agents}
        cards = {name: self._luck(name, games[name]) for name in agents if not objections[name]}
        luck = Luck(*self._luck_of_openings(), cards) if cards else None
        left_out = defaultdict[str, list[str]](list)
        for name, objection in objections.items():
            if objection:
                left_out[objection].append(name)
        notes = [f"The judge is {self.judge.name}."]
        for objection, names in left_out.items():
            notes.append(f"The luck is not taken out for {', '.join(names)}: {objection}.")
        return Judgement(self.judge.name, losses, luck, notes)

    def _objection(self, agent: Agent, games: Array) -> str:
        """Why an agent's rate may not be adjusted, or nothing if it may."""
        items = self.deals.items
        wins = int(games["won"].sum())
        if not is_range(items):
            picked = "this suite's deals were" if self.deals.suite else "these deals may have been"
            return f"{picked} chosen for how their cards lie, unlike a range of deal numbers"
        if count_trained_on(self.judge, items):
            return "the judge was trained on some of these deals"
        if agent.game.encodings[agent.obs].sees_all_cards:
            return "no card is luck to an agent that sees all cards"
        if count_trained_on(agent, items):
            return "an agent may remember the cards of deals that it was trained on"
        if min(wins, len(games) - wins) < _LEAST_OUTCOMES:
            return f"that takes at least {_LEAST_OUTCOMES} wins and {_LEAST_OUTCOMES} losses"
        return ""

    def _losses(self, name: str, agent: Agent, games: Array) -> Array:
        if is_own_agent(self.judge, agent):
            return np.zeros(len(games))
        game = self.judge.game
        items = self.deals.items
        starts = laid_out(game, self.judge.variant.number, items, states_among(items, game))
        task = partial(_losses_in_chunk, self.judge, self.seed)
        return self._map(f"moves of {name}", task, _with_field(games, "start", starts), CHUNK)

    def _luck(self, name: str, games: Array) -> Array:
        dealt = _with_field(games, "deal", np.asarray(self.deals.items))
        return self._map(f"luck of {name}", partial(_luck_in_chunk, self.judge), dealt, CHUNK)

    def _luck_of_openings(self) -> tuple[Array, float]:
        """Each opening's chance less the mean over independent deals, and that mean's margin."""
        played = np.asarray(self.deals.items)
        # Other deals draw other openings, so that two evaluations do not share an error.
        rng = np.random.default_rng(derived_seed(self.seed, int(played[0]), len(played)))
        size = _OPENINGS_A_GAME * len(played)
        independent = rng.integers(FIRST_TRAINING_DEAL, LAST_DEAL, size, np.uint64)
        deals = np.concatenate([played, independent])
        task = partial(_openings_in_chunk, self.judge)
        chances = self._map("openings", task, deals, _OPENINGS_A_CHUNK)
        usual = chances[len(played) :]
        return chances[: len(played)] - usual.mean(), deal_margin(usual, None)

    def _map(self, label: str, task: Any, items: Items, size: int) -> Array:
        with progress_bar(f"judging the {label}", len(items), self.progress) as bar:
            return np.concatenate(self.workers.map(task, items, size, bar.advance))


def _with_field(games: Array, name: str, values: Array) -> Array:
    """The games' moves and one more field, as records that workers can take chunks of."""
    kept = ["history", "moves", "forfeited"]
    fields = [(each, games.dtype[each]) for each in kept]
    records = np.empty(len(games), [*fields, (name, values.dtype)])
    records[kept] = games[kept]
    records[name] = values
    return records


def _losses_in_chunk(
    judge: Agent, seed: int, index: int, games: Array, progress: Progress
) -> Array:
    judge.seed(derived_seed(seed, index) + judge.own_seed)
    starts = np.array(games["start"], judge.game.position)
    sim = Simulator._of_positions(judge.game, judge.variant, starts)
    return losses_of(judge, sim, games, progress)


def _luck_in_chunk(judge: Agent, index: int, games: Array, progress: Progress) -> Array:
    meter = LuckMeter(judge)
    decks = decks_of(games["deal"].copy())
    luck = np.empty(len(games))
    for row, game in enumerate(games):
        luck[row] = meter.of_cards(decks[row], game["history"][: game["moves"]].copy()).luck.sum()
        progress(1)
    return luck


def _openings_in_chunk(judge: Agent, index: int, deals: Array, progress: Progress) -> Array:
    chances = LuckMeter(judge).opening_chances(deals)
    progress(len(deals))
    return chances
