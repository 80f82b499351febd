"""`subjects suggest`: the suggestions for a bench and files, and the plan that files questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from pydantic import Field

from qwsync.audit.sections import measure_stock
from qwsync.config import Config
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.fields import post_fields
from qwsync.core.gaps import fill_gaps
from qwsync.core.question import FileRef, PostRef, Question
from qwsync.core.report import Report, Results, Value
from qwsync.core.rules.plans import SUGGESTION_HELD
from qwsync.core.validator import violations
from qwsync.core.words import counted, excerpt
from qwsync.corpus.model import Skipped
from qwsync.decisions import Decisions
from qwsync.match.keys import answer_key, text_key
from qwsync.match.subjects.suggest import Branch, Suggestion, ancestors, suggest
from qwsync.plan.changes import SetAside
from qwsync.plan.history import SiteHistory
from qwsync.plan.likeness import short_hash
from qwsync.plan.packs import Packs
from qwsync.plan.report import FileTally, PlanMaker, PlanReport
from qwsync.plan.subjects import SubjectResolver
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

COMMAND = "subjects suggest"


class SuggestionRow(Value):
    ref: str
    subject: str
    score: float
    reason: str
    question: Question = Field(exclude=True)
    key: str = Field(exclude=True)  # under which decisions.toml holds a verdict on it

    @property
    def is_post(self) -> bool:
        return self.ref.isdecimal()


class SuggestReport(Report):
    command: str = COMMAND
    suggestions: list[SuggestionRow]
    skipped: list[Skipped] = Field(exclude=True)
    notes: list[str] = Field(exclude=True)


class SuggestPlanReport(PlanReport):
    suggestions: list[SuggestionRow]


@dataclass
class SubjectAdvice:
    """Suggestions for the questions of a bench, of files or of both."""

    bench: Bench | None
    packs: Packs
    config: Config
    decisions: Decisions
    notes: list[str] = field(default_factory=list)  # from `rows`, for the page

    def rows(
        self, embed: "Embed | None", gaps_of: Request | None, results: Results
    ) -> list[SuggestionRow]:
        """The best first. With `gaps_of`, only those that make a subject playable for it."""
        tree = self._site_tree()
        on_site = set(tree)
        questions = [*map(self.bench.question, self.bench.scanned)] if self.bench else []
        questions += self._records(tree)
        found = [
            _row(one)
            for one in suggest(questions, tree, embed)
            if one.subject in on_site or not one.question.ref.isdecimal()
        ]
        rows = [row for row in found if self.decisions.verdict(row.key) != "skip"]
        results.findings += self.packs.findings
        results.measure("suggest.questions", len(questions))
        results.measure("suggest.unfiled", sum(not one.subjects for one in questions))
        results.measure("suggest.skipped", len(found) - len(rows))
        if gaps_of and self.bench:
            offered, rows = rows, self._filling_gaps(rows, self.bench, gaps_of)
            if offered and not rows:
                self.notes.append(
                    "No suggestion would make a subject playable. "
                    f"Leave out --fill-gaps to see the {counted(len(offered), 'other')}"
                )
        results.measure("suggest.suggestions", len(rows))
        return rows

    def _site_tree(self) -> dict[str, Branch]:
        if not (bench := self.bench):
            return {}
        return {s.slug: Branch(s.name, bench.slug_by_id.get(s.parent)) for s in bench.subjects}

    def _records(self, tree: dict[str, Branch]) -> Iterator[Question]:
        """With their subjects as the site knows them. One that it lacks is added to the tree."""
        bench, aliases = self.bench, self.config.subjects.aliases
        former = SiteHistory(bench).former_slugs if bench else None
        resolver = SubjectResolver(bench.subjects if bench else (), aliases, None, former)
        spellings: dict[str, str] = {}

        def subject_of(text: str) -> str:
            if isinstance(slug := resolver.resolve(text), str):
                return slug
            subject = spellings.setdefault(text.casefold(), aliases.get(text, text))
            tree.setdefault(subject, Branch(text))
            return subject

        for pack in self.packs.planned:
            for one in pack.entries if pack.copy_of is None else ():
                if isinstance(one, Question):
                    yield replace(one, subjects=tuple(map(subject_of, one.subjects)))

    def _filling_gaps(
        self, rows: list[SuggestionRow], bench: Bench, request: Request
    ) -> list[SuggestionRow]:
        plugin, tree = self.config.plugin, self._site_tree()
        playing = {str(post.id) for post in bench.published if not violations(post, plugin)}
        offered = [row for row in rows if row.ref in playing]
        # Those with a verdict come first, so that judging some never calls for judging others.
        offered.sort(key=lambda row: self.decisions.verdict(row.key) != "file")

        def pools(subjects: Sequence[str]) -> set[str]:
            above = (ancestors(subject, tree) for subject in subjects if plugin.nested_pools)
            return set(subjects).union(*above)

        offers = [
            replace(row.question, subjects=tuple(sorted(gained)))
            for row in offered
            for gained in [pools([row.subject]) - pools(row.question.subjects)]
        ]
        standings = measure_stock(bench, request, plugin, Results())
        shortfalls = {one.slug: one.shortfall for one in standings}
        flat = plugin.model_copy(update={"nested_pools": False})
        filling = fill_gaps(offers, shortfalls, bench.subjects, request, flat)
        needed = {(offered[at].ref, offered[at].subject) for at in filling.chosen}
        return [row for row in rows if (row.ref, row.subject) in needed]


def _row(one: Suggestion) -> SuggestionRow:
    question = one.question
    return SuggestionRow(
        ref=question.ref,
        subject=one.subject,
        score=one.score,
        reason=one.reason,
        question=question,
        key=short_hash("file", text_key(question.stem), answer_key(question), one.subject),
    )


def report_suggestions(
    maker: PlanMaker, advice: SubjectAdvice, rows: list[SuggestionRow], accept_all: bool
) -> SuggestPlanReport:
    bench, posts = maker.bench, {str(post.id): post for post in maker.bench.scanned}
    accepted: dict[str, list[SuggestionRow]] = defaultdict(list)
    held: list[SetAside] = []
    in_files: list[SetAside] = []
    for row in rows:
        if not row.is_post:
            reason = f"fits {row.subject}, but is in a file: give it that subject there"
            in_files.append(SetAside(FileRef(row.ref), "skip", reason))
        elif accept_all or maker.decisions.verdict(row.key) == "file":
            accepted[row.ref].append(row)
        else:
            post = posts[row.ref]
            reason = f"file “{excerpt(post.stem, 70)}” under {row.subject}? {row.reason}"
            fields, verdicts = post_fields(bench, post), ("file", "skip")
            held.append(
                SetAside(PostRef(post.id), "review", reason, fields, None, row.key, verdicts)
            )
    edits: list[Outcome] = []
    for ref, of_post in accepted.items():
        post = posts[ref]
        fields = post_fields(bench, post)
        subjects = tuple(sorted({*fields.subjects, *(row.subject for row in of_post)}))
        reason = f"“{excerpt(post.stem, 70)}”: {'; '.join(row.reason for row in of_post)}"
        edits.append(
            WantedQuestion(PostRef(post.id), reason, replace(fields, subjects=subjects), post.id)
        )
    if held:
        message = f"{counted(len(held), 'suggestion waits', 'suggestions wait')} for a verdict."
        refs = dict.fromkeys(one.ref for one in held)
        maker.results.findings.append(SUGGESTION_HELD.finding(message, refs))
    left_out = [
        FileTally(path=file.path, actions={}, note=file.reason, left_out=file.records)
        for file in advice.packs.left_out
    ]
    notes = advice.notes if rows or advice.notes else ["There is no subject to suggest"]
    report = maker.report(COMMAND, Wanted([*edits, *held, *in_files]), notes=notes)
    return SuggestPlanReport(
        **{**dict(report), "command": COMMAND, "files": left_out}, suggestions=rows
    )
