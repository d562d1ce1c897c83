"""Episodes: dealing, stepping and observing in compiled code, written once for every game.

An episode is one record: a position, and what an environment keeps beside it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from solitaire_env.core.deals import STREAM, draw, draw_deal, shuffle
from solitaire_env.core.game import Game, Variant
from solitaire_env.engine.moves import legal_in, mover, random_action
from solitaire_env.engine.observers import observe_at
from solitaire_env.engine.settings import ON_ILLEGAL, REWARDS, Settings
from solitaire_env.kernels import Array, Record, brief_kernel, compiled, kernel
from solitaire_env.kernels.bits import copy, has, unpack
from solitaire_env.kernels.records import record_type
from solitaire_env.states.state import State

# What `restart` does with an episode: draws a start, takes the one with its index, or only looks.
DRAW, GIVEN, LOOK = range(3)

_LOSE = ON_ILLEGAL.index("lose")
_RAISE = ON_ILLEGAL.index("raise")


@cache
def episode_type(game: Game) -> np.dtype[Any]:
    return record_type(
        [
            ("position", game.position),
            ("mask", np.int64),
            ("choices", STREAM),  # for random actions
            ("reward", np.uint8),
            ("on_illegal", np.uint8),
            ("skip_forced", np.bool_),
            ("variant", np.uint8),
            ("max_steps", np.uint8),
            ("steps", np.uint8),
            ("moves", np.uint8),
            ("first_move", np.uint8),  # the moves of the state that the episode started from
            ("ended", np.bool_),
            ("forfeited", np.bool_),  # lost by an illegal move
            ("numbered", np.bool_),  # `deal` names the deck
            ("history", np.uint8, (game.longest,)),
            ("deck", np.int8, (52,)),
            ("deal", np.uint64),
            ("upcoming", np.uint64),  # a deal that was drawn ahead, or 0
            ("deals", STREAM),
        ]
    )


class Steps(NamedTuple):
    restart: Callable[..., None]
    first_fault: Callable[..., int]
    step: Callable[..., None]
    step_one: Callable[..., tuple[float, bool, bool, int, bool, bool]]


@brief_kernel
def sample_one(episodes: Array) -> int:
    return random_action(episodes[0].mask, episodes[0].choices)


@kernel
def sample(first: int, last: int, episodes: Array, actions: Array) -> None:
    for i in range(first, last):
        actions[i] = random_action(episodes[i].mask, episodes[i].choices)


@compiled
def draw_entry(entries: Array, stream: Record) -> int:
    point = np.int64(draw(stream) >> np.uint64(11)) * 2.0**-53 * len(entries)
    low = 0
    high = len(entries) - 1
    guess = min(int(point), high)  # which is right when all weights are equal
    if point < entries[guess].weight_so_far:
        high = guess
    if guess > 0 and point >= entries[guess - 1].weight_so_far:
        low = guess
    while low < high:
        middle = (low + high) // 2
        if point < entries[middle].weight_so_far:
            high = middle
        else:
            low = middle + 1
    return low


@compiled
def _record_move(episode: Record, action: int) -> None:
    episode.history[episode.moves] = action


@cache
def steps_for(game: Game) -> Steps:
    """The kernels of one game, for all its encodings. Each compiles when it is first called."""
    start = game.rules.start
    won = game.rules.won
    score = game.rules.score
    legal = legal_in(game)
    move = mover(game, _record_move)
    n_actions = game.actions
    longest = game.longest
    finished_mask = game.finished_mask

    @compiled
    def begin(episode: Record, entries: Array, tables: Array, index: int) -> None:
        """Start from an entry, or if `index` is -1 from a drawn one; with none, from a new deal."""
        row = -1
        if len(entries):
            entry = entries[draw_entry(entries, episode.deals) if index < 0 else index]
            episode.deal = entry.deal
            row = entry.table
        else:
            episode.deal = episode.upcoming if episode.upcoming else draw_deal(episode.deals)
        if row < 0:
            episode.numbered = True
            episode.moves = 0
            shuffle(episode.deck, episode.deal)
        else:
            episode.numbered = tables[row].numbered
            episode.moves = tables[row].moves
            copy(episode.deck, 0, tables[row].deck, 52)
            copy(episode.history, 0, tables[row].history, longest)
        if episode.moves:
            episode.position = tables[row].position
        else:
            variant: Any = np.int64(episode.variant)  # as other callers have it: compiled once
            start(episode.position, episode.deck, variant)
        episode.mask = legal(episode.position)
        episode.first_move = episode.moves
        episode.steps = episode.upcoming = 0
        episode.ended = episode.forfeited = False

    @compiled
    def advance(episode: Record, action: int) -> tuple[float, bool, bool, bool]:
        """Take an action in range. Returns reward, terminated, truncated and illegal."""
        illegal = not has(episode.mask, action)
        if illegal:
            if episode.on_illegal == _RAISE:
                return 0.0, False, False, True
            episode.forfeited = terminated = episode.on_illegal == _LOSE
            reward = -1.0 if terminated else -0.01
        else:
            reward = move(episode, action, episode.skip_forced, episode.reward)
            terminated = episode.mask == 0
        if terminated:
            episode.mask = finished_mask
        episode.steps += 1
        truncated = episode.steps >= episode.max_steps
        episode.ended = terminated or truncated
        return reward, terminated, truncated, illegal

    @compiled
    def show(episode: Record, observer: int, observation: Array, mask: Array) -> int:
        """Write the observation and the mask, and return the score."""
        unpack(mask, 0, episode.mask, n_actions)
        observe_at(observer, episode.position, observation)
        return score(episode.position)

    @brief_kernel
    def restart(
        episodes: Array,
        which: Array,
        how: int,
        entries: Array,
        tables: Array,
        observer: int,
        obs: Array,
        masks: Array,
        scores: Array,
    ) -> None:
        """Observe some games, after a start that is drawn or given, unless `how` is LOOK."""
        for i in which:
            if how != LOOK:
                begin(episodes[i], entries, tables, i % len(entries) if how == GIVEN else -1)
            scores[i] = show(episodes[i], observer, obs[i], masks[i])

    @kernel
    def first_fault(episodes: Array, actions: Array, strict: bool) -> int:
        """The first running game whose action is out of range, or illegal if strict; else -1."""
        for i in range(len(episodes)):
            fine = 0 <= actions[i] < n_actions and (not strict or has(episodes[i].mask, actions[i]))
            if not fine and not episodes[i].ended:
                return i
        return -1

    @kernel
    def step(
        first: int,
        last: int,
        episodes: Array,
        actions: Array,
        autoreset: bool,
        entries: Array,
        tables: Array,
        observer: int,
        obs: Array,
        masks: Array,
        scores: Array,
        rewards: Array,
        flags: Array,
    ) -> None:
        """Step the running games. Ended ones start again with `autoreset`, and else wait.

        `entries` and `tables` are a `Pool`, and `observer` is the address of an encoding's kernel.
        `flags` is `[4, B]`: terminated, truncated, won and illegal.
        """
        for i in range(np.uint64(first), np.uint64(last)):  # unsigned indices need no test
            episode = episodes[i]
            reward = 0.0
            terminated = False
            truncated = False
            illegal = False
            if not episode.ended:
                reward, terminated, truncated, illegal = advance(episode, actions[i])
            elif autoreset:
                begin(episode, entries, tables, -1)
            rewards[i] = reward
            flags[0, i] = terminated
            flags[1, i] = truncated
            flags[2, i] = won(episode.position)
            flags[3, i] = illegal
            scores[i] = show(episode, observer, obs[i], masks[i])

    @brief_kernel
    def step_one(
        episodes: Array, action: int, observer: int, obs: Array, mask: Array
    ) -> tuple[float, bool, bool, int, bool, bool]:
        """`step` for a batch of one, with scalars in place of arrays, which cost time to make.

        A lock would add a tenth to its time. It needs none, as `restart` keeps the GIL too.
        """
        episode = episodes[0]
        if episode.ended:
            raise ResetNeeded("the episode has ended: call reset() before the next step")
        reward, terminated, truncated, illegal = advance(episode, action)
        points = show(episode, observer, obs, mask)
        return reward, terminated, truncated, points, bool(won(episode.position)), illegal

    return Steps(restart, first_fault, step, step_one)


_CHOICES_SALT = np.uint64(0x5851F42D4C957F2D)  # so that a seed's two streams differ


def new_episodes(game: Game, size: int, settings: Settings, max_steps: int) -> Array:
    episodes = np.zeros(size, episode_type(game))
    episodes["reward"] = REWARDS.index(settings.reward)
    episodes["on_illegal"] = ON_ILLEGAL.index(settings.on_illegal)
    episodes["skip_forced"] = settings.skip_forced
    episodes["variant"] = settings.variant.number
    episodes["max_steps"] = max_steps
    return episodes


def seed(episodes: Array, chosen: Array, seeds: Array) -> None:
    episodes["deals"]["state"][chosen] = seeds
    episodes["choices"]["state"][chosen] = seeds ^ _CHOICES_SALT


def check_mask(mask: Any, size: int) -> Array:
    which = np.asarray(mask)
    if which.shape != (size,) or which.dtype != bool:
        raise ValueError(f"reset_mask must be {size} bools, one for each game")
    return which


def moves_of(episodes: Array) -> tuple[Array, Array]:
    """As `Batch.moves`: the counts `[B]`, and the moves `[B, longest]`."""
    first = episodes["first_move"].astype(np.int64)
    history = episodes["history"]
    counts = episodes["moves"] - first
    places = np.arange(history.shape[1])
    moves = np.take_along_axis(history, (first[:, None] + places) % len(places), axis=1)
    moves[places >= counts[:, None]] = 0
    return counts, moves


def state_of(game: Game, variant: Variant, episode: Record) -> State:
    return State(
        game.name,
        episode["deck"].tolist(),
        episode["history"][: episode["moves"]].tolist(),
        deal=int(episode["deal"]) if episode["numbered"] else None,
        steps=int(episode["steps"]),
        forfeited=bool(episode["forfeited"]),
        keywords=variant,
    )


def put_state(game: Game, episode: Record, state: State) -> None:
    """Have an episode go on from a checked state."""
    episode["position"] = state.position
    episode["deck"] = state.deck
    episode["deal"] = state.deal or 0
    episode["numbered"] = state.deal is not None
    episode["history"][: len(state.actions)] = state.actions
    episode["moves"] = len(state.actions)
    episode["steps"] = state.steps
    episode["first_move"] = 0
    episode["forfeited"] = state.forfeited
    episode["mask"] = sum(1 << action for action in state.legal) or game.finished_mask
    episode["ended"] = not state.legal or state.steps >= episode["max_steps"]
