"""Clicks and drops make the move that was meant, or name the rule. tests/browser/ has the page."""

import re
from contextlib import suppress
from itertools import product

import pytest

from gestures import after, check_drop, first_moves, items_of, positions, where
from solitaire_agents.ui import gestures
from solitaire_agents.ui.gestures import Gestures
from solitaire_agents.ui.scenes import piles_of, place_of
from solitaire_env import IllegalMoveError, card_number, card_text, game_names, load_game
from solitaire_env.authoring import Card, Move, Space
from solitaire_env.render.svg import scene_of

LAID_OUT = [name for name in game_names() if load_game(name).layout]


def answer(state, source, target=None):
    """What a gesture between cards, or spaces with these names, comes to in words."""
    places = [
        name and where(state, card_number(name) if len(name) == 2 else name)
        for name in (source, target)
    ]
    try:
        move = Gestures(state).move_meant(*places)
    except IllegalMoveError as error:
        return f"No: {error}"
    return f"{state.describe(move.action)}. {move.note}" if move else "put back"


@pytest.mark.parametrize("game", LAID_OUT)
def test_every_drop_is_the_move_meant_or_names_its_rule(game):
    for state in positions(game):
        table = Gestures(state)
        piles = piles_of(scene_of(state))
        made = set()
        for source, target in product(piles, repeat=2):
            try:
                move = table.move_meant(source, target)
            except IllegalMoveError as error:
                assert "the rules allow only" not in str(error), (state, source, target)
                assert "has no move now" not in str(error), (state, source, target)
                continue
            if move is None:
                assert piles[source] is piles[target]
            else:
                check_drop(state, source, target, move.action, move.note)
                made.add(move.action)
        assert {*state.legal} - made == {*table.unplaced()}
        assert [state.describe(action) for action in table.unplaced()] in ([], ["concede"])


@pytest.mark.parametrize("game", ["klondike", "scorpion"])
def test_a_drop_on_a_card_is_played_just_when_that_move_could_be_typed(game):
    for state in positions(game):
        table = Gestures(state)
        cards = {at: getattr(item, "card", None) for at, item in items_of(state).items()}
        cards = {at: card for at, card in cards.items() if card is not None}
        tops = {place_of(pile[-1]) for pile in piles_of(scene_of(state)).values()}
        for source, target in product(cards, tops & cards.keys()):
            typed = dropped = None
            with suppress(ValueError):
                typed = state.parse(f"{card_text(cards[source])} on {card_text(cards[target])}")
            with suppress(IllegalMoveError):
                dropped = table.move_meant(source, target)
            if dropped and "freed" in dropped.note:
                continue
            assert (dropped and dropped.action) == (typed if typed in state.legal else None)


@pytest.mark.parametrize(
    ("position", "gesture", "words"),
    [
        (("scorpion", 33), ("JS", "QH"), "No: JS cannot go on QH: a card goes only on the next"),
        (("scorpion", 33), ("QH", "QH"), "put back"),
        (("scorpion", 33), ("JS", "2S"), "JS on QS"),
        (("scorpion", 33), ("3C", "QS"), "No: 3C cannot go on QS"),
        (("pyramid", 10), ("2D", "slot 1"), "No: 2D makes no set with 2H and 5H"),
        (("pyramid", 10), ("slot 3",), "2D to slot 3"),
        (("pyramid", 10), ("2D", "5H"), "No: 2D cannot go on 5H: each place in the pyramid"),
        (("pyramid", 0, "5"), ("3H",), "discard 3H. it fitted no open slot"),
        (("play-or-discard", 0), ("slot 0",), "chosen for you, slot 5"),
        (("klondike", 34), ("TH", "JS"), "TH on JC. both columns take the same cards"),
        (("klondike", 28), ("7C", "8D"), "7C on 8H. both columns take the same cards"),
        (("klondike", 24), ("AH", "clubs foundation"), "AH to its foundation. each suit has"),
        (("klondike", 24), ("hearts foundation",), "No: a foundation is built up"),
        (("klondike", 28, "7C on 8H"), ("7C", "8D"), "No: 7C moves only with all of its column"),
        (("klondike", 28, "7C on 8H"), ("7C",), "unless it frees the card under it for its"),
        (("tripeaks", 0), ("JH", "AC"), "JH cannot go on AC: no card is played to that place"),
        (("klondike", 28, "7C on 8H"), ("JD", "column 1"), "only a king moves to an empty column"),
        (("klondike", 28, "AC up"), ("AC", "2D"), "no card comes back from it"),
        (("klondike", 28), ("AH",), "No: AH is out of reach"),
        (("vegas", 28), ("3H", "JD"), "No: 3H cannot go on JD: a card goes on one that is"),
        (("vegas", 28, "turn"), ("3H", "waste"), "no card is played to the waste"),
        (("vegas", 28), ("3H", "stock"), "cannot go there: no card is played to the stock"),
        (("golf", 0), ("waste",), "cannot be moved: no card comes back from the waste"),
    ],
)
def test_a_players_ordinary_gestures(position, gesture, words):
    assert words in answer(after(*position), *gesture)


