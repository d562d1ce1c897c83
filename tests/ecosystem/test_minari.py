"""Datasets that `record` writes, read back by Minari."""

import shutil

import minari
import numpy as np
import pytest

import helpers
from helpers import ROOT, assert_beats_random, assert_same, python
from own_package import install_own_game


@pytest.mark.parametrize("game", helpers.GAMES)
def test_a_recorded_dataset_replays(cli, monkeypatch, tmp_path, game):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    line = f"record {game} --agent greedy --episodes 510 --obs cards"
    cli(line)
    assert "already exists" in cli(line, code=2).err
    dataset = minari.load_dataset(f"solitaire/{game}/greedy-v0")
    env, metadata = dataset.recover_environment(), dataset.storage.get_episode_metadata(range(510))
    assert dataset.total_episodes == 510
    for episode, about in zip(dataset, metadata, strict=True):
        steps = [env.reset(seed=int(about["seed"])), *map(env.step, episode.actions)]
        assert env.unwrapped.deal >= 2**32
        assert_same(np.array([step[0] for step in steps]), episode.observations)
        assert_same(np.array([s[-1]["action_mask"] for s in steps]), episode.infos["action_mask"])
        assert_same(np.array([step[1] for step in steps[1:]]), episode.rewards)
        assert episode.terminations[-1]
    cli(f"record {game} --agent greedy --episodes 3 --overwrite")
    assert minari.load_dataset(f"solitaire/{game}/greedy-v0").total_episodes == 3
    assert list(minari.list_local_datasets()) == [f"solitaire/{game}/greedy-v0"]


def test_a_datasets_namespaces_are_made_and_kept(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    minari.namespace.create_namespace("solitaire", "mine")
    cli("record golf --agent greedy --episodes 2")
    assert minari.namespace.list_local_namespaces() == ["solitaire", "solitaire/golf"]
    assert minari.namespace.get_namespace_metadata("solitaire") == {"description": "mine"}


def test_a_full_disk_leaves_no_draft(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "no room" in cli("record golf --agent greedy --episodes 2", code=2).err
    assert not any(tmp_path.iterdir())


def test_the_folder_may_have_any_name(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "Données 数据"))
    cli("record golf --agent greedy --episodes 2")
    assert minari.load_dataset("solitaire/golf/greedy-v0").total_episodes == 2
    assert not list((tmp_path / "Données 数据").glob(".draft*"))


def test_a_killed_recording_leaves_no_draft(tmp_path):
    (tmp_path / "dying.py").write_text("import os\ndef agent(obs, mask): os.kill(os.getpid(), 9)")
    env = {"MINARI_DATASETS_PATH": str(tmp_path / "données")}
    line = ["-m", "solitaire_agents.cli", "record", "golf", "--agent", "dying:agent"]
    assert python(*line, env=env, cwd=tmp_path, check=False).returncode == -9
    assert not any((tmp_path / "données").iterdir())


def test_a_dataset_keeps_its_rules(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    cli("record klondike --agent greedy --episodes 3 --rule draw=1")
    env = minari.load_dataset("solitaire/klondike/greedy-v0").recover_environment()
    env.reset()
    assert env.unwrapped.get_state().variant == {"draw": 1}


def test_a_game_from_another_package_is_recorded(tmp_path):
    site = install_own_game(tmp_path)
    env = {"PYTHONPATH": str(site), "MINARI_DATASETS_PATH": str(tmp_path / "datasets")}
    line = "record high-or-low --rule ties=lose --episodes 20"
    assert (
        "Wrote 20 episodes" in python("-m", "solitaire_agents.cli", *line.split(), env=env).stdout
    )


def test_minaris_own_collector_works():
    env = minari.DataCollector(helpers.make("scorpion"), record_infos=True)
    env.reset()
    assert env.step(env.unwrapped.sample_action())[1] > 0 or env.unwrapped.get_state().actions == (
        52,
    )


def test_cloning_the_value_agent(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    cli("record pyramid --agent value --episodes 400 --skip-forced")
    assert_beats_random(python(ROOT / "examples/clone_value.py").stdout)
