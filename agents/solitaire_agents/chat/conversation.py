"""One game's conversation with a language model, in the prompts of `TextEnv`."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from solitaire_env.core.game import NO_ACTION, Game, Variant
from solitaire_env.kernels import Record
from solitaire_env.text.prompts import introduction, question
from solitaire_env.text.replies import MAX_REPLY_CHARACTERS, ONLY_REASONING, move_in

Messages = list[dict[str, str]]  # each has a role and a content
ReplyFunction = Callable[[Messages], str | None]


class Reply(str):
    """A model's reply, with what its server said of it. None is a count that was not given."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cut_off = False  # by the limit on tokens
    finish_reason: str | None = None
    has_reasoning = False  # that the server kept apart from this text
    error_if_refused: Exception | None = None  # for a reply that the server may have broken off


@dataclass(frozen=True)
class Turn:
    """A prompt and what came of it."""

    prompt: str
    reply: str
    action: int
    refusal: str
    cut_off: bool
    prompt_tokens: int | None
    completion_tokens: int | None
    seconds: float
    finish_reason: str | None = None  # version 1 of transcripts did not keep it


@dataclass(frozen=True)
class Transcript:
    """One finished game.

    Attributes:
        deal: Its number, or its deck as text.
        moves_before: The actions that led to its first position.
        won: Whether it was won.
        score: Its score at the end.
        turns: Each prompt, with its reply and the action that came of it.
    """

    deal: int | str
    moves_before: list[int]
    won: bool
    score: int
    turns: list[Turn]

    def tokens(self, kind: str) -> int | None:
        """The sum of "prompt_tokens" or "completion_tokens", or None if a reply did not say."""
        counts = [getattr(turn, kind) for turn in self.turns]
        return None if None in counts else sum(counts)


@dataclass
class Conversation:
    """Asks for one game's moves. The prompts are those of `TextEnv`."""

    game: Game
    variant: Variant
    reply: ReplyFunction
    legal_moves: bool
    history: bool
    history_turns: int | None
    turns: list[Turn] = field(default_factory=list)
    _table: str = ""  # that of the last turn

    def ask(self, position: Record, legal: list[int]) -> int:
        """The legal action that the model's reply means, or NO_ACTION if it is refused."""
        prompt = self._prompt(position, legal)
        started = time.perf_counter()
        reply = _checked(self.reply([*self._earlier(), {"role": "user", "content": prompt}]))
        seconds = time.perf_counter() - started
        action, refusal = self._read(reply, position, legal)
        if refusal and reply.error_if_refused:
            raise reply.error_if_refused
        turn = Turn(
            prompt=prompt,
            reply=reply[:MAX_REPLY_CHARACTERS],
            action=action,
            refusal=refusal,
            cut_off=reply.cut_off,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            seconds=seconds,
            finish_reason=reply.finish_reason,
        )
        self.turns.append(turn)
        return action

    def _prompt(self, position: Record, legal: list[int]) -> str:
        table = self.game.notation.show(position)
        refusal = self.turns[-1].refusal if self.turns and table == self._table else ""
        self._table = table
        prompt = question(self.game, position, legal if self.legal_moves else [], refusal)
        return prompt if self.history else f"{introduction(self.game, self.variant)}\n\n{prompt}"

    def _earlier(self) -> Messages:
        if not self.history:
            return []
        # A server that is short of room drops the oldest messages, but not the system's.
        messages = [{"role": "system", "content": introduction(self.game, self.variant)}]
        recent = self.turns[-self.history_turns :] if self.history_turns else self.turns
        for turn in recent:
            messages.append({"role": "user", "content": turn.prompt})
            # Some servers refuse a message with no content.
            messages.append({"role": "assistant", "content": turn.reply or "(no reply)"})
        return messages

    def _read(self, reply: Reply, position: Record, legal: list[int]) -> tuple[int, str]:
        if reply.cut_off:  # "slot 12" may have lost its last digit
            return NO_ACTION, "the reply was cut off at the limit on tokens, so be briefer"
        if reply.has_reasoning and not reply.strip():
            return NO_ACTION, ONLY_REASONING
        try:
            return move_in(reply, self.game.notation, position, legal), ""
        except ValueError as error:
            return NO_ACTION, str(error)


def _checked(reply: object) -> Reply:
    if not isinstance(reply, str | None):
        raise TypeError(f"`reply` must return text, not {type(reply).__name__}")
    return reply if isinstance(reply, Reply) else Reply(reply or "")
