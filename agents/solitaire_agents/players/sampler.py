"""The planners that use the solver.

`Sampler` blends rollouts with determinization, or perfect-information Monte Carlo, as in Ginsberg's
bridge player GIB (2001). For each position:

1. A `Lookahead` values the actions.
2. Those near the best are solved in many samples of the hidden cards. Only a sample that can be
   won tells moves apart, so samples are drawn until enough of them can.
3. The two opinions are blended. The solver finds dead ends far ahead, but plays as if it could see
   the hidden cards, and the network errs in other ways.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import best_legal
from solitaire_agents.players.lookahead import Lookahead, Planner
from solitaire_agents.players.value import Value
from solitaire_env import Simulator
from solitaire_env.authoring import (
    Array,
    Game,
    Record,
    bits,
    compiled,
    draw_below,
    kernel,
    new_stream,
)
from solitaire_env.solver.search import WINNABLE, Workspace, new_workspace, search_for
from solitaire_env.utils.errors import check_integer

EXACT_BUDGET = 1_000_000  # positions for a solve, once no card is hidden

_TRIES_A_SAMPLE = 20  # it gives up when fewer than one sample in this many can be won
_TRIES_FOR_THE_FIRST = 4  # and after so many for each sample that is wanted, if none could
_CLOSE = 0.75  # the least share of the best value that makes a move worth solving
_TIE_BREAK = 0.001  # the weight of the rollouts among moves whose outcome is known
_TINY = 1e-12


class Sampler(Lookahead):
    """Blends a `Lookahead`'s values with how many samples of the hidden cards stay winnable.

    With no choice of hidden cards left, the one sample is the truth, and its play is exact.

    Args:
        weights: Those of a run of `train --algo value`, or a `Value`.
        effort: How many winnable samples it solves for one move. The `Lookahead` gets a quarter
            of this as its own effort.
        budget: Positions for each solve. A sample that needs more counts as lost.
        trust: The weight of the `Lookahead` in the blend, from 0 to 1.
        depth: As for `Lookahead`.
        search: As for `Lookahead`.

    Examples:
        ```python
        evaluate(Sampler(shipped_weights("value", "scorpion"), effort=32), "scorpion", 100)
        ```
    """

    def __init__(
        self,
        weights: Weights | Value,
        effort: int = 128,
        budget: int = 400,
        trust: float = 0.2,
        depth: int = 6,
        search: int = 16,
    ) -> None:
        super().__init__(weights, effort, depth, search)
        self.budget = check_integer("budget", budget, 1, EXACT_BUDGET)
        if not 0 <= trust <= 1:
            raise ValueError(f"trust must be from 0 to 1, not {trust!r}")
        self.trust = trust

    def action_values(self, sim: Simulator, masks: Array) -> Array:
        positions = sim.positions
        all_values = self._raced(positions, masks)
        solve_samples = sample_solver_for(self.game)
        stream = new_stream(int(self.rng.integers(2**63)))
        memory = (stream, new_workspace(self.game, 2**15), np.zeros(1, bool))
        for row, values in enumerate(all_values):
            legal = masks[row] & (values >= 0)
            if not legal.any():
                continue
            close = legal & (values >= _CLOSE * values[legal].max())
            moves = sum(1 << action for action in np.flatnonzero(close).tolist())
            wins = np.zeros(len(values))
            is_exact = solve_samples(
                positions[row : row + 1], moves, self.effort, self.budget, *memory, wins
            )
            if is_exact:
                values[legal] = (wins + _TIE_BREAK * (values - wins))[legal]
            elif wins[close].any():
                values[legal] = self._blend(values[legal], wins[legal], close[legal])
        self.value.solve_endgames(positions, all_values)  # samples add nothing to an exact chance
        return all_values

    @property
    def _rollout_effort(self) -> int:
        return max(self.effort // 4, 1)

    def _is_exact(self, positions: Array) -> Array:
        hidden_cards = self.game.part("hidden.cards", "solving guesses")
        is_known = [hidden_cards(position).bit_count() <= 1 for position in positions]
        exact: Array = super()._is_exact(positions) | np.array(is_known, bool)
        return exact

    def _blend(self, values: Array, wins: Array, close: Array) -> Array:
        """Each opinion counts as a share of its own best. The best move keeps the best value."""
        best = max(values.max(), _TINY)
        by_rollouts = values / best
        by_solver = np.where(close, wins / wins[close].max(), by_rollouts)
        blend = self.trust * by_rollouts + (1 - self.trust) * by_solver
        scaled: Array = best * blend / blend.max()
        return scaled


class SolverPlanner(Planner):
    """Plays a game that hides nothing by the solver's verdicts, so its chances are 1 or 0.

    The network breaks ties, and rates the moves that the solver leaves undecided.

    Args:
        weights: Those of a run of `train --algo value`, or a `Value`.
        effort: The most positions that the solver searches for one move.
    """

    def __init__(self, weights: Weights | Value, effort: int = 1_000_000) -> None:
        super().__init__(weights, effort)

    def action_values(self, sim: Simulator, masks: Array) -> Array:
        guesses = self.value.action_values(sim, masks)
        values = guesses.copy()
        rows, actions = np.nonzero(masks)
        values[masks] = self._verdicts(sim[rows], actions, guesses[masks])
        return values

    def choose(self, observations: Array, masks: Array) -> Array:
        """It solves the moves in the network's order, and stops at the first that wins."""
        sim, untried = self._games_shown(observations, masks)
        guesses = self.value.action_values(sim, untried)
        values = guesses.copy()
        untried[untried.sum(axis=1) == 1] = False
        while len(rows := np.flatnonzero(untried.any(axis=1))):
            actions = best_legal(guesses[rows], untried[rows])
            verdicts = self._verdicts(sim[rows], actions, guesses[rows, actions])
            values[rows, actions] = verdicts
            untried[rows, actions] = False
            untried[rows[verdicts == 1]] = False
        is_best = values == np.where(masks, values, -np.inf).max(axis=1, keepdims=True)
        return best_legal(guesses, masks & is_best)

    def _verdicts(self, sim: Simulator, actions: Array, guesses: Array) -> Array:
        """For each game, 1 or 0 if its action keeps it winnable or not, and else its guess."""
        sim.step(actions)
        verdicts = np.array(sim.solve(self.effort), str)
        return np.where(verdicts == "unknown", guesses, verdicts == "winnable")


