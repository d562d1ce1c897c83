"""A game that a person plays, with hints and undo, and the moves that gestures ask for."""

from collections.abc import Iterable
from contextlib import suppress
from threading import Lock
from typing import NamedTuple

from solitaire_agents.evaluation.report import labelled, titled
from solitaire_agents.judging.labels import seed_from
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_agents.players.playing import move_of, opinion_of, playthrough
from solitaire_env import IllegalMoveError, State, load_game
from solitaire_env.authoring import Caption, cards
from solitaire_env.core.cards import card_text
from solitaire_env.core.game import NO_ACTION
from solitaire_env.core.scene import CARD_HEIGHT, CARD_WIDTH, Card, Move, Scene, Space
from solitaire_env.render.svg import scene_of
from solitaire_env.text.chat import rules_in_words


class Hint(NamedTuple):
    """An agent's advice.

    Attributes:
        action: The one that it would take.
        opinion: What it thinks of each legal action, in the agent's `measure`, the best first.
    """

    action: int
    opinion: dict[int, float]


class InteractiveGame:
    """A game in play, with an agent to ask.

    The slow methods take the state to judge and change nothing, so other threads may call them
    while moves are made.

    Args:
        state: Where the game stands.
        agent: The adviser. It is shown only its observation.
        automatic: Which of the state's moves played themselves, counted from 0.

    Attributes:
        moves: The moves so far, in words.
        forced: The moves that the rules made by themselves, in words: a list for the deal, and
            then one for each of `moves`.
        automatic: Which of `moves` played themselves, counted from 0.
        has_foundations: Whether the game's layout has any.

    Examples:
        >>> playing = InteractiveGame(State.new("pyramid", deal=0), make_agent("greedy", "pyramid"))
        >>> playing.play(playing.hint(playing.state).action)
        >>> playing.moves
        ['QC to slot 5']
    """

    def __init__(self, state: State, agent: Agent, automatic: Iterable[int] = ()) -> None:
        self.state = state
        self.agent = check_adviser(agent.under(**state.variant))
        self.game = load_game(state.game)
        self.moves = state.moves()
        self.forced = [_forced_in(state.before(made)) for made in range(len(self.moves) + 1)]
        self.automatic = {*automatic} & {*range(len(self.moves))}
        spaces = [item for item in scene_of(state.before(0)) or [] if isinstance(item, Space)]
        self.has_foundations = any(space.label in [*cards.SUIT_SYMBOLS] for space in spaces)
        self._thinking = Lock()

    def play(self, action: int, automatic: bool = False) -> None:
        """Make a move, or raise an IllegalMoveError that names the rule.

        `undo` takes an automatic move back together with the move that led to it.
        """
        state = self.state.after(action)
        if automatic:
            self.automatic.add(len(self.moves))
        self.moves.append(self.state.describe(action))
        self.forced.append(_forced_in(state))
        self.state = state

    @property
    def can_undo(self) -> bool:
        return len(self.moves) > len(self.automatic)

    def undo(self) -> None:
        """Take back the player's last move."""
        if not self.can_undo:
            raise ValueError("there is no move to take back")
        self.go_back(max({*range(len(self.moves))} - self.automatic))

    def go_back(self, moves: int) -> None:
        """Keep only the first `moves` moves. 0 restarts the deal."""
        if not 0 <= moves <= len(self.moves):
            raise ValueError(f"the game has had {len(self.moves)} moves, not {moves}")
        self.state = self.state.before(moves)
        self.automatic &= {*range(moves)}
        del self.moves[moves:]
        del self.forced[moves + 1 :]

    def forced_move(self) -> int | None:
        """The only legal action, if there is just one."""
        legal = self.state.legal
        return legal[0] if len(legal) == 1 else None

    def finishing_move(self) -> int | None:
        """The next action, once all cards are face up and only have to go to their foundations."""
        scene = scene_of(self.state) or []
        if not self.has_foundations or any(isinstance(i, Card) and i.card is None for i in scene):
            return None
        end = self.state
        while scored := _after_scoring(end):
            end = scored
        return end.actions[len(self.moves)] if end.won and self.state.legal else None

    def rules(self, typing: bool = True) -> str:
        """The rules in play, and with `typing` how to type a move."""
        rules = self.game.notation.RULES
        how_to_type = rules.removeprefix(rules.partition("Type ")[0])
        in_play = rules_in_words(self.game, self.state.variant).replace(how_to_type, "").rstrip()
        return f"{in_play}\n{how_to_type}".rstrip() if typing else in_play

    def hint(self, state: State) -> Hint:
        """The agent's advice, which a review with it as the judge agrees with. It can be slow."""
        if not state.legal:
            raise ValueError("the game is over")
        with self._thinking:
            seed_from(self.agent, state)
            opinion = opinion_of(self.agent, state)
            seed_from(self.agent, state)
            best = [action for action in opinion if opinion[action] == max(opinion.values())]
            action = best[0] if len(best) == 1 else move_of(self.agent, state)
        if action == NO_ACTION:
            raise ValueError("the agent has no move to give here")
        return Hint(action, opinion)

    def agents_game(self, state: State) -> State:
        """The end of the agent's own game on the same deal. It can be slow."""
        with self._thinking:  # for the whole game, as a hint would clear the agent's memory
            for end in playthrough(self.agent, state.before(0)):
                seed_from(self.agent, end)  # so that it plays as it hints
        return end


