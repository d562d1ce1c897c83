"""The page of `play --web`, and replays, in a real browser."""

import re
from itertools import count

import pytest
from player import Player, moves_of, won_game
from playwright.sync_api import expect

from gestures import first_moves, where
from helpers import random_game
from solitaire_agents import evaluate, make_agent
from solitaire_agents.evaluation.pages import to_html
from solitaire_agents.players.playing import playthrough
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.words import outcome_of
from solitaire_env import State, card_number, game_names, load_game, solve

GAMES = [*dict.fromkeys([*game_names(), "high-or-low"])]
OPENING = State.new("pyramid", deal=0)
MARKUP = '<img src=x onerror="alert(1)"></script><script>alert(1)</script>'


def lost_game(game):
    """If the game has a solver, on a deal that could have been won."""
    deals = [won_game(game).deal] if load_game(game).pruning else count()
    starts = (State.new(game, deal=deal) for deal in deals for _ in range(100))
    agent = make_agent("random", game)
    return next(end for *_, end in (playthrough(agent, s) for s in starts) if not end.won)


@pytest.mark.parametrize("game", GAMES)
def test_winning_by_clicking(player, game):
    page, end = player.page, won_game(game)
    player.deal(end)
    if page.get_by_label("Last cards").is_visible():
        page.get_by_label("Last cards").uncheck()
    player.play_through(end)
    expect(page.locator("#verdict")).to_have_text("You won!")
    expect(page.locator("#yours")).to_contain_text(end.outcome())
    expect(page.locator("#theirs")).to_have_text(re.compile(r"(Won|Lost|Ended ahead), score \d+"))
    assert player.moves() == moves_of(end)


