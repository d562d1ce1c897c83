"""Stable-Baselines3 support: a native VecEnv, and a policy that suits `features` and `moves`."""

from solitaire_env.utils.errors import require

require("train", "training", "stable_baselines3", "sb3_contrib")

from solitaire_agents.networks.scorer import ActionScorer  # noqa: E402
from solitaire_agents.sb3.policy import ActionScoringPolicy  # noqa: E402
from solitaire_agents.sb3.vec_env import SolitaireVecEnv, make_vec_env  # noqa: E402

__all__ = ["ActionScorer", "ActionScoringPolicy", "SolitaireVecEnv", "make_vec_env"]
