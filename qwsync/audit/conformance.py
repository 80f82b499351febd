"""Conformance: the validator over published questions and drafts, and whole saved quizzes."""

from collections import Counter, defaultdict

from qwsync.audit.index import about_posts
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Post
from qwsync.core.report import NotEvaluated, Results
from qwsync.core.rules import bench as rules
from qwsync.core.rules.questions import QUIZ_QUESTION_MISSING
from qwsync.core.rules.validator import VALIDATOR_RULES
from qwsync.core.validator import violations
from qwsync.core.words import counted, listed

QUIZ_QUESTIONS_MISSING = "quiz.questions_missing"


def measure_conformance(bench: Bench, plugin: Plugin, results: Results) -> None:
    scanned = bench.scanned
    results.measure("conformance.scanned", len(scanned))
    results.measure("conformance.published", len(bench.published))
    results.measure("conformance.draft", len(scanned) - len(bench.published))

    breaking: dict[str, list[Post]] = defaultdict(list)
    broken_by_id: dict[int, list[str]] = {}
    for post in scanned:
        for rule_id in violations(post, plugin):
            breaking[rule_id].append(post)
            broken_by_id.setdefault(post.id, []).append(rule_id)
    for rule in VALIDATOR_RULES:
        results.measure(f"rule.{rule.id}", len(breaking[rule.id]))
        results.findings += about_posts(rule, breaking[rule.id])
    results.measure("conformance.rule_violations", sum(map(len, breaking.values())))
    results.measure("conformance.invalid_questions", len(broken_by_id))
    _compare_with_plugin(bench.plugin.rejected, broken_by_id, results)

    without_meta = [post for post in scanned if post.lacks_meta]
    unexplained = [post for post in scanned if not (post.explanation or "").strip()]
    for rule, posts in ((rules.MISSING_META, without_meta), (rules.EMPTY_EXPLANATION, unexplained)):
        results.measure(f"conformance.{rule.id}", len(posts))
        results.findings += about_posts(rule, posts)

    sizes = Counter(len(post.choices) for post in scanned if post.choices is not None)
    for size, count in sorted(sizes.items()):
        results.measure(f"choice_hist.{size}", count)
    _measure_quizzes(bench, results)


def _measure_quizzes(bench: Bench, results: Results) -> None:
    """Where no quiz lists a question there is no figure, and the audit's method says why."""
    if bench.quiz_contents is None:
        results.measure(QUIZ_QUESTIONS_MISSING, NotEvaluated("this source lacks the quizzes' meta"))
        return
    lists = {quiz: one.questions for quiz, one in bench.quiz_contents.items() if one.questions}
    if not lists:
        return
    statuses = {post.id: post.status for post in bench.posts}
    missing: set[int] = set()
    for quiz, post_ids in sorted(lists.items()):
        lost = sorted(post_id for post_id in post_ids if statuses.get(post_id) != "publish")
        if lost and bench.quizzes[quiz] == "publish":
            missing.update(lost)
            named = listed([f"{at} ({statuses.get(at, 'deleted')})" for at in lost])
            message = f"The published quiz {quiz} lacks {counted(len(lost), 'question')}: {named}."
            results.findings.append(QUIZ_QUESTION_MISSING.finding(message, lost))
    results.measure(QUIZ_QUESTIONS_MISSING, len(missing))


def _compare_with_plugin(
    rejected: dict[int, str] | NotEvaluated, broken_by_id: dict[int, list[str]], results: Results
) -> None:
    if isinstance(rejected, NotEvaluated):
        keys = ("conformance.validator_failures", "conformance.validator_failure_detail")
        results.skip(keys, rejected)
        return
    results.measure("conformance.validator_failures", len(rejected))
    detail = [f"{post_id}: {code}" for post_id, code in sorted(rejected.items())]
    results.measure("conformance.validator_failure_detail", detail)

    disagreements: dict[str, list[int]] = defaultdict(list)
    for post_id in sorted(rejected.keys() ^ broken_by_id.keys()):
        if post_id in rejected:
            how = f"The plugin rejects ({rejected[post_id]}) what qwsync accepts"
        else:
            how = f"The plugin accepts what qwsync rejects ({', '.join(broken_by_id[post_id])})"
        disagreements[how].append(post_id)
    for how, ids in disagreements.items():
        message = f"{how}. {counted(len(ids), 'question')}: {listed(ids)}."
        results.findings.append(rules.VALIDATOR_DISAGREEMENT.finding(message, ids))
