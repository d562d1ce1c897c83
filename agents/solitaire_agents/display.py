"""A progress bar on standard error, and text that is safe to show."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


@dataclass
class Bar:
    progress: Progress
    task: TaskID

    def advance(self, amount: int) -> None:
        self.progress.advance(self.task, amount)

    def say(self, status: str) -> None:
        self.progress.update(self.task, status=printable(status))


@contextmanager
def progress_bar(label: str, total: int, show: bool = True, done: int = 0) -> Iterator[Bar]:
    """It shows only in a terminal, and leaves no trace."""
    console = Console(stderr=True, force_jupyter=False)
    console.quiet = not (show and console.is_terminal)  # rich 13 ends even a hidden bar's line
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
