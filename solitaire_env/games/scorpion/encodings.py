"""Scorpion's observations: the cards as they lie, what each move would do, and facts for a network.

A card is *loose* if it is face up and not in its final place. It is *tangled* if it lies somewhere
under its own target: then a loose card between them, a *lever*, has to part them first. Games are
lost to tangles whose levers all wait for the tangled card.

No feature or fact names a suit. A card's *outlook* comes from the solver's relaxed game, played
twice: once with no face-down card ever found, and once with all of them exposed. It can move now,
or later for certain, or only with luck, or never.
"""

import numpy as np

from solitaire_env.core.cards import ACES, ALL_CARDS, KINGS
from solitaire_env.core.encoding import (
    BITS_A_CARD,
    CARD_BITS,
    Block,
    Encoding,
    Field,
    action_encodings,
    facts_encoding,
    note_fact,
    ratio,
    revealed_encoding,
)
from solitaire_env.core.view import (
    STOCK_PILE,
    token_encodings,
    write_action,
    write_card,
    write_height,
)
from solitaire_env.games.scorpion.rules import (
    COLUMNS,
    CONCEDE,
    DEALT_FACE_DOWN,
    FACE_DOWN,
    TABLE,
    UNKNOWN,
    card_at,
    carried_by,
    column_of,
    destination,
    legal,
    wanting,
)
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, has, lowest, scratch

_WIDTH = BITS_A_CARD + 3
_BITS = np.vstack(
    [np.pad(CARD_BITS[:TABLE], [(0, 0), (0, 3)]), np.eye(_WIDTH, dtype=np.uint8)[-3:]]
)

_CARDS = Block(
    under=Field(
        "for each card, the card that it lies on; 52 the table, 53 a face-down card,"
        " 54 it is face down itself",
        52,
        UNKNOWN,
    ),
    top=Field("each column's exposed card; 52 if it has none", COLUMNS, TABLE),
    face_down=Field("each column's number of face-down cards", COLUMNS, 2),
)
_ONEHOT = Block(
    under=Field(
        "for each card, 17 bits for the card that it lies on, then one each for: on the table,"
        " on a face-down card, face down itself",
        52 * _WIDTH,
    ),
    top=Field("each column's exposed card, 17 bits each", COLUMNS * BITS_A_CARD),
    face_down=Field("for each column, 3 bits for 0, 1 or 2 face-down cards", COLUMNS * 3),
)
_NUMBER = _CARDS.at
_BIT = _ONEHOT.at


@compiled
def observe_cards(position: Record, out: Array) -> None:
    copy(out, _NUMBER.under, position.seen_under, 52)
    for column in range(COLUMNS):
        top = position.top[column]  # face down only in an afterstate
        out[_NUMBER.top + column] = TABLE if has(position.hidden, top) else top
        out[_NUMBER.face_down + column] = count(position.columns[column] & position.hidden)


@compiled
def observe_onehot(position: Record, out: Array) -> None:
    for card in range(52):
        copy(out, _BIT.under + card * _WIDTH, _BITS[position.seen_under[card]], _WIDTH)
    for column in range(COLUMNS):
        copy(out, _BIT.top + column * BITS_A_CARD, CARD_BITS[position.top[column]], BITS_A_CARD)
        out[_BIT.face_down + column * 3 + count(position.columns[column] & position.hidden)] = 1


CARDS = Encoding(observe_cards, np.uint8, _CARDS)
ONEHOT = Encoding(observe_onehot, np.uint8, _ONEHOT)
REVEALED = revealed_encoding(
    ONEHOT, DEALT_FACE_DOWN, card_at, "the two rows that were dealt face down; no bits once turned"
)


FIRST_COLUMN_PILE = STOCK_PILE + 1


@compiled
def _write_tokens(position: Record, out: Array) -> None:
    for column in range(COLUMNS):
        cards = position.columns[column]
        card = position.top[column]
        for depth in range(count(cards & ~position.hidden)):
            write_card(out, card, FIRST_COLUMN_PILE + column, depth, position.seen_under[card])
            card = position.under[card]
        write_height(out, FIRST_COLUMN_PILE + column, count(cards), count(cards & position.hidden))
    actions = position.legal
    while actions:
        card = lowest(actions)  # conceding has the number of no card
        actions &= actions - 1
        target = 0 if card == CONCEDE else FIRST_COLUMN_PILE + destination(position, card)
        write_action(out, card, card, target)


