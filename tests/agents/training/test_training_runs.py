"""Runs and their folders: stopping, resuming, overwriting and seeds lose nothing."""

import errno
import os
import shlex
import shutil
import signal
import stat
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import numba
import torch
from numba.core.event import Listener, install_listener
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from helpers import assert_same, python
from solitaire_agents import compare
from solitaire_agents.networks.weights import Weights, read_archive, write_archive
from solitaire_agents.runs.plan import make_plan
from solitaire_agents.runs.run import Run, owning
from solitaire_agents.training import loop as training
from solitaire_agents.training.a2c import A2cLearner
from solitaire_agents.training.loop import UnfinishedWarning, resume, train
from solitaire_agents.training.seeds import train_seeds
from solitaire_agents.training.td_lambda import TdLearner
from solitaire_agents.training.validation import Validation
from solitaire_env import State, deck_of
from solitaire_env.utils.files import write_atomically

TINY = {"steps": 256, "n_envs": 16, "validations": 2, "validation_deals": 20}
LINE = "train pyramid --algo a2c " + " ".join(f"--set {k}={v}" for k, v in TINY.items())


def tiny(**changes):
    return make_plan("pyramid", "a2c", **TINY | changes)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    """Drawing the curve would take most of these tests' time."""

    def write_text(run, *_):
        write_atomically(run.folder / "curve.png", repr(run).encode(), overwrite=True)

    monkeypatch.setattr(training, "draw_curve", write_text)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tiny(), tmp_path_factory.mktemp("run")).folder


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@pytest.fixture
def interrupt(monkeypatch):
    """Calls a function once, when a learner has done so many steps."""

    def after(steps, interruption, kind=A2cLearner):
        learn = kind.learn

        def learn_and_interrupt(self, done):
            if done >= steps:
                monkeypatch.setattr(kind, "learn", learn)
                interruption()
            return learn(self, done)

        monkeypatch.setattr(kind, "learn", learn_and_interrupt)

    return after


def test_ctrl_c_saves_and_resuming_gives_the_uninterrupted_run(tmp_path, interrupt):
    plan = make_plan(
        "pyramid", "value", steps=120_000, width=64, validations=1, validation_deals=20
    )
    train(plan, tmp_path / "whole")
    interrupt(1, lambda: signal.raise_signal(signal.SIGINT), TdLearner)
    with pytest.warns(UnfinishedWarning, match="was stopped at"):
        assert not train(plan, tmp_path / "parts").finished
    assert resume(tmp_path / "parts").finished
    assert_same(Run.load(tmp_path / "parts")[1], Run.load(tmp_path / "whole")[1])


def test_a_run_is_extended_on_the_same_validation_deals(folder):
    longer = resume(folder, steps=600)
    assert longer.steps >= 600
    assert_same(Validation(longer.plan).deals, Validation(tiny()).deals)
    with pytest.raises(ValueError, match="ask for more"):
        resume(folder, steps=100)


def test_sigterm_acts_once_the_run_is_saved(tmp_path, interrupt):
    interrupt(64, lambda: signal.raise_signal(signal.SIGTERM))
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(Run.load(tmp_path)[0].steps))
    try:
        with pytest.raises(SystemExit, match="128"):
            train(tiny(), tmp_path)
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_says_how_to_go_on(cli, interrupt, number):
    interrupt(64, lambda: signal.raise_signal(number))
    assert "train pyramid --out run --resume" in cli(LINE, "--out", "run", code=130).err
    assert resume("run").finished


@pytest.mark.parametrize("failing", range(4))
def test_a_full_disk_leaves_the_old_run_whole(folder, monkeypatch, failing):
    def fsync(descriptor):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    before, calls = contents(folder), iter(range(99))
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        train(tiny(seed=1), folder, overwrite=True)
    assert before.items() <= contents(folder).items()


