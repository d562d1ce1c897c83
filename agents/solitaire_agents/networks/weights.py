"""A trained agent as it is stored: arrays and a JSON header in one versioned .npz file."""

import hashlib
import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from solitaire_agents.utils.migrations import layer_key, value_options
from solitaire_env import FIRST_TRAINING_DEAL, Simulator, game_names, load_game
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.engine.settings import Settings
from solitaire_env.utils.files import write_atomically

WEIGHTS_FILE = "agent.npz"  # its name in a run's folder

TOKEN_POLICY = "token-policy"  # the kinds of network that are played in torch
TOKEN_VALUE = "token-value"

FORMAT = 2
MAX_BYTES = 200_000_000  # unpacked

_FINGERPRINT_GAMES = 2048
_DAMAGE = (zipfile.BadZipFile, zlib.error, TokenError, EOFError, KeyError, ValueError, TypeError)


def relu(values: Array) -> Array:
    return np.maximum(values, 0)


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(values / 2)  # this form cannot overflow


#: By the names of torch's modules, with their default arguments.
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "ReLU": relu,
    "Tanh": np.tanh,
    "Sigmoid": _sigmoid,
    "SiLU": lambda values: values * _sigmoid(values),
    "LeakyReLU": lambda values: np.maximum(values, 0.01 * values),
    "ELU": lambda values: relu(values) + np.expm1(np.minimum(values, 0)),
    "Softplus": lambda values: np.logaddexp(values, 0),
    "Mish": lambda values: values * np.tanh(np.logaddexp(values, 0)),
    "GELU": lambda values: values * 0.5 * (1 + np.vectorize(math.erf, "f")(values / math.sqrt(2))),
    "Identity": lambda values: values,
}


@dataclass(frozen=True)
class Weights:
    """A trained agent as it is stored: plain arrays and a JSON header, with nothing pickled.

    Attributes:
        network: The kind of network, such as "scorer", "mlp" or "value".
        game: The game's short name.
        keywords: Those of the environment that it was trained on.
        arrays: The network's numbers, by layer.
        options: The network's other settings.
        training: How it was made, for people.
        fingerprint: A hash of how its game played when it was trained. Files from before
            release 0.4 have none.

    Examples:
        >>> shipped_weights("value", "golf").options["facts"]
        'facts'
    """

    network: str
    game: str
    keywords: dict[str, Any]
    arrays: dict[str, Array] = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    fingerprint: str | None = None

    def __post_init__(self) -> None:
        vars(self)["arrays"] = {layer_key(key): array for key, array in self.arrays.items()}
        if self.network == "value":
            vars(self)["options"] = value_options(self.keywords, self.options)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(vars(Weights(**fields)))

    @classmethod
    def trained_now(
        cls,
        network: str,
        game: str,
        keywords: dict[str, Any],
        arrays: dict[str, Array],
        options: dict[str, Any],
    ) -> "Weights":
        """Weights with the fingerprint of the game as it plays in this process."""
        played = load_game(game)
        fingerprint = fingerprint_of(played, played.split_keywords(keywords)[0])
        return cls(network, game, keywords, arrays, options, fingerprint=fingerprint)

    def save(self, path: Path) -> None:
        write_archive(path, {k: v for k, v in vars(self).items() if k != "arrays"}, self.arrays)

    @classmethod
    def load(cls, path: Path) -> "Weights":
        header, arrays = read_archive(path)
        if "plan" in header:
            raise ValueError(f"{path} is a checkpoint, for resuming: give the run's folder instead")
        check_installed(header.get("game"), path)
        try:
            weights = cls(arrays=arrays, **header)
            Settings.checked(load_game(weights.game), weights.keywords)
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError("some of its numbers are not finite")
        except (TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path} does not hold an agent's weights: {error}") from None
        return weights


@cache
def fingerprint_of(game: Game, variant: Variant) -> str:
    """A hash of the legal moves, scores and wins of some fixed games. It never changes.

    Half of the games are played at random. The rest mostly take the first or the last legal
    action, which in most games goes further.
    """
    rows = np.arange(_FINGERPRINT_GAMES)
    sim = Simulator(game.name, deals=FIRST_TRAINING_DEAL + rows, **variant)
    digest = hashlib.sha256()
    while not sim.done.all():
        masks = sim.masks()
        legal = masks.sum(axis=1)
        random = (rows * 64 + sim.moves) ** 3 % 1_000_003
        nth = np.choose(rows % 4, [random, random, 0, -1])
        nth = np.where(random % 7 == 0, random // 7, nth) % np.maximum(legal, 1)
        sim.step((masks.cumsum(axis=1) > nth[:, None]).argmax(axis=1))
        digest.update(np.column_stack([masks, sim.scores, sim.won]).astype("<i4").tobytes())
    return digest.hexdigest()[:16]


def check_installed(game: object, path: Path) -> None:
    """Refuse a file that names a game which this process does not know."""
    if isinstance(game, str) and game not in game_names():
        raise ValueError(
            f"{path} is for the game {game!r}, which is not installed: install its package, or run"
            " the file that registers it first (solitaire-rl --load FILE.py ...)"
        )


def write_archive(path: Path, header: dict[str, Any], arrays: dict[str, Array]) -> None:
    buffer = io.BytesIO()
    text = np.frombuffer(json.dumps({"format": FORMAT, **header}).encode(), np.uint8)
    np.savez_compressed(buffer, header=text, **arrays)  # type: ignore[arg-type]
    write_atomically(path, buffer.getvalue(), overwrite=True)


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        with zipfile.ZipFile(path) as zipped:
            if sum(member.file_size for member in zipped.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES // 10**6} MB")
        with np.load(path, allow_pickle=False) as file:
            header = json.loads(file["header"].tobytes())
            arrays = {layer_key(key): array for key, array in file.items()}
        del arrays["header"]
        version = int(header.pop("format"))
    except (*_DAMAGE, AttributeError, RuntimeError, MemoryError) as error:
        raise ValueError(f"{path} is truncated, damaged or not ours: {error}") from None
    if version > FORMAT:
        raise ValueError(f"{path} has the newer format {version}: upgrade solitaire-env to read it")
    return header, arrays
