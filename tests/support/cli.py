"""Run the installed command as an operator would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import typer

from qwsync.cli.app import build_app


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def prose(self):
        """`out` without its line breaks."""
        return " ".join(self.out.split())

    @property
    def json(self):
        assert self.code in (0, 1), self.err
        return json.loads(self.out)


def qwsync(*args, cwd=None, env=None, stdin="", timeout=300):
    done = subprocess.run(
        [sys.executable, "-m", "qwsync", *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
    assert_no_crash(done.stderr)
    return Result(done.returncode, done.stdout, done.stderr)


def assert_no_crash(stderr):
    """A bug exits 2, as a refusal does, so only its words give it away."""
    assert "Traceback" not in stderr and "qwsync: internal error" not in stderr, stderr


def assert_refused(result, *words):
    """Exit 2, no partial page, and a message that holds each of the words."""
    assert (result.code, result.out) == (2, ""), result
    for word in words:
        assert word.lower() in result.err.lower(), result.err


def commands(group=None, words=()):
    """Each command's words, with its flags."""
    for name, command in (group or typer.main.get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            flags = {flag for one in command.params for flag in one.opts if flag.startswith("-")}
            yield " ".join((*words, name)), flags
