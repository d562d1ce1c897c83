"""The simulator's speed on one core: python benchmarks/simulator.py [GAME ...]

The first table has ratios to that game's vector step with `cards`, at 1,024 games. Times are CPU
times, and the calls take turns.
"""

import pickle
import random
import sys
import time
from statistics import median

import gymnasium as gym
import numpy as np
from timing import machine, table, vector_step

from solitaire_env import Simulator, game_names
from solitaire_env.core.registry import IDS
from solitaire_env.engine.settings import MAX_GAMES

SIZE = 1024
GAMES = sys.argv[1:] or game_names()


def cpu_seconds(calls, repeats):
    """The median time of each call, over rounds in which it is made `repeats` times."""
    times = {name: [] for name in calls}
    for _ in range(25):
        for name, call in calls.items():
            call()
            start = time.process_time()
            for _ in range(repeats):
                call()
            times[name].append((time.process_time() - start) / repeats)
    return {name: median(each) for name, each in times.items()}


def in_play(game):
    envs = gym.make_vec(IDS[game], SIZE, obs="cards", autoreset_mode="SameStep")
    envs.reset(seed=0)
    for _ in range(200):
        envs.step(envs.sample_actions())
    return envs


def ratios(game):
    envs = in_play(game)
    sim = envs.simulator()
    cards = envs.observe("cards")
    states = map(envs.get_state, range(SIZE))
    rows = np.random.default_rng(0).integers(SIZE, size=SIZE)
    seeds = iter(range(10**9))
    finished = sim[:]
    finished.rollout(0)
    calls = {
        "step": vector_step(game, SIZE, obs="cards"),
        "`rollout`, in steps": lambda: sim[:].rollout(next(seeds)),
        "`sim[rows]`": lambda: sim[rows],
        "`resample`": lambda: sim.resample(0),
        "`from_observations`": lambda: Simulator.from_observations(game, cards, 0),
        "a step with `starts` of deals": vector_step(game, SIZE, obs="cards", starts=range(SIZE)),
        "a step with `starts` of states": vector_step(game, SIZE, obs="cards", starts=[*states]),
    }
    seconds = cpu_seconds(calls, 10)
    seconds["`rollout`, in steps"] /= finished.moves.mean()
    step = seconds.pop("step")
    return {
        "vector steps a second": f"{SIZE / step / 1e6:.1f}M",
        **{name: f"{step / taken:.2f}" for name, taken in seconds.items()},
        "bytes a game": f"{len(pickle.dumps(sim[np.tile(rows, 100)])) / SIZE / 100:.0f}",
    }


def copy_and_step(game):
    sim = Simulator(game, deals=[1])
    action = [int(sim.masks().argmax())]
    return lambda: sim[:].step(action)


def open_spiel_clone_and_step():
    import pyspiel

    state = pyspiel.load_game("solitaire").new_initial_state()
    rng = random.Random(0)
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    action = state.legal_actions()[0]
    return lambda: state.clone().apply_action(action)


def nanoseconds_a_game(size):
    """To deal, copy, deal the hidden cards again and roll out."""
    start = time.process_time()
    sim = Simulator(GAMES[0], deals=range(size))[:]
    sim.resample(0)
    sim.rollout(0)
    return (time.process_time() - start) / size * 1e9


print(machine())
columns = {game: ratios(game) for game in GAMES}
names = columns[GAMES[0]]
table(("1,024 games", *GAMES), [(name, *(c[name] for c in columns.values())) for name in names])

one = {game: copy_and_step(game) for game in GAMES}
try:
    one["OpenSpiel solitaire: `clone`, `apply_action`"] = open_spiel_clone_and_step()
except ImportError as error:
    print(f"OpenSpiel is left out: {error}", file=sys.stderr)
timed = cpu_seconds(one, 200).items()
table(("a copy and a step of one game", "microseconds"), [(n, f"{t * 1e6:.1f}") for n, t in timed])

sizes = (MAX_GAMES // 64, MAX_GAMES // 8, MAX_GAMES)
rows = [(f"{size:,}", f"{nanoseconds_a_game(size):,.0f}") for size in sizes]
table((f"games of {GAMES[0]}: deal, copy, resample, roll out", "nanoseconds a game"), rows)
