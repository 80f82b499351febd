"""Typed tests: a stem, a list of choices, and a key on a line, as a mark, or in a list at the end.

The whole file decides how its choices are typed, and whether its stars and numbers are text.
"""

import re
from collections import Counter
from itertools import dropwhile, filterfalse, pairwise

from qwsync.core.rules.reading import STEM_JOINED
from qwsync.corpus.formats import NO_TEST
from qwsync.corpus.formats.parting import TypedQuestion, questions_in, with_notes
from qwsync.corpus.formats.typed_lines import (
    NUMBERED,
    SETTING,
    STYLES,
    Line,
    Style,
    choice_in,
    choice_lists,
    field_in,
    is_rule,
    line_asks,
    place_of,
    with_a_line_for_each_choice,
)
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import NoCorpusError, Note, Part, Record, RecordError, Source, refusal
from qwsync.corpus.vocabulary import asks

_CHOICES = "A) B) …"
_NOTES = {"explanation": "FEEDBACK", "subjects": "CATEGORY", "difficulty": "DIFFICULTY"}
_LAYOUT = Layout("text", choices=[_CHOICES], keys=["ANSWER"], details=_NOTES)
_HEAD_LINES = 600
_LABEL_FIRST = re.compile(
    r"(?:option )?[(\[]?([A-Za-zА-Еа-е])(?:[.:)\]]++|\s[-–—(]|\s++(?=(?-i:[A-Z]+):)|$)\s*+(.*)",
    re.I | re.S,
)
_KEY_LIST = re.compile(
    r"\W{0,6}(?:answers?(?: key| sheet)?|keys?|solutions|lösungen|réponses|respuestas)\W{0,6}", re.I
)
_LISTED_KEY = re.compile(
    r"(?:^|[,;|\s])(?:Q(?:uestion)? ?)?([0-9]{1,4}) ?[-.):|=–]{0,2} ?"
    r"\(?([A-Ha-h]\b(?:(?:, ?| and )[A-Ha-h]\b)*)"
)
_WORD_QUESTION = re.compile(r"\A(?:q|question) ?:\s*+", re.I)
_MORE_LABELS = re.compile(r"(?:,|&|and )\s*\(?[A-Ha-h]\b|[A-H][.)]?$")


def read_lines(lines: list[Line], source: Source, node: str) -> list[Part] | None:
    """None unless the lines are mostly questions with keys."""
    lines, listed_keys = _without_key_list(list(with_a_line_for_each_choice(lines)))
    lines = with_notes(lines)
    style = _style_of(lines[:_HEAD_LINES], bool(listed_keys), source)
    if not style:
        return None
    questions = list(questions_in(lines, style))
    _drop_footer(questions)
    numbers = Counter(one.number for one in questions)
    for one in questions:
        if one.key is None and one.number is not None and numbers[one.number] == 1:
            one.key = listed_keys.get(one.number)
    # In a file with few marks or numbers, a star or a number is part of the text.
    marked = list(filter(_is_marked, questions))
    has_marks = len(marked) * 2 >= len(questions) and (
        any(one.key is None for one in marked) or len(marked) == len(questions) > 2
    )
    steps = [b.number == a.number + 1 for a, b in pairwise(questions) if a.number is not None]
    is_numbered = sum(steps) * 2 >= len(questions) - 1 and any(steps)
    is_numbered |= len(numbers.keys() - {None}) * 3 >= max(len(questions) * 2, 7)
    is_numbered |= sum(map(_opens_with_word, questions)) >= max(2, len(questions) / 2)
    records = [_record(one, style, has_marks, is_numbered) for one in questions]
    if joined := [r.number for r in records if "\n\n" in str(r.values["text"]) and node == "aiken"]:
        note = "text above a blank line was read as part of the question below it"
        source.notes.append(Note(STEM_JOINED, note, tuple(joined)))
    keys = [str(key) for record in records if (key := record.values["ANSWER"])]
    are_labels = style in ("letters", "numbers") and all(
        len(key) == 1 and not key.isdigit() for key in keys
    )
    return [Part(node, records, layout=_LAYOUT, key_reading="label" if are_labels else None)]


