"""What an agent is, the baselines, and the one loop that plays games.

An agent is only ever shown its observations and masks.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.weights import fingerprint_of
from solitaire_env import NO_ACTION, SolitaireEnv, State, load_game
from solitaire_env.authoring import Array, Variant
from solitaire_env.engine.batch import Batch, Outcome, View
from solitaire_env.errors import check_integer
from solitaire_env.game import MAX_NO_ACTIONS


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
        """`assess`, for arrays that have been checked. By default, all is on its one choice."""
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
        return np.require(observations, encoding.dtype, ["C", "A", "W"]), masks


def check_adviser(agent: Agent) -> Agent:
    """Refuse an agent whose opinions are about another game than the one in play."""
    if agent.mismatch:
        raise ValueError(
            f"{agent.name} {agent.mismatch}, so it can play, but not judge or advise:"
            " name one that was trained for these rules"
        )
    return agent


def takes_games(method: Callable[..., Any]) -> bool:
    """Whether a function or a method has a parameter `games`."""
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


class Baseline(Agent):
    """Takes a random one of the legal actions that have the highest merit."""

    name = "greedy"

    def __init__(self, game: str, obs: str) -> None:
        super().__init__(game, obs, skip_forced=True)

    def merits(self, observations: Array, masks: Array) -> Array:
        """`[B, num_actions]`, in whole numbers."""
        return np.zeros(masks.shape, np.float32)

    def choose(self, observations: Array, masks: Array) -> Array:
        luck = self.rng.random(masks.shape, np.float32)
        return best_legal(luck + self.merits(observations, masks), masks)

    def weigh(self, observations: Array, masks: Array) -> Array:
        merits = np.where(masks, self.merits(observations, masks), -np.inf)
        best: Array = merits == merits.max(axis=1, keepdims=True)
        return np.asarray(best / best.sum(axis=1, keepdims=True))


class Random(Baseline):
    """Uniform over the legal actions."""

    name = "random"

    def __init__(self, game: str) -> None:
        honest = {obs: e for obs, e in load_game(game).encodings.items() if not e.sees_all_cards}
        cheapest = "cards" if "cards" in honest else min(honest, key=lambda obs: honest[obs].size)
        super().__init__(game, cheapest)

    def _checked(self, observations: Any, masks: Any) -> tuple[Array, Array]:
        """It does not look, so any encoding will do."""
        blank = np.zeros((len(masks), self.game.encodings[self.obs].size), np.uint8)
        return super()._checked(blank, masks)


class AlwaysPlay(Random):
    """Never passes up a card that fits, and picks among its plays at random."""

    name = "greedy"

    def merits(self, observations: Array, masks: Array) -> Array:
        merits = np.zeros(masks.shape, np.float32)
        merits[:, self.game.discard] = -1
        return merits


_ONLY_GAME = np.zeros(1, np.int64)


class AgentError(ValueError):
    """An agent raised an error, or gave something other than actions. The message names it."""


class Step(NamedTuple):
    """One step of a batch of `B` games."""

    asked: Array  # [B], the games that were still running
    masks: Array  # [B, num_actions], as they were before the step
    actions: Array  # [B], with NO_ACTION where the agent gave none or was not asked
    outcome: Outcome
    ended: Array  # [B], those that ended now: by the rules, cut off, or for want of an action


def play_steps(agent: Agent, batch: Batch, view: View) -> Iterator[Step]:
    """Ask the agent about all running games at once, and step them, until none is left.

    `view` is what the batch's `reset` returned.
    """
    running = np.ones(batch.size, bool)
    no_actions_in_a_row = np.zeros(batch.size, np.int64)
    start_games(agent, batch.size)
    while len(games := np.flatnonzero(running)):
        masks = view.masks.view(bool)
        actions = np.full(batch.size, NO_ACTION)
        actions[games] = ask(agent, view.obs[games], masks[games], games)
        acting = actions != NO_ACTION
        outcome = batch.step_only(acting, actions)
        no_actions_in_a_row = np.where(acting, 0, no_actions_in_a_row + 1)
        over = outcome.terminated | outcome.truncated | (no_actions_in_a_row == MAX_NO_ACTIONS)
        yield Step(running, masks, actions, outcome, running & over)
        running = running & ~over
        view = outcome.view


def playthrough(agent: Agent, state: State) -> Iterator[State]:
    """The state given, then the one after each of the agent's moves.

    An agent that keeps giving NO_ACTION loses, and the last state is then `forfeited`.
    """
    yield state
    if not state.legal:
        return
    # An agent with a memory must be asked on the same steps as in `evaluate`.
    skip_forced = agent.tracks_games and agent.keywords.get("skip_forced", False)
    keywords = {"obs": agent.obs, "skip_forced": skip_forced, "on_illegal": "raise"}
    batch = Batch(load_game(state.game), 1, {**keywords, **state.variant})
    for _ in play_steps(agent, batch, batch.reset(request=[state])):
        for action in batch.get_state(0).actions[len(state.actions) :]:
            state = state.after(action)
            yield state
    if state.legal:
        yield replace(state, forfeited=True)


def move_of(agent: Agent, state: State) -> int:
    """The action that the agent takes in this position alone, or NO_ACTION."""
    _start_at_a_position(agent)
    return ask_until_it_acts(agent, *_seen(agent, state))


def opinion_of(agent: Agent, state: State) -> dict[int, float]:
    """What the agent thinks of each legal action, in its `measure`, from the best to the worst."""
    _start_at_a_position(agent)
    observation, mask = _seen(agent, state)
    thoughts = agent.assess(observation[None], mask[None])[0]
    ranked = sorted(state.legal, key=lambda action: -thoughts[action])
    return {action: float(thoughts[action]) for action in ranked}


def _start_at_a_position(agent: Agent) -> None:
    if getattr(agent, "remembers", False):
        raise ValueError(f"{agent.name} remembers earlier steps, so it can only play whole games")
    start_games(agent, 1)


def _seen(agent: Agent, state: State) -> tuple[Array, Array]:
    env = SolitaireEnv(state.game, obs=agent.obs, **state.variant)
    observation, info = env.set_state(replace(state, steps=0))
    return observation, info["action_mask"]


@contextmanager
def blaming(agent: Agent) -> Iterator[None]:
    """Put the agent's name on whatever is raised."""
    try:
        yield
    except AgentError:
        raise
    except Exception as error:
        raise AgentError(f"{agent.name} raised {type(error).__name__}: {error}") from error


