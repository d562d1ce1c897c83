"""Steps a second on one core, beside the peers: python benchmarks/speed.py

A step counts the observation, the mask, the reward, resets and choosing a random legal action.
"""

import os
import sys
from functools import partial

import gymnasium as gym
import peers
from timing import ENCODINGS, GAMES, machine, seconds_a_call, table, vector_step

from solitaire_env.core.registry import IDS

SIZE = 1024
BASELINE = "Gymnasium CartPole-v1"


def single_step(game):
    env = gym.make(IDS[game])
    env.reset(seed=0)

    def step():
        _, _, terminated, truncated, _ = env.step(env.unwrapped.sample_action())
        if terminated or truncated:
            env.reset()

    return step


def installed(makers):
    for name, make in makers.items():
        try:
            yield name, make()
        except ImportError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)


def measure(size, makers):
    """Steps a second, by name."""
    return {name: size / time for name, time in seconds_a_call(dict(installed(makers))).items()}


def ratio(rates, name):
    return f"{rates[name] / rates[BASELINE]:.2f}"


def show(title, rates, names):
    rows = [(name, f"{round(rates[name], -3):,.0f}", ratio(rates, name)) for name in names]
    table((title, "steps a second", "ratio to CartPole"), rows)


if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(machine())

batches = {
    (game, obs): partial(vector_step, game, SIZE, obs=obs) for game in GAMES for obs in ENCODINGS
}
others = {
    BASELINE: partial(peers.cartpole_vector, SIZE),
    "Pgx tic-tac-toe": partial(peers.pgx_game, "tic_tac_toe", SIZE),
    "Pgx Leduc hold'em": partial(peers.pgx_game, "leduc_holdem", SIZE),
    "EnvPool Blackjack": partial(peers.envpool_blackjack, SIZE),
}
rates = measure(SIZE, batches | others)
table(
    ("1,024 games, ratio to CartPole", *(f"`{obs}`" for obs in ENCODINGS)),
    [(game, *(ratio(rates, (game, obs)) for obs in ENCODINGS)) for game in GAMES],
)
show("1,024 games", rates, [name for name in others if name in rates])

singles = {game: partial(single_step, game) for game in GAMES}
others = {BASELINE: peers.cartpole_single, "OpenSpiel solitaire": peers.open_spiel_solitaire}
rates = measure(1, singles | others)
show("one game", rates, list(rates))
