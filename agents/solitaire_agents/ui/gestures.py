"""The moves that clicks and drops ask for, and the rules that they break."""

from contextlib import suppress

from solitaire_agents.ui.scenes import Place, piles_of, place_of, shared_scene
from solitaire_env import IllegalMoveError, State
from solitaire_env.core.cards import card_text
from solitaire_env.core.scene import Card, Move, Space


class Gestures:
    """The gestures that can be made in one position."""

    def __init__(self, state: State) -> None:
        scene = shared_scene(state)
        self._state = state
        self._legal = state.legal
        self._piles = piles_of(scene)
        self._front = {place_of(item): item for item in scene if isinstance(item, Card | Space)}
        self._moves = [item for item in scene if isinstance(item, Move)]

    def move_meant(self, source: Place, target: Place | None = None) -> Move | None:
        """The legal move that a gesture makes, or None for a card that is put back.

        Args:
            source: The place that is clicked, or that a card is taken from.
            target: The place that the card is put on, or None for a click.

        Raises:
            IllegalMoveError: It names the rule that the gesture breaks.
        """
        for place in (source, target):
            if place is not None and place not in self._front:
                raise ValueError(f"the table has no card or space at {place}")
        if not self._legal:
            raise IllegalMoveError("the game is over")
        return self._clicked(source) if target is None else self._dropped(source, target)

    def unplaced(self) -> list[int]:
        """The legal actions that no gesture makes."""
        made = set()
        for listed in self._moves:
            if listed.action in self._legal:
                with suppress(ValueError):
                    if move := self.move_meant(listed.source, listed.target):
                        made.add(move.action)
        return [action for action in self._legal if action not in made]

    def _clicked(self, place: Place) -> Move | None:
        if moves := self._moves_from(place):
            return self._the_legal_one(moves)
        if isinstance(self._front[place], Card):
            raise IllegalMoveError(self._why_it_stays(place))
        # A space stands for a move only where there is no doubt which card is to go there.
        offered = [at for at, i in self._front.items() if isinstance(i, Card) and i.mark == "offer"]
        if len(offered) == 1:
            return self._dropped(offered[0], place)
        raise IllegalMoveError(self._rule(place) or "choose a card first, and then its place")

    def _dropped(self, source: Place, target: Place) -> Move | None:
        if target == source:
            return None
        moves = self._moves_from(source)
        if exact := [move for move in moves if move.target == target]:
            return self._the_legal_one(exact)
        pile = self._piles[target]
        if pile is self._piles[source]:
            return None
        if not moves:
            raise IllegalMoveError(self._why_it_stays(source))
        if onto_pile := [move for move in moves if move.target in [*map(place_of, pile)]]:
            return self._the_legal_one(onto_pile)
        top = place_of(pile[-1])
        where = f"on {under}" if (under := self._card_at(top)) else "there"
        why = self._rule(top) or self._what_is_allowed(moves)
        raise IllegalMoveError(f"{self._card_at(source) or 'that card'} cannot go {where}: {why}")

    def _moves_from(self, place: Place) -> list[Move]:
        return [move for move in self._moves if move.source == place]

    def _the_legal_one(self, moves: list[Move]) -> Move:
        legal = [move for move in moves if move.action in self._legal]
        if not legal:
            raise IllegalMoveError(self._state.refusal(moves[0].action))
        if len({move.action for move in legal}) > 1:
            raise IllegalMoveError(f"that could be {self._in_words(legal)}: choose one")
        return legal[0]

    def _why_it_stays(self, place: Place) -> str:
        item = self._front[place]
        if isinstance(item, Card) and item.card is not None:
            why = item.stuck or self._rule(place) or "it has no move now"
            return f"{card_text(item.card)} cannot be moved: {why}"
        return "only a face-up card can be moved"

    def _what_is_allowed(self, moves: list[Move]) -> str:
        legal = [move for move in moves if move.action in self._legal]
        if not legal:
            return self._state.refusal(moves[0].action)
        return f"the rules allow only {self._in_words(legal)}"

    def _in_words(self, legal: list[Move]) -> str:
        return " or ".join(dict.fromkeys(f'"{self._state.describe(m.action)}"' for m in legal))

    def _rule(self, place: Place) -> str:
        """The rule of the item at a place, or else of the nearest one under it that has one."""
        pile = self._piles[place]
        under = pile[: pile.index(self._front[place]) + 1]
        return next((item.rule for item in reversed(under) if item.rule), "")

    def _card_at(self, place: Place) -> str:
        """The name of the card there, if it lies face up."""
        item = self._front[place]
        return card_text(item.card) if isinstance(item, Card) and item.card is not None else ""
