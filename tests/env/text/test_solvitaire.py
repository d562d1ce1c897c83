"""Deals in Solvitaire's JSON."""

import json

import pytest

from helpers import ROOT
from solitaire_env import State, deck_of, load_game, parse_deck
from solitaire_env.text.solvitaire import SolvitaireFormat, layouts_in

KLONDIKE, GOLF = (load_game(game).deal_format for game in ("klondike", "golf"))


def test_piles_run_from_their_foot_and_the_stock_is_turned_from_its_end():
    layout = KLONDIKE.write(range(52))
    assert layout["tableau piles"][:3] == [["AC"], ["2c", "8C"], ["3c", "9c", "AD"]]
    assert layout["stock"][-3:] == ["5H", "4H", "3H"]
    assert "Stock: 3H 4H [5H]" in str(State.new("klondike", deck=KLONDIKE.read(layout)))
    layout = GOLF.write(range(52))
    assert (layout["tableau piles"][2][1], layout["hole"], layout["stock"][-1]) == (
        "10C",
        "10H",
        "JH",
    )
    assert "Waste: TH [JH]" in str(State.new("golf", deck=GOLF.read(layout)).after(7))


@pytest.mark.parametrize("game", ["klondike", "golf"])
def test_a_written_deal_reads_back(game):
    for deal in range(20):
        text = json.dumps(load_game(game).deal_format.write(deck_of(deal)))
        assert parse_deck(text, game) == deck_of(deal)


def test_other_programs_spellings_are_read():
    text = json.dumps(KLONDIKE.write(range(52)))
    text = text.replace('"A', '"1').replace('"K', '"13').replace('"10', '"T')
    for variant in (text, text.lower()):
        layout = {**json.loads(variant), "foundation": [[], [], [], []], "waste": []}
        assert KLONDIKE.read(layout) == list(range(52))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"stock"', '"deck"', 'needs "stock"'),
        ('"stock"', '"waste": ["AC"], "stock"', 'nothing in "waste"'),
        ('["AC"], ', "", "has 6 piles, and a new deal has 7"),
        ('["AC"]', '"AC"', "pile 1 must be a list of cards"),
        ('"KS", ', "", "has 23 cards, and a new deal has 24"),
        ('"KS"', '"QS"', "repeats QS and lacks KS"),
        ('"KS"', '"14S"', "'14S' is not a card"),
        ('"KS"', "51", "51 is not a card"),
        ('"2c"', '"2C"', "just the last card of each pile"),
    ],
)
def test_a_bad_deal_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(ValueError, match=cause):
        KLONDIKE.read(json.loads(json.dumps(KLONDIKE.write(range(52))).replace(old, new)))


def test_one_games_deal_is_not_anothers():
    with pytest.raises(ValueError, match='nothing in "hole"'):
        KLONDIKE.read(GOLF.write(range(52)))
    with pytest.raises(ValueError, match='needs "hole"'):
        GOLF.read(KLONDIKE.write(range(52)))


def test_a_deal_without_its_hidden_cards_is_told_so():
    layout = {**KLONDIKE.write(range(52)), "waste": ""}
    assert KLONDIKE.read(layout) == list(range(52))
    layout["tableau piles"][1][0] = "##"
    with pytest.raises(ValueError, match="face-down cards are missing"):
        KLONDIKE.read(layout)


def test_a_board_with_a_fixed_hole_and_no_stock():
    black_hole = SolvitaireFormat(heights=(3,) * 17, hole=True, hole_card=39)
    [board] = layouts_in((ROOT / "tests/cases/typed/pysol_black_hole.txt").read_text()).values()
    assert black_hole.read(board) == [*(card for card in deck_of(2) if card != 39), 39]
    assert black_hole.read(black_hole.write(deck_of(2))) == black_hole.read(board)
    board["hole"], board["tableau piles"][0][0] = "2H", "AS"
    with pytest.raises(ValueError, match='"Foundations:" must be AS'):
        black_hole.read(board)


def test_an_unwinnable_verdict_has_its_caveat(cli):
    caveat = "no card may come back from a foundation"
    for options in ("--deal 12", "--deals 12-12", "--deal 12 --json", "--deals 12-12 --json"):
        assert caveat in cli(f"solve klondike {options}").out
    assert caveat not in cli("solve klondike --deal 0").out
