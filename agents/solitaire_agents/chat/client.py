"""`ChatClient`: replies from any server that speaks OpenAI's chat completions."""

import json
import os
import re
import time
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, urlsplit

from solitaire_agents.chat.conversation import Messages, Reply
from solitaire_env.utils.errors import require

TIMEOUT = 600.0  # seconds
RETRIES = 4  # the client waits longer before each, 7 seconds in all, and heeds Retry-After
RATE_LIMIT_PAUSES = (15, 30, 60)  # seconds between rounds of those, since limits go by the minute

_NO_KEY = "no-key"  # the client insists on one, and local servers take any
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "EMPTY", which a reply may hold
_MAX_CAUSE_CHARACTERS = 500
_SECRET_FIELD = re.compile(
    r'"(?:[^"]*(?:api.?key|secret|password|authorization|access.?token)|key|token)":', re.IGNORECASE
)
_NO_ADDRESS = "set OPENAI_BASE_URL to the server's address, such as http://localhost:8000/v1"
_CONNECT_TIMEOUT = 10.0
# Servers' words for a reply that the model ended, and for one that the limit on tokens cut off.
# Any other `finish_reason` is taken for a failure of the server.
_FINISHED = {"stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "tool_calls"}
_CUT_OFF = {"length", "max_tokens"}


class ChatError(ConnectionError):
    """The server gave no reply. The message has the cause, and never the key."""


def _checked_address(url: str) -> SplitResult:
    with suppress(ValueError):  # as for a port that is no number
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    raise ValueError(_NO_ADDRESS)


class ChatClient:
    """A `reply` function for `ChatAgent` that asks the server at `OPENAI_BASE_URL`.

    The key, if the server needs one, is read from `OPENAI_API_KEY`. A timeout, a lost connection,
    or a 5xx is tried again four times, and a 429 for two minutes. Then it raises `ChatError`, as do
    other failures, such as a reply that neither the model nor the limit on tokens ended.

    Args:
        model: The model's name on that server.
        timeout: Seconds to wait for one reply.
        request: More fields for each request, such as `temperature`.
    """

    def __init__(
        self, model: str, timeout: float = TIMEOUT, request: dict[str, Any] | None = None
    ) -> None:
        url = os.environ.get("OPENAI_BASE_URL", "").strip()
        address = _checked_address(url)
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError("OPENAI_API_KEY holds a character that no key has")
        if not model.strip():
            raise ValueError("the model's name is empty")
        if not 0 < timeout <= 86_400:
            raise ValueError(f"the timeout must be above 0 and at most a day, not {timeout} s")
        if reserved := {"model", "messages", "stream"}.intersection(request or {}):
            raise ValueError(f"a request cannot set {min(reserved)!r}")
        fields = json.dumps(request)
        if _SECRET_FIELD.search(fields) or (len(key) >= _SHORTEST_SECRET and key in fields):
            raise ValueError("transcripts store the request, so put its key in OPENAI_API_KEY")
        require("chat", "talking to a model's server", "openai")
        from openai import OpenAI, Timeout

        self.model = model
        self.request = dict(request or {})
        self._server = f"the server at {address.netloc.rpartition('@')[2]}"
        self._secrets = list(filter(None, [key, address.password]))
        try:
            patience = Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT))
            self._client = OpenAI(
                base_url=url, api_key=key or _NO_KEY, timeout=patience, max_retries=RETRIES
            )
        except Exception as error:  # its HTTP library differs between versions, and so do these
            raise self._failure(str(error)) from None

    def __call__(self, messages: Messages) -> Reply:
        """The model's reply to these messages. It is empty if the model wrote nothing."""
        from openai import APIStatusError, OpenAIError

        try:
            completion = self._completion(messages)
        except APIStatusError as error:
            raise self._failure(f"status {error.status_code}: {error.body}") from None
        except (OpenAIError, ValueError) as error:  # the second is a body that is not JSON
            cause = " ".join(str(each) for each in (error, error.__cause__) if each)
            raise self._failure(cause) from None
        try:
            return self._reply_in(completion)
        except (AttributeError, LookupError, TypeError):
            raise self._failure(f"its answer is not a chat completion: {completion}") from None

    def _completion(self, messages: Any) -> Any:
        from openai import RateLimitError

        create = self._client.chat.completions.create
        for pause in RATE_LIMIT_PAUSES:
            with suppress(RateLimitError):
                return create(model=self.model, messages=messages, extra_body=self.request)
            time.sleep(pause)
        return create(model=self.model, messages=messages, extra_body=self.request)

    def _reply_in(self, completion: Any) -> Reply:
        choice = completion.choices[0]
        reason = (choice.finish_reason or "").lower()
        content = choice.message.content or ""
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if error := getattr(choice, "error", None) or getattr(completion, "error", None):
            raise self._failure(f"it ended a reply with an error: {error}")
        if reason and reason not in _FINISHED | _CUT_OFF:
            raise self._failure(f"it ended a reply with {choice.finish_reason!r}")
        if choice.message.refusal or any(part["type"] == "refusal" for part in parts):
            raise self._failure(f"it declined the request: {choice.message.refusal or parts}")

        text = "".join(part["text"] for part in parts if part["type"] in ("text", "output_text"))
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        reply = Reply(text)
        reply.finish_reason = choice.finish_reason
        reply.cut_off = reason in _CUT_OFF
        if not reason:  # it is played if it holds a move, but cannot count against the model
            reply.error_if_refused = self._failure("a reply had no move, and no `finish_reason`")
        apart = [getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content")]
        reply.has_reasoning = any(apart) or any(part["type"] != "text" for part in parts)
        reply.prompt_tokens = getattr(completion.usage, "prompt_tokens", None)
        reply.completion_tokens = getattr(completion.usage, "completion_tokens", None)
        return reply

    def _failure(self, cause: str) -> ChatError:
        for secret in self._secrets:  # a server may quote the key that it rejects
            edge = r"\b" if len(secret) < _SHORTEST_SECRET else ""
            cause = re.sub(edge + re.escape(secret) + edge, "[key]", cause)
        return ChatError(f"{self._server} failed: {cause[:_MAX_CAUSE_CHARACTERS]}")
