"""What memory is worth in Pyramid Builder: python memory.py [STEPS]

The PPO of generalist.py is trained three times for the same number of steps: on `visible`, on
`visible` with a memory of which cards it has seen, and on `tokens`. Its network counts the
unseen cards that are related to those under each slot. Without a memory, buried cards are among
them.
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from generalist import TOKENS, train

from solitaire_agents import Agent, evaluate

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000
DISCARDS = 31  # the number of that pile


def recalled(observations, seen):
    """With the cards that were seen and are now buried put deep in the discards, in no order."""
    observations = observations.copy()
    cards = TOKENS.split(observations)["cards"]
    cards[seen & (cards[..., 0] == 0), :2] = DISCARDS, 2
    return observations, cards[..., 0] > 0


class WithMemory(gym.vector.VectorWrapper):
    def reset(self, **keywords):
        observations, infos = self.env.reset(**keywords)
        observations, self.seen = recalled(observations, False)
        return observations, infos

    def step(self, actions):
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        self.seen[terminated | truncated] = False
        observations, self.seen = recalled(observations, self.seen)
        return observations, rewards, terminated, truncated, infos


class Player(Agent):
    def __init__(self, net, obs, remembers):
        super().__init__("pyramid", obs, aces="wild")
        self.net = net
        self.has_memory = remembers

    def start(self, count):
        self.seen = np.zeros((count, 52), bool)

    @torch.no_grad()
    def choose(self, observations, masks, games):
        if self.has_memory:
            observations, self.seen[games] = recalled(observations, self.seen[games])
        return self.net(observations)[0].mode.numpy()


agents = {}
for name, obs in (("visible", "visible"), ("with memory", "visible"), ("tokens", "tokens")):
    # Forced moves are not skipped, since the cards that they bury must be seen to be remembered.
    envs = gym.make_vec("solitaire/PyramidBuilder-v0", 256, obs=obs, autoreset_mode="SameStep")
    remembers = name == "with memory"
    net = train([WithMemory(envs) if remembers else envs], STEPS)
    agents[name] = Player(net, obs, remembers)

report = evaluate(agents, "pyramid", min(max(STEPS // 100, 100), 10_000), baseline="visible")
print(report)
_, with_memory, tokens, _ = report.results
if tokens.over_baseline_ci[0] > 0:
    print(f"The memory closes {with_memory.over_baseline / tokens.over_baseline:.0%} of the gap.")
