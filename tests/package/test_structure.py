"""The package's shape: what is public, and what shared code may know."""

import ast
import inspect
import re
from dataclasses import replace
from importlib import import_module
from pkgutil import resolve_name
from typing import get_origin

import numpy as np
import pytest

import solitaire_agents
import solitaire_env
from helpers import ROOT, needs_torch, python
from solitaire_agents import games
from solitaire_env import authoring, load_game, piles
from solitaire_env.authoring import Statistic
from solitaire_env.games import SHIPPED
from solitaire_env.utils.migrations import FINDER

SOURCE = [*ROOT.glob("solitaire_env/**/*.py"), *ROOT.glob("agents/solitaire_agents/**/*.py")]


def words_in_code(path):
    """The names and the strings of a file, without its docstrings and comments."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        for field in ("id", "attr", "arg", "value"):
            if isinstance(word := getattr(node, field, None), str):
                yield word


def test_shared_code_names_no_game():
    """Help texts and examples may. The commands' demo is Pyramid's by definition."""
    for path in SOURCE:
        if not {"games", "cli", "rule.py"} & {*path.parts}:
            assert not {*SHIPPED} & {*words_in_code(path)}, path


@pytest.mark.parametrize("package", [solitaire_env, solitaire_agents])
def test_public_classes_and_functions_have_docstrings(package):
    public = {name: getattr(package, name) for name in package.__all__}
    callables = {n: v for n, v in public.items() if inspect.isclass(v) or inspect.isfunction(v)}
    ours = {n: v for n, v in callables.items() if v.__module__.startswith("solitaire")}
    assert len(ours) > 20
    assert [n for n, v in ours.items() if (v.__doc__ or f"{n}(").startswith(f"{n}(")] == []


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"actions": 100}, "actions must be from 1 to 63"),
        ({"longest": 201}, "longest must be from 1 to 200"),
        ({"final_mask": 1 << 53}, "final_mask"),
        ({"position": np.dtype([("cards", object)])}, "record type of plain numbers"),
        ({"position": np.dtype([("cards", np.uint8, 5000)])}, "bytes of a position"),
        ({"keywords": {"seed": (1, 2)}}, "'seed' cannot be the name"),
        ({"keywords": {"suits": (1, "1")}}, "different words or integers"),
        ({"keywords": {"a": (*range(20),), "b": (*range(20),)}}, "combinations"),
        ({"statistics": {"rate": Statistic("", 53, "a", "b")}}, "the action of rate"),
        ({"encodings": {}}, "at least one Encoding"),
        ({"rules": re}, "rules.start must be a compiled function"),
        ({"hidden": None}, "must say which cards are `hidden`"),
    ],
)
def test_a_game_past_a_limit_is_refused_by_name(changes, cause):
    with pytest.raises(ValueError, match=f"the game 'scorpion' cannot be defined: .*{cause}"):
        replace(load_game("scorpion"), **changes)


def test_variants_number_every_combination_and_refuse_other_values():
    game = replace(load_game("scorpion"), keywords={"suits": (4, 2, 1), "Open": (False, True)})
    numbers = [game.variant(suits=s, Open=o).number for o in (False, True) for s in (4, 2, 1)]
    assert numbers == [0, 1, 2, 3, 4, 5]
    assert game.read_keyword(" OPEN", "true") == {"Open": True}
    assert str(game.variant(suits=np.int64(1))) == "suits=1"
    for wrong in (True, 1.0, "1", 3):
        with pytest.raises(ValueError, match="suits must be one of 4, 2, 1"):
            game.variant(suits=wrong)
    with pytest.raises(TypeError, match="unknown keyword 'draw'"):
        game.variant(draw=1)


PACKAGES = [ROOT / "solitaire_env", ROOT / "agents/solitaire_agents"]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_few_modules_lie_loose_and_an_init_only_exports(package):
    assert len([path for path in package.glob("*.py") if path.stem != "__init__"]) <= 5
    for path in package.rglob("__init__.py"):
        body = ast.parse(path.read_text("utf-8")).body
        defined = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        assert defined <= {"__getattr__", "__dir__"}, path


def test_every_folder_of_source_is_installed():
    listed = re.findall(r'^    "(solitaire_[\w.]+)",$', (ROOT / "pyproject.toml").read_text(), re.M)
    folders = {
        ".".join(path.parent.relative_to(package.parent).parts)
        for package in PACKAGES
        for path in package.rglob("*.py")
    }
    assert folders | {"solitaire_env.seeds"} == set(listed)


@pytest.mark.parametrize("package", [solitaire_env, solitaire_agents, authoring, piles, games])
def test_every_public_class_shows_its_source(package):
    public = [getattr(package, name) for name in package.__all__]
    classes = [each for each in public if inspect.isclass(each) and not get_origin(each)]
    assert classes
    for each in classes:
        assert f"class {each.__name__}" in inspect.getsource(each)


@pytest.mark.parametrize("package", [solitaire_env, solitaire_agents])
def test_a_package_has_no_name_that_it_merely_imports_somewhere(package):
    assert not any(hasattr(package, name) for name in ("RLock", "Path", "Array", "Tensor"))


def test_importing_plants_no_module():
    code = """
import sys, solitaire_agents
ours = {name: each for name, each in sys.modules.items() if name.startswith("solitaire_")}
print([name for name, each in ours.items() if not getattr(each, "__file__", None)])
"""
    assert python("-c", code).stdout.strip() == "[]"


@needs_torch
def test_every_name_that_stored_files_may_hold_has_a_home():
    for moved in FINDER.packages:
        for module in moved.modules:
            import_module(module)
        for path in moved.paths.values():
            assert resolve_name(path).__module__ == path.partition(":")[0]


@needs_torch
def test_a2c_imports_nothing_of_stable_baselines3():
    code = "import sys, solitaire_agents.training.a2c; print('stable_baselines3' in sys.modules)"
    assert python("-c", code).stdout.strip() == "False"
