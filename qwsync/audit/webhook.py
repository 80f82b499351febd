"""Tell a Slack-style webhook what changed. Its URL is a secret, and appears in no message."""

import re
from collections import Counter

from qwsync.audit.history import StatusHistory
from qwsync.core.words import counted, listed

URL_VARIABLE = "QWSYNC_NOTIFY_URL"
_TIMEOUT_SECONDS = 10
_PLAIN_ADDRESS = re.compile(r"https?://([A-Za-z0-9.:/-]{1,200})")


def message(history: StatusHistory) -> str:
    """Figures and ids only. Chat services differ in what they take for a mention or a link, and
    some can't be told not to, so no text of the bench or of a file is sent."""
    run = history.runs[-1]
    address = _PLAIN_ADDRESS.fullmatch(history.baseline.method.home_url or "")
    lines = [
        f"qwsync status{f' of {address[1]}' if address else ''}: {run.news}.",
        f"{counted(run.published, 'published question')}, "
        f"{counted(run.playable, 'playable subject')}.",
    ]
    for severity in ("error", "warning"):
        by_rule = Counter(one.rule for one in history.new_findings if one.severity == severity)
        if by_rule:
            rules = [f"{rule} ({count:,})" for rule, count in by_rule.most_common()]
            lines.append(f"New {severity}s: {listed(rules, 6)}.")
    return "\n".join([*lines, f"Page: {run.page}"])


def notify(url: str, history: StatusHistory) -> str | None:
    """Return a warning if the message did not arrive."""
    problem = _post(url.strip(), {"text": message(history), "mrkdwn": False})
    return problem and f"The webhook in {URL_VARIABLE} {problem}. The pages are written."


def _post(url: str, body: dict[str, object]) -> str | None:
    import requests

    # The library's own messages quote the URL.
    try:
        with requests.post(
            url, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False, stream=True
        ) as answer:
            return None if answer.status_code < 300 else f"answered HTTP {answer.status_code}"
    except requests.Timeout:
        return f"did not answer in {_TIMEOUT_SECONDS} seconds"
    except requests.exceptions.SSLError:
        return "failed the TLS check"
    except ValueError:
        return "is not a valid http:// or https:// URL"
    except OSError:
        return "could not be reached"
