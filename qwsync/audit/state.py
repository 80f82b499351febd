"""State: posts by status."""

from collections import Counter
from collections.abc import Iterable

from qwsync.core.bench import Bench
from qwsync.core.report import NotEvaluated, Results
from qwsync.core.rules.bench import RECOUNT_DIFFERS

ONE_POST_TYPE = NotEvaluated("an export of one post type has no quizzes and no unused terms")
_NO_AUTO_DRAFTS = NotEvaluated("a WXR export leaves out auto-drafts")


def measure_state(bench: Bench, results: Results) -> None:
    _count_statuses("qw_question", (post.status for post in bench.posts), results)
    auto_drafts = [post.id for post in bench.posts if post.status == "auto-draft"]
    results.measure("question.auto_draft_ids", auto_drafts)
    if bench.origin.has_all_types:
        _count_statuses("qw_quiz", bench.quizzes.values(), results)
        drafts = [quiz_id for quiz_id, status in bench.quizzes.items() if status == "draft"]
        results.measure("quiz.draft_ids", sorted(drafts))
    else:
        keys = ("count.qw_quiz.publish", "count.qw_quiz.draft", "quiz.draft_ids")
        results.skip(keys, ONE_POST_TYPE)
    if not bench.origin.has_auto_drafts:
        keys = (
            "count.qw_question.auto-draft",
            "count.qw_quiz.auto-draft",
            "question.auto_draft_ids",
        )
        results.skip(keys, _NO_AUTO_DRAFTS)

    recount = bench.origin.recount
    if recount and recount.published != len(bench.published):
        message = (
            f"qwsync read {len(bench.published):,} published questions, "
            f"but {recount.route} gives {recount.published:,}."
        )
        results.findings.append(RECOUNT_DIFFERS.finding(message))


def _count_statuses(post_type: str, statuses: Iterable[str], results: Results) -> None:
    for status, count in sorted(Counter(statuses).items()):
        results.measure(f"count.{post_type}.{status}", count)
