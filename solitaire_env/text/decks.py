"""Decks as people type them, and lists and tables of deals as they save them.

No line that may hold a deal or a rule is passed over in silence. The forms are listed in
docs/reference/notation.md.
"""

import csv
import re
import reprlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_env.core.cards import CARD_PATTERN, card_number, card_text, cards_among, words_of
from solitaire_env.core.deals import check_deal, deck_of
from solitaire_env.core.game import Game, load_game
from solitaire_env.core.registry import IDS
from solitaire_env.text.solvitaire import layouts_in
from solitaire_env.utils.errors import check_integers
from solitaire_env.utils.files import Line, Skipped, decode, numbered_lines, on_line, read_text

MAX_DECK_CHARACTERS = 10_000

# What a spreadsheet writes for a failed formula, in several languages.
_ERROR_CELL = r"#(?:N/[ABD]|NV|[A-Z/0_¡¿]{3,}[!?])"

_CARDS = re.compile(rf"({CARD_PATTERN})+")
_REMARK = re.compile(rf"(?!{_ERROR_CELL}|#\d|# \d+\W*$)#.*")
_VERDICTS = ("WINNABLE", "UNWINNABLE", "UNKNOWN")
_DIGIT_DECK = re.compile("[0-9]{41,}")  # too long for a deal number
_RUN_OF_CARDS = re.compile(f"({CARD_PATTERN}){{2}}|{_DIGIT_DECK.pattern}")  # with no spaces

# A deal that was commented out, or a number that a spreadsheet had no room to show.
_MAY_HIDE_A_DEAL = re.compile(r"\d|^\W*##+\W*$")
_CARD_NUMBERS = [str(card) for card in range(52)]  # also the header that pandas gives 52 columns

# The numbers of a title that are plainly not deals: dates, times, counts and the like.
_NO_DEAL = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}(:\d\d){1,2}\b|\b\d+ (\w+ )?(deals|decks|games)\b"
    r"|\b(week|day|year|page|part|table|sheet|batch|round|version|q[1-4]) \d+\b|\b[qv][\d.]{1,5}\b"
    r"|\b(\d{1,2} )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (\d{1,2},? )?\d{4}\b",
    re.IGNORECASE,
)

_DEAL_COLUMN = re.compile(r"DEAL([ _-]?(NUMBER|NO\.?|ID|#))?|DECK")
_DATA = re.compile(rf"(\d+|{CARD_PATTERN})\b")
_TOTAL = r"(grand |sub-?)?totals?|sum"
_SUMMARY = rf"({_TOTAL}|all|average|avg|mean|median|count)\b"

Deck = tuple[int, ...]


def deck_text(deck: Iterable[int]) -> str:
    """A deck as text, such as "KC TH 9C ..."."""
    return " ".join(map(card_text, deck))


def check_deck(deck: Any) -> Deck:
    """Return a deck that is given as text, as 52 card numbers or as 52 card names."""
    if isinstance(deck, bytes):
        deck = decode(deck[: 4 * MAX_DECK_CHARACTERS + 8], "the deck")
    if isinstance(deck, str):
        return parse_deck(deck)
    if not isinstance(deck, Iterable) or isinstance(deck, set | frozenset | dict):
        raise TypeError(f"a deck must be 52 cards in order or their text, not {reprlib.repr(deck)}")
    cards = list(islice(deck, MAX_DECK_CHARACTERS))
    if cards and all(isinstance(card, str) for card in cards):
        return parse_deck(" ".join(cards))
    return _check_complete([*check_integers("a card in a deck", cards, 0, 51)], [])


def parse_deck(text: str, game: str | None = None, skipped: Skipped | None = None) -> Deck:
    """Read one deck: 52 cards in any usual spelling, on any number of lines.

    Args:
        text: The cards, or the deal as Solvitaire's JSON or as a PySol board.
        game: The game's name. Only JSON and boards need it.
        skipped: Called with the number and the text of each line that is passed over as a title.

    Examples:
        >>> parse_deck(deck_text(deck_of(7)).lower()) == deck_of(7)
        True
    """
    if len(text) > MAX_DECK_CHARACTERS:
        raise ValueError(f"a deck's text can have at most {MAX_DECK_CHARACTERS:,} characters")
    if decks := _decks_of_layouts(text, game, skipped):
        if len(decks) > 1:
            raise ValueError(f"the text holds {len(decks)} deals, where one is wanted")
        return decks[0]
    lines = {n: line for n, line in numbered_lines(text) if not is_remark(line)}
    words = {n: _words_in(line) for n, line in lines.items() if _words_in(line)}
    first = next((n for n in words if not _is_prose(words[n])), 0)
    deck = _deck_from([(n, _unlabelled(words[n])) for n in words if n >= first])
    for number in words:
        if skipped and number < first:
            skipped(number, lines[number])
    return deck


