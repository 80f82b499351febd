"""`diff` and `plan --from`, between real sites and their backups."""

import pytest

from qwsync import api
from qwsync.core.errors import QwsyncError
from tests.support.cli import qwsync
from tests.support.syncing import (
    apply,
    clone_site,
    edit_site,
    on_site,
    question,
    rules_of,
    seed,
    subjects_on,
    url_of,
    work_in,
)


def plan_from(source, site, **options):
    return api.plan(from_=source, bench=url_of(site), output="plan.json", **options)


@pytest.mark.parametrize("replaces_guids", [False, True])
def test_staging_and_production_both_keep_their_work(replaces_guids, site, make_site):
    ids = seed(site, "shared", "quiet", "calm", "still")
    staging = clone_site(site, make_site())
    if replaces_guids:
        staging.sql(
            "UPDATE wp_posts SET guid = REPLACE(guid, %s, %s)", [site.home_url, staging.home_url]
        )
    api.snapshot(output="base.sqlite", bench=url_of(site))
    new, _ = edit_site(staging, question("staged"), {"id": ids["shared"], "stem": "shared anew?"})
    same_id, _ = edit_site(site, question("live"), {"id": ids["shared"], "difficulty": "hard"})
    assert new == same_id
    staging.sql(  # an editor changed only the content
        "UPDATE wp_posts SET post_title = %s WHERE ID = %s",
        [question("shared")["stem"], ids["shared"]],
    )
    for one in (site, staging):  # the worst case: both were made in one second
        one.sql(
            "UPDATE wp_posts SET post_date = '2026-01-01', post_modified = post_date WHERE ID = %s",
            [new],
        )

    result = qwsync("diff", url_of(staging), url_of(site), "--format", "json")
    counts = [
        result.json["metrics"][f"diff.{key}"] for key in ("only_a", "only_b", "changed", "same")
    ]
    assert (result.code, counts) == (1, [1, 1, 1, 3])
    assert result.json["changes"] == [
        {"a": str(ids["shared"]), "b": str(ids["shared"]), "fields": ["stem", "difficulty"]},
        {"a": str(new), "b": None, "fields": []},
        {"a": None, "b": str(new), "fields": []},
    ]
    assert site.reader_password not in result.out + result.err

    # The base shows that they are two, even once one of them has been saved again.
    site.sql("UPDATE wp_posts SET post_modified = '2026-01-02' WHERE ID = %s", [new])
    flags = ["--from", url_of(staging), "--base", "base.sqlite", "--wp", site.wp_command]
    assert qwsync("plan", *flags, "-o", "plan.json").code == 0
    assert qwsync("apply", "plan.json", "--wp", site.wp_command, "--yes").code == 0
    now = on_site(site)
    assert now.keys() == {*ids, "staged", "live"}
    assert (now["shared"].stem, now["shared"].difficulty) == ("shared anew?", "hard")

    # The copy is known by its mark, whatever becomes of its text.
    edit_site(
        staging, {"id": new, "stem": "staged and then rewritten?", "choices": ["x", "y", "z"]}
    )
    found = api.diff(url_of(staging), url_of(site), where="rewritten")
    assert [(one.a, one.fields) for one in found.changes] == [(str(new), ["stem", "choices"])]
    assert not api.diff(url_of(staging), url_of(site), where="quiet").fails()


def test_without_a_base_nothing_is_removed_and_later_edits_are_held(site, make_site):
    ids = seed(site, "staged", "later", "dropped", "undated")
    staging = clone_site(site, make_site())
    edits = [{"id": ids[name], "explanation": "staging"} for name in ("staged", "later")]
    edit_site(staging, *edits, {"id": ids["dropped"], "status": "trash"})
    site.sql("UPDATE wp_posts SET post_modified_gmt = '2099-01-01' WHERE ID = %s", [ids["later"]])
    site.wp("post", "meta", "update", str(ids["undated"]), "qw_explanation", "by a script")
    assert work_in(plan_from(url_of(staging), site)) == {"update": 1, "review": 2}
    apply(plan_from(url_of(staging), site, prefer="source"), site)
    now = {name: fields.explanation for name, fields in on_site(site).items()}
    assert now == {"staged": "staging", "later": "staging", "dropped": "base", "undated": "base"}


