"""One record as a question. Its key is resolved later, once the whole file has been seen."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from qwsync.core.question import Context, Question
from qwsync.corpus import vocabulary
from qwsync.corpus.choices import Choices, choices_of, items_of
from qwsync.corpus.keys import Key, key_of
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    IMAGE,
    MAX_CELL_LENGTH,
    NO_KEY,
    SEVERAL,
    UNCLEAR_ESCAPE,
    BadCell,
    RecordError,
    text_of,
    texts_of,
)

_SUBJECT_SEPARATORS = re.compile(r"[|;\n]")
_NESTED = (list, dict)
# Beside a snippet, `language` is that of the code.
_PROGRAMMING_LANGUAGES = (
    *("python", "py", "javascript", "js", "typescript", "java", "c", "c++", "cpp", "c#", "csharp"),
    *("go", "rust", "ruby", "php", "sql", "bash", "html", "css", "kotlin", "swift"),
)
_NO_IMAGE = ("false", "no", "none", "n/a", "-", "0")


def described(ref: str, stem: str, values: Mapping[str, object], layout: Layout) -> Question:
    """The question, as yet without choices and key."""
    question = Question(ref, stem, (), None, lang=layout.stem_lang)
    for_review = {}
    for role, name in layout.details.items():
        value = values[name]
        if role == "subjects":
            question.subjects = subjects_in(value, name)
        elif role == "code" and isinstance(value, list):
            _set(question, role, "\n".join(line for line in value if isinstance(line, str)))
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
        case "lang" if text.lower() not in _PROGRAMMING_LANGUAGES:
            question.lang = vocabulary.language(text)
        case "difficulty":
            question.difficulty = vocabulary.difficulty(text)
        case "type":
            question.type = vocabulary.question_type(text)
        case "code" if len(text) < 4 or text not in question.stem:
            question.stem += f"\n{text}"
        case "image" if text.lower() not in _NO_IMAGE:
            raise RecordError(IMAGE, "unsupported")


def _joined(value: object) -> str:
    """A value that no question depends on, so that no fault in it costs the record."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        value = ", ".join(item for item in items if isinstance(item, str))
    if isinstance(value, BadCell):
        return ""
    if isinstance(value, str):
        value = value[:MAX_CELL_LENGTH].replace(UNCLEAR_ESCAPE, "\\")
    return text_of(value)


def subjects_in(value: object, heading: str) -> tuple[str, ...]:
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
        return subjects_in(items_of(text), heading)
    # Under a singular heading a comma is part of the name: "Film, TV and radio".
    listed = text.replace(",", "|") if heading.lower().endswith("s") else text
    return subjects_in(_SUBJECT_SEPARATORS.split(listed), heading)


# A tag that points at no file, such as the <img src> of a question on HTML, is text.
_IMAGE = re.compile(
    r"<img\s[^<>]{0,500}?\bsrc\s*=\s*[\"']?[^\s\"'<>./:]{0,200}[./:]"
    r"|!\[[^\[\]]{0,200}\]\([^()\s]+\)",
    re.I,
)


@dataclass(slots=True)
class PendingQuestion:
    question: Question  # without choices and key
    choices: Choices
    keys: list[Key]
    marked: int | None  # the right choice, where a flag or the shape itself says which


def draft_of(ref: str, stem: str, values: Mapping[str, object], layout: Layout) -> PendingQuestion:
    if "type" in layout.details:
        _require_supported_type(values, layout)
    question = described(ref, stem, values, layout)
    choices = choices_of(values, layout)
    keys = []
    for name in layout.keys:
        flags = value if isinstance(value := values[name], list) and not choices.flagged else []
        if len(flags) == len(choices.texts) and set(map(type, flags)) == {bool}:
            choices.flagged = [at for at, flag in enumerate(flags) if flag]
        elif text := _key_text(value):
            keys.append(key_of(name, text, choices))
    if not any(choices.texts):
        choices = _without_listed_choices(question, {key.text for key in keys}, values, layout)
        keys = []
    elif not layout.keys and choices.flagged is None:
        _flag_stars(choices)
    shown = stem + "\n".join(choices.texts)
    if ("<" in shown or "![" in shown) and _IMAGE.search(shown):
        raise RecordError(IMAGE, "unsupported")
    if len(choices.texts) - choices.texts.count("") < 2:
        raise RecordError("there is only one choice")
    if choices.flagged and len(choices.flagged) > 1:
        raise RecordError(SEVERAL, "unsupported")
    marked = choices.flagged[0] if choices.flagged else None
    return PendingQuestion(question, choices, keys, marked)


