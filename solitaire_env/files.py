"""Writing files so that a reader, or a crash, never meets half of one."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Raise the OSError that `write_atomically` would, so that long work need not start."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder: give the name of a file")
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is not an ordinary file, so it cannot be replaced")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to write {path.name} in")
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"the folder {path.parent} is not writable")
    if path.exists() and not overwrite:
        raise _taken(path)


def write_atomically(path: Path, data: bytes, *, overwrite: bool) -> None:
    """Write a whole file, or leave things as they were.

    Args:
        path: The file. A symbolic link is followed, and a replaced file keeps its permissions.
        data: All of its contents.
        overwrite: Whether it may exist. If not, only one of two racing writers succeeds.

    Raises:
        OSError: It names `path`, whatever the cause.
    """
    check_writable(path, overwrite=overwrite)
    target = Path(os.path.realpath(path))
    try:
        # A file from `mkstemp` would have mode 600, where one in a new folder has the usual mode.
        with TemporaryDirectory(prefix=".new-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                target.touch(exist_ok=False)
            elif target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def _taken(path: Path) -> FileExistsError:
    return FileExistsError(f"{path} already exists: choose another name, or ask to overwrite it")
