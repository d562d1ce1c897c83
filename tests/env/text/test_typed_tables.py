"""Reading back the table that `print(state)` shows, as people edit it."""

import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import ROOT, every_game, random_game
from solitaire_env import Simulator, State, load_game
from solitaire_env.engine.reading import observation_in
from solitaire_env.testing import ContractError
from solitaire_env.testing.nodes import Node, check_words

KLONDIKE = """\
Foundations: -C -D AH -S

5H   ##   ##   ##   ##   ##   ##
4S   QH   ##   ##   ##   ##   ##
     JC   4D   ##   ##   ##   ##
          3S   8S   ##   ##   ##
                    8D   AS   ##
                              QS

Waste: AD 7C [9C] 6H [3D]
Stock: [JS] AC [4H] [5S] QC [8C] [7S] 9S [TD] [TH] KH [JD] [2S] 2H [2C] [7H] [9H]"""
GOLF = """\
AH   2H   5H   4D   9D   AS   QD
2D   8D   JD   8H   TD   6C   KH
7S   QS   5D   8C   JS   3D   7D
9H   AD   3C   4C   5S   2S   4H
6H   3H   6D   KD        5C   7H

Waste: 9C [TC]
Stock: 16   Cleared: 1 of 35"""
PYRAMID = """\
                    .
                 .     .
              .     .     .
           .     .     .     .
        .     .     .     .     .
    [0]   [1]   [2]    AD   [4]    QC
  KC    TH    9C    TS    3C    JS    KS

On offer: 6D    Stock: 40
Under it: KD 3H"""
TABLES = {"klondike": KLONDIKE, "golf": GOLF, "pyramid": PYRAMID, "play-or-discard": PYRAMID}

EDITS = {
    "lower case": str.lower,
    "tens": lambda text: re.sub(r"\bT([CDHS])\b", r"10\1", text),
    "tens lined up": lambda text: re.sub(r"\bT([CDHS])  ", r"10\1 ", text),
    "question marks": lambda text: text.replace("##", "?"),
    "question marks lined up": lambda text: text.replace("##", "? "),
    "question marks on the right": lambda text: text.replace("##", " ?"),
    "symbols": lambda text: re.sub(r"\b([2-9TJQKA])H\b", "\\1\u2665\ufe0f", text),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
    "old Mac": lambda text: text.replace("\n", "\r"),
    "indented": lambda text: re.sub(r"(?m)^", "    ", text),
    "trailing spaces": lambda text: re.sub(r"(?m)$", "  ", text),
    "hard spaces": lambda text: text.replace(" ", "\u00a0"),
    "no brackets": lambda text: re.sub(r"\[(\w[CDHS])\]", r"\1", text),
}


def cards_of(game, text, **keywords):
    return Simulator.from_text(game, text, seed=0, **keywords).observe("cards")


@every_game
@settings(max_examples=40)
@given(deal=st.integers(0, 2**32), moves=st.integers(0, 70), data=st.data())
def test_a_table_reads_back_with_the_same_moves_and_facts(game, deal, moves, data):
    choices = load_game(game).keywords
    keywords = {name: data.draw(st.sampled_from(values)) for name, values in choices.items()}
    state = random_game(game, deal, moves, **keywords)
    true = Simulator(game, states=[state])
    read = Simulator.from_text(game, str(state), seed=deal, **keywords)
    assert np.flatnonzero(read.masks()[0]).tolist() == state.legal
    assert (read.scores[0], read.won[0]) == (state.score, state.won)
    for obs in ("cards", "facts"):
        np.testing.assert_array_equal(read.observe(obs), true.observe(obs))


@every_game
def test_edits_that_change_no_card_change_nothing(game):
    for deal in range(6):
        table = str(random_game(game, deal, moves=5 * deal))
        for name, edit in EDITS.items():
            assert (cards_of(game, edit(table)) == cards_of(game, table)).all(), (name, table)


LOSSES = {
    "trimmed": lambda text: re.sub(r"(?m)^ +", "", text),
    "squeezed": lambda text: re.sub("  +", " ", text),
    "tabs": lambda text: re.sub("  +", "\t", text),
}