@pytest.mark.parametrize("game", GAMES)
def test_losing_by_tapping_on_a_phone(new_page, address, game):
    page, end = new_page(address, phone=True), lost_game(game)
    player = Player(page, touch=True)
    player.deal(end)
    player.play_through(end)
    expect(page.locator("#yours")).to_have_text(outcome_of(end))
    expect(player.status).to_contain_text("No move is left.")
    for shown in ("#verdict", "#again", "#status"):
        expect(page.locator(shown)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#hindsight")).not_to_have_text("Solving…")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    if load_game(game).pruning:
        with player.change():
            player.button("Go back there").click()
        kept = len(player.moves())
        assert solve(game, state=end.before(kept)).verdict == "winnable"
        assert solve(game, state=end.before(kept + 1)).verdict == "unwinnable"


def test_places_are_lit_and_a_refusal_names_its_rule(player):
    page = player.page
    player.press(*player.point(where(OPENING, card_number("QC"))))
    lit = [piece.get_attribute("aria-label") for piece in page.locator(".lit").all()]
    assert lit == ["slot 5: Q♣ to slot 5", "discard pile: discard Q♣"]
    player.press(*player.point(where(OPENING, "slot 0")))
    expect(page.get_by_role("status")).to_contain_text("Q♣ makes no set with K♣ and 10♥")
    assert player.moves() == []


def test_dragging_and_gliding(new_page, address):
    page = new_page(address)
    player = Player(page)
    if page.evaluate("calm.matches"):
        pytest.skip("this browser has motion turned off")
    page.wait_for_function("() => !document.getAnimations().length")
    page.evaluate(
        """() => { const animate = Element.prototype.animate; window.glided = [];
        Element.prototype.animate = function (...all) {
            glided.push(this.dataset.key); return animate.apply(this, all); }; }"""
    )
    with player.change():
        page.mouse.move(*player.point(where(OPENING, card_number("QC"))))
        page.mouse.down()
        x, y = player.point(where(OPENING, "slot 5"))
        page.mouse.move(x + 9, y + 9, steps=4)
        page.mouse.up()
    assert player.moves() == ["Q♣ to slot 5"]
    assert sorted(page.evaluate("glided")) == ["3H", "QC"]


def test_the_keyboard_alone(player):
    page = player.page
    for _ in range(6):  # past the four buttons at the top, and slot 5
        page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_accessible_name("face-down card: discard Q♣")
    page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_accessible_name(re.compile("queen of clubs, on offer"))
    page.keyboard.press("Enter")
    with player.change():
        page.keyboard.press("Enter")  # on the slot, and not on the discards
    assert player.moves() == ["Q♣ to slot 5"]
    with player.change():
        page.keyboard.press("u")
    held = player.status.text_content()  # first, since the last move may arrive at any moment
    while page.locator("#result").is_hidden():
        page.keyboard.press("Enter")
        expect(player.status).not_to_have_text(held)
        held = player.status.text_content()
    moves = player.moves()
    page.keyboard.press("Enter")  # one too many
    player.settle()
    assert player.moves() == moves
    page.keyboard.press("Tab")
    with player.change():
        page.keyboard.press("Enter")  # Next deal
    assert player.moves() == []


def test_a_hint_and_the_agent_playing_on(player):
    page = player.page
    player.button("Hint").click()
    expect(page.locator("#advice-title")).to_contain_text("win chance")
    expect(page.locator("#opinion button")).to_have_text([re.compile(r" \d+\.\d%$")] * 2)
    page.evaluate("PAUSE.agent = 0")
    player.button("Agent plays").click()
    *_, end = playthrough(make_agent("value", "pyramid"), OPENING)
    expect(page.locator("#theirs")).to_have_text(end.outcome())
    assert player.moves() == moves_of(end)


def test_forced_moves_and_undo(player):
    player.page.get_by_label("Forced moves").check()
    player.play(OPENING, 5)
    expect(player.page.locator("#moves li")).to_have_count(4)
    with player.change():
        player.button("Undo").click()
    assert player.moves() == []


def test_reloading_two_tabs_saving_and_loading(player, new_page, address, tmp_path):
    page = player.page
    player.play(OPENING, 5)
    other = Player(new_page(address))
    other.play(OPENING, 21)
    page.reload()
    assert (Player(page).moves(), other.moves()) == (["Q♣ to slot 5"], ["discard Q♣"])
    assert player.save() == OPENING.after(5)
    other.load(OPENING.after(5))
    assert other.moves() == ["Q♣ to slot 5"]
    with other.change():
        other.button("Restart").click()
    assert other.moves() == []
    (tmp_path / "bad.txt").write_text("game: <b>bold</b>\ndeal: 0")
    page.locator("#file").set_input_files(tmp_path / "bad.txt")
    expect(page.get_by_role("status")).to_contain_text("<b>bold</b>")


def test_choosing_a_deal_and_reading_the_rules(player):
    page = player.page
    player.deal(game="scorpion", kind="One that can be won")
    deal = int(page.locator("#deal").text_content().split()[1])
    assert solve("scorpion", deal=deal).verdict == "winnable"
    player.deal(State.new("pyramid", deal=2**64 - 1, aces="rank"))
    expect(page.locator("#deal")).to_have_text(f"deal {2**64 - 1}, aces=rank")
    player.button("Rules").click()
    expect(page.get_by_role("dialog")).to_contain_text("21 slots")
    rules = page.get_by_role("dialog").inner_text()
    assert "To discard the card on offer" in rules
    assert not re.search("aces=|Type |bracket|grey", rules)


def test_what_the_table_says_without_being_asked(player):
    player.load(State.new("scorpion", deal=597))
    expect(player.status).to_contain_text("No card can move")
    expect(player.button("concede")).to_be_in_viewport(ratio=0.99)
    player.load(State.new("play-or-discard", deal=0).after(1))
    expect(player.page.locator("#moves")).to_contain_text("Q♣ to slot 5 Forced: discard 3♥")
    expect(player.page.get_by_label("Forced moves")).to_be_hidden()
    player.load(State.new("klondike", deal=0))
    expect(player.page.get_by_label("Forced moves")).to_be_visible()
    expect(player.page.get_by_label("grey cards are out of reach")).to_be_visible()


def test_the_end_of_a_game_offers_its_review(player):
    player.load(end := lost_game("pyramid"))
    with player.page.context.expect_page() as opened:
        player.button("Review the moves").click()
    expect(opened.value.get_by_role("status")).to_contain_text(f"Move 1 of {len(end.actions)}")
    player.load(random_game("high-or-low", 3))
    expect(player.button("Next deal")).to_be_visible()
    expect(player.button("Review the moves")).to_be_hidden()


def test_vegas_shows_its_redeals_and_its_money(player):
    page, state = player.page, State.new("vegas", deal=0)
    for _ in range(8):
        state = state.after(state.parse("turn"))
    player.load(state)
    expect(page.locator("#standing")).to_contain_text("pass 1 of 3")
    expect(page.get_by_label("stock: turn")).to_have_text("redeal")
    with player.change():
        player.press(*player.point(where(state, "stock")))
    expect(player.status).to_contain_text("That was a redeal (-$52, pass 2 of 3)")
    ends = (first_moves("vegas", deal, 999) for deal in count())
    player.load(end := next(end for end in ends if 11 <= end.score < 52))
    expect(page.locator("#yours")).to_contain_text(f"+${5 * end.score - 52}")
    assert "Lost" not in page.locator("#yours").text_content() + player.status.text_content()


def test_a_phone_shows_all_that_the_page_says(new_page, address):
    player = Player(page := new_page(address, phone=True))
    assert len({button.bounding_box()["y"] for button in page.locator("nav button").all()}) == 1
    player.button("Rules").click()
    expect(page.locator("#rules-heading")).to_be_in_viewport(ratio=0.99)
    player.button("Close").click()
    player.button("Hint").click()
    expect(player.status).to_contain_text("Hint:")
    for shown in ("#status", "#opinion .chosen", "[data-key=QC]"):
        expect(page.locator(shown)).to_be_in_viewport(ratio=0.99)
    page.evaluate("say('A long refusal. '.repeat(20)), scrollBy(0, 200)")
    expect(player.status).to_be_in_viewport(ratio=0.99)
    assert player.status.evaluate("line => line.scrollHeight <= line.clientHeight")
    player.load(State.new("tripeaks", deal=0))
    stock, waste = (page.locator("text", has_text=name) for name in ("Stock", "Waste"))
    edge = "(text, side) => text.getBoundingClientRect()[side]"
    assert stock.evaluate(edge, "right") + 5 < waste.evaluate(edge, "left")


def test_a_report_can_be_read_on_a_phone(new_page, tmp_path):
    report = evaluate(["random", "greedy"], "golf", 50)
    (tmp_path / "report.html").write_text(to_html(report), encoding="utf-8")
    page = new_page((tmp_path / "report.html").as_uri(), phone=True)
    boxes = "all => all.map((one) => one.getBoundingClientRect().toJSON())"
    assert min(box["width"] for box in page.locator(".track").evaluate_all(boxes)) > 300
    assert max(box["right"] for box in page.locator("td").evaluate_all(boxes)) <= 375


def test_a_replay(new_page, tmp_path):
    agent = make_agent("value", "pyramid")
    agent.name = MARKUP
    replay = Replay(OPENING, agent, fps=50)
    replay.save(tmp_path / "game.html")
    page, moves = new_page((tmp_path / "game.html").as_uri()), moves_of(replay.end)
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    expect(page.locator("#opinion li")).to_have_count(2)
    assert len(page.locator("#curve").get_attribute("points").split()) == len(moves) + 1
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("status")).to_have_text(f"Move 2 of {len(moves)}: {moves[1]}")
    page.get_by_role("slider").fill("9")
    expect(page.locator("#opinion .chosen")).to_contain_text(moves[9])
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("status")).to_have_text(replay.end.outcome())


def test_a_replay_in_a_notebook_of_a_game_with_no_layout(new_page, tmp_path):
    end = random_game("high-or-low", 3)
    (tmp_path / "cell.html").write_text(Replay(end)._repr_html_(), encoding="utf-8")
    frame = new_page((tmp_path / "cell.html").as_uri()).frame_locator("iframe")
    frame.get_by_role("slider").fill(str(len(end.actions)))
    expect(frame.locator("pre")).to_have_text(str(end))
