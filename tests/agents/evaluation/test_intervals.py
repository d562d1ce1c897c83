"""Confidence intervals, against published values and by their coverage in simulations."""

from statistics import NormalDist

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import trim_mean

from solitaire_agents.evaluation.benchmark import tasks
from solitaire_agents.evaluation.statistics import (
    difference_interval,
    interquartile_mean,
    mean_interval,
    mean_text,
    paired_difference,
    rate_interval,
    score_interval,
    seed_margin,
    student_t,
    wilson,
    with_interval,
)


def test_intervals_of_independent_games():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    rng = np.random.default_rng(0)
    luck = rng.random((2000, 300, 2))
    intervals = [paired_difference(x[:, 0] < 0.3, x[:, 0] + 0.2 * x[:, 1] < 0.3) for x in luck]
    assert np.mean([low < 0.1 < high for low, high in intervals]) == pytest.approx(0.95, abs=0.02)


def test_students_and_welchs_margins_are_scipys():
    stats = pytest.importorskip("scipy.stats")
    for freedom in (1, 1.3, 2, 4, 9, 40, 41, 1000, 10**7):
        assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-4)
    rng = np.random.default_rng(0)
    few = rng.normal(0, 3, 3)
    many = rng.normal(0, 1, 8)
    low, high = stats.ttest_ind(few, many, equal_var=False).confidence_interval()
    assert seed_margin(few, many) == pytest.approx((high - low) / 2, rel=2e-4)
    ends = stats.ttest_1samp(many, 0).confidence_interval()
    assert mean_interval(many) == pytest.approx(tuple(ends), rel=2e-4)


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.parametrize(
    ("sizes", "skill", "spread"),
    [
        ([20] * 3, 0, 1),
        ([20] * 20, 0, 3),
        ([5] * 200, -1, 1),
        ([100] * 50, -4, 2),  # wins are rare, and most are on a few easy deals
        (range(1, 40, 2), 0, 1),
        ([200] + [1] * 19, 0, 1),
    ],
)
def test_intervals_cover_the_truth_when_deals_are_repeated(sizes, skill, spread):
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    rate, other_rate = map(NormalDist(0, np.hypot(1, spread)).cdf, (skill, skill - 0.5))
    covered = []
    for _ in range(400):
        ease, other_ease = rng.normal(0, spread, (2, len(sizes)))[:, clusters]
        luck, other_luck = rng.normal(size=(2, len(clusters)))
        score = skill + ease + luck
        won = score > 0
        other_won = skill - 0.5 + 0.6 * ease + 0.8 * other_ease + other_luck > 0
        covered.append(
            [
                covers(rate_interval(won, clusters), rate),
                covers(paired_difference(won, other_won, clusters), rate - other_rate),
                covers(mean_interval(score, clusters), skill),
                covers(wilson(won.sum(), won.size), rate),
            ]
        )
    *clustered, unclustered = np.mean(covered, axis=0)
    assert min(clustered) >= 0.92
    assert unclustered < 0.88


def test_repeats_narrow_the_interval_if_deals_are_alike():
    won = np.random.default_rng(0).random(5000) < 0.3
    width = np.ptp(rate_interval(won, np.arange(5000) % 500))
    assert 1 <= width / np.ptp(wilson(won.sum(), 5000)) < 1.15


def simulated(rng, hardness, skill, seeds, spread):
    """Wins from a model with hard and easy deals and good and bad seeds, and the true rate."""
    luck = rng.normal(0, 0.5, (seeds, len(hardness)))
    won = skill + rng.normal(0, spread, (seeds, 1)) - hardness + luck > 0
    return won, NormalDist().cdf(skill / np.sqrt(1 + 0.25 + spread**2))


@pytest.mark.parametrize(
    ("seeds", "deals", "skill", "spread"),
    [
        (2, 500, 0, 0.1),
        (3, 2000, 0, 0.2),
        (5, 200, 0.5, 0.02),
        (10, 300, 0, 0),
        (3, 300, -2.9, 0.1),
    ],
)
def test_intervals_cover_the_truth(seeds, deals, skill, spread):
    rng = np.random.default_rng(0)
    means = []
    differences = []
    for _ in range(500):
        hardness = rng.normal(size=deals)
        won, truth = simulated(rng, hardness, skill, seeds, spread)
        other, other_truth = simulated(rng, hardness, skill - 0.2, seeds + 1, spread / 2)
        low, high = rate_interval(won)
        means.append((low <= truth <= high, high - low, won.mean()))
        low, high = difference_interval(won, other)
        differences.append(
            (low <= truth - other_truth <= high, high - low, won.mean() - other.mean())
        )
    for covered, widths, estimates in (np.transpose(means), np.transpose(differences)):
        assert covered.mean() >= 0.93
        # No wider than 1.7 times Student's interval would be, if the true spread were known.
        assert widths.mean() < 1.7 * 2 * student_t(seeds - 1) * estimates.std()