def with_blank_gaps(table):
    """The table as people line it up, with `--` only for an empty column."""
    first_row = re.search(r"(?m)^\S\S   .*\n", table)
    rest = re.sub(
        r"(?m)^[^:\n]*$", lambda row: row[0].replace("--", "  "), table[first_row.end() :]
    )
    return table[: first_row.end()] + rest


@every_game
def test_a_printed_table_reads_the_same_without_its_spaces(game):
    for deal in range(12):
        table = str(random_game(game, deal, moves=3 * deal))
        for name, lose in LOSSES.items():
            assert (cards_of(game, lose(table)) == cards_of(game, table)).all(), (name, table)


@pytest.mark.parametrize("game", ["golf", "klondike", "scorpion"])
def test_blank_gaps_are_read_rightly_or_refused(game):
    refused = Counter()
    for deal in range(60):
        table = str(random_game(game, deal, moves=deal % 30))
        for name, edit in {"whole": str, **EDITS, **LOSSES}.items():
            try:
                read = cards_of(game, edit(with_blank_gaps(table)))
            except ValueError as error:
                assert "Write -- in each gap" in str(error)
                refused[name] += 1
            else:
                assert (read == cards_of(game, table)).all(), (name, table)
    assert refused["whole"] < 20
    assert min(refused[name] for name in LOSSES) > refused["whole"]


def test_a_row_that_may_have_lost_its_leading_spaces_is_refused():
    table = (ROOT / "tests/cases/typed/golf_lost_spaces.txt").read_text()
    with pytest.raises(ValueError, match=r"line 5 is ambiguous: 4S .* column 1, or in column 2"):
        Simulator.from_text("golf", table)
    indented = cards_of("golf", table.replace("\n4S", "\n     4S"))
    marked = re.sub("4S.*QH", "-- 4S -- 7H -- -- QH", table)
    assert (cards_of("golf", marked) == indented).all()


def test_gaps_that_are_marked_need_no_lining_up():
    marked = re.sub(" +", " ", GOLF.replace("KD        5C", "KD -- 5C"))
    assert (cards_of("golf", marked) == cards_of("golf", GOLF)).all()


