import json
import re
from dataclasses import replace

import numpy as np
import pytest

from helpers import ROOT, random_game, seen
from solitaire_agents import Replay, evaluate, label, make_agent
from solitaire_agents.judging.luck import LuckMeter
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.review import positions_of, review
from solitaire_env import State, saving

WINNABLE = 3


@pytest.fixture(scope="module")
def end():
    return evaluate("greedy", "golf", [WINNABLE], ceiling=False).state("greedy", 0)


def test_a_row_has_the_moves_chance_beside_the_best_and_the_luck_that_followed(end):
    rows = review(end, "value").rows()
    chances = label(map(end.before, range(len(end.actions))))
    moves, _, luck = LuckMeter(make_agent("value", "golf")).of_cards(
        np.array(end.deck, np.int8), np.array(end.actions, np.uint8)
    )
    assert [row["played"] for row in rows] == list(end.actions)
    assert [row["played_text"] for row in rows] == end.moves()
    for index, row in enumerate(rows):
        assert row["move"] == index + 1
        assert row["chance"] == chances[index, row["played"]]
        assert row["best_chance"] == chances[index, row["best"]] == np.nanmax(chances[index])
        assert row["loss"] == row["best_chance"] - row["chance"]
        assert (row["best"] == row["played"]) == (row["loss"] == 0)
        assert row["luck"] == luck[moves == index].sum()


def test_the_table_lists_the_worst_moves_and_tells_the_judge_from_hindsight(end):
    reviewed = review(end)
    worst = max(reviewed.rows(), key=lambda row: row["loss"])
    greatest = max(reviewed.rows(), key=lambda row: abs(row["swing"]))
    moves, swings = reviewed.tables()
    assert moves["worst moves"][0] == f"{worst['move']}. {worst['played_text']}"
    assert min(map(float, moves["points lost"])) >= 1
    assert f"{100 * greatest['swing']:+.1f}" in swings["points of swing"]
    for shown in (str(reviewed), reviewed._repr_html_()):
        assert "a good bet that lost is not a mistake" in shown
        assert "Hindsight, by a solver that sees all cards: The deal could be won" in shown


@pytest.mark.parametrize("finished", [True, False])
def test_the_openings_chance_the_swings_and_the_losses_add_up_to_the_result(end, finished):
    state = end if finished else end.before(12)
    reviewed = review(state)
    rows = reviewed.rows()
    result = float(state.won) if finished else np.nanmax(label([state], "best"))
    swings = sum(row["swing"] for row in rows)
    assert rows[0]["best_chance"] + swings - reviewed.loss == pytest.approx(result)
    assert all(0 <= row["chance"] + row["swing"] <= 1 for row in rows)
    opening, swung, lost, said, *_ = map(float, re.findall(r"[-+]?\d+\.?\d*", reviewed.totals()))
    assert opening + swung - lost == pytest.approx(said)
    assert swung == pytest.approx(100 * swings, abs=0.15)


@pytest.mark.parametrize("moves", [0, 12])
def test_the_review_of_an_unfinished_game_tells_nothing_of_its_hidden_cards(end, moves):
    state = end.before(moves)
    twin = State("golf", state.deck[:45] + state.deck[:44:-1], state.actions)
    state = replace(state, deal=None)
    assert review(state).to_dict() == review(twin).to_dict()
    assert Replay(review(state)).html == Replay(review(twin)).html
    assert "Not finished" in str(review(state))


@pytest.fixture(scope="module")
def vegas_planner():
    """One for all tests, as it remembers its rollouts."""
    return make_agent("best", "vegas")


@pytest.fixture(scope="module", params=["vegas_same_table", "vegas_saw"])
def vegas(request, vegas_planner):
    return review(saving.load(ROOT / f"tests/cases/reviews/{request.param}.txt"), vegas_planner)


@pytest.mark.slow
def test_a_move_that_shows_no_card_has_the_chance_of_the_position_after_it(vegas, vegas_planner):
    """In hints, which know nothing of what is played next."""
    game = InteractiveGame(vegas.state, vegas_planner)
    hints = [game.hint(state).opinion for state in positions_of(vegas.state)[:-1]]
    gaps = [
        abs(max(hints[move].values()) - hints[move - 1][played])
        for move, played in enumerate(vegas.state.actions[:-1], 1)
        if not vegas.shown_by(move)
    ]
    assert len(gaps) > 25
    assert max(gaps) < 0.04
    assert np.mean(gaps) < 0.01


