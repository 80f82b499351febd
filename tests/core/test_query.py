"""The grammar, and what its terms mean on a bench in memory."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.bench import Subject
from qwsync.core.errors import QwsyncError
from qwsync.core.query import Query
from qwsync.core.question import Question
from qwsync.core.search import ref_of, search
from tests.support.benches import bench, post

SUBJECTS = [
    Subject(1, "maths", "Maths"),
    Subject(2, "history", "History"),
    Subject(3, "history-ww2", "World War II", 2),
    Subject(4, "d-day", "D-Day, 1944", 3),
    Subject(5, "%e6%97%a5%e6%9c%ac", "Japan"),
    Subject(6, "none", "Odds"),
]
BENCH = bench(
    [
        post(1, stem="Who painted the Mona\n Lisa?", choices=("Léonard", "Dürer"), source="a,b"),
        post(2, stem="Is Lisa Mona’s <b>sister</b>?", explanation=" ", subject_ids=(4,)),
        post(3, stem="Tom &amp; Jerry at 3:4 or 2*3", status="draft", lang="de", subject_ids=()),
        post(4, stem="Mona", status="trash", subject_ids=(2,), difficulties=("easy", "hard")),
        post(5, stem="", status="auto-draft", choices=None, difficulties=(), lang=None, type=None),
        post(6, stem='Straße "Łódź" かん', lang="pt-BR", explanation="None.", subject_ids=(5, 6)),
    ],
    SUBJECTS,
)


def found(text, site=BENCH, records=()):
    matches = search(Query(text), site, records, lambda name, word: ())
    return " ".join(map(ref_of, [*matches.posts, *matches.records]))


@pytest.mark.parametrize(
    ("query", "refs"),
    [
        ("all", "1 2 3 6"),
        ("-all", ""),
        ("mona lisa", "1 2"),
        ("mona AND lisa", "1 2"),
        ('"mona lisa"', "1"),
        ("“MONA  lisa”", "1"),
        ('"lisa? leonard"', ""),
        ("LEONARD durer", "1"),
        ("stem:leonard", ""),
        ("choice:dürer", "1"),
        ("answer:durer", ""),
        ("Answer:leonard", "1"),
        ('"mona\'s sister"', "2"),
        ("<b>", "2"),
        ('"tom & jerry" &amp;', "3"),
        ("3:4 2*3", "3"),
        ("t*m", ""),
        ('"or"', "3"),
        (r'strasse "\"lodz\""', "6"),
        ("がん", ""),
        ("explanation:none", "2"),
        ('explanation:"none"', "6"),
        ("id:1,3,4,99", "1 3"),
        ("lang:de,PT-*", "3 6"),
        ("lang:pt", ""),
        ("lang:[de]e", ""),
        ('source:"a,b"', "1"),
        ("source:none", "2 3 6"),
        ("subject:history", ""),
        ("under:history", "2"),
        ('under:"world war ii",maths', "1 2"),
        ('subject:"D-Day, 1944"', "2"),
        ("subject:日本", "6"),
        ("subject:none", "3"),
        ('subject:"none"', "6"),
        ("subject:ma*", "1"),
        ("mona or tom lang:en", "1 2"),
        ("(mona or tom) -lang:en", "3"),
        ("-(mona or tom)", "6"),
        ("--mona", "1 2"),
        ("status:trash", "4"),
        ("status:*", "1 2 3 4 5 6"),
        ("-status:publish", "3"),
        ("status:trash,publish mona", "1 2 4"),
        ("(status:trash lang:de) or mona", "1 2"),
        ("status:trash difficulty:hard difficulty:easy", "4"),
        ("status:* difficulty:none type:none choice:none answer:none", "5"),
    ],
)
def test_a_query_matches(query, refs):
    assert found(query) == refs


def test_records_are_filed_by_slug_or_name():
    records = [
        Question(f"p.csv:{row}", "Why?", ("a", "b"), 0, subjects=subjects)
        for row, subjects in enumerate([("World War II",), ("d-day",), ("Chess",), ()], start=1)
    ]
    assert found("under:history", records=records) == "2 p.csv:1 p.csv:2"
    assert found("subject:chess,none", None, records) == "p.csv:3 p.csv:4"
    assert found("status:draft or id:1", None, records) == ""
    with pytest.raises(QwsyncError, match="Only a bench"):
        found("under:chess", None, records)


@pytest.mark.parametrize(
    ("query", "marked", "advice"),
    [
        ("mona subjct:art", "subjct", "nearest is subject."),
        ("https://example.com", "https", "in quotes"),
        ("status:draft,published", "published", "nearest is publish."),
        ("type:bool", "bool", "nearest is boolean."),
        ("difficulty:ez*", "ez*", "nearest is easy."),
        ("mona -under:histroy", "histroy", "nearest is history."),
        ("id:1,x2", "x2", "no post ID"),
        ("id:1, 2", ",", "needs a value"),
        ("lang: de", ":", "needs a value"),
        ('stem:""', '""', "write none"),
        ('a "b c', '"', "never closed"),
        ("a (b or c", "(", "never closed"),
        ("a b) c", ")", "closes nothing"),
        ("a () c", ")", "missing"),
        ("or a", "or", "each side"),
        ("a or or b", "or", "each side"),
        ("a - b", "-", "minus"),
        ("NOT status:draft", "NOT", "minus"),
        ("a \u0301", "\u0301", "accent"),
    ],
)
def test_a_bad_query_points_at_the_word(query, marked, advice):
    with pytest.raises(QwsyncError) as error:
        found(query)
    problem, line, marks = str(error.value).split("\n")
    assert advice in problem
    assert "".join(one for one, mark in zip(line, marks, strict=False) if mark == "^") == marked


@pytest.mark.parametrize("query", ["", " \n", "(" * 100_000, "a " * 100_000, "-" * 100_000])
def test_an_empty_or_endless_query_is_refused_in_few_words(query):
    with pytest.raises(QwsyncError) as error:
        Query(query)
    assert len(str(error.value)) < 400


_WORDS = ("wa", "wb", "wc")
# A post for every choice of the words; its ID less one has their bits.
_EVERY_CASE = bench(
    [
        post(bits + 1, stem=" ".join(word for at, word in enumerate(_WORDS) if bits >> at & 1))
        for bits in range(8)
    ]
)


def _joined(parts):
    return st.one_of(
        parts.map(lambda one: (f"-({one[0]})", f"(not ({one[1]}))")),
        st.tuples(parts, st.sampled_from([" ", "  ", " and ", " or ", " OR "]), parts).map(
            lambda trio: (
                f"{trio[0][0]}{trio[1]}{trio[2][0]}",
                f"{trio[0][1]} {trio[1].strip().lower() or 'and'} {trio[2][1]}",
            )
        ),
        parts.map(lambda one: (f"( {one[0]})", f"({one[1]})")),
    )


_LEAVES = [("all", "True")] + [
    (form.format(word), f"(not {word})" if form[0] == "-" else word)
    for word in _WORDS
    for form in ("{}", '"{}"', "stem:{}", "-{}", '-stem:"{}"')
]


@given(st.recursive(st.sampled_from(_LEAVES), _joined, max_leaves=10))
def test_operators_bind_as_pythons_do(pair):
    query, python = pair
    expected = [
        str(one.id)
        for one in _EVERY_CASE.posts
        if eval(python, {word: word in one.stem for word in _WORDS})
    ]
    assert found(query, _EVERY_CASE).split() == expected


_PIECES = [*'()"“”\\-:,* \n', "or", "and", "all", "not", "none", "id", "stem", "lang", "1", "é"]


@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join) | st.text(max_size=20))
def test_any_text_is_a_query_or_gets_a_message(text):
    try:
        refs = found(text)
    except QwsyncError as error:
        assert "^" in str(error) or not text.strip()
    else:
        assert found(f"({text} )") == refs


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12))
def test_any_stem_is_found_by_itself_in_quotes(stem):
    quoted = f"x{stem}".replace("\\", "\\\\").replace('"', '\\"')
    assert found(f'stem:"{quoted}"', bench([post(1, stem=f"A x{stem} b")])) == "1"
