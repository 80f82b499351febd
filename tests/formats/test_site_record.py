"""What version 2 keeps on a site, and its snapshot of that site. Never edit the samples."""

from pathlib import Path

import pytest

from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.plan.history import SiteHistory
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
