"""Tell a chat channel what changed. The webhook's URL is a secret, and appears in no message."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from urllib.parse import unquote

from qwsync.audit.history import StatusHistory
from qwsync.core.errors import QwsyncError
from qwsync.core.rules.status import PLAYABLE_LOST
from qwsync.core.words import counted, excerpt, listed

URL_VARIABLE = "QWSYNC_NOTIFY_URL"
SERVICE_VARIABLE = "QWSYNC_NOTIFY_SERVICE"
_TIMEOUT_SECONDS = 10
_MOST_ANSWER_BYTES = 4096
_PLAIN_ADDRESS = re.compile(r"https?://([A-Za-z0-9.-]{1,100}(:\d{1,5})?(/[A-Za-z0-9./-]{0,100})?)")
# The older webhooks of Teams answer HTTP 200 with these words when they drop a message.
_DROPPED = "Webhook message delivery failed"

Body = dict[str, object]


def message(history: StatusHistory) -> str:
    """Figures and ids only, which stay far below Discord's limit of 2,000 characters.

    Chat services differ in what they take for a mention or a link, and some can't be told not to,
    so no text of the bench or of a file is sent.
    """
    run = history.runs[-1]
    address = _PLAIN_ADDRESS.fullmatch(history.baseline.method.home_url or "")
    lines = [
        f"qwsync status{f' of {address[1]}' if address else ''}: {run.news}.",
        f"{counted(run.published, 'published question')}, "
        f"{counted(run.playable, 'playable subject')}.",
    ]
    if lost := sum(one.rule == PLAYABLE_LOST.id for one in history.new_findings):
        lines.append(f"{counted(lost, 'subject is', 'subjects are')} no longer playable.")
    for severity in ("error", "warning"):
        by_rule = Counter(one.rule for one in history.new_findings if one.severity == severity)
        if by_rule:
            rules = [f"{rule} ({count:,})" for rule, count in by_rule.most_common()]
            lines.append(f"New {severity}s: {listed(rules, 6)}.")
    return "\n".join([*lines, f"Page: {run.page}"])


def _slack(text: str) -> Body:
    return {"text": text, "mrkdwn": False}


def _discord(text: str) -> Body:
    return {"content": _as_code(text), "allowed_mentions": {"parse": []}}


def _google_chat(text: str) -> Body:
    """It refuses any key that it does not know."""
    return {"text": _as_code(text)}


def _as_code(text: str) -> str:
    """For services that always read markup, in which a rule's underscores would mean italics."""
    return f"```\n{text}\n```"


def _teams(text: str) -> Body:
    """A workflow posts only cards. A TextRun, unlike a TextBlock, is not read as Markdown."""
    lines = [
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]}
        for line in text.splitlines()
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": lines}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


# Each service's body, and a pattern for its URLs. Discord's `…/slack` takes Slack's body.
_SERVICES: dict[str, tuple[Callable[[str], Body], str]] = {
    "discord": (_discord, r"/api(/v\d+)?/webhooks/[^/]+/[^/?]+/?(\?|$)"),
    "google-chat": (_google_chat, r"//chat\.googleapis\.com|/v1/spaces/[^/]+/messages"),
    "teams": (_teams, r"\.(office|azure|powerplatform)\.com[:/]|/webhookb2/|/triggers/manual/"),
    "slack": (_slack, ""),
}


class Webhook:
    def __init__(self, url: str, service: str | None = None) -> None:
        """Without `service`, the URL tells which it is."""
        self._url = url.strip()
        fitting = (name for name, (_, urls) in _SERVICES.items() if re.search(urls, self._url))
        name = (service or next(fitting)).strip().lower()
        if name not in _SERVICES:
            raise QwsyncError(f"{SERVICE_VARIABLE} must be one of {', '.join(_SERVICES)}.")
        self._body, _ = _SERVICES[name]

    def send(self, text: str) -> str | None:
        """Return what went wrong, if the message did not arrive."""
        import requests

        # The library's own messages quote the URL, so none is passed on.
        try:
            with requests.post(
                self._url,
                json=self._body(text),
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as answer:
                start = b"".join(islice(answer.iter_content(1), _MOST_ANSWER_BYTES))
        except requests.Timeout:
            return f"did not answer in {_TIMEOUT_SECONDS} seconds"
        except requests.exceptions.SSLError:
            return "failed the TLS check"
        except ValueError:
            return "is not a valid http:// or https:// URL"
        except OSError:
            return "could not be reached"
        reason = self._without_url(_reason_in(start.decode(errors="replace")))
        if answer.status_code < 300 and not reason.startswith(_DROPPED):
            return None
        return f"answered HTTP {answer.status_code}" + (f" ({reason})" if reason else "")

    def _without_url(self, text: str) -> str:
        """A server may quote any part of the URL, and every part but the shortest may be secret."""
        parts = {part for url in (self._url, unquote(self._url)) for part in _parts_of(url)}
        for part in sorted(parts, key=len, reverse=True):
            text = text.replace(part, "…")
        return "".join(filter(str.isprintable, excerpt(text, 300)))


def _parts_of(url: str) -> list[str]:
    return re.findall(r"[^/?&=:@#]{4,}", url.partition("://")[2])


def _reason_in(answer: str) -> str:
    """Slack answers in plain text, Discord under `message`, the others under `error.message`."""
    try:
        found = json.loads(answer)
        return str(found.get("error", found)["message"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return answer


def configured_webhook() -> Webhook | None:
    url = os.environ.get(URL_VARIABLE)
    return Webhook(url, os.environ.get(SERVICE_VARIABLE)) if url else None