def _require_supported_type(values: Mapping[str, object], layout: Layout) -> None:
    stated = values[layout.details["type"]]
    kind = vocabulary.unsupported_type(stated) if isinstance(stated, str) else None
    if kind == vocabulary.SHORT_ANSWER and any(values[name] for name in layout.keys):
        # A gap with choices to pick from and a key is an ordinary question.
        is_gap = "blank" in str(stated).lower()
        kind = None if is_gap and sum(map(bool, choices_of(values, layout).texts)) > 1 else kind
    if kind:
        raise RecordError(kind, "unsupported")


def _key_text(value: object) -> str:
    if isinstance(value, list):
        if len(value) > 1:
            raise RecordError(SEVERAL, "unsupported")
        value = value[0] if value else None
        if isinstance(value, dict) and len(value) == 1:  # Google Forms: [{"value": "Paris"}]
            (value,) = value.values()
    return text_of(value)


def _flag_stars(choices: Choices) -> None:
    choices.flagged = [at for at, text in enumerate(choices.texts) if text.startswith("*")]
    for at in choices.flagged:
        choices.texts[at] = choices.texts[at][1:].strip()


def _without_listed_choices(
    question: Question, keys: set[str], values: Mapping[str, object], layout: Layout
) -> Choices:
    """Right and wrong answers given apart, or a true/false key alone."""
    if not keys:
        raise RecordError(NO_KEY if layout.wrong else "there are no choices and no key")
    if len(keys) > 1:
        raise RecordError("two keys contradict each other")
    (right,) = keys
    cells = [values[name] for name in layout.wrong]
    wrong = [
        text
        for item in (items_of(cells[0]) if len(cells) == 1 else cells)
        if (text := text_of(item))
    ]
    if wrong:
        texts = _shuffled(question, [right, *wrong])
        return Choices(texts, flagged=[texts.index(right)])
    value = vocabulary.truth(right, initials=not layout.choices or question.type == "boolean")
    if value is None:
        raise RecordError("an answer without choices", "unsupported")
    return Choices(["True", "False"], flagged=[0 if value else 1])


def _shuffled(question: Question, texts: list[str]) -> list[str]:
    """An order that depends on the question alone, so that every run gives the same.

    "All of the above" and its like stay last.
    """
    question.ordered = False
    if _is_true_false(texts):
        return sorted(texts, key=lambda text: not vocabulary.truth(text))
    texts = sorted(texts)
    random.Random("\n".join((question.stem, *texts))).shuffle(texts)
    return sorted(texts, key=lambda text: text.lower() if vocabulary.is_catch_all(text) else "")


def _is_true_false(texts: Sequence[str]) -> bool:
    return len(texts) == 2 and set(map(vocabulary.truth, texts)) == {True, False}


def finish(draft: PendingQuestion, right: int) -> Question:
    """The question, without its blank choices."""
    question, texts = draft.question, draft.choices.texts
    if not texts[right]:
        raise RecordError("the key names no choice")
    question.choices = kept = tuple(filter(None, texts))
    question.correct_idx = right - texts[:right].count("")
    question.type = question.type or ("boolean" if _is_true_false(kept) else "multiple")
    if any(draft.choices.explanations):
        given = dict(enumerate(draft.choices.explanations))
        each = tuple(given.get(at) or None for at, text in enumerate(texts) if text)
        question.context = replace(question.context or Context(), choice_explanations=each)
    return question
