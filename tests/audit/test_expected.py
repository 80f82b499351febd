"""The shared benches give their known figures."""

import json

import pytest

from tests.support.cli import qwsync
from tests.support.needs import shared_data


def expected(folder):
    return json.loads(shared_data(f"{folder}/expected.json").read_text("utf-8"))


def audit(folder, *args):
    bench = shared_data(f"{folder}/bench.sql.gz")
    return qwsync("audit", *args, "--bench", bench, "--format", "json")


def assert_figures(report, want):
    assert {key: report["metrics"].get(key) for key in want["metrics"]} == want["metrics"]
    assert want["not_evaluated"].keys() <= report["not_evaluated"].keys()
    assert not report["metrics"].keys() & report["not_evaluated"].keys()


def test_reference_bench_and_corpora():
    result = audit("reference", shared_data("reference/corpora"))
    report, want = result.json, expected("reference")
    assert result.code == 1
    assert_figures(report, want)
    assert report["files"] == want["files"]
    duplicates = [f["refs"] for f in report["findings"] if f["rule"] == "duplicate"]
    assert duplicates == [["357", "1915"]]
    chains = [r["files"] for r in report["relations"] if r["kind"] == "subset_chain"]
    assert [path[-8:-5] for path in chains[0][:2]] == ["360", "504"]
    assert "probe_subject:qw-svg-probe-4lhqftjo" in [r["key"] for r in report["recommendations"]]


def test_damaged_bench_names_the_right_posts():
    report, want = audit("damaged").json, expected("damaged")
    assert_figures(report, want)
    for key, ids in want["refs"].items():
        rules = {key.rpartition(".")[2]}
        if key == "dup.groups_total":
            rules = {"duplicate", "same_fingerprint"}
        named = {int(r) for f in report["findings"] if f["rule"] in rules for r in f["refs"]}
        assert named == set(ids), key


@pytest.mark.parametrize("position", range(4))
def test_damaged_bench_under_other_requests(position):
    flags, want = list(expected("damaged")["other_requests"].items())[position]
    metrics = audit("damaged", *flags.split()).json["metrics"]
    assert {key: metrics[key] for key in want} == want
