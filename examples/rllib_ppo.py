"""RLlib's PPO with masks and two env runners: python rllib_ppo.py [ITERATIONS]

It joins the cluster that `ray start --head` began, or the one at RAY_ADDRESS, which needs two CPUs.
"""

import sys

import gymnasium as gym
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from torch import nn

from solitaire_agents import connect_to_ray, evaluate
from solitaire_env import MaskInObservation


def make_env(config):
    env = gym.make(
        "solitaire_env:solitaire/PyramidBuilder-v0", skip_forced=True, on_illegal="raise"
    )
    return MaskInObservation(env, "rllib")


class Masked(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        inputs = self.observation_space["observations"].shape[0]
        self.body = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU())
        self.actor = nn.Linear(128, self.action_space.n)
        self.critic = nn.Linear(128, 1)

    def _forward(self, batch, **kwargs):
        obs = batch[Columns.OBS]
        logits = self.actor(self.body(obs["observations"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(obs["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.critic(self.body(batch[Columns.OBS]["observations"])).squeeze(-1)


connect_to_ray("auto")
register_env("pyramid", make_env)
algorithm = (
    PPOConfig()
    .environment("pyramid", disable_env_checking=True)  # its check plays unmasked actions
    .env_runners(num_env_runners=2, num_envs_per_env_runner=16)
    .rl_module(rl_module_spec=RLModuleSpec(module_class=Masked))
    .training(lr=2e-3, gamma=1.0, lambda_=0.7, num_epochs=2, minibatch_size=256)
    .debugging(seed=0)
    .build_algo()
)
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 30):
    print(f"mean return {algorithm.train()['env_runners']['episode_return_mean']:.3f}")
module = algorithm.get_module()


def rllib(obs, mask):
    batch = {"observations": torch.from_numpy(obs), "action_mask": torch.from_numpy(mask)}
    return int(module.forward_inference({Columns.OBS: batch})[Columns.ACTION_DIST_INPUTS].argmax())


print(evaluate(rllib, "pyramid", deals=500, skip_forced=True))
algorithm.stop()
