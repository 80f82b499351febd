"""Tests as people type them, in plain text and in Markdown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qwsync.config import Pinned
from qwsync.corpus.detect import read_parts
from qwsync.corpus.records import BadFileError, NoCorpusError, Source

ASKED = [
    ("Which is a fish?", ["Seal", "Carp", "Newt"], "Carp"),
    ("Which is a bird?", ["Wren", "Bat", "Moth"], "Wren"),
    ("Which is a tree?", ["Rose", "Fern", "Oak"], "Oak"),
]
# How the stem, a wrong choice, the right choice and the end of a question are typed.
TEXT = {
    "star after": ("{n}. {stem}\n", "{L}. {text}\n", "{L}. {text}*\n", "\n"),
    "star before": ("Title: Life\n{n}) {stem}\n", "{l}. {text}\n", "*{l}. {text}\n", "\n"),
    "plus and minus": ("? {stem}\n", "- {text}\n", "+ {text}\n", ""),
    "one line": ("Q{n}. {stem}\n", "({l}) {text} ", None, "\nAns: ({k})\n"),
    "chamilo": ("{stem}\n", "{L}. {text}\n", None, "ANSWER: {K}\nSCORE: 5\nETIQUETA: x\n-----\n"),
    "note below the key": ("{stem}\n", "{L}) {text}\n", None, "正确答案：{K}\n分析：因为。\n\n"),
    "key as a bullet": ("{stem}\n", "- {text}\n", None, "* Правильный ответ: {answer}\nТак.\n\n"),
    "no labels": ("{stem}\n", "{text}\n", None, "{k}\n\n"),
    "no labels or gaps": ("{stem}\n", "{text}\n", None, "{K}\n10\n"),
    "no labels, a star": ("{stem}\n", "{text}\n", "*{text}\n", "\n"),
    "numbers apart": ("{n}\n{stem}\n", "{text}\n", None, "{K}\n"),
    "tags": ("#Q {stem}\n^ {answer}\n", "{L} {text}\n", None, "\n"),
    "titles in rules": ("--- Question {n} ---\n{stem}\n", "{L}. {text}\n", None, "ANSWER: {K}\n"),
    "test bank": ("{n}. {stem}\n", "{l}. {text}\n", None, "\nANS: {K}\tPTS: 1\tDIF: Easy\n\n"),
    "footer": ("{n}. {stem}\n", "{l}) {text}\n", None, "View Answer\n\nAnswer: {k}\n\n"),
    "comments": ("// item {n}\n{stem}\n", "{L}. {text}\n", None, "ANSWER: {K}\n\n"),
    "fields below": ("NO.{n} {stem}\n", "{L}. {text}\n", None, "ANSWER: {K}\nAuthor: Kim\n"),
    "feedback": ("{n}) {stem}\n", "{l}. {text}\n@ No.\n", "*{l}. {text}\n@ Yes.\n", "\n"),
    "text2qti": (
        "{n}. {stem}\n... So.\n+ Yes.\n",
        "{l}) {text}\n",
        "*{l}) {text}\n... Ok.\n",
        "\n",
    ),
    "bare labels": ("{stem}\n", "{l} {text}\n", None, "{k}\n\n"),
    "no labels, numbers": ("{n}. {stem}\n", "{text}\n", None, "Answer: {K}\n\n"),
    "no labels, a star after": ("{stem}\n", "{text}\n", "{text} *\n", "\n"),
    "no labels, a plus": ("{stem}\n", "{text}\n", "+{text}\n", "\n"),
    "packed": ("{stem}\n", "{text};", None, "\n{answer}\n"),
    "blackboard": ("MC\t{stem}", "\t{text}\tincorrect", "\t{text}\tcorrect", "\n"),
    "double bars": ("{stem}", "||{text}", None, "||{K}\n"),
    "colons": ("{stem}", ":{text}", None, ":{K}\n"),
    "fields": ("Question: {stem}\n", "Option {L}: {text}\n", None, "Answer: {K}\n"),
}
MARKDOWN = {
    "boxes": ("#### Q{n}. {stem}\n\n", "- [ ] {text}\n", "- [x] {text}\n", "\n[Up](#top)\n\n"),
    "remarks": ("### {stem}\n", "1. [ ] {text}\n", "1. [x] {text}\n    > So it is.\n", "\n"),
    "bold": ("{n}. **Question:** {stem}\n", "   - {text}\n", "   - **{text}**\n", "\n"),
    "fields": (
        "## Q{n} — Life\n\n**Type:** MCQ\n\n{stem}\n\n",
        "{L}) {text}  \n",
        None,
        "\n**Answer:** {K}) {answer}\n\n---\n\n",
    ),
    "ones": ("## Question {n}\n{stem}\n\n", "1. {text}\n", "1. **{text}**\n", "\n"),
    "mkdocs": (
        '#### {n}. {stem}\n\n<div class="upper-alpha" markdown>\n\n',
        "1. {text}\n",
        None,
        '</div>\n\n??? question "Show Answer"\n    The correct answer is **{K}**. So it is.\n\n',
    ),
    "folded": (
        "**{stem}**\n\n",
        "- {L}. {text}\n",
        None,
        "\n<details><summary>Show answer</summary>\n\n**{K}. {answer}**\n\n"
        "- A. See above.\n- B. Likewise.\n\n</details>\n\n",
    ),
}


def typed(head, wrong, right, foot):
    text = ""
    for n, (stem, choices, answer) in enumerate(ASKED, 1):
        key = "abc"[choices.index(answer)]
        text += head.format(n=n, stem=stem, answer=answer)
        for label, choice in zip("abc", choices, strict=True):
            form = right if right and choice == answer else wrong
            text += form.format(l=label, L=label.upper(), text=choice)
        text += foot.format(k=key, K=key.upper(), answer=answer)
    return text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "forms"),
    [pytest.param("test.txt", forms, id=name) for name, forms in TEXT.items()]
    + [pytest.param("test.md", forms, id=f"md {name}") for name, forms in MARKDOWN.items()],
)
def test_ways_to_type_a_test(read, name, forms, line_end):
    outcome = read(typed(*forms).replace("\n", line_end), name)
    assert (outcome.asked, outcome.messages) == (ASKED, "")


def test_a_title_between_questions_explains_nothing(read):
    outcome = read(typed("\nPart {n}\n{n}. {stem}\n", "{l}) {text}\n", "{l}) {text}*\n", ""))
    assert (outcome.asked, {one.explanation for one in outcome.questions}) == (ASKED, {None})


@pytest.mark.parametrize("top", ["# An export\n# of 2020\n\n", "Biology\nYou have 30 minutes.\n"])
def test_what_opens_a_file_is_no_part_of_its_first_stem(read, top):
    assert read(top + typed(*TEXT["star after"]), "test.txt").asked == ASKED


def test_a_sample_question_in_the_opening_comment_is_not_read(read):
    top = "# Write them so:\n#\n# Frage: text\n# A: one\n# B: two\n# Answer: a letter\n\n"
    outcome = read(
        top + typed("Frage: {stem}\n", "{L}: {text}\n", None, "Answer: {K}\n\n"), "a.txt"
    )
    assert (outcome.asked, outcome.messages) == (ASKED, "")


def test_blocks_that_are_out_of_step_give_no_question(read):
    even = "".join("\n".join([stem, "ABC"[c.index(a)], *c, ""]) for stem, c, a in ASKED)
    assert read(even, "test.txt").asked == ASKED
    short, long = "Is ice cold?\nA\nYes\nNo\n", "Which is red?\nD\nSky\nSea\nSnow\nBlood\n"
    assert read(even * 3 + short + long + even, "test.txt").rules == ["file_without_questions"]


def test_a_remark_below_fewer_choices_is_no_choice(read):
    asked = [
        (f"Is it {n}?", [f"{kind}{n}" for kind in "pqr"], f"{'pqr'[n % 3]}{n}") for n in range(12)
    ]
    blocks = [
        "\n".join([stem, "ABC"[choices.index(answer)], *choices, f"See the book, under {answer}."])
        for stem, choices, answer in asked
    ]
    outcome = read("\n\n".join([*blocks, "Is ice cold?\nA\nYes\nNo\nSee the film."]), "test.txt")
    assert outcome.asked == asked
    assert outcome.left_out == ["unreadable: there are fewer lines than in other questions"]


def test_a_heading_that_names_the_type_is_no_stem(read):
    text = "### Q1 — Single Choice\n\nA carp is a\n\nA. bird\nB. fish\n\nAnswer: B\n"
    assert read(text, "test.md").asked == [("A carp is a", ["bird", "fish"], "fish")]


def test_a_list_of_letters_is_not_the_choices(read):
    text = "Which is a fish?\n\nA. Seal\nB. Carp\n\nSuggested\n\n- A\n- B - Correct\n\n"
    assert read(text * 2, "test.md").asked == []


def test_keys_in_a_closing_list(read):
    text = typed("**{n}. {stem}**\n\n", "{l}) {text}\n", None, "\n")
    assert read(f"{text}## Answer key\n\n1. b\n2. a) Wren\n3. c\n", "test.md").asked == ASKED


def test_a_test_without_keys_is_refused_as_one(read):
    outcome = read(typed("{n}. {stem}\n", "{L}. {text}\n", None, "\n"), "test.txt")
    assert outcome.rules == ["file_without_questions"]
    assert "taken for a typed test" in outcome.messages and "ANSWER: B" in outcome.messages


@pytest.mark.parametrize("given", ["SCENARIO: A cart rolls.", "Time: 5 s", "Weight: 2 kg"])
def test_what_a_question_is_given_stays_in_its_stem(read, given):
    text = f"One?\nA) x\nB) y\nANSWER: A\n\n{given}\nHow fast?\nA) x\nB) y\nANSWER: B\n"
    assert read(text).asked[1][0] == f"{given}\nHow fast?"


def test_a_star_is_text_where_a_line_gives_the_key(read):
    outcome = read("Which is a pointer?\nA) int\nB) int*\nANSWER: B\n")
    assert outcome.asked == [("Which is a pointer?", ["int", "int*"], "int*")]


def test_a_question_with_one_choice_does_not_join_the_next(read):
    outcome = read("### One?\n- [x] Yes\n\n### Two?\n- [ ] x\n- [x] y\n", "test.md")
    assert outcome.asked == [("Two?", ["x", "y"], "y")]
    assert outcome.left_out == ["unreadable: there is only one choice"]


def test_code_stays_with_its_stem_or_choice(read):
    text = "### What?\n\n```\n- [x] a\n```\n\n- [ ] A\n\n```\nx\n```\n\n- [x] B\n\n```\ny\n```\n"
    outcome = read(text, "test.md")
    assert outcome.asked == [("What?\n\n- [x] a", ["A\n\nx", "B\n\ny"], "B\n\ny")]


def test_a_to_do_list_is_no_test(read):
    text = "# Release\n\n- [x] Tag it\n- [ ] Ship it\n\n# Later\n\n- [ ] Rest\n- [x] Plan\n"
    assert read(text, "todo.md").rules == ["file_without_questions"]


PIECES = [*(piece for forms in (TEXT | MARKDOWN).values() for piece in forms if piece), "```\n"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=20), st.sampled_from(["a.txt", "a.md"]))
def test_any_jumble_is_read_or_refused(pieces, name):
    fields = {"n": 1, "l": "a", "L": "B", "k": "a", "K": "B", "answer": "x", "stem": "Why?"}
    text = "".join(pieces).format(text="x", **fields)
    try:
        numbers = [r.number for r in read_parts(Source(text.encode(), name, Pinned()))[0].records]
    except (BadFileError, NoCorpusError):
        return
    assert numbers == sorted(numbers) and set(numbers) <= set(range(1, text.count("\n") + 2))
