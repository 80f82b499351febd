"""A file's questions as the texts that a model may have been trained on."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from string import Formatter

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.corpus.files import Found, load, source_of
from qwsync.corpus.model import Corpus
from qwsync.corpus.records import BadFileError, NoCorpusError, lines_of
from qwsync.screens.material import Material, nothing_to_screen
from qwsync.screens.models.scoring import Order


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


BENCH_PATH = "(bench)"
USUAL_FORMAT = "{stem} {answer}"
_FIELDS = ("stem", "answer", "choices", "explanation")


@dataclass(frozen=True)
class ExampleFile:
    """A file, or a bench, that is tested on its own."""

    path: str
    examples: Order
    questions: int  # more than the examples, past --max-examples
    copy_of: str | None = None


class Renderer:
    def __init__(self, form: str | None, max_examples: int) -> None:
        self._form = None if form is None else _checked(form.replace("\\n", "\n"))
        self._max_examples = max_examples

    def packs(self, material: Material, results: Results) -> list[ExampleFile]:
        """One for each file, and one for a bench in the order of its post IDs."""
        packs = list(map(self.of_file, material.library.corpora)) if material.library else []
        if material.on_bench is not None:
            by_id = sorted(material.on_bench, key=lambda question: int(question.ref))
            packs.append(self.of_questions(BENCH_PATH, by_id))
        if not any(pack.examples for pack in packs) and not material.is_narrowed:
            raise nothing_to_screen("There is no question to test.", results)
        return packs

    def of_file(self, corpus: Corpus) -> ExampleFile:
        questions = corpus.questions
        if corpus.identical_to:
            return ExampleFile(corpus.path, (), len(questions), corpus.identical_to)
        if self._form is None and is_line_based(corpus):
            texts = raw_records(corpus, questions[: self._max_examples])
            return ExampleFile(corpus.path, tuple(map(_ended, texts)), len(questions))
        return self.of_questions(corpus.path, questions)

    def of_questions(self, path: str, questions: Sequence[Question]) -> ExampleFile:
        texts = map(self._rendered, questions[: self._max_examples])
        return ExampleFile(path, tuple(map(_ended, texts)), len(questions))

    def _rendered(self, question: Question) -> str:
        return (self._form or USUAL_FORMAT).format(
            stem=question.stem,
            answer=question.answer or "",
            choices=", ".join(question.choices),
            explanation=question.explanation or "",
        )


def _ended(text: str) -> str:
    """One newline, whatever the file has. Half a surrogate pair would stop a tokenizer."""
    whole = text.encode(errors="replace").decode()
    return whole.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n") + "\n"


def _checked(form: str) -> str:
    advice = (
        "Use {stem}, {answer}, {choices} or {explanation}, as in --render 'Q: {stem} A: {answer}', "
        "and double any other brace."
    )
    try:
        fields = [part[1:] for part in Formatter().parse(form) if part[1] is not None]
    except ValueError:
        raise QwsyncError(f"--render has a brace without its partner. {advice}") from None
    if not fields:
        raise QwsyncError(f"--render has no field. {advice}")
    for name, specification, conversion in fields:
        if name not in _FIELDS or specification or conversion:
            raise QwsyncError(f"--render has a field that is not known, at {{{name}. {advice}")
    return form
