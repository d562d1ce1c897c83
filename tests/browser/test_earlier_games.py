"""Undo stays within the game in play, and Earlier game goes through all the others."""

from collections import Counter

from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st
from player import Player, moves_of
from playwright.sync_api import expect

from gestures import first_moves
from solitaire_agents.evaluation.hindsight import hindsight_of
from solitaire_env import State, saving

OPENING = State.new("pyramid", deal=0)
KEPT = 20
STEPS = ["move", "undo", "hold undo", "restart", "deal", "finish", "go back", "earlier", "reload"]


def in_play(player):
    player.settle()
    return saving.from_text(player.page.evaluate("game.record.saved"))


def press(player, key, times=1):
    """A key that is held repeats."""
    for _ in range(times):
        player.page.keyboard.down(key)
        player.settle()
    player.page.keyboard.up(key)


def earlier_games(player):
    """Those that the button brings back before it comes round to the game in play."""
    start = in_play(player)
    games = []
    for _ in range(player.page.evaluate("game.earlier.length") + 1):
        press(player, "e")
        games.append(in_play(player))
    assert games.pop() == start
    return games


def take(step, player, state, kept):
    """Do one step on the page. Returns the game that must then be in play, and adds to `kept`."""
    match step:
        case "move" if state.legal:
            player.page.evaluate("action => play(action)", state.legal[0])
            return state.after(state.legal[0])
        case "undo":
            press(player, "u")
            return state.before(-1)
        case "hold undo":
            press(player, "u", min(len(state.actions), 4) + 2)
            return state.before(-6)
        case "restart":
            press(player, "r", 2)
            kept += [state] if state.actions else []
            return state.before(0)
        case "deal":
            kept.append(state)
            player.page.evaluate("deal", {"game": "golf", "deal": str(len(kept))})
            return State.new("golf", deal=len(kept))
        case "finish":
            kept.append(state)
            player.load(end := first_moves("golf", 3, 999))
            return end
        case "go back" if not state.legal:
            kept.append(state)
            player.button("Go back there").click()
            return state.before(hindsight_of(state).last_chance)
        case "earlier" if kept:
            press(player, "e")
            kept.insert(0, state)
            return kept.pop()
        case "reload":
            player.page.reload()
            Player(player.page)
    return state


@settings(
    max_examples=10,
    deadline=None,
    derandomize=True,
    phases=[Phase.explicit, Phase.generate],  # shrinking takes too long in a browser
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(steps=st.lists(st.sampled_from(STEPS), min_size=10, max_size=KEPT))
@example(steps=["move", "move", "deal", "deal", "move", "hold undo", "undo", "earlier", "earlier"])
@example(steps=["finish", "go back", "hold undo", "restart", "earlier", "earlier", "go back"])
def test_no_sequence_of_steps_loses_a_game(new_page, address, steps):
    with new_page(address, motion="reduce") as page:
        player = Player(page)
        state = OPENING
        kept = []
        for step in steps:
            state = take(step, player, state, kept)
            assert in_play(player) == state, step
        assert Counter(earlier_games(player)) == Counter(kept)


def test_the_oldest_game_is_forgotten_first_whichever_have_been_looked_at(new_page, address):
    player = Player(new_page(address, motion="reduce"))
    games = [State.new("golf", deal=deal) for deal in range(KEPT + 2)]
    for state in games[:-1]:
        player.load(state)
    assert earlier_games(player) == games[:KEPT][::-1]
    press(player, "e")
    player.load(games[-1])
    assert Counter(earlier_games(player)) == Counter(games[1:-1])


def test_too_many_clicks_on_undo_stop_at_the_deal(player):
    expect(player.button("Earlier game")).to_be_disabled()
    player.load(earlier := first_moves("golf", 0, 5))
    player.load(state := first_moves("golf", 1, 2))
    player.page.evaluate("for (let i = 0; i < 6; i++) byId('undo').click()")
    assert in_play(player) == state.before(0)
    expect(player.status).to_have_text("Back at the deal.")
    expect(player.button("Undo")).to_be_disabled()
    with player.change():
        player.button("Earlier game").click()
    assert player.moves() == moves_of(earlier)


def test_a_game_that_the_server_cannot_open_is_kept_and_passed_over(player):
    player.load(state := first_moves("golf", 0, 5))
    unknown = {"saved": "game: gone\ndeal: 0", "automatic": []}
    player.page.evaluate("one => game.remember({ earlier: [...game.earlier, one] })", unknown)
    press(player, "e")
    expect(player.status).to_contain_text("gone")
    assert in_play(player) == state
    press(player, "e")
    assert in_play(player) == OPENING
    assert unknown in player.page.evaluate("game.earlier")
