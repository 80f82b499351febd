"""Finding programs, running them, and servers that never outlive the process that started them."""

import ctypes
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from pathlib import Path

IS_ROOT = os.geteuid() == 0
START_SECONDS = 120
PR_SET_PDEATHSIG = 1


class MissingProgramError(RuntimeError):
    """Something that the site needs is not installed."""


def program(name):
    # Servers live in sbin, which a user's PATH often lacks.
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"])
    found = shutil.which(name, path=search)
    if not found:
        raise MissingProgramError(f"{name} is not installed")
    return found


def run(command, stdin=b"", cwd=None):
    """The command's stdout, as bytes. A failure raises with all that it printed."""
    command = [str(word) for word in command]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd)
    if done.returncode:
        printed = (done.stdout[-2000:] + done.stderr[-4000:]).decode(errors="replace")
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{printed}")
    return done.stdout


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _die_with_parent():
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _clean_up(processes, folder):
    for process in processes:
        process.kill()
        process.wait()
    shutil.rmtree(folder, ignore_errors=True)


class Daemon:
    """A server with a private folder and a loopback port. Subclasses say how to start it."""

    def __init__(self):
        # Not under TMPDIR: a socket's path must fit in about 100 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="qw-", dir="/tmp"))
        self._log = self.folder / "server.log"
        self._processes = []
        self.stop = weakref.finalize(self, _clean_up, self._processes, self.folder)
        try:
            self._prepare()
            self._start()
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self._processes[-1].pid

    def _prepare(self):
        raise NotImplementedError

    def _command(self):
        raise NotImplementedError

    def _is_ready(self):
        raise NotImplementedError

    def _start(self):
        # Another process can take the port between our choosing it and the server binding it.
        for _ in range(3):
            self.port = _free_port()
            with self._log.open("wb") as log:
                process = subprocess.Popen(
                    self._command(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    preexec_fn=_die_with_parent if sys.platform == "linux" else None,
                )
            self._processes.append(process)
            if self._came_up(process):
                return
        raise RuntimeError(f"{process.args[0]} did not start:\n{self._log.read_text()}")

    def _came_up(self, process):
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None:
            if self._is_ready():
                return True
            if time.monotonic() > deadline:
                raise RuntimeError(f"{process.args[0]} hangs:\n{self._log.read_text()}")
            time.sleep(0.05)
        return False
