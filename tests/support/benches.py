"""Small benches built in memory."""

from qwsync.audit.sections import Scope, run_audit
from qwsync.config import Config
from qwsync.core.bench import Bench, IndexRow, Origin, PluginTables, Post, Subject
from qwsync.core.capacity import Request
from qwsync.decisions import Decisions


def post(post_id=1, **changes):
    fields = {
        "status": "publish",
        "stem": f"What is {post_id} + 1?",
        "type": "multiple",
        "choices": (str(post_id + 1), "none", "many"),
        "correct_idx": 0,
        "explanation": "Count on by one.",
        "lang": "en",
        "source": None,
        "difficulties": ("easy",),
        "subject_ids": (1,),
    }
    return Post(id=post_id, **(fields | changes))


def bench(posts, subjects=None):
    """A bench whose index has every published post, as valid."""
    published = [one for one in posts if one.status == "publish"]
    tables = PluginTables(
        [IndexRow(one.id, one.lang, one.difficulty, one.type, True) for one in published],
        [(one.id, term_id) for one in published for term_id in one.subject_ids],
    )
    origin = Origin("dump", "test.sql", "https://quiz.example", "wp_")
    subjects = [Subject(1, "maths", "Maths")] if subjects is None else subjects
    return Bench(origin, list(posts), {}, subjects, tables)


def audit(site, library=None, count=10, screens=False, verdicts=None, **config):
    scope = Scope(screens=screens)
    return run_audit(
        site,
        library,
        Request("en", count),
        Config(**config),
        scope,
        Decisions(verdicts=verdicts or {}),
        "qwsync audit",
    )
