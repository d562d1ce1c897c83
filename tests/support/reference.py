"""The games in the plainest Python, sharing nothing with the engines."""

from functools import cache
from itertools import product

ACE, KING = 1, 13


def suit(card):
    return card // 13


def rank(card):
    return card % 13 + 1


def deck_of(deal):
    deck, state = list(range(52)), deal
    for i in range(51, 0, -1):
        state = z = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        j = ((z ^ z >> 31) >> 32) * (i + 1) >> 32
        deck[i], deck[j] = deck[j], deck[i]
    return deck


def _natural_set(left, right, played):
    low, middle, high = sorted(map(rank, (left, right, played)))
    return (
        suit(left) == suit(right) == suit(played)
        or low == high
        or low + 2 == middle + 1 == high
        or (suit(played), rank(played)) in [(suit(left), rank(right)), (suit(right), rank(left))]
    )


@cache
def is_set(left, right, played, aces):
    def identities(card):
        if rank(card) != ACE:
            return [card]
        return [other for other in range(52) if aces == "wild" or suit(other) == suit(card)]

    return any(_natural_set(*cards) for cards in product(*map(identities, (left, right, played))))


class Pyramid:
    SLOTS = tuple((row, i) for row in range(1, 7) for i in range(7 - row))

    def __init__(self, deck, aces="wild"):
        self.aces = aces
        self.cards = {(0, i): card for i, card in enumerate(deck[:7])}
        self.pile, self.stock = [deck[7]], list(deck[8:])

    @property
    def won(self):
        return len(self.cards) == 28

    @property
    def score(self):
        return len(self.stock) if self.won else 0

    def legal(self):
        if self.won:
            return []
        actions = []
        for action, (row, i) in enumerate(self.SLOTS):
            under = self.cards.get((row - 1, i)), self.cards.get((row - 1, i + 1))
            is_open = (row, i) not in self.cards and None not in under
            if is_open and is_set(*under, self.pile[-1], self.aces):
                actions.append(action)
        return actions + [21] * bool(self.stock)

    def play(self, action):
        if action != 21:
            self.cards[self.SLOTS[action]] = self.pile.pop()
        if action == 21 or not (self.pile or self.won):
            self.pile.append(self.stock.pop(0))


class Scorpion:
    def __init__(self, deck, aces="wild"):
        self.columns = [[] for _ in range(8)]
        cards = iter(deck)
        for first in (0, 0, 0, 1, 2, 3, 4, 5, 6, 7):
            for column in self.columns[first:]:
                column.append(next(cards))
        self.down = set(deck[:16])
        self.fresh = True

    @property
    def won(self):
        suits = [list(range(13 * s + 12, 13 * s - 1, -1)) for s in range(4)]
        return not self.down and all(cards in self.columns for cards in suits)

    @property
    def score(self):
        return sum(
            rank(card) == KING if i == 0 else self._goes_on(card, column[i - 1])
            for column in self.columns
            for i, card in enumerate(column)
            if card not in self.down
        )

    def _goes_on(self, card, other):
        return (
            other not in self.down and suit(card) == suit(other) and rank(card) + 1 == rank(other)
        )

    def _moves(self):
        moves = {}
        for source in self.columns:
            for i, card in enumerate(source):
                for to in self.columns:
                    fits = self._goes_on(card, to[-1]) if to else rank(card) == KING and i > 0
                    if fits and to is not source and card not in self.down:
                        moves.setdefault(card, (source, i, to))
        return moves

    def legal(self):
        return sorted(self._moves()) or [52] * self.fresh

    def play(self, action):
        self.fresh = False
        if action != 52:
            source, i, to = self._moves()[action]
            to += source[i:]
            del source[i:]
            self.down -= set(source[-1:])


class Klondike:
    """The last card of `stock` is turned next, and the last of `waste` is on top."""

    def __init__(self, deck, aces="wild", draw=3):
        self.columns = [[] for _ in range(7)]
        cards = iter(deck)
        for row in range(7):
            for column in self.columns[row:]:
                column.append(next(cards))
        self.down = {card for column in self.columns for card in column[:-1]}
        self.stock, self.waste = list(cards)[::-1], []
        self.foundations = [0] * 4
        self.draw, self.fresh = draw, True

    @property
    def won(self):
        return self.score == 52

    @property
    def score(self):
        return sum(self.foundations)

    def _turn(self):
        if not self.stock:
            self.stock, self.waste = self.waste[::-1], []
        for _ in range(min(self.draw, len(self.stock))):
            self.waste.append(self.stock.pop())

    def reach(self):
        """Go through the rest of the stock and then all of it, noting each top card."""
        kept, tops = (self.stock[:], self.waste[:]), set(self.waste[-1:])
        for _ in range(2):
            self._turn()
            tops.update(self.waste[-1:])
            while self.stock:
                self._turn()
                tops.add(self.waste[-1])
        self.stock, self.waste = kept
        return tops

    def _taker(self, card, source):
        red = suit(card) in (1, 2)
        for column in self.columns:
            if column is source:
                continue
            if not column and rank(card) == KING:
                return column
            if (
                column
                and rank(column[-1]) == rank(card) + 1
                and (suit(column[-1]) in (1, 2)) != red
            ):
                return column
        return None

    def _moves(self):
        """Each action's card, its column or None, and the column that takes cards or None."""
        moves = {}
        for card in self.reach():
            if (to := self._taker(card, None)) is not None:
                moves[card] = card, None, to
            if rank(card) == self.foundations[suit(card)] + 1:
                moves[52 + suit(card)] = card, None, None
        for source in self.columns:
            run = [card for card in source if card not in self.down]
            to = self._taker(run[0], source) if run else None
            if to is not None and (rank(run[0]) != KING or run != source):
                moves[run[0]] = run[0], source, to
            for card, on_it in zip(run, [*run[1:], None], strict=False):
                if rank(card) == self.foundations[suit(card)] + 1:
                    to = None if on_it is None else self._taker(on_it, source)
                    if on_it is None or to is not None:
                        moves[52 + suit(card)] = card, source, to
        return moves

    def legal(self):
        return sorted(self._moves()) or [56] * self.fresh

    def play(self, action):
        self.fresh = False
        if action == 56:
            return
        card, source, to = self._moves()[action]
        if source is None:
            while self.waste[-1:] != [card]:
                self._turn()
            cards = [self.waste.pop()]
        else:
            cards = source[source.index(card) :]
            del source[source.index(card) :]
            self.down -= set(source[-1:])
        if action >= 52:
            self.foundations[suit(cards.pop(0))] += 1
        if cards:
            to += cards


class Golf:
    def __init__(self, deck, aces="wild"):
        self.columns = [list(deck[column:35:7]) for column in range(7)]
        self.waste, self.stock = [deck[35]], list(deck[36:])

    @property
    def won(self):
        return self.score == 35

    @property
    def score(self):
        return 35 - sum(map(len, self.columns))

    def legal(self):
        if self.won:
            return []
        top = rank(self.waste[-1])
        plays = [i for i, c in enumerate(self.columns) if c and abs(rank(c[-1]) - top) == 1]
        return plays + [7] * bool(self.stock)

    def play(self, action):
        self.waste.append(self.stock.pop(0) if action == 7 else self.columns[action].pop())


GAMES = {"pyramid": Pyramid, "scorpion": Scorpion, "klondike": Klondike, "golf": Golf}
