"""A saved game: its deck and its moves. Replaying them gives the position and checks each move."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from solitaire_env.core.deals import check_deal, deck_of
from solitaire_env.core.game import MAX_STEPS, Game, Variant, load_game
from solitaire_env.kernels import Array, Record, brief_kernel
from solitaire_env.kernels.bits import has, members_of
from solitaire_env.render.svg import state_svg
from solitaire_env.text.decks import Deck, check_deck
from solitaire_env.utils.errors import IllegalMoveError, check_integer, check_integers

STATE_VERSION = 1


class _Standing(NamedTuple):
    """Where some moves have led."""

    positions: Array  # [1]. States share it, so nothing may change it
    legal: int
    won: bool
    score: int


@cache
def _dealer(game: Game) -> Callable[[Array, Array, int], None]:
    start = game.rules.start

    @brief_kernel
    def deal(out: Array, deck: Array, variant: int) -> None:
        start(out[0], deck, variant)

    return deal


@cache
def _player(game: Game) -> Callable[[Array, Array, bytes], tuple[int, int, bool, int]]:
    play = game.rules.play
    legal = game.rules.legal
    won = game.rules.won
    score = game.rules.score
    every_action = (1 << game.actions) - 1

    @brief_kernel
    def play_on(out: Array, before: Array, actions: bytes) -> tuple[int, int, bool, int]:
        """Play up to the first illegal action. Returns how many were played, and the standing."""
        out[0] = before[0]
        position = out[0]
        played = 0
        while played < len(actions) and has(legal(position), actions[played]):
            action: Any = np.int64(actions[played])  # as other callers have it: compiled once
            play(position, action)
            played += 1
        return played, legal(position) & every_action, bool(won(position)), score(position)

    return play_on


@dataclass(frozen=True)
class State:
    """One game at one moment: its deck and its moves. It never changes, and it pickles.

    It holds the whole deck, so it is not for an agent's eyes. `State.new` and an environment's
    `get_state` make one. `print` shows its table, and a notebook draws it. For speed, use a
    `Simulator`.

    Attributes:
        game: The game's short name.
        deck: The 52 cards in the order that they were dealt.
        actions: The moves so far.
        deal: The deal number, or None for a deck that was given as cards.
        steps: The episode's calls of `step` so far, which count towards its cut-off.
        forfeited: Whether it was lost by an illegal move.

    Examples:
        >>> state = State.new("pyramid", deal=17)
        >>> later = state.after(state.parse("discard"))
        >>> later.actions, later.before(0) == state
        ((21,), True)
    """

    game: str
    deck: Deck
    actions: tuple[int, ...] = ()
    aces: str = "wild"
    deal: int | None = None
    steps: int = 0
    forfeited: bool = False
    version: int = STATE_VERSION
    keywords: Mapping[str, Any] = field(default_factory=dict, hash=False)  # the game's own

    # The words of its first moves, as far as `moves` has worked them out for it or its ancestors.
    _described: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        if self.version != STATE_VERSION:
            raise ValueError(f"this state has version {self.version!r}: upgrade solitaire-env")
        game = self._game
        actions = check_integers("an action", self.actions, 0, game.actions - 1)
        vars(self).update(game=game.name, deck=check_deck(self.deck), actions=actions)
        # `aces` has a field of its own, so that equal states have equal fields.
        changed = dict(self.variant.changed)
        changed.pop("aces", None)
        vars(self).update(aces=self.variant.get("aces", "wild"), keywords=changed)
        check_integer("a state's steps", self.steps, 0, MAX_STEPS)
        if self.deal is not None and deck_of(self.deal) != self.deck:
            raise ValueError(f"the state's deck is not that of its deal, {self.deal}")
        _ = self._standing

    def __reduce__(self) -> tuple[Any, ...]:
        head = (self.game, self.deck, self.actions, self.aces, self.deal)
        return State, (*head, self.steps, self.forfeited, self.version, self.keywords)

    def __deepcopy__(self, memo: dict[int, Any]) -> "State":
        return self

    @classmethod
    def new(
        cls, game: str, *, deal: int | None = None, deck: Any = None, **keywords: Any
    ) -> "State":
        """The opening position of a deal or of a deck.

        Args:
            game: A short name or an id.
            deal: A deal number. Give this or `deck`.
            deck: 52 card numbers, or their text.
            **keywords: The game's own.
        """
        if (deal is None) == (deck is None):
            raise ValueError("give either a deal or a deck")
        if deal is None:
            return cls(game, deck, keywords=keywords)
        return cls(game, deck_of(deal), deal=check_deal(deal), keywords=keywords)

    @cached_property
    def variant(self) -> Variant:
        """The values of the game's own keywords."""
        game = self._game
        unset = self.aces == "wild" and "wild" not in game.keywords.get("aces", ())
        aces = None if unset else self.aces
        return game.variant(**{"aces": aces, **self.keywords})

    @cached_property
    def _game(self) -> Game:
        return load_game(self.game)

    @cached_property
    def _opening(self) -> Array:
        """`[1]`: the position as dealt."""
        out = np.zeros(1, self._game.position)
        _dealer(self._game)(out, np.array(self.deck, np.int8), self.variant.number)
        return out

    @cached_property
    def _standing(self) -> _Standing:
        return self._play_on(self._opening, 0)

    def _play_on(self, before: Array, made: int) -> _Standing:
        """Play and check the rest of the moves, from the position after the first `made`."""
        game = self._game
        out = np.empty(1, game.position)
        rest = bytes(self.actions[made : game.longest])
        played, legal, won, score = _player(game)(out, before, rest)
        made += played
        if made < len(self.actions):
            if made == game.longest and legal:
                raise ValueError(f"a game of {game.title} has at most {made} moves, its `longest`")
            why = self.before(made).refusal(self.actions[made])
            raise IllegalMoveError(f"move {made + 1} of this game is illegal: {why}")
        return _Standing(out, legal, won, score)

    def _with_moves(
        self, actions: tuple[int, ...], steps: int, before: Array, made: int
    ) -> "State":
        """This deal with other moves, of which the first `made` lead to `before`.

        The deck, the rules and those moves have been checked, so only the other moves are.
        """
        state = object.__new__(type(self))
        fields = vars(state)
        fields.update(vars(self))
        fields["actions"] = actions
        fields["steps"] = steps
        fields["forfeited"] = False
        fields["_described"] = self._described[: len(actions)]
        fields["_standing"] = state._play_on(before, made)
        return state

    @property
    def position(self) -> Record:
        """A copy of the record that the game's compiled functions take."""
        return stacked_positions(self._game, [self])[0]

    @property
    def legal(self) -> list[int]:
        """The legal actions; none once the game is over."""
        return [] if self.forfeited else members_of(self._standing.legal)

    @property
    def won(self) -> bool:
        """Whether the game is over and won."""
        return self._standing.won

    @property
    def score(self) -> int:
        """The score so far."""
        return self._standing.score

    def after(self, action: int) -> "State":
        """The state after a move. IllegalMoveError names the rule that a refused one breaks."""
        actions = (*self.actions, self._check_legal(action))
        steps = min(self.steps + 1, MAX_STEPS)
        return self._with_moves(actions, steps, self._standing.positions, len(self.actions))

    def before(self, move: int) -> "State":
        """The state before `actions[move]`. `before(-1)` takes back the last move."""
        actions = self.actions[:move]
        return self._with_moves(actions, len(actions), self._opening, 0)

    def _check_legal(self, action: Any) -> int:
        number = check_integer("an action", action, 0, self._game.actions - 1)
        if self.forfeited or not (self._standing.legal >> number) & 1:
            raise IllegalMoveError(self.refusal(number))
        return number

    def refusal(self, action: int) -> str:
        """Why an action is not legal here."""
        if not self.legal:
            return "the game is over"
        return self._game.notation.refusal(self.position, action)

    def describe(self, action: int) -> str:
        """A legal move in words."""
        return self._game.notation.describe(self.position, self._check_legal(action))

    def parse(self, text: str) -> int:
        """The action that a typed move means."""
        if not self.legal:
            raise IllegalMoveError("the game is over")
        return self._game.notation.parse(self.position, text)

    def moves(self) -> list[str]:
        """The moves so far, in words."""
        words = list(self._described)
        if len(words) < len(self.actions):
            describe = self._game.notation.describe
            play_on = _player(self._game)
            positions = stacked_positions(self._game, [self.before(len(words))])
            position = positions[0]  # a view, which follows the moves
            for action in self.actions[len(words) :]:
                words.append(describe(position, action))
                play_on(positions, positions, bytes([action]))
            vars(self)["_described"] = tuple(words)
        return words

    def outcome(self) -> str:
        """How the game ended, or nothing while it goes on."""
        return "" if self.legal else f"{'Won' if self.won else 'Lost'}, score {self.score}"

    def require(self, game: Game, **keywords: Any) -> None:
        """Raise ValueError unless it is from this game, under those of its keywords given."""
        if self.game != game.name:
            raise ValueError(f"this state is from the game {self.game!r}, not from {game.name!r}")
        given = {name: value for name, value in keywords.items() if value is not None}
        for name, value in game.variant(**{**self.variant, **given}).items():
            if (played := self.variant[name]) != value:
                raise ValueError(f"this state was played with {name}={played!r}, not {value!r}")

    def __str__(self) -> str:
        table = self._game.notation.show(self.position)
        return f"{table}\n{self.outcome()}".rstrip()

    def __repr__(self) -> str:
        dealt = "a given deck" if self.deal is None else f"deal {self.deal}"
        moves = "1 move" if len(self.actions) == 1 else f"{len(self.actions)} moves"
        facts = [self.game, str(self.variant), dealt, moves, self.outcome().lower()]
        return f"<State of {', '.join(filter(None, facts))}>"

    def _repr_svg_(self) -> str:
        return state_svg(self)

    def _repr_html_(self) -> str:
        return state_svg(self)


def stacked_positions(game: Game, states: Iterable[State]) -> Array:
    """`[B]`: the positions of this game's states, in a new array."""
    joined = bytearray().join(state._standing.positions.tobytes() for state in states)
    return np.frombuffer(joined, game.position)


def check_state(
    state: Any, game: Game | None = None, aces: str | None = None, **keywords: Any
) -> State:
    """A checked copy of a state, which must be of this game and these keywords, if given."""
    if not isinstance(state, State):
        raise TypeError(f"a state must come from get_state(), not be a {type(state).__name__}")
    checked: State = replace(state)  # which runs the checks again
    if game is not None:
        checked.require(game, aces=aces, **keywords)
    return checked
