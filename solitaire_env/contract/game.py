"""What a game provides. Everything else in the package is written against this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from math import prod
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.contract.encoding import Encoding
from solitaire_env.contract.parts import Afterstates, DealFormat, Hidden, Notation, Pruning, Rules
from solitaire_env.contract.registry import module_of
from solitaire_env.contract.scene import Scene
from solitaire_env.contract.variant import Choices, Variant
from solitaire_env.errors import check_integer
from solitaire_env.kernels.arrays import Record

MAX_ACTIONS = 63  # a set of them is a positive 64-bit integer
MAX_STEPS = 200  # of an episode, and so the most moves of a game
NO_ACTION = -1  # what an agent gives when it has no move
MAX_NO_ACTIONS = 5  # in a row, which lose the game
MAX_POSITION_BYTES = 4096
MAX_VARIANTS = 256

# Each part's compiled functions: those that it needs, and those that it may have.
_COMPILED = {
    "rules": ("start legal play won score", ""),
    "hidden": ("cards", "lay recall"),
    "afterstates": ("begin reveal key", ""),
    "pruning": ("key hopeless pick", "worth_trying loosen"),
}
# A game's own keywords are passed beside these.
_TAKEN = """actions agent algo autoreset_mode baseline best budget ceiling deal deals deck decks
    disable_env_checker env_id env_kwargs forfeited format game jobs judge max_episode_steps
    monitor_dir n_envs name num_envs obs on_illegal progress ray render_mode reward seed
    skip_forced starts state states steps suite threads version winnable_only"""


class Statistic(NamedTuple):
    """How often an agent took an action, of the times that it and another one were legal.

    Attributes:
        heading: Its column in a report's table.
        action: The action that is counted.
        chances: The CSV column for the times that there was a choice.
        taken: The CSV column for the times that the agent then took the action.
    """

    heading: str
    action: int
    chances: str
    taken: str


@dataclass(frozen=True, eq=False)
class Game:
    """The definition of a game. A module holds it as `GAME`, and `register` names that module.

    Attributes:
        name: The short name that commands take.
        title: The name for people.
        position: The numpy record type of one position, of at most 4,096 bytes.
        actions: How many actions there are, at most 63.
        longest: The most actions that any one game can take, at most 200. It sizes the record of
            moves and the solver's stack, so no game may run longer, or in circles.
        rules: See `Rules`.
        encodings: The values of `obs`, with the default first.
        notation: See `Notation`.
        final_mask: The mask of a finished game, if that is not just the last action.
        discard: Short for the statistic `discard_rate` on this action.
        layout: Lays out a picture, from a position and the one before it.
        pruning: See `Pruning`. It gives the game a solver.
        solved_as: The name of a game with the same positions, whose solver stands in.
        keywords: The game's own keywords, each with its values, the default first.
        statistics: What `evaluate` counts, by its key in a report.
        masked: False if every action is always legal, so that learners need no masks.
        hidden: See `Hidden`. It lets a simulator deal again, and start from observations.
        afterstates: See `Afterstates`. With `hidden` and `facts` it gives the value learner.
        deal_format: See `DealFormat`. It lets commands read and write deals as JSON.
        verdict_caveat: A sentence to put beside the verdict "unwinnable", if these rules forbid a
            move that players may expect.

    Examples:
        >>> game = load_game("pyramid")
        >>> game.actions, game.keywords, game.encodings["cards"].size
        (22, {'aces': ('wild', 'rank')}, 76)
    """

    name: str
    title: str
    position: np.dtype[Any]
    actions: int
    longest: int
    rules: Rules
    encodings: Mapping[str, Encoding]
    notation: Notation
    final_mask: int = 0
    discard: int | None = None
    layout: Callable[[Record, Record], Scene] | None = None
    pruning: Pruning | None = None
    solved_as: str | None = None
    keywords: Choices = field(default_factory=dict)
    statistics: Mapping[str, Statistic] = field(default_factory=dict)
    masked: bool = True
    hidden: Hidden | None = None
    afterstates: Afterstates | None = None
    deal_format: DealFormat | None = None
    verdict_caveat: str = ""

    def __post_init__(self) -> None:
        if self.discard is not None:
            counted = Statistic("playable discarded", self.discard, "choices", "discards")
            vars(self)["statistics"] = {**self.statistics, "discard_rate": counted}
        elif "discard_rate" in self.statistics:
            vars(self)["discard"] = self.statistics["discard_rate"].action
        try:
            self._check_limits()
            self._check_parts()
        except (TypeError, ValueError) as error:
            raise ValueError(f"the game {self.name!r} cannot be defined: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.name,)

    @property
    def finished_mask(self) -> int:
        """The mask of a finished game, as bits. Never empty, so that sampling from it is safe."""
        return self.final_mask or 1 << (self.actions - 1)

    def variant(self, **keywords: Any) -> Variant:
        """Check values for the game's own keywords. Those left out, or None, get their defaults."""
        variant, unknown = self.split_keywords(keywords)
        for name in unknown:
            known = f"it has {', '.join(self.keywords)}" if self.keywords else "it has none"
            raise TypeError(f"unknown keyword {name!r} for {self.title}: of its own, {known}")
        return variant

    def chosen_among(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The checked values of those of its own keywords that are given, and are not None."""
        variant = self.variant(**keywords)
        return {name: variant[name] for name in variant if keywords.get(name) is not None}

    def split_keywords(self, keywords: Mapping[str, Any]) -> tuple[Variant, dict[str, Any]]:
        """The variant that some of these keywords choose, and the other keywords."""
        others = {name: value for name, value in keywords.items() if name not in self.keywords}
        # Files and datasets from release 0.1 say aces="wild" of every game.
        if (aces := others.pop("aces", None)) not in (None, "wild"):
            raise ValueError(f"{self.title} has no ace rule to choose, so leave out aces={aces!r}")
        given = {name: value for name, value in keywords.items() if value is not None}
        return Variant(self.keywords, given), others

    def read_keyword(self, name: str, text: str) -> dict[str, Any]:
        """A keyword and its value as people type them, in any letter case, as a dict of one."""
        name = {own.lower(): own for own in self.keywords}.get(name.strip().lower(), name.strip())
        typed = {str(value).lower(): value for value in self.keywords.get(name, ())}
        chosen = {name: typed.get(text.strip().lower(), text.strip())}
        try:
            self.variant(**chosen)
        except TypeError as error:
            raise ValueError(str(error)) from None
        return chosen

    def part(self, path: str, purpose: str) -> Any:
        """An optional part, such as "hidden.lay" or "encodings.facts", or an error that names it.

        Args:
            path: A field of the game, then after a dot one of its functions or encodings.
            purpose: What needs the part, for the error's message.
        """
        found: Any = self
        for step in path.split("."):
            found = found.get(step) if isinstance(found, Mapping) else getattr(found, step, None)
        if found is None:
            raise ValueError(f"{self.title} has no `{path}`, which {purpose} needs")
        return found

    def _check_limits(self) -> None:
        check_integer("actions", self.actions, 1, MAX_ACTIONS)
        check_integer("longest", self.longest, 1, MAX_STEPS)
        check_integer("final_mask", self.final_mask, 0, (1 << self.actions) - 1)
        record = self.position
        if not isinstance(record, np.dtype) or not record.names or record.hasobject:
            raise TypeError("position must be a numpy record type of plain numbers")
        check_integer("the bytes of a position", record.itemsize, 1, MAX_POSITION_BYTES)
        for name, values in self.keywords.items():
            if not name.isidentifier() or name.lower() in _TAKEN.split():
                raise ValueError(f"{name!r} cannot be the name of one of its keywords")
            plain = isinstance(values, tuple) and all(type(v) in (str, int, bool) for v in values)
            if not plain or len({str(value).lower() for value in values}) != len(values):
                raise TypeError(f"{name} must have a tuple of different words or integers")
        variants = prod(map(len, self.keywords.values()))
        check_integer("the combinations of its keywords", variants, 1, MAX_VARIANTS)
        for name, statistic in self.statistics.items():
            check_integer(f"the action of {name}", statistic.action, 0, self.actions - 1)

    def _check_parts(self) -> None:
        if not self.encodings or not all(isinstance(e, Encoding) for e in self.encodings.values()):
            raise TypeError("encodings must hold at least one Encoding, and nothing else")
        for part, (needed, optional) in _COMPILED.items():
            functions = getattr(self, part)
            if part != "rules" and functions is None:
                continue
            given = [name for name in optional.split() if hasattr(functions, name)]
            for name in needed.split() + given:
                if not hasattr(getattr(functions, name, None), "py_func"):
                    raise TypeError(f"{part}.{name} must be a compiled function")
        if self.afterstates is not None and self.hidden is None:
            raise TypeError("a game with afterstates must say which cards are `hidden`")


def load_game(name: str) -> Game:
    """The `Game` with this short name or Gymnasium id.

    Examples:
        >>> load_game("solitaire/TriangleScorpion-v0").title
        'Triangle Scorpion'
    """
    module = module_of(name)
    game: Game | None = getattr(import_module(module), "GAME", None)
    if game is None:
        raise ValueError(f"{module} is registered as the game {name!r}, but it has no GAME")
    return game
