"""The pages of the docs, and the blocks of code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
READMES = [ROOT / "README.md", ROOT / "seeds/README.md"]
PAGES = [*READMES, *sorted(DOCS.rglob("*.md"))]


def blocks(page):
    """The language and the code of each fenced block, in order."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def code_in(page, language):
    return [code for each, code in blocks(page) if each == language]
