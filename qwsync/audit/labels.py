"""Findings about language labels: those that the text belies, and those that are misspelt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.progress import working
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results, Severity
from qwsync.core.rules.languages import LANGUAGE_SPELLING, WRONG_LANGUAGE
from qwsync.core.words import counted, excerpt, listed, ref_in_words
from qwsync.decisions import Decisions
from qwsync.match.languages.codes import usual_spellings

_SKIPPED = NotEvaluated("the check of language labels was skipped (--no-near)")


def measure_labels(
    questions: Sequence[Question],
    bench: Bench | None,
    plugin: Plugin,
    decisions: Decisions,
    results: Results,
    *,
    read_texts: bool = True,
) -> dict[str, str]:
    """Return the right label, by ref, of each question that has another."""
    labels = Counter(one.lang for one in questions if one.lang)
    usual = usual_spellings(labels, plugin.default_lang)
    right = {one.ref: usual[one.lang] for one in questions if one.lang in usual}
    results.measure("lang.misspelt", len(right))
    results.findings += misspelt_labels(questions, usual)
    if not read_texts:
        results.measure("lang.wrong", _SKIPPED)
        return right
    return right | _measure_wrong_labels(questions, bench, plugin, decisions, results)


def misspelt_labels(questions: Sequence[Question], usual: Mapping[str, str]) -> list[Finding]:
    refs_by_label = defaultdict(list)
    for question in questions:
        if question.lang and question.lang in usual:
            refs_by_label[question.lang].append(question.ref)
    return [
        LANGUAGE_SPELLING.finding(
            f"{counted(len(refs), 'question has', 'questions have')} the label "
            f"“{excerpt(label, 20)}”, where the usual spelling is {usual[label]}: {listed(refs)}.",
            refs,
        )
        for label, refs in refs_by_label.items()
    ]


def is_right(key: str, decisions: Decisions) -> bool:
    """By a verdict on the post, or on the record that it was made of."""
    return decisions.verdict(key) in ("fine", "import")


@working("Checking language labels")
def _measure_wrong_labels(
    questions: Sequence[Question],
    bench: Bench | None,
    plugin: Plugin,
    decisions: Decisions,
    results: Results,
) -> dict[str, str]:
    from qwsync.match.languages.labels import Labeller

    labeller = Labeller((one.lang for one in questions), plugin.default_lang)
    keyed = ((one, one.key) for one in labeller.wrong(questions))
    wrong = [(one, key) for one, key in keyed if not is_right(key, decisions)]
    results.measure("lang.wrong", len(wrong))
    for label, count in labeller.unknown.items():
        why = f"the detector does not know “{excerpt(label, 20)}” ({counted(count, 'question')})"
        results.measure(f"lang.wrong.{label.lower()}", NotEvaluated(why))
    if labeller.unknown and labeller.unknown == labeller.labels:
        results.measure("lang.wrong", NotEvaluated("the detector knows none of the languages"))

    right = {one.question.ref: one.label for one, _ in wrong}
    posts = bench.published if bench and wrong else []
    published = {ref for post in posts if (ref := str(post.id)) in right}
    for one, key in wrong:
        ref = one.question.ref
        message = (
            f"The text of {ref_in_words(ref)} {one.in_words}: “{excerpt(one.question.stem)}” "
            f"(verdict key {key})"
        )
        severity: Severity = "error" if ref in published else "warning"
        results.findings.append(WRONG_LANGUAGE.finding(message, [ref], severity))
    return right
