"""Going through one game: what each move gave away, and how the win chance swung after it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.evaluation.hindsight import Hindsight, hindsight_of
from solitaire_agents.evaluation.report import Columns, Tables, labelled
from solitaire_agents.evaluation.statistics import rounded
from solitaire_agents.judging.labels import SOLVER, is_solver, label, load_judge, seed_from
from solitaire_agents.judging.luck import LuckMeter
from solitaire_agents.loading.catalogue import agent_names
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.playing import opinion_of
from solitaire_agents.ui.words import heading, outcome_of
from solitaire_agents.utils.terminal import printable
from solitaire_env import State, __version__, card_text, load_game
from solitaire_env.authoring import Array
from solitaire_env.states.state import check_state

REVIEW_FORMAT = 1

_LISTED = 5  # losses, and swings
_LEAST = 0.01  # a smaller loss or swing is within the judge's own error


class ShownCard(NamedTuple):
    move: int  # the one that showed it, from 1
    card: str
    luck: float


@dataclass(frozen=True, repr=False)
class Review(Tables):
    """What `review` found. `print` it, take `rows()` or `to_dict()`, or give it to `Replay`.

    Attributes:
        state: The game.
        judge: The judge's name.
        chances: `[moves + 1, num_actions]`: the win chance of each action in each position of the
            game, the last one included. NaN is an illegal action, or an undecided one. A played
            move has at least the chance that followed it with no card shown, up to the best move's.
        cards: The `move`, `card` and `luck` of each card that a move showed.
        sees_all_cards: Whether the judge is the solver.
    """

    state: State
    judge: str
    chances: Array = field(compare=False)
    cards: list[ShownCard]
    sees_all_cards: bool = False

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each move, as `pandas.DataFrame` takes them.

        The keys are `move` (from 1); `played` and `best` (actions), with `played_text` and
        `best_text`; their `chance` and `best_chance`; `loss`, the difference of those; `swing`, the
        next position's best chance, or at the end the result, less `chance`; and `luck`, that of
        the cards that the move showed. What the solver left undecided is None.
        """
        return [self._row(index) for index in range(len(self.state.actions))]

    @cached_property
    def best_chances(self) -> list[float]:
        """Each position's best chance, or NaN if undecided. That of a game's end is its result."""
        best = []
        for state, chances in zip(positions_of(self.state), self.chances, strict=True):
            legal = chances[state.legal]
            # An undecided move may be a better one than any that is known, unless that one wins.
            best.append(1.0 if 1 in legal else float(legal.max(initial=state.won)))
        return best

    def _row(self, index: int) -> dict[str, Any]:
        before = self.state.before(index)
        played = self.state.actions[index]
        chances = self.chances[index]
        known = np.nan_to_num(chances, nan=-1)
        best = played if known[played] == known.max() else int(known.argmax())
        best_chance = self.best_chances[index]
        decided = not np.isnan(best_chance)
        return {
            "move": index + 1,
            "played": played,
            "played_text": before.describe(played),
            "best": best if decided else None,
            "best_text": before.describe(best) if decided else None,
            "chance": _number(chances[played]),
            "best_chance": _number(best_chance),
            "loss": _number(best_chance - chances[played]),
            "swing": _number(self.best_chances[index + 1] - chances[played]),
            "luck": sum((card.luck for card in self.cards if card.move == index + 1), 0.0),
        }

    def mistakes(self) -> list[dict[str, Any]]:
        """The rows of the moves that gave away at least a point, the worst first."""
        found = [row for row in self.rows() if (row["loss"] or 0) >= _LEAST]
        return sorted(found, key=lambda row: -row["loss"])

    def greatest_swings(self) -> list[dict[str, Any]]:
        """The rows of the few moves with the greatest swings, from the best to the worst."""
        telling = [row for row in self.rows() if abs(row["swing"] or 0) >= _LEAST]
        greatest = sorted(telling, key=lambda row: -abs(row["swing"]))[:_LISTED]
        return sorted(greatest, key=lambda row: -row["swing"])

    def shown_by(self, move: int) -> str:
        """The hidden cards that a move showed, in words. Moves count from 1."""
        return " ".join(card.card for card in self.cards if card.move == move)

    @property
    def loss(self) -> float:
        """The win chance that all moves together gave away."""
        return sum((row["loss"] or 0 for row in self.rows()), 0.0)

    @property
    def luck(self) -> float:
        """The luck of all shown cards together."""
        return sum((card.luck for card in self.cards), 0.0)

    @cached_property
    def hindsight(self) -> Hindsight | None:
        """What a solver that sees all cards says, once the game is over. It can take seconds."""
        return None if self.state.legal else hindsight_of(self.state)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format": REVIEW_FORMAT,
            "version": __version__,
            "game": self.state.game,
            "deal": self.state.deal,
            "rules": dict(self.state.variant),
            "outcome": self.state.outcome(),
            "judge": self.judge,
            "sees_all_cards": self.sees_all_cards,
            "loss": self.loss,
            "luck": self.luck,
            "moves": self.rows(),
            "cards": [card._asdict() for card in self.cards],
            "hindsight_seeing_all_cards": self.hindsight and self.hindsight.summary,
        }

    @property
    def title(self) -> str:
        return f"{heading(self.state)}, judged by {labelled(self.judge, self.sees_all_cards)}"

    def tables(self) -> list[Columns]:
        mistakes = self.mistakes()[:_LISTED]
        swings = self.greatest_swings()
        worst = {
            "worst moves": [f"{row['move']}. {row['played_text']}" for row in mistakes],
            "chance": [f"{row['chance']:.1%}" for row in mistakes],
            "better": [row["best_text"] for row in mistakes],
            "its chance": [f"{row['best_chance']:.1%}" for row in mistakes],
            "points lost": [f"{100 * row['loss']:.1f}" for row in mistakes],
        }
        greatest = {
            "greatest swings": [f"{row['move']}. {row['played_text']}" for row in swings],
            "showed": [self.shown_by(row["move"]) or "-" for row in swings],
            "chance": [f"{row['chance']:.1%}" for row in swings],
            "points of swing": [rounded(100 * row["swing"], 1, "+") for row in swings],
        }
        return [table for table, rows in ((worst, mistakes), (greatest, swings)) if rows]

    def footnotes(self) -> list[str]:
        lines = [f"{outcome_of(self.state) or 'Not finished'}. {self.totals()}", self.viewpoint()]
        if self.hindsight:
            lines.append(f"Hindsight, by a solver that sees all cards: {self.hindsight.summary}")
        return lines

    def totals(self) -> str:
        """How the opening's chance, the swings and the losses add up to the result, in words."""
        rows = self.rows()
        if undecided := sum(row["loss"] is None or row["swing"] is None for row in rows):
            return f"The moves gave away {100 * self.loss:.1f} points, with {undecided} undecided."
        if np.isnan(self.best_chances[0]):
            return "The opening is undecided."
        opening = round(100 * self.best_chances[0], 1)
        end = round(100 * self.best_chances[-1], 1)
        losses = round(100 * self.loss, 1)
        swings = round(end - opening + losses, 1)  # so that the rounded figures add up too
        words = f"The opening's chance of {opening:.1f}%,"
        if swings:
            words += f" plus swings of {rounded(swings, 1, '+')} points,"
        words += f" less losses of {losses:.1f} points,"
        words += f" is the {'chance now' if self.state.legal else 'result'}: {end:g}%."
        if small := round(100 * sum(row["loss"] for row in rows if row["loss"] < _LEAST), 1):
            words += f" Losses of under a point are not listed, and make up {small:.1f} of those."
        return words

    def viewpoint(self) -> str:
        """What the judge knew, and so what counts as a mistake and what a swing is."""
        if not _hides_cards(self.state):
            return "No card is hidden in this game, so a swing is only the judge's second thoughts."
        if self.sees_all_cards:
            return "The solver sees all cards, so it also blames a good bet that lost."
        return (
            "The judge sees only what the player saw: a good bet that lost is not a mistake."
            " A swing is the cards' luck and the judge's second thoughts."
        )

    def __repr__(self) -> str:
        return printable(f"<Review of {self.title}: {len(self.state.actions)} moves>")


