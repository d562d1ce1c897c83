"""Gymnasium environments for solitaire. Importing this package registers their ids.

Start with `gym.make`, `State`, `Simulator` and `solve`. A new game starts with `piles`, or with
`authoring` for the full contract.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_env import old_paths as old_paths
from solitaire_env.contract import registry as _registry
from solitaire_env.contract.registry import register as register
from solitaire_env.envs.wrappers import MaskInObservation as MaskInObservation
from solitaire_env.envs.wrappers import VectorMaskInObservation as VectorMaskInObservation
from solitaire_env.errors import IllegalMoveError as IllegalMoveError
from solitaire_env.games import SHIPPED as _SHIPPED

if TYPE_CHECKING:
    from solitaire_env.for_users import *  # noqa: F403

__version__ = "0.3.0"

_SUBPACKAGES = ("authoring", "piles", "testing")


def __getattr__(name: str) -> Any:
    """Most names need numba, which is slow to import, so they load on first use."""
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name == "__all__":
        return _for_users().__all__
    if not name.startswith("_") and name in _for_users().__all__:
        return getattr(_for_users(), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_for_users().__all__, *_SUBPACKAGES, "__version__"]


def _for_users() -> Any:
    return import_module(f"{__name__}.for_users")


old_paths.install()
for _name, _id in _SHIPPED.items():
    register(_name, _id, f"{__name__}.games.{_name.replace('-', '_')}")
_registry.register_installed()
