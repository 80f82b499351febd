"""A live bench that can't be read gives exit 2 and one message, with no page and no password."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.cli import assert_refused, qwsync

SECRET = "s3cr@t/pa:ss"


def refused(*args, says, env=None):
    result = qwsync("audit", *args, env=env)
    assert_refused(result, *says)
    assert len(result.err.strip().splitlines()) == 1, result.err
    assert "s3cr" not in result.err
    return result.err


def route_to(site, route):
    if route == "wp-cli":
        return "--wp", f"DB_PASSWORD={SECRET} {site.wp_command}"
    return "--bench", site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")


@pytest.fixture(scope="module")
def shared_site(site_host):
    site = site_host.site()
    yield site
    site.remove()


@pytest.fixture
def own_port():
    """Ours, so that nothing else answers on it. It is closed until a test listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder


def url_of(holder):
    return f"mysql://reader:{SECRET}@127.0.0.1:{holder.getsockname()[1]}/quiz"


def test_a_wrong_password(shared_site):
    url = shared_site.mysql_url()
    in_url = url.replace("reader@", f"reader:{SECRET}@")
    refused("--bench", in_url, says=["refused the login", "from the URL"])
    refused("--bench", url, env={"QWSYNC_DB_PASSWORD": SECRET}, says=["QWSYNC_DB_PASSWORD"])


def test_wordpress_has_a_wrong_password(site):
    site.define("DB_PASSWORD", SECRET)
    refused("--wp", site.wp_command, says=["database connection", "wp-config.php"])


def test_a_closed_port(own_port):
    refused("--bench", url_of(own_port), says=["could not connect", "refused"])


def test_a_server_that_never_answers(own_port):
    own_port.listen()
    Path("qwsync.toml").write_text("timeout = 0.3")
    refused("--bench", url_of(own_port), says=["silent for 0.3 seconds"])


def test_ssh_to_a_closed_port(sshd, own_port):
    destination = f"127.0.0.1:{own_port.getsockname()[1]}"
    refused("--ssh", destination, "--wp", "wp", env=sshd.env, says=["ssh can log in", "refused"])


def test_no_wp(sshd, tmp_path):
    command = f"PATH={tmp_path} DB_PASSWORD={SECRET} wp"
    refused("--wp", command, says=["not found", "Install WP-CLI"])
    refused("--wp", command, "--ssh", sshd.destination, env=sshd.env, says=["Install WP-CLI"])


@pytest.mark.parametrize(
    ("php", "says"),
    [
        ("no_such_function();", ["PHP died", "broken.php", "no_such_function"]),
        ("this is no PHP", ["PHP died", "syntax error"]),
        ("die('Closed for repairs');", ["exit 0", "exited early", "Closed for repairs"]),
        ("add_action('init', fn () => wp_die('Not today'));", ["Not today"]),
        ("add_action('pre_get_posts', fn () => exit(0));", ["exit 0", "exited early"]),
    ],
    ids=["fatal", "syntax", "die", "wp_die", "exit-after-the-rows"],
)
def test_php_that_dies_or_exits_early(shared_site, php, says):
    plugin = shared_site.add_mu_plugin("broken", php)
    try:
        refused(*route_to(shared_site, "wp-cli"), says=says)
    finally:
        plugin.unlink()


def test_a_command_that_drops_stdin(shared_site):
    refused("--wp", f"{shared_site.wp_command} < /dev/null", says=["never ran", "stdin"])


def test_a_folder_without_wordpress(shared_site, tmp_path):
    command = shared_site.wp_command.replace(str(shared_site.path), str(tmp_path))
    refused("--wp", command, says=["Add --path"])


def test_a_hung_command():
    Path("qwsync.toml").write_text("timeout = 0.3")
    refused("--wp", f"TOKEN={SECRET} sleep 600 && wp", says=["silent for 0.3 seconds", "timeout"])


@pytest.mark.parametrize("table", ["wp_postmeta", "wp_options"])
@pytest.mark.parametrize("route", ["mysql", "wp-cli"])
def test_a_missing_core_table(shared_site, route, table):
    shared_site.sql(f"RENAME TABLE {table} TO set_aside")
    try:
        refused(*route_to(shared_site, route), says=[table])
    finally:
        shared_site.sql(f"RENAME TABLE set_aside TO {table}")


@pytest.mark.parametrize("route", ["mysql", "wp-cli"])
def test_a_connection_dropped_in_the_middle(shared_site, route):
    """A lock holds the reader at its last table, where the server then drops it."""
    waiting = "SELECT id FROM information_schema.processlist WHERE db = %s AND state LIKE '%%lock'"
    with ThreadPoolExecutor() as pool, shared_site.connect() as connection:
        connection.query("LOCK TABLES wp_qwizz_question_subjects WRITE")
        reading = pool.submit(refused, *route_to(shared_site, route), says=["lost", "Try again"])
        dropped = set()  # A dying session is still listed, but a second KILL may not find it.
        while not reading.done():
            for (session,) in shared_site.sql(waiting, [shared_site.database]):
                if session not in dropped:
                    shared_site.sql(f"KILL {session}")
                    dropped.add(session)
            time.sleep(0.1)
    assert shared_site.reader_password not in reading.result()
