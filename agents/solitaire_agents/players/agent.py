"""`Agent`, the base class of all that plays. It is only ever shown observations and masks."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from solitaire_agents.networks.weights import fingerprint_of
from solitaire_env import load_game
from solitaire_env.authoring import Array, Variant
from solitaire_env.utils.errors import check_integer


class Agent(ABC):
    """Chooses actions from observations and masks, and is given nothing else.

    A subclass writes `choose`, and `weigh` if it can say what it thinks of each action.

    Many games are played side by side, and those that have ended drop out. To keep a memory of
    each, give `choose` a parameter `games`: it gets each row's number in its batch, from 0 to
    `count - 1`, and `start(count)` is called before each batch. These are not deal numbers.

    Args:
        game: A short name or an id.
        obs: The encoding that it reads.
        **keywords: Those of the environment that it was made for.

    Attributes:
        chosen: The game's own keywords that it insists on. It takes the others from the agents
            beside it in `evaluate`.
        measure: What `assess` returns: "win chance", "probability", "worth" for a scaled score, or
            "rating" from a value network that was trained for other rules.

    Examples:
        >>> class FirstLegal(Agent):
        ...     def choose(self, observations, masks):
        ...         return masks.argmax(axis=1)
        >>> evaluate(FirstLegal("pyramid", "cards"), "pyramid", 100).results[0].illegal_moves
        0
    """

    name = "agent"
    measure = "probability"
    own_seed = 0  # the one that it was made with; `evaluate` adds it to its own
    fingerprint: str | None = None  # of the game that its network was trained on, if known
    _games: Array | None = None

    def __init__(self, game: str, obs: str, **keywords: Any) -> None:
        self.game = load_game(game)
        self.obs = obs
        self.keywords = keywords
        self.training: dict[str, Any] = {}  # how a stored agent was made
        self.chosen = {name: keywords[name] for name in self.game.keywords if name in keywords}
        self.seed(0)

    @property
    def variant(self) -> Variant:
        """The values of the game's own keywords that it plays under."""
        return self.game.variant(**self.chosen)

    @property
    def mismatch(self) -> str:
        """How the game that it plays differs from the one that it was trained on; empty if not."""
        trained = {key: self.keywords.get(key, value) for key, value in self.variant.items()}
        for key, value in self.variant.items():
            if trained[key] != value:
                return f"was trained with {key}={trained[key]}, not {key}={value}"
        if self.fingerprint and self.fingerprint != fingerprint_of(self.game, self.variant):
            return f"was trained on {self.game.title} before the game was changed"
        return ""

    def seed(self, seed: int) -> None:
        """Start its random choices afresh."""
        self.rng = np.random.default_rng(seed)

    def under(self, **keywords: Any) -> "Agent":
        """A copy that plays under these values of the game's own keywords."""
        agent = copy(self)
        agent.chosen = self.chosen | self.game.chosen_among(keywords)
        return agent

    @property
    def tracks_games(self) -> bool:
        """Whether it wants to be told which game each row is."""
        own_act = type(self).act is not Agent.act
        return takes_games(self.choose) or (own_act and takes_games(self.act))

    def start(self, count: int) -> None:  # noqa: B027 (only an agent with a memory needs it)
        """Get ready for `count` new games. It is called only if `choose` names `games`."""

    def act(self, observations: Any, masks: Any, games: Any = None) -> Array:
        """Actions `[B]`, with NO_ACTION where it has none.

        Args:
            observations: `[B, size]`, in the encoding `obs`.
            masks: `[B, num_actions]`, true for each legal action.
            games: `[B]`, each row's number in its batch. By default row `i` is game `i`.
        """
        observations, masks = self._checked(observations, masks)
        if not self.tracks_games:
            return self.choose(observations, masks)
        games = self._games_of(masks, games)
        with self._asked_about(games):
            return self.choose(observations, masks, **games_for(self.choose, games))

    def assess(self, observations: Any, masks: Any) -> Array:
        """What it thinks of each action, in the unit that `measure` names.

        Returns:
            `[B, num_actions]`: floats from 0 to 1, with NaN for each illegal action.
        """
        observations, masks = self._checked(observations, masks)
        return np.where(masks, self.weigh(observations, masks), np.nan)

    @abstractmethod
    def choose(self, observations: Array, masks: Array) -> Array:
        """`act`, for arrays that have been checked."""

    def weigh(self, observations: Array, masks: Array) -> Array:
        """`assess`, for arrays that have been checked. By default, its choice as a one-hot row."""
        games = games_for(self.choose, np.arange(len(masks)))
        actions = np.asarray(self.choose(observations, masks, **games))
        return np.asarray(actions[:, None] == np.arange(self.game.actions), float)

    @contextmanager
    def _asked_about(self, games: Array) -> Iterator[None]:
        """Keep the games at hand, since a subclass's method may call ours without them."""
        before = self._games
        self._games = games if self.tracks_games else None
        try:
            yield
        finally:
            self._games = before

    def _games_of(self, masks: Array, games: Any) -> Array:
        games = self._games if games is None else games
        return np.arange(len(masks)) if games is None else np.asarray(games)

    def _checked(self, observations: Any, masks: Any) -> tuple[Array, Array]:
        encoding = self.game.encodings[self.obs]
        observations = np.asarray(observations)
        masks = np.asarray(masks, bool)
        if masks.ndim != 2 or masks.shape[1] != self.game.actions:
            raise ValueError(f"masks must have shape (n, {self.game.actions}), not {masks.shape}")
        if observations.shape != (len(masks), encoding.size):
            raise ValueError(
                f"{self.name} reads obs={self.obs!r}, so observations must have shape"
                f" ({len(masks)}, {encoding.size}), not {observations.shape}"
            )
        if observations.dtype != encoding.dtype or not observations.flags.carray:
            observations = observations.astype(encoding.dtype, order="C")  # as kernels take them
        return observations, masks


