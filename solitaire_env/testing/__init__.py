"""`check_game`, which holds a game to the `Game` contract, for its author's tests."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cache
from itertools import product
from math import isclose, isfinite
from pathlib import Path
from traceback import extract_tb
from types import SimpleNamespace
from typing import NoReturn

import numba
import numpy as np

from solitaire_env.deals import deck_of, new_stream
from solitaire_env.errors import check_integer
from solitaire_env.game import Game, Variant
from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import members_of
from solitaire_env.piles import plain
from solitaire_env.piles.builder import PlainGame
from solitaire_env.piles.compiled import Engine
from solitaire_env.piles.packed import TABLE
from solitaire_env.piles.plain import Table
from solitaire_env.registry import load_game
from solitaire_env.scene import Card
from solitaire_env.solver import solve, solve_positions
from solitaire_env.solver.search import VERDICTS
from solitaire_env.state import State
from solitaire_env.testing.nodes import (
    ContractError,
    Node,
    check_encodings,
    check_words,
    difference,
    fail,
    observed,
    seen_difference,
    shown,
)

__all__ = ["ContractError", "check_game"]

_BUDGET = 20_000  # positions for each deal that is solved
_SMALL_BUDGET = 2_000  # and for each of the many positions near a winning line
_LAST_MOVES = 40  # of a winning line, whose positions are small enough for that
_MOVES_ASTRAY = 6
_MOST_SHOWN = 4  # every order of the cards that an action shows is tried, so they must be few
_KIT = Path(plain.__file__).parent

PlainLine = list[tuple[int, PlainGame]]  # each action with the game after it; first, the deal


def check_game(name: str, *, games: int = 100, seed: int = 0) -> None:
    """Play a game in many ways, under all its keywords, and check every part that it has.

    It checks that play ends within `longest` and never repeats a position, that observations stay
    in their rows and spaces, that moves read back from their words, that nothing shows or depends
    on the cards that `hidden` names, and that afterstates and the solver agree with the rules.
    The solver's shortcuts and hints are tested on positions near the ends of winning lines.
    A game of piles is first played as plain Python, and its compiled rules are held to that.

    Args:
        name: The short name or the id of a registered game.
        games: How many deals to play for each combination of the game's keywords.
        seed: For the deals and the moves.

    Raises:
        ContractError: The first fault, with the deal and the moves that show it.

    Examples:
        >>> from solitaire_env.authoring import check_game
        >>> check_game("pyramid", games=4)
    """
    game = load_game(name)
    games = check_integer("games", games, 1, 100_000)
    rng = np.random.default_rng(check_integer("seed", seed, 0, 2**128))
    check_plain_rules(game, games // 2 + 1, seed)
    for variant in _variants(game):
        _check_variant(game, variant, games, rng)


def check_plain_rules(game: Game, games: int, seed: int = 0) -> None:
    """The checks that are only for a game of piles. They compile little, so they are quick."""
    if not isinstance(game.rules, Engine):
        return
    rng = np.random.default_rng(seed)
    starts = list(product(_variants(game), rng.integers(2**32, size=games).tolist()))
    lines = [_plain_line(game, variant, deal, rng) for variant, deal in starts]
    _check_compiles(game.rules)
    for (variant, deal), line in zip(starts, lines, strict=True):
        _check_compiled(game, variant, deal, line)


def _variants(game: Game) -> list[Variant]:
    combinations = product(*game.keywords.values())
    return [game.variant(**dict(zip(game.keywords, each, strict=True))) for each in combinations]


def _check_variant(game: Game, variant: Variant, games: int, rng: np.random.Generator) -> None:
    deals = rng.integers(2**32, size=games).tolist()
    lines = [_walk(Node.opening(game, variant, deal), i, rng) for i, deal in enumerate(deals)]
    if game.pruning is not None:
        lines += _check_solver(lines, rng)
    nodes = [node for line in lines for node in line]
    check_encodings(nodes)

    # The rest is slower, so it gets a sample, which holds both ends of some games.
    sample = [nodes[i] for i in rng.permutation(len(nodes))[: 2 * games]]
    sample += [node for line in lines[:4] + lines[-4:] for node in (line[0], line[-1])]
    for node in sample:
        with node.blamed():
            _check_start(node, nodes[rng.integers(len(nodes))])
            check_words(node)
            if game.hidden is not None:
                _check_hidden(node, rng)
    if game.afterstates is not None:
        _check_afterstates(sample, rng)


def _plain_line(game: Game, variant: Variant, deal: int, rng: np.random.Generator) -> PlainLine:
    """Play a deal at random, with nothing compiled."""
    with _blamed(game, variant, deal, []):
        line = [(-1, PlainGame(game, deal, **variant))]
    passed = set()
    while (now := line[-1][1]).legal:
        passed.add(_contents(now.table))
        if len(now.moves) == game.longest:
            fault = f"it goes on past its `longest` of {game.longest} moves"
            _fail(game, variant, deal, now.moves, fault)
        action = now.legal[rng.integers(len(now.legal))]
        after = copy(now)
        with _blamed(game, variant, deal, [*now.moves, now.describe(action)]):
            after.play(action)
        if after.legal and _contents(after.table) in passed:
            fault = "it loops: a position has come round again, so a rule must forbid a move back"
            _fail(game, variant, deal, after.moves, fault)
        line.append((action, after))
    with _blamed(game, variant, deal, now.moves):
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
def _blamed(game: Game, variant: Variant, deal: int, moves: list[str]) -> Iterator[None]:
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
        for what in filter(differences.get, differences):
            fault = f"its compiled rules differ from the plain ones in {what}"
            _fail(game, variant, deal, expected.moves, fault)
        before = expected


def _progress(game: PlainGame) -> float:
    design = game.table.design
    return float(design.progress(game.table) if design.progress else game.score / design.wins_at)


def _walk(node: Node, number: int, rng: np.random.Generator) -> list[Node]:
    """Play to the end: at random, or for odd numbers in a way that makes games long."""
    if not node.legal:
        node.fail("a new game has no legal action")
    line = [node]
    passed = set()
    while legal := _checked_legal(node):
        passed.add(node.array.tobytes())
        following = [node.after(action) for action in legal]
        for after in following:
            if after.array.tobytes() in passed:
                after.fail("it loops: a position has come round again")
            if not isfinite(after.reward):
                after.fail(f"`rules.play` returned the reward {after.reward}")
        if len(node.actions) == node.game.longest:
            node.fail(f"it goes on past its `longest` of {node.game.longest} moves")
        if number % 2:
            following = [after for after in following if after.legal] or following
        ends = {1: following[:1], 3: following[-1:]}  # always the lowest action, or the highest
        following = ends.get(number % 8, following)
        node = following[rng.integers(len(following))]
        line.append(node)
    return line


def _checked_legal(node: Node) -> list[int]:
    game = node.game
    legal = node.legal
    if legal and legal[-1] >= game.actions:
        node.fail(f"`rules.legal` holds {legal[-1]}, but the game has {game.actions} `actions`")
    if legal and node.outcome[0]:
        node.fail("it is won, but `rules.legal` is not empty")
    if not game.masked and 0 < len(legal) < game.actions:
        node.fail(f"it is not `masked`, but only the actions {legal} are legal")
    return legal


def _check_start(node: Node, used: Node) -> None:
    """Environments deal each game over the last one."""
    if differs := difference(node, node.replayed(deck_of(node.deal), over=used)):
        node.fail(f"`rules.start` does not set every field: the last game changes {differs}")


def _check_solver(lines: list[list[Node]], rng: np.random.Generator) -> list[list[Node]]:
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
    return replace(game, pruning=SimpleNamespace(key=key, pick=pick, hopeless=_never_hopeless))


@compiled
def _never_hopeless(position: Record, wanted: int) -> bool:
    return False


def _check_shortcuts(node: Node, rng: np.random.Generator) -> None:
    """No move may lead from a position that the solver calls lost to one that it wins.

    A shortcut that cuts off the only win breaks that rule somewhere. Random moves that keep the
    game winnable lead to where few wins are left, and so to such places.
    """
    while node.legal:
        children = _solved_children(node)
        for child in children["unwinnable"]:
            for won in _solved_children(child)["winnable"]:
                child.fail(
                    f"the solver calls it unwinnable, but action {won.actions[-1]} leads to a win:"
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
        if action not in _checked_legal(line[-1]):
            line[-1].fail(f"the solver's line goes on with the illegal action {action}")
        line.append(line[-1].after(action))
    if _checked_legal(line[-1]) or not line[-1].outcome[0]:
        line[-1].fail("the solver's line does not win")
    return line


def _hidden_cards(node: Node) -> list[int]:
    assert node.game.hidden is not None
    cards = members_of(node.game.hidden.cards(node.position))
    if cards and cards[-1] > 51:
        node.fail(f"`hidden.cards` holds {cards[-1]}, which is no card")
    return cards


def _twin_of(node: Node, rng: np.random.Generator) -> Node:
    """The same game, from a deck in which the cards that are still hidden have changed places."""
    deck = np.array(deck_of(node.deal))
    places = np.isin(deck, _hidden_cards(node))
    deck[places] = rng.permutation(deck[places])
    return node.replayed(deck.tolist())


def _check_hidden(node: Node, rng: np.random.Generator) -> None:
    game = node.game
    twin = _twin_of(node, rng)
    honest = [name for name, encoding in game.encodings.items() if not encoding.sees_all_cards]
    if differs := difference(node, twin, honest):
        node.fail(f"it shows hidden cards: their order changes {differs}")
    ours = shown(node)
    theirs = shown(twin)
    cards = _hidden_cards(node)
    for function in ours:
        if ours[function] != theirs[function]:
            node.fail(f"it shows hidden cards: their order changes what `{function}` gives")
    if any(isinstance(item, Card) and item.card in cards for item in ours["layout"]):
        node.fail("it shows hidden cards: its `layout` has one face up")
    if _hidden_cards(twin) != cards:
        node.fail("`hidden.cards` depends on the order of those cards")
    if not hasattr(game.hidden, "lay"):
        return

    order = rng.permutation(cards).tolist()
    laid = _laid(node, order)
    if differs := difference(node, laid, honest):
        node.fail(f"`hidden.lay` changes {differs}")
    if laid.position != _laid(twin, order).position:
        node.fail("what `hidden.lay` does depends on where the cards lay before")
    if len(cards) > 1 and laid.position == _laid(node, order[1:] + order[:1]).position:
        node.fail("`hidden.lay` ignores the order that it is given")
    if hasattr(game.hidden, "order"):
        game.part("hidden.order", "check_game")(laid.position, listed := np.zeros(52, np.uint8))
        if listed[: len(order)].tolist() != order:
            node.fail("`hidden.order` does not give the order that `hidden.lay` was given")
    if hasattr(game.hidden, "recall"):
        _check_recall(laid, order, rng)


def _laid(node: Node, order: list[int]) -> Node:
    laid = node.copy()
    padded = np.array(order + [0] * (52 - len(order)), np.uint8)
    node.game.part("hidden.lay", "check_game")(laid.position, padded)
    return laid


def _check_recall(node: Node, order: list[int], rng: np.random.Generator) -> None:
    game = node.game
    recalled = node.copy()
    if "cards" not in game.encodings:
        node.fail("it has `hidden.recall`, but no encoding `cards` to recall from")
    seen = observed([node], "cards")[0]
    recalled.array[:] = np.zeros(1, game.position)
    if not game.part("hidden.recall", "check_game")(recalled.position, seen, node.variant.number):
        node.fail("`hidden.recall` refuses the observation of a position that play has reached")
    if _hidden_cards(recalled) != sorted(order):
        node.fail("`hidden.recall` gives other hidden cards")
    if not np.array_equal(observed([recalled], "cards")[0], seen):
        node.fail("`hidden.recall` gives a position with another observation")

    start = node
    recalled = _laid(recalled, order)
    while node.legal and len(node.actions) <= game.longest:
        if differs := difference(node, recalled, None if node is start else []):
            start.fail(f"after `hidden.recall`, sooner or later the game differs in {differs}")
        action = node.legal[rng.integers(len(node.legal))]
        node = node.after(action)
        recalled = recalled.after(action)
    if node is not start and (differs := difference(node, recalled, ["cards"])):
        start.fail(f"after `hidden.recall`, the game ends with a difference in {differs}")


def _check_afterstates(nodes: Sequence[Node], rng: np.random.Generator) -> None:
    game = nodes[0].game
    key = game.part("afterstates.key", "check_game")
    names = [name for name in ("cards", "facts") if name in game.encodings]
    stopped = []
    futures = dict[int, object]()
    for node in nodes:
        twin = _twin_of(node, rng)
        for action in rng.permutation(node.legal)[:4].tolist():
            (after, due) = _begun(node, action)
            (other, other_due) = _begun(twin, action)
            if differs := seen_difference(after, other, names):
                after.fail(f"its afterstate shows hidden cards: their order changes {differs}")
            if (due, after.outcome) != (other_due, other.outcome):
                after.fail("`afterstates.begin` depends on the order of the hidden cards")
            if key(after.position) != key(other.position):
                after.fail("`afterstates.key` depends on the order of the hidden cards")
            future = due or (len(after.legal), after.outcome[0])
            if futures.setdefault(key(after.position), future) != future:
                after.fail("`afterstates.key` is also that of a position with another future")
            played = node.after(action)
            turned = len(_hidden_cards(after)) - len(_hidden_cards(played))
            if turned <= _MOST_SHOWN and not _can_become(after, due, played):
                after.fail("`afterstates.begin` and `reveal` do not lead where `rules.play` does")
            stopped.append(after)
    if stopped:
        check_encodings(stopped, names)


def _begun(node: Node, action: int) -> tuple[Node, bool]:
    after = replace(node.copy(), actions=(*node.actions, action))
    return after, bool(node.game.part("afterstates.begin", "check_game")(after.position, action))


def _can_become(after: Node, due: bool, played: Node) -> bool:
    """Whether showing the cards that `play` showed, in the right order, gives its position."""
    if not due:
        return _alike(after, played)
    reveal = after.game.part("afterstates.reveal", "check_game")
    for card in sorted({*_hidden_cards(after)} - {*_hidden_cards(played)}):
        revealed = after.copy()
        still_due = reveal(revealed.position, card)
        if card in _hidden_cards(revealed):
            after.fail("`afterstates.reveal` leaves its card hidden")
        if _can_become(revealed, still_due, played):
            return True
    return False


def _alike(one: Node, other: Node) -> bool:
    honest = [name for name, each in one.game.encodings.items() if not each.sees_all_cards]
    same_cards = _hidden_cards(one) == _hidden_cards(other)
    return same_cards and not difference(replace(one, reward=other.reward), other, honest)
