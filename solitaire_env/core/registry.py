"""Which games exist, under which short name and Gymnasium id, and in which module or file."""

import hashlib
import sys
import warnings
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import gymnasium

from solitaire_env.utils.errors import check_choice

FILES: dict[str, str] = {}  # the path of each module that was run from a file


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


IDS: dict[str, str] = {}
_MODULES: dict[str, str] = {}
_waiting: list[EntryPoint] = []  # installed games that have not registered yet


def register(name: str, env_id: str, module: str) -> None:
    """Add a game, under a short name and a Gymnasium id.

    An installed package calls this from a function that it lists in the entry-point group
    `solitaire_env.games`. Commands and worker processes then find the game by themselves.

    Args:
        name: The short name, which must be the `Game.name`.
        env_id: The id for `gym.make`, such as "mine/HighOrLow-v0".
        module: The module that holds the game as `GAME`, which is imported on first use. In that
            module itself, pass `__name__`. The path of a `.py` file is run at once.
    """
    if module.endswith(".py") and Path(module).is_file():
        module = module_from(module)
    if (IDS.get(name), _MODULES.get(name)) == (env_id, module):
        return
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


def module_of(name: str) -> str:
    """The module that holds the game with this short name or Gymnasium id."""
    if _waiting:
        _call_waiting()
    for short_name, env_id in IDS.items():
        if name in (env_id, f"solitaire_env:{env_id}"):
            name = short_name
    return _MODULES[check_choice("game", name, _MODULES)]
