"""Ray and RLlib, on a cluster that these tests start. They run only inside offline.sh."""

import json
import os
import socket
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster

from helpers import ROOT, DiesOnce, assert_beats_random, assert_same, python, untimed
from solitaire_agents import evaluate
from solitaire_agents.runs.plan import make_plan
from solitaire_agents.training.loop import Run, UnfinishedWarning
from solitaire_agents.training.seeds import train_seeds
from solitaire_agents.utils.workers import WorkerError, Workers


@pytest.fixture(scope="module", autouse=True)
def offline():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    assert (Path.home() / "ray_bootstrap_config.yaml").exists()


@pytest.fixture(scope="module")
def cluster(offline):
    """Its address. Ray believes in its one GPU, which no test uses."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT / "tests/support"), prepend=os.pathsep)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps it on 127.0.0.1
        head = {"num_cpus": 2, "num_gpus": 1, "include_dashboard": False}
        started = Cluster(initialize_head=True, head_node_args=head, enable_token_auth=False)
        yield started.address
        ray.shutdown()
        started.shutdown()


def test_a_task_reserves_a_gpu_if_its_device_needs_one(cluster, monkeypatch):
    def gpus(device):
        [outcome] = Workers(ray=cluster, device=device).each(lambda _: len(ray.get_gpu_ids()), [0])
        return outcome.result

    assert [gpus(device) for device in ("cpu", "cuda", "auto")] == [0, 1, 1]
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 2})
    assert gpus("auto") == 0
    with pytest.raises(WorkerError, match="no GPU"):
        gpus("cuda")


def test_a_bootstrap_file_keeps_ray_from_asking_for_cloud_metadata(monkeypatch):
    from ray._common.usage import usage_lib

    asked = []
    monkeypatch.setattr(usage_lib, "get_cloud_from_metadata_requests", lambda: asked.append(1))
    usage_lib.get_cluster_config_to_report(str(Path.home() / "ray_bootstrap_config.yaml"))
    assert not asked
    usage_lib.get_cluster_config_to_report(str(Path.home() / "absent.yaml"))
    assert asked


def test_rllib_example(cluster):
    done = python(ROOT / "examples/rllib_ppo.py", 12, env={"RAY_ADDRESS": cluster})
    assert_beats_random(done.stdout)


def test_ray_gives_the_result_of_one_process_though_a_worker_dies(cluster, tmp_path):
    agents = [DiesOnce(tmp_path / "died"), "ppo"]
    report = evaluate(agents, "scorpion", range(9_000, 11_000), ray=cluster)
    assert (tmp_path / "died").exists()
    assert report == evaluate(agents, "scorpion", range(9_000, 11_000))


def test_a_failed_task_on_ray_does_not_stop_the_others(cluster):
    ended = sorted(
        Workers(ray=cluster).each(lambda n: 6 // n if n >= 0 else os._exit(1), [0, -1, 3])
    )
    assert [type(done.error) for done in ended[:2]] == [ZeroDivisionError, WorkerError]
    assert ended[2].result == 2


@pytest.mark.parametrize(
    "line", ["solve scorpion --deals 0-99999", "evaluate pyramid --deals 1500"]
)
def test_the_commands_join_a_cluster(cluster, line):
    command = "-m", "solitaire_agents.cli", *line.split(), "--json"
    read = untimed if line.startswith("evaluate") else json.loads
    assert read(python(*command, "--ray", cluster).stdout) == read(python(*command).stdout)


def test_seeds_come_back_from_ray_as_they_would_be_trained_here(cluster, tmp_path):
    def study(steps, name, seeds, **where):
        plan = make_plan("pyramid", "a2c", steps=steps, validations=1, validation_deals=20)
        return train_seeds(plan, tmp_path / name, seeds, extend=True, **where)

    (tmp_path / "ray/seed-3").mkdir(parents=True)
    (tmp_path / "ray/seed-3/notes.txt").write_text("mine")
    for name in ("here", "ray"):
        study(1024, name, [1])  # to be resumed
    here = study(2048, "here", [1, 2])
    with pytest.warns(UnfinishedWarning, match="failed: 3"):
        away = study(2048, "ray", [1, 2, 3], ray=cluster, jobs=1)
    for seed in (1, 2):
        one, other = here.runs[seed].folder, away.runs[seed].folder
        assert_same(Run.load(one)[1], Run.load(other)[1])
        assert {path.name for path in one.iterdir()} == {path.name for path in other.iterdir()}
        assert len([*one.glob("tensorboard/*")]) == len([*other.glob("tensorboard/*")])
