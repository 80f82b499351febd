"""GIFT, Aiken, Moodle XML and WXR."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.config import Pinned
from qwsync.corpus.formats.gift import read_gift
from qwsync.corpus.formats.markup import plain
from qwsync.corpus.records import Source
from qwsync.wordpress.phpserial import serialize
from tests.support.corpus_files import moodle_question, moodle_xml, wxr, wxr_question

ONE, TWO = ("One?", ["x", "y"], "x"), ("Two?", ["x", "y"], "y")


@pytest.mark.parametrize(
    "text",
    [
        "One? {=x ~y}\nTwo? {~x =y}",
        "One? {=x ~y} // easy\n \t\nTwo? {~%-50%x ~%100%y}",
        "$CATEGORY: a/b\n::1::One?{\n=x\n// {a note}\n~y\n}\n::2::Two?{\n~x\n=y\n}",
        "::1::\n\nOne?\n\n{\n\n=x\n\n~y\n\n}\n\nTwo?\r\r{~x =y}",
        "[html]<p>One?</p>{=<b>x</b> ~y}\n\n<p>Two?</p>{~[plain]x =y#<img src\\=a.png>}",
        "One? {=x ~y}\n\nBroken {=a ~b\n\nTwo? {~x =y}",
    ],
)
def test_gift_as_people_type_it(read, text):
    assert read(text).asked == [ONE, TWO]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Q {=a =b ~c}", "unsupported: several right answers"),
        ("Q {~a ~%50%b}", "unreadable: the key"),
        ("Is \\frac{1}{2} whole? {F}", "unreadable: there is not exactly one pair of braces"),
        ('[html]<img src\\="a.png"> Q {T}', "unsupported: an image"),
        ('Q {=<img src\\="a.png"> ~b}', "unsupported: an image"),
        ("Only words.", "unsupported: a description"),
        ("::name::{=a ~b}", "unreadable: there are answers but no question"),
        ("Q {a ~b =c}", "unreadable: the first answer"),
    ],
)
def test_gift_that_gives_no_question(read, text, reason):
    (left_out,) = read(f"One? {{=x ~y}}\n\n{text}").left_out
    assert left_out.startswith(reason)


def test_gift_details(read):
    text = "$CATEGORY: $course$/top/Art/AC//DC\n\n// [id:q7]\nIs <b> a tag? {T#No.#Yes.####It is.}"
    (question,) = read(text).questions
    assert (question.stem, question.explanation) == ("Is <b> a tag?", "It is.")
    assert (question.subjects, question.source_id, question.ref[-2:]) == (("AC/DC",), "q7", ":4")
    assert question.context.choice_explanations == ("Yes.", "No.")


TEXT = st.text("ab \\:#={}~\nn%>-<&;/", min_size=1).map(lambda text: f"a{text}z")


@given(TEXT, TEXT, TEXT)
def test_escaped_gift_round_trips(stem, right, wrong):
    stem_, right_, wrong_ = (
        re.sub(r"[\\:#={}~]", r"\\\g<0>", text).replace("\n", "\\n")
        for text in (stem, right, wrong)
    )
    (part,) = read_gift(Source(f"[plain]{stem_}{{={right_} ~{wrong_}}}".encode(), "", Pinned()))
    (record,) = part.records
    assert record.values["text"] == stem
    assert [answer["text"] for answer in record.values["answers"]] == [right, wrong]


def test_a_matching_item_carries_a_question_per_prompt(read):
    pairs = [("bee", "hive"), ("fox", "den"), ("", "nest")]
    gift = "Match.{" + " ".join(f"={prompt} -> {answer}" for prompt, answer in pairs) + "}"
    inner = "".join(
        f"<subquestion><text>{prompt}</text><answer><text>{answer}</text></answer></subquestion>"
        for prompt, answer in pairs
    )
    for content in (gift, moodle_xml(moodle_question("Match.", kind="matching", more=inner))):
        (item,) = read(content).left_out_records
        assert (item.kind, item.reason) == ("unsupported", "a matching question")
        assert [(q.stem, q.choices, q.answer) for q in item.as_questions] == [
            ("Match.\nbee", ("hive", "den", "nest"), "hive"),
            ("Match.\nfox", ("hive", "den", "nest"), "den"),
        ]


@pytest.mark.parametrize(
    "stem",
    [
        "Read this.\nThen answer.",
        "A. Lincoln led which country?",
        "C. elegans is what?",
        "Which hold?\nI. This\nII. That",
        "Which hold?\na. This\nb. That",
        "A.D. stands for what?",
        "Question: of a, b, c, which?",
    ],
)
def test_aiken_stems_that_look_like_something_else(read, stem):
    outcome = read(f"One?\nA) x\nB) y\nANSWER: A\n{stem}\nA) x\nB) y\n\nanswer : b\n")
    assert (outcome.asked, outcome.messages) == ([ONE, (stem, ["x", "y"], "y")], "")


@pytest.mark.parametrize(
    "broken",
    [
        "Q\nA) a\nB) b",
        "Q\nA) a\n",
        "Q\nA) a\nB) b\nANSWER: C",
        "Q\nA) a\nB) b\nANSWER:",
        "Q\nA) a\nB) b\nD) d\nANSWER: B",
        "Q\nB) a\nC) b\nANSWER: B",
        "Q\nA) a\nB) b\nANSWER: A, B",
    ],
)
def test_a_broken_aiken_question_costs_no_other(read, broken):
    outcome = read(f"One?\nA) x\nB) y\nANSWER: A\n{broken}\nTwo?\nA) x\nB) y\nANSWER: B")
    assert (outcome.asked, len(outcome.left_out)) == ([ONE, TWO], 1)


def test_aiken_extras(read):
    outcome = read("Title\n\nRead it.\n\nOne?\nA) x\nand on\nB) A.D. 9\nANSWER: A\nFeedback: So.\n")
    assert outcome.asked == [("Read it.\n\nOne?", ["x\nand on", "A.D. 9"], "x\nand on")]
    assert (outcome.questions[0].explanation, outcome.rules) == ("So.", ["aiken_stem_joined"])


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a</p>\n<p>b<br>c&nbsp; d</p>", "a\nb\nc d"),
        ("<p>&lt;b&gt; and &amp;amp;, a < b</p>", "<b> and &amp;, a < b"),
        ("10<sup>2</sup>, x<sup>n+1</sup>, 1<sup>st</sup> H<sub>2</sub>O", "10², x^(n+1), 1st H2O"),
        ("<style>p{}</style><!--[if x]>y<![endif]-->a<script>b</script>", "a"),
        ("Run:<pre>if a:\n    b</pre>", "Run:\nif a:\n    b"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
    ],
)
def test_html_becomes_plain_text(html, text):
    assert plain(html, "html") == text


def test_a_broken_moodle_question_costs_no_other(read):
    outcome = read(
        "Notice: something\n"
        + moodle_xml(
            moodle_question("One?\x0b", ("x", 100), ("y&#11;", 0)),
            moodle_question("Bare", ("a & b", 100), ("c", 0)),
            moodle_question('<img src="@@PLUGINFILE@@/a.png">', ("a", 100), ("c", 0)),
            moodle_question("Gaps", kind="cloze"),
            f"<!-- {moodle_question('Gone', ('a', 100), ('b', 0))} -->",
            moodle_question("Two?", ("x", 50), ("<b>y</b>", "100.0000000")),
        )
    )
    assert outcome.asked == [ONE, TWO]
    assert [why[:11] for why in outcome.left_out] == ["unreadable:", "unsupported", "unsupported"]
    assert outcome.rules.count("xml_repaired") == 2


def test_no_cut_passes_for_a_whole_moodle_file(read):
    whole = moodle_xml(*[moodle_question("One?", ("x", 100), ("y", 0))] * 2)
    for end in range(whole.index("</question>") + 11, len(whole), 7):
        outcome = read(whole[:end])
        assert outcome.asked[0] == ONE and "cut short" in outcome.messages


def test_moodles_true_comes_first(read):
    question = moodle_question("Q", ("false", 100), ("true", 0), kind="truefalse")
    assert read(moodle_xml(question)).asked == [("Q", ["True", "False"], "False")]


@pytest.mark.parametrize("stored", ["a\r\nb", "a\nb"])
@pytest.mark.parametrize("saved", ["\n", "\r\n", "\r"])
def test_wxr_with_any_line_ends(read, stored, saved):
    export = wxr(wxr_question("Q\x0b?", serialize([stored, "é\x02"]), 1))
    outcome = read("\n" + re.sub("\r?\n", saved, export))
    assert outcome.asked == [("Q?", ["a\nb", "é"], "é")]
    assert set(outcome.rules) == {"xml_repaired"}


def test_wxr_keys_count_from_0_and_other_lengths_are_not_repaired(read):
    outcome = read(
        wxr(
            wxr_question("Past the end", serialize(["2", "1"]), 2),
            wxr_question("Length", 'a:2:{i:0;s:9:"x";i:1;s:1:"y";}', 0),
            wxr_question("JSON", '["2", "1"]', 1),
            wxr_question("Thrown away", '["2", "1"]', 1, status="trash"),
        )
    )
    assert (outcome.asked, len(outcome.left_out)) == ([("JSON", ["2", "1"], "1")], 2)
    assert outcome.questions[0].subjects == ("maths",)
    assert "wxr_trashed_questions" in outcome.rules
