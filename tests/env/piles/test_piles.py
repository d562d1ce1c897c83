"""The kit of piles: what it derives, what it refuses, and how far it reaches."""

import re
import sys
import types

import gymnasium as gym
import numpy as np
import pytest

from helpers import ROOT, random_game
from solitaire_env import State, load_game, register, solve_many
from solitaire_env.authoring import HEIGHT, WIDTH, Card, ContractError, Move, check_game
from solitaire_env.core import registry
from solitaire_env.core.scene import CARD_HEIGHT, CARD_WIDTH
from solitaire_env.piles import (
    FACE_DOWN,
    NO_PILE,
    STOCK,
    PileGame,
    PlainGame,
    above,
    draw,
    height,
    move,
    pile_of,
    rank,
    redeals,
    top,
    turn_over,
    under,
)
from solitaire_env.piles.translator import Translator
from solitaire_env.testing.plain_rules import check_plain_rules

OTHERS = {"kit-scorpion": "scorpion", "aces-up": "aces_up", "pairs": "pairs"}


@pytest.fixture(autouse=True)
def _test_games():
    for name, module in OTHERS.items():
        register(name, f"kit/{module}-v0", f"kit_games.{module}")
    yield
    for name, env_id in list(registry.IDS.items()):
        if env_id.startswith("kit/"):
            del registry.IDS[name], registry._MODULES[name], gym.registry[env_id]


def small(longest=200, **options):
    """Two rows and a heap, with these options for the move from a row to the heap."""
    game = PileGame("small", "Small", "Play the rows onto the heap.")
    rows = game.piles("row", 2, cards=4, face_down=1)
    heap = game.pile("heap", discard=True)
    game.move(rows, heap, **options)
    return game, rows, heap


def built(game, **options):
    module = sys.modules["small_game"] = types.ModuleType("small_game")
    module.GAME = game.build(**{"score": lambda table: 0, "wins_at": 1, **options})
    register("small", "kit/Small-v0", "small_game")
    return module.GAME


def in_step(game, other, deal):
    """Both play one random line, and must not part."""
    rng = np.random.default_rng(deal)
    while True:
        assert (game.legal, game.score, game.won) == (other.legal, other.score, other.won), deal
        if not game.legal:
            return
        action = rng.choice(game.legal)
        game = game.after(action)
        if isinstance(other, PlainGame):
            other.play(action)
        else:
            other = other.after(action)


def test_scorpion_on_the_kit_agrees_with_the_shipped_one_move_for_move():
    for deal in [597, *range(12)]:  # 597 has no opening move
        in_step(State.new("scorpion", deal=deal), PlainGame(load_game("kit-scorpion"), deal), deal)


@pytest.mark.slow
def test_compiled_scorpion_on_the_kit_has_the_same_moves_and_verdicts():
    for deal in [597, *range(2000)]:
        in_step(State.new("scorpion", deal=deal), State.new("kit-scorpion", deal=deal), deal)
    assert solve_many("kit-scorpion", range(300)) == solve_many("scorpion", range(300))


@pytest.mark.slow
@pytest.mark.parametrize("game", OTHERS)
def test_other_kinds_of_game_keep_the_whole_contract(game):
    check_game(game, games=30)


