import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from solitaire_env import State
from solitaire_env.core.registry import IDS
from solitaire_env.games import SHIPPED

ROOT = Path(__file__).parents[2]
GAMES = ["pyramid", "scorpion", "play-or-discard"]
ALL_GAMES = list(SHIPPED)
HAND_WRITTEN = [*GAMES, "klondike", "golf"]  # the others are made with the kit of piles
ENCODINGS = ["features", "onehot", "cards"]

# The kit's games share their code, so a few tests of their own cover them in `make test`.
EVERY_GAME = [
    pytest.param(g, marks=[pytest.mark.slow] * (g not in HAND_WRITTEN)) for g in ALL_GAMES
]

every_game = pytest.mark.parametrize("game", EVERY_GAME)
pyramids_and_scorpion = pytest.mark.parametrize("game", GAMES)
every_encoding = pytest.mark.parametrize("obs", ENCODINGS)
both_games = pytest.mark.parametrize("game", GAMES[:2])
needs_torch = pytest.mark.skipif(not find_spec("sb3_contrib"), reason="needs the train extra")
needs_numpy_2 = pytest.mark.skipif(np.__version__ < "2", reason="numpy 2 wrote these pickles")


def make(game, **keywords):
    return gym.make(IDS[game], **keywords)


def make_vec(game, n, **keywords):
    return gym.make_vec(IDS[game], n, **keywords)


def cases(name):
    return [json.loads(line) for line in (ROOT / "tests/cases" / name).read_text().splitlines()]


def random_game(game, deal, moves=100, **keywords):
    state, rng = State.new(game, deal=deal, **keywords), np.random.default_rng(deal)
    while state.legal and len(state.actions) < moves:
        state = state.after(rng.choice(state.legal))
    return state


def seen(state):
    """What an agent is given: a batch of one `cards` observation, and its mask."""
    obs, info = make(state.game, obs="cards", **state.variant).set_state(replace(state, steps=0))
    return obs[None], info["action_mask"][None]


def assert_same(a, b):
    """Equal values of equal types, however deeply nested."""
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_same(a[key], b[key])
    elif isinstance(a, tuple | list) or getattr(a, "dtype", None) is np.dtype(object):
        for x, y in zip(a, b, strict=True):
            assert_same(x, y)
    else:
        np.testing.assert_array_equal(a, b, strict=True)


def python(*args, env=None, check=True, **options):
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=1800,
        **options,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def assert_beats_random(printed):
    """The first agent of a printed report is ahead of random beyond doubt, with no illegal move."""
    wins, *_, moves = (table.splitlines()[0] for table in re.split(r"\n-+\n", printed)[1:])
    assert float(re.findall(r"\(([-+]\S+) to", wins)[0]) > 0, printed
    assert re.split(r"\s{2,}", moves)[2] == "0", printed


def untimed(printed):
    """A report's JSON without what differs from run to run."""
    report = json.loads(printed)
    for row in report["results"]:
        del row["seconds_per_game"]
    return report


class DiesOnce:
    """Plays the first legal action, but kills the first worker process that gets far with it."""

    obs = "cards"

    def __init__(self, marker):
        self.marker, self.parent, self.calls = marker, os.getpid(), 0

    def act(self, observations, masks):
        self.calls += 1
        if os.getpid() != self.parent and self.calls == 5 and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), 9)
        return masks.argmax(axis=1)
