"""Judging moves, by an agent that gives win chances or by the solver, and the luck of cards.

A card's luck is how much better the judge likes it than those that could have come instead. GNU
Backgammon rates the dice so, and AIVAT (Burch and others, 2018) the cards of poker.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.adapters import load_agent
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_agents.players.search import new_tree
from solitaire_agents.players.value import Value
from solitaire_agents.players.value_network import LAYERS
from solitaire_env import Simulator, State, load_game
from solitaire_env.authoring import Array, Game, Record, Variant, bits, compiled, kernel
from solitaire_env.engine import simulator_kernels
from solitaire_env.engine.moving import as_bytes, observer_of
from solitaire_env.kernels.threads import cores
from solitaire_env.solver import BUDGET, winning_move
from solitaire_env.starts import Items, laid_out
from solitaire_env.state import stacked_positions

SOLVER = "solver"

_LABELS = {"winnable": 1.0, "unwinnable": 0.0, "unknown": np.nan}


def is_solver(judge: Any) -> bool:
    return isinstance(judge, str) and judge == SOLVER


def seed_from(agent: Agent, state: State) -> None:
    """Seed an agent from what a player sees, so that it says the same whenever it is asked."""
    agent.seed(agent.own_seed ^ zlib.crc32(str(state).encode()))


def load_judge(judge: Any, game: Game, variant: Variant) -> Agent:
    """The agent that `judge` names or is, under these rules. The caller's own is left as it is."""
    if isinstance(judge, Agent):
        if judge.game is not game:
            raise ValueError(f"{judge.name} is an agent for {judge.game.name}, not {game.name}")
        agent = judge.under(**variant)
    elif isinstance(judge, str | Path):
        game.part("afterstates", "a judge that gives win chances")
        agent = load_agent(judge, game.name, **variant)
    else:
        raise TypeError(f"a judge is an agent, its name or its run, not a {type(judge).__name__}")
    if check_adviser(agent).measure != "win chance":
        raise ValueError(
            f"{agent.name} cannot judge, as it gives no win chances:"
            " name an agent with a value network that was trained for wins, such as value"
        )
    agent.seed(agent.own_seed)
    return agent


def label(states: Iterable[State], judge: Any = "value", *, budget: int = BUDGET) -> Array:
    """The win chance of every legal move, or the verdict of a solver that sees all cards.

    Several moves often share the best label, so do not take `argmax` for the one right move.

    Args:
        states: States of one game. Each is judged under the rules that it was played with.
        judge: An agent that gives win chances, its name or its run. It sees what a player sees.
            Or "solver", which sees all cards, the hidden ones too: its label is 1 if the game
            can still be won after the move, and 0 if not.
        budget: The most positions that the solver searches for one move.

    Returns:
        Floats, `[len(states), num_actions]`. NaN is an illegal action, or one that
        the solver left undecided.

    Examples:
        >>> state = State.new("golf", deal=3)
        >>> chances = label([state])[0]
        >>> np.flatnonzero(~np.isnan(chances)).tolist() == state.legal
        True
    """
    states = _checked(states)
    game = load_game(states[0].game)
    by_rules = defaultdict[int, list[int]](list)
    for row, state in enumerate(states):
        by_rules[state.variant.number].append(row)

    labels = np.empty((len(states), game.actions))
    for rows in by_rules.values():
        alike = [states[row] for row in rows]
        if is_solver(judge):
            labels[rows] = _verdicts(alike, budget)
        else:
            labels[rows] = chances_in(_simulator(alike), load_judge(judge, game, alike[0].variant))
    labels[[state.forfeited for state in states]] = np.nan
    return labels


def chances_in(sim: Simulator, judge: Agent) -> Array:
    """The judge's win chances, `[B, num_actions]`. A finished game has only NaN."""
    chances = np.full((len(sim), sim.game.actions), np.nan)
    running = sim[~sim.done]
    if len(running):
        chances[~sim.done] = judge.assess(running.observe(judge.obs), running.masks())
    return chances


