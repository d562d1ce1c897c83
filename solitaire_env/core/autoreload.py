"""Keeping a user's game in step with IPython's `%autoreload`.

That extension swaps the code of functions in place, and need not run their module again. A `Game`
that was built from them would go on playing the rules that it had compiled.
"""

import sys
from pathlib import Path
from types import ModuleType
from typing import Any


class Sources:
    """The user's modules that a game is made from, as they were when it was built.

    Args:
        module: The one that holds the game. The others are those that it imports from its own
            package or folder.
    """

    def __init__(self, module: ModuleType) -> None:
        self._modules = _with_local_imports(module)
        self._contents = {each: _contents_of(each) for each in self._modules}

    def edited(self) -> list[str]:
        """The names of the modules that `%autoreload` has changed since."""
        if "IPython.extensions.autoreload" not in sys.modules:
            return []
        return [
            module.__name__
            for module, contents in self._contents.items()
            if any(_code_or_value(vars(module).get(name)) is not old for name, old in contents)
        ]

    def run_again(self) -> None:
        """Run every module again, each after those that it imports."""
        for module in self._modules:
            # `importlib.reload` cannot find a module that was run from a path.
            module.__spec__.loader.exec_module(module)  # type: ignore[union-attr]


def _contents_of(module: ModuleType) -> list[tuple[str, Any]]:
    """The name and the code or value of each function and constant."""
    return [
        (name, _code_or_value(value))
        for name, value in vars(module).items()
        if callable(value) or name.isupper()
    ]


def _code_or_value(value: Any) -> Any:
    return getattr(value, "__code__", value)


def _with_local_imports(root: ModuleType) -> list[ModuleType]:
    """A module's imports from its own package or folder, then itself. A notebook is left out."""
    package = root.__name__.partition(".")[0]
    folder = Path.cwd() if package == "__main__" else _folder_of(root)
    seen = {root}
    ordered = []

    def visit(module: ModuleType) -> None:
        for value in list(vars(module).values()):
            home = _home_of(value)
            if home is None or home in seen:
                continue
            seen.add(home)
            is_in_package = home.__name__.partition(".")[0] == package
            if _folder_of(home) and (is_in_package or _folder_of(home) == folder):
                visit(home)
        if module.__name__ != "__main__" and _folder_of(module):
            ordered.append(module)

    visit(root)
    return ordered


def _home_of(value: Any) -> ModuleType | None:
    """The module that a value is, or that defines it if it is a function or a class."""
    if isinstance(value, ModuleType):
        return value
    return sys.modules.get(getattr(value, "__module__", "")) if callable(value) else None


def _folder_of(module: ModuleType) -> Path | None:
    file = vars(module).get("__file__")
    return Path(file).parent if file and module.__spec__ else None
