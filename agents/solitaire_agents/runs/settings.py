"""The settings that each algorithm takes, with their defaults and their limits.

PPO's and DQN's keys have Stable-Baselines3's names.
"""

import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.networks.readers import is_tokens
from solitaire_agents.networks.value_network import BLOCK
from solitaire_agents.players.endgame import MAX_ENDGAME
from solitaire_agents.players.value import MAX_SEARCH
from solitaire_env import load_game
from solitaire_env.authoring import Game
from solitaire_env.engine.settings import ON_ILLEGAL, REWARDS
from solitaire_env.utils.errors import check_choice

LONGEST_RUN = 10**13  # steps
MAX_THREADS = 4  # of the value learner

_MOST_IN_A_LIST = 16
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a word",
    list: f"a list of at most {_MOST_IN_A_LIST} whole numbers",
}


class Setting(NamedTuple):
    """What one key takes.

    Attributes:
        default: A bool, int, float, str or list of ints. Values must have its type.
        meaning: The key's comment in a config file.
        low: The least value allowed.
        high: The greatest.
        choices: The only values allowed, if they can be listed.
    """

    default: Any
    meaning: str
    low: float = -np.inf
    high: float = np.inf
    choices: tuple[Any, ...] = ()

    def checked(self, key: str, value: Any) -> Any:
        """The value as a plain Python one, or an error that says what the key takes."""
        plain = value.item() if isinstance(value, np.generic) else value
        if self.choices:
            if any(type(plain) is type(choice) and plain == choice for choice in self.choices):
                return plain
        elif _is_a(type(self.default), plain):
            numbers = plain if isinstance(plain, list | tuple) else [plain]
            if isinstance(plain, str) or all(self.low <= n <= self.high for n in numbers):
                return type(self.default)(plain)
        else:
            raise TypeError(f"{key} must be {self.allowed}, not {reprlib.repr(value)}")
        raise ValueError(f"{key} must be {self.allowed}, not {reprlib.repr(value)}")

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            listed = ", ".join(map(repr, self.choices))
            return f"one of {listed}" if len(self.choices) > 1 else listed
        kind = _KINDS[type(self.default)]
        return f"{kind} from {self.low:,} to {self.high:,}" if np.isfinite(self.high) else kind


def _is_a(kind: type, value: Any) -> bool:
    if kind is list:
        short = isinstance(value, list | tuple) and len(value) <= _MOST_IN_A_LIST
        return short and all(type(item) is int for item in value)
    if isinstance(value, bool):
        return kind is bool
    wider: dict[type, type] = {int: Integral, float: Real}
    return isinstance(value, wider.get(kind, kind))


def _with_defaults(settings: Mapping[str, Setting], **defaults: Any) -> dict[str, Setting]:
    changed = {key: settings[key]._replace(default=value) for key, value in defaults.items()}
    return {**settings, **changed}


_EVERY_RUN = {
    "steps": Setting(5_000_000, "how many decisions to train on", 1, LONGEST_RUN),
    "learning_rate": Setting(1.5e-3, "at the start; it falls in a line to 1%", 1e-9, 10),
    "seed": Setting(0, "one seed gives one run", 0, 2**64 - 1),
    "validations": Setting(20, "the most times that it plays its validation deals", 1, 10_000),
    "validation_deals": Setting(10_000, "how many of those there are", 1, 1_000_000),
    "obs": Setting("features", "the encoding that the agent reads"),
    "reward": Setting("progress", "what it learns from", choices=REWARDS),
    "skip_forced": Setting(True, "play the only legal action without asking the agent"),
    "winnable_only": Setting(False, "train and validate on deals that can be won"),
    "on_illegal": Setting("ignore", "what an illegal action does", choices=ON_ILLEGAL),
}
_NETWORK = {
    **_EVERY_RUN,
    "n_envs": Setting(512, "games played side by side", 1, 2**16),
    "optimizer": Setting("adam", "how gradients become steps", choices=("adam", "muon")),
    "gamma": Setting(1.0, "the discount", 0, 1),
    "net_arch": Setting([128, 64], "the layers of a flat network", 1, 2048),
}
_ACTOR_CRITIC = {
    **_NETWORK,
    "width": Setting(64, "the layers of a network that shares weights between actions", 1, 1024),
    "flat": Setting(False, "use a flat network even where weights could be shared"),
    "n_steps": Setting(8, "steps of each game between two updates", 1, 4096),
    "gae_lambda": Setting(0.6, "how far an advantage looks ahead", 0, 1),
    "ent_coef": Setting(0.005, "the weight of the entropy bonus", 0, 100),
    "vf_coef": Setting(2.0, "the weight of the value's loss", 0, 100),
}
_A2C = _with_defaults(
    _ACTOR_CRITIC,
    steps=2_000_000,
    obs="moves",
    optimizer="muon",
    learning_rate=0.015,
    n_envs=256,
    n_steps=4,
    width=32,
)
_PPO = {
    **_ACTOR_CRITIC,
    "batch_size": Setting(512, "steps in one minibatch", 2, 2**20),
    "n_epochs": Setting(1, "passes over each rollout", 1, 100),
    "clip_range": Setting(0.2, "how far one rollout may move the policy", 0.001, 100),
    "max_grad_norm": Setting(0.5, "longer gradients are cut to this", 0.001, 10**6),
    "normalize_advantage": Setting(True, "scale each minibatch's advantages"),
}
_DQN = {
    **_with_defaults(_NETWORK, steps=3_000_000, learning_rate=5e-4, n_envs=64),
    "buffer_size": Setting(200_000, "steps kept for replay", 1, 10**8),
    "batch_size": Setting(256, "steps in one minibatch", 1, 2**20),
    "n_steps": Setting(3, "rewards summed in a target", 1, 200),
    "train_freq": Setting(2, "steps of each game between two updates", 1, 4096),
    "gradient_steps": Setting(1, "minibatches in an update", 1, 4096),
    "target_update_interval": Setting(10_000, "steps between target updates", 1, 10**9),
    "tau": Setting(1.0, "how far one moves the target network", 0, 1),
    "learning_starts": Setting(5_000, "random steps before the first update", 0, 10**9),
    "exploration_fraction": Setting(0.1, "epsilon would reach 0 this far in", 0.001, 1),
    "exploration_final_eps": Setting(0.05, "epsilon stops falling here", 0, 1),
    "max_grad_norm": Setting(10.0, "longer gradients are cut to this", 0.001, 10**6),
}
_VALUE = {
    **_EVERY_RUN,
    "steps": Setting(20_000_000, "how many positions to train on", 1, LONGEST_RUN),
    "learning_rate": _EVERY_RUN["learning_rate"]._replace(default=0.06),
    "obs": Setting("cards", "with cards, the network reads `facts`", choices=("cards", "tokens")),
    "skip_forced": _EVERY_RUN["skip_forced"]._replace(choices=(True,)),
    "reward": Setting("win", "what the value predicts", choices=("win", "score")),
    "may_discard": Setting(True, "false forbids it to discard a card that fits"),
    "lambda": Setting(0.3, "how far a target looks ahead", 0, 1),
    "facts": Setting("facts", "the encoding that the network reads"),
    "width": Setting(128, f"of the first layer, a multiple of {BLOCK}", BLOCK, 4096),
    "fine_tune": Setting(False, "start from the shipped `value` of the game's usual rules"),
    "search": Setting(256, "the most positions that it lists for a move", 1, MAX_SEARCH),
    "learning_search": Setting(256, "the same while it learns", 1, MAX_SEARCH),
    "guided": Setting(False, "while it learns, search the most promising positions first"),
    "calibration_deals": Setting(0, "games that fit its chances to its agent's wins", 0, 10**6),
    "endgame": Setting(0, "with so few cards hidden, its agent plays exactly", 0, MAX_ENDGAME),
    "top_score": Setting(52, "the highest score, when that is the reward", 1, 10**6),
    "threads": Setting(2, "they play the games, and change no result", 1, MAX_THREADS),
}
ALGORITHMS = {"ppo": _PPO, "a2c": _A2C, "value": _VALUE, "dqn": _DQN}

