"""Torch networks as `Weights`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from torch import Tensor, nn

from solitaire_agents.networks.readers import SlotReader
from solitaire_agents.networks.scorer import ActionScorer
from solitaire_agents.networks.token_network import TokenScorer, TokenValues
from solitaire_agents.networks.weights import ACTIVATIONS, TOKEN_POLICY, TOKEN_VALUE, Weights
from solitaire_env.authoring import Array


def arrays_of(tensors: dict[str, Tensor], prefix: str = "") -> dict[str, Array]:
    """Copies of tensors, as numpy arrays."""
    return {prefix + name: np.array(tensor.cpu().numpy()) for name, tensor in tensors.items()}


def token_weights(
    network: TokenScorer | TokenValues, game: str, keywords: dict[str, Any], **options: Any
) -> Weights:
    """The weights of a network on `tokens`, with its shape and these options."""
    kind = TOKEN_VALUE if isinstance(network, TokenValues) else TOKEN_POLICY
    options |= {"width": network.body.width, "rounds": network.body.rounds}
    return Weights.trained_now(kind, game, keywords, arrays_of(network.state_dict()), options)


def scorer_weights(
    scorer: ActionScorer | TokenScorer, game: str, keywords: dict[str, Any]
) -> Weights:
    """The weights of a scorer, without its value head."""
    if isinstance(scorer, TokenScorer):
        return token_weights(scorer, game, keywords)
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
