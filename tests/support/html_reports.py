"""Audit reports made up for the HTML page, with every optional part."""

from datetime import UTC, datetime
from functools import cache

from qwsync import api
from qwsync.audit.duplicates import PairRow
from qwsync.audit.inventory import FileRow, Relation
from qwsync.audit.recommendations import Recommendation
from qwsync.audit.report import CapacityChange, Deltas, MetricChange
from qwsync.core.bench import Subject
from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.corpus.model import Skipped
from qwsync.pages.render import render
from qwsync.screens.offline import Contrast
from tests.support.benches import audit, bench, post
from tests.support.needs import shared_data

MARKUP = (
    "\"'></script></style></title></svg><!--<script>alert(1)</script>"
    "<img src=x.png onerror=alert(2)><a href=javascript:alert(3)>{{ 7 * 7 }}&amp;"
)


def saved_page(report, folder, name="report.html"):
    path = folder / name
    path.write_text(report if isinstance(report, str) else render(report, "html"), encoding="utf-8")
    return path


@cache
def shared_audit(name, screens=False):
    folder = shared_data(name)
    return api.audit(list(folder.glob("corpora")), bench=folder / "bench.sql.gz", screens=screens)


def published(refs):
    return dict.fromkeys(map(int, refs), "publish")


def small_report(**changes):
    return audit(bench([post(1), post(2, difficulties=("hard",))])).model_copy(update=changes)


def with_method(report, **changes):
    return report.model_copy(update={"method": report.method.model_copy(update=changes)})


def pair(a, b, stem_a, stem_b, text="Paris"):
    sides = tuple(
        Question(ref, stem, (text, "Lyon", "Nice", "Metz"), 0, "multiple", text, "en", "easy")
        for ref, stem in ((a, stem_a), (b, stem_b))
    )
    return PairRow(a=a, b=b, relation="near", score=0.9, reason=text, key=a + b, sides=sides)


def file_row(path, unique, on_bench=0):
    counts = {"records": unique, "non_empty": unique, "unique": unique, "on_bench": on_bench}
    return FileRow(path=path, node="csv", stem_field="q", share_pct=0, identical_to=None, **counts)


def crowded_report(count, subjects=1):
    """Half are duplicates, with their pairs and recommendations; half are records of files."""
    findings, pairs, advice = [], [], []
    for number in range(count // 2):
        a, b = str(100_000 + 2 * number), str(100_001 + 2 * number)
        stem = f"Which of these rivers flows past mill number {number} on its way to the North Sea?"
        message = f"Posts {a} and {b} are the same question: “{stem}”"
        findings.append(Finding(rule="duplicate", severity="error", message=message, refs=(a, b)))
        pairs.append(pair(a, b, stem, stem.replace("flows", "runs")))
        advice.append(
            Recommendation(id=f"QC-{number}", key=f"duplicate:{a},{b}", text=message, refs=(a, b))
        )
    for number in range(count - len(findings)):
        ref = f"packs/2026/general knowledge, batch {number % 40}.xlsx#Question Bank:{number + 2}"
        message = f"{ref}: the record is a matching question, which the site can't hold: “{number}”"
        findings.append(
            Finding(rule="record_unsupported", severity="warning", message=message, refs=(ref,))
        )
    # A tree with ten children to a parent, and a question in each subject.
    terms = range(1, subjects + 1)
    tree = [Subject(term, f"topic-{term}", f"Topic {term}", term // 10) for term in terms]
    report = audit(bench([post(term, subject_ids=(term,)) for term in terms], tree))
    statuses = published(ref for one in pairs for ref in (one.a, one.b))
    parts = {"findings": findings, "pairs": pairs, "recommendations": advice}
    return report.model_copy(update=parts | {"post_statuses": statuses})


def report_full_of(text):
    """The text stands wherever a site, a file or a baseline can put text."""
    report = audit(bench([post(1)], [Subject(1, text, text)]))
    finding = Finding(rule="duplicate", severity="error", message=text, refs=("1", text))
    paths = (f"{text}/a{text}", f"{text}/b{text}")
    figures = {"local.files": 2, "local.distinct": 3, "local.on_bench": 1, "bench.not_local": 0}
    figures |= {"union.distinct": 3, f"index.lang.{text}": text, "leak.sources_leaking": [text]}
    parts = {
        "summary": text,
        "metrics": report.metrics | figures,
        "not_evaluated": {text: text},
        "findings": [finding],
        "recommendations": [Recommendation(id="QC-01", key=text, status=text, text=text)],
        "pairs": [pair("1", text, text, f"{text} too", text)],
        "files": [file_row(path, 2, 1) for path in paths],
        "skipped": [Skipped(path=text, reason=text)],
        "relations": [Relation(kind="overlap", files=paths, shared=1, text=text)],
        "contrasts": [Contrast(lang=text, feature="c", label=text, key=2, wrong=1, verdict=None)],
        "deltas": Deltas(
            since=datetime(2026, 1, 2, tzinfo=UTC),
            changes=[MetricChange(key=text, then=text, now=[text])],
            capacities=[CapacityChange(slug=text, then=0, now=1)],
            new_findings=[finding],
            gone_findings=[finding],
            caveats=[text],
        ),
    }
    method = {"bench": text, "prefix": text, "command_line": text, "detected": [text]}
    home_url = f"https://quiz.example/{text}"
    return with_method(report.model_copy(update=parts), home_url=home_url, **method)
