"""What the learners that use torch share: the device, the network, optimizers and snapshots."""

import torch

from solitaire_agents.games import entry_of
from solitaire_agents.networks.conversion import arrays_of
from solitaire_agents.networks.old_token_reader import TokenReader
from solitaire_agents.networks.readers import Slots, is_tokens, reader_of
from solitaire_agents.networks.scorer import ActionScorer
from solitaire_agents.networks.token_network import TokenScorer
from solitaire_agents.runs.plan import Plan
from solitaire_agents.training.muon import Muon
from solitaire_agents.utils.migrations import predates_token_network
from solitaire_env import load_game
from solitaire_env.authoring import Array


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
        templates = {"step": torch.zeros(()), "exp_avg": parameter, "exp_avg_sq": parameter}
        if isinstance(optimizer, Muon):
            templates = {"momentum": parameter}
        saved["state"][index] = {
            k: tensor(f"adam/{index}/{k}", like) for k, like in templates.items()
        }
    optimizer.load_state_dict(saved)
