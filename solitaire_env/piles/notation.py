"""A design in words: its table and its moves as text, and why a move is refused."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from solitaire_env.core.cards import NO_CARD, card_text
from solitaire_env.core.game import Variant
from solitaire_env.core.view import Pile, PileMove
from solitaire_env.kernels import Record
from solitaire_env.piles.design import NO_PILE, STOCK, Design, covering_rows
from solitaire_env.piles.plain import (
    Attempt,
    Table,
    above,
    all_attempts,
    attempts,
    broken_rule,
    cards_in,
    carry_out,
    exposed_face_down,
    fits,
    height,
    is_free,
    meaning,
    objection,
    pile_of,
    table_of,
)
from solitaire_env.text.moves import CONCEDE, Grammar
from solitaire_env.text.tables import Fields, TableForm

_LANE = 4  # characters for each card of a row
# The labels that the stock's known cards may have, with the style of each. The first is printed.
_SEEN = {
    "Seen in the stock, next card last": "known",
    "Seen in the stock, next card first": "known down",
    "Seen in the stock": "known",
}


class PileNotation:
    """The `Notation` of a game on the kit."""

    def __init__(self, design: Design) -> None:
        self._design = design
        defaults = {name: values[0] for name, values in design.keywords.items()}
        self.RULES = f"{self.rules(defaults)}\nType {_how_to_write(design)}."
        self.LEGEND = f"{_legend(design)}\nA move is {_how_to_write(design, 'CARD', 'CARD')}."

    def rules(self, variant: Mapping[str, Any]) -> str:
        rules = self._design.rules
        for name, value in variant.items():
            rules = rules.replace(f"{{{name}}}", str(value))
        return rules

    def piles(self, position: Record) -> list[Pile]:
        return _piles(table_of(self._design, position))

    def moves(self, position: Record) -> list[PileMove]:
        return _moves(table_of(self._design, position))

    def show(self, position: Record) -> str:
        return table_text(table_of(self._design, position))

    def read_table(self, text: str, variant: Variant) -> Fields:
        table = _typed_table(Table(self._design, [*variant.values()]), text)
        spots = {
            card: (pile, level)
            for pile, cards in enumerate(table.known)
            for level, card in enumerate(cards, table.face_down[pile])
        }
        return {
            "pile": [spots.get(card, (0, 0))[0] for card in range(52)],
            "level": [spots.get(card, (0, 0))[1] for card in range(52)],
            "face_down": table.face_down,
            "redeals": table.redeals,
        }

    def describe(self, position: Record, action: int) -> str:
        return describe(table_of(self._design, position), action)

    def parse(self, position: Record, text: str) -> int:
        return parse(table_of(self._design, position), text)

    def refusal(self, position: Record, action: int) -> str:
        return refusal(table_of(self._design, position), action)


# The table


def _piles(table: Table) -> list[Pile]:
    """In the order of their numbers, from the stock."""
    design = table.design
    return [
        Pile(
            pile.kind,
            pile.name,
            table.known[number],
            table.face_down[number],
            pile.suit,
            aliases="up home" if number in design.final else "",
        )
        for number, pile in enumerate(design.piles[STOCK:], STOCK)
    ]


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


def _rows(design: Design) -> list[dict[int, float]]:
    """The grid's rows, if it is one of covering piles."""
    kind = _grid_kind(design)
    covering = kind is not None and not design.covering.isdisjoint(design.kinds[kind])
    return covering_rows(design, kind) if covering else []


@cache
def _form(design: Design, seen: str = next(iter(_SEEN))) -> TableForm:
    kind = _grid_kind(design)
    rows = [
        {design.piles[pile].name: round(lane * _LANE) for pile, lane in row.items()}
        for row in _rows(design)
    ]
    lines = [f"{{{kind}:{'rows' if rows else 'columns'}}}", ""] if kind else []
    for pile in design.piles[STOCK + 1 :]:
        if pile.kind != kind:
            lines.append(f"{pile.name.capitalize()}: {{{pile.name}:up}}")
    if design.piles[STOCK].cards or design.refills:
        lines.append("Stock: {stock:count}")
    if design.refills:
        lines += [f"{seen}: {{stock:{_SEEN[seen]}}}", "Redeals: {redeals}"]
    return TableForm(_piles(Table(design, ())), "\n".join([*lines, "Score: {score}"]), rows)


