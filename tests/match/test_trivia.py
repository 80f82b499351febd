"""The matcher on a real bank."""

from dataclasses import replace

import pytest

from benchmarks import matcher_quality
from qwsync.core.question import Question
from qwsync.match.pairs import find_pairs, pair_key
from tests.support.needs import shared_data


@pytest.fixture(scope="module")
def bank():
    shared_data("trivia/opentriviaqa.jsonl.gz")
    shared_data("pairs/dev.jsonl")
    return matcher_quality.trivia()


def test_an_import_stops_at_the_labelled_pairs(bank):
    labelled = matcher_quality.labelled_pairs()
    found = matcher_quality.stops(find_pairs(bank), labelled)
    precision, _, f1 = matcher_quality.quality(found, labelled, "dev")
    assert precision >= 0.95
    assert f1 >= 0.93
    precision, _, f1 = matcher_quality.quality(found, labelled, "fresh")
    assert precision >= 0.94
    assert f1 >= 0.9


def test_order_and_copies_change_no_near_pair(bank):
    def near(questions):
        pairs = (pair for pair in find_pairs(questions) if pair.relation == "near")
        return {pair_key(pair.a, pair.b) for pair in pairs}

    geography = [one for one in bank if one.ref.startswith(("geography", "world"))]
    copies = [replace(one, ref=f"copy of {one.ref}") for one in geography[::3]]
    forward = near(geography)
    assert len(forward) > 100
    assert near(copies + geography[::-1]) == forward


def test_a_rare_answer_needs_few_shared_words(bank):
    stems = (
        "Which Norwegian explorer sailed the raft Kon-Tiki across the Pacific in 1947?",
        "Who led the Kon-Tiki expedition, and later wrote a famous book about his voyage?",
    )
    two = [Question(f"new:{n}", stems[n], ("Thor Heyerdahl", "Nobody"), 0) for n in (0, 1)]
    (pair,) = (one for one in find_pairs([*bank[::10], *two]) if one.a is two[0])
    assert pair.relation == "near" and pair.score < 0.5
