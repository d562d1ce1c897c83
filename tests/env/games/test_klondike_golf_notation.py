"""Klondike and Golf in words and in pictures."""

from itertools import islice

import pytest

from helpers import cases
from klondike_golf import both, recorded, replayed
from solitaire_env import IllegalMoveError, State, card_number, deck_of, load_game
from solitaire_env.authoring import HEIGHT, WIDTH, Card, Move
from solitaire_env.render.svg import scene_of


@both
def test_every_move_is_said_and_read_back_and_can_be_clicked(game):
    for state in islice(recorded(game), 0, None, 3):
        scene = scene_of(state)
        cards = [item for item in scene if isinstance(item, Card)]
        assert all(0 <= c.x <= WIDTH - 76 and 0 <= c.y <= HEIGHT - 134 for c in cards)
        clickable = {item.action for item in scene if isinstance(item, Move) and item.target}
        assert clickable >= {*state.legal} - {56}
        for action in range(load_game(game).actions):
            if action in state.legal:
                assert state.parse(state.describe(action)) == action
            else:
                assert state.refusal(action)
        if game == "klondike":
            plain = replayed(state)
            dimmed = {card.card for card in cards if card.mark == "dim"}
            assert dimmed == {*plain.stock, *plain.waste} - plain.reach()


def klondike(moves):
    """Deal 24, as its recorded game stands after so many moves."""
    return State("klondike", deck_of(24), cases("klondike_games.jsonl")[0]["actions"][:moves])


def golf():
    return State.new("golf", deal=10).after(4)


KLONDIKE_TABLE = """\
Foundations: -C -D AH -S

5H   ##   ##   ##   ##   ##   ##
4S   QH   ##   ##   ##   ##   ##
--   JC   4D   ##   ##   ##   ##
--   --   3S   8S   ##   ##   ##
--   --   --   --   8D   AS   ##
--   --   --   --   --   --   QS

Waste: AD 7C [9C] 6H [3D]
Stock: [JS] AC [4H] [5S] QC [8C] [7S] 9S [TD] [TH] KH [JD] [2S] 2H [2C] [7H] [9H]"""
GOLF_TABLE = """\
AH   2H   5H   4D   9D   AS   QD
2D   8D   JD   8H   TD   6C   KH
7S   QS   5D   8C   JS   3D   7D
9H   AD   3C   4C   5S   2S   4H
6H   3H   6D   KD   --   5C   7H

Waste: 9C [TC]
Stock: 16   Cleared: 1 of 35"""


def test_the_tables_as_text():
    assert (str(klondike(4)), str(golf())) == (KLONDIKE_TABLE, GOLF_TABLE)


def test_moves_as_people_type_them():
    early, late = klondike(4), klondike(52)
    for text in ("7h", "7H on 8S", "put the seven of hearts on the eight of spades", "7♥ -> 8♠"):
        assert early.parse(text) == card_number("7H")
    for text in ("as", "AS up", "ace of spades to the foundation", "spades up", "send AS home"):
        assert early.parse(text) == 55
    assert [*map(late.parse, ["2C on AC", "7H", "7c down", "give up"])] == [52, 54, 6, 56]
    assert [*map(golf().parse, ["t", "Draw", "turn the stock"])] == [7, 7, 7]
    assert [*map(golf().parse, ["kd", "K", "column 4", "play KD on 10C"])] == [3, 3, 3, 3]


@pytest.mark.parametrize(
    ("moves", "text", "rule"),
    [
        (4, "KD", "KD is face down"),
        (4, "AC up", "AC is out of reach"),
        (4, "2S up", "its foundation takes AS next"),
        (4, "AH up", "is on its foundation"),
        (4, "AH to a column", "no card comes back"),
        (4, "4S", "moves only with all of its column's face-up cards, from 5H"),
        (4, "5H", "goes only on 6C or 6S, and neither is exposed"),
        (4, "7H on 8D", "cannot go there"),
        (4, "7H on 8C", "8C is not the exposed card"),
        (4, "7H to an empty column", "no such pile is empty"),
        (4, "draw", "the stock is turned for you"),
        (4, "concede", "no opening move"),
        (4, "7H up down", "one source and one target"),
        (4, "", "a move is a card"),
        (52, "KH", "a king does not move from there"),
        (52, "7S up", "7S lies under 6D, which no other column takes"),
        (None, "6H", "6H is not one rank above or below TC"),
        (None, "9H", "not the exposed card"),
        (None, "6", "6H and 6D are exposed: say which"),
        (None, "Q", "no exposed card has the rank Q"),
        (None, "column 8", "numbered 1 to 7"),
        (None, "KD on QS", "QS is not the exposed card"),
        (None, "", "a move is the card"),
    ],
)
def test_a_refusal_names_the_rule(moves, text, rule):
    state = golf() if moves is None else klondike(moves)
    with pytest.raises((ValueError, IllegalMoveError), match=rule):
        state.after(state.parse(text))


def test_a_move_that_shifts_part_of_a_run_says_so_and_reads_without_it():
    def runs(state):
        return state.position["columns"].tolist()

    shifts = 0
    for state in recorded("klondike"):
        for action in {*state.legal} & {52, 53, 54, 55}:
            changed = sum(
                a != b for a, b in zip(runs(state), runs(state.after(action)), strict=True)
            )
            move, _, shift = state.describe(action).partition(", shifting ")
            assert bool(shift) == (changed == 2)
            assert state.parse(move) == action  # as release 0.2 saved it
            if shift:
                shifts += 1
                card, _, parent = map(str.strip, shift.partition("on"))
                where = state.after(action).position["where"]
                assert where[card_number(card)] == where[card_number(parent)]
    assert shifts


def test_a_card_that_can_go_either_way_needs_a_word_more():
    state, card = next(
        (state, action)
        for state in recorded("klondike")
        for action in state.legal
        if action < 52 and action % 13 == 0 and 52 + action // 13 in state.legal
    )
    with pytest.raises(ValueError, match="say which"):
        state.parse(state.describe(card)[:2])
