"""The value learner on `tokens`: TD(lambda) on afterstates, with greedy play, in torch.

An untrained player of most games hardly ever wins. So the network also learns a game's summed
`progress` reward, and early in the run that guides the moves as much as the chance of a win does.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from solitaire_agents.networks.conversion import token_weights
from solitaire_agents.networks.token_network import TokenValues
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import derived_seed
from solitaire_agents.players.leaves import TurnLeaves
from solitaire_agents.runs.plan import Plan
from solitaire_agents.training import torch_support
from solitaire_agents.training.dealing import training_deals
from solitaire_env import Simulator
from solitaire_env.authoring import Array

_GUIDED = 0.4  # the share of the run over which the weight of progress falls
_LEAST_GUIDANCE = 0.01


class Step(NamedTuple):
    """One step of `B` games. A pair of values is a win and a game's summed progress."""

    afterstates: Array  # [B, 656]
    values: Array  # [B, 2], the network's
    rated: Array  # [B], whether the network was asked, as it is not about a finished game
    ended: Array  # [B], whether the game ended before the next decision
    results: Array  # [B, 2], where it did


class TokenValueLearner:
    """A `Learner` that plays `n_steps` steps of `n_envs` games, and then fits their values."""

    def __init__(self, plan: Plan, device: str) -> None:
        self.plan = plan
        self.settings = plan.settings
        self.device = torch_support.checked_device(device)
        torch.manual_seed(derived_seed(plan.seed))
        self.network = TokenValues(self.settings["width"], self.settings["rounds"]).to(self.device)
        self.optimizer = torch_support.optimizer_for(self.network, plan)
        self._start(0)

    def _start(self, steps_done: int) -> None:
        """Start new games, seeded by the run's seed and the steps done."""
        self.deals = training_deals(self.plan, derived_seed(self.plan.seed, steps_done))
        self.rng = np.random.default_rng(derived_seed(self.plan.seed, steps_done, 1))
        self.sim = self._dealt(self.settings["n_envs"])
        self.progress = np.zeros(len(self.sim))
        self.waiting: list[Step] = []  # a step's target needs the step after it

    def _dealt(self, count: int) -> Simulator:
        deals = np.fromiter(self.deals, np.uint64, count)
        return Simulator(self.plan.game, deals=deals, skip_forced=True, **self.plan.variant)

    def learn(self, steps_done: int) -> dict[str, float]:
        guidance = max(1 - steps_done / (_GUIDED * self.plan.steps), _LEAST_GUIDANCE)
        count = self.settings["n_steps"] + 1 - len(self.waiting)
        played = [self._step(guidance) for _ in range(count)]
        steps = self.waiting + played
        self.waiting = steps[-1:]
        loss = self._fit(
            *lambda_returns(steps, self.settings["lambda"]), self.plan.rate_at(steps_done)
        )
        return {
            "steps": count * len(self.sim),
            "games": sum(int(step.ended.sum()) for step in played),
            "wins": sum(int(step.results[step.ended, 0].sum()) for step in played),
            "train/value_loss": loss,
        }

    def _step(self, guidance: float) -> Step:
        """Move each game to its best afterstate, and on to its next decision or a new deal."""
        leaves = TurnLeaves(self.sim, "tokens", self.settings["learning_search"])
        values = np.zeros((len(leaves.rows), 2))
        values[leaves.won] = 1
        values[~leaves.done] = self.network.values(leaves.observations[~leaves.done])
        best = leaves.best(values @ [1, guidance])
        self.sim[:], rewards = leaves.after(best)
        self.progress += rewards + _play_forced_moves(self.sim)
        ended = self.sim.done
        results = np.column_stack([self.sim.won, self.progress.clip(0, 1)])
        if ended.any():
            self.sim[ended] = self._dealt(ended.sum())
            self.progress[ended] = _play_forced_moves(self.sim)[ended]
        return Step(leaves.observations[best], values[best], ~leaves.done[best], ended, results)

    def _fit(self, afterstates: Array, returns: Array, rate: float) -> float:
        """One pass over the afterstates, in random order. Returns the mean loss."""
        self.optimizer.param_groups[0]["lr"] = rate
        targets = torch.from_numpy(returns).to(self.device, torch.float32)
        total = targets.new_zeros(())
        batches = max(round(len(targets) / self.settings["batch_size"]), 1)
        for batch in np.array_split(self.rng.permutation(len(targets)), batches):
            logits = self.network(afterstates[batch])
            losses = binary_cross_entropy_with_logits(logits, targets[batch], reduction="sum")
            self.optimizer.zero_grad()
            torch.autograd.backward(losses / self.settings["batch_size"])
            self.optimizer.step()
            total += losses.detach()
        return total.item() / max(len(targets), 1)

    def weights(self) -> Weights:
        options = {key: self.settings[key] for key in ("search", "endgame")}
        return token_weights(self.network, self.plan.game, self.plan.keywords, **options)

    def snapshot(self) -> dict[str, Array]:
        return torch_support.snapshot_of(self.network, self.optimizer)

    def restore(self, arrays: dict[str, Array], steps_done: int) -> None:
        torch_support.restore_from(arrays, self.network, self.optimizer)
        self._start(steps_done)


def lambda_returns(steps: list[Step], lam: float) -> tuple[Array, Array]:
    """The `[N, 656]` rated afterstates of all steps but the last, and their `[N, 2]` targets."""
    afterstates = []
    returns = []
    last = steps[-1]
    onward = np.where(last.rated[:, None], last.values, last.results)
    for step in reversed(steps[:-1]):
        target = np.where(step.ended[:, None], step.results, onward)
        afterstates.append(step.afterstates[step.rated])
        returns.append(target[step.rated])
        onward = np.where(step.rated[:, None], lam * target + (1 - lam) * step.values, target)
    return np.concatenate(afterstates), np.concatenate(returns)


def _play_forced_moves(sim: Simulator) -> Array:
    """Play on in each game that has one legal action. Returns `[B]` rewards, without a win's."""
    masks = sim.masks()
    is_forced = masks.sum(axis=1) == 1
    forced = sim[is_forced]
    rewards = np.zeros(len(sim))
    rewards[is_forced] = forced.step(masks[is_forced].argmax(axis=1)) - forced.won
    sim[is_forced] = forced
    return rewards
