"""A curriculum from late positions to whole games: python curriculum.py [STEPS]

The solver's winning lines give positions that can still be won. Each stage starts its episodes
further from their ends, and the last one deals whole games.
"""

import sys
from dataclasses import replace

from sb3_contrib import MaskablePPO

from solitaire_agents import evaluate
from solitaire_agents.sb3 import ActionScoringPolicy, make_vec_env
from solitaire_env import State, solve

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 400_000
GAME = "pyramid"
STAGES = (5, 15, 30, None)  # moves before the win

wins = []
for deal in range(10**10, 10**10 + 1000):  # clear of the evaluation and validation deals
    solution = solve(GAME, deal=deal, budget=20_000)
    if solution.verdict == "winnable":
        wins.append(replace(State.new(GAME, deal=deal), actions=solution.actions))

env = make_vec_env(GAME, 128, seed=0, skip_forced=True)
model = MaskablePPO(
    ActionScoringPolicy, env, 2e-3, 16, 512, n_epochs=2, gamma=1, gae_lambda=0.7, seed=0
)
for moves_left in STAGES:
    env.set_starts([win.before(-moves_left) for win in wins] if moves_left else None)
    games = env.games
    won = env.wins
    model.learn(STEPS // len(STAGES), reset_num_timesteps=False)
    stage = f"{moves_left} moves before a win" if moves_left else "the deal"
    print(f"From {stage}: won {env.wins - won:,} of {env.games - games:,} episodes")

print(evaluate(model, GAME, deals=1000))
