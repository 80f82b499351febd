"""One request to a chat model and its reply, for each provider's API."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError, create_model

from qwsync.config import JudgeSettings
from qwsync.core.errors import QwsyncError
from qwsync.screens.models.http import Endpoint, Json, dig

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
    SCHEMA_FIELD: ClassVar[str]  # of the body

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings = settings
        self.url = self._url_under(settings.base_url or self.OWN_BASE_URL)
        self.is_hosted = self.url == self._url_under(self.OWN_BASE_URL)
        # The provider's usual key goes to the provider alone.
        self._variable = settings.api_key_env or (self.KEY_VARIABLE if self.is_hosted else None)
        self._key = os.environ.get(self._variable, "").strip() if self._variable else None

    def endpoint(self, url: str) -> Endpoint:
        return Endpoint(url, self.headers(self._key), self._key, self.settings.timeout)

    def require_key(self) -> None:
        name, server = self._variable, self.settings.base_url or self.url
        if self._key == "":
            raise QwsyncError(f"{name} is not set. Put the API key for {server} in it.")
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise QwsyncError(f"{name} holds characters that no API key has. Set it again.")

    @abstractmethod
    def _url_under(self, base_url: str) -> str: ...

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]: ...

    @abstractmethod
    def body(self, prompt: Prompt, token_limit: int) -> Json: ...

    @abstractmethod
    def read(self, response: Json) -> Reply: ...


def usage_of(tokens_in: list[Any], tokens_out: Any) -> Usage | None:
    if all(isinstance(count, int) and count >= 0 for count in (*tokens_in, tokens_out)):
        return Usage(sum(tokens_in), tokens_out)
    return None


API_VERSION = "2026-10-21"
_ANTHROPIC_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "schema_enforcement_failed": "malformed",
    "refusal": "refused",
}
_CACHE_COUNTS = ("cache_read_input_tokens", "cache_creation_input_tokens")


class Anthropic(Provider):
    OWN_BASE_URL = "https://api.anthropic.com"
    KEY_VARIABLE = "ANTHROPIC_API_KEY"
    SCHEMA_FIELD = "output_config"

    def _url_under(self, base_url: str) -> str:
        return f"{base_url.removesuffix('/v1')}/v1/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": API_VERSION} | ({"x-api-key": key} if key else {})

    def body(self, prompt: Prompt, token_limit: int) -> Json:
        return {
            "model": self.settings.model,
            "max_tokens": token_limit,
            "system": prompt.instructions,
            "messages": [{"role": "user", "content": prompt.data}],
            self.SCHEMA_FIELD: {"format": {"type": "json_schema", "schema": prompt.schema}},
        }

    def read(self, response: Json) -> Reply:
        content = response.get("content")
        blocks = content if isinstance(content, list) else []
        text = "".join(str(block.get("text")) for block in blocks if dig(block, "type") == "text")
        tokens_in = [dig(response, "usage", "input_tokens")]
        tokens_in += [dig(response, "usage", name) or 0 for name in _CACHE_COUNTS]
        usage = usage_of(tokens_in, dig(response, "usage", "output_tokens"))
        return Reply(
            text, _ANTHROPIC_ENDINGS.get(str(response.get("stop_reason")), "complete"), usage
        )


_OPENAI_ENDINGS: dict[str, Ending] = {"length": "cut_off", "content_filter": "refused"}


class OpenAI(Provider):
    OWN_BASE_URL = "https://api.openai.com/v1"
    KEY_VARIABLE = "OPENAI_API_KEY"
    SCHEMA_FIELD = "response_format"

    def _url_under(self, base_url: str) -> str:
        return f"{base_url}/chat/completions"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, prompt: Prompt, token_limit: int) -> Json:
        # OpenAI's reasoning models take only the first name, and Ollama only the second.
        usual_field = "max_completion_tokens" if self.is_hosted else "max_tokens"
        body: Json = {
            "model": self.settings.model,
            self.settings.max_tokens_field or usual_field: token_limit,
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": prompt.data},
            ],
            self.SCHEMA_FIELD: {
                "type": "json_schema",
                "json_schema": {"name": prompt.name, "strict": True, "schema": prompt.schema},
            },
        }
        if self.settings.temperature is not None:
            body["temperature"] = self.settings.temperature
        return body

    def read(self, response: Json) -> Reply:
        choice = dig(response, "choices", 0)
        ending = _OPENAI_ENDINGS.get(str(dig(choice, "finish_reason")), "complete")
        if dig(choice, "message", "refusal"):
            ending = "refused"
        text = dig(choice, "message", "content")
        counts = response.get("usage")
        usage = usage_of([dig(counts, "prompt_tokens")], dig(counts, "completion_tokens"))
        return Reply(text if isinstance(text, str) else "", ending, usage)


TEXT: Json = {"type": "string"}
_FENCE = "```"
# Some chat templates supply the opening tag themselves, so only the closing one is looked for.
_THOUGHTS_END = re.compile(r"</(?:think|thinking|thought)>")


class MalformedError(ValueError):
    """A reply does not have the shape that was asked for."""


def one_of(words: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(words)}


def record(properties: Mapping[str, Json]) -> Json:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def sketch(schema: Json) -> str:
    """The shape as a prompt states it, for servers that ignore a schema."""
    if "properties" in schema:
        fields = (f'"{name}": {sketch(part)}' for name, part in schema["properties"].items())
        return "{" + ", ".join(fields) + "}"
    return " or ".join(f'"{word}"' for word in schema.get("enum", ["..."]))


def parse(text: str, schema: Json) -> Json:
    """The reply's object, with only the schema's properties. Thoughts or a fence may precede it."""
    if not text.lstrip().startswith(("{", _FENCE)):
        text = _THOUGHTS_END.split(text, maxsplit=1)[-1]
    if _FENCE in text and not text.lstrip().startswith("{"):
        text = text.partition(_FENCE)[2].rpartition(_FENCE)[0]
        text = text.removeprefix("json").removeprefix("JSON")
    try:
        reply = _reply_model(json.dumps(schema)).model_validate(json.loads(text, strict=False))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "it"
        raise MalformedError(f"{place} is missing or not of the form asked for") from None
    except (ValueError, RecursionError):
        raise MalformedError("it is not JSON") from None
    return reply.model_dump()


@lru_cache(maxsize=256)
def _reply_model(schema: str) -> type[BaseModel]:
    """The schema stays plain JSON, because the cache's keys depend on its exact form."""
    parts = json.loads(schema)["properties"]
    fields: Json = {name: (_field_type(part), ...) for name, part in parts.items()}
    return create_model("Reply", **fields)


def _field_type(schema: Json) -> Any:
    if "properties" in schema:
        return _reply_model(json.dumps(schema))
    if "enum" not in schema:
        # JSON can spell half a surrogate pair, which no file or terminal takes.
        return Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]
    words = {word.casefold(): word for word in schema["enum"]}
    return Annotated[str, BeforeValidator(lambda word: words.get(str(word).strip().casefold()))]
