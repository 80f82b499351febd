"""GIFT and Moodle XML file a question under one category, which holds until the next."""

from collections.abc import Iterator, Sequence

from qwsync.core.question import Question
from qwsync.corpus.writers.interface import Outgoing

_TOP = "$course$/top"


def with_categories(questions: Sequence[Outgoing]) -> Iterator[tuple[str | None, Question]]:
    """Each question, with the path of its first subject wherever that changes."""
    current = _TOP
    for one in questions:
        steps = [" ".join(slug.split()).replace("/", "//") for slug in one.question.subjects[:1]]
        path = "/".join([_TOP, *steps])
        yield None if path == current else path, one.question
        current = path