def test_a_crash_during_a_save_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch, interrupt):
    def fail(descriptor):
        os.ftruncate(descriptor, 100)
        raise OSError("the disk is gone")

    interrupt(128, lambda: monkeypatch.setattr(os, "fsync", fail))
    with pytest.raises(OSError, match="disk is gone"):
        train(tiny(), tmp_path)
    monkeypatch.undo()
    assert Run.load(tmp_path)[0].steps == 128
    assert resume(tmp_path).finished


def test_overwriting_replaces_the_runs_files_alone_and_keeps_their_mode(folder):
    old = contents(folder)
    mine = [
        "notes.txt",
        "tensorboard/exp1/events.out.tfevents.1",
        "tensorboard/events.out.tfevents.2",
    ]
    for name in mine:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
    (folder / "agent.npz").chmod(0o600)
    mode = stat.S_IMODE((folder / "agent.npz").stat().st_mode)
    with pytest.raises(FileExistsError, match="already holds a run"):
        train(tiny(seed=1), folder)
    train(tiny(seed=1), folder, overwrite=True)
    new = contents(folder)
    assert [new.pop(name) for name in mine] == [b"mine"] * 3
    assert len(new) == len(old)
    assert not new.items() & old.items()
    assert stat.S_IMODE((folder / "agent.npz").stat().st_mode) == mode


@pytest.mark.parametrize("beside_a_run", [False, True])
@pytest.mark.parametrize("name", ["checkpoint.npz", "agent.npz", "run.json"])
def test_a_users_file_with_a_runs_name_is_never_overwritten(folder, tmp_path, name, beside_a_run):
    folder = folder if beside_a_run else tmp_path
    with (folder / name).open("wb") as file:
        np.savez(file, mine=np.ones(3)) if name.endswith(".npz") else file.write(b'{"plan": 1}')
    before = contents(folder)
    with pytest.raises(FileExistsError, match="not a run's"):
        train(tiny(), folder, overwrite=True)
    assert contents(folder) == before


def test_a_damaged_run_can_be_overwritten(folder):
    os.truncate(folder / "checkpoint.npz", 500)
    assert train(tiny(), folder, overwrite=True).finished


def test_two_runs_cannot_share_a_folder(trained, tmp_path, monkeypatch):
    def another_finishes_first(plan, device):
        shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
        return A2cLearner(plan, device)

    with owning(tmp_path), pytest.raises(FileExistsError, match="another process"):
        train(tiny(), tmp_path)
    monkeypatch.setattr(training, "make_learner", another_finishes_first)
    with pytest.raises(FileExistsError, match="already holds a run"):
        train(tiny(seed=1), tmp_path)
    assert contents(tmp_path) == contents(trained)


def test_a_disk_without_locks_still_keeps_two_runs_apart(tmp_path, monkeypatch):
    def no_locks(descriptor, operation):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", no_locks)
    with owning(tmp_path), pytest.raises(FileExistsError, match="another process"):
        train(tiny(), tmp_path)
    assert train(tiny(), tmp_path).finished


@pytest.mark.parametrize("winnable_only", [False, True])
def test_validation_skips_the_deals_of_the_starts(winnable_only):
    usual = Validation(tiny(winnable_only=winnable_only)).deals.tolist()
    starts = [usual[0], deck_of(usual[1]), State.new("pyramid", deal=usual[2]).after(21)]
    deals = Validation(tiny(winnable_only=winnable_only, starts=starts)).deals.tolist()
    assert deals[:17] == usual[3:]
    assert len(set(deals) - set(usual[:3])) == 20


@pytest.mark.skipif(sys.platform == "win32", reason="no name holds an escape code there")
def test_a_runs_name_cannot_steer_the_terminal(cli, interrupt):
    name = "run\x1b[2J"
    interrupt(64, lambda: signal.raise_signal(signal.SIGINT))
    printed = [
        cli(LINE, "--out", name, code=130),
        cli(LINE, "--out", name, code=2),
        cli(LINE, "--out", f"seeds{name}", "--seeds", "1"),
    ]
    for text in (each.out + each.err for each in printed):
        assert "\x1b" not in text
        assert r"run\x1b[2J" in text


