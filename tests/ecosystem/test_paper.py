"""The docs' way from a reader's own agents to ONNX, a LaTeX table, and rliable's figures."""

import re
from pathlib import Path

import matplotlib
import pytest

from helpers import ROOT


def run_page(name, languages):
    text = (ROOT / "docs/guides" / name).read_text("utf-8")
    names = {}
    for code in re.findall(rf"^```(?:{languages})\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        exec(code, names)
    return names


def test_the_guide_leads_to_a_table_and_to_figures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = run_page("own-algorithm.md", "python|py")

    assert re.search(r"^exported +tokens +1,000,000", capsys.readouterr().out, re.MULTILINE)
    assert r"95\% intervals}" in names["latex"]
    assert not re.search(r"(?<!\\)[%#$_]", names["latex"])
    assert names["result"].columns()["score"][0] in names["latex"]
    scores = [score.score for score in names["curve"].results]
    assert names["means"]["mine"].tolist() == pytest.approx(scores)
    assert names["profiles"]["greedy"][0] == (names["scores"]["greedy"] > 0).mean()
    for figure in ("profile.pdf", "curve.pdf"):
        assert Path(figure).read_bytes().startswith(b"%PDF")


def test_a_comparisons_caption_is_escaped(monkeypatch, capsys):
    title = property(lambda comparison: "50% of my_game & #2")
    monkeypatch.setattr("solitaire_agents.Comparison.title", title)
    run_page("comparing.md", "python")
    assert r"\caption{50\% of my\_game \& \#2;" in capsys.readouterr().out