def test_an_interval_over_deals_alone_would_not():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(200):
        won, truth = simulated(rng, rng.normal(size=2000), 0, 3, 0.2)
        low, high = wilson(won.sum(), won.size)
        covered.append(low <= truth <= high)
    assert np.mean(covered) < 0.5


def test_one_seed_gets_the_intervals_of_evaluate():
    won, other = np.random.default_rng(0).random((2, 1, 400)) < 0.3
    assert rate_interval(won) == pytest.approx(wilson(won.sum(), 400))
    assert difference_interval(won, other) == pytest.approx(paired_difference(won[0], other[0]))
    assert rate_interval(np.zeros((3, 400), bool)) == pytest.approx(wilson(0, 400))


def test_five_seeds_often_miss_a_rare_collapse():
    """The docs say so."""
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(400):
        rates = np.where(rng.random(5) < 0.1, 0.02, rng.normal(0.42, 0.015, 5))
        won = rng.random((5, 2000)) < rates[:, None]
        covered.append(covers(rate_interval(won), 0.38))
    assert 0.4 < np.mean(covered) < 0.6


ZEROS, ONES = np.array([(task.random, task.best) for task in tasks().values()]).T
EIGHT = dict(enumerate([0.48, 0.63, 0.63, 0.49, 0.33, 0.84, 0.22, 0.57]))


def score_coverage(means, seeds, spread, deals=500, shared=0.0, twins=False, studies=600):
    """The share of simulated studies whose interval covers the score of all possible seeds.

    `means` has the mean normalized score for the index of each game, and seeds are normal around
    it. `shared` is the part of their variance that is common to the games. `twins` find the same
    deals hard.
    """
    rng = np.random.default_rng(0)
    zeros, ones = ZEROS[list(means)], ONES[list(means)]

    def win_rates(deviations):
        scores = np.array([*means.values()])[:, None] + spread * deviations
        return np.clip(zeros[:, None] + scores * (ones - zeros)[:, None], 0, 1)

    every_seed = win_rates(ndtri(np.arange(0.5, 1000) / 1000))
    truth = trim_mean((every_seed.T - zeros) / (ones - zeros), 0.25, axis=None)
    covered = 0
    for _ in range(studies):
        own = rng.normal(size=(len(means), seeds))
        rates = win_rates(shared**0.5 * rng.normal(size=seeds) + (1 - shared) ** 0.5 * own)
        hardness = rng.standard_normal((1 if twins else len(means), 1, deals), np.float32)
        luck = rng.standard_normal((len(means), seeds, deals), np.float32)
        won = 0.8 * hardness + 0.6 * luck < ndtri(rates)[..., None]
        low, high = score_interval(won, zeros, ones)
        covered += low - 1e-12 <= truth <= high
    return covered / studies


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize(
    "means",
    [
        {0: 0.5},
        {0: 0.5, 3: 0.5, 5: 0.5},
        {0: 0.3, 4: 0.5, 7: 0.7},
        EIGHT,
        dict.fromkeys(EIGHT, 0.5),
    ],
)
def test_the_scores_interval_covers_with_normal_seeds(means, seeds):
    assert 0.93 <= score_coverage(means, seeds, 0.1) <= 0.99


@pytest.mark.parametrize(("seeds", "mean"), [(1, 0), (1, 0.003), (3, 0.01)])
@pytest.mark.parametrize("games", [[6], [0, 4, 6], EIGHT])
def test_the_scores_interval_covers_with_win_rates_near_0(games, seeds, mean):
    spread = mean / 3 if seeds > 1 else 0
    assert score_coverage(dict.fromkeys(games, mean), seeds, spread, deals=100) >= 0.93


def test_the_scores_interval_allows_for_what_games_share():
    assert score_coverage({0: 0.5, 2: 0.5}, 1, 0, twins=True) >= 0.93
    assert score_coverage(EIGHT, 3, 0.1, shared=0.7) >= 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 1), (1, 8), (3, 8), (5, 3)])
def test_the_interquartile_mean_is_scipys(shape):
    scores = np.random.default_rng(0).normal(size=shape)
    assert interquartile_mean(scores) == pytest.approx(trim_mean(scores, 0.25, axis=None))


def test_no_figure_is_printed_as_minus_zero():
    assert mean_text(-0.0004, (-0.002, -0.0), 3) == "0.000 (-0.002 to 0.000)"
    assert with_interval(-1e-5, (-0.001, -1e-6), "+") == "+0.00 (-0.10 to +0.00)"
