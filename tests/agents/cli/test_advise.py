"""solitaire-rl advise"""

import json
from pathlib import Path

import numpy as np
import pytest

from helpers import random_game
from solitaire_agents import label
from solitaire_env import State


def test_the_moves_have_the_judges_chances_with_the_best_first(cli):
    state = State.new("golf", deal=3)
    Path("table.txt").write_text(str(state).lower().replace("\n", "\r\n"), "utf-8-sig")
    moves = json.loads(cli("advise golf table.txt --agent value --json").out)["moves"]
    chances = label([state])[0]
    assert [move["action"] for move in moves] == sorted(state.legal, key=lambda a: -chances[a])
    for move in moves:
        assert move["text"] == state.describe(move["action"])
        assert np.isclose(move["chance"], chances[move["action"]])


def test_the_example_that_the_help_names_is_a_table_to_ask_about(cli):
    assert "--example > table.txt" in cli("advise --help").out
    table = cli("advise golf --example").out
    out = cli("advise golf - --agent value", typed=table.lower()).out
    state = State.new("golf", deal=0)
    heading, *lines = out.partition(f"as it was read:\n\n{state}\n\n")[2].splitlines()
    assert heading == "Each move's win chance, by value:"
    assert {line.partition("%  ")[2] for line in lines} == {*map(state.describe, state.legal)}


def test_rules_change_the_moves_and_a_policy_gives_no_win_chance(cli):
    for draw in (1, 3):
        state = State.new("klondike", deal=24, draw=draw)
        line = f"advise klondike - --agent random --rule draw={draw} --json"
        advice = json.loads(cli(line, typed=str(state)).out)
        assert sorted(move["action"] for move in advice["moves"]) == state.legal
        assert (advice["rules"], advice["measure"]) == ({"draw": draw}, "probability")


def test_a_finished_game_has_no_moves(cli):
    table = str(random_game("golf", 0))
    assert cli("advise golf - --agent greedy", typed=table).out.endswith("is over, and lost.\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("advise golf", "either a FILE"),
        ("advise golf - --example", "either a FILE"),
        ("advise golf missing.txt", "missing.txt"),
        ("advise golf -", "KS is in column 1 and in column 6"),
        ("advise golf - --rule draw=1", "unknown keyword"),
    ],
)
def test_mistakes_are_named(cli, line, message):
    table = str(State.new("golf", deal=3)).replace("8H", "KS")
    assert message in cli(line, typed=table, code=2).err
