"""Loaded into a real site, each shared bench gives its dump's figures by every live route."""

import json
import shlex
from dataclasses import dataclass

import pytest

from qwsync import api
from qwsync.bench.mysql import reader
from tests.support.cli import qwsync
from tests.support.needs import shared_data

VALIDATOR_KEYS = {"conformance.validator_failures", "conformance.validator_failure_detail"}
PLUGIN_KEYS = {*VALIDATOR_KEYS, "suff.capacity_disagreements"}


@dataclass
class Loaded:
    name: str
    site: object
    dump: object
    report: dict


def audit(bench, **options):
    return json.loads(api.render(api.audit(bench=bench, **options), "json"))


@pytest.fixture(scope="module", params=["reference", "damaged"])
def loaded(request, site_host):
    dump = shared_data(f"{request.param}/bench.sql.gz")
    site = site_host.site()
    site.load_bench(dump)
    yield Loaded(request.param, site, dump, audit(dump))
    site.remove()


def own_figures(report):
    return {key: value for key, value in report["metrics"].items() if key not in PLUGIN_KEYS}


def assert_same(report, loaded):
    assert own_figures(report) == own_figures(loaded.report)
    assert report["findings"] == loaded.report["findings"]


@pytest.mark.parametrize("socket", [False, True], ids=["tcp", "socket"])
def test_mysql_with_a_select_only_user(loaded, socket, monkeypatch):
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", loaded.site.reader_password)
    report = audit(loaded.site.mysql_url(socket))
    assert_same(report, loaded)
    assert report["not_evaluated"].keys() >= PLUGIN_KEYS


def test_mysql_itself(loaded, mysql_server, monkeypatch):
    database = mysql_server.database()
    database.load_dump(loaded.dump)
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", database.reader_password)
    assert_same(audit(database.mysql_url()), loaded)


@pytest.mark.parametrize(("rows", "size"), [(97, 1 << 20), (2000, 4096)], ids=["small", "cut"])
def test_mysql_in_many_blocks(loaded, monkeypatch, rows, size):
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", loaded.site.reader_password)
    monkeypatch.setattr(reader, "BLOCK_ROWS", rows)
    monkeypatch.setattr(reader, "_MOST_BLOCK_BYTES", size)
    assert_same(audit(loaded.site.mysql_url()), loaded)


def test_wp_cli_with_the_plugins_own_checks(loaded):
    report = audit(api.Target(wp=loaded.site.wp_command))
    assert_same(report, loaded)
    metrics = report["metrics"]
    assert metrics["conformance.validator_failures"] == metrics["conformance.invalid_questions"]
    if loaded.name == "reference":
        assert metrics["suff.capacity_disagreements"] == 0
    else:  # Its subjects table has columns that the stand-in's selector does not know.
        assert "term_id" in report["not_evaluated"]["suff.capacity_disagreements"]


def test_wp_cli_over_ssh(loaded, sshd, monkeypatch):
    monkeypatch.setenv("PATH", sshd.env["PATH"])
    report = audit(api.Target(wp=loaded.site.wp_command, ssh=sshd.destination), plugin_checks=False)
    assert_same(report, loaded)
    assert all("--no-plugin-checks" in report["not_evaluated"][key] for key in PLUGIN_KEYS)


def test_wp_cli_over_ssh_behind_a_command_prefix(loaded, sshd):
    words = [word for word in shlex.split(loaded.site.wp_command) if "--path=" not in word]
    command = f"printf 'Welcome!' && cd {loaded.site.path} && env A='b c' {shlex.join(words)}"
    route = ("--ssh", sshd.destination, "--wp", command)
    report = qwsync("audit", *route, "--format", "json", env=sshd.env).json
    assert_same(report, loaded)
    assert report["metrics"].keys() >= VALIDATOR_KEYS
