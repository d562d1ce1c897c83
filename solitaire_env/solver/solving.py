"""Verdicts and winning moves from the solver.

It sees all cards, so where any is hidden its results are a ceiling and not a way to play.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from solitaire_env.core.game import Game, load_game
from solitaire_env.kernels import Array, Record, compiled, kernel
from solitaire_env.kernels.bits import lowest, mix, scratch
from solitaire_env.kernels.threads import MAX_THREADS, cores, in_background
from solitaire_env.solver.hints import wrong_hint
from solitaire_env.solver.search import (
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    Workspace,
    hints_were_wrong,
    never_hopeless,
    new_workspace,
    search_for,
    unproved_hints,
)
from solitaire_env.states.starts import check_items, laid_out, states_among
from solitaire_env.states.state import State, check_state
from solitaire_env.utils.errors import check_integer

BUDGET = 10_000_000  # positions for each deal

_WRONG_HINT = len(VERDICTS)  # in place of a verdict


@dataclass(frozen=True)
class Solution:
    """What `solve` found.

    Attributes:
        verdict: "winnable", "unwinnable", or "unknown" if the budget ran out.
        actions: If it is winnable, they win from the position that was given.
        score: The score of that win.
        proved_best: With `best=True`, that no win scores higher.
        positions: How many positions were searched.
    """

    verdict: str
    actions: list[int]
    score: int | None
    proved_best: bool
    positions: int


def solver_for(game: Game) -> Game:
    """The game whose solver gives this one's verdicts. ValueError if there is none."""
    solved = load_game(game.solved_as) if game.solved_as else game
    if solved.pruning is None:
        raise ValueError(f"{game.title} has no solver, which needs its `pruning`")
    return solved


@cache
def _solver(game: Game) -> Callable[..., None]:
    search = search_for(game)

    @kernel
    def solve_each(
        workspace: Workspace, positions: Array, budget: int, best: bool, stop: Array, out: Array
    ) -> None:
        for i in range(len(positions)):
            workspace.levels[0].position = positions[i]
            out[i] = search(workspace, budget, best, stop)
            if hints_were_wrong(workspace.tally[0]):
                out[i] = _WRONG_HINT
                return

    # Compiled now, on the calling thread, where Ctrl-C works.
    nothing = np.zeros(0, game.position)
    solve_each(new_workspace(game, 1), nothing, 1, False, np.zeros(1, bool), np.zeros(0, np.int8))
    return solve_each


def _searcher(game: Game, budget: int, stop: Array) -> Callable[[Workspace, Array], None]:
    """A search of `[1]` position, which leaves all that it finds in the workspace."""
    out = np.zeros(1, np.int8)
    return lambda workspace, position: _solver(game)(workspace, position, budget, False, stop, out)


def _check_budget(budget: Any) -> int:
    return check_integer("budget", budget, 1, 10**15)


def solve(
    game: str,
    *,
    deal: int | None = None,
    deck: Any = None,
    state: State | None = None,
    budget: int = BUDGET,
    best: bool = False,
    **keywords: Any,
) -> Solution:
    """Decide one deal, deck or game in progress, seeing all its cards.

    A game that is `solved_as` another gets that one's verdict and actions.

    Args:
        game: A short name or an id.
        deal: A deal number. Give exactly one of `deal`, `deck` and `state`.
        deck: 52 card numbers, or their text.
        state: A game in progress.
        budget: The most positions to search.
        best: Go on after the first win, to find the highest score.
        **keywords: The game's own.

    Raises:
        ValueError: A hint of a game of piles calls it lost, and it can be won. It names the hint.

    Examples:
        >>> solve("pyramid", deal=17).verdict
        'winnable'
    """
    asked = load_game(game)
    solved = solver_for(asked)
    budget = _check_budget(budget)
    if sum(given is not None for given in (deal, deck, state)) != 1:
        raise ValueError("give exactly one of deal, deck and state")
    if state is None:
        state = State.new(solved.name, deal=deal, deck=deck, **keywords)
    else:
        state = check_state(state, asked, **keywords)
    if state.forfeited:
        return Solution("unwinnable", [], None, False, 0)
    return _solution(solved, state, budget, bool(best))


def _solution(game: Game, state: State, budget: int, best: bool) -> Solution:
    run = _solver(game)
    workspace = new_workspace(game, budget)
    out = np.zeros(1, np.int8)
    position = np.array([state.position], game.position)
    name = "this game" if state.deal is None else f"deal {state.deal}"

    def work(stop: Array) -> None:
        run(workspace, position, budget, best, stop, out)
        if out[0] == _WRONG_HINT:
            raise wrong_hint(game, position, name, workspace, _searcher(game, budget, stop))

    in_background(work, 1)
    result = int(out[0])
    length, score, positions = (
        int(workspace.tally[0][k]) for k in ("length", "score", "positions")
    )
    if length < 0:
        return Solution(VERDICTS[result], [], None, False, positions)
    return Solution(
        "winnable", workspace.line[:length].tolist(), score, result == UNWINNABLE, positions
    )


