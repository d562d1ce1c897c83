"""The agents of an evaluation: their names, their common rules, and how they were trained."""

from collections.abc import Container, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.evaluation.deals import count_shared
from solitaire_agents.loading.adapters import as_agent, is_seed_list
from solitaire_agents.loading.catalogue import agent_names
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.baselines import Baseline, Random
from solitaire_agents.players.lookahead import Planner
from solitaire_agents.players.value import Value
from solitaire_env.authoring import Game, Variant
from solitaire_env.states.starts import Items, check_items

DEFAULT_RULES = "default rules"


def make_agents(
    given: Any, baseline: Any, game: Game, obs: str | None, rules: dict[str, Any]
) -> tuple[dict[str, Agent], Variant, str | None]:
    """Make the agents that `evaluate` is given. They choose the rules that `rules` leaves open.

    Returns:
        The agents under distinct names, with `random` last; the rules; and the baseline's name.
    """
    named = given_agents(given)
    if baseline is not None and _index_of(baseline, named) is None:
        named.append((None, baseline))
    if any(is_seed_list(policy) for _, policy in named):
        raise TypeError("a list is the seeds of one entry: score them with compare")

    # A name stands for the agent that suits the rules, so it is made once they are known.
    policies = [
        policy if is_agent_name(policy, game.name) else as_agent(policy, game, obs)
        for _, policy in named
    ]
    variant = _common_variant([p for p in policies if isinstance(p, Agent)], game, rules)

    agents: dict[str, Agent] = {}
    random: Agent = Random(game.name)
    labels = []
    for (label, _), policy in zip(named, policies, strict=True):
        agent = as_agent(policy, game, obs, **variant)
        reads = encoding_of(agent)
        if obs not in (None, agent.obs, reads) and not isinstance(agent, Baseline):
            raise ValueError(f"{agent.name} reads obs={reads!r}, so it cannot play on {obs!r}")
        if type(agent) is Random and label in (None, "random"):
            label = "random"
            random = agent
        elif label == "random":
            raise ValueError("the name 'random' is kept for the random agent")
        else:
            label = label or free_name(agent.name, agents)
            agents[label] = agent
        labels.append(label)
    index = None if baseline is None else _index_of(baseline, named)
    return {**agents, "random": random}, variant, None if index is None else labels[index]


def is_agent_name(policy: Any, game: str) -> bool:
    """Whether it names a shipped agent, as "value" and "planner@4" do."""
    return isinstance(policy, str) and policy.partition("@")[0] in (*agent_names(game), "best")


def given_agents(given: Any) -> list[tuple[str | None, Any]]:
    """A (name, agent) for each agent that was given. The name is None unless a dict gave it."""
    if not isinstance(given, Mapping):
        return [(None, each) for each in (given if isinstance(given, list | tuple) else [given])]
    for name in given:
        if not (isinstance(name, str) and name):
            raise TypeError(f"an agent's name must be some text, not {name!r}")
    return list(given.items())


def _index_of(baseline: Any, entries: list[tuple[str | None, Any]]) -> int | None:
    """The index of the first entry with that name, or else of the same object or path."""
    called = [label or own_name(policy) for label, policy in entries]
    if isinstance(baseline, str) and baseline in called:
        return called.index(baseline)
    for index, (_, policy) in enumerate(entries):
        paths = isinstance(baseline, str | Path) and isinstance(policy, str | Path)
        if policy is baseline or (paths and Path(policy) == Path(baseline)):
            return index
    return None


def own_name(policy: Any) -> str | None:
    return getattr(policy, "name", None) or getattr(policy, "__name__", None)


def free_name(wanted: str, taken: Container[str]) -> str:
    name = wanted
    copies = 1
    while name in taken or name == "random":
        copies += 1
        name = f"{wanted} ({copies})"
    return name


def _common_variant(agents: list[Agent], game: Game, settled: dict[str, Any]) -> Variant:
    chosen: dict[str, Any] = {}
    for agent in agents:
        for name, value in agent.chosen.items():
            if name not in settled and chosen.setdefault(name, value) != value:
                raise ValueError(
                    f"these agents were made for different rules, {name}={chosen[name]} and"
                    f" {name}={value}: say which to play"
                )
    return game.variant(**chosen | settled)


def encoding_of(agent: Agent) -> str:
    """The encoding that its network reads, which in a search is that of the afterstates."""
    return agent.facts if isinstance(agent, Value | Planner) else agent.obs


def trained_under(agent: Agent) -> str | None:
    """The rules of its training, such as "draw=1" or "default rules". None if they are unknown."""
    known = {key: agent.keywords[key] for key in agent.game.keywords if key in agent.keywords}
    if len(known) < len(agent.game.keywords) or not (known or training_of(agent)):
        return None
    return str(agent.game.variant(**known)) or DEFAULT_RULES


def count_trained_on(agent: Agent, items: Items) -> int:
    """How many of the items are of deals that the agent's training started from."""
    starts = training_of(agent).get("starts")
    if starts is None or not len(starts):
        return 0
    numbers = all(isinstance(start, int) for start in starts)  # in any order: they were checked
    return count_shared(items, np.array(starts, np.uint64) if numbers else check_items(starts))


def training_steps(agent: Agent) -> int | None:
    """The steps of its training, or None unless it records them as a number."""
    steps = training_of(agent).get("steps")
    return round(float(steps)) if isinstance(steps, Real) else None


def training_of(agent: Agent) -> dict[str, Any]:
    """What it records of its training, such as `steps` and `starts`; empty if nothing."""
    # A user's subclass may keep something else under this name, as torch's modules do.
    return agent.training if isinstance(agent.training, dict) else {}
