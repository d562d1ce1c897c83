"""The torch network that scores every action alike, its policy, and networks as `Weights`."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Space
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn, relu

from solitaire_agents.players.policy import Blocks, Reader, Rows, SlotReader, Slots, reader_of
from solitaire_agents.weights import ACTIVATIONS, Weights, layer_key
from solitaire_env import game_names, load_game
from solitaire_env.authoring import Array, Encoding
from solitaire_env.errors import check_choice


class ActionScorer(nn.Module):
    """A deep set: it embeds each live action, pools them into a context, and scores each in it.

    Only live actions pass through the layers, and they are few of a game's actions.
    `players.policy.Scorer` is the same network in numpy.

    Args:
        encoding: `features` or `moves`, or a `Reader` for another encoding.
        width: The size of its layers.
    """

    def __init__(self, encoding: Encoding | Reader, width: int = 64) -> None:
        super().__init__()
        self.reader = Blocks(encoding) if isinstance(encoding, Encoding) else encoding
        actions, block, position = self.reader.shape
        self.latent_dim_pi = actions
        self.latent_dim_vf = width
        self.embed = nn.Linear(block + position, width)
        self.hidden = nn.Linear(width, width)
        self.context = nn.Linear(width + position, 2 * width)
        self.actor = nn.Linear(width, width)
        self.actor_context = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1)
        self.critic = nn.Linear(2 * width, width)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits `[B, num_actions]`, and features `[B, width]` for a value head."""
        if isinstance(self.reader, Blocks):
            return self.forward_rows(self.reader.rows(observations))
        rows = self.reader.rows(observations.cpu().numpy())
        return self.forward_rows(Rows(*(torch.from_numpy(a).to(observations.device) for a in rows)))

    def forward_rows(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """`forward`, for observations that have been read already."""
        game, action, blocks, position = rows
        games = position.shape[0]  # not len(), which a trace would keep as a constant
        each = relu(self.embed(torch.cat([blocks, position.index_select(0, game)], dim=1)))
        each = relu(self.hidden(each))
        pooled = each.new_zeros(games, each.shape[1]).index_add(0, game, each)
        context = relu(self.context(torch.cat([pooled / 4, position], dim=1)))
        joined = relu(self.actor(each) + self.actor_context(context).index_select(0, game))
        scores = each.new_zeros(games, self.latent_dim_pi)
        scores = scores.index_put((game, action), self.score(joined)[:, 0])
        return scores, relu(self.critic(context))

    def _load_from_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> None:
        """A Stable-Baselines3 zip holds the layers under the names that they had then."""
        for key in list(state_dict):
            state_dict[layer_key(key)] = state_dict.pop(key)
        super()._load_from_state_dict(state_dict, *args, **kwargs)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]


def arrays_of(tensors: dict[str, Tensor], prefix: str = "") -> dict[str, Array]:
    """Copies of tensors, as numpy arrays."""
    return {prefix + name: np.array(tensor.cpu().numpy()) for name, tensor in tensors.items()}


def scorer_weights(scorer: ActionScorer, game: str, keywords: dict[str, Any]) -> Weights:
    """The weights of a scorer, without those that only its value head uses."""
    arrays = {k: v for k, v in arrays_of(scorer.state_dict()).items() if "critic" not in k}
    reader = scorer.reader
    options = {"slots": asdict(reader.slots)} if isinstance(reader, SlotReader) else {}
    return Weights.trained_now("scorer", game, keywords, arrays, options)


def flat_weights(layers: Iterable[nn.Module], game: str, keywords: dict[str, Any]) -> Weights:
    """The weights of linear layers with one kind of activation between them, or a ValueError."""
    layers = list(layers)
    linear = layers[::2]
    between = layers[1::2]
    kinds = {repr(layer).replace("inplace=True", "") for layer in between}
    plain = all(type(layer) is nn.Linear and layer.bias is not None for layer in linear)
    if not plain or len(kinds) > 1 or len(linear) == len(between):
        raise ValueError("its layers are not linear ones with one activation between them")
    options = {}
    if between:
        options["activation"] = name = type(between[0]).__name__
        stored = name in ACTIVATIONS and type(between[0]) is getattr(nn, name)
        if not stored or kinds != {repr(getattr(nn, name)())}:
            raise ValueError(
                f"its activation is {kinds.pop()}, and those that can be stored are"
                f" {', '.join(ACTIVATIONS)}, with torch's default arguments"
            )
    arrays = arrays_of(nn.Sequential(*linear).state_dict())
    return Weights.trained_now("mlp", game, keywords, arrays, options)


