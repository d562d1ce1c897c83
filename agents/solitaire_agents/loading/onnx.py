"""An ONNX file as an agent. onnxruntime plays it, so none of its author's code runs."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.players.agent import Agent, best_legal
from solitaire_agents.players.value import Value
from solitaire_env import FIRST_TRAINING_DEAL, Simulator, load_game
from solitaire_env.authoring import Array
from solitaire_env.core.game import MAX_ACTIONS
from solitaire_env.utils.errors import check_choice, require

MAX_BYTES = 500_000_000  # with the files of its external data

_PROBED_ROWS = 5


class NoEncodingError(ValueError):
    """An ONNX file names no encoding, and none was given."""


def is_onnx(path: Any) -> bool:
    return isinstance(path, str | Path) and Path(path).suffix.lower() == ".onnx"


def onnx_agent(path: Path, game: str, obs: str | None = None) -> Agent:
    """An `OnnxPolicy` if the file's first output has logits, or a `Value` if it has win chances.

    Args:
        path: The file.
        game: A short name or an id.
        obs: The encoding that it reads, if its metadata names none.
    """
    network = OnnxNetwork(path)
    named = network.metadata.get("obs")
    if named and obs and named != obs:
        raise ValueError(f"{path} names the encoding {named!r}, so it cannot play on {obs!r}")
    if not (named or obs):
        raise NoEncodingError(
            f"{path} does not say which encoding it reads: give the file the metadata `obs`."
            " For the players of evaluate and compare, obs= (--obs) will do"
        )
    played = load_game(game)
    obs = check_choice(f"the encoding of {path}", named or obs, played.encodings)
    deals = range(FIRST_TRAINING_DEAL, FIRST_TRAINING_DEAL + _PROBED_ROWS)
    shape = network.probe(Simulator(game, deals=deals).observe(obs), obs)

    agent: Agent
    if shape in ((), (1,)):
        try:
            agent = Value.from_function(game, network, obs=obs)
        except ValueError as error:
            raise ValueError(f"{path} gives win chances of afterstates, and {error}") from None
    elif shape in ((played.actions,), (MAX_ACTIONS,)):
        agent = OnnxPolicy(game, obs, network)
    else:
        raise ValueError(
            f"the first output of {path} has the shape [{', '.join(map(str, ('B', *shape)))}], and"
            f" must be logits, [B, {played.actions}] or [B, {MAX_ACTIONS}], or win chances, [B] or"
            " [B, 1]"
        )
    if (steps := network.metadata.get("steps")) is not None:
        if not steps.isdecimal():
            raise ValueError(f"the metadata `steps` of {path} must be digits, not {steps!r}")
        agent.training = {"steps": int(steps)}
    return agent


def read_onnx(path: Path) -> bytes:
    """The model, with its external data inside it, so that it can be sent to other machines."""
    require("onnx", "playing an ONNX file", "onnx", "onnxruntime")
    import onnx

    size = path.stat().st_size
    try:
        if size <= MAX_BYTES:
            model = onnx.load(path, "protobuf", load_external_data=False)
            fields = (field for tensor in model.graph.initializer for field in tensor.external_data)
            data_files = {path.parent / field.value for field in fields if field.key == "location"}
            size += sum(file.stat().st_size for file in data_files if file.is_file())
        if size <= MAX_BYTES:
            onnx.load_external_data_for_model(model, str(path.parent))  # refuses other folders
            return bytes(model.SerializeToString())
    except Exception as error:  # protobuf's and onnx's errors have no common class
        raise ValueError(
            f"{path} is damaged, or needs a file that is not in its folder: {error}"
        ) from None
    raise ValueError(f"{path} is too large: the limit is {MAX_BYTES // 10**6} MB, with its data")


class OnnxNetwork:
    """The first output of an ONNX file, for a batch of any size. It runs on one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.__name__ = str(path)  # for the errors of `Value.from_function`
        self._model = read_onnx(path)
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise ValueError(f"{path} must have one input, the observations, not {len(inputs)}")
        self._input: str = inputs[0].name
        self._shape: list[int | str | None] = inputs[0].shape  # a name or None for any size
        self._dtype = _numpy_type(path, inputs[0].type)
        self._output: str = self._session.get_outputs()[0].name
        rows = self._shape[0] if self._shape else None
        self._fixed_rows = rows if isinstance(rows, int) and rows > 0 else None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @cached_property
    def _session(self) -> Any:
        # onnxruntime reports its use over the network unless this is set before its import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised, and need not be printed too
        try:
            return onnxruntime.InferenceSession(self._model, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise ValueError(f"{self.path} is damaged, or cannot be run: {error}") from None

    def probe(self, observations: Array, obs: str) -> tuple[int, ...]:
        """Check that it takes these `[N, size]` observations. Returns a row's output shape."""
        size = observations.shape[1]
        declared = self._shape or ["B", size]  # a file may leave it open
        if len(declared) != 2 or (isinstance(declared[1], int) and declared[1] != size):
            raise ValueError(
                f"the input of {self.path} has the shape {declared}, and obs={obs!r} needs"
                f" [B, {size}]"
            )
        try:
            return self._outputs(observations).shape[1:]
        except ValueError:
            if self._fixed_rows:
                raise
        self._fixed_rows = 1  # a trace of one row can keep that size, whatever it declares
        return self._outputs(observations).shape[1:]

    def logits(self, observations: Array, actions: int) -> Array:
        """`[N, actions]`, with the lowest float in place of minus infinity."""
        return np.nan_to_num(self._without_nan(self._outputs(observations)[:, :actions]))

    def __call__(self, afterstates: Array) -> Array:
        """`[N]` win chances."""
        return self._without_nan(self._outputs(afterstates).reshape(-1))

    def _without_nan(self, outputs: Array) -> Array:
        if np.isnan(outputs).any():
            raise ValueError(f"{self.path} returned NaN")
        return outputs

    def _outputs(self, observations: Array) -> Array:
        """`[N, ...]`. A file with a fixed batch size is given whole batches, the last padded."""
        inputs = observations.astype(self._dtype)
        if self._fixed_rows is None:
            return self._run(inputs)
        batches = -(-len(inputs) // self._fixed_rows)
        padded = np.resize(inputs, (batches, self._fixed_rows, inputs.shape[1]))
        return np.concatenate([self._run(batch) for batch in padded])[: len(inputs)]

    def _run(self, inputs: Array) -> Array:
        try:
            outputs = np.atleast_1d(self._session.run([self._output], {self._input: inputs})[0])
        except Exception as error:
            raise ValueError(f"{self.path} cannot be run: {error}") from None
        if outputs.dtype.kind != "f" or len(outputs) != len(inputs):
            raise ValueError(
                f"the first output of {self.path} must have floats for each of {len(inputs)} rows,"
                f" logits or win chances, not {outputs.dtype} of shape {list(outputs.shape)}"
            )
        return outputs


def _numpy_type(path: Path, declared: str) -> np.dtype[Any]:
    """The type for an input that onnxruntime calls, say, "tensor(float)"."""
    name = declared.removeprefix("tensor(").removesuffix(")")
    try:
        return np.dtype("float32" if name == "float" else name)
    except TypeError:
        raise ValueError(f"the input of {path} must be numbers, not {declared}") from None


class OnnxPolicy(Agent):
    """Takes the legal action with the highest logit. `assess` gives the softmax."""

    def __init__(self, game: str, obs: str, network: OnnxNetwork) -> None:
        super().__init__(game, obs)
        self.network = network

    def choose(self, observations: Array, masks: Array) -> Array:
        return best_legal(self.network.logits(observations, self.game.actions), masks)

    def weigh(self, observations: Array, masks: Array) -> Array:
        from scipy.special import softmax  # here, as it is slow to import

        logits = self.network.logits(observations, self.game.actions).astype(float)
        return np.asarray(softmax(np.where(masks, logits, np.finfo(float).min), axis=1))
