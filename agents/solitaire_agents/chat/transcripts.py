"""Playing a ChatAgent through deals, with each finished game kept as a line of JSON.

Each game runs on its own. In one batch, none would end and be stored until nearly every request had
been made.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event, Lock
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.chat.agent import ChatAgent, side_by_side
from solitaire_agents.chat.conversation import Transcript, Turn
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.playing import AgentError
from solitaire_agents.utils.migrations import transcript_fields
from solitaire_agents.utils.workers import Progress
from solitaire_env import IllegalMoveError, State, deck_text
from solitaire_env.authoring import Array
from solitaire_env.engine.batch import Batch
from solitaire_env.states.starts import Items
from solitaire_env.utils.files import check_writable, locked

TRANSCRIPT_VERSION = 2

_LINE_START = b'{"version": '


def deal_of(start: State) -> int | str:
    return deck_text(start.deck) if start.deal is None else start.deal


class TranscriptFile:
    """The games of one model under one set of rules and prompts.

    Args:
        path: The file, which need not exist.
        setup: What every line must agree on, so that one report never mixes two experiments.
    """

    def __init__(self, path: Path, setup: dict[str, Any]) -> None:
        self.path = path
        self._setup = json.loads(json.dumps(setup))
        self._games = defaultdict[tuple[Any, ...], list[Transcript]](list)
        if path.exists():
            self._read()

    def take(self, start: State) -> Transcript | None:
        """A stored game from this start, if one is left. Each is given once."""
        games = self._games[(deal_of(start), *start.actions)]
        return games.pop(0) if games else None

    def add(self, transcript: Transcript) -> None:
        """Put a game at the end of the file, and on the disk."""
        line = json.dumps({"version": TRANSCRIPT_VERSION, **self._setup, **asdict(transcript)})
        with self.path.open("ab") as file:
            file.write(f"{line}\n".encode())
            file.flush()
            os.fsync(file.fileno())

    def _read(self) -> None:
        lines = self.path.read_bytes().splitlines(keepends=True)
        torn = lines.pop() if lines and _is_torn(lines[-1]) else b""
        for number, line in enumerate(lines, 1):
            if line.strip():
                self._hold(line, f"line {number} of {self.path}")
        with self.path.open("ab") as file:
            if torn:
                file.truncate(file.tell() - len(torn))
            elif lines and not lines[-1].endswith(b"\n"):
                file.write(b"\n")

    def _hold(self, line: bytes, where: str) -> None:
        try:
            stored = transcript_fields(json.loads(line))
            if stored["version"] not in (1, TRANSCRIPT_VERSION):
                raise _UnfitError(f"has version {stored['version']!r}: upgrade solitaire-env")
            for key, value in self._setup.items():
                if stored[key] != value:
                    raise _UnfitError(
                        f"was played with {key}={stored[key]!r}, and this run has {value!r}:"
                        " give it a file of its own"
                    )
            turns = [Turn(**turn) for turn in stored["turns"]]
            game = Transcript(
                stored["deal"], stored["moves_before"], stored["won"], stored["score"], turns
            )
            self._games[(game.deal, *game.moves_before)].append(game)
        except _UnfitError as error:
            raise ValueError(f"{where} {error}") from None
        except (KeyError, TypeError, ValueError, RecursionError):
            raise ValueError(f"{where} is not the transcript of a game") from None


class _UnfitError(Exception):
    """A sound transcript that is not for this run."""


def _is_torn(line: bytes) -> bool:
    """Whether this is a last line whose writing was stopped halfway."""
    is_begun = line.startswith(_LINE_START) or _LINE_START.startswith(line)
    return is_begun and not line.endswith((b"\n", b"\r")) and b"}]}" not in line[-8:]


PlayBatch = Callable[[Agent, Batch, Items], Array]  # gives a record for each item


class ChatGame(NamedTuple):
    transcript: Transcript
    record: Array  # of this one game, as `PlayBatch` gives it
    resumed: bool = False  # it came from the file


class _StoppedError(Exception):
    """The run ended while this game was being played."""


def check_transcript_files(agents: Iterable[Agent]) -> None:
    """Refuse a file from which an agent could be given the games of another."""
    paths = []
    for agent in agents:
        if not isinstance(agent, ChatAgent) or (path := agent.transcripts) is None:
            continue
        check_writable(path, overwrite=True)
        if path.resolve() in paths:
            raise ValueError(f"two agents have the transcripts {path}: give each a file of its own")
        if not agent.resume and path.exists() and path.stat().st_size:
            raise FileExistsError(
                f"{path} holds games already. If this very model played them, go on with --resume"
                " (resume=True); if not, name another file"
            )
        paths.append(path.resolve())


def plays_at_its_own_pace(agent: ChatAgent) -> bool:
    """Whether its games can run apart: not if a subclass has its own `choose` or `act`."""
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
    if agent.transcripts is None:
        return _play_deals(agent, deals, None, progress)
    path = agent.transcripts.resolve()
    with locked(path.with_name(f".{path.name}.lock"), f"another run is adding to {path}"):
        check_transcript_files([agent])  # another run may have ended since this one began
        file = TranscriptFile(agent.transcripts, _setup_of(agent, keywords))
        return _play_deals(agent, deals, file, progress)


def _play_deals(
    agent: ChatAgent, deals: list["_Deal"], file: TranscriptFile | None, progress: Progress
) -> list[ChatGame]:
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
        "history_turns": agent.history_turns,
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
                return ChatGame(stored, record, resumed=True)
        path = self.agent.transcripts
        raise ValueError(f"the game of deal {stored.deal} in {path} does not replay")

    def _record(self, move: Callable[[State], int]) -> Array:
        batch = Batch(self.agent.game, 1, self.keywords)
        return self.play_batch(_Mover(self.agent, batch, move), batch, self.items)


class _Mover(Agent):
    """An agent that reads the state from its batch, so that the game needs no `hidden.recall`."""

    def __init__(self, agent: ChatAgent, batch: Batch, move: Callable[[State], int]) -> None:
        super().__init__(agent.game.name, agent.obs)
        self.name = agent.name
        self._batch = batch
        self._move = move

    def choose(self, observations: Array, masks: Array) -> Array:
        return np.array([self._move(self._batch.get_state(0))])
