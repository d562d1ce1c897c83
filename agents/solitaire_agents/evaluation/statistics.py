"""Estimates of win rates, scores and their differences, with 95% confidence intervals.

Results have the shape `[seeds, games]`, and a single agent's may be flat. Games on one deal are
not independent, so the deal is the unit of the sample: `clusters`, of shape `[games]`, has a number
that the games of a deal share. It is None if no two games share a deal.
"""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np

from solitaire_agents.judging.control_variate import take_out
from solitaire_env.authoring import Array

Interval = tuple[float, float]

_Z = 1.959964


class Sample(NamedTuple):
    """What an interval needs to know of one number for each game."""

    mean: float
    variance: float  # between deals, with no correction for a small sample
    deals: float  # Kish's effective number: fewer if some deals have more games than others

    @classmethod
    def of(cls, values: Array, clusters: Array | None) -> "Sample":
        mean = float(values.mean())
        if clusters is None:
            return cls(mean, float(values.var()), len(values))
        _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
        count = len(sizes)
        if count == 1:
            return cls(mean, 0.0, 1)
        # The jackknife: how far the mean moves when one deal is left out.
        shifts = np.bincount(clusters, values - mean) / (len(values) - sizes)
        variance_of_mean = float(np.square(shifts).sum()) * ((count - 1) / count) ** 2
        deals = len(values) ** 2 / float(np.square(sizes).sum())
        return cls(mean, variance_of_mean * deals, deals)


def wilson(wins: float, games: float) -> Interval:
    """Wilson's interval for a rate, which stays sound near 0 and 1.

    Examples:
        >>> [round(end, 3) for end in wilson(81, 263)]
        [0.255, 0.366]
    """
    centre = (wins + _Z**2 / 2) / (games + _Z**2)
    half = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return (centre - half if wins else 0.0), (centre + half if wins < games else 1.0)


def paired_difference(won: Array, other_won: Array, clusters: Array | None = None) -> Interval:
    """Agresti and Min's interval for the difference of two win rates on the same deals.

    Each of the two has, for each game, whether it was won or which share of the seeds won it.
    """
    mean, variance, deals = Sample.of(np.subtract(won, other_won, dtype=float), clusters)
    # The method adds half a deal of each outcome: both won, both lost, and each won alone.
    count = deals + 2
    total = deals * mean
    squares = deals * (variance + mean**2) + 1
    half = _Z * sqrt(squares - total**2 / count) / count
    return max(total / count - half, -1.0), min(total / count + half, 1.0)


def rate_interval(won: Array, clusters: Array | None = None) -> Interval:
    """The interval for a win rate. For one seed and no repeated deal, it is Wilson's."""
    won = np.atleast_2d(won)
    if len(won) == 1 and clusters is None:
        return wilson(int(won.sum()), won.size)
    over_deals = _wilson_over_deals(won, clusters)
    low, high = _widened(over_deals, float(won.mean()), seed_margin(won.mean(axis=1)))
    return max(low, 0.0), min(high, 1.0)


def _wilson_over_deals(won: Array, clusters: Array | None) -> Interval:
    """The interval for the mean win rate of these very seeds."""
    sample = Sample.of(won.mean(axis=0), clusters)
    games = min(_effective_games(sample), won.size)
    return wilson(sample.mean * games, games)


def difference_interval(won: Array, other_won: Array, clusters: Array | None = None) -> Interval:
    """The interval for a difference of win rates. The deals are paired, and the seeds are not."""
    won = np.atleast_2d(won)
    other_won = np.atleast_2d(other_won)
    on_deals = paired_difference(won.mean(axis=0), other_won.mean(axis=0), clusters)
    margin = seed_margin(won.mean(axis=1), other_won.mean(axis=1))
    low, high = _widened(on_deals, float(won.mean() - other_won.mean()), margin)
    return max(low, -1.0), min(high, 1.0)


