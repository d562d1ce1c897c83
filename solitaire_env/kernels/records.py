"""Arrays of records, made and copied in the ways that numba and numpy are quick at."""

from typing import Any

import numpy as np

from solitaire_env.kernels import Array

_TYPES: dict[np.dtype[Any], np.dtype[Any]] = {}


def record_type(fields: list[Any]) -> np.dtype[Any]:
    """An aligned record type, which is the same object whenever the fields are equal.

    Two games can have equal records, and numba takes microseconds a call to recognise a type that
    is equal to one that it knows, but not the same object.
    """
    made = np.dtype(fields, align=True)
    return _TYPES.setdefault(made, made)


def copy_records(records: Array) -> Array:
    """A copy of `[N]` records. numpy's own goes field by field, and takes 20 times as long."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)
