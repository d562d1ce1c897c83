"""Lists and tables of deals as people save them: none is dropped, and none is misread."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from helpers import ROOT
from solitaire_env import State, deck_of, deck_text, load_game, parse_deck, read_deals, saving
from solitaire_env.text import decks
from solitaire_env.text.decks import parse_deals
from solitaire_env.utils.files import decode

TYPED = ROOT / "tests/cases/typed"
DECK = deck_of(17)
TEXT = deck_text(DECK)
ROWS = "\n".join(" ".join(TEXT.split()[i : i + 13]) for i in range(0, 52, 13))


@pytest.mark.parametrize(
    "name", ["inline_comment.txt", "index_column.csv", "note_column.csv", "own_results.csv"]
)
def test_typed_files(name):
    assert read_deals(TYPED / name) == [17, 33]


@pytest.mark.parametrize(
    ("name", "line"), [("remark_first.txt", 1), ("verdict_first.txt", None), ("error_cell.csv", 3)]
)
def test_a_deal_is_never_taken_for_a_title_or_a_remark(name, line):
    if line is None:
        assert read_deals(TYPED / name) == [17, 33, 42]
    else:
        with pytest.raises(ValueError, match=f"line {line}: "):
            read_deals(TYPED / name)


def test_decks_on_many_lines():
    assert read_deals(TYPED / "deck_on_many_lines.txt") == [DECK]
    assert parse_deals(f"5\n{ROWS}\n\n{ROWS}\n6") == [5, DECK, DECK, 6]


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        ("Note;Deal\n5;17\n;;\n6;17", [17, 17]),
        ("score\tdeal number\n#N/A\t17\n3\t33", [17, 33]),
        ("#,deal\n1,17\n# to do, perhaps\n2,33", [17, 33]),
        ("deal\n17\ndeal\n33", [17, 33]),
        ("Deal;;\nnote;deal;1st try\nx;0;lost", [0]),
        ("My favourite deal\n17\n33", [17, 33]),
        ('deal,note\n17,"two\n18,lines"\n33,x\ndeal,note\n42,', [17, 33, 42]),
        (f"name,deck\nfirst,{TEXT}\n{TEXT.replace(' ', ',')}\n33\nDeal 42", [DECK, DECK, 33, 42]),
        (f"deal,deck\n17,{TEXT}\n,{TEXT}", [17, DECK]),
        (f"agent,deal\na,{TEXT}\na,3\nb,{TEXT}\nb,3", [DECK, 3]),
        ("Deal # 17\nDeal #33 # won in 2 tries\n#42", [17, 33]),
    ],
)
def test_tables_are_read_by_their_column(text, deals):
    assert parse_deals(text) == deals


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",deal\n0,17\n1,", "line 3: its deal or deck is missing"),
        ("deal,note\n1,234,hard", "line 2: it has more than the header's 2 cells"),
        ('deal,note\n17,"hard\n33,easy', "line 2: unexpected end"),
        (f"deal,deck\n18,{TEXT}", "line 2: its cells name different deals"),
        ("name,deal\n#1,17\nb,33", "line 2: this may be a row or a remark"),
        ("note deal\nhard 17\neasy 33", "line 2"),
        ("#VALUE!\n33", "line 1"),
        ("My favourite is 17 so far\n33", "line 1"),
        ("Deal 17 was hard\ndeal\n33", "line 1"),
        ("Week 12\n33", "line 1"),
        ("Deal #17, #18", "line 1"),
        ("aces=rank\n33", "line 1: .* may be a rule"),
        ("Play these with rank aces\n33", "line 1: .* may be a rule"),
        (f"{ROWS[3:]}\n{TEXT}", "line 1: .*missing: JD"),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_deals(text, "pyramid")


def test_titles_are_reported():
    told = []
    tell = lambda *title: told.append(title)  # noqa: E731
    assert parse_deals("Hard ones\n# mine\n\nSaved 2024-03-01, week 9\n17", None, tell) == [17]
    assert parse_deals("Results of class 7\ndeal\n17", None, tell) == [17]
    assert parse_deck(f"Monday\n{TEXT} # hard", None, tell) == DECK
    assert saving.from_text("My game\ngame: pyramid\ndeal: 0", tell).deal == 0
    assert [number for number, _ in told] == [1, 4, 1, 1, 1]
    assert told[-1] == (1, "My game")


def test_a_saved_rule_is_never_taken_for_a_title():
    assert saving.load(TYPED / "saved_game_rule.txt") == State.new("pyramid", deal=0, aces="rank")
    for title in ("aces rank", "Ace rule: rank", "Forfeited", "QC to slot 5"):
        with pytest.raises(ValueError, match="line 1: "):
            saving.from_text(f"{title}\ngame: pyramid\ndeal: 0")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_accents_and_hard_spaces(tmp_path, encoding):
    for text in (f"Données de Zoë\n{TEXT}", TEXT.replace(" ", "\xa0")):
        (tmp_path / "deals").write_bytes(text.encode(encoding))
        assert read_deals(tmp_path / "deals") == [DECK]


def test_json_is_read_by_the_game(monkeypatch):
    form = SimpleNamespace(read=lambda layout: layout["cards"])
    game = replace(load_game("pyramid"), deal_format=form)
    one = json.dumps({"cards": DECK}, indent=1)
    with pytest.raises(ValueError, match="has no `deal_format`"):
        parse_deck(one, "pyramid")
    monkeypatch.setattr(decks, "load_game", lambda name: game)
    assert parse_deck(one, "pyramid") == DECK
    for two in (f"{one}\n{one}", f"[{one}, {one}]"):
        assert parse_deals(two, "pyramid") == [DECK, DECK]
        with pytest.raises(ValueError, match="holds 2 deals"):
            parse_deck(two, "pyramid")
    with pytest.raises(ValueError, match=r"JSON is faulty: .* line 56"):
        parse_deals(one[:-1] + "]", "pyramid")


@pytest.mark.parametrize(
    ("name", "deals", "line"),
    [("narrow_cell.csv", [17, 33], 3), ("numbered_with_hash.csv", [33], 2)],
)
def test_a_remark_that_may_be_a_deal_is_reported(name, deals, line):
    told = []
    assert read_deals(TYPED / name, None, lambda number, _: told.append(number)) == deals
    assert told == [line]


def test_a_total_is_not_a_deal():
    with pytest.raises(ValueError, match="line 4: the row 'Total'"):
        read_deals(TYPED / "total_row.csv")
    for table in (
        ",name,deal\n0,ann,17\n1,Total,17",
        "deal,name\n17,ann\n17,Total",
        "name,deal\nann,17\nTotal wins,17",
        "name,deal\nallan,17\nAll,17",
    ):
        with pytest.raises(ValueError, match=r"line 3: the row .* seems to sum up"):
            parse_deals(table)
    assert parse_deals("deal,difficulty\n17,average\n18,total loss") == [17, 18]


def test_a_column_for_a_rule_or_a_game_must_agree():
    assert read_deals(TYPED / "rule_column.csv", "klondike", draw=1) == [17, 33]
    for rules in ({}, {"draw": 3}):
        with pytest.raises(ValueError, match="line 2: the column 'draw' says '1'"):
            read_deals(TYPED / "rule_column.csv", "klondike", **rules)
    table = "Game,deal\n1,5\nPyramid Builder,17\nsolitaire/PyramidBuilder-v0,33"
    assert parse_deals(table, "pyramid") == [5, 17, 33]
    with pytest.raises(ValueError, match="line 3: the column 'game' says 'Pyramid Builder'"):
        parse_deals(table, "golf")


def test_pysols_boards():
    board = (TYPED / "pysol_golf.txt").read_text()
    assert read_deals(TYPED / "pysol_golf.txt", "golf") == [deck_of(38)]
    assert parse_deck(board.lower(), "golf") == deck_of(38)
    assert parse_deals(f"Two of them\n{board}\n{board}", "golf") == [deck_of(38)] * 2
    for text, game, cause in [
        (board, "klondike", 'the board at line 1: .*nothing in "Foundations:"'),
        (board.replace("2S ", ""), "golf", "pile 2 has 4 cards"),
        (f"{board}\n17", "golf", "is not part of a board"),
    ]:
        with pytest.raises(ValueError, match=cause):
            parse_deals(text, game)


def test_pysols_klondike_boards():
    board = (TYPED / "pysol_klondike.txt").read_text()
    assert read_deals(TYPED / "pysol_klondike.txt", "klondike") == [deck_of(9)]
    bare = board.partition("\n")[2].replace("==> ", "").replace(" <==", "").replace("\n: ", "\n")
    assert parse_deals(board + board + bare, "klondike") == [deck_of(9)] * 3
    for text, game, cause in [
        (board, "golf", 'needs "Foundations:", with its cards'),
        (board.replace("H-0", "H-A"), "klondike", "line 1: .*foundations are empty, unlike H-A"),
        (board.replace("==> JC", "JC ==>"), "klondike", "line 2: .*outside the arrows"),
        (board.replace("JC ", ""), "klondike", '"Talon:" has 23 cards'),
        (board.replace(": 9S\n", ""), "klondike", "the tableau has 6 piles"),
    ]:
        with pytest.raises(ValueError, match=cause):
            parse_deals(text, game)


def test_rows_of_deal_numbers_are_told_to_take_a_line_each():
    with pytest.raises(ValueError, match=r"line 1: it has 8 numbers.* a line of its own$"):
        read_deals(TYPED / "numbers_in_rows.txt")
    with pytest.raises(ValueError, match=r"a line of its own\. If they are cards, .*missing: JD"):
        parse_deals(" ".join(map(str, DECK[1:])))
    with pytest.raises(ValueError, match=r"line 2: .* is not a deal number"):
        parse_deals("17\nand these are as hard as any that I have won")


def test_text_is_decoded_in_a_fixed_order(tmp_path):
    assert read_deals(TYPED / "suit_symbols.txt") == [deck_of(2)]
    assert read_deals(TYPED / "windows_remark.txt") == [12, 345]
    for deal in range(200):
        text = deck_text(deck_of(deal)).translate(str.maketrans("CDHS", "♣♦♥♠")).replace("T", "10")
        assert decode(f"{text}\n".encode(), "the deck") == f"{text}\n"
    assert decode(b"# \x93M\xfcller\x94", "the deck") == "# \u201cM\u00fcller\u201d"
    assert decode(b"", "the deck") == ""
    for encoding in ("utf-16-le", "utf-16-be"):
        (tmp_path / "deals").write_bytes("17\n".encode(encoding))
        with pytest.raises(ValueError, match="UTF-16 with no byte-order mark: save it as UTF-8"):
            read_deals(tmp_path / "deals")


def test_klondike_solvers_digits():
    digits = (TYPED / "digit_deck.txt").read_text().strip()
    assert read_deals(TYPED / "digit_deck.txt") == [parse_deck(digits)] == [deck_of(7)]
    assert parse_deals(f"name,deck\nfirst,{digits}") == [deck_of(7)]
    with pytest.raises(ValueError, match="line 2: these 155 digits are not a deck"):
        parse_deals(f"{digits}\n{digits[1:]}")


def test_joined_saved_games_and_gaps_are_refused():
    text = (TYPED.parent / "saved_game_v1.txt").read_text()
    with pytest.raises(ValueError, match="a second 'format:' line"):
        saving.from_text(text + text)
    with pytest.raises(ValueError, match="line 4: move 2 comes next, but this is numbered 3"):
        saving.from_text("game: pyramid\ndeal: 0\n1. discard\n3. discard")
