"""Steps a second on one core, beside the peers: python benchmarks/speed.py [PLOT.png]

A step counts the observation, the mask, the reward, resets and choosing a random legal action.
"""

import os
import sys

import gymnasium as gym
import peers
from timing import ENCODINGS, GAMES, machine, seconds_a_call, table, vector_step

from solitaire_env.registry import IDS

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


def measure(title, size, makers):
    rates = {name: size / time for name, time in seconds_a_call(dict(installed(makers))).items()}
    rows = [(n, f"{round(r, -3):,.0f}", f"{r / rates[BASELINE]:.2f}") for n, r in rates.items()]
    table((title, "steps a second", "ratio to CartPole"), rows)
    return {name.replace("`", ""): rate / rates[BASELINE] for name, rate in rates.items()}


def plot(path, panels):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 7.5), layout="constrained")
    rows = figure.subplots(len(panels), sharex=True, height_ratios=[*map(len, panels.values())])
    for axes, (title, ratios) in zip(rows, panels.items(), strict=True):
        names = sorted(ratios, key=ratios.get)
        colours = ["#2e8b57" if name.startswith(GAMES) else "#a9b0ad" for name in names]
        axes.bar_label(axes.barh(names, [*map(ratios.get, names)], color=colours), fmt=" %.2f")
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("steps a second on one core, as a ratio to CartPole")
    figure.savefig(path, dpi=110)


if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(machine())
many = {
    **{
        f"{g}, `{o}`": lambda g=g, o=o: vector_step(g, SIZE, obs=o)
        for g in GAMES
        for o in ENCODINGS
    },
    BASELINE: lambda: peers.cartpole_vector(SIZE),
    "Pgx tic-tac-toe": lambda: peers.pgx_game("tic_tac_toe", SIZE),
    "Pgx Leduc hold'em": lambda: peers.pgx_game("leduc_holdem", SIZE),
    "EnvPool Blackjack": lambda: peers.envpool_blackjack(SIZE),
}
one = {
    **{game: lambda game=game: single_step(game) for game in GAMES},
    BASELINE: peers.cartpole_single,
    "OpenSpiel solitaire": peers.open_spiel_solitaire,
}
panels = {
    "1,024 games": measure("1,024 games", SIZE, many),
    "one game": measure("one game", 1, one),
}
if len(sys.argv) > 1:
    plot(sys.argv[1], panels)
