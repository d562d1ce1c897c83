"""Klondike's observations: the cards as they lie, and what each action would do.

*Parents*, *children* and *twins* are as in rules.py. A *covering* card lies on a face-down one.

Some features come from the delete relaxation of classical planning: an easier game, in which no
move spoils another and no card is turned. A card that cannot move even there is stuck until some
card is turned. One can move *soon* if it could there within four actions.
"""

import numpy as np

from solitaire_env.core.cards import ACES, ALL_CARDS, CLUBS, KINGS, NO_CARD
from solitaire_env.core.encoding import (
    BITS_A_CARD,
    CARD_BITS,
    Block,
    Encoding,
    Field,
    action_encodings,
    ratio,
    revealed_encoding,
)
from solitaire_env.core.view import (
    STOCK_PILE,
    UNSEEN_CARD,
    token_encodings,
    write_action,
    write_card,
    write_height,
    write_pile,
)
from solitaire_env.games.klondike import rules
from solitaire_env.games.klondike.rules import (
    COLUMNS,
    CONCEDE,
    DEALT_FACE_DOWN,
    FACE_DOWN,
    IN_STOCK,
    RANK,
    STOCK,
    TO_FOUNDATION,
    card_at,
    card_moved,
    children,
    destination,
    empty_columns,
    free,
    in_stock,
    is_due,
    legal,
    move,
    needless,
    next_up,
    parents,
    to_columns,
    to_foundations,
    twins,
)
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, has, lowest, scratch, unpack

_WHERES = FACE_DOWN + 1

_CARDS = Block(
    where=Field(
        "for each card: 0 to 6 face up in that column, 7 in the stock or the waste,"
        " 8 on a foundation, 9 face down",
        52,
        FACE_DOWN,
    ),
    stock=Field("the waste and then the stock, in the order of turning, then 52s", STOCK, NO_CARD),
    face_down=Field("each column's number of face-down cards", COLUMNS, COLUMNS - 1),
    waste_size=Field("how many cards of `stock` are in the waste", high=STOCK - 1),
    foundations=Field("the cards on each foundation", 4, 13),
)
_ONEHOT = Block(
    where=Field("for each card, 10 bits for where it is, as in `cards`", 52 * _WHERES),
    exposed=Field("for each card, whether it is the exposed card of a column", 52),
    first=Field("for each card, whether it is the first face-up card of a column", 52),
    reach=Field("for each card, whether it is in the stock or the waste, and in reach", 52),
    stock=Field("the waste and then the stock, 17 bits a card", STOCK * BITS_A_CARD),
    face_down=Field("for each column, 7 bits for 0 to 6 face-down cards", COLUMNS * COLUMNS),
    waste_size=Field("24 bits for 0 to 23 cards in the waste", STOCK),
)
_NUMBER = _CARDS.at
_BIT = _ONEHOT.at


@compiled
def observe_cards(position: Record, out: Array) -> None:
    copy(out, _NUMBER.where, position.where, 52)
    copy(out, _NUMBER.stock, position.stock, STOCK)
    copy(out, _NUMBER.face_down, position.face_down, COLUMNS)
    out[_NUMBER.waste_size] = position.waste_size
    for suit in range(4):
        out[_NUMBER.foundations + suit] = count(position.founded & (CLUBS << (13 * suit)))


@compiled
def observe_onehot(position: Record, out: Array) -> None:
    for card in range(52):
        out[_BIT.where + card * _WHERES + position.where[card]] = 1
    unpack(out, _BIT.exposed, position.exposed, 52)
    unpack(out, _BIT.first, position.first, 52)
    unpack(out, _BIT.reach, position.reach, 52)
    for place in range(position.stock_size):
        copy(out, _BIT.stock + place * BITS_A_CARD, CARD_BITS[position.stock[place]], BITS_A_CARD)
    for column in range(COLUMNS):
        out[_BIT.face_down + column * COLUMNS + position.face_down[column]] = 1
    out[_BIT.waste_size + position.waste_size] = 1


CARDS = Encoding(observe_cards, np.uint8, _CARDS)
ONEHOT = Encoding(observe_onehot, np.uint8, _ONEHOT)
REVEALED = revealed_encoding(
    ONEHOT,
    DEALT_FACE_DOWN,
    card_at,
    "the cards dealt face down, column by column from the foot; no bits once turned",
)


