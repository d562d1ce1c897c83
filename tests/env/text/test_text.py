"""Decks, moves and saved games as people type them."""

import os
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import GAMES, ROOT, every_game, random_game
from solitaire_env import State, load_game, saving
from solitaire_env.core.deals import deck_of
from solitaire_env.text.decks import check_deck, deck_text, parse_deals, read_deals
from solitaire_env.utils.files import MAX_FILE_BYTES

DECK = deck_of(0)
TEXT = deck_text(DECK)
SYMBOLS = TEXT.translate(str.maketrans("CDHS", "♣♦♥♠"))
TYPED = [
    TEXT.lower(),
    TEXT.replace("T", "10"),
    TEXT.replace(" ", ""),
    SYMBOLS,
    SYMBOLS.replace(" ", "\ufe0f "),
    SYMBOLS.replace("♥", " ♡"),
    f'"{TEXT}"',
    f"\u201c{TEXT}\u201d",
    str(TEXT.split()),
    str(list(DECK)),
    f"Deck: {TEXT}",
    *(TEXT.replace(" ", separator) for separator in (",", ", ", ";", "\t", "\xa0", '","')),
]


@pytest.mark.parametrize("text", [*TYPED, TEXT.replace(" ", "\r\n"), f"\ufeffMy deck\n\n{TEXT}\n"])
def test_typed_decks_read_alike(text):
    assert check_deck(text) == DECK


@pytest.mark.parametrize("title", ["Deal 17", "Deck 1", "As dealt on Monday", "100 hard deals"])
def test_a_deck_may_have_any_title(title):
    assert check_deck(f"{title}\n{TEXT}") == DECK
    assert check_deck(f"{title}\nDeck: " + TEXT.replace(" ", "\n")) == DECK


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "top", [[], ["deal"], ["Deals for week 12", "", "deal;deck"], ["sep=;"], ["As dealt today"]]
)
def test_saved_files_read_alike(tmp_path, encoding, top):
    path = tmp_path / "deals.csv"
    path.write_bytes(
        "\r\n".join([*top, "Deal #17", '"18",,', ";;", "19.0", *TYPED, ""]).encode(encoding)
    )
    assert read_deals(path) == [17, 18, 19] + [DECK] * len(TYPED)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"1\n\n{TEXT.replace('KC', 'AS')}", "line 3: .*doubled: AS; missing: KC"),
        (TEXT.replace("KC", "XX"), "line 1: .*unknown: 'XX'; missing: KC"),
        ("1,234", "line 1: .* is not a deal number"),
        ("5\n1.8E+19", "line 2: .* is not a deal number"),
        ("-4", "line 1: a deal number must be from 0"),
        ("5\nseven", "line 2"),
        ("first: 17\n18", "line 1: .* is not a deal number"),
        ("AC AC ZZ\n18", "line 1: .*unknown: 'ZZ'"),
        ("l7\n18", "line 1: .* is not a deal number"),
        (f"{TEXT.replace(' ', '')}X\n18", "line 1: .*unknown"),
        (f"{list(range(52))}\n{list(DECK)}", "line 1: this may be a header"),
        ("Monday's games\ndeal\nn/a\n5", "line 3"),
        ("only a title", "no deal numbers or decks"),
        ("7" * 20_000, "more than 10,000 characters"),
    ],
)
def test_a_wrong_file_names_the_line_and_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_deals(text)


def test_a_list_of_verdicts_is_a_deals_file():
    assert parse_deals(f"deal,verdict\n33,winnable\n{TEXT},unknown\n") == [33, DECK]


