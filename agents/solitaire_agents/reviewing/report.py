"""The result of a review."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.display import printable
from solitaire_agents.evaluation.formats.summary import Columns, Tables, labelled, titled
from solitaire_agents.evaluation.hindsight import Hindsight, hindsight_of
from solitaire_env import State, __version__
from solitaire_env.authoring import Array

REVIEW_FORMAT = 1

_LISTED = 5  # moves, and cards
_LEAST = 0.001  # a smaller loss or luck would print as next to nothing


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
        chances: What `label` gives for each position of the game, the last one included.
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
        `best_text`; their `chance` and `best_chance`; `loss`, the difference of those; and `luck`,
        that of the cards that the move showed. What the solver left undecided is None.
        """
        return [self._row(index) for index in range(len(self.state.actions))]

    def _row(self, index: int) -> dict[str, Any]:
        before = self.state.before(index)
        played = self.state.actions[index]
        chances = self.chances[index]
        known = np.nan_to_num(chances, nan=-1)
        best = played if known[played] == known.max() else int(known.argmax())
        # An undecided move may be a better one than any that is known.
        decided = chances[best] == 1 or not np.isnan(chances[before.legal]).any()
        best_chance = chances[best] if decided else np.nan
        return {
            "move": index + 1,
            "played": played,
            "played_text": before.describe(played),
            "best": best if decided else None,
            "best_text": before.describe(best) if decided else None,
            "chance": _number(chances[played]),
            "best_chance": _number(best_chance),
            "loss": _number(best_chance - chances[played]),
            "luck": sum((card.luck for card in self.cards if card.move == index + 1), 0.0),
        }

    def mistakes(self) -> list[dict[str, Any]]:
        """The rows of the moves that gave away at least a tenth of a point, the worst first."""
        found = [row for row in self.rows() if (row["loss"] or 0) >= _LEAST]
        return sorted(found, key=lambda row: -row["loss"])

    def luckiest_cards(self) -> list[ShownCard]:
        """The few cards whose luck, good or bad, was the greatest, from the best to the worst."""
        telling = [card for card in self.cards if abs(card.luck) >= _LEAST]
        greatest = sorted(telling, key=lambda card: -abs(card.luck))[:_LISTED]
        return sorted(greatest, key=lambda card: -card.luck)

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
        deal = "your deck" if self.state.deal is None else f"deal {self.state.deal}"
        game = titled(self.state.game, deal, self.state.variant)
        return f"{game}, judged by {labelled(self.judge, self.sees_all_cards)}"

    def tables(self) -> list[Columns]:
        mistakes = self.mistakes()[:_LISTED]
        cards = self.luckiest_cards()
        worst = {
            "worst moves": [f"{row['move']}. {row['played_text']}" for row in mistakes],
            "chance": [f"{row['chance']:.1%}" for row in mistakes],
            "better": [row["best_text"] for row in mistakes],
            "its chance": [f"{row['best_chance']:.1%}" for row in mistakes],
            "points lost": [f"{100 * row['loss']:.1f}" for row in mistakes],
        }
        luckiest = {
            "best and worst cards": [card.card for card in cards],
            "after move": [str(card.move) for card in cards],
            "points of luck": [f"{100 * card.luck:+.1f}" for card in cards],
        }
        return [table for table, rows in ((worst, mistakes), (luckiest, cards)) if rows]

    def footnotes(self) -> list[str]:
        lines = [f"{self.state.outcome() or 'Not finished'}. {self.totals()}", self.viewpoint()]
        if self.hindsight:
            lines.append(f"Hindsight, by a solver that sees all cards: {self.hindsight.summary}")
        return lines

    def totals(self) -> str:
        """The loss and the luck of the whole game, in words."""
        lost = f"The moves gave away {100 * self.loss:.1f} points of win chance"
        if not self.sees_all_cards:
            return f"{lost}, and the cards brought {round(100 * self.luck, 1) or 0:+.1f}."
        undecided = sum(row["loss"] is None for row in self.rows())
        return f"{lost}, with {undecided} undecided." if undecided else f"{lost}."

    def viewpoint(self) -> str:
        """What the judge knew, and so what counts as a mistake."""
        if self.sees_all_cards:
            return "The solver sees all cards, so it also blames a good bet that lost."
        return "The judge sees only what the player saw: a good bet that lost is not a mistake."

    def __repr__(self) -> str:
        return printable(f"<Review of {self.title}: {len(self.state.actions)} moves>")


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
