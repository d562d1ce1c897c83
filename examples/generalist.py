"""One masked network for every game, in plain torch: python generalist.py [STEPS] [DEVICE]

PPO trains a `TokenScorer` on `tokens` in five games at once, and it then plays all eight.
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from solitaire_agents import Agent, benchmark
from solitaire_agents.networks import TokenScorer
from solitaire_env import load_game

TRAINING_GAMES = {
    "solitaire/PyramidBuilder-v0": {},
    "solitaire/TriangleScorpion-v0": {"winnable_only": True},
    "solitaire/Klondike-v0": {},
    "solitaire/TriPeaks-v0": {},
    "solitaire/BlackHole-v0": {},
}
HORIZON = 4
LAMBDA = 0.1
CLIP = 0.2
ENTROPY = 0.15
VALUE_WEIGHT = 20
RATE = 3e-3
WIDTH = 32

TOKENS = load_game("pyramid").encodings["tokens"]  # the same in every game


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.scorer = TokenScorer(width=WIDTH)
        self.critic = nn.Linear(WIDTH, 1)

    def forward(self, observations):
        """The distribution over the 63 actions, and the value of each position."""
        scores, features = self.scorer(observations)
        illegal = TOKENS.split(observations)["actions"][..., 0] == 0
        logits = scores.masked_fill(torch.tensor(illegal, device=scores.device), -1e9)
        return torch.distributions.Categorical(logits=logits), self.critic(features)[:, 0]


def train(envs, steps, device="cpu"):
    """Masked PPO. Each of the vector environments resets in the step that ends a game."""
    torch.manual_seed(0)
    sizes = [each.num_envs for each in envs]
    obs = np.concatenate([each.reset(seed=seed)[0] for seed, each in enumerate(envs)])
    net = Network().to(device)
    optimizer = torch.optim.Adam(net.parameters(), RATE)
    updates = max(steps // (HORIZON * sum(sizes)), 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = RATE * (1 - update / updates)
        rollout = []
        batches = []
        with torch.no_grad():
            for _ in range(HORIZON):
                policy, value = net(obs)
                action = policy.sample()
                parts = zip(envs, action.cpu().split(sizes), strict=True)
                results = [each.step(part.numpy())[:4] for each, part in parts]
                joined = map(np.concatenate, zip(*results, strict=True))
                next_obs, reward, terminated, truncated = joined
                reward = torch.tensor(reward, dtype=torch.float32, device=device)
                alive = torch.tensor(~(terminated | truncated), device=device)
                rollout.append((obs, action, policy.log_prob(action), value, reward, alive))
                obs = next_obs
            following = net(obs)[1]
            for seen, action, old, value, reward, alive in reversed(rollout):
                target = reward + alive * following
                following = LAMBDA * target + (1 - LAMBDA) * value
                # Each game's advantages get their own scale, so that no game drowns the others.
                parts = (target - value).split(sizes)
                advantage = torch.cat(
                    [(each - each.mean()) / (each.std() + 1e-8) for each in parts]
                )
                batches.append((seen, action, old, target, advantage))

        for index in torch.randperm(HORIZON):
            seen, action, old, target, advantage = batches[index]
            policy, value = net(seen)
            ratio = (policy.log_prob(action) - old).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = VALUE_WEIGHT * (value - target).square() - gain - ENTROPY * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(net.parameters(), 1.0)
            optimizer.step()
    return net


class Generalist(Agent):
    def __init__(self, game, net):
        super().__init__(game, "tokens", skip_forced=True, **load_game(game).variant())
        self.net = net

    @torch.no_grad()
    def choose(self, observations, masks):
        return self.net(observations)[0].mode.cpu().numpy()


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
    settings = {"obs": "tokens", "skip_forced": True, "autoreset_mode": "SameStep"}
    envs = [gym.make_vec(name, 64, **settings, **own) for name, own in TRAINING_GAMES.items()]
    net = train(envs, steps, *sys.argv[2:3])
    agents = {"generalist": lambda game: Generalist(game, net), "greedy": "greedy"}
    print(benchmark(agents, deals=min(max(steps // 1000, 100), 10_000)))
