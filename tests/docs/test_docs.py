"""The docs agree with the code: their generated parts, their paths, and their fragments of it."""

import re

import pytest
from field_tables import page_with_tables
from manual import DOCS, PAGES, READMES, code_in
from reference_pages import page_with_entries

import solitaire_agents
import solitaire_env
from helpers import ALL_GAMES, ROOT, needs_torch
from solitaire_agents import games
from solitaire_env import authoring, piles

FOR_AUTHORS = ("authoring", "games", "piles", "testing")


@pytest.mark.parametrize("game", ALL_GAMES)
def test_field_tables_match_the_code(game):
    page = (DOCS / f"games/{game}.md").read_text("utf-8")
    assert page == page_with_tables(game), "run tests/docs/regenerate.py"


@needs_torch
@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("api", {*dir(solitaire_env), *dir(solitaire_agents)} - {"__version__", *FOR_AUTHORS}),
        ("authoring", {*authoring.__all__, *games.__all__}),
    ],
)
def test_each_page_of_the_reference_has_its_names_and_no_others(page, names):
    text = (DOCS / f"reference/{page}.md").read_text("utf-8")
    assert [name for name in names if not re.search(rf"[.`]{name}\b", text)] == []
    assert {*re.findall(r"^### `(\w+)`$", text, re.MULTILINE)} <= names | {"PileGame", "PlainGame"}
    assert text == page_with_entries(page), "run tests/docs/regenerate.py"


def test_the_reference_lists_an_inherited_member_once():
    text = "".join(page.read_text("utf-8") for page in DOCS.glob("reference/*.md"))
    assert [text.count(f"**`.{member}(") for member in ("act", "assess", "rates")] == [1, 1, 1]


def test_the_readmes_links_lead_somewhere():
    """`make docs` checks those of the site."""
    for page in READMES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / path
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [each.lower().replace(" ", "-") for each in headings], (page, path)


def test_the_citation_and_the_changelog_name_this_version():
    assert f"\nversion: {solitaire_env.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {solitaire_env.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def missing(paths, pattern):
    """What matches the pattern in these files, and is not a path in the repository."""
    named = {
        (path, name) for path in paths for name in re.findall(pattern, path.read_text("utf-8"))
    }
    assert named
    return [(path.name, name) for path, name in named if not (ROOT / name).exists()]


def test_the_files_that_the_docs_name_exist():
    folders = "agents|benchmarks|examples|seeds|solitaire_env|tests"
    assert missing(PAGES, rf"(?<=[` ])(?:{folders})/[\w/.-]*[\w/]") == []


def test_the_pages_that_the_code_names_exist():
    folders = ("agents", "benchmarks", "examples", "solitaire_env")
    paths = [path for each in folders for path in (ROOT / each).rglob("*")]
    sources = [path for path in paths if path.suffix in (".py", ".ipynb")]
    assert missing(sources, r"\bdocs/[\w/-]+\.\w+") == []


def test_the_guide_has_tripeaks_in_full():
    source = (ROOT / "solitaire_env/games/tripeaks.py").read_text("utf-8")
    assert source.partition("\n\n")[2] in code_in(DOCS / "guides/adding-a-game.md", "python")


def test_the_game_from_scratch_is_cut_from_golf():
    source = "".join(path.read_text() for path in ROOT.glob("solitaire_env/games/golf/*.py"))
    lines = "".join(code_in(DOCS / "guides/game-from-scratch.md", "py")).splitlines()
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
    for block in code_in(DOCS / "guides/adding-a-game.md", "py"):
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
