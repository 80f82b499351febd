"""An sshd on loopback, and an `ssh` command that logs in to it. Neither reads ~/.ssh."""

import os
import pwd
import shlex
from pathlib import Path

from tests.support.site.processes import IS_ROOT, Daemon, program, run

SERVER_CONFIG = """\
ListenAddress 127.0.0.1
HostKey {folder}/host_key
AuthorizedKeysFile {folder}/user_key.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
DisableForwarding yes
# Keeps the user's own shell start-up files out of the tests.
SetEnv HOME={folder}
"""

CLIENT_CONFIG = """\
Host {destination}
    HostName 127.0.0.1
    Port {port}
    User {user}
    HostKeyAlias {destination}
Host *
    IdentityFile {folder}/user_key
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile {folder}/known_hosts
    StrictHostKeyChecking yes
    KexAlgorithms curve25519-sha256
    BatchMode yes
"""


class Sshd(Daemon):
    destination = "quiz-host"

    def __init__(self):
        super().__init__()
        config = self.folder / "ssh_config"
        user = pwd.getpwuid(os.geteuid()).pw_name
        config.write_text(
            CLIENT_CONFIG.format(
                destination=self.destination, port=self.port, user=user, folder=self.folder
            )
        )
        wrapper = self.folder / "bin" / "ssh"
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(program("ssh"))} -F {config} "$@"\n')
        wrapper.chmod(0o755)
        self.env = {"PATH": f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"}

    def _prepare(self):
        for key in ("host_key", "user_key"):
            run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key])
        host_key = (self.folder / "host_key.pub").read_text()
        (self.folder / "known_hosts").write_text(f"{self.destination} {host_key}")
        (self.folder / "sshd_config").write_text(SERVER_CONFIG.format(folder=self.folder))
        if IS_ROOT:
            # Root's sshd needs this folder, which only the system's own service would make.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)

    def _command(self):
        config = self.folder / "sshd_config"
        return [program("sshd"), "-D", "-e", "-f", config, "-p", str(self.port)]

    def _is_ready(self):
        return "Server listening" in self._log.read_text()
