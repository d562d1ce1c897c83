"""`tokens` as a graph, which is what `TokenNetwork` reads. Nothing here knows a game's rules.

A node is a known card that is not on a foundation, or a *slot*: a tableau pile whose top card is
unseen, or an empty foundation that lies on other piles. Most of a node's inputs count cards that
are related to it by suit, colour or rank, in each kind of place. Stored weights read these inputs,
so they never change.
"""

from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.networks.likeness import SAME_COLOUR, SAME_SUIT, as_sets, ranks_up
from solitaire_env.authoring import Array, Block, Field, Record, bits, compiled, kernel
from solitaire_env.core import view
from solitaire_env.core.cards import ACES, ALL_CARDS, NO_CARD
from solitaire_env.core.game import MAX_ACTIONS
from solitaire_env.core.view import DEPTH, HEIGHT, KIND, LIES_ON, PILE, PILES, UNDER, UNSEEN

_RELATED = as_sets(
    SAME_SUIT,
    *map(ranks_up, (0, 1, -1, 2, -2)),
    *(suits & ranks_up(gap) for suits in (SAME_SUIT, ~SAME_COLOUR) for gap in (1, -1)),
    SAME_COLOUR & ~SAME_SUIT & ranks_up(0),
)
_SCALES = np.array([0.2, 0.5, 0.5, 0.5, 0.5, 0.5, 1, 1, 0.7, 0.7, 1], np.float32)  # of the counts
_RELATIONS = len(_SCALES)
_BROAD = 6  # the first relations, which go by suit alone or by rank alone
_SUIT, _NEXT_IN_SUIT, _NEXT_IN_OTHER_COLOUR = 0, 6, 8

_STOCK, _WASTE, _TABLEAU, _FOUNDATION = range(1, len(view.KINDS))

# Where a card can be. A tableau card is exposed, under one card, or under more.
_HIDDEN, _FOUNDATION_TOP, _WASTE_TOP, _WAITING, _EXPOSED = range(5)
PLACES = 7
# Three more places are those of a card's own pile: over it, under it, and directly under it.
_OVER, _BELOW, _BENEATH = range(PLACES, PLACES + 3)
LINKS = 6  # kinds of edge, each followed by its reverse: lies on, next in suit, next in colour
_MOST_PAIRS = 4

TABLE = Block(
    brief=Field("a card is due; the stock; redeals; face-down cards; slots; empty columns", 6),
    stock=Field("the stock's height, in steps that grow wider", 12),
    counts=Field("cards in play, in wastes and on foundations; moves; hidden and waste aces", 6),
    redeals=Field("one-hot", 4),
)
_BRIEF = TABLE.fields["brief"].size
CARD = Block(
    brief=TABLE.fields["brief"],
    rank=Field("one-hot", 13),
    kind=Field("of its pile, one-hot", 3),
    covered=Field("by how many cards, one-hot", 4),
    cycle=Field("in a stock or waste, its depth and its turn in the order of dealing, mod 3", 6),
    pile=Field("cards over it, under it and unseen; what it lies on; whether it can move", 8),
    related=Field("for each place and relation, how many cards", (PLACES + 3) * _RELATIONS),
)
_PAIR = Block(
    relation=Field("how the two cards are related", _BROAD),
    aces=Field("whether each is an ace", 2),
    each=Field("the hidden cards that are related to each", 2 * _BROAD),
    both=Field("those related to both: hidden, and first and second in a waste", 3 * _BROAD**2),
)
SLOT = Block(
    brief=TABLE.fields["brief"],
    pile=Field("its height, the piles that cover it, its level, and whether a card can come", 5),
    carries=Field("how many piles lie on it, one-hot", 3),
    supports=Field("how many of the two piles under it have a card, one-hot", 3),
    sides=Field("how the nearest cards on its two sides are related; their suit's rest", 7),
    pair=Field("the mean `_PAIR` of those cards, if they are few", _PAIR.size),
)
MOVE = Block(
    kind=Field("of its target, one-hot", len(view.KINDS)),
    general=Field("it names no card; its target is empty; hidden cards of the card's suit", 3),
    rank=Field("of its card, one-hot", 13),
    relation=Field("of its card to the target's top", _RELATIONS),
)
_T, _C, _P, _S, _M = (block.at for block in (TABLE, CARD, _PAIR, SLOT, MOVE))

