"""The docs' examples run.

A page's `python` and `sh` blocks run from top to bottom in one folder, so a command can read what
an earlier block wrote. `make test` shrinks the Python and leaves out the slow commands.
`make test-slow` runs the Python as it is written, and those commands too. Commands are always
shrunk. A `py` block is a fragment, and is not run.
"""

import ast
import doctest
import inspect
import math
import re
import shlex
import shutil
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from manual import DOCS, PAGES, blocks, code_in
from typer.main import get_command

import solitaire_agents
import solitaire_env
from helpers import ROOT, needs_torch, python
from solitaire_agents.cli import app

# These need a cluster, a server, a person or Minari, so they are only parsed here.
# tests/ecosystem, tests/browser and the commands' own tests run their like.
NOT_RUN = re.compile(r"--ray|--chat|--web|--window|^record")
# These train, read what was trained, or take more than a moment for another reason.
SLOW = re.compile(r"^(demo|train(?!.*--show-config)|benchmark|--load)|runs/|study/|\.gif|--judge")
NEEDS_TORCH = re.compile(r"sb3|torch|\btrain\b|--plot")

# For the commands that match, options to add. The last value of an option is the one that counts.
SHRINK = {
    r"\b(train|demo) ": "--steps 2000",
    r"\btrain (?!.*--set validations)": "--set validations=1",
    r"\btrain (?!.*--set validation_deals)": "--set validation_deals=10",
    r"\btrain (?!.*--seeds)": "--eval-deals 4",
    r"--seeds": "--seeds 1-2 --jobs 1",
    r"\b(evaluate|compare|benchmark) (?!.*--deals-file)": "--deals 4",
    r"\{game\}": "--games pyramid",
    r"\bsolve ": "--budget 10000",
    r"\bsolve .*--deals ": "--deals 30-34",  # Scorpion's deal 33 can be won
    r"\bwatch ": "--fps 50",
}


def commands(script):
    """The arguments of each `solitaire-rl`, as text. A loop over games takes only its first."""
    script = script.replace("\\\n", "")
    lines = re.findall(r"^ *solitaire-rl (.*?)(?: +#.*)?$", script, re.MULTILINE)
    for name, values in re.findall(r"for (\w+) in (.*); do", script):
        values = values.split()[: 1 if name == "game" else None]
        filled = [line.replace(f"${name}", value) for line in lines for value in values]
        lines = list(dict.fromkeys(filled))
    return lines


def commands_of(page):
    return [line for script in code_in(page, "sh") for line in commands(script)]


def runnable_commands_of(page):
    return [line for line in commands_of(page) if not NOT_RUN.search(line)]


def run_command(line, cli):
    line, _, output = line.partition(" > ")
    added = [options for pattern, options in SHRINK.items() if re.search(pattern, line)]
    arguments = shlex.split(" ".join([line, *added]))
    if "--load" in arguments:  # in its own process, since it registers a game for good
        shutil.copytree(ROOT / "examples", "examples", dirs_exist_ok=True)
        printed = python("-m", "solitaire_agents.cli", *arguments, input="").stdout
    else:
        printed = cli("", *arguments).out
    if output:
        Path(output).write_text(printed, "utf-8")


def shrunk(code):
    code = re.sub(r"(\.learn\(|\bsteps=)[\d_]+", r"\g<1>256", code)
    return re.sub(r"deals=\d{3,}", "deals=20", code)


def run_page(page, cli, *, slow):
    lines = [line for line in runnable_commands_of(page) if slow or not SLOW.search(line)]
    everything = "\n".join([*code_in(page, "python"), *lines])
    if NEEDS_TORCH.search(everything) and not find_spec("sb3_contrib"):
        pytest.skip("needs the train extra")
    names = {}
    for language, code in blocks(page):
        if language == "python":
            with redirect_stdout(StringIO()):  # or it would count as the next command's output
                exec(compile(code if slow else shrunk(code), str(page), "exec"), names)
        elif language == "sh":
            for line in filter(lines.__contains__, commands(code)):
                run_command(line, cli)


def pages_where(holds):
    pages = [page for page in PAGES if holds(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_where(lambda page: code_in(page, "python") or runnable_commands_of(page))
def test_a_page_runs(page, cli):
    run_page(page, cli, slow=False)


@pytest.mark.slow
@pages_where(lambda page: any(map(SLOW.search, runnable_commands_of(page))))
def test_a_page_runs_with_its_slow_commands(page, cli):
    run_page(page, cli, slow=True)


def test_every_command_has_real_options():
    by_name = get_command(app).commands
    lines = [line for page in PAGES for line in commands_of(page)]
    assert len(lines) > 50
    for line in lines:
        name, *arguments = shlex.split(re.sub(r"--load \S+| > .*", "", line))
        by_name[name].make_context(name, arguments)


@needs_torch
@pytest.mark.slow
def test_the_quick_start_learns_what_it_says(capsys):
    page = DOCS / "quick-start.md"
    exec("\n".join(code_in(page, "python")), {})
    win_rate = re.compile(r"^mine +([\d.]+)%", re.MULTILINE)
    said = float(win_rate.search(page.read_text("utf-8"))[1])
    won = float(win_rate.search(capsys.readouterr().out)[1])
    assert won == pytest.approx(said, abs=8)  # another processor trains another network


@needs_torch
def test_the_quick_start_counts_the_updates_of_the_default_ppo():
    from sb3_contrib import MaskablePPO

    n_steps = inspect.signature(MaskablePPO).parameters["n_steps"].default
    assert f"`n_steps` is {n_steps:,}" in (DOCS / "quick-start.md").read_text("utf-8")
    assert math.ceil(30_000 / (8 * n_steps)) == 2


@needs_torch
@pytest.mark.parametrize("package", [solitaire_env, solitaire_agents])
def test_the_examples_in_docstrings_run(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {n: getattr(p, n) for p in (solitaire_env, solitaire_agents) for n in p.__all__}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    folder = Path(package.__file__).parent
    for path in folder.rglob("*.py"):
        source = path.read_text("utf-8")
        if ">>>" not in source:
            continue
        module = ".".join(path.relative_to(folder.parent).with_suffix("").parts)
        own = vars(import_module(module.removesuffix(".__init__")))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                text = ast.get_docstring(node) or ""
                scope = {"np": np, "gym": gym, **own, **names}
                parser = doctest.DocTestParser()
                runner.run(parser.get_doctest(text, scope, node.name, str(path), 0))
    assert (runner.failures, runner.tries > 10) == (0, True)
