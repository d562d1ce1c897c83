"""The tutorial notebook runs, and shows what it says it does."""

import pytest

from helpers import ROOT, needs_torch


@pytest.mark.slow
@needs_torch
def test_the_tutorial(tmp_path):
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.read(ROOT / "examples/tutorial.ipynb", as_version=4)
    check = "assert report.results[0].over_baseline_ci[0] > 0, str(report)"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "execute_result"]
    assert ["image/svg+xml" in data for data in shown] == [True] * 3 + [False] * 3
    report, rows, replay = (data["text/html"] for data in shown[3:])
    assert all("<table" in table and "mine" in table for table in (report, rows))
    assert replay.startswith("<iframe")
    assert not list(tmp_path.iterdir())
