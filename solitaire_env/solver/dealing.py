"""Dealing only winnable deals, for `winnable_only`."""

import threading
from collections.abc import Callable
from functools import cache

import numpy as np

from solitaire_env.core.deals import STREAM, draw_deal, shuffle
from solitaire_env.core.game import Game
from solitaire_env.kernels import Array, kernel
from solitaire_env.kernels.threads import cores, in_parts
from solitaire_env.solver.search import (
    WINNABLE,
    Workspace,
    new_workspace,
    search_for,
)
from solitaire_env.solver.solving import solver_for

DEALER_BUDGET = 200_000  # positions for each deal of `winnable_only`

_DEALER_THREADS = 4  # even in a batch that steps on one: a solve takes a thousand steps' time
_SLICE = 200_000  # positions after which a kernel returns, so that Ctrl-C gets through
_PATIENCE = 500  # slices in a row that may find nothing
_workspaces = threading.local()


@cache
def _dealer(game: Game) -> Callable[..., int]:
    start = game.rules.start
    search = search_for(game)

    @kernel
    def find_winnable(
        streams: Array, found: Array, variant: int, workspace: Workspace, deck: Array, stop: Array
    ) -> int:
        """Search one slice. Returns how many of the streams then have their deal."""
        done = spent = 0
        while done < len(streams) and spent < _SLICE:
            found[done] = draw_deal(streams[done])
            shuffle(deck, found[done])
            start(workspace.levels[0].position, deck, variant)
            done += search(workspace, DEALER_BUDGET, False, stop) == WINNABLE
            spent += workspace.tally[0].positions + 10
        return done

    return find_winnable


def winnable_deals(game: Game, variant: int, streams: Array, threads: int) -> tuple[Array, Array]:
    """The next winnable deal of each of `[B]` streams, and the streams as they are after it.

    A deal that is undecided after `DEALER_BUDGET` positions is passed over.
    """
    solved = solver_for(game)
    streams = np.array(streams, STREAM)
    find = _dealer(solved)
    found = np.zeros(len(streams), np.uint64)
    stop = np.zeros(1, bool)

    def search_slice(first: int, last: int) -> int:
        workspaces = vars(_workspaces).setdefault("of_games", {})
        if solved not in workspaces:
            workspaces[solved] = new_workspace(solved, DEALER_BUDGET), np.empty(52, np.int8)
        return find(streams[first:last], found[first:last], variant, *workspaces[solved], stop)

    def work(first: int, last: int) -> None:
        in_vain = 0
        while first < last and not stop[0]:
            done = search_slice(first, last)
            first = first + done
            in_vain = 0 if done else in_vain + 1
            if in_vain == _PATIENCE:
                raise RuntimeError(f"winnable_only finds no deal of {game.title} that can be won")

    parts = (
        min(max(threads, min(cores(), _DEALER_THREADS)), len(streams)) if len(streams) > 1 else 1
    )
    if parts > 1:
        search_slice(0, 0)  # compile on this thread, where Ctrl-C works
    in_parts(work, len(streams), parts, stop=stop)
    return found, streams
