"""The docs say what the code does."""

import re
import shlex
from importlib.util import find_spec

import pytest
from typer.main import get_command

from field_tables import page_with_tables
from helpers import ROOT, every_game
from solitaire_agents.cli import app

PAGES = [ROOT / "README.md", ROOT / "seeds/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_with("python")
def test_python_blocks_run(page):
    code = "\n".join(blocks(page, "python"))
    if "sb3" in code and not find_spec("sb3_contrib"):
        pytest.skip("needs the train extra")
    exec(compile(code, str(page), "exec"), {})


@pages_with("sh")
def test_commands_use_real_options(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("solitaire-rl "):
            _, name, *args = shlex.split(line, comments=True)
            assert get_command(app).commands[name].make_context(name, args).params


@every_game
def test_field_tables_match_the_code(game):
    assert (ROOT / f"docs/{game}.md").read_text() == page_with_tables(game)


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [h.lower().replace(" ", "-") for h in headings], (page, anchor)