def _simulator(states: list[State]) -> Simulator:
    """`Simulator(states=...)` replays each state, which takes longer than to judge it."""
    game = load_game(states[0].game)
    return Simulator._of_positions(game, states[0].variant, stacked_positions(game, states))


def _verdicts(states: list[State], budget: int) -> Array:
    sim = _simulator(states)
    masks = sim.masks()
    masks[[state.forfeited for state in states]] = False
    rows, actions = np.nonzero(masks)
    if sim.game.solved_as:  # the other game's verdicts do not hold under this one's rules
        following = (states[row].after(action) for row, action in np.argwhere(masks).tolist())
        verdicts = [winning_move(state, budget)[0] for state in following]
    else:
        after = sim[rows]
        after.step(actions)
        after.threads = cores()
        verdicts = after.solve(budget)
    labels = np.full(masks.shape, np.nan)
    labels[masks] = [_LABELS[verdict] for verdict in verdicts]
    return labels


def _checked(states: Any) -> list[State]:
    if not isinstance(states, Iterable):
        raise TypeError(f"states must be a list of states, not one {type(states).__name__}")
    listed = list(states)
    if not listed:
        raise ValueError("there are no states to label")
    for row, state in enumerate(listed):
        if not isinstance(state, State):
            raise TypeError(f"entry {row} of states is a {type(state).__name__}, not a State")
        if state.game != listed[0].game:
            raise ValueError(f"states must be of one game, not {listed[0].game} and {state.game}")
    return listed


def losses_of(judge: Agent, sim: Simulator, games: Array, progress: Callable[[int], None]) -> Array:
    """For each game, the sum over its moves of the best chance less that of the move played.

    Args:
        judge: It rates the moves.
        sim: The positions that the games began in.
        games: Records with the fields `history`, `moves` and `forfeited`.
        progress: Is told each time that more games are done.
    """
    losses = np.zeros(len(games))
    rows = np.arange(len(games))
    move = 0
    while len(rows):
        ended = games["moves"][rows] == move
        # A forfeit gives away all that was left.
        forfeited = ended & games["forfeited"][rows] & ~sim.done
        losses[rows[forfeited]] += np.nanmax(chances_in(sim[forfeited], judge), axis=1)
        progress(int(ended.sum()))
        sim = sim[~ended]
        rows = rows[~ended]
        if len(rows):
            actions = games["history"][rows, move]
            losses[rows] += _losses_of_moves(judge, sim, actions)
            sim.step(actions)
        move += 1
    return losses


def _losses_of_moves(judge: Agent, sim: Simulator, actions: Array) -> Array:
    losses = np.zeros(len(sim))
    free = sim.masks().sum(axis=1) > 1
    chances = chances_in(sim[free], judge)
    losses[free] = np.nanmax(chances, axis=1) - chances[np.arange(len(chances)), actions[free]]
    return losses


def is_own_agent(judge: Agent, agent: Agent) -> bool:
    """Whether the agent always takes the move that the judge likes best, and so loses nothing."""
    if type(judge) is not Value or type(agent) is not Value:
        return False
    settings = ("facts", "search", "endgame", "objective")
    return all(getattr(judge, name) == getattr(agent, name) for name in settings) and all(
        np.array_equal(getattr(judge.net, layer), getattr(agent.net, layer)) for layer in LAYERS
    )


# The most positions of a turn. One game has hundreds of turns to search, most of them never played.
_SEARCH = 256


class CardLuck(NamedTuple):
    """One game's shown cards, in the order of play. Each field is an array."""

    moves: Array  # the index of the action that showed the card
    cards: Array
    luck: Array


