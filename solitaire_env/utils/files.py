"""Reading text as people save it, and writing files so that nobody meets half of one."""

import csv
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

MAX_LINE_CHARACTERS = 10_000
MAX_FILE_BYTES = 32_000_000

Line = tuple[int, str]  # its number and its text
Skipped = Callable[[int, str], object]  # is told the number and the text of each title

# Tried in order, unless a byte-order mark says otherwise. The last fits any bytes.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it warns of an empty file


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


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, in Windows-1252, or in UTF-16 with a byte-order mark."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    """The text in these bytes. `name` says what they are, for the error."""
    from bs4 import UnicodeDammit  # slow to import, and seldom needed

    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise ValueError(
            f"{name} is not text, or is UTF-16 with no byte-order mark: save it as UTF-8"
        )
    return text


@contextmanager
def on_line(number: int) -> Iterator[None]:
    """Put a line's number in front of what is found wrong with it."""
    try:
        yield
    except (ValueError, csv.Error) as error:
        raise ValueError(f"line {number}: {error}") from None


def without_marks(text: str) -> str:
    """Text without byte-order marks, which joined files hold anywhere, or a closing Ctrl-Z."""
    return text.replace("\ufeff", "").replace("\x1a", "")


def numbered_lines(text: str) -> Iterator[Line]:
    """The lines of a text, numbered from 1. One that is too long is refused."""
    for number, line in enumerate(without_marks(text).splitlines(), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise ValueError(f"line {number} has more than {MAX_LINE_CHARACTERS:,} characters")
        yield number, line


@contextmanager
def locked(lock_file: Path, busy: str) -> Iterator[None]:
    """Hold a lock, or raise FileExistsError with the message `busy` if another process has it."""
    from filelock import FileLock, SoftFileLock, Timeout

    try:
        lock = FileLock(lock_file).acquire(timeout=0)
    except Timeout:
        raise FileExistsError(busy) from None
    except (OSError, NotImplementedError):  # a disk without locks, as some network ones are
        marker = lock_file.with_name(f"{lock_file.name}.in-use")
        try:
            lock = SoftFileLock(marker).acquire(timeout=0)
        except Timeout:
            raise FileExistsError(f"{busy}: if none is, delete {marker}") from None
    with lock:
        yield
