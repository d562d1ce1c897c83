"""The docs say what the code does."""

import ast
import doctest
import re
import shlex
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from typer.main import get_command

import solitaire_agents
import solitaire_env
from field_tables import page_with_tables
from helpers import ALL_GAMES, ROOT, needs_torch
from reference_pages import page_with_entries
from solitaire_agents import games
from solitaire_agents.cli import app
from solitaire_env import authoring, piles

FOR_AUTHORS = ("authoring", "games", "piles", "testing")
PAGES = [ROOT / "README.md", ROOT / "seeds/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_with("python")
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    if re.search(r"sb3|torch|\btrain\(", code) and not find_spec("sb3_contrib"):
        pytest.skip("needs the train extra")
    exec(compile(code, str(page), "exec"), {})


@pages_with("sh")
def test_commands_use_real_options(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("solitaire-rl "):
            command = re.sub(r" --load \S+", "", line.partition(" > ")[0])
            _, name, *args = shlex.split(command, comments=True)
            assert get_command(app).commands[name].make_context(name, args).params


@pytest.mark.parametrize("game", ALL_GAMES)
def test_field_tables_match_the_code(game):
    assert (ROOT / f"docs/{game}.md").read_text("utf-8") == page_with_tables(game)


def test_the_readmes_links_lead_somewhere():
    """`make docs` checks those of the site."""
    for page in PAGES[:2]:
        for path in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / path).exists(), (page, path)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("api", {*dir(solitaire_env), *dir(solitaire_agents)} - {"__version__", *FOR_AUTHORS}),
        ("authoring", {*authoring.__all__, *games.__all__}),
    ],
)
def test_each_page_of_the_reference_has_its_names_and_no_others(page, names):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    assert [name for name in names if not re.search(rf"[.`]{name}\b", text)] == []
    assert {*re.findall(r"^### `(\w+)`$", text, re.MULTILINE)} <= names | {"PileGame", "PlainGame"}
    assert text == page_with_entries(page)


def test_the_walk_through_of_the_contract_is_cut_from_golf():
    source = "".join(path.read_text() for path in ROOT.glob("solitaire_env/games/golf/*.py"))
    text = (ROOT / "docs/adding-a-game.md").read_text("utf-8").partition("## The full contract")[2]
    lines = "".join(re.findall(r"```py\n(.*?)```", text, re.DOTALL)).splitlines()
    code = [line.partition("  #")[0].strip() for line in lines if "..." not in line]
    assert len(code) > 50
    assert [line for line in code if line not in source] == []


def test_the_kits_snippets_make_a_game_that_plays():
    game = piles.PileGame("snippets", "Snippets", "Remove pairs, and cards that are beaten.")
    names = {**vars(piles), "game": game, "same_rank": lambda a, b: piles.rank(a) == piles.rank(b)}
    names |= {
        "COLUMNS": game.piles("column", 4, cards=1),
        "DISCARD": game.pile("out", discard=True),
    }
    for block in blocks(ROOT / "docs/adding-a-game.md", "py"):
        if block.startswith(("def remove_both", "def lies_on_another")):
            exec(block, names)
    columns = names["COLUMNS"]
    game.move(columns, columns, fits=lambda _, top: top == 52, rules=names["lies_on_another"])
    game.turn(columns)
    built = game.build(score=lambda table: piles.height(table, names["DISCARD"]), wins_at=48)
    plain = piles.PlainGame(built, deal=0)
    while plain.legal:
        plain.play(plain.legal[0])
    assert plain.score > 20


@needs_torch
@pytest.mark.parametrize("package", [solitaire_env, solitaire_agents])
def test_the_examples_in_docstrings_run(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {n: getattr(p, n) for p in (solitaire_env, solitaire_agents) for n in p.__all__}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for path in Path(package.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and (
                text := ast.get_docstring(node)
            ):
                module = ".".join(path.relative_to(Path(package.__file__).parents[1]).parts)
                own = vars(import_module(module.removesuffix(".py").removesuffix(".__init__")))
                scope = {"np": np, "gym": gym, **own, **names}
                runner.run(
                    doctest.DocTestParser().get_doctest(text, scope, node.name, str(path), 0)
                )
    assert (runner.failures, runner.tries > 10) == (0, True)
