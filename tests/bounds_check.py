"""Drives the kernels with sound and unsound input. Run with NUMBA_BOUNDSCHECK=1."""

from contextlib import suppress

import numpy as np

from helpers import ENCODINGS, GAMES, make_vec
from solitaire_agents import make_agent
from solitaire_env import solve

rng = np.random.default_rng(0)
for game in GAMES:
    for obs in ENCODINGS if game != "play-or-discard" else ["features"]:
        envs = make_vec(game, 200, obs=obs)
        envs.reset(seed=0)
        for _ in range(250):
            wild = rng.integers(envs.single_action_space.n, size=200)
            envs.step(np.where(rng.random(200) < 0.2, wild, envs.sample_actions()))

for game, name in (("pyramid", "value"), ("scorpion", "planner")):
    for deal in range(50):
        solve(game, deal=deal, best=True, budget=5000)
    agent, envs = make_agent(name, game), make_vec(game, 10, obs="cards")
    observations, info = envs.reset(seed=0)
    for _ in range(100):
        masks = info["action_mask"]
        for _ in range(10):
            damaged = observations[:1].copy()
            damaged[0, rng.integers(damaged.size, size=2)] = rng.integers(rng.choice([3, 55, 256]))
            with suppress(ValueError):
                agent.act(damaged, masks[:1])
        observations, *_, info = envs.step(agent.act(observations, masks))
