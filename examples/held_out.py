"""Train on 100 deals, and score on them and on held-out ones: python held_out.py [STEPS]

A plain network on the cards themselves learns these deals by heart, which the gap shows.
"""

import sys

from sb3_contrib import MaskablePPO

from solitaire_agents import evaluate
from solitaire_agents.sb3 import make_vec_env

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 400_000
GAME = "pyramid"
TRAINING = range(10**10, 10**10 + 100)  # clear of the evaluation and validation deals

env = make_vec_env(GAME, 128, seed=0, starts=TRAINING, obs="onehot", skip_forced=True)
model = MaskablePPO("MlpPolicy", env, 1e-3, 32, 512, n_epochs=2, gamma=1, seed=0)
model.learn(STEPS)

print("On the deals that it trained on:", evaluate(model, GAME, TRAINING, ceiling=False), sep="\n")
print("\nOn held-out deals:", evaluate(model, GAME, deals=1000, ceiling=False), sep="\n")
