"""The exact endgame of the `value` agent: expectimax over every order of the last hidden cards.

A chance node is cut off once even a win with each of its other cards could not beat an earlier
choice, as in Ballard's Star1 (1983).
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from solitaire_agents.players.turn import UNREACHABLE, final_value_for, tried_actions
from solitaire_env.authoring import Array, Game, Record, bits, compiled, kernel
from solitaire_env.kernels.records import record_type

MAX_ENDGAME = 10
BUDGET = 4_000_000  # positions for one move; past that, the network's values stand
_TIE_BREAK = 1e-9  # the weight that is left to the network


@cache
def _step_type(game: Game) -> np.dtype[np.void]:
    fields = [
        ("position", game.position),
        ("untried", np.int64),  # actions, or cards if one is due
        ("cards", np.int64),  # how many could be the one that is due; 0 if none is
        ("found", np.float64),  # the best action's value so far, or the sum of the cards'
        ("alpha", np.float64),  # a value that an earlier choice is already sure of
    ]
    return record_type(fields)


def new_line(game: Game) -> Array:
    """The stack of expectimax: room for the steps from a position to the end of its game."""
    return np.zeros(game.longest + MAX_ENDGAME + 1, _step_type(game))


@cache
def expectimax_for(game: Game) -> Callable[..., None]:
    """Compile `expectimax(positions, most_hidden, budget, objective, line, values, solved)`.

    For each position with few enough hidden cards, it makes the actions' `values` exact.
    """
    begin = game.part("afterstates.begin", "the endgame")
    reveal = game.part("afterstates.reveal", "the endgame")
    hidden_cards = game.part("hidden.cards", "the endgame")
    legal = game.rules.legal
    final_value = final_value_for(game)
    n_actions = game.actions

    @compiled
    def enter(step: Record, due: bool, alpha: float, objective: Record) -> None:
        position = step.position
        step.untried = hidden_cards(position) if due else tried_actions(legal(position), objective)
        step.cards = bits.count(step.untried) if due else 0
        step.alpha = alpha
        step.found = 0 if step.untried else final_value(position, objective)

    @compiled
    def play_out(line: Array, budget: int, objective: Record) -> int:
        """Leave the value of `line[0]` in its `found`. Returns what is left of the budget."""
        depth = 0
        while budget > 0 and depth + 1 < len(line):
            step = line[depth]
            hope = step.found + bits.count(step.untried)  # if all the other cards win
            can_improve = hope > step.alpha * step.cards if step.cards else step.found < 1
            if step.untried and can_improve:
                choice = bits.lowest(step.untried)
                step.untried &= step.untried - 1
                child = line[depth + 1]
                child.position = step.position
                if step.cards:
                    due = reveal(child.position, choice)
                    alpha = step.alpha * step.cards - hope + 1
                else:
                    due = begin(child.position, choice)
                    alpha = max(step.alpha, step.found)
                enter(child, due, alpha, objective)
                depth += 1
                budget -= 1
                continue
            if step.cards:
                step.found = hope / step.cards
            if depth == 0:
                return budget
            depth -= 1
            parent = line[depth]
            if parent.cards:
                parent.found += step.found
            else:
                parent.found = max(parent.found, step.found)
        return 0

    @kernel
    def expectimax(
        positions: Array,
        most_hidden: int,
        budget: int,
        objective: Array,
        line: Array,
        values: Array,
        solved: Array,
    ) -> None:
        first = line[0]
        exact = bits.scratch(n_actions, np.float64)
        for row in range(len(positions)):
            if bits.count(hidden_cards(positions[row])) > most_hidden:
                continue
            actions = tried_actions(legal(positions[row]), objective[0])
            left = budget
            for nth in range(bits.count(actions)):
                first.position = positions[row]
                due = begin(first.position, bits.nth(actions, nth))
                enter(first, due, UNREACHABLE, objective[0])
                left = play_out(line, left, objective[0])
                exact[nth] = first.found
            solved[row] = left > 0
            if solved[row]:
                for nth in range(bits.count(actions)):
                    action = bits.nth(actions, nth)
                    guess = values[row, action]
                    values[row, action] = exact[nth] + _TIE_BREAK * (guess - exact[nth])

    return expectimax
