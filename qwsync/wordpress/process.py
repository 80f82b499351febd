"""Run a shell command here or over ssh, and hide its secrets. Nothing else starts a process."""

import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Self

from qwsync.core.errors import QwsyncError
from qwsync.core.progress import paused

HIDDEN = "***"
KEPT_BYTES = 16_384  # of the end of a stream, for messages
_PIPE_BYTES = 1 << 16
_POLL_SECONDS = 0.1
_SECONDS_TO_END = 2

_WORD = r"""(?P<secret>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|])+)"""
_NAME = r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth|credentials?)"
_PLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://[^\s:/]*:(?P<secret>\S+)@",
        rf"{_NAME}(?:_\w{{1,30}})?={_WORD}",
        rf"--[\w-]{{0,30}}{_NAME}\s+(?!-){_WORD}",
        rf"\bsshpass\s+-p\s*{_WORD}",
        rf"(?<!\S)(?-i:-p)(?=\S){_WORD}",
        rf"(?<!\S)(?:-u|--user)[\s=]+(?!\d+:\d+\s)[\w.@-]+:{_WORD}",
        r"\b(?:Bearer|Authorization:\s*Basic)\s+(?P<secret>[\w.~+/=-]+)",
        rf"\b(?:echo|printf)\s+(?:\S+\s+)?{_WORD}\s*\|\s*sudo\b",
    )
]
# Replacing every occurrence of a shorter secret would garble the message.
_SHORTEST_SOUGHT = 3


class SilenceError(QwsyncError):
    """A command neither printed nor read anything for too long."""


class Process:
    """A running command. Leaving the `with` block early ends it, with all that it started."""

    def __init__(self, command: str, ssh: str | None, timeout: float) -> None:
        self.label = describe(command, ssh)
        self.stderr = b""
        self._timeout = timeout
        self._finished = False
        # ssh can ask for a passphrase only from the terminal's own process group.
        self._has_own_group = ssh is None or not _has_terminal()
        self._until_logged_in = ExitStack()
        arguments = ["/bin/sh", "-c", command] if ssh is None else _ssh_arguments(ssh, command)
        if not self._has_own_group:  # before ssh starts, or the note could cover its prompt
            self._until_logged_in.enter_context(paused("Connecting"))
        try:
            self._child = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                start_new_session=self._has_own_group,
            )
        except (OSError, ValueError) as error:
            self._until_logged_in.close()
            raise QwsyncError(f"Could not start {arguments[0]}: {error}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._until_logged_in.close()
        if not self._finished:
            self._signal(signal.SIGTERM)  # which sudo and docker pass on
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_SECONDS_TO_END)
            self._signal(signal.SIGKILL)
        for pipe in (self._child.stdin, self._child.stdout, self._child.stderr):
            if pipe:
                pipe.close()

    @property
    def exit_status(self) -> int | None:
        return self._child.returncode

    def output(self, stdin: bytes = b"") -> Iterator[bytes]:
        """Feed the command, and yield its stdout as it comes, until the command ends."""
        child = self._child
        assert child.stdin and child.stdout and child.stderr
        unsent = memoryview(stdin)
        os.set_blocking(child.stdin.fileno(), False)
        with selectors.DefaultSelector() as pipes:
            pipes.register(child.stdin, selectors.EVENT_WRITE)
            pipes.register(child.stdout, selectors.EVENT_READ)
            pipes.register(child.stderr, selectors.EVENT_READ)
            while ready := self._wait(pipes):
                for pipe in ready:
                    if pipe.fileobj is child.stdin:
                        unsent = _feed(pipe.fd, unsent)
                        if not unsent:
                            pipes.unregister(child.stdin)
                            child.stdin.close()
                    elif not (data := os.read(pipe.fd, _PIPE_BYTES)):
                        pipes.unregister(pipe.fileobj)
                    elif pipe.fileobj is child.stdout:
                        self._until_logged_in.close()
                        yield data
                    else:
                        self.stderr = (self.stderr + data)[-KEPT_BYTES:]
        self._finished = True

    def _wait(self, pipes: selectors.BaseSelector) -> list[selectors.SelectorKey]:
        """The pipes that are ready; none once the command has ended and they are drained."""
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            if not pipes.get_map():
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(_POLL_SECONDS)
                    return []
                continue
            # What a command leaves running, such as a shared ssh connection, keeps a pipe open.
            has_ended = self._child.poll() is not None
            ready = pipes.select(0 if has_ended else _POLL_SECONDS)
            if ready or has_ended:
                return [pipe for pipe, _ in ready]
        raise SilenceError(
            f"`{self.label}` was silent for {self._timeout:g} seconds, and was stopped. Check that "
            "it asks for no input, or raise timeout in qwsync.toml."
        )

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if self._has_own_group:
                os.killpg(self._child.pid, number)
            else:
                self._child.send_signal(number)


def redact(text: str, command: str = "") -> str:
    """`text` without its secrets, nor those of the `command` that printed it."""
    secrets = {found["secret"] for place in _PLACES for found in place.finditer(command)}
    secrets |= {re.sub(r"""\\(.)|['"]""", r"\1", secret) for secret in secrets}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SOUGHT:
            text = text.replace(secret, HIDDEN)
    for place in _PLACES:
        text = place.sub(_hide, text)
    return text


def _hide(found: re.Match[str]) -> str:
    text = found.string
    return (
        text[found.start() : found.start("secret")]
        + HIDDEN
        + text[found.end("secret") : found.end()]
    )


def describe(command: str, ssh: str | None) -> str:
    """A command as it may be shown."""
    shown = redact(command.strip())
    if ssh is None:
        return shown
    return f"ssh {re.sub(r'(?<=:)(?!//).*(?=@)', '***', ssh)} {shown}"


def _feed(pipe: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(pipe, unsent[:_PIPE_BYTES]) :]
    except BrokenPipeError:  # The command does not want the rest; its output will say why.
        return unsent[:0]


def _ssh_arguments(destination: str, command: str) -> list[str]:
    if not re.fullmatch(r"(ssh://)?([^\s:-][^\s:]*@)?[^\s@-][^\s@]*", destination):
        raise QwsyncError(
            "--ssh takes one destination: HOST, USER@HOST or USER@HOST:PORT. "
            "Put keys and other options in ~/.ssh/config."
        )
    if re.fullmatch(r"[^:]+:\d+", destination):
        destination = f"ssh://{destination}"
    # A terminal on the remote host would echo the script and never pass on its end.
    return ["ssh", "-T", "--", destination, command]


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True
