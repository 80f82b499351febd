"""Where a MySQL login comes from, and TLS."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from qwsync.bench.load import load_bench
from qwsync.bench.mysql.address import parse_address, tls_arguments
from qwsync.config import BenchSettings, Config
from qwsync.core.errors import QwsyncError


@pytest.fixture(autouse=True)
def _away_from_the_users_my_cnf(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def address(url, **settings):
    return parse_address(BenchSettings(url=url, **settings))


@pytest.mark.parametrize("password", ["s3cret", "s3@c:r/e?t#", "s3%41", "s3 é"])
def test_a_password_in_the_url_is_taken_as_pasted_and_never_shown(password):
    found = address(f"mysql://ann:{password}@db.example:3307/quiz")
    assert password in found.passwords
    assert found.label == "mysql://ann@db.example:3307/quiz"
    assert "s3" not in repr(found)


def test_the_url_comes_before_the_environment_and_that_before_a_my_cnf(tmp_path, monkeypatch):
    (tmp_path / ".my.cnf").write_text('[client]\nuser = ann\npassword = "a#b" # ours\n')
    found = address("mysql://db.example/quiz")
    assert (found.user, found.passwords) == ("ann", ("a#b",))
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", "second")
    assert address("mysql://db.example/quiz").passwords == ("second",)
    assert address("mysql://bo:first@db.example/quiz").passwords == ("first",)


@pytest.mark.parametrize(
    ("url", "says"),
    [
        ("https://ann:s3cret@quiz.example", "wp db export"),
        ("postgres://ann:s3cret@db.example/quiz", "mysql://"),
        ("mysql://ann:s3cret@db.example", "a database"),
        ("mysql://ann:s3cret/quiz", "a database"),
        ("mysql://ann:s3cret@db.example:99999/quiz", "a server"),
        ("mysql://ann@db.example/quiz?password=s3cret", "unknown"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(url, says):
    with pytest.raises(QwsyncError, match=says) as refusal:
        address(url)
    assert "s3cret" not in str(refusal.value)


def test_a_broken_my_cnf_is_refused_without_its_password(tmp_path):
    (tmp_path / "login.cnf").write_text("password = s3cret\n")
    with pytest.raises(QwsyncError, match=r"under \[client\]") as refusal:
        address("mysql://db.example/quiz", my_cnf=tmp_path / "login.cnf")
    assert "s3cret" not in str(refusal.value)


def test_tls(mysql_server, site_host, monkeypatch):
    """The test MySQL has certificates of its own making, and the test MariaDB has none."""

    def read(database, options):
        monkeypatch.setenv("QWSYNC_DB_PASSWORD", database.reader_password)
        load_bench(BenchSettings(url=f"{database.mysql_url()}?{options}"), Config())

    empty, authority = mysql_server.database(), mysql_server.folder / "data" / "ca.pem"
    for options in ("ssl_mode=required", f"ssl_mode=verify_ca&ssl_ca={authority}"):
        with pytest.raises(QwsyncError, match="has no WordPress tables"):  # So we got in.
            read(empty, options)
    for options in ("ssl_mode=verify_ca", f"ssl_ca={authority}"):
        with pytest.raises(QwsyncError, match="certificate verify failed"):
            read(empty, options)
    with pytest.raises(QwsyncError, match=r"TLS|SSL"):
        read(site_host.database(), "ssl_mode=required")


@pytest.mark.parametrize(
    ("server", "is_required"),
    [
        ("db.example/quiz", True),
        ("192.0.2.1/quiz", True),
        ("localhost.example/quiz", True),
        ("127.0.0.1.example/quiz", True),
        ("db.example/quiz?ssl_disabled=false&ssl_verify_cert=false", True),
        ("db.example/quiz?ssl_mode=preferred", False),
        ("db.example/quiz?ssl-mode=DISABLED", False),
        ("db.example/quiz?ssl_disabled=true", False),
        ("db.example/quiz?unix_socket=/run/db.sock", False),
        ("LocalHost:3307/quiz", False),
        ("127.0.0.2/quiz", False),
        ("[::1]/quiz", False),
        ("localhost/quiz?ssl_mode=required", True),
    ],
)
def test_tls_is_required_of_other_machines(server, is_required):
    assert ("ssl" in tls_arguments(address(f"mysql://ann@{server}"))) == is_required


def test_another_machine_is_read_only_with_tls_or_by_consent(mysql_server, site_host, monkeypatch):
    """127.1 is the loopback address, under a name that qwsync does not know as this machine's."""

    def read(database, options=""):
        monkeypatch.setenv("QWSYNC_DB_PASSWORD", database.reader_password)
        url = database.mysql_url().replace("127.0.0.1", "127.1") + options
        load_bench(BenchSettings(url=url), Config())

    without_tls = site_host.database()
    with pytest.raises(QwsyncError, match=r"offers no TLS.*ssl_mode=disabled"):
        read(without_tls)
    for arguments in ([without_tls, "?ssl_mode=disabled"], [mysql_server.database()]):
        with pytest.raises(QwsyncError, match="has no WordPress tables"):  # So we got in.
            read(*arguments)


def test_nothing_is_sent_to_a_server_without_tls(site_host):
    with socket.create_connection(("127.0.0.1", site_host.port)) as real:
        greeting = real.recv(4096)

    def greet_and_listen(listener):
        with listener.accept()[0] as client:
            client.sendall(greeting)
            return client.recv(4096)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(60)
        heard = pool.submit(greet_and_listen, listener)
        url = f"mysql://ann:s3cret@127.1:{listener.getsockname()[1]}/quiz"
        with pytest.raises(QwsyncError, match="offers no TLS"):
            load_bench(BenchSettings(url=url), Config())
        assert heard.result() == b""