# What is worked out once for each position. Sets of cards and of piles are bits.
_SURVEY = np.dtype(
    [
        ("piles", np.int64),  # one more than the last pile's number
        ("waste", np.int64),  # the height of all wastes
        ("cards", np.int64),  # those that are nodes
        ("slots", np.int64),  # the piles that are nodes
        ("movable", np.int64),
        ("targets", np.int64),  # the piles that a legal move goes to
        ("second", np.int64),  # the cards that lie second in a waste
        ("places", np.int64, PLACES + 3),
        ("held", np.int64, PILES),  # a pile's cards that are nodes
        ("nearest", np.int64, PILES),  # its top card, or else the nearest cards of its supports
        ("carries", np.int64, PILES),  # the piles that lie on it
        ("card_node", np.int32, view.UNSEEN_CARD + 1),
        ("pile_node", np.int32, PILES),  # its top card's, or its own
        ("top", np.int8, PILES),
        ("level", np.int8, PILES),  # how many piles down to one that lies on none
        ("covers", np.int8, PILES),  # how many piles with cards lie on it
    ],
    align=True,
)
_HIGH = np.array(view.TOKENS.high, np.uint8)


class Graph(NamedTuple):
    """`B` positions with `N` nodes, cards before slots, and `M` legal moves. Arrays, or tensors.

    `E` edges are listed by the node and the kind of edge along which their messages arrive.
    """

    cards: Any  # [card, CARD.size]
    slots: Any  # [slot, SLOT.size]
    offsets: Any  # [N * LINKS + 1]: where the edges of each node and kind start
    senders: Any  # [E]: the node at an edge's other end
    reverses: Any  # [E]: the sender times LINKS, plus the kind of the edge that leads back
    groups: Any  # [N]: 14 times its position, plus its rank, or 13 for a slot
    ranks: Any  # [B, 13, PLACES]: how many cards of each rank are in each place
    table: Any  # [B, TABLE.size]
    moves: Any  # [M, MOVE.size]
    ends: Any  # [M, 5]: its position and action; its card, target and support as node + 1, or 0
    changed: Any  # [K, SLOT.size]: the slots that lie on a move's target, once its card is there
    changed_by: Any  # [K]: that move


def graph_of(observations: Array, with_moves: bool = False) -> Graph:
    """The graph of `[B, 656]` rows of `tokens` or `visible`, which may be floats."""
    if observations.ndim != 2 or observations.shape[1] != len(_HIGH):
        raise ValueError(f"obs='tokens' has shape (n, {len(_HIGH)}), not {observations.shape}")
    with np.errstate(invalid="ignore"):
        tokens = np.require(observations, np.uint8, ["C", "W"])
    if (tokens > _HIGH).any() or (tokens is not observations and (tokens != observations).any()):
        raise ValueError("these observations lie outside the space of obs='tokens'")
    surveys = np.zeros(len(tokens), _SURVEY)
    cards, slots, moves, changed = _survey_each(tokens, surveys)
    if not with_moves:
        moves = changed = 0
    links = np.zeros((cards + slots, LINKS, 2), np.int32)  # up to two neighbours, as node + 1
    graph = Graph(
        np.empty((cards, CARD.size), np.float32),
        np.zeros((slots, SLOT.size), np.float32),
        np.zeros(len(links) * LINKS + 1, np.int32),
        np.empty(links.size, np.int32),
        np.empty(links.size, np.int32),
        np.empty(cards + slots, np.int64),
        np.empty((len(tokens), 13, PLACES), np.float32),
        np.zeros((len(tokens), TABLE.size), np.float32),
        np.zeros((moves, MOVE.size), np.float32),
        np.empty((moves, 5), np.int64),
        np.zeros((changed, SLOT.size), np.float32),
        np.empty(changed, np.int64),
    )
    _describe_each(tokens, surveys, links, graph)
    edges = graph.offsets[-1]
    return graph._replace(senders=graph.senders[:edges], reverses=graph.reverses[:edges])


@kernel
def _survey_each(tokens: Array, surveys: Array) -> tuple[int, int, int, int]:
    """Returns how many rows of cards, slots, moves and changed slots the graph has."""
    cards = slots = moves = changed = 0
    for game in range(len(tokens)):
        survey = surveys[game]
        _survey(tokens[game], survey)
        cards += bits.count(survey.cards)
        slots += bits.count(survey.slots)
        for action in range(MAX_ACTIONS):
            if tokens[game, view.LEGAL + action]:
                survey.movable |= 1 << np.int64(tokens[game, view.MOVED + action])
                survey.targets |= 1 << np.int64(tokens[game, view.TARGET + action])
                moves += 1
                changed += bits.count(_slots_changed(tokens[game], survey, action))
    return cards, slots, moves, changed


