"""A game that is open in a tab, and all that its page is told."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from solitaire_agents.ui.gestures import Gestures
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.pieces import Pieces
from solitaire_agents.ui.words import heading, name_of, outcome_of, status_of, with_symbols
from solitaire_env import saving


@dataclass
class HostedGame:
    """A game on the server. A page quotes its turn, so that a stale request changes nothing."""

    game: InteractiveGame
    key: str
    can_review: bool
    turn: int = 0

    @cached_property
    def _rules(self) -> str:
        return with_symbols(self.game.rules(typing=False))

    def view(self) -> dict[str, Any]:
        """The game as JSON. No earlier position is looked at, so a long game is no slower."""
        game = self.game
        state = game.state
        pieces = Pieces()
        return {
            "key": self.key,
            "turn": self.turn,
            "game": state.game,
            "title": game.game.title,
            "heading": heading(state),
            "deal": None if state.deal is None else str(state.deal),  # too large for JavaScript
            "keywords": {name: str(value) for name, value in state.variant.items()},
            "rules": self._rules,
            "agent": name_of(game.agent),
            "legal": [{"action": a, "words": with_symbols(state.describe(a))} for a in state.legal],
            "unplaced": Gestures(state).unplaced(),
            "forced": game.forced_move(),
            "makes_forced_moves": game.makes_forced_moves,
            "foundations": game.has_foundations,
            "finishing": game.finishing_move(),
            "moves": [*map(with_symbols, game.moves)],
            "forced_moves": [[*map(with_symbols, moves)] for moves in game.forced],
            "automatic": sorted(game.automatic),
            "can_undo": game.can_undo,
            "can_review": self.can_review,
            "score": state.score,
            "won": state.won,
            "forfeited": state.forfeited,
            "status": status_of(state),
            "outcome": outcome_of(state),
            # Without a deal number, a saved game lists the deck. It is sent only on request.
            "saved": None if state.deal is None else saving.to_text(state),
            "table": pieces.table(state),
            **pieces.listed(),
        }