@compiled
def _shuffle(cards: Array, count: int, stream: Record) -> None:
    for place in range(count - 1, 0, -1):
        other = draw_below(stream, place + 1)
        cards[place], cards[other] = cards[other], cards[place]


@cache
def sample_solver_for(game: Game) -> Callable[..., bool]:
    """Compile `solve_samples`."""
    purpose = "solving guesses"
    game.part("pruning", purpose)
    hidden_cards = game.part("hidden.cards", purpose)
    lay = game.part("hidden.lay", purpose)
    legal = game.rules.legal
    play = game.rules.play
    search = search_for(game)

    @compiled
    def solve_sample(
        sample: Record, moves: int, budget: int, workspace: Workspace, stop: Array, wins: Array
    ) -> bool:
        """Count a win for each of the moves that leaves this sample winnable, if it is now."""
        root = workspace.levels[0]
        move = -1  # first the sample itself, in the same loop so that `search` is compiled once
        while True:
            root.position = sample
            if move >= 0:
                play(root.position, move)
            winnable = search(workspace, budget, False, stop) == WINNABLE
            if move < 0:
                if not winnable:
                    return False
                move = workspace.line[0]  # the solution's own first move needs no second solve
            wins[move] += winnable
            moves &= ~(1 << move)
            if not moves:
                return True
            move = bits.lowest(moves)

    @kernel
    def solve_samples(
        position: Array,
        moves: int,
        wanted: int,
        budget: int,
        stream: Array,
        workspace: Workspace,
        stop: Array,
        wins: Array,
    ) -> bool:
        """For each move, count the samples of `position[0]` that can still be won after it.

        Returns whether the one sample was the truth. Then every legal move is solved.
        """
        sample = position[0]
        hidden = bits.count(hidden_cards(sample))
        order = bits.scratch(52, np.uint8)
        for place in range(hidden):
            order[place] = bits.nth(hidden_cards(sample), place)
        is_known = hidden <= 1
        if is_known:
            moves = legal(sample)
            budget = EXACT_BUDGET
        elif bits.count(moves) < 2:
            return False
        found = 0
        for tries in range(1 if is_known else wanted * _TRIES_A_SAMPLE):
            _shuffle(order, hidden, stream[0])
            lay(sample, order)
            found += solve_sample(sample, moves, budget, workspace, stop, wins)
            if found == wanted or (not found and tries > wanted * _TRIES_FOR_THE_FIRST):
                break
        return bool(is_known)

    return solve_samples
