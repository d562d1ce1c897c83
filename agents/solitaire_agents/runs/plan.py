"""A training run's settings: what each algorithm takes, and the plan that holds their values.

Settings are one flat dict. A value is the algorithm's default, or the game's, or the user's.
PPO's and DQN's keys have Stable-Baselines3's names.
"""

import json
import reprlib
import textwrap
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.games import entry_of
from solitaire_agents.loading.catalogue import shipped_weights
from solitaire_agents.networks.value_network import BLOCK
from solitaire_agents.players.endgame import MAX_ENDGAME
from solitaire_agents.players.value import MAX_SEARCH
from solitaire_agents.utils.migrations import plan_tuning
from solitaire_env import State, load_game, saving
from solitaire_env.authoring import Game, Variant
from solitaire_env.core.deals import at_most
from solitaire_env.engine.settings import ON_ILLEGAL, REWARDS, SHARED, Settings
from solitaire_env.states.starts import check_starts
from solitaire_env.utils.errors import check_choice

Values = Mapping[str, Any]  # as `Plan.settings` gives them

LONGEST_RUN = 10**13  # steps
MAX_STARTS = 100_000  # every save writes them
MAX_BUFFER_BYTES = 16 * 10**9
MAX_THREADS = 4  # of the value learner

_OWN_FIELDS = ("steps", "seed", "may_discard", "validations", "validation_deals")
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
    "obs": _EVERY_RUN["obs"]._replace(default="cards", choices=("cards",)),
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


@dataclass(frozen=True)
class Plan:
    """All the settings of one run. `make_plan` makes one, and `train` carries it out.

    Read them from `settings`. The fields hold the same values, grouped as `run.json` stores them.

    Attributes:
        game: The game's short name.
        algo: "ppo", "a2c", "value" or "dqn".
        steps: Decisions to train on; for the value learner, positions.
        rate: The learning rate at the start. It falls in a line to nearly nothing.
        keywords: Those of the environment.
        tuning: The algorithm's other settings.
        seed: One seed gives one run.
        may_discard: False forbids the value learner to discard a card that fits.
        validation_deals: How many deals choose the checkpoint that is kept.
        validations: How often in the run they are played.
        starts: Where its games start, if not on fresh deals: deal numbers, decks as lists of
            cards, and states as the text of saved games.
    """

    game: str
    algo: str
    steps: int
    rate: float
    keywords: dict[str, Any]
    tuning: dict[str, Any]
    seed: int = 0
    may_discard: bool = True
    validation_deals: int = 10_000
    validations: int = 20
    starts: list[Any] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        vars(self)["tuning"] = plan_tuning(self.algo, self.keywords, self.tuning)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(vars(Plan(**fields)))

    def rate_at(self, done: int) -> float:
        """The learning rate after so many steps."""
        return self.rate * max(1 - done / self.steps, 0.01)

    @property
    def variant(self) -> Variant:
        """The values of the game's own keywords."""
        return load_game(self.game).split_keywords(self.keywords)[0]

    @property
    def environment(self) -> dict[str, Any]:
        """All the keywords to make the training games with."""
        starts: Any = _decoded(self.starts) or None
        if starts and all(isinstance(start, int) for start in starts):
            starts = np.array(starts, np.uint64)  # deals, even if their order looks like a deck
        return {**self.keywords, "starts": starts}

    @property
    def dealt(self) -> list[int | list[int]]:
        """The deal number, or else the deck, of each of `starts`."""
        return [
            (list(start.deck) if start.deal is None else start.deal)
            if isinstance(start, State)
            else start
            for start in _decoded(self.starts)
        ]

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting under its flat key. `make_plan(**plan.settings)` repeats the plan."""
        held = {**vars(self), "learning_rate": self.rate, **self.keywords, **self.tuning}
        declared = declared_settings(self.game, self.algo)
        flat = {key: copy(held.get(key, each.default)) for key, each in declared.items()}
        starts = {"starts": self.starts} if self.starts else {}
        return {"game": self.game, "algo": self.algo, **flat, **starts}

    def to_toml(self) -> str:
        """`settings` as a config file, with a comment for each."""
        declared = declared_settings(self.game, self.algo)
        lines = []
        for key, value in self.settings.items():
            if key in declared:
                comment = f"{declared[key].meaning} ({declared[key].allowed})"
                lines += ["", *(f"# {line}" for line in textwrap.wrap(comment, 96))]
            lines.append(f"{key} = {json.dumps(value)}")  # for these types JSON is also TOML
        return "\n".join(lines) + "\n"


def declared_settings(game: str, algo: str) -> dict[str, Setting]:
    """Every key that an algorithm takes for a game, the game's own keywords among them."""
    played = load_game(game)
    keys = dict(ALGORITHMS[check_choice("algo", algo, ALGORITHMS)])
    if not keys["obs"].choices:
        encodings = tuple(played.encodings)
        obs = keys["obs"].default if keys["obs"].default in encodings else encodings[0]
        keys["obs"] = keys["obs"]._replace(default=obs, choices=encodings)
    for key, values in played.keywords.items():
        if key in keys:
            raise ValueError(f"{played.title}'s keyword {key!r} is also a setting of training")
        keys[key] = Setting(values[0], "a rule of the game", choices=values)
    return keys


