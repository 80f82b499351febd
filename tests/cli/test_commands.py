import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from qwsync import __version__, api
from qwsync.cli.app import build_app
from qwsync.core.rules import all_rules
from tests.support.cli import assert_refused, commands, qwsync
from tests.support.needs import shared_data

HEAVY = {"chardet", "jinja2", "numpy", "openpyxl", "pydantic", "pymysql", "requests", "sqlalchemy"}


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "qwsync", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_heavy_module():
    loaded = modules_loaded_by("--help")
    assert "typer" in loaded
    assert not loaded & HEAVY


def test_a_quick_audit_loads_only_what_it_uses():
    bench = shared_data("damaged/bench.sql.gz")
    loaded = modules_loaded_by("audit", "--bench", bench, "--no-near")
    assert loaded & {*HEAVY, "rapidfuzz", "rich", "qwsync.plan"} == {"jinja2", "pydantic"}


def test_every_command_has_help_that_lists_its_flags():
    for command, flags in commands():
        words = command.split()
        result = CliRunner().invoke(build_app(words), [*words, "--help"], catch_exceptions=False)
        assert [flag for flag in flags if flag not in result.output] == []


def test_version():
    assert qwsync("--version").out == f"qwsync {__version__}\n"


def test_demo_finds_its_planted_faults_and_can_run_again():
    assert qwsync("demo").code == 0
    result = qwsync("demo")
    assert result.code == 0
    assert "qwsync-demo/audit.md" in result.out
    assert "Become playable: general-knowledge" in Path("qwsync-demo/roll-up.md").read_text()
    report = qwsync("audit", "corpora", "--format", "json", cwd="qwsync-demo").json
    found = {finding["rule"]: finding["refs"] for finding in report["findings"]}
    assert found["duplicate"] == ["101", "111"]
    assert found["published_not_indexed"] == ["303"]
    assert found["choices_not_distinct"] == ["210"]


def test_demo_leaves_another_folder_of_its_name_alone():
    Path("qwsync-demo").mkdir()
    Path("qwsync-demo/audit.md").write_text("mine")
    assert_refused(qwsync("demo"), "did not write")
    assert Path("qwsync-demo/audit.md").read_text() == "mine"


def test_forms_and_exit_codes(monkeypatch):
    monkeypatch.chdir(api.demo().folder)
    text = qwsync("audit", "corpora")
    assert (text.code, text.err) == (1, "")
    assert len(text.out.splitlines()) <= 40
    assert qwsync("audit", "--fail-on", "never").code == 0
    keys = qwsync("audit", "--format", "keys").out.splitlines()
    assert 'suff.can_satisfy_slugs=["geography"]' in keys
    assert "history-pack.csv" in qwsync("inventory", "corpora").out
    assert "| history-pack.csv |" in qwsync("inventory", "corpora", "--format", "md").out


def test_inventory_without_a_bench_says_what_it_cannot_know():
    report = api.inventory(api.demo().folder / "corpora")
    assert "local.on_bench" in report.not_evaluated
    assert {row.on_bench for row in report.files} == {None}


def test_explain():
    out = qwsync("explain", "drift.field_mismatch").out
    assert [line.split()[0] for line in out.splitlines() if line[:1].strip()] == [
        "field_mismatch",
        "What",
        "Why",
        "Fix",
    ]
    assert_refused(qwsync("explain", "duplicat"), "duplicate")
    assert all(rule.what and rule.why and rule.fix for rule in all_rules().values())
