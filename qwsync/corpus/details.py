"""What a record says beside its stem, choices and key."""

import re
from collections.abc import Mapping
from functools import lru_cache

from qwsync.core.question import Context, Question
from qwsync.corpus import vocabulary
from qwsync.corpus.cells import items_of
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import IMAGE, MAX_CELL_LENGTH, BadCell, RecordError, text_of, texts_of

_SUBJECT_SEPARATORS = re.compile(r"[|;\n]")
_NESTED = (list, dict)
_NO_IMAGE = ("false", "no", "none", "n/a", "-", "0")


def described(ref: str, stem: str, values: Mapping[str, object], layout: Layout) -> Question:
    """The question, as yet without choices and key."""
    question = Question(ref, stem, (), None, lang=layout.stem_lang)
    for_review = {}
    for role, name in layout.details.items():
        value = values[name]
        if role == "subjects":
            question.subjects = _subjects(value, name)
        elif text := _joined(value) if isinstance(value, _NESTED) else text_of(value):
            if role in ("passage", "grade", "standard"):
                for_review[role] = text
            else:
                _set(question, role, text)
    if for_review or layout.extras:
        extras = {name: text for name in layout.extras if (text := _joined(values[name]))}
        if for_review or extras:
            passage, grade, standard = map(for_review.get, ("passage", "grade", "standard"))
            question.context = Context(passage, grade, standard, extras=extras or None)
    return question


def _set(question: Question, role: str, text: str) -> None:
    match role:
        case "id":
            question.source_id = text
        case "explanation":
            question.explanation = text
        case "source":
            question.source = text
        case "lang":
            question.lang = vocabulary.language(text)
        case "difficulty":
            question.difficulty = vocabulary.difficulty(text)
        case "type":
            question.type = vocabulary.question_type(text)
        case "image" if text.lower() not in _NO_IMAGE:
            raise RecordError(IMAGE, "unsupported")


def _joined(value: object) -> str:
    """A value that no question depends on, so that no fault in it costs the record."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        value = ", ".join(item for item in items if isinstance(item, str))
    if isinstance(value, BadCell):
        return ""
    return text_of(value[:MAX_CELL_LENGTH] if isinstance(value, str) else value)


def _subjects(value: object, heading: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        return _subjects_in_cell(text_of(value), heading)
    if len(value) == 1 and isinstance(value[0], str):
        return _one_subject(value[0])
    names = [
        item.get("slug", item.get("name")) if isinstance(item, dict) else item for item in value
    ]
    return tuple(dict.fromkeys(filter(None, texts_of(names))))


# A file has few subjects, so its questions can share them.
@lru_cache(maxsize=256)
def _one_subject(name: str) -> tuple[str, ...]:
    return (text,) if (text := text_of(name)) else ()


@lru_cache(maxsize=256)
def _subjects_in_cell(text: str, heading: str) -> tuple[str, ...]:
    if text == "[]":
        return ()
    if text.startswith("["):
        return _subjects(items_of(text), heading)
    # Under a singular heading a comma is part of the name: "Film, TV and radio".
    listed = text.replace(",", "|") if heading.lower().endswith("s") else text
    return _subjects(_SUBJECT_SEPARATORS.split(listed), heading)
