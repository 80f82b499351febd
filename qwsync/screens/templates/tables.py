"""Tables of responses and of labelled texts, in any format that a question table may have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Results
from qwsync.core.rules.reading import RECORD_UNREADABLE
from qwsync.core.words import excerpt
from qwsync.corpus.files import open_source
from qwsync.corpus.formats import read_parts
from qwsync.corpus.names import compact
from qwsync.corpus.records import BadFileError, NoCorpusError, Part, Record, RecordError, text_of
from qwsync.screens.templates.texts import RESPONSE, Text

# The readers look for a header that names a stem and its choices. These stand in for them.
_AS_QUESTIONS = Pinned(stem="prompt", choices=("text", "response"))
_IS_HIGH = {"none": False, "low": False, "high": True}
_compact = lru_cache(maxsize=1024)(compact)


@dataclass(frozen=True, slots=True)
class _Row:
    text: Text
    label: str


def read_responses(path: Path, results: Results) -> list[Text]:
    return [row.text for row in _read(path, results.findings)]


def read_labels(path: Path, results: Results) -> list[Text]:
    rows = _read(path, results.findings)
    for row in rows:
        row.text.is_high = _IS_HIGH.get(row.label.casefold())
        if row.text.is_high is None:
            found = f'the label "{excerpt(row.label, 40)}"' if row.label else "no label"
            raise QwsyncError(f"{row.text.ref} has {found}. Set its label to none, low or high.")
    return [row.text for row in rows]


def _read(path: Path, findings: list[Finding]) -> list[_Row]:
    source, known = open_source(path, _AS_QUESTIONS), len(findings)
    try:
        rows = [row for part in read_parts(source) for row in _rows(path, part, findings)]
    except BadFileError as error:
        raise QwsyncError(f"Cannot read {path}: {error}.") from None
    except NoCorpusError:
        rows = []
    if not rows:
        cause = f" {findings[known].message}" if findings[known:] else ""
        raise QwsyncError(
            f"{path} gives no texts.{cause} It needs rows under the columns prompt (which may be "
            "empty) and text (or response), as CSV, TSV, xlsx, JSON or JSON Lines."
        )
    for note in source.notes:
        refs = [f"{path}:{line}" for line in note.lines] or [str(path)]
        findings.append(note.rule.finding(f"{path}: {note.text}.", refs))
    return rows


def _rows(path: Path, part: Part, findings: list[Finding]) -> Iterator[_Row]:
    where = f"{path}#{part.sheet}" if part.sheet else str(path)
    for record in part.records:
        ref = f"{where}:{record.number}"
        try:
            if record.values or record.problem:
                yield _row(ref, record)
        except RecordError as error:
            findings.append(RECORD_UNREADABLE.finding(f"{ref}: {error.reason}.", [ref]))


def _row(ref: str, record: Record) -> _Row:
    if record.problem:
        raise record.problem
    values = {_compact(name): value for name, value in reversed(record.values.items())}
    if not values.keys() & {"text", "response"}:
        raise RecordError("it has no text or response")

    def cell(name: str) -> str:
        return text_of(values.get(name))

    kind = cell("kind").casefold() or RESPONSE
    text = Text(ref, kind, cell("text") or cell("response"), cell("prompt"), cell("id") or None)
    label = values.get("label")
    return _Row(text, label.strip() if isinstance(label, str) else "")
