"""A program that was written against release 0.1 or 0.2 still runs."""

import inspect
import json
import warnings
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name

import numpy as np
import pytest

import solitaire_agents
import solitaire_env
from helpers import ROOT, python

RELEASED = ROOT / "tests/released"
NAMES = [
    (module, names.split())
    for folder in (RELEASED, RELEASED / "0.2")
    for module, names in json.loads((folder / "names.json").read_text()).items()
]


def is_installed(path):
    if "library" in path:
        return find_spec("pygame")
    return find_spec("sb3_contrib") or not (path.endswith((".deep", ".curve")) or ".sb3" in path)


def recorded(name):
    found = json.loads((RELEASED / f"0.2/{name}.json").read_text())
    return {path: words.split() for path, words in found.items() if is_installed(path)}


def test_released_names_come_with_import_star_and_give_no_warning():
    missing = []
    for module, names in (each for each in NAMES if is_installed(each[0])):
        imported = {}
        import_module(module)  # other libraries may warn as they load
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            exec(f"from {module} import *", imported)
        missing += [f"{module}.{name}" for name in names if name not in imported]
    assert missing == []


def test_released_classes_keep_their_methods_and_attributes():
    missing = [
        f"{path}.{name}"
        for path, names in recorded("members").items()
        for name in names
        if not hasattr(resolve_name(path), name)
    ]
    assert missing == []


def takes(function, parameters):
    """Whether it takes the parameters before `*` in that order, and all of them by name."""
    signature = inspect.signature(function)
    now = [name for name in signature.parameters if name != "self"]
    positional = parameters[: parameters.index("*")] if "*" in parameters else parameters
    return now[: len(positional)] == positional and {*parameters} - {"*"} <= {*now}


def test_released_functions_and_methods_take_the_same_arguments():
    changed = []
    for path, parameters in recorded("signatures").items():
        function = resolve_name(path)
        if not isinstance(function, property) and not takes(function, parameters):
            changed.append(path)
    assert changed == []


def test_old_paths_work_as_attributes_and_in_a_new_process():
    code = "import solitaire_env as s; print(len(s.registry.IDS) > 2, s.solver.BUDGET)"
    assert python("-c", code).stdout == "True 10000000\n"
    code = "import sys; from solitaire_env.wrappers import *; print('numba' in sys.modules)"
    assert python("-c", code + "; MaskInObservation").stdout == "False\n"


def test_a_program_for_release_0_1_gives_its_results(tmp_path):
    from solitaire_env.cards import card_number, card_text
    from solitaire_env.deals import deck_of
    from solitaire_env.decks import deck_text, parse_deck
    from solitaire_env.env import SolitaireEnv
    from solitaire_env.registry import load_game
    from solitaire_env.saving import load, save
    from solitaire_env.state import State, check_state
    from solitaire_env.suites import known_verdicts

    from solitaire_agents.players import agent_names, make_agent

    game = load_game("pyramid")
    assert (game.aces, game.ace_rule("rank"), game.discard) == (("wild", "rank"), 1, 21)
    assert card_text(card_number("10D")) == "TD"
    assert parse_deck(deck_text(deck_of(17)))[:3] == (23, 51, 6)
    state = State("pyramid", deck_of(17), (21,), "rank", 17)
    save(check_state(state, game, "rank"), tmp_path / "game.txt")
    assert load(tmp_path / "game.txt") == state
    assert known_verdicts("scorpion")[33] == "winnable"

    agent = make_agent(agent_names("pyramid")[1], "pyramid", 0, "rank")
    observation, info = SolitaireEnv("pyramid", obs=agent.obs, aces=agent.aces).set_state(state)
    assert agent.act(observation[None], info["action_mask"][None])[0] in state.legal
    assert (agent.aces, agent.under("wild").aces) == ("rank", "wild")
    assert agent.minds_aces and not make_agent("greedy", "pyramid").minds_aces
    agent.minds_aces = False
    assert agent.aces == "wild"


def test_a_program_for_release_0_2_gives_its_results():
    env, agents = solitaire_env, solitaire_agents
    batch = env.Batch(env.load_game("golf"), 2, {"obs": "cards"})
    view = batch.reset(request=env.check_items([17, 18]))
    assert batch.episodes["deal"].tolist() == [17, 18]
    assert agents.wilson(81, 263) == pytest.approx((0.255, 0.366), abs=1e-3)

    weights = agents.shipped_weights("value", "golf")
    value, planner = agents.agent_from(weights), agents.Lookahead(weights, 10, 2, 64)
    positions = planner.positions(view.obs)
    assert (planner.survey(positions)[0] == value.worths(view.obs)).all()
    assert not planner.settle(positions, value.worths(view.obs)).any()
    assert (planner.facts, planner.search, planner.most_paths) == ("facts", value.search, 10)
    actions = agents.best_legal(planner.worths(view.obs), view.masks)
    assert np.array_equal(actions, planner.act(view.obs, view.masks))

    sitting = agents.Sitting(env.State.new("golf", deal=17), value)
    sitting.play(sitting.hint(sitting.state).action)
    assert sitting.moves == sitting.state.moves() != []