def standing(table: Table) -> str:
    """The score, and the author's status."""
    design = table.design
    status = f" ({design.status(table)})" if design.status else ""
    return f"Score: {design.score(table)} of {design.wins_at}{status}"


def table_text(table: Table) -> str:
    score = standing(table).removeprefix("Score: ")
    return _form(table.design).show(_piles(table), redeals=table.redeals, score=score)


def _legend(design: Design) -> str:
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


def _typed_table(table: Table, text: str) -> Table:
    """Fill an empty table with the cards of a typed one, and check that they can lie so."""
    design = table.design
    typed = " ".join(text.lower().split())
    form = _form(design, *[label for label in _SEEN if label.lower() in typed][:1])
    for number, pile in enumerate(form.read(text), STOCK):
        table.known[number] = [*pile.cards]
        table.face_down[number] = pile.face_down
    if design.refills:
        table.redeals = form.typed(text).number("Redeals")
    if table.known[STOCK] and not table.redeals:
        raise ValueError("no card of the stock has been seen before the first redeal")
    for number in design.numbers:
        dealt = design.piles[number]
        if table.face_down[number] > dealt.face_down:
            raise ValueError(f"{dealt.called} is dealt only {dealt.face_down} cards face down")
        if number in design.final and not table.face_down[number]:
            _check_built(design, number, table.known[number])
    if exposed := exposed_face_down(table):
        uncovered = design.piles[exposed[0]]
        raise ValueError(f"{uncovered.called} is uncovered: turn its card, and name it")
    if design.check:
        design.check(table)
    return table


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


# Moves


def _placing(table: Table, attempt: Attempt, verb: str = "") -> str:
    pile = table.design.piles[attempt.target]
    base = table.top(attempt.target)
    where = f"to {pile.called}"
    if base < NO_CARD and attempt.move.fits and pile.suit is None:
        where = f"on {card_text(base)}"
    return " ".join(filter(None, [card_text(attempt.card), verb, where]))


def describe(table: Table, action: int) -> str:
    if action == table.design.concede:
        return CONCEDE
    attempt = meaning(table, action)
    if attempt is None:
        return table.design.actions[action].move.words
    return _placing(table, attempt) + _shift(table, attempt)


def _shift(table: Table, attempt: Attempt) -> str:
    """Where an effect puts the cards that lie on the one that moves, if they do not go with it."""
    if (rider := above(table, attempt.card)) == NO_CARD:
        return ""
    after = table.copy()
    carry_out(after, attempt)
    if (pile := pile_of(after, rider)) in (attempt.source, pile_of(after, attempt.card)):
        return ""
    return f", shifting {_placing(table, attempt._replace(card=rider, target=pile))}"


def refusal(table: Table, action: int) -> str:
    design = table.design
    if action == design.concede:
        return "a game can be conceded only when it has no opening move"
    kind, routes, card = design.actions[action]
    if kind.words:
        return broken_rule(kind, table)
    tried = attempts(table, action)
    sources = {source for source, _ in routes}
    if card is None and len(sources) < len(kind.sources) + (len(sources) == 1):
        tried = [attempt for attempt in tried if is_free(table, attempt)]  # it names the pile
        for pile in sorted(sources):
            if why := _why_bare(table, pile):
                return why
    if card is not None and not tried:
        return _why_stuck(table, card)
    return _why_not(table, tried) if tried else "there is no card to move there"


def _why_bare(table: Table, pile: int) -> str:
    """Why a pile has no card to play, or nothing."""
    state = "face down" if height(table, pile) else "empty"
    return "" if table.known[pile] else f"{table.design.piles[pile].called} is {state}"


