"""The hash by which compiled code is cached notices every edit."""

import runpy
import sysconfig
import threading
from collections import namedtuple
from enum import IntEnum
from types import ModuleType

import numpy as np
import pytest
from numba import njit, vectorize
from numba.extending import register_jitable

from helpers import python
from solitaire_env import load_game
from solitaire_env.authoring import bits, compiled, kernel
from solitaire_env.kernels import cache
from solitaire_env.kernels.cache import fingerprint


def using(value, source="def function(): return VALUE"):
    """The value is defined after the function, as a constant lower in a file is."""
    names = {"compiled": compiled}
    exec(source, names)
    names["VALUE"] = value
    return fingerprint(names["function"])


def module(**names):
    made = ModuleType("rules")
    vars(made).update(names)
    return made


def large(middle):
    array = np.zeros(5000)
    array[2500] = middle
    return array


@pytest.mark.parametrize(
    ("make", "source"),
    [
        (lambda n: (1, large(n)), "def function(): return VALUE"),
        (lambda n: np.zeros((n, 2 // n)), "def function(): return VALUE"),
        (lambda n: np.zeros(4, f"{' iu'[n]}1"), "def function(): return VALUE"),
        (lambda n: np.dtype([("x", f"i{n}")]), "def function(): return VALUE"),
        (lambda n: [np.int8, np.uint8][n - 1], "def function(): return VALUE"),
        (lambda n: namedtuple("At", "a b"[:: 3 - 2 * n])(0, 1), "def function(): return VALUE.a"),
        (lambda n: range(n), "def function(): return VALUE"),
        (lambda n: n, "def function(): return [VALUE for _ in range(2)]"),
        (lambda n: module(inner=module(LIMIT=n)), "def function(): return VALUE.inner.LIMIT"),
        (lambda n: compiled(lambda x=n: x), "def function(): return VALUE()"),
        (lambda n: n, "@compiled\ndef f(x): return f(x) + VALUE\ndef function(): return f(0)"),
    ],
)
def test_the_hash_follows_what_a_function_uses(make, source):
    assert using(make(1), source) == using(make(1), source) != using(make(2), source)


def enum(n):
    return IntEnum("Limit", {"MOST": n})


def test_the_hash_follows_enums_and_the_options_of_numbas_own_functions():
    for make in (enum, lambda n: enum(n).MOST, lambda n: njit(fastmath=n == 1)(lambda: 0)):
        assert using(make(1)) == using(make(1)) != using(make(2))


class Settings:
    limit = 1


def helper():
    """As it might be given an @overload."""


@pytest.mark.parametrize(
    "value",
    [threading.Lock(), Settings, helper, register_jitable(lambda: 0), vectorize(lambda x: x)],
)
def test_what_the_hash_cannot_see_gives_none(value):
    assert using(value) is None
    assert using(value, "@compiled\ndef f(): return VALUE\ndef function(): return f()") is None
    field = "def function(position): return position.VALUE"  # which is not that global
    assert using(value, field) == using(1, field) is not None


def test_each_function_of_a_cycle_follows_all_the_others():
    def hash_of_second(value):
        names = {"VALUE": value, "compiled": compiled}
        exec("@compiled\ndef first(): return second() + VALUE", names)
        exec("@compiled\ndef second(): return first()", names)
        fingerprint(names["first"].py_func)
        return fingerprint(names["second"].py_func)

    assert hash_of_second(1) != hash_of_second(2)


@pytest.mark.parametrize("game", ["klondike", "tripeaks"])
def test_all_of_a_shipped_games_code_can_be_cached(game):
    game = load_game(game)
    parts = [game.rules, game.hidden, game.afterstates, game.pruning, *game.encodings.values()]
    found = [getattr(part, name) for part in parts for name in dir(part)]
    functions = [each.py_func for each in found if hasattr(each, "py_func")]
    assert len(functions) > 10
    assert [each.__name__ for each in functions if fingerprint(each) is None] == []


EDITED = """
import enum, math, numba, numpy as np
from numba.extending import overload, overload_method
from solitaire_env.authoring import compiled, kernel

class Limit(enum.IntEnum):
    MOST = {0}
print(kernel(lambda: Limit.MOST.value)())
def own(): ...
overload(own)(lambda: lambda: {0})
overload(math.factorial)(lambda n: lambda n: {0})
overload_method(numba.types.Integer, "mine")(lambda n: lambda n: {0})
block = compiled(lambda: own())
kernels = [lambda: block(), lambda: math.factorial(3), lambda: (3).mine()]
print(*(kernel(each)() for each in kernels))
"""


def test_an_edited_enum_or_overload_is_compiled_again(tmp_path):
    for value in (1, 2):
        (script := tmp_path / "script.py").write_text(EDITED.format(value))
        printed = python(script, env={"NUMBA_CACHE_DIR": str(tmp_path)}).stdout
        assert printed.split() == [str(value)] * 4
    assert len(list(tmp_path.glob("*.nbc"))) == 2  # the enum's two kernels


def test_blocks_may_call_themselves_and_each_other():
    @compiled
    def is_even(n):
        return True if n == 0 else is_odd(n - 1)

    @compiled
    def is_odd(n):
        return False if n == 0 else is_even(n - 1)

    @compiled
    def factorial(n):
        return 1 if n == 0 else n * factorial(n - 1)

    assert kernel(lambda n: (is_even(n), factorial(n)))(4) == (True, 24)


RECURSIVE = """
import numpy as np
from solitaire_env.authoring import compiled, kernel

@{0}
def is_even(n):
    return True if n == 0 else is_odd(n - 1)

@{0}
def is_odd(n):
    return False if n == 0 else is_even(n - 1)

@{0}
def depth(n):
    return 0 if n == 0 else 1 + depth(np.int32(n - 1) if n % 2 else np.int64(n - 1))

@{0}
def narrowed(n):
    return 0 if n == 0 else 1 + narrowed(np.int8(n - 1))

print(kernel(lambda n: is_even(n))(4), is_odd(4))
print(kernel(lambda n: depth(n))(5), kernel(lambda n: narrowed(n))(5))
"""


@pytest.mark.parametrize("decorator", ["compiled", "kernel"])
def test_recursive_code_runs_in_a_second_process_too(tmp_path, decorator):
    (script := tmp_path / "script.py").write_text(RECURSIVE.format(decorator))
    for _ in range(2):
        printed = python(script, env={"NUMBA_CACHE_DIR": str(tmp_path)}).stdout
        assert printed.split() == ["True", "False", "5", "5"]


def test_a_building_block_can_be_given_a_size_that_must_be_constant():
    @compiled
    def room(size):
        return len(bits.scratch(size, np.uint8))

    @kernel
    def seven():
        return room(7)

    assert seven() == 7


def test_a_users_arithmetic_is_done_as_written():
    @compiled
    def rounded(x):
        return (x + 1e16) - 1e16

    @kernel
    def both(x):
        return rounded(x), (x + 1e16) - 1e16

    assert both(1.0) == (0.0, 0.0)


def test_free_threaded_python_has_a_cache_of_its_own(monkeypatch):
    def versions(free_threaded):
        monkeypatch.setitem(sysconfig.get_config_vars(), "Py_GIL_DISABLED", free_threaded)
        return runpy.run_path(cache.__file__)["_VERSIONS"]

    assert versions(0) != versions(1)
