"""A position of a game of piles as a `Scene`, with the moves that people can try on it."""

from functools import cache
from math import ceil
from typing import NamedTuple

from solitaire_env.core import scene as items
from solitaire_env.core.cards import NO_CARD, SUIT_SYMBOLS, card_text
from solitaire_env.core.scene import CARD_HEIGHT, CARD_WIDTH, FAN_STEP, HEIGHT, WIDTH, Scene
from solitaire_env.kernels import Record
from solitaire_env.piles import plain
from solitaire_env.piles.design import NO_PILE, STOCK, Design, Move, covering_rows
from solitaire_env.piles.notation import standing, stands_for
from solitaire_env.piles.plain import Attempt, Table, above, height, pile_of, redeals

_MARGIN = 12
_FOOTER = 32  # for the score
_CAPTION = 28
_CAPTION_OVERHANG = 30  # a phone's larger captions are wider than a card
_GAP = 10
_LANE = CARD_WIDTH + _GAP
_WIDEST_LANE = 112
_MOST_IN_ROW = 9
_COVERED_STEP = 60
_FACE_DOWN_STEP = 12
_WIDEST_STEP = 52

_Item = items.Card | items.Space


class _Spot(NamedTuple):
    """A pile's top left corner, and the room to spread its cards in: rightwards or downwards."""

    x: int
    y: int
    right: int = 0
    down: int = 0
    captioned: bool = False


