"""The keywords that every kind of environment takes, and checks of seeds, actions and rows."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.deals import LAST_DEAL
from solitaire_env.core.game import Game, Variant
from solitaire_env.kernels import Array
from solitaire_env.utils.errors import check_choice, check_integer

REWARDS = ("progress", "win", "score")
ON_ILLEGAL = ("ignore", "lose", "raise")
SHARED = ("obs", "reward", "on_illegal", "skip_forced", "winnable_only")


@dataclass(frozen=True)
class Settings:
    """An environment's keywords, checked and with their defaults filled in."""

    obs: str
    variant: Variant
    reward: str = "progress"
    on_illegal: str = "ignore"
    skip_forced: bool = False
    winnable_only: bool = False

    @classmethod
    def checked(
        cls, game: Game, keywords: Mapping[str, Any], taken: Sequence[str] = SHARED
    ) -> "Settings":
        """The settings that these keywords ask for, or an error that names the wrong one.

        `taken` lists the keywords that the caller takes, besides the game's own.
        """
        variant, others = game.split_keywords(keywords)
        for name in others:
            if name not in taken:
                known = ", ".join([*taken, *game.keywords])
                raise TypeError(f"unknown keyword {name!r}; the game's keywords are {known}")
        shared = {name: value for name, value in others.items() if name in SHARED}
        settings = cls(variant=variant, **{"obs": next(iter(game.encodings)), **shared})
        check_choice("obs", settings.obs, game.encodings)
        check_choice("reward", settings.reward, REWARDS)
        check_choice("on_illegal", settings.on_illegal, ON_ILLEGAL)
        for name in ("skip_forced", "winnable_only"):
            if not isinstance(value := getattr(settings, name), bool | np.bool_):
                raise ValueError(f"{name} must be True or False, not {value!r}")
        return settings


MAX_GAMES = 2**21


def seed_or_random(seed: Any) -> int:
    """A seed as 64 bits. None gets random ones."""
    if seed is None:
        return secrets.randbits(64)
    return check_integer("a seed", seed, 0, 2**128) & LAST_DEAL


def independent_seeds(seed: Any, size: int) -> Array:
    """A seed for each of `size` games. Game 0 keeps `seed`, so it plays as a single game would.

    Gymnasium's `seed + i` would give runs seeded 0 and 1 nearly the same deals.
    """
    first = seed_or_random(seed)
    seeds = np.random.SeedSequence(first).generate_state(size, np.uint64)
    seeds[0] = first
    return seeds


def check_seeds(seed: Any, chosen: Array, size: int) -> tuple[Array, Array]:
    """Which of the chosen games get a seed, and their seeds.

    `seed` is None, one number for all games, or one number or None for each game.
    """
    if seed is None:
        return chosen[:0], np.empty(0, np.uint64)
    if not isinstance(seed, list | tuple | np.ndarray):
        return chosen, independent_seeds(seed, size)[chosen]
    if len(seed) != size:
        raise ValueError(f"a list of seeds must have {size} entries, not {len(seed)}")
    seeded = [i for i in chosen if seed[i] is not None]
    return np.array(seeded, np.int64), np.array(
        [seed_or_random(seed[i]) for i in seeded], np.uint64
    )


def check_actions(actions: Any, size: int) -> Array:
    """One integer a game, in a copy that nothing can change after it has been checked."""
    given = np.asarray(actions)
    if given.shape != (size,):
        raise ValueError(f"actions must have shape ({size},), not {given.shape}")
    if given.dtype.kind not in "iu" and size:
        raise TypeError(f"actions must be integers, not {given.dtype}")
    return given.astype(np.int64)


def check_shown(shown: Any, size: int) -> Array:
    """`[size, K]` cards, from one card or a row of them for each game."""
    given = np.asarray(shown)
    if given.shape[:1] != (size,) or given.ndim > 2:
        raise ValueError(f"shown must have shape ({size},) or ({size}, K), not {given.shape}")
    if given.dtype.kind not in "iu" and given.size:
        raise TypeError(f"shown must be card numbers, not {given.dtype}")
    cards = np.array(given if given.ndim == 2 else given[:, None], np.int64, order="C")
    if ((given < 0) | (given > NO_CARD)).any():
        raise ValueError("shown must hold cards from 0 to 51, or NO_CARD")
    if ((cards[:, :-1] == NO_CARD) & (cards[:, 1:] != NO_CARD)).any():
        raise ValueError("in shown, NO_CARD pads the end of a row, so no card can follow it")
    return cards


def check_size(games: int) -> None:
    if games > MAX_GAMES:
        raise ValueError(f"a simulator holds at most {MAX_GAMES:,} games, not {games:,}")


def check_rows(rows: Any, size: int) -> Array:
    """The indices that an index, a slice, a mask or a list of indices names, among `size` rows."""
    if isinstance(rows, slice):
        return np.arange(*rows.indices(size))
    given = np.array(rows)
    if given.dtype.kind == "b":
        if given.shape != (size,):
            raise IndexError(f"a mask of rows must have shape ({size},), not {given.shape}")
        return np.flatnonzero(given)
    if given.ndim > 1 or isinstance(rows, tuple):
        raise IndexError("rows must be an index, a slice, a mask or a flat list of indices")
    if given.dtype.kind not in "iu" and given.size:
        raise TypeError(f"rows must be integers, not {given.dtype}")
    check_size(given.size)
    given = given.reshape(-1)
    # numpy's `min` and `max` take longer than a whole copy of one game.
    ends = given.tolist() if len(given) < 3 else (int(given.min()), int(given.max()))
    for row in ends:
        if not -size <= row < size:
            raise IndexError(f"row {row} is out of range for a simulator of {size:,} games")
    return given.astype(np.intp, copy=False)
