"""Verdicts are stored under these keys. If a value here changes, stored verdicts stop working."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.fingerprint import fingerprint
from qwsync.core.question import Question
from qwsync.match.keys import answer_key, rough_key, stems_alike, text_key
from qwsync.match.pairs import pair_key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Who painted the “Mona Lisa”?", "whopaintedthemonalisa"),
        ("<p>Caf&eacute;<br>Straße</p><!-- x -->", "caféstrasse"),
        ("What does <b> do?", "whatdoes<b>do"),
        ("x<sup>2</sup>, x², 1½", "x^2x^2\t1\t1/2"),
        ("1.5, .5, 1,000 and 3:4.", "1.5.5\t1,000and3:4"),
        ("2 − 2, x-y, -5, AB-", "2-2x-y-5ab-"),
        ("Well-known X-ray - COVID-19 — it’s", "wellknownxraycovid19its"),
        ("5!? a != b! f'(x)", "5!a!=bf'(x)"),
        ("C++ (C#) 50% $5 ____", "c++(c#)50%$5_"),
        ("中国的 首都？", "中国的首都"),
        ("भारत की राजधानी।", "भारतकीराजधानी"),
    ],
)
def test_text_key(text, key):
    assert text_key(text) == key


@pytest.mark.parametrize(
    ("choices", "key"),
    [
        (("The Nile.", "Amazon"), "thenile"),
        (("All of these", "Pear", "Apple"), "allofthese\napple\npear"),
        (("Co", "CO"), "Co"),
        (("?", "+"), "?"),
    ],
)
def test_answer_key(choices, key):
    assert answer_key(Question("1", "Which?", choices, 0)) == key


def test_pair_key_names_the_content_only():
    a = Question("357", "Who painted the 'Mona Lisa'?", ("Raphael", "Leonardo da Vinci"), 1)
    b = Question(
        "1915", "Who painted the Mona Lisa?", ("Leonardo da Vinci", "Titian"), 0, lang="en"
    )
    assert pair_key(a, b) == pair_key(b, a) == pair_key(a, a) == "d2d2120bd24d7ae4"
    assert pair_key(a, replace(b, correct_idx=1)) != pair_key(a, b)
    assert pair_key(a, replace(b, stem="Who stole the Mona Lisa?")) != pair_key(a, b)


_SPELLINGS = [
    ("a", "A", "ａ", "&#97;", "<i>a</i>"),
    ("é", "É", "e\u0301", "&eacute;"),
    ("ß", "ss", "SS"),
    ("<b>", "&lt;b&gt;"),
    ("²", "<sup>2</sup>", "^2"),
    ("ж", "Ж"),
    (" ", "", "<br>", "\u00ad", "?", "’", "—"),
]


@given(
    st.lists(
        st.sampled_from(_SPELLINGS).flatmap(lambda one: st.tuples(*[st.sampled_from(one)] * 2)),
        max_size=6,
    )
)
def test_the_quick_cut_keeps_every_stem_that_is_alike(pieces):
    one, other = ("x" + "".join(pair[side] for pair in pieces) for side in (0, 1))
    found = stems_alike([(1, one), (2, other), (3, "y"), (4, "Y")], {1})
    assert found <= {1, 2}
    if text_key(one) == text_key(other) or fingerprint(one) == fingerprint(other):
        assert found == {1, 2}
    if text_key(one) == text_key(other):
        assert rough_key(one) == rough_key(other)
