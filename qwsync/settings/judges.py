"""`[judges.NAME]` in qwsync.toml, and the choice of a judge from it or from the command line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, ValidationError, field_validator, model_validator

from qwsync.core.assumptions import Settings
from qwsync.core.errors import QwsyncError
from qwsync.core.words import listed
from qwsync.settings.toml import describe_problems

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class JudgeSettings(Settings):
    provider: Literal["anthropic", "openai"]
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: str | None = None
    temperature: Amount | None = None
    max_tokens: PositiveInt | None = None
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    price_in: Amount | None = None  # per million tokens
    price_out: Amount | None = None
    timeout: float = Field(default=300, gt=0, le=86_400)  # seconds

    @field_validator("base_url")
    @classmethod
    def _is_plain_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if "@" in url or "?" in url or "#" in url:
            raise ValueError("it may hold no login or query; name a key in a judge's api_key_env")
        if not _is_http_url(url):
            raise ValueError("give a URL such as http://localhost:8080/v1")
        return url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        # Messages show the name, so a key that was pasted here must not pass for one.
        if name is not None and not (name.isidentifier() and name == name.upper()):
            raise ValueError("give the name of an environment variable, in capitals, not the key")
        return name

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.price_in is None) != (self.price_out is None):
            raise ValueError("give both prices, in and out, or neither")
        if self.provider == "anthropic" and self.temperature is not None:
            raise ValueError("Anthropic takes no temperature")
        if self.provider == "anthropic" and self.max_tokens_field == "max_completion_tokens":
            raise ValueError("Anthropic takes no max_completion_tokens")
        return self


@dataclass(frozen=True)
class JudgeChoice:
    """Prices that are given here hold for every judge."""

    configured: Mapping[str, JudgeSettings]
    price_in: float | None = None
    price_out: float | None = None

    def main(
        self, name: str | None, provider: str | None, model: str | None, base_url: str | None
    ) -> JudgeSettings | None:
        if provider is None and model is None and base_url is None:
            return self.named(name)
        if name is not None:
            # A mix could send the named judge's key to another URL.
            raise QwsyncError("Give either --judge, or --provider, --model and --base-url.")
        if provider is None or model is None:
            raise QwsyncError("A judge needs both --provider anthropic|openai and --model NAME.")
        return self._priced({"provider": provider, "model": model, "base_url": base_url})

    def named(self, name: str | None) -> JudgeSettings | None:
        if name is None:
            return None
        if name not in self.configured:
            known = listed(list(self.configured)) or "none"
            raise QwsyncError(f"qwsync.toml has no [judges.{name}]; it has {known}.")
        return self._priced(self.configured[name].model_dump())

    def _priced(self, fields: dict[str, object]) -> JudgeSettings:
        if (self.price_in is None) != (self.price_out is None):
            raise QwsyncError("Give both --price-in and --price-out, or neither.")
        if self.price_in is not None:
            fields |= {"price_in": self.price_in, "price_out": self.price_out}
        try:
            return JudgeSettings.model_validate(fields)
        except ValidationError as error:
            raise QwsyncError(f"The judge is not usable. {describe_problems(error)}.") from None


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        return False
