"""Threads, batch sizes, memory and start-up, on Linux: python benchmarks/scaling.py [PART ...]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import peers
from timing import machine, seconds_a_call, table, vector_step

from solitaire_env.core.registry import IDS

GAMES = ("pyramid", "scorpion")
ENCODINGS = ("cards", "features", "onehot")


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def threads():
    def gain(game, obs):
        times = seconds_a_call({n: vector_step(game, 16_384, obs=obs, threads=n) for n in (1, 2)})
        return f"{times[1] / times[2]:.2f}"

    rows = ([game, *(gain(game, obs) for obs in ENCODINGS)] for game in GAMES)
    table(("2 threads over 1, 16,384 games", *ENCODINGS), rows)


def sizes():
    def row(size):
        makers = [
            lambda g=g, o=o: vector_step(g, size, obs=o) for g in GAMES for o in ENCODINGS[:2]
        ]
        cells = []
        for make in (*makers, lambda: peers.cartpole_vector(size)):
            before = resident_bytes()
            step = make()
            time = seconds_a_call({0: step}, rounds=3)[0]
            kept = step()
            memory = f", {(resident_bytes() - before) / size:,.0f} B" if size > 10**5 else ""
            cells.append(f"{time / size * 1e9:.0f} ns{memory}")
            del step, kept
        return [f"{size:,}", *cells]

    names = [f"{game}, `{obs}`" for game in GAMES for obs in ENCODINGS[:2]]
    table(("games", *names, "CartPole"), map(row, (1024, 16_384, 131_072, 1_000_000)))


def memory():
    def row(game):
        step = vector_step(game, 1024, obs="cards")
        seen = []
        for _ in range(4):
            for _ in range(25_000_000 // 1024 + 1):
                step()
            seen.append(f"{resident_bytes() / 1e6:.1f} MB")
        return [game, *seen]

    table(("resident after", "25M steps", "50M", "75M", "100M"), map(row, GAMES))


START = """
from time import perf_counter as now
begun = now(); import gymnasium as gym
loaded = now(); import solitaire_env
ours = now(); env = gym.make({!r}); env.reset()
env.step(env.sample_action())
print(loaded - begun, ours - loaded, now() - ours)
"""


def start():
    def row(game):
        with tempfile.TemporaryDirectory() as cache:
            env = {**os.environ, "NUMBA_CACHE_DIR": cache}
            command = START.format(IDS[game])
            runs = [
                subprocess.check_output([sys.executable, "-c", command], env=env) for _ in range(6)
            ]
        cold, *warm = ([float(time) for time in run.split()] for run in runs)
        gymnasium, ours, first = map(median, zip(*warm, strict=True))
        return [
            game,
            f"{gymnasium * 1e3:.0f} ms",
            f"{ours * 1e3:.1f} ms",
            f"{first:.2f} s",
            f"{cold[2]:.1f} s",
        ]

    headings = "import gymnasium", "then solitaire_env", "first step, warm cache", "cold"
    table(("start-up", *headings), map(row, GAMES))


print(machine())
for part in (threads, sizes, memory, start):
    if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        part()
