"""Plan real files against a bench in memory, and carry plans out on it."""

import hashlib
import json
from dataclasses import asdict, replace

from qwsync.apply.tasks import mark_after
from qwsync.config import Config
from qwsync.core.bench import Subject
from qwsync.core.capacity import Request
from qwsync.core.fields import post_digest, post_fields
from qwsync.core.marks import ImportMark
from qwsync.corpus.model import Assume
from qwsync.decisions import Decisions, Verdict
from qwsync.plan.imports import Options
from qwsync.plan.intake import take_in
from qwsync.plan.run import run_fix, run_plan
from qwsync.plan.simulate import simulate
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


class Desk:
    def __init__(self, folder):
        self.folder = folder
        self.config = Config()
        self.verdicts = {}
        self.stock([])

    def stock(self, posts, subjects=SUBJECTS):
        self.bench = benches.bench(posts, list(subjects))
        self.bench.charsets = dict.fromkeys(("posts", "postmeta", "terms"), "utf8mb4")

    def pack(self, records, name="pack.jsonl"):
        return write_pack(self.folder / name, records)

    def plan(self, *paths, count=10, difficulty="prog", **switches):
        intake = take_in(paths, self.config.corpora, Assume())
        options = Options(Request("en", count, difficulty), **switches)
        return run_plan(intake, self.bench, options, self.config, self._decisions, self.folder)

    def fix(self, *paths):
        intake = take_in(paths, self.config.corpora, Assume())
        return run_fix(intake, self.bench, self.config, self._decisions, self.folder)

    def decide(self, step, verdict):
        assert verdict in step.verdicts
        self.verdicts[step.verdict_key] = Verdict(verdict=verdict)

    @property
    def _decisions(self):
        return Decisions(verdicts=self.verdicts)

    def apply(self, report):
        """Leave the marks that `apply` leaves."""
        plan, earlier = report.plan, {post.id: post for post in self.bench.posts}
        self.bench = simulate(self.bench, plan.writes, plan.new_subjects, self.config.plugin)
        by_digest = {step.after.digest: step for step in plan.writes}
        for post in self.bench.posts:
            if post is earlier.get(post.id):
                continue
            step = by_digest[post_digest(self.bench, post)]
            if step.action == "create":
                post.guid, post.source = ImportMark(step.key, plan.id).guid, step.source
            else:
                old = earlier[post.id]
                post.guid, post.source, post.written = old.guid, old.source, old.written
            post.written = mark_after(step, post.written)
        return report

    def edit(self, post_id, **changes):
        posts = [replace(one, **changes) if one.id == post_id else one for one in self.bench.posts]
        self.stock(posts, self.bench.subjects)

    def exported(self):
        """The rows of an exported table."""
        return [
            asdict(post_fields(self.bench, post))
            | {
                "qwsync_post": post.id,
                "qwsync_site": self.bench.origin.home_url,
                "qwsync_digest": post_digest(self.bench, post),
            }
            for post in self.bench.posts
        ]
