"""Turn measures into decisions, findings and metrics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import Field

from qwsync.core.report import Finding, NotEvaluated, Report, Results, Value
from qwsync.core.rules.templates import TEMPLATE_ECHO, TEMPLATE_HEAVY
from qwsync.core.words import counted, excerpt, listed
from qwsync.screens.templates.features import HEAVY_AUTHENTIC_SHARE, TextCoverage
from qwsync.screens.templates.texts import TOKEN, Text, readable


class JudgedText(Value):
    """The last three are null for a text that could not be judged."""

    ref: str
    id: str | None
    kind: str
    features: dict[str, int | float] | None
    score: float | None
    flagged: bool | None


class TemplatesReport(Report):
    command: str = "screen templates"
    texts: list[JudgedText]
    notes: list[str] = Field(exclude=True)  # how the run decided, and what it wrote

    @property
    def kinds(self) -> list[tuple[str, int, int]]:
        """Each kind with its judged and its flagged texts."""
        judged = Counter(text.kind for text in self.texts if text.flagged is not None)
        flagged = Counter(text.kind for text in self.texts if text.flagged)
        return [(kind, count, flagged[kind]) for kind, count in judged.most_common()]


RULE_THRESHOLD = 1 - HEAVY_AUTHENTIC_SHARE

_MOST_SPANS = 20  # in one finding


@dataclass(frozen=True, slots=True)
class TextVerdict:
    measure: TextCoverage
    score: float
    flagged: bool

    @property
    def is_echo(self) -> bool:
        return self.measure.echoes_prompt and not self.flagged


def by_rule(measures: Sequence[TextCoverage]) -> list[TextVerdict]:
    return [TextVerdict(m, round(1 - m.features.authentic_share, 4), m.is_heavy) for m in measures]


def by_score(
    measures: Sequence[TextCoverage], scores: Sequence[float], least: float
) -> list[TextVerdict]:
    return [
        TextVerdict(m, score, score >= least) for m, score in zip(measures, scores, strict=True)
    ]


def record_verdicts(
    texts: Sequence[Text], verdicts: Sequence[TextVerdict], results: Results
) -> None:
    pairs = list(zip(texts, verdicts, strict=True))
    heavy = [_heavy(text, verdict.measure) for text, verdict in pairs if verdict.flagged]
    echoes = [_echo(text, verdict.measure) for text, verdict in pairs if verdict.is_echo]
    results.findings += heavy + echoes
    results.measure("templates.flagged", len(heavy))
    results.measure("templates.rate", round(len(heavy) / len(texts), 4))
    results.measure("templates.echo", len(echoes))
    shares = (verdict.measure.features.authentic_share for verdict in verdicts)
    results.measure("templates.authentic_share", round(fmean(shares), 4))


def record_left_out(key: str, texts: Sequence[Text], results: Results) -> str | None:
    """Say which texts can't be judged, if any."""
    reasons = Counter(filter(None, (text.why_not_judged for text in texts)))
    if not reasons:
        return None
    groups = "; ".join(f"{counted(count, 'text')} {why}" for why, count in reasons.items())
    refs = listed(list(dict.fromkeys(text.ref for text in texts if text.why_not_judged)), 3)
    reason = f"windows of words can't judge {groups} ({refs})"
    results.measure(key, NotEvaluated(reason))
    return reason


def entries(texts: Sequence[Text], verdicts: Sequence[TextVerdict]) -> Iterator[JudgedText]:
    """One for every text. The verdicts are of those that could be judged, in their order."""
    remaining = iter(verdicts)
    for text in texts:
        features, score, flagged = None, None, None
        if not text.why_not_judged:
            verdict = next(remaining)
            exact = verdict.measure.features._asdict()
            features = {name: round(value, 4) for name, value in exact.items()}
            score, flagged = verdict.score, verdict.flagged
        yield JudgedText(
            ref=text.ref,
            id=text.id,
            kind=text.kind,
            features=features,
            score=score,
            flagged=flagged,
        )


def _heavy(text: Text, measure: TextCoverage) -> Finding:
    plain = readable(text.text)
    places = [token.span() for token in TOKEN.finditer(plain)]
    shown = [
        f'"{excerpt(plain[places[start][0] : places[end - 1][1]], 160)}" ({origin})'
        for start, end, origin in measure.spans[:_MOST_SPANS]
    ]
    if len(measure.spans) > _MOST_SPANS:
        shown.append(f"and {len(measure.spans) - _MOST_SPANS:,} more")
    covered = "; ".join(shown) or "none of it, but the forest's score is high"
    message = f"{_own_words(text, measure)} Templates cover {covered}."
    return TEMPLATE_HEAVY.finding(message, [text.ref])


def _echo(text: Text, measure: TextCoverage) -> Finding:
    message = f'{_own_words(text, measure)} It repeats its prompt: "{excerpt(text.text)}"'
    return TEMPLATE_ECHO.finding(message, [text.ref])


def _own_words(text: Text, measure: TextCoverage) -> str:
    own, words = measure.features.authentic_count, counted(len(text.tokens), "word")
    return f"The writer supplied {own:,} of this {text.kind}'s {words}."
