"""What the audit and the offline screens find about single questions, for `finding:` and `show`.

Only the checks that a caller's rules need are run.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from qwsync.audit.conformance import QUIZ_QUESTIONS_MISSING, measure_conformance
from qwsync.audit.duplicates import group_by_fingerprint, measure_duplicates, run_dupes
from qwsync.audit.index import measure_index
from qwsync.audit.labels import measure_labels
from qwsync.config import Config
from qwsync.core.bench import Bench
from qwsync.core.question import Question
from qwsync.core.report import NotEvaluated, Results, Rule
from qwsync.core.rules import all_rules, languages, matching, rules_by_area, templates
from qwsync.core.rules import bench as rules
from qwsync.core.rules.questions import QUIZ_QUESTION_MISSING
from qwsync.core.validator import violations
from qwsync.corpus.model import Library
from qwsync.decisions import FILE_NAME, Decisions


@dataclass
class Examined:
    bench: Bench | None
    library: Library
    config: Config
    decisions: Decisions

    @cached_property
    def records(self) -> list[Question]:
        return [question for corpus in self.library.corpora for question in corpus.questions]

    @cached_property
    def questions(self) -> list[Question]:
        on_bench = self.bench.questions if self.bench else ()
        return [*self.records, *on_bench]


def findings_under(wanted: Collection[str], examined: Examined) -> Results:
    """`wanted` are of QUESTION_RULES. What was not evaluated is listed by rule."""
    found = Results()
    for check in _CHECKS:
        if own := [rule.id for rule in check.rules if rule.id in wanted]:
            if check.needs_bench and examined.bench is None:
                found.skip(own, NotEvaluated("needs a bench"))
                continue
            results = Results()
            check.run(examined, own, results)
            found.findings += [finding for finding in results.findings if finding.rule in own]
            for rule in own:
                if why_not := results.not_evaluated.get(check.metric.format(rule=rule)):
                    found.not_evaluated[rule] = why_not
    return found


def findings_about(post_ids: Collection[int], examined: Examined, is_whole: bool) -> Results:
    """Unless `is_whole`, the bench need hold only these posts and those with their stems.

    Leaks are faults of a whole bank, and are left out.
    """
    assert examined.bench
    of_posts = [rule.id for check in _CHECKS if check.run in _OF_ONE_POST for rule in check.rules]
    of_several = [rule.id for check in _CHECKS if check.run in _OF_SEVERAL for rule in check.rules]
    alone = replace(examined, bench=examined.bench.narrowed_to(set(post_ids)))
    results = findings_under(of_posts, alone)
    # A rule that does not apply to a question, or is turned off, is nothing to report of it.
    for rule in _area("flaws"):
        results.not_evaluated.pop(rule.id, None)
    if not is_whole:
        of_several = [rule for rule in of_several if rule not in _NEED_ALL_QUESTIONS]
        why = "on a large bench, only qwsync find finding:RULE compares all questions"
        results.skip(_NEED_ALL_QUESTIONS, NotEvaluated(why))
    results.findings += findings_under(of_several, examined).findings
    refs = set(map(str, post_ids))
    results.findings = [one for one in results.findings if not refs.isdisjoint(one.refs)]
    return results


def _conformance(examined: Examined, wanted: list[str], results: Results) -> None:
    plugin = examined.config.plugin
    if examined.bench:
        measure_conformance(examined.bench, plugin, results)
    for record in examined.records:
        broken = [all_rules()[rule] for rule in violations(record, plugin)]
        broken += [] if (record.explanation or "").strip() else [rules.EMPTY_EXPLANATION]
        results.findings += [rule.finding(rule.what, [record.ref]) for rule in broken]


def _drift(examined: Examined, wanted: list[str], results: Results) -> None:
    assert examined.bench
    measure_index(examined.bench, results)


def _pairs(examined: Examined, wanted: list[str], results: Results) -> None:
    """A post is named as the audit names it, and a record as `dupes` does."""
    bench, decisions = examined.bench, examined.decisions
    # Near pairs are dear to find. They also decide what is left to the last rule, and a verdict
    # can make duplicates of one.
    near = any(rule in wanted for rule in (matching.NEAR.id, matching.SAME_FINGERPRINT.id))
    near = near or decisions.joins_any_pair
    if bench:
        groups = group_by_fingerprint(bench, examined.config.fingerprint)
        measure_duplicates(bench, groups, near, decisions, results)
    if examined.records:
        for finding in run_dupes(examined.library, bench, decisions, FILE_NAME).findings:
            refs = tuple(ref for ref in finding.refs if not ref.isdecimal())
            results.findings.append(finding.model_copy(update={"refs": refs}))


def _labels(examined: Examined, wanted: list[str], results: Results) -> None:
    bench, plugin = examined.bench, examined.config.plugin
    measure_labels(examined.questions, bench, plugin, examined.decisions, results)


def _flaws(examined: Examined, wanted: list[str], results: Results) -> None:
    from qwsync.screens.flaws.screen import screen_flaws

    settings = examined.config.flaws
    off = [*settings.off, *(rule for rule in rules_by_area()["flaws"] if rule not in wanted)]
    settings = settings.model_copy(update={"off": off})
    screen_flaws(examined.questions, settings, examined.decisions, results)


def _leaks(examined: Examined, wanted: list[str], results: Results) -> None:
    from qwsync.screens.leaks.screen import screen_leaks

    screen_leaks(examined.questions, results)


def _templates(examined: Examined, wanted: list[str], results: Results) -> None:
    from qwsync.screens.templates.screen import TemplateOptions, prepare, screen_templates
    from qwsync.screens.templates.texts import texts_in

    setup = prepare(TemplateOptions(), results)
    screen_templates(list(texts_in(examined.questions)), setup, results)


def _reading(examined: Examined, wanted: list[str], results: Results) -> None:
    results.findings += examined.library.findings


@dataclass(frozen=True)
class _Check:
    run: Callable[[Examined, list[str], Results], None]
    rules: Iterable[Rule]
    metric: str = ""  # if this was not evaluated, nor was the rule
    needs_bench: bool = False


def _area(name: str) -> list[Rule]:
    return list(rules_by_area()[name].values())


_CHECKS = (
    _Check(_conformance, [*_area("validator"), rules.MISSING_META, rules.EMPTY_EXPLANATION]),
    _Check(_conformance, [rules.VALIDATOR_DISAGREEMENT], "conformance.validator_failures", True),
    _Check(_conformance, [QUIZ_QUESTION_MISSING], QUIZ_QUESTIONS_MISSING, needs_bench=True),
    _Check(_drift, rules.DRIFT_RULES, "drift.{rule}", needs_bench=True),
    _Check(
        _pairs, [matching.DUPLICATE, matching.CONFLICT, matching.NEAR, matching.SAME_FINGERPRINT]
    ),
    _Check(_labels, [languages.WRONG_LANGUAGE, languages.LANGUAGE_SPELLING]),
    _Check(_flaws, _area("flaws"), "flaw.{rule}"),
    _Check(_leaks, _area("leaks")),
    _Check(_templates, [templates.TEMPLATE_HEAVY, templates.TEMPLATE_ECHO]),
    _Check(_reading, _area("reading")),
)
_OF_ONE_POST = (_conformance, _drift, _labels, _flaws)
_OF_SEVERAL = (_pairs, _templates)
_NEED_ALL_QUESTIONS = [
    rule.id
    for rule in (
        matching.NEAR,
        matching.SAME_FINGERPRINT,
        templates.TEMPLATE_HEAVY,
        templates.TEMPLATE_ECHO,
    )
]
QUESTION_RULES = [rule.id for check in _CHECKS for rule in check.rules]
