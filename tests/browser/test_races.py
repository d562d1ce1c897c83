"""Whose move it is: automatic moves against the person's requests, tabs, reloads and restarts."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from player import Player, moves_of, won_game
from playwright.sync_api import expect

from gestures import first_moves, where
from solitaire_agents import make_agent
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_env import State, card_number, solve

OPENING = State.new("pyramid", deal=0)
LONGEST_PAUSE = 900  # milliseconds, after which any move that was still planned has been made

# Holds back the server's replies to one kind of request, until `letGo` is called.
SLOW_SERVER = """(ending) => {
  const plain = fetch;
  const gate = new Promise((open) => (window.letGo = () => open((window.fetch = plain))));
  window.waiting = 0;
  window.fetch = async (url, options) => {
    const reply = await plain(url, options);
    if (url.endsWith(ending) && ++waiting) await gate;
    return reply;
  };
}"""


@contextmanager
def slowed(page, request):
    """Gives a function that waits until the server has done such a request, unknown to the page."""
    page.evaluate(SLOW_SERVER, f"/{request}")
    yield lambda: page.wait_for_function("() => waiting > 0")
    page.evaluate("letGo()")


def assert_rests_at(player, state):
    player.page.wait_for_timeout(LONGEST_PAUSE)
    player.page.wait_for_function(f"() => view.moves.length <= {len(state.actions)}")
    assert player.moves() == moves_of(state)
    player.page.reload()
    assert Player(player.page).moves() == moves_of(state)


@pytest.mark.parametrize("slow", ["hint", "move"])
@pytest.mark.parametrize(("key", "kept"), [("r", 0), ("u", 1), ("a", 2)])
def test_the_agent_makes_no_move_once_it_is_stopped(player, slow, key, kept):
    page = player.page
    player.load(state := OPENING.after(5).after(21))
    with slowed(page, slow) as asked:
        page.keyboard.press("a")
        page.keyboard.press("h")
        asked()
        page.keyboard.press(key)
    page.wait_for_function(f"() => view.moves.length === {kept}")
    assert_rests_at(player, state.before(kept))


def test_the_agent_is_stopped_in_its_pause_after_a_hint(player):
    player.page.evaluate("PAUSE.agent = 700")
    player.page.keyboard.press("h")
    expect(player.status).to_contain_text("Hint:")
    player.page.evaluate("['agent', 'hint', 'agent'].forEach((id) => byId(id).click())")
    assert_rests_at(player, OPENING)


def test_a_persons_move_replaces_an_automatic_one_that_is_on_its_way(player):
    with slowed(player.page, "move") as asked:
        player.button("Agent plays").click()
        asked()
        player.page.evaluate("PAUSE.agent = 1e6")
        player.press(*player.point(where(OPENING, "empty stock")))
    expect(player.status).to_have_text("1. discard Q♣")
    assert_rests_at(player, OPENING.after(21))


def test_the_agent_is_stopped_while_a_given_decks_record_is_fetched(player):
    player.load(state := State.new("pyramid", deck=OPENING.deck))
    with slowed(player.page, "saved") as asked:
        player.button("Agent plays").click()
        asked()
        player.button("Agent plays").click()
    assert_rests_at(player, state)


def test_a_press_plays_nothing_on_a_table_that_has_changed_under_it(player):
    player.load(state := State.new("pyramid", deal=10))
    player.page.mouse.move(*player.point(where(state, "discard pile")))
    player.page.mouse.down()
    player.page.evaluate("play(0)")
    player.page.mouse.up()
    assert_rests_at(player, state.after(0))


def test_the_advice_is_for_the_position_on_the_screen(player):
    page = player.page
    player.button("Hint").click()
    expect(page.locator("#opinion")).to_contain_text("Q♣")
    with slowed(page, "hint") as asked:
        player.button("Agent plays").click()
        asked()
        assert len(player.moves()) == 1
        expect(page.locator("#opinion button")).to_have_count(0)
        page.evaluate("PAUSE.agent = 1e6")
    expect(page.locator("#opinion")).to_contain_text("3♥")


def test_a_slow_hint_holds_nothing_up_and_is_dropped(player):
    with slowed(player.page, "hint") as asked:
        player.button("Hint").click()
        asked()
        player.play(OPENING, 5)
    player.page.wait_for_timeout(LONGEST_PAUSE)
    expect(player.page.locator("#advice")).to_be_hidden()
    expect(player.status).to_have_text("1. Q♣ to slot 5")


def test_only_one_hint_is_in_flight(player):
    page, state = player.page, OPENING
    with slowed(page, "hint") as asked:
        for _ in range(7):
            page.keyboard.press("h")
            asked()
            page.evaluate("play(21)")
            state = state.after(21)
        page.keyboard.press("h")
        expect(player.status).to_have_text("Thinking…")
        assert (page.evaluate("waiting"), player.moves()) == (1, moves_of(state))
    expect(player.status).to_contain_text("Hint:")


def test_clicks_on_the_stock_wait_for_a_slow_server_which_the_page_owns_up_to(player):
    with slowed(player.page, "gesture"):
        for _ in range(3):
            player.press(*player.point(where(OPENING, "empty stock")))
        expect(player.page.locator("#busy")).to_be_visible()
    player.settle()
    assert len(player.moves()) == 3
    expect(player.page.locator("#busy")).to_be_hidden()


@pytest.mark.parametrize("by_key", [False, True])
def test_a_deal_that_is_cancelled_leaves_the_game_alone(player, by_key):
    player.play(OPENING, 5)
    player.button("New game").click()
    with slowed(player.page, "games") as asked:
        player.button("Deal").click()
        asked()
        if by_key:
            player.page.keyboard.press("Escape")
        else:
            player.button("Cancel").click()
        expect(player.page.locator("#deal-dialog")).to_be_hidden()
    assert_rests_at(player, OPENING.after(5))


@pytest.mark.parametrize("button", ["New game", "Rules"])
def test_nothing_plays_behind_a_dialog(player, button):
    player.load(state := State.new("pyramid", deal=106))  # whose first moves are forced
    with slowed(player.page, "move") as asked:
        player.page.get_by_label("Forced moves").check()
        player.button("Agent plays").click()
        asked()
        player.button(button).click()
        expect(player.page.get_by_role("dialog")).to_be_visible()
    player.page.wait_for_timeout(2 * LONGEST_PAUSE)
    assert player.moves() == []
    with player.change():
        player.page.keyboard.press("Escape")
    assert player.moves()[0] == moves_of(state.after(21))[0]
    expect(player.button("Agent plays")).to_have_attribute("aria-pressed", "false")


def test_a_reload_keeps_the_wish_for_deals_that_can_be_won(player):
    player.deal(game="golf", kind="One that can be won")
    player.page.reload()
    player = Player(player.page)
    player.page.evaluate(
        "async () => { while (view.legal.length) await play(view.legal[0].action) }"
    )
    with player.change():
        player.button("Next deal").click()
    assert solve("golf", state=player.save()).verdict == "winnable"
    player.button("New game").click()
    expect(player.page.get_by_label("One that can be won")).to_be_checked()


@pytest.fixture
def last_cards():
    """A game of Klondike, and how many moves it takes until its last cards go up by themselves."""
    end = won_game("klondike", draw=1)
    game = InteractiveGame(end.before(-1), make_agent("random", "klondike"))
    while game.finishing_move() is not None:
        game.undo()
    return end, len(game.moves) + 1


@pytest.mark.parametrize("button", ["Undo", "Restart"])
def test_going_back_while_cards_go_up(player, last_cards, button):
    end, made = last_cards
    player.load(end.before(made - 1))
    with slowed(player.page, "move") as asked:
        player.play(end.before(made - 1), end.actions[made - 1])
        asked()
        player.button(button).click()
    kept = made - 1 if button == "Undo" else 0
    player.page.wait_for_function(f"() => view.moves.length === {kept}")
    assert_rests_at(player, end.before(kept))


def test_cards_that_were_taken_back_stay_down_after_a_reload(player, last_cards):
    end, made = last_cards
    player.load(end.before(made + 1))
    expect(player.page.locator("#yours")).to_have_text("Won, score 52")
    player.page.reload()
    with Player(player.page).change():
        player.button("Undo").click()
    player.page.reload()
    assert_rests_at(Player(player.page), end.before(made))


def test_a_duplicated_tab_has_its_own_game(player):
    player.play(OPENING, 5)
    with player.page.context.expect_page() as opened:
        player.page.evaluate("void open(location.href)")  # which copies the tab's storage
    other = Player(opened.value)
    assert other.moves() == ["Q♣ to slot 5"]
    with other.change():
        other.button("Restart").click()
    player.page.bring_to_front()
    player.play(OPENING.after(5), 21)
    assert (player.save(), other.moves()) == (OPENING.after(5).after(21), [])


def test_a_failed_request_during_a_reload_loses_nothing(player):
    player.play(OPENING, 5)
    player.page.route("**/api/**", lambda route: route.abort(), times=1)
    player.page.reload()
    expect(player.status).to_contain_text("does not answer")
    assert Player(player.page).moves() == ["Q♣ to slot 5"]


@pytest.mark.parametrize("state", [OPENING, State.new("pyramid", deck=OPENING.deck)], ids=repr)
def test_a_game_outlasts_the_server(new_page, own_server, state):
    with own_server() as address:
        player = Player(new_page(address))
        player.load(state)
        player.play(state, 5)
    state = state.after(5)
    player.press(*player.point(where(state, card_number("3H"))))
    expect(player.status).to_contain_text("does not answer")
    assert player.save() == state
    with own_server(urlsplit(address).port):
        player.play(state, 21)
        assert player.save() == state.after(21)


def test_a_hint_is_labelled_by_the_agent_that_gave_it(new_page, own_server):
    with own_server() as address:
        player = Player(new_page(address))
    with own_server(urlsplit(address).port, agent="greedy"):
        player.button("Hint").click()
        expect(player.status).to_contain_text("Hint:")
        title = player.page.locator("#advice-title").text_content()
        assert title == "How likely the agent (greedy) is to choose each move:"


def test_the_result_and_the_review_outlast_the_server(new_page, own_server):
    end = first_moves("pyramid", 0, 999)
    with own_server() as address:
        player = Player(page := new_page(address))
        player.load(end)
        with page.context.expect_page() as opened:
            player.button("Review the moves").click()
        expect(opened.value.get_by_role("status")).to_contain_text("Move 1 of")
    page.bring_to_front()
    page.evaluate("compareEnd(view)")
    expect(player.status).to_contain_text("does not answer")
    expect(page.locator("#theirs")).to_have_text("No answer")
    with own_server(urlsplit(address).port, agent="greedy"):
        expect(page.locator("#theirs")).to_contain_text("score")
        expect(page.locator("#adviser")).to_have_text("Agent (greedy)")
        expect(player.status).to_contain_text("No move is left")
        opened.value.reload()
        expect(opened.value.get_by_role("status")).to_contain_text("Move 1 of")