@pytest.mark.parametrize(
    ("game", "old", "new", "message"),
    [
        ("golf", "KD        5C", "KD      5C", "do not line up in line 5"),
        ("golf", "8C", "  ", "column 4 has a gap above 4C"),
        ("golf", "8C", "7H", "7H is in column 4 and in column 7"),
        ("golf", "9C [TC]", "9C 9C", "9C is twice in 'Waste:'"),
        ("golf", "9C [TC]", "[TC]", r"has 16 in the stock.* is 17 \(.*9C"),
        ("golf", "9C [TC]", "[TC] 9C", "must end with its top card"),
        ("golf", "9C [TC]\nStock: 16", "\nStock: 18", "the waste is empty"),
        ("golf", "9C [TC]\nStock: 16", "TC\nStock: 17", "no game of Golf has 17"),
        ("golf", "8C", "8X", "line 3 has '8X', which is not a card"),
        ("golf", "8C", "##", "column 4 has an unknown card"),
        ("golf", "7H\n\nWaste: 9C", "7H\n9C -- -- -- -- -- --\nWaste:", "column 1 has 6 cards"),
        ("golf", "QD", "QD   KS", "line 1 has 8 columns"),
        ("golf", "AH", "  ", "line 1 has 6 columns.*write --"),
        ("golf", "Stock: 16", "", "no line with 'Stock:'"),
        ("golf", "Stock: 16", "Stock: many", "'Stock:' must be followed by a number"),
        ("golf", "Waste", "Wast", "line 7 has an unknown label"),
        ("golf", "Stock", "Waste", "line 8 has a second 'Waste:'"),
        ("golf", GOLF, "", "no columns"),
        ("golf", GOLF, "7H " * 40_000, "at most 100,000 characters"),
        ("klondike", "[4H]", "?", "page through it"),
        ("klondike", "7C", "##", "page through it"),
        ("klondike", KLONDIKE.splitlines()[-1], "Stock: 17", "page through it"),
        ("klondike", "[4H] ", "", r"has 19 face down.* is 20 \(.*4H"),
        ("klondike", "-C", "2C", "AC is in the foundation under 2C and in 'Stock:'"),
        ("klondike", "4S", "3C", "column 1 has 3C on 5H"),
        ("klondike", "5H", "##", "column 1 has too many face-down cards"),
        ("klondike", "4S", "##", "column 1 has a face-down card on a face-up one"),
        ("klondike", "QS", "##", "column 7 ends in a face-down card"),
        ("pyramid", "KS\n\nOn offer: 6D    Stock: 40", ".\nOn offer: 6D Stock: 41", "lowest row"),
        ("pyramid", "KC", "", "line 7 has 6 places"),
        ("pyramid", "                    .\n", "", "6 rows, and must have 7"),
        (
            "pyramid",
            ".\n    [0]   [1]   [2]    AD",
            "AD\n . . . .",
            "AD is in slot 10, without two cards under it",
        ),
        (
            "pyramid",
            "6D    Stock: 40",
            "-    Stock: 41",
            "'On offer:' must be followed by one card",
        ),
        ("play-or-discard", "6D", "7D", "is ever asked to move"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(game, old, new, message):
    assert old in TABLES[game]
    with pytest.raises(ValueError, match=message):
        Simulator.from_text(game, TABLES[game].replace(old, new, 1))


def test_the_seed_deals_the_hidden_cards_and_keywords_give_the_rules():
    def revealed(seed):
        return Simulator.from_text("golf", GOLF, seed).observe("revealed").tolist()

    assert revealed(1) == revealed(1) != revealed(2)
    by_draw = [Simulator.from_text("klondike", KLONDIKE, draw=draw).masks() for draw in (3, 1)]
    assert [bool(masks[0, 52]) for masks in by_draw] == [False, True]  # the ace of clubs goes up


def test_a_stock_that_is_all_in_the_waste_is_turned_over():
    table = str(State.new("klondike", deal=0))
    turned = table.replace("Waste: --\nStock:", "Stock: --\nWaste:")
    assert turned != table
    assert (cards_of("klondike", turned) == cards_of("klondike", table)).all()


def test_a_game_that_was_given_up_is_over():
    forfeited = replace(State.new("golf", deal=0), forfeited=True)
    assert Simulator.from_text("golf", str(forfeited)).done.all()


def test_a_game_that_cannot_read_its_table_says_what_it_lacks():
    golf = load_game("golf")
    with pytest.raises(ValueError, match=r"Golf has no `notation\.read_table`"):
        observation_in(GOLF, replace(golf, notation=object()), golf.variant())
    with pytest.raises(TypeError, match="must be text, not bytes"):
        Simulator.from_text("golf", GOLF.encode())


def test_check_game_finds_a_table_that_reads_back_wrongly():
    golf = load_game("golf")
    notation = SimpleNamespace(**vars(golf.notation))
    notation.read_table = lambda text, variant: {"stock_size": 15}
    opening = Node.opening(replace(golf, notation=notation), golf.variant(), deal=0)
    with pytest.raises(ContractError, match="does not read back the `stock_size`"):
        check_words(opening)


def vegas_after(turns):
    state = State.new("vegas", deal=0)
    for _ in range(turns):
        state = state.after(state.parse("turn"))
    return str(state)


@pytest.mark.parametrize(
    ("turns", "pattern", "typed", "message"),
    [
        (1, "Waste: TC 4S AS", "Waste: [TC] 4S AS", "must end with its top card"),
        (1, "Waste: TC 4S AS", "Waste: ? ? AS", "has seen every card"),
        (2, r"(?s)Waste: .*? (\w\w\n.*Stock:) 18", r"Waste: \1 23", "."),
    ],
)
def test_a_vegas_table_that_would_be_misread_is_refused(turns, pattern, typed, message):
    table, edits = re.subn(pattern, typed, vegas_after(turns))
    assert edits == 1
    with pytest.raises(ValueError, match=message):
        Simulator.from_text("vegas", table)


def test_a_column_on_each_line_needs_no_lining_up():
    columns = [
        "5H 4S",
        "? QH JC",
        "? ? 4D 3S",
        "? ? ? 8S",
        "? ? ? ? 8D",
        "? ? ? ? AS",
        "? ? ? ? ? QS",
    ]
    lines = KLONDIKE.splitlines()
    listed = [lines[0], *(f"{n}: {cards}" for n, cards in enumerate(columns, 1)), *lines[-2:]]
    assert (cards_of("klondike", "\n".join(listed)) == cards_of("klondike", KLONDIKE)).all()
