"""Playing a ChatAgent through deals, each game at its own pace.

Other agents play a whole batch in step. Then no game would end until nearly all were paid for.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.chat.threads import side_by_side
from solitaire_agents.chat.transcripts import Transcript, TranscriptFile, deal_of
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.playthrough import AgentError
from solitaire_agents.workers import Progress
from solitaire_env import IllegalMoveError, State
from solitaire_env.authoring import Array
from solitaire_env.engine.batch import Batch
from solitaire_env.records.starts import Items

PlayBatch = Callable[[Agent, Batch, Items], Array]  # gives a record for each item


class ChatGame(NamedTuple):
    transcript: Transcript
    record: Array  # of this one game, as `PlayBatch` gives it


class _StoppedError(Exception):
    """The run ended while this game was being played."""


def check_transcript_files(agents: Iterable[Agent]) -> None:
    """Two agents on one file could each be given the other's games."""
    paths = [a.transcripts.resolve() for a in agents if isinstance(a, ChatAgent) and a.transcripts]
    for path in paths:
        if paths.count(path) > 1:
            raise ValueError(f"two agents have the transcripts {path}: give each a file of its own")


def plays_at_its_own_pace(agent: ChatAgent) -> bool:
    """A subclass with its own `choose` or `act` must be asked through it, as other agents are."""
    is_plain = type(agent).choose is ChatAgent.choose and type(agent).act is ChatAgent.act
    if agent.transcripts and not is_plain:
        raise ValueError(f"{agent.name} has its own `choose` or `act`, so it keeps no transcripts")
    return is_plain


def play_chats(
    agent: ChatAgent,
    items: Items,
    keywords: dict[str, Any],
    play_batch: PlayBatch,
    progress: Progress,
) -> list[ChatGame]:
    """A game on each item: from the agent's transcripts if they hold one, or else a new one."""
    deals = [_Deal(agent, items[row : row + 1], keywords, play_batch) for row in range(len(items))]
    file = agent.transcripts and TranscriptFile(agent.transcripts, _setup_of(agent, keywords))
    games = {}
    for row, deal in enumerate(deals):
        if file and (stored := file.take(deal.start())):
            games[row] = deal.replay(stored)
    progress(len(games))

    stopped = Event()
    writing = Lock()

    def play(row: int) -> ChatGame | None:
        try:
            game = deals[row].play(stopped)
            with writing:
                if file:
                    file.add(game.transcript)
                agent.on_game(game.transcript)
        except _StoppedError:
            return None
        except BaseException:
            stopped.set()  # before this thread takes the next game
            raise
        return game

    left = [row for row in range(len(deals)) if row not in games]
    try:
        for row, game in side_by_side(play, left, agent.parallel):
            if game:
                games[row] = game
                progress(1)
    finally:
        stopped.set()
    return [games[row] for row in range(len(deals))]


def _setup_of(agent: ChatAgent, keywords: dict[str, Any]) -> dict[str, Any]:
    return {
        "model": agent.model,
        "request": getattr(agent.reply, "request", {}),
        "game": agent.game.name,
        "rules": dict(agent.variant),
        "skip_forced": bool(keywords.get("skip_forced")),
        "legal_moves": agent.legal_moves,
        "history": agent.history,
    }


@dataclass(frozen=True)
class _Deal:
    """One item, which is played as a batch of one game."""

    agent: ChatAgent
    items: Items
    keywords: dict[str, Any]
    play_batch: PlayBatch

    def start(self) -> State:
        batch = Batch(self.agent.game, 1, self.keywords)
        batch.reset(request=self.items)
        return batch.get_state(0)

    def play(self, stopped: Event) -> ChatGame:
        conversation = self.agent.conversation()

        def ask(state: State) -> int:
            if stopped.is_set():
                raise _StoppedError
            return conversation.ask(state.position, state.legal)

        record = self._record(ask)
        start = self.start()
        won, score = record[["won", "score"]].item()
        moves_before = list(start.actions)
        transcript = Transcript(deal_of(start), moves_before, bool(won), score, conversation.turns)
        return ChatGame(transcript, record)

    def replay(self, stored: Transcript) -> ChatGame:
        actions = (turn.action for turn in stored.turns)
        with suppress(AgentError, IllegalMoveError):  # too few actions, or a wrong one
            record = self._record(lambda state: next(actions))
            ending = record[["won", "score", "illegal_moves"]].item()
            if ending == (stored.won, stored.score, 0) and not list(actions):
                return ChatGame(stored, record)
        path = self.agent.transcripts
        raise ValueError(f"the game of deal {stored.deal} in {path} does not replay")

    def _record(self, move: Callable[[State], int]) -> Array:
        batch = Batch(self.agent.game, 1, self.keywords)
        return self.play_batch(_Mover(self.agent, batch, move), batch, self.items)


class _Mover(Agent):
    """Takes the position from its batch, so that its game needs no `hidden.recall`."""

    def __init__(self, agent: ChatAgent, batch: Batch, move: Callable[[State], int]) -> None:
        super().__init__(agent.game.name, agent.obs)
        self.name = agent.name
        self._batch = batch
        self._move = move

    def choose(self, observations: Array, masks: Array) -> Array:
        return np.array([self._move(self._batch.get_state(0))])