def test_a_turn_deals_to_every_column_and_a_rule_compares_piles():
    plain = PlainGame(load_game("aces-up"), deal=0)
    deck = State.new("scorpion", deal=0).deck
    plain.play("deal")
    assert plain.table.known[2:6] == [[deck[i], deck[i + 4]] for i in range(4)]
    tops = deck[4:8]
    strength = [(card // 13, (card - 1) % 13) for card in tops]
    beaten = [i for i, (s, r) in enumerate(strength) if any(s == t and r < q for t, q in strength)]
    assert beaten
    assert plain.legal == [*beaten, 8]


def test_a_pair_is_one_action_from_either_end():
    game = load_game("pairs")
    assert game.actions == 9 * 8 // 2 + 2
    plain = next(p for p in (PlainGame(game, deal) for deal in range(20)) if len(p.legal) > 1)
    one, _, other = plain.describe(plain.legal[0]).split()
    plain.play(f"remove {other} and {one}")
    assert (plain.score, plain.moves) == (2, [f"{one} on {other}"])


def test_a_rule_cannot_read_a_face_down_card():
    told = []

    def pry(table, card, heap):
        told.append((top(table, STOCK), [pile_of(table, c) for c in range(52)].count(NO_PILE)))
        told.append(repr(vars(table) | {"design": None}))
        return True

    game, rows, _ = small(rules=pry)
    plain = PlainGame(built(game), deal=5)
    assert told[0] == (FACE_DOWN, 46)
    assert under(plain.table, plain.table.known[rows[0]][0]) == FACE_DOWN
    assert len(re.findall(r"\[(\d+), (\d+), (\d+)\]", told[1])) == 2  # just the six face-up cards

    # Compiled rules are given a record that is the same whatever the hidden cards are.
    deck = State.new("tripeaks", deal=0).deck
    twin = State.new("tripeaks", deck=[*deck[29:47], *deck[18:29], *deck[:18], *deck[47:]])
    assert twin.position["table"] == State.new("tripeaks", deal=0).position["table"]
    assert twin.position != State.new("tripeaks", deal=0).position


def test_plain_rules_can_print(capsys):
    def noisy(table, card, heap):
        print(f"{card} from\n{table}")
        return True

    game = built(small(rules=noisy)[0])
    PlainGame(game, deal=1)
    assert re.search(r"\d+ from\nstock: ## .*\nrow 1: ## \w\w \w\w \w\w\n", capsys.readouterr().out)
    with pytest.raises(ContractError, match="Small: `noisy` cannot be compiled"):
        check_plain_rules(game, 1)


def lose_it(table, card, heap):
    move(table, card, NO_PILE)


def take_it_back(table, card, heap):
    move(table, card, heap)
    move(table, card, 2)


def draw_it_dry(table, card, heap):
    for _ in range(45):
        draw(table, heap)


def move_nothing(table, card, heap):
    move(table, above(table, card), heap)


@pytest.mark.parametrize(
    ("effect", "fault"),
    [
        (
            lose_it,
            r"`lose_it`, in line \d+ of test_piles.py, .* \w\w would be lost: NO_PILE is not",
        ),
        (take_it_back, "the heap has discard=True, so no card leaves it"),
        (draw_it_dry, "drawn from the empty stock"),
        (lambda table, card, heap: top(table, heap), "only `fits` sees its top card"),
        (move_nothing, "NO_CARD is not a card"),
        (lambda table, card, heap: None, "it loops"),
    ],
)
def test_a_faulty_effect_is_refused_with_the_moves_that_show_it(effect, fault):
    built(small(effect=effect)[0])
    with pytest.raises(
        ContractError, match=rf"Small: .*{fault}.*after the moves: \w\w to the heap"
    ):
        check_game("small")


def test_a_move_that_can_be_undone_is_refused():
    game = PileGame("small", "Small", "Shuffle cards about.")
    rows = game.piles("row", 2, cards=1)
    game.move(rows, rows)
    built(game)
    with pytest.raises(ContractError, match=r"it loops.*after the moves: \w\w to row \d, "):
        check_game("small")


def test_endless_redeals_pass_the_limit():
    def turn(table):
        if height(table, STOCK) == 0:
            turn_over(table, waste)
        draw(table, waste)

    game = PileGame("small", "Small", "Turn for ever.")
    waste = game.pile("waste")
    game.turn(waste, effect=turn)
    built(game, score=lambda table: -redeals(table), longest=60)
    with pytest.raises(
        ContractError, match=r"past its `longest` of 60 moves.*turn the stock, turn"
    ):
        check_game("small")


def test_an_unchecked_game_cannot_read_a_discard_pile_either():
    """The solver would merge positions that its rule tells apart."""
    built(small(rules=lambda table, card, heap: top(table, heap) != card)[0])
    with pytest.raises(ValueError, match="a pile with discard=True"):
        State.new("small", deal=0)


def test_a_constant_that_comes_too_late_is_named():
    def rule(table, card, heap):
        return card >= LATE  # noqa: F821

    game = built(small(rules=rule)[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(globals(), "LATE", 0)
        with pytest.raises(ContractError, match="must be defined before `build`"):
            check_plain_rules(game, 1)


def test_a_pair_whose_direction_matters_is_not_played_the_other_way():
    game = PileGame("small", "Small", "Put one card on another.")
    rows = game.piles("row", 2, cards=1)
    game.move(rows, rows, each="pair")
    plain = PlainGame(built(game))
    card, base = (words[0] for words in map(plain.table.words, rows))
    with pytest.raises(ValueError, match=f"the rules take .{base} to row 1"):
        plain.play(f"{card} on {base}")


@pytest.mark.parametrize(("each", "most"), [("source", 4), ("target", 7), ("pair", 28)])
def test_moves_has_a_row_for_every_action_that_can_be_legal(each, most):
    game = PileGame("small", "Small", "Kings go to empty columns.")
    reserves = game.piles("reserve", 4, cards=13)
    columns = game.piles("column", 7)
    game.move(reserves, columns, each=each, fits=lambda card, top: rank(card) - rank(top) == 13)
    assert built(game).encodings["moves"].actions == most + 1  # and conceding


def test_a_typed_foundation_must_be_in_order():
    text = str(State.new("vegas", deal=1)).replace("Stock: 24", "Stock: 23")
    text = text.replace("foundation: --", "foundation: 9H", 1)
    with pytest.raises(ValueError, match="9H cannot lie first in the clubs foundation"):
        load_game("vegas").notation.read_table(text, {})


@pytest.mark.slow
def test_compiled_rules_are_held_to_the_plain_ones():
    def overflows(table, card, heap):
        return (rank(card) << 62) > 0

    built(small(rules=overflows)[0])
    with pytest.raises(
        ContractError, match="compiled rules differ from the plain ones in the legal"
    ):
        check_game("small")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda game, rows, heap: game.piles("row", 2), "the name 'row' is taken"),
        (lambda game, rows, heap: game.pile("Stock"), "the name 'Stock' is taken"),
        (lambda game, rows, heap: game.piles("cell", 58), "number of cell piles must be from 1 to"),
        (lambda game, rows, heap: game.piles("cell", 2, cards=[1]), "one number or 2, not 1"),
        (lambda game, rows, heap: game.pile("cell", cards=1, face_down=2), "fewer must be face"),
        (lambda game, rows, heap: game.piles("cell", 2, starts="AS"), "a card for each cell"),
        (lambda game, rows, heap: game.piles("cell", 2, covered_by=[[1], [0]]), "in a circle"),
        (lambda game, rows, heap: game.piles("cell", 2, covered_by=[[2], []]), "from 0 to 1"),
        (lambda game, rows, heap: game.pile("cell", cards=45), "deals 53 cards"),
        (lambda game, rows, heap: game.move(heap, rows), "no card leaves the heap"),
        (lambda game, rows, heap: game.move(STOCK, rows), "Only `turn` takes from the stock"),
        (lambda game, rows, heap: game.move([rows, heap], rows), r"as in \(\*COLUMNS, WASTE\)"),
        (lambda game, rows, heap: game.move(rows, rows, each="row"), "each must be one of"),
        (lambda game, rows, heap: game.move(rows, rows, rules=rank), r"rank must take \(table, "),
        (lambda game, rows, heap: game.move(rows, rows, fits=True), "must be a plain function"),
        (lambda game, rows, heap: game.keyword("suits", "all"), "integers from 0 to 255"),
        (lambda game, rows, heap: game.keyword("seed", 1, 2), "'seed' cannot be the name"),
        (
            lambda game, rows, heap: [game.move(rows, rows, each="card") for _ in "12"],
            "has 106 actions, and the limit is 63. In order, its moves have 2, 52, 52",
        ),
    ],
)
def test_a_mistake_in_a_definition_is_named(mistake, cause):
    game, rows, heap = small()
    with pytest.raises((ValueError, TypeError), match=cause):
        mistake(game, rows, heap)
        built(game)


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("ad", "AD to the diamonds foundation"),
        ("Ace of diamonds up", "AD to the diamonds foundation"),
        ("9♠ to a column", "9S on TD"),
        ("move 9c from column 7 onto column 5", "9C on TD"),
        ("column 1", "9S on TD"),
        ("9C on 10D", "9C on TD"),
        ("draw", "turn the stock"),
    ],
)
def test_moves_are_read_as_people_type_them(typed, move):
    plain = PlainGame(load_game("vegas"), deal=1)
    plain.play(typed)
    assert plain.moves == [move]


