"""The commands, as a person or a program would call them."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from helpers import cases, every_game, untimed
from solitaire_env import State, deck_of, deck_text, read_deals, saving, solve, solve_many

COMMANDS = ["demo", "train", "evaluate", "compare", "solve", "play", "watch", "record"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(cli, command):
    assert f" solitaire-rl {command}" in cli(f"{command} --help").out.partition("Examples:")[2]


def test_evaluate_json(cli):
    done = cli("evaluate pyramid --agent greedy --deals 1k --json")
    greedy, random = json.loads(done.out)["results"]
    assert (greedy["agent"], random["agent"], greedy["games"], done.err) == (
        "greedy",
        "random",
        1000,
        "",
    )
    assert greedy["win_rate_ci"][0] < greedy["wins"] / 1000 < greedy["win_rate_ci"][1]


def test_evaluate_writes_files_and_keeps_old_ones(cli, tmp_path):
    (tmp_path / "deals.txt").write_text(f"My deals\n33\n{deck_text(deck_of(49)).lower()}\n")
    line = "evaluate scorpion --deals-file deals.txt --report r.html --csv r.csv"
    done = cli(line)
    assert "2 winnable" in done.out
    assert done.err == "skipped line 1 as a title: 'My deals'\n"
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 5
    assert "already exists" in cli(line, code=2).err
    cli(line, "--overwrite")


def test_solve(cli):
    one = json.loads(cli("solve scorpion --deal 33 --json").out)
    state = State.new("scorpion", deal=33)
    for move in one["moves"]:
        state = state.after(state.parse(move))
    assert state.won
    assert "unwinnable" in cli("solve scorpion --deck", deck_text(deck_of(0))).out
    assert "Score 24, proved the best" in cli("solve pyramid --deal 2 --best").out
    many = cli("solve scorpion --deals 0-999 --only winnable --json").out
    deals = [row["deal"] for row in json.loads(many)["results"]]
    assert deals == cases("scorpion_winnable.json")[0]["below_1000"]
    assert cli("solve scorpion --deals 0-999 --only winnable --json --jobs 2").out == many


def test_rules_and_a_baseline(cli):
    line = "evaluate pyramid --agent ppo --baseline greedy --deals 20 --no-ceiling --json"
    report = untimed(cli(line, "--rule", "Aces=RANK").out)
    assert (report["aces"], report["rules"]) == ("rank", {"aces": "rank"})
    assert report["results"][0]["over_baseline"] > 0
    assert untimed(cli(line, "--aces", "rank").out) == report


def test_a_deal_goes_out_and_comes_back_as_json(cli, tmp_path):
    solved = json.loads(cli("solve golf --deal 5 --json --write-deal deal.json").out)
    text = (tmp_path / "deal.json").read_text()
    assert json.loads(text).keys() == {"tableau piles", "stock", "hole"}
    assert json.loads(cli("solve golf --json --deck", text).out) == {**solved, "deal": None}
    [row] = json.loads(cli("solve golf --json --deals-file deal.json").out)["results"]
    assert row == {"deal": deck_text(deck_of(5)), "verdict": solved["verdict"]}


EVERY_LINE = """
import sys
from solitaire_agents.cli import main
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    try:
        main()
    except SystemExit as stopped:
        assert stopped.code == 0, line
