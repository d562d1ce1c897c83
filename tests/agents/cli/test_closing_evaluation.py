"""`train` can shorten or skip the evaluation that it ends with."""

from pathlib import Path

from helpers import needs_torch

LINE = "train play-or-discard --algo a2c --steps 500 --set validations=1 --set validation_deals=5"


@needs_torch
def test_it_is_shortened_or_skipped(cli):
    assert "7 games each" in cli(f"{LINE} --eval-deals 7 --out short").out
    [line] = cli(f"{LINE} --eval-deals 0 --out skipped").out.splitlines()
    assert line.startswith("Trained ") and Path("skipped/agent.npz").exists()


def test_a_wrong_count_is_refused_before_training(cli):
    for options in ("many", "1e9", "5 --seeds 1-2"):
        assert "--eval-deals" in cli(f"{LINE} --eval-deals {options}", code=2).err
    assert not Path("runs").exists()
