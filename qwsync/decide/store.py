"""Change verdicts in decisions.toml, and leave the rest of the file as its operator wrote it."""

import re
import shutil
import tomllib
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import NamedTuple

import tomlkit
from filelock import FileLock, Timeout

from qwsync.core.errors import QwsyncError
from qwsync.decisions import FILE_NAME, Decisions, Verdict, load_decisions
from qwsync.files import replacing

LOCK_WAIT_SECONDS = 30
_NEW_FILE = """\
# What has been settled, so that qwsync does not ask again. Delete an entry to reopen it.
format_version = 1
"""
_VERSION_LINE = re.compile(r"""^([ \t]*["']?format_version["']?[ \t]*=[ \t]*)\d+""", re.MULTILINE)
Changes = Mapping[str, Verdict | None]  # by key; None takes a verdict back


class Stored(NamedTuple):
    added: int
    changed: int = 0
    unchanged: int = 0


def store(verdicts: Changes, folder: Path) -> Stored:
    path = folder / FILE_NAME
    try:
        with FileLock(folder / f".{FILE_NAME}.lock", timeout=LOCK_WAIT_SECONDS):
            before = load_decisions(folder)
            news = {k: v for k, v in verdicts.items() if _says(before.verdicts.get(k)) != _says(v)}
            if news:
                _rewrite(path.resolve(), before, news)
    except Timeout:
        raise QwsyncError(f"Another qwsync decide is writing {path}. Run again.") from None
    except OSError as error:
        raise QwsyncError(f"Cannot write {path}: {error.strerror or error}.") from None
    changed = sum(key in before.verdicts for key in news)
    return Stored(len(news) - changed, changed, len(verdicts) - len(news))


def _says(one: Verdict | None) -> object:
    return one and (one.verdict, one.wording)


def _rewrite(path: Path, before: Decisions, news: Changes) -> None:
    old = path.read_bytes().decode("utf-8-sig") if path.exists() else _NEW_FILE
    text = _edited(old.replace("\r\n", "\n"), before, news)
    # The version rises only with a verdict that needs it, so that older releases read the rest.
    needed = max((one.format_version for one in news.values() if one), default=1)
    if needed > before.format_version:
        text, found = _VERSION_LINE.subn(rf"\g<1>{needed}", text, count=1)
        text = text if found else f"format_version = {needed}\n{text}"
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise QwsyncError(
            f"{path} has its verdicts in an inline table, to which none can be added. "
            "Write each as a [verdicts.KEY] table."
        ) from None
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\r\n" if "\r\n" in old else "\n")
        if path.exists():
            shutil.copymode(path, partial)


def _edited(text: str, before: Decisions, news: Changes) -> str:
    if changed := {key: one for key, one in news.items() if key in before.verdicts}:
        document = tomlkit.parse(text)
        stored = document["verdicts"]
        assert isinstance(stored, MutableMapping)
        for key, one in changed.items():
            if one is None:
                del stored[key]
                continue
            stored[key]["verdict"] = one.verdict
            stored[key].pop("wording", None)
            if one.wording:
                stored[key]["wording"] = one.wording
        text = tomlkit.dumps(document)
    # Appended as text: tomlkit takes longer over each table that it adds to a document.
    tables = [_table(key, one) for key, one in news.items() if one and key not in changed]
    return "\n".join([text.removesuffix("\n") + "\n", *tables])


def _table(key: str, one: Verdict) -> str:
    # tomlkit writes some control characters in a form that TOML 1.0 lacks.
    about = ["".join(c if c.isprintable() else " " for c in stem) for stem in one.about]
    return f"[verdicts.{key}]\n" + tomlkit.dumps(
        one.model_dump(exclude_none=True) | {"about": about}
    )
