"""Ordinary threads for kernels. Unlike OpenMP's, they leave a forked child able to run."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

MAX_THREADS = 256


def cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return min(len(usable) if usable else os.cpu_count() or 1, MAX_THREADS)


@cache
def pool() -> ThreadPoolExecutor:
    """The process's pool. It starts a thread only when no idle one is there."""
    return ThreadPoolExecutor(MAX_THREADS, "solitaire")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)


def in_parts(kernel: Callable[..., None], size: int, threads: int, *args: Any) -> None:
    """Call `kernel(first, last, *args)` on equal parts of range(size), one part a thread."""
    if threads == 1:
        kernel(0, size, *args)
        return
    edges = [size * part // threads for part in range(threads + 1)]
    others = [pool().submit(kernel, *edges[i : i + 2], *args) for i in range(1, threads)]
    try:
        kernel(*edges[:2], *args)
    finally:
        wait(others)
    for other in others:
        other.result()
