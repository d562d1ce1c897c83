"""Training runs: `train(make_plan("pyramid"), Path("runs/first"))`."""

from solitaire_agents.training.loop import resume, train
from solitaire_agents.training.plan import Plan, make_plan

__all__ = ["Plan", "make_plan", "resume", "train"]
