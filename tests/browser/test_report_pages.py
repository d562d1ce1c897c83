"""The pages of `compare` and `benchmark`, in a real browser."""

from solitaire_agents import benchmark, compare, evaluate, to_html

BOXES = "all => all.map((one) => one.getBoundingClientRect().toJSON())"


def opened(result, new_page, folder):
    (folder / "report.html").write_text(to_html(result), encoding="utf-8")
    return new_page((folder / "report.html").as_uri())


def test_a_benchmark_begins_with_its_score_and_has_its_chart_at_full_size(new_page, tmp_path):
    result = benchmark(["greedy", "ppo"], 5, games=["pyramid", "golf"])
    page = opened(result, new_page, tmp_path)
    assert page.get_by_text(result.columns()["score"][1]).bounding_box()["y"] < 300
    assert page.locator("img").evaluate("image => image.width / image.naturalWidth") >= 1


def test_long_names_leave_the_figures_in_view(new_page, tmp_path):
    agents = {"a" * 60: "greedy", "b" * 60: "ppo"}
    comparison = compare(agents, 5, game="golf", ceiling=False)
    report = evaluate(agents, "golf", 5, baseline="a" * 60, ceiling=False)
    for result in (comparison, report):
        page = opened(result, new_page, tmp_path)
        [body] = page.locator("body").evaluate_all(BOXES)
        assert max(box["right"] for box in page.locator("td").evaluate_all(BOXES)) <= body["right"]
