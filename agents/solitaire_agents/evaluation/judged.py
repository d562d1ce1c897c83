"""A judge's pass over the games of an evaluation, for each move's loss and each card's luck."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.evaluation.agents import count_trained_on
from solitaire_agents.evaluation.deals import Deals, is_range
from solitaire_agents.evaluation.play import CHUNK
from solitaire_agents.evaluation.statistics import Luck, deal_margin
from solitaire_agents.judging.labels import is_own_agent, is_solver, load_judge, losses_of
from solitaire_agents.judging.luck import LuckMeter
from solitaire_agents.players.agent import Agent, derived_seed
from solitaire_agents.utils.terminal import progress_bar
from solitaire_agents.utils.workers import Progress, Workers
from solitaire_env import FIRST_TRAINING_DEAL, Simulator
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.core.deals import LAST_DEAL, decks_of
from solitaire_env.states.starts import Items, laid_out, states_among

_LEAST_OUTCOMES = 30  # wins, and losses, without which a normal interval does not hold
_OPENINGS_A_GAME = 25  # independent ones; their mean's error then hardly widens the interval
_OPENINGS_A_CHUNK = 20_000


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
    return load_judge(judge, game, variant)


@dataclass(frozen=True)
class Judging:
    """The work of one judge on one list of deals. Its results do not depend on the workers."""

    judge: Agent
    deals: Deals
    seed: int
    workers: Workers
    progress: bool

    def of(self, agents: dict[str, Agent], games: dict[str, Array]) -> Judgement:
        """The losses and the luck of each agent's games. No agent is asked for a move."""
        reasons = {name: self._why_not_adjusted(agents[name], games[name]) for name in agents}
        losses = {name: self._losses(name, agents[name], games[name]) for name in agents}
        cards = {name: self._luck(name, games[name]) for name in agents if not reasons[name]}
        luck = Luck(*self._luck_of_openings(), cards) if cards else None
        left_out = defaultdict[str, list[str]](list)
        for name, reason in reasons.items():
            if reason:
                left_out[reason].append(name)
        notes = [f"The judge is {self.judge.name}."]
        for reason, names in left_out.items():
            notes.append(f"The luck is not taken out for {', '.join(names)}: {reason}.")
        return Judgement(self.judge.name, losses, luck, notes)

    def _why_not_adjusted(self, agent: Agent, games: Array) -> str:
        """Why an agent's rate may not be adjusted for luck, or "" if it may."""
        items = self.deals.items
        wins = int(games["won"].sum())
        try:
            LuckMeter(self.judge)
        except ValueError as error:
            return str(error)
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
        """`[games]` opening chances less their mean over other deals, and that mean's margin."""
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
