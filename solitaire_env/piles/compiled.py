"""A game of piles' `Rules` and `Afterstates`, compiled. plain.py does the same in plain Python."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, NO_CARD
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, has, lowest, scratch
from solitaire_env.kernels.hints import opaque
from solitaire_env.piles import packed
from solitaire_env.piles.design import FACE_DOWN, MAX_KEYWORDS, STOCK, Design, Function, set_of
from solitaire_env.piles.packed import SLOTS, TABLE, height, pile_of, show, top, turn_later
from solitaire_env.piles.translator import Translator

# Each takes the table, the index of a move, its card and its target.
Allows = Callable[[Record, int, int, int], bool]
Effect = Callable[[Record, int, int, int], None]

NO_MOVE = 63  # in place of an action

CONSTANTS = np.dtype(
    [
        ("undealt", TABLE),  # with the heights of the opening, but no card shown
        ("starts", np.int64),  # the cards that start a pile, and are not dealt
        ("spaces", np.int64),  # the piles in play that take some card when they are empty
        ("final", np.int64),  # piles, as in `Design.final`
        ("has_covering", np.bool_),
        ("hides_cards", np.bool_),  # some are dealt face down
        ("has_face_down", np.bool_),  # and not only to the stock
        ("covered_by", np.int64, (SLOTS,)),  # for each pile, a set of piles
        ("covers", np.int64, (SLOTS,)),
        ("below", np.int64, (SLOTS,)),  # those that it covers, and those that they do, and so on
        ("places_of", np.int64, (SLOTS,)),
        ("start_of", np.int8, (52,)),  # the pile that a card in `starts` starts
        ("dealt_to", np.int8, (52,)),  # for each card that is dealt, its pile
        ("dealt_level", np.int8, (52,)),  # its level
        ("dealt_place", np.int8, (52,)),  # and its place, or -1 if it is face up
        ("move_for", np.int8, (SLOTS,)),  # for each action, the index of its move
    ],
    align=True,
)
# One move onto one pile.
ROUTE = np.dtype(
    [
        ("takes", np.int64, (SLOTS,)),  # for each top card, a set of cards
        ("actions", np.int64),  # the set of all its move's actions
        ("action_from", np.int8, (SLOTS,)),  # for each source, its action or NO_MOVE
        ("by_card", np.int8),  # 1 if the card's number is added to an action
        ("target", np.int8),
        ("move", np.int8),
    ],
    align=True,
)


@cache
def constants_of(design: Design) -> Array:
    """The design as compiled code reads it: `[1]` of CONSTANTS."""
    array = np.zeros(1, CONSTANTS)
    constants = array[0]
    _lay_undealt(constants["undealt"], design)
    constants["final"] = set_of(design.final)
    for move in design.card_moves:
        spaces = {pile for pile in move.targets if design.takes(move, pile, NO_CARD)}
        constants["spaces"] |= set_of(spaces - design.final)
    constants["has_covering"] = bool(design.covering)
    constants["hides_cards"] = bool(design.face_down_places)
    constants["has_face_down"] = any(pile.face_down for pile in design.piles[STOCK + 1 :])
    for number, pile in enumerate(design.piles):
        constants["covered_by"][number] = set_of(pile.covered_by)
        constants["covers"][list(pile.covered_by)] |= 1 << number
        constants["below"][list(_above(design, number))] |= 1 << number
        if pile.starts is not None:
            constants["starts"] |= 1 << pile.starts
            constants["start_of"][pile.starts] = number
    places = {at: place for place, at in enumerate(design.face_down_places, design.first_place)}
    for (number, _), place in places.items():
        constants["places_of"][number] |= 1 << place
    for index, at in enumerate(design.dealt_to):
        constants["dealt_to"][index], constants["dealt_level"][index] = at
        constants["dealt_place"][index] = places.get(at, -1)
    for number, action in enumerate(design.actions):
        constants["move_for"][number] = design.moves.index(action.move)
    return array


def _above(design: Design, pile: int) -> set[int]:
    """The piles that must be cleared before this one is uncovered."""
    above = set[int]()
    row = {*design.piles[pile].covered_by}
    while row:
        above |= row
        row = {other for each in row for other in design.piles[each].covered_by}
    return above


def _lay_undealt(table: Record, design: Design) -> None:
    table["unseen"] = ALL_CARDS
    table["runs"] = set_of(p for p in design.numbers if design.piles[p].runs)
    table["discards"] = set_of(design.discards)
    table["filled"] = set_of(p for p in design.numbers if design.opening_heights[p])
    table["places"] = set_of(range(design.first_place, 52))
    table["under"] = NO_CARD
    table["top"] = NO_CARD
    table["piles"] = len(design.piles)
    for number in design.numbers:
        table["height"][number] = design.opening_heights[number]
        table["face_down"][number] = design.piles[number].face_down
        if design.piles[number].face_down:
            table["top"][number] = FACE_DOWN


@cache
def routes_of(design: Design) -> Array:
    """`[num_routes]` of ROUTE: one for each move of a card and each target, from the left."""
    ends = [(move, target) for move in design.card_moves for target in move.targets]
    routes = np.zeros(len(ends), ROUTE)
    routes["action_from"] = NO_MOVE
    for route, (move, target) in zip(routes, ends, strict=True):
        route["takes"][:FACE_DOWN] = [design.takes(move, target, top) for top in range(FACE_DOWN)]
        route["actions"] = design.actions_of(move)
        route["target"] = target
        route["move"] = design.moves.index(move)
    for number, action in enumerate(design.actions):
        for source, target in () if action.card else action.routes:  # card 0 stands for all 52
            route = routes[ends.index((action.move, target))]
            route["action_from"][source] = number
            route["by_card"] = action.card is not None
    return routes


def _keyword_values(design: Design) -> Array:
    """`[num_variants, MAX_KEYWORDS]`: the value of each keyword."""
    backwards = product(*reversed([*design.keywords.values()]))  # the first changes fastest
    rows = [values[::-1] for values in backwards]
    values = np.zeros((len(rows), MAX_KEYWORDS), np.uint8)
    values[:, : len(design.keywords)] = rows
    return values


@compiled
def legal(position: Record) -> int:
    return int(position.legal)


@compiled
def score(position: Record) -> int:
    return int(position.score)


@compiled
def _deal(position: Record, deck: Array, constants: Record) -> None:
    position.table = constants.undealt
    table = position.table
    starts = constants.starts
    while starts:
        show(table, lowest(starts), constants.start_of[lowest(starts)])
        starts &= starts - 1
    # As `show` would for each face-up card, but with the sets brought up to date only once.
    dealt = 0
    face_up = 0
    in_runs = 0
    covered = 0
    for index in range(52):
        card = deck[index] & 63
        if has(constants.starts, card):
            continue
        if constants.dealt_place[dealt] < 0:
            pile = constants.dealt_to[dealt] & 63
            face_up |= 1 << card
            in_runs |= has(constants.undealt.runs, pile) << card
            covered |= 1 << top(table, pile)
            table.pile[card] = pile
            table.level[card] = constants.dealt_level[dealt]
            table.under[card] = top(table, pile)
            table.top[pile] = card
        else:
            position.hidden[constants.dealt_place[dealt]] = card
        dealt += 1
    table.unseen &= ~face_up
    table.in_runs |= in_runs
    table.tops = (table.tops | face_up) & ~covered


@compiled
def turn_exposed(table: Record, constants: Record) -> None:
    """Note as due each face-down card that the action has exposed."""
    piles = table.lowered if constants.has_face_down else 0
    table.lowered = 0
    lowered = piles if constants.has_covering else 0
    while lowered:
        piles |= constants.covers[lowest(lowered)]
        lowered &= lowered - 1
    piles &= ~(1 << STOCK)
    while piles:
        pile = lowest(piles)
        piles &= piles - 1
        if top(table, pile) == FACE_DOWN and not constants.covered_by[pile] & table.filled:
            places = constants.places_of[pile] & table.places
            if places and not constants.places_of[pile] & table.due:
                turn_later(table, lowest(places), pile)
                table.face_down[pile] -= 1


@compiled
def _show_next(position: Record) -> None:
    table = position.table
    place = lowest(table.due)
    table.due &= table.due - 1
    show(table, position.hidden[place] & 63, table.due_on[place])


@compiled
def _bring_next(position: Record, card: int) -> None:
    """Swap a hidden card into the place that is shown next."""
    due = lowest(position.table.due)
    places = position.table.places | position.table.due
    while places:
        if position.hidden[lowest(places)] == card:
            position.hidden[lowest(places)] = position.hidden[due]
        places &= places - 1
    position.hidden[due] = card


@compiled
def _allow_all(table: Record, move: int, card: int, pile: int) -> bool:
    return True


@compiled
def _just_move(table: Record, move: int, card: int, pile: int) -> None:
    packed.move_unchecked(table, card, pile)


def _with_rule(others: Allows, index: int, rule: Function) -> Allows:
    @compiled
    def allows(table: Record, move: int, card: int, pile: int) -> bool:
        return others(table, move, card, pile) and (move != index or bool(rule(table, card, pile)))

    return allows


def _with_effect(others: Effect, index: int, own: Function) -> Effect:
    @compiled
    def effect(table: Record, move: int, card: int, pile: int) -> None:
        if move == index:
            own(table, card, pile)
        else:
            others(table, move, card, pile)

    return effect


def _of_table_alone(function: Function) -> Function:
    @compiled
    def call(table: Record, card: int, pile: int) -> object:
        return function(table)

    return call


def _rules_and_effects(design: Design, translate: Translator) -> tuple[Allows, Effect]:
    """The rules and effects of all moves, as two functions."""
    allows: Allows = _allow_all
    effect: Effect = _just_move
    for index, move in enumerate(design.moves):
        for function in (*move.rules, move.effect):
            if function is None:
                continue
            own = _of_table_alone(translate(function)) if move.words else translate(function)
            if function is move.effect:
                effect = _with_effect(effect, index, own)
            else:
                allows = _with_rule(allows, index, own)
    return allows, effect


@compiled
def fitting(table: Record, route: Record) -> int:
    """The cards that can be picked up, and fit on a route's target."""
    return int(route.takes[top(table, route.target) & 63] & (table.tops | table.in_runs))


