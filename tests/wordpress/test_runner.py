"""The record channel, against plain PHP in place of WP-CLI."""

import fcntl
import shlex

import pytest

from qwsync.core.errors import QwsyncError
from qwsync.wordpress.runner import PhpRecord, WpCli
from tests.support import needs

ECHO = "qwsync_send('echo', $payload); qwsync_close();"


@pytest.fixture
def php():
    """Like `wp eval-file -`, it runs all of stdin and ignores its arguments."""
    code = "eval('?>' . stream_get_contents(STDIN));"
    return shlex.join([needs.program("php"), "-n", "-r", code, "--"])


def run(command, source, payload=None, timeout=30):
    return list(WpCli(command, None, timeout).run_php([source], payload or {}))


def test_a_payload_larger_than_a_pipe_or_an_argument_arrives_whole(php):
    payload = {"text": "'\"\\ ?> $x \r\n\0 é😀" * 100_000}
    assert run(php, ECHO, payload) == [PhpRecord("echo", payload)]


def test_records_are_found_amid_noise(php):
    source = r"""
        echo "\xEF\xBB\xBF", str_repeat('x', 200000), "\xFF", 'qwsync-0:[1,"close",null]';
        fwrite(STDERR, str_repeat('y', 200000));
        qwsync_send('one', 1);
        echo 'no line break';
        qwsync_close();
        echo 'goodbye';
    """
    assert run(php, source) == [PhpRecord("one", 1)]


def test_success_is_the_closing_record_and_not_the_exit_code(php):
    assert run(php, "qwsync_close(); exit(3);") == []
    with pytest.raises(QwsyncError, match=r"exit 0.*exited early"):
        run(php, "qwsync_send('one', 1);")


def test_a_lost_record_is_noticed(php):
    filtered = f"f() {{ {php} | grep -v two; }}; f"
    with pytest.raises(QwsyncError, match="lost or garbled"):
        run(filtered, "qwsync_send('one'); qwsync_send('two'); qwsync_close();")


def test_running_out_of_memory_is_named(php):
    source = "ini_set('memory_limit', '8M'); for ($a = []; ; $a = [$a]);"
    with pytest.raises(QwsyncError, match="memory size"):
        run(php, source)


def test_a_failure_hides_the_commands_secrets(php):
    with pytest.raises(QwsyncError, match=r"denied: \*\*\*") as failure:
        run(f"DB_PASSWORD=s3cret {php}", "qwsync_fail('denied: ' . getenv('DB_PASSWORD'));")
    assert "s3cret" not in str(failure.value)


def test_a_hung_command_is_ended_with_all_that_it_started(php, tmp_path):
    lock = tmp_path / "lock"
    source = "$f = fopen($payload['lock'], 'w'); flock($f, LOCK_EX); sleep(600);"
    # Long enough for PHP to start and take the lock on a busy machine.
    with pytest.raises(QwsyncError, match="silent for 5 seconds"):
        run(f"f() {{ {php}; true; }}; f", source, {"lock": str(lock)}, timeout=5)
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # This would wait for a PHP that lives on.


def test_a_command_that_only_prints_is_stopped(monkeypatch):
    monkeypatch.setattr("qwsync.wordpress.runner._PATIENCE_WITH_NOISE", 0.01)
    with pytest.raises(QwsyncError, match=r"kept printing for 0\.3 seconds"):
        run("while echo pulling; do sleep 0.01; done; wp", ECHO, timeout=30)


@pytest.mark.parametrize("destination", ["-v", "host -p 22", "ann:s3cret@host", ""])
def test_ssh_takes_only_a_destination(destination):
    with pytest.raises(QwsyncError, match="one destination"):
        WpCli("wp", destination, 1).run_shell("true")


def test_a_shell_command_gives_its_output_or_its_last_words():
    wp = WpCli("wp", None, 30)
    assert wp.run_shell("echo done") == "done\n"
    with pytest.raises(QwsyncError, match=r"exit 4.*It said: no such site"):
        wp.run_shell("echo no such site >&2; exit 4")
