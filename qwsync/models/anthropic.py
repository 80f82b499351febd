"""Anthropic's Messages API."""

import re

from qwsync.models.chat import Ending, Prompt, Provider, Reply, dig, usage_of
from qwsync.models.http import Json, Rejection

API_VERSION = "2026-10-21"
_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "schema_enforcement_failed": "malformed",
    "refusal": "refused",
}
_CACHE_COUNTS = ("cache_read_input_tokens", "cache_creation_input_tokens")
# Only its message tells a spend limit's 400 from a bad request's.
_NO_MONEY = re.compile(r"(usage|spend|spending) (limit|cap)|credit balance", re.IGNORECASE)


class Anthropic(Provider):
    OWN_BASE_URL = "https://api.anthropic.com"
    KEY_VARIABLE = "ANTHROPIC_API_KEY"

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
            "output_config": {"format": {"type": "json_schema", "schema": prompt.schema}},
        }

    def read(self, response: Json) -> Reply:
        content = response.get("content")
        blocks = content if isinstance(content, list) else []
        text = "".join(str(block.get("text")) for block in blocks if dig(block, "type") == "text")
        tokens_in = [dig(response, "usage", "input_tokens")]
        tokens_in += [dig(response, "usage", name) or 0 for name in _CACHE_COUNTS]
        usage = usage_of(tokens_in, dig(response, "usage", "output_tokens"))
        return Reply(text, _ENDINGS.get(str(response.get("stop_reason")), "complete"), usage)

    def is_out_of_money(self, rejection: Rejection) -> bool:
        if rejection.status == 400:
            return _NO_MONEY.search(rejection.message) is not None
        return rejection.status == 429 and rejection.wait is None
