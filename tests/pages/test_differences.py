"""Marking what differs between two texts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.pages.differences import marked, marked_choices

TEXTS = st.text("ab ?é\n\t\u00a0\u200b", max_size=30)
SIGNS = {"↵": "", "→": "", "·": " ", "⟨U+00A0⟩": "\u00a0", "⟨U+200B⟩": "\u200b"}


def shown(pieces):
    return "".join(f"[{text}]" if kind == "differs" else text for text, kind, _ in pieces)


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("Who wrote it?", "Who first wrote it?", ("Who wrote it?", "Who [first] wrote it?")),
        ("a big red bus", "a small blue bus", ("a [big red] bus", "a [small blue] bus")),
        ("a b", "a  b", ("a[·]b", "a[··]b")),
        ("a b", "a\u00a0b", ("a[·]b", "a[⟨U+00A0⟩]b")),
        ("why", "why ", ("why", "why[·]")),
        ("", "New.", ("", "[New.]")),
    ],
)
def test_what_is_marked(left, right, expected):
    assert tuple(map(shown, marked(left, right))) == expected


@given(TEXTS, TEXTS)
def test_marking_loses_no_text_and_hides_no_difference(left, right):
    sides = marked(left, right)
    for pieces, text in zip(sides, (left, right), strict=True):
        joined = "".join(piece.text for piece in pieces)
        for sign, char in SIGNS.items():
            joined = joined.replace(sign, char)
        assert joined == text
    marks = [piece.text for pieces in sides for piece in pieces if piece.kind == "differs"]
    assert any(mark.strip() for mark in marks) == (left != right)


@pytest.mark.parametrize("words", [500, 200_000])
def test_a_difference_at_the_end_of_a_long_text_is_shown(words):
    left, right = map(shown, marked("word " * words + "yes", "word " * words + "no"))
    assert (left[-4:], right[-3:]) == ("yes]", "no]")
    assert len(left) < 4_000


def test_a_choice_is_compared_with_the_one_most_like_it():
    left, right = marked_choices(("Richter", "Mohs"), ("Mohs scale", "Richter scale"))
    assert list(map(shown, left)) == ["Richter", "Mohs"]
    assert list(map(shown, right)) == ["Mohs [scale]", "Richter [scale]"]


def test_choices_that_only_moved_are_not_marked():
    left, right = marked_choices(("Rome", "New York", "Oslo"), ("Oslo", "Rome", "New Delhi"))
    assert list(map(shown, left)) == ["Rome", "New [York]", "Oslo"]
    assert list(map(shown, right)) == ["Oslo", "Rome", "New [Delhi]"]
