import os
import subprocess
import sys
from pathlib import Path

import pytest

from qwsync import api, cli
from tests.support.bench_files import DUMP
from tests.support.benches import audit, bench, post
from tests.support.cli import assert_no_crash


def test_a_bug_is_exit_2_and_one_line_without_its_message(monkeypatch, capsys):
    def broken(_):
        raise ValueError("mysql://me:hunter2@db/site")

    monkeypatch.setattr(cli, "build_app", broken)
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    [line] = capsys.readouterr().err.splitlines()
    assert "ValueError at cli/__init__.py:" in line
    assert "hunter2" not in line
    with pytest.raises(AssertionError):
        assert_no_crash(line)


@pytest.mark.parametrize(("fail_on", "code"), [("never", 0), ("warning", 1)])
def test_a_closed_pipe_leaves_the_exit_status_to_the_findings(fail_on, code):
    Path("site.sql").write_bytes(DUMP)
    reader, writer = os.pipe()
    os.close(reader)
    command = ["qwsync", "audit", "--bench", "site.sql", "--no-near", "--fail-on", fail_on]
    done = subprocess.run([sys.executable, "-m", *command], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


def test_the_api_refuses_an_unknown_form_or_threshold():
    report = audit(bench([post()]))
    with pytest.raises(api.QwsyncError, match="no form 'pdf'"):
        api.render(report, "pdf")
    with pytest.raises(api.QwsyncError, match="not 'errors'"):
        report.fails("errors")
