"""Wins against seconds of training on Pyramid: python benchmarks/learning.py [PICTURE]

The learning rate falls over a run, so a short run is not the start of a long one. Each point is
therefore a whole run with the default settings, and each algorithm goes on to longer runs until
one reaches the goal, for each of three seeds.
Times are CPU seconds on one thread, without start-up and validation.
"""

import sys
import time
from itertools import product
from statistics import geometric_mean

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, ScalarFormatter
from threadpoolctl import threadpool_limits
from timing import machine, table

from solitaire_agents import evaluate, make_plan
from solitaire_agents.loading.catalogue import agent_from
from solitaire_agents.training.learner import make_learner

GOAL = 0.55
DEALS = 10_000
FIRST_STEPS = {"ppo": 200_000, "a2c": 200_000, "value": 50_000}
SEEDS = range(3)
LEAST_RUNS = 3
MOST_RUNS = 6


def run(algo, steps, seed):
    """The seconds that a run takes, and its result on the evaluation deals."""
    threads = {"threads": 1} if algo == "value" else {}
    plan = make_plan("pyramid", algo, steps=steps, seed=seed, **threads)
    make_learner(plan).learn(0)  # compiles
    learner = make_learner(plan)
    done = 0
    start = time.process_time()
    while done < steps:
        done += learner.learn(done)["steps"]
    seconds = time.process_time() - start
    return seconds, evaluate(
        agent_from(learner.weights()), "pyramid", DEALS, ceiling=False
    ).results[0]


def rows(curves):
    """The algorithms take turns, so that a noisy moment hits them alike."""
    for doublings in range(MOST_RUNS):
        for (seed, algo), curve in curves.items():
            if doublings < LEAST_RUNS or max(result.win_rate for _, result in curve) < GOAL:
                steps = FIRST_STEPS[algo] << doublings
                seconds, result = run(algo, steps, seed)
                curve.append((seconds, result))
                wins = "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.win_rate_ci)
                yield f"`{algo}`", str(seed), f"{steps:,}", f"{seconds:.1f}", wins


def seconds_to_goal(curve):
    """Between the last run under the goal and the first over it, on the plot's straight line."""
    for index, (seconds, result) in enumerate(curve):
        if result.win_rate >= GOAL:
            if index == 0:
                return seconds
            before, worse = curve[index - 1]
            share = (GOAL - worse.win_rate) / (result.win_rate - worse.win_rate)
            return before * (seconds / before) ** share
    return float("inf")


def summary(curves):
    times = {algo: [seconds_to_goal(curves[seed, algo]) for seed in SEEDS] for algo in FIRST_STEPS}
    for algo, seconds in times.items():
        ratio = geometric_mean(seconds) / geometric_mean(times["ppo"])
        yield f"`{algo}`", ", ".join(f"{each:.1f}" for each in seconds), f"{ratio:.2f}"


def draw(curves, path):
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (seed, algo), curve in curves.items():
        seconds, results = zip(*curve, strict=True)
        lows, highs = zip(*(result.win_rate_ci for result in results), strict=True)
        wins = [result.win_rate for result in results]
        index = list(FIRST_STEPS).index(algo)
        axes.plot(seconds, wins, f"{'os^'[index]}-C{index}", label=None if seed else algo)
        axes.fill_between(seconds, lows, highs, color=f"C{index}", alpha=0.1, linewidth=0)
    axes.axhline(GOAL, color="grey", linestyle=":")
    axes.set(xscale="log", xlabel="CPU seconds of training", ylabel=f"wins in {DEALS:,} deals")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False, loc="lower right", title="Pyramid Builder")
    figure.savefig(path, dpi=110)


torch.set_num_threads(1)
threadpool_limits(1)
print(machine())
curves = {key: [] for key in product(SEEDS, FIRST_STEPS)}
table(("algorithm", "seed", "steps", "CPU seconds", "wins"), rows(curves))
table(("algorithm", f"seconds to {GOAL:.0%}, by seed", "ratio to ppo"), summary(curves))
if len(sys.argv) > 1:
    draw(curves, sys.argv[1])
