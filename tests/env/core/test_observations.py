"""Observations show all that the player knows, and nothing more."""

from dataclasses import replace

import numpy as np
import pytest

import reference
from helpers import (
    ENCODINGS,
    assert_same,
    every_encoding,
    make,
    make_vec,
    pyramids_and_scorpion,
    random_game,
)
from solitaire_env import State
from solitaire_env.core.game import load_game


def with_hidden_cards_shuffled(state, rng):
    position, deck = state.position, np.array(state.deck)
    hidden = int(position["hidden" if state.game == "scorpion" else "unseen"])
    places = [i for i, card in enumerate(state.deck) if hidden >> card & 1]
    deck[places] = rng.permutation(deck[places])
    return replace(state, deck=deck, deal=None)


def fields(state, obs):
    observation, _ = make(state.game, obs=obs, **state.variant).set_state(state)
    return load_game(state.game).encodings[obs].split(observation)


@pyramids_and_scorpion
def test_shuffling_hidden_cards_changes_no_observation_info_or_picture(game):
    modes = zip(ENCODINGS, ("ansi", "rgb_array", "ansi"), strict=True)
    envs, rng = [make(game, obs=obs, render_mode=m) for obs, m in modes], np.random.default_rng(0)
    for deal in range(40):
        state = random_game(game, deal, moves=deal % 15)
        twin = with_hidden_cards_shuffled(state, rng)
        assert twin.deck != state.deck
        for env in envs:
            assert_same((env.set_state(state), env.render()), (env.set_state(twin), env.render()))
        illegal = set(range(envs[0].action_space.n)) - {*state.legal}
        assert [*map(state.refusal, illegal)] == [*map(twin.refusal, illegal)]


@pyramids_and_scorpion
@every_encoding
def test_observations_stay_in_their_space(game, obs):
    envs = make_vec(game, 500, obs=obs, winnable_only=True)
    envs.reset(seed=0)
    for _ in range(120):
        assert envs.step(envs.sample_actions())[0] in envs.observation_space


@pyramids_and_scorpion
def test_features_are_free_of_suit_names(game):
    def renamed(card):
        return 13 * (2, 0, 3, 1)[card // 13] + card % 13

    for deal in range(30):
        state = random_game(game, deal, moves=deal % 8)
        order = [*map(renamed, range(52)), 52] if game == "scorpion" else list(range(22))
        twin = State(game, [*map(renamed, state.deck)], [order[a] for a in state.actions])
        theirs = fields(twin, "features")
        for name, values in fields(state, "features").items():
            expected = theirs[name][order] if len(values) == 53 else theirs[name]
            assert values == pytest.approx(expected), name


def card_of(bits):
    return 13 * bits[13:17].argmax() + bits[:13].argmax() if bits[:17].any() else 52


def replayed(state):
    plain = reference.GAMES[state.game](state.deck)
    for action in state.actions:
        plain.play(action)
    return plain


def test_pyramid_fields_mean_what_they_say():
    for deal in range(60):
        state = random_game("pyramid", deal, moves=deal)
        plain = replayed(state)
        cards, bits, features = (fields(state, obs) for obs in ("cards", "onehot", "features"))
        places = [(0, i) for i in range(7)] + list(plain.SLOTS)
        pyramid, padding = [plain.cards.get(p, 52) for p in places], [52] * (45 - len(plain.pile))
        assert (
            cards["pyramid"].tolist() == [*map(card_of, bits["pyramid"].reshape(-1, 17))] == pyramid
        )
        assert cards["pile"].tolist() == plain.pile + padding
        assert [*map(card_of, bits["pile"].reshape(-1, 17))] == plain.pile[::-1] + padding
        assert np.flatnonzero(bits["stock"]).tolist() == sorted(plain.stock)
        assert (cards["offer"], cards["stock_size"]) == (plain.pile[-1], len(plain.stock))
        assert np.flatnonzero(features["legal"]).tolist() == plain.legal()
        for slot in np.flatnonzero(features["live"][:21]):
            row, i = plain.SLOTS[slot]
            pair = plain.cards[row - 1, i], plain.cards[row - 1, i + 1]
            outs = sum(reference.is_set(*pair, card, "wild") for card in plain.stock if card % 13)
            assert features["outs"][slot] == pytest.approx(outs / 12)
            if slot in plain.legal():
                after = state.after(slot)
                chains = len(plain.pile) > 1 and bool({*after.legal} - {21})
                assert features["chains"][slot] == chains


def test_scorpion_fields_mean_what_they_say():
    def tangled(plain):
        pairs = ((card, c[i + 1 :]) for c in plain.columns for i, card in enumerate(c))
        return {
            card
            for card, above in pairs
            if card not in plain.down and card % 13 != 12 and card + 1 in above
        }

    for deal in range(60):
        state = random_game("scorpion", deal, moves=deal % 20)
        plain = replayed(state)
        cards, bits, features = (fields(state, obs) for obs in ("cards", "onehot", "features"))
        under = [0] * 52
        for column in plain.columns:
            for lower, card in zip([52, *column], column, strict=False):
                under[card] = 54 if card in plain.down else 53 if lower in plain.down else lower
        rows = bits["under"].reshape(52, 20)
        assert cards["under"].tolist() == [card_of(r) + r[17:].argmax() for r in rows] == under
        assert cards["top"].tolist() == [column[-1] if column else 52 for column in plain.columns]
        face_down = [len(plain.down & {*column}) for column in plain.columns]
        assert cards["face_down"].tolist() == bits["face_down"].reshape(8, 3).argmax(1).tolist()
        assert cards["face_down"].tolist() == face_down
        assert np.flatnonzero(features["live"]).tolist() == state.legal
        for move in {*state.legal} - {52}:
            after = replayed(state.after(move))
            assert bool(features["turns"][move]) == (after.down != plain.down)
            assert 2 * features["tangles"][move] == len(tangled(after) - tangled(plain))
            assert 2 * features["untangles"][move] == len(tangled(plain) - tangled(after))
