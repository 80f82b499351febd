"""A test site behind PHP's own web server, for a browser to log in to."""

import socket

from tests.support.site.processes import Daemon, program


class WebServer(Daemon):
    """The site's home URL becomes this server's address on loopback."""

    def __init__(self, site):
        self._site = site
        super().__init__()
        site.sql(
            f"UPDATE {site.prefix}options SET option_value = %s"
            " WHERE option_name IN ('home', 'siteurl')",
            [self.url],
        )

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def _prepare(self):
        # wp-admin is a link to the shared copy, and would look for wp-config.php beside that.
        (self.folder / "first.php").write_text(f"<?php define('ABSPATH', '{self._site.path}/');")

    def _command(self):
        first = f"auto_prepend_file={self.folder / 'first.php'}"
        address = f"127.0.0.1:{self.port}"
        return [program("php"), "-d", first, "-S", address, "-t", str(self._site.path)]

    def _is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
