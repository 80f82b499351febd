"""Plans carried out by `apply` on the real test site."""

import json
import os

import pytest

from qwsync import api
from qwsync.core.fields import question_of
from qwsync.match.duplicates import duplicate_groups
from qwsync.plan.subjects import make_slug
from tests.plan.desk import actions, record, write_pack
from tests.plan.operating import Operator
from tests.support.needs import shared_data
from tests.support.site.plans import read_site


def drift(metrics):
    return {key: value for key, value in metrics.items() if key.startswith("drift.") and value}


@pytest.fixture
def operator(site, tmp_path):
    return Operator(site, tmp_path)


OPTIONS = {"assume_lang": "en", "create_subjects": True, "publish": True}


def test_the_reference_corpora_are_all_accounted_for(tmp_path):
    corpora, dump = shared_data("reference/corpora"), shared_data("reference/bench.sql.gz")
    report = api.plan(corpora, output=tmp_path / "plan.json", bench=dump, **OPTIONS)
    tallies = {file.path: file for file in report.files}
    for file in json.loads(shared_data("reference/expected.json").read_text())["files"]:
        tally = tallies[file["path"]]
        assert (tally.left_out or sum(tally.actions.values()) + tally.empty) == file["records"]
        if file["identical_to"]:
            assert tally.actions["skip"] == file["non_empty"]
    assert len({row.ref for row in report.actions}) == len(report.actions)
    assert report.renamed["chess"] == "games-chess"
    created = [question_of(step.ref, step.after) for step in report.steps("create")]
    assert len(created) > 5000 and duplicate_groups(created) == []


def test_reference_files_are_imported_as_forecast_and_rolled_back(site, operator):
    """The whole folder takes minutes, so it is imported only with QWSYNC_TEST_WHOLE=1."""
    site.load_bench(shared_data("reference/bench.sql.gz"))
    corpora = shared_data("reference/corpora")
    paths = [corpora / "02 DOCS", *sorted(corpora.glob("*/*_240.xlsx")), *corpora.glob("*/Qs.json")]
    if os.environ.get("QWSYNC_TEST_WHOLE"):
        paths = [corpora]
    first, checksums = operator.audit(), site.checksums()

    report = operator.plan(paths, **OPTIONS)
    assert site.checksums() == checksums
    created = report.metrics["plan.create"]
    after = operator.apply(report)
    assert drift(after) == {}
    assert after["count.qw_question.publish"] == 679 + created > 800
    assert operator.plan(paths, "second.json", **OPTIONS).plan.question_changes == []
    assert operator.roll_back(report) == first | {"count.qw_question.trash": created}


def test_new_subjects_get_their_terms_and_rollback_removes_them(operator, tmp_path):
    names = ["Deep Sea & Reefs", "C++", "C#", "Épée", "数学", "हिन्दी", "1984", "Bob's 50% [quiz]"]
    pack = write_pack(
        tmp_path / "p.jsonl", [record(n, subjects=[n_]) for n, n_ in enumerate(names)]
    )
    first = operator.audit()
    refused = operator.plan(pack)
    assert set(actions(refused)) == {"reject"}
    assert all(name in row.reason for name, row in zip(names, refused.actions, strict=True))

    report = operator.plan(pack, create_subjects=True, publish=True)
    assert operator.apply(report)["subject.terms"] == len(names)
    assert set(actions(operator.plan(pack, "second.json"))) == {"skip"}
    assert operator.roll_back(report) == first | {"count.qw_question.trash": len(names)}

    revived = operator.apply(operator.plan(pack, "third.json", create_subjects=True))
    assert "count.qw_question.trash" not in revived


def test_wordpress_keeps_the_slugs_that_a_plan_gives(site):
    names = [
        "Ærø ßtraße",
        "İstanbul",
        "ǅ ẞ ŉ",
        "a_b/c.d",
        "Ελλάδα",
        "Й́ ❤️ ª º ²",
        "ｆｕｌｌ",
        "ж" * 99,
    ]
    names += [chr(code) + "x" for code in (*range(0xA0, 0x250), *range(0x1E00, 0x1F00))]
    slugs = list(map(make_slug, names))
    printed = site.php(
        f"echo json_encode(array_map('sanitize_title', json_decode('{json.dumps(slugs)}')));"
    )
    assert json.loads(printed) == slugs


