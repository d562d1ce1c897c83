"""The encodings `features` and `moves`: what each action would do, with no suit named.

relations.py defines *parents*, *children*, *before*, *exposed*, *near* and *wanted*. An *out* is an
unseen card on which an exposed card would fit. chains.py defines an action's *chain*.
"""

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.encoding import Block, Encoding, Field, action_encodings, ratio
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, has, scratch
from solitaire_env.kernels.hints import opaque
from solitaire_env.piles.chains import NO_PLAIN_MOVE, chains_of
from solitaire_env.piles.compiled import Engine, constants_of, legal, routes_of
from solitaire_env.piles.design import STOCK, Design, set_of
from solitaire_env.piles.packed import POSITION, face_down, height, redeals
from solitaire_env.piles.relations import (
    KNOWN,
    cards_below,
    near_among,
    outs,
    relations_of,
    sort_known,
    sort_the_rest,
    wanted_cards,
)

_LONGEST_CHAIN = 8
_CAP = 4  # of every field

_ACTION = {
    "live": "the action is legal; the other actions' fields are all 0",
    "cardless": "it names no card, as turning the stock does; the fields up to `waits` are then 0",
    "final": "the card goes to a pile that no move takes from",
    "from_runs": "it comes from a pile with `runs`",
    "rank": "its rank, from 0 for an ace, / 12",
    "below": "the cards under it and the piles that it covers, / 4",
    "empties": "it empties its pile",
    "fills": "it goes to an empty pile",
    "parents_unseen": "its parents that are unseen, / 4",
    "parents_exposed": "those that are exposed, / 4",
    "parents_buried": "the others that are in play, / 4",
    "children_unseen": "its children that are unseen, / 4",
    "children_known": "those that are in play, / 4",
    "alike_exposed": "exposed cards that have the same parents, / 2",
    "alike_left": "the other such cards that are unseen or in play, / 2",
    "waits": "the cards that must reach a final pile before it, / 4",
    "shows": "the cards that the action shows, / 2",
    "gain": "the score that it gains, / 2",
    "then_moves": "afterwards: legal moves of known cards, / 2",
    "then_near": "wanted cards that are near, / 2",
    "then_hope": "the share of the unseen cards that are wanted",
    "chain": "the actions of its chain, up to 8, / 4",
    "end_shows": "the cards that the chain shows, / 2",
    "end_exposed": "exposed cards after the chain, / 8",
    "end_outs": "the share of the unseen cards that are outs then",
    "end_choices": "the share on which two exposed cards would fit",
    "end_short": "the most by which some cards outnumber the parents that they share, / 2",
}
_TABLE = {
    "score": "the score, over that which wins",
    "stock": "cards in the stock / 24",
    "redeals": "how often it has been refilled, / 2",
    "face_down": "face-down cards in the other piles, / 24",
    "in_play": "known cards that are not on a final pile, / 24",
    "exposed": "exposed cards / 8",
    "spaces": "empty piles in play that would take a card, / 2",
    "moves": "legal actions / 4",
    "near": "wanted cards that are near, / 2",
    "outs": "the share of the unseen cards that are outs",
}
ACTION = Block(**{name: Field(meaning, high=_CAP) for name, meaning in _ACTION.items()})
TABLE = Block(**{name: Field(meaning, high=_CAP) for name, meaning in _TABLE.items()})
_A = ACTION.at
_T = TABLE.at
_CAPPED = np.minimum(np.arange(256) / np.arange(25).clip(1)[:, None], _CAP).astype(np.float32)


@compiled
def _share(cards: int, unseen: int) -> float:
    return ratio(count(cards & unseen), count(unseen))


@compiled
def _capped(part: int, whole: int) -> float:
    """`min(part / whole, _CAP)`, for a `part` from 0 to 255 and a `whole` up to 24."""
    quotient: float = _CAPPED[np.uint64(whole), np.uint64(part)]
    return quotient


@compiled
def _clipped(value: float) -> float:
    return min(max(value, 0.0), float(_CAP))


@compiled
def _describe_card(
    position: Record, action: int, constants: Record, relations: Record, known: Record, out: Array
) -> None:
    table = position.table
    card = position.card_for[action] & 63
    target = position.target_for[action]
    parents = relations.parents[card]
    buried = known.in_play & ~known.exposed
    out[_A.final] = _capped(has(constants.final, target), 1)
    out[_A.from_runs] = has(table.in_runs, card)
    out[_A.rank] = ratio(card % 13, 12)
    out[_A.below] = _capped(cards_below(table, constants, card), 4)
    out[_A.empties] = _capped(table.level[card] == 0, 1)
    out[_A.fills] = _capped(height(table, target) == 0, 1)
    out[_A.parents_unseen] = _capped(count(parents & known.unseen), 4)
    out[_A.parents_exposed] = _capped(count(parents & known.exposed), 4)
    out[_A.parents_buried] = _capped(count(parents & buried), 4)
    out[_A.children_unseen] = _capped(count(relations.children[card] & known.unseen), 4)
    out[_A.children_known] = _capped(count(relations.children[card] & known.in_play), 4)
    out[_A.alike_exposed] = _capped(count(relations.alike[card] & known.exposed), 2)
    out[_A.alike_left] = _capped(count(relations.alike[card] & (buried | known.unseen)), 2)
    out[_A.waits] = _capped(count(relations.before[card] & (known.in_play | known.unseen)), 4)


