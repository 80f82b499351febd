"""The plan file: JSON with a format version and a checksum."""

import hashlib
import json
import re
from pathlib import Path

from pydantic import ValidationError

from qwsync.config import describe_problems
from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.files import read_json_object, replacing
from qwsync.plan.model import Plan

FORMAT_VERSION = 1
_AGAIN = "Make the plan again with `qwsync plan` or `qwsync fix`."


def write_plan(plan: Plan, path: Path) -> None:
    body = plan.model_dump(mode="json", exclude_defaults=True)
    whole = {"format_version": FORMAT_VERSION, "checksum": _checksum(body), **body}
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        json.dump(whole, file, ensure_ascii=False, indent=1)
        file.write("\n")


def read_plan(path: Path) -> Plan:
    body = read_json_object(path, _AGAIN)
    require_known_version(body.pop("format_version", None), FORMAT_VERSION, str(path))
    if body.pop("checksum", None) != _checksum(body):
        raise QwsyncError(f"{path} is damaged, or was edited after it was made. {_AGAIN}")
    try:
        return Plan.model_validate(body)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged: {describe_problems(error)}. {_AGAIN}") from None


def looks_like_plan(path: Path) -> bool:
    """By its first keys, which a damaged plan has too."""
    head = _head(path)
    return b'"format_version"' in head and b'"checksum"' in head


def require_not_newer(path: Path) -> None:
    if found := re.search(rb'"format_version": *([1-9][0-9]*)', _head(path)):
        require_known_version(int(found[1]), FORMAT_VERSION, str(path))


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(200)
    except OSError:
        return b""


def _checksum(body: dict[str, object]) -> str:
    """Of the values, so that a change of line ends or indentation does no harm."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
