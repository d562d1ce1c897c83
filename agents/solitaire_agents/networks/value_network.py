"""The value network: sparse facts in, two hidden layers, and a chance of winning out.

It is so small that it runs inside kernels, at about a microsecond a position.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.authoring import Array, bits, compiled, kernel

NARROW = 16
BLOCK = 64  # the wide layer's size is a multiple of this, so that a block's sums stay in registers
LAYERS = ("facts", "middle", "middle_bias", "last", "last_bias")

_ZERO = np.float32(0)
_LEAK = np.float32(0.05)
DENSE_SHARE = np.float32(0.2)  # dense layers learn from every position, so they take smaller steps


class ValueNetwork(NamedTuple):
    """The weights, and room for one thread's latest forward pass."""

    facts: Array  # [fact - 1, wide]
    middle: Array  # [narrow, wide]
    middle_bias: Array  # [narrow]
    last: Array  # [narrow]
    last_bias: Array  # [1]
    row: Array  # room for a position's facts
    wide: Array  # [wide]: the first layer's activations
    narrow: Array  # [narrow]: the second's
    gradient: Array  # [wide]: with respect to the first layer's activations


def initial_weights(facts: int, width: int, rng: np.random.Generator) -> dict[str, Array]:
    scales = {"facts": 0.01, "middle": width**-0.5, "last": NARROW**-0.5}
    shapes = _shapes(facts, width)
    return {name: rng.normal(0, scales.get(name, 0), shapes[name]) for name in LAYERS}


def new_network(arrays: Mapping[str, Array], facts: int, most: int) -> ValueNetwork:
    """A network with a copy of these weights, for rows of at most `most` of `facts` facts."""
    width = arrays["facts"].shape[1]
    if width % BLOCK:
        raise ValueError(f"the width must be a multiple of {BLOCK}, not {width}")
    for name, shape in _shapes(facts, width).items():
        if arrays[name].shape != shape:
            raise ValueError(f"the layer {name!r} must have shape {shape}")
    layers = (_aligned(arrays[name]) for name in LAYERS)
    return ValueNetwork._make([*layers, *_new_buffers(width, most)])


def with_own_buffers(net: ValueNetwork) -> ValueNetwork:
    """The same weights, with room of its own for another thread."""
    return ValueNetwork._make(net[: len(LAYERS)] + _new_buffers(len(net.wide), len(net.row)))


def for_this_thread(net: ValueNetwork) -> ValueNetwork:
    """The same weights, with room that this thread keeps from call to call."""
    buffers = _kept_buffers(get_ident(), len(net.wide), len(net.row))
    return ValueNetwork._make(net[: len(LAYERS)] + buffers)


def _new_buffers(width: int, most: int) -> tuple[Array, ...]:
    activations = (_aligned(np.zeros(size)) for size in (width, NARROW, width))
    return np.zeros(most, np.int32), *activations


@lru_cache(maxsize=16)
def _kept_buffers(thread: int, width: int, most: int) -> tuple[Array, ...]:
    return _new_buffers(width, most)


def _shapes(facts: int, width: int) -> dict[str, tuple[int, ...]]:
    shapes = (facts, width), (NARROW, width), (NARROW,), (NARROW,), (1,)
    return dict(zip(LAYERS, shapes, strict=True))


def _aligned(values: Array) -> Array:
    """A float32 copy that starts on a cache line."""
    memory = np.zeros(values.size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    copied = memory[start : start + values.size].reshape(values.shape)
    copied[...] = values
    return copied


@compiled
def _index(net: ValueNetwork, fact: int) -> int:
    """A fact's row of weights. One out of range is a game's fault, but must not be a crash."""
    return min(np.uint64(fact - 1), np.uint64(len(net.facts) - 1))  # type: ignore[return-value]


@compiled
def estimate(net: ValueNetwork, facts: Array) -> float:
    """The value, from 0 to 1, of the position in which these facts hold."""
    wide = net.wide
    for start in range(0, len(wide), BLOCK):
        total = bits.scratch(BLOCK, np.float32)
        for i in range(BLOCK):
            total[i] = 0
        for k in range(len(facts)):
            row = net.facts[_index(net, facts[k])][start:]
            for i in range(BLOCK):
                total[i] += row[i]
        for i in range(BLOCK):
            wide[np.uint64(start + i)] = max(total[i], _ZERO)
    logit = net.last_bias[0]
    for j in range(NARROW):
        summed = net.middle_bias[j]
        row = net.middle[j]
        for i in range(len(wide)):
            summed += row[i] * wide[i]
        net.narrow[j] = max(summed, _LEAK * summed)
        logit += net.last[j] * net.narrow[j]
    return 1 / (1 + math.exp(-logit))


@compiled
def count_facts(row: Array) -> int:
    """The length of a row of facts without its zeros."""
    length = 0
    for k in range(len(row)):
        length += row[k] != 0
    return length


def values_of(net: ValueNetwork, facts: Any) -> Array:
    """`estimate` for each row of facts, or a ValueError that says what is wrong with the rows."""
    given = np.asarray(facts)
    if given.ndim != 2 or given.shape[1] != len(net.row):
        raise ValueError(f"they must have shape (n, {len(net.row)}), not {given.shape}")
    with np.errstate(invalid="ignore"):
        rows = np.require(given, np.int32, ["C", "A", "W"])
    if given.dtype != rows.dtype and not np.array_equal(given, rows):
        raise ValueError(f"they must hold whole numbers from 0 to {len(net.facts):,}")
    values = np.empty(len(rows))
    if (row := _estimate_each(for_this_thread(net), rows, values)) >= 0:
        raise ValueError(f"row {row} must hold numbers from 1 to {len(net.facts):,}, then zeros")
    return values


@kernel
def _estimate_each(net: ValueNetwork, rows: Array, values: Array) -> int:
    """Returns the first row that is not a list of facts, or -1."""
    for i in range(len(rows)):
        row = rows[i]
        length = count_facts(row)
        sound = True
        for k in range(length):
            sound &= bool(np.uint32(row[k] - 1) < np.uint32(len(net.facts)))
        if not sound:
            return i
        values[i] = estimate(net, row[:length])
    return -1


@compiled
def sgd_step(net: ValueNetwork, facts: Array, error: float) -> None:
    """Move the latest estimate down the gradient of its cross-entropy.

    `error` is the learning rate times (target - estimate).
    """
    step = np.float32(error)
    wide = net.wide
    gradient = net.gradient
    gradient.fill(0)
    net.last_bias[0] += step * DENSE_SHARE
    for j in range(NARROW):
        share = step * net.last[j] * (np.float32(1) if net.narrow[j] > 0 else _LEAK)
        row = net.middle[j]
        net.last[j] += step * DENSE_SHARE * net.narrow[j]
        net.middle_bias[j] += share * DENSE_SHARE
        for i in range(len(wide)):
            gradient[i] += share * row[i]
            row[i] += share * DENSE_SHARE * wide[i]
    for start in range(0, len(wide), BLOCK):
        change = bits.scratch(BLOCK, np.float32)
        for i in range(BLOCK):
            change[i] = gradient[np.uint64(start + i)] if wide[np.uint64(start + i)] > 0 else _ZERO
        for k in range(len(facts)):
            row = net.facts[_index(net, facts[k])][start:]
            for i in range(BLOCK):
                row[i] += change[i]
