"""Ctrl-C and users' own threads never corrupt a game."""

import _thread
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import loky
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from helpers import assert_same, make, make_vec
from solitaire_env import Simulator
from solitaire_env.authoring import in_parts
from solitaire_env.kernels import threads
from solitaire_env.solver import dealing


def test_no_thread_is_left_at_work_however_often_ctrl_c_is_pressed(monkeypatch):
    stop, begun, done, presses = np.zeros(1, bool), threading.Event(), [], [1, 2]
    finish = threads._Task.finish

    def pressed_while_waiting(task):
        if presses and threading.current_thread() is threading.main_thread():
            presses.pop()
            raise KeyboardInterrupt
        finish(task)

    def work(first, last):
        if first == 0:
            begun.wait()
            return
        begun.set()
        while not stop[0]:
            time.sleep(0.01)
        time.sleep(0.1)
        done.append(first)

    monkeypatch.setattr(threads._Task, "finish", pressed_while_waiting)
    with pytest.raises(KeyboardInterrupt):
        in_parts(work, 2, 2, stop=stop)
    assert (done, presses) == ([1], [])


def test_an_error_in_any_part_is_raised():
    with pytest.raises(ZeroDivisionError):
        in_parts(lambda first, last: 1 / (2 - first), 3, 3)


def test_ctrl_c_stops_the_search_for_winnable_deals_and_changes_no_game(monkeypatch):
    envs = make_vec("scorpion", 40_000, obs="cards", winnable_only=True, threads=2)
    envs.reset(seed=1, options={"deal": 0})
    before, find, found = envs.batch.episodes.tobytes(), dealing._dealer(envs.batch.game), []

    def find_and_press(streams, *arguments):
        found.append(find(streams, *arguments))
        if len(streams) and threading.current_thread() is threading.main_thread():
            _thread.interrupt_main()
        return found[-1]

    monkeypatch.setattr(dealing, "_dealer", lambda game: find_and_press)
    with pytest.raises(KeyboardInterrupt):
        envs.reset(seed=0)
    assert 0 < sum(found) < 10_000
    assert envs.batch.episodes.tobytes() == before


def on_two_threads(call, times):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: [call() for _ in range(times)], range(2)))


def test_two_threads_on_one_environment_take_turns():
    env = make("scorpion", obs="cards")
    env.reset(seed=0)

    def step():
        with suppress(ResetNeeded):
            return env.step(env.sample_action())
        return env.reset()

    on_two_threads(step, 30_000)
    assert_same(env.observe("cards"), make("scorpion", obs="cards").set_state(env.get_state())[0])


def test_two_threads_on_one_vector_environment_or_simulator_take_turns():
    envs = make_vec("scorpion", 2000, obs="cards")
    envs.reset(seed=0)
    on_two_threads(lambda: envs.step(envs.sample_actions()), 300)
    replayed = Simulator("scorpion", states=map(envs.get_state, range(200)))
    assert_same(envs.observe("cards")[:200], replayed.observe("cards"))

    sim = envs.simulator()
    on_two_threads(sim.resample, 100)
    assert_same(sim.observe("cards"), envs.observe("cards"))


def test_cores_keep_to_a_containers_quota(monkeypatch):
    monkeypatch.setattr(loky.backend.context, "_cpu_count_cgroup", lambda _: 1)
    threads._cores.cache_clear()
    counted = threads.cores()
    threads._cores.cache_clear()
    assert counted == 1
