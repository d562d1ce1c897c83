"""A game in play, at the terminal and in replays."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from gestures import first_moves
from helpers import random_game
from solitaire_agents import Agent, make_agent
from solitaire_agents.evaluation import hindsight
from solitaire_agents.players.playing import playthrough
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.words import opinion_heading, outcome_of, with_symbols
from solitaire_env import NO_ACTION, State, load_game, solve
from solitaire_env.authoring import HEIGHT

OPENING = State.new("pyramid", deal=0)


def game_at(state):
    return InteractiveGame(state, make_agent("random", state.game))


def test_a_hint_gives_the_agents_chance_for_each_move(cli):
    out = cli("play pyramid --deal 0 --agent value", typed="hint").out
    hint = InteractiveGame(OPENING, make_agent("value", "pyramid")).hint(OPENING)
    assert sorted(hint.opinion) == OPENING.legal
    assert hint.opinion[hint.action] == max(hint.opinion.values())
    assert "win chance" in out
    for action, chance in hint.opinion.items():
        assert f"{chance:.1%}  {OPENING.describe(action)}" in out


@pytest.mark.parametrize(("flag", "first"), [("--skip-forced", ""), ("", "skip\n")])
def test_forced_moves_are_skipped_and_taken_back(cli, flag, first):
    out = cli(f"play pyramid --deal 0 --agent random {flag}", typed=f"{first}5\nundo\nundo").out
    assert "Forced: discard 3H" in out
    assert "no move to take back" in out
    assert out.endswith("at move 1.\n")


@pytest.mark.parametrize("game", ["pyramid", "scorpion", "klondike", "golf"])
def test_words_that_are_not_understood(cli, game):
    lines = ["banana", "undo 3", "quit banana", "hnit"]
    out = cli(f"play {game} --deal 0 --agent random", typed="\n".join(lines)).out
    assert re.findall(r"'(.*)' is not understood", out) == lines
    assert "nearest command is hint" in out


def test_rules_reach_play_and_watch(cli):
    out = cli("play pyramid --rule aces=rank --deal 0 --agent random", typed="rules\nsave").out
    assert "an ace stands for any rank, but it keeps its suit" in out
    assert "aces=rank" in cli("play pyramid --resume pyramid-0.txt --agent random").out
    assert "deal 0, draw=1" in cli("watch klondike --rule draw=1 --deal 0 --agent random").out


def test_hindsight_names_the_move_that_lost():
    end = random_game("pyramid", 2)
    summary, kept = hindsight.hindsight_of(end)
    verdicts = [solve("pyramid", state=end.before(made)).verdict for made in (kept, kept + 1)]
    assert verdicts == ["winnable", "unwinnable"]
    assert f"Move {kept + 1}, {end.moves()[kept]}, threw it away" in summary
    hopeless = random_game("scorpion", 0)
    assert "could not be won" in hindsight.hindsight_of(hopeless).summary


@pytest.mark.slow
def test_hindsight_never_recommends_the_move_that_was_played():
    summary, kept = hindsight.hindsight_of(first_moves("pyramid", 106, 999))
    assert "Move 19, 3D to slot 4, threw it away; discard 3D would have won." in summary
    assert kept == 18


@pytest.mark.parametrize(
    ("winnable", "line_ends", "lost", "words", "kept"),
    [
        (range(3), 14, range(27, 99), r"won\. One of the moves from 15 to 24 lost it;", 14),
        (range(3), 18, range(22, 99), r"Move 19, 3D to slot 4, threw it away; discard 3D", 18),
        (range(0), 0, range(19, 99), r"could not tell .* After move 19,", None),
        ({*range(41)} - {30}, 40, range(41, 99), r"Move 41, .* threw it away", 40),
    ],
)
def test_hindsight_carries_a_line_past_undecided_positions(
    monkeypatch, winnable, line_ends, lost, words, kept
):
    """The line follows the game for `line_ends` moves. Its only choices are 12, 15, 19, 24..."""
    end = first_moves("pyramid", 106, 999)

    def winning_line(state, budget):
        made = len(state.actions)
        if made in winnable:
            return "winnable", [*end.actions[made:line_ends], 21]
        return "unwinnable" if made in lost else "unknown", []

    monkeypatch.setattr(hindsight, "winning_line", winning_line)
    summary, last_chance = hindsight.hindsight_of(end)
    assert re.search(words, summary)
    assert last_chance == kept


def test_hindsight_without_a_solver(monkeypatch):
    unsolved = replace(load_game("pyramid"), pruning=None)
    monkeypatch.setattr(hindsight, "load_game", lambda name: unsolved)
    assert "has no solver" in hindsight.hindsight_of(random_game("pyramid", 2)).summary


def always_playing(deal):
    state = State.new("play-or-discard", deal=deal)
    while state.legal:
        state = state.after(1)
    return state


def can_be_won(state):
    """By trying every line that could still be won in Pyramid Builder."""
    if not state.legal or solve(state.game, state=state).verdict == "unwinnable":
        return state.won
    return any(can_be_won(state.after(action)) for action in reversed(state.legal))


@pytest.mark.parametrize(
    "deals", [[9], pytest.param(range(10, 40), marks=pytest.mark.slow)], ids=["one", "many"]
)
def test_hindsight_keeps_to_the_rules_of_play_or_discard(deals):
    lost = [end for end in map(always_playing, deals) if not end.won]
    blunders = {end: found for end in lost if (found := hindsight.blunder_in(end))}
    assert len(blunders) > len(lost) / 2
    for end, blunder in blunders.items():
        assert blunder.better == blunder.state.describe(0)
        assert can_be_won(blunder.state.after(0))
        assert not can_be_won(blunder.state.after(1))
        if end.deal == 9:
            assert "could be won. Move 12," in hindsight.hindsight_of(end).summary


def test_play_or_discards_moves_with_its_forced_ones_are_a_game_of_pyramid(cli):
    for deal in range(30):
        game = game_at(end := random_game("play-or-discard", deal))
        pyramid = State.new("pyramid", deal=deal)
        for chosen, forced in zip([[], *([m] for m in game.moves)], game.forced, strict=True):
            for move in chosen + forced:
                action = pyramid.parse(move)
                assert pyramid.describe(action) == move
                pyramid = pyramid.after(action)
        assert pyramid.position.tobytes() == end.position.tobytes()
    out = cli("play play-or-discard --deal 0 --agent random", typed="play").out
    assert "Forced: discard 3H" in out


def test_an_agent_with_no_move_gives_no_hint_and_loses():
    agent = make_agent("random", "pyramid")
    agent.choose = lambda observations, masks: np.full(len(masks), NO_ACTION)
    game = InteractiveGame(OPENING, agent)
    with pytest.raises(ValueError, match="no move to give"):
        game.hint(OPENING)
    assert game.agents_game(OPENING).forfeited


def test_a_replay_is_the_game_that_watch_shows(cli, tmp_path):
    text = cli("watch pyramid --agent random --seed 4 --deal 1").out
    cli("watch pyramid --agent random --seed 4 --deal 1 --out game.html")
    page = (tmp_path / "game.html").read_text(encoding="utf-8")
    game = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    assert game["moves"] == re.findall(r"^\d+\. (.*)", with_symbols(text), re.MULTILINE)
    for opinion, move in zip(game["opinions"][:-1], game["moves"], strict=True):
        assert move in [row["words"] for row in opinion]
        assert sum(row["value"] for row in opinion) == pytest.approx(1, abs=1e-3)
    assert not re.search(r"(src|href)=\\?\"[^#]|https?:", page)
    assert "already exists" in cli("watch pyramid --out game.html", code=2).err


def test_a_replay_goes_on_from_a_state_and_keeps_names_as_text():
    agent, start = make_agent("value", "pyramid"), OPENING.after(21)
    agent.name = "</script><b>"
    replay = Replay(start, agent)
    assert replay.end == list(playthrough(agent, start))[-1]
    assert agent.name not in replay.html
    assert ElementTree.fromstring(replay._repr_html_()).get("sandbox") == "allow-scripts"
    with pytest.raises(ValueError, match="from the game 'scorpion'"):
        Replay(State.new("scorpion", deal=0), agent)


class Fickle(Agent):
    """Its choices come from a generator that nothing else can set."""

    draws = np.random.default_rng(0)

    def choose(self, observations, masks):
        return (self.draws.random(masks.shape) * masks).argmax(axis=1)


@pytest.mark.parametrize(
    ("name", "game", "deal"),
    [("random", "pyramid", 0), ("fickle", "pyramid", 0), ("planner@0.1", "scorpion", 33)],
)
def test_a_replay_ranks_first_the_move_that_its_agent_played(name, game, deal):
    agent = Fickle(game, "cards") if name == "fickle" else make_agent(name, game)
    page = Replay(State.new(game, deal=deal), agent).html
    shown = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    for opinion, played in zip(shown["opinions"][:-1], shown["actions"], strict=True):
        assert opinion[0]["action"] == played
        assert opinion[0]["value"] == max(row["value"] for row in opinion)


def test_a_game_that_made_money_is_not_called_lost():
    ends = [first_moves("vegas", deal, 999) for deal in range(30)]
    ahead = next(end for end in ends if 11 <= end.score < 52)
    behind = next(end for end in ends if end.score < 11)
    assert outcome_of(ahead).startswith(f"Ended ahead, score {ahead.score} (+$")
    assert outcome_of(behind).startswith(f"Lost, score {behind.score} (-$")


def test_an_agent_that_sees_hidden_cards_is_labelled():
    agent = make_agent("random", "pyramid")
    assert "sees all cards" not in opinion_heading(agent)
    agent.obs = "revealed"
    assert "sees all cards" in opinion_heading(agent)


GIVES_UP = """
class AfterThree:
    obs = "cards"

    def start(self, count):
        self.made = 0

    def act(self, observations, masks, games):
        self.made += 1
        return [21 if self.made <= 3 else -1]
"""


def test_watch_plays_an_agent_with_a_memory_until_it_gives_no_move(cli, tmp_path):
    (tmp_path / "gives_up.py").write_text(GIVES_UP)
    out = cli("watch pyramid --deal 0 --agent gives_up:AfterThree").out
    assert re.findall(r"^\d+\. discard", out, re.MULTILINE)[-1] == "3. discard"
    assert "The agent gave no move" in out
    assert out.endswith("Lost, score 0.\n")


def test_each_frame_of_a_gif_has_its_caption(cli, tmp_path):
    cli("watch scorpion --agent random --deal 33 --out game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        bands = {
            np.array(gif.seek(i) or gif.convert("L"))[HEIGHT:].tobytes()
            for i in range(gif.n_frames)
        }
        assert len(bands) == gif.n_frames > 1