FIRST_COLUMN_PILE = STOCK_PILE + 1
WASTE_PILE = FIRST_COLUMN_PILE + COLUMNS
FIRST_FOUNDATION_PILE = WASTE_PILE + 1
_DECK = np.arange(52, dtype=np.uint8)


@compiled
def _write_column(position: Record, column: int, out: Array) -> None:
    run = position.columns[column]
    face_down = position.face_down[column]
    foot = UNSEEN_CARD if face_down else NO_CARD
    write_height(out, FIRST_COLUMN_PILE + column, face_down + count(run), face_down)
    card = run & position.exposed  # as a set
    for depth in range(count(run)):
        under = run & (ACES << (RANK[lowest(card)] + 1)) & ~ACES
        write_card(out, lowest(card), FIRST_COLUMN_PILE + column, depth, min(lowest(under), foot))
        card = under


@compiled
def _write_tokens(position: Record, out: Array) -> None:
    for column in range(COLUMNS):
        _write_column(position, column, out)
    turned = np.int64(position.waste_size)
    size = np.int64(position.stock_size)
    write_pile(out, WASTE_PILE, position.stock, 0, turned, 1)
    write_pile(out, STOCK_PILE, position.stock, size - 1, size - turned, -1)
    for suit in range(4):
        height = count(position.founded & (CLUBS << (13 * suit)))
        write_pile(out, FIRST_FOUNDATION_PILE + suit, _DECK, 13 * suit, height, 1)
    actions = position.legal
    while actions:
        action = lowest(actions)
        actions &= actions - 1
        if action < TO_FOUNDATION:
            write_action(out, action, action, FIRST_COLUMN_PILE + destination(position, action))
        elif action < CONCEDE:
            foundation = FIRST_FOUNDATION_PILE + action - TO_FOUNDATION
            write_action(out, action, card_moved(position, action), foundation)
        else:
            write_action(out, action, NO_CARD, 0)


_KINDS = ["stock", *["tableau"] * COLUMNS, "waste", *["foundation"] * 4]
TOKENS = token_encodings(_write_tokens, _KINDS)


_ROUNDS = 10
_EARLY_ROUNDS = 3

# The places in the stock that come into reach when one card, or two, before them have gone.
_AFTER_ONE = sum(1 << place for place in range(0, STOCK, 3))
_AFTER_TWO = _AFTER_ONE << 1


@compiled
def _places_in_reach(gone: int) -> int:
    """The places that playing the cards in these places brings into reach, with `draw=3`."""
    all_but_first = gone & (gone - 1)
    after_one = -(gone & -gone) & _AFTER_ONE
    after_two = -(all_but_first & -all_but_first) & _AFTER_TWO
    return (gone >> 1) | after_one | after_two


@compiled
def _places_of(cards: int, place_of: Array) -> int:
    places = 0
    while cards:
        places |= 1 << place_of[lowest(cards)]
        cards &= cards - 1
    return places


@compiled
def _cards_at(places: int, position: Record) -> int:
    cards = 0
    while places:
        cards |= 1 << position.stock[lowest(places)]
        places &= places - 1
    return cards


@compiled
def relax(position: Record) -> tuple[int, int, int, int, int]:
    """Make every move that the easier game allows, round after round.

    Returns:
        Five sets of cards: those that move in the first rounds, those that move at all, those on
        the foundations, the stock cards that come into reach, and those that have a place to go.
    """
    place_of = scratch(52, np.uint8)
    for place in range(position.stock_size):
        place_of[position.stock[place]] = place
    unreached = ((1 << position.stock_size) - 1) & ~_places_of(position.reach, place_of)
    reach = position.reach
    exposed = position.exposed
    loose = free(position)
    founded = position.founded
    feet = position.first & ~position.covering
    takes_kings = KINGS if empty_columns(position) else 0
    moved = early = gone = 0
    for number in range(_ROUNDS):
        up = next_up(founded) & (loose | reach)
        fitting = children(exposed) & (position.first | reach)
        kings = takes_kings & (position.covering | reach)
        new = (up | fitting | kings) & ~moved
        if not (new | up):
            break
        moved |= new
        founded |= up
        if number < _EARLY_ROUNDS:
            early = moved
        if moved & feet:
            takes_kings = KINGS
        uncovered = parents(up & position.face_up & ~position.first) & position.face_up
        exposed |= ((fitting | kings) & reach) | uncovered
        loose |= uncovered
        gone |= _places_of(new & reach, place_of)
        reached = _places_in_reach(gone) & unreached
        unreached ^= reached
        reach |= _cards_at(reached, position)
    return early, moved, founded, reach, children(exposed) | next_up(founded) | takes_kings


