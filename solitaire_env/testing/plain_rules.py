"""For a game on the kit: the author's functions play alike in plain Python and compiled."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import product
from math import isclose
from pathlib import Path
from traceback import extract_tb
from typing import NoReturn

import numba
import numpy as np

from solitaire_env.core.game import Game, Variant
from solitaire_env.piles import plain
from solitaire_env.piles.compiled import Engine
from solitaire_env.piles.packed import TABLE
from solitaire_env.piles.plain import Table
from solitaire_env.piles.plain_game import PlainGame
from solitaire_env.states.state import State
from solitaire_env.testing.nodes import (
    ContractError,
    Node,
    fail,
)

_KIT = Path(plain.__file__).parent

PlainLine = list[tuple[int, PlainGame]]  # each action with the game after it; first, the deal


def check_plain_rules(game: Game, games: int, seed: int = 0) -> None:
    """The checks that are only for a game of piles. They compile little, so they are quick."""
    if not isinstance(game.rules, Engine):
        return
    rng = np.random.default_rng(seed)
    starts = list(product(variants_of(game), rng.integers(2**32, size=games).tolist()))
    lines = [_plain_line(game, variant, deal, rng) for variant, deal in starts]
    _check_compiles(game.rules)
    for (variant, deal), line in zip(starts, lines, strict=True):
        _check_compiled(game, variant, deal, line)


def variants_of(game: Game) -> list[Variant]:
    combinations = product(*game.keywords.values())
    return [game.variant(**dict(zip(game.keywords, each, strict=True))) for each in combinations]


def _plain_line(game: Game, variant: Variant, deal: int, rng: np.random.Generator) -> PlainLine:
    """Play a deal at random, with nothing compiled."""
    with _reporting_errors(game, variant, deal, []):
        line = [(-1, PlainGame(game, deal, **variant))]
    passed = set()
    while (now := line[-1][1]).legal:
        passed.add(_contents(now.table))
        if len(now.moves) == game.longest:
            fault = f"it goes on past its `longest` of {game.longest} moves"
            _fail(game, variant, deal, now.moves, fault)
        action = now.legal[rng.integers(len(now.legal))]
        after = copy(now)
        with _reporting_errors(game, variant, deal, [*now.moves, now.describe(action)]):
            after.play(action)
        if after.legal and _contents(after.table) in passed:
            fault = "it loops: a position has come round again, so a rule must forbid a move back"
            _fail(game, variant, deal, after.moves, fault)
        line.append((action, after))
    with _reporting_errors(game, variant, deal, now.moves):
        str(now)  # which calls `status`
    if len(line) == 1:
        state = "is won already" if now.won else "has no legal action"
        _fail(game, variant, deal, [], f"a new game {state}")
    return line


def _contents(table: Table) -> str:
    return repr((table.known, table.face_down, table.redeals))


def _fail(game: Game, variant: Variant, deal: int, moves: list[str], fault: str) -> NoReturn:
    where = f"after the moves: {', '.join(moves)}" if moves else "as dealt"
    fail(game, variant, deal, where, fault)


@contextmanager
def _reporting_errors(game: Game, variant: Variant, deal: int, moves: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = extract_tb(error.__traceback__)
        own = [frame for frame in frames[2:] if Path(frame.filename).parent != _KIT] or frames
        where = f"`{own[-1].name}`, in line {own[-1].lineno} of {Path(own[-1].filename).name}"
        _fail(game, variant, deal, moves, f"{where}, raised {type(error).__name__}: {error}")


def _check_compiles(engine: Engine) -> None:
    """Compile the author's functions one by one, so that an error can say which is at fault."""
    design = engine.design
    translate = engine.translate
    functions = [f for m in design.moves for f in (*m.rules, m.effect, m.safe, m.needless)]
    for function in filter(None, [*functions, design.score, design.progress, design.hopeless]):
        numbers = (numba.int64,) * (function.__code__.co_argcount - 1)
        try:
            translate(function).compile((numba.from_dtype(TABLE), *numbers))  # type: ignore[attr-defined]
        except Exception as error:  # numba raises many kinds
            raise ContractError(
                f"{design.title}: `{function.__name__}` cannot be compiled. A rule may use numbers,"
                " tuples, loops and other functions, but make no list, set, dict or text, and use"
                " no generator. What it names must be defined before `build` is called."
                f" The compiler says: {error}"
            ) from None


def _check_compiled(game: Game, variant: Variant, deal: int, line: PlainLine) -> None:
    """Hold the compiled rules to a line of the plain ones."""
    design = line[0][1].table.design
    state = State.new(game.name, deal=deal, **variant)
    node = Node(game, variant, deal, np.array([state.position], game.position))
    before = line[0][1]
    for action, expected in line:
        if action >= 0:
            node = node.after(action)
        reward = _progress(expected) - _progress(before)
        table = plain.table_of(design, node.position)
        differences = {
            "where the cards lie": _contents(table) != _contents(expected.table),
            "the score": node.outcome != (expected.won, expected.score),
            "the legal actions": node.legal != expected.legal,
            "the progress": not isclose(node.reward, reward, abs_tol=1e-9),
        }
        differing = [what for what, differs in differences.items() if differs]
        if differing:
            fault = f"its compiled rules differ from the plain ones in {differing[0]}"
            _fail(game, variant, deal, expected.moves, fault)
        before = expected


def _progress(game: PlainGame) -> float:
    design = game.table.design
    return float(design.progress(game.table) if design.progress else game.score / design.wins_at)
