import io
import os
import signal
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for tests that import onnxruntime themselves
os.environ["OMP_NUM_THREADS"] = "1"  # the tests already run on every core

# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs solitaire-rl in a fresh folder. An error that it does not handle fails the test."""
    from solitaire_agents.cli import main

    monkeypatch.chdir(tmp_path)

    def run(line, *more, typed="", code=0):
        monkeypatch.setattr(sys, "argv", ["solitaire-rl", *line.split(), *more])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert stopped.value.code == code, err
        return SimpleNamespace(out=out, err=err)

    return run
