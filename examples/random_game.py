"""Play one game with random legal moves, and show how it ends."""

import gymnasium as gym

env = gym.make("solitaire_env:solitaire/TriangleScorpion-v0", render_mode="ansi")
obs, info = env.reset(seed=0)
print(env.render(), end="\n\n")

ended = False
while not ended:
    action = env.unwrapped.sample_action()
    print(env.unwrapped.get_state().describe(action))
    obs, reward, terminated, truncated, info = env.step(action)
    ended = terminated or truncated

print(f"\n{env.render()}")
