"""`solve` and `solve_many`. The solver sees all cards, hidden ones included."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from solitaire_env.compiling import Array, kernel
from solitaire_env.errors import check_integer
from solitaire_env.game import Game
from solitaire_env.registry import load_game
from solitaire_env.requests import check_items, request_for
from solitaire_env.solver.dealer import solver_for
from solitaire_env.solver.search import (
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    Desk,
    new_desk,
    search_for,
)
from solitaire_env.state import State, check_state
from solitaire_env.threads import MAX_THREADS, cores

BUDGET = 10_000_000  # positions for each deal


@dataclass(frozen=True)
class Solution:
    verdict: str  # "winnable", "unwinnable" or "unknown"
    actions: list[int]  # they win from the position that was given, if it is winnable
    score: int | None  # of that win
    proved_best: bool  # with best=True: no win scores higher
    positions: int  # how many were searched


@cache
def _kernels(game: Game) -> tuple[Callable[..., int], Callable[..., None]]:
    rules, search = game.rules, search_for(game)

    @kernel
    def solve_position(desk: Desk, budget: int, best: bool, stop: Array) -> int:
        return search(desk, budget, best, stop)

    @kernel
    def solve_decks(
        desk: Desk, decks: Array, aces: int, budget: int, stop: Array, verdicts: Array
    ) -> None:
        for i in range(len(decks)):
            rules.start(desk.levels[0].position, decks[i], aces)
            verdicts[i] = search(desk, budget, False, stop)

    return solve_position, solve_decks


def _in_background(work: Callable[[Array], Any], threads: int, tick: Callable[[], None]) -> Any:
    """Run `work(stop)` on threads, so that this one stays free to hear Ctrl-C."""
    stop = np.zeros(1, bool)
    with ThreadPoolExecutor(threads, "solver") as pool:
        try:
            futures = [pool.submit(work, stop) for _ in range(threads)]
            while wait(futures, timeout=0.1).not_done:
                tick()
        finally:
            stop[0] = True
    return [future.result() for future in futures]


def _check_budget(budget: Any) -> int:
    return check_integer("budget", budget, 1, 10**15)


def solve(
    game: str,
    *,
    deal: int | None = None,
    deck: Any = None,
    state: State | None = None,
    aces: str | None = None,
    budget: int = BUDGET,
    best: bool = False,
) -> Solution:
    """Decide one deal, deck or game in progress. With `best`, look for the highest score too.

    Play or Discard gets Pyramid Builder's verdict and actions.
    """
    asked = load_game(game)
    solved, budget = solver_for(asked), _check_budget(budget)
    if sum(given is not None for given in (deal, deck, state)) != 1:
        raise ValueError("give exactly one of deal, deck and state")
    if state is None:
        state = State.new(solved.name, deal=deal, deck=deck, aces="wild" if aces is None else aces)
    else:
        state = check_state(state, asked, aces)
    if state.forfeited:
        return Solution("unwinnable", [], None, False, 0)
    desk = new_desk(solved, budget)
    desk.levels[0]["position"] = state.position
    run = _kernels(solved)[0]
    run(desk, 0, False, np.zeros(1, bool))  # compile on this thread, where Ctrl-C works
    [result] = _in_background(lambda stop: run(desk, budget, bool(best), stop), 1, lambda: None)
    length, score, positions = (int(desk.tally[0][k]) for k in ("length", "score", "positions"))
    if length < 0:
        return Solution(VERDICTS[result], [], None, False, positions)
    return Solution("winnable", desk.line[:length].tolist(), score, result == UNWINNABLE, positions)


def solve_many(
    game: str,
    deals: Iterable[Any],
    *,
    aces: str = "wild",
    budget: int = BUDGET,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> list[str]:
    """The verdicts of many deal numbers or decks, in order, on all cores unless told otherwise.

    `progress` is called now and then with the number of deals done since its last call.
    """
    solved, budget = solver_for(load_game(game)), _check_budget(budget)
    ace_rule, items = solved.ace_rule(aces), check_items(deals)
    threads = cores() if threads is None else check_integer("threads", threads, 1, MAX_THREADS)
    verdicts = np.full(len(items), UNKNOWN, np.int8)
    size = min(len(items) // (256 * threads) + 1, 1024)
    starts, done = iter(range(0, len(items), size)), list[int]()
    run = _kernels(solved)[1]

    def solve_part(desk: Desk, start: int, stop: Array) -> None:
        decks = request_for(items[start : start + size]).decks
        run(desk, decks, ace_rule, budget, stop, verdicts[start : start + size])
        done.append(len(decks))

    def work(stop: Array) -> None:
        desk = new_desk(solved, budget)
        for start in starts:
            if not stop[0]:
                solve_part(desk, start, stop)

    def report() -> None:
        if progress is not None:
            progress(sum(done.pop() for _ in range(len(done))))

    solve_part(new_desk(solved, 1), len(items), np.zeros(1, bool))  # compile, as in `solve`
    _in_background(work, threads, report)
    report()
    return [VERDICTS[verdict] for verdict in verdicts.tolist()]
