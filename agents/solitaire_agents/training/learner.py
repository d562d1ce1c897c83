"""What the training loop needs of an algorithm, and the learner that a plan names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Protocol

from solitaire_agents.networks.weights import Weights
from solitaire_agents.runs.plan import Plan
from solitaire_agents.training.td_lambda import TdLearner
from solitaire_env.authoring import Array

# Named rather than imported, since torch takes seconds to load and may be absent.
_WITH_TORCH = {
    "ppo": "ppo:Sb3Learner",
    "dqn": "ppo:Sb3Learner",
    "a2c": "a2c:A2cLearner",
    "value": "token_value:TokenValueLearner",
}


class Learner(Protocol):
    """What the training loop needs of an algorithm."""

    def learn(self, steps_done: int) -> dict[str, float]:
        """Train for a moment. Returns `steps`, `games` and `wins`, and other metrics to log."""

    def weights(self) -> Weights:
        """The agent as it is now."""

    def snapshot(self) -> dict[str, Array]:
        """All that is needed to go on training."""

    def restore(self, arrays: dict[str, Array], steps_done: int) -> None:
        """Go on from a snapshot that was taken after `steps_done` steps."""


def _uses_torch(plan: Plan) -> bool:
    return plan.algo != "value" or plan.keywords["obs"] == "tokens"


def make_learner(plan: Plan, device: str = "cpu") -> Learner:
    """An untrained learner for a plan."""
    if _uses_torch(plan):
        learner: Learner = resolve_name(f"{__package__}.{_WITH_TORCH[plan.algo]}")(plan, device)
        return learner
    if device not in ("cpu", "auto"):
        raise ValueError(f"the value learner on facts runs on the CPU only, not on {device!r}")
    return TdLearner(plan)


@contextmanager
def one_torch_thread(plan: Plan) -> Iterator[None]:
    """The networks are so small that more threads only contend. OMP_NUM_THREADS overrules this."""
    if not _uses_torch(plan) or "OMP_NUM_THREADS" in os.environ:
        yield
        return
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
