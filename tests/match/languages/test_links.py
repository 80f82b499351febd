"""Which questions translate each other, and what is wrong between them."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qwsync.audit.translations import differing_details, differing_keys
from qwsync.decisions import Decisions
from qwsync.match.languages.evidence import best_pairing
from qwsync.match.languages.links import find_translations, link_key
from tests.support.embeddings import real_embedder
from tests.support.translations import (
    PAINTER,
    RIVER,
    asked,
    planted,
    scores_on_the_shared_bank,
    shared_questions,
)


def versions(texts, *langs, start=1):
    return [asked(*texts[lang], lang, str(ref)) for ref, lang in enumerate(langs, start)]


def linked(questions, embed=None, known=(), verdicts=()):
    decisions = Decisions(verdicts={key: {"verdict": word} for key, word in verdicts})
    return find_translations(questions, known, decisions, embed)


def refs(found):
    return sorted(sorted(one.ref for one in group) for group in found.groups)


def test_the_shared_bank_by_spelling():
    f1 = {task: scores[2] for task, scores in scores_on_the_shared_bank(False).items()}
    assert f1["labels"] >= 0.98 and f1["pairs"] >= 0.93 and f1["keys"] >= 0.70, f1


def test_a_bank_without_translations_gets_hardly_a_link():
    want, rng = planted(), random.Random(0)
    dropped = {ref for group in want["groups"] for ref in rng.sample(group, len(group) - 1)}
    questions = [
        replace(one, lang=want["wrong_lang"].get(one.ref, one.lang))
        for one in shared_questions("translations/bank.jsonl.gz")
        if one.ref not in dropped
    ]
    assert len(linked(questions).sure_groups) <= len(questions) / 500


def test_each_question_is_linked_with_its_own_versions():
    questions = versions(RIVER, "en", "de", "fr") + versions(PAINTER, "de", "en", start=4)
    found = linked(questions)
    assert refs(found) == [["1", "2", "3"], ["4", "5"]]
    assert [*differing_keys(found, []), *differing_details(found.sure_groups)] == []


def test_only_meanings_link_across_scripts():
    questions = versions(RIVER, "en", "ru") + versions(PAINTER, "en", start=3)
    by_spelling = linked(questions)
    assert (by_spelling.groups, by_spelling.not_compared) == ([], [("en", "ru")])
    by_meaning = linked(questions, real_embedder(multilingual=True))
    assert (refs(by_meaning), by_meaning.not_compared) == ([["1", "2"]], [])


def test_a_verdict_breaks_or_confirms_a_link_whatever_the_key():
    english, german, russian = versions(RIVER, "en", "de", "ru")
    questions = [english, replace(german, correct_idx=2), russian]
    verdicts = [(link_key(english, german), "keep both"), (link_key(russian, english), "same")]
    assert refs(linked(questions)) == [["1", "2"]]
    found = linked(questions, verdicts=verdicts)
    assert (refs(found), found.links[0].is_certain) == ([["1", "3"]], True)


def test_the_odd_key_out_is_named_first():
    english, german, french = versions(RIVER, "en", "de", "fr")
    shuffled = replace(french, choices=french.choices[::-1], correct_idx=3)
    (finding,) = differing_keys(linked([english, replace(german, correct_idx=1), shuffled]), [])
    assert finding.refs == ("2", "1", "3")
    assert "odd one out is post 2 (de) with “Rhein”" in finding.message


def test_true_and_false_are_known_in_other_languages():
    english = asked("Mozart was born in Salzburg in 1756.", "True|False")
    german = asked("Mozart wurde 1756 in Salzburg geboren.", "Falsch|Wahr", "de", "2", key=1)
    assert refs(found := linked([english, german])) == [["1", "2"]]
    assert list(differing_keys(found, [])) == []
    assert list(differing_keys(linked([english, replace(german, correct_idx=0)]), []))


@pytest.mark.parametrize(
    ("ours", "theirs", "differs"),
    [
        ({"difficulty": "easy"}, {"difficulty": "hard"}, "difficulty hard for easy"),
        ({"subjects": ("art",)}, {}, "subjects none for art"),
        ({"stem": "In 1937?"}, {"stem": "1973?"}, "1973 for 1937"),
        ({"stem": "In 1937?"}, {"stem": "Wann?"}, "no number for 1937"),
        ({"stem": "Over 1,500.5 m?"}, {"stem": "Über 1.500,5 m?"}, None),
        ({"stem": "In the 1980s?"}, {"stem": "In den 80ern?"}, None),
        ({"stem": "The 19th century?"}, {"stem": "Le XIXe siècle ?"}, None),
    ],
)
def test_other_differences(ours, theirs, differs):
    english, german = versions(PAINTER, "en", "de")
    findings = list(differing_details([[replace(english, **ours), replace(german, **theirs)]]))
    assert [differs in one.message for one in findings] == [True] * bool(differs)


@given(st.integers(1, 5), st.integers(0, 1000))
def test_the_best_pairing_is_the_best_of_all(size, seed):
    grid = np.random.default_rng(seed).random((size, size), np.float32)
    best = max(grid[range(size), order].sum() for order in permutations(range(size)))
    assert best_pairing(grid) == pytest.approx(best, abs=1e-5)


_TEXTS = st.one_of(st.text(max_size=5), st.sampled_from([stem for stem, _ in RIVER.values()]))
_QUESTIONS = st.tuples(
    _TEXTS, st.lists(_TEXTS, max_size=10), st.sampled_from(["en", "de", "fr", None])
)


@settings(max_examples=30)
@given(st.lists(_QUESTIONS, max_size=6))
def test_any_questions_give_groups_with_each_language_once(drawn):
    questions = [
        replace(asked(stem, lang=lang, ref=str(ref)), choices=tuple(choices), correct_idx=key)
        for ref, (stem, choices, lang) in enumerate(drawn)
        for key in [0 if choices and ref % 3 else None]
    ]
    found = linked(questions)
    members = [one.ref for group in found.groups for one in group]
    assert len(members) == len(set(members))
    assert all(len({one.lang for one in group}) == len(group) > 1 for group in found.groups)
    assert all(len(one.refs) > 1 for one in differing_keys(found, []))
