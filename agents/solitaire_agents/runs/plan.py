"""What a training run is to do: an algorithm's defaults, then the game's, then the user's."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from solitaire_agents.games import entry_of
from solitaire_agents.networks.released import full_tuning
from solitaire_agents.runs.network_settings import A2C, DQN, PPO
from solitaire_agents.runs.settings import Setting, SettingTypeError, config_text, nearest_key
from solitaire_agents.runs.value_settings import VALUE
from solitaire_env import State, load_game, saving
from solitaire_env.authoring import Game, Variant
from solitaire_env.deck.deals import at_most
from solitaire_env.engine.keywords import SHARED, Settings
from solitaire_env.errors import check_choice
from solitaire_env.records.starts import check_starts

ALGORITHMS = {"ppo": PPO, "a2c": A2C, "value": VALUE, "dqn": DQN}
MAX_STARTS = 100_000  # every save writes them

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
        vars(self)["tuning"] = full_tuning(self.algo, self.keywords, self.tuning)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(vars(Plan(**fields)))

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> "Plan":
        """The plan with these stored fields."""
        return cls(**fields)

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
        return config_text(self.settings, declared_settings(self.game, self.algo))


def declared_settings(game: str, algo: str) -> dict[str, Setting]:
    """Every key that an algorithm takes for a game."""
    return ALGORITHMS[check_choice("algo", algo, ALGORITHMS)].settings_for(load_game(game))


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
    values = _settled(played, algo, given)

    keywords = {key: values.pop(key) for key in (*SHARED, *played.keywords)}
    variant = Settings.checked(played, keywords).variant
    own = {key: values.pop(key) for key in _OWN_FIELDS if key in values}
    if starts is not None:
        own["starts"] = _encoded(starts, played, variant)
    rate = values.pop("learning_rate")
    return Plan(played.name, algo, rate=rate, keywords=keywords, tuning=values, **own)


def _settled(game: Game, algo: str, given: dict[str, Any]) -> dict[str, Any]:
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
            nearest = nearest_key(key, [*declared, "starts"])
            raise SettingTypeError(f"{algo} has no setting {key!r}: the nearest is {nearest!r}")
        values[key] = declared[key].checked(key, value)
    if "validation_deals" not in given:  # a short run should not spend its time validating
        enough = max(values["steps"] // 1000, 500)
        values["validation_deals"] = min(enough, values["validation_deals"])
    ALGORITHMS[algo].check(values, game)
    return values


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
