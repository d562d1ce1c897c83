"""The one loop that plays games, and the checked calls through which an agent is asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solitaire_agents.players.agent import Agent, games_for
from solitaire_env import NO_ACTION, SolitaireEnv, State, load_game
from solitaire_env.authoring import Array
from solitaire_env.core.game import MAX_NO_ACTIONS
from solitaire_env.engine.batch import Batch, Outcome, View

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