@pytest.mark.parametrize("array", ["policy/critic.bias", "adam/3/momentum"])
def test_a_checkpoint_that_lacks_an_array_is_refused(folder, array):
    header, arrays = read_archive(folder / "checkpoint.npz")
    write_archive(folder / "checkpoint.npz", header, {**arrays, array: np.zeros(77)})
    with pytest.raises(ValueError, match=f"checkpoint.npz is damaged: {array} has shape"):
        resume(folder, steps=999)
    del arrays[array]
    write_archive(folder / "checkpoint.npz", header, arrays)
    with pytest.raises(ValueError, match=f"checkpoint.npz is damaged: it lacks the array '{array}"):
        resume(folder, steps=999)


def test_weights_that_diverged_are_not_saved(tmp_path, monkeypatch):
    learner = A2cLearner(tiny(), "cpu")
    learner.settings["vf_coef"] = np.nan
    monkeypatch.setattr(training, "make_learner", lambda *_: learner)
    with pytest.raises(ValueError, match="diverged"):
        train(tiny(), tmp_path)
    assert all(np.isfinite(array).all() for array in Run.load(tmp_path)[1].values())


def test_seeds_resume_skip_what_is_finished_and_outlive_a_failure(cli, tmp_path, interrupt):
    line, study = f"{LINE} --out study --seeds", tmp_path / "study"
    cli(line, "1")
    finished = contents(study / "seed-1")
    interrupt(64, lambda: signal.raise_signal(signal.SIGINT))
    assert "the same command" in cli(line, "1,3-4", code=130).err
    assert not (study / "seed-4").exists()
    (study / "seed-2").mkdir()
    (study / "seed-2/checkpoint.npz").write_text("damaged")

    printed = cli(line, "1-4", code=2)
    assert "seed 2 failed" in printed.err
    assert contents(study / "seed-1") == finished
    runs = [Run.load(study / f"seed-{seed}")[0] for seed in (1, 3, 4)]
    assert [(run.plan.seed, run.steps) for run in runs] == [(1, 256), (3, 256), (4, 256)]
    assert "has gamma=1.0, not 0.5" in cli(line, "5", "--set", "gamma=0.5", code=2).err
    assert not (study / "seed-5").exists()
    cli("train pyramid --out study --seeds 1 --resume --steps 320")
    assert Run.load(study / "seed-1")[0].steps == 320


def test_the_advice_after_a_stop_during_overwriting_works(cli, trained, tmp_path, interrupt):
    shutil.copytree(trained, tmp_path / "my study/seed-0")
    line = f"{LINE} --set validations=1 --seeds 1,0 --overwrite".replace("--set validations=2", "")
    interrupt(64, lambda: signal.raise_signal(signal.SIGINT))
    _, *commands = cli(line, "--out", "my study", code=130).err.split("Stopped")[1].splitlines()
    assert len(commands) == 2
    for command in commands:
        cli("train", *shlex.split(command)[2:])
    runs = [Run.read(tmp_path / f"my study/seed-{seed}") for seed in (0, 1)]
    assert [(run.finished, run.plan.validations) for run in runs] == [(True, 1)] * 2


def test_a_renamed_folder_is_not_taken_for_another_seed(trained, tmp_path):
    shutil.copytree(trained, tmp_path / "seed-3")
    with pytest.raises(ValueError, match="seed-3 holds the run of seed 0"):
        train_seeds(tiny(), tmp_path, [3])


def test_a_run_that_lost_its_agent_is_not_done(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "seed-0")
    (folder / "agent.npz").unlink()
    with pytest.warns(UnfinishedWarning, match="seeds failed: 0"):
        study = train_seeds(tiny(), tmp_path, [0])
    assert not study.runs
    assert "has lost agent.npz" in str(study.failures[0])
    with pytest.raises(FileNotFoundError, match=r"has lost agent\.npz"):
        resume(folder, steps=999)


