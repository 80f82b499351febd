import re
import socket
from dataclasses import replace

import pytest

from qwsync.core.bench import Subject
from tests.support import needs
from tests.support.benches import bench, post
from tests.support.cli import qwsync

PLAIN = re.compile(r"[A-Za-z0-9 \n.,:;()_/-]+")


def test_only_a_change_is_posted(run, webhook):
    for posts in ([post(1)], [post(1)], [post(1), replace(post(1), id=2)]):
        report = run(posts, webhook=webhook.url)
        assert report.warnings == []
    assert len(webhook.bodies) == 2
    assert "New errors: duplicate (1)" in webhook.bodies[1]["text"]
    assert report.page in webhook.bodies[1]["text"]


def test_no_text_of_a_bench_reaches_the_message(run, webhook):
    text = "<!channel> @here <https://a.example|b> *c*"
    site = bench([post(n, stem=text, lang=text) for n in (1, 2)], [Subject(1, text, text)])
    site.origin.home_url = f"https://{text}"
    run(site, webhook=webhook.url)
    assert PLAIN.fullmatch(webhook.bodies[0]["text"])
    assert "channel" not in webhook.bodies[0]["text"]


@pytest.mark.parametrize("fault", ["refuses", "is silent", "errs", "redirects", "is mistyped"])
def test_a_webhook_at_fault_costs_a_warning(run, folder, webhook, monkeypatch, fault):
    monkeypatch.setattr(
        "qwsync.audit.webhook._TIMEOUT_SECONDS", 0.3 if fault == "is silent" else 10
    )
    with socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{idle.getsockname()[1]}/s3cret"
        if fault == "is silent":
            idle.listen()
        elif fault == "is mistyped":
            url = url.removeprefix("http://")
        elif fault != "refuses":
            url, webhook.code = webhook.url, 500 if fault == "errs" else 302
        report = run([post(1)], webhook=url)
    (warning,) = report.warnings
    assert "s3cret" not in warning
    assert "127.0.0.1" not in warning
    assert (folder / report.page).is_file()


def test_the_command_warns_and_shows_the_url_nowhere(folder, webhook):
    webhook.code = 503
    dump = needs.shared_data("damaged/bench.sql.gz")
    arguments = ("status", "--bench", dump, "--dir", folder, "--fail-on", "never")
    result = qwsync(*arguments, "--format", "json", env={"QWSYNC_NOTIFY_URL": webhook.url})
    assert (result.code, result.json["command"]) == (0, "status")
    assert "HTTP 503" in result.err
    written = [path.read_text() for path in folder.rglob("*") if path.is_file()]
    assert not any("s3cret" in text for text in (result.out, result.err, *written))
    assert PLAIN.fullmatch(webhook.bodies[0]["text"])
