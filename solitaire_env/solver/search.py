"""One search for every game: depth first, with restarts and a table of positions proved lost.

Restarts keep one early mistake from eating the budget. The table survives them, so a proof that
all lines lose is never thrown away.

A game with `worth_trying` may search other actions in one position after different moves. Its
table therefore also holds which actions were searched, and a later visit tries only the rest.

Hints that their author has not proved must cost no win. So where the search with them finds none,
the search without them runs too, with the same budget.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from solitaire_env.core.deals import STREAM
from solitaire_env.core.game import Game
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.records import record_type

UNWINNABLE = 0
WINNABLE = 1
UNKNOWN = 2
VERDICTS = ("unwinnable", "winnable", "unknown")

_SMALLEST_TABLE, _LARGEST_TABLE = 2**10, 2**22  # entries of 32 or 40 bytes: 160 MB at most
_FIRST_RESTART = 200
_QUICK_LOOK = 10_000  # positions, which decide most deals
_QUICK, _LOOSENED, _FULL = range(3)

_ENTRY = np.dtype([("key", np.int64, (3,)), ("search", np.int64)], align=True)
_NARROWED_ENTRY = np.dtype([*_ENTRY.descr, ("searched", np.int64)], align=True)
_TALLY = np.dtype(
    [
        ("stream", STREAM),
        ("search", np.int64),  # counts searches, so that the table needs no clearing
        ("positions", np.int64),
        ("length", np.int64),  # of the winning line
        ("score", np.int64),
        ("with_hints", np.int64),  # in a game with unproved hints, the verdicts of both searches
        ("without_hints", np.int64),
    ],
    align=True,
)


class Workspace(NamedTuple):
    """One thread's memory for searching. The search starts from `levels[0].position`."""

    levels: Array
    table: Array
    tally: Array
    line: Array  # the winning actions


Search: TypeAlias = Callable[[Workspace, int, bool, Array], int]


def _worth_trying(game: Game) -> Any:
    return getattr(game.pruning, "worth_trying", None)


def unproved_hints(game: Game) -> Any:
    """The `Hints` of a game of piles whose author has not proved them, or None."""
    return getattr(game.pruning, "unproved", None)


@compiled
def never_hopeless(position: Record, wanted: int) -> bool:
    """A `Pruning.hopeless` that prunes nothing."""
    return False


def new_workspace(game: Game, budget: int) -> Workspace:
    """Memory for one thread's searches, of up to `budget` positions each."""
    counters = [(name, np.int64) for name in ("untried", "searched", "action")]
    level = [("position", game.position), *counters]
    entries = min(max(1 << budget.bit_length(), _SMALLEST_TABLE), _LARGEST_TABLE)
    return Workspace(
        np.zeros(game.longest + 2, record_type(level)),  # the last is a spare
        np.zeros(entries, _NARROWED_ENTRY if _worth_trying(game) else _ENTRY),
        np.zeros(1, _TALLY),
        np.zeros(game.longest, np.int64),
    )


