"""Games that can be copied, stepped and dealt again, for search."""

from collections.abc import Iterable, Mapping
from threading import Lock
from typing import Any

import numpy as np

from solitaire_env.core.cards import card_text
from solitaire_env.core.deals import streams_for
from solitaire_env.core.game import Game, Variant, load_game
from solitaire_env.engine import simulator_kernels
from solitaire_env.engine.afterstates import AfterstateRows, afterstates_of
from solitaire_env.engine.moves import masks_of
from solitaire_env.engine.observers import as_bytes, observer_of
from solitaire_env.engine.reading import observation_in, positions_from
from solitaire_env.engine.settings import (
    MAX_GAMES,
    REWARDS,
    Settings,
    check_actions,
    check_rows,
    check_shown,
    seed_or_random,
)
from solitaire_env.kernels import Array
from solitaire_env.kernels.threads import MAX_THREADS, in_parts
from solitaire_env.solver.solving import BUDGET, solve_positions
from solitaire_env.states.starts import laid_out, one_a_game, states_among
from solitaire_env.states.state import State
from solitaire_env.text.tables import says_lost
from solitaire_env.utils.errors import IllegalMoveError, check_integer
from solitaire_env.utils.migrations import PICKLE_VERSION, restored, take_version

_KEYWORDS = ("obs", "reward", "skip_forced")
_RESAMPLING, _ROLLING = 1, 2  # so that one seed can be given to both