TOKENS = token_encodings(_write_tokens, ["none", *["tableau"] * COLUMNS])


ACTION = Block(
    live=Field("the action is legal; the other actions' fields are all 0"),
    turns=Field("face-down cards in the column, / 2, if the move turns one"),
    empties=Field("it empties a column"),
    king=Field("it moves a king"),
    carried=Field("loose cards that ride along, / 8", high=7),
    covered=Field("loose cards in the column that it goes to, / 8", high=7),
    left=Field("loose cards left behind, / 8", high=7),
    hidden_left=Field("face-down cards in the column that it leaves, / 2"),
    hidden_covered=Field("face-down cards in the column that it goes to, / 2"),
    awaited=Field("carried cards that are the target of a face-down card, / 4", high=4),
    tangles=Field("cards that it tangles, / 2", high=13),
    risk=Field("1 / (1 + levers), summed over those tangles", high=26),
    locks=Field("one of those tangles has no lever but ones that wait for it"),
    untangles=Field("cards that it parts from their target, / 2", high=13),
    frees=Field("face-up cards that can follow it one after another, / 4", high=13),
    leads_on=Field("the last of them, or the move itself, turns a card or empties a column"),
)
POSITION = Block(
    placed=Field("cards in their final place / 52"),
    hidden=Field("face-down cards / 16"),
    moves=Field("legal moves / 8", high=2),
    empty=Field("empty columns, up to 4, / 4"),
    kings=Field("loose kings / 4"),
    hidden_kings=Field("face-down kings / 4"),
    together=Field("loose cards in one column with their face-up target, / 8", high=6),
    stranded=Field("loose cards whose target is face down, / 16"),
)
_A = ACTION.at
_P = POSITION.at


@compiled
def _followers(position: Record, card: int) -> tuple[int, int]:
    """The cards that wait in a row for this one to move, and what the last of them lies on.

    A move exposes the card under it, which lets the next lower card move, and so on.
    """
    waiting = ALL_CARDS & ~position.hidden & ~(1 << card)
    followers = 0
    under = position.seen_under[card]
    while True:
        for _ in range(3):  # past the end of the row too, which is quicker than a test each time
            follower = wanting(1 << under) & waiting & ~followers
            followers |= follower
            exposed = position.seen_under[np.uint8(min(lowest(follower), 51))]
            under = exposed if follower else under
        if not follower:
            return followers, under


@compiled
def _between(position: Record, upper: int, lower: int) -> int:
    """The cards from `upper` down to `lower`, without the latter."""
    cards = 0
    while upper != lower:
        cards |= 1 << upper
        upper = position.seen_under[np.uint8(upper)]
    return cards


@compiled
def _describe_move(position: Record, card: int, out: Array) -> None:
    loose = ALL_CARDS & ~position.hidden & ~position.placed
    source = column_of(position, card)
    to = destination(position, card)
    carried = carried_by(position, card, source)
    left = position.columns[source] ^ carried
    covered = position.columns[to]
    hidden = position.hidden
    under = position.seen_under[card]
    followers, last = _followers(position, card)
    tangled = wanting(carried) & covered & loose
    out[_A.turns] = ratio((under == FACE_DOWN) * count(left), 2)
    out[_A.empties] = under == TABLE
    out[_A.king] = has(KINGS, card)
    out[_A.carried] = ratio(count(carried & loose) - 1, 8)
    out[_A.covered] = ratio(count(covered & loose), 8)
    out[_A.left] = ratio(count(left & loose), 8)
    out[_A.hidden_left] = ratio(count(left & hidden), 2)
    out[_A.hidden_covered] = ratio(count(covered & hidden), 2)
    out[_A.awaited] = ratio(count(wanting(carried) & hidden), 4)
    out[_A.tangles] = ratio(count(tangled), 2)
    out[_A.untangles] = ratio(count(wanting(carried) & left & loose), 2)
    out[_A.frees] = ratio(count(followers), 4)
    out[_A.leads_on] = last >= TABLE
    while tangled:
        stuck = lowest(tangled)
        tangled &= tangled - 1
        parting = _between(position, stuck + 1, card) | _between(position, position.top[to], stuck)
        levers = count(parting & loose & ~_followers(position, stuck)[0])
        out[_A.risk] += 1 / (1 + levers)
        if levers == 0:
            out[_A.locks] = 1


