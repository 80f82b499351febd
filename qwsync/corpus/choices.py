"""A record's choices, in whichever shape the file has them."""

import ast
import json
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from qwsync.corpus import vocabulary
from qwsync.corpus.formats.backslashes import Backslashes
from qwsync.corpus.layout import Layout
from qwsync.corpus.names import compact, hints_at_key, meaning_of
from qwsync.corpus.records import IMAGE, RecordError, text_of, texts_of, unique_names

_QUOTED = r"'(?:[^'\\\n]|\\.)*+'|\"(?:[^\"\\\n]|\\.)*+\""
# numpy prints no commas between items, and wraps a nested list in array(…, dtype=object).
_NUMPY = re.compile(rf"({_QUOTED})(\s++(?=['\"]))?|array\(|,\s*+dtype=[^()]{{1,20}}\)")


def items_of(value: object) -> list[object]:
    """A list, or a cell that holds one: separated by `|` or line breaks, or in brackets."""
    if isinstance(value, list):
        return value
    text = text_of(value)
    if isinstance(items := literal_in(text), list):
        return items
    separator = " || " if text.count(" || ") > 1 else "|" if "|" in text else "\n"
    return list(text.split(separator)) if text else []


def literal_in(text: str) -> object:
    """The list or object that a data frame wrote as JSON or as Python; None if there is none."""
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return None
    try:
        mended = Backslashes().in_text(text)
        return json.loads(mended, parse_int=str, parse_float=str, object_pairs_hook=unique_names)
    except (ValueError, RecursionError):
        python = _NUMPY.sub(lambda found: (found[1] or "") + ("," if found[2] else ""), text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(python)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


_TEXT_NAMES = (
    *("text", "answer", "option", "choice", "value", "content", "body"),
    *("antwort", "texte", "reponse", "réponse", "texto", "respuesta"),
)
_LABEL_NAMES = ("label", "id", "key", "letter")
_FLAG_NAMES = (
    *("correct", "iscorrect", "right", "isright", "isanswer"),
    *("richtig", "korrekt", "correcte", "correcta", "correcto", "escorrecta"),
)
_PREFIX = re.compile("^(?:answer|option|choice)_?(?=text|value|key|label|letter)|_")
_WHY_NAMES = ("explanation", "feedback", "rationale")
_INLINE_LABEL = re.compile(r"(?<!\S)\(?([A-Ha-h])[.)]\s")
_NESTED = frozenset((list, dict))
_RATIO = re.compile(r"[0-9]:\s+[0-9]+$")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
_LEADING_LABEL = re.compile(
    r"(\*?)\(?((?:[a-z]|[iv]{2,3})(?=\))|(?:[a-z1-9]|[iv]{2,3})(?=[.:)]\s|->))(?:[.:)]|->)\s*(\S.*)",
    re.S | re.I | re.A,
)


@dataclass(slots=True)
class Choices:
    """Blank choices still hold their places here, since keys count them."""

    texts: list[str]
    labels: tuple[str, ...] = ()  # in lower case
    own_labels: bool = False  # each choice carries its label, as opposed to a column's heading
    flagged: list[int] | None = None  # None where the file has no flags
    explanations: Sequence[str] = ()


def choices_of(values: Mapping[str, object], layout: Layout) -> Choices:
    if len(layout.choices) == 1:
        choices = _from_value(values[layout.choices[0]])
    else:
        choices = Choices(texts_of([values[name] for name in layout.choices]), layout.labels)
    if layout.flags:
        choices.flagged = _flagged(values, layout.flags, choices)
    if len(layout.choice_explanations) == 1:
        choices.explanations = _explanations(values[layout.choice_explanations[0]], choices)
    elif layout.choice_explanations:
        choices.explanations = _explanation_columns(values, layout.choice_explanations, choices)
    _drop_running_labels(choices)
    return choices


def _flagged(values: Mapping[str, object], names: list[str], choices: Choices) -> list[int]:
    """A flag belongs to the choice that its heading names, or else to the one in its place."""
    labels = [_label_in(name) for name in names]
    by_label = set(labels) <= set(choices.labels)
    places = map(choices.labels.index, labels) if by_label else range(len(choices.texts))
    flags = zip(places, names, strict=False)
    return [at for at, name in flags if vocabulary.is_set(text_of(values[name]))]


def _from_value(value: object) -> Choices:
    if isinstance(value, str) and value.startswith("{"):
        inner = literal_in(text_of(value))
        value = inner if isinstance(inner, dict) else value
    if isinstance(value, dict):
        return _from_object(value)
    items = items_of(value)
    is_plain = _NESTED.isdisjoint(map(type, items))
    return Choices(texts_of(items)) if is_plain else _from_objects(items)


def _from_object(value: dict[Any, object]) -> Choices:
    texts, labels = value.get("text"), value.get("label")
    if isinstance(texts, list) and isinstance(labels, list):
        if len(texts) != len(labels):
            raise RecordError("the choices and their labels differ in number")
        value = dict(zip(map(text_of, labels), texts, strict=True))
        if len(value) < len(texts):
            raise RecordError("two choices have the same label")
    if value and all(isinstance(flag, bool) for flag in value.values()):
        return _from_objects([{"text": text, "correct": flag} for text, flag in value.items()])
    choices = _from_objects(list(value.values()))
    choices.labels, choices.own_labels = tuple(_label_in(str(n)) for n in value), True
    return choices


def _label_in(name: str) -> str:
    meaning = meaning_of(name)
    return meaning.label if meaning and meaning.label else name.strip().lower()


def _from_objects(items: list[object]) -> Choices:
    objects = [_by_plain_names(item) for item in items]
    if any(item.get("image") or item.get("imageurl") for item in objects):
        raise RecordError(IMAGE, "unsupported")
    shared = set(objects[0]).intersection(*objects) if len(objects) > 1 else ()
    texts = [_text_in(item, shared) for item in objects]
    labels = tuple(_first(item, _LABEL_NAMES).lower() for item in objects)
    choices = Choices(texts, explanations=[_first(item, _WHY_NAMES) for item in objects])
    if all(labels):
        choices.labels, choices.own_labels = labels, True
    flags = [_first(item, _FLAG_NAMES) or _unlisted_flag(item) for item in objects]
    if any(flags):
        choices.flagged = [at for at, flag in enumerate(flags) if vocabulary.is_set(flag)]
    return choices


def _by_plain_names(item: object) -> dict[str, object]:
    if not isinstance(item, dict):
        return {"text": item}
    if len(item) == 1:  # `- A: Paris`, `- correct: Paris` and `- Paris: true` in YAML
        ((name, value),) = item.items()
        if len(str(name)) == 1:
            return {"label": name, "text": value}
        is_flag = str(value).lower() in ("true", "false")
        if name in (*_FLAG_NAMES, "wrong", "incorrect") and not is_flag:
            return {"text": value, "correct": name in _FLAG_NAMES}
        if name not in _TEXT_NAMES and is_flag:
            return {"text": name, "correct": value}
    return {_PREFIX.sub("", str(name).lower()): value for name, value in item.items()}


def _text_in(item: dict[str, object], shared: Collection[str]) -> str:
    for name in (*_TEXT_NAMES, "label", "title", "name"):
        if name in item and not isinstance(item[name], bool):
            return text_of(item[name])
    others = [
        text
        for name, text in item.items()
        if isinstance(text, str)
        and name not in (*_LABEL_NAMES, *_WHY_NAMES, *_FLAG_NAMES)
        and text.lower() not in ("true", "false")
    ]
    if len(others) == 1 and (len(item) > 1 or shared):
        return text_of(others[0])
    if any(others):
        raise RecordError('a choice is an object without a "text"; in YAML, put it in quotes')
    return ""


def _unlisted_flag(item: dict[str, object]) -> str:
    flags = [
        str(value)
        for name, value in item.items()
        if str(value).lower() in ("true", "false")
        and name not in _TEXT_NAMES
        and hints_at_key(name)
    ]
    return flags[0] if len(flags) == 1 else ""


def _first(item: dict[str, object], names: tuple[str, ...]) -> str:
    for name in names:
        if name in item:
            return text_of(item[name])
    return ""


def _explanations(value: object, choices: Choices) -> list[str]:
    if not isinstance(value, dict):
        return [text_of(item) for item in items_of(value)]
    by_label = {compact(label): text_of(text) for label, text in value.items()}
    return [by_label.get(label, "") for label in choices.labels or ascii_lowercase]


def _explanation_columns(
    values: Mapping[str, object], names: list[str], choices: Choices
) -> list[str]:
    by_label = {_label_in(name): text_of(values[name]) for name in names}
    if by_label.keys() <= set(choices.labels):
        return [by_label.get(label, "") for label in choices.labels]
    return list(by_label.values())


def label_starts(text: str) -> tuple[str, list[int]]:
    """The first label of `A. x  B. y  C. z`, and where each of these choices starts."""
    first = ""
    starts: list[int] = []
    for label in _INLINE_LABEL.finditer(text):
        first = first or label[1]
        if ord(label[1].lower()) == ord(first.lower()) + len(starts):
            starts.append(label.start())
    return first.lower(), starts


def has_running_labels(texts: Sequence[str]) -> bool:
    choices = Choices(list(texts))
    _drop_running_labels(choices)
    return choices.texts != list(texts)


def _drop_running_labels(choices: Choices) -> None:
    """`A) `, `B) `, … go only if every choice has one. Shuffled letters still name their own."""
    texts = choices.texts
    if not texts or (texts[0] and not _LEADING_LABEL.match(texts[0])):
        return
    found = {at: one for at, text in enumerate(texts) if (one := _LEADING_LABEL.fullmatch(text))}
    labels = tuple(one[2].lower() for one in found.values())
    bare = [found[at][1] + found[at][3] if at in found else "" for at in range(len(texts))]
    if len(found) < max(2, len(texts) - texts.count("")) or _numbers_are_text(texts, bare):
        return
    is_shuffled = len(texts) > 2 and sorted(labels) == list(ascii_lowercase[: len(texts)])
    places = zip(found, labels, strict=True)
    if all(label in (ascii_lowercase[at : at + 1], str(at + 1)) for at, label in places):
        choices.texts = bare
    elif labels == _ROMAN[: len(texts)] or (is_shuffled and not choices.labels):
        choices.texts, choices.labels = bare, choices.labels or labels


def _numbers_are_text(texts: list[str], bare: list[str]) -> bool:
    """Dates (`1. Mai`, `2. Mai`) and ratios (`1: 2`, `2: 3`) only look labelled."""
    filled = [text.lstrip("*") for text in texts if text]
    is_one_word = len({text.lstrip("*") for text in bare if text}) == 1
    return (is_one_word and filled[0][0].isdigit()) or all(map(_RATIO.match, filled))
