"""Screen a set for leaks: each language apart, and within it each subject and source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from qwsync.core.question import Question
from qwsync.core.report import Finding, Metric, NotEvaluated, Results, Severity
from qwsync.core.rules import all_rules
from qwsync.core.rules.leaks import LEAK_GUESSER
from qwsync.core.words import counted, excerpt
from qwsync.corpus.vocabulary import truth
from qwsync.screens.english import ENGLISH, language_of
from qwsync.screens.leaks.features import FEATURES, Feature, Measured, measure
from qwsync.screens.leaks.guesser import guesser_score
from qwsync.screens.leaks.randomisation import (
    MIN_EDGE,
    MIN_ITEMS,
    KeyScore,
    LeakTests,
    Outcome,
    Tester,
    worst,
)
from qwsync.screens.material import is_screenable, is_true_false
from qwsync.screens.offline import Contrast

Figures = dict[str, Metric | NotEvaluated]

TOO_FEW = NotEvaluated(f"a verdict needs {MIN_ITEMS} multiple-choice questions of one language")
_NO_ORDER = NotEvaluated("the source gives the choices no order")
_FEW_ORDERED = NotEvaluated(f"fewer than {MIN_ITEMS} questions have their choices in an order")
_NOT_ENGLISH = NotEvaluated("defined for English only")
_NO_LANGUAGE = NotEvaluated(
    "defined for English only, and no language is given (for files, pass --assume-lang)"
)
_NO_CUE = NotEvaluated("in no question does one choice alone share the most words with the stem")
_OF_THE_SET = ("chance", "z_limit", "position.verdict", "cue.fires", "cue.accuracy")


def no_figures(why: NotEvaluated) -> Figures:
    keys = [key for feature in FEATURES for key in _keys_of(feature)]
    return dict.fromkeys([*keys, *_OF_THE_SET, "guesser.score"], why)


def figures_of(
    measured: Measured, key_scores: dict[Feature, KeyScore], trial: LeakTests
) -> Figures:
    figures: Figures = {
        "items": trial.items,
        "verdict": trial.overall or TOO_FEW,
        "chance": float((1 / measured.layout.sizes).mean()),
        "z_limit": trial.z_limit,
    }
    not_english = _NOT_ENGLISH if measured.lang else _NO_LANGUAGE
    for feature in FEATURES:
        figures |= dict.fromkeys(_keys_of(feature), not_english)
        if feature in key_scores:
            figures |= _of_feature(feature, key_scores[feature], trial)
        if measured.lang == ENGLISH:
            figures[f"{feature.name}.line"] = feature.line(trial.items)
    figures |= _of_places(measured, trial) | _of_cue(measured)
    return figures


def _keys_of(feature: Feature) -> list[str]:
    raw = ["z_raw"] if feature.name == "chars" else []
    ends = ["gap", "unique_max", "z", *raw, "edge", "verdict", "line"]
    return [f"{feature.name}.{end}" for end in ends]


def _of_feature(feature: Feature, key_score: KeyScore, trial: LeakTests) -> Figures:
    outcome = trial.features[feature]
    figures: Figures = {
        "gap": float((key_score.key - key_score.wrong).mean()),
        "unique_max": float((key_score.score_high == 1).mean()),
        "z": outcome.z,
        "edge": outcome.edge,
        "verdict": trial.verdict(outcome) or TOO_FEW,
    }
    if feature.name == "chars":
        figures["z_raw"] = outcome.z_raw
    return {f"{feature.name}.{end}": value for end, value in figures.items()}


def _of_places(measured: Measured, trial: LeakTests) -> Figures:
    if not trial.places:
        return {"position.verdict": _NO_ORDER}
    figures: Figures = {}
    for place, (letter, outcome) in enumerate(trial.places.items()):
        is_key = measured.layout.key_places[outcome.rows] == place
        figures[f"position.{letter}"] = float(is_key.mean())
        figures[f"position.{letter}.z"] = outcome.z
    why_none = TOO_FEW if trial.items < MIN_ITEMS else _FEW_ORDERED
    figures["position.verdict"] = trial.position_verdict or why_none
    return figures


def _of_cue(measured: Measured) -> Figures:
    layout = measured.layout
    picks = layout.picks(measured.shared)
    fires = layout.highest(picks) == 1
    accuracy = float(layout.of_keys(picks)[fires].mean()) if fires.any() else _NO_CUE
    return {"cue.fires": float(fires.mean()), "cue.accuracy": accuracy}


_REWRITE = "Keep the keys and rewrite the wrong choices"
_SHUFFLE = "Shuffle the choices"


def leak_findings(
    trial: LeakTests, questions: Sequence[Question], scope: str, severity: Severity
) -> Iterator[Finding]:
    """`scope` names the questions that were tested, such as ` of the subject maths`."""
    for name, pick, advice, outcome in _leaks(trial):
        message = (
            f"In {counted(len(outcome.rows), 'question')}{scope}, {pick} scores "
            f"{outcome.score:.0%}; chance is {outcome.chance:.0%}. {advice}."
        )
        refs = [questions[row].ref for row in outcome.clearest()]
        yield all_rules()[f"leak_{name}"].finding(message, refs, severity)


def _leaks(trial: LeakTests) -> Iterator[tuple[str, str, str, Outcome]]:
    for feature, outcome in trial.features.items():
        if trial.verdict(outcome) == "leak":
            pick = feature.highest if outcome.deciding_z >= 0 else feature.lowest
            yield feature.name, pick, _REWRITE, outcome
    # Keys that crowd into one place are missing from the others: that is one leak, not several.
    leaking = [letter for letter, one in trial.places.items() if trial.verdict(one) == "leak"]
    if leaking:
        letter = max(leaking, key=lambda letter: _strength(trial.places[letter]))
        outcome = trial.places[letter]
        pick = f"place {letter}" if outcome.z >= 0 else f"any place but {letter}"
        yield "position", f"the choice in {pick}", _SHUFFLE, outcome


def _strength(outcome: Outcome) -> tuple[float, float]:
    return round(outcome.edge, 9), outcome.z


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
    guessed = guesser_score(measured)  # first, so that its arrays are gone before the tester's come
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
            key=round(float(key_score.key.mean()), 4),
            wrong=round(float(key_score.wrong.mean()), 4),
            verdict=trial.verdict(trial.features[feature]),
        )
        for feature, key_score in tester.key_scores.items()
    ]
    figures = figures_of(measured, tester.key_scores, trial) | {"guesser.score": guessed}
    verdict = trial.overall
    if verdict != "leak" and (found := _guesser_leak(figures, trial, in_language)):
        findings.insert(0, found)
        verdict = figures["verdict"] = "leak"
    return _Language(name, verdict, figures, contrasts, findings, leaks_by_group)


def _guesser_leak(figures: Figures, trial: LeakTests, scope: str) -> Finding | None:
    """The guesser is held to the same limits as a feature: for z, and for its edge over chance."""
    score, chance = figures["guesser.score"], figures["chance"]
    if not (isinstance(score, float) and isinstance(chance, float)):
        return None
    z = (score - chance) * sqrt(trial.items / (chance * (1 - chance)))
    if z <= trial.z_limit or score - chance < trial.min_edge:
        return None
    return LEAK_GUESSER.finding(
        f"In {counted(trial.items, 'question')}{scope}, a guesser who never reads a stem scores "
        f"{score:.0%}; chance is {chance:.0%}."
    )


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
