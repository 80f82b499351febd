"""Apply, apply again, roll back, and apply once more."""

import json
from pathlib import Path

from qwsync import api
from qwsync.apply import writer
from tests.support.cli import qwsync
from tests.support.site import kills
from tests.support.site.plans import create, read_site, run, save_plan, seed, update

PLAN = Path("plan.json")
COUNTS = "SELECT slug, count FROM wp_terms JOIN wp_term_taxonomy USING (term_id)"


def figures(metrics):
    return {key.partition(".")[2]: value for key, value in metrics.items() if value}


def test_the_whole_course_over_ssh(site, sshd):
    site.add_question("Is it a draft?", ["Yes", "No"], status="draft")
    bench = seed(site, 4, subjects=("old",))
    steps = [
        create(1, subjects=("%e4%b8%ad", "c-2", "old")),
        create(2, "draft"),
        update(bench, bench.posts[0], "publish"),
        update(bench, bench.posts[1], stem="Changed?", difficulty="hard", subjects=("c-2",)),
    ]
    save_plan(PLAN, site, steps, {"c-2": "C# & <more>", "%e4%b8%ad": "中"})
    before = kills.contents(bench)
    route = ["--ssh", sshd.destination, "--wp", site.wp_command]

    applied = qwsync("apply", PLAN, *route, "--format", "json", stdin="yes\n", env=sshd.env)
    assert applied.code == 0
    assert site.home_url in applied.err and "2 questions (1 published at once)" in applied.err
    tally = {"created": 2, "published": 1, "updated": 1, "subjects_created": 2}
    assert figures(applied.json["metrics"]) == {"planned": 4, "verified": 4, **tally}
    after = kills.assert_holds(site, kills.after_steps(before, steps))
    names = {subject.slug: subject.name for subject in after.subjects}
    assert names == {"old": "Old", "c-2": "C# & <more>", "%e4%b8%ad": "中"}
    assert dict(site.sql(COUNTS))["c-2"] == 2
    assert (after.posts[-1].source, after.posts[-1].written.digest) == (
        "pack",
        steps[1].after.digest,
    )

    checksums = site.checksums()
    again = run("apply", PLAN, site)
    assert figures(again.metrics) == {"planned": 4, "verified": 4, "already_done": 4}
    assert site.checksums() | {"wp_options": 0} == checksums | {"wp_options": 0}
    assert "| Already done | 4 |" in api.render(again, "md")

    Path("plan.json.journal").unlink()
    undone = qwsync("rollback", PLAN, *route, "--yes", env=sshd.env)
    assert undone.code == 0 and "is rolled back on" in undone.out
    restored = kills.assert_holds(site, before)
    assert restored.posts[:5] == bench.posts and restored.subjects == bench.subjects
    assert dict(site.sql(COUNTS))["old"] == 4

    assert not run("apply", PLAN, site).findings
    assert [post.id for post in read_site(site).posts] == [post.id for post in after.posts]
    runs = json.loads(Path("plan.json.journal").read_text())["runs"]
    assert [one["command"] for one in runs] == ["rollback", "apply"]


def test_another_plan_revives_a_rolled_back_post_and_then_owns_it(site):
    site.add_mu_plugin("shared-cache", "wp_using_ext_object_cache(true);")
    first = save_plan(Path("first.json"), site, [create(1)])
    steps = [create(1, "draft", stem="Reworded?", difficulty="hard")]
    second = save_plan(Path("second.json"), site, steps)
    for command, plan in (("apply", first), ("rollback", first), ("apply", second)):
        assert not run(command, plan, site).findings
    assert run("rollback", first, site).metrics["rollback.trashed"] == 0
    (post,) = kills.assert_holds(site, kills.after_steps({}, steps)).posts
    assert (post.id, post.rolled_back) == (1, None)


def test_a_large_plan_takes_several_calls_and_tells_its_progress(site, monkeypatch):
    monkeypatch.setattr(writer, "CALL_BYTES", 1300)
    steps, heard = [create(number) for number in range(4)], []
    report = run("apply", save_plan(PLAN, site, steps), site, progress=lambda *n: heard.append(n))
    assert (report.findings, heard) == ([], [(2, 4), (4, 4)])


def test_a_site_with_no_trash_says_so_before_it_deletes(site):
    site.define("EMPTY_TRASH_DAYS", 0)
    run("apply", save_plan(PLAN, site, [create(1)]), site)

    def confirm(preview):
        return "DELETE FOR GOOD" in str(preview) and len(read_site(site).posts) == 1

    report = run("rollback", PLAN, site, confirm=confirm)
    assert (report.findings, report.metrics["rollback.deleted"]) == ([], 1)
    assert read_site(site).posts == []


def test_the_key_is_stored_from_the_plugins_base(site):
    Path("qwsync.toml").write_text("[plugin]\ncorrect_idx_base = 1\n")
    assert not run("apply", save_plan(PLAN, site, [create(1, correct_idx=1)]), site).findings
    assert site.sql("SELECT meta_value FROM wp_postmeta WHERE meta_key = 'qw_correct_idx'") == [
        ("2",)
    ]
