"""The shape of a reply: the part of JSON Schema that every provider takes, and its local check."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from qwsync.screens.models.http import Json

TEXT: Json = {"type": "string"}
_FENCE = "```"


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
    """The reply's object, with only the schema's properties. It may stand in a code fence."""
    if _FENCE in text and not text.lstrip().startswith("{"):
        text = text.partition(_FENCE)[2].rpartition(_FENCE)[0]
        text = text.removeprefix("json").removeprefix("JSON")
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise MalformedError("it is not JSON") from None
    parsed: Json = _checked(value, schema, "it")
    return parsed


def _checked(value: Any, schema: Json, name: str) -> Any:
    if "properties" in schema:
        if not isinstance(value, dict):
            raise MalformedError(f"{name} is missing or not an object")
        parts = schema["properties"].items()
        return {key: _checked(value.get(key), part, key) for key, part in parts}
    if not isinstance(value, str):
        raise MalformedError(f"{name} is missing or not text")
    if "enum" not in schema:
        return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair
    for word in schema["enum"]:
        if word.casefold() == value.strip().casefold():
            return word
    raise MalformedError(f"{name} is none of the allowed words")
