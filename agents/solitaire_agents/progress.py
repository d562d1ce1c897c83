"""A progress bar on standard error."""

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


@dataclass
class Bar:
    progress: Progress
    task: TaskID

    def advance(self, amount: int) -> None:
        self.progress.advance(self.task, amount)

    def say(self, status: str) -> None:
        self.progress.update(self.task, status=status)


@contextmanager
def progress_bar(label: str, total: int, show: bool = True, done: int = 0) -> Iterator[Bar]:
    """It shows only in a terminal, and leaves no trace."""
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[status]}"),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (show and console.is_terminal),
    ) as progress:
        yield Bar(progress, progress.add_task(label, total=total, completed=done, status=""))
