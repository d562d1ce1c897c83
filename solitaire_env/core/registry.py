"""Which games exist, under which short name and Gymnasium id, and in which module or file."""

import hashlib
import sys
import warnings
from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium

from solitaire_env.core.autoreload import Sources
from solitaire_env.utils.errors import check_choice

FILES: dict[str, str] = {}  # the path of each module that was run from a file

_SHIPPED = "solitaire_env.games."
_MOVE_IT_INTO_A_FILE = (
    ". A worker process cannot see a game from a notebook's cell, or from under"
    ' `if __name__ == "__main__"`: move it into a .py file and import that, or leave out `jobs`'
)


def module_from(file: str | Path) -> str:
    """Run a Python file unless it has been run, and return its module's name.

    As for a script, the modules beside it can be imported. They hide no installed one.
    """
    path = Path(file).resolve()
    name = f"solitaire_loaded_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name in FILES:
        return name
    spec = spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ValueError(f"{file} is not a Python file: its name must end in .py")
    sys.path.append(str(path.parent))
    sys.modules[name] = module_from_spec(spec)
    FILES[name] = str(path)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name], FILES[name]
        raise
    return name


class _Definition(NamedTuple):
    """A user's game as it was found. The cells of a notebook all hold their games as `GAME`."""

    constants: dict[str, Any]  # the module's, with its functions, and `GAME` among them
    sources: Sources


IDS: dict[str, str] = {}
_MODULES: dict[str, str] = {}
_DEFINITIONS: dict[str, _Definition] = {}
_waiting: list[EntryPoint] = []  # installed games that have not registered yet


def register(name: str, env_id: str, module: str) -> None:
    """Add a game, under a short name and a Gymnasium id.

    An installed package calls this from a function that it lists in the entry-point group
    `solitaire_env.games`. Commands and worker processes then find the game by themselves.

    Args:
        name: The short name, which must be the `Game.name`.
        env_id: The id for `gym.make`, such as "mine/HighOrLow-v0".
        module: The module that holds the game as `GAME`, which is imported on first use. In that
            module itself or in a notebook's cell, pass `__name__` once `GAME` is set. The path of a
            `.py` file is run at once.
    """
    if module.endswith(".py") and Path(module).is_file():
        module = module_from(module)
    if (IDS.get(name), _MODULES.get(name)) != (env_id, module):
        _add(name, env_id, module)
    if module in sys.modules and not module.startswith(_SHIPPED):
        _keep_if_new(name, sys.modules[module])


def _add(name: str, env_id: str, module: str) -> None:
    _DEFINITIONS.pop(name, None)
    IDS[name] = env_id
    _MODULES[name] = module
    # The environment checks the order of calls and counts steps itself, so it needs no wrappers.
    gymnasium.register(
        env_id,
        entry_point="solitaire_env:SolitaireEnv",
        vector_entry_point="solitaire_env:SolitaireVectorEnv",
        kwargs={"game": name},
        order_enforce=False,
        disable_env_checker=True,
    )


def register_installed() -> None:
    """Add the games of other packages."""
    _waiting.extend(entry_points(group="solitaire_env.games"))
    _call_waiting()


def _call_waiting() -> None:
    for entry in list(_waiting):
        importing = sys.modules.get(entry.module)
        if importing and not hasattr(importing, str(entry.attr).partition(".")[0]):
            continue  # it is importing us, and has yet to define its function
        _waiting.remove(entry)
        try:
            entry.load()()
        except Exception as error:  # one broken package must not take the other games with it
            warnings.warn(f"{entry.value} failed to add its game: {error!r}", stacklevel=2)


def game_names() -> list[str]:
    """The short name of every game, those of other installed packages included."""
    _call_waiting()
    return list(IDS)


def registrations() -> list[tuple[str, str, str]]:
    """The arguments of `register` for every game, to hand to another process."""
    modules = {name: _MODULES[name] for name in game_names()}
    return [(name, IDS[name], FILES.get(module, module)) for name, module in modules.items()]


def constants_of(name: str) -> Mapping[str, Any]:
    """`GAME`, and the names beside it in its module, for a game's short name or Gymnasium id."""
    name = _short_name(name)
    module = import_module(_MODULES[name])
    if _MODULES[name].startswith(_SHIPPED):
        constants: Mapping[str, Any] = vars(module)
    else:
        constants = _users_constants(name, module)
    if "GAME" not in constants:
        advice = _MOVE_IT_INTO_A_FILE if _MODULES[name] == "__main__" else ""
        raise ValueError(
            f"{name!r} is registered, but the module that it names has no GAME{advice}"
        )
    if (own_name := constants["GAME"].name) != name:
        raise ValueError(f"{name!r} is registered, but its game is named {own_name!r}")
    return constants


def _short_name(name: str) -> str:
    if _waiting:
        _call_waiting()
    for short_name, env_id in IDS.items():
        if name in (env_id, f"solitaire_env:{env_id}"):
            return short_name
    return check_choice("game", name, _MODULES)


def _users_constants(name: str, module: ModuleType) -> Mapping[str, Any]:
    """The module's own, unless it has gone on to define another game as `GAME`."""
    if getattr(getattr(module, "GAME", None), "name", None) == name:
        _keep_if_new(name, module)
    if name in _DEFINITIONS and _DEFINITIONS[name].sources.edited():
        _rebuild(name, module)
    if name not in _DEFINITIONS or _DEFINITIONS[name].constants["GAME"] is vars(module).get("GAME"):
        return vars(module)
    _check_not_overwritten(name, module)
    return _DEFINITIONS[name].constants


def _check_not_overwritten(name: str, module: ModuleType) -> None:
    """Refuse a game whose functions would read a later game's globals. The kit keeps its own."""
    constants = _DEFINITIONS[name].constants
    if hasattr(constants["GAME"].rules, "design"):
        return
    replaced = {key for key, value in constants.items() if vars(module).get(key) is not value}
    if shared := sorted(replaced - {"GAME", "ENTRY"}):
        raise ValueError(
            f"a later game has replaced {', '.join(shared[:3])}, which {name!r} was made from:"
            " run its cell again, or move each game into a file of its own"
        )


def _keep_if_new(name: str, module: ModuleType) -> None:
    """Keep a module's `GAME` under this name, unless it is kept already under any."""
    game = getattr(module, "GAME", None)
    if game is not None and all(
        game is not each.constants["GAME"] for each in _DEFINITIONS.values()
    ):
        names = vars(module).items()
        constants = {key: value for key, value in names if key.isupper() or callable(value)}
        _DEFINITIONS[name] = _Definition(constants | {"GAME": game}, Sources(module))


def _rebuild(name: str, module: ModuleType) -> None:
    """Build a game again after `%autoreload`. A notebook's cell can only be run by its user."""
    constants, sources = _DEFINITIONS[name]
    if _MODULES[name] == "__main__":
        warnings.warn(
            f"{', '.join(sources.edited())} changed after the game {name!r} was built. If its rules"
            " come from there, run its cell again: until then it plays the old ones",
            stacklevel=2,
        )
        _DEFINITIONS[name] = _Definition(constants, Sources(module))
    else:
        sources.run_again()
        _keep_if_new(name, module)
