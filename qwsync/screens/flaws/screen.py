"""Apply every flaw rule to every question that it can judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from qwsync.config import FlawSettings
from qwsync.core.question import Question
from qwsync.core.report import NotEvaluated, Results, Rule
from qwsync.core.rules import flaws as rules
from qwsync.core.words import excerpt
from qwsync.screens import numbers
from qwsync.screens.english import ENGLISH, language_of
from qwsync.screens.flaws import cues, references, wording
from qwsync.screens.material import is_screenable


class Needs(Enum):
    NOTHING = auto()
    ENGLISH = auto()
    ORDER = auto()


@dataclass(frozen=True)
class FlawCheck:
    rule: Rule
    find: Callable[[Question], str | None]
    lead: str  # what a finding says before it quotes the words
    needs: Needs = Needs.ENGLISH


CHECKS = (
    FlawCheck(rules.ALL_OF_THE_ABOVE, wording.all_of_the_above, "A choice takes in all the others"),
    FlawCheck(rules.NONE_OF_THE_ABOVE, wording.none_of_the_above, "A choice denies all the others"),
    FlawCheck(rules.COMBINED_CHOICES, references.combined_choices, "A choice combines statements"),
    FlawCheck(rules.LONGEST_KEY, cues.longest_key, "The key is much the longest", Needs.NOTHING),
    FlawCheck(rules.ABSOLUTE_TERM, wording.absolute_term, "A choice has an absolute term"),
    FlawCheck(rules.VAGUE_TERM, wording.vague_term, "A choice has a vague term"),
    FlawCheck(rules.NEGATIVE_STEM, wording.negative_stem, "The stem asks in the negative"),
    FlawCheck(rules.FILL_IN_BLANK, wording.fill_in_blank, "The stem has a blank", Needs.NOTHING),
    FlawCheck(rules.UNORDERED_NUMBERS, numbers.unordered_numbers, "Out of order", Needs.ORDER),
    FlawCheck(rules.STEM_WORD_IN_KEY, cues.stem_word_in_key, "Only the key repeats from the stem"),
    FlawCheck(rules.KEY_IN_STEM, cues.key_in_stem, "The stem holds the key", Needs.NOTHING),
    FlawCheck(rules.ARTICLE_CUE, cues.article_cue, "The stem's article rules out a wrong choice"),
    FlawCheck(
        rules.EQUIVALENT_CHOICES, numbers.equivalent_choices, "One value twice", Needs.NOTHING
    ),
    FlawCheck(rules.ORDER_DEPENDENT, references.order_dependent, "A shuffle breaks this choice"),
    FlawCheck(rules.TIME_BOUND, wording.time_bound, "The answer depends on when it is asked"),
    FlawCheck(rules.MOJIBAKE, wording.mojibake, "Garbled characters", Needs.NOTHING),
)
_OFF = NotEvaluated("turned off by flaws.off in qwsync.toml")
_NOTHING = NotEvaluated("there are no questions to judge")
_NO_ORDER = NotEvaluated("the source gives the choices no order")
_NOT_ENGLISH = NotEvaluated("reads English words, and no question is in English")
_NO_LANGUAGE = NotEvaluated(
    "reads English words, and no question is marked as English (for files, pass --assume-lang)"
)


def screen_flaws(questions: Sequence[Question], settings: FlawSettings, results: Results) -> None:
    """Add the `flaw.*` metrics, and a finding for each rule that a question breaks."""
    sound = list(filter(is_screenable, questions))
    judged = {
        Needs.NOTHING: sound,
        Needs.ENGLISH: [one for one in sound if language_of(one.lang) == ENGLISH],
        Needs.ORDER: [one for one in sound if one.ordered],
    }
    results.measure("flaw.items", len(sound))
    results.measure("flaw.english", len(judged[Needs.ENGLISH]))
    results.measure("flaw.left_out", len(questions) - len(sound))
    flagged: set[int] = set()
    any_ran = False
    for check in CHECKS:
        key = f"flaw.{check.rule.id}"
        if check.rule.id in settings.off:
            results.measure(key, _OFF)
        elif not judged[check.needs]:
            results.measure(key, _why_none(check.needs, sound))
        else:
            broken = _apply(check, judged[check.needs], results)
            results.measure(key, len(broken))
            flagged.update(map(id, broken))
            any_ran = True
    no_rule = NotEvaluated("no rule could be applied") if sound else _NOTHING
    results.measure("flaw.flagged", len(flagged) if any_ran else no_rule)


def _apply(check: FlawCheck, questions: list[Question], results: Results) -> list[Question]:
    broken = []
    for question in questions:
        words = check.find(question)
        if words is not None:
            message = f"{check.lead}: “{excerpt(words, 100)}”."
            results.findings.append(check.rule.finding(message, [question.ref]))
            broken.append(question)
    return broken


def _why_none(needs: Needs, sound: list[Question]) -> NotEvaluated:
    if not sound:
        return _NOTHING
    if needs is Needs.ORDER:
        return _NO_ORDER
    return _NOT_ENGLISH if all(question.lang for question in sound) else _NO_LANGUAGE
