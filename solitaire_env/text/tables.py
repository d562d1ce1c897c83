"""Printing a game's piles as a table, and reading one that a person has typed or edited."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from string import Formatter
from typing import NamedTuple, TypeAlias

from solitaire_env.core.cards import CARD_PATTERN, NO_CARD, card_number, card_text, plain_cards
from solitaire_env.core.view import Pile

MAX_TABLE_CHARACTERS = 100_000
UNSEEN = -1  # a card that is written as ## or ?

Fields: TypeAlias = Mapping[str, int | Sequence[int]]  # of the `cards` observation, by name

_GAP = "   "
_WIDTH = 2  # of a card as it is printed
_EMPTY = "--"
_COLUMN_LINE = re.compile(r"\s*(?:COL|COLUMN|PILE)? *([0-9]{1,9}) *:([^:]*)")
_OUTCOME = re.compile(r"(WON|LOST), SCORE -?\d+")
_DASHES = str.maketrans("\u2013\u2014", "--")  # what a word processor makes of --
_UNSEEN_WORD = re.compile(r"#+|\?+")
_EMPTY_WORD = re.compile(r"-+[CDHS]?|\.|\[\d+\]")  # a gap, an empty foundation, or a slot
_MARK_GAPS = (
    f"Write {_EMPTY} in each gap, up to the last column, or write each column on a line of its own,"
    " as in '2: ? 9C 8D'"
)


class _Row(NamedTuple):
    """A line of a grid, with its number in the whole text."""

    number: int
    text: str

    @property
    def words(self) -> list[str]:
        return self.text.split()

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


def grid_lines(columns: Sequence[Sequence[str]]) -> list[str]:
    """The lines of columns that hang side by side, with `--` wherever a column has no card.

    Every line has a word for each column, so it reads the same if its spaces are lost.
    """
    rows = zip_longest(*(column or [_EMPTY] for column in columns), fillvalue=_EMPTY)
    return [_GAP.join(row) for row in rows]


def says_lost(text: str) -> bool:
    """Whether a table has the line that `print(state)` adds once the game is lost."""
    return any(outcome == "LOST" for outcome in _OUTCOME.findall(text.upper()))


class TypedTable:
    """A grid of cards, and labelled values such as `Stock: 16`. Errors name the card or the line.

    A card may be read only once, so call each method once for each part of the table.

    Args:
        text: The table.
        labels: Those that the game's `show` writes, without their colons. A value runs to the next
            label or the end of its line. Every other line belongs to the grid, whose columns may
            also be written a line each, as in `2: ? 9C 8D`.

    Examples:
        >>> labels = ["Waste", "Stock"]
        >>> table = TypedTable("##   2C\\nac   --\\nWaste: 10h [3C]   Stock: 47", labels)
        >>> table.columns(2, [1, 1]), table.cards("Waste"), table.number("Stock")
        ([[-1, 0], [1]], [35, 2], 47)
    """

    def __init__(self, text: str, labels: Iterable[str]) -> None:
        if len(text) > MAX_TABLE_CHARACTERS:
            raise ValueError(f"a table can have at most {MAX_TABLE_CHARACTERS:,} characters")
        self._grid: list[_Row] = []
        self._listed: dict[int, list[str]] = {}  # the columns that have a line each, by number
        self._values: dict[str, str] = {}
        self._places: dict[int, str] = {}  # of the cards that have been read
        names = {label.upper(): label for label in labels}
        labelled = re.compile(rf"\b({'|'.join(map(re.escape, names))}) *:")
        for number, line in enumerate(plain_cards(text).translate(_DASHES).splitlines(), 1):
            start, *rest = labelled.split(line) if names else [line]
            if column := _COLUMN_LINE.fullmatch(start):
                if int(column[1]) in self._listed:
                    raise ValueError(f"line {number} has a second column {column[1]}")
                self._listed[int(column[1])] = _listed_words(column[2])
            elif ":" in start:
                known = ", ".join(f"'{label}:'" for label in names.values())
                raise ValueError(f"line {number} has an unknown label: this game has {known}")
            elif start.strip() and not _OUTCOME.fullmatch(start.strip()):
                self._grid.append(_Row(number, start.rstrip()))
            for name, value in zip(rest[::2], rest[1::2], strict=True):
                if names[name] in self._values:
                    raise ValueError(f"line {number} has a second '{names[name]}:'")
                self._values[names[name]] = value

    def columns(self, count: int, face_down: Sequence[int] = ()) -> list[list[int]]:
        """The grid as columns that hang side by side, each from its foot to its exposed card.

        Args:
            count: How many columns there are.
            face_down: For each column, the most `UNSEEN` cards that it may start with.
        """
        self._check_grid()
        columns = []
        for column, words in enumerate(self._column_words(count)):
            name = f"column {column + 1}"
            cards = self._cards(words, name, bool(face_down))
            unseen = cards.count(UNSEEN)
            if UNSEEN in cards[unseen:]:
                raise ValueError(f"{name} has a face-down card on a face-up one")
            if cards[-1:] == [UNSEEN]:
                raise ValueError(f"{name} ends in a face-down card: turn it over, and name it")
            if unseen and unseen > face_down[column]:
                raise ValueError(
                    f"{name} has too many face-down cards: {unseen}, of {face_down[column]} dealt"
                )
            columns.append(cards)
        return columns

    def rows(self, widths: Sequence[int], face_down: bool = False) -> list[list[int]]:
        """The grid as rows of so many places each, from the top, wherever they stand in the line.

        An empty place, written as `--`, `.` or a number in brackets, is `NO_CARD`.
        """
        self._check_grid()
        if self._listed:
            raise ValueError("this game has no columns: write its rows, with no numbers")
        if len(self._grid) != len(widths):
            raise ValueError(f"the table has {len(self._grid)} rows, and must have {len(widths)}")
        rows = []
        for row, width in zip(self._grid, widths, strict=True):
            if len(row.words) != width:
                raise ValueError(
                    f"line {row.number} has {len(row.words)} places, and must have {width}."
                    " Write . for an empty one"
                )
            rows.append([self._card(word, f"line {row.number}", face_down) for word in row.words])
        return rows

    def cards(self, label: str, face_down: bool = False, advice: str = "") -> list[int]:
        """The cards after a label, in order. Brackets and marks for no card are passed over.

        Args:
            label: One of the table's.
            face_down: Whether a card may be `UNSEEN`.
            advice: What to do about an unknown card, a number in place of cards, or no such line.
        """
        words = _listed_words(self._value(label, advice))
        for word in words:
            if word.isdecimal() or (_UNSEEN_WORD.fullmatch(word) and not face_down):
                fault = f"'{label}:' has {reprlib.repr(word)}, but it must name its cards"
                raise _advised(fault, advice)
        return self._cards(words, f"'{label}:'", face_down)

    def pile(self, label: str, face_down: bool = False, advice: str = "") -> list[int]:
        """`cards`, for a pile that is listed from its bottom, with its top card in brackets."""
        if re.search(r"\][^]\w]*\w", self._value(label, advice)):
            raise ValueError(f"'{label}:' must end with its top card, the only one in brackets")
        return self.cards(label, face_down, advice)

    def number(self, label: str) -> int:
        """The number after a label."""
        if not (number := re.fullmatch(r"\s*([0-9]{1,9})\s*", self._value(label))):
            raise ValueError(f"'{label}:' must be followed by a number")
        return int(number[1])

    def imply(self, cards: Iterable[int], place: str) -> None:
        """Count cards that are not written, such as those under the top card of a foundation."""
        for card in cards:
            if card in self._places:
                first = self._places[card]
                places = f"twice in {place}" if first == place else f"in {first} and in {place}"
                raise ValueError(f"{card_text(card)} is {places}")
            self._places[card] = place

    def missing(self, count: int, place: str, advice: str = "") -> list[int]:
        """The cards that have not been read, which must be the `count` that are hidden.

        Args:
            count: How many the text says there are.
            place: Where they are, for the error, as in "in the stock".
            advice: What to do if the table has too few cards.
        """
        cards = [card for card in range(52) if card not in self._places]
        if len(cards) != count:
            raise _advised(
                f"the cards do not add up to 52: the table has {count} {place}, but the number that"
                f" it does not show is {len(cards)} ({' '.join(map(card_text, cards)) or 'none'})",
                advice if len(cards) > count else "",
            )
        return cards

    def _value(self, label: str, advice: str = "") -> str:
        if label not in self._values:
            raise _advised(f"the table has no line with '{label}:'", advice)
        return self._values[label]

    def _column_words(self, count: int) -> list[list[str]]:
        if not self._listed:
            return _grid_columns(self._grid, count)
        if self._grid:
            raise ValueError(f"line {self._grid[0].number} has no column's number, as others do")
        if sorted(self._listed) != [*range(1, count + 1)]:
            raise ValueError(
                f"the columns' lines must be numbered 1 to {count}: write {_EMPTY} for an empty one"
            )
        return [words for _, words in sorted(self._listed.items())]

    def _check_grid(self) -> None:
        """Refuse a word that is no card, before it is taken for a fault in the grid's shape."""
        for row in self._grid:
            for word in row.words:
                _read(word, f"line {row.number}")

    def _cards(self, words: list[str], place: str, face_down: bool) -> list[int]:
        cards = [self._card(word, place, face_down) for word in words]
        return [card for card in cards if card != NO_CARD]

    def _card(self, word: str, place: str, face_down: bool) -> int:
        card = _read(word, place)
        if card == UNSEEN and not face_down:
            raise ValueError(f"{place} has an unknown card, but all of its cards are face up")
        if card not in (UNSEEN, NO_CARD):
            self.imply([card], place)
        return card


