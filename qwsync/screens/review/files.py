"""The three files of `--out`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path

from qwsync.files import write_text
from qwsync.screens.models.http import Json
from qwsync.screens.review.checks import CHECKS
from qwsync.screens.review.metrics import check_counts, stage_rates
from qwsync.screens.review.outcomes import STATUSES, Rekey, Review, Sheet
from qwsync.screens.review.report import ReviewReport

FORMAT_VERSION = 1


def write_files(
    folder: Path, reviews: Sequence[Review], report: ReviewReport, pass_score: float
) -> list[str]:
    stamp = _unused_stamp(folder, report.generated_at)
    contents = {
        f"question_qc_{stamp}.json": [_question(review, pass_score) for review in reviews],
        f"explanation_qc_{stamp}.json": list(_explanations(reviews, pass_score)),
        "summary_report.json": _summary(reviews, report, pass_score),
    }
    for name, content in contents.items():
        text = json.dumps(content, indent=1, ensure_ascii=False)
        # Half a surrogate pair becomes its JSON escape.
        write_text(folder / name, text.encode(errors="backslashreplace").decode() + "\n")
    return [str(folder / name) for name in contents]


def _unused_stamp(folder: Path, time: datetime) -> str:
    while (folder / f"question_qc_{time:%Y%m%d_%H%M%S}.json").exists():
        time += timedelta(seconds=1)
    return f"{time:%Y%m%d_%H%M%S}"


def _identity(review: Review) -> Json:
    question = review.item.question
    return {
        "format_version": FORMAT_VERSION,
        "question_id": question.source_id or question.ref,
        "ref": question.ref,
        "stem": question.stem,
    }


def _scores(sheet: Sheet, passed: bool | None) -> Json:
    return {
        "checks": {name: asdict(verdict) for name, verdict in sheet.verdicts.items()},
        "overall_score": sheet.score,
        "total_checks_passed": sheet.count("pass"),
        "total_checks_run": sheet.count("pass", "fail"),
        "passed": passed,
    }


def _question(review: Review, pass_score: float) -> Json:
    question = review.item.question
    return {
        **_identity(review),
        "choices": question.choices,
        "correct_idx": question.correct_idx,
        **_scores(review.sheet, review.passes(pass_score)),
        "rekey": asdict(review.rekey or Rekey("not_applicable", "--checks leaves it out.")),
    }


def _explanations(reviews: Sequence[Review], pass_score: float) -> Iterator[Json]:
    for review in reviews:
        question = review.item.question
        for at, sheet in review.explanations.items():
            yield {
                **_identity(review),
                "choice_idx": at,
                "is_key": at == question.correct_idx,
                **_scores(sheet, sheet.passes(pass_score)),
            }


def _summary(reviews: Sequence[Review], report: ReviewReport, pass_score: float) -> Json:
    counts = check_counts(reviews)
    checks = {}
    for name in CHECKS:
        by_status: dict[str, int] = {status: counts[name, status] for status in STATUSES}
        if any(by_status.values()):
            decided = by_status["pass"] + by_status["fail"]
            # A check scores 1 or 0, so its mean score is its pass rate.
            rate = round(by_status["pass"] / decided, 4) if decided else None
            checks[name] = {**by_status, "pass_rate": rate, "mean_score": rate}
    shared = {"generated_at", "judges", "incomplete", "metrics", "not_evaluated"}
    return {
        "format_version": FORMAT_VERSION,
        "pass_score": pass_score,
        "stages": {name: asdict(rates) for name, rates in stage_rates(reviews, pass_score).items()},
        "checks": checks,
        **report.model_dump(mode="json", include=shared),
    }
