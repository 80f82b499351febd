"""One record, understood in all but its key, which waits for the rest of the file."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from qwsync.core.question import Context, Question
from qwsync.corpus import vocabulary
from qwsync.corpus.cells import items_of
from qwsync.corpus.choices import Choices, choices_of
from qwsync.corpus.details import described
from qwsync.corpus.keys import Key, key_of
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import IMAGE, NO_KEY, SEVERAL, RecordError, text_of

# A tag that points at no file, such as the <img src> of a question on HTML, is text.
_IMAGE = re.compile(
    r"<img\s[^<>]{0,500}?\bsrc\s*=\s*[\"']?[^\s\"'<>./:]{0,200}[./:]"
    r"|!\[[^\[\]]{0,200}\]\([^()\s]+\)",
    re.I,
)


@dataclass(slots=True)
class Draft:
    question: Question  # without choices and key
    choices: Choices
    keys: list[Key]
    marked: int | None  # the right choice, where a flag or the shape itself says which


def draft_of(ref: str, stem: str, values: Mapping[str, object], layout: Layout) -> Draft:
    if "type" in layout.details:
        _require_supported_type(values, layout)
    question = described(ref, stem, values, layout)
    choices = choices_of(values, layout)
    keys = []
    for name in layout.keys:
        if text := _key_text(values[name]):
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
    return Draft(question, choices, keys, marked)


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
    """An order that depends on the question alone, so that every run gives the same."""
    question.ordered = False
    if _is_true_false(texts):
        return sorted(texts, key=lambda text: not vocabulary.truth(text))
    texts = sorted(texts)
    random.Random("\n".join((question.stem, *texts))).shuffle(texts)
    return texts


def _is_true_false(texts: Sequence[str]) -> bool:
    return len(texts) == 2 and set(map(vocabulary.truth, texts)) == {True, False}


def finish(draft: Draft, right: int) -> Question:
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