def _advised(fault: str, advice: str) -> ValueError:
    return ValueError(f"{fault}. {advice}" if advice else fault)


def _listed_words(text: str) -> list[str]:
    return re.sub(r"[][,]", " ", text).split()


def _read(word: str, place: str) -> int:
    if re.fullmatch(CARD_PATTERN, bare := word.strip("[]")):
        return card_number(bare)
    if _UNSEEN_WORD.fullmatch(bare):
        return UNSEEN
    if _EMPTY_WORD.fullmatch(word):
        return NO_CARD
    raise ValueError(f"{place} has {reprlib.repr(word)}, which is not a card such as 7H or 10S")


def _grid_columns(rows: Sequence[_Row], count: int) -> list[list[str]]:
    """The words of each column. A row with blanks for its gaps is lined up with the first row.

    A `10H` or a `?` is not as wide as the card that it replaced. Whoever typed it has either
    lined the row up again or left the spaces alone, so both are tried, and they must not disagree.
    """
    if not rows:
        raise ValueError("the table has no columns")
    for row in rows:
        fault = f"line {row.number} has {len(row.words)} columns, and the game has {count}"
        if len(row.words) > count:
            raise ValueError(fault)
        if len(row.words) < count and row is rows[0]:
            raise ValueError(f"{fault}: write {_EMPTY} for an empty column")
    readings = []
    faults = []
    for as_printed in (False, True):
        try:
            readings.append(_columns(rows, count, as_printed))
        except _MisalignedError as fault:
            faults.append(fault)
    if readings and readings[0] == readings[-1]:
        _check_leading_spaces(rows, readings[0])
        return readings[0]
    furthest = max(faults, key=lambda fault: fault.row, default=_MisalignedError(rows[-1]))
    raise ValueError(
        f"the columns do not line up in line {furthest.row.number}{furthest.detail}. {_MARK_GAPS}"
    )