@pytest.mark.parametrize(("game", "deal"), [("klondike", 10), ("scorpion", 616)])
def test_a_king_dropped_on_any_empty_column_goes_to_the_leftmost(game, deal):
    for state in positions(game, [deal]):
        piles = piles_of(scene_of(state)).values()
        empty = [p[0].name for p in piles if len(p) == 1 and "column" in getattr(p[0], "name", "")]
        kings = [card_text(action) for action in state.legal if action % 13 == 12]
        if len(empty) > 1 and kings:
            assert answer(state, kings[0], empty[0]) == f"{kings[0]} to an empty column. "
            assert answer(state, kings[0], empty[1]).endswith("the leftmost")
            return
    raise AssertionError("no position had two empty columns")


@pytest.mark.parametrize(
    ("state", "shifted", "onto", "freed"),
    [(("klondike", 0, 49, 1), "2D", "3C", "3S"), (("vegas", 3, 27, 3), "2S", "3D", "3H")],
)
def test_moving_part_of_a_run_sends_up_the_card_that_it_frees(state, shifted, onto, freed):
    state = first_moves(*state[:3], draw=state[3])
    for gesture in ((shifted, onto), (shifted,)):
        said = answer(state, *gesture)
        assert said.startswith(f"{freed} to ")
        assert said.endswith(f"that freed {freed}, which went up")


@pytest.mark.parametrize("game", ["vegas", "tripeaks", "black-hole"])
def test_a_card_that_cannot_be_picked_up_is_not_told_what_its_pile_takes(game):
    for state in positions(game, [0]):
        table = Gestures(state)
        for place, item in items_of(state).items():
            if isinstance(item, Card):
                try:
                    table.move_meant(place)
                except IllegalMoveError as error:
                    assert "no card is played to" not in str(error)


@pytest.mark.parametrize("game", ["vegas", "tripeaks", "black-hole"])
def test_a_refusal_names_no_pile_by_a_number_that_the_table_lacks(game):
    for state in positions(game, [0]):
        table = Gestures(state)
        for source, target in product(items_of(state), [None, *items_of(state)]):
            try:
                table.move_meant(source, target)
            except IllegalMoveError as error:
                assert not re.search(r"(place|pile) \d", str(error))


def test_a_scene_with_no_rules_falls_back_on_the_notation(monkeypatch):
    state = after("pyramid", 10)
    places = offer, slot, other, stuck = (0, 0), (100, 0), (200, 0), (300, 0)
    scene = [Card(*offer, 0), Space(*slot), Space(*other), Card(*stuck, 1)]
    scene += [Move(0, offer, slot), Move(3, offer, other), Move(4, offer, other), Move(1, stuck)]
    monkeypatch.setattr(gestures, "shared_scene", lambda state: scene)
    table = Gestures(state)
    assert table.move_meant(*places[:2]).action == 0
    assert table.unplaced() == [3, 4, 5, 21]
    for gesture, words in [
        ((offer, stuck), 'the rules allow only "2D to slot 0" or'),
        ((offer, other), 'could be "2D to slot 3" or "2D to slot 4"'),
        ((stuck, slot), "makes no set"),
        ((slot,), "choose a card first"),
    ]:
        with pytest.raises(IllegalMoveError, match=words):
            table.move_meant(*gesture)
