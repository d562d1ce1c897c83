"""The page of a review, in a real browser."""

import pytest
from playwright.sync_api import expect

from solitaire_agents import Replay, evaluate
from solitaire_agents.ui.replay import with_symbols
from solitaire_agents.ui.review import review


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


def test_the_table_tells_the_move_that_was_played_from_the_better_one(new_page, reviewed, url):
    page, worst = new_page(url), reviewed.mistakes()[0]
    page.locator("#mistakes button").first.click()
    expect(page.locator("#verdict")).to_contain_text(f"Better: {with_symbols(worst['best_text'])}")
    expect(page.locator("#opinion .chosen")).to_contain_text(f"{worst['chance']:.1%}")
    expect(page.locator(".mistaken[data-tag=played]:not(.picked)")).to_have_count(1)
    expect(page.locator(".picked[data-tag=better]:not(.mistaken)")).to_have_count(1)
    page.keyboard.press("End")
    expect(page.locator(".mistaken, [data-tag]")).to_have_count(0)
