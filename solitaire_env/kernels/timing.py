"""A stopwatch that leaves out the time spent on compiling."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from numba.core.event import Event, Listener, install_listener


@dataclass
class Elapsed:
    """What `stopwatch` measured, once its block has ended."""

    seconds: float = 0.0


class _CompileTimer(Listener):  # type: ignore[misc]
    """numba's own timer has only the wall clock."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.seconds = 0.0
        self.depth = 0  # a kernel compiles those that it calls

    def on_start(self, event: Event) -> None:
        if self.depth == 0:
            self.seconds -= self.clock()
        self.depth += 1

    def on_end(self, event: Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += self.clock()


@contextmanager
def stopwatch(clock: Callable[[], float] = time.perf_counter) -> Iterator[Elapsed]:
    """Time a block, less what numba spends in it on compiling or on loading compiled code."""
    elapsed = Elapsed()
    compiling = _CompileTimer(clock)
    started = clock()
    with install_listener("numba:compiler_lock", compiling):
        yield elapsed
    elapsed.seconds = max(clock() - started - compiling.seconds, 0.0)
