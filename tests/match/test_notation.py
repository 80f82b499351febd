"""Numbers in words give the terms of the same numbers in digits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.match.words import Terms, tokens

SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def in_words(number):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = f" {'and ' * (size == 100)}{in_words(number % size)}" if number % size else ""
            return f"{in_words(number // size)} {name}{rest}"
    if number < 20:
        return SMALL.split()[number - 1]
    return TENS.split()[number // 10 - 2] + (f"-{in_words(number % 10)}" if number % 10 else "")


def terms(text):
    return Terms().of(tokens(text))


@given(st.integers(1, 200) | st.integers(1, 10**8))
def test_a_number_in_words(number):
    assert terms(f"It has {in_words(number)} steps") == terms(f"It has {number:,} steps")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("between one hundred and two hundred", {"100", "200"}), ("twenty thirty-ton", {"20", "30"})],
)
def test_two_numbers_stay_two(text, numbers):
    assert {term for term in terms(text) if term.isdigit()} == numbers
