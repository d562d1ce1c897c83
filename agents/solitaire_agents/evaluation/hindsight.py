"""Where a winnable deal was thrown away, as judged by a solver that sees all cards.

All that is said here holds under the rules of the game that was played.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from solitaire_agents.evaluation.report import Report
from solitaire_env import State, load_game
from solitaire_env.solver.solving import winning_line

_MOST_TRIED = 20
_BUDGET = 2_000_000  # positions, which a person can wait for
_SECOND_BUDGET = 6_000_000  # for the few moves that the first leaves in doubt


class Blunder(NamedTuple):
    state: State  # the last one that could be won
    played: str
    better: str
    place: int = 0  # of the deal in a report


class Hindsight(NamedTuple):
    """What a solver that sees all cards says of a finished game.

    Attributes:
        summary: Whether the deal could be won and which move threw it away, in words.
        last_chance: How many moves lead to the last position that it knows to be winnable in a
            lost game, or None.
    """

    summary: str
    last_chance: int | None = None


def blunder_in(end: State, first: int = 0) -> Blunder | None:
    """The move that lost a game, from move `first` on. None if the solver finds none."""
    safe, better, lost = _turning_point(end, first)
    if better is None or lost != safe + 1 or lost > len(end.actions):
        return None
    state = end.before(safe)
    return Blunder(state, state.describe(end.actions[safe]), state.describe(better))


def _turning_point(end: State, first: int) -> tuple[int, int | None, int]:
    """Where a game was lost, by halving: once it is lost it stays lost.

    Returns:
        The number of moves that lead to the last position known to be winnable; a move that wins
        there, or None if there is no such position; and the number that lead to the first one
        known to be lost. The solver left those in between undecided.
    """
    safe, line, lost = _narrowed(end, first - 1, [], len(end.actions) + 1, _BUDGET)
    if line and lost > safe + 1:
        safe, line, lost = _narrowed(end, safe, line, lost, _SECOND_BUDGET)
    return safe, line[0] if line else None, lost


def _narrowed(
    end: State, safe: int, line: list[int], lost: int, budget: int
) -> tuple[int, list[int], int]:
    """`safe`, a winning line from there, and `lost`, after solving positions in between."""
    solved = cache(lambda made: winning_line(end.before(made), budget))

    def verdict(made: int) -> str:
        return solved(made)[0]

    positions = range(len(end.actions) + 1)
    lost = bisect_left(positions, True, safe + 1, lost, key=lambda m: verdict(m) == "unwinnable")
    doubt = lost
    if lost - 1 > safe and verdict(lost - 1) == "unknown":
        doubt = bisect_left(positions, True, safe + 1, lost, key=lambda m: verdict(m) != "winnable")
    if doubt - 1 > safe:
        safe = doubt - 1
        line = solved(safe)[1]

    # Of the undecided positions, those on the winning line are winnable,
    while line and safe + 1 < lost and end.actions[safe] == line[0]:
        safe += 1
        line = line[1:]
    # and those with only forced moves before a lost one are lost.
    while safe + 1 < lost <= len(end.actions) and len(end.before(lost - 1).legal) == 1:
        lost -= 1
    return safe, line, lost


def blunders(report: Report, agent: str) -> Iterator[Blunder]:
    missed = np.flatnonzero((report.verdicts == "winnable") & ~report.games[agent]["won"])
    for index in missed[:_MOST_TRIED].tolist():
        first = len(report.start(index).actions)
        if found := blunder_in(report.state(agent, index), first):
            yield found._replace(place=index)


def hindsight_of(end: State) -> Hindsight:
    """Whether a finished game could have been won. It can be slow."""
    if end.legal:
        raise ValueError("hindsight sees all cards, so it waits until the game is over")
    if end.won:
        return Hindsight("The deal could be won, and was.")
    game = load_game(end.game)
    solved = load_game(game.solved_as or game.name)
    if solved.pruning is None:
        return Hindsight(f"{game.title} has no solver to say if the deal could be won.")
    verdict, _ = winning_line(end.before(0), _BUDGET)
    if verdict == "unwinnable":
        caveat = f" {solved.verdict_caveat}" if solved.verdict_caveat else ""
        return Hindsight(f"The deal could not be won, whatever you played.{caveat}")
    safe, better, lost = _turning_point(end, 0)
    deal = "The deal could be won."
    if better is None:
        deal = "The solver could not tell whether the deal could be won."
    if lost > len(end.actions):
        return Hindsight(f"{deal} The game was forfeited.")
    last = f"{lost}, {end.moves()[lost - 1]},"
    if better is None:
        return Hindsight(f"{deal} After move {last} it could not.")
    if lost == safe + 1:
        winning = end.before(safe).describe(better)
        return Hindsight(f"{deal} Move {last} threw it away; {winning} would have won.", safe)
    span = f"from {safe + 1} to {lost}"
    return Hindsight(f"{deal} One of the moves {span} lost it; the solver cannot tell which.", safe)
