"""Fitting a value network's win chances to how often its agent wins."""

from dataclasses import replace

import numpy as np

from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.value import Value
from solitaire_env import Simulator
from solitaire_env.authoring import Array

_PRIOR_GAMES = 2  # calibration leaves a network nearly alone until many more games disagree


def chances_and_results(agent: Agent, deals: Array) -> tuple[Array, Array]:
    """Play `[G]` deals, for calibration.

    Returns:
        `[moves, G]`, the best chance that it gave at each move, or NaN once a game is over; and
        `[G]`, whether it won.
    """
    sim = Simulator(agent.game.name, deals=deals, **agent.variant)
    said = []
    while not sim.done.all():
        running = sim[~sim.done]
        chances = np.full((len(sim), agent.game.actions), np.nan)
        chances[~sim.done] = agent.assess(running.observe(agent.obs), running.masks())
        said.append(np.fmax.reduce(chances, axis=1))
        sim.step(np.nan_to_num(chances, nan=-1).argmax(axis=1))
    return np.array(said), sim.won


def calibrated(weights: Weights, deals: Array) -> Weights:
    """Weights that make the same moves, with chances that fit how often they win these deals.

    A network learns the chances of a short search, and its agent wins more often with a long one.
    This is Platt scaling (1999): a logistic regression on the logit, folded into the last layer.
    """
    from scipy.optimize import minimize
    from scipy.special import logit

    said, won = chances_and_results(Value(weights), deals)
    moves, games = np.nonzero((said > 0) & (said < 1))  # the others are exact
    logits = logit(said[moves, games])
    signs = np.where(won[games], 1, -1)

    def loss(fit: Array) -> float:
        errors = np.logaddexp(0, -signs * (np.exp(fit[0]) * logits + fit[1]))
        return float(errors.sum() / max(len(errors), 1) + _PRIOR_GAMES / len(deals) * fit @ fit)

    log_slope, intercept = minimize(loss, np.zeros(2)).x.astype(np.float32)
    last = weights.arrays["last"] * np.exp(log_slope)
    last_bias = weights.arrays["last_bias"] * np.exp(log_slope) + intercept
    return replace(weights, arrays={**weights.arrays, "last": last, "last_bias": last_bias})
