"""Agents, evaluation and training for solitaire_env. Only training needs torch.

Start with `make_agent`, `evaluate` and `train`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_agents.utils import migrations  # isort: skip (first, since it serves later imports)

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.chat.client import ChatClient
from solitaire_agents.evaluation.benchmark import Benchmark
from solitaire_agents.evaluation.evaluate import compare, evaluate
from solitaire_agents.evaluation.pages import to_html
from solitaire_agents.evaluation.pictures import to_picture
from solitaire_agents.evaluation.report import Comparison, Report
from solitaire_agents.evaluation.run_benchmark import benchmark
from solitaire_agents.evaluation.sheets import to_csv
from solitaire_agents.judging.labels import label
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.loading.catalogue import agent_names, make_agent, shipped_weights
from solitaire_agents.loading.models import Model
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.lookahead import Lookahead
from solitaire_agents.players.sampler import Sampler
from solitaire_agents.players.value import Value
from solitaire_agents.training.datasets import record
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.review import review
from solitaire_agents.utils.workers import connect_to_ray
from solitaire_env import NO_ACTION

if TYPE_CHECKING:
    from solitaire_agents.runs.plan import make_plan
    from solitaire_agents.runs.run import Run
    from solitaire_agents.training.loop import resume, train
    from solitaire_agents.training.sb3_export import save_agent
    from solitaire_agents.training.seeds import train_seeds

__all__ = [
    "NO_ACTION",
    "Agent",
    "Benchmark",
    "ChatAgent",
    "ChatClient",
    "Comparison",
    "Lookahead",
    "Model",
    "Replay",
    "Report",
    "Run",
    "Sampler",
    "Value",
    "agent_names",
    "benchmark",
    "compare",
    "connect_to_ray",
    "evaluate",
    "label",
    "load_agent",
    "make_agent",
    "make_plan",
    "record",
    "resume",
    "review",
    "save_agent",
    "shipped_weights",
    "to_csv",
    "to_html",
    "to_picture",
    "train",
    "train_seeds",
]

# Only training needs these, so they load on first use.
_LAZY = {
    "make_plan": "runs.plan",
    "Run": "runs.run",
    "resume": "training.loop",
    "train": "training.loop",
    "save_agent": "training.sb3_export",
    "train_seeds": "training.seeds",
}


def __getattr__(name: str) -> Any:
    if name == "sb3":
        return import_module(f"{__name__}.{name}")
    if name not in _LAZY:
        return migrations.MOVED.find(__name__, name)
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "games", "networks", "sb3"]
