"""Steps a second of 1,024 games on one core, beside the peers: python benchmarks/speed.py

A step counts the observation, the mask, the reward, resets and choosing a random legal action.
"""

import os
from functools import partial
from time import process_time

import peers
from timing import ENCODINGS, GAMES, installed, machine, seconds_a_call, table, vector_step

SIZE = 1024
BASELINE = "Gymnasium CartPole-v1"


def measure(size, makers):
    """Steps a second, by name."""
    times = seconds_a_call(dict(installed(makers)), clock=process_time)
    return {name: size / time for name, time in times.items()}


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