class LuckMeter:
    """Measures luck by a judge's value network. Each thread needs its own.

    A position's chance is the network's at the best end of its turn, or the result if the game is
    over. It depends on nothing but what the player sees, and so luck has a mean of exactly zero.
    """

    def __init__(self, judge: Agent) -> None:
        value = getattr(judge, "value", judge)  # a planner has one
        if not isinstance(value, Value):
            raise ValueError(f"{judge.name} has no value network, which the luck of cards needs")
        self._value = value
        self._game = judge.game
        self._variant = judge.variant.number
        self._tree = new_tree(judge.game, min(value.search, _SEARCH))

    def of_cards(self, deck: Array, actions: Array) -> CardLuck:
        """The luck of each card that these legal actions show, from the deal of this deck."""
        cards, outcomes, due, won = shown_cards(self._game, self._variant, deck, actions)
        chances = np.empty(len(outcomes))
        if due.any():
            chances[due] = self._bare_chances(outcomes[due])
            outcomes = outcomes[~due]
        chances[~due] = self._searched_chances(outcomes)
        chances[won] = 1
        sizes = np.diff(cards["first"], append=len(chances))
        expected = np.add.reduceat(chances, cards["first"]) / sizes
        return CardLuck(cards["move"], cards["card"], chances[cards["actual"]] - expected)

    def opening_chances(self, deals: Items) -> Array:
        """The chance of each deal number or deck before its first move."""
        return self._searched_chances(laid_out(self._game, self._variant, deals, {}))

    def _searched_chances(self, positions: Array) -> Array:
        """A finished game gets 0."""
        values, _ = self._value.search_turn(positions, self._tree, self._value.training_objective)
        chances: Array = values.max(axis=1, initial=0)
        return chances

    def _bare_chances(self, positions: Array) -> Array:
        """For positions in which another card is due, and so a turn ends."""
        encoding = self._game.encodings[self._value.facts]
        rows = np.zeros(len(positions), simulator_kernels.row_type(self._game))
        rows["position"] = positions
        facts = np.empty((len(rows), encoding.size), encoding.dtype)
        observer = observer_of(self._game, self._value.facts)
        simulator_kernels.observe(0, len(rows), rows, observer, as_bytes(facts))
        return self._value.values(facts)


# The hidden cards that a game showed, each with all those that could have come in its place.

_MOST_OUTCOMES = 52 * 53 // 2  # each card that is shown leaves one fewer hidden
_MOST_ORDERS = 100_000  # enough for every order of eight cards, from both ends

SHOWN = np.dtype(
    [
        ("move", np.int64),  # the index of the action that showed it
        ("card", np.int64),
        ("first", np.int64),  # its outcomes lie in a row from here, one for each hidden card
        ("actual", np.int64),  # the outcome that came about
    ],
    align=True,
)


class ShownCards(NamedTuple):
    """One game's cards. An *outcome* is the position after a card that was or could be shown."""

    cards: Array  # SHOWN records, in the order of play
    outcomes: Array
    due: Array  # [outcome]: whether the same action shows another card
    won: Array  # [outcome]


def shown_cards(game: Game, variant: int, deck: Array, actions: Array) -> ShownCards:
    """Replay legal actions from the deal of a deck."""
    cards = np.empty(52, SHOWN)
    outcomes = np.empty(_MOST_OUTCOMES, game.position)
    due = np.empty(_MOST_OUTCOMES, bool)
    won = np.empty(_MOST_OUTCOMES, bool)
    spare = np.zeros(3, game.position)
    shown, listed = _lister(game)(deck, variant, actions, spare, cards, outcomes, due, won)
    return ShownCards(cards[:shown], outcomes[:listed], due[:listed], won[:listed])


@cache
def _order_finder(game: Game) -> Callable[[Array, Record, Array, Array], int]:
    reveal = game.part("afterstates.reveal", "the luck of cards")
    key = game.part("afterstates.key", "the luck of cards")
    hidden_cards = game.part("hidden.cards", "the luck of cards")
    no_order = f"in {game.title}, `afterstates.reveal` does not lead where `rules.play` does"

    @compiled
    def find_order(spare: Array, played: Record, deck: Array, order: Array) -> int:
        """Put the cards that lead from `spare[0]` to `played` in order, and return their number.

        A game does not say which card comes first, so orders are tried until one fits. It is
        nearly always that of the deck, forwards or backwards, so those two are the first.
        """
        shown = hidden_cards(spare[0]) & ~hidden_cards(played)
        size = bits.count(shown)
        for attempt in range(_MOST_ORDERS):
            listed = 0
            for place in range(52):
                card = deck[51 - place if attempt & 1 else place]
                if bits.has(shown, card):
                    order[listed] = card
                    listed += 1
            if size == 1:
                return 1
            spare[1] = spare[0]
            swaps = attempt >> 1  # the choices of a Fisher-Yates shuffle, as the digits of a number
            due = True
            turned = 0
            while due and turned < size:
                other = turned + swaps % (size - turned)
                swaps //= size - turned
                order[turned], order[other] = order[other], order[turned]
                due = reveal(spare[1], np.int64(order[turned]))
                turned += 1
            if not due and turned == size and key(spare[1]) == key(played):
                return turned
        raise ValueError(no_order)

    return find_order


