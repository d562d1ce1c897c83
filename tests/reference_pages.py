"""The docs' reference, from the docstrings. Run this file to write it again.

A heading such as "### `State`" names an entry, and all up to the next heading is written here.
"""

import ast
import re
from functools import cache
from textwrap import dedent

from helpers import ROOT

PAGES = ("api", "authoring")
SOURCE = [*ROOT.glob("solitaire_env/**/*.py"), *ROOT.glob("agents/solitaire_agents/**/*.py")]
MODULES = {"saving": "saving.py", "bits": "kernels/bits.py", "cards": "cards.py"}
# The names that are defined more than once, and the file of the public one.
HOMES = {
    "evaluate": "evaluation/__init__.py",
    "compare": "evaluation/__init__.py",
    "benchmark": "evaluation/benchmark.py",
    "record": "datasets.py",
    "review": "reviewing.py",
    "train": "training/__init__.py",
    "solve": "solver/__init__.py",
    "Move": "scene.py",
    "picture": "render.py",
}
WITHOUT_MEMBERS = ("Lookahead", "Sampler", "Model", "ActionScoringPolicy")


@cache
def parsed(path):
    return ast.parse(path.read_text("utf-8"))


def is_public(node):
    return isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_")


def definitions(name):
    paths = [path for path in SOURCE if path.as_posix().endswith(HOMES.get(name, ""))]
    return [n for path in paths for n in parsed(path).body if is_public(n) and n.name == name]


def signature(node):
    """Without `self` and the types, which the text gives."""
    functions = [node] if isinstance(node, ast.FunctionDef) else node.body
    calls = [f for f in functions if f is node or getattr(f, "name", "") == "__init__"]
    decorators = {ast.unparse(each) for each in node.decorator_list}
    if not calls or decorators & {"property", "cached_property"}:
        return node.name
    arguments = ast.parse(ast.unparse(calls[0])).body[0].args
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg):
            each.annotation = None
    listed = re.sub(r"^(self|cls|typing)\b(, )?|, /$", "", ast.unparse(arguments))
    return f"{node.name}({listed})"


def markdown(docstring):
    """Google's sections become lists, and examples code."""
    text, *sections = re.split(r"\n+(Args|Attributes|Returns|Raises|Examples):\n", docstring)
    for title, section in zip(sections[::2], sections[1::2], strict=True):
        body = dedent(section).strip()
        if title == "Examples":
            text += "\n\n```pycon\n" + re.sub(r"```\w*", "", body).strip() + "\n```"
        elif title == "Returns":
            text += f"\n\n*Returns:* {body}"
        else:
            text += f"\n\n*{title}:*\n\n" + re.sub(r"(?m)^([*\w]+): ", r"- `\1`: ", body)
    return text


def members_of(node):
    """Its own, and those of the classes of ours that it derives from."""
    bases = [
        found for base in getattr(node, "bases", ()) for found in definitions(ast.unparse(base))
    ]
    inherited = {each.name: each for base in bases for each in members_of(base)}
    own = {each.name: each for each in node.body if is_public(each) and ast.get_docstring(each)}
    return list((inherited | own).values())


def entry(name):
    if name in MODULES:
        node = parsed(ROOT / "solitaire_env" / MODULES[name])
        parts = []
    else:
        [node] = definitions(name.removeprefix("sb3."))
        parts = [f"`{signature(node)}`"] if "(" in signature(node) else []
    parts.append(markdown(ast.get_docstring(node)))
    if not isinstance(node, ast.FunctionDef) and not name.endswith(WITHOUT_MEMBERS):
        for member in members_of(node):
            parts.append(f"**`.{signature(member)}`** {markdown(ast.get_docstring(member))}")
    return "\n\n".join(parts)


def page_with_entries(page):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    entries = re.compile(r"^### `([\w.]+)`\n.*?(?=^##+ |\Z)", re.MULTILINE | re.DOTALL)
    return entries.sub(lambda found: f"### `{found[1]}`\n\n{entry(found[1])}\n\n", text)[:-1]


if __name__ == "__main__":
    for page in PAGES:
        (ROOT / f"docs/{page}.md").write_text(page_with_entries(page), "utf-8")
