"""Has the share of listed templates changed between earlier texts and new ones?"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from qwsync.core.errors import import_extra
from qwsync.core.fingerprint import fingerprint
from qwsync.core.report import Finding, NotEvaluated, Results, Value, utc_now
from qwsync.core.rules.templates import TEMPLATE_DRIFT
from qwsync.core.words import listed
from qwsync.screens.templates.features import TextCoverage
from qwsync.screens.templates.lists import StoredFile
from qwsync.screens.templates.texts import Text

ALPHA = 0.01
LEAST_TEXTS = 50  # on each side

_FINGERPRINT_DIGITS = 16


class Batch(Value):
    """The texts of one kind that a run was the first to see."""

    fingerprints: list[str]
    flagged: int = Field(ge=0)  # by the list alone

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.flagged > len(self.fingerprints):
            raise ValueError("more texts are flagged than there are")
        return self

    @property
    def size(self) -> int:
        return len(self.fingerprints)

    @property
    def rate(self) -> float:
        return self.flagged / self.size

    def __add__(self, other: "Batch") -> "Batch":
        fingerprints = self.fingerprints + other.fingerprints
        return Batch.model_construct(
            fingerprints=fingerprints, flagged=self.flagged + other.flagged
        )


_NO_TEXTS = Batch(fingerprints=[], flagged=0)


class DriftRun(Value):
    at: datetime
    kinds: dict[str, Batch]


class DriftHistory(StoredFile):
    KIND = "qwsync templates history"
    IF_DAMAGED = "Restore it from a backup, or start again with another --history."

    runs: list[DriftRun]

    def sides(self, kind: str) -> tuple[Batch, Batch]:
        """The earlier texts, and those of the last runs that are still too few to be tested."""
        earlier, waiting = _NO_TEXTS, _NO_TEXTS
        for run in self.runs:
            waiting += run.kinds.get(kind, _NO_TEXTS)
            if earlier.size < LEAST_TEXTS or waiting.size >= LEAST_TEXTS:
                earlier, waiting = earlier + waiting, _NO_TEXTS
        return earlier, waiting


def check_drift(
    history: DriftHistory, texts: Sequence[Text], measures: Sequence[TextCoverage], results: Results
) -> DriftHistory:
    """Test each kind, and return the history with the new texts added."""
    news: dict[str, Batch] = {}
    p_values, too_few = [], {}
    for kind, flags in _flags_by_kind(texts, measures).items():
        earlier, waiting = history.sides(kind)
        unseen = _unseen(flags, earlier + waiting)
        if unseen.size:
            news[kind] = unseen
        new = waiting + unseen
        if min(earlier.size, new.size) < LEAST_TEXTS:
            too_few[kind] = f"{kind} has {earlier.size:,} earlier and {new.size:,} new"
            continue
        p_values.append(_p_value(earlier, new))
        if p_values[-1] < ALPHA:
            results.findings.append(_alarm(kind, earlier, new, p_values[-1]))
    _record(p_values, too_few, results)
    run = DriftRun(at=utc_now(), kinds=news)
    return DriftHistory(runs=[*history.runs, run]) if news else history


def _record(p_values: list[float], too_few: dict[str, str], results: Results) -> None:
    needs = f"the drift test needs {LEAST_TEXTS} earlier and {LEAST_TEXTS} new texts of a kind"
    if not p_values:
        sizes = listed(list(too_few.values())) or "there are none"
        results.measure("templates.drift_p", NotEvaluated(f"{needs}; {sizes}"))
        return
    results.measure("templates.drift_p", min(p_values))
    for kind, sizes in too_few.items():
        results.measure(f"templates.drift_p.{kind}", NotEvaluated(f"{needs}; {sizes}"))


def _flags_by_kind(
    texts: Sequence[Text], measures: Sequence[TextCoverage]
) -> dict[str, dict[str, bool]]:
    """By fingerprint, since copies of a text are no further evidence."""
    kinds: dict[str, dict[str, bool]] = defaultdict(dict)
    for text, measure in zip(texts, measures, strict=True):
        identity = fingerprint(f"{text.prompt} {text.text}") or ""
        kinds[text.kind][identity[:_FINGERPRINT_DIGITS]] = measure.is_heavy_by_list
    return kinds


def _unseen(flags: dict[str, bool], earlier: Batch) -> Batch:
    fingerprints = sorted(flags.keys() - earlier.fingerprints)
    return Batch(fingerprints=fingerprints, flagged=sum(flags[one] for one in fingerprints))


def _p_value(earlier: Batch, new: Batch) -> float:
    stats = import_extra("scipy.stats", "learn", "The drift test")
    table = [[batch.flagged, batch.size - batch.flagged] for batch in (earlier, new)]
    return float(stats.fisher_exact(table).pvalue)


def _alarm(kind: str, earlier: Batch, new: Batch, p_value: float) -> Finding:
    message = (
        f"The list flags {new.rate:.1%} of {new.size:,} new {kind} texts, against "
        f"{earlier.rate:.1%} of {earlier.size:,} earlier ones (p = {p_value:.2g}). "
    )
    if new.rate < earlier.rate:
        message += "After a fall, look for new templates with --suggest FILE."
    else:
        message += "After a rise, look at who wrote the new texts, or at what the list has gained."
    return TEMPLATE_DRIFT.finding(message)
