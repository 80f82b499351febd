"""What a screen is given: files, a bench, or both."""

from dataclasses import dataclass, replace

from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.corpus.model import Library

_CAUSES_SHOWN = 5


@dataclass(frozen=True)
class Material:
    library: Library | None
    on_bench: list[Question] | None  # its published questions and drafts

    def questions(self) -> list[Question]:
        """A file's question that names no `source` gets its file as that."""
        questions = []
        for corpus in self.library.originals if self.library else ():
            for question in corpus.questions:
                questions.append(replace(question, source=question.source or corpus.path))
        return questions + (self.on_bench or [])


def nothing_to_screen(message: str, results: Results) -> QwsyncError:
    """No report follows, so the error itself says what could not be read."""
    causes = [finding.message for finding in results.findings[:_CAUSES_SHOWN]]
    return QwsyncError("\n".join([message, *causes]))
