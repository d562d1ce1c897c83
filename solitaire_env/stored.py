"""How pickles, saved models and datasets find our classes, whichever release wrote them."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

PICKLE_VERSION = 2  # of a batch or a simulator. Release 0.1 wrote none, which counts as 1

# A name at the top of a package is looked for in these of its modules, in order.
_HOMES = {
    "solitaire_env": """errors registry game cards deals decks state starts drawing render solver
        engine.settings engine.pool engine.simulator_kernels engine.simulator engine.batch
        envs.single envs.wrappers envs.vector""",
    "solitaire_agents": """players.agent players.policy games plan run
        evaluation.play evaluation.table evaluation.report evaluation.benchmark reviewing
        training training.saving training.seeds""",
}
# The modules that are gone, but that files from releases 0.1 to 0.3 name.
_STORED_PATHS = {
    "solitaire_env": """batch contract.game contract.variant core.registry core.variant
        engine.keywords engine.supply env envs.text records.state render.renderer settings
        solver.solving spares vector wrappers""",
    "solitaire_agents": """evaluation.comparison evaluation.comparison_report evaluation.figures
        evaluation.judged evaluation.rows games.black_hole games.klondike games.scorpion
        networks.slots players.baselines reviewing.report runs.plan runs.run training.plan""",
}
_STORED_NAMES = {"Spares": "Buffers", "Supply": "Starts", "FolderRow": "Row", "SeedRow": "Row"}

_RENAMED = {"variant": "aces"}  # today's name of a field, and that of version 1
_ADDED = {"first_move"}  # since version 1; these start as 0


def pickled(definition: T) -> T:
    """Have pickles name a class by its package alone, so that its module is free to move."""
    definition.__module__ = definition.__module__.partition(".")[0]
    return definition


def find(package: str, name: str) -> Any:
    """What a name at the top of a package stands for. Only the modules needed are imported."""
    wanted = _STORED_NAMES.get(name, name)
    if wanted.lstrip("_")[:1].isupper() or wanted in import_module(package).__all__:
        for home in _HOMES[package].split():
            if wanted in (names := vars(import_module(f"{package}.{home}"))):
                return names[wanted]
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


def add_stored_paths() -> None:
    for package, paths in _STORED_PATHS.items():
        for path in paths.split():
            module = sys.modules[f"{package}.{path}"] = ModuleType(f"{package}.{path}")
            vars(module)["__getattr__"] = partial(find, package)


def take_version(state: dict[str, Any]) -> int:
    """Remove the version from what was pickled, and refuse one that is too new."""
    version: int = state.pop("version", 1)
    if version > PICKLE_VERSION:
        raise ValueError(f"this pickle has version {version}: upgrade solitaire-env")
    return version


def restored(stored: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Records in today's layout, copied field by field by name."""
    records = np.zeros(stored.shape, dtype)
    _copy_fields(stored, records)
    return records


def _copy_fields(stored: NDArray[Any], records: NDArray[Any]) -> None:
    known = stored.dtype.names or ()
    for name in records.dtype.names or ():
        old = name if name in known else _RENAMED.get(name)
        if old not in known and name in _ADDED:
            continue
        if old is None or old not in known or stored[old].shape != records[name].shape:
            raise ValueError(f"this pickle does not fit the game as it is now: see its {name!r}")
        if records[name].dtype.names:
            _copy_fields(stored[old], records[name])
        else:
            records[name] = stored[old]
