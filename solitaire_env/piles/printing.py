"""The table as text, and back."""

from functools import cache

from solitaire_env.deck.cards import NO_CARD, card_text
from solitaire_env.piles.design import STOCK, Design
from solitaire_env.piles.plain import Table, height
from solitaire_env.piles.rows import covering_rows
from solitaire_env.text.grid import grid_lines
from solitaire_env.text.tables import UNSEEN, Fields, TypedTable

_LANE = 4  # characters for each card of a row
_SEEN_STOCK = "Seen in the stock"


@cache
def _grid_kind(design: Design) -> str | None:
    """The first kind of pile that can be shown as hanging columns, or as rows of single cards."""
    growing = {p for move in design.moves if move.words or not move.effect for p in move.targets}
    for kind, piles in design.kinds.items():
        single = growing.isdisjoint(piles) and max(design.opening_heights[p] for p in piles) <= 1
        in_play = len(piles) > 1 and not design.final >= {*piles}
        if in_play and (single or design.covering.isdisjoint(piles)):
            return kind
    return None


def _labels(design: Design) -> dict[int, str]:
    """Of the piles that have a line each."""
    piles = [pile for pile in design.numbers[1:] if design.piles[pile].kind != _grid_kind(design)]
    return {pile: design.piles[pile].name.capitalize() for pile in piles}


def _rows(design: Design) -> list[dict[int, float]]:
    """The grid's rows, if it is one of covering piles."""
    kind = _grid_kind(design)
    covering = kind is not None and not design.covering.isdisjoint(design.kinds[kind])
    return covering_rows(design, kind) if covering else []


def _grid(table: Table) -> list[str]:
    if (kind := _grid_kind(table.design)) is None:
        return []
    lines = []
    for row in _rows(table.design):
        line = ""
        for pile, lane in row.items():
            line = line.ljust(round(lane * _LANE)) + (table.words(pile) or ["--"])[-1]
        lines.append(line)
    return [*(lines or grid_lines([table.words(pile) for pile in table.design.kinds[kind]])), ""]


def standing(table: Table) -> str:
    """The score, and the author's status."""
    design = table.design
    status = f" ({design.status(table)})" if design.status else ""
    return f"Score: {design.score(table)} of {design.wins_at}{status}"


def table_text(table: Table) -> str:
    design = table.design
    lines = _grid(table)
    for pile, label in _labels(design).items():
        lines.append(f"{label}: {' '.join(table.words(pile)) or '--'}")
    if design.piles[STOCK].cards or design.refills:
        lines.append(f"Stock: {height(table, STOCK)}")
    if design.refills:
        lines.append(f"{_SEEN_STOCK}: {' '.join(map(card_text, table.known[STOCK])) or '--'}")
        lines.append(f"Redeals: {table.redeals}")
    return "\n".join([*lines, standing(table)])


def legend(design: Design) -> str:
    """How to read `table_text`."""
    lines = ["A card is its rank (T is ten) and its suit's letter, and -- is an empty place."]
    if any(pile.face_down for pile in design.piles[STOCK + 1 :]):
        lines.append("## is a face-down card.")
    if _rows(design):
        lines.append("In the rows at the top, a card is covered by those just below it.")
    elif kind := _grid_kind(design):
        lines.append(f"Each {kind} hangs downwards, so that its lowest card is the exposed one.")
        lines.append("They are numbered from 1, from the left.")
    lines.append("After a pile's name come its cards, with the top one last.")
    if design.piles[STOCK].cards:
        lines.append("Stock is the number of cards left to turn.")
    return " ".join(lines)


def read_fields(design: Design, text: str) -> Fields:
    """The fields of the `cards` observation for a table as `table_text` gives it."""
    labels = _labels(design)
    typed = TypedTable(text, [*labels.values(), _SEEN_STOCK, "Stock", "Redeals", "Score"])
    piles = _read_grid(design, typed)
    piles |= {pile: typed.cards(label, face_down=True) for pile, label in labels.items()}
    seen = typed.cards(_SEEN_STOCK) if design.refills else []
    stock = typed.number("Stock") if design.piles[STOCK].cards or design.refills else 0
    if not len(seen) <= stock <= 52:
        raise ValueError(f"the stock cannot have {stock} cards, of which {len(seen)} are seen")
    piles[STOCK] = [UNSEEN] * (stock - len(seen)) + seen
    face_down = [0] + [piles[pile].count(UNSEEN) for pile in design.numbers]
    typed.missing(sum(face_down), "face down")
    _check_face_down(design, piles)
    for pile in sorted(design.final):
        _check_built(design, pile, piles[pile])
    spots = {card: (p, level) for p, cards in piles.items() for level, card in enumerate(cards)}
    return {
        "pile": [spots.get(card, (0, 0))[0] for card in range(52)],
        "level": [spots.get(card, (0, 0))[1] for card in range(52)],
        "face_down": face_down,
        "redeals": typed.number("Redeals") if design.refills else 0,
    }


def _read_grid(design: Design, typed: TypedTable) -> dict[int, list[int]]:
    if rows := _rows(design):
        cards = typed.rows([len(row) for row in rows], face_down=True)
        pairs = (pair for row in zip(rows, cards, strict=True) for pair in zip(*row, strict=True))
        return {pile: [] if card == NO_CARD else [card] for pile, card in pairs}
    if kind := _grid_kind(design):
        piles = design.kinds[kind]
        dealt = [design.piles[pile].face_down for pile in piles]
        return dict(zip(piles, typed.columns(len(piles), dealt), strict=True))
    return {}


def _check_face_down(design: Design, piles: dict[int, list[int]]) -> None:
    for number, cards in piles.items():
        pile = design.piles[number]
        unseen = cards.count(UNSEEN)
        covered = any(piles[other] for other in pile.covered_by)
        if UNSEEN in cards[unseen:]:
            raise ValueError(f"{pile.called} has a face-down card on a face-up one")
        if unseen > pile.face_down:
            raise ValueError(f"{pile.called} is dealt only {pile.face_down} cards face down")
        if cards[-1:] == [UNSEEN] and number != STOCK and not covered:
            raise ValueError(f"{pile.called} is uncovered: turn its card, and name it")


def _check_built(design: Design, pile: int, cards: list[int]) -> None:
    """A final pile that only moves of cards can add to must be in an order that they allow."""
    feeding = [move for move in design.moves if pile in move.targets or not move.targets]
    effects_elsewhere = any(m.effect and pile not in m.targets for m in design.card_moves)
    if not feeding or effects_elsewhere or any(move.words or not move.fits for move in feeding):
        return
    for level in range(design.opening_heights[pile], len(cards)):
        base = cards[level - 1] if level else NO_CARD
        if not any((design.takes(move, pile, base) >> cards[level]) & 1 for move in feeding):
            where = f"on {card_text(base)}" if level else "first"
            raise ValueError(
                f"{card_text(cards[level])} cannot lie {where} in {design.piles[pile].called}:"
                " list all of its cards, from the lowest"
            )
