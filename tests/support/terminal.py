"""Run the command in a real pseudo-terminal, and type at it."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios

from tests.support.cli import assert_no_crash

PROMPT = "Your key? "
_STYLE = re.compile(r"\x1b\[[0-9;]*m")

# With a controlling terminal and a working Ctrl-C, even if the tests run in the background.
_AS_FOREGROUND_JOB = ("env", "--default-signal=INT", "setsid", "--ctty")


class Terminal:
    def __init__(self, *args, columns=80, env=None):
        self._master, self._slave = pty.openpty()
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.mode_before = termios.tcgetattr(self._master)
        unset = ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR")
        inherited = {name: value for name, value in os.environ.items() if name not in unset}
        self.process = subprocess.Popen(
            [*_AS_FOREGROUND_JOB, sys.executable, "-m", "qwsync", *map(str, args)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env=inherited | {"TERM": "xterm"} | (env or {}),
        )
        os.close(self._slave)
        self.raw = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    @property
    def mode(self):
        return termios.tcgetattr(self._master)

    def read(self):
        """What is printed up to the next prompt, or to the end, without styles."""
        start = len(self.raw)
        while not self.raw[start:].endswith(PROMPT.encode()):
            assert select.select([self._master], [], [], 300)[0], self.raw
            try:
                self.raw += os.read(self._master, 65536)
            except OSError:  # the command has ended
                self.process.wait()
                break
        text = _STYLE.sub("", self.raw[start:].decode()).replace("\r\n", "\n")
        assert_no_crash(text)
        return text

    def wait_for(self, text):
        """Read until `text` has been printed."""
        while text.encode() not in self.raw:
            assert not self.is_silent_for(300), self.raw
            self.raw += os.read(self._master, 65536)

    def is_silent_for(self, seconds):
        return not select.select([self._master], [], [], seconds)[0]

    def type(self, keys):
        os.write(self._master, keys.encode())

    def press(self, keys):
        self.type(keys)
        return self.read()
