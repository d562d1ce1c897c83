"""Many games at once, behind checked arguments. Every kind of environment is an adapter on this."""

import warnings
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from copy import copy
from math import prod
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Space

from solitaire_env.core.game import MAX_STEPS, Game
from solitaire_env.engine import steps
from solitaire_env.engine.moves import masks_of
from solitaire_env.engine.observers import as_bytes, observer_of
from solitaire_env.engine.past_starts import record_starts
from solitaire_env.engine.pool import Pool, Starts, pool_of
from solitaire_env.engine.settings import (
    MAX_GAMES,
    SHARED,
    Settings,
    check_actions,
    check_seeds,
    seed_or_random,
)
from solitaire_env.engine.simulator import Simulator
from solitaire_env.kernels import Array
from solitaire_env.kernels.records import copy_records
from solitaire_env.kernels.threads import MAX_THREADS, in_parts
from solitaire_env.states.starts import Items, check_starts
from solitaire_env.states.state import State, check_state
from solitaire_env.utils.errors import IllegalMoveError, check_integer
from solitaire_env.utils.migrations import PICKLE_VERSION, batch_fields, restored

_LARGE = 4_000_000  # bytes


class Buffers:
    """Fresh arrays on used memory.

    The system clears each page of a large new array, which costs as much as a step. So the memory
    of an observation is taken back once its last view is gone.
    """

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        self._large = prod(shape) * self.dtype.itemsize >= _LARGE
        self._unused: deque[Array] = deque(maxlen=1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, (self.shape, self.dtype)

    def empty(self) -> Array:
        """As `np.empty`: nothing else refers to the array's memory."""
        if not self._large:
            return np.empty(self.shape, self.dtype)
        memory = self._unused.pop() if self._unused else np.empty(self.shape, self.dtype)
        # Through a memoryview, so that all views of this array keep it alive, not `memory` alone.
        array = np.asarray(memory.data)
        weakref.finalize(array.base, self._unused.append, memory)
        return array


MASK_REMEDIES = (
    'Choose among the actions of info["action_mask"]. With Stable-Baselines3, train MaskablePPO,'
    " and use sb3-contrib's evaluate_policy and MaskableEvalCallback, or solitaire_agents.evaluate."
)


class View(NamedTuple):
    """What the players see: `obs` `[B, size]`, `masks` `[B, num_actions]` and `scores` `[B]`."""

    obs: Array
    masks: Array
    scores: Array


class Outcome(NamedTuple):
    """What a step led to: the next `View`, and five arrays of shape `[B]`."""

    view: View
    rewards: Array
    terminated: Array
    truncated: Array
    won: Array
    illegal: Array


def info_of(mask: Array, score: int, won: bool, illegal: bool) -> dict[str, Any]:
    """One game's `info`."""
    return {"action_mask": mask, "score": score, "is_success": won, "illegal_move": illegal}


class Batch:
    """Episodes of many games, on which to build an adapter for another library.

    Every array that it returns is fresh, and a call that raises has changed nothing. Threads that
    call it at once take turns.

    Args:
        game: The game, from `load_game`.
        size: The number of games, at most 2,097,152.
        keywords: Those of `gym.make`, but for `render_mode`.
        threads: How many threads share a step.
        max_steps: The steps after which an episode is cut off, if fewer than 200.

    Examples:
        >>> batch = Batch(load_game("pyramid"), 2, {"obs": "cards"})
        >>> view = batch.reset(request=[17, 18])
        >>> outcome = batch.step([21, 21], autoreset=False)
        >>> batch.moves()[0].tolist()
        [1, 1]
    """

    def __init__(
        self,
        game: Game,
        size: int,
        keywords: Mapping[str, Any],
        *,
        threads: int = 1,
        max_steps: int = MAX_STEPS,
    ) -> None:
        self.game = game
        self.size = check_integer("num_envs", size, 1, MAX_GAMES)
        self.threads = min(check_integer("threads", threads, 1, MAX_THREADS), self.size)
        self.settings = Settings.checked(game, keywords, (*SHARED, "starts"))
        self.started = False
        self.observer = 0  # until a game starts, so that making an environment compiles nothing
        limit = min(check_integer("max_episode_steps", max_steps, 1, 2**63), MAX_STEPS)
        self.episodes = steps.new_episodes(game, self.size, self.settings, limit)
        self._starts = Starts(game, self.settings)
        self._equip()
        self.set_starts(keywords.get("starts"))
        self.seed(seed_or_random(None))

    def _equip(self) -> None:
        """Set all that a pickle leaves out, and that a copy must not share."""
        self.encoding = self.game.encodings[self.settings.obs]
        self.kernels = steps.steps_for(self.game)
        self._lock = RLock()
        self._observations = Buffers((self.size, self.encoding.size), self.encoding.dtype)
        self._everyone = np.arange(self.size)
        self._warned = False

    def _find_observer(self) -> None:
        self.observer = self.observer or observer_of(self.game, self.settings.obs)

    def __getstate__(self) -> dict[str, Any]:
        kept = ("game", "size", "threads", "settings", "started", "_starts")
        with self._lock:
            state = {name: getattr(self, name) for name in kept}
            return {**state, "episodes": self.episodes.copy(), "version": PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(batch_fields(state))
        self.episodes = restored(self.episodes, steps.episode_type(self.game))
        self._equip()
        self.observer = 0
        if self.started:
            self._find_observer()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Batch":
        twin = object.__new__(type(self))
        with self._lock:
            vars(twin).update(vars(self))
            twin.episodes = copy_records(self.episodes)
            twin._starts = copy(self._starts)
        twin._equip()
        return twin

    def observation_space(self) -> Box:
        """One game's space. Its attribute `solitaire` names the game, the keywords and the starts.

        Stable-Baselines3 stores the space with a model, so its file says what it was trained on.
        """
        space = self.encoding.space()
        vars(space)["solitaire"] = {"game": self.game.name, "keywords": self.keywords}
        record_starts(space, self._starts.unweighted)
        return space

    @property
    def keywords(self) -> dict[str, Any]:
        """Those that decide what a player is shown, and what its actions do."""
        settings = self.settings
        return {
            "obs": str(settings.obs),
            "skip_forced": bool(settings.skip_forced),
            "on_illegal": str(settings.on_illegal),
            **settings.variant,
        }

    @property
    def starts(self) -> Items:
        """A copy of the pool of starts, checked as by `check_items`. Empty if there is none."""
        return copy(self._starts.items)

    def seed(self, seed: Any) -> None:
        """Seed the streams of deals and of random actions, as `reset` does."""
        with self._lock:
            steps.seed(self.episodes, *check_seeds(seed, self._everyone, self.size))

    def set_starts(self, starts: Any, weights: Any = None, space: Space[Any] | None = None) -> None:
        """Draw every later episode from these deals, decks and states; from all deals if None.

        `space` is one that `observation_space` returned. It then records these starts too.
        """
        with self._lock:
            before = self._starts.unweighted
            self._starts.set_starts(starts, weights)
            if space is not None and self._starts.unweighted is not before:
                record_starts(space, self._starts.unweighted)

    def reset(self, seed: Any = None, request: Any = None, which: Array | None = None) -> View:
        """Start new episodes.

        Args:
            seed: None, one number from which each game gets a stream of its own, or one number or
                None for each game.
            request: Deal numbers, decks or states to start from: one for all, or one a game.
            which: A mask of the games to reset, if not all.
        """
        chosen = self._everyone
        if which is not None:
            self.require_started("a reset of only some games")
            chosen = np.flatnonzero(steps.check_mask(which, self.size))
        given = None if request is None else self._laid_out(request)
        with self._lock:
            self._prepare(seed, chosen, chosen if given is None else chosen[:0])
            view = self._blank() if which is None else self.look()
            self._restart(chosen, view, given)
            self.started = True
        return view

    def reset_each(self, seeds: Any, requests: Sequence[Any]) -> View:
        """`reset`, with a seed and a request of one start for each game. Any may be None."""
        if len(requests) != self.size:
            raise ValueError(f"there must be {self.size} requests, not {len(requests)}")
        given = {i: self._laid_out(one) for i, one in enumerate(requests) if one is not None}
        drawn = np.flatnonzero([one is None for one in requests])
        view = self._blank()
        with self._lock:
            self._prepare(seeds, self._everyone, drawn)
            self._restart(drawn, view)
            for i, pool in given.items():
                self._restart(np.array([i]), view, pool)
            self.started = True
        return view

    def step(self, actions: Any, *, autoreset: bool) -> Outcome:
        """Take `[B]` actions. An ended game ignores its own, and `autoreset` restarts it."""
        outcome = self._step(actions, autoreset)
        if not self._warned and np.count_nonzero(outcome.truncated):
            self.warn_of_illegal_moves()
        return outcome

    def warn_of_illegal_moves(self) -> None:
        """Warn, once, if an episode was cut off after more steps than any game has moves."""
        if not self._warned and self.episodes["steps"].max() > self.game.longest:
            self._warned = True
            warnings.warn(
                f"illegal moves used up an episode's steps, so it was cut off. {MASK_REMEDIES}",
                stacklevel=1,
            )

    def _step(self, actions: Any, autoreset: bool) -> Outcome:
        self.require_started("step")
        size = self.size
        episodes = self.episodes
        own = check_actions(actions, self.size)
        view = self._blank()
        rewards = np.empty(size)
        flags = np.empty((4, size), bool)
        with self._lock:
            i = self.kernels.first_fault(episodes, own, self.settings.on_illegal == "raise")
            if i >= 0:
                name = f"the action of game {i}"
                last = self.game.actions - 1
                raise self.illegal_move(i, check_integer(name, np.asarray(actions)[i], 0, last))
            if autoreset and self.settings.winnable_only:
                self._prepare(None, self._everyone, np.flatnonzero(episodes["ended"]))
            given = (episodes, own, autoreset, *self._starts.pool, self.observer)
            out = (as_bytes(view.obs), view.masks, view.scores, rewards, flags)
            in_parts(self.kernels.step, size, self.threads, *given, *out)
        return Outcome(view, rewards, flags[0], flags[1], flags[2], flags[3])

    def step_only(self, which: Array, actions: Any) -> Outcome:
        """`step` without autoreset for a mask of the games. The others stay as they are."""
        with self._lock:
            ended = self.episodes["ended"]
            waiting = ~steps.check_mask(which, self.size) & ~ended
            ended[waiting] = True
            try:
                return self._step(actions, autoreset=False)
            finally:
                ended[waiting] = False

    def step_and_restart(self, actions: Any) -> tuple[Outcome, Array, View]:
        """Step, and restart at once. Also returns which games ended, and their last view."""
        with self._lock:
            # A game has ended already only if Ctrl-C stopped the search for its next deal.
            outcome = self.step(actions, autoreset=True)
            ended = np.flatnonzero(outcome.terminated | outcome.truncated)
            last = View(*(array[ended] for array in outcome.view))
            if self.settings.winnable_only:
                self._prepare(None, self._everyone, ended)
            self._restart(ended, outcome.view)
        return outcome, ended, last

    def look(self) -> View:
        """What the players see now."""
        self.require_started("looking at a game")
        return self._look(self.observer, self._blank())

    def observe(self, obs: str) -> Array:
        """`[B, size]`: the games in play, in any encoding."""
        self.require_started("observe")
        observer = observer_of(self.game, obs)
        encoding = self.game.encodings[obs]
        out = np.empty((self.size, encoding.size), encoding.dtype)
        return self._look(observer, self._blank(out)).obs

    def simulator(self) -> Simulator:
        """A copy of the games in play, hidden cards and all."""
        self.require_started("simulator")
        with self._lock:
            return Simulator._of_episodes(self.game, self.settings, self.threads, self.episodes)

    def action_masks(self) -> Array:
        """`[B, num_actions]` bools: which actions are legal in each game."""
        self.require_started("action_masks")
        return masks_of(self.episodes["mask"], self.game.actions)

    def sample_actions(self) -> Array:
        """`[B]`: a uniformly random legal action for each game."""
        self.require_started("sample_actions")
        actions = np.empty(self.size, np.int64)
        with self._lock:
            in_parts(steps.sample, self.size, self.threads, self.episodes, actions)
        return actions

    def deals(self) -> list[int | None]:
        """The number of each deal in play; None for a deck that was given as cards."""
        pairs = zip(self.episodes["deal"].tolist(), self.episodes["numbered"], strict=True)
        return [deal if numbered else None for deal, numbered in pairs]

    def moves(self) -> tuple[Array, Array]:
        """Each episode's number of moves `[B]`, and the moves `[B, longest]`, padded with zeros.

        Forced moves count. The moves that led to a state from which it started do not.
        """
        with self._lock:
            return steps.moves_of(self.episodes)

    def get_state(self, index: int) -> State:
        """One game, with all the moves since it was dealt."""
        self.require_started("get_state")
        index = check_integer("a game's index", index, 0, self.size - 1)
        with self._lock:
            episode = copy_records(self.episodes[index : index + 1])[0]
        return steps.state_of(self.game, self.settings.variant, episode)

    def set_state(self, index: int, state: State) -> None:
        """Go on from a state in one game, with the steps that the state has counted."""
        if self.size > 1:
            self.require_started("set_state")
        state = check_state(state, self.game, **self.settings.variant)
        index = check_integer("a game's index", index, 0, self.size - 1)
        self._find_observer()
        with self._lock:
            # Through a copy, so that Ctrl-C cannot leave the episode half changed.
            episode = copy_records(self.episodes[index : index + 1])[0]
            steps.put_state(self.game, episode, state)
            self.episodes[index] = episode
            self.started = True

    def require_started(self, what: str) -> None:
        """Raise `ResetNeeded`, which names `what`, unless the games have been dealt."""
        if not self.started:
            raise ResetNeeded(f"call reset() before {what}")

    def illegal_move(self, index: int, action: int) -> IllegalMoveError:
        """The error that names the rule which an action breaks."""
        why = self.get_state(index).refusal(action)
        where = f" in game {index}" if self.size > 1 else ""
        return IllegalMoveError(f"action {action} is illegal{where}: {why}")

    def _laid_out(self, request: Any) -> Pool:
        items = check_starts(request, self.game, **self.settings.variant)
        if len(items) not in (1, self.size):
            raise ValueError(f"{self.size:,} games cannot start from {len(items):,} entries")
        return pool_of(self.game, items)

    def _prepare(self, seed: Any, chosen: Array, drawing: Array) -> None:
        """Seed the chosen games, and do the slow part of finding a start for those that draw."""
        seeds = None if seed is None else check_seeds(seed, chosen, self.size)
        self._find_observer()
        if seeds is not None or self.settings.winnable_only:
            self._starts.prepare(self.episodes, seeds, drawing, self.threads)

    def _restart(self, chosen: Array, view: View, given: Pool | None = None) -> None:
        how, pool = (steps.DRAW, self._starts.pool) if given is None else (steps.GIVEN, given)
        out = (as_bytes(view.obs), view.masks, view.scores)
        self.kernels.restart(self.episodes, chosen, how, *pool, self.observer, *out)

    def _look(self, observer: int, view: View) -> View:
        out = (as_bytes(view.obs), view.masks, view.scores)
        with self._lock:
            pool = self._starts.pool
            self.kernels.restart(self.episodes, self._everyone, steps.LOOK, *pool, observer, *out)
        return view

    def _blank(self, obs: Array | None = None) -> View:
        return View(
            self._observations.empty() if obs is None else obs,
            np.empty((self.size, self.game.actions), np.int8),
            np.empty(self.size, np.int64),
        )