def _why_stuck(table: Table, card: int) -> str:
    if (pile := pile_of(table, card)) == NO_PILE:
        return f"{card_text(card)} has not been shown, and only face-up cards move"
    movable = any(pile in move.sources for move in table.design.card_moves)
    why = "no move takes it from there to that pile" if movable else "no card is played from there"
    return f"{card_text(card)} is in {table.design.piles[pile].called}, and {why}"


def _why_not(table: Table, tried: list[Attempt]) -> str:
    """The objection to the likeliest of some attempts, none of which is allowed."""
    piles = table.design.piles
    suited = [each for each in tried if piles[each.target].suit in (None, each.card // 13)] or tried
    likeliest = max(suited, key=lambda each: (fits(table, each), is_free(table, each)))
    reason = objection(table, likeliest)
    if fits(table, likeliest) or len(suited) == 1 or len(tried) == 2:
        return f"{_placing(table, likeliest, 'cannot go')}: {reason}"
    if len({each.card for each in tried}) == 1:
        return f"{card_text(likeliest.card)} fits on no {piles[likeliest.target].kind}: {reason}"
    return f"no card that can move fits on {piles[likeliest.target].called}"


def _moves(table: Table) -> list[PileMove]:
    allowed = [each for each in all_attempts(table) if fits(table, each)]
    allowed = [each for each in allowed if not objection(table, each)]
    taken = {each.action: each for each in reversed(allowed)}  # the first of each action
    return [
        PileMove(each.action, each.card, table.design.piles[each.target].name)
        for each in allowed
        if _are_alike(table, each, taken[each.action])
    ]


def _are_alike(table: Table, one: Attempt, other: Attempt) -> bool:
    """Empty piles of one kind are alike, and a pair is removed the same from either end."""
    if one.card != other.card:
        return _outcome(table, one) == _outcome(table, other)
    kinds = {table.design.piles[each.target].kind for each in (one, other)}
    return one == other or (len(kinds) == 1 and not cards_in(table, [one.target, other.target]))


def _action_for(table: Table, card: int, targets: list[Pile]) -> int:
    names = {pile.name for pile in targets}
    tried = [
        each
        for each in all_attempts(table)
        if each.card == card and table.design.piles[each.target].name in names
    ]
    if not tried:
        raise ValueError(_why_stuck(table, card))
    for each in tried:
        if not objection(table, each):  # but its action does something else first
            return each.action
    reason = _why_not(table, tried)
    for action in {each.action for each in tried}:
        if not meaning(table, action) and refusal(table, action) == reason:
            return action
    raise ValueError(reason)


def parse(table: Table, text: str) -> int:
    design = table.design
    commands = {a.move.words: n for n, a in enumerate(design.actions) if a.move.words}
    if design.concede is not None:
        commands[CONCEDE] = design.concede
    grammar = Grammar(_piles, _moves, describe, _action_for, commands, _how_to_write(design))
    return grammar.parse(table, text)


def stands_for(table: Table, attempt: Attempt) -> bool:
    """Whether an allowed attempt's action moves its card, or does what it would do.

    Removing a pair does the same from either end.
    """
    taken = meaning(table, attempt.action)
    if taken is None or taken.card == attempt.card:
        return taken is not None
    return _outcome(table, taken) == _outcome(table, attempt)


def _outcome(table: Table, attempt: Attempt) -> list[list[int]]:
    """The known cards after an attempt, with no order in a discard pile that no move goes to."""
    after = table.copy()
    carry_out(after, attempt)
    heaps = table.design.discards.difference(*(move.targets for move in table.design.card_moves))
    return [sorted(cards) if pile in heaps else cards for pile, cards in enumerate(after.known)]


def _how_to_write(design: Design, card: str = "7H", base: str = "8S") -> str:
    """The forms of a move, to follow "a move is" or "Type"."""
    kinds = [design.piles[move.targets[0]].kind for move in design.card_moves]
    forms = [f'"{card} on {base}"', *(f'"{card} to {kind}"' for kind in dict.fromkeys(kinds))]
    others = [f'"{move.words}"' for move in design.moves if move.words]
    return ", or ".join(
        [f"a card and where it goes ({', '.join(forms)})", "just the card", *others]
    )
