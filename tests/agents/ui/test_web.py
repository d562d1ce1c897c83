"""The server of `play --web`. tests/browser/ has the page."""

import json
import re
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from threading import Event, Thread
from unittest.mock import Mock

import httpx
import pytest
from starlette.testclient import TestClient

from helpers import random_game
from solitaire_agents import make_agent
from solitaire_agents.ui import lobby
from solitaire_agents.ui.lobby import Lobby
from solitaire_agents.ui.routes import MAX_REQUEST_BYTES
from solitaire_agents.ui.server import make_app
from solitaire_env import State, load_game, saving

OPENING = State.new("pyramid", deal=0)
HERE = "http://127.0.0.1:8000"


def new_client(agent=None):
    app = make_app(Lobby(OPENING, agent or make_agent("greedy", "pyramid")))
    return TestClient(app, HERE)


def new_game(client, **choice):
    return "/api/games/" + client.post("/api/games", json=choice).json()["key"]


@pytest.fixture
def client():
    with new_client() as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example:8000"},
        {"host": "127.0.0.1.example"},
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:8001"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_strangers_are_refused(client, headers):
    game, move = new_game(client), {"turn": 0, "action": 5}
    refusal = 400 if "host" in headers else 403
    assert client.get("/", headers=headers).status_code == refusal
    assert client.post(f"{game}/move", json=move, headers=headers).status_code == refusal
    own = {"origin": HERE, "sec-fetch-site": "same-origin"}
    assert client.post(f"{game}/move", json=move, headers=own).json()["moves"] == ["Q♣ to slot 5"]


@pytest.mark.parametrize(
    ("what", "body", "status", "cause"),
    [
        ("move", {"turn": 0, "action": 0}, 400, "Q♣ makes no set"),
        ("move", {"turn": 1, "action": 5}, 409, "moved on"),
        ("move", {"action": 5}, 400, "turn must be a whole number"),
        ("move", {"turn": 0, "action": True}, 400, "action must be a whole number"),
        ("move", {"turn": 0, "action": 10**30}, 400, "from 0 to 21"),
        ("move", {"turn": 0, "action": 5, "automatic": 1}, 400, "true or false"),
        ("move", [5], 400, "JSON object"),
        ("move", b"[" * 100_000, 400, "JSON object"),
        ("move", b"\xff", 400, "JSON object"),
        ("move", b" " * (MAX_REQUEST_BYTES + 1), 413, "at most 400,000 bytes"),
        ("gesture", {"turn": 0, "source": [112, 568], "target": [142, 366]}, 400, "makes no set"),
        ("gesture", {"turn": 0, "source": [1, 2]}, 400, "no card or space at (1, 2)"),
        ("gesture", {"turn": 0, "source": [112]}, 400, "an x and a y"),
        ("gesture", {"turn": 0, "source": [112, 568], "target": "x"}, 400, "list of whole"),
        ("undo", {"turn": 0}, 400, "no move to take back"),
        ("back", {"turn": 0, "moves": -1}, 400, "has had 0 moves"),
        ("rival", {"turn": 0}, 400, "waits for the end"),
        ("hindsight", {"turn": 0}, 400, "until the game is over"),
        ("shuffle", {"turn": 0}, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_explained_and_changes_nothing(client, what, body, status, cause):
    game = new_game(client)
    before = client.get(game).json()
    sent = body if isinstance(body, bytes) else json.dumps(body)
    reply = client.post(f"{game}/{what}", content=sent)
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True)
    assert client.get(game).json() == before


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"game": "os:system"}, "game must be one of"),
        ({"game": "\ud800"}, "game must be one of"),
        ({"game": "pyramid", "deal": "1e3"}, "plain digits"),
        ({"game": "pyramid", "deal": "9" * 25}, "must be from 0"),
        ({"game": "pyramid", "keywords": {"aces": []}}, "aces must be one of"),
        ({"game": "pyramid", "keywords": {"deck": "x"}}, "unknown keyword"),
        ({"game": "play-or-discard", "deal": "winnable"}, "no solver of its own"),
    ],
)
def test_a_bad_choice_of_game(client, choice, cause):
    assert cause in client.post("/api/games", content=json.dumps(choice)).json()["error"]


