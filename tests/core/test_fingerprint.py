import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.fingerprint import fingerprint, normalise


@pytest.mark.parametrize(
    ("stem", "words"),
    [
        ("Who painted the 'Mona Lisa'?", "who painted the mona lisa"),
        ("<p>Caf&eacute;&nbsp;<b>ﬁve</b></p><!-- a <note> -->", "café five"),
        ("a < b and c > d", "a b and c d"),
        ("&lt;b&gt; is bold", "b is bold"),
        ("中国的首都是哪里？", "中国的首都是哪里"),
        ("भारत की राजधानी क्या है?", "भारत की राजधानी क्या है"),
        ("snake_case don't", "snake case don t"),
    ],
)
def test_normalised_stem(stem, words):
    assert normalise(stem) == words
    assert fingerprint(stem) == hashlib.sha1(words.encode()).hexdigest()


def test_strip_variant_deletes_punctuation():
    assert normalise("Don't  stop - now!", "strip") == "dont stop now"


@pytest.mark.parametrize("stem", ["", " ?! ", "<p></p>"])
def test_a_stem_without_words_has_no_fingerprint(stem):
    assert fingerprint(stem) is None


def test_an_endless_numeric_entity_is_just_text():
    assert normalise("&#" + "1" * 5000 + ";") == "1" * 5000


@given(st.lists(st.text("abcé9", min_size=1), min_size=1), st.sampled_from([" ", " - ", "?\n"]))
def test_case_and_separators_do_not_matter(words, separator):
    assert fingerprint(separator.join(words).upper()) == fingerprint(" ".join(words))


@given(st.text(st.characters(max_codepoint=127, exclude_characters="<&")))
def test_ascii_is_normalised_like_any_other_text(stem):
    assert normalise(f"{stem} é") == f"{normalise(stem)} é".lstrip()
