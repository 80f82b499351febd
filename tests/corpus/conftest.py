import io
from dataclasses import dataclass

import openpyxl
import pytest

from qwsync.config import CorporaSettings, Pinned
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume, LeftOut, Library


@dataclass
class Outcome:
    library: Library

    @property
    def questions(self):
        return [question for corpus in self.library.corpora for question in corpus.questions]

    @property
    def asked(self):
        """Each question as its stem, choices and right answer."""
        return [(q.stem, list(q.choices), q.answer) for q in self.questions]

    @property
    def answers(self):
        return [question.answer for question in self.questions]

    @property
    def left_out(self):
        return [f"{entry.kind}: {entry.reason}" for entry in self.left_out_records]

    @property
    def left_out_records(self):
        return [entry for entry in self.library.entries if isinstance(entry, LeftOut)]

    @property
    def rules(self):
        return [finding.rule for finding in self.library.findings]

    @property
    def messages(self):
        return "\n".join(finding.message for finding in self.library.findings)


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file. The default name gives the format no hint."""

    def read(content, name="pack", **pinned):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        settings = CorporaSettings(mapping={name: Pinned(**pinned)})
        return Outcome(read_paths([tmp_path / name], settings, Assume()))

    return read


@pytest.fixture(scope="session")
def workbook():
    """The bytes of an xlsx file with a sheet for each list of rows."""

    def workbook(*sheets, edit=lambda sheet: None):
        book = openpyxl.Workbook()
        for at, rows in enumerate(sheets):
            sheet = book.create_sheet() if at else book.active
            for row in rows:
                sheet.append(row)
            edit(sheet)
        book.save(data := io.BytesIO())
        return data.getvalue()

    return workbook
