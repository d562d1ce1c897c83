"""`check_game` passes sound games and finds faults, and no faulty game harms shared code."""

from dataclasses import replace

import gymnasium as gym
import pytest

from faulty_games import FAULTS, part, registered, start_stopped
from solitaire_env import Simulator, State, load_game
from solitaire_env.authoring import compiled
from solitaire_env.core import registry, view
from solitaire_env.core.registry import IDS
from solitaire_env.games import SHIPPED
from solitaire_env.testing import ContractError, check_game


@pytest.fixture(autouse=True)
def _forget_faulty_games():
    yield
    for name, env_id in list(IDS.items()):
        if env_id.startswith("faulty/"):
            del IDS[name], registry._MODULES[name], gym.registry[env_id]


def faulty(name):
    return registered(name, **FAULTS[name][0])


@pytest.mark.parametrize("game", ["pyramid", "golf", "tripeaks"])
def test_shipped_games_pass(game):
    check_game(game, games=12)


@pytest.mark.slow
@pytest.mark.parametrize("game", SHIPPED)
def test_every_shipped_game_passes_at_length(game):
    check_game(game, games=100 if game == "vegas" else 500, seed=1)


def test_the_game_without_its_faults_passes():
    check_game(registered("sound"))


@pytest.mark.parametrize("fault", FAULTS)
def test_it_finds_each_fault(fault):
    with pytest.raises(ContractError, match=rf"Turn or Stop: .*{FAULTS[fault][1]}.*\(deal \d+"):
        check_game(faulty(fault))


def golf_with_tokens(name, at_afterstates):
    """Golf, but for what its `tokens` hold while a card is due."""
    golf = load_game("golf")
    observe = golf.encodings["tokens"].observe

    @compiled
    def faulty_observe(position, out):
        observe(position, out)
        if position.due:
            at_afterstates(position, out)

    tokens = replace(golf.encodings["tokens"], observe=faulty_observe)
    encodings = {"cards": golf.encodings["cards"], "tokens": tokens}
    return registered(name, golf, encodings=encodings, pruning=None)


@compiled
def peek_at_the_stock(position, out):
    out[view.REDEALS] = position.stock[15]


@compiled
def offer_a_move(position, out):
    out[view.LEGAL] = 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (peek_at_the_stock, "afterstate shows hidden cards.*obs='tokens'"),
        (offer_a_move, "has a legal action while a card is about to be shown"),
    ],
)
def test_it_finds_faults_in_the_tokens_of_afterstates(fault, message):
    with pytest.raises(ContractError, match=message):
        check_game(golf_with_tokens(fault.py_func.__name__, fault), games=4)


def test_it_tries_every_value_of_a_keyword():
    game = registered("keyword", keywords={"stopped": (0, 1)}, **part("rules", start=start_stopped))
    with pytest.raises(ContractError, match=r"no legal action \(deal \d+ with stopped=1, as dealt"):
        check_game(game)


def test_a_game_in_circles_raises_where_it_would_hang():
    game = faulty("forced-loop")
    env = gym.make(IDS[game], skip_forced=True)
    env.reset()
    sim = Simulator(game, deals=[0], skip_forced=True)
    for call in (lambda: env.step(0), lambda: sim[:].step([0]), sim.rollout):
        with pytest.raises(RuntimeError, match="Turn or Stop went on past its `longest` of 6"):
            call()
    assert env.get_state().deck == State.new(game, deal=env.deal).deck
    with pytest.raises(ValueError, match="at most 6 moves, its `longest`"):
        State(game, range(52), [0] * 7)


def test_legal_bits_past_the_actions_are_never_played():
    sim = Simulator(faulty("wide-mask"), deals=[0])
    assert State.new("wide-mask", deal=0).legal == [0, 1]
    with pytest.raises(ValueError, match="from 0 to 1, not 2"):
        sim.step([2])


@pytest.mark.parametrize(
    ("call", "lacking"),
    [
        (lambda sim: sim.resample(0), "`hidden.cards`"),
        (lambda sim: sim.afterstates(), "`afterstates`"),
        (lambda sim: sim.solve(), "`pruning`"),
        (lambda sim: Simulator.from_observations("bare", sim.observe()), "`hidden.recall`"),
    ],
)
def test_a_simulator_names_the_part_that_a_game_lacks(call, lacking):
    sim = Simulator(registered("bare", hidden=None, afterstates=None), deals=[0])
    with pytest.raises(ValueError, match=f"{load_game('bare').title} has no .*{lacking}"):
        call(sim)
