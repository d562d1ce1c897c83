"""Seeds that are far apart, made from seeds that are close."""

import numpy as np

from solitaire_env.errors import check_integer


def check_seed(seed: int) -> int:
    return check_integer("seed", seed, 0, 2**64 - 1)


def spread(seed: int, *parts: int) -> int:
    """A seed of 63 bits that is unrelated to that of any other seed and parts."""
    return int(np.random.SeedSequence(seed, spawn_key=parts).generate_state(1, np.uint64)[0]) >> 1
