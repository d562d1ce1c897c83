"""What the benchmarks share."""

import os
import platform
import sys
import time
from pathlib import Path
from statistics import median

import gymnasium as gym

from solitaire_env.core.registry import IDS

GAMES = (
    "pyramid",
    "scorpion",
    "play-or-discard",
    "klondike",
    "vegas",
    "golf",
    "tripeaks",
    "black-hole",
)
ENCODINGS = ("cards", "features", "moves", "onehot", "tokens", "visible")
# Each game and rule that agents were trained for.
CASES = {
    "pyramid": ("pyramid", {}),
    "scorpion": ("scorpion", {}),
    "play-or-discard": ("play-or-discard", {}),
    "klondike": ("klondike", {}),
    "klondike-draw1": ("klondike", {"draw": 1}),
    "vegas": ("vegas", {}),
    "vegas-1-1": ("vegas", {"draw": 1, "passes": 1}),
    "golf": ("golf", {}),
    "tripeaks": ("tripeaks", {}),
    "black-hole": ("black-hole", {}),
}


def seconds_a_call(calls, rounds=7, seconds=0.25, clock=time.perf_counter):
    """The median time of each call. They take turns, so that a noisy moment hits all alike."""
    times = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            call()
            done = 0
            stride = 1
            start = clock()
            while (elapsed := clock() - start) < seconds:
                for _ in range(stride):
                    call()
                done += stride
                stride = 1 + done // 8
            times[name].append(elapsed / done)
    return {name: median(each) for name, each in times.items()}


def installed(makers):
    """What each maker makes, by name, but for the peers that are not installed."""
    for name, make in makers.items():
        try:
            yield name, make()
        except ImportError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)


def vector_step(game, size, **keywords):
    """A call that chooses legal actions and steps a batch, in which games are at all stages."""
    envs = gym.make_vec(IDS[game], size, **keywords)
    envs.reset(seed=0)

    def step():
        return envs.step(envs.sample_actions())

    for _ in range(min(200, 2**24 // size)):
        step()
    return step


def table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def machine():
    info = Path("/proc/cpuinfo")
    names = [x for x in info.read_text().splitlines() if "model name" in x] if info.exists() else []
    processor = names[0].partition(": ")[2] if names else platform.processor()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"
