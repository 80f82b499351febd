"""Plan real files against a bench in memory, and carry plans out on it."""

import hashlib
import json
from dataclasses import replace

from qwsync.api._where import Where
from qwsync.config import Config
from qwsync.core.bench import Details, Subject
from qwsync.core.capacity import Request
from qwsync.core.marks import ImportMark, WrittenMark, import_mark
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume
from qwsync.decisions import Decisions, Verdict
from qwsync.export.questions import write_bench
from qwsync.plan.changes import CreateQuestion, EditQuestion
from qwsync.plan.edits import BulkEdit, report_edit
from qwsync.plan.forecast import simulate
from qwsync.plan.history import SiteHistory
from qwsync.plan.imports import ImportOptions
from qwsync.plan.packs import packs_of
from qwsync.plan.report import PlanMaker, report_import, report_repairs
from qwsync.plan.tidying import Tidying
from tests.plan.tables import read_table
from tests.support import benches

SUBJECTS = [
    Subject(1, "maths", "Maths"),
    Subject(2, "games-chess", "Chess"),
    Subject(3, "history", "History"),
]


def record(number, **changes):
    """A valid record, unrelated to that of any other number."""
    word = hashlib.sha256(str(number).encode()).hexdigest()[:12].translate(_LETTERS)
    fields = {
        "stem": f"Who founded {word}?",
        "choices": [f"Ann {word[::-1]}", f"Bo {word[:4]}", f"Cy {word[4:8]}"],
        "correct_idx": 0,
        "explanation": "The charter says so.",
        "lang": "en",
        "difficulty": "easy",
        "subjects": [],
    }
    return fields | changes


_LETTERS = str.maketrans("0123456789", "ghiklmnopr")


def write_pack(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(one) + "\n" for one in records))
    return path


def actions(report):
    return [row.action for row in report.actions]


def changes_of(report):
    return [(one.post_id, one.names) for one in report.plan.changes]


class Desk:
    def __init__(self, folder):
        self.folder = folder
        self.config = Config()
        self.verdicts = {}
        self.details = Details()
        self.stock([])

    def stock(self, posts, subjects=SUBJECTS):
        self.bench = benches.bench(posts, list(subjects))
        self.bench.charsets = dict.fromkeys(("posts", "postmeta", "terms"), "utf8mb4")
        self.bench.details = self.details

    def pack(self, records, name="pack.jsonl"):
        return write_pack(self.folder / name, records)

    def plan(self, *paths, count=10, difficulty="prog", **switches):
        request = Request("en", count, difficulty)
        options = ImportOptions(request, **switches)
        return report_import(self._maker(request), self._packs(paths), options)

    def fix(self, *paths, **switches):
        return report_repairs(self._maker(Request("en", 10)), self._packs(paths), **switches)

    def bulk_edit(self, query, add_subjects=(), remove_subjects=(), replacement=None, **values):
        change = BulkEdit(values, add_subjects, remove_subjects, replacement)
        posts = Where(query, self.config).posts(self.bench)
        return report_edit(self._maker(Request("en", 10)), query, posts, change)

    def tidy(self):
        return Tidying(self._maker(Request("en", 10)))

    def want(self, wanted):
        return self._maker(Request("en", 10)).report("test", wanted)

    def _packs(self, paths):
        return packs_of(read_paths(paths, self.config.corpora, Assume()))

    def _maker(self, request):
        decisions = Decisions(verdicts=self.verdicts)
        return PlanMaker(self.bench, self.config, decisions, request, self.folder / "plan.json")

    def decide(self, step, verdict):
        assert verdict in step.verdicts
        self.verdicts[step.verdict_key] = Verdict(verdict=verdict)

    def apply(self, report):
        """Leave the marks and the history that `apply` leaves."""
        plan, before = report.plan, self.bench
        options, log = SiteHistory(before).options_for(plan), ["1"]
        self.bench = simulate(before, plan.changes, self.config.plugin)
        posts = {post.id: post for post in self.bench.posts}
        fresh = iter(sorted(posts.keys() - {post.id for post in before.posts}))
        marks = ((import_mark(post.guid), post) for post in before.posts if post.rolled_back)
        revived = {mark.key: post.id for mark, post in marks if mark}
        for at, change in enumerate(plan.changes):
            if isinstance(change, CreateQuestion):
                post = posts[revived.get(change.key) or next(fresh)]
                post.guid = ImportMark(change.key, plan.id).guid
                post.written = WrittenMark(change.after.digest, post.status == "publish")
                log.append(f"{at} done {post.id} {change.key}")
            elif isinstance(change, EditQuestion):
                log.append(f"{at} done {change.post_id}")
        history = self.details.history
        options[f"qwsync_log_{plan.id}_{len(history)}"] = "\n".join(log)
        history += [(at, *option) for at, option in enumerate(options.items(), len(history))]
        return report

    def edit(self, post_id, **changes):
        posts = [replace(one, **changes) if one.id == post_id else one for one in self.bench.posts]
        self.stock(posts, self.bench.subjects)

    def exported(self):
        """The lines of an export to JSON Lines."""
        path = self.folder / "exported.jsonl"
        write_bench(self.bench, "jsonl", path, self.config.plugin)
        return list(map(json.loads, path.read_text().splitlines()))

    def table(self):
        """The same as cells, by heading."""
        path = self.folder / "exported.csv"
        write_bench(self.bench, "csv", path, self.config.plugin)
        return read_table(path)
