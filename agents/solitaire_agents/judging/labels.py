"""Judging moves, by an agent that gives win chances or by the solver."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, cast

import numpy as np

from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_agents.players.value import FunctionValue, SearchAgent, Value
from solitaire_env import Simulator, State, load_game
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.kernels.threads import cores
from solitaire_env.solver.solving import BUDGET, winning_line
from solitaire_env.states.state import stacked_positions

SOLVER = "solver"

_LABELS = {"winnable": 1.0, "unwinnable": 0.0, "unknown": np.nan}


def is_solver(judge: Any) -> bool:
    return isinstance(judge, str) and judge == SOLVER


def seed_from(agent: Agent, state: State) -> None:
    """Seed an agent so that it says the same whenever it is asked about this position."""
    if isinstance(agent, SearchAgent):
        # One seed for all positions, so that an afterstate has one chance however it is reached.
        agent.seed(agent.own_seed)
    else:
        agent.seed(agent.own_seed ^ zlib.crc32(str(state).encode()))


def load_judge(judge: Any, game: Game, variant: Variant) -> Agent:
    """The agent that `judge` names or is, under these rules. The caller's own is left as it is."""
    if isinstance(judge, Agent):
        if judge.game is not game:
            raise ValueError(f"{judge.name} is an agent for {judge.game.name}, not {game.name}")
        agent = judge.under(**variant)
    elif isinstance(judge, str | Path):
        game.part("afterstates", "a judge that gives win chances")
        agent = load_agent(judge, game.name, **variant)
    else:
        raise TypeError(f"a judge is an agent, its name or its run, not a {type(judge).__name__}")
    if check_adviser(agent).measure != "win chance":
        raise ValueError(
            f"{agent.name} cannot judge, as it gives no win chances:"
            " name an agent with a value network that was trained for wins, such as value"
        )
    agent.seed(agent.own_seed)
    return agent


def label(states: Iterable[State], judge: Any = "value", *, budget: int = BUDGET) -> Array:
    """The win chance of every legal move, or the verdict of a solver that sees all cards.

    Several moves often share the best label, so do not take `argmax` for the one right move.

    Args:
        states: States of one game. Each is judged under the rules that it was played with.
        judge: An agent that gives win chances, its name or its run. It sees what a player sees.
            Or "solver", which sees all cards, the hidden ones too: its label is 1 if the game
            can still be won after the move, and 0 if not.
        budget: The most positions that the solver searches for one move.

    Returns:
        Floats, `[len(states), num_actions]`. NaN is an illegal action, or one that
        the solver left undecided.

    Examples:
        >>> state = State.new("golf", deal=3)
        >>> chances = label([state])[0]
        >>> np.flatnonzero(~np.isnan(chances)).tolist() == state.legal
        True
    """
    states = _checked(states)
    game = load_game(states[0].game)
    by_rules = defaultdict[int, list[int]](list)
    for row, state in enumerate(states):
        by_rules[state.variant.number].append(row)

    labels = np.empty((len(states), game.actions))
    for rows in by_rules.values():
        alike = [states[row] for row in rows]
        if is_solver(judge):
            labels[rows] = _verdicts(alike, budget)
        else:
            labels[rows] = chances_in(_simulator(alike), load_judge(judge, game, alike[0].variant))
    labels[[state.forfeited for state in states]] = np.nan
    return labels


def chances_in(sim: Simulator, judge: Agent) -> Array:
    """The judge's win chances, `[B, num_actions]`. A finished game has only NaN."""
    chances = np.full((len(sim), sim.game.actions), np.nan)
    running = sim[~sim.done]
    if len(running):
        chances[~sim.done] = judge.assess(running.observe(judge.obs), running.masks())
    return chances


def _simulator(states: list[State]) -> Simulator:
    """`Simulator(states=...)` replays each state, which takes longer than to judge it."""
    game = load_game(states[0].game)
    return Simulator._of_positions(game, states[0].variant, stacked_positions(game, states))


def _verdicts(states: list[State], budget: int) -> Array:
    sim = _simulator(states)
    masks = sim.masks()
    masks[[state.forfeited for state in states]] = False
    rows, actions = np.nonzero(masks)
    if sim.game.solved_as:  # the other game's verdicts do not hold under this one's rules
        following = (states[row].after(action) for row, action in np.argwhere(masks).tolist())
        verdicts = [winning_line(state, budget)[0] for state in following]
    else:
        after = sim[rows]
        after.step(actions)
        after.threads = cores()
        verdicts = after.solve(budget)
    labels = np.full(masks.shape, np.nan)
    labels[masks] = [_LABELS[verdict] for verdict in verdicts]
    return labels


def _checked(states: Any) -> list[State]:
    if not isinstance(states, Iterable):
        raise TypeError(f"states must be a list of states, not one {type(states).__name__}")
    listed = list(states)
    if not listed:
        raise ValueError("there are no states to label")
    for row, state in enumerate(listed):
        if not isinstance(state, State):
            raise TypeError(f"entry {row} of states is a {type(state).__name__}, not a State")
        if state.game != listed[0].game:
            raise ValueError(f"states must be of one game, not {listed[0].game} and {state.game}")
    return listed


def losses_of(judge: Agent, sim: Simulator, games: Array, progress: Callable[[int], None]) -> Array:
    """For each game, the sum over its moves of the best chance less that of the move played.

    Args:
        judge: It rates the moves.
        sim: The positions that the games began in.
        games: Records with the fields `history`, `moves` and `forfeited`.
        progress: Is told each time that more games are done.
    """
    losses = np.zeros(len(games))
    rows = np.arange(len(games))
    move = 0
    while len(rows):
        ended = games["moves"][rows] == move
        # A forfeit gives away all that was left.
        forfeited = ended & games["forfeited"][rows] & ~sim.done
        losses[rows[forfeited]] += np.nanmax(chances_in(sim[forfeited], judge), axis=1)
        progress(int(ended.sum()))
        sim = sim[~ended]
        rows = rows[~ended]
        if len(rows):
            actions = games["history"][rows, move]
            losses[rows] += _losses_of_moves(judge, sim, actions)
            sim.step(actions)
        move += 1
    return losses


def _losses_of_moves(judge: Agent, sim: Simulator, actions: Array) -> Array:
    losses = np.zeros(len(sim))
    free = sim.masks().sum(axis=1) > 1
    chances = chances_in(sim[free], judge)
    losses[free] = np.nanmax(chances, axis=1) - chances[np.arange(len(chances)), actions[free]]
    return losses


def is_own_agent(judge: Agent, agent: Agent) -> bool:
    """Whether the agent always takes the move that the judge likes best, and so loses nothing."""
    return type(judge) in (Value, FunctionValue) and cast(Value, judge).plays_like(agent)