def check_adviser(agent: Agent) -> Agent:
    """Refuse an agent whose opinions are about another game than the one in play."""
    if agent.mismatch:
        raise ValueError(
            f"{agent.name} {agent.mismatch}, so it can play, but not judge or advise:"
            " name one that was trained for these rules"
        )
    return agent


# Reading a signature takes as long as a small network does.
_TAKES_GAMES: WeakKeyDictionary[Callable[..., Any], bool] = WeakKeyDictionary()


def takes_games(method: Callable[..., Any]) -> bool:
    """Whether a function or a method has a parameter `games`."""
    function = getattr(method, "__func__", method)
    if not inspect.isfunction(function):
        return _names_games(method)
    if function not in _TAKES_GAMES:
        _TAKES_GAMES[function] = _names_games(method)
    return _TAKES_GAMES[function]


def _names_games(method: Callable[..., Any]) -> bool:
    with suppress(ValueError):  # some built-in functions have no signature
        return "games" in inspect.signature(method).parameters
    return False


def games_for(method: Callable[..., Any], games: Any) -> dict[str, Array]:
    """The keyword `games`, as a copy, if the method takes it."""
    return {"games": np.array(games)} if takes_games(method) else {}


def best_legal(scores: Array, masks: Array) -> Array:
    """`[B]`: the first legal action with the highest of `scores`, which is `[B, num_actions]`."""
    actions: Array = np.where(masks, scores, -np.inf).argmax(axis=1)
    return actions


def check_seed(seed: int) -> int:
    return check_integer("seed", seed, 0, 2**64 - 1)


def derived_seed(seed: int, *parts: int) -> int:
    """A seed of 63 bits that is unrelated to that of any other seed and parts."""
    return int(np.random.SeedSequence(seed, spawn_key=parts).generate_state(1, np.uint64)[0]) >> 1
