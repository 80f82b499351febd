import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.assumptions import Plugin
from qwsync.core.question import Question
from qwsync.core.rules.validator import VALIDATOR_RULES
from qwsync.core.validator import violations
from tests.support.benches import post

BROKEN = [
    ({"type": "poll"}, "type_invalid"),
    ({"stem": " \n"}, "stem_empty_or_over_2000"),
    ({"stem": "🎲" * 2001}, "stem_empty_or_over_2000"),
    ({"choices": None}, "choices_not_list"),
    ({"choices": ("a", 2)}, "choice_not_string"),
    ({"choices": ("a",)}, "choices_outside_2_8_or_empty"),
    ({"choices": tuple("abcdefghi")}, "choices_outside_2_8_or_empty"),
    ({"choices": ("a", "\t")}, "choices_outside_2_8_or_empty"),
    ({"type": "boolean"}, "boolean_not_exactly_2"),
    ({"choices": ("a", "é" * 1001)}, "choice_over_1000"),
    ({"choices": ("Far  North", " far north")}, "choices_not_distinct"),
    ({"correct_idx": None}, "correct_idx_missing_or_out_of_range"),
    ({"correct_idx": -1}, "correct_idx_missing_or_out_of_range"),
    ({"correct_idx": 3}, "correct_idx_missing_or_out_of_range"),
    ({"explanation": "x" * 4001}, "explanation_over_4000"),
    ({"lang": "en_US"}, "lang_invalid"),
    ({"lang": "en\n"}, "lang_invalid"),
    ({"difficulties": ()}, "no_difficulty_term"),
    ({"difficulties": ("easy", "hard")}, "multiple_difficulty_terms"),
    ({"difficulties": ("medium",)}, "difficulty_invalid"),
]


@pytest.mark.parametrize(("changes", "rule"), BROKEN, ids=[rule for _, rule in BROKEN])
def test_one_fault_breaks_one_rule(changes, rule):
    assert violations(post(**changes), Plugin()) == [rule]


def test_every_rule_can_be_broken():
    assert {rule for _, rule in BROKEN} == {rule.id for rule in VALIDATOR_RULES}


@pytest.mark.parametrize(
    "changes",
    [
        {"stem": "🎲" * 2000, "explanation": "é" * 4000},
        {"choices": ("0", "é" * 1000), "explanation": None},
        {"choices": ("C", "C++", "C#"), "lang": "zh-Hans"},
        {"choices": tuple("abcdefgh"), "correct_idx": 7},
    ],
)
def test_questions_at_the_limits_are_valid(changes):
    assert violations(post(**changes), Plugin()) == []


def test_assumptions_can_be_overridden():
    plugin = Plugin(choices_ignore_case=False, lang_pattern="[a-z]{2}_[A-Z]{2}")
    assert violations(post(choices=("CO", "Co"), lang="en_US"), plugin) == []


def test_a_record_is_judged_like_a_post():
    record = Question("a.csv:2", "Why?", ("a", "b"), 0, type="multiple")
    assert violations(record, Plugin()) == ["lang_invalid", "no_difficulty_term"]


@given(st.lists(st.text("aAΣσς \t\0", max_size=3), min_size=2, max_size=4))
def test_choices_are_compared_without_case_and_runs_of_space(choices):
    compared = [" ".join(choice.lower().split()) for choice in choices]
    broken = violations(post(choices=tuple(choices), correct_idx=0), Plugin())
    assert ("choices_not_distinct" in broken) == (len(set(compared)) < len(choices))
    assert ("choices_outside_2_8_or_empty" in broken) == ("" in compared)
