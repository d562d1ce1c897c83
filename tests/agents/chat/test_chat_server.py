"""`evaluate --chat`, against a stand-in for a model's server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from solitaire_agents.chat import client

pytest.importorskip("openai")

KEY = "sk-stand-in-0123456789"
CHAT = "evaluate golf --chat tiny --no-ceiling --parallel 1 --transcripts games.jsonl"
HANG = object()


def completion(content, reason="stop", **more):
    message = {"role": "assistant", "content": content}
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    choices = [{"index": 0, "message": message, "finish_reason": reason}]
    return 200, {"object": "chat.completion", "choices": choices, "usage": usage, **more}


def with_fields(answer, **fields):
    """An answer whose choice has these fields."""
    answer[1]["choices"][0].update(fields)
    return answer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"key": self.headers["Authorization"]})
        answer = server.answers.pop(0) if server.answers else completion("Move: turn")
        if answer is HANG:
            server.closing.wait()
            return
        status, body = answer
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    """It gives its `answers` in order, and then always turns the stock."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers = []
        server.requests = []
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.closing.set()
        server.shutdown()


def transcripts():
    return [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]


def test_a_run_reports_its_refusals_and_tokens(cli, server):
    server.answers = [
        (429, {"error": {"message": "slow down"}}),
        completion(None),
        completion("Move: turn", "length"),
        completion(f"Your key is {KEY}.\nMove: turn"),
    ]
    done = cli(f"{CHAT} --deals 1 --json --request", '{"temperature": 0}')
    report = json.loads(done.out)
    row, _ = report["results"]
    (game,) = transcripts()
    replies = len(server.requests) - 1  # the 429 is none
    assert (row["agent"], row["prompt_tokens"]) == ("tiny", 100 * replies)
    assert (row["completion_tokens"], row["tokens"]) == (7 * replies, 107 * replies)
    assert [turn["action"] for turn in game["turns"][:3]] == [-1, -1, 7]
    assert row["no_actions"] == sum(bool(turn["refusal"]) for turn in game["turns"])
    assert "cut off" in server.requests[3]["messages"][0]["content"]
    assert any("cut off 1 of tiny's replies" in note for note in report["notes"])
    assert f"Deal 0: lost with a score of 0, {row['no_actions']} of {replies} replies" in done.err
    sent = {(each["model"], each["temperature"], each["key"]) for each in server.requests}
    assert sent == {("tiny", 0, f"Bearer {KEY}")}
    assert KEY not in done.out + done.err + Path("games.jsonl").read_text()


def test_only_a_reply_that_ended_in_an_ordinary_way_counts_against_the_model(cli, server):
    server.answers = [completion("Hmm.", reason) for reason in ("eos", "end_turn", "MAX_TOKENS")]
    server.answers.append(completion("Move: turn", None))
    cli(f"{CHAT} --deals 1")
    turns = transcripts()[0]["turns"][:4]
    assert [turn["action"] for turn in turns] == [-1, -1, -1, 7]
    assert [turn["cut_off"] for turn in turns] == [False, False, True, False]


def test_a_model_is_in_the_usual_report(cli, server):
    out = cli(f"{CHAT} --deals 2 --agent greedy --judge value").out
    assert all(word in out for word in ("tiny", "greedy", "random", "tokens"))


def test_content_in_parts_is_read_and_reasoning_alone_is_told_apart(cli, server):
    thinking = {"type": "thinking", "thinking": "Move: concede"}
    server.answers = [
        completion([thinking]),
        completion([thinking, {"type": "text", "text": "Move: turn"}]),
    ]
    assert "1 of tiny's replies held only reasoning" in cli(f"{CHAT} --deals 1").out
    turns = transcripts()[0]["turns"][:2]
    assert [(turn["action"], turn["finish_reason"]) for turn in turns] == [
        (-1, "stop"),
        (7, "stop"),
    ]


