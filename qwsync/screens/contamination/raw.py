"""The text of each record as a line-based file has it."""

import csv
from collections.abc import Iterator, Sequence
from itertools import pairwise

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.corpus.files import Found, load, source_of
from qwsync.corpus.model import Corpus
from qwsync.corpus.records import BadFileError, NoCorpusError, lines_of


def is_line_based(corpus: Corpus) -> bool:
    has_sheets = corpus.entries[0].ref.startswith(f"{corpus.path}#")  # a sheet can have any name
    return corpus.node in ("jsonl", "csv", "tsv", "aiken", "gift") and not has_sheets


def raw_records(corpus: Corpus, questions: Sequence[Question]) -> list[str]:
    try:
        records = _by_number(corpus, _lines(corpus))
        return [records[_number(question.ref)] for question in questions]
    except (BadFileError, NoCorpusError, KeyError):
        raise QwsyncError(
            f"{corpus.path} gave other text when it was read again. Give a regular file that "
            "nothing is writing to, or use --render."
        ) from None


def _lines(corpus: Corpus) -> list[str]:
    file = Found(corpus.path, corpus.location, named=False)  # which refuses a pipe
    return list(lines_of(source_of(file, load(file), Pinned()).text))


def _number(ref: str) -> int:
    return int(ref.rpartition(":")[2])


def _by_number(corpus: Corpus, lines: list[str]) -> dict[int, str]:
    if corpus.node == "jsonl":
        return dict(enumerate(lines, 1))
    if corpus.node in ("csv", "tsv"):
        # Under another separator than the file's, a cell of several lines falls apart.
        tables = (list(_rows(lines, separator)) for separator in ",;\t|")
        fewest_rows = min(tables, key=len)
        return dict(enumerate(fewest_rows, 1))
    starts = [*(_number(entry.ref) for entry in corpus.entries), len(lines) + 1]
    return {start: _block(lines[start - 1 : end - 1]) for start, end in pairwise(starts)}


def _block(lines: list[str]) -> str:
    """An Aiken or GIFT question, without the blank lines, comments and categories after it."""
    while lines and (lines[-1].isspace() or lines[-1].lstrip().startswith(("//", "$CATEGORY"))):
        lines.pop()
    return "".join(lines)


def _rows(lines: list[str], separator: str) -> Iterator[str]:
    """Numbered as refs are: a row with broken quotes is one line."""
    start = 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            next(reader)
            end = start + reader.line_num
        except csv.Error:
            end = start + 1
        yield "".join(lines[start:end])
        start = end
