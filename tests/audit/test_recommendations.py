"""The command that each recommendation names."""

import shlex
from pathlib import Path

from qwsync import api
from qwsync.demo.folder import CORPORA, lay_out
from tests.support.cli import qwsync


def test_the_commands_run_as_they_are_given(monkeypatch):
    lay_out(Path("demo"))
    monkeypatch.chdir("demo")
    report = api.audit(CORPORA, count=12)
    commands = {one.kind: one.command for one in report.recommendations}
    assert commands["duplicate"] == "qwsync fix --bench live -o fix.json"
    assert commands["thin_pool"] == (
        "qwsync plan corpora --bench live --count 12 --fill-gaps --publish -o plan.json"
    )
    one_of_each = {command.split()[1]: command for command in commands.values() if command}
    for command in one_of_each.values():
        done = qwsync(*shlex.split(command)[1:])
        assert done.code in (0, 1), (command, done.err)


def test_status_gives_commands_but_does_not_store_them(monkeypatch):
    lay_out(Path("demo"))
    monkeypatch.chdir("demo")
    report = api.status(dir="status")
    assert report.recommendations[0].command == "qwsync fix --bench live -o fix.json"
    assert "qwsync fix --bench" not in next(Path("status").rglob("*history.json")).read_text()
