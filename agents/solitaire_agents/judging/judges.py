"""Who can judge: an agent that gives win chances, or the solver."""

import zlib
from pathlib import Path
from typing import Any

from solitaire_agents.adapters import load_agent
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_env import State
from solitaire_env.authoring import Game, Variant

SOLVER = "solver"


def is_solver(judge: Any) -> bool:
    return isinstance(judge, str) and judge == SOLVER


def seed_from(agent: Agent, state: State) -> None:
    """Seed an agent from what a player sees, so that it says the same whenever it is asked."""
    agent.seed(agent.own_seed ^ zlib.crc32(str(state).encode()))


def load_judge(judge: Any, game: Game, variant: Variant) -> Agent:
    """The agent that `judge` names or is, under these rules. The caller's own is left as it is."""
    if isinstance(judge, Agent):
        if judge.game is not game:
            raise ValueError(f"{judge.name} is an agent for {judge.game.name}, not {game.name}")
        agent = judge.under(**variant)
    elif isinstance(judge, str | Path):
        game.part("afterstates", "a judge that gives win chances")
        agent = load_agent(judge, game.name, **variant)
    else:
        raise TypeError(f"a judge is an agent, its name or its run, not a {type(judge).__name__}")
    if check_adviser(agent).measure != "win chance":
        raise ValueError(
            f"{agent.name} cannot judge, as it gives no win chances:"
            " name an agent with a value network that was trained for wins, such as value"
        )
    agent.seed(agent.own_seed)
    return agent
