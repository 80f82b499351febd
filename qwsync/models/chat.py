"""One request to a chat model and its reply, whichever provider serves it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from qwsync.models.http import Json, Rejection
from qwsync.settings.judges import JudgeSettings

BYTES_EXPECTED_PER_TOKEN = 4
Ending = Literal["complete", "cut_off", "refused", "malformed"]


@dataclass(frozen=True)
class Prompt:
    name: str
    instructions: str  # ours alone
    data: str  # the users' text, as JSON
    schema: Json
    reasons: int  # that the reply holds, which sets its length


@dataclass(frozen=True)
class Usage:
    tokens_in: int
    tokens_out: int


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending
    usage: Usage | None  # None where the server does not say


class Provider(ABC):
    """A wire protocol, as one judge speaks it."""

    OWN_BASE_URL: ClassVar[str]
    KEY_VARIABLE: ClassVar[str]

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings = settings
        self.url = self._url_under(settings.base_url or self.OWN_BASE_URL)
        self.is_hosted = self.url == self._url_under(self.OWN_BASE_URL)

    @property
    def key_variable(self) -> str | None:
        """The provider's usual key goes to the provider alone."""
        return self.settings.api_key_env or (self.KEY_VARIABLE if self.is_hosted else None)

    @abstractmethod
    def _url_under(self, base_url: str) -> str: ...

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]: ...

    @abstractmethod
    def body(self, prompt: Prompt, token_limit: int) -> Json: ...

    @abstractmethod
    def read(self, response: Json) -> Reply: ...

    @abstractmethod
    def is_out_of_money(self, rejection: Rejection) -> bool: ...


def dig(value: Any, *path: str | int) -> Any:
    """What a server's JSON has at the path, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def usage_of(tokens_in: list[Any], tokens_out: Any) -> Usage | None:
    if all(isinstance(count, int) and count >= 0 for count in (*tokens_in, tokens_out)):
        return Usage(sum(tokens_in), tokens_out)
    return None