def make_plan(game: str, algo: str = "ppo", **settings: Any) -> Plan:
    """The tuned plan for a game and an algorithm, with these changes.

    Args:
        game: A short name or an id.
        algo: "ppo", "a2c", "value" or "dqn".
        **settings: Any of the keys in `make_plan(game, algo).settings`: `steps`, `seed`, the
            environment's keywords and the algorithm's own. None leaves the default. `starts`
            is a pool of deal numbers, decks or `State`s to train on.

    Raises:
        TypeError: For an unknown key, with the nearest known one, or a value of the wrong type.
        ValueError: For a value out of range.

    Examples:
        >>> plan = make_plan("pyramid", steps=100_000, learning_rate=1e-3, width=32)
        >>> plan.steps, plan.settings["width"]
        (100000, 32)
    """
    played = load_game(game)
    given = {key: value for key, value in settings.items() if value is not None}
    starts = given.pop("starts", None)
    if algo == "value" and starts is not None:
        raise ValueError("the value learner deals its own games, so it takes no starts")
    if algo != "value" and not given.pop("may_discard", True):
        raise ValueError("only the value learner can be forbidden to discard")
    values = _checked_values(played, algo, given)

    keywords = {key: values.pop(key) for key in (*SHARED, *played.keywords)}
    variant = Settings.checked(played, keywords).variant
    own = {key: values.pop(key) for key in _OWN_FIELDS if key in values}
    if starts is not None:
        own["starts"] = _encoded(starts, played, variant)
    rate = values.pop("learning_rate")
    return Plan(played.name, algo, rate=rate, keywords=keywords, tuning=values, **own)