# On `tokens` and `visible`, one set of settings serves all games.
_ROUNDS = Setting(1, "how often the network passes messages between cards", 1, 16)
_TOKEN_POLICY = {
    "steps": 1_000_000,
    "optimizer": "muon",
    "learning_rate": 6e-3,
    "width": 32,
    # One move changes a game's outcome far less than the next card does, so advantages lean on the
    # critic. With less entropy, a policy settles on never discarding before it has learned why.
    "gae_lambda": 0.1,
    "vf_coef": 20.0,
    "ent_coef": 0.15,
    "validations": 5,
}
_TOKEN_VALUE = {
    **{key: _VALUE[key] for key in (*_EVERY_RUN, "lambda", "search", "learning_search", "endgame")},
    **{key: _PPO[key] for key in ("n_envs", "n_steps", "batch_size", "optimizer")},
    "reward": _VALUE["reward"]._replace(choices=("win",)),
    "may_discard": _VALUE["may_discard"]._replace(meaning="it may always discard", choices=(True,)),
    "threads": _VALUE["threads"]._replace(meaning="they find winnable deals"),
    "width": Setting(32, "the size of the network's layers", 1, 1024),
    "rounds": _ROUNDS,
}
_ON_TOKENS = {
    "ppo": _with_defaults(
        {**_PPO, "rounds": _ROUNDS}, **_TOKEN_POLICY, n_envs=256, n_steps=4, batch_size=256
    ),
    "a2c": _with_defaults({**_A2C, "rounds": _ROUNDS}, **_TOKEN_POLICY, n_envs=128, n_steps=2),
    "value": _with_defaults(
        _TOKEN_VALUE,
        steps=1_000_000,
        rounds=2,
        learning_rate=6e-3,
        optimizer="muon",
        n_envs=128,
        n_steps=16,
        batch_size=256,
        search=64,
        learning_search=1,
        validations=2,
        **{"lambda": 0.6},
    ),
}


def is_on_tokens(game: Game, algo: str, obs: object) -> bool:
    """Whether an algorithm has its own settings for this encoding, which suit every game."""
    return algo in _ON_TOKENS and is_tokens(game, obs)


def declared_settings(game: str, algo: str, obs: object = None) -> dict[str, Setting]:
    """Every key that an algorithm takes for a game and an encoding, with the game's keywords."""
    played = load_game(game)
    check_choice("algo", algo, ALGORITHMS)
    keys = dict((_ON_TOKENS if is_on_tokens(played, algo, obs) else ALGORITHMS)[algo])
    if not keys["obs"].choices:
        encodings = tuple(played.encodings)
        usual = keys["obs"].default if keys["obs"].default in encodings else encodings[0]
        keys["obs"] = keys["obs"]._replace(default=usual, choices=encodings)
    for key, values in played.keywords.items():
        if key in keys:
            raise ValueError(f"{played.title}'s keyword {key!r} is also a setting of training")
        keys[key] = Setting(values[0], "a rule of the game", choices=values)
    return keys
