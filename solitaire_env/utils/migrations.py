"""All that exists only to open what earlier releases of this package stored.

A pickle names each class by its module. An import finder answers for the modules and the names that
have moved since, and the functions after it bring old fields up to date.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

PICKLE_VERSION = 3  # of a batch or a simulator. Release 0.1 wrote none, which counts as 1

# The modules that stored files name, and that are gone or have lost a class.
STORED_MODULES = """batch contract contract.game contract.variant core.registry core.variant
    encoding engine.keywords engine.supply env envs.text errors game kernels piles.builder
    piles.packed records records.state registry render render.renderer scene settings solver
    solvitaire spares starts state vector view wrappers"""

# Where each name that they held is now.
STORED_NAMES = {
    "core.encoding": "Block Encoding Field",
    "core.game": "Statistic Variant load_game",
    "core.scene": "Caption Card Move Space",
    "engine.batch": "Batch Buffers",
    "engine.pool": "Pool Starts",
    "engine.settings": "Settings",
    "envs.render_modes": "Renderer",
    "envs.single": "SolitaireEnv",
    "envs.vector": "SolitaireVectorEnv",
    "envs.wrappers": "MaskInObservation TextEnv VectorMaskInObservation _AnyText _Keys",
    "kernels.jit": "_BlockCompiler _BuildingBlock _EntryPoint",
    "piles.plain_game": "PlainGame",
    "piles.translator": "Translator",
    "solver.solving": "Solution",
    "states.state": "State",
    "states.suites": "Suite",
    "text.solvitaire": "SolvitaireFormat",
    "utils.errors": "IllegalMoveError MissingExtraError",
}
RENAMED = {"Spares": "Buffers", "Supply": "Starts"}


class MovedNames:
    """Finds today's definition of a name that a stored file gives to one of a package's modules.

    Args:
        package: The package. The modules below are relative to it.
        modules: Those that stored files name, separated by spaces.
        names: For each of today's modules, the names that have moved there.
        renamed: Today's name for each stored one that has changed.
    """

    def __init__(
        self, package: str, modules: str, names: Mapping[str, str], renamed: Mapping[str, str]
    ) -> None:
        self.modules = {f"{package}.{module}" for module in modules.split()}
        self.paths = {
            name: f"{package}.{module}:{name}"
            for module, moved in names.items()
            for name in moved.split()
        }
        self.paths |= {stored: self.paths[name] for stored, name in renamed.items()}

    def find(self, module: str, name: str) -> Any:
        """The definition, or the AttributeError that `module` would raise."""
        if name not in self.paths:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return resolve_name(self.paths[name])


class _Finder(MetaPathFinder):
    """Gives each stored module its moved names. One that is gone imports as an empty package."""

    def __init__(self) -> None:
        self.packages: list[MovedNames] = []

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for moved in self.packages:
            if name in moved.modules:
                spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
                spec.loader = _Loader(spec.loader, moved.find)
                return spec
        return None


class _Loader(Loader):
    def __init__(self, own: Loader | None, find: Callable[[str, str], Any]) -> None:
        self.own = own
        self.find = find

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = lambda name: self.find(module.__name__, name)
        if self.own and module.__spec__:
            module.__loader__ = module.__spec__.loader = self.own  # which can read its source
            self.own.exec_module(module)


FINDER = _Finder()
MOVED = MovedNames("solitaire_env", STORED_MODULES, STORED_NAMES, RENAMED)
FINDER.packages.append(MOVED)
sys.meta_path.insert(0, FINDER)


def take_version(state: dict[str, Any]) -> int:
    """Remove the version from what was pickled, and refuse one that is too new."""
    version: int = state.pop("version", 1)
    if version > PICKLE_VERSION:
        raise ValueError(f"this pickle has version {version}: upgrade solitaire-env")
    return version


def batch_fields(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The attributes of a pickled `Batch` of any version, under today's names."""
    state = dict(stored)
    version = take_version(state)
    if version == 1:  # it had fewer settings, and no pool of starts
        settings = resolve_name(MOVED.paths["Settings"])
        starts = resolve_name(MOVED.paths["Starts"])
        state["settings"] = settings.checked(state["game"], vars(state["settings"]))
        state["_supply"] = starts(state["game"], state["settings"])
    if version < 3:
        state["_starts"] = state.pop("_supply")
        state["episodes"] = state.pop("seats")
    return state


_RENAMED_FIELDS = {"variant": "aces"}  # today's name of a record's field, and that of version 1
_ADDED_FIELDS = {"first_move"}  # since version 1; these start as 0


def restored(stored: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Records in today's layout, copied field by field by name."""
    records = np.zeros(stored.shape, dtype)
    _copy_fields(stored, records)
    return records


def _copy_fields(stored: NDArray[Any], records: NDArray[Any]) -> None:
    known = stored.dtype.names or ()
    for name in records.dtype.names or ():
        old = name if name in known else _RENAMED_FIELDS.get(name)
        if old not in known and name in _ADDED_FIELDS:
            continue
        if old is None or old not in known or stored[old].shape != records[name].shape:
            raise ValueError(f"this pickle does not fit the game as it is now: see its {name!r}")
        if records[name].dtype.names:
            _copy_fields(stored[old], records[name])
        else:
            records[name] = stored[old]