def test_only_the_pages_own_files_are_served(client):
    page = client.get("/")
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
    for name in re.findall(r'(?:src|href)="([^"#]+)"', page.text):
        assert client.get(f"/{name}").status_code == 200
    for path in ("/server.py", "/static/server.py", "/static/%2e%2e/server.py"):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("game", "hidden"),
    [("pyramid", (40, 51)), ("scorpion", (0, 1)), ("klondike", (5, 6)), ("golf", (48, 51))],
)
def test_replies_do_not_depend_on_hidden_cards(client, game, hidden):
    state = replace(random_game(game, 3, moves=2), deal=None)
    deck, (one, other) = list(state.deck), hidden
    deck[one], deck[other] = deck[other], deck[one]
    views = [
        client.post("/api/load", content=saving.to_text(played).encode("utf-16")).json()
        for played in (state, replace(state, deck=deck))
    ]
    assert len(views[0]["moves"]) == len(state.actions) > 0
    assert views[0] | {"key": ""} == views[1] | {"key": ""}


def test_the_least_used_game_is_forgotten(client, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_GAMES", 2)
    first, second = new_game(client), new_game(client)
    client.get(first)
    third = new_game(client)
    assert [client.get(game).status_code for game in (first, second, third)] == [200, 404, 200]


def test_a_game_is_resumed_as_a_copy_with_its_automatic_moves(client):
    game = new_game(client)
    client.post(f"{game}/move", json={"turn": 0, "action": 5})
    view = client.post(f"{game}/move", json={"turn": 1, "action": 21, "automatic": True}).json()
    record = {"saved": view["saved"], "automatic": view["automatic"]}
    copy = client.post("/api/resume", json=record).json()
    assert copy | {"key": "", "turn": 0} == view | {"key": "", "turn": 0}
    assert client.post(f"/api/games/{copy['key']}/undo", json={"turn": 0}).json()["moves"] == []
    assert client.get(game).json() == view


def test_undo_late_in_a_game_describes_no_earlier_move(client, monkeypatch):
    late = random_game("pyramid", 0, moves=30)
    saved = saving.to_text(late.before(-1))
    key = client.post("/api/load", content=saving.to_text(late)).json()["key"]
    notation = load_game("pyramid").notation
    monkeypatch.setattr(notation, "describe", describe := Mock(wraps=notation.describe))
    view = client.post(f"/api/games/{key}/undo", json={"turn": 0}).json()
    assert view["saved"] == saved
    assert describe.call_count == len(view["legal"])


def test_a_review_waits_for_the_end(client):
    reply = client.get("/review", params={"game": saving.to_text(OPENING)})
    assert reply.text.startswith("There is no review: a review says what is hidden")


def test_the_hints_agent_judges_and_finds_no_fault_with_its_hints():
    opening = State.new("golf", deal=14)
    games = Lobby(opening, make_agent("planner@0.1", "golf"))
    game = games.prepare(opening).game
    while game.state.legal:
        game.play(game.hint(game.state).action)
    reviewed = games.review(game.state)
    assert (reviewed.judge, reviewed.loss) == ("planner@0.1", 0)
    assert game.agents_game(game.state) == game.state
    assert Lobby(opening, make_agent("greedy", "golf")).review(game.state).judge == "planner"


def test_a_planner_with_an_effort_gets_the_weights_for_the_rules_in_play():
    games = Lobby(State.new("klondike", deal=0), make_agent("planner@0.5", "klondike"))
    agent = games.prepare(State.new("klondike", deal=0, draw=1)).game.agent
    assert agent.name == "planner@0.5"
    assert agent.value.keywords["draw"] == 1  # those that its weights were trained with


def test_moves_are_answered_while_the_agent_thinks():
    agent, thinking, moved = make_agent("greedy", "pyramid"), Event(), Event()
    weigh, waited = agent.weigh, []
    agent.weigh = lambda *seen: (thinking.set(), waited.append(moved.wait(60)), weigh(*seen))[-1]
    with new_client(agent) as client:
        game = new_game(client)
        hint = Thread(target=lambda: client.post(f"{game}/hint", json={"turn": 0}))
        hint.start()
        assert thinking.wait(60)
        assert client.post(f"{game}/move", json={"turn": 0, "action": 5}).json()["turn"] == 1
        moved.set()
        hint.join()
    assert waited == [True]


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli(f"play pyramid --agent random --web --no-browser --port {port}", code=2)
    assert f"port {port} is taken" in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_prints_its_address_and_stops_on_ctrl_c():
    line = "-m solitaire_agents.cli play pyramid --agent random --deal 7 --web --no-browser"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *line.split()], text=True, **pipes) as server:
        try:
            address = server.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            game = httpx.post(f"{address}api/games", json={}, timeout=200, trust_env=False)
            assert game.json()["heading"] == "Pyramid Builder, deal 7"
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=60)[1]
    assert server.returncode == 0