def mean_interval(values: Array, clusters: Array | None = None) -> Interval | None:
    """Student's interval for the mean of any figure, such as the score; None for a single game."""
    values = np.atleast_2d(values)
    if values.shape[1] == 1:
        return None
    margin = hypot(deal_margin(values.mean(axis=0), clusters), seed_margin(values.mean(axis=1)))
    mean = float(values.mean())
    return mean - margin, mean + margin


def deal_margin(values: Array, clusters: Array | None) -> float:
    """Half of Student's interval for the mean of one number for each game."""
    _, variance, deals = Sample.of(values, clusters)
    freedom = max(deals - 1, 1)
    return student_t(freedom) * sqrt(variance / freedom)


def seed_margin(*groups: Array) -> float:
    """Half of Student's interval for the mean of one group of seeds, or of Welch's for more.

    A group has one number for each seed. A group of one shows no spread, and adds nothing.
    """
    groups = tuple(group for group in groups if np.ptp(group) > 0)
    if not groups:
        return 0.0
    sizes = np.array([len(group) for group in groups])
    variances = np.array([group.var(ddof=1) for group in groups]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return student_t(float(freedom)) * sqrt(variances.sum())


def student_t(freedom: float) -> float:
    """The 97.5th percentile of Student's t."""
    from scipy.special import stdtrit  # here, as it is slow to import

    return float(stdtrit(freedom, 0.975))


def _effective_games(sample: Sample) -> float:
    """How many independent games would give a win rate as exactly as these deals do."""
    rate, variance, deals = sample
    # The ratio of these variances is 1 if each deal is always won or always lost, and greater if
    # its games differ. A few deals can agree by chance, so Wilson's z**2 / 4 is added to both.
    if_all_or_none = deals * rate * (1 - rate) + _Z**2 / 4
    observed = deals * variance + _Z**2 / 4
    return deals * if_all_or_none / observed


def _widened(interval: Interval, estimate: float, margin: float) -> Interval:
    """Margins from independent sources add as squares."""
    if margin == 0:
        return interval
    low, high = interval
    return estimate - hypot(estimate - low, margin), estimate + hypot(high - estimate, margin)


def interquartile_mean(scores: Array) -> float:
    """The mean of the middle half of all the scores, as in Agarwal and others (2021)."""
    return float(scores.ravel()[_middle_half(scores)].mean())


def _middle_half(scores: Array) -> Array:
    """The flat indices that are left when the lowest and the highest quarter are dropped."""
    quarter = scores.size // 4
    return np.argsort(scores, axis=None, kind="stable")[quarter : scores.size - quarter]


def score_interval(won: Array, zeros: Array, ones: Array) -> Interval:
    """The interval for the interquartile mean of normalized win rates.

    That is nearly a weighted mean of the games, each weighted by its share of the middle half. So
    the games' own margins are weighted, and added as squares (Zou and Donner's MOVER, 2008).

    Args:
        won: `[games, seeds, deals]`, true for each win.
        zeros: `[games]`, the win rates that are normalized to 0.
        ones: `[games]`, those that are normalized to 1.
    """
    games, seeds, _ = won.shape
    rates = won.mean(axis=2)
    spans = ones - zeros
    scores = (rates - zeros[:, None]) / spans[:, None]
    score = interquartile_mean(scores)
    if games == 1:
        low, high = (np.array(rate_interval(won[0])) - zeros) / spans
        return min(float(low), score), max(float(high), score)

    middle = _middle_half(scores)
    weights = np.bincount(middle // seeds, minlength=games) / len(middle) / spans
    over_deals = np.array([_wilson_over_deals(each, None) for each in won])
    margins = weights[:, None] * (over_deals - rates.mean(axis=1, keepdims=True))
    # Games such as Pyramid Builder and Play or Discard are won on the same deals.
    correlations = _correlations(won.mean(axis=1))
    below, above = (sqrt(side @ correlations @ side) for side in margins.T)
    over_seeds = _margin_over_seeds(weights[:, None] * rates)
    low, high = _widened((score - below, score + above), score, over_seeds)
    return max(low, float(np.min(-zeros / spans))), high


def _correlations(rows: Array) -> Array:
    """`[rows, rows]`. A constant row is taken to be independent of the others."""
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = rows - rows.mean(axis=1, keepdims=True)
        unit = np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True))
    correlations: Array = unit @ unit.T
    np.fill_diagonal(correlations, 1)
    return correlations