@compiled
def _index(key: tuple[int, int, int], size: int) -> int:
    mixed = (
        key[0] ^ (key[1] * 0x2545F4914F6CDD1D) ^ (key[2] * 0x3C79AC492BA7B653)
    ) * 0x1C69B3F74AC4AE35
    return (((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D) >> 36) & (size - 1)


def _planner(game: Game) -> tuple[Callable[..., None], Callable[..., None]]:
    """Compiled functions that set the actions to try at a level, and note them in the table."""
    legal = game.rules.legal
    worth_trying = _worth_trying(game)

    @compiled
    def plan_all(level: Record, previous: int, entry: Record, known: bool, hints: bool) -> None:
        level.untried = 0 if known else legal(level.position)

    @compiled
    def remember_nothing(level: Record, entry: Record) -> None:
        pass

    if worth_trying is None:
        return plan_all, remember_nothing

    @compiled
    def plan(level: Record, previous: int, entry: Record, known: bool, hints: bool) -> None:
        searched = entry.searched if known else 0
        level.untried = legal(level.position) & ~searched
        if hints:
            level.untried &= worth_trying(level.position, previous)
        level.searched = searched | level.untried

    @compiled
    def remember(level: Record, entry: Record) -> None:
        entry.searched = level.searched

    return plan, remember


def _depth_first(game: Game) -> Callable[[Workspace, int, bool, Array, bool], int]:
    """`search_for`'s search, with one more argument: whether it takes hints.

    Without them it ignores `worth_trying` and `hopeless`, and looks only for a win that beats the
    one in `workspace.tally`, if there is one.
    """
    rules = game.rules
    pruning = game.pruning
    longest = game.longest
    assert pruning is not None
    legal = rules.legal
    play = rules.play
    won = rules.won
    score = rules.score
    key_of = pruning.key
    hopeless = pruning.hopeless
    hopeless_first = getattr(pruning, "HOPELESS_FIRST", False)  # before the table is read
    pick = pruning.pick
    plan, remember = _planner(game)

    @compiled
    def search(workspace: Workspace, budget: int, best: bool, stop: Array, hints: bool) -> int:
        levels = workspace.levels
        table = workspace.table
        tally = workspace.tally[0]
        tally.search += 1
        tally.stream.state = tally.positions = 0
        if hints:
            tally.length = -1
        root = levels[0].position
        if won(root):
            tally.length, tally.score = 0, score(root)
            return UNWINNABLE if best else WINNABLE
        if hints and hopeless(root, 0):
            return UNWINNABLE
        size = _SMALLEST_TABLE
        restart_at = _FIRST_RESTART
        wanted = 0 if tally.length < 0 else tally.score + 1
        depth = 0
        exhausted = UNWINNABLE
        plan(levels[0], -1, table[0], False, hints)
        opening = levels[0].untried
        while depth >= 0:
            level = levels[depth]
            if not level.untried:
                key = key_of(level.position)
                entry = table[_index(key, size)]
                entry.key[0], entry.key[1], entry.key[2] = key
                entry.search = tally.search
                remember(level, entry)
                depth -= 1
                continue
            if tally.positions >= budget or stop[0]:
                return UNKNOWN
            if tally.positions >= restart_at:
                restart_at += _FIRST_RESTART + tally.positions // 256
                # A small table stays in the processor's cache, and most searches are short.
                size = min(size * 8, len(table)) if tally.positions > size else size
                levels[0].untried = opening
                depth = 0
                continue

            level.action = pick(level.position, level.untried, tally.stream)
            level.untried ^= 1 << level.action
            child = levels[depth + 1]
            child.position = level.position
            position = child.position
            play(position, level.action)
            tally.positions += 1
            if won(position) and score(position) >= wanted:
                tally.length, tally.score = depth + 1, score(position)
                for i in range(depth + 1):
                    workspace.line[i] = levels[i].action
                if not best:
                    return WINNABLE
                wanted = tally.score + 1
            elif legal(position) and depth + 1 == longest:
                exhausted = UNKNOWN
            elif legal(position):
                if hopeless_first and hints and hopeless(position, wanted):
                    continue
                key = key_of(position)
                entry = table[_index(key, size)]
                known = (entry.key[0], entry.key[1], entry.key[2]) == key
                plan(child, level.action, entry, known and entry.search == tally.search, hints)
                if child.untried and (hopeless_first or not (hints and hopeless(position, wanted))):
                    depth += 1
        return exhausted

    return search


@cache
def search_for(game: Game) -> Search:
    """The compiled `search(workspace, budget, best, stop)` of a game.

    It returns WINNABLE at the first win. With `best` it then asks for a higher score each time,
    and returns UNWINNABLE when there is none; `workspace.tally` has the last win. It returns
    UNKNOWN past `budget` positions, once another thread sets `stop[0]`, or in place of UNWINNABLE
    if some line was longer than `game.longest`.
    """
    depth_first = _depth_first(game)
    loosen: Any = getattr(game.pruning, "loosen", None)

    @compiled
    def search(workspace: Workspace, budget: int, best: bool, stop: Array) -> int:
        return depth_first(workspace, budget, best, stop, True)

    @compiled
    def search_both_ways(workspace: Workspace, budget: int, best: bool, stop: Array) -> int:
        """With the hints, and then without. The hints decide only what the other leaves open."""
        tally = workspace.tally[0]
        tally.with_hints = tally.without_hints = UNKNOWN
        spent = 0
        score = -1
        verdict = UNKNOWN
        for hints in (True, False):  # a loop, so that the search is compiled once
            found = depth_first(workspace, budget, best, stop, hints)
            spent += tally.positions
            has_won = tally.length >= 0
            if hints:
                tally.with_hints = WINNABLE if has_won else found
            else:
                tally.without_hints = WINNABLE if has_won else found
            if found != UNKNOWN or (has_won and tally.score > score):
                verdict = found
            if found == WINNABLE:
                break
            score = tally.score if has_won else -1
        tally.positions = spent
        return UNKNOWN if stop[0] else verdict

    @compiled
    def search_with_loosening(workspace: Workspace, budget: int, best: bool, stop: Array) -> int:
        """A quick look, then the easier game in case even that is lost, then the full search."""
        root = workspace.levels[0]
        spare = workspace.levels[-1]
        tally = workspace.tally[0]
        spare.position = root.position
        spent = 0
        verdict = UNKNOWN
        for stage in (_QUICK, _LOOSENED, _FULL):
            share = budget - spent
            if stage == _QUICK and share > 4 * _QUICK_LOOK:
                share = _QUICK_LOOK
            elif stage == _LOOSENED:
                share //= 4
                if tally.length >= 0 or not loosen(root.position):
                    continue
            verdict = search(workspace, share, best and stage != _LOOSENED, stop)
            root.position = spare.position
            spent += tally.positions
            if verdict == UNWINNABLE or (verdict == WINNABLE and stage != _LOOSENED):
                break
            if spent == budget and stage == _QUICK:
                break
        tally.positions = spent
        return verdict

    if unproved_hints(game):
        return search_both_ways
    return search if loosen is None else search_with_loosening


@compiled
def hints_were_wrong(tally: Record) -> bool:
    """Whether the last search won a position that its game's unproved hints call lost."""
    return bool(tally.with_hints == UNWINNABLE and tally.without_hints == WINNABLE)
