"""Apply every flaw rule to every question that it can judge."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from qwsync.config import FlawSettings
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results, Rule, Severity
from qwsync.core.rules import flaws as rules
from qwsync.core.words import excerpt
from qwsync.decisions import Decisions, verdict_key
from qwsync.screens.english import ENGLISH, language_of
from qwsync.screens.flaws import cues, explanations, numbers, references, wording
from qwsync.screens.material import is_screenable

Find = Callable[[Question], str | None]  # gives the words at fault


class Needs(Enum):
    NOTHING = auto()
    ENGLISH = auto()
    ORDER = auto()

    def is_met_by(self, question: Question) -> bool:
        if self is Needs.ENGLISH:
            return language_of(question.lang) == ENGLISH
        return self is Needs.NOTHING or question.ordered


@dataclass(frozen=True)
class FlawCheck:
    rule: Rule
    find: Find
    lead: str  # what a finding says before it quotes the words
    needs: Needs = Needs.ENGLISH
    suspect: Find | None = None  # a weaker sign of the same flaw, which is only ever a warning


# Faults come first, so that pages list them first.
CHECKS = (
    FlawCheck(
        rules.KEY_CONTRADICTS_EXPLANATION,
        explanations.states_another_answer,
        "The explanation points to another choice than the key",
        Needs.NOTHING,
        suspect=explanations.describes_another_answer,
    ),
    FlawCheck(rules.ALL_OF_THE_ABOVE, wording.all_of_the_above, "A choice takes in all the others"),
    FlawCheck(rules.NONE_OF_THE_ABOVE, wording.none_of_the_above, "A choice denies all the others"),
    FlawCheck(rules.COMBINED_CHOICES, references.combined_choices, "A choice combines statements"),
    FlawCheck(rules.LONGEST_KEY, cues.longest_key, "The key is much the longest", Needs.NOTHING),
    FlawCheck(rules.ABSOLUTE_TERM, wording.absolute_term, "A choice has an absolute term"),
    FlawCheck(rules.VAGUE_TERM, wording.vague_term, "A choice has a vague term"),
    FlawCheck(rules.STEM_WORD_IN_KEY, cues.stem_word_in_key, "Only the key repeats from the stem"),
    FlawCheck(rules.KEY_IN_STEM, cues.key_in_stem, "The stem holds the key", Needs.NOTHING),
    FlawCheck(rules.ARTICLE_CUE, cues.article_cue, "The stem's article rules out a wrong choice"),
    FlawCheck(
        rules.EQUIVALENT_CHOICES, numbers.equivalent_choices, "One value twice", Needs.NOTHING
    ),
    FlawCheck(rules.ORDER_DEPENDENT, references.order_dependent, "A shuffle breaks this choice"),
    FlawCheck(rules.TIME_BOUND, wording.time_bound, "The answer depends on when it is asked"),
    FlawCheck(rules.MOJIBAKE, wording.mojibake, "Garbled characters", Needs.NOTHING),
    FlawCheck(rules.NEGATIVE_STEM, wording.negative_stem, "The stem asks in the negative"),
    FlawCheck(rules.FILL_IN_BLANK, wording.fill_in_blank, "The stem has a blank", Needs.NOTHING),
    FlawCheck(rules.UNORDERED_NUMBERS, numbers.unordered_numbers, "Out of order", Needs.ORDER),
)
_OFF = NotEvaluated("turned off by flaws.off in qwsync.toml")
_NOTHING = NotEvaluated("there are no questions to judge")
_NO_ORDER = NotEvaluated("the source gives the choices no order")
_NOT_ENGLISH = NotEvaluated("reads English words, and no question is in English")
_NO_LANGUAGE = NotEvaluated(
    "reads English words, and no question is marked as English (for files, pass --assume-lang)"
)


@dataclass(frozen=True, slots=True)
class Flag:
    """One rule that one question breaks."""

    check: FlawCheck
    question: Question
    words: str  # those at fault
    severity: Severity

    @property
    def key(self) -> str:
        """For the verdict `fine`. It holds for a record and for its post, until a text changes."""
        one = self.question
        texts = (one.stem, str(one.correct_idx), one.explanation or "", *one.choices)
        return verdict_key("flag", self.check.rule.id, *texts)

    def is_dismissed(self, decisions: Decisions) -> bool:
        return bool(decisions.verdicts) and decisions.verdict(self.key) == "fine"

    @property
    def in_words(self) -> str:
        words = excerpt(self.words, 100)
        if words == excerpt(self.question.stem, 100):
            return f"{self.check.lead}."
        return f"{self.check.lead}: “{words}”" + "." * (not words.endswith((".", "?", "!")))

    @property
    def finding(self) -> Finding:
        message = f"“{excerpt(self.question.stem, 160)}” {self.in_words}"
        return self.check.rule.finding(message, [self.question.ref], self.severity)


def only(*rule_ids: str) -> FlawSettings:
    return FlawSettings(off=tuple(one.rule.id for one in CHECKS if one.rule.id not in rule_ids))


def find_flags(questions: Sequence[Question], settings: FlawSettings) -> Iterator[Flag]:
    """Every flag, rule by rule, whatever its verdict."""
    sound = list(filter(is_screenable, questions))
    judged = {needs: list(filter(needs.is_met_by, sound)) for needs in Needs}
    for check in CHECKS:
        for question in () if check.rule.id in settings.off else judged[check.needs]:
            if (words := check.find(question)) is not None:
                yield Flag(check, question, words, check.rule.severity)
            elif check.suspect and (words := check.suspect(question)) is not None:
                yield Flag(check, question, words, "warning")


def screen_flaws(
    questions: Sequence[Question],
    settings: FlawSettings,
    decisions: Decisions,
    results: Results,
    list_style: bool = True,
) -> None:
    """Add the `flaw.*` metrics and a finding for each flag. Style is counted even if not listed."""
    sound = list(filter(is_screenable, questions))
    found = list(find_flags(sound, settings))
    flags = [flag for flag in found if not flag.is_dismissed(decisions)]
    results.measure("flaw.dismissed", len(found) - len(flags))
    results.findings += [one.finding for one in flags if list_style or not one.check.rule.is_style]
    results.measure("flaw.items", len(sound))
    results.measure("flaw.english", sum(map(Needs.ENGLISH.is_met_by, sound)))
    results.measure("flaw.left_out", len(questions) - len(sound))
    counts = Counter(flag.check.rule for flag in flags)
    applied = set()
    for check in CHECKS:
        why_not = _OFF if check.rule.id in settings.off else _why_none(check.needs, sound)
        results.measure(f"flaw.{check.rule.id}", why_not or counts[check.rule])
        if not why_not:
            applied.add(check.rule)
    no_rule = NotEvaluated("no rule could be applied") if sound else _NOTHING
    style = {rule for rule in applied if rule.is_style}
    for name, counted in (("flagged", applied), ("faulty", applied - style), ("style", style)):
        flagged = {id(flag.question) for flag in flags if flag.check.rule in counted}
        results.measure(f"flaw.{name}", len(flagged) if counted else no_rule)


def _why_none(needs: Needs, sound: list[Question]) -> NotEvaluated | None:
    if any(map(needs.is_met_by, sound)):
        return None
    if not sound:
        return _NOTHING
    if needs is Needs.ORDER:
        return _NO_ORDER
    return _NOT_ENGLISH if all(question.lang for question in sound) else _NO_LANGUAGE