@compiled
def _describe_action(position: Record, action: int, out: Array) -> None:
    out[_A.live] = 1
    if action != CONCEDE:
        _describe_move(position, action, out)


@compiled
def _describe_position(position: Record, out: Array) -> None:
    face_up = ALL_CARDS & ~position.hidden
    loose = face_up & ~position.placed
    empty = together = 0
    for column in range(COLUMNS):
        cards = position.columns[column]
        empty += cards == 0
        together |= wanting(cards & face_up) & cards & loose
    out[_P.placed] = ratio(count(position.placed), 52)
    out[_P.hidden] = ratio(count(position.hidden), 16)
    out[_P.moves] = ratio(count(position.legal & ALL_CARDS), 8)
    out[_P.empty] = ratio(min(empty, 4), 4)
    out[_P.kings] = ratio(count(loose & KINGS), 4)
    out[_P.hidden_kings] = ratio(count(position.hidden & KINGS), 4)
    out[_P.together] = ratio(count(together), 8)
    out[_P.stranded] = ratio(count(wanting(position.hidden) & loose), 16)


FEATURES, MOVES = action_encodings(
    actions=CONCEDE + 1,
    most_live=COLUMNS - 1 + 4,  # a card for each column but an empty one, and four kings
    action=ACTION,
    position=POSITION,
    live=legal,
    describe_action=_describe_action,
    describe_position=_describe_position,
)


_TARGETS = 5
_BASES = 6

# Each field is a range of facts, of which one holds wherever the field applies.
_FACTS = Block(
    hidden=Field("face-down cards, and whether one is due", 17 * 2),
    loose=Field("loose cards, by half of the face-down ones", 53 * 9),
    doomed=Field("whether some card can never move", 2),
    moves=Field("cards that can move, and whether a card is due", 8 * 2),
    kings=Field("empty columns, loose kings and face-down kings", 5 * 5 * 5),
    certain=Field("cards that will move for certain, by the cards that they turn", 16 * 5),
    pairs=Field("face-down cards whose target is face down", 8),
    column=Field("a column's face-down cards, loose cards and awaited targets", 3 * 10 * 4),
    stranded=Field("its face-down cards, cards that await one, and its foot's outlook", 3 * 4 * 6),
    card=Field("a loose card's outlook, where its target is, and what it lies on", 4 * 5 * 6),
    load=Field("its outlook, and the loose cards that it carries and would cover", 4 * 6 * 6),
    risk=Field("its outlook, the tangles that it would make, and their fewest levers", 4 * 3 * 5),
    tangle=Field("a tangle's levers: certain ones, ones that need luck, and kings", 4 * 4 * 2),
)
_AT = _FACTS.at


@compiled
def _parting(below: Array, card: int) -> int:
    """The cards that can part a tangled card from its target."""
    return int((below[card + 1] | (2 << card)) & ~below[card] & ~(1 << card))


@compiled
def _relaxed(position: Record, below: Array, tangled: int, exposed: int) -> int:
    """The loose cards that leave, if each vanishes when it could move."""
    waiting = ALL_CARDS & ~position.hidden & ~position.placed
    gone = 0
    while True:
        ready = (wanting(exposed & ALL_CARDS) | (KINGS * has(exposed, TABLE))) & waiting & ~gone
        doubtful = ready & tangled
        while doubtful:
            card = lowest(doubtful)
            doubtful &= doubtful - 1
            if not _parting(below, card) & gone:
                ready ^= 1 << card
        if not ready:
            return gone
        gone |= ready
        while ready:
            exposed |= 1 << position.seen_under[lowest(ready)]
            ready &= ready - 1


@compiled
def _base_of(position: Record, card: int, column: int) -> int:
    """What a card's move would expose."""
    under = position.seen_under[card]
    if under >= TABLE:
        return int(count(position.columns[column] & position.hidden))
    if has(ACES, under):
        return 3
    return 4 + has(position.hidden, under - 1)


