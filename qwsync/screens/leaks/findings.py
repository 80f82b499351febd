"""Say what a trick earns, and where it shows best."""

from collections.abc import Iterator, Sequence

from qwsync.core.question import Question
from qwsync.core.report import Finding, Severity
from qwsync.core.rules import all_rules
from qwsync.core.words import counted
from qwsync.screens.leaks.randomisation import Outcome, Trial

_REWRITE = "Keep the keys and rewrite the wrong choices"
_SHUFFLE = "Shuffle the choices"


def leak_findings(
    trial: Trial, questions: Sequence[Question], scope: str, severity: Severity
) -> Iterator[Finding]:
    """`scope` names the questions that were tested, such as ` of the subject maths`."""
    for name, pick, advice, outcome in _leaks(trial):
        message = (
            f"In {counted(len(outcome.rows), 'question')}{scope}, {pick} scores "
            f"{outcome.score:.0%}; chance is {outcome.chance:.0%}. {advice}."
        )
        refs = [questions[row].ref for row in outcome.clearest()]
        yield all_rules()[f"leak_{name}"].finding(message, refs, severity)


def _leaks(trial: Trial) -> Iterator[tuple[str, str, str, Outcome]]:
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
