"""Plays on the page as a person would."""

import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from helpers import random_game
from solitaire_agents.ui.words import with_symbols
from solitaire_env import State, load_game, saving, solve
from solitaire_env.authoring import Move
from solitaire_env.render.svg import scene_of

HELD = 80  # milliseconds for which a person holds a press


class Player:
    def __init__(self, page, touch=False, playing=True):
        self.page = page
        self.in_chromium = page.context.browser.browser_type.name == "chromium"
        self.touch = touch and self.in_chromium  # Playwright's taps do nothing in a stock Firefox
        self.status = page.get_by_role("status")
        self.devtools = page.context.new_cdp_session(page) if self.in_chromium else None
        if playing:  # and not looking at a replay
            expect(page.locator("body[data-turn]")).to_be_attached()

    def press(self, x, y):
        if not self.touch:
            self.page.mouse.click(x, y, delay=HELD)
            return
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            self.page.wait_for_timeout(HELD if points else 0)

    def click_in_time(self, place, clicks, period, held=HELD, settling=False):
        """Clicks on one spot, `period` milliseconds apart, counted as a system counts them.

        Each event carries its due time, so that a busy machine cannot slow the player down.
        With `settling`, it cannot keep the table from being up to date at each press either.
        """
        if not self.in_chromium:
            pytest.skip("a stock Firefox does not count Playwright's clicks")
        x, y = self.point(place)
        start = time.time()
        for nth in range(clicks):
            for kind, after in (("mousePressed", 0), ("mouseReleased", held)):
                due = start + (nth * period + after) / 1000
                time.sleep(max(due - time.time(), 0))
                event = {"type": kind, "x": x, "y": y, "button": "left", "timestamp": due}
                self.devtools.send("Input.dispatchMouseEvent", event | {"clickCount": nth + 1})
            if settling:
                self.settle()
        self.settle()

    @contextmanager
    def change(self):
        """Waits for what is done inside to change the game."""
        turn = self.page.evaluate("document.body.dataset.turn")
        yield
        self.page.wait_for_function("turn => document.body.dataset.turn !== turn", arg=turn)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def moves(self):
        """The list of moves, without those that the rules made."""
        listed = self.page.locator("#moves li:not(.dealt)").all_text_contents()
        return [line.partition(" Forced: ")[0] for line in listed]

    def load(self, state):
        file = {"name": "game.txt", "mimeType": "text/plain"}
        with self.change():
            self.page.set_input_files("#file", file | {"buffer": saving.to_text(state).encode()})

    def save(self):
        if not self.in_chromium:  # Playwright is not told of a stock Firefox's downloads
            self.page.evaluate("download = (name, text) => (window.downloaded = text), null")
            self.button("Save").click()
            return saving.from_text(self.page.evaluate("downloaded"))
        with self.page.expect_download() as download:
            self.button("Save").click()
        return saving.load(download.value.path())

    def settle(self):
        """Waits for all that has been asked for so far."""
        self.page.evaluate("queue.request(() => {})")

    def drag(self, source, target, across=0, down=0):
        self.page.mouse.move(*self.point(source))
        self.page.mouse.down()
        x, y = self.point(target)
        self.page.mouse.move(x + 40, y - 40)
        self.page.mouse.move(x + across, y + down)
        self.page.mouse.up()

    def deal(self, state=None, game=None, kind=None):
        page = self.page
        self.button("New game").click()
        page.locator("#game").select_option(game or state.game)
        if state is None:
            page.get_by_label(kind).check()
        else:
            for name, value in state.variant.items():
                page.locator(f"select[name={name}]").select_option(str(value))
            page.get_by_label("Deal number").fill(str(state.deal))
        with self.change():
            self.button("Deal").click()
        expect(page.locator("#deal-dialog")).to_be_hidden()

    def point(self, place):
        """The screen's point in the top left corner of a place, which no other card covers."""
        table = self.page.evaluate("scrollTo(0, 0), byId('table').getBoundingClientRect().toJSON()")
        x, y = place[0] + 13, place[1] + 7
        return table["x"] + x * table["width"] / 800, table["y"] + y * table["height"] / 720

    def play(self, state, action):
        scene = scene_of(state) or []
        moves = [m for m in scene if isinstance(m, Move) and m.action in state.legal]
        move = next((move for move in moves if move.action == action), None)
        with self.change():
            if move is None:
                self.button(with_symbols(state.describe(action))).click()
                return
            if self.touch:
                self.page.evaluate("lastClick = -Infinity")  # a test taps faster than a person
            self.press(*self.point(move.source))
            if len({other.action for other in moves if other.source == move.source}) > 1:
                self.press(*self.point(move.target))
            elif self.touch and self.page.locator(".raised").count():
                self.press(*self.point(move.source))

    def play_through(self, end):
        for number, action in enumerate(end.actions):
            self.play(end.before(number), action)


def moves_of(state):
    return [with_symbols(move) for move in state.moves()]


def won_game(game, **rules):
    for deal in range(10_000):
        state = State.new(game, deal=deal, **rules)
        if load_game(game).pruning is None:
            state = random_game(game, deal)
        else:
            for action in solve(game, state=state, budget=100_000).actions:
                state = state.after(action)
        if state.won:
            return state
    raise AssertionError(f"no game of {game} was won")
