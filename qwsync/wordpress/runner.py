"""Run our PHP on a site through `wp eval-file -`, and read the records that it sends back.

Nothing is left on the site's host: the script and its data travel on stdin. WordPress, plugins and
login scripts print what they like, so only lines that start with this run's marker count, and only
the closing record means success. php/channel.php is the other end.
"""

import base64
import json
import secrets
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

from qwsync.core.errors import QwsyncError
from qwsync.wordpress.process import KEPT_BYTES, Process, SilenceError, describe, redact

# Wait this many timeouts for a command that prints but sends no record: docker may be pulling.
_PATIENCE_WITH_NOISE = 10
_SHOWN_LINES, _SHOWN_CHARACTERS = 4, 500
_HINTS = {
    "--allow-root": "Add --allow-root to the --wp command.",
    "not seem to be a WordPress install": "Add --path=FOLDER to the --wp command.",
    "establishing a database connection": (
        "Check that the database runs, and DB_HOST, DB_USER and DB_PASSWORD in wp-config.php."
    ),
    "not a TTY": "Use `docker compose run -T` or `docker exec -i`, without -t.",
    "a terminal is required": "Let sudo run this command without a password.",
}


class PhpRecord(NamedTuple):
    kind: str
    data: Any


def php_source(name: str, package: str = "qwsync.wordpress") -> str:
    """The text of `php/NAME.php` in a package."""
    return (files(package) / "php" / f"{name}.php").read_text(encoding="utf-8")


@dataclass(frozen=True, repr=False)
class WpCli:
    """WP-CLI on one site. `command` is shell text, to which arguments can be added."""

    command: str
    ssh: str | None
    timeout: float

    @property
    def label(self) -> str:
        return describe(self.command, self.ssh)

    def run_php(
        self, sources: Sequence[str], payload: Mapping[str, object]
    ) -> Generator[PhpRecord, None, None]:
        """Run PHP files as one script, which gets `$payload` and boots WordPress itself.

        On a multisite network, `qwsync_boot()` boots the site that `payload["prefix"]` names.
        The script must end with `qwsync_close()`. Close the generator to stop it early.
        """
        marker = f"qwsync-{secrets.token_hex(8)}:"
        script = _script(sources, marker, payload)
        command = f"{self.command.strip()} eval-file - --skip-wordpress"
        stream = _RecordStream(marker.encode(), self.timeout * _PATIENCE_WITH_NOISE, self.label)
        with Process(command, self.ssh, self.timeout) as process:
            try:
                for record in stream.records(process.output(script)):
                    if record.kind == "failure":
                        raise QwsyncError(f"`{self.label}`: {redact(record.data, command)}")
                    yield record
            except SilenceError:
                if not stream.is_closed:
                    raise
            if not stream.is_closed:
                raise self._unfinished(process, stream)

    def run_shell(self, command: str) -> str:
        """Run a plain command on the site's host, and return the end of what it printed."""
        printed = b""
        with Process(command, self.ssh, self.timeout) as process:
            for data in process.output():
                printed = (printed + data)[-KEPT_BYTES:]
        if process.exit_status:
            said = _last_words(process.stderr.strip() or printed, command)
            raise QwsyncError(f"`{process.label}` failed (exit {process.exit_status}).{said}")
        return redact(printed.decode(errors="replace"), command)

    def _unfinished(self, process: Process, stream: "_RecordStream") -> QwsyncError:
        printed = b"\n".join([stream.noise, process.stderr])
        hints = [hint for sign, hint in _HINTS.items() if sign.encode() in printed]
        if hints:
            fix = hints[0]
        elif stream.count:
            fix = (
                "PHP exited early, or the connection was lost. "
                "Check that `wp option get home` works."
            )
        elif process.exit_status == 127:
            fix = "A command was not found. Install WP-CLI, or give its full path in --wp."
        elif process.exit_status == 255 and self.ssh:
            fix = "Check that ssh can log in, and that WP-CLI runs there."
        else:
            fix = (
                "The script never ran. Check that the command is WP-CLI and passes stdin on: "
                "`docker compose run -T`, `docker exec -i`, no `ssh -n`."
            )
        said = _last_words(printed, self.command)
        return QwsyncError(
            f"`{self.label}` ended (exit {process.exit_status}) before the job was done. "
            f"{fix}{said}"
        )


class _RecordStream:
    """Picks the records out of stdout, and keeps the end of all else."""

    def __init__(self, marker: bytes, patience: float, label: str) -> None:
        self.count = 0
        self.is_closed = False
        self.noise = b""
        self._marker = marker
        self._patience = patience
        self._label = label

    def records(self, chunks: Iterable[bytes]) -> Iterator[PhpRecord]:
        line = bytearray()
        last_heard = time.monotonic()
        for chunk in chunks:
            *endings, rest = chunk.split(b"\n")
            for ending in endings:
                line += ending
                if line.startswith(self._marker):
                    yield from self._parse(line[len(self._marker) :])
                    last_heard = time.monotonic()
                elif line:
                    self._keep(b"\n" + line)
                line.clear()
            line += rest
            if not line.startswith(self._marker):
                del line[:-KEPT_BYTES]
                if time.monotonic() - last_heard > self._patience:
                    raise SilenceError(
                        f"`{self._label}` kept printing for {self._patience:g} seconds without "
                        "answering, and was stopped. Check that it runs WP-CLI."
                    )
        if not line.startswith(self._marker):
            self._keep(b"\n" + line)

    def _keep(self, noise: bytes) -> None:
        self.noise = (self.noise + noise)[-KEPT_BYTES:]

    def _parse(self, line: bytearray) -> Iterator[PhpRecord]:
        try:
            number, kind, data = json.loads(line)
        except ValueError:
            number = kind = data = None
        if number != self.count:
            raise QwsyncError(
                f"Part of the answer of `{self._label}` was lost or garbled. "
                "Check that nothing in the command filters or mixes its output."
            )
        self.count += 1
        if kind == "close":
            self.is_closed = True
        elif kind != "alive":
            yield PhpRecord(kind, data)


def _script(sources: Sequence[str], marker: str, payload: Mapping[str, object]) -> bytes:
    call = base64.b64encode(json.dumps([marker, payload]).encode()).decode()
    parts = [f"<?php\n$payload = qwsync_open('{call}');"]
    parts += [source.removeprefix("<?php") for source in (php_source("channel"), *sources)]
    return "\n".join(parts).encode()


def _last_words(printed: bytes, command: str) -> str:
    lines = redact(printed.decode(errors="replace"), command).splitlines()
    # WP-CLI puts its cause on a line that starts with "Error:", and advice after it.
    causes = [line for line in lines if line.startswith("Error:")]
    kept = causes or [line for line in lines if line.strip()]
    words = " ".join(" ".join(kept[-_SHOWN_LINES:]).split())[-_SHOWN_CHARACTERS:]
    return f" It said: {words}" if words else ""