@compiled
def _describe_end(
    table: Record, relations: Record, groups: Array, spare: int, known: Record, out: Array
) -> None:
    """`groups` is `[num_groups, 2]`: each set of cards that are alike, and their parents.

    No group is short of parents until more than `spare` parents are buried on final piles.
    """
    bases = known.in_play | known.unseen | known.final_tops
    short = 0
    if count(relations.all_parents & ~bases) > spare:
        for index in range(len(groups)):
            waiting = count(groups[index, 0] & known.in_play)
            short = max(short, waiting - count(groups[index, 1] & bases))
    once, twice = outs(relations, known)
    out[_A.end_shows] = _capped(count(table.due), 2)
    out[_A.end_exposed] = _capped(count(known.exposed), 8)
    out[_A.end_outs] = _share(once, known.unseen)
    out[_A.end_choices] = _share(twice, known.unseen)
    out[_A.end_short] = _capped(short, 2)


def _groups_of(design: Design) -> Array:
    parents = relations_of(design)[0]["parents"].tolist()
    groups = [
        (set_of(c for c in range(52) if parents[c] == each), each) for each in {*parents} - {0}
    ]
    return np.array(sorted(groups), np.int64)


def _most_legal(design: Design) -> int:
    """A bound on how many actions are legal at once."""
    most = int(design.concede is not None)
    for move in design.moves:
        own = [action for action in design.actions if action.move is move]
        actions = len(own)
        sources = [source for action in own for source in {route[0] for route in action.routes}]
        one_for_a_card = own[0].card is not None or len(sources) == len({*sources})
        if move.fits and one_for_a_card:
            on_card = max(each.bit_count() for each in move.fitting[:NO_CARD])
            on_empty = move.fitting[NO_CARD].bit_count()
            actions = min(actions, on_card * (len(move.targets) - 1) + max(on_card, on_empty))
        most += actions
    return most


def features_and_moves(engine: Engine) -> tuple[Encoding, Encoding]:
    design = engine.design
    constants = constants_of(design)
    routes = routes_of(design)
    relations = relations_of(design)
    groups = _groups_of(design)
    spare = min(parents.bit_count() - alike.bit_count() for alike, parents in groups.tolist())
    act = engine.act
    score_of = engine.translate(design.score)
    wins_at = design.wins_at
    playable = len(design.actions)
    of_cards = design.card_actions
    plain = design.plain_actions
    next_moves, play_plain = chains_of(engine)

    @compiled
    def follow_chain(position: Record, action: int, known: Record, out: Array) -> None:
        """Play an action's chain on a copy of the position, and keep `known` up to date."""
        table = position.table
        act(position, action)
        moves, move = next_moves(position, of_cards)
        sort_known(table, constants[0], known)
        wanted, _ = wanted_cards(table, constants[0], routes, known)
        near = near_among(table, constants[0], relations[0], known, wanted)
        out[_A.shows] = _capped(count(table.due), 2)
        out[_A.gain] = _clipped((score_of(table) - position.score) / 2)
        out[_A.then_moves] = _capped(count(moves), 2)
        out[_A.then_near] = _capped(count(near), 2)
        out[_A.then_hope] = _share(wanted, known.unseen)
        chain = 1
        while move < NO_PLAIN_MOVE:
            known.on_final |= play_plain(table, move)
            chain += 1
            if chain == opaque(_LONGEST_CHAIN):  # or LLVM writes this loop out seven times
                break
            _, move = next_moves(position, plain)
        if chain > 1:
            sort_the_rest(table, constants[0], known)
        out[_A.chain] = _capped(chain, 4)

    @compiled
    def describe_action(position: Record, action: int, out: Array) -> None:
        out[_A.live] = 1
        if action >= playable:
            return
        known = scratch(1, KNOWN)[0]
        sort_known(position.table, constants[0], known)
        if has(of_cards, action):
            _describe_card(position, action, constants[0], relations[0], known, out)
            end = scratch(1, POSITION)[0]  # with only what a chain reads
            end.table = position.table
            end.score = position.score
            end.card_for[action] = position.card_for[action]
            end.target_for[action] = position.target_for[action]
            follow_chain(end, action, known, out)
            _describe_end(end.table, relations[0], groups, spare, known, out)
        else:
            out[_A.cardless] = 1
            _describe_end(position.table, relations[0], groups, spare, known, out)

    @compiled
    def describe_position(position: Record, out: Array) -> None:
        table = position.table
        known = scratch(1, KNOWN)[0]
        sort_known(table, constants[0], known)
        wanted, spaces = wanted_cards(table, constants[0], routes, known)
        near = near_among(table, constants[0], relations[0], known, wanted)
        out[_T.score] = _clipped(position.score / wins_at)
        out[_T.stock] = _capped(height(table, STOCK), 24)
        out[_T.redeals] = _capped(redeals(table), 2)
        out[_T.face_down] = (count(known.unseen) - face_down(table, STOCK)) / 24
        out[_T.in_play] = _capped(count(known.in_play), 24)
        out[_T.exposed] = _capped(count(known.exposed), 8)
        out[_T.spaces] = _capped(spaces, 2)
        out[_T.moves] = _capped(count(position.legal), 4)
        out[_T.near] = _capped(count(near), 2)
        out[_T.outs] = _share(outs(relations[0], known)[0], known.unseen)

    return action_encodings(
        actions=design.action_count,
        most_live=_most_legal(design),
        action=ACTION,
        position=TABLE,
        live=legal,
        describe_action=describe_action,
        describe_position=describe_position,
    )
