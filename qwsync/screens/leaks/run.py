"""Screen a set for leaks: each language apart, and within it each subject and source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results
from qwsync.core.words import excerpt
from qwsync.corpus.vocabulary import truth
from qwsync.screens.contrast import Contrast
from qwsync.screens.language.words import language_of
from qwsync.screens.leaks.features import measure
from qwsync.screens.leaks.figures import TOO_FEW, Figures, figures_of, no_figures
from qwsync.screens.leaks.findings import leak_findings
from qwsync.screens.leaks.randomisation import MIN_EDGE, MIN_ITEMS, Tester, worst
from qwsync.screens.sorting import is_screenable, is_true_false

_UNKNOWN = "unknown"
_NOTHING = NotEvaluated("there are no multiple-choice questions to judge")


@dataclass(frozen=True)
class _Language:
    name: str
    verdict: str | None
    figures: Figures
    contrasts: list[Contrast]
    findings: list[Finding]
    leaks_by_group: dict[str, dict[str, bool]]  # "subject" or "source", then a name that was tested


def screen_leaks(
    questions: Sequence[Question], results: Results, min_edge: float = MIN_EDGE
) -> list[Contrast]:
    """Add the `leak.*` metrics and their findings to `results`."""
    sound = list(filter(is_screenable, questions))
    by_lang: dict[str | None, list[Question]] = defaultdict(list)
    true_false = []
    for question in sound:
        if is_true_false(question):
            true_false.append(question)
        else:
            by_lang[language_of(question.lang)].append(question)
    largest_first = sorted(by_lang, key=lambda lang: (-len(by_lang[lang]), lang or _UNKNOWN))
    languages = [_judge(by_lang[lang], lang, len(by_lang) > 1, min_edge) for lang in largest_first]

    figures = _of_languages(languages)
    figures["items"] = len(sound) - len(true_false)
    figures["without_verdict"] = sum(len(own) for own in by_lang.values() if len(own) < MIN_ITEMS)
    figures["left_out"] = len(questions) - len(sound)
    figures["true_false"] = len(true_false)
    figures["true_share"] = _true_share(true_false)
    for key, value in figures.items():
        # Adding 0.0 turns -0.0 into 0.0.
        results.measure(f"leak.{key}", round(value, 4) + 0.0 if isinstance(value, float) else value)
    results.findings += [finding for one in languages for finding in one.findings]
    charted = [one for one in languages if one.verdict or one is languages[0]]
    return [contrast for one in charted for contrast in one.contrasts]


def _judge(
    questions: list[Question], lang: str | None, among_others: bool, min_edge: float
) -> _Language:
    measured = measure(questions, lang)
    tester = Tester(measured, min_edge)
    trial = tester.trial(np.arange(len(questions)))
    name = lang or _UNKNOWN
    in_language = f" (language: {excerpt(name)})" if among_others else ""
    findings = list(leak_findings(trial, questions, in_language, "error"))

    leaks_by_group: dict[str, dict[str, bool]] = {"subject": {}, "source": {}}
    for kind, groups in _groups(questions).items():
        for group, rows in groups.items():
            part = tester.trial(np.array(rows), len(groups))
            leaks_by_group[kind][group] = part.overall == "leak"
            # A group that is the whole set would only repeat the set's findings.
            if len(rows) < len(questions):
                scope = f" of the {kind} {group}{in_language}"
                findings += leak_findings(part, questions, scope, "warning")
    contrasts = [
        Contrast(
            lang=lang,
            feature=feature.name,
            label=feature.label,
            key=round(float(standing.key.mean()), 4),
            wrong=round(float(standing.wrong.mean()), 4),
            verdict=trial.verdict(trial.features[feature]),
        )
        for feature, standing in tester.standings.items()
    ]
    figures = figures_of(measured, tester.standings, trial)
    return _Language(name, trial.overall, figures, contrasts, findings, leaks_by_group)


def _groups(questions: Sequence[Question]) -> dict[str, dict[str, list[int]]]:
    return {
        "subject": _large_groups(question.subjects for question in questions),
        "source": _large_groups([one.source] if one.source else [] for one in questions),
    }


def _large_groups(names_by_row: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, names in enumerate(names_by_row):
        for name in set(names):
            rows[name].append(row)
    return {name: rows[name] for name in sorted(rows) if len(rows[name]) >= MIN_ITEMS}


def _of_languages(languages: list[_Language]) -> Figures:
    """The plain figures are those of the largest language; the verdicts speak for all."""
    if not languages:
        whole_set = ("lang", "verdict", "subjects_leaking", "sources_leaking")
        return no_figures(_NOTHING) | dict.fromkeys(whole_set, _NOTHING)
    figures: Figures = {"lang": languages[0].name, **languages[0].figures}
    figures["verdict"] = worst(one.verdict for one in languages) or TOO_FEW
    for kind in ("subject", "source"):
        tested = [group for one in languages for group in one.leaks_by_group[kind].items()]
        leaking = sorted({name for name, leaks in tested if leaks})
        too_small = f"no {kind} has {MIN_ITEMS} multiple-choice questions of one language"
        figures[f"{kind}s_leaking"] = leaking if tested else NotEvaluated(too_small)
    if len(languages) > 1:
        for one in languages:
            # A few stray questions must not add fifty keys for each language that they are in.
            keys = one.figures if one.verdict else ("items", "verdict")
            figures |= {f"by_lang.{one.name}.{key}": one.figures[key] for key in keys}
    return figures


def _true_share(true_false: list[Question]) -> float | NotEvaluated:
    if not true_false:
        return NotEvaluated("there are no true/false questions")
    keys = [truth((question.answer or "").strip(), initials=True) for question in true_false]
    if None in keys:
        return NotEvaluated("some true/false keys are words that qwsync does not know")
    return keys.count(True) / len(keys)
