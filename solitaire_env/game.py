"""What a game provides. Everything else in the package is written against this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from solitaire_env.compiling import Array, Record
from solitaire_env.encoding import Encoding
from solitaire_env.errors import check_choice
from solitaire_env.registry import load_game
from solitaire_env.render.scene import Scene


class Rules(Protocol):
    """A module of compiled functions on one position."""

    def start(self, position: Record, deck: Array, aces: int) -> None:
        """Deal. `aces` indexes `Game.aces`. A new game always has a legal action."""

    def legal(self, position: Record) -> int:
        """The set of legal actions, empty once the game is over."""

    def play(self, position: Record, action: int) -> float:
        """Take a legal action and return its `progress` reward, without the 1 for a win."""

    def won(self, position: Record) -> bool: ...

    def score(self, position: Record) -> int: ...


class Pruning(Protocol):
    """A module of compiled functions that steer the solver. They see hidden cards."""

    def key(self, position: Record) -> tuple[int, int, int]:
        """Within one deal, positions with equal keys have the same future."""

    def hopeless(self, position: Record, wanted: int) -> bool:
        """True only if no line wins with a score of `wanted` or more."""

    def pick(self, position: Record, untried: int, stream: Record) -> int:
        """The action to try next. Random picks make each restart look somewhere new."""


class Notation(Protocol):
    """A module of Python functions that put a game into words. They show no hidden card."""

    RULES: str

    def show(self, position: Record) -> str: ...

    def describe(self, position: Record, action: int) -> str: ...

    def parse(self, position: Record, text: str) -> int:
        """The action that typed text means, legal or not. ValueError if it means none."""

    def refusal(self, position: Record, action: int) -> str:
        """The rule that an illegal action breaks."""


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    position: np.dtype[Any]
    actions: int  # at most 63
    longest: int  # the most actions that a game can take
    rules: Rules
    encodings: Mapping[str, Encoding]  # the default first
    notation: Notation
    aces: tuple[str, ...] = ("wild",)
    final_mask: int = 0  # the mask of a finished game, if not just the last action
    discard: int | None = None  # the action that passes up a card, which evaluation counts
    layout: Callable[[Record, Record], Scene] | None = None  # a position and the one before
    pruning: Pruning | None = None
    solved_as: str | None = None  # the game whose solver stands in for this one's

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.name,)

    @property
    def finished_mask(self) -> int:
        """Never empty, so that sampling from it is safe."""
        return self.final_mask or 1 << self.actions - 1

    def ace_rule(self, aces: Any) -> int:
        if len(self.aces) == 1 and aces != self.aces[0]:
            raise ValueError(f"{self.title} has no ace rule to choose, so leave out aces={aces!r}")
        return self.aces.index(check_choice("aces", aces, self.aces))
