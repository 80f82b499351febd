"""Version 2 of a site's record, and of its snapshot, table and plan. Never edit the samples."""

import shutil
from pathlib import Path

import pytest

from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.plan.history import SiteHistory
from tests.plan.desk import changes_of
from tests.plan.tables import read_table, save_table
from tests.support.site.plans import read_site, run

SAMPLES = Path(__file__).with_name("v2")
EDIT, MERGE, IMPORT = "79231b1ef7fcf27a", "44508dbf53c43d80", "42c9f161e541ae16"


def snapshot():
    return load_bench(BenchSettings(file=SAMPLES / "site.sqlite"), Config(), details=True)


def test_the_snapshot_holds_the_history_and_the_dates():
    plans = api.log(str(SAMPLES / "site.sqlite")).plans
    assert [(one.id, one.planned, one.partly_rolled_back) for one in plans] == [
        (EDIT, 1, True),
        (MERGE, 6, False),
        (IMPORT, 2, False),
    ]
    bench = snapshot()
    assert [one.post_id for one in SiteHistory(bench).deleted.values()] == [9]
    assert bench.details.dates[1].created == "2025-03-01 09:00:00"


@pytest.mark.parametrize("word", ["0 postponed 10", "0 done 10 unless=7"])
def test_an_event_from_a_later_release_is_refused(word):
    bench = snapshot()
    bench.details.history.append((10**6, f"qwsync_log_{EDIT}_later", f"1\n{word}"))
    with pytest.raises(api.QwsyncError, match="newer qwsync"):
        SiteHistory(bench)


def test_the_plan_still_applies_and_the_table_still_merges(site):
    site.load_dump(SAMPLES / "site-record.sql")
    site.sql(
        "UPDATE wp_options SET option_value = 'https://quiz.example' WHERE option_name = 'home'"
    )
    assert run(
        "apply", shutil.copy(SAMPLES / "plan.json", "."), site, force=True
    ).metrics.items() >= {
        ("apply.created", 1),
        ("apply.updated", 1),
        ("apply.published", 1),
        ("apply.subjects_created", 1),
        ("apply.verified", 3),
    }
    first, *rest = read_table(SAMPLES / "bank.csv")
    table = save_table([first | {"Difficulty": "hard"}, *rest])
    report = api.plan(table, output="next.json", bench=api.Target(wp=site.wp_command))
    assert changes_of(report) == [(1, ["difficulty"])] and report.metrics["plan.skip"] == 4
    assert run("rollback", "plan.json", site).findings == []
    assert read_site(site).published == snapshot().published


def test_the_sites_record_still_undoes_its_plans(site):
    site.load_dump(SAMPLES / "site-record.sql")
    assert read_site(site).posts == snapshot().posts
    site.php("update_post_meta(10, 'qw_explanation', 'Ours.');")
    for plan_id in (EDIT, MERGE, IMPORT):
        assert run("rollback", plan_id, site).findings == []
    bench = read_site(site)
    assert [(post.id, *bench.question(post).subjects) for post in bench.published] == [
        (1, "math"),
        (2, "algebra"),
        (4, "art"),
        (5, "art"),
    ]
    assert site.sql("SELECT COUNT(*) FROM wp_termmeta WHERE meta_key = 'icon'") == [(2,)]
