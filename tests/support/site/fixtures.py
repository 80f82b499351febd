"""The test site as fixtures. Imports wait until one is used, since every test run loads this."""

from contextlib import contextmanager

import pytest

from tests.support import needs


@contextmanager
def _started(server_class):
    from tests.support.site.processes import MissingProgramError

    try:
        server = server_class()
    except MissingProgramError as error:
        needs.missing(str(error))
    with server:
        yield server


@pytest.fixture(scope="session")
def site_host():
    """For a fixture of wider scope than `site`: `site_host.site()` lasts until `.remove()`."""
    from tests.support.site.host import Host

    with _started(Host) as host, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHP_INI_SCAN_DIR", host.cache_compiled_php())
        yield host


@pytest.fixture
def make_site(site_host):
    sites = []

    def make(prefix="wp_", charset="utf8mb4", db_charset=None):
        sites.append(site_host.site(prefix, charset, db_charset))
        return sites[-1]

    yield make
    for made in sites:
        made.remove()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture(scope="session")
def sshd():
    from tests.support.site.ssh import Sshd

    with _started(Sshd) as server:
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    from tests.support.site.database import MySQL

    needs.program("mariadb")  # The client that loads dumps.
    with _started(MySQL) as server:
        yield server
