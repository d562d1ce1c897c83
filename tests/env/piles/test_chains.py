"""The kit's quick paths give what its general ones do."""

import numpy as np

from solitaire_env import deck_of
from solitaire_env.kernels import kernel
from solitaire_env.piles import PileGame, PlainGame, chains, height, rank
from solitaire_env.piles.compiled import routes_of


def neighbours(card, top):
    return (rank(card) - rank(top)) % 13 in (1, 12)


def golf_with_face_down_cards():
    game = PileGame("blind-golf", "Blind Golf", "Play the columns onto the waste.")
    columns = game.piles("column", 9, cards=4, face_down=1)
    waste = game.pile("waste", cards=1, discard=True)
    game.move(columns, waste, fits=neighbours)
    game.turn(waste)
    return game.build(score=lambda table: height(table, waste), wins_at=52)


def random_positions(game, deal):
    """Each position of a random game, and the action that is taken in it."""
    position = np.zeros(1, game.position)[0]
    game.rules.start(position, np.array(deck_of(deal), np.int8), 0)
    rng = np.random.default_rng(deal)
    while legal := [action for action in range(63) if (position["legal"] >> action) & 1]:
        action = int(rng.choice(legal))
        yield position, legal, action
        game.rules.play(position, action)


def test_chains_on_one_pile_are_those_of_any_game(monkeypatch):
    quick = golf_with_face_down_cards()
    assert chains._builds_one_pile(quick.rules.design)
    monkeypatch.setattr(chains, "_builds_one_pile", lambda design: False)
    encodings = [game.encodings["features"] for game in (quick, golf_with_face_down_cards())]
    first, second = (encoding.observe for encoding in encodings)

    @kernel
    def observe_both(position, out):
        first(position, out[0])
        second(position, out[1])

    longest = 0
    for deal in range(40):
        for position, _, _ in random_positions(quick, deal):
            out = np.zeros((2, encodings[0].size), np.float32)
            observe_both(position, out)
            np.testing.assert_array_equal(out[0], out[1])
            longest = max(longest, 4 * encodings[0].split(out[0])["chain"].max())
    assert longest == 8


def test_a_game_with_more_routes_than_a_set_has_bits():
    builder = PileGame("wide", "Wide", "Put a card on a higher one.")
    piles = builder.piles("pile", 40, cards=1)
    builder.move(piles[:20], piles, fits=lambda card, top: rank(top) == rank(card) + 1)
    builder.move(piles[20:], piles, fits=lambda card, top: rank(top) == rank(card) + 6)
    builder.turn(piles[0])
    game = builder.build(score=lambda table: 0, wins_at=1)
    assert len(routes_of(game.rules.design)) == 80
    for deal in range(2):
        plain = PlainGame(game, deal)
        for _, (_, legal, action) in zip(range(15), random_positions(game, deal), strict=False):
            assert legal == plain.legal
            plain.play(action)
