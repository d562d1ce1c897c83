"""The simulator, against the environments."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from helpers import HAND_WRITTEN, assert_same, every_game, make, make_vec, random_game
from solitaire_env import IllegalMoveError, Simulator, State, deck_of, load_game, solve, solve_many
from solitaire_env.engine.settings import MAX_GAMES


def random_actions(sim, rng):
    return (rng.random((len(sim), sim.game.actions)) * sim.masks()).argmax(axis=1)


def at_all_stages(game, size=200, **keywords):
    envs = make_vec(game, size, obs="cards", **keywords)
    envs.reset(seed=0)
    for _ in range(150):
        envs.step(envs.sample_actions())
    return envs.simulator()


def all_of(sim):
    return sim.observe("revealed"), sim.masks(), sim.done, sim.won, sim.scores


@every_game
@pytest.mark.parametrize("keywords", [{}, {"reward": "score", "skip_forced": True, "threads": 3}])
def test_it_plays_as_the_environment_does(game, keywords):
    keywords = keywords | {name: values[-1] for name, values in load_game(game).keywords.items()}
    envs, sim = make_vec(game, 50, **keywords), Simulator(game, deals=range(50), **keywords)
    obs, info = envs.reset(options={"deals": range(50)})
    assert_same(sim.observe(), obs)
    while not sim.done.all():
        live, actions = ~sim.done, envs.sample_actions()
        assert_same(sim.masks()[live], info["action_mask"][live].astype(bool))
        assert not sim.masks()[~live].any()
        paid = sim.step(np.where(live, actions, -5))
        obs, rewards, terminated, _, info = envs.step(actions)
        ours = paid, sim.observe(), sim.observe("cards"), sim.done, sim.won, sim.scores
        theirs = rewards, obs, envs.observe("cards"), terminated, info["is_success"], info["score"]
        assert_same([x[live] for x in ours], [x[live] for x in theirs])
        assert not paid[~live].any()


def test_deals_decks_states_and_environments_give_the_same_games():
    by_deal = Simulator("pyramid", deals=[3, 4])
    assert_same(all_of(Simulator("pyramid", decks=[deck_of(3), deck_of(4)])), all_of(by_deal))

    state, env = random_game("pyramid", 3, 9, aces="rank"), make("pyramid", aces="rank")
    obs, _ = env.set_state(state)
    for sim in (Simulator("pyramid", states=[state]), env.simulator()):
        assert_same(sim.observe()[0], obs)
        assert dict(sim.settings.variant) == {"aces": "rank"}
        sim.rollout(0)
    assert env.get_state() == state

    lost = replace(state, forfeited=True)
    env.set_state(lost)
    for sim in (Simulator("pyramid", states=[lost]), env.simulator()):
        assert (sim.done[0], sim.won[0], sim.solve()) == (True, False, ["unwinnable"])


@pytest.mark.parametrize(
    "rows", [3, slice(None, None, -2), [1, 1, -1], np.arange(5) > 2, [], np.uint8([4, 0, 2])]
)
def test_rows_are_copied_and_replaced_as_numpy_does_it(rows):
    sim, other = Simulator("pyramid", deals=range(5)), Simulator("pyramid", deals=[9])
    seen = sim.observe("cards")
    part = sim[rows]
    assert_same(part.observe("cards"), np.atleast_2d(seen[rows]))
    part.rollout(0)
    assert_same(sim.observe("cards"), seen)
    sim[rows], seen[rows] = other, other.observe("cards")[0]
    assert_same(sim.observe("cards"), seen)
    sim[::-1] = sim
    assert_same(sim.observe("cards"), seen[::-1])


def test_a_simulator_may_be_empty():
    sim = Simulator.from_observations("pyramid", np.empty((0, 76), np.uint8), threads=2)
    results = sim.step([]), sim.masks(), sim.rollout(), sim.afterstates().rows, sim.solve()
    assert [len(result) for result in results] == [0] * 5


@every_game
def test_resample_changes_only_the_hidden_cards_and_forgets_where_they_lay(game):
    sim = at_all_stages(game)
    twin, before, revealed = sim[:], (sim.observe("cards"), sim.masks()), sim.observe("revealed")
    sim.resample(1)
    assert_same((sim.observe("cards"), sim.masks()), before)
    changed = (sim.observe("revealed") != revealed).any(axis=1).mean()
    assert changed == 0 if game == "black-hole" else changed > 0.6
    twin.threads = 3
    twin.resample(2)
    twin.resample(1)
    assert_same(all_of(twin), all_of(sim))
    recalled = Simulator.from_observations(game, before[0], 1)
    assert_same(all_of(recalled[~sim.done]), all_of(sim[~sim.done]))


@pytest.mark.parametrize("across", ["rows", "seeds"])
def test_the_next_card_is_uniform(across):
    def dealt_again(rows, seed):
        sim = Simulator("pyramid", deals=[0])[[0] * rows]
        sim.resample(seed)
        sim.step([21] * rows)
        return sim.game.encodings["cards"].split(sim.observe("cards"))["offer"][:, 0]

    cards = (
        dealt_again(4400, 0) if across == "rows" else [dealt_again(1, s)[0] for s in range(4400)]
    )
    counts = np.bincount(cards, minlength=52)[list(deck_of(0)[8:])]
    assert counts.sum() == 4400
    assert ((counts - 100) ** 2 / 100).sum() < 77.4  # chi-squared with 43 degrees, at 0.1%


@every_game
def test_rollouts_end_like_random_play(game):
    sim = Simulator(game, deals=range(4000), reward="score")
    by_hand, threaded, rng = sim[:], sim[:], np.random.default_rng(0)
    threaded.threads = 3
    rewards = sim.rollout(5)
    assert_same((threaded.rollout(5), threaded.moves), (rewards, sim.moves))
    assert sim.done.all()
    assert_same(rewards, (sim.scores + sim.won).astype(float))
    while not by_hand.done.all():
        by_hand.step(random_actions(by_hand, rng))
    gaps = sim.moves - by_hand.moves
    assert abs(gaps.mean()) < 4 * gaps.std() / np.sqrt(len(gaps))


@every_game
@pytest.mark.parametrize("skip_forced", [False, True])
def test_afterstates_stop_before_hidden_cards_and_else_agree_with_step(game, skip_forced):
    sim = at_all_stages(game, skip_forced=skip_forced)
    after, facts = sim.afterstates("cards"), sim.afterstates()
    assert_same([after.rows, after.actions], list(np.nonzero(sim.masks())))
    stepped, plain = sim[after.rows], ~after.reveals
    stepped.step(after.actions)
    ours = after.observations, facts.observations, after.done, after.won, after.scores
    theirs = stepped.observe(), stepped.observe("facts"), stepped.done, stepped.won, stepped.scores
    assert_same([x[plain] for x in ours], [x[plain] for x in theirs])
    assert after.reveals.any() == (game != "black-hole")
    assert not after.done[after.reveals].any()

    sim.resample(0)
    sim.threads = 3
    assert_same((sim.afterstates("cards"), sim.afterstates()), (after, facts))


@pytest.mark.parametrize("game", ["pyramid", "play-or-discard"])
def test_solve_gives_the_solvers_verdicts(game):
    states = [random_game(game, deal, deal) for deal in range(25)]
    verdicts = [solve(game, state=state).verdict for state in states]
    assert {*verdicts} == {"winnable", "unwinnable"}
    assert Simulator(game, states=states, threads=2).solve() == verdicts == solve_many(game, states)
    assert Simulator(game, deals=[17]).solve(budget=1) == ["unknown"]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_goes_on_identically_and_independently(clone):
    sim = at_all_stages("pyramid", aces="rank", reward="score")
    twin = clone(sim)
    assert_same((sim.rollout(0), all_of(sim)), (twin.rollout(0), all_of(twin)))


def seen_with(field, value):
    seen = Simulator("pyramid", deals=[0, 1]).observe("cards").astype(type(value))
    load_game("pyramid").encodings["cards"].split(seen)[field][1, 0] = value
    return lambda sim: Simulator.from_observations("pyramid", seen)


def set_to(rows, *args, **keywords):
    return lambda sim: sim.__setitem__(rows, Simulator(*args, **keywords))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda sim: sim.step([21, 21, 20]), IllegalMoveError, "game 2: slot 20 is not open"),
        (lambda sim: sim.step([21, 21, 85]), ValueError, "game 2 must be from 0 to 21, not 85"),
        (lambda sim: sim.step([21, 21, -43]), ValueError, "from 0 to 21"),
        (lambda sim: sim.step([21, 21]), ValueError, r"shape \(3,\)"),
        (lambda sim: sim.step([21.0] * 3), TypeError, "integers"),
        (lambda sim: sim[3], IndexError, "row 3 is out of range"),
        (lambda sim: sim[[0, 1, -4]], IndexError, "row -4"),
        (lambda sim: sim[np.uint64([2**64 - 1])], IndexError, "out of range"),
        (lambda sim: sim[[True, False]], IndexError, r"shape \(3,\)"),
        (lambda sim: sim[[[0]]], IndexError, "flat list"),
        (lambda sim: sim[[0.5]], TypeError, "integers"),
        (lambda sim: sim[np.zeros(MAX_GAMES + 1, np.int8)], ValueError, "at most 2,097,152"),
        (set_to([0, 3], "pyramid", deals=[8, 9]), IndexError, "row 3"),
        (set_to([0], "pyramid", deals=[8, 9]), ValueError, "1 rows cannot be set to 2"),
        (set_to([0], "play-or-discard", deals=[8]), ValueError, "plays 'play-or-discard'"),
        (set_to([0], "pyramid", deals=[8], aces="rank"), ValueError, "'rank'"),
        (lambda sim: sim.__setitem__(0, sim.positions), TypeError, "only to a Simulator"),
        (lambda sim: sim.observe("pixels"), ValueError, "obs must be one of"),
        (lambda sim: sim.afterstates("revealed"), ValueError, "one of 'facts'"),
        (lambda sim: sim.rollout(-1), ValueError, "seed"),
        (lambda sim: sim.resample(0.5), TypeError, "seed"),
        (lambda sim: sim.solve(0), ValueError, "budget"),
        (lambda sim: Simulator("pyramid"), ValueError, "exactly one"),
        (lambda sim: Simulator("pyramid", deals=range(MAX_GAMES + 1)), ValueError, "at most"),
        (lambda sim: Simulator("pyramid", decks=[range(51)]), ValueError, "game 0: .*missing: KS"),
        (lambda sim: Simulator("pyramid", states=[1]), TypeError, "get_state"),
        (lambda sim: Simulator("pyramid", deals=[1], on_illegal="lose"), TypeError, "unknown"),
        (lambda sim: Simulator("pyramid", deals=[1], threads=0), ValueError, "threads"),
        (
            lambda sim: Simulator("scorpion", states=[State.new("pyramid", deal=1)]),
            ValueError,
            "from the game",
        ),
        (
            lambda sim: Simulator.from_observations("pyramid", sim.observe()),
            ValueError,
            r"\(n, 76\)",
        ),
        (lambda sim: seen_with("pyramid", deck_of(1)[1])(sim), ValueError, "1 is not consistent"),
        (lambda sim: seen_with("stock_size", 3)(sim), ValueError, "`stock_size` disagrees"),
        (lambda sim: seen_with("pile", 256 + deck_of(1)[7])(sim), ValueError, "1 has .* `pile`"),
        (lambda sim: seen_with("offer", -1)(sim), ValueError, "from 0 to 52"),
        (lambda sim: seen_with("offer", float("nan"))(sim), ValueError, "whole numbers"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, error, cause):
    sim = Simulator("pyramid", deals=range(3))
    before = all_of(sim)
    with pytest.raises(error, match=cause):
        call(sim)
    assert_same(all_of(sim), before)


@every_game
def test_a_game_takes_few_bytes(game):
    most = 512 if game in HAND_WRITTEN else 1024
    assert len(pickle.dumps(Simulator(game, deals=range(1000)))) < 1000 * most
