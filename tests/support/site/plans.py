"""Plans built by hand, for tests and benchmarks of writing."""

import hashlib
from dataclasses import replace

from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.capacity import Request
from qwsync.core.fields import Fields, post_digest, post_fields
from qwsync.plan.file import write_plan
from qwsync.plan.model import NewSubject, Plan, State, Step


def read_site(site):
    """By SQL, which is quick, and not the route by which a run reads itself back."""
    url = site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")
    return load_bench(BenchSettings(url=url), Config())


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
    values = fields(number, **changes)
    return Step(
        ref=f"pack.csv:{number}",
        action="create",
        reason="new",
        key=_hash(number),
        source="pack",
        after=State(status=status, digest=values.digest, fields=values),
    )


def update(bench, post, status=None, **changes):
    before = State(
        status=post.status, digest=post_digest(bench, post), fields=post_fields(bench, post)
    )
    values = replace(before.fields, **changes)
    digest = values.digest if changes else before.digest
    return Step(
        ref=str(post.id),
        action="publish" if status == "publish" else "update",
        reason="changed",
        post_id=post.id,
        before=before,
        after=State(status=status or post.status, digest=digest, fields=values),
    )


def save_plan(path, site, steps, new_subjects=None):
    """`new_subjects` gives names by slug."""
    plan = Plan(
        id=_hash(steps),
        kind="import",
        home_url=site.home_url,
        request=Request("en", 10),
        new_subjects=[NewSubject(slug=s, name=name) for s, name in (new_subjects or {}).items()],
        steps=steps,
        forecast={},
    )
    write_plan(plan, path)
    return path


def _hash(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
