"""`PlainGame`: one deal of a game of piles in plain Python, so that an author can debug it."""

from typing import Any

from solitaire_env.core.deals import deck_of
from solitaire_env.core.game import Game
from solitaire_env.piles import notation, plain
from solitaire_env.piles.design import (
    STOCK,
    design_of,
)
from solitaire_env.piles.notation import table_text
from solitaire_env.piles.plain import Table
from solitaire_env.utils.errors import IllegalMoveError, check_integer


class PlainGame:
    """One deal, played by the author's functions as they are, so `print` and debuggers work.

    Args:
        game: What `PileGame.build` returned.
        deal: A deal number.
        **keywords: The game's own.

    Attributes:
        table: What the rules are given.
        legal: The legal actions; none once the game is over.
        moves: The moves so far, in words.

    Examples:
        >>> from solitaire_env.piles import PlainGame
        >>> plain = PlainGame(load_game("tripeaks"), deal=0)
        >>> plain.play(18)
        >>> plain.play("turn")
        >>> plain.score, len(plain.moves)
        (1, 2)
    """

    def __init__(self, game: Game, deal: int = 0, **keywords: Any) -> None:
        if (design := design_of(game)) is None:
            raise ValueError(f"{game.title} was not made with PileGame")
        self.table = Table(design, list(game.variant(**keywords).values()))
        self.moves: list[str] = []
        self._hidden: dict[tuple[int, int], int] = {}  # by pile and level
        starts = [pile.starts for pile in design.piles]
        self.table.known = [[] if card is None else [card] for card in starts]
        dealt = [card for card in deck_of(deal) if card not in starts]
        for card, (pile, level) in zip(dealt, design.dealt_to, strict=True):
            if level < design.piles[pile].face_down:
                self._hidden[pile, level] = card
            else:
                self.table.known[pile].append(card)
        self.legal = plain.legal_actions(self.table)
        if not self.legal and not self.won and design.concede is not None:
            self.legal = [design.concede]

    def __str__(self) -> str:
        return table_text(self.table)

    @property
    def score(self) -> int:
        """The score so far."""
        return int(self.table.design.score(self.table))

    @property
    def won(self) -> bool:
        """Whether the game is over and won."""
        return self.score >= self.table.design.wins_at

    def describe(self, action: int) -> str:
        """A legal action in words."""
        return notation.describe(self.table, action)

    def play(self, move: int | str) -> None:
        """Take an action, or a move in words. IllegalMoveError names the rule that it breaks."""
        table = self.table.copy()  # so that an error in a rule changes nothing
        if not self.legal:
            raise IllegalMoveError("the game is over")
        action = notation.parse(table, move) if isinstance(move, str) else move
        action = check_integer("an action", action, 0, table.design.action_count - 1)
        if action not in self.legal:
            raise IllegalMoveError(notation.refusal(table, action))
        described = notation.describe(table, action)
        legal = []
        if action != table.design.concede:
            plain.act(table, action)
            self._show_cards(table)
            legal = plain.legal_actions(table)
        self.table = table
        self.legal = legal
        self.moves = [*self.moves, described]

    def _show_cards(self, table: Table) -> None:
        for pile in plain.exposed_face_down(table):
            table.face_down[pile] -= 1
            table.known[pile].append(self._hidden[pile, table.face_down[pile]])
        while table.drawn:
            card = self._hidden[STOCK, table.face_down[STOCK] + len(table.drawn) - 1]
            table.known[table.drawn.pop(0)].append(card)
