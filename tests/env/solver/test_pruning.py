"""Klondike's and Golf's solvers against searches that prune nothing, and against known verdicts."""

import copy
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import reference
from helpers import cases, make_vec
from solitaire_agents.evaluation.statistics import wilson
from solitaire_env import Simulator, State, load_game, load_suite, solve, solve_many
from solitaire_env.authoring import bits, compiled, draw_below, kernel
from solitaire_env.solver.search import VERDICTS, new_workspace, search_for

VARIANTS = [("klondike", {"draw": 3}), ("klondike", {"draw": 1}), ("golf", {})]
every_variant = pytest.mark.parametrize(("game", "rules"), VARIANTS, ids=str)


@compiled
def never(position, wanted):
    return False


@compiled
def any_one(position, untried, stream):
    return bits.nth(untried, draw_below(stream, bits.count(untried)))


def verdicts_by(game):
    """A function from positions and a budget to the verdicts of this game's search."""
    search = search_for(game)

    @kernel
    def run(workspace, positions, budget, stop, verdicts):
        for i in range(len(positions)):
            workspace.levels[0].position = positions[i]
            verdicts[i] = search(workspace, budget, False, stop)

    def verdicts(positions, budget):
        found = np.zeros(len(positions), int)
        run(new_workspace(game, budget), positions, budget, np.zeros(1, bool), found)
        return np.array(VERDICTS)[found]

    return verdicts


@cache
def unpruned(name):
    """The search with every legal action, in no special order. It still merges equal keys."""
    game = load_game(name)
    pruning = SimpleNamespace(key=game.pruning.key, hopeless=never, pick=any_one)
    return verdicts_by(replace(game, pruning=pruning))


@every_variant
@pytest.mark.parametrize("games", [40, pytest.param(600, marks=pytest.mark.slow)])
def test_pruning_changes_no_verdict(game, rules, games):
    """Walk at random, but take back each losing move. That leads to where few lines still win.

    A rule that cuts off a win makes a position lost that the unpruned search can win.
    """
    sim, rng = Simulator(game, deals=range(games), **rules), np.random.default_rng(0)
    proved = 0
    for _ in range(100):
        if not len(sim := sim[~sim.done]):
            break
        after = sim[:]
        after.step((rng.random(sim.masks().shape) * sim.masks()).argmax(axis=1))
        verdicts = np.array(after.solve(20_000))
        lost = unpruned(game)(after.positions[verdicts == "unwinnable"], 20_000).tolist()
        assert "winnable" not in lost
        proved += lost.count("unwinnable")
        won = verdicts == "winnable"
        sim[won] = after[won]
        sim = sim[won | (np.array(sim.solve(2000)) == "winnable")]
    assert proved > 2 * games


def can_win(plain, lost):
    """By trying everything in the reference, whose positions are alike only if they are equal."""
    key = repr(
        (plain.columns, plain.waste[-1], plain.stock)
        if isinstance(plain, reference.Golf)
        else vars(plain)
    )
    if plain.won or key in lost:
        return plain.won
    lost.add(key)
    for action in reversed(plain.legal()):
        child = copy.copy(plain)
        for name, value in vars(plain).items():
            setattr(child, name, [*map(list, value)] if name == "columns" else copy.copy(value))
        child.play(action)
        if can_win(child, lost):
            return True
    return False


@every_variant
def test_late_positions_have_the_verdicts_of_the_reference(game, rules):
    """These lie just off a winning line. The reference has no keys, so it checks those too."""
    rng, verdicts = np.random.default_rng(0), []
    for deal in range(100):
        start = State.new(game, deal=deal, **rules)
        if not (line := solve(game, state=start, budget=5000).actions):
            continue
        state = replace(start, actions=line[: len(line) * 3 // 5 if game == "golf" else 12])
        for _ in range(2 if game == "golf" else 22):
            state = state.after(rng.choice(state.legal)) if state.legal else state
        plain = reference.GAMES[game](state.deck, **rules)
        for action in state.actions:
            plain.play(action)
        if unpruned(game)(np.array([state.position]), 500)[0] != "unknown":  # else it takes long
            verdicts.append(solve(game, state=state).verdict)
            assert verdicts[-1] == ("winnable" if can_win(plain, set()) else "unwinnable")
    assert min(verdicts.count("winnable"), verdicts.count("unwinnable")) >= 5


@pytest.mark.parametrize(
    ("suite", "case", "published"),
    [
        ("klondike", "klondike draw=3", 0.81524),
        ("klondike-draw1", "klondike draw=1", 0.90204),
        ("golf", "golf", 0.45109),
    ],
)
def test_verdicts_are_the_known_ones(suite, case, published):
    suite, known = load_suite(suite), cases("klondike_golf_verdicts.json")[0][case]
    deals = range(int(known["deals"].split("-")[1]) + 1)
    verdicts = solve_many(suite.game, deals, budget=10**5, **suite.variant)
    assert verdicts.count("unknown") < len(verdicts) / 4
    assert {"winnable", "unwinnable"} <= {*verdicts}
    for deal, verdict in enumerate(verdicts):
        assert verdict in (suite.verdicts[deal], "unknown")
        if deal not in known["undecided"]:
            expected = "unwinnable" if deal in known["unwinnable"] else "winnable"
            assert suite.verdicts[deal] == expected
    won, unknown = suite.verdicts.count("winnable"), suite.verdicts.count("unknown")
    assert wilson(won, 10_000)[0] < published < wilson(won + unknown, 10_000)[1]


def test_the_easier_game_proves_a_hard_deal_lost():
    deal = 2**32 + 116  # by itself, draw=3 needs millions of positions
    assert solve("klondike", deal=deal, budget=100_000).verdict == "unwinnable"
    hard = solve("klondike", deal=2**32 + 481, budget=100_000)  # winnable with draw=1
    assert (hard.verdict, hard.actions, hard.positions) == ("unknown", [], 100_000)


@every_variant
def test_winnable_only_deals_can_be_won(game, rules):
    envs = make_vec(game, 16, obs="cards", winnable_only=True, **rules)
    envs.reset(seed=0)
    assert {*envs.unwrapped.simulator().solve()} == {"winnable"}


def test_a_game_that_outruns_its_longest_is_never_called_lost():
    golf = load_game("golf")
    short = replace(
        golf,
        longest=20,
        pruning=SimpleNamespace(key=golf.pruning.key, hopeless=never, pick=any_one),
    )
    assert verdicts_by(short)(Simulator("golf", deals=[10]).positions, 10**6) == ["unknown"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["klondike", "klondike-draw1"])
def test_no_deal_that_a_suite_calls_lost_is_won_by_trying_every_action(name):
    """The relaxed game stays, without which this search would win too few deals to tell."""
    suite, klondike = load_suite(name), load_game("klondike")
    pruning = {part: getattr(klondike.pruning, part) for part in ("key", "hopeless", "pick")}
    search = verdicts_by(replace(klondike, pruning=SimpleNamespace(**pruning)))
    positions = Simulator("klondike", deals=suite.deals, **suite.variant).positions
    verdicts = np.array(suite.verdicts)
    assert "winnable" not in search(positions[verdicts == "unwinnable"], 100_000)
    assert np.mean(search(positions[verdicts == "winnable"][:300], 100_000) == "winnable") > 0.9
