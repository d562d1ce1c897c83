"""What each call on one game costs, in steps of CartPole: python benchmarks/one_game.py [GAME ...]

Calls on a position go round all the positions of a long game, which `ppo` has played.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import copy
import sys
import time
from functools import partial
from itertools import cycle

import gymnasium as gym
import peers
from timing import GAMES, installed, machine, seconds_a_call, table, vector_step

from solitaire_agents import Value, make_agent, shipped_weights
from solitaire_env import picture
from solitaire_env.core.registry import IDS

DEALS = 20  # of which the longest game is taken

# The calls that OpenSpiel has too.
STEP = "`env.step`, with resets"
RESET = "`env.reset`"
AFTER = "`state.after(action).legal`"
LAST = "the same, at the last move"
GET_STATE = "`env.get_state`"
DEEP_COPY = "`copy.deepcopy(env)`"


def long_game(game):
    """Each state of a game, from the deal to the end."""
    agent = make_agent("ppo", game)
    env = gym.make(IDS[game], obs=agent.obs)
    ends = []
    for deal in range(DEALS):
        obs, info = env.reset(options={"deal": deal})
        over = False
        while not over:
            action = agent.act(obs[None], info["action_mask"][None])[0]
            obs, _, over, _, info = env.step(action)
        ends.append(env.unwrapped.get_state())
    end = max(ends, key=lambda state: len(state.actions))
    return [end.before(moves) for moves in range(len(end.actions) + 1)]


def in_turn(function, arguments):
    """A call that gives the function the next of these tuples of arguments."""
    arguments = cycle(arguments)
    return lambda: function(*next(arguments))


def acting(agent, states):
    env = gym.make(IDS[agent.game.name], obs=agent.obs).unwrapped
    shown = [env.set_state(state) for state in states]
    return in_turn(agent.act, [(obs[None], info["action_mask"][None]) for obs, info in shown])


def single_step(game):
    env = gym.make(IDS[game])
    env.reset(seed=0)

    def step():
        _, _, terminated, truncated, _ = env.step(env.unwrapped.sample_action())
        if terminated or truncated:
            env.reset()

    return step


def legal_after(state, action):
    return state.after(action).legal


def calls_of(game):
    *playing, end = long_game(game)
    env = gym.make(IDS[game])
    env.reset(seed=0)
    env.unwrapped.set_state(playing[-1])
    no_search = Value(shipped_weights("value", game), search=1, endgame=0)
    return {
        STEP: single_step(game),
        RESET: gym.make(IDS[game]).reset,
        "a vector step of 8 games": vector_step(game, 8),
        AFTER: in_turn(legal_after, zip(playing, end.actions, strict=True)),
        LAST: partial(legal_after, playing[-1], end.actions[-1]),
        GET_STATE: env.unwrapped.get_state,
        DEEP_COPY: partial(copy.deepcopy, env),
        "`ppo`'s `act`": acting(make_agent("ppo", game), playing),
        "`value`'s `act`, less its search": acting(no_search, playing),
        "`state.moves()` at the end": lambda: end.before(len(playing)).moves(),  # none are known
        "a frame": in_turn(picture, zip(playing)),
    }


def open_spiel_calls():
    """It keeps a game in a state, and has no environment object to copy."""
    moves = peers.open_spiel_moves()

    def legal_in_child(state, action):
        return state.child(action).legal_actions()

    last, _ = moves[-1]
    return {
        STEP: peers.open_spiel_solitaire(),
        RESET: peers.open_spiel_reset(),
        AFTER: in_turn(legal_in_child, moves),
        LAST: partial(legal_in_child, *moves[-1]),
        GET_STATE: last.clone,
        DEEP_COPY: partial(copy.deepcopy, last),
    }


def measure(calls):
    """The cost of each call in steps of CartPole, which takes turns with them, and that step."""
    times = seconds_a_call(
        {**calls, "CartPole": peers.cartpole_single()}, 7, 0.06, time.process_time
    )
    step = times.pop("CartPole")
    return {name: seconds / step for name, seconds in times.items()}, step


def cell(cost):
    if cost is None:
        return ""
    return f"{cost:.{2 if cost < 1 else 1 if cost < 10 else 0}f}"


def main(games):
    makers = {game: partial(calls_of, game) for game in games} | {"OpenSpiel": open_spiel_calls}
    costs = {}
    steps = []
    for name, calls in installed(makers):
        costs[name], step = measure(calls)
        steps.append(step)
    print(machine())
    print(f"A step of CartPole took {1e6 * min(steps):.1f} to {1e6 * max(steps):.1f} microseconds.")
    rows = [(call, *(cell(each.get(call)) for each in costs.values())) for call in costs[games[0]]]
    table(("in steps of CartPole", *costs), rows)


if __name__ == "__main__":
    main(sys.argv[1:] or GAMES)
