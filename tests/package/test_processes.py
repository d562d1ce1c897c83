"""Imports, caches and worker processes."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from functools import partial

import gymnasium as gym
import pytest

from helpers import ROOT, assert_same, make_vec, python
from solitaire_env.games import SHIPPED

PLAY = """
import gymnasium as gym, solitaire_env
env = gym.make("solitaire/TriangleScorpion-v0", obs="cards")
env.reset(options={"deal": 0})
print(env.step(0)[1], sum(env.batch.kernels.step_one.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A copy of the package with a cold cache. Python finds it first when run in this folder."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "solitaire_env", tmp_path / "solitaire_env", ignore=ignore)
    return tmp_path


def test_imports_load_no_extra():
    extras = "torch matplotlib tensorboard pygame PIL starlette uvicorn openai minari ray"
    heavy = {"numba", *extras.split()}
    loaded = f"; import sys; print(*sorted({heavy} & set(sys.modules)))"
    assert python("-c", "import solitaire_env, solitaire_env.wrappers" + loaded).stdout == "\n"
    make = "import gymnasium as g; g.make('solitaire/PyramidBuilder-v0', render_mode='rgb_array')"
    imports = "import solitaire_agents.cli; from solitaire_agents import *"
    assert python("-c", f"{imports}; {make}" + loaded).stdout == "numba\n"


@pytest.mark.slow
def test_the_cache_survives_a_race_and_notices_an_edited_rule(install):
    command = [sys.executable, "-c", PLAY]
    racers = [subprocess.Popen(command, cwd=install, stdout=subprocess.PIPE) for _ in range(2)]
    assert [float(racer.communicate()[0].split()[0]) for racer in racers] == [1 / 52] * 2
    for source in install.rglob("*.py"):
        source.write_text("\n" + source.read_text())  # a new time and new line numbers
    assert python("-c", PLAY, cwd=install).stdout == f"{1 / 52} 1\n"
    assert len(list(install.rglob("step_one*.nbc"))) == 1

    rules = install / "solitaire_env/games/scorpion/rules.py"
    rules.write_text(rules.read_text().replace("return 1 / 52", "return 0.25"))
    assert python("-c", PLAY, cwd=install).stdout == "0.25 0\n"


SHUFFLE = "import solitaire_env; print(solitaire_env.deck_of(17)[:3])"


@pytest.mark.slow
def test_a_damaged_cache_is_compiled_again(install):
    python("-c", SHUFFLE, cwd=install)
    for pattern, kept in (("*.nbi", 0), ("*.nbc", 0), ("*.nb[ic]", 20)):
        files = list(install.rglob(pattern))
        for file in files:
            file.write_bytes(file.read_bytes()[:kept])
        assert python("-c", SHUFFLE, cwd=install).stdout == "(23, 51, 6)\n"
        assert min(file.stat().st_size for file in files) > 20


def test_running_without_the_compiler_is_refused_by_name():
    done = python("-c", SHUFFLE, env={"NUMBA_DISABLE_JIT": "1"}, check=False)
    assert done.stderr.endswith("unset NUMBA_DISABLE_JIT\n")


@pytest.mark.skipif(os.name == "nt", reason="numba's folder there does not go by HOME")
def test_it_works_with_no_writable_cache(install):
    # Files in place of the folders stop even root from writing.
    for package in list(install.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    (blocked := install / "home").touch()
    env = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "NUMBA_CACHE_DIR": ""}
    done = python("-c", SHUFFLE, cwd=install, env=env)
    assert (done.stdout, done.stderr.count("kernels compile again")) == ("(23, 51, 6)\n", 1)
    assert not list(install.rglob("*.nbi"))


def test_an_unwritable_cache_folder_is_named(tmp_path):
    (blocked := tmp_path / "file").touch()
    done = python("-c", SHUFFLE, env={"NUMBA_CACHE_DIR": str(blocked / "cache")})
    assert done.stderr.count(f"cannot write to {blocked / 'cache'}") == 1


@pytest.mark.parametrize("game", ["PyramidBuilder", "TriangleScorpion"])
@pytest.mark.slow
def test_kernels_compile_for_a_processor_with_no_extensions(game):
    code = (
        f"import gymnasium as g; e = g.make('solitaire_env:solitaire/{game}-v0', obs='onehot');"
        "seen, info = e.reset(seed=0); print(seen.tolist(), info)"
    )
    plain = python("-c", code, env={"NUMBA_CPU_NAME": "generic"})
    assert plain.stdout == python("-c", code).stdout


def check_bounds(*arguments):
    """With no time limit: compiling it all again takes minutes on a busy machine."""
    command = [sys.executable, ROOT / "tests/support/bounds_check.py", *arguments]
    subprocess.run(command, env={**os.environ, "NUMBA_BOUNDSCHECK": "1"}, check=True)


def test_the_shared_kernels_stay_in_bounds():
    check_bounds("pyramid", "simulator")


@pytest.mark.slow
@pytest.mark.parametrize("game", SHIPPED)
def test_all_kernels_of_a_game_and_its_agents_stay_in_bounds(game):
    check_bounds(game, "encodings", "solver", "agents", "learner")


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.filterwarnings("ignore:.*fork")
def test_async_workers_find_the_id_and_give_the_same_masks(method):
    make = partial(gym.make, "solitaire_env:solitaire/PyramidBuilder-v0")
    workers, native = gym.vector.AsyncVectorEnv([make] * 2, context=method), make_vec("pyramid", 2)
    assert_same(workers.reset(seed=0), native.reset(seed=[0, 1]))
    for _ in range(70):
        actions = native.sample_actions()
        assert_same(workers.step(actions), native.step(actions))
        assert_same(list(workers.call("action_masks")), list(native.action_masks()))
    workers.close()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_after_a_fork():
    envs = make_vec("pyramid", 64, threads=2)
    envs.reset(seed=0)
    envs.step(envs.sample_actions())
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(
        target=lambda: results.put(envs.step(envs.sample_actions())), daemon=True
    )
    child.start()
    assert_same(results.get(timeout=60), envs.step(envs.sample_actions()))
    child.join()


THREADS = """
import atexit, threadpoolctl
from solitaire_agents.cli import main
atexit.register(lambda: print(max(p["num_threads"] for p in threadpoolctl.threadpool_info())))
main()
"""


def test_commands_keep_numpy_on_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert python("-c", THREADS, "--version").stdout.splitlines()[-1] == "1"