def lay_out(design: Design, position: Record, before: Record) -> Scene:
    table = plain.table_of(design, position)
    earlier = plain.table_of(design, before)
    piles = {pile: _pile(table, earlier, pile, spot) for pile, spot in _spots(design).items()}
    scene: Scene = [item for pile in piles.values() for item in pile]
    for pile, spot in _spots(design).items():
        if spot.captioned:
            name = f"{design.piles[pile].name.capitalize()} {height(table, pile)}"
            scene.append(items.Caption(spot.x + CARD_WIDTH // 2, spot.y + CARD_HEIGHT + 16, name))
    score = items.Caption(WIDTH // 2, HEIGHT - 14, standing(table), _status(table))
    return [*scene, *_moves(table, piles), score]


def _status(table: Table) -> str:
    return table.design.status(table) if table.design.status else ""


def _pile(table: Table, earlier: Table, pile: int, spot: _Spot) -> list[_Item]:
    design = table.design
    rule = _what_it_takes(design, pile)
    space = items.Space(spot.x, spot.y, name=design.piles[pile].name, rule=rule)
    if (suit := design.piles[pile].suit) is not None:
        space = space._replace(label=SUIT_SYMBOLS[suit])
    if pile == STOCK and any(_redeal(table, move) for move in design.moves):
        space = space._replace(label="redeal", lit=True)
    found: list[_Item] = [space]
    takes_cards = any(pile in move.targets and move.fitting[NO_CARD] for move in design.card_moves)
    if pile in design.covering and not takes_cards:
        found = []  # outlines would show through the gaps of the peaks

    cards: list[int | None] = [*[None] * table.face_down[pile], *table.known[pile]]
    if pile == STOCK:
        cards = [None] * min(len(cards), 1)
    new_pass = redeals(table) != redeals(earlier) and height(table, pile) != height(earlier, pile)
    uncovered = CARD_HEIGHT // 2 if table.is_covered(pile) else CARD_HEIGHT
    x, y = spot[:2]
    for card, (right, down) in zip(cards, _steps(cards, spot), strict=True):
        moved = card is not None and (card not in earlier.known[pile] or new_pass)
        if moved and card is not None and earlier.face_down[pile] > table.face_down[pile]:
            moved = pile_of(earlier, card) != NO_PILE  # and not just turned where it lay
        shown = down or uncovered
        stuck = "" if card is None else _why_stuck(table, pile, card)
        found.append(items.Card(x, y, card, "moved" if moved else "", shown, rule, stuck))
        x += right
        y += down
    return found


def _steps(cards: list[int | None], spot: _Spot) -> list[tuple[int, int]]:
    """How far right and down the next card lies from each. Rightwards, the last ones spread."""
    covered = cards[:-1]
    backs = covered.count(None)
    back_step = min(_FACE_DOWN_STEP, spot.down // max(len(covered), 1))
    step = min(_WIDEST_STEP, (spot.down - backs * back_step) // max(len(covered) - backs, 1))
    stacked = len(covered) - spot.right // FAN_STEP
    steps = [
        (FAN_STEP * (level >= stacked), back_step if card is None else step)
        for level, card in enumerate(covered)
    ]
    return steps + [(0, 0)] * len(cards[-1:])


def _pointed_at(design: Design, pile: int) -> str:
    """What to call a pile that a person has pointed at. The picture shows no pile's number."""
    named = design.piles[pile]
    return f"that {named.kind}" if named.called == named.name else named.called


@cache
def _what_it_takes(design: Design, pile: int) -> str:
    """What a person is told who puts a card on a pile in a way that is no move."""
    moves = [move for move in design.card_moves if pile in move.targets]
    if not moves:
        return f"no card is played to {_pointed_at(design, pile)}"
    reasons = _reasons(moves)
    if design.piles[pile].suit is not None:
        reasons.append(f"each {design.piles[pile].kind} takes one suit")
    return "; ".join(reasons)


def _why_stuck(table: Table, pile: int, card: int) -> str:
    """What a person is told who picks up a card that has no move."""
    design = table.design
    if pile in design.final:
        return f"no card comes back from the {design.piles[pile].kind}"
    if table.is_covered(pile):
        return "it is covered"
    if card != table.top(pile) and not design.piles[pile].runs:
        return f"only the top card of {_pointed_at(design, pile)} moves"
    return _where_it_goes(design, pile)


@cache
def _where_it_goes(design: Design, pile: int) -> str:
    return "; ".join(_reasons([move for move in design.card_moves if pile in move.sources]))


def _reasons(moves: list[Move]) -> list[str]:
    rules = [rule for move in moves for rule in ([move.fits] if move.fits else move.rules)]
    return [*dict.fromkeys(map(plain.reason_of, rules))]


def _moves(table: Table, piles: dict[int, list[_Item]]) -> list[items.Move]:
    ends = {pile: (found[-1].x, found[-1].y) for pile, found in piles.items() if found}
    cards = [item for found in piles.values() for item in found if isinstance(item, items.Card)]
    places = {item.card: (item.x, item.y) for item in cards}
    moves = []
    shifts = []  # these come last, as an action's first `Move` is the one that a hint lights
    for action, (kind, _, _) in enumerate(table.design.actions):
        if STOCK in kind.sources and STOCK in ends:
            onto = ends.get(kind.targets[0]) if len(kind.targets) == 1 else None
            moves.append(items.Move(action, ends[STOCK], onto, _redeal(table, kind)))
        tried = plain.attempts(table, action, only_free=True)
        fitting = [each for each in tried if plain.fits(table, each)]
        taken = plain.first_allowed(table, fitting)
        for card, target, note in _tries(table, tried, fitting, taken):
            moves.append(items.Move(action, places[card], ends.get(target), note))
        for card, target, note in _shifts(table, taken):
            shifts.append(items.Move(action, places[card], ends.get(target), note))
    return moves + shifts


def _redeal(table: Table, kind: Move) -> str:
    """If this move would now refill the stock, the words that say so."""
    if STOCK not in kind.sources or height(table, STOCK) or kind.effect is None:
        return ""
    if plain.broken_rule(kind, table):
        return ""
    kind.effect(after := table.copy())
    if redeals(after) == redeals(table):
        return ""
    return f"that was a redeal ({_status(after)})" if table.design.status else "that was a redeal"


def _shifts(table: Table, taken: Attempt | None) -> list[tuple[int, int, str]]:
    """Where an action moves the cards off its own card, moving those asks for it too."""
    design = table.design
    if taken is None or (shifted := above(table, taken.card)) == NO_CARD:
        return []
    plain.carry_out(after := table.copy(), taken)
    if (target := pile_of(after, shifted)) in (taken.source, taken.target):
        return []
    where = "up" if taken.target in design.final else f"to {design.piles[taken.target].called}"
    return [(shifted, target, f"that freed {card_text(taken.card)}, which went {where}")]


def _tries(
    table: Table, tried: list[Attempt], fitting: list[Attempt], taken: Attempt | None
) -> list[tuple[int, int, str]]:
    """The card, the target and a note for each way to ask for an action.

    `tried` are its attempts, `fitting` those whose card fits, and `taken` the one that it means.
    If it is illegal, these are the ways that its refusal is about.
    """
    if taken:
        note = f"the rules take the first {table.design.piles[taken.target].kind} that fits"
        return [
            (each.card, each.target, "" if each.target in (taken.source, taken.target) else note)
            for each in fitting
            if not plain.objection(table, each) and stands_for(table, each)
        ]
    likely = tried if len(tried) == 1 else fitting
    if not likely and len({each.card for each in tried}) == 1:
        return [(tried[0].card, NO_PILE, "")]
    return [(each.card, each.target, "") for each in likely]


@cache
def _spots(design: Design) -> dict[int, _Spot]:
    """From back to front. The stock, lone piles and final ones share a strip beside the tableau."""
    strip = [STOCK] if design.piles[STOCK].cards or design.refills else []
    tableau: list[list[int]] = []
    peaks = []
    for kind, piles in design.kinds.items():
        if not design.covering.isdisjoint(piles):
            peaks.append(covering_rows(design, kind))
        elif len(piles) == 1 or design.final >= {*piles}:
            strip += piles
        else:
            tableau += _in_rows(piles)

    found: dict[int, _Spot] = {}
    y = _MARGIN
    for rows in peaks:
        found |= _peaks(rows, y + 2 * _MARGIN)
        y += (len(rows) - 1) * _COVERED_STEP + CARD_HEIGHT + 5 * _MARGIN
    for row in _in_rows(strip):
        found |= _strip(design, row, y)
        y += CARD_HEIGHT + _CAPTION + _GAP
    depth = (HEIGHT - _FOOTER - y) // max(len(tableau), 1)
    for row in tableau:
        lane = min((WIDTH - 2 * _MARGIN - CARD_WIDTH) // max(len(row) - 1, 1), _WIDEST_LANE)
        left = (WIDTH - CARD_WIDTH - lane * (len(row) - 1)) // 2
        room = max(depth - CARD_HEIGHT - _GAP, 0)
        found |= {pile: _Spot(left + index * lane, y, down=room) for index, pile in enumerate(row)}
        y += depth
    spare = max(HEIGHT - _FOOTER - y, 0) // 2
    return {pile: spot._replace(y=spot.y + spare) for pile, spot in found.items()}


def _in_rows(piles: list[int]) -> list[list[int]]:
    """As few rows as will hold them, and as even."""
    size = ceil(len(piles) / ceil(len(piles) / _MOST_IN_ROW)) if piles else 1
    return [piles[first : first + size] for first in range(0, len(piles), size)]


def _peaks(rows: list[dict[int, float]], y: int) -> dict[int, _Spot]:
    widest = max(max(row.values()) for row in rows)
    lane = min((WIDTH - _MARGIN - CARD_WIDTH) // max(widest, 1), _LANE)
    left = (WIDTH - CARD_WIDTH - lane * widest) / 2
    return {
        pile: _Spot(round(left + lane * offset), y + depth * _COVERED_STEP)
        for depth, row in enumerate(rows)
        for pile, offset in row.items()
    }


def _strip(design: Design, row: list[int], y: int) -> dict[int, _Spot]:
    """Lone piles share the room that is left, and have their names under them."""
    lone = [pile for pile in row if len(design.kinds.get(design.piles[pile].kind, ())) == 1]
    room = WIDTH - 2 * _MARGIN + _GAP - _LANE * len(row)
    after_stock = min(room, _CAPTION_OVERHANG) if STOCK in row else 0
    spare = (room - after_stock) // max(len(lone), 1)
    found = {}
    x = _MARGIN
    for pile in row:
        found[pile] = _Spot(x, y, spare * (pile in lone), captioned=pile in lone or pile == STOCK)
        x += _LANE + (after_stock if pile == STOCK else found[pile].right)
    return found
