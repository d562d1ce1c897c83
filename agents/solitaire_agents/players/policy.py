"""Networks that were trained with torch, played with numpy alone."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from solitaire_agents.networks.old_token_reader import TokenReader
from solitaire_agents.networks.readers import Reader, Slots, is_tokens, reader_of
from solitaire_agents.networks.weights import ACTIVATIONS, Weights, relu
from solitaire_agents.players.agent import Agent, best_legal
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_choice


class Policy(Agent):
    """Takes the legal action with the highest score.

    `assess` gives the softmax of the scores, which is a policy's own probabilities. For action
    values, as DQN has, it gives 1 to the action that is chosen.
    """

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights.game, **weights.keywords)
        self.arrays = weights.arrays
        self.options = weights.options
        self.training = weights.training
        self.fingerprint = weights.fingerprint
        blank = np.ones((1, self.game.encodings[self.obs].size), np.float32)
        if self.scores(self.scaled(blank)).shape != (1, self.game.actions):
            raise ValueError("the network does not have one output for each action")

    @abstractmethod
    def scores(self, observations: Array) -> Array:
        """Logits or action values `[B, num_actions]`, for observations `[B, size]`."""

    def choose(self, observations: Array, masks: Array) -> Array:
        return best_legal(self.scores(self.scaled(observations)), self.allowed(masks))

    def weigh(self, observations: Array, masks: Array) -> Array:
        if self.options.get("action_values"):
            return super().weigh(observations, masks)
        scores = self.scores(self.scaled(observations)).astype(float)
        scores[~self.allowed(masks)] = -1e30
        odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def allowed(self, masks: Array) -> Array:
        """A network that was trained without masks also plays without them."""
        return np.ones_like(masks) if self.options.get("unmasked") else masks

    def scaled(self, observations: Array) -> Array:
        """The observations as VecNormalize gave them to the network, if it was trained so."""
        if "clip_obs" not in self.options:
            return observations
        scaled = (observations - self.arrays["obs_mean"]) / self.arrays["obs_spread"]
        limit = self.options["clip_obs"]
        return np.asarray(np.clip(scaled, -limit, limit), np.float32)

    def linear(self, layer: str, inputs: Array) -> Array:
        outputs: Array = inputs.dot(self.arrays[f"{layer}.weight"].T)
        outputs += self.arrays[f"{layer}.bias"]
        return outputs


class Mlp(Policy):
    """A flat network, such as Stable-Baselines3's MlpPolicy."""

    def scores(self, observations: Array) -> Array:
        name = check_choice("activation", self.options.get("activation", "ReLU"), ACTIVATIONS)
        values = self.linear("0", observations)
        for layer in range(1, sum(key.endswith(".weight") for key in self.arrays)):
            values = self.linear(str(layer), ACTIVATIONS[name](values))
        return values


class Scorer(Policy):
    """The forward pass of `sb3.policy.ActionScorer`."""

    @cached_property
    def reader(self) -> Reader:
        slots = Slots(**self.options["slots"]) if "slots" in self.options else None
        if is_tokens(self.game, self.obs):
            return TokenReader(self.game.actions)
        if (reader := reader_of(self.game, self.obs, slots)) is None:
            raise ValueError(f"obs={self.obs!r} has no row for each action")
        return reader

    def scores(self, observations: Array) -> Array:
        game, action, blocks, position = self.reader.rows(observations)
        each = relu(self.linear("embed", np.concatenate([blocks, position.take(game, 0)], axis=1)))
        each = relu(self.linear("hidden", each))
        # Up to the last game with a row. One without gets another's sum, which nothing reads.
        games = game[-1] + 1 if len(game) else 0
        pooled = np.add.reduceat(each, game.searchsorted(np.arange(games)))
        pooled = np.concatenate([pooled / 4, position[:games]], axis=1)
        context = self.linear("actor_context", relu(self.linear("context", pooled)))
        joined = relu(self.linear("actor", each) + context.take(game, 0))
        scores = np.zeros((len(position), self.reader.shape[0]), np.float32)
        scores[game, action] = self.linear("score", joined)[:, 0]
        return scores


POLICIES: dict[str, type[Policy]] = {"scorer": Scorer, "mlp": Mlp}  # by `Weights.network`