ACTION = Block(
    live=Field("the action is legal; the other actions' fields are all 0"),
    up=Field("it sends a card to a foundation"),
    rank=Field("the card's rank, from 0 for an ace, / 12"),
    turns=Field("if it turns a card: 1/2, plus the column's face-down cards / 12"),
    empties=Field("it empties a column"),
    safe=Field("nothing will ever have to lie on the card"),
    hidden_children=Field("the card's children that are face down, / 2"),
    known_children=Field("those that are covering, / 2, and those in the stock, / 4"),
    twin_up=Field("its twin is face up in a column"),
    blocks=Field("it takes its twin's last place: 1 if that is covering, 1/2 if it is face down"),
    leads=Field("1 / n, if it is the nth card before a covering one in a row of known cards"),
    from_stock=Field("the card is in the stock or the waste; if not, the next three fields are 0"),
    behind=Field("the cards after it there, whose places in the turning it shifts, / 24"),
    gained=Field("stock cards that it brings into reach and that can move soon, / 4", high=4),
    lost=Field("other stock cards that could move at once, and now cannot move soon, / 4", high=5),
    then_turns=Field("afterwards: covering cards that can move, / 2", high=3),
    then_ups=Field("cards that can go up, / 2", high=2),
    then_plays=Field("stock cards that can move, / 4", high=5),
    soon_turns=Field("covering cards that can move soon, / 2", high=3),
    soon_plays=Field("stock cards that can move soon, / 8", high=3),
    soon_ups=Field("cards that can go up soon, / 8", high=2),
    chance=Field("the share of the face-down cards that could move if they were turned"),
    kings=Field("kings that are covering or in the stock, less empty columns, / 4"),
    stuck=Field("the game is lost"),
)
POSITION = Block(
    hidden=Field("face-down cards / 21"),
    founded=Field("cards on the foundations / 52"),
    stock=Field("cards in the stock and the waste, / 24"),
    reach=Field("the share of them that is in reach"),
    empty=Field("empty columns, up to 4, / 4"),
    covering=Field("covering cards / 6"),
    deepest=Field("the most face-down cards in a column, / 6"),
    hidden_low=Field("face-down aces and twos, / 4", high=2),
    hidden_kings=Field("face-down kings / 4"),
    now_turns=Field("covering cards that can move, / 2", high=3),
    now_ups=Field("cards that can go up, / 2", high=2),
    now_plays=Field("stock cards that can move, / 4", high=5),
    near_turns=Field("covering cards that can move soon, / 2", high=3),
    near_plays=Field("stock cards that can move soon, / 8", high=3),
    near_ups=Field("cards that can go up soon, / 8", high=2),
    now_chance=Field("the share of the face-down cards that could move if they were turned"),
)
_A = ACTION.at
_P = POSITION.at
_RECORD = rules.POSITION


@compiled
def _soon(position: Record) -> tuple[int, int]:
    """The cards that can move soon, and those of them that can go up."""
    exposed = position.exposed
    loose = free(position) | position.reach
    founded = position.founded
    movers = position.first | position.reach
    feet = position.first & ~position.covering
    kings = KINGS & (position.covering | position.reach)
    moved = kings if empty_columns(position) else 0
    for _ in range(4):
        up = next_up(founded) & loose
        moved |= (children(exposed) & movers) | (kings if (moved | founded) & feet else 0)
        uncovered = parents(up & position.face_up & ~position.first) & position.face_up
        exposed |= (moved & position.reach) | uncovered
        loose |= uncovered
        founded |= up
    return moved | (founded ^ position.founded), founded ^ position.founded


@compiled
def _chance(position: Record) -> float:
    taken = children(position.exposed) | next_up(position.founded)
    if empty_columns(position):
        taken |= KINGS
    return ratio(count(taken & position.hidden), count(position.hidden))


@compiled
def _leads(position: Record, card: int, up: bool) -> float:
    """Follow the cards that can go on this one, on its foundation or in its column."""
    known = in_stock(position) | (position.face_up if up else 0)
    row = 1 << card
    steps = 1
    while row:
        row = (row & ~KINGS) << 1 if up else children(row)
        if row & position.covering:
            return 1 / steps
        row = row & known
        steps = steps + 1
    return 0.0


