"""A lean advantage actor-critic in plain torch.

It plays `n_steps` steps of `n_envs` games, and then takes one gradient step on the very forward
passes that it acted with. So the network sees each position once, where PPO's sees it twice.
Its settings are declared in runs/settings.py.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from solitaire_agents.networks.conversion import flat_weights, scorer_weights
from solitaire_agents.networks.token_network import TokenScorer
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import derived_seed
from solitaire_agents.runs.plan import Plan
from solitaire_agents.training import torch_support
from solitaire_env import SolitaireVectorEnv, load_game
from solitaire_env.authoring import Array

ILLEGAL = -1e9  # the logit of an action that the mask forbids


class ActorCritic(nn.Module):
    """A score for each action and a value for the position, from the same features."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        settings = plan.settings
        game = load_game(plan.game)
        self.scorer = torch_support.scorer_for(plan)
        if self.scorer:
            self.critic = nn.Linear(settings["width"], 1)
            last = self.scorer.score
        else:
            sizes = [game.encodings[settings["obs"]].size, *settings["net_arch"]]
            layers = [layer for n, m in pairwise(sizes) for layer in (nn.Linear(n, m), nn.ReLU())]
            self.body = nn.Sequential(*layers)
            self.actor = nn.Linear(sizes[-1], game.actions)
            self.critic = nn.Linear(sizes[-1], 1)
            last = self.actor
        # A TokenScorer sums many nodes, and keeps torch's smaller first weights.
        for layer in [last] if isinstance(self.scorer, TokenScorer) else self.modules():
            if isinstance(layer, nn.Linear):  # a small last layer starts the policy near uniform
                nn.init.orthogonal_(layer.weight, 0.01 if layer is last else 2**0.5)
                nn.init.zeros_(layer.bias)

    def forward(self, observations: Array) -> tuple[Tensor, Tensor]:
        """Logits `[B, num_actions]` and values `[B]`, for observations `[B, size]`."""
        if self.scorer:
            scores, features = self.scorer(observations)
        else:
            device = self.critic.weight.device
            features = self.body(torch.from_numpy(observations).to(device, torch.float32))
            scores = self.actor(features)
        return scores, self.critic(features).squeeze(1)


class A2cLearner:
    """A2C as a `Learner`. A rollout's arrays are `[n_steps, n_envs]`."""

    def __init__(self, plan: Plan, device: str) -> None:
        self.plan = plan
        self.settings = plan.settings
        self.device = torch_support.checked_device(device)
        torch.manual_seed(derived_seed(plan.seed))
        self.network = ActorCritic(plan).to(self.device)
        self.optimizer = torch_support.optimizer_for(self.network, plan)
        # A game that ends is dealt again in the same step, so every step is a real move.
        self.envs = SolitaireVectorEnv(
            plan.game, self.settings["n_envs"], "SameStep", **plan.environment
        )
        self.deal(0)

    def deal(self, steps_done: int) -> None:
        """Start new games, seeded by the run's seed and the steps done."""
        self.obs, self.info = self.envs.reset(seed=derived_seed(self.plan.seed, steps_done))
        self.rng = np.random.default_rng(derived_seed(self.plan.seed, steps_done, 1))

    def learn(self, steps_done: int) -> dict[str, float]:
        settings = self.settings
        device = self.device
        shape = settings["n_steps"], settings["n_envs"]
        actions = np.empty(shape, np.int64)
        rewards = np.empty(shape, np.float32)
        ended = np.empty(shape, bool)
        wins = 0
        uniform = 1 - self.rng.random((*shape, 1), np.float32)  # never 0, which any action passes

        # Play, keeping the graph of every forward pass.
        all_logits = []
        all_values = []
        for t in range(settings["n_steps"]):
            scores, value = self.network(self.obs)
            legal = torch.from_numpy(self.info["action_mask"].view(bool)).to(device)
            all_logits.append(logits := scores.where(legal, ILLEGAL))
            all_values.append(value)
            # Inverse-CDF sampling, so that numpy's seeded generator decides on any device.
            cumulative = logits.detach().softmax(1).cumsum(1).cpu().numpy()
            actions[t] = (cumulative >= uniform[t] * cumulative[:, -1:]).argmax(1)
            self.obs, rewards[t], terminated, truncated, self.info = self.envs.step(actions[t])
            ended[t] = terminated | truncated
            if ended[t].any():
                wins += int(self.info["final_info"]["is_success"].sum())

        # Lambda-returns, so `targets - predicted` is GAE. A truncated game counts as ended.
        values = torch.stack(all_values)
        with torch.no_grad():
            next_return = self.network(self.obs)[1].cpu().numpy()
            predicted = values.cpu().detach().numpy()
            targets = np.empty_like(rewards)
        gae_lambda = settings["gae_lambda"]
        for t in reversed(range(settings["n_steps"])):
            targets[t] = rewards[t] + np.where(ended[t], 0, settings["gamma"] * next_return)
            next_return = gae_lambda * targets[t] + (1 - gae_lambda) * predicted[t]
        advantages = (targets - predicted).ravel()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        # One step on all three losses.
        log_probs = torch.cat(all_logits).log_softmax(1)
        chosen = log_probs.gather(1, torch.from_numpy(actions).view(-1, 1).to(device)).squeeze(1)
        policy_loss = -(chosen * torch.from_numpy(advantages).to(device)).mean()
        value_loss = nn.functional.mse_loss(values, torch.from_numpy(targets).to(device))
        entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
        self.optimizer.zero_grad()
        loss = policy_loss + settings["vf_coef"] * value_loss - settings["ent_coef"] * entropy
        torch.autograd.backward(loss)
        self.optimizer.param_groups[0]["lr"] = self.plan.rate_at(steps_done)
        self.optimizer.step()

        metrics = {"train/value_loss": value_loss.item(), "train/entropy": entropy.item()}
        return {"steps": actions.size, "games": int(ended.sum()), "wins": wins, **metrics}

    def weights(self) -> Weights:
        network = self.network
        plan = self.plan
        if network.scorer:
            return scorer_weights(network.scorer, plan.game, plan.keywords)
        return flat_weights([*network.body, network.actor], plan.game, plan.keywords)

    def snapshot(self) -> dict[str, Array]:
        return torch_support.snapshot_of(self.network, self.optimizer)

    def restore(self, arrays: dict[str, Array], steps_done: int) -> None:
        torch_support.restore_from(arrays, self.network, self.optimizer)
        self.deal(steps_done)  # new deals, not the first ones again
