"""`ChatAgent`: a language model as an agent, with a conversation for each game."""

from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from solitaire_agents.chat.conversation import Conversation, ReplyFunction, Transcript
from solitaire_agents.players.agent import Agent
from solitaire_env import Simulator, load_game
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_integer

T = TypeVar("T")


def side_by_side(
    task: Callable[[int], T], rows: Sequence[int], limit: int
) -> Iterator[tuple[int, T]]:
    """Each row with its task's result, as they finish. The first error ends it.

    A limit of 1 uses this thread. ThreadPool's threads are daemons, unlike an executor's, so
    Ctrl-C need not wait for a slow server.
    """
    if min(limit, len(rows)) <= 1:
        yield from ((row, task(row)) for row in rows)
        return
    with ThreadPool(min(limit, len(rows))) as pool:
        yield from pool.imap_unordered(lambda row: (row, task(row)), rows)


PARALLEL = 8
MAX_PARALLEL = 256


class ChatAgent(Agent):
    """Puts each position into the prompts of `TextEnv`, and plays the move that the reply names.

    Each game is its own conversation. A refused reply is `NO_ACTION`, and the next prompt says
    why. An error that `reply` raises stops the run, and loses no game.

    Args:
        game: A short name or an id.
        reply: Takes messages, which are dicts of `role` and `content`, and returns the model's
            text. `ChatClient` is one for any OpenAI-compatible server.
        model: Its name in reports and transcripts, which tells their games from another model's.
            By default that of the `ChatClient`, or of the function.
        legal_moves: Whether each prompt lists them.
        history: Send the rules as a system message, and the game's earlier prompts and replies too.
            By default there is one message, with the rules, the last refusal and the table.
        history_turns: As `history`, with only so many of the last turns.
        parallel: The most games at a time. Above 1, `reply` is called from that many threads.
        transcripts: A file of JSON lines. `evaluate` adds each game to it as soon as it ends.
        resume: Take the games that the file holds, and play only the others. Without it, a file
            that holds any is refused, since the model may have changed under its name.
        on_game: `evaluate` calls it with the `Transcript` of each game that ends.
        **keywords: The game's own.

    Examples:
        >>> def last_listed(messages):
        ...     return "Move: " + messages[-1]["content"].splitlines()[-1]
        >>> evaluate(ChatAgent("golf", last_listed), "golf", 2).results[0].no_actions
        0
    """

    def __init__(
        self,
        game: str,
        reply: ReplyFunction,
        *,
        model: str | None = None,
        legal_moves: bool = True,
        history: bool = False,
        history_turns: int | None = None,
        parallel: int = PARALLEL,
        transcripts: str | Path | None = None,
        resume: bool = False,
        on_game: Callable[[Transcript], object] = lambda transcript: None,
        **keywords: Any,
    ) -> None:
        if not callable(reply):
            raise TypeError(f"reply must be a function of messages, not {type(reply).__name__}")
        played = load_game(game)
        obs = "cards" if "cards" in played.encodings else next(iter(played.encodings))
        super().__init__(game, obs, **played.chosen_among(keywords))
        self.reply = reply
        model = model or _model_of(reply)
        if transcripts is not None and model is None:
            raise ValueError("transcripts must say whose they are: name it, as in model='mine'")
        self.model = self.name = model or "chat"
        self.legal_moves = legal_moves
        if history_turns is not None:
            history_turns = check_integer("history_turns", history_turns, 1, 1000)
        self.history = history or history_turns is not None
        self.history_turns = history_turns
        if resume and transcripts is None:
            raise ValueError("there is nothing to resume without transcripts")
        self.resume = resume
        self.parallel = check_integer("parallel", parallel, 1, MAX_PARALLEL)
        self.transcripts = None if transcripts is None else Path(transcripts)
        self.on_game = on_game
        self.start(0)

    def conversation(self) -> Conversation:
        """The conversation of a new game, with no turns yet."""
        prompts = (self.legal_moves, self.history, self.history_turns)
        return Conversation(self.game, self.variant, self.reply, *prompts)

    def start(self, count: int) -> None:
        """Forget the conversations so far."""
        self._conversations: dict[int, Conversation] = {}

    def choose(self, observations: Array, masks: Array, games: Array) -> Array:  # type: ignore[override]
        """Ask the model about each game, side by side."""
        sim = Simulator.from_observations(self.game.name, observations, 0, **self.variant)
        positions = sim.positions
        talks = [self._conversations.setdefault(int(game), self.conversation()) for game in games]

        def ask(row: int) -> int:
            return talks[row].ask(positions[row], np.flatnonzero(masks[row]).tolist())

        actions: Array = masks.argmax(axis=1)  # for a finished game, whose action is ignored
        for row, action in side_by_side(ask, np.flatnonzero(~sim.done).tolist(), self.parallel):
            actions[row] = action
        return actions


def _model_of(reply: ReplyFunction) -> str | None:
    name = getattr(reply, "model", getattr(reply, "__name__", None))
    return name if isinstance(name, str) and name != "<lambda>" else None
