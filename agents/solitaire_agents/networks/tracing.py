"""The step from a tensor to numpy, which no trace or export can follow."""

import torch

from solitaire_env.authoring import Array


def untraced(observations: torch.Tensor) -> Array:
    """The tensor as an array. A trace would keep that as a constant, and so is refused."""
    if torch.jit.is_tracing() or torch.compiler.is_exporting():  # type: ignore[attr-defined, no-untyped-call]
        raise RuntimeError(
            "this network cannot be traced or exported, since code outside torch reads its"
            " observations: play it in torch, or store it with save_agent"
        )
    return observations.numpy(force=True)
