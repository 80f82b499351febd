"""Faults to plant in sound questions, and the checks that should catch each."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from qwsync.core.fingerprint import normalise
from qwsync.core.question import Question
from qwsync.screens.flaws.references import order_dependent
from qwsync.screens.review.outcomes import Item
from qwsync.screens.review.signals import Signal

DONORS_TRIED = 30
_IN_OTHER_WORDS = {
    "en": "In other words, {}",
    "de": "Mit anderen Worten: {}",
    "es": "Es decir, {}",
    "fr": "Autrement dit, {}",
}

# Takes a question and others, the least related first. None: the fault does not fit it.
Plant = Callable[[Item, Sequence[Item], random.Random], Question | None]


@dataclass(frozen=True)
class Fault:
    signal: Signal
    plant: Plant


def donors_for(item: Item, pool: Sequence[Item], chance: random.Random) -> list[Item]:
    question = item.question
    words = set(normalise(" ".join([question.stem, *question.choices])).split())

    def relatedness(donor: Item) -> tuple[bool, bool, int]:
        other = donor.question
        return (
            _has_digit(question) and _has_digit(other),
            not set(question.subjects).isdisjoint(other.subjects),
            len(words.intersection(normalise(" ".join([other.stem, *other.choices])).split())),
        )

    drawn = chance.sample(pool, min(DONORS_TRIED, len(pool)))
    return sorted((donor for donor in drawn if donor.question is not question), key=relatedness)


def _has_digit(question: Question) -> bool:
    return any(character.isdigit() for character in question.answer or "")


def _wrong_place(question: Question, chance: random.Random) -> int | None:
    places = [at for at, choice in enumerate(question.choices) if choice != question.answer]
    return chance.choice(places) if places else None


def _with_wrong_choice(question: Question, text: str, chance: random.Random) -> Question | None:
    place = _wrong_place(question, chance)
    if place is None or question.type == "boolean" or order_dependent(question):
        return None
    choices = (*question.choices[:place], text, *question.choices[place + 1 :])
    return replace(question, choices=choices)


def _wrong_key(item: Item, _: Sequence[Item], chance: random.Random) -> Question | None:
    place = _wrong_place(item.question, chance)
    return None if place is None else replace(item.question, correct_idx=place)


def _two_keys(item: Item, _: Sequence[Item], chance: random.Random) -> Question | None:
    question = item.question
    wording = _IN_OTHER_WORDS.get((question.lang or "en").partition("-")[0], "= {}")
    return _with_wrong_choice(question, wording.format(question.answer), chance)


def _odd_choice(item: Item, donors: Sequence[Item], chance: random.Random) -> Question | None:
    own = set(map(normalise, item.question.choices))
    for donor in donors:
        other = donor.question
        fits = other.type != "boolean" and not order_dependent(other)
        if other.answer and fits and normalise(other.answer) not in own:
            return _with_wrong_choice(item.question, other.answer, chance)
    return None


def _cut_stem(item: Item, _: Sequence[Item], __: random.Random) -> Question | None:
    stem = item.question.stem
    words = stem.split()
    # Some scripts put no spaces between words.
    half = " ".join(words[: len(words) // 2]) or stem[: len(stem) // 2]
    return replace(item.question, stem=half) if half.strip() else None


def _wrong_explanation(item: Item, donors: Sequence[Item], _: random.Random) -> Question | None:
    question, own = item.question, _key_explanation(item)
    others = (text for donor in donors if (text := _key_explanation(donor)) and text != own)
    if not own or (borrowed := next(others, None)) is None:
        return None
    of_choices = enumerate(item.context.choice_explanations)
    kept = tuple(None if at == question.correct_idx else text for at, text in of_choices)
    context = replace(item.context, choice_explanations=kept)
    return replace(question, explanation=borrowed, context=context)


def _key_explanation(item: Item) -> str | None:
    key = item.question.correct_idx
    return None if key is None else item.explanations.get(key)


FAULTS = (
    Fault(Signal("wrong_key", disputes=("choice", "none", "several")), _wrong_key),
    Fault(Signal("two_keys", ("single_correct_answer", "too_close")), _two_keys),
    Fault(Signal("odd_choice", ("homogeneity", "plausibility")), _odd_choice),
    Fault(Signal("cut_stem", ("clarity_precision",)), _cut_stem),
    Fault(Signal("wrong_explanation", ("correctness_explanation",)), _wrong_explanation),
)
