"""Games that are defined in a notebook, or edited beside one, in a real kernel."""

import pytest

from helpers import ROOT, python

SOURCE = (ROOT / "examples/golf_with_wrap.py").read_text("utf-8").partition("\nif __name__")[0]
WRAPS = "(rank(card) - rank(top)) % 13 in (1, 12)"

START = """
import warnings
from solitaire_env import State, load_game
from solitaire_env.piles import PlainGame

def legal(name):
    "The number of opening moves, by the compiled rules and by the plain ones."
    state = State.new(name, deal=38)
    assert state.legal == PlainGame(load_game(name), 38).legal
    assert "Score: 0 of" in str(state)
    return len(state.legal)
"""


def source(name, fits=WRAPS, columns=7):
    text = SOURCE.replace("golf-with-wrap", name).replace("GolfWithWrap", name).replace(WRAPS, fits)
    return text.replace('"column", 7', f'"column", {columns}').replace("35", str(5 * columns))


def run_cells(folder, *cells):
    """The text that each cell printed, on either stream."""
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [START, *cells])])
    nbclient.execute(notebook, cwd=folder)
    return ["".join(each.get("text", "") for each in cell.outputs) for cell in notebook.cells[1:]]


def edit(file, text):
    """A cell that writes a file, with a later time than it had."""
    return f"""
import os, pathlib
file = pathlib.Path({file!r})
then = file.stat().st_mtime + 2
file.write_text({text!r})
os.utime(file, (then, then))
"""


def test_two_games_of_one_script_each_keep_their_rules():
    checks = "print(legal('first'), legal('second'), load_game('first').actions)"
    script = [START, source("first", "True"), source("second", "False", columns=5), checks]
    assert python("-c", "\n".join(script)).stdout == "8 1 8\n"


def test_a_game_from_scratch_is_refused_once_another_has_reused_its_names():
    first = (ROOT / "tests/support/own_game/high_or_low/game.py").read_text("utf-8")
    first += "from solitaire_env import register\nregister('high-or-low', 'a/B-v0', __name__)"
    second = first.replace("high-or-low", "longer").replace('"high"], 5', '"high"], 6')
    script = [
        START,
        first,
        second,
        "print(load_game('longer').longest)",
        "load_game('high-or-low')",
    ]
    done = python("-c", "\n".join(script).replace("a/B-v0", "a/A-v0", 1), check=False)
    assert done.stdout == "6\n"
    assert "which 'high-or-low' was made from: run its cell again" in done.stderr


def test_a_name_never_plays_a_game_of_another_name():
    copied = source("first", "False").replace(
        'register("first", "examples/first', 'register("b", "b'
    )
    script = [START, source("first", "True"), copied, "print(legal('first'))", "legal('b')"]
    done = python("-c", "\n".join(script), check=False)
    assert done.stdout == "8\n"
    assert "'b' is registered, but its game is named 'first'" in done.stderr


@pytest.mark.slow
def test_workers_play_each_game_of_a_script(tmp_path):
    checks = """
from solitaire_agents.utils.workers import Workers
if __name__ == "__main__":
    print(Workers(2).map(lambda _, names, __: legal(names[0]), ["first", "second"], 1, id))
"""
    script = [START, source("first", "True"), source("second", "False", columns=5), checks]
    (tmp_path / "script.py").write_text("\n".join(script), "utf-8")
    done = python("script.py", cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("[8, 1]\n", "")


@pytest.mark.slow
def test_games_in_cells(tmp_path):
    entry = "\nfrom solitaire_agents.games import Entry, entry_of\nENTRY = Entry(quick_solves={})\n"
    with_jobs = """
from solitaire_agents import evaluate
print(evaluate("greedy", "golf", 20, jobs=2, ceiling=False).results[0].games)
try:
    evaluate("random", "first", 20, jobs=2, ceiling=False)
except ValueError as error:
    print(error)
"""
    *_, both, _, again, jobs = run_cells(
        tmp_path,
        entry.format(1) + source("first", "True"),
        entry.format(2) + source("second", "False", columns=5),
        "print(legal('first'), legal('second'), entry_of('first').quick_solves)",
        entry.format(3) + source("first", "False"),
        "print(legal('first'), legal('second'), entry_of('first').quick_solves)",
        with_jobs,
    )
    assert (both, again) == ("8 1 1\n", "1 1 3\n")
    assert jobs.startswith("20\n")
    assert "move it into a .py file" in jobs
    assert "\x1b" not in jobs  # a progress bar's


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["2", "2 --full"])
def test_autoreload_brings_the_new_rules(tmp_path, extension):
    helper = "def allowed():\n    return {}\n"
    uses_helper = (
        "from helper import allowed\n" + source("other", "allowed()").partition('"""\n')[2]
    )
    (tmp_path / "mine.py").write_text(source("mine", "True"), "utf-8")
    (tmp_path / "other.py").write_text(uses_helper, "utf-8")
    (tmp_path / "helper.py").write_text(helper.format(True), "utf-8")
    check = "print(legal('mine'), legal('other'))"
    outputs = run_cells(
        tmp_path,
        f"%load_ext autoreload\n%autoreload {extension}",
        "import mine, other",
        uses_helper.replace("other", "in-cell"),
        check + "\nkept = load_game('other')",
        edit("mine.py", source("mine", "False")),
        check + "\nassert load_game('other') is kept",
        edit("helper.py", helper.format(False)),
        check,
        "game = load_game('in-cell')",
    )
    assert [outputs[cell] for cell in (3, 5, 7)] == ["8 8\n", "1 8\n", "1 1\n"]
    assert "changed after the game 'in-cell' was built" in outputs[8]
