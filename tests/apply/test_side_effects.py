"""What WordPress would do to a post on its own, when it is saved, does not happen."""

from pathlib import Path

from qwsync.core.fields import post_fields
from tests.support.site.plans import create, plan_wanted, read_site, run, save_plan, seed, update

PLAN = Path("plan.json")
ROWS = "SELECT post_status, post_date, post_date_gmt FROM wp_posts ORDER BY ID"
OTHER_META = "SELECT post_id, meta_key, meta_value FROM wp_postmeta WHERE meta_key LIKE '\\_wp%'"


def test_signs_that_wordpress_takes_for_emoji_are_stored_on_utf8mb3(make_site):
    site = make_site(charset="utf8mb3")
    change = create(1, stem="Who owns Lego™ ☺ ‼?", choices=("™", "©"))
    assert run("apply", save_plan(PLAN, site, [change]), site).findings == []
    plan_wanted(PLAN, site, {1: {"status": "trash", "title": "♥ it"}})
    assert run("apply", PLAN, site, force=True).findings == []
    assert run("rollback", PLAN, site).findings == []
    bench = read_site(site)
    assert post_fields(bench, bench.posts[0]) == change.after


def test_dates_schedules_and_templates_come_through_and_back(site):
    seed(site, 6, status="draft")
    dated = "UPDATE wp_posts SET post_status = %s, post_date = %s, post_date_gmt = %s WHERE ID = %s"
    past, future = "2025-03-01 09:00:00", "2099-03-01 09:00:00"
    site.sql("UPDATE wp_posts SET post_date = %s", [past])
    site.sql(dated, ["future", past, past, 2])  # a missed schedule
    site.sql(dated, ["future", future, future, 3])
    site.sql(dated, ["publish", past, past, 4])
    site.php("foreach ([1, 4] as $id) add_post_meta($id, '_wp_page_template', 'gone.php');")
    before, meta = site.sql(ROWS), site.sql(OTHER_META)
    edits = {number: {"explanation": "Ours."} for number in (1, 2)}
    edits |= {3: {"status": "publish"}, 4: {"status": "trash"}}
    edits |= {5: {"status": "publish"}, 6: {"status": "trash"}}

    assert run("apply", plan_wanted(PLAN, site, edits), site, force=True).findings == []
    after = site.sql(ROWS)
    assert after[:2] == before[:2] and after[3][1:] == before[3][1:]
    assert [row[0] for row in after[2:]] == ["publish", "trash", "publish", "trash"]
    assert all(past < str(after[at][2]) < future for at in (2, 4))
    assert run("rollback", PLAN, site).findings == []
    assert (site.sql(ROWS), site.sql(OTHER_META)) == (before, meta)


def test_the_summary_counts_an_update_that_also_publishes(site):
    bench = seed(site, 1, status="draft")
    save_plan(PLAN, site, [update(bench, bench.posts[0], "publish", explanation="New.")])
    shown = []
    run("apply", PLAN, site, force=True, confirm=lambda one: shown.append(str(one)) is None)
    assert "1 question (1 published)" in shown[0]


def test_where_there_is_no_trash_a_trashed_question_can_still_be_brought_back(site):
    site.define("EMPTY_TRASH_DAYS", 0)
    before = seed(site, 1).posts
    run("apply", plan_wanted(PLAN, site, {1: {"status": "trash"}}), site, force=True)
    site.php("wp_scheduled_delete();")
    assert [post.status for post in read_site(site).posts] == ["trash"]
    assert run("rollback", PLAN, site).findings == []
    assert read_site(site).posts == before
