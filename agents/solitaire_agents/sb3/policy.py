"""`ActionScoringPolicy` for MaskablePPO, and a Stable-Baselines3 policy as `Weights`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from gymnasium.spaces import Space
from sb3_contrib.common.maskable.distributions import (
    MaskableCategorical,
    MaskableCategoricalDistribution,
    MaskableDistribution,
)
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from solitaire_agents.networks.conversion import flat_weights, scorer_weights
from solitaire_agents.networks.old_token_reader import TokenReader
from solitaire_agents.networks.readers import Blocks, Slots, is_tokens, reader_of
from solitaire_agents.networks.scorer import ActionScorer
from solitaire_agents.networks.token_network import TokenScorer
from solitaire_agents.networks.weights import Weights
from solitaire_agents.utils.migrations import holds_an_action_scorer
from solitaire_env import game_names, load_game
from solitaire_env.utils.errors import check_choice


class ActionScoringPolicy(MaskableActorCriticPolicy):
    """A policy for MaskablePPO that reads `features`, `moves`, `tokens` or `visible`.

    It reads each live action's block with the same weights, pools the blocks into a view of the
    position, and scores each action against that view. On `tokens` and `visible` its network is a
    `TokenScorer`, which cannot be traced or exported. Its arguments go in `policy_kwargs`. It
    refuses observations that a wrapper has normalized.

    Args:
        width: The size of its layers.
        game: The game's short name or id. Without it, the policy goes by the environment's
            observation space.
        obs: The environment's encoding, with `game`.
        slots: The shape of the game's board, with which the policy reads `obs="cards"`.
        rounds: On `tokens` and `visible`, how often its network passes messages.

    Examples:
        ```python
        env = make_vec_env("pyramid", 256, obs="moves")
        MaskablePPO(ActionScoringPolicy, env, policy_kwargs={"game": "pyramid", "obs": "moves"})
        ```
    """

    rounds = 1  # of a policy that was pickled without any

    def __init__(
        self,
        *args: Any,
        width: int = 64,
        game: str | None = None,
        obs: str = "features",
        slots: Slots | None = None,
        rounds: int = 1,
        **kwargs: Any,
    ) -> None:
        self.width = width
        self.rounds = rounds
        self.game = game
        self.obs = obs
        self.slots = slots
        super().__init__(*args, **kwargs)

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Any:
        # No encoding has a negative value, and normalizing makes some at once.
        tracing = torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
        if not (tracing or torch.compiler.is_exporting()) and obs.min() < 0:
            raise ValueError(
                "ActionScoringPolicy knows an illegal action by its zeros, so it cannot read"
                " normalized observations: use VecNormalize(envs, norm_obs=False)"
            )
        return super().extract_features(obs, features_extractor)

    def _get_action_dist_from_latent(self, latent_pi: torch.Tensor) -> MaskableDistribution:
        if not torch.compiler.is_exporting():
            return super()._get_action_dist_from_latent(latent_pi)
        # An export cannot branch on values, as the distribution's check of its logits does.
        unchecked = MaskableCategoricalDistribution(latent_pi.shape[1])
        unchecked.distribution = MaskableCategorical(logits=latent_pi, validate_args=False)
        return unchecked

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = self._scorer()  # type: ignore[assignment]

    def _scorer(self) -> ActionScorer | TokenScorer:
        made_for = getattr(self.observation_space, "solitaire", None)
        if self.game is None and made_for:
            self.game = made_for["game"]
            self.obs = made_for["keywords"]["obs"]
        if self.game is None:
            return ActionScorer(_only_reader_of(self.observation_space), self.width)
        game = load_game(self.game)
        encoding = game.encodings[check_choice("obs", self.obs, game.encodings)]
        if self.observation_space.shape != (encoding.size,):
            raise ValueError(f"the environment is not {game.title} with obs={self.obs!r}")
        if is_tokens(game, self.obs):
            return TokenScorer(game.actions, self.width, self.rounds)
        if (reader := reader_of(game, self.obs, self.slots)) is None:
            raise ValueError(f"{game.title} has no block for each action in obs={self.obs!r}")
        return ActionScorer(reader, self.width)

    def _build(self, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # the scorer's outputs are the logits already
        self.init_weights(self.get_submodule("mlp_extractor.score"), gain=0.01)
        self.optimizer.param_groups[0]["params"] = list(self.parameters())

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if holds_an_action_scorer(state_dict):
            self.use_old_token_reader()
        return super().load_state_dict(state_dict, *args, **kwargs)

    def use_old_token_reader(self) -> None:
        """On `tokens` or `visible`, take the network that release 0.4 had, to load its weights."""
        if isinstance(scorer := self.get_submodule("mlp_extractor"), TokenScorer):
            old = ActionScorer(TokenReader(scorer.latent_dim_pi), self.width)
            self.mlp_extractor = old.to(self.device)  # type: ignore[assignment]
            self.optimizer.param_groups[0]["params"] = list(self.parameters())

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("width", "rounds", "game", "obs", "slots")}
        return super()._get_constructor_parameters() | own


def _only_reader_of(space: Space[Any]) -> Blocks:
    encodings = [each for name in game_names() for each in load_game(name).encodings.values()]
    fitting = [each for each in encodings if each.actions and space.shape == (each.size,)]
    fitting = [each for each in fitting if each.space() == space] or fitting
    if not fitting:
        raise ValueError(
            "ActionScoringPolicy needs an environment made with obs='features' or obs='moves'"
        )
    if len({(each.actions, each.action.size, each.packed) for each in fitting}) > 1:
        raise ValueError(
            "several encodings have this observation space: name yours, as in"
            " policy_kwargs={'game': ..., 'obs': ...}"
        )
    return Blocks(fitting[0])


def _uncompiled(module: Any) -> Any:
    """The module that `torch.compile` was given, if it was."""
    return getattr(module, "_orig_mod", module)


def weights_of(policy: Any, game: str, keywords: dict[str, Any]) -> Weights:
    """A policy's actor, for the environment with these keywords.

    Raises:
        ValueError: If the network is not one that can be stored. Subclasses are refused
            too, since they may compute anything.
    """
    policy = _uncompiled(policy)
    kind = type(policy)
    if kind not in (ActionScoringPolicy, ActorCriticPolicy, MaskableActorCriticPolicy, DQNPolicy):
        raise ValueError(f"its policy is a {kind.__name__}, not MlpPolicy or ActionScoringPolicy")
    extractor = (
        policy.q_net.features_extractor if kind is DQNPolicy else policy.pi_features_extractor
    )
    if type(extractor) is not FlattenExtractor:
        raise ValueError(f"it has its own features extractor, {type(extractor).__name__}")
    if kind is DQNPolicy:
        weights = flat_weights(policy.q_net.q_net, game, keywords)
        return replace(weights, options=weights.options | {"action_values": True})
    network = _uncompiled(policy.mlp_extractor)
    if kind is ActionScoringPolicy:
        return scorer_weights(network, game, keywords)
    if type(network) is not MlpExtractor:
        raise ValueError(f"it has its own network, {type(network).__name__}")
    return flat_weights([*network.policy_net, policy.action_net], game, keywords)
