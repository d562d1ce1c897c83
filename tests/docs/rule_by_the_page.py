"""The card-playing rule for Pyramid Builder and Play or Discard, written from its page alone."""

from itertools import pairwise

EMPTY = 52
BASE = 7
APEX = 20
DISCARD = 21
# Places 0 to 6 are the base cards, and slot s is place BASE + s.
ROWS = [range(7), range(7, 13), range(13, 18), range(18, 22), range(22, 25), range(25, 27), [27]]
UNDER = {
    place: (below[i], below[i + 1]) for below, row in pairwise(ROWS) for i, place in enumerate(row)
}
BESIDE = {place: [p for p in row if abs(p - place) == 1] for row in ROWS for place in row}


def is_ace(card):
    return card % 13 == 0


def fits(card, left, right):
    """Whether the card may be played on the pair, with wild aces."""
    if is_ace(card):
        return True
    plain = [c for c in (card, left, right) if not is_ace(c)]
    suits = {c // 13 for c in plain}
    ranks = {c % 13 for c in plain}
    if len(suits) == 1 or len(ranks) == 1:
        return True
    if len(ranks) == len(plain) and max(ranks) - min(ranks) <= 2:
        return True
    links = (left // 13 * 13 + right % 13, right // 13 * 13 + left % 13)
    return len(plain) == 3 and card in links


def open_slots(pyramid):
    """The pair of cards under each open slot, by place."""
    pairs = {p: (pyramid[a], pyramid[b]) for p, (a, b) in UNDER.items() if pyramid[p] == EMPTY}
    return {place: pair for place, pair in pairs.items() if EMPTY not in pair}


def outs(pair, stock):
    return sum(fits(card, *pair) for card in stock if not is_ace(card))


def points(place, pyramid, pile, stock):
    """The points for playing the top of the pile at this place."""
    before = open_slots(pyramid)
    after = open_slots([*pyramid[:place], pile[-1], *pyramid[place + 1 :]])
    own = outs(before[place], stock)
    total = 6 - min(own, 12)  # line 1
    total += 6 * (own <= 2)  # line 2
    total += 11 * (own == 0)  # line 3
    for opened in after.keys() - before.keys():
        count = outs(after[opened], stock)
        total += 3 * min(count, 4)  # line 4
        total -= 4 * (count <= 2 and len(stock) >= 20)  # line 5
        total -= 6 * (count == 0)  # line 6
        total -= 7 * (count == 0 and not any(map(is_ace, stock)))  # line 7
    total += 4 * sum(pyramid[p] == EMPTY for p in BESIDE[place])  # line 8
    if len(pile) > 1:
        scarce = [pair for pair in after.values() if outs(pair, stock) <= 2]
        total += 18 * any(fits(pile[-2], *pair) for pair in scarce)  # line 9
    return total


def move(game, observation, mask) -> int:
    """The rule's action for one row of the `cards` encoding."""
    values = [int(value) for value in observation]
    pyramid = values[:28]
    pile = values[28 : 28 + values[74]]
    stock = set(range(52)) - set(pyramid) - set(pile)
    legal = [slot for slot in range(DISCARD) if game == "pyramid" and mask[slot]]
    slots = legal if game == "pyramid" else [values[76]]
    if not slots:
        return DISCARD
    scores = {slot: points(BASE + slot, pyramid, pile, stock) for slot in slots}
    best = max(slots, key=scores.get)  # the first of equals is the lowest, then the leftmost
    play = scores[best] > 0 or best == APEX or not stock
    if game == "pyramid":
        return best if play else DISCARD
    return int(play)
