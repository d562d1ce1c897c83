"""One view of any game's position, as piles of cards and the legal moves between them.

It shows no hidden card. As `Pile` and `PileMove` it is what tables are printed and read from, and
what typed moves are matched against. As numbers it is the encodings `tokens` and `visible`, which
have one space in every game. For those a game numbers its piles, with `STOCK_PILE` for its stock.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, NO_CARD
from solitaire_env.core.encoding import Block, Encoding, Field
from solitaire_env.core.game import MAX_ACTIONS
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, indices_of, lowest


def called(name: str) -> str:
    """A pile's name in a sentence, as in "column 3" and "the waste"."""
    return name if name[-1].isdigit() else f"the {name}"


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
        return called(self.name)

    def holding(self, cards: Sequence[int], face_down: int) -> "Pile":
        """The same pile with these cards. It takes half the time of `_replace`."""
        return Pile(self.kind, self.name, cards, face_down, *self[4:])


class PileMove(NamedTuple):
    """A legal action that moves a card, with all that lie on it, to the pile named `target`.

    Where the rules choose among piles that are alike, the action has a move to each, theirs first.
    """

    action: int
    card: int
    target: str


PILES = 62  # rows, of which the first is no pile
STOCK_PILE = 1
UNSEEN_CARD = NO_CARD + 1
KINDS = ("none", "stock", "waste", "tableau", "foundation")

TOKENS = Block(
    cards=Field(
        "for each card: its pile, or 0 if it is unseen; how many cards lie on it; and the card that"
        " it lies on, with 52 for none and 53 for an unseen one",
        3 * 52,
        (PILES - 1, 51, UNSEEN_CARD),
    ),
    piles=Field(
        "for each pile: its kind (0 none, 1 stock, 2 waste, 3 tableau, 4 foundation); its height;"
        " how many of its cards are unseen; and up to two piles that it lies on, or 0",
        5 * PILES,
        (len(KINDS) - 1, 52, 52, PILES - 1, PILES - 1),
    ),
    redeals=Field("how often the stock has been refilled", high=255),
    actions=Field(
        "for each action: 1 if it is legal; the card that it moves, or 52 if it names none; and"
        " the pile that it moves it to. An illegal action has zeros",
        3 * MAX_ACTIONS,
        (1, NO_CARD, PILES - 1),
    ),
)
# Where each column starts.
PILE, DEPTH, UNDER = (TOKENS.at.cards + 52 * column for column in range(3))
KIND, HEIGHT, UNSEEN, LIES_ON = (TOKENS.at.piles + PILES * column for column in range(4))
LEGAL, MOVED, TARGET = (TOKENS.at.actions + MAX_ACTIONS * column for column in range(3))
REDEALS = TOKENS.at.redeals


@compiled
def write_card(out: Array, card: int, pile: int, depth: int, under: int) -> None:
    at = np.uint64(card)  # unsigned, which spares each index a test for negatives
    out[PILE:][at] = pile
    out[DEPTH:][at] = depth
    out[UNDER:][at] = under


@compiled
def write_height(out: Array, pile: int, height: int, unseen: int) -> None:
    out[HEIGHT + pile] = height
    out[UNSEEN + pile] = unseen


@compiled
def write_pile(out: Array, pile: int, cards: Array, first: Any, height: Any, step: int) -> None:
    """A pile of known cards. Its lowest is `cards[first]`, and each next one is `step` further."""
    under = NO_CARD
    for level in range(height):
        card = cards[np.uint64(first + step * level)]
        write_card(out, card, pile, height - 1 - level, under)
        under = card
    write_height(out, pile, height, 0)


@compiled
def write_due(out: Array, pile: int) -> None:
    """For an afterstate whose piles are written: move the stock's next card, unseen, to a pile."""
    for column in (HEIGHT, UNSEEN):
        out[column + STOCK_PILE] -= 1
        out[column + pile] += 1
    for card in range(52):
        out[DEPTH + card] += out[PILE + card] == pile


@compiled
def write_action(out: Array, action: int, card: int, pile: int) -> None:
    at = np.uint64(action)
    out[LEGAL:][at] = 1
    out[MOVED:][at] = card
    out[TARGET:][at] = pile


@compiled
def _bury(out: Array, pile: int, in_sight: int) -> None:
    """Show as unseen all of a pile's cards but the top `in_sight`."""
    cards = indices_of(out[PILE:], pile) & ALL_CARDS
    top = cards & indices_of(out[DEPTH:], 0) if in_sight else 0
    if top and out[UNDER + lowest(top)] != NO_CARD:
        out[UNDER + lowest(top)] = UNSEEN_CARD
    cards ^= top
    while cards:
        write_card(out, lowest(cards), 0, 0, NO_CARD)
        cards &= cards - 1
    out[UNSEEN + pile] = max(np.int64(out[HEIGHT + pile]) - in_sight, out[UNSEEN + pile])


def token_encodings(
    write: Callable[[Record, Array], None],
    kinds: Sequence[str],
    burying: Sequence[int] = (),
    lies_on: Mapping[int, Sequence[int]] | None = None,
) -> Mapping[str, Encoding]:
    """`tokens` and `visible`, by name.

    Args:
        write: `write(position, out)` writes the known cards, the heights and the legal actions.
            A card that is about to be shown lies unseen on top of its pile, and no action is legal.
        kinds: One of `KINDS` for each pile, from `STOCK_PILE` on. No card leaves a foundation.
        burying: The piles of which only the top card is in sight, or for the stock none.
        lies_on: For a pile that covers others or stands on them, those piles.
    """
    empty = np.zeros(TOKENS.size, np.uint8)
    empty[UNDER : UNDER + 52] = NO_CARD
    for pile, kind in enumerate(kinds, STOCK_PILE):
        empty[KIND + pile] = KINDS.index(kind)
        for side, other in enumerate((lies_on or {}).get(pile, ())[:2]):
            empty[LIES_ON + side * PILES + pile] = other
    size = REDEALS - UNDER
    buried = tuple(burying)

    @compiled
    def observe_tokens(position: Record, out: Array) -> None:
        copy(out, UNDER, empty[UNDER:], size)
        write(position, out)

    @compiled
    def observe_visible(position: Record, out: Array) -> None:
        observe_tokens(position, out)
        for pile in buried:
            _bury(out, pile, int(pile != STOCK_PILE))

    tokens = Encoding(observe_tokens, np.uint8, TOKENS)
    visible = Encoding(observe_visible, np.uint8, TOKENS) if buried else tokens
    return {"tokens": tokens, "visible": visible}


def pile_reader(tokens: Encoding, empty: Mapping[int, Pile]) -> Callable[[Record], list[Pile]]:
    """A function that reads a position's piles from its `tokens`.

    Args:
        tokens: The game's encoding.
        empty: Each of its piles without cards, by its number in `tokens`, in the order to return.
    """
    observe = tokens.observe

    def read(position: Record) -> list[Pile]:
        out = np.zeros(TOKENS.size, np.uint8)
        observe(position, out)
        row = out.tobytes()
        known = {number: [0] * (row[HEIGHT + number] - row[UNSEEN + number]) for number in empty}
        for card, number in enumerate(row[PILE : PILE + 52]):
            if number:
                known[number][-1 - row[DEPTH + card]] = card
        return [pile.holding(known[number], row[UNSEEN + number]) for number, pile in empty.items()]

    return read
