"""One folder in several git clones, and for several sites."""

from qwsync import api
from tests.support.sync_rounds import Rounds
from tests.support.syncing import (
    Checkout,
    apply,
    clone_site,
    edit_site,
    on_site,
    question,
    seed,
    url_of,
    work_in,
)


def test_random_rounds_lose_no_edit(site, tmp_path):
    rounds = Rounds(site, tmp_path, seed_number=0)
    for _ in range(3):
        rounds.play()
    assert all(rounds.counts[kind] for kind in ("edits", "additions", "deletions", "applies"))


def test_clones_merge_in_git_and_one_that_is_behind_reverts_nothing(site, tmp_path):
    ids = seed(site, "first", "second", "early", "late")
    one = Checkout(tmp_path / "one", site)
    one.pull()
    (one.path / ".qwsync" / ".gitattributes").write_text("")  # as a host that ignores it merges
    two = one.clone(tmp_path / "two")
    edit_site(site, {"id": ids["early"], "explanation": "site"}, question("theirs"))
    one.pull()
    one.edit("first", explanation="one")
    one.add("mine")
    apply(one.plan(), site)
    edit_site(site, {"id": ids["late"], "status": "trash"})
    assert not work_in(two.plan())

    # A clone that has the applied edit in its history may edit it again. Any other is in conflict.
    three = one.clone(tmp_path / "three")
    for clone in (two, three):
        clone.edit("first", explanation="again")
    assert (work_in(two.plan()), work_in(three.plan())) == ({"review": 1}, {"update": 1})
    two.git("checkout", ".")

    two.pull()
    two.edit("second", explanation="two")
    one.merge(two)
    assert work_in(one.plan()) == {"update": 1}
    report = one.pull()  # two's pull wrote a second file for the question that one added
    assert (report.findings, report.written, len(report.deleted)) == (
        [],
        ["questions/mine.yaml"],
        1,
    )
    texts = {name: values["explanation"] for name, values in one.questions().items()}
    assert texts == {
        "first": "one",
        "second": "two",
        "early": "site",
        "mine": "base",
        "theirs": "base",
    }


def test_a_branch_that_is_behind_reverts_nothing(site, tmp_path):
    seed(site, "edited", "dropped", "quiet")
    folder = Checkout(tmp_path / "bank", site)
    folder.pull()
    folder.commit()
    folder.git("checkout", "-qb", "work")
    folder.edit("edited", explanation="on the branch")
    folder.file("dropped").unlink()
    folder.add("added")
    apply(folder.plan(), site)
    folder.commit()
    folder.git("checkout", "-q", "main")
    report = folder.plan()
    assert (work_in(report), report.metrics["plan.site_ahead"]) == ({}, 3)

    # Once it is merged, reverting it is a change like any other, in any clone.
    folder.git("merge", "-q", "work")
    other = folder.clone(tmp_path / "other")
    other.git("revert", "--no-edit", "origin/work")
    assert work_in(other.plan()) == {"update": 2, "publish": 1}


def test_a_new_file_stays_its_question_without_a_pull(site, tmp_path):
    seed(site, "old")
    folder = Checkout(tmp_path / "bank", site)
    folder.pull()
    for name in ("moved", "dropped", "undone"):
        folder.add(name, status=None)
    report = folder.plan()
    apply(report, site)
    folder.edit("moved", stem=f"{question('moved')['stem']} Truly?")
    folder.file("moved").rename(folder.path / "questions" / "art" / "elsewhere.yaml")
    folder.file("dropped").unlink()
    changes = {one.before.stem.split()[0]: one.names for one in folder.plan().plan.changes}
    assert changes == {"moved": ["stem"], "dropped": ["status"]}
    api.rollback(report.plan.id, bench=api.Target(wp=site.wp_command), confirm=True)
    assert work_in(folder.plan()) == {"create": 2}


def test_one_folder_serves_two_sites(site, make_site, tmp_path):
    ids = seed(site, "same", "differs", "dropped")
    staging = clone_site(site, make_site())
    edit_site(site, question("live"))
    reworded = "differs in every other word?"
    edit_site(staging, {"id": ids["differs"], "stem": reworded}, question("staged"))
    for one in (site, staging):  # the two new posts share an ID, and now their second too
        one.sql("UPDATE wp_posts SET post_date = '2026-01-01' WHERE ID > %s", [max(ids.values())])
    folder, production = Checkout(tmp_path / "bank", staging), url_of(site)
    folder.pull()
    folder.file("dropped").unlink()
    assert work_in(folder.plan(bench=production)) == {"review": 2, "create": 1}
    report = folder.pull(bench=production)
    assert (len(report.written), len(report.conflicts)) == (1, 2)
    folder.pull(bench=production, prefer="files")
    folder.edit("same", explanation="for both")
    for one in (site, staging):
        apply(folder.plan(bench=url_of(one)), one)
    assert on_site(site) == on_site(staging)
    assert on_site(site).keys() == {"same", "differs", "staged", "live"}
    assert on_site(site)["differs"].stem == reworded
    assert not any(folder.pull(bench=url_of(one)).written for one in (site, staging))