def start_games(agent: Agent, count: int) -> None:
    """Tell an agent that tracks its games that `count` new ones begin."""
    if agent.tracks_games:
        with blaming(agent):
            agent.start(count)


def ask(agent: Agent, observations: Array, masks: Array, games: Array) -> Array:
    """`[B]`: for each of the `[B]` games an action, legal or not, or NO_ACTION."""
    with blaming(agent), agent._asked_about(games):
        actions = np.asarray(agent.act(observations, masks, **games_for(agent.act, games)))
    if actions.shape != games.shape or actions.dtype.kind not in "iu":
        raise AgentError(
            f"{agent.name} must give one integer action for each of {len(games)} games,"
            f" not {actions.dtype} of shape {actions.shape}"
        )
    wrong = actions[(actions < NO_ACTION) | (actions >= agent.game.actions)]
    if len(wrong):
        raise AgentError(
            f"{agent.name} gave {wrong[0]}, and an action must be from 0 to"
            f" {agent.game.actions - 1}, or NO_ACTION"
        )
    return actions.astype(np.int64)


def ask_until_it_acts(agent: Agent, observation: Array, mask: Array) -> int:
    """The action in a batch of one game, or NO_ACTION once the agent has lost by giving none."""
    for _ in range(MAX_NO_ACTIONS):
        action = int(ask(agent, observation[None], mask[None], _ONLY_GAME)[0])
        if action != NO_ACTION:
            break
    return action
