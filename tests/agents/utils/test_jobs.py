"""Tasks in worker processes, and files that are written whole."""

import errno
import os
import signal
import subprocess
import sys
import threading

import pytest
from threadpoolctl import threadpool_info

from helpers import python
from solitaire_agents.utils.workers import WorkerError, Workers, connect_to_ray
from solitaire_env.utils.files import write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and modes")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failed_task_does_not_stop_the_others(jobs):
    ended = sorted(Workers(jobs).each(lambda n: 6 // n, [1, 0, 3]))
    assert [done.result for done in ended] == [6, None, 2]
    assert [type(done.error) for done in ended] == [type(None), ZeroDivisionError, type(None)]


@pytest.mark.slow
def test_a_task_that_always_kills_its_worker_fails_alone(tmp_path):
    def task(name):
        with (tmp_path / name).open("a") as tries:
            tries.write(".")
        return os._exit(1) if name == "fatal" else name

    fatal, fine = sorted(Workers(2).each(task, ["fatal", "fine"]))
    assert isinstance(fatal.error, WorkerError)
    assert str(fatal.error).endswith("died 4 times, with exit status 1")
    assert fine.result == "fine"
    assert [(tmp_path / name).read_text() for name in ("fatal", "fine")] == ["....", "."]


def test_what_cannot_be_sent_back_is_described_and_not_tried_again(tmp_path):
    class TwoPartError(Exception):
        def __init__(self, card, pile):
            super().__init__(f"{card} is not in {pile}")

    class Unloadable:
        def __reduce__(self):
            return int, ("no number",)

    def task(name):
        with (tmp_path / name).open("a") as tries:
            tries.write(".")
        if name == "two parts":
            raise TwoPartError("KS", "the waste")
        if name == "lock":
            raise ValueError("it holds", threading.Lock())
        return Unloadable()

    names = ["two parts", "lock", "result"]
    errors = [done.error for done in sorted(Workers(2).each(task, names))]
    assert "raised TwoPartError: KS is not in the waste" in str(errors[0])
    assert "in task" in str(errors[0].__cause__)
    assert "raised ValueError: ('it holds'" in str(errors[1])
    assert "returned a Unloadable" in str(errors[2])
    assert [(tmp_path / name).read_text() for name in names] == ["."] * 3


FEW_FILES = """
import os, resource, psutil
from solitaire_agents.utils.workers import Workers

before = psutil.Process().num_fds()
resource.setrlimit(resource.RLIMIT_NOFILE, (before + 38, before + 38))
for _ in range(2):
    ended = list(Workers(1000).each(lambda _: os.getpid(), range(40)))
    print(len(ended), len({done.result for done in ended}), psutil.Process().num_fds() - before)
"""


@posix
@pytest.mark.slow
def test_many_jobs_keep_within_the_limit_on_open_files():
    first, second = (line.split() for line in python("-c", FEW_FILES).stdout.splitlines())
    assert first[:2] == ["40", "3"]
    assert (second[0], second[2]) == ("40", first[2])


SAVES_WHEN_STOPPED = """
import os, signal, time
from solitaire_agents.utils.workers import Workers

def task(name):
    signal.signal(signal.SIGTERM, lambda *_: (open(name, "w").close(), os._exit(0)))
    print("ready", flush=True)
    for _ in range(2000):  # one long sleep would miss a signal that came just before it
        time.sleep(0.1)

os.kill = None  # as on Windows, where no signal from outside can be caught
list(Workers(2).each(task, ["saved"]))
"""


@posix
@pytest.mark.parametrize("stop", ["SIGINT", pytest.param("SIGKILL", marks=pytest.mark.slow)])
def test_workers_save_and_end_with_their_parent(tmp_path, stop):
    (tmp_path / "script.py").write_text(SAVES_WHEN_STOPPED)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, **pipes) as parent:
        assert parent.stdout.readline() == b"ready\n"
        parent.send_signal(getattr(signal, stop))
        parent.stdout.read()  # to its end, which comes when no process holds it
    assert (tmp_path / "saved").exists()


@pytest.mark.parametrize("address", ["local", "", "auto"])
def test_an_address_that_would_start_ray_is_refused(monkeypatch, address):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    monkeypatch.setitem(sys.modules, "ray", None)  # so that it cannot start
    for use in (connect_to_ray, lambda address: Workers(ray=address)):
        with pytest.raises(ValueError, match="--jobs N"):
            use(address)


@pytest.mark.slow
def test_workers_keep_to_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    [done] = Workers(2).each(lambda _: {pool["num_threads"] for pool in threadpool_info()}, [0])
    assert done.result == {1}


@posix
@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    (path := tmp_path / "file").touch()
    path.chmod(mode)
    write_atomically(path, b"new", overwrite=True)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", mode)


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left") as raised:
        write_atomically(path, b"new", overwrite=True)
    assert raised.value.filename == str(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_file_that_appears_during_the_write_is_kept(tmp_path, monkeypatch):
    write_atomically(tmp_path / "first", b"mine", overwrite=False)
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "second").write_bytes(b"theirs"))
    with pytest.raises(FileExistsError, match="already exists"):
        write_atomically(tmp_path / "second", b"mine", overwrite=False)
    assert [file.read_bytes() for file in sorted(tmp_path.iterdir())] == [b"mine", b"theirs"]
