"""Questions with known faults, planted or labelled, and how a review shows each fault."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from qwsync.core.fingerprint import normalise
from qwsync.core.question import Question
from qwsync.screens.flaws.references import order_dependent
from qwsync.screens.review.checks import REKEY
from qwsync.screens.review.outcomes import Review, ReviewItem
from qwsync.screens.review.reviewer import CHECKS_OF_STAGE, Stage

Seen = Literal["flagged", "clear", "error", "not_applicable"]


@dataclass(frozen=True)
class Signal:
    """Either a failure of any of some checks, or a dispute over the key."""

    name: str
    fails: tuple[str, ...] = ()
    disputes: tuple[Literal["choice", "none", "several"], ...] = ()  # what the judge answers

    @property
    def checks(self) -> frozenset[str]:
        return frozenset(self.fails or [REKEY])

    @property
    def stage(self) -> Stage | None:
        """Whose judge it measures. None for a check that takes no model."""
        stages = (stage for stage, checks in CHECKS_OF_STAGE.items() if checks & self.checks)
        return next(stages, None)

    def seen_in(self, review: Review) -> Seen:
        return self._in_verdicts(review) if self.fails else self._in_rekey(review)

    def _in_verdicts(self, review: Review) -> Seen:
        key = review.item.question.correct_idx
        sheets = [review.sheet, *(sheet for at, sheet in review.explanations.items() if at == key)]
        statuses = {sheet.status(check) for sheet in sheets for check in self.fails}
        if "error" in statuses:
            return "error"
        if "fail" in statuses:
            return "flagged"
        return "clear" if "pass" in statuses else "not_applicable"

    def _in_rekey(self, review: Review) -> Seen:
        rekey = review.rekey
        if rekey is None or rekey.status == "not_applicable":
            return "not_applicable"
        if rekey.status == "error":
            return "error"
        kind = "choice" if isinstance(rekey.answers[0], int) else rekey.answers[0]
        return "flagged" if rekey.status == "disputed" and kind in self.disputes else "clear"


DONORS_TRIED = 30
_IN_OTHER_WORDS = {
    "en": "In other words, {}",
    "de": "Mit anderen Worten: {}",
    "es": "Es decir, {}",
    "fr": "Autrement dit, {}",
}

# Takes a question and others, the least related first. None: the fault does not fit it.
Plant = Callable[[ReviewItem, Sequence[ReviewItem], random.Random], Question | None]


@dataclass(frozen=True)
class Fault:
    signal: Signal
    plant: Plant


def donors_for(
    item: ReviewItem, pool: Sequence[ReviewItem], chance: random.Random
) -> list[ReviewItem]:
    question = item.question
    words = set(normalise(" ".join([question.stem, *question.choices])).split())

    def relatedness(donor: ReviewItem) -> tuple[bool, bool, int]:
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


def _wrong_key(item: ReviewItem, _: Sequence[ReviewItem], chance: random.Random) -> Question | None:
    place = _wrong_place(item.question, chance)
    return None if place is None else replace(item.question, correct_idx=place)


def _two_keys(item: ReviewItem, _: Sequence[ReviewItem], chance: random.Random) -> Question | None:
    question = item.question
    wording = _IN_OTHER_WORDS.get((question.lang or "en").partition("-")[0], "= {}")
    return _with_wrong_choice(question, wording.format(question.answer), chance)


def _odd_choice(
    item: ReviewItem, donors: Sequence[ReviewItem], chance: random.Random
) -> Question | None:
    own = set(map(normalise, item.question.choices))
    for donor in donors:
        other = donor.question
        fits = other.type != "boolean" and not order_dependent(other)
        if other.answer and fits and normalise(other.answer) not in own:
            return _with_wrong_choice(item.question, other.answer, chance)
    return None


def _cut_stem(item: ReviewItem, _: Sequence[ReviewItem], __: random.Random) -> Question | None:
    stem = item.question.stem
    words = stem.split()
    # Some scripts put no spaces between words.
    half = " ".join(words[: len(words) // 2]) or stem[: len(stem) // 2]
    return replace(item.question, stem=half) if half.strip() else None


def _wrong_explanation(
    item: ReviewItem, donors: Sequence[ReviewItem], _: random.Random
) -> Question | None:
    question, own = item.question, _key_explanation(item)
    others = (text for donor in donors if (text := _key_explanation(donor)) and text != own)
    if not own or (borrowed := next(others, None)) is None:
        return None
    of_choices = enumerate(item.context.choice_explanations)
    kept = tuple(None if at == question.correct_idx else text for at, text in of_choices)
    context = replace(item.context, choice_explanations=kept)
    return replace(question, explanation=borrowed, context=context)


def _key_explanation(item: ReviewItem) -> str | None:
    key = item.question.correct_idx
    return None if key is None else item.explanations.get(key)


FAULTS = (
    Fault(Signal("wrong_key", disputes=("choice", "none", "several")), _wrong_key),
    Fault(Signal("two_keys", ("single_correct_answer", "too_close")), _two_keys),
    Fault(Signal("odd_choice", ("homogeneity", "plausibility")), _odd_choice),
    Fault(Signal("cut_stem", ("clarity_precision",)), _cut_stem),
    Fault(Signal("wrong_explanation", ("correctness_explanation",)), _wrong_explanation),
)


_GUIDELINES = (
    Signal("clear_language", ("clarity_precision",)),
    Signal("equal_length_options", ("length_balance",)),
    Signal("grammatical_consistency", ("grammatical_parallel",)),
    Signal("plausible_distractors", ("plausibility",)),
    Signal("single_best_answer", ("single_correct_answer",)),
)
_ERROR_TYPES = (
    Signal("wrong_groundtruth", disputes=("choice",)),
    Signal("no_correct_answer", disputes=("none",)),
    Signal("multiple_correct_answers", ("single_correct_answer",)),
    Signal("bad_question_clarity", ("clarity_precision",)),
    Signal("bad_options_clarity", ("clarity_precision",)),
)
SIGNALS = {signal.name: signal for signal in (*_GUIDELINES, *_ERROR_TYPES)}


def labels_of(item: ReviewItem) -> dict[str, bool]:
    """Whether the question has each fault that it was judged on."""
    labels: dict[str, bool] = {}
    for column, text in (item.context.extras or {}).items():
        group, _, name = column.partition(".")
        value = text.lower()
        if group != "labels":
            continue
        if name == "error_type":
            # A question with one fault was not judged on the others.
            is_ok = value == "ok"
            labels |= {signal.name: False for signal in _ERROR_TYPES} if is_ok else {value: True}
        elif value in ("true", "false"):
            labels[name] = value == "true"
    return labels


def label_names(items: Iterable[ReviewItem]) -> list[str]:
    """Every label, if any of them is one that a check covers."""
    names = {name for item in items for name in labels_of(item)}
    return sorted(names) if names & SIGNALS.keys() else []
