"""The page of a review, in a real browser."""

import re

import numpy as np
import pytest
from player import Player
from playwright.sync_api import expect

from gestures import first_moves
from helpers import random_game
from solitaire_agents import Replay, evaluate
from solitaire_agents.ui.review import review
from solitaire_agents.ui.words import with_symbols

GOLD = "rgb(255, 212, 71)"
BLUE = "rgb(127, 216, 255)"


@pytest.fixture(scope="module")
def reviewed():
    return review(evaluate("greedy", "golf", [3], ceiling=False).state("greedy", 0))


@pytest.fixture
def url(reviewed, tmp_path):
    Replay(reviewed).save(tmp_path / "review.html")
    return (tmp_path / "review.html").as_uri()


@pytest.mark.parametrize("size", [(1280, 800), (1024, 768), (375, 667)])
def test_mistakes_swings_and_hindsight_lead_to_their_moves(new_page, reviewed, url, size):
    page = new_page(url, size=size)
    worst, second, *_ = reviewed.mistakes()
    swung = reviewed.greatest_swings()[0]
    expect(page.locator("#marks button")).to_have_count(len(reviewed.mistakes()))
    expect(page.locator("#totals")).to_have_text(reviewed.totals())
    for button, move, words in [
        (
            f"[title^='Mistake at move {worst['move']}:']",
            worst["move"],
            f"{100 * worst['loss']:.1f}",
        ),
        ("#mistakes button >> nth=1", second["move"], f"gives away {100 * second['loss']:.1f}"),
        ("#swings button >> nth=0", swung["move"], f"{abs(100 * swung['swing']):.1f}"),
        ("#last-chance", reviewed.hindsight.last_chance + 1, ""),
        ("#moves button >> nth=20", 21, ""),
    ]:
        page.locator(button).click()
        expect(page.get_by_role("status")).to_contain_text(f"Move {move} of")
        expect(page.locator("#verdict")).to_contain_text(words)
        expect(page.locator("#stage")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_gold_is_the_move_that_was_played_and_nothing_hides_a_card(new_page, reviewed, url):
    page, worst = new_page(url, phone=True, motion="reduce"), reviewed.mistakes()[0]
    page.locator("#mistakes button").first.click()
    expect(page.locator("#opinion .chosen")).to_contain_text(f"{worst['chance']:.1%}")
    expect(page.locator("#opinion .better")).to_contain_text(with_symbols(worst["best_text"]))
    played = page.locator(".piece.picked:not(.better)")
    better = page.locator(".piece.better:not(.picked, .lit)")
    expect(played).to_have_css("box-shadow", re.compile(re.escape(GOLD)))
    expect(page.locator("#verdict .played")).to_have_css("background-color", GOLD)
    expect(page.locator("#opinion .chosen")).to_have_css("border-color", GOLD)
    expect(better).to_have_css("outline-color", BLUE)
    expect(page.locator("#verdict .better")).to_have_css("background-color", BLUE)
    tags = "all => all.map((piece) => getComputedStyle(piece, '::after').content)"
    assert {*page.locator(".piece").evaluate_all(tags)} == {"none"}
    page.keyboard.press("End")
    expect(page.locator(".better")).to_have_count(0)


def test_the_cards_that_a_mistake_shows_come_before_the_better_move(new_page, tmp_path):
    reviewed = review(random_game("golf", 3), "value")
    Replay(reviewed).save(tmp_path / "review.html")
    mistake = next(row for row in reviewed.mistakes() if reviewed.shown_by(row["move"]))
    page = new_page((tmp_path / "review.html").as_uri())
    page.locator(f"[title^='Mistake at move {mistake['move']}:']").click()
    played, better = page.locator("#verdict").text_content().split("Better: ")
    assert f"It shows {with_symbols(reviewed.shown_by(mistake['move']))}. Swing:" in played
    assert better == f"{with_symbols(mistake['best_text'])}, at {mistake['best_chance']:.1%}."


def test_each_dot_gets_its_own_taps(new_page, tmp_path):
    """A long game with a mistake at most moves, so that the dots crowd each other."""
    reviewed = review(first_moves("vegas", 3, 999), "value")
    for index, played in enumerate(reviewed.state.actions[:24]):
        chances = reviewed.chances[index]
        chances[~np.isnan(chances)] = 0.4
        chances[played] = 0.3
    Replay(reviewed).save(tmp_path / "review.html")
    page = new_page((tmp_path / "review.html").as_uri(), phone=True)
    player = Player(page, touch=True, playing=False)
    dots = page.locator("#marks button").all()
    assert len(dots) > 12
    for dot in dots:
        dot.scroll_into_view_if_needed()
        box = dot.bounding_box()
        player.press(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        move = re.search(r"move (\d+)", dot.get_attribute("title"))[1]
        expect(player.status).to_contain_text(f"Move {move} of", timeout=10_000)
