"""Negations and optional vowel signs in languages other than English."""

import pytest

from qwsync.core.question import Question
from qwsync.match.pairs import find_pairs


def relations(*stems):
    questions = [Question(stem, stem, ("Gobi", "Alps"), 0) for stem in stems]
    return [pair.relation for pair in find_pairs(questions)]


@pytest.mark.parametrize(
    ("frame", "negation"),
    [
        ("Qual animal {} vive na floresta amazônica?", "não"),
        ("Welk dier leeft {} in de Noordzee?", "niet"),
        ("أي حيوان {} يعيش في الصحراء الكبرى؟", "لا"),
    ],
)
def test_a_stem_and_its_negation_stay_apart(frame, negation):
    assert relations(frame.format(""), frame.format(negation)) == []


def test_arabic_is_matched_with_and_without_vowel_signs():
    assert relations("مَا هُوَ أَطْوَلُ نَهْرٍ فِي العَالَمِ؟", "ما هو أطول نهر في العالم؟") == ["near"]
