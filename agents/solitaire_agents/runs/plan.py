"""The plan that holds all the settings of a training run.

Settings are one flat dict. A value is the algorithm's default, or the game's, or the user's.
"""

import json
import textwrap
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np

from solitaire_agents.games import entry_of
from solitaire_agents.loading.catalogue import shipped_weights
from solitaire_agents.networks.value_network import BLOCK
from solitaire_agents.players.value import SEARCH_PARTS
from solitaire_agents.runs.settings import declared_settings, is_on_tokens
from solitaire_agents.utils.migrations import plan_tuning
from solitaire_env import State, load_game, saving
from solitaire_env.authoring import Game, Variant
from solitaire_env.core.deals import at_most
from solitaire_env.engine.afterstates import afterstate_encoding
from solitaire_env.engine.settings import SHARED, Settings
from solitaire_env.states.starts import check_starts

Values = Mapping[str, Any]  # as `Plan.settings` gives them

MAX_STARTS = 100_000  # every save writes them
MAX_BUFFER_BYTES = 16 * 10**9

_OWN_FIELDS = ("steps", "seed", "may_discard", "validations", "validation_deals")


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
        validation_deals: How many deals choose the weights that are kept.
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

    def rate_at(self, steps_done: int) -> float:
        """The learning rate after so many steps."""
        return self.rate * max(1 - steps_done / self.steps, 0.01)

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
        declared = declared_settings(self.game, self.algo, self.keywords.get("obs"))
        flat = {key: copy(held.get(key, each.default)) for key, each in declared.items()}
        starts = {"starts": self.starts} if self.starts else {}
        return {"game": self.game, "algo": self.algo, **flat, **starts}

    def to_toml(self) -> str:
        """`settings` as a config file, with a comment for each."""
        declared = declared_settings(self.game, self.algo, self.keywords.get("obs"))
        lines = []
        for key, value in self.settings.items():
            if key in declared:
                comment = f"{declared[key].meaning} ({declared[key].allowed})"
                lines += ["", *(f"# {line}" for line in textwrap.wrap(comment, 96))]
            lines.append(f"{key} = {json.dumps(value)}")  # for these types JSON is also TOML
        return "\n".join(lines) + "\n"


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
    rules = {key: given[key] for key in game.keywords if key in given}
    given = game.split_keywords(given)[1] | rules  # less the keywords that every game lets pass
    usual = declared_settings(game.name, algo)
    tuned = entry_of(game.name).training
    general = tuned.get(algo, {})
    obs = given.get("obs", general.get("obs", usual["obs"].default))
    declared = declared_settings(game.name, algo, obs)
    values = {key: each.default for key, each in declared.items()}
    if general.get("obs") == obs or not is_on_tokens(game, algo, obs):
        values.update(general)
    if obs == "visible":  # or cards would be buried by forced moves before they were ever seen
        values["skip_forced"] = False
    values.update(tuned.get(f"{algo}-{obs}", {}))
    values.update(given)
    for key, value in values.items():
        if key in usual and key not in declared:
            raise ValueError(f"{key} is a setting of {algo} on facts, and not with obs={obs!r}")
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
    for part in SEARCH_PARTS:
        game.part(part, "the value learner")
    if settings["obs"] == "tokens":
        afterstate_encoding(game, "tokens", "the value learner")
        rows = settings["n_envs"] * settings["n_steps"] * settings["learning_search"]
        _check_buffer(game, "tokens", rows, "n_envs times n_steps times learning_search")
        return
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
