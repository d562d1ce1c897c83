"""Moves in words: describing them, reading them, and saying why one is refused."""

from solitaire_env.deck.cards import NO_CARD, card_text, cards_among, words_of
from solitaire_env.piles.design import NO_PILE, STOCK, Design
from solitaire_env.piles.plain import (
    Attempt,
    Table,
    all_attempts,
    attempts,
    broken_rule,
    carry_out,
    fits,
    height,
    is_free,
    meaning,
    objection,
    pile_of,
)

_CONCEDING = {"CONCEDE", "RESIGN"}
_TURNING = {"T", "TURN", "D", "DRAW", "DEAL", "FLIP", "STOCK", "NEXT"}
_TOWARDS = {"ON", "ONTO", "TO", "INTO", "IN", "WITH", "AND", "->"}
_FILLERS = {"MOVE", "PUT", "PLAY", "SEND", "REMOVE", "THE", "A", "AN", "ITS", "CARD", *_TOWARDS}
_UP = {"UP", "HOME"}
_EMPTY = {"EMPTY", "SPACE"}


def _placing(table: Table, attempt: Attempt, verb: str = "") -> str:
    pile = table.design.piles[attempt.target]
    base = table.top(attempt.target)
    where = f"to {pile.called}"
    if base < NO_CARD and attempt.move.fits and pile.suit is None:
        where = f"on {card_text(base)}"
    return " ".join(filter(None, [card_text(attempt.card), verb, where]))


def describe(table: Table, action: int) -> str:
    if action == table.design.concede:
        return "concede"
    attempt = meaning(table, action)
    return _placing(table, attempt) if attempt else table.design.actions[action].move.words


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
        for why in filter(None, (_why_bare(table, pile) for pile in sorted(sources))):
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


def parse(table: Table, text: str) -> int:
    words = words_of(text)
    if (action := _cardless_action(table.design, words)) is not None:
        return action
    card, targets = _card_and_targets(table, words)
    tried = [each for each in all_attempts(table) if each.card == card and each.target in targets]
    if not tried:
        raise ValueError(_why_stuck(table, card))
    allowed = [each for each in tried if not objection(table, each)]
    actions = sorted({each.action for each in allowed if stands_for(table, each)})
    if len(actions) > 1:
        choices = " or ".join(f'"{describe(table, action)}"' for action in actions)
        raise ValueError(f"say which: {choices}")
    if actions:
        return actions[0]
    if allowed:
        raise ValueError(f"the rules take {describe(table, allowed[0].action)} first")
    reason = _why_not(table, tried)
    for action in {each.action for each in tried}:
        if not meaning(table, action) and refusal(table, action) == reason:
            return action
    raise ValueError(reason)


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


def _cardless_action(design: Design, words: list[str]) -> int | None:
    said = {*words} - _FILLERS
    if not said:
        return None
    if said <= _CONCEDING:
        return design.concede
    matches = []
    for number, (kind, _, _) in enumerate(design.actions):
        own = words_of(kind.words)
        if own == words:
            return number
        if (own and own[0] in said and said <= {*own}) or (
            STOCK in kind.sources and said <= _TURNING
        ):
            matches.append(number)
    return matches[0] if len(matches) == 1 else None


def _card_and_targets(table: Table, words: list[str]) -> tuple[int, set[int]]:
    """The card that typed words move, and the piles that they leave open as its target."""
    turn = next((at for at, word in enumerate(words) if word in _TOWARDS), len(words))
    if cards_among(words[:turn]) and "FROM" in words[:turn]:
        words = words[: words.index("FROM")] + words[turn:]
    cards = cards_among(words)
    rest = [word for word in words if word not in {*_FILLERS, "FROM"} and not cards_among([word])]
    piles = _piles_named(table, rest)
    if not cards and len(piles) == 1:
        if why := _why_bare(table, min(piles)):
            raise ValueError(why)
        return table.top(min(piles)), {*table.design.numbers}
    if cards and not piles and _piles_named(table, [word for word in rest if word not in _EMPTY]):
        raise ValueError("no such pile is empty")
    if len(cards) not in (1, 2) or not piles:
        raise ValueError(f"a move is {how_to_write(table.design)}")
    for base in cards[1:]:
        if not any(base == table.top(pile) for pile in piles):
            raise ValueError(f"{card_text(base)} is not the top card of a pile")
        piles = {pile_of(table, base)}
    return cards[0], piles


def _piles_named(table: Table, words: list[str]) -> set[int]:
    """The piles that every one of these words is true of."""

    def words_for(pile: int) -> set[str]:
        names = {*words_of(table.design.piles[pile].name)}
        names |= {f"{name}S" for name in names} | {name.removesuffix("S") for name in names}
        names |= _UP if pile in table.design.final else set()
        return names if height(table, pile) else names | _EMPTY

    return {pile for pile in table.design.numbers if {*words} <= words_for(pile)}


def how_to_write(design: Design, card: str = "7H", base: str = "8S") -> str:
    """The forms of a move, to follow "a move is" or "Type"."""
    kinds = [design.piles[move.targets[0]].kind for move in design.card_moves]
    forms = [f'"{card} on {base}"', *(f'"{card} to {kind}"' for kind in dict.fromkeys(kinds))]
    others = [f'"{move.words}"' for move in design.moves if move.words]
    return ", or ".join(
        [f"a card and where it goes ({', '.join(forms)})", "just the card", *others]
    )
