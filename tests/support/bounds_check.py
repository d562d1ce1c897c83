"""Drives a game's kernels with sound and unsound input.

Run as NUMBA_BOUNDSCHECK=1 python bounds_check.py GAME PART...
"""

import sys
from contextlib import suppress

import numpy as np
import pytest

from helpers import make_vec
from solitaire_agents import Value, make_agent, shipped_weights
from solitaire_agents.loading.catalogue import agent_names
from solitaire_agents.runs.plan import make_plan
from solitaire_agents.training.td_lambda import TdLearner
from solitaire_env import Simulator, load_game, solve
from solitaire_env.authoring import bits, kernel

rng = np.random.default_rng(0)


@kernel
def copy(out, at, source, size):
    bits.copy(out, at, source, size)


def the_check_itself():
    out, source = np.zeros(4, np.uint8), np.zeros(3, np.uint8)
    copy(out, 1, source, 3)
    for at, size in ((2, 3), (-1, 1), (0, 4)):
        with pytest.raises(IndexError):
            copy(out, at, source, size)


def in_play(game, size, **rules):
    """Games at all stages, after a fifth of their actions were any at all."""
    envs = make_vec(game, size, obs="cards", **rules)
    envs.reset(seed=0)
    for step in range(250):
        wild = rng.integers(envs.single_action_space.n, size=size)
        envs.step(np.where(rng.random(size) < 0.2, wild, envs.sample_actions()))
        if step == 150:
            states = [state for i in range(size) if (state := envs.get_state(i)).legal]
            envs.set_starts([0, range(52), *states], rng.random(len(states) + 2))
    return envs


def damaged(seen):
    """Observations with values overwritten, or swapped, which keeps each card there once."""
    for row in seen:
        for _ in range(10):
            row, (a, b) = row.copy(), rng.integers(len(row), size=2)
            swap = rng.random() < 0.7
            row[a], row[b] = (row[b], row[a]) if swap else rng.integers(rng.choice([3, 55]), size=2)
            yield row


def simulator(game, rules):
    sim = in_play(game, 300, **rules).simulator()
    accepted = [sim]
    for row in damaged(sim.observe("cards")):
        with suppress(ValueError):
            accepted.append(Simulator.from_observations(game, row, 0, **rules))
    for each in accepted:
        each.afterstates("cards")
        each[:].rollout(0)
    return accepted


def encodings(game, rules):
    for sim in simulator(game, rules):
        while not sim.done.all():
            sim.afterstates("facts")
            sim.step((rng.random(sim.masks().shape) * sim.masks()).argmax(axis=1))
            for obs in sim.game.encodings:
                sim.observe(obs)


def solver(game, rules):
    for deal in range(30):
        solve(game, deal=deal, best=True, budget=5000, **rules)
    for sim in simulator(game, rules):
        sim.solve(300)
    make_vec(game, 3, obs="cards", winnable_only=True, **rules).reset(seed=0)


def agents(game, rules):
    envs = in_play(game, 20, **rules)
    seen, masks = envs.observe("cards"), envs.action_masks()
    for name in {"value", "planner"} & {*agent_names(game)}:
        agent = make_agent("planner@0.1" if name == "planner" else name, game, **rules)
        agent.act(seen, masks)
        for i, row in enumerate(damaged(seen)):
            with suppress(ValueError):
                agent.act(row[None], masks[i // 10][None])
    envs = in_play(game, 300, **rules)
    in_the_endgame = Value(shipped_weights("value", game), endgame=3).under(**rules)
    in_the_endgame.act(envs.observe("cards"), envs.action_masks())


def learner(game, rules):
    learning = TdLearner(make_plan(game, "value", **rules))
    learning.learn(0)


name, *parts = sys.argv[1:]
the_check_itself()
for end in (0, -1) if load_game(name).keywords else (0,):
    for part in parts:
        globals()[part](name, {k: values[end] for k, values in load_game(name).keywords.items()})