@pytest.mark.parametrize("judge", ["best", "value"])
@pytest.mark.slow
def test_a_move_is_no_mistake_if_the_position_after_it_is_worth_the_better_move(vegas, judge):
    reviewed = vegas if judge == "best" else review(vegas.state, judge)
    for row in reviewed.rows():
        if not reviewed.shown_by(row["move"]):
            shortfall = row["best_chance"] - reviewed.best_chances[row["move"]]
            assert row["loss"] <= max(shortfall, 0)


def test_what_a_short_search_finds_only_later_is_credited_to_the_moves_before(end):
    judge = make_agent("value", "golf")
    judge.search = 1
    reviewed = review(end, judge)
    chances = label(positions_of(end)[:-1], judge)
    judged = chances[np.arange(len(chances)), end.actions]
    raised = [row for row in reviewed.rows() if row["chance"] != judged[row["move"] - 1]]
    assert raised
    for row in raised:
        assert not reviewed.shown_by(row["move"])
        assert row["best_chance"] == np.nanmax(chances[row["move"] - 1]) >= row["chance"]


@pytest.mark.parametrize(
    ("game", "deal"),
    [("golf", 14), ("scorpion", 33), pytest.param("tripeaks", 0, marks=pytest.mark.slow)],
)
def test_the_default_judge_finds_no_fault_with_the_default_hints(game, deal):
    playing = InteractiveGame(State.new(game, deal=deal), make_agent("best", game))
    while playing.state.legal:
        playing.play(playing.hint(playing.state).action)
    assert review(playing.state).loss == 0
    assert playing.agents_game(playing.state) == playing.state


def test_a_planners_labels_are_its_assessments_and_rank_its_own_move_first(end):
    planner = make_agent("planner", "golf")
    states = positions_of(end)[:-1]
    for state, labels in zip(states, label(states, planner), strict=True):
        np.testing.assert_array_equal(labels, planner.assess(*seen(state))[0])
        assert labels[planner.act(*seen(state))[0]] == np.nanmax(labels)


def test_the_solver_blames_one_move_and_says_that_it_sees_all_cards(end):
    reviewed = review(end, "solver")
    [blamed] = reviewed.mistakes()
    assert (blamed["loss"], blamed["move"]) == (1, reviewed.hindsight.last_chance + 1)
    assert {row["luck"] for row in reviewed.rows()} == {0}
    assert reviewed.to_dict()["sees_all_cards"]
    assert "judged by solver (sees all cards)" in str(reviewed)
    assert "Judge: solver (sees all cards)" in Replay(reviewed).html


def test_an_undecided_move_is_not_taken_for_a_loss_or_for_the_best(end):
    reviewed = review(end.before(1), "solver")
    reviewed.chances[0, end.before(0).legal] = np.nan
    reviewed.chances[0, end.actions[0]] = 0
    [row] = reviewed.rows()
    assert (row["chance"], row["best"], row["loss"]) == (0, None, None)
    assert "1 undecided" in str(reviewed)


def test_a_forfeited_game_can_be_reviewed():
    reviewed = review(replace(random_game("golf", WINNABLE, 2), forfeited=True))
    assert len(reviewed.rows()) == 2
    assert "NaN" not in Replay(reviewed).html


def test_a_page_keeps_a_judges_name_as_text_and_takes_no_agent(end):
    judge = make_agent("value", "golf")
    judge.name = "</script><b>"
    assert judge.name not in Replay(review(end, judge)).html
    with pytest.raises(ValueError, match="takes no agent"):
        Replay(review(end), judge)


def test_the_command(cli, tmp_path, end):
    saving.save(end, tmp_path / "game.txt")
    assert cli("review game.txt --out game.html").out == f"{review(end)}\n"
    assert (tmp_path / "game.html").read_text("utf-8") == Replay(review(end)).html
    assert json.loads(cli("review game.txt --json").out)["moves"] == review(end).rows()
    assert "already exists" in cli("review game.txt --out game.html", code=2).err
    assert "must end in .html" in cli("review game.txt --out game.txt --overwrite", code=2).err
    assert "no win chances" in cli("review game.txt --judge ppo", code=2).err
    assert "lost.txt" in cli("review lost.txt", code=2).err
