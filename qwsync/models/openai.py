"""OpenAI's Chat Completions API, which most local servers speak too."""

from qwsync.models.chat import Ending, Prompt, Provider, Reply, dig, usage_of
from qwsync.models.http import Json, Rejection

_ENDINGS: dict[str, Ending] = {"length": "cut_off", "content_filter": "refused"}


class OpenAI(Provider):
    OWN_BASE_URL = "https://api.openai.com/v1"
    KEY_VARIABLE = "OPENAI_API_KEY"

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
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": prompt.name, "strict": True, "schema": prompt.schema},
            },
        }
        if self.settings.temperature is not None:
            body["temperature"] = self.settings.temperature
        return body

    def read(self, response: Json) -> Reply:
        choice = dig(response, "choices", 0)
        ending = _ENDINGS.get(str(dig(choice, "finish_reason")), "complete")
        if dig(choice, "message", "refusal"):
            ending = "refused"
        text = dig(choice, "message", "content")
        counts = response.get("usage")
        usage = usage_of([dig(counts, "prompt_tokens")], dig(counts, "completion_tokens"))
        return Reply(text if isinstance(text, str) else "", ending, usage)

    def is_out_of_money(self, rejection: Rejection) -> bool:
        return rejection.status == 429 and rejection.kind == "insufficient_quota"