def _style_of(head: list[Line], has_key_list: bool, source: Source) -> Style | None:
    """The way of typing choices under which most questions have a key."""
    filled = sum(bool(line.text) and line.kind != "code" for line in head)
    best, most = None, 0
    for style in STYLES:
        if sum(bool(choice_in(line, style)) for line in head) * 10 < filled:
            continue
        found = [one for one in questions_in(head, style) if one.listed]
        keyed = sum(has_key_list or one.key is not None or _is_marked(one) for one in found)
        asking = sum(any(line_asks(line.text) for line in one.stem) for one in found)
        # A manual may quote a question, and a to-do list has ticked boxes too.
        is_dense = sum(len(one.listed.choices) for one in found if one.listed) * 10 >= filled
        has_key_lines = sum(one.key is not None for one in found) * 2 >= len(found)
        is_test = is_dense and (has_key_lines or style == "letters" or asking * 5 >= len(found) * 2)
        if is_test and keyed > most and (keyed * 2 >= len(found) or any(one.key for one in found)):
            best, most = style, keyed
        elif is_test and asking > 1 and style == "letters":
            source.near_miss = source.near_miss or NoCorpusError(refusal("a typed test", NO_TEST))
    return best


def _drop_footer(questions: list[TypedQuestion]) -> None:
    """A line below most lists of choices, such as `View Answer`, is no part of the last one."""
    lists = [one.listed.choices for one in questions if one.listed]
    lasts = [choices[-1] for choices in lists if "\n" not in choices[0].text]
    footers = Counter(last.text.partition("\n")[2] for last in lasts)
    for last in lasts:
        text, _, footer = last.text.partition("\n")
        if footers[footer] * 2 > max(2, len(lists)):
            last.text = text


def _opens_with_word(question: TypedQuestion) -> bool:
    """As `Question:` or `?` does, in place of a number."""
    first = next((line.text for line in question.stem if line.text.strip()), "")
    return question.number is None and bool(NUMBERED.match(first))


def _is_marked(question: TypedQuestion) -> bool:
    return bool(question.listed and question.listed.marked()[1])


def _without_key_list(lines: list[Line]) -> tuple[list[Line], dict[int, str]]:
    """Takes off a closing list such as `Answers`, `1. B`, `2. A`."""
    for at in range(len(lines) - 1, 0, -1):
        title, _, rest = lines[at].text.partition(":")
        if not _KEY_LIST.fullmatch(title) or (rest.strip() and len(_LISTED_KEY.findall(rest)) < 2):
            continue
        texts = [rest, *(line.text for line in lines[at + 1 :] if line.text)]
        found = [_LISTED_KEY.findall(text.strip(" -*|")) for text in texts]
        pairs = [(int(number), key) for each in found for number, key in each]
        is_list = sum(map(bool, found)) * 3 >= len(texts) and len(dict(pairs)) == len(pairs) > 1
        if is_list and not choice_lists(lines[at:], "letters"):
            return lines[:at], dict(pairs)
        break
    return lines, {}


def _stem_of(question: TypedQuestion, is_numbered: bool) -> str:
    lines = list(dropwhile(lambda line: not line.text.strip(), filterfalse(is_rule, question.stem)))
    while len(lines) > 1 and _is_beside_stem(lines[-1]):
        if named := field_in(lines.pop()):
            question.notes.setdefault(*named)
    if any(line.text and line.kind != "code" for line in lines[1:]) and _heads_stem(lines):
        lines = lines[1:]
    top = 0
    while top < len(lines) - 1 and _is_beside_stem(lines[top]):
        if named := field_in(lines[top]):
            question.notes.setdefault(*named)
        top += 1
    text = "\n".join(line.text for line in lines[top:]).strip()
    found = NUMBERED.match(text)
    if not found or not (is_numbered or found["word"] or text[:2] == "Q:"):
        return text
    return _WORD_QUESTION.sub("", text[found.end() :]) or text


