"""The life of a duplicate on a real WordPress site."""

import json
from pathlib import Path

from tests.support import needs
from tests.support.cli import qwsync

PACK = """\
question,choice_a,choice_b,choice_c,answer,explanation,lang,difficulty,subject
Which people built Machu Picchu?,Inca,Aztec,Maya,A,It was a royal estate.,en,easy,history
Which city did Vesuvius bury in AD 79?,Milan,Pompeii,Turin,B,Ash covered it.,en,easy,history
"""


def mona_lisa(report):
    (one,) = [one for one in report["recommendations"] if one["refs"] == ["357", "1915"]]
    return one["id"], one["status"]


def import_a_pack(site):
    Path("pack.csv").write_text(PACK)
    wp = ("--wp", site.wp_command)
    qwsync("plan", "pack.csv", *wp, "--publish", "-o", "plan.json")
    applied = qwsync("apply", "plan.json", *wp, "--yes")
    assert applied.code == 0, applied


def test_a_duplicate_is_found_mended_and_comes_back(site, folder):
    site.load_bench(needs.shared_data("reference/bench.sql.gz"))

    def run(command, *arguments):
        return qwsync(command, "--wp", site.wp_command, *arguments, "--format", "json")

    first = run("status", "--dir", folder)
    id_, status = mona_lisa(first.json)
    assert (first.code, status) == (1, "open")
    first_page = folder / first.json["page"]
    observed = first_page.read_text()

    again = run("status", "--dir", folder)
    assert (again.code, again.json["page"]) == (0, None)
    assert run("audit", "--baseline", first_page.with_suffix(".json")).code == 0

    site.php("wp_trash_post(1915);")
    import_a_pack(site)
    mended = run("status", "--dir", folder)
    assert (mended.code, mona_lisa(mended.json)) == (0, (id_, "verified"))
    banner, _, rest = first_page.read_text().split("\n", 2)
    assert (mended.json["page"] in banner, rest) == (True, observed)
    deltas = mended.json["deltas"]
    changes = {one["key"]: (one["then"], one["now"]) for one in deltas["changes"]}
    assert changes["count.qw_question.publish"] == changes["index.rows"] == (679, 680)
    assert changes["count.qw_question.trash"] == (0, 1)
    assert changes["dup.groups_publish_only"] == (1, 0)
    assert changes["suff.subjects_can_satisfy"] == (2, 3)
    assert {"slug": "history", "then": 6, "now": 10} in deltas["capacities"]
    assert [one["refs"] for one in deltas["gone_findings"] if one["severity"] == "error"] == [
        ["357", "1915"]
    ]
    second_page = folder / mended.json["page"]
    assert "| `index.rows` | 679 | 680 | +1 |" in second_page.read_text()
    assert json.loads(second_page.with_suffix(".json").read_text()) == mended.json

    site.php("wp_untrash_post(1915); wp_update_post(['ID' => 1915, 'post_status' => 'publish']);")
    back = run("status", "--dir", folder)
    assert (back.code, mona_lisa(back.json)) == (1, (id_, "open"))
    assert f"{id_} reopened" in (folder / "now.md").read_text()
    assert len(list(folder.glob("2*.md"))) == 3
    gate = run("audit", "--baseline", second_page.with_suffix(".json"))
    assert gate.code == 1
    assert gate.json["deltas"]["new_findings"][0]["refs"] == ["357", "1915"]
