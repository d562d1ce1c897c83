"""What a game provides. Everything else in the package is written against this.

Each part is a module, or any other object, with the functions of its protocol.
"""

import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from solitaire_env.core.encoding import Encoding
from solitaire_env.core.registry import constants_of
from solitaire_env.core.scene import Scene
from solitaire_env.kernels import Array, Record
from solitaire_env.utils.errors import check_integer

Choices: TypeAlias = Mapping[str, tuple[str | int, ...]]  # each keyword's values, the default first


class Variant(Mapping[str, Any]):
    """A value for each of a game's own keywords. `Game.variant` makes one.

    It is a read-only dict, so `**variant` passes it on.

    Attributes:
        number: What compiled code is given in its place. With one keyword it is the index of the
            value. With several, the first keyword's index changes fastest.
        changed: The keywords that differ from their defaults.

    Examples:
        >>> variant = load_game("pyramid").variant(aces="rank")
        >>> dict(variant), variant.number, str(variant)
        ({'aces': 'rank'}, 1, 'aces=rank')
    """

    def __init__(self, choices: Choices, given: Mapping[str, Any]) -> None:
        self._values: dict[str, Any] = {}
        self.changed: dict[str, Any] = {}
        self.number = 0
        place = 1
        for name, values in choices.items():
            index = _index_of(name, given.get(name, values[0]), values)
            self._values[name] = values[index]
            if index:
                self.changed[name] = values[index]
            self.number += place * index
            place *= len(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self.items()))

    def __repr__(self) -> str:
        return f"Variant({self._values})"

    def __str__(self) -> str:
        """The keywords that differ from their defaults; empty if none does."""
        return ", ".join(f"{name}={value}" for name, value in self.changed.items())


def _index_of(name: str, value: Any, values: tuple[str | int, ...]) -> int:
    plain = value.item() if isinstance(value, np.generic) else value
    for index, choice in enumerate(values):
        if type(plain) is type(choice) and plain == choice:  # True is not 1
            return index
    listed = ", ".join(map(repr, values))
    raise ValueError(f"{name} must be one of {listed}, not {reprlib.repr(value)}")


class Rules(Protocol):
    """Compiled functions on one position."""

    def start(self, position: Record, deck: Array, variant: int, /) -> None:
        """Deal, setting every field. A new game always has a legal action.

        `variant` is the `Variant.number` of the game's own keywords.
        """

    def legal(self, position: Record, /) -> int:
        """The set of legal actions as bits, empty once the game is over."""

    def play(self, position: Record, action: int, /) -> float:
        """Take a legal action and return its `progress` reward, without the 1 for a win."""

    def won(self, position: Record, /) -> bool:
        """Whether the game is over and won."""

    def score(self, position: Record, /) -> int:
        """The score so far."""


class Hidden(Protocol):
    """Compiled functions on the cards whose places the player does not know.

    To the player, every order of these cards in their places must be equally likely. A game may
    stop after any of the three functions, and then lacks what needs the later ones.

    For `Simulator.step(shown=...)` a game also gives `order(position, out)`, which writes the
    order that `lay` would leave as it is. One action must show its cards in that order.
    """

    def cards(self, position: Record, /) -> int:
        """The set of hidden cards, as bits."""

    def lay(self, position: Record, order: Array, /) -> None:
        """Deal the hidden cards again. `order` starts with each of them once, as uint8.

        The result must not depend on where they lay before.
        """

    def recall(self, position: Record, seen: Array, variant: int, /) -> bool:
        """Set every field from a `cards` observation, with the hidden cards in any order.

        `seen` lies within the observation space, and may be nonsense beyond that: return False
        unless it holds each card once. The caller observes the position again and compares.
        """


class Afterstates(Protocol):
    """Compiled functions that take an action in steps, and stop before each hidden card.

    `begin`, and then `reveal` for as long as a card is due, does what `Rules.play` does. While a
    card is due, a position is only copied, observed as `cards`, `facts` or `tokens`, or given to
    `reveal`, `key`, `Rules.won`, `Rules.score` and `Hidden.cards`.
    """

    def begin(self, position: Record, action: int, /) -> bool:
        """Take a legal action up to the first hidden card. Returns whether one is due."""

    def reveal(self, position: Record, card: int, /) -> bool:
        """Show the card that is due as `card`, which is any hidden one, and go on as `begin`."""

    def key(self, position: Record, /) -> int:
        """A 64-bit hash of what the player knows. Equal keys have the same future."""


class Pruning(Protocol):
    """Compiled functions that steer the solver. They see hidden cards.

    A game may also give these two:

    - `worth_trying(position, previous)`: the legal actions to search, as bits, after the action
      `previous` (-1 at the first position). Whenever a win exists, one with the best score must
      keep to these sets. It may depend only on `previous` and the keys before and after it, and
      equal keys must number their actions alike.
    - `loosen(position)`: change the position into one of an easier game, which every winning line
      still wins, or return False. When a quick look decides nothing, the solver tries that game,
      and a loss there is a loss.
    """

    def key(self, position: Record, /) -> tuple[int, int, int]:
        """Within one deal, positions with equal keys have the same future."""

    def hopeless(self, position: Record, wanted: int, /) -> bool:
        """True only if no line wins with a score of `wanted` or more."""

    def pick(self, position: Record, untried: int, stream: Record, /) -> int:
        """The action to try next. Random picks make each restart look somewhere new."""


class DealFormat(Protocol):
    """Python functions for a JSON form of the game's deals that other programs use."""

    def read(self, layout: Mapping[str, Any], /) -> Sequence[int]:
        """The deck that deals this layout. ValueError names what is wrong with it."""

    def write(self, deck: Sequence[int], /) -> dict[str, Any]:
        """The layout that a deck deals."""


class Notation(Protocol):
    """Python functions that put a game into words. They show no hidden card.

    A game may also give these:

    - `rules(variant)`: the rules in play, a line for each, with nothing about screens, typing or
      keywords. The browser and language models get it in place of `RULES`.
    - `LEGEND`: how to read the table and how to write a move, for language models.
    - `read_table(text, variant)`: the fields of the `cards` observation, by name, for the table
      that `show` gave. A short list is filled up with `NO_CARD`, and a field that `Hidden.recall`
      does not need may be left out. `TypedTable` reads the cards. ValueError names what is wrong.
    - `forced_moves(before, action, after)`: in words, the moves that the rules made by themselves
      when `action` led from one position to the other. After the deal, `action` is `NO_ACTION`
      and both positions are the opening.

    Attributes:
        RULES: The rules in a few lines, and how to type a move.
    """

    RULES: str

    def show(self, position: Record, /) -> str:
        """The table as text."""

    def describe(self, position: Record, action: int, /) -> str:
        """A legal action in words that `parse` reads back."""

    def parse(self, position: Record, text: str, /) -> int:
        """The action that typed text means, legal or not. ValueError if it means none."""

    def refusal(self, position: Record, action: int, /) -> str:
        """The rule that an illegal action breaks."""


MAX_ACTIONS = 63  # a set of them is a positive 64-bit integer
MAX_STEPS = 200  # of an episode, and so the most moves of a game
NO_ACTION = -1  # what an agent gives when it has no move
MAX_NO_ACTIONS = 5  # in a row, which lose the game
MAX_POSITION_BYTES = 4096
MAX_VARIANTS = 256

# Each part's compiled functions: those that it needs, and those that it may have.
_COMPILED = {
    "rules": ("start legal play won score", ""),
    "hidden": ("cards", "lay order recall"),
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
        if unknown:
            name = next(iter(unknown))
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
    game: Game = constants_of(name)["GAME"]
    return game
