"""Running tasks in this process, in worker processes, or on a Ray cluster."""

import os
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from multiprocessing import connection
from typing import Any, NamedTuple, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

from solitaire_env import register
from solitaire_env.core.registry import registrations
from solitaire_env.utils.errors import check_integer, require

MAX_JOBS = 1024

_RETRIES = 3  # of a task whose worker dies
_KEEPS_DYING = f"a task failed: its worker process died {_RETRIES + 1} times, and may lack memory"
_SECONDS_TO_SAVE = 60  # for a task that catches SIGTERM


class WorkerError(RuntimeError):
    """Workers kept dying, or could not be reached."""


class Outcome(NamedTuple):
    """How the task for the input at `place` ended: with a result, or with an error."""

    place: int
    result: Any = None
    error: BaseException | None = None


T = TypeVar("T")
Progress = Callable[[int], None]  # is told how many more items are done
Outcomes = Generator[Outcome, None, None]
_Inputs = deque[tuple[int, Any]]  # those still to run, each with its place


@dataclass(frozen=True)
class Workers:
    """Where tasks run. Workers know every game that this process does, and end when it ends.

    Attributes:
        jobs: How many tasks run at a time. By default one, in this process, or as many as a Ray
            cluster has room for.
        ray: The address of a running Ray cluster.
        device: The torch device that tasks use. For CUDA, each Ray task reserves a GPU.
    """

    jobs: int | None = None
    ray: str | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.jobs is not None:
            check_integer("jobs", self.jobs, 1, MAX_JOBS)
        if self.ray is not None:
            _check_ray(self.ray)

    @property
    def in_process(self) -> bool:
        return self.ray is None and self.jobs in (None, 1)

    def each(self, task: Callable[[Any], Any], inputs: Iterable[Any]) -> Outcomes:
        """Call `task` on every input, and yield each outcome as it comes.

        A task that fails does not stop the others, and one whose worker dies is run again. Ctrl-C,
        or closing this generator, raises SIGTERM in worker processes and waits for them to end.
        """
        left = deque(enumerate(inputs))
        if self.in_process:
            return _in_this_process(task, left)
        call = partial(_call_pickled, registrations(), cloudpickle.dumps(task))
        if self.ray is None:
            return _in_processes(call, left, self.jobs or 1)
        return _on_ray(call, left, self.jobs or MAX_JOBS, self.ray, self.device)

    def map(
        self, task: Callable[[int, Any, Progress], T], items: Any, size: int, progress: Progress
    ) -> list[T]:
        """`task(index, chunk, progress)` for each chunk of `size` items, in order."""
        chunks = [items[first : first + size] for first in range(0, len(items), size)]
        if self.in_process:
            return [task(index, chunk, progress) for index, chunk in enumerate(chunks)]
        results = {}
        with closing(self.each(partial(_without_progress, task), enumerate(chunks))) as outcomes:
            for index, result, error in outcomes:
                if error is not None:
                    raise error
                results[index] = result
                progress(len(chunks[index]))
        return [results[index] for index in range(len(chunks))]


def use_one_thread() -> None:
    """Keep numpy, torch and child processes to one thread, unless OMP_NUM_THREADS is set.

    Matrices here are small: more threads only contend, and could change the order of sums.
    """
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = "1"
        threadpool_limits(1)  # for numpy, which has read the variable already


def _without_progress(task: Callable[[int, Any, Progress], T], numbered: tuple[int, Any]) -> T:
    return task(*numbered, lambda done: None)


def _call_pickled(games: list[tuple[str, str, str]], task: bytes, given: bytes) -> Any:
    """Unpickling may need a game, and so comes after registering them."""
    for game in games:
        register(*game)
    return cloudpickle.loads(task)(cloudpickle.loads(given))


def _in_this_process(task: Callable[[Any], Any], left: _Inputs) -> Outcomes:
    for place, given in left:
        try:
            outcome = Outcome(place, task(given))
        except Exception as error:
            outcome = Outcome(place, error=error)
        yield outcome


