"""Reading text as people save it, and writing files so that nobody meets half of one."""

import csv
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

MAX_LINE_CHARACTERS = 10_000
MAX_FILE_BYTES = 32_000_000

Line = tuple[int, str]  # its number and its text
Skipped = Callable[[int, str], object]  # is told the number and the text of each title

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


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
    """A text file's contents, whether it was saved as UTF-8, UTF-16 or Windows-1252."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    """The text in these bytes. `name` says what they are, for the error."""
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    # No threshold: rows of cards are so unlike a language that it would take them for noise.
    text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf).best()
    if text is None:
        raise ValueError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252")
    return str(text)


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
