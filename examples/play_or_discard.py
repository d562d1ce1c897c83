"""Plain PPO, with no masks, learns when to discard: python play_or_discard.py [STEPS]"""

import sys

from stable_baselines3 import PPO

from solitaire_agents import evaluate
from solitaire_agents.sb3 import make_vec_env

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000

env = make_vec_env("solitaire/PlayOrDiscard-v0", n_envs=256)
model = PPO(
    "MlpPolicy",
    env,
    n_steps=16,
    batch_size=512,
    n_epochs=2,
    learning_rate=2e-3,
    gamma=1.0,
    gae_lambda=0.6,
    ent_coef=0.06,  # with less, it soon plays every card and never tries a discard again
    seed=0,
)
model.learn(steps)
print(evaluate([model, "greedy"], "play-or-discard", deals=2000))  # greedy always plays
