"""Language models as agents, with plain functions for the models."""

import json
import shutil
import threading
from itertools import count

import numpy as np
import pytest

from helpers import ROOT, random_game, seen
from solitaire_agents import evaluate
from solitaire_agents.chat.agent import ChatAgent
from solitaire_env import NO_ACTION, SolitaireEnv, State, TextEnv, deck_of


def first_listed(messages):
    return "Move: " + messages[-1]["content"].partition("Legal moves:\n")[2].splitlines()[0]


def first_legal(observation, mask):
    return int(mask.argmax())


class Recorder:
    """Gives these replies, and then the first listed move."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.asked = []

    def __call__(self, messages):
        self.asked.append(messages)
        return self.replies.pop(0) if self.replies else first_listed(messages)


def played(agent, deals=3, **keywords):
    return evaluate(agent, "golf", deals, ceiling=False, **keywords)


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("keywords", [{}, {"skip_forced": True}])
def test_it_plays_the_games_of_an_agent_with_the_same_policy(keywords):
    deals = [0, 1, 1, deck_of(2), random_game("golf", 3, moves=5), *range(4, 12)]
    report = played(
        {"chat": ChatAgent("golf", first_listed), "same": first_legal}, deals, **keywords
    )
    chat, same = report.games["chat"], report.games["same"]
    for name in same.dtype.names:
        np.testing.assert_array_equal(chat[name], same[name], name)


def test_by_default_a_prompt_is_the_first_of_text_env_with_the_last_refusal():
    model = Recorder("8H", None)
    played(ChatAgent("golf", model), [3])
    opening = State.new("golf", deal=3)
    for messages, state in [(model.asked[0], opening), (model.asked[3], opening.after(2))]:
        prompt = TextEnv(SolitaireEnv("golf")).reset(options={"state": state})[0]
        assert messages == [{"role": "user", "content": prompt}]
    (second,), (third,) = model.asked[1:3]
    assert "8H is not one rank" in second["content"]
    assert "marks no move" in third["content"]
    assert "8H is not" not in third["content"]


def test_with_history_it_is_the_whole_game_of_text_env():
    model = Recorder("8H", "JH", "turn")
    agent = ChatAgent("golf", model, history=True, legal_moves=False)
    model.replies += ["no"] * 5
    played(agent, [3])
    env = TextEnv(SolitaireEnv("golf"), legal_moves=False)
    rules, table, rest = env.reset(options={"deal": 3})[0].partition("The table:")
    messages = [
        {"role": "system", "content": rules.strip()},
        {"role": "user", "content": table + rest},
    ]
    for reply in ("8H", "JH", "turn"):
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": env.step(reply)[0]})
    assert model.asked[3] == messages


def test_a_short_history_keeps_the_rules_and_the_last_turns():
    whole, short = Recorder(), Recorder()
    played(ChatAgent("golf", whole, history=True), [3])
    played(ChatAgent("golf", short, history_turns=2), [3])
    assert short.asked[9] == [whole.asked[9][0], *whole.asked[9][-5:]]


def resuming(model, path, name="chat", **options):
    return ChatAgent("golf", model, model=name, transcripts=path, resume=True, **options)


def test_five_refusals_in_a_row_lose_and_are_no_illegal_moves():
    row = played(ChatAgent("golf", lambda messages: "Move: 8X")).results[0]
    assert (row.wins, row.no_actions, row.illegal_moves, row.mean_moves) == (0, 15, 0, 0)


def test_act_keeps_each_games_refusal_to_itself():
    rows = [seen(State.new("golf", deal=deal)) for deal in (3, 4)]
    observations, masks = map(np.concatenate, zip(*rows, strict=True))
    model = Recorder("8H")
    agent = ChatAgent("golf", model, parallel=1)
    agent.start(2)
    assert agent.act(observations, masks).tolist() == [NO_ACTION, masks[1].argmax()]
    assert agent.act(observations[::-1], masks[::-1], games=[1, 0])[1] == masks[0].argmax()
    agent.act(observations, masks)
    assert ["refused," in each[0]["content"] for each in model.asked] == [0, 0, 0, 1, 0, 0]


def test_games_run_side_by_side_up_to_the_limit():
    together = threading.Barrier(3, timeout=60)  # which each reply can pass only with two others
    threads = set()

    def reply(messages):
        threads.add(threading.current_thread())
        together.wait()
        return "no"

    assert played(ChatAgent("golf", reply, parallel=3), 6).results[0].no_actions == 30
    assert len(threads) == 3


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_stopped_run_goes_on_from_its_transcripts(tmp_path, error):
    path = tmp_path / "games.jsonl"
    whole = played(ChatAgent("golf", first_listed, model="chat"), [0, 1, 1, 2])
    moves = whole.games["chat"]["moves"].tolist()
    calls = count()

    def fails_in_the_third_game(messages):
        if next(calls) == moves[0] + moves[1] + 2:
            assert len(lines_of(path)) == 2
            raise error("no reply")
        return first_listed(messages)

    with pytest.raises(error, match="no reply"):
        played(
            ChatAgent("golf", fails_in_the_third_game, parallel=1, model="chat", transcripts=path),
            [0, 1, 1, 2],
        )
    with path.open("a") as file:
        file.write('{"version": 1, "mod')  # as a power cut leaves it
    model = Recorder()
    with pytest.raises(FileExistsError, match="--resume"):
        played(ChatAgent("golf", model, model="chat", transcripts=path))
    report = played(resuming(model, path), [0, 1, 1, 2])
    assert report.results == whole.results
    assert "2 of chat's 4 games came from its transcripts." in report.notes
    assert len(model.asked) == moves[2] + moves[3]
    assert sorted(line["deal"] for line in lines_of(path)) == [0, 1, 1, 2]


def test_an_error_in_one_game_stops_the_others():
    calls = count()

    def fails_once(messages):
        return first_listed(messages) if next(calls) != 5 else 1 / 0

    with pytest.raises(ValueError, match="ZeroDivisionError"):
        played(ChatAgent("golf", fails_once, parallel=2), 50)
    assert next(calls) < 100  # of the 1,500 or so that 50 games take


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"model": "chat"', '"model": "other"', "line 1 .* model='other', and this run has 'chat'"),
        ('"history": false', '"history": true', "history=True"),
        ('"version": 2', '"version": 3', "version 3: upgrade"),
        ('"turns"', '"turn"', "line 1 .* is not the transcript of a game"),
        ("{", "my notes\n{", "line 1 .* is not the transcript of a game"),
        ('"action": 2', '"action": 0', "deal 3 .* does not replay"),
        ('"won": false', '"won": true', "deal 3 .* does not replay"),
    ],
)
def test_other_transcripts_are_refused_and_left_alone(tmp_path, old, new, message):
    path = tmp_path / "games.jsonl"
    played(ChatAgent("golf", first_listed, model="chat", transcripts=path), [3])
    path.write_text(edited := path.read_text().replace(old, new, 1))
    model = Recorder()
    with pytest.raises(ValueError, match=message):
        played(resuming(model, path), [2, 3])
    assert (path.read_text(), model.asked) == (edited, [])


@pytest.mark.parametrize("line_end", [b"\r\n\r\n", b"\r"])
def test_transcripts_that_an_editor_saved_still_go_on(tmp_path, line_end):
    path = tmp_path / "games.jsonl"
    played(ChatAgent("golf", first_listed, model="chat", transcripts=path), 2)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", line_end).rstrip())
    played(resuming(first_listed, path), 3)
    assert path.read_bytes().count(b'{"version"') == len(path.read_bytes().split(b"]}")) - 1 == 3
    model = Recorder()
    played(resuming(model, path), 3)
    assert model.asked == []


def test_mistakes_of_the_caller_are_named(tmp_path):
    with pytest.raises(TypeError, match="function of messages"):
        ChatAgent("golf", "gpt")
    with pytest.raises(TypeError, match="unknown keyword 'draw'"):
        ChatAgent("golf", first_listed, draw=1)
    with pytest.raises(ValueError, match="must return text, not dict"):
        played(ChatAgent("golf", lambda messages: messages[0]))
    with pytest.raises(ValueError, match="how many deals"):
        evaluate(ChatAgent("golf", first_listed), "golf")
    with pytest.raises(FileNotFoundError, match="no folder"):
        played(ChatAgent("golf", first_listed, transcripts=tmp_path / "no" / "games.jsonl"))


def test_one_models_games_are_never_given_to_another(tmp_path):
    def mute(messages):
        return ""

    path = tmp_path / "games.jsonl"
    agents = [resuming(reply, path, name=None) for reply in (first_listed, mute)]
    with pytest.raises(ValueError, match="two agents have the transcripts"):
        played(agents)
    played(agents[0])
    with pytest.raises(ValueError, match="model='first_listed', and this run has 'mute'"):
        played(agents[1])
    with pytest.raises(ValueError, match="whose they are"):
        ChatAgent("golf", lambda messages: "", transcripts=path)


def test_a_second_run_cannot_add_to_a_file_that_is_in_use(tmp_path):
    path = tmp_path / "games.jsonl"

    def start_another(game):
        with pytest.raises(OSError, match="another run is adding"):
            played(resuming(first_listed, path), 1)

    played(resuming(first_listed, path, on_game=start_another, parallel=1), 2)
    assert [line["deal"] for line in lines_of(path)] == [0, 1]


@pytest.mark.parametrize("released", sorted(ROOT.glob("tests/released/*/*.jsonl")))
def test_released_transcripts_resume(tmp_path, released):
    games = lines_of(path := shutil.copy(released, tmp_path / "games.jsonl"))
    prompts = {"history": games[0]["history"], "history_turns": games[0].get("history_turns")}
    agent = resuming(model := Recorder(), path, games[0]["model"], **prompts)
    report = played(agent, [game["deal"] for game in games])
    assert report.games[agent.name]["score"].tolist() == [game["score"] for game in games]
    assert model.asked == []


def test_an_error_names_the_agent():
    with pytest.raises(ValueError, match="mine raised ZeroDivisionError"):
        played({"mine": ChatAgent("golf", lambda messages: 1 / 0)})


def test_a_subclass_is_asked_through_its_own_choose(tmp_path):
    class WithFallback(ChatAgent):
        def choose(self, observations, masks, games):
            actions = super().choose(observations, masks, games)
            return np.where(actions == NO_ACTION, masks.argmax(axis=1), actions)

    row = played(WithFallback("golf", lambda messages: "")).results[0]
    assert (row.no_actions, row.mean_moves) == (0, played(first_legal).results[0].mean_moves)
    with pytest.raises(ValueError, match="keeps no transcripts"):
        played(WithFallback("golf", first_listed, transcripts=tmp_path / "games.jsonl"))