class Simulator:
    """Up to 2,097,152 games with their hidden cards. Each method is one compiled call for all.

    It plays exactly as the environment does, but deals no new game when one ends. `sim[rows]`
    copies games and `sim[rows] = other` replaces them, where `rows` is an index, a slice, a mask
    or an array of indices. An agent that must not see hidden cards uses `from_observations`.

    Args:
        game: A short name or an id.
        deals: Deal numbers. Give exactly one of `deals`, `decks` and `states`.
        decks: Decks, each as 52 card numbers or their text.
        states: `State`s, whose rules hold unless `keywords` name them.
        threads: How many threads share each call. It changes no result.
        **keywords: The game's own, and `reward`, `skip_forced` and `obs` as in `gym.make`.

    Examples:
        >>> sim = Simulator("pyramid", deals=[17])[[0] * 1000]
        >>> sim.resample(seed=0)
        >>> rewards = sim.rollout(seed=0)
        >>> bool(sim.done.all()), len(rewards)
        (True, 1000)
    """

    game: Game
    settings: Settings
    threads: int
    _rows: Array
    _bytes: Array  # the same memory without its fields, which numpy copies six times as fast
    _lock: Lock

    def __init__(
        self,
        game: str,
        *,
        deals: Iterable[int] | None = None,
        decks: Iterable[Any] | None = None,
        states: Iterable[State] | None = None,
        threads: int = 1,
        **keywords: Any,
    ) -> None:
        sources = {"deals": deals, "decks": decks, "states": states}
        given = [(name, values) for name, values in sources.items() if values is not None]
        if len(given) != 1:
            raise ValueError("give exactly one of deals, decks and states")
        rules = load_game(game)
        items = one_a_game(*given[0], limit=MAX_GAMES)
        if len(items) and isinstance(first := items[0], State):
            first.require(rules)
            keywords = {**first.variant, **{k: v for k, v in keywords.items() if v is not None}}
        settings = Settings.checked(rules, keywords, _KEYWORDS)
        among = states_among(items, rules, **settings.variant)
        self._hold(rules, settings, threads, laid_out(rules, settings.variant.number, items, among))
        self._rows["mask"][[i for i, state in among.items() if state.forfeited]] = 0

    @classmethod
    def from_observations(
        cls, game: str, cards: Any, seed: int | None = None, *, threads: int = 1, **keywords: Any
    ) -> "Simulator":
        """Games that look like these observations, with their hidden cards dealt at random.

        Args:
            game: A short name or an id.
            cards: Rows of `obs="cards"`.
            seed: For the hidden cards. None deals them differently each time.
            threads: As in the constructor.
            **keywords: As in the constructor. Observations do not tell the game's own.

        Raises:
            ValueError: A row does not hold each card once, or its counts disagree.

        Examples:
            >>> cards = Simulator("pyramid", deals=[17]).observe("cards")
            >>> guess = Simulator.from_observations("pyramid", cards, seed=0)
            >>> np.array_equal(guess.observe("cards"), cards)
            True
        """
        rules = load_game(game)
        threads = check_integer("threads", threads, 1, MAX_THREADS)
        settings = Settings.checked(rules, keywords, _KEYWORDS)
        sim = cls.__new__(cls)
        sim._hold(
            rules, settings, threads, positions_from(rules, settings.variant.number, cards, threads)
        )
        sim.resample(seed)
        return sim

    @classmethod
    def _of_positions(cls, game: Game, variant: Variant, positions: Array) -> "Simulator":
        """Games in positions that the package's own code made, and so need no check."""
        sim = cls.__new__(cls)
        sim._hold(game, Settings(next(iter(game.encodings)), variant), 1, positions)
        return sim

    @classmethod
    def from_text(
        cls, game: str, text: str, seed: int | None = None, **keywords: Any
    ) -> "Simulator":
        """One game from its table as `print(state)` shows it, with hidden cards dealt at random.

        Args:
            game: A short name or an id.
            text: The table, which a person may have edited.
            seed: For the hidden cards. None deals them differently each time.
            **keywords: As in the constructor. A table does not tell the game's own.

        Raises:
            ValueError: It names the card, the column or the line that is wrong.

        Examples:
            >>> state = State.new("golf", deal=3)
            >>> sim = Simulator.from_text("golf", str(state).lower(), seed=0)
            >>> np.flatnonzero(sim.masks()[0]).tolist() == state.legal
            True
        """
        rules = load_game(game)
        variant, _ = rules.split_keywords(keywords)
        sim = cls.from_observations(game, observation_in(text, rules, variant), seed, **keywords)
        if says_lost(text):  # a game that was given up still has moves on its table
            sim._rows["mask"] = 0
        return sim

    @classmethod
    def _of_episodes(
        cls, game: Game, settings: Settings, threads: int, episodes: Array
    ) -> "Simulator":
        sim = cls.__new__(cls)
        sim._hold(game, settings, threads, np.array(episodes["position"], game.position))
        sim._rows["mask"][episodes["forfeited"]] = 0
        return sim

    def _hold(self, game: Game, settings: Settings, threads: int, positions: Array) -> None:
        self.game = game
        self.settings = settings
        self.threads = check_integer("threads", threads, 1, MAX_THREADS)
        self._keep(np.zeros(len(positions), simulator_kernels.row_type(game)))
        simulator_kernels.playing(game).take_in(self._rows, positions)

    def _keep(self, rows: Array) -> None:
        self._rows = rows
        self._bytes = rows.view(f"V{rows.itemsize}")
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        name = ", ".join(filter(None, [self.game.name, str(self.settings.variant)]))
        return f"<Simulator of {name}: {len(self):,} games, {self.done.sum():,} done>"

    def __getitem__(self, rows: Any) -> "Simulator":
        with self._lock:
            if isinstance(rows, slice):
                copied = self._bytes[rows].copy()
            else:
                copied = self._bytes.take(check_rows(rows, len(self._rows)))
        copy = object.__new__(type(self))
        copy.game = self.game
        copy.settings = self.settings
        copy.threads = self.threads
        copy._rows = np.ndarray(len(copied), self._rows.dtype, copied)
        copy._bytes = copied
        copy._lock = Lock()
        return copy

    def __setitem__(self, rows: Any, other: "Simulator") -> None:
        if not isinstance(other, Simulator):
            raise TypeError(f"rows can be set only to a Simulator, not a {type(other).__name__}")
        if other.game is not self.game:
            raise ValueError(f"that simulator plays {other.game.name!r}, not {self.game.name!r}")
        if other.settings.variant.number != self.settings.variant.number:
            theirs = dict(other.settings.variant)
            ours = dict(self.settings.variant)
            raise ValueError(f"that simulator plays with {theirs}, not {ours}")
        indices = check_rows(rows, len(self))
        if len(other) not in (1, len(indices)):
            raise ValueError(f"{len(indices):,} rows cannot be set to {len(other):,} games")
        source = other[:]._bytes
        with self._lock:
            self._bytes.put(indices, source)

    def __getstate__(self) -> dict[str, Any]:
        head = {"game": self.game, "settings": self.settings, "threads": self.threads}
        return {**head, "_rows": self[:]._rows, "version": PICKLE_VERSION}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state)
        take_version(vars(self))
        self._keep(restored(self._rows, simulator_kernels.row_type(self.game)))

    @property
    def done(self) -> Array:
        """`[B]` bools: whether each game is over."""
        done: Array = self._rows["mask"] == 0
        return done

    @property
    def won(self) -> Array:
        """`[B]` bools: whether each game is over and won."""
        return self._rows["won"].copy()

    @property
    def scores(self) -> Array:
        """`[B]`: each game's score so far."""
        return self._rows["score"].copy()

    @property
    def moves(self) -> Array:
        """`[B]`: how many moves each game has made in simulators, forced ones included."""
        return self._rows["moves"].astype(np.int64)

    @property
    def positions(self) -> Array:
        """`[B]` records of `game.position`: a copy of the positions, for a kernel of your own."""
        # As bytes, since numpy copies records field by field. A row starts with its position.
        rows = self._rows.view(np.uint8).reshape(len(self._rows), self._rows.itemsize)
        with self._lock:
            copied = rows[:, : self.game.position.itemsize].copy()
        return np.ndarray(len(copied), self.game.position, copied)

    def masks(self) -> Array:
        """`[B, num_actions]` bools: which actions are legal. A finished game has none."""
        return masks_of(self._rows["mask"], self.game.actions)

    def hidden_cards(self) -> Array:
        """`[B, 52]` bools: the hidden cards, each of which is equally likely to be shown next."""
        sets = np.empty(len(self), np.int64)
        with self._lock:
            self._run(simulator_kernels.hidden_lister(self.game), sets)
        return masks_of(sets, 52)

    def step(self, actions: Any, shown: Any = None) -> Array:
        """Take one action in each game, in place. Finished games ignore theirs.

        Args:
            actions: `[B]`.
            shown: `[B]` or `[B, K]`: the cards that the actions are to show, in order, padded with
                `NO_CARD`. Each changes places with the card that would have come. Those that are
                not needed are ignored, and any further ones come as they lie.

        Returns:
            The rewards, `[B]`.

        Raises:
            IllegalMoveError: An action is illegal. No game has changed.
            ValueError: A card that is to be shown is not hidden. No game has changed.

        Examples:
            >>> sim = Simulator("golf", deals=[3])
            >>> card = sim.hidden_cards()[0].argmax()
            >>> rewards = sim.step([7], shown=[card])
            >>> bool(sim.hidden_cards()[0, card])
            False
        """
        size = len(self._rows)
        settings = self.settings
        own = check_actions(actions, size)
        rewards = np.empty(size)
        skip = settings.skip_forced
        reward = REWARDS.index(settings.reward)
        with self._lock:
            if (i := simulator_kernels.first_illegal(self._rows, own)) >= 0:
                name = f"the action of game {i}"
                last = self.game.actions - 1
                action = check_integer(name, np.asarray(actions)[i], 0, last)
                why = self.game.notation.refusal(self._rows["position"][i].copy(), action)
                raise IllegalMoveError(f"action {action} is illegal in game {i}: {why}")
            if shown is not None:
                self._bring_forward(own, check_shown(shown, size))
            self._run(simulator_kernels.playing(self.game).step, own, skip, reward, rewards)
        return rewards

    def _bring_forward(self, actions: Array, shown: Array) -> None:
        """Lay the hidden cards so that these actions show those cards."""
        arrange = simulator_kernels.arranger(self.game)
        arranged = self._bytes.copy()
        rows = np.ndarray(len(arranged), self._rows.dtype, arranged)
        spare = np.empty(1, rows.dtype)
        row, card = arrange(rows, actions, self.settings.skip_forced, shown, spare)
        if row >= 0:
            raise ValueError(f"{card_text(card)} cannot be shown in game {row}: it is not hidden")
        self._bytes[:] = arranged

    def observe(self, obs: str | None = None) -> Array:
        """`[B, size]`: what the environment would show, in any encoding of the game."""
        obs = self.settings.obs if obs is None else obs
        observer = observer_of(self.game, obs)
        encoding = self.game.encodings[obs]
        out = np.empty((len(self._rows), encoding.size), encoding.dtype)
        with self._lock:
            self._run(simulator_kernels.observe, observer, as_bytes(out))
        return out

    def resample(self, seed: int | None = None) -> None:
        """Deal each game's hidden cards again, uniformly among what the player cannot tell apart.

        The result depends on the seed, the row and what the player sees, and on nothing else.
        """
        resample = simulator_kernels.resampler(self.game, "dealing hidden cards again")
        streams = streams_for(seed_or_random(seed), _RESAMPLING, len(self))
        with self._lock:
            self._run(resample, streams)

    def rollout(self, seed: int | None = None) -> Array:
        """Play every game to its end with uniformly random legal actions, in place.

        Returns:
            `[B]`, the sum of each game's rewards on the way.
        """
        streams = streams_for(seed_or_random(seed), _ROLLING, len(self))
        reward = REWARDS.index(self.settings.reward)
        rewards = np.empty(len(self))
        with self._lock:
            self._run(simulator_kernels.playing(self.game).rollout, streams, reward, rewards)
        return rewards

    def afterstates(self, obs: str = "facts") -> AfterstateRows:
        """The position after each legal action of each game, stopped before any hidden card.

        With `skip_forced`, it goes on through forced moves until a hidden card is due.

        Args:
            obs: "facts", "cards" or "tokens". In `tokens`, a card that is about to be shown lies
                unseen on top of its pile, and no action is legal.

        Examples:
            >>> after = Simulator("pyramid", deals=[17]).afterstates("cards")
            >>> int(after.actions[-1]), bool(after.reveals[-1])  # a discard turns a card
            (21, True)
        """
        skip_forced = self.settings.skip_forced
        with self._lock:
            return afterstates_of(self.game, self._rows, obs, skip_forced, self.threads)

    def solve(self, budget: int = BUDGET) -> list[str]:
        """The solver's verdict on each game as it lies: "winnable", "unwinnable" or "unknown".

        Args:
            budget: The most positions to search for each game.
        """
        now = self[:]
        verdicts = np.where(now.won, "winnable", "unwinnable").astype(object)
        running = ~now.done
        verdicts[running] = solve_positions(self.game, now.positions[running], budget, self.threads)
        return list(verdicts)

    def _run(self, kernel: Any, *args: Any) -> None:
        size = len(self._rows)
        if self.threads == 1:  # spares a tree search the cost of a call
            kernel(0, size, self._rows, *args)
        else:
            in_parts(kernel, size, min(self.threads, size), self._rows, *args)