def read_deals(
    path: Path, game: str | None = None, skipped: Skipped | None = None, **rules: Any
) -> list[int | Deck]:
    """Read a file of deals: a list, a table with a `deal` column, JSON, or PySol's boards.

    Args:
        path: The file.
        game: The game's name. JSON and boards need it, and a table is checked against it.
        skipped: Called with the number and the text of each title that is passed over, and of
            each remark that may be a deal.
        **rules: The game's own keywords. A table's column for one of them must agree with it.

    Returns:
        A number or a tuple of 52 cards for each deal, in order. A table with an `agent` column
        gives each deal once.
    """
    text = read_text(path)
    try:
        return parse_deals(text, game, skipped, **rules)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def parse_deals(
    text: str, game: str | None = None, skipped: Skipped | None = None, **rules: Any
) -> list[int | Deck]:
    """`read_deals`, for a file's text."""
    if decks := _decks_of_layouts(text, game, skipped):
        return list(decks)
    played = load_game(game) if game else None
    lines = [(number, line) for number, line in numbered_lines(text) if words_of(line)]
    titles, header, body = _split(lines, [*map(str.upper, played.keywords)] if played else [])
    deals: list[int | Deck] = []
    while body:
        number, line = body.popleft()
        with on_line(number):
            if is_remark(line):
                _check_remark(line, header)
            elif not _words_in(line) or _is_header_again(line, header):
                continue
            elif len(header.names) > 1 and not _is_lone_deal(line, header.separator):
                cells = _cells(chain([line], _taken_from(body)), header.separator)
                deals.append(_deal_in_row(cells, header))
                if played:
                    _check_other_columns(cells, header, played, rules)
            elif not deals and not header.names and _words_in(line) == _CARD_NUMBERS:
                raise ValueError("this may be a header: remove it, or write cards by name")
            else:
                deals.append(_deal_starting_at(line, body))
    if not deals:
        raise ValueError("found no deal numbers or decks")
    if skipped:
        remarks = [(number, line) for number, line in lines if is_remark(line)]
        doubtful = [(number, line) for number, line in remarks if _MAY_HIDE_A_DEAL.search(line)]
        for number, line in sorted(titles + doubtful):
            skipped(number, line)
    return list(dict.fromkeys(deals)) if "AGENT" in header.names else deals


class _Header(NamedTuple):
    """A table's column names, in upper case. A list has at most one."""

    names: list[str]
    separator: str = ","

    @property
    def deal_columns(self) -> list[int]:
        return [i for i, name in enumerate(self.names) if _DEAL_COLUMN.fullmatch(name)]


def _header_in(line: str) -> _Header | None:
    """The line as a header, if it names a column of deals and holds no deal itself."""
    for separator in ",;\t|":
        with suppress(csv.Error):
            cells = _cells([line.rstrip(separator + " ")], separator)
            header = _Header([" ".join(words_of(cell)).lstrip("# ") for cell in cells], separator)
            if header.deal_columns and not any(map(_DATA.match, header.names)):
                return header
    return None


def _is_header_again(line: str, header: _Header) -> bool:
    """Whether a line repeats the header, as in files that were joined."""
    return "de" in line.lower() and _header_in(line) == header


