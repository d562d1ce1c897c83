"""PPO and DQN from Stable-Baselines3, driven one rollout at a time."""

from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.logger import Logger

from solitaire_agents.networks.token_network import TokenScorer
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import derived_seed
from solitaire_agents.runs.plan import Plan
from solitaire_agents.sb3 import ActionScoringPolicy, make_vec_env
from solitaire_agents.sb3.policy import weights_of
from solitaire_agents.training.torch_support import (
    checked_device,
    optimizer_for,
    restore_from,
    scorer_for,
    slots_for,
    snapshot_of,
)
from solitaire_agents.utils.migrations import predates_token_network
from solitaire_env import load_game
from solitaire_env.authoring import Array

_DQN_STRIDE = 8192  # steps between two looks at the clock
_OURS = ("n_envs", "optimizer", "net_arch", "width", "rounds", "flat")  # SB3 takes the rest
_OF_A_SCORER = ("width", "rounds", "game", "obs")


class Sb3Learner:
    """MaskablePPO, PPO or DQN as a `Learner`."""

    def __init__(self, plan: Plan, device: str) -> None:
        self.plan = plan
        self.steps_done = 0
        settings = plan.settings
        self.envs = make_vec_env(plan.game, settings["n_envs"], **plan.environment)
        policy: Any = "MlpPolicy"
        network = {"net_arch": list(settings["net_arch"]), "activation_fn": torch.nn.ReLU}
        masked = load_game(plan.game).masked
        scorer = None if plan.algo == "dqn" else scorer_for(plan)
        masked |= isinstance(scorer, TokenScorer)  # the scorer's policy is a masked one
        if masked and scorer:
            policy = ActionScoringPolicy
            network = {key: settings[key] for key in _OF_A_SCORER if key in settings}
            network["slots"] = slots_for(plan)
        algorithm: Any = DQN if plan.algo == "dqn" else MaskablePPO if masked else PPO
        self.model = algorithm(
            policy,
            self.envs,
            learning_rate=lambda _: plan.rate_at(self.steps_done),
            policy_kwargs=network,
            seed=derived_seed(plan.seed) % 2**32,
            device=checked_device(device),
            **{k: v for k, v in plan.tuning.items() if k not in _OURS},
        )
        if policy is ActionScoringPolicy and predates_token_network(plan.tuning):
            self.model.policy.use_old_token_reader()
        if settings["optimizer"] != "adam":
            learned = self.model.q_net if plan.algo == "dqn" else self.model.policy
            self.model.policy.optimizer = optimizer_for(learned, plan)
        self.model.set_logger(Logger(None, []))
        self.stride = self.envs.num_envs * settings["n_steps"]
        if plan.algo == "dqn":
            self.stride = _DQN_STRIDE
            span = plan.steps * settings["exploration_fraction"]
            least = settings["exploration_final_eps"]
            self.model.exploration_schedule = lambda _: max(1 - self.steps_done / span, least)
        self.envs.seed(derived_seed(plan.seed, 0))

    def learn(self, steps_done: int) -> dict[str, float]:
        self.steps_done = steps_done
        envs = self.envs
        steps = self.model.num_timesteps
        games = envs.games
        wins = envs.wins
        self.model.learn(self.stride, reset_num_timesteps=False, log_interval=None)
        metrics = {
            "steps": self.model.num_timesteps - steps,
            "games": envs.games - games,
            "wins": envs.wins - wins,
        }
        return metrics | dict(self.model.logger.name_to_value)

    def weights(self) -> Weights:
        return weights_of(self.model.policy, self.plan.game, self.plan.keywords)

    def snapshot(self) -> dict[str, Array]:
        return snapshot_of(self.model.policy, self.model.policy.optimizer)

    def restore(self, arrays: dict[str, Array], steps_done: int) -> None:
        restore_from(arrays, self.model.policy, self.model.policy.optimizer)
        self.envs.seed(
            derived_seed(self.plan.seed, steps_done)
        )  # new deals, not the first ones again
