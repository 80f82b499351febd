"""Findings that name posts."""

from collections.abc import Sequence

from qwsync.core.bench import Post
from qwsync.core.report import Finding
from qwsync.core.rules.rule import Rule
from qwsync.core.words import counted, listed


def about_ids(rule: Rule, ids: Sequence[int], noun: str = "question") -> list[Finding]:
    if not ids:
        return []
    return [rule.finding(f"{rule.what} {counted(len(ids), noun)}: {listed(ids)}.", ids)]


def about_posts(rule: Rule, posts: Sequence[Post]) -> list[Finding]:
    """One finding for the published posts, and a warning for the drafts."""
    published = [post.id for post in posts if post.status == "publish"]
    drafts = [post.id for post in posts if post.status != "publish"]
    return about_ids(rule, published, "published question") + [
        finding.model_copy(update={"severity": "warning"})
        for finding in about_ids(rule, drafts, "draft")
    ]