def _in_processes(call: Callable[[bytes], Any], left: _Inputs, jobs: int) -> Outcomes:
    """Each worker has its own executor, since an executor that loses one kills all the others."""
    from loky import ProcessPoolExecutor
    from loky.backend import get_context

    in_script = any(module == "__main__" for *_, module in registrations())
    context = get_context("loky_init_main" if in_script else "loky")
    workers_end, parents_end = connection.Pipe(duplex=False)
    new_executor = partial(
        ProcessPoolExecutor, 1, context=context, initializer=_start_worker, initargs=[workers_end]
    )
    deaths = Counter[int]()
    idle: list[Any] = []
    running: dict[Future[Any], tuple[Any, int, Any]] = {}
    try:
        while left or running:
            while left and len(running) < jobs:
                executor = idle.pop() if idle else new_executor()
                try:
                    future = executor.submit(call, cloudpickle.dumps(left[0][1]))
                except BrokenExecutor:  # it died between two tasks
                    continue
                running[future] = (executor, *left.popleft())
            # Without a timeout, Windows would not see Ctrl-C.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                executor, place, given = running.pop(future)
                error = future.exception()
                if not isinstance(error, BrokenExecutor):
                    idle.append(executor)
                    yield Outcome(place, error=error) if error else Outcome(place, future.result())
                elif deaths[place] < _RETRIES:
                    deaths[place] += 1
                    left.appendleft((place, given))
                else:
                    yield Outcome(place, error=WorkerError(_KEEPS_DYING))
    finally:
        with parents_end:  # closing it stops the workers that are still at work
            for executor in idle:
                executor.shutdown()
        for executor, _, _ in running.values():
            executor.shutdown()


def _start_worker(pipe: connection.Connection) -> None:
    """Leave Ctrl-C to the parent, and stop once it closes its end of the pipe, or dies.

    The worker raises SIGTERM in itself, because on Windows one from outside cannot be caught.
    """

    def stop_with_parent() -> None:
        connection.wait([pipe])
        signal.raise_signal(signal.SIGTERM)
        time.sleep(_SECONDS_TO_SAVE)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_thread()
    threading.Thread(target=stop_with_parent, daemon=True).start()


def _on_ray(
    call: Callable[[bytes], Any], left: _Inputs, jobs: int, address: str, device: str
) -> Outcomes:
    ray = connect_to_ray(address)
    has_gpu = "GPU" in ray.cluster_resources()
    if device.startswith("cuda") and not has_gpu:  # its tasks would wait for ever
        raise WorkerError(f"the Ray cluster at {address!r} has no GPU for the device {device!r}")
    gpus = 1 if has_gpu and device.startswith(("cuda", "auto")) else 0
    remote = ray.remote(max_retries=_RETRIES, num_gpus=gpus)(lambda call, given: call(given))
    shared = ray.put(call)
    running = dict[Any, int]()
    try:
        while left or running:
            while left and len(running) < jobs:
                place, given = left.popleft()
                running[remote.remote(shared, cloudpickle.dumps(given))] = place
            [reference], _ = ray.wait(list(running))
            place = running.pop(reference)
            try:
                outcome = Outcome(place, ray.get(reference))
            except ray.exceptions.RayTaskError as error:
                outcome = Outcome(place, error=error.cause)
            except ray.exceptions.WorkerCrashedError:
                outcome = Outcome(place, error=WorkerError(_KEEPS_DYING))
            except ray.exceptions.RayError as error:
                outcome = Outcome(place, error=WorkerError(f"a task failed on Ray: {error}"))
            yield outcome
    finally:
        for reference in running:
            ray.cancel(reference, force=True)


def connect_to_ray(address: str) -> Any:
    """The `ray` module, connected to a running cluster, with usage reports turned off.

    Args:
        address: The cluster's, or "auto" for the one that `ray start` began on this machine.

    Raises:
        ValueError: For "local". A cluster that starts asks cloud metadata addresses where it
            runs, so this package never starts one.
        WorkerError: The cluster cannot be reached.
    """
    _check_ray(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    if not ray.is_initialized():
        try:
            ray.init(address, logging_level="error", log_to_driver=False)
        except Exception as error:  # a cluster that is slow to answer raises a plain one
            raise WorkerError(f"cannot reach Ray at {address!r}: {error}") from None
    return ray


def _check_ray(address: str) -> None:
    """Refuse every address for which `ray.init` would start a cluster."""
    meant = (os.environ.get("RAY_ADDRESS") or address) if address == "auto" else address
    if not meant or meant == "local":
        raise ValueError(
            f"the Ray address {meant!r} names no running cluster: on one machine use --jobs N"
            " (jobs=N), or give the address of a cluster that you started"
        )
    require("ray", "running on Ray", "ray")
