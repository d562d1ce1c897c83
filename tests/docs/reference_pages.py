"""The pages of the Python API, from the docstrings.

A heading such as "### `State`" names an entry, and all up to the next heading is written here.
"""

import ast
import inspect
import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

from manual import DOCS

# For each page, the modules that its names are imported from.
PAGES = {
    "api": ("solitaire_env", "solitaire_agents"),
    "authoring": ("solitaire_env.authoring", "solitaire_agents.games", "solitaire_env.piles"),
}
WITHOUT_MEMBERS = ("Lookahead", "Sampler", "Model", "ActionScoringPolicy")
HEADING = r"^### `([\w.]+)`\n"


def text_of(page):
    return (DOCS / f"reference/{page}.md").read_text("utf-8")


@cache
def parsed(module):
    return ast.parse(Path(find_spec(module).origin).read_text("utf-8"))


def find(name, page):
    """The object that a heading names, such as `State` or `sb3.make_vec_env`."""
    first, *rest = name.split(".")
    home = next(module for module in map(import_module, PAGES[page]) if first in dir(module))
    found = getattr(home, first)
    for part in rest:
        found = getattr(found, part)
    return getattr(found, "py_func", found)  # a compiled function's source


def node_of(found):
    if inspect.ismodule(found):
        return parsed(found.__name__)
    named = [n for n in parsed(found.__module__).body if getattr(n, "name", "") == found.__name__]
    return named[-1]  # any before it are overloads


def documented_in(node):
    """The public members that a class or a module defines itself, by name."""
    members = [each for each in node.body if isinstance(each, ast.FunctionDef | ast.ClassDef)]
    public = [each for each in members if not each.name.startswith("_")]
    return {each.name: each for each in public if ast.get_docstring(each)}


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


def link_to(name, page):
    """A link from this page to the entry of a name. It is empty if the name has none."""
    for other in PAGES:
        if name in re.findall(HEADING, text_of(other), re.MULTILINE):
            file = "" if other == page else f"{other}.md"
            return f"[`{name}`]({file}#{name.lower()})"
    return ""


def members_and_base(found, page):
    """The members to list by name, and a link to the nearest base that has an entry.

    The members of a base that has no entry of its own are listed as the class's own.
    """
    members = documented_in(node_of(found))
    for base in getattr(found, "__mro__", ())[1:]:
        if base.__module__.startswith("solitaire_"):
            if link := link_to(base.__name__, page):
                return members, link
            members = documented_in(node_of(base)) | members
    return members, ""


def entry(name, page, listed_under):
    """`listed_under` has the entry of each member that the page has listed so far."""
    found = find(name, page)
    node = node_of(found)
    parts = [markdown(ast.get_docstring(node))]
    if not inspect.ismodule(found) and "(" in signature(node):
        parts.insert(0, f"`{signature(node)}`")
    if isinstance(node, ast.FunctionDef):
        return "\n\n".join(parts)

    members, base = members_and_base(found, page)
    if base:
        parts.append(f"It has the members of {base}.")
    if name.endswith(WITHOUT_MEMBERS):
        return "\n\n".join(parts)
    shared = {}
    for member in members.values():
        owner = listed_under.setdefault(member, name)
        if owner == name:
            parts.append(f"**`.{signature(member)}`** {markdown(ast.get_docstring(member))}")
        else:
            shared.setdefault(owner, []).append(f"`.{member.name}`")
    for owner, names in shared.items():
        parts.append(f"As in {link_to(owner, page)}: {', '.join(names)}.")
    return "\n\n".join(parts)


def page_with_entries(page):
    listed_under = {}

    def written(heading):
        return f"### `{heading[1]}`\n\n{entry(heading[1], page, listed_under)}\n\n"

    entries = re.compile(rf"{HEADING}.*?(?=^##+ |\Z)", re.MULTILINE | re.DOTALL)
    return entries.sub(written, text_of(page))[:-1]