@compiled
def _all_but_tops(table: Record, piles: int) -> int:
    cards = ALL_CARDS
    while piles:
        cards &= ~(1 << top(table, lowest(piles)))
        piles &= piles - 1
    return cards


def _move_generator(design: Design, allows: Allows) -> Callable[[Record, int], int]:
    constants = constants_of(design)
    routes = routes_of(design)
    has_covering = bool(design.covering)
    cardless = ((1 << len(design.actions)) - 1) ^ design.card_actions

    @compiled
    def open_routes(table: Record, start: int, among: int, cards: Array) -> int:
        """Note the cards that fit each of 63 routes from `start`. Returns those that have any."""
        movable = _all_but_tops(table, constants[0].final | (1 << STOCK))
        found = 0
        for index in range(min(len(routes) - start, 63)):
            if routes[start + index].actions & among:
                cards[index] = fitting(table, routes[start + index]) & movable
                found |= (cards[index] != 0) << index
        return found

    @compiled
    def add_moves(position: Record, route: Record, cards: int, actions: int) -> int:
        """These actions, and those that the rules allow for some cards along a route."""
        table = position.table
        covered_by = constants[0].covered_by
        target = route.target & 63
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            source = pile_of(table, card) & 63
            action = (route.action_from[source] + route.by_card * card) & 63
            if route.action_from[source] == NO_MOVE or has(actions, action):
                continue
            if has_covering and (covered_by[source] | covered_by[target]) & table.filled:
                continue
            # Else LLVM works out parts of every rule before the loop, which seldom asks for them.
            if allows(opaque(table), route.move, card, target):
                actions |= 1 << action
                position.card_for[action] = card
                position.target_for[action] = target
        return actions

    @compiled
    def allowed(position: Record, among: int) -> int:
        """Those of these actions that the rules allow. It notes the card and the target of each."""
        table = position.table
        actions = 0
        cards = scratch(63, np.int64)
        for start in range(0, len(routes), 63):
            # Few routes have a card, and a branch for each would often be guessed wrong.
            left = open_routes(table, start, among, cards)
            while left:
                index = lowest(left)
                left &= left - 1
                actions = add_moves(position, routes[start + index], cards[index], actions)
        left = cardless & among
        while left:
            actions |= allows(table, constants[0].move_for[lowest(left)], 0, 0) << lowest(left)
            left &= left - 1
        return actions

    return allowed


