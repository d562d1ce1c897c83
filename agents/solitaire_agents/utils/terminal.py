"""What is shown in a terminal: progress bars, cards in colour, and users' text made harmless."""

import errno
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from solitaire_env.authoring import cards

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """As `printable`, but the text keeps its line breaks."""
    return "\n".join(map(printable, text.split("\n")))


@dataclass
class Bar:
    """A progress bar that is being shown."""

    progress: Progress
    task: TaskID

    def advance(self, amount: int) -> None:
        self.progress.advance(self.task, amount)

    def say(self, status: str) -> None:
        self.progress.update(self.task, status=printable(status))


@contextmanager
def progress_bar(label: str, total: int, show: bool = True, done: int = 0) -> Iterator[Bar]:
    """A bar on standard error. It shows only in a terminal, and leaves no trace."""
    # rich itself takes a notebook for a terminal, since its kernel sets FORCE_COLOR.
    console = Console(stderr=True, force_jupyter=False)
    console.quiet = not (show and console.file.isatty())  # rich 13 ends even a hidden bar's line
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=console.quiet,
    ) as progress:
        task = progress.add_task(printable(label), total=total, completed=done, status="")
        yield Bar(progress, task)


def new_console() -> Console:
    """A console that prints text as it is, with no markup or wrapping."""
    return Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def with_cards(text: str, console: Console) -> Text:
    """In a terminal, cards get their symbols and faces. Elsewhere the text stays plain."""
    symbols = console.is_terminal and console.encoding.startswith("utf")
    styled = Text()
    for i, part in enumerate(re.split(rf"\b({cards.CARD_PATTERN})\b", printable_lines(text))):
        if i % 2:
            card = cards.card_number(part)
            style = f"{'red' if cards.is_red(card) else 'black'} on bright_white"
            styled.append(cards.card_symbols(card) if symbols else part, style)
        else:
            styled.append(part)
    styled.highlight_regex("##", "bright_blue on blue")
    styled.highlight_regex(r"\[\d+\]", "yellow")
    return styled


class _Pipe(io.FileIO):
    """Drops what is written once its reader has gone, as after `| head`."""

    dropping = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.dropping else super().write(data)
        except OSError as error:
            self.dropping = True  # any other error is raised once, and not again on the way out
            if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
                return len(data)
            raise OSError(error.errno, error.strerror, "the command's output") from None


def prepare_streams() -> None:
    """Let a command outlive a closed pipe, and an encoding that lacks some character."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream and stream is getattr(sys, f"__{name}__"):
            if not stream.isatty():
                pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
                stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
                setattr(sys, name, stream)
            stream.reconfigure(errors="backslashreplace")
