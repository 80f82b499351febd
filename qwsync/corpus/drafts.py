"""One record, understood in all but its key, which waits for the rest of the file."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from qwsync.core.question import TYPES, Context, Question
from qwsync.corpus import vocabulary
from qwsync.corpus.choices import Choices, choices_of, items_of
from qwsync.corpus.keys import Fits, fits_of
from qwsync.corpus.layout import Layout
from qwsync.corpus.limits import MAX_CELL_LENGTH
from qwsync.corpus.records import BadCell, RecordError, text_of

SEVERAL = "several right answers"
NO_KEY = "the key (the correct answer) is missing"
_IMAGE = re.compile(r"<img\s[^<>]{0,500}?\bsrc\s*=|!\[[^\[\]]{0,200}\]\([^()\s]+\)", re.I)
_SUBJECT_SEPARATORS = re.compile(r"[|;\n]")


@dataclass(slots=True)
class Key:
    name: str
    text: str
    fits: Fits


@dataclass(slots=True)
class Draft:
    question: Question  # without choices and key
    choices: Choices
    keys: list[Key]
    marked: int | None  # the right choice, where a flag or the shape itself says which


def draft_of(ref: str, stem: str, values: Mapping[str, object], layout: Layout) -> Draft:
    question = _describe(ref, stem, values, layout)
    keys = {name: text for name in layout.keys if (text := _key_text(values[name]))}
    choices = choices_of(values, layout)
    if not any(choices.texts):
        choices = _without_listed_choices(question, keys, values, layout)
        keys = {}
    elif not layout.keys and choices.flagged is None:
        _flag_stars(choices)
    if len(choices.texts) - choices.texts.count("") < 2:
        raise RecordError("there is only one choice")
    if _IMAGE.search("\n".join((stem, *choices.texts))):
        raise RecordError("an image in the stem or a choice", "unsupported")
    if choices.flagged and len(choices.flagged) > 1:
        raise RecordError(SEVERAL, "unsupported")
    marked = choices.flagged[0] if choices.flagged else None
    read_keys = [Key(name, text, fits_of(text, choices)) for name, text in keys.items()]
    return Draft(question, choices, read_keys, marked)


def _key_text(value: object) -> str:
    if isinstance(value, list):
        if len(value) > 1:
            raise RecordError(SEVERAL, "unsupported")
        value = value[0] if value else None
    return text_of(value)


def _flag_stars(choices: Choices) -> None:
    choices.flagged = [at for at, text in enumerate(choices.texts) if text.startswith("*")]
    for at in choices.flagged:
        choices.texts[at] = choices.texts[at][1:].strip()


def _without_listed_choices(
    question: Question, keys: dict[str, str], values: Mapping[str, object], layout: Layout
) -> Choices:
    """Right and wrong answers given apart, or a true/false key alone."""
    if not keys:
        raise RecordError(NO_KEY if layout.wrong else "there are no choices and no key")
    if len(set(keys.values())) > 1:
        raise RecordError("two keys contradict each other")
    right = next(iter(keys.values()))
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
    """An order that depends on the question alone, so that every run gives the same."""
    question.ordered = False
    if _is_true_false(texts):
        return sorted(texts, key=lambda text: not vocabulary.truth(text))
    texts = sorted(texts)
    random.Random("\n".join((question.stem, *texts))).shuffle(texts)
    return texts


def _is_true_false(texts: list[str]) -> bool:
    return len(texts) == 2 and set(map(vocabulary.truth, texts)) == {True, False}


def _describe(ref: str, stem: str, values: Mapping[str, object], layout: Layout) -> Question:
    found = {
        role: text
        for role, name in layout.details.items()
        if role != "subjects" and (text := _detail(values[name]))
    }
    type_ = vocabulary.question_type(found["type"]) if "type" in found else None
    if type_ and type_ not in TYPES:
        raise RecordError(type_, "unsupported")
    if found.get("image", "false").lower() not in ("false", "no", "none", "n/a", "-", "0"):
        raise RecordError("an image in the stem or a choice", "unsupported")
    question = Question(ref, stem, (), None, type_, found.get("explanation"))
    question.lang = vocabulary.language(found["lang"]) if "lang" in found else layout.stem_lang
    if "difficulty" in found:
        question.difficulty = vocabulary.difficulty(found["difficulty"])
    if name := layout.details.get("subjects"):
        question.subjects = _subjects(values[name], name)
    question.source, question.source_id = found.get("source"), found.get("id")
    extras = {name: text for name in layout.extras if (text := _extra(values[name]))}
    passage, grade, standard = found.get("passage"), found.get("grade"), found.get("standard")
    if extras or passage or grade or standard:
        question.context = Context(passage, grade, standard, extras=extras or None)
    return question


def _detail(value: object) -> str:
    return _extra(value) if isinstance(value, list | dict) else text_of(value)


def _extra(value: object) -> str:
    """A value that no question depends on, so that no fault in it costs the record."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        value = ", ".join(item for item in items if isinstance(item, str))
    if isinstance(value, BadCell):
        return ""
    return text_of(value[:MAX_CELL_LENGTH] if isinstance(value, str) else value)


def _subjects(value: object, name: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        text = text_of(value)
        # Under a singular heading a comma is part of the name: "Film, TV and radio".
        listed = text.replace(",", "|") if name.lower().endswith("s") else text
        value = items_of(text) if text.startswith("[") else _SUBJECT_SEPARATORS.split(listed)
    names = (
        item.get("slug", item.get("name")) if isinstance(item, dict) else item for item in value
    )
    return tuple(dict.fromkeys(filter(None, map(text_of, names))))


def finish(draft: Draft, right: int) -> Question:
    """The question, without its blank choices."""
    question, texts = draft.question, draft.choices.texts
    if not texts[right]:
        raise RecordError("the key names no choice")
    kept = [text for text in texts if text]
    question.choices = tuple(kept)
    question.correct_idx = right - texts[:right].count("")
    question.type = question.type or ("boolean" if _is_true_false(kept) else "multiple")
    if any(draft.choices.explanations):
        given = dict(enumerate(draft.choices.explanations))
        each = tuple(given.get(at) or None for at, text in enumerate(texts) if text)
        question.context = replace(question.context or Context(), choice_explanations=each)
    return question
