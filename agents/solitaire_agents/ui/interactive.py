"""A game that a person plays, with hints and undo."""

from collections.abc import Iterable
from threading import Lock
from typing import NamedTuple

from solitaire_agents.judging.labels import seed_from
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_agents.players.playing import move_of, opinion_of, playthrough
from solitaire_agents.ui.scenes import shared_scene
from solitaire_env import State, load_game
from solitaire_env.authoring import cards
from solitaire_env.core.game import NO_ACTION
from solitaire_env.core.scene import Card, Space
from solitaire_env.text.prompts import rules_in_words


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
        forced: The moves that the rules made by themselves, in words: a list for the deal, and
            then one for each of `moves`.
        automatic: Which of `moves` played themselves, counted from 0.
        has_foundations: Whether the game's layout has any.
        makes_forced_moves: Whether the rules make every forced move by themselves.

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
        self.forced = [_forced_in(state.before(made)) for made in range(len(self.moves) + 1)]
        self.automatic = {*automatic} & {*range(len(self.moves))}
        spaces = [item for item in shared_scene(state.before(0)) if isinstance(item, Space)]
        self.has_foundations = any(space.label in [*cards.SUIT_SYMBOLS] for space in spaces)
        self.makes_forced_moves = hasattr(self.game.notation, "forced_moves")
        self._thinking = Lock()

    @property
    def moves(self) -> list[str]:
        """The moves so far, in words. A state remembers those that came before it."""
        return self.state.moves()

    def play(self, action: int, automatic: bool = False) -> None:
        """Make a move, or raise an IllegalMoveError that names the rule.

        `undo` takes an automatic move back together with the move that led to it.
        """
        state = self.state.after(action)
        if automatic:
            self.automatic.add(len(self.moves))
        self.forced.append(_forced_in(state))
        self.state = state

    @property
    def can_undo(self) -> bool:
        return len(self.moves) > len(self.automatic)

    def undo(self) -> None:
        """Take back the player's last move."""
        if not self.can_undo:
            raise ValueError("there is no move to take back")
        last = len(self.moves) - 1
        while last in self.automatic:
            last -= 1
        self.go_back(last)

    def go_back(self, moves: int) -> None:
        """Keep only the first `moves` moves. 0 restarts the deal."""
        if not 0 <= moves <= len(self.moves):
            raise ValueError(f"the game has had {len(self.moves)} moves, not {moves}")
        self.automatic.difference_update(range(moves, len(self.moves)))
        self.state = self.state.before(moves)
        del self.forced[moves + 1 :]

    def forced_move(self) -> int | None:
        """The only legal action, if there is just one."""
        legal = self.state.legal
        return legal[0] if len(legal) == 1 else None

    def finishing_move(self) -> int | None:
        """The next action, once all cards are face up and only have to go to their foundations."""
        if not self.has_foundations or not self.state.legal:
            return None
        if any(isinstance(item, Card) and item.card is None for item in shared_scene(self.state)):
            return None
        end = self.state
        while scored := _after_scoring(end):
            end = scored
        return end.actions[len(self.moves)] if end.won else None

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
            highest = max(opinion.values())
            best = [action for action in opinion if opinion[action] == highest]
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
    """The state after a move that raises the score, if there is one."""
    following = (state.after(action) for action in reversed(state.legal))
    return next((after for after in following if after.score > state.score), None)
