"""The result of an evaluation."""

from dataclasses import dataclass, field, replace
from typing import Any

from solitaire_agents.evaluation.deals import Deals, clusters_of, deal_of, states_among
from solitaire_agents.evaluation.formats import cells
from solitaire_agents.evaluation.formats.summary import Columns, Summary, labelled, signed, titled
from solitaire_agents.evaluation.intervals import with_interval
from solitaire_agents.evaluation.judged import Judgement
from solitaire_agents.evaluation.rollouts import figures_of
from solitaire_agents.evaluation.rows import Ceiling, Row
from solitaire_agents.players.agent import Agent
from solitaire_env import State, __version__, deck_text, load_game
from solitaire_env.authoring import Array, Variant
from solitaire_env.records.starts import Items
from solitaire_env.solver.dealer import solver_for

REPORT_FORMAT = 1


@dataclass(frozen=True, repr=False)
class Report(Summary):
    """What `evaluate` found. `print` it for people, or take `to_dict()` or `rows()` for programs.

    Attributes:
        deals: Which were played, in words.
        aces: The same as `rules["aces"]`, and "wild" in a game without that keyword.
        results: A `Row` for each agent, with `random` last.
        ceiling: What a solver that sees all cards wins, if it was asked.
        notes: What a reader of the figures should know.
        items: The deal numbers, decks or states that were played.
        verdicts: The solver's for each of them; "" where it was not asked.
        games: For each agent, a numpy record of each game.
        rules: The game's own keywords.
        baseline: The name of the agent that `over_baseline` is measured from.
        version: The package's; None in a report that release 0.2 or an earlier one pickled.
        judgement: With a judge, its name and what it found of each game.

    Examples:
        >>> report = evaluate("greedy", "pyramid", 100)
        >>> report.results[0].games, len(report.rows())
        (100, 200)
    """

    game: str
    deals: str
    aces: str
    seed: int
    results: list[Row]
    ceiling: Ceiling | None
    notes: list[str]
    items: Items = field(compare=False)
    verdicts: Array = field(compare=False)
    games: dict[str, Array] = field(compare=False)
    rules: dict[str, Any] = field(default_factory=dict)
    baseline: str | None = None
    version: str | None = None
    judgement: Judgement | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls,
        agents: dict[str, Agent],
        games: dict[str, Array],
        seconds: dict[str, float],
        deals: Deals,
        verdicts: Array,
        variant: Variant,
        baseline: str | None,
        seed: int,
        judgement: Judgement | None,
    ) -> "Report":
        """The figures for games that have been played. It has no notes yet."""
        game = agents["random"].game
        clusters = clusters_of(deals.items)
        rows = [
            Row.of(name, agent, games, seconds[name], baseline, verdicts, clusters)
            for name, agent in agents.items()
        ]
        if judgement:
            rows = [row.judged(judgement, games, baseline) for row in rows]
        ceiling = None
        if (verdicts != "").any():
            ceiling = Ceiling.of(verdicts, clusters, solver_for(game).verdict_caveat)
        return cls(
            game=game.name,
            deals=deals.in_words,
            aces=variant.get("aces", "wild"),
            seed=seed,
            results=rows,
            ceiling=ceiling,
            notes=[],
            items=deals.items,
            verdicts=verdicts,
            games=games,
            rules=dict(variant),
            baseline=baseline,
            version=__version__,
            judgement=judgement,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1 pickled reports without `rules`."""
        vars(self).update(state)
        if "rules" not in state:
            vars(self).update(rules=dict(load_game(self.game).variant(aces=self.aces)))

    @property
    def title(self) -> str:
        return titled(self.game, self.deals, self.rules)

    def rates(self) -> list[tuple[str, float, tuple[float, float]]]:
        """Each agent's label, win rate and interval."""
        return [
            (labelled(row.agent, row.sees_all_cards), row.win_rate, row.win_rate_ci)
            for row in self.results
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        head = ("version", "game", "deals", "aces", "rules", "seed", "baseline", "notes")
        return {
            "format": REPORT_FORMAT,
            **{name: getattr(self, name) for name in head},
            "judge": self.judgement and self.judgement.judge,
            "results": [row.to_dict() for row in self.results],
            "ceiling": self.ceiling and self.ceiling.to_dict(),
        }

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each agent and deal, as `pandas.DataFrame` takes them."""
        tables = [self.games_of(row.agent) for row in self.results]
        return [
            dict(zip(table, row, strict=True))
            for table in tables
            for row in zip(*table.values(), strict=True)
        ]

    def games_of(self, agent: str) -> dict[str, list[Any]]:
        """One agent's part of `rows`, as columns."""
        results = self.games[agent]
        deals = map(deal_of, self.items)
        figures = [name for name in figures_of(load_game(self.game)) if name != "no_actions"]
        columns = {
            "agent": [agent] * len(results),
            "deal": [deck_text(deal) if isinstance(deal, tuple) else deal for deal in deals],
            "verdict_seeing_all_cards": [each or "unknown" for each in self.verdicts.tolist()],
            **{name: results[name].tolist() for name in figures},
        }
        if states_among(self.items):
            columns["moves_before"] = [len(getattr(item, "actions", ())) for item in self.items]
        if seers := [row.agent for row in self.results if row.sees_all_cards]:
            columns["sees_all_cards"] = [agent in seers] * len(results)
        # It comes last so that the released columns keep their places. Old pickles lack it.
        counted = "no_actions" in (results.dtype.names or ())
        columns["no_actions"] = results["no_actions"].tolist() if counted else [0] * len(results)
        if self.judgement:
            columns["loss"] = self.judgement.losses[agent].tolist()
        return columns

    def start(self, index: int) -> State:
        """Where the games on the `index`-th deal began."""
        item = self.items[index]
        if isinstance(item, State):
            return item
        given: dict[str, Any] = {"deck" if isinstance(item, tuple) else "deal": item}
        return State.new(self.game, **given, **self.rules)

    def state(self, agent: str, index: int) -> State:
        """Where an agent's game on the `index`-th deal ended."""
        start = self.start(index)
        result = self.games[agent][index]
        actions = (*start.actions, *result["history"][: result["moves"]].tolist())
        return replace(start, actions=actions, steps=len(actions))

    def tables(self) -> list[Columns]:
        rows = self.results
        wins = {
            "wins": [with_interval(row.win_rate, row.win_rate_ci) for row in rows],
            "points over random": [
                with_interval(row.over_random, row.over_random_ci, "+") for row in rows
            ],
        }
        judged = {
            "adjusted wins": [
                with_interval(row.adjusted_win_rate, row.adjusted_win_rate_ci) for row in rows
            ],
            "adjusted over random": [
                with_interval(row.adjusted_over_random, row.adjusted_over_random_ci, "+")
                for row in rows
            ],
        }
        leads = {}
        if self.baseline not in (None, "random"):
            leads[f"points over {self.baseline}"] = [
                with_interval(row.over_baseline, row.over_baseline_ci, "+") for row in rows
            ]
            leads[f"adjusted over {self.baseline}"] = [
                with_interval(row.adjusted_over_baseline, row.adjusted_over_baseline_ci, "+")
                for row in rows
            ]
        scores = {
            "of winnable": [
                with_interval(row.share_of_winnable, row.share_of_winnable_ci) for row in rows
            ],
            "mean score": [cells.score(row.mean_score, row.mean_score_ci) for row in rows],
        }
        play = {
            "mean moves": [f"{row.mean_moves:.1f}" for row in rows],
            "illegal moves": [cells.count(row.illegal_moves) for row in rows],
        }
        if any(row.no_actions for row in rows):
            play["no actions"] = [cells.count(row.no_actions) for row in rows]
        for key, counted in load_game(self.game).statistics.items():
            play[counted.heading] = [cells.percent(row.statistics[key]) for row in rows]
        play["tokens"] = [cells.count(row.tokens) for row in rows]
        play["ms a game"] = [cells.milliseconds(row.seconds_per_game) for row in rows]
        return self.by_agent(wins, judged, leads, scores, play)

    def footnotes(self) -> list[str]:
        games = f"{len(self.items):,} games each; 95% intervals in brackets"
        return [signed(games, self.version), *str(self.ceiling or "").splitlines(), *self.notes]
