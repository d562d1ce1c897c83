"""What memory is worth in Pyramid Builder: python memory.py [STEPS]

The learner of generalist.py is trained three times for the same number of steps: on `visible`, on
`visible` with a memory of the cards that it has seen, and on `tokens`.
"""

import sys

import gymnasium as gym
import numpy as np
from generalist import TOKENS, Generalist, train

from solitaire_agents import evaluate

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 6_000_000
BURIED = 2  # the depth that a remembered card is given, since the order is not remembered


def recalled(observations, last_piles):
    """With each card that has gone out of sight put back in the pile where it was last seen."""
    observations = observations.copy()
    cards = TOKENS.split(observations)["cards"]
    buried = (cards[..., 0] == 0) & (last_piles > 0)
    cards[buried, 0] = last_piles[buried]
    cards[buried, 1] = BURIED
    return observations, cards[..., 0].copy()


class WithMemory(gym.vector.VectorWrapper):
    def reset(self, **keywords):
        observations, infos = self.env.reset(**keywords)
        observations, self.piles = recalled(observations, np.zeros((self.num_envs, 52), np.uint8))
        return observations, infos

    def step(self, actions):
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        self.piles[terminated | truncated] = 0
        observations, self.piles = recalled(observations, self.piles)
        return observations, rewards, terminated, truncated, infos


class Remembering(Generalist):
    def start(self, count):
        self.piles = np.zeros((count, 52), np.uint8)

    def choose(self, observations, masks, games):
        observations, self.piles[games] = recalled(observations, self.piles[games])
        return super().choose(observations, masks)


agents = {}
for name, obs in (("visible", "visible"), ("with memory", "visible"), ("tokens", "tokens")):
    # Forced moves are not skipped, since the cards that they bury must be seen to be remembered.
    envs = gym.make_vec("solitaire/PyramidBuilder-v0", 512, obs=obs, autoreset_mode="SameStep")
    remembers = name == "with memory"
    net = train([WithMemory(envs) if remembers else envs], STEPS)
    kind = Remembering if remembers else Generalist
    agents[name] = kind("pyramid", net, obs, skip_forced=False)

report = evaluate(agents, "pyramid", min(max(STEPS // 100, 100), 10_000), baseline="visible")
print(report)
_, with_memory, tokens, _ = report.results
if tokens.over_baseline_ci[0] > 0:
    print(f"The memory closes {with_memory.over_baseline / tokens.over_baseline:.0%} of the gap.")