def test_size_limits(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 32 MB"):
        read_deals(tmp_path / "huge")
    with pytest.raises(ValueError, match="at most 10,000 characters"):
        check_deck(TEXT + " " * 10_000)


WORDS = "AC 10h ♠ 7 -1 ² ٣ deal: deck: game: pyramid scorpion on of slot d # 1."
PIECES = [*TYPED[:4], *WORDS.split()]
texts = st.lists(st.sampled_from([*PIECES, " ", "\n"]) | st.text(max_size=4)).map("".join)


@given(texts)
def test_any_text_is_read_or_refused(text):
    with suppress(ValueError):
        assert sorted(check_deck(text)) == list(range(52))
    with suppress(ValueError):
        assert all(isinstance(d, int) or sorted(d) == list(range(52)) for d in parse_deals(text))
    for game in GAMES:
        with suppress(ValueError):
            assert 0 <= State.new(game, deal=1).parse(text) <= 52
        with suppress(ValueError):
            assert saving.from_text(f"game: {game}\n{text}").game == game


@every_game
@given(deal=st.integers(0, 2**64 - 1), moves=st.integers(0, 66), numbered=st.booleans())
def test_saved_games_round_trip(game, deal, moves, numbered):
    rules = {} if numbered else {k: v[-1] for k, v in load_game(game).keywords.items()}
    state = random_game(game, deal, moves, **rules)
    state = state if numbered else replace(state, deal=None, steps=99, forfeited=True)
    assert saving.from_text(saving.to_text(state)) == state


def test_a_game_saved_in_format_1_opens():
    state = saving.load(ROOT / "tests/cases/saved_game_v1.txt")
    assert state == State("pyramid", DECK, (5, 21, 21, 21, 3), deal=0, steps=5)


def test_saving_refuses_to_overwrite_and_loading_names_the_cause(tmp_path):
    saving.save(random_game("scorpion", 0, 2), path := tmp_path / "game.txt")
    with pytest.raises(FileExistsError):
        saving.save(random_game("scorpion", 1, 2), path)
    text = path.read_text()
    with pytest.raises(ValueError, match="newer solitaire-env"):
        saving.from_text(text.replace("solitaire-env 1", "solitaire-env 2"))
    with pytest.raises(ValueError, match=r"line \d+: KC is face down"):
        saving.from_text(text + "KC")
    for mistake in (f"ace: rank\n{text}", f"1. 7H\n{text}"):
        with pytest.raises(ValueError, match="line 1"):
            saving.from_text(mistake)
    with pytest.raises(ValueError, match="yes or no"):
        saving.from_text(f"forfeited: true\n{text}")


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and named pipes")
def test_files_are_written_through_links_and_never_over_devices(tmp_path):
    state, real, link = State.new("scorpion", deal=1), tmp_path / "real", tmp_path / "link"
    real.touch()
    link.symlink_to(real)
    saving.save(state, link, overwrite=True)
    assert saving.load(real) == state
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="not an ordinary file"):
        saving.save(state, tmp_path / "pipe", overwrite=True)


@pytest.mark.parametrize(
    ("game", "text", "action"),
    [
        *[("pyramid", t, 5) for t in ("5", "play", "Play in slot 5", "q♣ to 5", "on JS and KS")],
        *[("pyramid", t, 21) for t in ("d", "Discard", "discard the queen of clubs", "next")],
        *[("scorpion", t, 32) for t in ("7h", "7♥ on 8♥", "move the seven of hearts onto 8h")],
        ("play-or-discard", "play", 1),
        ("play-or-discard", "d", 0),
    ],
)
def test_moves_as_one_would_say_them(game, text, action):
    assert State.new(game, deal=0).parse(text) == action


@pytest.mark.parametrize(
    ("game", "text", "rule"),
    [
        ("pyramid", "0", "QC makes no set with KC and TH"),
        ("pyramid", "6", "not open until both cards under it"),
        ("pyramid", "21", "numbered 0 to 20"),
        ("pyramid", "2h to 5", "on offer is QC"),
        ("scorpion", "7h on 8s", "8S is not the exposed card"),
        ("scorpion", "kc", "face down"),
        ("scorpion", "kh", "empty column, and there is none"),
        ("scorpion", "2h", "3H, which is not exposed"),
        ("scorpion", "concede", "only when no card can move"),
    ],
)
def test_a_refused_move_names_the_rule(game, text, rule):
    state = State.new(game, deal=0)
    with pytest.raises(ValueError, match=rule):
        state.after(state.parse(text))
