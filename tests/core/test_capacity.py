import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.capacity import Pool, Request
from qwsync.core.errors import QwsyncError

sizes = st.integers(0, 15)
pools = st.builds(Pool, sizes, sizes, sizes)


@given(pools)
def test_capacity_is_the_longest_quiz_that_alternates_from_easy(pool):
    left, length = [pool.easy, pool.normal + pool.hard], 0
    while left[length % 2]:
        left[length % 2] -= 1
        length += 1
    assert pool.capacity(Request("en", 10)) == length


@given(pools, st.integers(1, 30))
def test_the_shortfall_is_enough_and_none_of_it_is_spare(pool, count):
    request = Request("en", count)
    lack = pool.shortfall(request)

    def capacity_with(easy, harder):
        return Pool(pool.easy + easy, pool.normal + harder, pool.hard).capacity(request)

    assert capacity_with(lack.easy, lack.harder) >= count
    assert not lack.easy or capacity_with(lack.easy - 1, lack.harder) < count
    assert not lack.harder or capacity_with(lack.easy, lack.harder - 1) < count


def test_a_fixed_difficulty_draws_on_its_own_pool():
    request = Request("en", 5, "hard")
    assert Pool(9, 9, 2).capacity(request) == 2
    assert Pool(9, 9, 2).shortfall(request).total == 3


@pytest.mark.parametrize("bad", [{"count": 0}, {"difficulty": "medium"}, {"type": "essay"}])
def test_a_bad_request_names_its_flag(bad):
    with pytest.raises(QwsyncError, match=f"--{next(iter(bad))}"):
        Request(**({"lang": "en", "count": 10} | bad))