@compiled
def _slots_changed(tokens: Array, survey: Record, action: int) -> int:
    """The set of slots that lie on the pile where an action puts its card."""
    names_a_card = tokens[view.MOVED + action] < NO_CARD
    return int(survey.carries[tokens[view.TARGET + action]] & survey.slots) if names_a_card else 0


@compiled
def _supports(tokens: Array, pile: int) -> tuple[int, int]:
    return tokens[LIES_ON + pile], tokens[LIES_ON + PILES + pile]


@compiled
def _survey(tokens: Array, survey: Record) -> None:
    survey.top.fill(NO_CARD)
    survey.piles = 1
    while survey.piles < PILES and tokens[KIND + survey.piles]:
        for support in _supports(tokens, survey.piles):
            survey.carries[support] |= 1 << survey.piles
            survey.covers[support] += tokens[HEIGHT + survey.piles] > 0
        survey.piles += 1
    for card in range(52):
        pile = tokens[PILE + card]
        kind = tokens[KIND + pile]
        depth = tokens[DEPTH + card] + survey.covers[pile]
        if pile == 0:
            survey.places[_HIDDEN] |= 1 << card
            continue
        if tokens[DEPTH + card] == 0:
            survey.top[pile] = card
            survey.nearest[pile] = 1 << card
        if kind == _FOUNDATION:
            survey.places[_FOUNDATION_TOP] |= (depth == 0) << card
            continue
        survey.cards |= 1 << card
        survey.held[pile] |= 1 << card
        survey.second |= (kind == _WASTE and depth == 1) << card
        if kind == _TABLEAU:
            survey.places[_EXPOSED + min(depth, 2)] |= 1 << card
        else:
            survey.places[_WASTE_TOP if kind == _WASTE and depth == 0 else _WAITING] |= 1 << card
    for pile in range(1, survey.piles):
        left, right = _supports(tokens, pile)
        survey.level[pile] = survey.level[left] + 1 if left else 0
        if survey.top[pile] == NO_CARD:
            survey.nearest[pile] = survey.nearest[left] | survey.nearest[right]
            if tokens[HEIGHT + pile]:
                survey.slots |= (tokens[KIND + pile] == _TABLEAU) << pile
            else:
                survey.slots |= (tokens[KIND + pile] == _FOUNDATION and left > 0) << pile


@kernel
def _describe_each(all_tokens: Array, surveys: Array, links: Array, graph: Graph) -> None:
    cards = slots = moves = changed = 0
    for game in range(len(all_tokens)):
        tokens = all_tokens[game]
        survey = surveys[game]
        table = graph.table[game]
        _describe_table(tokens, survey, table, graph.ranks[game])
        for card in range(52):
            if bits.has(survey.cards, card):
                _describe_card(tokens, survey, table, card, graph.cards[cards])
                graph.groups[cards] = 14 * game + card % 13
                cards += 1
                survey.card_node[card] = cards
        for pile in range(1, survey.piles):
            survey.pile_node[pile] = survey.card_node[survey.top[pile]]
            if bits.has(survey.slots, pile):
                _describe_slot(tokens, survey, table, pile, graph.slots[slots])
                graph.groups[len(graph.cards) + slots] = 14 * game + 13
                slots += 1
                survey.pile_node[pile] = len(graph.cards) + slots
        _link_nodes(tokens, survey, links)
        for action in range(MAX_ACTIONS if len(graph.moves) else 0):
            if tokens[view.LEGAL + action]:
                graph.ends[moves, 0] = game
                graph.ends[moves, 1] = action
                _describe_move(tokens, survey, action, graph.moves[moves], graph.ends[moves])
                count = _describe_changes(tokens, survey, table, action, graph.changed[changed:])
                graph.changed_by[changed : changed + count].fill(moves)
                changed += count
                moves += 1
    _list_edges(links, graph)


@compiled
def _describe_table(tokens: Array, survey: Record, row: Array, ranks: Array) -> None:
    hidden = survey.places[_HIDDEN]
    stock = np.int64(tokens[HEIGHT + view.STOCK_PILE])
    empty = waste = 0
    for pile in range(1, survey.piles):
        height = tokens[HEIGHT + pile]
        empty += tokens[KIND + pile] == _TABLEAU and height == 0 and tokens[LIES_ON + pile] == 0
        waste += height if tokens[KIND + pile] == _WASTE else 0
    survey.waste = waste
    row[_T.brief] = survey.targets == 0
    row[_T.brief + 1] = stock / 16
    row[_T.brief + 2] = tokens[view.REDEALS] / 2
    row[_T.brief + 3] = (bits.count(hidden) - np.int64(tokens[UNSEEN + view.STOCK_PILE])) / 12
    row[_T.brief + 4] = bits.count(survey.slots) / 12
    row[_T.brief + 5] = min(empty, 3) / 2
    for step in range(_T.counts - _T.stock):
        row[_T.stock + step] = min(max((4 * stock - step**2) / (2 * step + 3), 0), 1)
    row[_T.counts] = bits.count(survey.cards) / 24
    row[_T.counts + 1] = waste / 12
    row[_T.counts + 2] = (52 - bits.count(survey.cards | hidden)) / 24
    row[_T.counts + 3] = bits.count(survey.movable) / 4
    row[_T.counts + 4] = bits.count(hidden & ACES) / 2
    row[_T.counts + 5] = bits.count(survey.places[_WASTE_TOP] & ACES)
    row[_T.redeals + min(tokens[view.REDEALS], 3)] = 1
    for rank in range(13):
        for place in range(PLACES):
            ranks[rank, place] = bits.count(survey.places[place] & (ACES << rank)) / 2


