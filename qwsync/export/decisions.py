"""Add verdicts to decisions.toml, and leave the rest of the file as its operator wrote it."""

import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path

import tomlkit
from filelock import FileLock, Timeout
from pydantic import Field

from qwsync.core.errors import QwsyncError
from qwsync.core.report import Report, Results
from qwsync.core.rules.export import VERDICT_UNUSED
from qwsync.core.words import counted, listed
from qwsync.decisions import FILE_NAME, FORMAT_VERSION, Decisions, Verdict, load_decisions
from qwsync.export.review_sheet import SheetVerdicts
from qwsync.files import replacing

LOCK_WAIT_SECONDS = 30
_NEW_FILE = f"""\
# What has been settled, so that qwsync does not ask again. Delete an entry to reopen it.
format_version = {FORMAT_VERSION}
"""


class DecideReport(Report):
    command: str = "decide"
    path: str = Field(exclude=True)  # of decisions.toml


def store(marked: SheetVerdicts, folder: Path) -> DecideReport:
    path = folder / FILE_NAME
    try:
        with FileLock(folder / f".{FILE_NAME}.lock", timeout=LOCK_WAIT_SECONDS):
            before = load_decisions(folder)
            news = {k: v for k, v in marked.verdicts.items() if before.verdict(k) != v.verdict}
            if news:
                _rewrite(path.resolve(), before, news)
    except Timeout:
        raise QwsyncError(f"Another qwsync decide is writing {path}. Run again.") from None
    except OSError as error:
        raise QwsyncError(f"Cannot write {path}: {error.strerror or error}.") from None
    results = Results()
    changed = sum(key in before.verdicts for key in news)
    results.measure("decide.added", len(news) - changed)
    results.measure("decide.changed", changed)
    results.measure("decide.unchanged", len(marked.verdicts) - len(news))
    results.measure("decide.undecided", marked.undecided)
    if marked.unused:
        what = f"{counted(len(marked.unused), 'verdict')} not stored ({listed(marked.unused, 5)})"
        message = f"{what}: no verdict settles such a row."
        results.findings.append(VERDICT_UNUSED.finding(message, marked.unused))
    return DecideReport.of(results, path=str(path))


def _rewrite(path: Path, before: Decisions, news: Mapping[str, Verdict]) -> None:
    old = path.read_bytes().decode("utf-8-sig") if path.exists() else _NEW_FILE
    text = _edited(old.replace("\r\n", "\n"), before, news)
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


def _edited(text: str, before: Decisions, news: Mapping[str, Verdict]) -> str:
    if changed := [key for key in news if key in before.verdicts]:
        document = tomlkit.parse(text)
        stored = document["verdicts"]
        assert isinstance(stored, Mapping)
        for key in changed:
            stored[key]["verdict"] = news[key].verdict
        text = tomlkit.dumps(document)
    # Appended as text: tomlkit takes longer over each table that it adds to a document.
    tables = [_table(key, one) for key, one in news.items() if key not in before.verdicts]
    return "\n".join([text.removesuffix("\n") + "\n", *tables])


def _table(key: str, one: Verdict) -> str:
    # tomlkit writes some control characters in a form that TOML 1.0 lacks.
    about = ["".join(c if c.isprintable() else " " for c in stem) for stem in one.about]
    return f"[verdicts.{key}]\n" + tomlkit.dumps({"verdict": one.verdict, "about": about})
