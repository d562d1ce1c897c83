"""Pyramid's `planner`: expectimax over the unseen cards, with the value network at the leaves.

It looks one more turn ahead at a time, and only at the stops that are still close to the best.
"""

from collections.abc import Callable

import numpy as np

from solitaire_agents.players.agent import best_legal
from solitaire_agents.players.chains import (
    MOST_STOPS,
    STOP,
    best_stop,
    final_worth,
    is_final,
    list_stops,
)
from solitaire_agents.players.value import Value
from solitaire_env.bits import lowest
from solitaire_env.compiling import Array, Record, compiled, kernel
from solitaire_env.games.pyramid.observe import recall
from solitaire_env.games.pyramid.position import SLOTS
from solitaire_env.games.pyramid.rules import turn

# For each turn of look-ahead: how far behind the best a stop may be and still be looked into.
MARGINS = (0.15, 0.05, 0.012)
_MOST_RIVALS = 4
_SHORT_STOCK = 24  # the third turn costs the cube of the stock, so it waits for a short one

Weigh = Callable[[Array, Record, Record], float]


@compiled
def _by_network(levels: Array, net: Record, aim: Record) -> float:
    """The worth of the best stop from `levels[0, 0].position`."""
    stops = levels[0]
    return float(stops[best_stop(stops, list_stops(stops, aim), net, aim)].worth)


def _over_next_card(weigh: Weigh) -> Callable[[Record, Array, Record, Record], float]:
    @kernel
    def expect(position: Record, levels: Array, net: Record, aim: Record) -> float:
        total, cards = 0.0, position.unseen
        while cards:
            levels[0, 0].position = position
            turn(levels[0, 0].position, lowest(cards))
            cards &= cards - 1
            total += weigh(levels, net, aim)
        return float(total / position.stock_size)

    return expect


def _a_turn_deeper(expect: Callable[[Record, Array, Record, Record], float]) -> Weigh:
    @compiled
    def weigh(levels: Array, net: Record, aim: Record) -> float:
        """The network picks the stop, and look-ahead gives its worth."""
        stops = levels[0]
        n = list_stops(stops, aim)
        stop = stops[best_stop(stops, n, net, aim) if n > 1 else 0]
        if is_final(stop.position):
            return final_worth(stop.position, aim)
        return expect(stop.position, levels[1:], net, aim)

    return weigh


_ONE_TURN = _over_next_card(_by_network)
_TWO_TURNS = _over_next_card(_a_turn_deeper(_ONE_TURN))
_THREE_TURNS = _over_next_card(_a_turn_deeper(_TWO_TURNS))


@kernel
def _open_turn(seen: Array, aces: int, nets: Array, aims: Array, stops: Array) -> int:
    recall(stops[0].position, seen, aces)
    n = list_stops(stops, aims[0])
    best_stop(stops, n, nets[0], aims[0])
    return n


class PyramidPlanner(Value):
    def choose(self, observations: Array, masks: Array) -> Array:
        worths = self.worths(observations)
        actions = best_legal(worths, masks)
        close = worths >= worths.max(axis=1, keepdims=True) - MARGINS[0]
        for row in np.flatnonzero((close & masks).sum(axis=1) > 1):
            actions[row] = self._plan(observations[row])
        return actions

    def _plan(self, seen: Array) -> int:
        levels = np.empty((len(MARGINS) + 1, MOST_STOPS), STOP)
        n = _open_turn(seen, self.game.ace_rule(self.aces), self.nets, self.aims, levels[0])
        stops = levels[0, :n]
        for expect, margin in zip((_ONE_TURN, _TWO_TURNS, _THREE_TURNS), MARGINS, strict=True):
            stops = stops[np.argsort(-stops["worth"], kind="stable")[:_MOST_RIVALS]]
            stops = stops[stops["worth"] >= max(stops[0]["worth"] - margin, 0)]
            if len(set(stops["action"])) == 1:
                break
            if expect is _THREE_TURNS and stops[0]["position"]["stock_size"] > _SHORT_STOCK:
                break
            for stop in stops:
                position = stop["position"]
                if position["stock_size"] and position["placed"] < SLOTS:
                    stop["worth"] = expect(position, levels[1:], self.nets[0], self.aims[0])
        return int(stops["action"][stops["worth"].argmax()])
