"""The shape of the pyramid, and the record that holds a position.

    slots                20                   lanes           0
                       18  19                               0   1
                     15  16  17                           0   1   2
                   11  12  13  14                       0   1   2   3
                  6   7   8   9  10                   0   1   2   3   4
                0   1   2   3   4   5               0   1   2   3   4   5
    base      .   .   .   .   .   .   .

A slot rests on the one before it in its lane, so only the lowest empty slot of a lane can be open.
That lets the rules look at six lanes instead of 21 slots.
"""

import numpy as np

BASE = 7
SLOTS = 21
LANES = 6
STOCK = 45
DISCARD = 21  # the action
NO_SLOT = 21  # what is next in a full lane

# Places number the base cards and then the slots. One more place is always empty.
PLACES = BASE + SLOTS
NOWHERE = PLACES

_CELLS = [(row, lane) for row in range(1, BASE) for lane in range(BASE - row)]
_PLACE = {cell: place for place, cell in enumerate([(0, i) for i in range(BASE)] + _CELLS)}


def _places(rows: int, lanes: int) -> list[int]:
    """For each slot and NO_SLOT, the place that is so many rows up and lanes to the right."""
    return [_PLACE.get((row + rows, lane + lanes), NOWHERE) for row, lane in _CELLS] + [NOWHERE]


ROW = np.array([row for row, _ in _CELLS] + [0])
LANE = np.array([lane for _, lane in _CELLS] + [0])
# [side, slot], where side 0 is the left. Unsigned, which spares each index a test for negatives.
UNDER = np.array([_places(-1, 0), _places(-1, 1)], np.uint8)  # a place
BESIDE = np.array([_places(0, -1), _places(0, 1)], np.uint8)  # a place
ABOVE = np.array([_places(1, -1), _places(1, 0)], np.uint8) - BASE  # a slot or NO_SLOT

POSITION = np.dtype(
    [
        ("takes", np.int64, (LANES,)),  # the cards that fit each lane's next slot; none if closed
        ("unseen", np.int64),  # the cards in the stock
        ("legal", np.int64),
        ("next_slot", np.uint8, (LANES,)),
        ("cards", np.uint8, (PLACES + 1,)),
        ("pile", np.uint8, (STOCK,)),  # from the bottom; its top card is on offer
        ("stock", np.uint8, (STOCK,)),  # turned from the front
        ("pile_size", np.uint8),
        ("stock_size", np.int8),
        ("placed", np.int8),
        ("aces", np.uint8),
    ],
    align=True,
)
