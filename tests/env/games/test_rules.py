"""The engines against recorded cases and the plain reference."""

import numpy as np
import pytest

import reference
from helpers import both_games, cases, make, make_vec
from solitaire_env import State, solve
from solitaire_env.core.cards import card_number
from solitaire_env.core.deals import deck_of
from solitaire_env.games.pyramid.rules import ACE_RULES, FITS
from solitaire_env.text.decks import deck_text


def test_deal_numbers_name_the_recorded_decks():
    for case in cases("deals.jsonl"):
        assert deck_text(deck_of(case["deal"])) == case["deck"]


@pytest.mark.parametrize(("aces", "total"), [("wild", 32_520), ("rank", 29_280)])
def test_pyramid_sets(aces, total):
    fits = FITS[ACE_RULES.index(aces)].tolist()
    for case in cases("pyramid_sets.jsonl"):
        left, right, played = (card_number(case[key]) for key in ("left", "right", "played"))
        assert fits[left][right] >> played & 1 == case[aces], case["why"]
    triples = [t for t in np.ndindex(52, 52, 52) if len(set(t)) == 3]
    legal = [(a, b, c) for a, b, c in triples if fits[a][b] >> c & 1]
    assert len(legal) == total
    assert legal == [triple for triple in triples if reference.is_set(*triple, aces)]


@both_games
def test_recorded_games(game):
    env = make(game)
    for case in cases(f"{game}_games.jsonl"):
        _, info = env.reset(options={"deal": case["deal"]})
        for action, legal in zip(case["actions"], case["legal"], strict=True):
            assert np.flatnonzero(info["action_mask"]).tolist() == legal
            _, _, terminated, _, info = env.step(action)
        assert (terminated, info["is_success"], info["score"]) == (True, case["won"], case["score"])


@pytest.mark.parametrize("case", cases("move_counts.jsonl"), ids=str)
def test_move_counts(case):
    lines = np.zeros((1, 0), int)
    for _ in range(case["depth"]):
        envs = make_vec(case["game"], len(lines), obs="cards")
        _, info = envs.reset(options={"deal": case["deal"]})
        for actions in lines.T:
            *_, info = envs.step(actions)
        masks = info["action_mask"] * ~envs.batch.episodes["ended"][:, None]
        parents, actions = np.nonzero(masks)
        lines = np.column_stack([lines[parents], actions])
    assert len(lines) == case["sequences"]


@pytest.mark.parametrize(
    ("game", "aces"), [("pyramid", "wild"), ("pyramid", "rank"), ("scorpion", "wild")]
)
def test_random_games_agree_with_the_reference(game, aces):
    env, wins = make(game, obs="cards", aces=aces), 0
    env.reset(seed=0)
    for number in range(1500):
        _, info = env.reset()
        plain = reference.GAMES[game](reference.deck_of(env.deal), aces)
        # Random Pyramid games are hardly ever won, so some follow the solver.
        guided = game == "pyramid" and number % 10 == 0
        line = solve(game, deal=env.deal, aces=aces, budget=5000).actions if guided else []
        terminated = False
        while not terminated:
            assert np.flatnonzero(info["action_mask"]).tolist() == plain.legal()
            action = line.pop(0) if line else env.sample_action()
            plain.play(action)
            _, _, terminated, _, info = env.step(action)
            assert (info["is_success"], info["score"]) == (plain.won, plain.score)
        assert plain.legal() == []
        wins += plain.won
    assert wins > 30


def test_scorpion_concedes_only_without_an_opening_move():
    envs = make_vec("scorpion", 10_000, obs="cards")
    _, info = envs.reset(options={"deals": range(10_000)})
    stuck = cases("scorpion_winnable.json")[0]["no_opening_move_below_10000"]
    assert np.flatnonzero(info["action_mask"][:, 52]).tolist() == stuck
    env = make("scorpion")
    env.reset(options={"deal": 597})
    _, reward, terminated, _, info = env.step(52)
    assert (reward, terminated, info["is_success"], info["illegal_move"]) == (0, True, False, False)


@pytest.mark.parametrize("aces", ACE_RULES)
def test_play_or_discard_is_pyramid_with_the_documented_slot(aces):
    def slot_for(plain):
        def outs(pair):
            return sum(reference.is_set(*pair, card, aces) for card in plain.stock)

        def merit(slot):
            row, i = plain.SLOTS[slot]
            beside = [plain.cards[row, j] for j in (i - 1, i + 1) if (row, j) in plain.cards]
            above = sum(min(outs((plain.pile[-1], card)), 12) - 8 for card in beside)
            return above - 2 * outs((plain.cards[row - 1, i], plain.cards[row - 1, i + 1]))

        return max((slot for slot in plain.legal() if slot != 21), key=merit)

    def play_forced(plain):
        while (legal := plain.legal()) and (legal == [21] or 21 not in legal):
            plain.play(21 if legal == [21] else slot_for(plain))

    env, rng = make("play-or-discard", obs="cards", aces=aces), np.random.default_rng(0)
    for deal in range(150):
        obs, info = env.reset(options={"deal": deal})
        plain, total = reference.Pyramid(reference.deck_of(deal), aces), 0
        play_forced(plain)
        while plain.legal():
            assert (obs[-1], info["action_mask"].tolist()) == (slot_for(plain), [1, 1])
            action = int(rng.random() < 0.9)
            plain.play(slot_for(plain) if action else 21)
            play_forced(plain)
            obs, reward, terminated, _, info = env.step(action)
            total += reward
        assert (terminated, info["score"], info["action_mask"].tolist()) == (
            True,
            plain.score,
            [1, 1],
        )
        assert total == pytest.approx((len(plain.cards) - 7) / 21 + plain.won)


def test_a_card_on_its_face_down_target_never_moves():
    state = next(s for deal in range(99) if buried(s := State.new("scorpion", deal=deal)))
    assert solve("scorpion", state=state).verdict == "unwinnable"


def buried(state):
    return any(
        state.deck[16 + c] + 1 == state.deck[8 + c] and state.deck[8 + c] % 13 for c in range(8)
    )
