"""Looking questions up: `find` and `show`."""

import re
from collections.abc import Iterable, Iterator

from pydantic import Field

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target, read_material
from qwsync.api._read import ReadQuestion
from qwsync.api._where import Where
from qwsync.audit.named import Examined, findings_about
from qwsync.bench.assemble import assemble
from qwsync.bench.load import read_rows
from qwsync.bench.rows import Excerpt
from qwsync.config import BenchSettings, Config, load_config
from qwsync.core.bench import Bench, Post
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Finding, Report, Results
from qwsync.core.words import excerpt, listed
from qwsync.corpus.model import Assume, Library
from qwsync.decisions import load_decisions
from qwsync.match.keys import stems_alike
from qwsync.match.pairs import MOST_COMPARED_IN_PASSING
from qwsync.pages.html.page import linkable_site
from qwsync.plan.history import PlanTouch, SiteHistory

__all__ = ["find", "show"]


class FoundQuestion(ReadQuestion):
    status: str | None  # None for a record of a file
    source: str | None


class FindReport(Report):
    command: str = "find"
    questions: list[FoundQuestion]
    in_trash: int = Field(exclude=True)  # further matches, which the query did not ask for

    @property
    def refs(self) -> list[str]:
        return [question.ref for question in self.questions]

    @property
    def lines(self) -> Iterator[list[str]]:
        width = max(map(len, self.refs), default=0)
        has_posts = any(one.status for one in self.questions)
        for one in self.questions:
            answer = "?" if one.correct_idx is None else excerpt(one.choices[one.correct_idx], 30)
            status = [f"{one.status or '':<7}"] if has_posts else []
            yield [f"{one.ref:<{width}}", *status, f"{excerpt(one.stem, 160)} → {answer}"]


class ShownQuestion(FoundQuestion):
    title: str | None  # an editor's label
    quizzes: list[int]  # the saved quizzes that list it
    plans: list[PlanTouch]
    edit_url: str | None


class ShowReport(Report):
    command: str = "show"
    questions: list[ShownQuestion]

    def findings_of(self, ref: str) -> list[Finding]:
        return [finding for finding in self.findings if ref in finding.refs]

    @property
    def other_findings(self) -> list[Finding]:
        """Doubts about the source."""
        shown = {question.ref for question in self.questions}
        return [finding for finding in self.findings if shown.isdisjoint(finding.refs)]


def find(
    query: str,
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> FindReport:
    """List the questions that match a query: of files, of a bench, or of both."""
    settings, results = load_config(config), Results()
    where = Where(query, settings, Assume(assume_lang, assume_difficulty))
    if absent := next((path for path in as_paths(paths) if not path.exists()), None):
        raise QwsyncError(f"There is no file {absent}. Put quotes around a query of several words.")
    library, site = read_material(paths, bench, settings, where.assume, results, where)
    matches = where.matches(site, library or Library())
    with collector_paused():
        found = [_fields(site.question(one), one.status) for one in matches.posts if site]
        found += [_fields(record, None) for record in matches.records]
        results.findings += where.file_findings
        results.measure("find.questions", len(found))
        return FindReport.of(results, questions=found, in_trash=matches.in_trash)


def _fields(question: Question, status: str | None) -> dict[str, object]:
    return {name: getattr(question, name) for name in _OF_A_QUESTION} | {"status": status}


_OF_A_QUESTION = [name for name in FoundQuestion.model_fields if name != "status"]


def show(
    ids: int | str | Iterable[int | str], *, bench: BenchArg = None, config: PathArg | None = None
) -> ShowReport:
    """Give each question whole, with its findings, the plans that touched it, and its address."""
    settings, post_ids = load_config(config), _post_ids(ids)
    decisions = load_decisions(settings.folder)
    with collector_paused():
        site, is_whole = _read_around(post_ids, settings.bench(as_target(bench)), settings)
    posts = {post.id: post for post in site.posts}
    if absent := [post_id for post_id in post_ids if post_id not in posts]:
        quiz = f" {absent[0]} is a quiz." if absent[0] in site.quizzes else ""
        raise QwsyncError(
            f"The bench has no question {listed(absent)}.{quiz} Look for it with qwsync find."
        )
    results = findings_about(post_ids, Examined(site, Library(), settings, decisions), is_whole)
    results.findings += site.origin.findings
    results.measure("find.questions", len(post_ids))
    touches = SiteHistory(site).touches(post_ids)
    shown = [_shown(site, posts[post_id], touches[post_id]) for post_id in post_ids]
    return ShowReport.of(results, questions=shown)


def _post_ids(ids: int | str | Iterable[int | str]) -> list[int]:
    given = [ids] if isinstance(ids, int | str) else ids
    words = [word for one in given for word in str(one).replace(",", " ").split()]
    wrong = [word for word in words if not re.fullmatch("[0-9]{1,18}", word)]
    if wrong or not words:
        what = f"“{wrong[0]}” is no post ID" if wrong else "No post ID was given"
        raise QwsyncError(f"{what}. To look for words or in files, use qwsync find.")
    return list(dict.fromkeys(map(int, words)))


def _read_around(post_ids: list[int], source: BenchSettings, config: Config) -> tuple[Bench, bool]:
    """A bench with these posts and all that may repeat them, and whether it is the whole bench."""
    rows = read_rows(source, config, details=True, excerpt=Excerpt(post_ids, with_stems=True))
    if source.file:
        site = assemble(rows, config.plugin)
        if len(site.posts) <= MOST_COMPARED_IN_PASSING:
            return site, True
        alike = stems_alike(((post.id, post.stem) for post in site.posts), set(post_ids))
        return site.narrowed_to(alike.union(post_ids)), False
    # What the bytes of latin1 tables mean shows only in many rows.
    if len(rows.stems) <= MOST_COMPARED_IN_PASSING or "latin1" in rows.charsets.values():
        request = config.request(None, None, "prog", "mixed")
        site = assemble(read_rows(source, config, request, details=True), config.plugin)
        return site, len(site.posts) <= MOST_COMPARED_IN_PASSING
    stems = rows.stems
    if copies := stems_alike(stems.items(), set(post_ids)).difference(post_ids):
        wider = Excerpt([*post_ids, *copies], with_stems=False)
        rows = read_rows(source, config, details=True, excerpt=wider)
        rows.stems = stems
    return assemble(rows, config.plugin), False


def _shown(site: Bench, post: Post, plans: list[PlanTouch]) -> dict[str, object]:
    links = linkable_site(site.origin.home_url)
    contents = site.quiz_contents or {}
    return _fields(site.question(post), post.status) | {
        "title": post.title,
        "quizzes": sorted(quiz for quiz, one in contents.items() if post.id in one.questions),
        "plans": plans,
        "edit_url": links and f"{links.edit_prefix}{post.id}",
    }
