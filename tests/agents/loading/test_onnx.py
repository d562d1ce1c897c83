"""An ONNX file as an agent."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("onnxruntime")

import onnx
from onnx import helper, numpy_helper

from helpers import python
from solitaire_agents import Value, benchmark, compare, evaluate, label, make_agent
from solitaire_agents.loading import onnx as loading
from solitaire_env import Simulator, State

SIZE = 656
TYPES = onnx.TensorProto


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights(outputs, seed=0):
    """Multiples of 1/1024, so that sums are exact in any order."""
    return np.random.default_rng(seed).integers(-4, 5, (SIZE, outputs)).astype(np.float32) / 1024


def write(path, matrix, *, then=(), rows="B", kind=TYPES.FLOAT, data=None, **metadata):
    """A linear network, and then some (operator, constant or None)."""
    nodes = [helper.make_node("Cast", ["x"], ["0"], to=TYPES.FLOAT)]
    constants = []
    for step, (operator, constant) in enumerate([("MatMul", matrix), *then]):
        inputs = [str(step)]
        if constant is not None:
            inputs.append(f"constant{step}")
            constants.append(numpy_helper.from_array(np.asarray(constant), inputs[1]))
        nodes.append(helper.make_node(operator, inputs, [str(step + 1)]))
    given = [helper.make_tensor_value_info("x", kind, [rows, len(matrix)])]
    outputs = [helper.make_empty_tensor_value_info(str(len(nodes) - 1))]
    graph = helper.make_graph(nodes, "linear", given, outputs, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    helper.set_model_props(model, {k: v for k, v in ({"obs": "tokens"} | metadata).items() if v})
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path, save_as_external_data=bool(data), location=data)
    return path


class Linear:
    obs = "tokens"

    def __init__(self, matrix):
        self.matrix = matrix

    def act(self, observations, masks):
        logits = observations @ self.matrix[:, : masks.shape[1]]
        return np.where(masks, logits, -np.inf).argmax(axis=1)


def assert_same_games(first, second, deals=13, **options):
    report = evaluate({"a": first, "b": second}, "golf", deals, ceiling=False, **options)
    np.testing.assert_array_equal(report.games["a"], report.games["b"])
    return report


@pytest.mark.parametrize(
    ("outputs", "options"),
    [
        (8, {}),
        (63, {"kind": TYPES.UINT8}),
        (8, {"kind": TYPES.INT64, "rows": 1}),
        (8, {"kind": TYPES.DOUBLE, "rows": 4}),
        (8, {"then": [("Reshape", [1, -1])]}),  # it declares any batch, and takes only one row
        (8, {"data": "policy.onnx.data"}),
    ],
)
def test_logits_are_played_as_numpy_plays_them(outputs, options):
    path = write("mine/policy.onnx", weights(outputs), **options)
    assert_same_games(path, Linear(weights(outputs)))


def test_it_gives_probabilities_and_plays_legally_among_minus_infinities():
    sim = Simulator("golf", deals=range(20))
    seen, masks = sim.observe("tokens"), sim.masks()
    odds = np.exp(seen @ weights(8)) * masks
    chances = make_agent(write("a.onnx", weights(8)), "golf").assess(seen, masks)
    assert np.nan_to_num(chances) == pytest.approx(odds / odds.sum(axis=1, keepdims=True), 1e-5)
    hopeless = write("b.onnx", weights(8), then=[("Add", np.float32("-inf"))])
    assert masks[np.arange(20), make_agent(hopeless, "golf").act(seen, masks)].all()


# Exact too, so that numpy breaks ties as onnxruntime does.
TO_CHANCES = [("Mul", np.float32(1 / 64)), ("Add", np.float32(0.5))]


@pytest.mark.parametrize(
    "options",
    [
        {"then": TO_CHANCES},
        {"then": [*TO_CHANCES, ("Reshape", [-1])]},
        {"then": [*TO_CHANCES, ("Squeeze", None)], "rows": 1},
    ],
)
def test_win_chances_are_played_by_the_search(options):
    matrix = weights(1)[:, 0]
    own = Value.from_function("golf", lambda rows: rows @ matrix / 64 + 0.5)
    path = write("value.onnx", weights(1), **options)
    assert assert_same_games(path, own, 4, obs="tokens").results[0].obs == "tokens"
    states = [State.new("golf", deal=0)]
    np.testing.assert_array_equal(label(states, path), label(states, own))
    assert make_agent(f"planner:{path}", "golf").facts == "tokens"


def test_the_encoding_is_named_by_the_file_or_by_the_caller():
    named, bare = write("named.onnx", weights(63)), write("bare.onnx", weights(63), obs="")
    assert_same_games(named, bare, obs="tokens")
    assert make_agent(bare, "golf", obs="visible").obs == "visible"
    with pytest.raises(TypeError, match="obs is for an ONNX file"):
        make_agent("ppo", "golf", obs="tokens")
    with pytest.raises(ValueError, match=r"bare\.onnx does not say which encoding"):
        evaluate(bare, "golf", 1)
    for score in (evaluate, lambda path, game, *deals, obs: benchmark(path, games=game, obs=obs)):
        with pytest.raises(ValueError, match=r"named\.onnx names the encoding 'tokens'"):
            score(named, "golf", 1, obs="visible")
    visible = write("visible.onnx", weights(63), obs="visible")
    scores = benchmark([bare, visible], 2, games=["golf", "pyramid"]).results
    assert [score.obs for score in scores] == ["tokens", "visible"]


def test_a_folder_of_files_is_an_entry_with_seeds(cli):
    for seed in (10, 2, 1):
        write(f"mine/seed-{seed}.onnx", weights(63, seed), steps="5000", data=f"{seed}.data")
    write("mine/best.onnx", weights(63))
    in_numpy = [Linear(weights(63, seed)) for seed in (1, 2, 10)]
    result = benchmark({"files": "mine", "numpy": in_numpy}, 100, games=["pyramid", "tripeaks"])
    files, numpy = result.results
    assert (files.score, files.score_ci, files.steps) == (numpy.score, numpy.score_ci, 5000)
    assert [row["seed"] for row in result.rows()[:3]] == [1, 2, 10]
    assert "best.onnx is left out" in str(result)
    [row] = json.loads(cli("compare mine --game golf --deals 5 --json --no-ceiling").out)["results"]
    assert (row["seeds"], row["fixed"]) == (3, False)
    assert "with compare" in cli("evaluate golf --agent mine", code=2).err
    for name, cause in [("seed-3", "copies of the same weights"), ("seed-01", "the same seed")]:
        shutil.copy("mine/seed-2.onnx", f"mine/{name}.onnx")
        with pytest.raises(ValueError, match=cause):
            compare("mine", 5, game="golf")


def test_planners_over_files_are_seeds():
    paths = [write(f"{seed}.onnx", weights(1, seed), then=TO_CHANCES) for seed in range(2)]
    planners = [f"planner@0.01:{path}" for path in paths]
    assert compare({"mine": planners}, 1, game="golf").results[0].seeds == 2


ONE_SEED = "mine/{game}/seed-0.onnx"
ALL_SEEDS = "mine/{game}"


def test_an_imported_path_names_the_same_agent_in_every_command(cli):
    for seed in range(2):
        write(f"mine/golf/seed-{seed}.onnx", weights(63, seed))
    assert_same_games("test_onnx:ONE_SEED", Linear(weights(63)))
    for result in (
        compare("test_onnx:ALL_SEEDS", 2, game="golf"),
        benchmark("test_onnx:ALL_SEEDS", 2, games=["golf"]),
    ):
        assert result.results[0].seeds == 2
    for line in ("evaluate golf --agent test_onnx:ALL_SEEDS", "watch golf --agent mine/golf"):
        assert "mine/golf holds several agents" in cli(line, code=2).err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"matrix": weights(9)}, r"has the shape \[B, 9\], and must be logits, \[B, 8\]"),
        ({"matrix": weights(8)[:100]}, r"obs='tokens' needs \[B, 656\]"),
        ({"then": [("Reshape", [-1, 2, 4])]}, r"has the shape \[B, 2, 4\]"),
        ({"then": [("Reshape", [-1])]}, "must have floats for each of 1 rows"),
        ({"then": [("ArgMax", None)]}, "must have floats .* not int64"),
        ({"then": [("Mul", np.float32("nan"))]}, "returned NaN"),
        ({"matrix": weights(1), "then": [("Mul", np.float32("nan"))]}, "returned NaN"),
        ({"matrix": weights(1), "then": [("Add", np.float32(50))]}, "from 0 to 1"),
        ({"then": [("NoSuchOperator", None)]}, "cannot be run"),
        ({"kind": TYPES.STRING}, "must be numbers"),
        ({"obs": "pixels"}, "must be one of"),
        ({"steps": "lots"}, "must be digits"),
    ],
)
def test_a_wrong_network_is_refused_by_name(capfd, options, cause):
    write("wrong.onnx", **{"matrix": weights(8), **options})
    with pytest.raises(ValueError, match=cause) as raised:
        evaluate({"mine": "wrong.onnx"}, "golf", 3, ceiling=False)
    assert "wrong.onnx" in str(raised.value)
    assert capfd.readouterr().err == ""


def test_a_damaged_or_large_file_is_refused_by_name(cli, monkeypatch):
    whole = Path(write("whole.onnx", weights(8))).read_bytes()
    for contents in (b"", whole[: len(whole) // 2], b"version https://git-lfs\n"):
        Path("bad.onnx").write_bytes(contents)
        assert "bad.onnx is damaged" in cli("evaluate golf --agent bad.onnx", code=2).err
    monkeypatch.setattr(loading, "MAX_BYTES", len(whole) // 2)
    for path in ("whole.onnx", write("split.onnx", weights(8), data="split.data")):
        assert f"{path} is too large" in cli(f"evaluate golf --agent {path}", code=2).err


@pytest.mark.parametrize("place", ["gone.data", "../outside.data", "{}/outside.data", "link.data"])
def test_data_from_outside_its_folder_is_refused(tmp_path, place):
    write("in/policy.onnx", weights(8), data="weights.data")
    Path("in/weights.data").rename("outside.data")
    if place == "link.data":
        try:
            Path("in/link.data").symlink_to(tmp_path / "outside.data")
        except OSError:
            pytest.skip("this system does not allow links")
    model = onnx.load("in/policy.onnx", load_external_data=False)
    model.graph.initializer[0].external_data[0].value = place.format(tmp_path)
    Path("in/policy.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ValueError, match=r"policy\.onnx .* needs a file that is not in its folder"):
        make_agent("in/policy.onnx", "golf")


def test_other_commands_take_its_path(cli):
    policy, value = write("p.onnx", weights(8)), write("v.onnx", weights(1), then=TO_CHANCES)
    Path("table.txt").write_text(str(State.new("golf", deal=3)), "utf-8")
    assert "%" in cli(f"advise golf table.txt --agent {policy}").out
    assert cli(f"watch golf --deal 3 --agent {value}").out
    line = f"evaluate golf --agent {policy} --judge {value} --deals 2 --no-ceiling --json"
    assert json.loads(cli(line).out)["results"][0]["loss_per_game"] >= 0


def test_telemetry_is_turned_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")  # onnxruntime has read it already
    make_agent(write("policy.onnx", weights(8)), "golf")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.slow
def test_jobs_play_the_same_games_with_no_torch():
    write("p.onnx", weights(8), data="p.data")
    write("v.onnx", weights(1), then=TO_CHANCES)
    code = """
import sys
from solitaire_agents import evaluate
assert "onnxruntime" not in sys.modules
here, there = (evaluate(["p.onnx", "v.onnx"], "golf", 510, ceiling=False, jobs=n) for n in (1, 2))
assert all((here.games[name] == there.games[name]).all() for name in here.games)
assert "torch" not in sys.modules
"""
    python("-c", code)