def review(state: State, judge: Any = None) -> Review:
    """Grade every move of the game that led to a state, and the luck of every card that it showed.

    Args:
        state: A game, finished or not.
        judge: An agent with a value network, its name or its run. It sees what the player saw.
            Or "solver", which sees all cards: to it every chance is 0 or 1, and nothing is luck.
            By default "best", as for hints, or "value" in a game that has no planner.

    Examples:
        >>> end = evaluate("greedy", "golf", 1).state("greedy", 0)
        >>> worst = max(review(end).rows(), key=lambda row: row["loss"])
        >>> worst["best"] != worst["played"], worst["chance"] < worst["best_chance"]
        (True, True)
    """
    state = check_state(state)
    states = positions_of(state)
    if is_solver(judge):
        return Review(state, SOLVER, label(states, SOLVER), [], sees_all_cards=True)
    if judge is None:
        judge = "best" if "planner" in agent_names(state.game) else "value"
    agent = load_judge(judge, load_game(state.game), state.variant)
    cards = _shown_cards(state, agent)
    chances = np.array([_chances(agent, position) for position in states])
    _credit_what_was_reached(chances, state, {card.move for card in cards})
    return Review(state, agent.name, chances, cards)


def _credit_what_was_reached(chances: Array, end: State, revealing: set[int]) -> None:
    """Raise each played move's chance, in place, to the best that followed it with no card shown.

    A judge's search is limited, so it may find only later what a move was worth. No move is raised
    above the best one, and so the judge's own choice still has no loss.

    Args:
        chances: `[moves + 1, num_actions]`, with NaN for illegal actions.
        end: The game.
        revealing: The moves that showed a card, counted from 1.
    """
    reached = np.nanmax(chances[-1], initial=end.won)
    for index, played in reversed([*enumerate(end.actions)]):
        best = np.nanmax(chances[index])
        if index + 1 in revealing:
            reached = best
        else:
            chances[index, played] = np.clip(reached, chances[index, played], best)
            reached = max(reached, best)


def positions_of(end: State) -> list[State]:
    """Every position of a game, from its deal to this one."""
    return [*map(end.before, range(len(end.actions))), end]


def _hides_cards(state: State) -> bool:
    hidden = load_game(state.game).hidden
    return hidden is None or bool(hidden.cards(state.before(0).position))


def _chances(judge: Agent, state: State) -> Array:
    """`[num_actions]`, as the judge's hint has them."""
    chances = np.full(judge.game.actions, np.nan)
    if state.legal:
        seed_from(judge, state)
        opinion = opinion_of(judge, state)
        chances[[*opinion]] = [*opinion.values()]
    return chances


def _shown_cards(state: State, judge: Agent) -> list[ShownCard]:
    if not _hides_cards(state):
        return []
    deck = np.array(state.deck, np.int8)
    actions = np.array(state.actions, np.uint8)
    moves, cards, luck = LuckMeter(judge).of_cards(deck, actions)
    return [
        ShownCard(move + 1, card_text(card), amount)
        for move, card, amount in zip(moves.tolist(), cards.tolist(), luck.tolist(), strict=True)
    ]


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
