"""Any question survives its file exactly, and so does any comment."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from qwsync.core.fields import Fields
from qwsync.corpus.formats.yaml_text import yaml_text
from qwsync.corpus.pulled import decoded, parse_question, question_lines
from qwsync.corpus.records import BadFileError

AWKWARD = [
    *("No", "007", "1:30", "~", "null", "True", "false", "2020-01-01", "0x1f", "1e3", ".5", "<<"),
    *("- ", ": ", " #", "\n", "\r\n", "\t", " ", "'", '"', "\\", "---", "...", "|", "[", "]", ","),
    *("\x85", "\u2028", "\ufeff", "\xa0", "\0", "😀", "<<<<<<< HEAD", "*a", "&a", "!x", "%", "?"),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=5).map("".join)
words = texts.filter(bool)
seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)


@st.composite
def questions(draw):
    choices = tuple(draw(st.lists(texts | st.sampled_from(["True", "False"]), max_size=4)))
    return Fields(
        stem=draw(texts),
        type=draw(st.sampled_from([None, "multiple", "boolean"]) | texts),
        choices=choices,
        correct_idx=draw(st.sampled_from([None, *range(len(choices))])),
        explanation=draw(texts),
        lang=draw(st.none() | words),
        difficulty=draw(st.none() | words),
        subjects=tuple(sorted(draw(st.sets(texts, max_size=3)))),
        status=draw(words),
        source=draw(st.none() | words),
        title=draw(st.none() | texts),
    )


@seeded
@given(words, questions())
def test_any_question_survives_its_file(question_id, fields):
    text = yaml_text(question_lines(question_id, fields))
    windows = text.replace("\n", "\r\n")
    for data in (text.encode(), text[:-1].encode(), *map(windows.encode, ("utf-8-sig", "utf-16"))):
        assert parse_question(decoded(data)) == (question_id, fields)
    assert yaml.load(text, yaml.CSafeLoader) == yaml.load(text, yaml.CBaseLoader)


@seeded
@given(questions(), questions(), st.sampled_from(["\n", "\r\n"]))
def test_every_comment_survives_a_rewrite(old, new, line_end):
    lines = [line.text.partition("\n") for line in question_lines("a", old)]
    earlier = "".join(
        f"# above{n}.\n{first} # beside{n}.{newline}{rest}\n"
        for n, (first, newline, rest) in enumerate(lines)
    )
    text = yaml_text(question_lines("a", new), earlier.replace("\n", line_end))
    assert parse_question(text) == ("a", new)
    for n in range(len(lines)):
        assert text.count(f"# above{n}.") == text.count(f"# beside{n}.") == 1
    assert yaml_text(question_lines("a", new), text) == text


def test_scalars_stay_as_typed():
    _, fields = parse_question("stem: 007\nchoices: [No, 1:30, ~]\nanswer: No\nlang: no\n")
    assert (fields.stem, fields.choices, fields.lang) == ("007", ("No", "1:30", "~"), "no")
    assert fields.correct_idx == 0


def test_a_question_as_people_type_it():
    text = """---
Stem: >
  Is the sun
  a star?
Choices:
- True
- False
answer: true  # checked
subjects: space, physics
explanation: |
  It is.
  Rank: it is #1 for us.
"""
    _, fields = parse_question(text)
    assert (fields.stem, fields.type, fields.answer) == ("Is the sun a star?", "boolean", "True")
    assert fields.subjects == ("physics", "space")
    assert fields.explanation == "It is.\nRank: it is #1 for us."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stem: Who sang the #1 hit?", "the # in line 1 starts a comment"),
        ("stem: Which?\nchoices:\n  - Symphony #5", "the # in line 3 starts a comment"),
        ("stem: One?\nStem: Two?", "a key twice"),
        ("stem: Which?\nchoices: [Polish, polish]\nanswer: POLISH", "none of its choices"),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    with pytest.raises(BadFileError, match=cause):
        parse_question(text)
