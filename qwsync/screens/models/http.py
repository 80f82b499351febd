"""POST JSON to a model's server: retries, the failures that end a run, and keeping a key secret."""

import json
import math
import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import requests

from qwsync.core.errors import QwsyncError
from qwsync.core.versions import RELEASE
from qwsync.core.words import excerpt

RETRIES = 5
FIRST_WAIT = 0.5  # seconds; it doubles with each retry
RATE_LIMIT_PATIENCE = 8  # times as long, so that the retries of a 429 span over a minute
LONGEST_WAIT = 600  # that a server may ask for
CONNECT_SECONDS = 10
MAX_REPLY_BYTES = 32 * 1024 * 1024
# A shorter key is a local server's stand-in, such as "none", and hiding it would garble replies.
_SHORTEST_HIDDEN = 8
_KEY_ADVICE = "Check the API key, and that it may use this model."
_STOPPING = {
    401: _KEY_ADVICE,
    403: _KEY_ADVICE,
    404: "Check the model's name and the base URL.",
}
# Not "quota" or "billing" alone: Gemini words its limit per minute that way.
_NO_MONEY = re.compile(
    r"insufficient[ _](quota|balance|credits?|funds)|credit balance"
    r"|(usage|spend|spending)[ _](limit|cap)|billing[ _]hard[ _]limit",
    re.IGNORECASE,
)
# A refusal for these reasons concerns one question's text, and says nothing of the others.
_ABOUT_THE_TEXT = re.compile(
    r"too long|context[ _](length|size|window)|content[ _](filter|management|policy)"
    r"|moderation|flagged",
    re.IGNORECASE,
)

Json = dict[str, Any]
Result = TypeVar("Result")


class StopError(QwsyncError):
    """No further request is worth sending."""


class CallError(QwsyncError):
    """This request failed. Another may succeed."""

    def __init__(self, message: str, maybe_billed: bool = False) -> None:
        super().__init__(message)
        self.maybe_billed = maybe_billed  # the model may have run, with no word of its usage


class TransientError(CallError):
    """The same request may succeed later."""

    def __init__(self, message: str, wait: float | None = None, maybe_billed: bool = False) -> None:
        super().__init__(message, maybe_billed)
        self.wait = wait  # the seconds that the server asked for


class RateLimitError(TransientError):
    """A 429. Such limits are mostly counted by the minute."""


class RejectedError(CallError):
    """The server finds fault with the form of the request, which the next one will share."""