def _check_leading_spaces(rows: Sequence[_Row], columns: list[list[str]]) -> None:
    """Refuse a row that would also fit further right, since chats and web pages trim lines."""
    if len({row.indent for row in rows}) > 1:  # these were not trimmed
        return
    for depth, row in enumerate(rows):
        if any(map(_is_gap, row.words)):
            continue
        filled = [place for place, column in enumerate(columns) if len(column) > depth]
        filled_above = {place for place, column in enumerate(columns) if len(column) >= depth}
        for shift in range(1, len(columns)):
            if all(place + shift in filled_above for place in filled):
                raise ValueError(
                    f"line {row.number} is ambiguous: {row.words[0]} lies in column"
                    f" {filled[0] + 1}, or in column {filled[0] + shift + 1} if the line lost its"
                    f" leading spaces. {_MARK_GAPS}"
                )


def _is_gap(word: str) -> bool:
    return not word.strip("-.")


class _MisalignedError(Exception):
    def __init__(self, row: _Row, detail: str = "") -> None:
        self.row = row
        self.detail = detail


def _columns(rows: Sequence[_Row], count: int, as_printed: bool) -> list[list[str]]:
    # Single spaces are what is left once a program has squeezed out the gaps.
    is_squeezed = re.search(r"\S \S|\t", rows[0].text)
    first_row = [] if is_squeezed else _spans(rows[0], as_printed)
    columns: list[list[str]] = [[] for _ in range(count)]
    for depth, row in enumerate(rows):
        places = range(count) if len(row.words) == count else _places(row, first_row, as_printed)
        for place, word in zip(places, row.words, strict=True):
            if _is_gap(word):
                continue
            if len(columns[place]) != depth:
                raise _MisalignedError(row, f": column {place + 1} has a gap above {word}")
            columns[place].append(word)
    return columns


