"""A file's questions as the texts that a model may have been trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Formatter

from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.corpus.model import Corpus
from qwsync.screens.contamination.raw import is_line_based, raw_records
from qwsync.screens.material import Material, nothing_to_screen
from qwsync.screens.models.causal_scoring import Order

BENCH_PATH = "(bench)"
USUAL_FORMAT = "{stem} {answer}"
_FIELDS = ("stem", "answer", "choices", "explanation")


@dataclass(frozen=True)
class Pack:
    """A file, or a bench, that is tested on its own."""

    path: str
    examples: Order
    questions: int  # more than the examples, past --max-examples
    copy_of: str | None = None


class Renderer:
    def __init__(self, form: str | None, max_examples: int) -> None:
        self._form = None if form is None else _checked(form.replace("\\n", "\n"))
        self._max_examples = max_examples

    def packs(self, material: Material, results: Results) -> list[Pack]:
        """One for each file, and one for a bench in the order of its post IDs."""
        packs = list(map(self.of_file, material.library.corpora)) if material.library else []
        if material.on_bench is not None:
            by_id = sorted(material.on_bench, key=lambda question: int(question.ref))
            packs.append(self.of_questions(BENCH_PATH, by_id))
        if not any(pack.examples for pack in packs):
            raise nothing_to_screen("There is no question to test.", results)
        return packs

    def of_file(self, corpus: Corpus) -> Pack:
        questions = corpus.questions
        if corpus.identical_to:
            return Pack(corpus.path, (), len(questions), corpus.identical_to)
        if self._form is None and is_line_based(corpus):
            texts = raw_records(corpus, questions[: self._max_examples])
            return Pack(corpus.path, tuple(map(_ended, texts)), len(questions))
        return self.of_questions(corpus.path, questions)

    def of_questions(self, path: str, questions: Sequence[Question]) -> Pack:
        texts = map(self._rendered, questions[: self._max_examples])
        return Pack(path, tuple(map(_ended, texts)), len(questions))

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