@cache
def _lister(game: Game) -> Callable[..., tuple[int, int]]:
    find_order = _order_finder(game)
    start = game.rules.start
    play = game.rules.play
    is_won = game.rules.won
    begin = game.part("afterstates.begin", "the luck of cards")
    reveal = game.part("afterstates.reveal", "the luck of cards")
    hidden_cards = game.part("hidden.cards", "the luck of cards")
    hides_again = f"{game.title} hides cards again that it has shown, so they have no luck"

    @kernel
    def list_shown(
        deck: Array,
        variant: int,
        actions: Array,
        spare: Array,
        cards: Array,
        outcomes: Array,
        due: Array,
        won: Array,
    ) -> tuple[int, int]:
        """Returns how many cards were shown, and how many outcomes they have."""
        played = spare[2]
        order = bits.scratch(52, np.int8)
        shown = 0
        listed = 0
        start(played, deck, variant)
        for move in range(len(actions)):
            spare[0] = played
            action: Any = np.int64(actions[move])  # as other callers have it: compiled once
            shows = begin(spare[0], action)
            play(played, action)
            if not shows:
                continue
            for nth in range(find_order(spare, played, deck, order)):
                hidden = hidden_cards(spare[0])
                if shown == len(cards) or listed + bits.count(hidden) > len(outcomes):
                    raise ValueError(hides_again)
                entry = cards[shown]
                entry.move = move
                entry.card = order[nth]
                entry.first = listed
                while hidden:
                    card = bits.lowest(hidden)
                    hidden &= hidden - 1
                    if card == entry.card:
                        entry.actual = listed
                    outcomes[listed] = spare[0]
                    due[listed] = reveal(outcomes[listed], card)
                    won[listed] = is_won(outcomes[listed])
                    listed += 1
                spare[0] = outcomes[entry.actual]
                shown += 1
        return shown, listed

    return list_shown


# Taking luck out of results, as a control variate with cross-fitted slopes.

# The penalty of ridge regression, which keeps the slopes small until the games say otherwise.
# Without it, the one game in which a poor judge sees much luck could get any slope at all.
_RIDGE = 0.25


class Adjusted(NamedTuple):
    results: Array  # one for each deal, with the same expectation as the plain ones
    slopes: Array  # one for each kind of luck, fitted on all deals


def take_out(luck: Array, results: Array) -> Adjusted:
    """Subtract from each deal's result its luck, times slopes that are fitted on the other deals.

    Luck has a mean of zero, and a slope that owes nothing to a deal keeps it so. The mean of the
    results is therefore unbiased, however poor the measure of luck.

    Args:
        luck: A row for each deal, and a column for each kind of luck.
        results: A number for each of at least two deals.
    """
    design = np.column_stack([np.ones(len(luck)), luck])
    penalty = np.diag([0] + [_RIDGE] * luck.shape[1])
    influence = design @ np.linalg.inv(design.T @ design + penalty)
    fitted = results @ influence
    leverage = np.sum(influence * design, axis=1)
    # The Sherman-Morrison formula gives the fit without each deal, with no need to fit again.
    left_out_errors = (results - design @ fitted) / (1 - leverage)
    without_each = fitted - influence * left_out_errors[:, None]
    return Adjusted(results - np.sum(luck * without_each[:, 1:], axis=1), fitted[1:])