def _heads_stem(lines: list[Line]) -> bool:
    """Whether the first line is only a number or a title: `Question 3`, `## Q3 (Networks)`."""
    first, found = lines[0], NUMBERED.match(lines[0].text)
    if not found:
        return first.kind == "heading" and not asks(first.text)
    rest = first.text[found.end() :]
    is_short = len(rest.split()) < 4 and rest[-1:].isalnum()
    is_set_off = rest[:1] in "—–([" and not line_asks(rest)
    is_asked_below = not line_asks(rest) and any(asks(line.text) for line in lines[1:])
    is_title = (is_set_off and is_short) or ((is_set_off or is_short) and is_asked_below)
    return (not rest and bool(found["word"])) or (first.kind == "heading" and is_title)


def _is_beside_stem(line: Line) -> bool:
    """A line above or below the stem that is no part of it, such as `Options:` or `Points: 2`."""
    if line.kind == "code":
        return False
    role, value = field_in(line) or (None, "")
    if role in ("subjects", "difficulty", "type") and not asks(value):
        return True
    return not line.text or (role == "choices" and not value) or bool(SETTING.match(line.text))


def _record(question: TypedQuestion, style: Style, has_marks: bool, is_numbered: bool) -> Record:
    stem = _stem_of(question, is_numbered)
    texts = [choice.text.strip() for choice in question.listed.choices] if question.listed else []
    choices: list[object] = list(texts)
    if question.listed and has_marks:
        texts, marked = question.listed.marked()
        choices = [{"text": text, "correct": at in marked} for at, text in enumerate(texts)]
    key = _key_of(question, texts, style)
    values: dict[str, object] = {"text": stem, _CHOICES: choices, "ANSWER": key}
    values |= {name: question.notes.get(role) for role, name in _NOTES.items()}
    return Record(question.line, values, _problem(question, stem, style, has_marks))


def _key_of(question: TypedQuestion, texts: list[str], style: Style) -> str | None:
    """The key as a bare letter, where it is a label with the choice or a reason after it."""
    key = (question.key or "").strip("*` ")
    if style == "numbers" and (number := re.match(r"\(?([1-9])(?:[.)](?![0-9])|$)", key)):
        return chr(ord("A") + int(number[1]) - 1)
    found = _LABEL_FIRST.fullmatch(key)
    if not found or not texts or (len(key) > 1 and key in texts):
        return question.key
    at, rest = place_of(found[1]), found[2].strip(" ()`.")
    named = [place for place, text in enumerate(texts) if text.strip(" ()`.") == rest]
    is_plain = at in named or not (named or _MORE_LABELS.match(rest))
    return chr(ord("A") + at) if is_plain and at < 26 else question.key


def _problem(
    question: TypedQuestion, stem: str, style: Style, has_marks: bool
) -> RecordError | None:
    if not stem:
        return RecordError("there are choices or an ANSWER line but no question")
    if not question.listed and any(choice_in(line, "letters") for line in question.stem[1:]):
        return RecordError("the choices do not start at A, or there is only one")
    if style == "bullets" and any(choice_in(line, style) for line in question.stem[1:]):
        return RecordError("there is a stray choice above the question")
    texts = [one.text for one in question.listed.choices] if question.listed else []
    are_letters = (
        style == "bullets" and texts and all(re.match(r"[A-H](?:$| - )", text) for text in texts)
    )
    if are_letters and any(choice_in(line, "letters") for line in question.stem[1:]):
        return RecordError("the choices only repeat the letters of a list above them")
    if not question.listed and question.key is None:
        return RecordError("a question without choices", "unsupported")
    if question.key is None and not has_marks:
        return RecordError("the key (the ANSWER line) is missing")
    fault = question.fault or (question.listed and question.listed.fault)
    return RecordError(fault) if fault else None