def test_a_server_that_counts_no_tokens_gives_none(cli, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.answers = [completion("Move: turn", usage=None)]
    assert json.loads(cli(f"{CHAT} --deals 1 --json").out)["results"][0]["tokens"] is None


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([(429, {"error": {"message": "quota spent"}})] * 4, "429"),
        ([(500, "out of memory")] * 2, "out of memory"),
        ([(401, {"error": {"message": f"{KEY} is wrong"}})], "[key] is wrong"),
        ([HANG] * 2, "timed out"),
        ([(200, "<html>")], "failed: "),
        ([(200, {"error": "no such model"})], "no such model"),
        ([completion("Move: turn", choices=[])], "not a chat completion"),
        ([completion("Move: tu", "abort")], "'abort'"),
        ([completion(None, "content_filter")], "'content_filter'"),
        ([completion("", "sensitive")], "'sensitive'"),
        ([completion("Move: turn", "model_context_window_exceeded")], "window_exceeded'"),
        ([completion("Sorry.", "a reason of tomorrow")], "'a reason of tomorrow'"),
        ([completion("I think that", None)], "no move, and no `finish_reason`"),
        ([with_fields(completion("Move: turn", None), error="overloaded")], "overloaded"),
        ([with_fields(completion(None), message={"refusal": "against policy"})], "against policy"),
        ([completion([{"type": "refusal", "refusal": "against policy"}])], "against policy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_stops_the_run_and_loses_no_game(cli, server, monkeypatch, answers, cause):
    monkeypatch.setattr(client, "RETRIES", 1)
    monkeypatch.setattr(client, "RATE_LIMIT_PAUSES", [0])
    cli(f"{CHAT} --deals 1")
    server.answers = list(answers)
    timeout = 0.05 if answers[0] is HANG else 60
    done = cli(f"{CHAT} --deals 2 --resume --timeout {timeout}", code=2)
    assert "error: tiny raised ChatError: the server at 127.0.0.1" in done.err
    assert cause in done.err
    assert KEY not in done.err
    assert (done.out, [game["deal"] for game in transcripts()]) == ("", [0])


def test_the_same_command_goes_on_and_then_asks_nothing(cli, server):
    cli(f"{CHAT} --deals 1")
    assert "--resume" in cli(f"{CHAT} --deals 2 --overwrite", code=2).err
    report = cli(f"{CHAT} --deals 2 --resume").out
    assert len(server.requests) == sum(len(game["turns"]) for game in transcripts())
    server.requests.clear()
    assert "tiny" in report
    assert f"{sum(107 * len(game['turns']) for game in transcripts()):,}" in report
    cli(f"{CHAT} --deals 2 --resume")
    assert (server.requests, len(transcripts())) == ([], 2)


@pytest.mark.parametrize(
    ("line", "variables", "message"),
    [
        (CHAT, {}, "--chat needs --deals"),
        (f"{CHAT} --suite golf", {}, "--chat needs --deals"),
        (f"{CHAT} --deals 1", {"OPENAI_BASE_URL": ""}, "set OPENAI_BASE_URL"),
        (f"{CHAT} --deals 1", {"OPENAI_API_KEY": f"{KEY}\n2"}, "OPENAI_API_KEY holds"),
        (f"{CHAT} --deals 1 --request temperature=0", {}, "takes a JSON object"),
        (f'{CHAT} --deals 1 --request {{"stream":true}}', {}, "cannot set 'stream'"),
        (f'{CHAT} --deals 1 --request {{"a":{{"api_key":"x"}}}}', {}, "put its key in OPENAI"),
        (f'{CHAT} --deals 1 --request {{"user":"{KEY}"}}', {}, "put its key in OPENAI"),
        (f"{CHAT} --deals 1", {"OPENAI_BASE_URL": "http://localhost:PORT/v1"}, "set OPENAI_BASE"),
        (f"{CHAT} --deals 1 --csv games.jsonl", {}, "need different files"),
        ("evaluate golf --transcripts games.jsonl", {}, "give --chat"),
    ],
)
def test_mistakes_are_refused_before_any_request(
    cli, server, monkeypatch, line, variables, message
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert message in cli(line, code=2).err
    assert server.requests == []
