"""Klondike and Golf as agents see them."""

from dataclasses import replace

import numpy as np
import pytest

import reference
from klondike_golf import (
    every_variant,
    fields,
    midgames,
    replayed,
)
from solitaire_env import Simulator, State, load_game
from solitaire_env.render.svg import scene_of


@every_variant
def test_hidden_cards_show_in_no_observation_text_or_picture(game, rules):
    states, rng = midgames(game, rules), np.random.default_rng(0)
    others = []
    for state in states:
        plain, deck = replayed(state), np.array(state.deck)
        places = np.isin(deck, [*(plain.stock if game == "golf" else plain.down)])
        deck[places] = rng.permutation(deck[places])
        others.append(other := replace(state, deck=deck, deal=None))
        assert (str(state), scene_of(state)) == (str(other), scene_of(other))
    for obs, encoding in load_game(game).encodings.items():
        one, two = (Simulator(game, states=each).observe(obs) for each in (states, others))
        assert np.array_equal(one, two) != encoding.sees_all_cards, obs
        assert all(row in encoding.space() for row in [one.min(axis=0), one.max(axis=0)])


@every_variant
@pytest.mark.parametrize("suits", [(1, 0, 3, 2), (3, 1, 2, 0)])  # both keep the pairs of colours
def test_features_and_facts_are_free_of_suit_names(game, rules, suits):
    cards = [13 * suits[card // 13] + card % 13 for card in range(52)]
    order = [*cards, *(52 + s for s in suits), 56] if game == "klondike" else list(range(8))
    states = midgames(game, rules)
    renamed = [
        State(game, [cards[c] for c in s.deck], [order[a] for a in s.actions], keywords=rules)
        for s in states
    ]
    ours, theirs = fields(states, "features"), fields(renamed, "features")
    for name, values in ours.items():
        expected = theirs[name][:, order] if values.shape[1] == len(order) else theirs[name]
        assert np.array_equal(values, expected), name
    assert np.array_equal(*(np.sort(fields(each, "facts")["facts"]) for each in (states, renamed)))


def test_klondike_features_mean_what_they_say():
    states = midgames("klondike", {}, 90)
    features = fields(states, "features")
    for i, state in enumerate(states):
        plain = replayed(state)
        for action in set(state.legal) - {56}:
            after, said = replayed(state.after(action)), {}
            for name in load_game("klondike").encodings["features"].action.fields:
                said[name] = features[name][i, action]
            turns = after.down != plain.down
            assert (said["turns"] > 0) == turns
            assert said["empties"] == (after.columns.count([]) > plain.columns.count([]))
            assert said["from_stock"] == (
                len(after.stock + after.waste) < len(plain.stock + plain.waste)
            )
            assert said["stuck"] == (not turns and not after.legal())
            if not turns:
                moves = after._moves()
                assert said["then_ups"] * 2 == sum(a >= 52 for a in moves)
                assert said["then_plays"] * 4 == len({m[0] for m in moves.values() if m[1] is None})
                assert said["soon_plays"] * 8 >= said["then_plays"] * 4


def longest_chain(plain, column):
    kept = plain.waste[:], [cards[:] for cards in plain.columns]
    plain.play(column)
    longest = 1 + max((longest_chain(plain, a) for a in plain.legal() if a != 7), default=0)
    plain.waste, plain.columns = kept
    return longest


def test_golf_features_mean_what_they_say():
    states = midgames("golf", {}, 200)
    features = fields(states, "features")
    for i, state in enumerate(states):
        plain = replayed(state)
        for action in state.legal:
            if action == 7:
                exposed = [reference.rank(cards[-1]) for cards in plain.columns if cards]
                outs = [any(abs(reference.rank(c) - r) == 1 for r in exposed) for c in plain.stock]
                assert features["end_outs"][i, 7] == pytest.approx(np.mean(outs))
            elif features["branches"][i, action] < 2:  # else the search may have been cut short
                assert features["chain"][i, action] * 4 == longest_chain(plain, action)
    assert features["chain"].max() * 4 > 8


@every_variant
def test_positions_with_equal_keys_have_equal_facts_and_moves(game, rules):
    sim = Simulator(game, deals=range(30), **rules)
    merged = 0
    for _ in range(8 if game == "golf" else 5):
        after = sim.afterstates()
        _, firsts, groups = np.unique(after.keys, return_index=True, return_inverse=True)
        facts = np.sort(after.observations)
        assert np.array_equal(facts, facts[firsts[groups]])
        sim = sim[after.rows]
        sim.step(after.actions)
        known = ~after.reveals
        assert np.array_equal(sim.masks()[known], sim.masks()[firsts[groups]][known])
        merged += len(groups) - len(firsts)
        sim = sim[np.sort(firsts)]
    assert merged > 100
