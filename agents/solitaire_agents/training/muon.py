"""The Muon optimizer."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MUON_MOMENTUM = 0.9
_NEWTON_SCHULZ_ROUNDS = 5
_A, _B, _C = 3.4445, -4.775, 2.0315  # the polynomial that torch.optim.Muon uses
_STEP_SIZE = 0.2  # the root mean square of a Muon step over the learning rate, about that of Adam


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's step made nearly orthogonal.

    torch.optim.Muon takes matrices alone and works in bfloat16, which many processors lack.
    """

    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                state = self.state[parameter]
                gradient = parameter.grad
                if not state:
                    state["momentum"] = torch.zeros_like(parameter)
                state["momentum"].lerp_(gradient, 1 - _MUON_MOMENTUM)
                direction = _orthogonal(gradient.lerp(state["momentum"], _MUON_MOMENTUM))
                size = group["lr"] * _STEP_SIZE * max(parameter.shape) ** 0.5
                parameter.sub_(direction, alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz rounds push every singular value towards 1. A vector gets length 1."""
    matrix = matrix / (matrix.norm() + 1e-12)
    if matrix.numel() == max(matrix.shape):
        return matrix
    tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if tall else matrix
    for _ in range(_NEWTON_SCHULZ_ROUNDS):
        square = wide @ wide.T
        wide = wide.addmm(square.addmm(square, square, beta=_B, alpha=_C), wide, beta=_A)
    return wide.T if tall else wide