@compiled
def _describe_card(tokens: Array, survey: Record, table: Array, card: int, row: Array) -> None:
    pile = tokens[PILE + card]
    kind = tokens[KIND + pile]
    depth = np.int64(tokens[DEPTH + card])
    level = np.int64(tokens[HEIGHT + pile]) - 1 - depth
    under: Any = np.int64(tokens[UNDER + card])
    for field in range(_C.related):
        row[field] = table[field] if field < _BRIEF else 0
    row[_C.rank + card % 13] = 1
    row[_C.kind + max(kind, _STOCK) - _STOCK] = 1
    row[_C.covered + min(depth + survey.covers[pile], 3)] = 1
    if kind != _TABLEAU:
        row[_C.cycle + depth % 3] = 1
        row[_C.cycle + 3 + (survey.waste + depth if kind == _STOCK else level) % 3] = 1
    row[_C.pile] = depth / 8
    row[_C.pile + 1] = level / 8
    row[_C.pile + 2] = tokens[UNSEEN + pile] / (4 if kind == _TABLEAU else 16)
    row[_C.pile + 3] = under == NO_CARD
    row[_C.pile + 4] = under == view.UNSEEN_CARD
    row[_C.pile + 5] = row[_C.pile + 4] * tokens[UNSEEN + pile] / 4
    row[_C.pile + 6] = ((tokens[LIES_ON + pile] > 0) + (tokens[LIES_ON + PILES + pile] > 0)) / 2
    row[_C.pile + 7] = bits.has(survey.movable, card)

    survey.places[_BENEATH] = (1 << under) & ALL_CARDS
    below = 0
    while under < NO_CARD and not bits.has(below, under):
        below |= 1 << under
        under = np.int64(tokens[UNDER + under])
    survey.places[_BELOW] = below
    survey.places[_OVER] = survey.held[pile] & ~below & ~(1 << card)
    for place in range(PLACES + 3):
        there = survey.places[place]
        for relation in range(_RELATIONS):
            found = np.float32(bits.count(_RELATED[card, relation] & there))
            row[_C.related + place * _RELATIONS + relation] = found * _SCALES[relation]


@compiled
def _describe_slot(tokens: Array, survey: Record, table: Array, pile: int, row: Array) -> None:
    for field in range(_BRIEF):
        row[field] = table[field]
    row[_S.pile] = tokens[HEIGHT + pile] > 0
    row[_S.pile + 1] = tokens[HEIGHT + pile] / 4
    row[_S.pile + 2] = survey.covers[pile] / 2
    row[_S.pile + 3] = survey.level[pile] / 3
    row[_S.pile + 4] = bits.has(survey.targets, pile)
    row[_S.carries + min(bits.count(survey.carries[pile]), 2)] = 1
    if tokens[HEIGHT + pile]:
        return
    left, right = _supports(tokens, pile)
    row[_S.supports + (survey.top[left] < NO_CARD) + (survey.top[right] < NO_CARD)] = 1

    # The card that fills an empty support tends to be like those under it, so they stand in.
    lefts = survey.nearest[left]
    rights = survey.nearest[right]
    pairs = bits.count(lefts) * bits.count(rights)
    for nth in range(bits.count(lefts) if pairs else 0):
        card = bits.nth(lefts, nth)
        for relation in range(_BROAD):
            row[_S.sides + relation] += bits.count(_RELATED[card, relation] & rights) / pairs
        suit = _RELATED[card, _SUIT]
        rest = bits.count(suit & survey.places[_HIDDEN] & ~ACES)
        row[_S.sides + _BROAD] += bits.count(suit & rights) * rest / (4 * pairs)
        for other in range(bits.count(rights) if pairs <= _MOST_PAIRS else 0):
            _add_pair(survey, card, bits.nth(rights, other), np.float32(1 / pairs), row[_S.pair :])


