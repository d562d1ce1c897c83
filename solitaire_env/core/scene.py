"""A picture of a position as plain data: games lay it out, and a painter draws it.

Everything is placed by its top left corner, in pixels of a table of WIDTH by HEIGHT. A scene shows
no hidden card. The bottom right corner, about 200 by 30, is kept for the game's outcome.

A *pile* is a space or card with the cards that follow it in the scene, each overlapping the one
before and straight below it, beside it or on it. A card that is dropped anywhere on a pile is put
on that pile.
"""

from typing import Literal, NamedTuple

WIDTH = 800
HEIGHT = 720
CARD_WIDTH = 76
CARD_HEIGHT = 104
FAN_STEP = 26  # a card can be read from this much of its left side


class Card(NamedTuple):
    """A card on the table.

    Attributes:
        x: Its left edge.
        y: Its top edge.
        card: Its number, or None if it lies face down.
        mark: "moved" for the last move's card, "offer" for one that must be dealt with now, and
            "dim" for one that is known but out of reach.
        shown: The height that the next card leaves uncovered. It can be read down to 11.
        rule: As for a `Space`, for this card and those on it in its pile.
        stuck: What a person is told who picks it up when no `Move` does. By default, the `rule`.
    """

    x: int
    y: int
    card: int | None
    mark: Literal["", "moved", "offer", "dim"] = ""
    shown: int = CARD_HEIGHT
    rule: str = ""
    stuck: str = ""


class Space(NamedTuple):
    """The outline of a place that a card can go to.

    Attributes:
        x: Its left edge.
        y: Its top edge.
        label: A few characters to write in it, or one of "♣♦♥♠" for a foundation.
        lit: Whether to draw the eye to it.
        name: What a screen reader calls it, such as "slot 3".
        rule: What a person is told who takes a card from its pile, or puts one on it, in a way
            that no `Move` lists, such as "only a king moves to an empty column".
    """

    x: int
    y: int
    label: str = ""
    lit: bool = False
    name: str = ""
    rule: str = ""


class Caption(NamedTuple):
    """A line of text, placed by its centre.

    Attributes:
        x: Its centre.
        y: Its centre.
        text: The line.
        status: Words of it that the page repeats beside the score and the result, such as "+$18".
    """

    x: int
    y: int
    text: str
    status: str = ""


class Move(NamedTuple):
    """Where an action comes from and goes to, so that people can play it on the table.

    It is not drawn. A place is the `(x, y)` of a card or a space; of several there, the front one.
    An action may be listed more than once. List illegal ones too, where a person might try them:
    the try is then answered by the rule that it breaks. A legal action that is not listed gets
    a button.

    Attributes:
        action: The action.
        source: The place of the card that is picked up.
        target: The place of the card or space that it is put on, or None if there is none.
        note: What a person is told after playing it this way. If the rules send the card to an
            equivalent place, list the true target first, and then this one with the reason.

    Examples:
        >>> Move(7, source=(16, 572), target=(112, 572)).action
        7
    """

    action: int
    source: tuple[int, int]
    target: tuple[int, int] | None = None
    note: str = ""


Scene = list[Card | Space | Caption | Move]  # from back to front