class Engine:
    """A design's compiled functions. It serves as both `Rules` and `Afterstates`.

    Attributes:
        allowed: `allowed(position, among)` returns the actions that the rules allow, won or not.
            `among` holds all of a move's actions or none.
        act: `act(position, action)` moves the cards, and shows none.
        open: `open(position)` sets the score and the legal actions, conceding included.
        choose: `choose(table, variant)` sets the keywords.
        translate: It gives the compiled copy of an author's function.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.translate = Translator()
        allows, effect = _rules_and_effects(design, self.translate)
        score_of = self.translate(design.score)
        allowed = _move_generator(design, allows)
        constants = constants_of(design)
        values = _keyword_values(design)
        wins_at = design.wins_at
        concede = -1 if design.concede is None else design.concede

        @compiled
        def act(position: Record, action: int) -> None:
            card = position.card_for[action] & 63
            target = position.target_for[action] & 63
            effect(position.table, constants[0].move_for[action], card, target)
            turn_exposed(position.table, constants[0])

        @compiled
        def update(position: Record) -> None:
            position.score = score_of(position.table)
            goes_on = position.score < wins_at and not position.table.due
            position.legal = allowed(position, -1) if goes_on else 0

        @compiled
        def open_game(position: Record) -> None:
            update(position)
            if concede >= 0 and not position.legal and position.score < wins_at:
                as_dealt = True  # which is how a recalled position shows that it is the opening
                for pile in range(position.table.piles):
                    as_dealt &= height(position.table, pile) == height(constants[0].undealt, pile)
                position.legal = as_dealt << concede

        @compiled
        def choose(table: Record, variant: int) -> None:
            copy(table.chosen, 0, values[variant], MAX_KEYWORDS)

        @compiled
        def start(position: Record, deck: Array, variant: int) -> None:
            _deal(position, deck, constants[0])
            choose(position.table, variant)
            open_game(position)

        @compiled
        def won(position: Record) -> bool:
            return bool(position.score >= wins_at and not position.table.due)

        @compiled
        def begin(position: Record, action: int) -> bool:
            if action == concede:
                position.legal = 0
                return False
            act(position, action)
            update(position)
            return bool(position.table.due)

        @compiled
        def reveal(position: Record, card: int) -> bool:
            _bring_next(position, card)
            _show_next(position)
            update(position)
            return bool(position.table.due)

        progress = self._progress()

        @compiled
        def play(position: Record, action: int) -> float:
            if action == concede:
                position.legal = 0
                return 0.0
            before = progress(position)
            act(position, action)
            while position.table.due:
                _show_next(position)
            update(position)
            return progress(position) - before

        self.allowed = allowed
        self.act = act
        self.open = open_game
        self.choose = choose
        self.start = start
        self.legal = legal
        self.play = play
        self.won = won
        self.score = score
        self.begin = begin
        self.reveal = reveal

    def _progress(self) -> Callable[[Record], float]:
        wins_at = self.design.wins_at

        @compiled
        def by_score(position: Record) -> float:
            return float(position.score / wins_at)

        if self.design.progress is None:
            return by_score
        progress = self.translate(self.design.progress)

        @compiled
        def by_author(position: Record) -> float:
            return float(progress(position.table))

        return by_author