def solve_many(
    game: str,
    deals: Iterable[Any],
    *,
    budget: int = BUDGET,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
    **keywords: Any,
) -> list[str]:
    """The verdicts of many deal numbers, decks or states, in order.

    Args:
        game: A short name or an id.
        deals: Deal numbers, decks and states, in any mix.
        budget: The most positions to search for each.
        threads: How many threads search; by default, one a core.
        progress: Called now and then with the number of deals done since its last call.
        **keywords: The game's own. A state is solved under those that it was played with.

    Raises:
        ValueError: A hint of a game of piles is wrong, as in `solve`.

    Examples:
        >>> solve_many("pyramid", [17, 18])
        ['winnable', 'winnable']
    """
    asked = load_game(game)
    items = check_items(deals)
    solved = solver_for(asked)
    variant = asked.variant(**keywords).number
    states = states_among(items, asked, **keywords)

    def positions(first: int, last: int) -> Array:
        here = {i - first: states[i] for i in range(first, last) if i in states} if states else {}
        return laid_out(solved, variant, items[first:last], here)

    def name_of(index: int) -> str:
        is_number = isinstance(items[index], int | np.integer)
        return f"deal {items[index]}" if is_number else f"game {index} of those given"

    positions(0, 0)  # compile on this thread
    verdicts = _verdicts(solved, len(items), positions, budget, threads, progress, name_of)
    for i, state in states.items():
        if state.forfeited:
            verdicts[i] = VERDICTS[UNWINNABLE]
    return verdicts


def solve_positions(game: Game, positions: Array, budget: int, threads: int) -> list[str]:
    """The verdicts of `[B]` sound positions."""
    solved = solver_for(game)
    return _verdicts(solved, len(positions), lambda a, b: positions[a:b], budget, threads)


def _verdicts(
    game: Game,
    count: int,
    positions: Callable[[int, int], Array],
    budget: int,
    threads: int | None,
    progress: Callable[[int], None] | None = None,
    name_of: Callable[[int], str] = "game {}".format,
) -> list[str]:
    """Threads take small parts in turn, since one deal can take as long as a thousand others."""
    budget = _check_budget(budget)
    threads = cores() if threads is None else check_integer("threads", threads, 1, MAX_THREADS)
    run = _solver(game)
    verdicts = np.full(count, UNKNOWN, np.int8)
    size = min(count // (256 * threads) + 1, 1024)
    firsts = iter(range(0, count, size))
    done = list[int]()

    def work(stop: Array) -> None:
        workspace = new_workspace(game, budget)
        for first in firsts:
            if stop[0]:
                return
            part = positions(first, min(first + size, count))
            found = verdicts[first : first + size]
            run(workspace, part, budget, False, stop, found)
            if _WRONG_HINT in found:
                row = int(found.argmax())
                search = _searcher(game, budget, stop)
                raise wrong_hint(game, part[[row]], name_of(first + row), workspace, search)
            done.append(len(part))

    def report() -> None:
        if progress is not None:
            progress(sum(done.pop() for _ in range(len(done))))

    in_background(work, min(threads, count), report)
    report()
    return [VERDICTS[verdict] for verdict in verdicts.tolist()]


def winning_line(state: State, budget: int) -> tuple[str, list[int]]:
    """The verdict on a position under its game's own rules, and the moves of a win, if any."""
    if not state.legal:
        return "winnable" if state.won else "unwinnable", []
    game = load_game(state.game)
    solution = solve(game.name, state=state, budget=budget)
    if game.solved_as is not None and solution.verdict != "unwinnable":
        # The solver that stands in may win by moves that this game does not have.
        solution = _solution(_with_own_solver(game), state, budget, best=False)
    return solution.verdict, solution.actions


@cache
def _with_own_solver(game: Game) -> Game:
    """A game that is `solved_as` another, with a search of its own moves in order."""
    other = solver_for(game)
    hopeless = never_hopeless if unproved_hints(other) else other.part("pruning.hopeless", "a hint")
    byte = np.dtype(np.uint8)
    record = game.position

    @compiled
    def key(position: Record) -> tuple[int, int, int]:
        """The other game's key may leave out what matters here, so this hashes every byte."""
        copies = scratch(1, record)
        copies[0] = position
        total = 0
        for value in copies.view(byte):
            total = mix(total + 1, value)
        return total, 0, 0

    pruning = SimpleNamespace(key=key, hopeless=hopeless, pick=_lowest_untried)
    return replace(game, pruning=pruning, solved_as=None)


@compiled
def _lowest_untried(position: Record, untried: int, stream: Record) -> int:
    return int(lowest(untried))