def test_a_backup_restores_the_questions_that_are_asked_for(site, tmp_path):
    ids = seed(site, "spoiled", "trashed", "edited")
    ids["lost"], _ = edit_site(
        site, question("lost", subjects=["rare"]), question("other", subjects=["odd"])
    )
    before, backup = on_site(site), site.dump(tmp_path / "monday.sql")
    edit_site(
        site,
        {"id": ids["spoiled"], "stem": "spoiled utterly", "choices": ["a", "b"]},
        {"id": ids["trashed"], "status": "trash"},
        {"id": ids["lost"], "status": "deleted"},
        {"id": ids["edited"], "explanation": "better"},
    )
    site.wp("term", "delete", "qw_subject", "rare", "odd", "--by=slug")
    where = f"id:{ids['spoiled']},{ids['trashed']},{ids['lost']}"
    apply(plan_from(backup, site, where=where, prefer="source"), site)
    now = on_site(site)
    assert {name for name in before if now[name] != before[name]} == {"edited", "other"}
    assert subjects_on(site).keys() == {"art", "rare"}
    assert not work_in(plan_from(backup, site, where=where, prefer="source"))
    assert "no_match" in rules_of(plan_from(backup, site, where="id:9999"))


def test_a_drafted_duplicate_does_not_stand_in_for_a_lost_question(site, tmp_path):
    lost, _ = edit_site(site, question("twin"), question("twin", status="draft"))
    backup = site.dump(tmp_path / "monday.sql")
    edit_site(site, {"id": lost, "status": "deleted"})
    apply(plan_from(backup, site, where=f"id:{lost}", prefer="source"), site)
    assert not api.diff(backup, url_of(site)).changes
    assert not work_in(plan_from(backup, site, prefer="source"))


def test_subjects_are_compared_and_merged_by_their_terms(site, make_site):
    edit_site(site, question("one"), question("two", subjects=["music"]))
    site.wp("term", "create", "qw_subject", "empty")
    staging = clone_site(site, make_site())
    api.snapshot(output="base.sqlite", bench=url_of(site))
    staging.php("""
        $id = fn ($slug) => get_term_by('slug', $slug, 'qw_subject')->term_id;
        wp_update_term($id('art'), 'qw_subject', ['slug' => 'arts', 'name' => 'The Arts']);
        wp_insert_term('Jazz', 'qw_subject', ['parent' => $id('music')]);
        wp_delete_term($id('empty'), 'qw_subject');
    """)
    site.wp("term", "create", "qw_subject", "Sport")  # under the term ID of Jazz
    found = api.diff(url_of(staging), url_of(site), count=1, difficulty="easy")
    assert (found.changes, found.fails(), found.playable_only_a) == ([], True, [])
    assert [(one.a, one.b, one.fields) for one in found.subject_changes] == [
        ("arts", "art", ["slug", "name"]),
        (None, "empty", []),
        ("jazz", None, []),
        (None, "sport", []),
    ]
    assert work_in(plan_from(url_of(staging), site)) == {"create": 1, "review": 1}
    only_there = api.diff(url_of(staging), url_of(site), where="subject:arts,sport")
    assert only_there.metrics["diff.same"] == 1
    apply(plan_from(url_of(staging), site, base="base.sqlite"), site)
    assert subjects_on(site) == subjects_on(staging) | {"sport": ("Sport", None)}

    edit_site(staging, question("three", subjects=["jazz"]))
    found = api.diff(url_of(staging), url_of(site), count=1, difficulty="easy")
    assert "Playable only on A: jazz" in api.render(found, "md")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "Give question files, or --from"),
        ({"paths": ".", "base": "x"}, "need --from"),
        ({"paths": ".", "from_": "."}, "goes with no PATH"),
        ({"from_": ".", "prefer": "files"}, "takes source or site"),
    ],
)
def test_flags_that_do_not_fit_are_refused(arguments, words):
    with pytest.raises(QwsyncError, match=words):
        api.plan(output="plan.json", **arguments)
