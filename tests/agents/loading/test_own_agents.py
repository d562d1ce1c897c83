"""What a user's agent is told of its games, and what happens when it gives no move or fails."""

import numpy as np
import pytest

from solitaire_agents import NO_ACTION, Agent, evaluate, make_agent
from solitaire_agents.loading.adapters import as_agent
from solitaire_agents.players.playing import playthrough
from solitaire_env import Simulator, State, load_game


class Counting:
    """Takes its nth legal action on a game's nth step, so it needs to know which game is which."""

    obs = "cards"

    def start(self, count):
        self.steps = np.zeros(count, int)

    def act(self, observations, masks, games):
        self.steps[games] += 1
        nths = self.steps[games] % masks.sum(axis=1)
        return np.array([np.flatnonzero(mask)[n] for mask, n in zip(masks, nths, strict=True)])


class CountingAgent(Agent):
    def __init__(self, **keywords):
        super().__init__("golf", "cards", **keywords)

    start = Counting.start
    choose = Counting.act


def played_alone(agent, deal):
    return [*playthrough(as_agent(agent, load_game("golf")), State.new("golf", deal=deal))][-1]


class Logging(CountingAgent):
    def act(self, observations, masks):
        return super().act(observations, masks)


@pytest.mark.parametrize(
    "agent", [Counting(), CountingAgent(), CountingAgent(skip_forced=True), Logging()]
)
def test_games_side_by_side_are_played_as_each_is_alone(agent):
    report = evaluate({"mine": agent}, "golf", range(100, 108), ceiling=False)
    assert len(set(report.games["mine"]["moves"])) > 1
    for index, deal in enumerate(range(100, 108)):
        assert report.state("mine", index).actions == played_alone(agent, deal).actions


@pytest.mark.slow
def test_jobs_change_nothing_for_an_agent_with_a_memory():
    here, there = (evaluate(Counting(), "golf", 510, ceiling=False, jobs=n) for n in (1, 2))
    assert (here.games["Counting"] == there.games["Counting"]).all()


def test_start_is_called_only_for_an_agent_that_names_games():
    class Plain:
        def start(self):
            raise AssertionError

        def act(self, observations, masks):
            return masks.argmax(axis=1)

    class OwnAct(CountingAgent):
        start = Plain.start
        act = choose = Plain.act

    for agent in (Plain(), OwnAct()):
        assert evaluate(agent, "golf", 2, ceiling=False).results[0].games == 2


class Hesitant(Counting):
    """Gives no move so many times before each of its moves, in the games with even numbers."""

    def __init__(self, pauses):
        self.pauses = pauses

    def act(self, observations, masks, games):
        self.steps[games] += 1
        waits = (games % 2 == 0) & (self.steps[games] % (self.pauses + 1) != 0)
        return np.where(waits, NO_ACTION, masks.argmax(axis=1))


def test_no_action_leaves_the_position_and_five_in_a_row_lose():
    agents = {str(pauses): Hesitant(pauses) for pauses in (0, 4, 5)}
    prompt, slow, lost, _ = evaluate(agents, "golf", 4, ceiling=False).games.values()
    assert (slow["history"] == prompt["history"]).all()
    assert slow["no_actions"].tolist() == (prompt["moves"] * [4, 0, 4, 0]).tolist()
    assert lost["no_actions"].tolist() == [5, 0, 5, 0]
    assert lost["forfeited"].tolist() == [True, False, True, False]
    assert lost["moves"].tolist() == (prompt["moves"] * [0, 1, 0, 1]).tolist()
    assert not slow["forfeited"].any() and not lost["illegal_moves"].any()
    assert played_alone(Hesitant(4), 0) == played_alone(Hesitant(0), 0)
    assert played_alone(Hesitant(5), 0).forfeited


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda masks: {}["key"], "raised KeyError: 'key'"),
        (lambda masks: open("/no/such/file"), "raised .*/no/such/file"),  # noqa: PTH123, SIM115
        (lambda masks: next(iter([])), "raised StopIteration"),
        (lambda masks: masks.argmax(), "must give one integer action for each of 3"),
        (lambda masks: masks[:, 0] * 1.0, "must give one integer .* not float64"),
        (lambda masks: masks[:, 0] * 0 - 2, "gave -2, and an action must be from 0"),
    ],
)
def test_a_failure_names_the_agent_and_the_cause(answer, cause):
    class Faulty:
        def act(self, observations, masks):
            return answer(masks)

    with pytest.raises(ValueError, match=f"^Faulty {cause}"):
        evaluate(Faulty(), "golf", 3)


@pytest.mark.parametrize("name", ["value", "planner"])
def test_values_are_what_the_search_finds_where_a_card_is_due(name):
    agent, sim = make_agent(name, "golf"), Simulator("golf", deals=range(50))
    after = sim.afterstates(agent.facts)
    searched = make_agent("value", "golf").assess(sim.observe("cards"), sim.masks())
    expected = searched[after.rows, after.actions][after.reveals]
    assert len(expected) == 50
    for rows in (after.observations, after.observations.astype(np.float32)):
        assert agent.values(rows)[after.reveals] == pytest.approx(expected, abs=1e-6)
    assert agent.values(after.observations[:0]).shape == (0,)


def test_values_refuses_rows_that_are_not_facts():
    agent, sim = make_agent("value", "golf"), Simulator("golf", deals=range(2))
    facts = sim.observe("facts")
    for wrong, cause in (
        (sim.observe("cards"), "must have shape"),
        (facts[0], "must have shape"),
        (facts / 7, "whole numbers"),
        (facts * [[1], [1000]], "row 1 must hold numbers from 1 to 1,816"),
        (-facts, "row 0"),
        (facts[:, ::-1] * (np.arange(facts.shape[1]) > 0), "row 0"),
    ):
        with pytest.raises(ValueError, match=f"rows of obs='facts': .*{cause}"):
            agent.values(wrong)
