"""The package's shape: what is public, and what shared code may know."""

import ast
import inspect
import re
from dataclasses import replace

import numpy as np
import pytest

import solitaire_agents
import solitaire_env
from helpers import ROOT
from solitaire_env import load_game
from solitaire_env.authoring import Statistic
from solitaire_env.games import SHIPPED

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
        if not {"games", "games.py", "cli", "rule.py"} & {*path.parts}:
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