def _places(row: _Row, first_row: list[tuple[int, int]], as_printed: bool) -> list[int]:
    """The column of each word: the one whose word in the first row starts or ends with it."""
    places = [
        place
        for start, end in _spans(row, as_printed)
        for place, span in enumerate(first_row)
        if start == span[0] or end == span[1]
    ]
    if "\t" in row.text or not len(row.words) == len(places) == len({*places}):
        raise _MisalignedError(row)
    return places


def _spans(row: _Row, as_printed: bool) -> list[tuple[int, int]]:
    """Where each word starts and ends, as it stands or as if every word were a printed card."""
    text = re.sub(r"\S+", "#" * _WIDTH, row.text) if as_printed else row.text
    return [word.span() for word in re.finditer(r"\S+", text)]


_ALL_SEEN = "A player has seen every card there, and advice rests on them, so list them all"


@dataclass(frozen=True)
class TableForm:
    """How one game's table is written.

    Attributes:
        piles: The game's piles with no cards, each with the most that it can have face down.
        template: The text, with fields such as `Waste: {waste:up}`. Each has the name or the kind
            of its piles, and one of these styles. With no style, it is a value that `show` takes.

            - `columns`: side by side, each hanging downwards.
            - `rows`: the top cards, where `rows` puts them.
            - `up`, `down`: the cards from the bottom, or from the top.
            - `known`, `known down`: the same, without the face-down cards.
            - `tops`: the top card of each, for piles that are built up in suit from the ace.
            - `count`: the number of cards.
        rows: From the top, the names of each row's piles, with how far each is indented.
        marks_top: Whether a card in brackets must be the top one of its pile.
        advice: What a person should do whose table lacks cards that the rules count as known.
    """

    piles: Sequence[Pile]
    template: str
    rows: Sequence[Mapping[str, int]] = ()
    marks_top: bool = True
    advice: str = ""

    def show(self, piles: Sequence[Pile], **values: object) -> str:
        """The table as text."""
        text = ""
        for before, field, style, _ in Formatter().parse(self.template):
            text += before
            if style:
                text += self._printed(style, _among(piles, field))
            elif field:
                text += str(values[field])
        return text

    def typed(self, text: str) -> TypedTable:
        """A typed table, with this form's labels."""
        return TypedTable(text, [label for label, _, _ in self._fields() if label])

    def read(self, text: str) -> list[Pile]:
        """The piles of a typed table, which has each card once. ValueError names what is wrong."""
        typed = self.typed(text)
        found: dict[str, list[int]] = {pile.name: [] for pile in self.piles}
        # A count comes last, since it includes the known cards.
        for label, piles, style in sorted(self._fields(), key=lambda field: field[2] == "count"):
            if style == "count":
                cards = found[piles[0].name]
                if not len(cards) <= (count := typed.number(label)) <= 52:
                    raise ValueError(f"'{label}:' cannot be {count}, with {len(cards)} cards seen")
                found[piles[0].name] = [UNSEEN] * (count - len(cards)) + cards
            elif style:
                found |= self._cards(typed, label, piles, style)
        piles = [_filled(pile, found[pile.name]) for pile in self.piles]
        only_stock = {pile.kind for pile in self.piles if pile.face_down} == {"stock"}
        place = "in the stock" if only_stock else "face down"
        typed.missing(sum(pile.face_down for pile in piles), place, self.advice)
        return piles

    def _fields(self) -> list[tuple[str, list[Pile], str]]:
        """The label, the piles and the style of each field."""
        return [
            (before.rpartition("\n")[2].strip(" :"), _among(self.piles, field), style or "")
            for before, field, style, _ in Formatter().parse(self.template)
            if field is not None
        ]

    def _printed(self, style: str, piles: list[Pile]) -> str:
        if style == "columns":
            return "\n".join(grid_lines([_words(pile) for pile in piles]))
        if style == "rows":
            tops = {pile.name: _words(pile)[-1] for pile in piles}
            return "\n".join(_row(indents, tops) for indents in self.rows)
        if style == "tops":
            return " ".join(_words(pile)[-1] for pile in piles)
        (pile,) = piles
        if style == "count":
            return str(pile.height)
        words = _words(pile._replace(face_down=0) if "known" in style else pile)
        return " ".join(reversed(words) if "down" in style else words)

    def _cards(
        self, typed: TypedTable, label: str, piles: list[Pile], style: str
    ) -> dict[str, list[int]]:
        """The cards of a field's piles, by name and from the bottom, with `UNSEEN` among them."""
        dealt = [pile.face_down for pile in piles]
        if style == "columns":
            columns = typed.columns(len(piles), dealt if any(dealt) else ())
            return {pile.name: cards for pile, cards in zip(piles, columns, strict=True)}
        if style == "rows":
            names = [name for row in self.rows for name in row]
            may_hide = any(pile.face_down for pile in piles if pile.name in names)
            rows = typed.rows([len(row) for row in self.rows], may_hide)
            cards = [card for row in rows for card in row]
            return {n: [card] for n, card in zip(names, cards, strict=True) if card != NO_CARD}
        if style == "tops":
            runs = [[*range(top - top % 13, top + 1)] for top in typed.cards(label)]
            for *covered, top in runs:
                typed.imply(covered, f"the {piles[0].kind} under {card_text(top)}")
            return {pile.name: run for pile in piles for run in runs if run[0] // 13 == pile.suit}
        read = typed.pile if self.marks_top and "down" not in style else typed.cards
        cards = read(label, any(dealt) and "known" not in style, self.advice or _ALL_SEEN)
        return {piles[0].name: cards[::-1] if "down" in style else cards}


def _among(piles: Sequence[Pile], field: str | None) -> list[Pile]:
    """The piles of a template's field: those of that name or kind, or all if it has no name."""
    return [pile for pile in piles if field in ("", pile.name, pile.kind)]


def _words(pile: Pile) -> list[str]:
    known = [f"[{card_text(c)}]" if c in pile.marked else card_text(c) for c in pile.cards]
    return ["##"] * pile.face_down + known or [pile.blank]


def _row(indents: Mapping[str, int], words: Mapping[str, str]) -> str:
    line = ""
    for name, indent in indents.items():
        word = words[name]
        start = indent - 1 if word.startswith("[") else indent
        line = line.ljust(start) + word
    return line


def _filled(pile: Pile, cards: list[int]) -> Pile:
    face_down = cards.count(UNSEEN)
    if UNSEEN in cards[face_down:]:
        raise ValueError(f"{pile.called} has a face-down card on a face-up one")
    return pile._replace(cards=cards[face_down:], face_down=face_down)
