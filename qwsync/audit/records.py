"""The records of question files that an import would leave out.

The planner finds them, so that the audit and a plan can't disagree. It sits above this package, and
is passed in.
"""

from collections.abc import Callable
from dataclasses import replace

from qwsync.core.question import Question
from qwsync.core.report import Finding, Results, all_refs
from qwsync.core.rules.bench import FILE_LACKS_FIELD
from qwsync.core.rules.plans import RECORD_HELD, RECORD_REJECTED
from qwsync.core.words import listed
from qwsync.corpus.model import Corpus, Library

FindLeftOut = Callable[[Library], list[Finding]]

_NAMES = {"lang": "language", "difficulty": "difficulty"}


def measure_records(
    library: Library, find_left_out: FindLeftOut, lang: str, results: Results
) -> None:
    """Fill in a field that a whole file lacks, whose rejections would hide all other faults."""
    completed = [
        _completed(file, lang, results) if isinstance(file, Corpus) else file
        for file in library.files
    ]
    left_out = find_left_out(replace(library, files=completed))
    for key, rule in (("local.rejected", RECORD_REJECTED), ("local.held", RECORD_HELD)):
        results.measure(key, len(all_refs(one for one in left_out if one.rule == rule.id)))
    results.findings += left_out


def _completed(corpus: Corpus, lang: str, results: Results) -> Corpus:
    from qwsync.match.languages.labels import Labeller  # with numpy, which a quick audit skips

    questions = corpus.questions
    lacking = [name for name in _NAMES if not any(getattr(one, name) for one in questions)]
    if "lang" in lacking and any(Labeller((), lang).guess(questions)):
        lacking.remove("lang")  # a plan finds it from the text
    # An exported table needs only the columns that it edits.
    if not lacking or corpus.rows or corpus.translations is not None:
        return corpus
    if corpus.identical_to is None:
        fields = listed([f"no {_NAMES[name]}" for name in lacking])
        flags = listed([f"--assume-{name}" for name in lacking])
        message = f"{corpus.path} gives {fields}, so an import needs {flags}."
        results.findings.append(FILE_LACKS_FIELD.finding(message, [corpus.path]))

    def complete(question: Question) -> Question:
        return replace(
            question,
            lang=lang if "lang" in lacking else question.lang,
            difficulty="normal" if "difficulty" in lacking else question.difficulty,
        )

    entries = [complete(one) if isinstance(one, Question) else one for one in corpus.entries]
    return replace(corpus, entries=entries)
