"""`audit PATH` reports what `plan` would reject or hold."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from qwsync import api
from tests.support.needs import PROJECT, shared_data

HEADER = "question,choice_a,choice_b,choice_c,answer,subject,lang,difficulty"
SOUND = "Which people built Machu Picchu?,Inca,Aztec,Maya,A,history,en,easy"
FAULTY = {
    "a repeated choice": "Which city did Vesuvius bury?,Pompeii,Milan,milan,A,history,en,easy",
    "an unknown subject": "Which yarn is thickest?,Chunky,Lace,Sock,A,knitting-yarn,en,easy",
    "an invalid difficulty": "Who led the Huns in 450?,Attila,Odoacer,Alaric,A,history,en,brutal",
    "a contradicting key": "Who painted the Mona Lisa?,Titian,Leonardo da Vinci,Dali,A,art,en,easy",
    "markup": "Who won at Zama?<script>x()</script>,Scipio,Hannibal,Cato,A,history,en,easy",
    "a blank language": "Who founded Carthage?,Dido,Aeneas,Hanno,A,history,,easy",
}
NEAR = "The Mona Lisa was painted by whom?,Leonardo da Vinci,Titian,Dali,A,art,en,easy"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.sqlite"
    api.snapshot(shared_data("reference/bench.sql.gz"), path)
    return path


def write_pack(*rows, columns=8):
    Path("packs").mkdir(exist_ok=True)
    lines = (",".join(row.split(",")[:columns]) + "\n" for row in (HEADER, SOUND, *rows))
    Path("packs/pack.csv").write_text("".join(lines))


def left_out(report):
    return {
        ref: (one.rule, one.severity)
        for one in report.findings
        for ref in one.refs
        if ref.startswith("pack.csv")
    }


def test_an_unreadable_record_counts_among_those_that_cant_be_imported(site):
    write_pack(FAULTY["a repeated choice"], "Who led the Huns?,Attila,Cato,Alaric,,history,en,easy")
    summary = api.audit("packs", bench=site, near=False).summary
    assert "2 records that can't be imported" in summary and "other error" not in summary


def test_the_audit_names_the_records_that_a_plan_leaves_out(site):
    write_pack(*FAULTY.values(), NEAR)
    report, plan = api.audit("packs", bench=site), api.plan("packs", bench=site, output="p.json")
    rules = {"reject": "record_rejected", "review": "record_held"}
    assert left_out(report) == {
        one.ref: (rules[one.action], "error") for one in plan.actions if one.action in rules
    }
    assert (report.metrics["local.rejected"], report.metrics["local.held"]) == (4, 3)
    assert "7 records that can't be imported" in report.summary
    for form in ("text", "md", "html"):
        assert "knitting-yarn" in api.render(report, form)
    assert "pack.csv:9" not in left_out(api.audit("packs", bench=site, near=False))


def test_fields_that_a_file_leaves_out_are_one_warning_and_hide_no_fault(site):
    write_pack(FAULTY["a repeated choice"], FAULTY["a contradicting key"], columns=6)
    faults = {"pack.csv:3": ("record_rejected", "error"), "pack.csv:4": ("record_held", "error")}
    report = api.audit("packs", bench=site, near=False)
    assert left_out(report) == faults | {"pack.csv": ("file_lacks_field", "warning")}
    assert sum(one.rule == "file_lacks_field" for one in report.findings) == 1
    assumed = {"assume_lang": "en", "assume_difficulty": "easy"}
    assert left_out(api.audit("packs", bench=site, near=False, **assumed)) == faults


def test_a_verdict_clears_a_held_record(site):
    write_pack(FAULTY["a contradicting key"])
    (pair,) = [one for one in api.dupes("packs", bench=site).pairs if one.b == "pack.csv:3"]
    Path("decisions.toml").write_text(f'[verdicts.{pair.key}]\nverdict = "keep both"\n')
    assert left_out(api.audit("packs", bench=site, near=False)) == {}


def test_the_runbooks_gate_as_written(site):
    runbook = (PROJECT / "runbooks/ci-gate.md").read_text("utf-8")
    record, gate = re.findall(r"```sh\n(.*?)```", runbook, re.DOTALL)
    setup = (
        f'qwsync() {{ "{sys.executable}" -m qwsync "$@"; }}\n'
        'git() { command git -c user.name=ci -c user.email=ci@example.org "$@"; }\n'
    )

    def run(commands):
        return subprocess.run(["sh", "-ec", setup + commands], capture_output=True, text=True)

    Path("qwsync.toml").write_text(f'default_bench = "live"\n[benches.live]\nfile = "{site}"\n')
    write_pack()
    assert run(f"git init -q\n{record}{gate}").returncode == 0
    write_pack(*FAULTY.values())
    failed = run(gate)
    assert failed.returncode == 1
    new_errors = " ".join(re.findall(r"^New error.*", failed.stdout, re.MULTILINE))
    assert set(re.findall(r"pack\.csv:(\d+)", new_errors)) == set("345678")


def test_a_record_of_an_unsupported_kind_is_an_error_too(site):
    write_pack('Which are primes?,2,3,4,"A, B",history,en,easy', columns=9)
    assert api.plan("packs", bench=site, output="p.json").metrics["plan.reject"] == 1
    assert api.audit("packs", bench=site, near=False).metrics["local.rejected"] == 1


def test_a_table_of_edits_is_checked_as_one(site):
    Path("edits.csv").write_text("qwsync_post,Difficulty\n357,hard\n358,brutal\n")
    report = api.audit("edits.csv", bench=site, near=False)
    about_files = [one for one in report.findings if "edits.csv" in "".join(one.refs)]
    assert [one.refs for one in about_files if one.severity == "error"] == [("edits.csv:3",)]
    for form in ("text", "md", "html"):
        assert "brutal" in api.render(report, form)