@pytest.mark.parametrize(
    ("game", "typed", "reason"),
    [
        ("vegas", "9C on JH", "9C cannot go on JH: a card goes on one that is a rank higher and"),
        ("vegas", "9C up", "9C cannot go to the clubs foundation: a foundation is built up"),
        ("vegas", "AD to the hearts foundation", "the hearts foundation takes no other suit"),
        ("vegas", "JH to a column", "JH fits on no column: a card goes on one"),
        ("vegas", "KS", "KS has not been shown"),
        ("vegas", "9C to an empty column", "no such pile is empty"),
        ("vegas", "9C on TH", "TH is not the exposed card"),
        ("vegas", "hello", "a move is a card and where it goes"),
        ("tripeaks", 0, "place 1 is face down"),
        ("tripeaks", "place 1", "place 1 is face down"),
        ("black-hole", "AS", "AS is in the hole, and no card is played from there"),
        ("black-hole", "9S", "only the top card of pile 1 can move"),
    ],
)
def test_a_wrong_move_is_refused_with_its_rule_and_changes_nothing(game, typed, reason):
    plain = PlainGame(load_game(game), deal=1)
    with pytest.raises(ValueError, match=reason):
        plain.play(typed)
    assert (str(plain), plain.moves) == (str(PlainGame(load_game(game), deal=1)), [])