@compiled
def _describe_card(position: Record, card: int, up: bool, out: Array) -> None:
    wanting = children(1 << card)
    twin = twins(1 << card)
    covering = count(wanting & position.covering)
    in_the_stock = count(wanting & in_stock(position))
    out[_A.up] = up
    out[_A.rank] = ratio(RANK[card], 12)
    out[_A.safe] = has(needless(position.founded), card)
    out[_A.hidden_children] = ratio(count(wanting & position.hidden), 2)
    out[_A.known_children] = ratio(2 * covering + in_the_stock, 4)
    out[_A.twin_up] = twin & position.face_up != 0
    if up or position.where[card] == IN_STOCK:
        out[_A.leads] = _leads(position, card, up)
    if has(KINGS, card):
        rivals = KINGS ^ (1 << card)
        places = empty_columns(position)
    else:
        rivals = twin
        places = count(parents(twin) & position.exposed)
    if places == 1 and not up:
        out[_A.blocks] = 1 if rivals & position.covering else (rivals & position.hidden != 0) / 2


@compiled
def _describe_action(position: Record, action: int, out: Array) -> None:
    out[_A.live] = 1
    if action == CONCEDE:
        out[_A.stuck] = 1
        return
    card = card_moved(position, action)
    records = scratch(1, _RECORD)
    _describe_card(position, card, action >= TO_FOUNDATION, out)
    records[0] = position
    after = records[0]
    move(after, action)
    ups = to_foundations(after)
    movable = to_columns(after) | ups
    soon, soon_ups = _soon(after)
    if after.source == IN_STOCK:
        could = (position.legal | to_foundations(position)) & position.reach & ~(1 << card)
        out[_A.from_stock] = 1
        out[_A.behind] = ratio(after.stock_size - after.waste_size, STOCK)
        out[_A.gained] = ratio(count(soon & after.reach & ~position.reach), 4)
        out[_A.lost] = ratio(count(could & ~soon), 4)
    elif is_due(after):
        out[_A.turns] = ratio(6 + after.face_down[after.source], 12)
    else:
        out[_A.empties] = has(position.first, card)
    waiting = KINGS & (after.covering | in_stock(after))
    out[_A.then_turns] = ratio(count(movable & after.covering), 2)
    out[_A.then_ups] = ratio(count(ups), 2)
    out[_A.then_plays] = ratio(count(movable & after.reach), 4)
    out[_A.soon_turns] = ratio(count(soon & after.covering), 2)
    out[_A.soon_plays] = ratio(count(soon & after.reach), 8)
    out[_A.soon_ups] = ratio(count(soon_ups), 8)
    out[_A.chance] = _chance(after)
    out[_A.kings] = ratio(max(count(waiting) - empty_columns(after), 0), 4)
    out[_A.stuck] = not (movable or is_due(after) or after.founded == ALL_CARDS)


@compiled
def _describe_position(position: Record, out: Array) -> None:
    ups = to_foundations(position)
    deepest = 0
    movable = position.legal | ups
    soon, soon_ups = _soon(position)
    for column in range(COLUMNS):
        deepest = max(deepest, position.face_down[column])
    out[_P.hidden] = ratio(count(position.hidden), 21)
    out[_P.founded] = ratio(count(position.founded), 52)
    out[_P.stock] = ratio(position.stock_size, STOCK)
    out[_P.reach] = ratio(count(position.reach), position.stock_size)
    out[_P.empty] = ratio(min(empty_columns(position), 4), 4)
    out[_P.covering] = ratio(count(position.covering), 6)
    out[_P.deepest] = ratio(deepest, 6)
    out[_P.hidden_low] = ratio(count(position.hidden & (ACES | (ACES << 1))), 4)
    out[_P.hidden_kings] = ratio(count(position.hidden & KINGS), 4)
    out[_P.now_turns] = ratio(count(movable & position.covering), 2)
    out[_P.now_ups] = ratio(count(ups), 2)
    out[_P.now_plays] = ratio(count(movable & position.reach), 4)
    out[_P.near_turns] = ratio(count(soon & position.covering), 2)
    out[_P.near_plays] = ratio(count(soon & position.reach), 8)
    out[_P.near_ups] = ratio(count(soon_ups), 8)
    out[_P.now_chance] = _chance(position)


FEATURES, MOVES = action_encodings(
    actions=CONCEDE + 1,
    most_live=2 * (COLUMNS - 1) + 4 + 4,  # two for each column but an empty one, kings, and ups
    action=ACTION,
    position=POSITION,
    live=legal,
    describe_action=_describe_action,
    describe_position=_describe_position,
)
