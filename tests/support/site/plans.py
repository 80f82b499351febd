"""Plans built by hand, for tests and benchmarks of writing."""

import hashlib
from dataclasses import replace
from pathlib import Path

from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.capacity import Request
from qwsync.core.fields import Fields, post_fields
from qwsync.core.question import FileRef, PostRef
from qwsync.plan.changes import CreateQuestion, CreateSubject, EditQuestion, Plan, SubjectFields
from qwsync.plan.file import write_plan
from qwsync.plan.history import SiteHistory
from qwsync.plan.wanted import Wanted, WantedQuestion, WantedSubject, changes_for

EMPTY_TRASH = """
    $trash = $wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_status = 'trash'");
    array_map('wp_delete_post', $trash);
"""


def read_site(site, details=False):
    """By SQL, which is quick, and not the route by which a run reads itself back."""
    url = site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")
    return load_bench(BenchSettings(url=url), Config(), details=details)


def run(command, plan, site, **options):
    target = api.Target(wp=site.wp_command)
    return getattr(api, command)(plan, **{"bench": target, "confirm": True, **options})


def seed(site, count, **changes):
    """Questions numbered from 9001, which qwsync has written. Returns the bench."""
    steps = [create(9001 + number, **changes) for number in range(count)]
    subjects = {slug: slug.title() for slug in changes.get("subjects", ())}
    report = run("apply", save_plan(site.path / "seed.json", site, steps, subjects), site)
    assert not report.findings, report.findings
    return read_site(site)


def fields(number, **changes):
    usual = Fields(
        stem=f"What is {number} times 7?",
        type="multiple",
        choices=(str(number * 7), "none", "many"),
        correct_idx=0,
        explanation="Add it seven times.",
        lang="en",
        difficulty=("easy", "normal", "hard")[number % 3],
        subjects=(),
    )
    return replace(usual, **changes)


def create(number, status="publish", **changes):
    after = fields(number, status=status, source="pack", **changes)
    return CreateQuestion(FileRef(f"pack.csv:{number}"), "new", _hash(number), after, "pack")


def update(bench, post, status=None, **changes):
    before = post_fields(bench, post)
    after = replace(before, status=status or post.status, **changes)
    return EditQuestion(PostRef(post.id), "changed", post.id, before, after)


def save_plan(path, site, changes, new_subjects=None):
    """`new_subjects` gives names by slug."""
    subjects = [CreateSubject("", SubjectFields(*one)) for one in (new_subjects or {}).items()]
    plan = Plan(_hash(changes), "plan", site.home_url, Request("en", 10))
    write_plan(replace(plan, changes=[*subjects, *changes]), path)
    return path


def plan_wanted(path, site, edits=(), subjects=None):
    """As a planner would: `edits` gives new fields by post ID, and `subjects` theirs by slug.

    A subject that is None is deleted.
    """
    bench = read_site(site, details=True)
    posts = {post.id: post_fields(bench, post) for post in bench.posts}
    questions = [
        WantedQuestion(PostRef(post_id), "changed", replace(posts[post_id], **new), post_id)
        for post_id, new in dict(edits).items()
    ]
    tree = {slug: WantedSubject(new, "tidied") for slug, new in (subjects or {}).items()}
    changes = changes_for(bench, Wanted(questions, tree))
    plan_id = _hash([changes, SiteHistory(bench).length])
    term_ids = {subject.slug: subject.id for subject in bench.subjects}
    plan = Plan(plan_id, "edit", site.home_url, Request("en", 10), term_ids=term_ids)
    write_plan(replace(plan, changes=changes), path)
    return path


def write_pack(path, numbers, subject=""):
    """The questions of `fields` as a CSV file."""
    lines = ["question,A,B,C,answer,difficulty,lang,explanation,subject"]
    for one in map(fields, numbers):
        cells = [one.stem, *one.choices, "A", one.difficulty, one.lang, one.explanation, subject]
        lines.append(",".join(cells))
    Path(path).write_text("\n".join(lines))


def set_meta(site, post_id, key, value):
    """As a plugin's own form might, without saving the post."""
    query = "UPDATE wp_postmeta SET meta_value = %s WHERE post_id = %s AND meta_key = %s"
    site.sql(query, [value, post_id, key])


def _hash(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
