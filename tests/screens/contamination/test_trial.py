import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.report import NotEvaluated
from qwsync.screens.contamination.examples import ExampleFile
from qwsync.screens.contamination.trial import (
    ContaminationOptions,
    OrderTest,
    fisher,
    holm,
    permutation_p,
    sharded_p,
)


def trial(size, **options):
    return OrderTest(
        ExampleFile("pack", tuple(f"{n}\n" for n in range(size)), size),
        ContaminationOptions(**options),
    )


def test_the_t_test_is_one_sided_and_uses_the_sample_deviation():
    # t = 2, and with one degree of freedom t follows Cauchy's distribution.
    assert sharded_p([1, 3]) == pytest.approx(0.5 - math.atan(2) / math.pi)
    assert sharded_p([-1, -3]) == pytest.approx(0.5 + math.atan(2) / math.pi)


def test_a_tiny_p_does_not_round_to_zero():
    assert 0 < sharded_p([10, 10.1] * 25) < 1e-100


@pytest.mark.parametrize("differences", [[0] * 10, [2.5] * 10, [0] + [1e-13] * 9])
def test_no_variance_gives_no_p(differences):
    assert isinstance(sharded_p(differences), NotEvaluated)


def test_a_tie_counts_against_the_files_order():
    assert permutation_p(-5, [-6, -5, -5 - 1e-12, -4]) == 4 / 5
    assert permutation_p(-5, [-6] * 99) == 0.01


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]


def test_fisher():
    assert fisher([0.1, 0.2]) == pytest.approx(0.02 * (1 - math.log(0.02)))
    assert fisher([0.0, 0.5]) < 1e-300


@given(st.integers(50, 400), st.integers(10, 60))
def test_shards_are_contiguous_and_near_equal(size, shards):
    one = trial(size, shards=shards, permutations=1)
    groups = list(one.orders_by_shard())
    sizes = [len(own) for own, _ in groups]
    assert sum((own for own, _ in groups), ()) == one.pack.examples
    assert all(sorted(own) == sorted(shuffle) for own, shuffle in groups)
    assert len(sizes) == min(shards, size // 5)
    assert 5 <= min(sizes) >= max(sizes) - 1


class Arbitrary:
    """Prefers some orders to others, for no reason."""

    def __init__(self):
        self.scored = []

    def score(self, orders):
        self.scored += orders
        return [random.Random("".join(order)).gauss() for order in orders]


def test_a_repeated_order_is_scored_once():
    scorer = Arbitrary()
    trial(3, test="permutation").p(scorer)
    assert len(scorer.scored) == len(set(scorer.scored)) == 6


@pytest.mark.parametrize("test", ["sharded", "permutation"])
def test_the_seed_sets_the_shuffles(test):
    first, again, other = (
        list(trial(50, test=test, seed=seed).orders_by_shard()) for seed in (1, 1, -1)
    )
    assert first == again != other
