"""What the learners that use torch share: the device, the network, optimizers and snapshots."""

from collections.abc import Iterable

import torch
from torch import Tensor

from solitaire_agents.games import entry_of
from solitaire_agents.networks.conversion import arrays_of
from solitaire_agents.networks.old_token_reader import TokenReader
from solitaire_agents.networks.readers import Slots, is_tokens, reader_of
from solitaire_agents.networks.scorer import ActionScorer
from solitaire_agents.networks.token_network import TokenScorer
from solitaire_agents.runs.plan import Plan
from solitaire_agents.utils.migrations import predates_token_network
from solitaire_env import load_game
from solitaire_env.authoring import Array

_MUON_MOMENTUM = 0.9
_NEWTON_SCHULZ_ROUNDS = 5
_A, _B, _C = 3.4445, -4.775, 2.0315  # the polynomial that torch.optim.Muon uses
_STEP_SIZE = 0.2  # the root mean square of a Muon step over the learning rate, about that of Adam


def checked_device(device: str) -> torch.device:
    """The device with this name, once it has shown that it works. "auto" prefers CUDA."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot train on {device!r}: {str(error).splitlines()[0]}") from None
    return torch.device(device)


def scorer_for(plan: Plan) -> ActionScorer | TokenScorer | None:
    """The plan's network, if it is one that shares its weights between actions."""
    settings = plan.settings
    game = load_game(plan.game)
    if settings["flat"]:
        return None
    if not is_tokens(game, settings["obs"]):
        reader = reader_of(game, settings["obs"], slots_for(plan))
        return ActionScorer(reader, settings["width"]) if reader else None
    if predates_token_network(plan.tuning):
        return ActionScorer(TokenReader(game.actions), settings["width"])
    return TokenScorer(game.actions, settings["width"], settings["rounds"])


def slots_for(plan: Plan) -> Slots | None:
    """The shape of the board, if the plan's network needs it."""
    return entry_of(plan.game).slots if plan.keywords["obs"] == "cards" else None


def optimizer_for(network: torch.nn.Module, plan: Plan) -> torch.optim.Optimizer:
    """Adam or Muon, as the plan says."""
    kind = Muon if plan.settings["optimizer"] == "muon" else torch.optim.Adam
    return kind(network.parameters(), lr=plan.rate)


def snapshot_of(network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Array]:
    """The weights under "policy/", and the optimiser's moments under "adam/", whichever it is."""
    arrays = arrays_of(network.state_dict(), "policy/")
    for index, moments in optimizer.state_dict()["state"].items():
        arrays |= arrays_of(moments, f"adam/{index}/")
    return arrays


def restore_from(
    arrays: dict[str, Array], network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    """Load a snapshot. A missing array is a KeyError, and one of the wrong shape a ValueError."""

    def tensor(key: str, like: torch.Tensor) -> torch.Tensor:
        if arrays[key].shape != like.shape:
            raise ValueError(f"{key} has shape {arrays[key].shape}, not {tuple(like.shape)}")
        return torch.tensor(arrays[key])

    network.load_state_dict({k: tensor(f"policy/{k}", v) for k, v in network.state_dict().items()})
    if not any(key.startswith("adam/") for key in arrays):  # saved before the first update
        return
    saved = optimizer.state_dict()
    for index, parameter in enumerate(
        p for group in optimizer.param_groups for p in group["params"]
    ):
        likes = {"step": torch.zeros(()), "exp_avg": parameter, "exp_avg_sq": parameter}
        if isinstance(optimizer, Muon):
            likes = {"momentum": parameter}
        saved["state"][index] = {k: tensor(f"adam/{index}/{k}", like) for k, like in likes.items()}
    optimizer.load_state_dict(saved)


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
