"""Select posts and records by a query, for every command that takes one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import Bench, Post
from qwsync.core.collector import collector_paused
from qwsync.core.marks import import_mark
from qwsync.core.query import Query, Word
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results
from qwsync.core.rules import all_rules
from qwsync.core.rules.bench import VALIDATOR_DISAGREEMENT
from qwsync.core.rules.plans import RECORD_HELD, RECORD_REJECTED
from qwsync.core.rules.questions import NO_MATCH
from qwsync.core.search import Matches, search
from qwsync.corpus.model import Assume, Corpus, LeftOut, Library
from qwsync.decisions import load_decisions
from qwsync.screens.material import Material

_SHORTEST_PLAN_ID = 6
_OF_AN_IMPORT = (RECORD_REJECTED.id, RECORD_HELD.id)  # what an audit says of files


class Where:
    """Make it before reading anything, so that a mistyped query is refused at once."""

    def __init__(self, query: str, config: Config, assume: Assume | None = None) -> None:
        self.query, self.config, self.assume = Query(query), config, assume or Assume()
        self.rules = [self._known_rule(word) for word in self.query.values_of("finding")]
        self.file_findings: list[Finding] = []  # from reading the files of `in:`
        self._no_match: list[Finding] = []

    @property
    def findings(self) -> list[Finding]:
        """For the command's report, once the query has been run."""
        return self._no_match + self.file_findings

    @property
    def asks_of_an_import(self) -> bool:
        return any(rule in _OF_AN_IMPORT for rule in self.rules)

    def load_bench(self, source: BenchSettings, details: bool = False) -> Bench:
        """What the query needs of the bench or, with `details`, all that a plan needs."""
        index = details or bool(self.rules)
        asks_plugin = VALIDATOR_DISAGREEMENT.id in self.rules
        request = self.config.request(None, None, "prog", "mixed") if asks_plugin else None
        details = details or self.query.uses("plan") or self.asks_of_an_import
        return load_bench(source, self.config, request, details=details, index=index)

    def posts(self, bench: Bench) -> list[Post]:
        return self.matches(bench, Library()).posts

    @collector_paused()
    def matches(self, bench: Bench | None, library: Library) -> Matches:
        records = [question for corpus in library.corpora for question in corpus.questions]
        found = search(self.query, bench, records, _Names(self, bench, library, records).look_up)
        if not found.posts and not found.records:
            trash = (
                f" The trash holds {found.in_trash:,}: add status:trash." if found.in_trash else ""
            )
            self._no_match = [NO_MATCH.finding(f"No question matches the query.{trash}")]
        return found

    def material(self, bench: Bench | None, library: Library | None) -> Material:
        """For a screen. It gets published questions and drafts, unless `status:` says otherwise."""
        found = self.matches(bench, library or Library())
        asks = self.query.uses("status")
        posts = (post for post in found.posts if asks or post.status in ("publish", "draft"))
        kept = set(map(id, found.records))

        def narrowed(corpus: Corpus) -> Corpus:
            """The other records keep their places, which mark where each match ends."""
            entries = [
                entry if id(entry) in kept else LeftOut(entry.ref, "unsupported", "no match")
                for entry in corpus.entries
            ]
            return replace(corpus, entries=entries)

        files = library and Library([*map(narrowed, library.corpora)])
        on_bench = list(map(bench.question, posts)) if bench else None
        return Material(files, on_bench, is_narrowed=True)

    def _known_rule(self, word: Word) -> str:
        from qwsync.audit.named import QUESTION_RULES

        rule = word.text.lower()
        if rule in (*QUESTION_RULES, *_OF_AN_IMPORT):
            return rule
        if rule in all_rules():
            problem = f"Neither the audit nor an offline screen names questions under {rule}."
            raise self.query.error(word, problem)
        raise self.query.unknown(word, "rule", QUESTION_RULES)


@dataclass
class _Names:
    """The terms that look beyond a question's own fields. Each loads only what it needs."""

    where: Where
    bench: Bench | None
    library: Library
    records: list[Question]

    def look_up(self, name: str, word: Word) -> Collection[str]:
        return {"finding": self._named_by, "plan": self._created_by, "in": self._in}[name](word)

    def _named_by(self, word: Word) -> set[str]:
        rule = word.text.lower()
        if why_not := self._found.not_evaluated.get(rule):
            raise self.where.query.error(word, f"{rule} was not evaluated ({why_not}).")
        return {ref for one in self._found.findings if one.rule == rule for ref in one.refs}

    @cached_property
    def _found(self) -> Results:
        from qwsync.audit.named import Examined, findings_under

        config = self.where.config
        decisions = load_decisions(config.folder)
        examined = Examined(self.bench, self.library, config, decisions)
        results = findings_under(self.where.rules, examined)
        if self.bench is None or not self.records:
            results.skip(_OF_AN_IMPORT, NotEvaluated("needs both files and a bench"))
        elif self.where.asks_of_an_import:
            from qwsync.plan.imports import find_left_out

            results.findings += find_left_out(
                self.library, self.bench, config, decisions, near=True
            )
        return results

    def _created_by(self, word: Word) -> set[str]:
        """A post that a rollback trashed and a later plan brought back belongs to both."""
        from qwsync.plan.history import SiteHistory

        start = word.text.lower()
        if len(start) < _SHORTEST_PLAN_ID or start.strip("0123456789abcdef"):
            problem = (
                f"Give a plan's id, or its first {_SHORTEST_PLAN_ID} characters. "
                "qwsync log lists them."
            )
            raise self.where.query.error(word, problem)
        if self.bench is None:
            raise self.where.query.error(word, "Only a bench tells what a plan created. Give one.")
        marks = ((post.id, import_mark(post.guid)) for post in self.bench.posts)
        created = [(mark.plan_id, post_id) for post_id, mark in marks if mark]
        created += SiteHistory(self.bench).creations()
        return {str(post_id) for plan_id, post_id in created if plan_id.startswith(start)}

    def _in(self, word: Word) -> set[str]:
        from qwsync.corpus.library import read_paths
        from qwsync.match.duplicates import duplicate_groups

        where, bench = self.where, self.bench
        path = Path(word.text).expanduser()
        if not path.exists():
            raise where.query.error(word, f"There is no file {path}. Put quotes around spaces.")
        pack = read_paths([path], where.config.corpora, where.assume)
        theirs = [question for corpus in pack.originals for question in corpus.questions]
        if not theirs:
            reasons = " ".join(f"{file.path}: {file.reason}." for file in pack.skipped[:3])
            raise where.query.error(word, f"{path} gives no questions. {reasons}")
        # A record that can't be read may be why a question is not matched, but is no fault here.
        lowered = (one.model_copy(update={"severity": "warning"}) for one in pack.findings)
        where.file_findings += lowered
        ours = [*(map(bench.question, bench.posts) if bench else ()), *self.records]
        in_pack = set(map(id, theirs))
        # The pack comes first, so that each question joins a record's group if it can.
        groups = (one for one in duplicate_groups([*theirs, *ours]) if id(one[0]) in in_pack)
        return {one.ref for group in groups for one in group if id(one) not in in_pack}
