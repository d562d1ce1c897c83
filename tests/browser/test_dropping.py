"""Drops, clicks and taps play the move that was meant, or are refused with its rule."""

import pytest
from player import Player, moves_of
from playwright.sync_api import expect

from gestures import after, check_drop, first_moves, positions, where
from solitaire_agents.ui.gestures import Gestures
from solitaire_agents.ui.scenes import piles_of, place_of
from solitaire_agents.ui.words import with_symbols
from solitaire_env import IllegalMoveError, card_number, game_names, load_game
from solitaire_env.authoring import Move
from solitaire_env.render.svg import scene_of

# Thousands of drags are made inside the page. The tests below make a few with the real mouse.
DROP_ALL = """async (drops) => {
  const at = ([x, y]) => [...table.pieces.values()].findLast(
    (piece) => piece.kind !== "caption" && piece.x === x && piece.y === y).node;
  const send = (node, type, { left, top }) => node.dispatchEvent(new PointerEvent(
    type, { bubbles: true, isPrimary: true, clientX: left + 9, clientY: top + 5 }));
  const made = view.moves.length;
  const results = [];
  for (const [source, target] of drops) {
    const node = at(source);
    const [from, to] = [node, at(target)].map((piece) => piece.getBoundingClientRect());
    send(node, "pointerdown", from);
    send(node, "pointermove", { left: from.left + 30, top: from.top + 30 });
    send(node, "pointermove", to);
    send(node, "pointerup", to);
    await queue.request(() => {});
    const refused = byId("status").classList.contains("refused");
    results.push({ moves: view.moves.slice(made), said: byId("status").textContent, refused });
    if (view.moves.length > made) await goBack(undo);
  }
  return results;
}"""


@pytest.mark.parametrize("game", [name for name in game_names() if load_game(name).layout])
def test_every_movable_card_is_dropped_on_every_place(new_page, address, game):
    player = Player(new_page(address, motion="reduce"))
    player.page.evaluate("byId('finishing').checked = false")
    for state in positions(game, range(2)):
        scene = scene_of(state)
        movable = {m.source for m in scene if isinstance(m, Move) and m.action in state.legal}
        tops = {place_of(pile[-1]) for pile in piles_of(scene).values()}
        spaces = {place_of(p[-1]) for p in piles_of(scene).values() if not hasattr(p[-1], "card")}
        drops = [(s, target) for s in sorted(movable - spaces) for target in sorted({s, *tops})]
        player.load(state)
        table = Gestures(state)
        for drop, seen in zip(drops, player.page.evaluate(DROP_ALL, drops), strict=True):
            try:
                own = piles_of(scene)[drop[0]] == piles_of(scene)[drop[1]]
                move = None if own else table.move_meant(*drop)
            except IllegalMoveError as error:
                assert (seen["moves"], seen["refused"]) == ([], True), drop
                assert with_symbols(str(error))[1:] in seen["said"]
                continue
            if move is None:
                assert (seen["moves"], seen["refused"]) == ([], False), drop
            else:
                assert seen["moves"] == [with_symbols(state.describe(move.action))], drop
                assert move.note[1:] in seen["said"]
                check_drop(state, *drop, move.action, move.note)


def card(state, name):
    return where(state, card_number(name))


def test_the_place_under_the_card_decides(player):
    player.load(state := after("scorpion", 33))
    player.drag(card(state, "JS"), card(state, "QH"))
    expect(player.status).to_contain_text("J♠ cannot go on Q♥: a card goes only on the next higher")
    player.drag(card(state, "QH"), card(state, "QH"), across=-20)
    player.drag(card(state, "QH"), (400, 560))
    expect(player.status).to_contain_text("Put back")
    player.settle()
    assert player.moves() == []
    player.drag(card(state, "JS"), card(state, "QS"), across=25, down=40)
    expect(player.status).to_have_text("1. J♠ on Q♠")


@pytest.mark.parametrize(
    ("state", "shifted", "onto", "freed"),
    [(("klondike", 0, 49, 1), "2D", "3C", "3♠"), (("vegas", 3, 27, 3), "2S", "3D", "3♥")],
)
def test_moving_part_of_a_run_sends_up_the_card_that_it_frees(player, state, shifted, onto, freed):
    player.page.evaluate("byId('finishing').checked = false")
    player.load(state := first_moves(*state[:3], draw=state[3]))
    player.drag(card(state, shifted), card(state, onto))
    expect(player.status).to_contain_text(f"That freed {freed}, which went up")
    player.load(state)
    player.press(*player.point(card(state, shifted)))
    expect(player.status).to_contain_text(f"That freed {freed}, which went up")