@pytest.mark.parametrize("game", ["tripeaks", "black-hole", "vegas"])
def test_every_legal_move_can_be_made_on_the_picture(game):
    layout = load_game(game).layout
    for deal in range(3):
        last = random_game(game, deal)
        for state in map(last.before, range(0, len(last.actions), 3)):
            scene = layout(state.position, state.position)
            assert {*state.legal} <= {item.action for item in scene if isinstance(item, Move)}
            for card in (item for item in scene if isinstance(item, Card)):
                assert 0 <= card.x <= WIDTH - CARD_WIDTH
                assert 0 <= card.y <= HEIGHT - CARD_HEIGHT


def test_a_card_that_fits_nowhere_can_be_tried_and_is_refused():
    state = State.new("vegas", deal=1)
    scene = load_game("vegas").layout(state.position, state.position)
    [jack] = [item for item in scene if isinstance(item, Card) and item.card == 36]
    assert Move(36, jack[:2]) in scene
    assert state.refusal(36).startswith("JH fits on no column")


def test_cached_rules_do_not_name_the_authors_module():
    """numba would import it, and so run a file again that was given to `--load`."""
    copy = Translator()(lose_it).py_func
    assert copy.__module__ == copy.__globals__["__name__"] == Translator.__module__


@pytest.mark.slow
def test_check_game_finds_that_not_every_discard_of_aces_up_is_safe(tmp_path, monkeypatch):
    rules = (
        (ROOT / "tests/support/kit_games/aces_up.py").read_text().replace('"aces-up"', '"hasty"')
    )
    (tmp_path / "hasty.py").write_text(rules.replace("safe=is_not_needed", "safe=True"))
    monkeypatch.syspath_prepend(tmp_path)
    register("hasty", "kit/Hasty-v0", "hasty")
    with pytest.raises(ContractError, match="the solver calls it unwinnable"):
        check_game("hasty", games=400)