def _margin_over_seeds(terms: Array) -> float:
    """Half of the interval for the sum over games of the mean over seeds, of `[games, seeds]`.

    Welch's margin takes the games as independent. If one network plays them all, a good seed is
    good in every game, so any further spread of the seeds' sums is added.
    """
    seeds = terms.shape[1]
    if seeds == 1:
        return 0.0
    covariance = terms.sum(axis=0).var(ddof=1) - terms.var(axis=1, ddof=1).sum()
    return hypot(seed_margin(*terms), student_t(seeds - 1) * sqrt(max(covariance, 0) / seeds))


class Luck(NamedTuple):
    """The luck of the cards, as a judge measures it. Each array has the shape `[games]`."""

    opening: Array
    opening_margin: float  # of the mean over independent deals that `opening` is measured from
    cards: dict[str, Array]  # of all the cards that a game showed, for each agent that may have it


def without_luck(
    games: dict[str, Array], luck: Luck, seeds: Sequence[str], less: Sequence[str] = ()
) -> tuple[float, Interval]:
    """The win rate of an agent's `seeds`, less that of another's, by control variates.

    A difference has slopes of its own. Pairing has cancelled much of the luck already, and to
    subtract each side's in full would bring noise back.
    """
    sides = [seeds, less] if less else [seeds]
    won = [np.mean([games[name]["won"] for name in side], axis=0) for side in sides]
    estimate, margin = _regressed(won[0] - won[1] if less else won[0], luck, sides)
    by_seed = [
        np.array([_regressed(1.0 * games[name]["won"], luck, [[name]])[0] for name in side])
        for side in sides
    ]
    margin = hypot(margin, seed_margin(*by_seed))
    return estimate, (max(estimate - margin, -1.0 if less else 0.0), min(estimate + margin, 1.0))


def _regressed(results: Array, luck: Luck, sides: Sequence[Sequence[str]]) -> tuple[float, float]:
    """The adjusted mean of a result for each deal, and half of its interval over deals."""
    cards = [np.mean([luck.cards[name] for name in side], axis=0) for side in sides]
    adjusted, slopes = take_out(np.column_stack([luck.opening, *cards]), results)
    deals = len(results)
    # What is left is mostly small, with rare surprises of a whole game. A sample may have missed
    # those, so one is added, as Agresti and Min do.
    variance = (deals * adjusted.var() + 1) / (deals - 1)
    margin = student_t(deals - 1) * sqrt(variance / deals)
    return float(adjusted.mean()), hypot(margin, slopes[0] * luck.opening_margin)


def with_interval(rate: float | None, interval: Interval | None, sign: str = "") -> str:
    """A rate in percent, or with `sign="+"` a difference in points."""
    if rate is None or interval is None:
        return "-"
    digits = 2 if max(map(abs, interval)) < 0.1 else 1
    value, low, high = (rounded(100 * number, digits, sign) for number in (rate, *interval))
    return f"{value}{'' if sign else '%'} ({low} to {high})"


def mean_text(mean: float, interval: Interval | None, digits: int) -> str:
    """Such as "0.35 (0.31 to 0.39)", or the mean alone if it has no interval."""
    if interval is None:
        return rounded(mean, digits)
    value, low, high = (rounded(number, digits) for number in (mean, *interval))
    return f"{value} ({low} to {high})"


def rounded(number: float, digits: int, sign: str = "") -> str:
    """The number with so many decimals, and never as "-0.00"."""
    return f"{round(float(number), digits) + 0.0:{sign}.{digits}f}"  # -0.0 + 0.0 is 0.0
