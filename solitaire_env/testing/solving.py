"""The checks of a game's solver: its wins replay, and its pruning loses none."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np

from solitaire_env.core.deals import new_stream
from solitaire_env.core.game import Game
from solitaire_env.solver.search import VERDICTS, never_hopeless
from solitaire_env.solver.solving import solve, solve_positions
from solitaire_env.testing.nodes import (
    Node,
)

_BUDGET = 20_000  # positions for each deal that is solved
_SMALL_BUDGET = 2_000  # and for each of the many positions near a winning line
_LAST_MOVES = 40  # of a winning line, whose positions are small enough for that
_MOVES_ASTRAY = 6


def checked_legal(node: Node) -> list[int]:
    game = node.game
    legal = node.legal
    if legal and legal[-1] >= game.actions:
        node.fail(f"`rules.legal` holds {legal[-1]}, but the game has {game.actions} `actions`")
    if legal and node.outcome[0]:
        node.fail("it is won, but `rules.legal` is not empty")
    if not game.masked and 0 < len(legal) < game.actions:
        node.fail(f"it is not `masked`, but only the actions {legal} are legal")
    return legal


def check_solver(lines: list[list[Node]], rng: np.random.Generator) -> list[list[Node]]:
    """Hold the solver to lines that win. Returns its own, which reach what chance seldom does."""
    game = lines[0][0].game
    variant = lines[0][0].variant
    stream = new_stream(0)
    assert game.pruning is not None
    for node in (node for line in lines[:20] for node in line[:-1]):
        untried = rng.permutation(node.legal)[rng.integers(len(node.legal)) :].tolist()
        picked = game.pruning.pick(node.position, sum(1 << a for a in untried), stream[0])
        if picked not in untried:
            node.fail(f"`pruning.pick` chose {picked}, which is not among the untried {untried}")

    won = [line for line in lines if line[-1].outcome[0]]
    solved = []
    for line in lines[: len(lines) // 4 + 1]:
        solution = solve(game.name, deal=line[0].deal, budget=_BUDGET, **variant)
        if solution.verdict == "winnable":
            solved.append(_followed(line[0], solution.actions))
    for line in won + solved:
        score = line[-1].outcome[1]
        for node in line[:-1]:
            if game.pruning.hopeless(node.position, score):
                node.fail(f"`pruning.hopeless` is true, but a win with score {score} follows")
    for line in won:
        if solve(game.name, deal=line[0].deal, budget=_BUDGET, **variant).verdict == "unwinnable":
            line[-1].fail("it is won, but the solver calls the deal unwinnable: see `pruning`")
    for line in solved[:10]:
        _check_shortcuts(line[-_LAST_MOVES:][0], rng)
    if solved:
        _check_pruning([node for line in solved for node in line[-_LAST_MOVES:]], rng)
    return solved


def _check_pruning(winnable: list[Node], rng: np.random.Generator) -> None:
    """A few random moves off a winning line, a solver that prunes nothing must win nothing more."""
    game = winnable[0].game
    nodes = []
    for node in winnable:
        for _ in range(_MOVES_ASTRAY):
            if node.legal:
                nodes.append(node := node.after(rng.choice(node.legal)))
    positions = np.array([node.position for node in nodes], game.position)
    verdicts = np.array(solve_positions(game, positions, _SMALL_BUDGET, threads=1))
    lost = np.flatnonzero(verdicts == "unwinnable")
    unpruned = solve_positions(_without_pruning(game), positions[lost], _SMALL_BUDGET, threads=1)
    for row, verdict in zip(lost, unpruned, strict=True):
        if verdict == "winnable":
            nodes[row].fail(
                "it can be won, but the solver calls it unwinnable: `hopeless`, `safe`, `needless`"
                " or another part of `pruning` is wrong"
            )


@cache
def _without_pruning(game: Game) -> Game:
    key, pick = (game.part(f"pruning.{name}", "solving") for name in ("key", "pick"))
    return replace(game, pruning=SimpleNamespace(key=key, pick=pick, hopeless=never_hopeless))


def _check_shortcuts(node: Node, rng: np.random.Generator) -> None:
    """No move may lead from a position that the solver calls lost to one that it wins.

    A shortcut that cuts off the only win breaks that rule somewhere. Random moves that keep the
    game winnable lead to where few wins are left, and so to such places.
    """
    while node.legal:
        children = _solved_children(node)
        for child in children["unwinnable"]:
            if won := _solved_children(child)["winnable"]:
                action = won[0].actions[-1]
                child.fail(
                    f"the solver calls it unwinnable, but action {action} leads to a win:"
                    " a hint such as `safe`, or a function of `pruning`, is wrong"
                )
        if not children["winnable"]:
            return
        node = children["winnable"][rng.integers(len(children["winnable"]))]


def _solved_children(node: Node) -> dict[str, list[Node]]:
    """The positions one action later, by their verdicts."""
    children = [node.after(action) for action in node.legal]
    positions = np.array([child.position for child in children], node.game.position)
    verdicts = solve_positions(node.game, positions, _SMALL_BUDGET, threads=1)
    by_verdict: dict[str, list[Node]] = {verdict: [] for verdict in VERDICTS}
    for child, verdict in zip(children, verdicts, strict=True):
        by_verdict[verdict].append(child)
    return by_verdict


def _followed(node: Node, actions: list[int]) -> list[Node]:
    line = [node]
    for action in actions:
        if action not in checked_legal(line[-1]):
            line[-1].fail(f"the solver's line goes on with the illegal action {action}")
        line.append(line[-1].after(action))
    if checked_legal(line[-1]) or not line[-1].outcome[0]:
        line[-1].fail("the solver's line does not win")
    return line
