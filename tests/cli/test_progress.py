"""A slow command shows progress on a terminal, and keeps clear of prompts and output."""

import os
import re
import shlex

import pytest

from qwsync import api
from tests.support.cli import qwsync
from tests.support.terminal import Terminal

ERASE = b"\x1b[2K"
# Long enough for several frames. It only gives a fault time to show, so it can't fail a test.
A_WHILE = 1.5


def behind_a_gate(command, tmp_path):
    """A --wp command that starts when the returned pipe is written to."""
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    return f"cat {shlex.quote(str(gate))} > /dev/null; {command}", gate


def test_progress_shows_while_a_command_waits_and_is_gone_before_the_report(site, tmp_path):
    slow, gate = behind_a_gate(site.wp_command, tmp_path)
    with Terminal("audit", "--wp", slow, "--no-near", "--format", "keys") as terminal:
        terminal.wait_for("Reading the site's rows")
        terminal.wait_for("0:00:")
        gate.write_text("go")
        terminal.read()
    report = terminal.raw.rpartition(ERASE)[2].decode().replace("\r\n", "\n")
    assert report == qwsync("audit", "--wp", site.wp_command, "--no-near", "--format", "keys").out


def test_an_error_stands_alone(tmp_path):
    slow, gate = behind_a_gate("false", tmp_path)
    with Terminal("log", "--wp", slow) as terminal:
        terminal.wait_for("0:00:")
        gate.write_text("go")
        terminal.read()
    assert re.fullmatch(rb"qwsync: [^\x1b]*\n", terminal.raw.rpartition(ERASE)[2])


def test_nothing_is_drawn_in_a_pipe_or_on_a_dumb_terminal():
    arguments = ("log", "--wp", f"sleep {A_WHILE}; false")
    piped = qwsync(*arguments, env={"FORCE_COLOR": "1"}).err
    assert re.fullmatch(r"qwsync: [^\x1b]*\n", piped)
    with Terminal(*arguments, env={"TERM": "dumb"}) as terminal:
        terminal.read()
    assert terminal.raw.decode().replace("\r\n", "\n") == piped


@pytest.fixture
def plan(site, tmp_path):
    (tmp_path / "pack.csv").write_text(
        "question,correct,wrong1,lang,difficulty\nWhich is a prime?,7,8,en,easy\n"
    )
    api.plan("pack.csv", bench=api.Target(wp=site.wp_command), output="plan.json")
    return "plan.json"


def test_apply_waits_at_its_prompt_and_then_draws_again(site, plan):
    with Terminal("apply", plan, "--wp", f"sleep {A_WHILE}; {site.wp_command}") as terminal:
        terminal.wait_for("[y/N] ")
        assert terminal.raw.endswith(b"[y/N] ") and terminal.is_silent_for(A_WHILE)
        terminal.type("y\n")
        terminal.wait_for("Taking the site's lock")
        terminal.read()
    assert terminal.process.returncode == 0


def test_ssh_can_ask_for_a_passphrase(tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(
        "#!/bin/sh\nprintf 'Enter passphrase: ' > /dev/tty; read answer < /dev/tty\n"
        "echo logged in; read answer < /dev/tty\n"
    )
    ssh.chmod(0o755)
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    with Terminal("log", "--wp", "wp", "--ssh", "quiz-host", env=path) as terminal:
        terminal.wait_for("Connecting\rEnter passphrase: ")
        assert terminal.raw.endswith(b"passphrase: ") and terminal.is_silent_for(A_WHILE)
        terminal.type("\n")
        terminal.wait_for("0:00:")
        terminal.type("\n")
        terminal.read()