def _checked_values(game: Game, algo: str, given: dict[str, Any]) -> dict[str, Any]:
    """Every setting, checked: the algorithm's default, or else the game's, or else the given."""
    declared = declared_settings(game.name, algo)
    rules = {key: given[key] for key in game.keywords if key in given}
    given = game.split_keywords(given)[1] | rules  # less the keywords that every game lets pass
    tuned = entry_of(game.name).training
    values = {key: each.default for key, each in declared.items()}
    values.update(tuned.get(algo, {}))
    values.update(tuned.get(f"{algo}-{given.get('obs', values['obs'])}", {}))
    values.update(given)
    for key, value in values.items():
        if key not in declared:
            nearest = _nearest_key(key, [*declared, "starts"])
            raise TypeError(f"{algo} has no setting {key!r}: the nearest is {nearest!r}")
        values[key] = declared[key].checked(key, value)
    if "validation_deals" not in given:  # a short run should not spend its time validating
        enough = max(values["steps"] // 1000, 500)
        values["validation_deals"] = min(enough, values["validation_deals"])
    check = {"value": _check_value, "dqn": _check_dqn}.get(algo, _check_rollout)
    check(values, game)
    return values


def _nearest_key(key: str, known: Iterable[str]) -> str:
    """The known key that someone who typed `key` most likely meant."""
    known = list(known)
    typed = key.lower()
    initials = [name for name in known if typed == "".join(w[0] for w in name.split("_"))]
    parts = [name for name in known if typed in name.split("_")]
    return (initials or parts or get_close_matches(typed, known, 1, cutoff=0))[0]


def _check_buffer(game: Game, obs: str, observations: int, keys: str) -> None:
    """Refuse observations that torch cannot read, or more than a machine is likely to hold."""
    if game.encodings[obs].facts:
        raise ValueError(f"obs={obs!r} is a list of indices, which only `value` reads")
    if (size := 4 * observations * game.encodings[obs].size) > MAX_BUFFER_BYTES:
        raise ValueError(
            f"{keys} asks for {size // 10**9:,} GB of observations,"
            f" and the limit is {MAX_BUFFER_BYTES // 10**9} GB"
        )


def _check_rollout(settings: Values, game: Game) -> None:
    rollout = settings["n_envs"] * settings["n_steps"]
    _check_buffer(game, settings["obs"], rollout, "n_envs times n_steps")
    if "batch_size" in settings and rollout % settings["batch_size"] == 1:
        raise ValueError(  # the standard deviation of one advantage is NaN
            f"n_envs times n_steps is {rollout:,}, which leaves a minibatch of one step:"
            " choose a batch_size that divides it"
        )


def _check_dqn(settings: Values, game: Game) -> None:
    if game.masked:
        raise ValueError(
            f"{game.title} needs action masks, so it trains with ppo, a2c or value, not with 'dqn'"
        )
    _check_buffer(game, settings["obs"], 2 * settings["buffer_size"], "buffer_size")


def _check_value(settings: Values, game: Game) -> None:
    for part in ("afterstates", "hidden.recall", "encodings.cards"):
        game.part(part, "the value learner")
    if not game.part(f"encodings.{settings['facts']}", "the value learner").facts:
        raise ValueError(f"facts must name an encoding of facts, unlike {settings['facts']!r}")
    if settings["width"] % BLOCK:
        raise ValueError(f"width must be a multiple of {BLOCK}, not {settings['width']}")
    if settings["fine_tune"]:
        shipped = shipped_weights("value", game.name)
        shape = {"facts": shipped.options["facts"], "width": shipped.arrays["facts"].shape[1]}
        for key, value in shape.items():
            if settings[key] != value:
                raise ValueError(f"fine_tune needs the shipped network's {key}, which is {value!r}")
    if not settings["may_discard"] and game.discard is None:
        raise ValueError(f"{game.title} has no card to discard, so leave may_discard as it is")


def _encoded(starts: Any, game: Game, variant: Variant) -> list[Any]:
    """Starts as JSON holds them."""
    if isinstance(starts, Iterable) and not isinstance(starts, str | bytes | Mapping):
        starts = at_most(MAX_STARTS, starts, "starts of a run")
    items = check_starts(_decoded(starts) if isinstance(starts, list) else starts, game, **variant)
    if not len(items):
        raise ValueError("starts is empty: give at least one deal, deck or state")
    return [
        saving.to_text(item) if isinstance(item, State) else np.asarray(item).tolist()
        for item in items
    ]


def _decoded(starts: list[Any]) -> list[Any]:
    """Only a saved game's text has a colon; a deck's has none."""
    return [saving.from_text(s) if isinstance(s, str) and ":" in s else s for s in starts]