@compiled
def _fewest_levers(below: Array, tangled: int, carried: int, covered: int, loose: int) -> int:
    fewest = 4
    while tangled:
        stuck = lowest(tangled)
        tangled &= tangled - 1
        parting = ((below[stuck + 1] | (2 << stuck)) & carried) | (covered & ~below[stuck])
        fewest = min(fewest, count(parting & loose) - 2)  # but for the stuck card and the mover
    return max(fewest, 0)


@compiled
def list_facts(position: Record, out: Array) -> int:
    hidden = position.hidden
    loose = ALL_CARDS & ~hidden & ~position.placed
    below = scratch(53, np.int64)
    home = scratch(53, np.uint8)
    feet = scratch(COLUMNS, np.uint8)
    exposed = tangled = due = empty = 0
    for column in range(COLUMNS):
        card = position.top[column]
        rest = position.columns[column] & ~hidden
        above = 0
        feet[column] = TABLE
        if has(hidden, card):
            due = 1
            continue
        exposed |= 1 << card
        empty += card == TABLE
        while card < TABLE:
            rest ^= 1 << card
            tangled |= wanting(above) & (1 << card)
            above |= 1 << card
            below[card] = rest
            home[card] = column
            feet[column] = card
            card = position.seen_under[card]
    now = ((wanting(exposed & ALL_CARDS) & ~tangled) | (KINGS * has(exposed, TABLE))) & loose
    certain = _relaxed(position, below, tangled, exposed)
    possible = _relaxed(position, below, tangled, exposed | hidden | ((hidden != 0) << TABLE))

    n = turned = 0
    for column in range(COLUMNS):
        cards = position.columns[column] & ~hidden
        foot = feet[column]
        down = count(position.columns[column] & hidden)
        awaited = min(count(wanting(cards) & hidden), 3)
        n = note_fact(out, n, _AT.column + (down * 10 + min(count(cards & loose), 9)) * 4 + awaited)
        outlook = 3 - has(possible, foot) - has(certain, foot) - has(now, foot)
        outlook = outlook if has(loose, foot) else 4 + (foot == TABLE)
        stranded = min(count(wanting(hidden) & cards), 3)
        n = note_fact(out, n, _AT.stranded + (down * 4 + stranded) * 6 + outlook)
        turned += down > 0 and has(certain, foot)

    left = loose
    while left:
        card = lowest(left)
        left &= left - 1
        outlook = 3 - has(possible, card) - has(certain, card) - has(now, card)
        carried = position.columns[home[card]] & ~hidden & ~below[card]
        covered = 0
        if has(KINGS, card):
            target = 0
        elif has(hidden, card + 1):
            target = 1
        else:
            target = 2 + has(below[card], card + 1) + 2 * has(tangled, card)
            covered = (below[card + 1] | (2 << card)) & ~carried
        base = _base_of(position, card, home[card])
        n = note_fact(out, n, _AT.card + (outlook * _TARGETS + target) * _BASES + base)
        load = min(count(carried & loose) - 1, 5) * 6 + min(count(covered & loose), 5)
        n = note_fact(out, n, _AT.load + outlook * 36 + load)
        made = wanting(carried) & covered & loose
        if made:
            levers = _fewest_levers(below, made, carried, covered, loose)
            n = note_fact(out, n, _AT.risk + (outlook * 3 + min(count(made), 3) - 1) * 5 + levers)
        elif has(tangled, card):
            levers = _parting(below, card) & possible
            kinds = min(count(levers & certain), 3) * 4 + min(count(levers & ~certain), 3)
            n = note_fact(out, n, _AT.tangle + kinds * 2 + (levers & KINGS != 0))

    kings = (min(empty, 4) * 5 + count(loose & KINGS)) * 5 + count(hidden & KINGS)
    n = note_fact(out, n, _AT.hidden + count(hidden) * 2 + due)
    n = note_fact(out, n, _AT.loose + count(loose) * 9 + (count(hidden) + 1) // 2)
    n = note_fact(out, n, _AT.doomed + (possible != loose))
    n = note_fact(out, n, _AT.moves + min(count(now), 7) * 2 + due)
    n = note_fact(out, n, _AT.kings + kings)
    n = note_fact(out, n, _AT.certain + min(count(certain), 15) * 5 + min(turned, 4))
    return note_fact(out, n, _AT.pairs + min(count(wanting(hidden) & hidden), 7))


FACTS = facts_encoding(list_facts, _FACTS.size, 7 + 2 * COLUMNS + 3 * 52)
