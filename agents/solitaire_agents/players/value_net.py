"""Pyramid's value network: sparse inputs, two hidden layers, and its own gradient step.

It is so small that it runs inside the kernels, at a microsecond or two a position.
"""

import math

import numpy as np

from solitaire_agents.players.value_inputs import FACT_SHEET, FACTS, list_facts
from solitaire_env.compiling import Array, Record, compiled

WIDE, NARROW = 128, 16

LAYERS = {
    "facts": (FACTS, WIDE),
    "middle": (NARROW, WIDE),
    "middle_bias": (NARROW,),
    "last": (NARROW,),
    "last_bias": (1,),
}
NETWORK = np.dtype(
    [
        ("wide", np.float32, (WIDE,)),  # these hold the latest forward pass
        ("blame", np.float32, (WIDE,)),
        ("narrow", np.float32, (NARROW,)),
        *[(name, np.float32, shape) for name, shape in LAYERS.items()],
        ("sheet", FACT_SHEET),
    ],
    align=True,
)
_ZERO, _LEAK = np.float32(0), np.float32(0.05)
_DENSE = np.float32(0.2)  # dense layers learn from every position, so they take smaller steps


def new_network(arrays: dict[str, Array]) -> Array:
    """An array of one network with these weights, aligned for vector instructions."""
    memory = np.zeros(NETWORK.itemsize + 64, np.uint8)
    start = -memory.ctypes.data % 64
    network = memory[start : start + NETWORK.itemsize].view(NETWORK)
    for name, shape in LAYERS.items():
        if arrays[name].shape != shape:
            raise ValueError(f"the layer {name!r} must have shape {shape}")
        network[name] = arrays[name]
    return network


def initial_weights(rng: np.random.Generator) -> dict[str, Array]:
    scales = {"facts": 0.05, "middle": WIDE**-0.5, "last": NARROW**-0.5}
    return {name: rng.normal(0, scales.get(name, 0), shape) for name, shape in LAYERS.items()}


@compiled
def estimate(net: Record, position: Record) -> float:
    """The worth, from 0 to 1, of a position in which the next card is about to be turned."""
    list_facts(position, net.sheet)
    net.wide.fill(0)
    for k in range(net.sheet.size):
        row = net.facts[net.sheet.facts[k]]
        for i in range(WIDE):
            net.wide[i] += row[i]
    for i in range(WIDE):
        net.wide[i] = max(net.wide[i], _ZERO)
    logit = net.last_bias[0]
    for j in range(NARROW):
        total = net.middle_bias[j]
        for i in range(WIDE):
            total += net.middle[j, i] * net.wide[i]
        net.narrow[j] = max(total, _LEAK * total)
        logit += net.last[j] * net.narrow[j]
    return 1 / (1 + math.exp(-logit))


@compiled
def correct(net: Record, error: float) -> None:
    """Move the latest estimate by a gradient step: `error` is rate * (target - estimate)."""
    step = np.float32(error)
    net.blame.fill(0)
    net.last_bias[0] += step * _DENSE
    for j in range(NARROW):
        share = step * net.last[j] * (np.float32(1) if net.narrow[j] > 0 else _LEAK)
        net.last[j] += step * _DENSE * net.narrow[j]
        net.middle_bias[j] += share * _DENSE
        for i in range(WIDE):
            net.blame[i] += share * net.middle[j, i]
            net.middle[j, i] += share * _DENSE * net.wide[i]
    for i in range(WIDE):
        net.blame[i] = net.blame[i] if net.wide[i] > 0 else _ZERO
    for k in range(net.sheet.size):
        row = net.facts[net.sheet.facts[k]]
        for i in range(WIDE):
            row[i] += net.blame[i]
