"""Each game's side of the agents: its `greedy`, its shipped agents and its training defaults."""

from solitaire_agents.games.defaults import entry_of
from solitaire_agents.games.entry import Entry
from solitaire_agents.networks.readers import Slots
from solitaire_agents.players.baselines import AlwaysPlay, Baseline

__all__ = ["AlwaysPlay", "Baseline", "Entry", "Slots", "entry_of"]
