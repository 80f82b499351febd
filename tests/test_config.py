import tomllib
from pathlib import Path

import pytest

from tests.support.cli import assert_refused, qwsync

SECRET = "s3cr@t/word"
URL = f"mysql://reader:{SECRET}@127.0.0.1/db"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("default_bench = ", ["line 1", "TOML"]),
        (f'[benches.live]\nulr = "{URL}"', ["benches.live.ulr", "unknown key"]),
        (f'[benches.live]\nurl = "{URL}"\nwp = "wp"', ["exactly one"]),
        (f'benches = "{URL}"', ["benches"]),
        ('default_bench = "live"', ["default_bench"]),
        ('[plugin]\nlang_pattern = "("', ["plugin.lang_pattern"]),
        ("format_version = 99", ["newer", "upgrade"]),
    ],
)
def test_a_broken_config_is_refused_without_its_values(text, words):
    Path("qwsync.toml").write_text(text + "\n")
    result = qwsync("audit")
    assert_refused(result, "qwsync.toml", *words)
    assert SECRET not in result.err


@pytest.mark.parametrize(
    ("args", "word"),
    [
        ([], "No bench"),
        (["--bench", "nowhere.sql"], "nowhere.sql"),
        (["--bench", f"reader:{SECRET}@127.0.0.1/db"], "mysql://"),
        (["--bench", "x", "--wp", "wp"], "not both"),
        (["--ssh", "host"], "--wp"),
    ],
)
def test_a_bad_choice_of_bench_is_refused(args, word):
    result = qwsync("audit", *args)
    assert_refused(result, word)
    assert SECRET not in result.err


def test_the_config_that_init_writes_runs_an_audit(tmp_path):
    qwsync("demo")
    assert qwsync("init", "--bench", "qwsync-demo/site.sqlite").code == 0
    assert qwsync("audit", "--format", "json").json["metrics"]["suff.subjects_can_satisfy"] == 1
    elsewhere = {"cwd": tmp_path.parent, "env": {"QWSYNC_CONFIG": str(tmp_path / "qwsync.toml")}}
    assert qwsync("audit", "--bench", "live", **elsewhere).code == 1
    assert_refused(qwsync("init"), "exists")


def test_init_without_a_bench_writes_a_valid_config():
    qwsync("init")
    assert_refused(qwsync("audit"), "No bench")


def test_init_stores_no_password():
    assert_refused(qwsync("init", "--wp", f"MYSQL_PWD={SECRET} wp"), "secret")
    qwsync("init", "--bench", URL)
    stored = tomllib.loads(Path("qwsync.toml").read_text())
    assert stored["benches"]["live"] == {"url": "mysql://reader@127.0.0.1/db"}
