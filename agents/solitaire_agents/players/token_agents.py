"""The agents whose network is a `TokenNetwork`. They need torch."""

from typing import Any, TypeVar

import numpy as np
import torch

from solitaire_agents.networks.token_network import TokenScorer, TokenValues, cache_sized
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.policy import Policy
from solitaire_agents.players.value import FunctionValue
from solitaire_env import load_game
from solitaire_env.authoring import Array

Network = TypeVar("Network", TokenScorer, TokenValues)


class TokenPolicy(Policy):
    """The policy of `a2c`, `ppo` or `ActionScoringPolicy` on `tokens` or `visible`."""

    def __init__(self, weights: Weights) -> None:
        self.network = _loaded(TokenScorer, weights, actions=load_game(weights.game).actions)
        super().__init__(weights)

    def scores(self, observations: Array) -> Array:
        with torch.no_grad():
            return np.concatenate([self.network(part)[0] for part in cache_sized(observations)])


class TokenValue(FunctionValue):
    """The agent of the value learner on `tokens`."""

    def __init__(self, weights: Weights) -> None:
        self.arrays = weights.arrays
        function = _loaded(TokenValues, weights).win_chances
        rules = dict(load_game(weights.game).split_keywords(weights.keywords)[0])
        options = weights.options
        super().__init__(
            weights.game, function, "tokens", options["search"], options["endgame"], rules
        )
        self.name = "value"
        self.keywords = {k: v for k, v in weights.keywords.items() if k != "obs"} | rules
        self.training = weights.training
        self.fingerprint = weights.fingerprint

    def _shares_network_with(self, other: Any) -> bool:
        return all(np.array_equal(ours, other.arrays.get(k)) for k, ours in self.arrays.items())


def _loaded(kind: type[Network], weights: Weights, **arguments: int) -> Network:
    """The network that holds these weights, or a ValueError."""
    with torch.device("meta"):  # so that it takes no memory or random numbers before it is checked
        network = kind(
            **arguments, width=weights.options["width"], rounds=weights.options["rounds"]
        )
    tensors = {key: torch.tensor(array).float() for key, array in weights.arrays.items()}
    try:
        network.load_state_dict(tensors, assign=True)
    except RuntimeError as error:
        raise ValueError(str(error).splitlines()[1].strip()) from None
    return network
