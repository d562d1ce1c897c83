"""The figures of a report: a row for each agent, and the solver's ceiling."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from solitaire_agents.evaluation.adjusted import Estimate, adjusted_lead, adjusted_rate
from solitaire_agents.evaluation.intervals import (
    Interval,
    mean_over_seeds_and_deals,
    over_seeds_and_deals,
    paired_difference,
    with_interval,
)
from solitaire_agents.evaluation.judged import Judgement
from solitaire_agents.players.agent import Agent
from solitaire_env.authoring import Array


@dataclass(frozen=True)
class Row:
    """One agent's figures. Intervals are 95%, and a figure that does not apply is None.

    Attributes:
        over_random: The difference in win rate from `random`, on the same deals.
        over_baseline: The same from the report's baseline.
        share_of_winnable: Its wins among the deals that the solver won.
        discard_rate: The same as `statistics.get("discard_rate")`.
        sees_all_cards: Whether its encoding shows the hidden cards.
        statistics: The rate of each of `Game.statistics`.
        no_actions: How often it gave `NO_ACTION`, in all games together.
        seconds_per_game: The CPU time that it played for, without compiling. `==` leaves it out.
        adjusted_win_rate: With a judge, the win rate with the luck of the cards taken out. The
            other adjusted figures are to their plain ones as this is to `win_rate`.
        loss_per_game: With a judge, the mean win chance that a game's moves gave away.
        tokens: What a language model used in all games, if its server said: the sum of
            `prompt_tokens` and `completion_tokens`.
    """

    agent: str
    games: int
    wins: int
    win_rate: float
    win_rate_ci: Interval
    over_random: float | None
    over_random_ci: Interval | None
    share_of_winnable: float | None
    share_of_winnable_ci: Interval | None
    mean_score: float
    mean_moves: float
    illegal_moves: int
    discard_rate: float | None
    over_baseline: float | None = None
    over_baseline_ci: Interval | None = None
    sees_all_cards: bool = False
    statistics: dict[str, float | None] = field(default_factory=dict, hash=False)
    mean_score_ci: Interval | None = None
    no_actions: int = 0
    seconds_per_game: float | None = field(default=None, compare=False)
    adjusted_win_rate: float | None = None
    adjusted_win_rate_ci: Interval | None = None
    adjusted_over_random: float | None = None
    adjusted_over_random_ci: Interval | None = None
    adjusted_over_baseline: float | None = None
    adjusted_over_baseline_ci: Interval | None = None
    loss_per_game: float | None = None
    tokens: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1 pickled rows without `statistics`."""
        vars(self).update({"statistics": {"discard_rate": state["discard_rate"]}} | state)

    @classmethod
    def of(
        cls,
        name: str,
        agent: Agent,
        games: dict[str, Array],
        seconds: float,
        baseline: str | None,
        verdicts: Array,
        clusters: Array | None,
    ) -> "Row":
        """The row of the agent called `name`. `games` has the results of every agent."""
        results = games[name]
        won = results["won"]
        over_random, over_random_ci = _lead(games, name, "random", clusters)
        over_baseline, over_baseline_ci = _lead(games, name, baseline, clusters)
        share, share_ci = _rate_among(won, verdicts == "winnable", clusters)
        statistics = {
            key: _share(int(results[counted.taken].sum()), int(results[counted.chances].sum()))
            for key, counted in agent.game.statistics.items()
        }
        return cls(
            agent=name,
            games=len(results),
            wins=int(won.sum()),
            win_rate=float(won.mean()),
            win_rate_ci=over_seeds_and_deals(won, clusters),
            over_random=over_random,
            over_random_ci=over_random_ci,
            share_of_winnable=share,
            share_of_winnable_ci=share_ci,
            mean_score=float(results["score"].mean()),
            mean_moves=float(results["moves"].mean()),
            illegal_moves=int(results["illegal_moves"].sum()),
            discard_rate=statistics.get("discard_rate"),
            over_baseline=over_baseline,
            over_baseline_ci=over_baseline_ci,
            sees_all_cards=agent.game.encodings[agent.obs].sees_all_cards,
            statistics=statistics,
            mean_score_ci=mean_over_seeds_and_deals(results["score"], clusters),
            no_actions=int(results["no_actions"].sum()),
            seconds_per_game=seconds / len(results),
            tokens=_total(results, "prompt_tokens", "completion_tokens"),
            prompt_tokens=_total(results, "prompt_tokens"),
            completion_tokens=_total(results, "completion_tokens"),
        )

    def judged(self, judgement: Judgement, games: dict[str, Array], baseline: str | None) -> "Row":
        """The row with the figures that a judge adds."""

        def lead_over(other: str | None) -> Estimate:
            if other is None or other == self.agent:
                return None, None
            return adjusted_lead(games, judgement.luck, [self.agent], [other])

        rate, rate_ci = adjusted_rate(games, judgement.luck, [self.agent])
        over_random, over_random_ci = lead_over("random")
        over_baseline, over_baseline_ci = lead_over(baseline)
        return replace(
            self,
            adjusted_win_rate=rate,
            adjusted_win_rate_ci=rate_ci,
            adjusted_over_random=over_random,
            adjusted_over_random_ci=over_random_ci,
            adjusted_over_baseline=over_baseline,
            adjusted_over_baseline_ci=over_baseline_ci,
            loss_per_game=float(judgement.losses[self.agent].mean()),
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures, with each statistic under its own key."""
        figures = asdict(self)
        statistics = figures.pop("statistics")
        return figures | {key: rate for key, rate in statistics.items() if key not in figures}


def _lead(
    games: dict[str, Array], name: str, other: str | None, clusters: Array | None
) -> tuple[float | None, Interval | None]:
    """One agent's win rate less another's, paired by deal."""
    if other is None or other == name:
        return None, None
    won = games[name]["won"]
    other_won = games[other]["won"]
    lead = (int(won.sum()) - int(other_won.sum())) / len(won)
    return lead, paired_difference(won, other_won, clusters)


def _rate_among(
    won: Array, chosen: Array, clusters: Array | None
) -> tuple[float | None, Interval | None]:
    if not chosen.any():
        return None, None
    interval = over_seeds_and_deals(won[chosen], None if clusters is None else clusters[chosen])
    return float(won[chosen].mean()), interval


def _total(results: Array, *counts: str) -> int | None:
    """The sum of counts that only some agents' records have."""
    if not {*counts} <= {*(results.dtype.names or ())}:
        return None
    return sum(int(results[name].sum()) for name in counts)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Ceiling:
    """How many of the deals that it tried can be won by a solver that sees all cards.

    Attributes:
        undecided: Those on which its budget ran out.
        win_rate: The share that it won. The true ceiling is from this to `highest_win_rate`.
        caveat: What the game's "unwinnable" takes for granted.
        untried: The deals that it was not run on, which count in no other figure.
    """

    winnable: int
    unwinnable: int
    undecided: int
    win_rate: float
    win_rate_ci: Interval
    sees_all_cards: bool = True
    caveat: str = ""
    untried: int = 0

    @classmethod
    def of(cls, verdicts: Array, clusters: Array | None = None, caveat: str = "") -> "Ceiling":
        tried = verdicts != ""
        winnable = verdicts[tried] == "winnable"
        lost = int((verdicts == "unwinnable").sum())
        return cls(
            winnable=int(winnable.sum()),
            unwinnable=lost,
            undecided=int((verdicts == "unknown").sum()),
            win_rate=float(winnable.mean()),
            win_rate_ci=over_seeds_and_deals(
                winnable, None if clusters is None else clusters[tried]
            ),
            caveat=caveat if lost else "",
            untried=int((~tried).sum()),
        )

    @property
    def tried(self) -> int:
        return self.winnable + self.unwinnable + self.undecided

    @property
    def highest_win_rate(self) -> float:
        """The share that is winnable if all the undecided deals are."""
        return (self.winnable + self.undecided) / self.tried

    @property
    def is_range(self) -> bool:
        """Whether over 1% are undecided, so that one number would mislead."""
        return 100 * self.undecided > self.tried

    @property
    def rate_text(self) -> str:
        if self.is_range:
            return f"between {self.win_rate:.1%} and {self.highest_win_rate:.1%}"
        bound = "at least " if self.undecided else ""
        return bound + with_interval(self.win_rate, self.win_rate_ci)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"highest_win_rate": self.highest_win_rate}

    def __str__(self) -> str:
        counts = (
            f"{self.winnable:,} winnable, {self.unwinnable:,} not, {self.undecided:,} undecided"
        )
        if self.untried:
            counts += f". The other {self.untried:,} are solved if you ask for the ceiling"
        lines = [
            f"Ceiling, by a solver that sees all cards: {self.rate_text}.",
            f"Deals: {counts}.",
            self.caveat,
        ]
        return "\n".join(filter(None, lines))