def _cells(lines: Iterable[str], separator: str) -> list[str]:
    """The next row, which takes more than one line if a quoted cell does."""
    rows = csv.reader(
        (line.strip(" ") for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    return [cell.strip() for cell in next(rows)]


def _taken_from(lines: deque[Line]) -> Iterator[str]:
    while lines:
        yield lines.popleft()[1]


def _split(lines: list[Line], rules: list[str]) -> tuple[list[Line], _Header, deque[Line]]:
    """The titles at the top, the header, and the lines that follow."""
    titles: list[Line] = []
    start = len(lines)  # of the deals, unless a header further down shows that it is a title
    for i, (number, line) in enumerate(lines):
        next_line = lines[i + 1][1] if i + 1 < len(lines) else ""
        if (header := _header_in(line)) and not _header_in(next_line):
            return titles, header, deque(lines[i + 1 :])
        if header or is_remark(line) or not _words_in(line):
            continue
        if not _is_title(line):
            start = min(start, i)
            break
        if _may_hold_a_deal(line):
            start = min(start, i)
        setting = re.fullmatch(r"\W*(?!sep\b)\w+ *= *\w+\W*", line, re.IGNORECASE)
        if setting or {*re.findall(r"\w+", line.upper())} & {*rules}:
            raise ValueError(
                f"line {number}: {reprlib.repr(line)} may be a rule, which a list of deals cannot"
                " set: give the rule beside the file, and start a remark with #"
            )
        titles.append((number, line))
    body = lines[start:]
    return [title for title in titles if not body or title < body[0]], _Header([]), deque(body)


def _is_title(line: str) -> bool:
    words = _words_in(line)
    like_a_deck = 2 * len(cards_among(words)) >= len(words) or len(words[-1]) >= 52
    like_a_deal = re.search(r"(?i)\b(deal|game|seed|no)\W*\d|^\W*\d+\W*$", line)
    return _is_prose(words) and not (like_a_deck or like_a_deal or re.search(_ERROR_CELL, line))


def _may_hold_a_deal(title: str) -> bool:
    mostly_a_number = re.match(r"\W*\d|\W*\w+\W+\d+\W*$", title)
    return bool(mostly_a_number or re.search(r"\d", _NO_DEAL.sub("", title)))


def _deal_starting_at(line: str, following: deque[Line]) -> int | Deck:
    """The deal on a line. A deck's cards may run on over the following ones, which it takes."""
    words = _unlabelled(_words_in(line))
    while following and _is_part_of_a_deck(words):
        more = [] if is_remark(following[0][1]) else _unlabelled(_words_in(following[0][1]))
        if not _is_part_of_a_deck(more):
            break
        words += more
        following.popleft()
    return _deal_from(words)


def _is_part_of_a_deck(words: list[str]) -> bool:
    counts = [len(_cards_in(word)) for word in words]
    return all(counts) and sum(counts) < 52


def _is_lone_deal(line: str, separator: str) -> bool:
    """Whether a row is a whole deck or a lone deal, whatever the columns are."""
    try:
        deal = _deal_from(_unlabelled(_words_in(line)))
    except ValueError:
        return False
    # "3," has an empty cell, and its 3 may stand in any column.
    return not isinstance(deal, int) or separator not in line or "DEAL" in words_of(line)


def _check_remark(line: str, header: _Header) -> None:
    cells = line.split(header.separator)
    is_row = len(cells) == len(header.names) > 1
    if is_row and any(_is_lone_deal(cells[i], header.separator) for i in header.deal_columns):
        raise ValueError("this may be a row or a remark: remove its #, or the line")


def _deal_in_row(cells: list[str], header: _Header) -> int | Deck:
    columns = header.deal_columns
    for place, cell in enumerate(cells):
        # After the deal, a word such as "average" may describe it.
        pattern = _SUMMARY if place <= columns[0] else rf"({_TOTAL})\W*$"
        if re.match(rf"\W*{pattern}", cell, re.IGNORECASE):
            raise ValueError(f"the row {cell!r} seems to sum up the others: remove it")
    if any(cells[(width := len(header.names)) :]):
        raise ValueError(
            f"it has more than the header's {width} cells: quote a cell that holds separators"
        )
    filled = [words for i in columns if i < len(cells) and (words := _words_in(cells[i]))]
    deals = [_deal_from(_unlabelled(words)) for words in filled]
    if not deals:
        raise ValueError("its deal or deck is missing")
    if (
        len(deals) > 1
        and len({deck_of(deal) if isinstance(deal, int) else deal for deal in deals}) > 1
    ):
        raise ValueError("its cells name different deals")
    return deals[0]


def _check_other_columns(
    cells: list[str], header: _Header, game: Game, rules: Mapping[str, Any]
) -> None:
    """Refuse a row that contradicts the game or the rules that were given."""
    for column, cell in zip(header.names, cells, strict=False):
        if cell:
            _check_game(column, cell, game)
            _check_rule(column, cell, game, rules)


def _check_game(column: str, cell: str, game: Game) -> None:
    """Refuse a cell of the column `game` that is neither a number nor this game's name."""
    if column != "GAME" or re.fullmatch(r"(?i)(game)?\W*\d+(\.0)?", cell):
        return
    if _letters(cell) not in map(_letters, (game.name, game.title, IDS[game.name])):
        raise ValueError(
            f"the column 'game' says {reprlib.repr(cell)}, but the deals are for {game.title}:"
            " keep each game's deals in a file of its own, or rename the column"
        )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _check_rule(column: str, cell: str, game: Game, rules: Mapping[str, Any]) -> None:
    for name in game.keywords:
        if _letters(column) != _letters(name) and name.upper() not in re.split(r"[\W_]", column):
            continue
        value = cell.removesuffix(".0")
        if name not in rules or str(rules[name]).lower() != value.lower():
            raise ValueError(
                f"the column {column.lower()!r} says {reprlib.repr(cell)}, but a file of deals"
                f" cannot set a rule: give the same rule beside it (--rule {name}=...), with a"
                " file for each value, or rename the column"
            )


def _decks_of_layouts(text: str, game: str | None, skipped: Skipped | None) -> list[Deck]:
    """The decks of the deals that a text gives as piles, if it does."""
    decks = []
    for name, layout in layouts_in(text, skipped).items():
        if game is None:
            raise ValueError("a deal in JSON or as a board is read by its game: give the game too")
        deal_format = load_game(game).part("deal_format", "reading a deal in JSON or as a board")
        try:
            decks.append(check_deck(deal_format.read(layout)))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return decks


def is_remark(line: str) -> bool:
    """Whether a line starts with a # that is not a spreadsheet's error."""
    start = line.lstrip(" \t\"',;")
    return start.startswith("#") and not re.match(_ERROR_CELL, start)


def _words_in(line: str) -> list[str]:
    """A line's words, without a remark at its end. A number after # is no remark."""
    return words_of(_REMARK.sub("", line))


def _unlabelled(words: list[str]) -> list[str]:
    """The words without a leading "Deal #" or "Deck:"."""
    if len(words) < 2 or words[0] not in ("DEAL", "DECK"):
        return words
    return " ".join(words[1:]).lstrip("#").split() or words


def _cards_in(word: str) -> list[int]:
    """The cards of a word that holds nothing else: one, or several run together."""
    return [*map(card_number, re.findall(CARD_PATTERN, word))] if _CARDS.fullmatch(word) else []


def _is_prose(words: list[str]) -> bool:
    """Whether a line may be a title. If it held cards of a deck, they are reported as missing."""
    cards = sum(len(_cards_in(word)) for word in words)
    wordy = not all(word.isdigit() or _CARDS.fullmatch(word) for word in words)
    labels_cards = words[0] == "DECK" and 0 < cards == len(words) - 1
    return wordy and cards < 5 and sum(map(str.isdigit, words)) < 5 and not labels_cards


def _deal_from(words: list[str]) -> int | Deck:
    """The deal number or the deck in one line's words."""
    if len(words) > 1 and words[-1] in _VERDICTS:
        words = words[:-1]
    if len(words) == 1 and (digits := re.fullmatch(r"([-+]?[0-9]{1,40})(\.0{1,2})?", words[0])):
        return check_deal(int(digits[1]))
    cards = len(cards_among(words))  # prose may hold a few, such as "as"
    if cards >= min(len(words) / 2, 5) or any(map(_RUN_OF_CARDS.match, words)):
        return _deck_from([(0, words)])
    if len(words) > 3 and all(map(str.isdecimal, words)):
        return _deck_from_numbers(words)
    raise ValueError(
        f"{reprlib.repr(' '.join(words))} is not a deal number: write one on each line,"
        " in plain digits with no separators, and put # and a space before a remark"
    )


def _deck_from_numbers(words: list[str]) -> Deck:
    """The deck in a row of numbers, which may instead have been meant as several deals."""
    fault = f"it has {len(words)} numbers, but each deal number needs a line of its own"
    if len(words) < 40:  # far from a deck
        raise ValueError(fault)
    try:
        return _deck_from([(0, words)])
    except ValueError as error:
        raise ValueError(f"{fault}. If they are cards, {error}") from None


def _deck_from(lines: list[tuple[int, list[str]]]) -> Deck:
    """The deck in these numbered lines of words."""
    cards: list[int] = []
    unknown: list[str] = []
    as_numbers = not any(cards_among(words) for _, words in lines)
    for number, words in lines:
        for word in words:
            if named := _cards_in(word):
                cards += named
            elif _DIGIT_DECK.fullmatch(word):
                cards += _cards_in_digits(word)
            elif as_numbers and re.fullmatch("[0-4]?[0-9]|5[01]", word):
                cards.append(int(word))
            else:
                unknown.append(reprlib.repr(word) + (f" (line {number})" if len(lines) > 1 else ""))
    return _check_complete(cards, unknown)


def _cards_in_digits(digits: str) -> list[int]:
    """The cards of a deck in Klondike-Solver's form, which has three digits for each."""
    cards = re.findall("(0[1-9]|1[0-3])([1-4])", digits)
    if 3 * len(cards) != len(digits):
        raise ValueError(
            f"these {len(digits)} digits are not a deck of 156, in which each card is its rank"
            " (01 to 13) and its suit (1 to 4)"
        )
    return [13 * (int(suit) - 1) + int(rank) - 1 for rank, suit in cards]


def _check_complete(cards: list[int], unknown: list[str]) -> Deck:
    if not unknown and len(cards) == len(set(cards)) == 52:
        return tuple(cards)
    counts = Counter(cards)
    faults = {
        "unknown": unknown,
        "doubled": [card_text(card) for card in range(52) if counts[card] > 1],
        "missing": [card_text(card) for card in range(52) if not counts[card]],
    }
    found = [
        f"{kind}: {', '.join(names[:8])}"
        + (f" and {len(names) - 8} more" if len(names) > 8 else "")
        for kind, names in faults.items()
        if names
    ]
    raise ValueError(f"a deck holds each of the 52 cards once; {'; '.join(found)}")
