"""Running tasks in this process, in worker processes, or on a Ray cluster."""

import os
import signal
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import psutil
from threadpoolctl import threadpool_limits

from solitaire_env import game_names, register
from solitaire_env.core.registry import registrations
from solitaire_env.utils.errors import check_integer, require

MAX_JOBS = 1024

_RETRIES = 3  # of a task whose worker dies
_KEEPS_DYING = f"a task failed: its worker process died {_RETRIES + 1} times"
_SECONDS_TO_SAVE = 60  # for a task that catches SIGTERM
_FILES_A_WORKER = 2  # its pipe, and the one that tells when it has ended
_SPARE_FILES = 32
_MOST_ON_WINDOWS = 61  # `wait` takes no more pipes there


class WorkerError(RuntimeError):
    """Workers kept dying or could not be reached, or what a task gave could not be sent back."""


class Outcome(NamedTuple):
    """How the task for the input at `place` ended: with a result, or with an error."""

    place: int
    result: Any = None
    error: BaseException | None = None


T = TypeVar("T")
Progress = Callable[[int], None]  # is told how many more items are done
Outcomes = Generator[Outcome, None, None]
_Inputs = deque[tuple[int, Any]]  # those still to run, each with its place


class _Answer(NamedTuple):
    """What a worker sends back. It always unpickles, even if its result or error does not."""

    pickled: bytes  # the result and the error, or b"" if they cannot be pickled
    summary: str  # what the task returned or raised, in words
    trace: str  # the error's traceback


class _WorkerTracebackError(Exception):
    """Shows where in the worker an error was raised, as that error's cause."""


_Call = Callable[[bytes], _Answer]  # runs the task on a pickled input


@dataclass(frozen=True)
class Workers:
    """Where tasks run. Workers know every game that this process does, and end when it ends.

    Attributes:
        jobs: The most tasks at a time. By default one, in this process, or as many as a Ray
            cluster has room for. Fewer processes run if the limit on open files allows no more.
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
            return _in_processes(call, left, min(self.jobs or 1, _most_processes()))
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


def _call_pickled(games: list[tuple[str, str, str]], task: bytes, given: bytes) -> _Answer:
    """Run a task in a worker. Unpickling it may need a game, and so comes after registering."""
    result, error = None, None
    try:
        for name, env_id, module in games:
            if module != "__main__" or name not in game_names():  # else the script has done it
                register(name, env_id, module)
        result = cloudpickle.loads(task)(cloudpickle.loads(given))
        summary = f"returned a {type(result).__name__}"
        trace = ""
    except Exception as raised:  # not SystemExit, by which Ray ends a worker that it replaces
        error = raised
        summary = f"raised {type(error).__name__}: {error}"
        trace = traceback.format_exc()
    try:
        return _Answer(cloudpickle.dumps((result, error)), summary, trace)
    except Exception:
        return _Answer(b"", summary, trace)


def _outcome_of(place: int, answer: _Answer) -> Outcome:
    try:
        result, error = cloudpickle.loads(answer.pickled)
    except Exception:
        result = None
        error = WorkerError(f"a task {answer.summary} (which cannot be sent between processes)")
    if answer.trace:
        error.__cause__ = _WorkerTracebackError(f"\n{answer.trace}")
    return Outcome(place, result, error)


def _in_this_process(task: Callable[[Any], Any], left: _Inputs) -> Outcomes:
    for place, given in left:
        try:
            outcome = Outcome(place, task(given))
        except Exception as error:
            outcome = Outcome(place, error=error)
        yield outcome


def _most_processes() -> int:
    if os.name == "nt":
        return _MOST_ON_WINDOWS
    free = os.sysconf("SC_OPEN_MAX") - psutil.Process().num_fds() - _SPARE_FILES
    return max(free // _FILES_A_WORKER, 1)


def _in_processes(call: _Call, left: _Inputs, jobs: int) -> Outcomes:
    """Each worker has its own pipe. An executor would kill all the others when one of them dies."""
    stop_reader, stop_writer = Pipe(duplex=False)
    processes: dict[Connection, Any] = {}  # by the pipe to each
    running: dict[Connection, tuple[int, Any]] = {}  # the place and the input of each task
    deaths = Counter[int]()
    try:
        while left or running:
            while len(processes) < min(jobs, len(running) + len(left)):
                pipe, process = _start_process(stop_reader)
                processes[pipe] = process
            for pipe in processes:
                if left and pipe not in running:
                    running[pipe] = place, given = left.popleft()
                    message = (call, cloudpickle.dumps(given))
                    with suppress(OSError):  # it has died, as `recv` will find
                        pipe.send(message)
            # Without a timeout, Windows would not see Ctrl-C.
            ready = wait(running, timeout=1)
            for pipe in [each for each in running if each in ready]:
                try:
                    answer = pipe.recv()
                except (EOFError, OSError):
                    place, given = running.pop(pipe)
                    error = _cause_of_death(pipe, processes.pop(pipe))
                    deaths[place] += 1
                    if deaths[place] > _RETRIES:
                        yield Outcome(place, error=error)
                    else:
                        left.appendleft((place, given))
                else:
                    place, _ = running.pop(pipe)
                    yield _outcome_of(place, answer)
    finally:
        with stop_reader, stop_writer:  # closing these stops the workers that are still at work
            for pipe in processes:
                pipe.close()
            for pipe in processes.keys() - running.keys():
                processes[pipe].join()
        for process in processes.values():
            process.join()


def _cause_of_death(pipe: Connection, process: Any) -> WorkerError:
    pipe.close()
    process.join()
    if process.exitcode == -9:  # SIGKILL
        return WorkerError(f"{_KEEPS_DYING}. It was killed, and may lack memory")
    return WorkerError(f"{_KEEPS_DYING}, with exit status {process.exitcode}")


def _start_process(stop: Connection) -> tuple[Connection, Any]:
    """A new worker process, and the pipe to it. It runs the script if that holds a game."""
    from loky.backend import get_context

    in_script = any(module == "__main__" for *_, module in registrations())
    context = get_context("loky_init_main" if in_script else "loky")
    ours, theirs = Pipe()
    with theirs:
        process = context.Process(target=_work, args=(theirs, stop))
        process.start()
    return ours, process


def _work(tasks: Connection, stop: Connection) -> None:
    """Answer tasks until their pipe is closed. Ctrl-C is left to the parent.

    Once the parent closes `stop`, or dies, the worker raises SIGTERM in itself: on Windows one from
    outside cannot be caught.
    """

    def stop_with_parent() -> None:
        wait([stop])
        signal.raise_signal(signal.SIGTERM)
        time.sleep(_SECONDS_TO_SAVE)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_thread()
    threading.Thread(target=stop_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            call, given = tasks.recv()
            tasks.send(call(given))


def _on_ray(call: _Call, left: _Inputs, jobs: int, address: str, device: str) -> Outcomes:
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
                outcome = _outcome_of(place, ray.get(reference))
            except ray.exceptions.WorkerCrashedError:
                outcome = Outcome(place, error=WorkerError(f"{_KEEPS_DYING}, and may lack memory"))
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
