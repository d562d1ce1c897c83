"""A record of every start that an environment has been given, kept on its observation space.

Stable-Baselines3 stores that space with a model, so the record says which deals the model may have
trained on. It holds only bytes, which need no class to unpickle, and which a copy shares.
"""

from typing import Any

import numpy as np
from gymnasium.spaces import Space

from solitaire_env.engine.pool import Pool

_DEAL = np.dtype("<u8")
_DECK = np.dtype("V52")


def record_starts(space: Space[Any], pool: Pool) -> None:
    """Add the pool's deal numbers and decks to the space's attribute `solitaire`."""
    record = getattr(space, "solitaire", {})  # one that a user has put in its place has none
    deals = pool.entries["deal"][pool.entries["table"] < 0].astype(_DEAL)
    for key, dtype, new in (("deals", _DEAL, deals), ("decks", _DECK, pool.tables["deck"])):
        if not len(new):
            continue
        chunks = record.setdefault(key, [])
        chunks.append(new.tobytes())
        # Merging chunks of like size drops repeats, in time that stays near linear over many pools.
        while len(chunks) > 1 and len(chunks[-2]) <= 2 * len(chunks[-1]):
            merged = np.sort(np.frombuffer(b"".join(chunks[-2:]), dtype))
            is_new = np.append(True, merged[1:] != merged[:-1])  # far quicker than np.unique
            chunks[-2:] = [merged[is_new].tobytes()]


def recorded_starts(space: Space[Any]) -> list[int | tuple[int, ...]]:
    """The deal numbers and then the decks that a space records. Some may be repeated."""
    record = getattr(space, "solitaire", {})
    deals = np.frombuffer(b"".join(record.get("deals", [])), _DEAL)
    decks = np.frombuffer(b"".join(record.get("decks", [])), np.int8).reshape(-1, 52)
    return [*deals.tolist(), *map(tuple, decks.tolist())]
