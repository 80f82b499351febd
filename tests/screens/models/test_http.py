import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.screens.models.http import RateLimitError, TransientError, wait_asked, with_retries


def test_backoff_doubles_with_jitter():
    def failing():
        raise TransientError("Busy.")

    runs = [[], []]
    for waits in runs:
        with pytest.raises(TransientError):
            with_retries(failing, waits.append)
        longest = [0.5, 1, 2, 4, 8]
        assert all(most / 2 <= wait <= most for wait, most in zip(waits, longest, strict=True))
    assert runs[0] != runs[1]


def test_the_retries_of_a_429_outlast_a_minute(monkeypatch):
    def limited():
        raise RateLimitError("Slow down.")

    monkeypatch.setattr("random.uniform", min)
    waits = []
    with pytest.raises(RateLimitError):
        with_retries(limited, waits.append)
    assert sum(waits) > 60


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after-ms": "soon", "retry-after": "9"}, 9),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_the_wait_asked_for(headers, seconds):
    assert wait_asked(headers) == seconds


@given(st.text() | st.floats().map(str))
def test_no_header_gives_a_wait_that_cannot_be_slept(text):
    seconds = wait_asked({"retry-after": text})
    assert seconds is None or 0 <= seconds < float("inf")