class Endpoint:
    """One URL. `headers` go nowhere else, and `secret` is hidden in all that comes back."""

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        secret: str | None = None,
        timeout: float = 300,
    ) -> None:
        self.url = url
        self.has_answered = False
        self._headers = {"User-Agent": f"qwsync/{RELEASE}", **(headers or {})}
        self._secret = secret or ""
        self._timeout = timeout
        self._of_thread = threading.local()

    def post(self, body: Json) -> Json:
        """The server's JSON object, after any retries."""
        return with_retries(lambda: self.post_once(body))

    def prepare(self, body: Json) -> requests.PreparedRequest:
        # Not through a session, which would add the logins of ~/.netrc.
        return requests.Request("POST", self.url, self._headers, json=body).prepare()

    def post_once(self, body: Json) -> Json:
        try:
            response, text = self._exchange(self.prepare(body))
        except requests.exceptions.SSLError:
            raise StopError(
                f"No trusted TLS connection to {self.url}. Check the URL's scheme; for a private "
                "certificate, set REQUESTS_CA_BUNDLE."
            ) from None
        except (requests.RequestException, ValueError) as error:  # or a header that is garbled
            cause = "timed out" if isinstance(error, requests.Timeout) else "failed or broke off"
            raise TransientError(f"The connection to {self.url} {cause}.", None, True) from None
        self.has_answered = True
        reply = _json_object(text)
        # OpenRouter sends its 200 before the model runs, so a later failure comes in the body.
        failure = dig(reply, "error") or dig(reply, "choices", 0, "error")
        if response.status_code != 200 or failure:
            raise self._failure(response, failure, text)
        if reply is None:
            raise TransientError(f"{self.url} answered with no JSON object.", None, True)
        return reply

    def _exchange(self, request: requests.PreparedRequest) -> tuple[requests.Response, str]:
        if not hasattr(self._of_thread, "session"):
            self._of_thread.session = requests.Session()
        session: requests.Session = self._of_thread.session
        options = session.merge_environment_settings(self.url, {}, True, None, None)
        timeout = (CONNECT_SECONDS, self._timeout)
        # A redirect would carry the key and the questions to a URL that nobody chose.
        with session.send(request, allow_redirects=False, timeout=timeout, **options) as response:
            content = bytearray()
            for piece in response.iter_content(64 * 1024):
                content += piece
                if len(content) > MAX_REPLY_BYTES:
                    raise CallError(f"{self.url} answered with over 32 MB.", maybe_billed=True)
        text = content.decode(errors="replace")
        if len(self._secret) >= _SHORTEST_HIDDEN:
            for spelling in (self._secret, self._secret.replace("/", r"\/")):
                text = text.replace(spelling, "***")
        return response, text

    def _failure(self, response: requests.Response, error: Any, text: str) -> QwsyncError:
        status, wait, reason = (
            response.status_code,
            wait_asked(response.headers),
            _reason(error, text),
        )
        said, has_run = f"{self.url} answered {status}", status == 200
        if has_run:
            code = str(dig(error, "code"))
            status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 400
            said += " with an error"
        # The message of a 401 can quote part of the key.
        said += f": {reason.rstrip('.')}." if reason and status != 401 else "."
        if status == 402 or (status in (400, 429) and _NO_MONEY.search(text)):
            return StopError(f"{said} The account is out of money or at its spend limit.")
        if status == 413 or (status in (400, 403, 422) and _ABOUT_THE_TEXT.search(text)):
            return CallError(said, has_run)
        if status in _STOPPING:
            return StopError(f"{said} {_STOPPING[status]}")
        if 300 <= status < 400:
            return StopError(f"{said} qwsync follows no redirect: give the final base URL.")
        if status not in (408, 409, 429) and status < 500:
            return RejectedError(said, has_run)
        if wait is not None and wait > LONGEST_WAIT:
            return StopError(f"{said} It asks for a wait of {wait / 60:,.0f} minutes.")
        return (RateLimitError if status == 429 else TransientError)(said, wait, has_run)


def with_retries(
    attempt: Callable[[], Result], pause: Callable[[float], object] = time.sleep
) -> Result:
    for retry in range(RETRIES):
        try:
            return attempt()
        except TransientError as error:
            backoff = FIRST_WAIT * 2**retry * random.uniform(0.5, 1)
            if isinstance(error, RateLimitError):
                backoff *= RATE_LIMIT_PATIENCE
            pause(backoff if error.wait is None else error.wait)
    return attempt()


def wait_asked(headers: Mapping[str, str]) -> float | None:
    """The seconds in `retry-after-ms`, or in `retry-after` as a number or a date."""
    readings: list[Callable[[], float]] = [
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ]
    for reading in readings:
        try:
            seconds = reading()
        except (KeyError, ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    return None


def _json_object(text: str) -> Json | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _reason(error: Any, text: str) -> str:
    """The server's own words. OpenRouter puts those of the model's provider under `metadata`."""
    message = error if isinstance(error, str) else dig(error, "message")
    parts = [message or text, dig(error, "metadata", "raw")]
    return (
        excerpt(": ".join(str(part) for part in parts if part), 300)
        .encode(errors="replace")
        .decode()
    )


def dig(value: Any, *path: str | int) -> Any:
    """What a server's JSON has at the path, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
