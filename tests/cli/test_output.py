"""Where a report goes, the list of commands, and completion."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from qwsync.cli.app import SECTIONS
from tests.support.bench_files import DUMP
from tests.support.cli import assert_refused, commands, qwsync

PACK = "Question,A,B,Answer\nWhich is a prime?,7,8,A\n"


def test_every_reporting_command_takes_an_output_file():
    assert [name for name, flags in commands() if "--format" in flags and "-o" not in flags] == []


def test_the_ending_chooses_the_form_unless_the_flag_does():
    Path("site.sql").write_bytes(DUMP)
    audit = ("audit", "--bench", "site.sql", "--no-near", "--fail-on", "warning")
    result = qwsync(*audit, "-o", "audit.html")
    assert (result.code, result.out, result.err) == (1, "", "Wrote audit.html.\n")
    assert "<html" in Path("audit.html").read_text()
    assert qwsync(*audit, "-o", "audit.html", "--format", "json").err == "Wrote audit.html.\n"
    assert json.loads(Path("audit.html").read_text())["command"] == "audit"


def test_a_page_that_someone_wrote_is_kept():
    Path("pack.csv").write_text(PACK)
    Path("notes.md").write_text("mine")
    assert "is kept as" in qwsync("read", "pack.csv", "-o", "notes.md").err
    assert Path("notes.md").read_text().startswith("# Questions as read")
    assert [copy.read_text() for copy in Path(".qwsync-replaced").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("pack.csv", "not a report"), ("plan.json", "not a report"), ("a.html", "only an audit")],
)
def test_a_wrong_output_file_is_refused_before_the_work(name, words):
    Path(name).write_text(PACK)
    assert_refused(qwsync("read", "missing.csv", "-o", name), words)
    assert Path(name).read_text() == PACK


def test_help_has_every_heading_and_whole_summary():
    shown = " ".join(qwsync("--help", env={"COLUMNS": "60"}).out.split())
    for section in SECTIONS:
        assert f"{section.heading}:" in shown
        for command in section.commands:
            assert f"{command.__name__} {command.__doc__.splitlines()[0]}" in shown


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("aud", "audit"),
        ("screen fl", "flaws"),
        ("plan --fil", "--fill-gaps"),
        ("export --as mo", "moodle"),
    ],
)
def test_bash_completes_with_the_script_that_qwsync_prints(tmp_path, typed, offered):
    program = tmp_path / "qwsync"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m qwsync "$@"\n')
    program.chmod(0o755)
    script = f"""
        eval "$(qwsync --show-completion)"
        COMP_WORDS=(qwsync {typed}); COMP_CWORD={len(typed.split())}
        _qwsync_completion qwsync; echo "${{COMPREPLY[@]}}"
    """
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{offered}\n", "")
