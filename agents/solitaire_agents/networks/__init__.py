"""The neural networks, their inputs and their stored weights. Those exported here need torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_env.utils.errors import require

if TYPE_CHECKING:
    from solitaire_agents.networks.token_network import TokenNetwork, TokenScorer

__all__ = ["TokenNetwork", "TokenScorer"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", name, "torch")
    return getattr(import_module(f"{__name__}.token_network"), name)
