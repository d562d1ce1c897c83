"""A position as piles of cards, and its legal moves between them. It shows no hidden card.

Every shipped game, and every game on the kit, gives this view. Its table is printed and read from
the piles, and typed moves are matched against the moves.
"""

from collections.abc import Sequence
from typing import NamedTuple


class Pile(NamedTuple):
    """One pile, as the player knows it.

    Attributes:
        kind: What people call piles like it, such as "column" or "foundation".
        name: What they call this one, such as "column 3". No two piles of a game share it.
        cards: The known cards, from the bottom. A stock's last one is turned next.
        face_down: How many unknown cards lie under those.
        suit: The only suit that it takes, if there is one.
        rests_on: The cards of other piles that it stands on, as a slot of the pyramid does.
        marked: The cards that are picked out, such as those in reach. Text has them in brackets.
        blank: What stands for it in text while it is empty.
        aliases: Other words that people use for it.
    """

    kind: str
    name: str
    cards: Sequence[int] = ()
    face_down: int = 0
    suit: int | None = None
    rests_on: Sequence[int] = ()
    marked: Sequence[int] = ()
    blank: str = "--"
    aliases: str = ""

    @property
    def height(self) -> int:
        """How many cards it has."""
        return self.face_down + len(self.cards)

    @property
    def called(self) -> str:
        """Its name in a sentence."""
        return self.name if self.name[-1].isdigit() else f"the {self.name}"


class PileMove(NamedTuple):
    """A legal action that moves a card, with all that lie on it, to the pile named `target`.

    Where the rules choose among piles that are alike, the action has a move to each, theirs first.
    """

    action: int
    card: int
    target: str