"""


@pytest.mark.parametrize("stream", ["closed pipe", "cp1252"])
def test_commands_do_their_work_on_any_stream(tmp_path, stream):
    (tmp_path / "\u0436.py").write_text("def first(obs, mask):\n    return mask.argmax()\n")
    lines = [
        "evaluate scorpion --agent \u0436:first --deals 40 --csv games.csv",
        "solve scorpion --deals 40 --csv verdicts.csv",
        "solve scorpion --deal 33",
        "watch scorpion --agent \u0436:first --deal 33",
        "play scorpion --agent greedy",
        *(f"{command} --help" for command in ["", *COMMANDS]),
    ]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-c", EVERY_LINE, *lines],
        input=b"rules\nhint\n",
        stdout=writer if stream == "closed pipe" else subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        cwd=tmp_path,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "games.csv").read_text("utf-8").count("\u0436:first") == 40
    assert len((tmp_path / "verdicts.csv").read_text().splitlines()) == 41


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "solitaire_agents.cli", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == "error: the command's output: No space left on device\n"
    assert done.returncode == 2


@every_game
def test_watch(cli, tmp_path, game):
    text = cli(f"watch {game} --agent ppo --deal 33").out
    cli(f"watch {game} --agent ppo --deal 33 --out game.gif")
    last_move = [line for line in text.splitlines() if line.partition(". ")[0].isdigit()][-1]
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == int(last_move.partition(".")[0]) + 1


def test_play_save_resume_and_finish(cli, tmp_path):
    won = State.new("scorpion", deal=33)
    for action in solve("scorpion", state=won).actions:
        won = won.after(action)
    first, *rest = won.moves()
    typed = ["rules", "hint", "undo", "2d on 3c", first, "undo", first.lower(), "save", "save"]
    out = cli("play scorpion --deal 33 --agent ppo", typed="\n".join(typed)).out
    for said in (
        "Only a king",
        "Hint: ",
        "no move to take back",
        "3C is not the exposed card",
        "Left ",
    ):
        assert said in out
    assert saving.load(tmp_path / "scorpion-33.txt") == won.before(1)
    assert "already exists" in cli("play scorpion --deal 33 --agent ppo", typed="save").out
    out = cli("play scorpion --resume scorpion-33.txt --agent ppo", typed="\n".join(rest)).out
    assert "You: Won, score 52.\nThe agent (ppo) on the same deal: " in out
    assert "from the game 'scorpion'" in cli("play pyramid --resume scorpion-33.txt", code=2).err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate chess", "game must be one of"),
        ("evaluate pyramid --agent nobody", "neither a trained run"),
        ("evaluate pyramid --deals 9-3", "names no deals"),
        ("evaluate pyramid --deals many", "takes a count"),
        ("evaluate pyramid --deals 1e15", "at most 10,000,000"),
        ("evaluate pyramid --suite hard", "suite must be one of"),
        ("evaluate pyramid --deals-file none.txt", "none.txt: No such file"),
        ("evaluate pyramid --csv no/where.csv", "no folder"),
        ("evaluate scorpion --aces rank", "no ace rule"),
        ("evaluate pyramid --rule draw=1", "unknown keyword 'draw'"),
        ("evaluate pyramid --agent os:getcwd", "is not an agent"),
        ("evaluate pyramid --csv same --report same", "need different files"),
        ("solve pyramid --deal 1 --write-deal deal.json", "has no `deal_format`"),
        ("solve pyramid", "say what to solve"),
        ("solve pyramid --deal 1 --deals 1-2", "cannot be used together"),
        ("solve pyramid --deal -1", "deal number must be"),
        ("solve pyramid --deck AC,AC,ZZ", "unknown: 'ZZ'; doubled: AC; missing: 2C"),
        ("watch pyramid --out game.mp4", "must end in .gif"),
        ("watch pyramid --agent greedy --window", "no display"),
        ("train scorpion --algo dqn", "trains with ppo"),
        ("play pyramid --resume .", "directory"),
    ],
)
def test_a_mistake_gets_one_line(cli, line, cause):
    done = cli(line, code=2)
    assert (done.out, done.err.count("\n")) == ("", 1)
    assert cause in done.err


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_solve_with_the_verdicts_of_the_first_deals(cli, monkeypatch, stop, status):
    batches = []

    def stopped_in_the_third(game, items, *rest):
        batches.append(len(items))
        if len(batches) == 3:
            signal.raise_signal(stop)
        return solve_many("scorpion", items)

    monkeypatch.setattr("solitaire_agents.cli.solve.solve_all", stopped_in_the_third)
    for name in ("all.csv", "all.partial.csv"):
        Path(name).write_text("earlier")
    handler = signal.getsignal(signal.SIGTERM)
    done = cli("solve scorpion --deals 0-999999 --json --csv all.csv --overwrite", code=status)
    assert signal.getsignal(signal.SIGTERM) is handler
    assert Path("all.csv").read_text() == Path("all.partial.csv").read_text() == "earlier"
    assert read_deals("all.partial-2.csv") == list(range(sum(batches[:2])))
    assert "Their verdicts are in all.partial-2.csv" in done.err
    found, solved = json.loads(done.out), sum(batches[:2])
    assert [row["verdict"] for row in found["results"]] == solve_many("scorpion", range(solved))
    assert found["untried"] == 1_000_000 - solved
    assert f"Stopped after the first {solved:,} deals" in done.err
