"""Taking luck out of results, as a control variate with cross-fitted slopes."""

from typing import NamedTuple

import numpy as np

from solitaire_env.authoring import Array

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
