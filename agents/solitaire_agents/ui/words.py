"""Games, results, agents and cards in the words that a player is shown."""

import re
from functools import lru_cache

from solitaire_agents.evaluation.report import labelled, titled
from solitaire_agents.players.agent import Agent
from solitaire_agents.ui.scenes import shared_scene
from solitaire_env import State
from solitaire_env.authoring import Caption, cards


def status_of(state: State) -> str:
    """How a game stands beyond its score, such as Vegas's money and passes. Most have none."""
    captions = [item for item in shared_scene(state) if isinstance(item, Caption)]
    return ", ".join(caption.status for caption in captions if caption.status)


def outcome_of(state: State) -> str:
    """How a game ended, with its status, or "" while it goes on.

    A status that begins with + is a gain, such as money, and then the game is not called lost.
    """
    if state.legal or not (status := status_of(state)):
        return state.outcome()
    if status.startswith("+") and not state.won and not state.forfeited:
        return f"Ended ahead, score {state.score} ({status})"
    return f"{state.outcome()} ({status})"


def name_of(agent: Agent) -> str:
    """An agent's name, which says so if it sees hidden cards."""
    return labelled(agent.name, agent.game.encodings[agent.obs].sees_all_cards)


def opinion_heading(agent: Agent) -> str:
    """What the numbers in an agent's opinion are."""
    if agent.measure == "probability":
        return f"How likely the agent ({name_of(agent)}) is to choose each move:"
    return f"The {agent.measure} that the agent ({name_of(agent)}) gives each move:"


def heading(state: State) -> str:
    """A game's title, its deal, and any rules that are not the usual ones."""
    which = "your deck" if state.deal is None else f"deal {state.deal}"
    return titled(state.game, which, state.variant)


@lru_cache(maxsize=4096)
def with_symbols(text: str) -> str:
    """Cards as their faces show them: TH becomes 10♥."""

    def face(match: re.Match[str]) -> str:
        return cards.card_symbols(cards.card_number(match[0])).replace("T", "10")

    return re.sub(rf"\b{cards.CARD_PATTERN}\b", face, text)
