"""The one printer and reader of tables, which turns any game's piles into text and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import Formatter

from solitaire_env.contract.view import Pile
from solitaire_env.deck.cards import NO_CARD, card_text
from solitaire_env.text.tables import UNSEEN, TypedTable, grid_lines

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
                cards[:0] = [UNSEEN] * (count - len(cards))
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
    """The piles that a field stands for. One with no name stands for all."""
    return [pile for pile in piles if field in ("", pile.name, pile.kind)]


def _words(pile: Pile) -> list[str]:
    known = [f"[{card_text(c)}]" if c in pile.marked else card_text(c) for c in pile.cards]
    return ["##"] * pile.face_down + known or [pile.blank]


def _row(indents: Mapping[str, int], words: Mapping[str, str]) -> str:
    line = ""
    for name, indent in indents.items():
        line = line.ljust(indent - words[name].startswith("[")) + words[name]
    return line


def _filled(pile: Pile, cards: list[int]) -> Pile:
    face_down = cards.count(UNSEEN)
    if UNSEEN in cards[face_down:]:
        raise ValueError(f"{pile.called} has a face-down card on a face-up one")
    return pile._replace(cards=cards[face_down:], face_down=face_down)
