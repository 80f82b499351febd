"""`read`: the questions of a file, as qwsync understood them."""

from pydantic import Field

from qwsync.api._inputs import PathArg, read_library
from qwsync.config import load_config
from qwsync.core.report import Report, Results, Value
from qwsync.corpus.model import Assume, Skipped


class ReadQuestion(Value):
    ref: str
    type: str | None
    stem: str
    choices: tuple[str, ...]
    correct_idx: int | None
    explanation: str | None
    lang: str | None
    difficulty: str | None
    subjects: tuple[str, ...]


class ReadReport(Report):
    command: str = "read"
    questions: list[ReadQuestion]
    mappings: dict[str, dict[str, str]] = Field(exclude=True)  # by path
    skipped: list[Skipped] = Field(exclude=True)


def read(
    path: PathArg,
    *,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> ReadReport:
    """List the questions of a file or folder. Records that give none are in the findings."""
    library = read_library(path, load_config(config), Assume(assume_lang, assume_difficulty))
    questions = [
        ReadQuestion.model_validate(question, from_attributes=True)
        for corpus in library.corpora
        for question in corpus.questions
    ]
    results = Results(findings=library.findings)
    records = [corpus.records for corpus in library.corpora]
    results.measure("read.records", sum(records) + sum(file.records for file in library.skipped))
    results.measure("read.questions", len(questions))
    mappings = {corpus.path: corpus.mapping for corpus in library.corpora}
    return ReadReport.of(results, questions=questions, mappings=mappings, skipped=library.skipped)
