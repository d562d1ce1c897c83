"""Every click counts, with presses that are held and cards that glide."""

import pytest
from player import moves_of

from gestures import after, first_moves, where
from solitaire_env import card_number

# Records every refusal, since the next move would wipe it out.
WATCH_REFUSALS = """() => {
  window.refusals = [];
  const status = byId("status");
  const note = () => status.classList.contains("refused") && refusals.push(status.textContent);
  new MutationObserver(note).observe(status, { childList: true });
}"""
# Cards glide for so long that every press meets one on its way.
SLOW_GLIDES = """() => {
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (...all) {
    return Object.assign(animate.apply(this, all), { playbackRate: 0.02 });
  };
}"""
STOCKS = {"golf": "stock", "tripeaks": "stock", "vegas": "stock", "pyramid": "empty stock"}


@pytest.mark.parametrize(
    ("game", "clicks", "period"),
    [
        *((game, 12, 250) for game in STOCKS),
        ("golf", 2, 250),
        ("golf", 9, 200),
        ("golf", 3, 130),
    ],
)
def test_every_click_on_the_stock_turns_it(player, game, clicks, period):
    player.load(state := after(game, 0))
    player.page.evaluate(WATCH_REFUSALS)
    player.click_in_time(where(state, STOCKS[game]), clicks, period)
    assert len(player.moves()) == clicks
    assert {move.split()[0] for move in player.moves()} <= {"turn", "discard"}
    assert player.page.evaluate("refusals") == []


def test_a_gliding_card_takes_no_click_from_the_stock(player):
    player.load(state := after("golf", 0))
    player.page.evaluate(SLOW_GLIDES)
    for _ in range(3):
        player.press(*player.point(where(state, "stock")))
        player.settle()
    assert player.moves() == ["turn the stock"] * 3


def test_every_click_on_pyramids_card_on_offer_counts(player):
    """The first eleven cards of this deal fit nowhere."""
    player.load(state := after("pyramid", 106))
    player.page.evaluate(WATCH_REFUSALS)
    player.page.evaluate(SLOW_GLIDES)
    player.click_in_time(where(state, card_number("TH")), 8, 250, settling=True)
    assert player.moves() == moves_of(first_moves("pyramid", 106, 8))
    assert player.page.evaluate("refusals") == []


@pytest.mark.parametrize(("period", "held"), [(120, 50), (200, 100)])
def test_a_double_click_plays_one_move(player, period, held):
    player.load(state := after("golf", 0))
    player.click_in_time(where(state, "stock"), 2, period, held)
    assert player.moves() == ["turn the stock"]
    player.load(state := after("klondike", 24))
    player.click_in_time(where(state, card_number("AH")), 2, period, held)
    assert player.moves() == ["A♥ to its foundation"]
