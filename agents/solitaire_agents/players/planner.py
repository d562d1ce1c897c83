"""What the planners share: each has a `Value`, and improves on its first opinion."""

from copy import copy
from typing import Any, cast

from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.value import SearchAgent, Value
from solitaire_env.authoring import Array
from solitaire_env.errors import check_integer

MAX_EFFORT = 10**8


class Planner(SearchAgent):
    """A deeper search on top of a value agent.

    Attributes:
        value: That agent. The planner shares its `values` and `facts`.
        effort: How hard it searches, in a unit of its own.
    """

    name = "planner"

    def __init__(self, weights: Weights, effort: int) -> None:
        self.value = Value(weights)
        super().__init__(weights.game, "cards", **self.value.keywords)
        self.training = weights.training
        self.fingerprint = weights.fingerprint
        self.facts = self.value.facts
        self.effort = check_integer("effort", effort, 1, MAX_EFFORT)

    @property
    def measure(self) -> str:  # type: ignore[override]
        return self.value.measure

    @property
    def search(self) -> int:
        """The most positions that it lists for the real turn."""
        return self.value.search

    def values(self, facts: Any) -> Array:
        """The same as `Value.values`."""
        return self.value.values(facts)

    def under(self, **keywords: Any) -> "Planner":
        planner = copy(self)
        planner.value = cast(Value, self.value.under(**keywords))
        planner.chosen = planner.value.chosen
        return planner