def test_a_drop_on_a_cards_own_column_says_so(player):
    player.load(state := after("scorpion", 33))
    column = piles_of(scene_of(state))[card(state, "2S")]
    player.drag(card(state, "2S"), place_of(column[-1]), down=20)
    expect(player.status).to_contain_text("does not move within its own pile")


def test_an_empty_column_takes_a_card_anywhere_in_its_lane(player):
    kings = ((s, a) for s in positions("scorpion", [616]) for a in s.legal if a % 13 == 12)
    state, king = next(kings)
    move = next(m for m in scene_of(state) if isinstance(m, Move) and m.action == king)
    player.load(state)
    player.drag(move.source, move.target, across=20, down=300)
    expect(player.status).to_contain_text(with_symbols(state.describe(king)))


def test_a_click_on_the_stock_turns_it_even_with_a_card_in_the_hand(player):
    state = after("pyramid", 0)
    player.press(*player.point(card(state, "QC")))
    player.press(*player.point(where(state, "empty stock")))
    expect(player.status).to_have_text("1. discard Q♣")


@pytest.mark.parametrize(("game", "deal"), [("scorpion", 33), ("klondike", 28), ("vegas", 28)])
def test_a_legal_card_is_taken_well_below_its_column(player, game, deal):
    player.load(state := after(game, deal))
    legal = [m for m in scene_of(state) if isinstance(m, Move) and m.action in state.legal]
    move = next(m for m in legal if " on " in state.describe(m.action))
    with player.change():
        player.drag(move.source, (move.target[0], 640))
    assert player.moves() == moves_of(state.after(move.action))


def test_picking_one_card_of_klondikes_stock_and_then_another_picks_the_other(player):
    player.load(state := after("klondike", 28, draw=1))
    for second, words in [
        ("4C", "4♣ goes only on 5♦ or 5♥"),
        ("QD", "Q♦ goes only on K♣ or K♠"),  # in the other row
        ("TC", "1. 10♣ on J♦"),
    ]:
        player.press(*player.point(card(state, "AC")))
        expect(player.status).to_have_text("Choose one of the lit places.")
        player.press(*player.point(card(state, second)))
        expect(player.status).to_contain_text(words)


def test_refusals_give_the_whole_rule_and_name_only_what_the_table_shows(player):
    player.load(state := after("klondike", 28, "7C on 8H"))
    player.drag(card(state, "7C"), card(state, "8D"))
    expect(player.status).to_contain_text("unless it frees the card under it")
    player.load(state := after("tripeaks", 0))
    player.drag(card(state, "JH"), card(state, "5C"))
    expect(player.status).to_have_text("J♥ cannot go on 5♣: no card is played to that place.")


def test_a_press_that_slips_plays_nothing(player):
    player.load(state := after("pyramid", 10))
    x, y = player.point(card(state, "2D"))
    player.page.mouse.move(x, y)
    player.page.mouse.down()
    player.page.mouse.move(x + 10, y)
    player.page.mouse.up()
    player.settle()
    assert player.moves() == []


def test_a_card_that_goes_to_an_equivalent_place_says_why(player):
    player.load(state := after("klondike", 28))
    player.drag(card(state, "7C"), card(state, "8D"))
    expect(player.status).to_contain_text("1. 7♣ on 8♥. Both columns take the same cards")


def test_a_card_in_the_hand_is_never_swapped_for_another_move(player):
    player.load(state := after("klondike", 28))
    before = player.status.text_content()
    player.press(*player.point(card(state, "AC")))
    expect(player.status).to_have_text("Choose one of the lit places.")
    player.page.keyboard.press("Escape")
    expect(player.status).to_have_text(before)
    player.press(*player.point(card(state, "AC")))
    player.press(*player.point(card(state, "7C")))
    expect(player.status).to_contain_text("A♣ cannot go on 7♣")
    assert player.moves() == []


def test_a_finger_picks_a_narrow_card_up_before_it_plays_it(new_page, address):
    player = Player(new_page(address, phone=True), touch=True)
    if not player.touch:
        pytest.skip("this browser cannot be tapped")
    player.load(state := after("klondike", 34, draw=1))
    left, right = (player.point(card(state, name))[0] for name in ("9H", "KC"))
    assert right - left > 24
    for name in ("9H", "TH"):
        player.press(*player.point(card(state, name)))
        expect(player.page.locator(".raised")).to_have_attribute("data-key", name)
    player.settle()
    assert player.moves() == []
    with player.change():
        player.press(*player.point(card(state, "TH")))
    assert player.moves() == moves_of(state.after(card_number("TH")))