def test_gaps_are_filled_on_the_reference_bench(site, operator):
    site.load_bench(shared_data("reference/bench.sql.gz"))
    pack = shared_data("reference/corpora/04 QUESTIONS/Qwizz_Gold_Question_Corpus_360.xlsx")
    options = {"assume_lang": "en", "fill_gaps": True, "publish": True}
    report = operator.plan(pack, **options)
    after = operator.apply(report)
    assert after["suff.subjects_can_satisfy"] == 2 + len(report.gained) > 6
    before = {one.slug: one for one in report.forecast.before.standings.values()}
    assert report.metrics["plan.create"] == sum(before[s].shortfall.total for s in report.gained)
    assert operator.plan(pack, "second.json", **options).plan.question_changes == []


def test_drafts_are_published_and_updated_later(operator, tmp_path):
    records = [record(n, id=str(n)) for n in range(4)]
    pack = write_pack(tmp_path / "p.jsonl", records)
    operator.apply(operator.plan(pack))
    records[0] |= {"explanation": "Better.", "difficulty": "hard"}
    report = operator.plan(write_pack(pack, records), "second.json", publish=True)
    assert actions(report) == ["update", "publish", "publish", "publish"]
    assert operator.apply(report, force=True)["index.difficulty.hard"] == 1
    records[0]["explanation"] = "Better still."
    report = operator.plan(write_pack(pack, records), "third.json")
    assert actions(report) == ["update", "skip", "skip", "skip"]


@pytest.mark.parametrize("at_once", [True, False])
def test_a_question_that_an_editor_withdrew_is_not_published_again(
    site, operator, tmp_path, at_once
):
    pack = write_pack(tmp_path / "p.jsonl", [record(1, id="1")])
    if not at_once:
        operator.apply(operator.plan(pack, "drafts.json"))
    operator.apply(operator.plan(pack, publish=True))
    (post,) = read_site(site).posts
    site.wp("post", "update", post.id, "--post_status=draft")
    (step,) = operator.plan(pack, "again.json", publish=True).actions
    assert step.action == "skip" and "moved back to draft" in step.reason

    write_pack(pack, [record(1, id="1", explanation="Better.")])
    mended = operator.plan(pack, "mended.json", publish=True)
    assert actions(mended) == ["update"]
    assert operator.apply(mended, force=True)["count.qw_question.draft"] == 1
    assert actions(operator.plan(pack, "last.json", publish=True)) == ["skip"]


def test_a_draft_whose_publishing_was_rolled_back_can_be_published_again(operator, tmp_path):
    pack = write_pack(tmp_path / "p.jsonl", [record(1, id="1")])
    operator.apply(operator.plan(pack))
    publishing = operator.plan(pack, "publish.json", publish=True)
    operator.apply(publishing)
    operator.roll_back(publishing)
    assert actions(operator.plan(pack, "again.json", publish=True)) == ["publish"]


def test_planning_a_pack_again_does_not_undo_an_edit_made_in_a_table(site, operator, tmp_path):
    pack = write_pack(tmp_path / "p.jsonl", [record(1, id="1")])
    operator.apply(operator.plan(pack))
    (post,) = read_site(site).posts
    stamp = {
        "qwsync_post": post.id,
        "qwsync_site": site.home_url,
        "qwsync_digest": post.written.digest,
    }
    table = write_pack(tmp_path / "bank.jsonl", [record(1, explanation="Better.") | stamp])
    operator.apply(operator.plan(table, "edit.json"), force=True)
    assert actions(operator.plan(pack, "again.json")) == ["skip"]


def test_on_utf8mb3_tables_what_cannot_be_stored_is_rejected(make_site, tmp_path):
    operator = Operator(make_site(charset="utf8mb3"), tmp_path)
    records = [
        record(1, stem="What is 😀?"),
        record(2, choices=["𠮷", "吉"]),
        record(3, explanation="🎲"),
        record(4, subjects=["Dice 🎲"]),
        record(5, stem="Was heißt 数学™?"),
    ]
    report = operator.plan(write_pack(tmp_path / "p.jsonl", records), create_subjects=True)
    assert actions(report) == ["reject"] * 4 + ["create"]
    assert "U+1F600" in report.actions[0].reason
    assert operator.apply(report)["count.qw_question.draft"] == 1


def test_fix_repairs_the_index_of_the_damaged_bench(site, operator):
    site.load_bench(shared_data("damaged/bench.sql.gz"))
    refs = json.loads(shared_data("damaged/expected.json").read_text())["refs"]
    report = api.fix(output=operator.folder / "fix.json", bench=operator.bench)
    listed = {int(row.ref) for row in report.actions}
    assert listed >= {ref for key, ids in refs.items() if key[:3] != "dup" for ref in ids}

    assert drift(operator.apply(report)) == {"drift.indexed_not_published": 2}
    again = api.fix(output=operator.folder / "again.json", bench=operator.bench)
    assert again.plan.question_changes == []
    assert {row.ref for row in again.actions if "is gone" in row.reason} == {"260", "476"}
