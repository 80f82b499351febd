"""The plan file: JSON with a format version and a checksum, and one change to a line."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from qwsync.config import describe_problems
from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.files import read_json_object, replacing, require_replaceable
from qwsync.plan.changes import Change, CreateQuestion, EditQuestion, Plan, SetAside

FORMAT_VERSION = 2
_AGAIN = "Make the plan again with `qwsync plan` or `qwsync fix`."
_LISTS = ("changes", "set_aside")
_IMPORT_KEY = re.compile("[0-9a-f]+")
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def write_plan(plan: Plan, path: Path) -> None:
    head = _adapter(Plan).dump_python(replace(plan, changes=[], set_aside=[]), mode="json")
    values = {name: value for name, value in head.items() if name not in _LISTS}
    checksum = hashlib.sha256(_as_json(values).encode())
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(f'{{"format_version": {FORMAT_VERSION}, "checksum": "'.encode())
        checksum_at = file.tell()
        file.write(f'{checksum.hexdigest()}",\n{_as_json(values)[1:-1]}'.encode())
        for name in _LISTS:
            file.write(f',\n"{name}": ['.encode())
            for number, entry in enumerate(getattr(plan, name)):
                line = _as_json(_entry_values(entry)).encode()
                checksum.update(line)
                file.write((b",\n" if number else b"\n") + line)
            file.write(b"\n]")
        file.write(b"}\n")
        file.seek(checksum_at)
        file.write(checksum.hexdigest().encode())


def read_plan(path: Path) -> Plan:
    body = read_json_object(path, _AGAIN)
    version = require_known_version(body.pop("format_version", None), FORMAT_VERSION, str(path))
    try:
        if body.pop("checksum", None) != _checksum(body, version):
            raise QwsyncError(f"{path} is damaged, or was edited after it was made. {_AGAIN}")
        values = _from_version_1(**body) if version == 1 else body
        plan: Plan = _adapter(Plan).validate_python(values)
        _require_sound(plan)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged: {describe_problems(error)}. {_AGAIN}") from None
    except (ValueError, TypeError, LookupError) as error:
        raise QwsyncError(f"{path} is damaged: {error}. {_AGAIN}") from None
    return plan


def looks_like_plan(path: Path) -> bool:
    """By its first keys, which a damaged plan has too."""
    head = _head(path)
    return b'"format_version"' in head and b'"checksum"' in head


def require_plan_replaceable(path: Path) -> None:
    require_replaceable(path, "a plan", looks_like_plan)
    # A plan from a newer qwsync may have been applied, and this version can't tell.
    if found := re.search(rb'"format_version": *([1-9][0-9]*)', _head(path)):
        require_known_version(int(found[1]), FORMAT_VERSION, str(path))


def digest_of_changes(changes: list[Change]) -> str:
    """Covers all that a change does, but not the file, row or reason that it came from."""
    digest = hashlib.sha256()
    for change in changes:
        digest.update(_adapter_for(change).dump_json(change, exclude={"ref", "reason"}))
    return digest.hexdigest()


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(200)
    except OSError:
        return b""


def _entry_values(entry: Change | SetAside) -> object:
    return _adapter_for(entry).dump_python(entry, exclude_defaults=isinstance(entry, SetAside))


def _checksum(body: dict[str, Any], version: int) -> str:
    """Of the values, so that a change of line ends or indentation does no harm."""
    if version == 1:
        return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
    values = {name: value for name, value in body.items() if name not in _LISTS}
    checksum = hashlib.sha256(_as_json(values).encode())
    for name in _LISTS:
        for entry in body[name]:
            checksum.update(_as_json(entry).encode())
    return checksum.hexdigest()


def _require_sound(plan: Plan) -> None:
    """A plan that qwsync made always passes; one made by another program may not."""
    if not _IMPORT_KEY.fullmatch(plan.id):
        raise ValueError("its id is not hexadecimal")
    targets: set[object] = set()
    for change in plan.question_changes:
        target = change.post_id if isinstance(change, EditQuestion) else change.key
        has_bad_key = isinstance(change, CreateQuestion) and not _IMPORT_KEY.fullmatch(change.key)
        if target in targets or has_bad_key:
            raise ValueError(f"its change for {change.ref} is incomplete or repeats another")
        targets.add(target)


def _adapter_for(value: object) -> TypeAdapter[Any]:
    """That of the union of all changes would try its members in turn."""
    kind: type = type(value)
    return _adapter(kind)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _from_version_1(
    kind: str, steps: list[dict[str, Any]], new_subjects: list[dict[str, str]], **rest: Any
) -> dict[str, Any]:
    """Version 1 had one list of steps. They go by keyword, so that an unknown key is an error."""
    entries = [_from_step(**step) for step in steps]
    subjects = [{"kind": "create subject", "reason": "", "after": one} for one in new_subjects]
    return rest | {
        "command": "plan" if kind == "import" else kind,
        "changes": subjects + [entry for entry in entries if "kind" in entry],
        "set_aside": [entry for entry in entries if "kind" not in entry],
    }


def _from_step(
    action: str,
    file: str | None = None,
    key: str | None = None,
    source: str | None = None,
    post_id: int | None = None,
    before: dict[str, Any] | None = None,
    after: dict[str, Any] | None = None,
    **rest: Any,
) -> dict[str, Any]:
    if after is None:
        return rest | {"action": action}
    new = after["fields"] | {"status": after["status"], "source": source}
    change = rest | {"after": new, "via": "pack" if key else ""}
    if before is None:
        return change | {"kind": "create question", "key": key}
    old = before["fields"] | {"status": before["status"]}
    needs = list(_conditions_of_version_1(old, new, rest["reason"]))
    return change | {"kind": "edit question", "post_id": post_id, "before": old, "needs": needs}


def _conditions_of_version_1(
    old: dict[str, Any], new: dict[str, Any], reason: str
) -> Iterator[dict[str, Any]]:
    if new["status"] == "publish" != old["status"]:
        yield from ({"kind": "never published"}, {"kind": "no live copy"})
    if kept := re.search("move to draft as a duplicate of post ([0-9]+)", reason):
        yield {"kind": "stays published", "post_id": int(kept[1]), "stem": None}
