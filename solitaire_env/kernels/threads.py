"""Ordinary threads for kernels. Unlike OpenMP's, they leave a forked child able to run."""

import os
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import numpy as np

from solitaire_env.kernels.jit import Array

MAX_THREADS = 256


class _Task:
    """A call that is made once. An executor's futures would cost a fifth of a large step."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self._call: Callable[[], Any] | None = call
        self._running = Lock()
        self.error: Exception | None = None

    def finish(self) -> None:
        """Make the call, or wait for the thread that is making it."""
        with self._running:
            call = self._call
            self._call = None
            if call is not None:
                try:
                    call()
                except Exception as error:
                    self.error = error


_idle: list[SimpleQueue[_Task]] = []  # the inboxes of helper threads that have nothing to do
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def cores() -> int:
    """How many processor cores this process may use, within any quota of its container."""
    return _cores(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None)


@cache
def _cores(affinity: int | None) -> int:
    """Reading the quota takes as long as a step, so it is read again only with a new affinity."""
    from loky import cpu_count

    return min(int(cpu_count()), MAX_THREADS)


def in_parts(
    kernel: Callable[..., None], size: int, threads: int, *args: Any, stop: Array | None = None
) -> None:
    """Call `kernel(first, last, *args)` on equal parts of range(size), one part a thread.

    No thread is still at work when this returns or raises, however often Ctrl-C is pressed.

    Args:
        kernel: A function that releases the GIL, as a `@kernel` does.
        size: The number of rows.
        threads: The number of parts. The calling thread takes the first.
        *args: Passed on to `kernel`.
        stop: An array of one bool that a slow kernel watches. Ctrl-C sets it.

    Examples:
        >>> out = np.zeros(4, int)
        >>> in_parts(lambda first, last: out[first:last].fill(first), len(out), 2)
        >>> out.tolist()
        [0, 0, 2, 2]
    """
    if threads <= 1:
        kernel(0, size, *args)
        return
    ends = [size * part // threads for part in range(threads + 1)]
    calls = [partial(kernel, ends[part], ends[part + 1], *args) for part in range(threads)]
    tasks = [_Task(call) for call in calls[1:]]
    helpers = [_helper() for _ in tasks]
    try:
        for helper, task in zip(helpers, tasks, strict=True):
            helper.put(task)
        calls[0]()
        for task in tasks:
            task.finish()
    except BaseException:
        while tasks:
            with suppress(KeyboardInterrupt):  # pressed again
                if stop is not None:
                    stop[0] = True
                tasks[-1].finish()
                tasks.pop()
        raise
    finally:
        _idle.extend(helpers)
    for task in tasks:
        if task.error is not None:
            raise task.error


def _helper() -> SimpleQueue[_Task]:
    with suppress(IndexError):
        return _idle.pop()
    inbox: SimpleQueue[_Task] = SimpleQueue()

    def serve() -> None:
        while True:
            inbox.get().finish()

    Thread(target=serve, name="solitaire", daemon=True).start()
    return inbox


def in_background(
    work: Callable[[Array], None], threads: int, tick: Callable[[], None] = lambda: None
) -> None:
    """Call `work(stop)` on some threads, while this one calls `tick` ten times a second.

    `stop` is an array of one bool, which Ctrl-C or an error sets.
    """
    stop = np.zeros(1, bool)
    with ThreadPoolExecutor(max(threads, 1)) as executor:
        try:
            running = {executor.submit(work, stop) for _ in range(threads)}
            while running:
                done, running = wait(running, 0.1, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                tick()
        finally:
            stop[0] = True
