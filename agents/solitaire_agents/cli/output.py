"""The files that a command writes beside what it prints."""

from collections.abc import Callable, Sequence
from pathlib import Path

from solitaire_agents.display import printable
from solitaire_env.files import check_writable, write_atomically


def check_files(overwrite: bool, **paths: Path | None) -> None:
    """Refuse a bad path before the work starts. Each keyword is a flag's name."""
    flags: dict[Path, str] = {}
    for flag, path in paths.items():
        if path is not None:
            check_writable(path, overwrite=overwrite)
            if (first := flags.setdefault(path.resolve(), flag)) != flag:
                raise ValueError(f"--{first} and --{flag} need different files")


def write_then_print(
    files: Sequence[tuple[Path | None, Callable[[], bytes]]], overwrite: bool, text: str
) -> None:
    """Write each file that has a path. The text is printed even if one cannot be written."""
    try:
        for path, contents in files:
            if path is not None:
                write_atomically(path, contents(), overwrite=overwrite)
    finally:
        print(*map(printable, text.split("\n")), sep="\n")
