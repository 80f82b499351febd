"""Whatever the command and wherever a secret is typed, nothing repeats it."""

import sys
from pathlib import Path

import pytest
import typer

from qwsync import api, cli
from tests.support.cli import assert_no_crash, assert_refused, commands, qwsync

URL = "mysql://ann:hunter2@127.0.0.1:9/quiz"
COMMANDS = dict(commands())
APP = typer.main.get_command(cli.build_app())


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the program in this process, and gives all that it printed."""
    monkeypatch.setattr(cli, "build_app", lambda _: APP)
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["qwsync", *words])
        with pytest.raises(SystemExit):
            cli.main()
        printed = "".join(capsys.readouterr())
        assert_no_crash(printed)
        return printed

    return run


def required_words(command):
    found = APP
    for word in command.split():
        found = found.commands[word]
    for one in found.params:
        if one.required:
            yield from (one.opts[0], "x") if one.opts[0].startswith("-") else ("x",)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_place_in_a_command_repeats_the_password_of_a_url(run, command):
    words = [*command.split(), *required_words(command)]
    lines = [[*words[:at], URL, *words[at:]] for at in range(len(words) + 1)]
    lines += [[*words[:at], URL, *words[at + 1 :]] for at in range(len(words))]
    # These two would use the URL; their sources' own tests cover them.
    for flag in COMMANDS[command] - {"--bench", "--wp"}:
        lines += [[*words, flag, URL], [*words, f"{flag}={URL}"]]
    for line in lines:
        assert "hunter2" not in run(*line), line
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "secret",
    [
        "mysql://ann:a b@c/d:'\"\\hunter2@db/quiz",
        "mysql://ann:hunter2//\n@db/quiz",
        "mysql+pymysql://ann@corp:hunter2@db",
        "ann:hunter2@db/quiz",
        "DB_PASSWORD=hunter2 wp",
        "sshpass -p hunter2 ssh host wp",
        "https://llm.example/v1?api_key=hunter2",
        "sk-ant-hunter2-0123456789abcdef",
        "hunter2-from-the-environment",
    ],
)
@pytest.mark.parametrize(
    "before",
    ["", "doctor", "audit --count", "audit --format", "explain", "read", "apply"],
)
def test_no_kind_of_secret_is_repeated(run, monkeypatch, before, secret):
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", "hunter2-from-the-environment")
    printed = run(*before.split(), secret)
    assert printed.strip() and "hunter2" not in printed


def test_a_url_without_its_flag_is_refused_with_the_fix():
    assert_refused(qwsync("doctor", URL), "mysql://ann:***@127.0.0.1:9/quiz", "Put --bench")
    assert_refused(qwsync("audit", URL), "Put --bench")


def test_init_stores_no_password_of_a_host():
    with pytest.raises(api.QwsyncError, match="takes no password"):
        api.init(api.Target(wp="wp", ssh="ann:hunter2@host"))
    assert not Path("qwsync.toml").exists()


def test_the_api_does_not_quote_a_password_either():
    with pytest.raises(api.QwsyncError, match=r"ann:\*\*\*@"):
        api.decide(URL)