def _forced_in(state: State) -> list[str]:
    """The moves that the rules made by themselves after the last action, or after the deal."""
    forced_moves = getattr(load_game(state.game).notation, "forced_moves", None)
    if forced_moves is None:
        return []
    action = state.actions[-1] if state.actions else NO_ACTION
    return list(forced_moves(state.before(-1).position, action, state.position))


def _after_scoring(state: State) -> State | None:
    following = (state.after(action) for action in reversed(state.legal))
    return next((after for after in following if after.score > state.score), None)


def status_of(state: State) -> str:
    """How a game stands beyond its score, such as Vegas's money and passes. Most have none."""
    captions = [item for item in scene_of(state) or [] if isinstance(item, Caption)]
    return ", ".join(caption.status for caption in captions if caption.status)


def outcome_of(state: State) -> str:
    """How a game ended, with its status. Nothing while it goes on."""
    if state.legal or not (status := status_of(state)):
        return state.outcome()
    return f"{state.outcome()} ({status})"


def name_of(agent: Agent) -> str:
    """An agent's name, which says so if it sees hidden cards."""
    return labelled(agent.name, agent.game.encodings[agent.obs].sees_all_cards)


def opinion_heading(agent: Agent) -> str:
    """What the numbers in an agent's opinion are."""
    if agent.measure == "probability":
        return f"How likely the agent ({name_of(agent)}) is to choose each move:"
    return f"The {agent.measure} that the agent ({name_of(agent)}) gives each move:"


def heading(state: State) -> str:
    """A game's title, its deal, and any rules that are not the usual ones."""
    which = "your deck" if state.deal is None else f"deal {state.deal}"
    return titled(state.game, which, state.variant)


Place = tuple[int, int]
Pile = list[Card | Space]  # from its foot to its top


def place_of(item: Card | Space) -> Place:
    return int(item.x), int(item.y)


def piles_of(scene: Scene) -> dict[Place, Pile]:
    """The pile that each place of a scene is in."""
    piles: dict[Place, Pile] = {}
    pile: Pile = []
    for item in scene:
        if isinstance(item, Card | Space):
            if not (pile and isinstance(item, Card) and _lies_on(item, pile[-1])):
                pile = []
            pile.append(item)
            piles[place_of(item)] = pile
    return piles


def _lies_on(card: Card, under: Card | Space) -> bool:
    across = abs(card.x - under.x)
    down = abs(card.y - under.y)
    return (across == 0 and down < CARD_HEIGHT) or (down == 0 and across < CARD_WIDTH)


class Gestures:
    """The gestures that can be made in one position."""

    def __init__(self, state: State) -> None:
        scene = scene_of(state) or []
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
        for place in (source, target or source):
            if place not in self._front:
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
        """That of the item at a place, or else of the nearest one under it that has any."""
        pile = self._piles[place]
        under = pile[: pile.index(self._front[place]) + 1]
        return next((item.rule for item in reversed(under) if item.rule), "")

    def _card_at(self, place: Place) -> str:
        """The name of the card there, if it lies face up."""
        item = self._front[place]
        return card_text(item.card) if isinstance(item, Card) and item.card is not None else ""