def test_copies_of_one_agent_are_not_seeds(trained, tmp_path):
    weights = Weights.load(trained / "agent.npz")
    for name in "abc":
        (tmp_path / name).mkdir()
        replace(weights, training={"note": name}).save(tmp_path / name / "agent.npz")
    with pytest.raises(ValueError, match="copies of the same weights"):
        compare(tmp_path)


def test_a_run_of_a_game_that_is_not_installed_says_so(folder):
    replace(Weights.load(folder / "agent.npz"), game="mine").save(folder / "agent.npz")
    (folder / "run.json").write_text((folder / "run.json").read_text().replace("pyramid", "mine"))
    for read in (compare, Run.read):
        with pytest.raises(ValueError, match="the game 'mine', which is not installed"):
            read(folder)


def test_seconds_leave_out_compiling(tmp_path, interrupt, monkeypatch):
    class SlowToCompile(Listener):
        def on_start(self, event):
            monkeypatch.setattr(time, "perf_counter", lambda: clock() + 5000)
            monkeypatch.setattr(numba.core.event, "timer", time.perf_counter)

        def on_end(self, event):
            pass

    def compile_a_kernel():
        with install_listener("numba:compile", SlowToCompile()):
            numba.njit(lambda: 1)()

    clock = time.perf_counter
    interrupt(64, compile_a_kernel)
    assert 0 < train(tiny(), tmp_path).seconds < 1000


def test_tensorboard_drops_what_a_killed_run_logged_after_its_checkpoint(
    tmp_path, interrupt, monkeypatch
):
    monkeypatch.setattr(training, "_LOG_EVERY", 0)
    interrupt(192, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(tiny(), tmp_path)
    resume(tmp_path)
    logged = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tensors("train/win_rate")
    assert [event.step for event in logged] == [64, 128, 192, 256]


def test_torch_trains_on_one_thread_and_gets_its_own_back(tmp_path, interrupt, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    threads = []
    interrupt(0, lambda: threads.append(torch.get_num_threads()))
    torch.set_num_threads(2)
    train(tiny(steps=1), tmp_path)
    threads.append(torch.get_num_threads())
    torch.set_num_threads(1)
    assert threads == [1, 2]


@pytest.mark.slow
def test_worker_processes_train_the_same_runs(tmp_path):
    here, away = (train_seeds(tiny(), tmp_path / str(n), [1, 2], jobs=n) for n in (1, 2))
    for seed in (1, 2):
        assert_same(*(Run.load(study.runs[seed].folder)[1] for study in (here, away)))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be caught there")
def test_sigterm_ends_a_scripts_sweep(tmp_path):
    script = f"""if True:
        import os, signal, threading, time
        from pathlib import Path
        from solitaire_agents import make_plan, train
        def kill():
            while not Path("first/run.json").exists():
                time.sleep(0.05)
            os.kill(os.getpid(), signal.SIGTERM)
        threading.Thread(target=kill).start()
        train(make_plan("pyramid", "a2c", steps=10**8, validation_deals=20), "first")
        train(make_plan("pyramid", "a2c", **{TINY}), "second")"""
    assert python("-c", script, cwd=tmp_path, check=False).returncode == -signal.SIGTERM
    assert Run.load(tmp_path / "first")[0].steps > 0
    assert not (tmp_path / "second").exists()


def test_the_commands(cli, folder):
    assert "greedy" in cli("demo --steps 4k").out
    assert "runs/demo-1" in cli("evaluate pyramid --agent runs/demo-1 --deals 10").out
    for line, message in {
        f"{LINE} --out run": "--resume, --overwrite",
        f"{LINE} --out .": "not a run's",
        f"{LINE} --out run --seeds 1-2": "holds a single run",
        f"{LINE} --device toaster": "cannot train on",
        "train pyramid --algo value --device cuda": "CPU only",
        "train pyramid --out run --resume --seed 5": "has seed=0, not 5",
        "train pyramid --out run --resume --set width=8": "has width=32, not 8",
        "train golf --out run --resume": "has game='pyramid', not 'golf'",
        "evaluate pyramid --agent run/checkpoint.npz": "for resuming",
    }.items():
        assert message in cli(line, code=2).err
