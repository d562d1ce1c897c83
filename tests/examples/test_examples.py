"""The examples run. Those that need Ray, TorchRL or Minari are in tests/ecosystem."""

import re

import pytest

from helpers import ROOT, assert_beats_random, needs_torch, python


def example(line):
    name, *args = line.split()
    return python(ROOT / "examples" / name, *args).stdout


def test_random_game():
    assert ", score " in example("random_game.py")


def test_own_policy():
    assert_beats_random(example("own_policy.py"))


@pytest.mark.slow
def test_the_classic_pyramid_passes_check_game():
    assert "passes every check" in example("pyramid_13.py")


@pytest.mark.slow
def test_discarding():
    printed = example("discarding.py 300")
    assert "| an ace |" in printed
    assert "| an ace or a king fits |" in printed


@needs_torch
@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "maskable_ppo.py pyramid 12000",
        "maskable_ppo.py scorpion 150000",
        "play_or_discard.py 30000",
        "own_loop_ppo.py 60000",
    ],
)
def test_training_examples_beat_random(line):
    assert_beats_random(example(line))


@needs_torch
@pytest.mark.slow
def test_tuning_with_optuna():
    pytest.importorskip("optuna")
    printed = example("tune_with_optuna.py 3 40000")
    assert_beats_random(printed)
    assert "--set learning_rate=" in printed


@needs_torch
@pytest.mark.slow
def test_the_generalist_learns_in_a_short_run():
    printed = example("generalist.py 300000")
    generalist, greedy = re.findall(r"^\w+ +1 +(\S+)", printed, re.MULTILINE)
    assert float(generalist) > float(greedy)


@needs_torch
@pytest.mark.slow
def test_memory():
    assert_beats_random(example("memory.py 100000"))


@needs_torch
@pytest.mark.slow
def test_exported_seeds_are_scored_as_one_entry(tmp_path):
    pytest.importorskip("onnxscript")
    printed = python(ROOT / "examples/export_onnx.py", 20, tmp_path / "exported").stdout
    [lowest] = re.findall(r"^mine +3 +\S+ \((\S+) to", printed, re.MULTILINE)
    assert float(lowest) > 0.1