class ActionScoringPolicy(MaskableActorCriticPolicy):
    """A policy for MaskablePPO that reads `features`, `moves`, `tokens` or `visible`.

    It reads each live action's block with the same weights, pools the blocks into a view of the
    position, and scores each action against that view. Its arguments go in `policy_kwargs`.
    It refuses observations that a wrapper has normalized.

    Args:
        width: The size of its layers.
        game: The game's short name or id. Without it, the policy goes by the environment's
            observation space.
        obs: The environment's encoding, with `game`.
        slots: The shape of the game's board, with which the policy reads `obs="cards"`.

    Examples:
        ```python
        env = make_vec_env("pyramid", 256, obs="moves")
        MaskablePPO(ActionScoringPolicy, env, policy_kwargs={"game": "pyramid", "obs": "moves"})
        ```
    """

    def __init__(
        self,
        *args: Any,
        width: int = 64,
        game: str | None = None,
        obs: str = "features",
        slots: Slots | None = None,
        **kwargs: Any,
    ) -> None:
        self.width = width
        self.game = game
        self.obs = obs
        self.slots = slots
        super().__init__(*args, **kwargs)

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Any:
        # No encoding has a negative value, and normalizing makes some at once.
        tracing = torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
        if not tracing and obs.min() < 0:
            raise ValueError(
                "ActionScoringPolicy knows an illegal action by its zeros, so it cannot read"
                " normalized observations: use VecNormalize(envs, norm_obs=False)"
            )
        return super().extract_features(obs, features_extractor)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = ActionScorer(self._reader(), self.width)  # type: ignore[assignment]

    def _reader(self) -> Reader:
        made_for = getattr(self.observation_space, "solitaire", None)
        if self.game is None and made_for:
            self.game = made_for["game"]
            self.obs = made_for["keywords"]["obs"]
        if self.game is None:
            return _only_reader_of(self.observation_space)
        game = load_game(self.game)
        encoding = game.encodings[check_choice("obs", self.obs, game.encodings)]
        if self.observation_space.shape != (encoding.size,):
            raise ValueError(f"the environment is not {game.title} with obs={self.obs!r}")
        if (reader := reader_of(game, self.obs, self.slots)) is None:
            raise ValueError(f"{game.title} has no block for each action in obs={self.obs!r}")
        return reader

    def _build(self, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # the scorer's outputs are the logits already
        self.init_weights(self.get_submodule("mlp_extractor.score"), gain=0.01)
        self.optimizer.param_groups[0]["params"] = list(self.parameters())

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"width": self.width, "game": self.game, "obs": self.obs, "slots": self.slots}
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


def weights_of(policy: Any, game: str, keywords: dict[str, Any]) -> Weights:
    """A policy's actor, for the environment with these keywords.

    Raises:
        ValueError: If the network is not one that plays without torch. Subclasses are refused
            too, since they may compute anything.
    """
    kind = type(policy)
    if kind not in (ActionScoringPolicy, ActorCriticPolicy, MaskableActorCriticPolicy, DQNPolicy):
        raise ValueError(f"its policy is a {kind.__name__}, not MlpPolicy or ActionScoringPolicy")
    extractor = (
        policy.q_net.features_extractor if kind is DQNPolicy else policy.pi_features_extractor
    )
    if type(extractor) is not FlattenExtractor:
        raise ValueError(f"it has its own features extractor, {type(extractor).__name__}")
    if kind is ActionScoringPolicy:
        return scorer_weights(policy.mlp_extractor, game, keywords)
    if kind is DQNPolicy:
        weights = flat_weights(policy.q_net.q_net, game, keywords)
        return replace(weights, options=weights.options | {"action_values": True})
    if type(policy.mlp_extractor) is not MlpExtractor:
        raise ValueError(f"it has its own network, {type(policy.mlp_extractor).__name__}")
    return flat_weights([*policy.mlp_extractor.policy_net, policy.action_net], game, keywords)