@compiled
def _add_pair(survey: Record, low: int, high: int, weight: Any, row: Array) -> None:
    """Add a weighted `_PAIR`. Aces are often special, so the table's row counts them apart."""
    if high % 13 < low % 13:  # so that a pair and its mirror image are the same
        low, high = high, low
    hidden = survey.places[_HIDDEN] & ~ACES
    places = (hidden, survey.places[_WASTE_TOP] & ~(1 << low | 1 << high), survey.second)
    row[_P.aces] += weight * (low % 13 == 0)
    row[_P.aces + 1] += weight * (high % 13 == 0)
    for first in range(_BROAD):
        row[_P.relation + first] += weight * bits.has(_RELATED[low, first], high)
        for side, card in enumerate((low, high)):
            found = bits.count(_RELATED[card, first] & hidden)
            row[_P.each + side * _BROAD + first] += weight * found * _SCALES[first] / 2
        for second in range(_BROAD):
            both = _RELATED[low, first] & _RELATED[high, second]
            for place in range(len(places) if both else 0):
                scale = 1 if place else (0.5 if first or second else 0.3)
                field = _P.both + (place * _BROAD + first) * _BROAD + second
                row[field] += weight * scale * bits.count(both & places[place])


@compiled
def _describe_move(tokens: Array, survey: Record, action: int, row: Array, ends: Array) -> None:
    card = np.int64(tokens[view.MOVED + action])
    target = tokens[view.TARGET + action]
    ends[2] = survey.card_node[card]
    ends[3] = survey.pile_node[target]
    ends[4] = survey.card_node[tokens[UNDER + card]] if card < NO_CARD else 0
    row[_M.kind + tokens[KIND + target]] = 1
    row[_M.general] = card == NO_CARD
    row[_M.general + 1] = tokens[HEIGHT + target] == 0
    if card == NO_CARD:
        return
    suit = _RELATED[card, _SUIT]
    row[_M.general + 2] = bits.count(suit & survey.places[_HIDDEN] & ~ACES) / 5
    row[_M.rank + card % 13] = 1
    for relation in range(_RELATIONS):
        row[_M.relation + relation] = bits.has(_RELATED[card, relation], survey.top[target])


@compiled
def _describe_changes(tokens: Array, survey: Record, table: Array, action: int, rows: Array) -> int:
    """Describe the slots on an action's target as if its card were there. Returns their number."""
    slots = _slots_changed(tokens, survey, action)
    target = tokens[view.TARGET + action]
    before = survey.top[target], survey.nearest[target]
    survey.top[target] = tokens[view.MOVED + action]
    survey.nearest[target] = 1 << np.int64(survey.top[target])
    for nth in range(bits.count(slots)):
        _describe_slot(tokens, survey, table, bits.nth(slots, nth), rows[nth])
    survey.top[target], survey.nearest[target] = before
    return int(bits.count(slots))


@compiled
def _link_nodes(tokens: Array, survey: Record, links: Array) -> None:
    nodes = survey.card_node
    for card in range(52):
        if nodes[card]:
            _link(links, 0, nodes[card], nodes[tokens[UNDER + card]])
        if nodes[card] and card % 13 < 12:
            for kind, relation in ((2, _NEXT_IN_SUIT), (4, _NEXT_IN_OTHER_COLOUR)):
                others = _RELATED[card, relation]
                while others:
                    _link(links, kind, nodes[card], nodes[bits.lowest(others)])
                    others &= others - 1
    for pile in range(1, survey.piles):
        for support in _supports(tokens, pile):
            _link(links, 0, survey.pile_node[pile], survey.pile_node[support])


@compiled
def _link(links: Array, kind: int, start: int, end: int) -> None:
    """Add an edge and its reverse, or neither: the network's gradient runs along the reverse."""
    if start and end:
        ahead = links[start - 1, kind]
        back = links[end - 1, kind + 1]
        if not ahead[1] and not back[1]:
            ahead[1 if ahead[0] else 0] = end
            back[1 if back[0] else 0] = start


@compiled
def _list_edges(links: Array, graph: Graph) -> None:
    """Leave out the gaps of `links`. Each is written and then overwritten, to save a branch."""
    count = np.uint64(0)
    for node in range(len(links)):
        for kind in range(LINKS):
            for side in range(2):
                sender = links[node, kind, side] - 1
                graph.senders[count] = sender
                graph.reverses[count] = sender * LINKS + (kind ^ 1)
                count += np.uint64(sender >= 0)
            graph.offsets[node * LINKS + kind + 1] = count
