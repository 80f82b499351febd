"""The texts that are judged, their tokens, and the tables that they are read from."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.fingerprint import plain_text
from qwsync.core.question import Question
from qwsync.core.report import Finding, Results
from qwsync.core.rules.reading import RECORD_UNREADABLE
from qwsync.core.words import excerpt
from qwsync.corpus.detect import read_parts
from qwsync.corpus.files import open_source
from qwsync.corpus.names import compact
from qwsync.corpus.records import BadFileError, NoCorpusError, Part, Record, RecordError, text_of
from qwsync.screens.english import MARKS

STEM, EXPLANATION, RESPONSE = "stem", "explanation", "response"
Tokens = tuple[str, ...]

TOKEN = re.compile(rf"\w[\w{MARKS}]*")
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def readable(text: str) -> str:
    """The text without markup. A tag parts the words on its two sides."""
    return plain_text(text.replace("<", " <"))


def tokens_of(text: str) -> Tokens:
    return tuple(map(sys.intern, map(str.casefold, TOKEN.findall(readable(text)))))


def runs_of(tokens: Tokens, length: int) -> Iterator[Tokens]:
    """Every run of that many tokens, from left to right."""
    return zip(*(tokens[skip:] for skip in range(length)), strict=False)


@dataclass(slots=True)
class Text:
    ref: str
    kind: str
    text: str
    prompt: str = ""
    id: str | None = None
    is_high: bool | None = None  # its label, where it has one
    tokens: Tokens = field(init=False)

    def __post_init__(self) -> None:
        self.tokens = tokens_of(self.text)

    @property
    def group(self) -> Tokens:
        """What makes two texts independent: their prompts, or themselves if they have none."""
        return tokens_of(self.prompt) or self.tokens

    @property
    def why_not_judged(self) -> str | None:
        if not self.tokens:
            return "without a word"
        if not self.text.isascii() and len(_UNSPACED.findall(self.text)) > len(self.tokens):
            return "in a script without spaces between words, such as Chinese"
        return None


def texts_in(questions: Iterable[Question]) -> Iterator[Text]:
    for question in questions:
        yield Text(question.ref, STEM, question.stem, id=question.source_id)
        if explanation := question.explanation:
            yield Text(question.ref, EXPLANATION, explanation, question.stem, question.source_id)


SHORTEST_PIECE = 4  # tokens

_GAP = re.compile(r"\{[^{}]*+\}")
_SENTENCE_END = re.compile(r"""[.!?]["'”’“»«)\]]*+(?=\s|$)|[。؟।]""")


@dataclass(frozen=True, slots=True, eq=False)
class SubTemplate:
    tokens: Tokens
    origin: str  # in words for a finding: the list's line, or the mined phrase


def cut_sentences(text: str, origin: str) -> list[SubTemplate]:
    sentences = map(tokens_of, _SENTENCE_END.split(readable(text)))
    return [SubTemplate(tokens, origin) for tokens in sentences if len(tokens) >= SHORTEST_PIECE]


def cut_template(template: str, origin: str) -> list[SubTemplate]:
    return [piece for part in _GAP.split(template) for piece in cut_sentences(part, origin)]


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
