import json
import re
import socket
from dataclasses import replace

import pytest

from qwsync.audit.webhook import Webhook
from qwsync.core.bench import Subject
from qwsync.core.errors import QwsyncError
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


def test_a_lost_subject_fails_the_run_once_and_is_posted(run, webhook):
    run([post(1), post(2, difficulties=("hard",)), post(3), post(4, subject_ids=())], count=3)
    fewer = [post(1), post(2, difficulties=("hard",)), post(4, subject_ids=())]
    assert run(fewer, webhook=webhook.url, count=3).fails()
    assert not run(fewer, webhook=webhook.url, count=3).fails()
    (body,) = webhook.bodies
    assert "1 subject is no longer playable.\nNew errors: playable_lost (1)." in body["text"]


def test_messages_that_did_not_arrive_are_sent_by_a_later_run(run, webhook):
    webhook.code = 503
    pages = [run(posts, webhook=webhook.url).page for posts in ([post(1)], [post(1), post(2)])]
    webhook.code, webhook.bodies = 200, []
    for _ in range(2):
        assert run([post(1), post(2)], webhook=webhook.url).warnings == []
    assert [body["text"].rpartition("Page: ")[2] for body in webhook.bodies] == pages


TEXT = "field_mismatch (1)\nPage: 1.md"
SLACK = {"text": TEXT, "mrkdwn": False}
DISCORD = {"content": f"```\n{TEXT}\n```", "allowed_mentions": {"parse": []}}
GOOGLE_CHAT = {"text": f"```\n{TEXT}\n```"}
CARD = {
    "type": "AdaptiveCard",
    "version": "1.2",
    "body": [
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "field_mismatch (1)"}]},
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "Page: 1.md"}]},
    ],
}
TEAMS = {
    "type": "message",
    "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": CARD}],
}


@pytest.mark.parametrize(
    ("path", "service", "body"),
    [
        ("/services/T1/B1/s3cret", None, SLACK),
        ("/api/webhooks/1/s3cret", None, DISCORD),
        ("/api/v10/webhooks/1/s3cret?thread_id=2", None, DISCORD),
        ("/api/webhooks/1/s3cret/slack", None, SLACK),
        ("/v1/spaces/AAA/messages?key=k&token=s3cret", None, GOOGLE_CHAT),
        ("/workflows/1/triggers/manual/paths/invoke?sig=s3cret", None, TEAMS),
        ("/webhookb2/1@2/IncomingWebhook/s3cret/3", None, TEAMS),
        ("/relay", "Discord", DISCORD),
    ],
)
def test_each_service_gets_its_own_body(webhook, path, service, body):
    assert Webhook(webhook.url.removesuffix("/services/s3cret") + path, service).send(TEXT) is None
    assert webhook.bodies == [body]


def test_an_unknown_service_is_refused(webhook):
    with pytest.raises(QwsyncError, match="discord, google-chat, teams, slack"):
        Webhook(webhook.url, "irc")


@pytest.mark.parametrize(
    ("code", "text", "reason"),
    [
        (410, "channel_is_archived", "channel_is_archived"),
        (404, json.dumps({"message": "Unknown Webhook", "code": 10015}), "Unknown Webhook"),
        (400, json.dumps({"error": {"message": "Cannot find field."}}), "Cannot find field."),
        (400, json.dumps({"error": "no"}), '{"error": "no"}'),
        (200, "Webhook message delivery failed: 429", "Webhook message delivery failed: 429"),
        (404, "Cannot POST /services/s3cret\n\x1b[0m", "Cannot POST /…/… [0m"),
        (500, "x" * 5000, "x" * 299 + "…"),
    ],
    ids=range(7),
)
def test_a_refusal_shows_the_servers_reason_without_the_url(webhook, code, text, reason):
    webhook.code, webhook.text = code, text
    assert Webhook(webhook.url).send(TEXT) == f"answered HTTP {code} ({reason})"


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
