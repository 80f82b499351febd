"""Typed tests: a stem, a list of choices, and a key on a line, as a mark, or in a list at the end.

The lists of choices are found first. The lines between two lists are then shared out: the key and
notes to the question above, and the stem to the one below.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, filterfalse, pairwise

from qwsync.core.rules.reading import STEM_JOINED
from qwsync.corpus.formats import NO_TEST
from qwsync.corpus.formats.choice_lines import (
    NUMBERED,
    RULE,
    STYLES,
    ChoiceList,
    Line,
    Style,
    choice_in,
    choice_lists,
    field_in,
    is_bare_label,
    place_of,
    role_of,
    with_a_line_for_each_choice,
)
from qwsync.corpus.layout import DETAILS, Layout
from qwsync.corpus.records import NoCorpusError, Note, Part, Record, RecordError, Source, refusal
from qwsync.corpus.vocabulary import asks

_CHOICES = "A) B) …"
_NOTES = {"explanation": "FEEDBACK", "subjects": "CATEGORY", "difficulty": "DIFFICULTY"}
_LAYOUT = Layout("text", choices=[_CHOICES], keys=["ANSWER"], details=_NOTES)
_HEAD_LINES = 600
_SETTING = re.compile(
    r"\W{0,4}(?:(?:score|points?|marks?|weight|time)\s*[:=]\s*[0-9.,]+$|(?:hint|reference)\s*:)",
    re.I,
)
_LABEL_FIRST = re.compile(
    r"(?:option )?[(\[]?([A-Za-zА-Еа-е])(?:[.:)\]]++|\s[-–—(]|$)\s*+(.*)", re.I | re.S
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


@dataclass
class _TypedQuestion:
    stem: list[Line]
    listed: ChoiceList | None
    line: int
    number: int | None = None
    key: str | None = None
    notes: dict[str, str] = field(default_factory=dict)
    fault: str | None = None


def read_lines(lines: list[Line], source: Source, node: str) -> list[Part] | None:
    """None unless the lines are mostly questions with keys."""
    lines, listed_keys = _without_key_list(list(with_a_line_for_each_choice(lines)))
    lines = _with_notes(lines)
    style = _style_of(lines[:_HEAD_LINES], bool(listed_keys), source)
    if not style:
        return None
    questions = list(_questions(lines, style))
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
    is_numbered |= len(questions) > 1 and all(map(_opens_with_word, questions))
    records = [_record(one, style, has_marks, is_numbered) for one in questions]
    if joined := [r.number for r in records if "\n\n" in str(r.values["text"]) and node == "aiken"]:
        note = "text above a blank line was read as part of the question below it"
        source.notes.append(Note(STEM_JOINED, note, tuple(joined)))
    keys = [str(key) for record in records if (key := record.values["ANSWER"])]
    are_labels = style in ("letters", "numbers") and all(
        len(key) == 1 and not key.isdigit() for key in keys
    )
    return [Part(node, records, layout=_LAYOUT, key_reading="label" if are_labels else None)]


def _with_notes(lines: list[Line]) -> list[Line]:
    """Where blank lines part the questions, the lines right below a key are notes on it."""
    keys = [at for at, line in enumerate(lines) if role_of(line) == "key"]
    tails = []
    for start, limit in pairwise([*keys, len(lines)]):
        end = next((at for at in range(start, limit) if not lines[at].text), limit)
        following = next((lines[at : at + 1] for at in range(end, limit) if lines[at].text), [])
        if not any(choice_in(line, "letters") for line in lines[start + 1 : end] + following):
            tails += [range(start + 1, end)] if end < limit or limit == len(lines) else []
    notes = {at for tail in tails for at in tail} if len(tails) * 3 >= len(keys) * 2 else ()
    return [
        line._replace(kind="note") if at in notes and line.kind in ("text", "bold") else line
        for at, line in enumerate(lines)
    ]


def _style_of(head: list[Line], has_key_list: bool, source: Source) -> Style | None:
    """The way of typing choices under which most questions have a key."""
    filled = sum(bool(line.text) and line.kind != "code" for line in head)
    best, most = None, 0
    for style in STYLES:
        if sum(bool(choice_in(line, style)) for line in head) * 10 < filled:
            continue
        found = [one for one in _questions(head, style) if one.listed]
        keyed = sum(has_key_list or one.key is not None or _is_marked(one) for one in found)
        asking = sum(any(_asks(line.text) for line in one.stem) for one in found)
        # A manual may quote a question, and a to-do list has ticked boxes too.
        is_dense = sum(len(one.listed.choices) for one in found if one.listed) * 10 >= filled
        has_key_lines = sum(one.key is not None for one in found) * 2 >= len(found)
        is_test = is_dense and (has_key_lines or style == "letters" or asking * 5 >= len(found) * 2)
        if is_test and keyed > most and (keyed * 2 >= len(found) or any(one.key for one in found)):
            best, most = style, keyed
        elif is_test and asking > 1 and style == "letters":
            source.near_miss = source.near_miss or NoCorpusError(refusal("a typed test", NO_TEST))
    return best


def _asks(text: str) -> bool:
    """Unlike a stem in a table, a line above a list often ends in a colon without asking."""
    return asks(text.rstrip(":"))


def _opens_with_word(question: _TypedQuestion) -> bool:
    """As `Question:` or `?` does, in place of a number."""
    first = next((line.text for line in question.stem if line.text.strip()), "")
    return question.number is None and bool(NUMBERED.match(first))


def _is_marked(question: _TypedQuestion) -> bool:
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


def _questions(lines: list[Line], style: Style) -> Iterator[_TypedQuestion]:
    above: _TypedQuestion | None = None
    done = 0
    for listed in [*choice_lists(lines, style), None]:
        gap = lines[done : listed.start if listed else None]
        start = 0
        # Key lines beyond the first belong to questions that have no list of choices.
        for at, key in _keys_in(gap, above, listed is not None):
            before, start = gap[start:at], at + 1
            if above and above.key is None and not _opens_question(before, above):
                _close(above, before, style)
                above.key = key
                continue
            if above and above.listed and above.key and not _opens_question(before, above):
                _close(above, before, style)
                above.notes.setdefault("explanation", key)  # as under a heading Solution
                continue
            *whole, above = _parted(before, above, None, gap[at].number, style)
            yield from whole
            above.key = key
        if listed:
            *whole, above = _parted(gap[start:], above, listed, lines[listed.start].number, style)
            yield from whole
            done = listed.end
        elif above:
            yield from _parted(gap[start:], above, None, 0, style, is_last=True)


def _keys_in(
    gap: list[Line], above: _TypedQuestion | None, is_followed: bool
) -> Iterator[tuple[int, str]]:
    filled = [at for at, line in enumerate(gap) if line.text.strip()]
    texts = [one.text for one in above.listed.choices] if above and above.listed else []
    is_expected = bool(texts)  # right below the choices, or below the bare word Answer
    for order, at in enumerate(filled):
        line = gap[at]
        role, value = field_in(line) or (None, "")
        choice = choice_in(Line(0, line.text), "letters")
        repeats_choice = line.text.strip() in texts or (choice and choice.text in texts)
        is_stem = is_followed and order == len(filled) - 1 and not is_bare_label(line)
        if role == "key" and (value or (line.text.endswith(":") and is_stem)):
            yield at, value
        elif role == "key":
            is_expected = True
            yield from [(at, "")] if order == len(filled) - 1 - is_followed else []
            continue
        elif is_expected and not is_stem and (is_bare_label(line) or (order and repeats_choice)):
            yield at, line.text.strip()
        elif is_expected and role == "" and not is_stem:  # a name that is not known
            yield from [(at, value)] if is_bare_label(Line(0, value)) else []
        is_expected = False


def _number_in(line: Line) -> int | None:
    found = NUMBERED.match(line.text) if line.kind != "code" else None
    digits = found and (found["number"] or found["after_word"])
    return int(digits) if digits else None


def _starts(gap: list[Line], above: _TypedQuestion | None) -> list[int]:
    """The lines that open a question by their number, or by the word Question."""
    expected = above.number + 1 if above and above.number is not None else None
    numbers = [_number_in(line) for line in gap]
    present, starts = set(numbers), []
    for at, (line, number) in enumerate(zip(gap, numbers, strict=True)):
        found = NUMBERED.match(line.text) if line.kind != "code" else None
        before = gap[at - 1] if at else Line(0, "")
        opens_paragraph = not before.text or before.kind == "heading" or _has_value(before)
        opens_paragraph |= _is_title(before) and _asks(line.text)
        if found and (not found["number"] or line.kind == "heading"):
            starts.append(at)
        elif number is None:
            continue
        elif (
            number == expected
            and (opens_paragraph or not starts)
            and (starts or number - 1 not in present)
        ) or (not starts and opens_paragraph and not present & {number - 1, number + 1}):
            starts.append(at)
        elif starts:
            break  # statements that the stem numbers
        expected = number + 1 if starts and number is not None else expected
    return starts


def _opens_question(lines: list[Line], above: _TypedQuestion) -> bool:
    if above.key is not None and not above.listed:
        return True
    is_in_note = False
    for line in lines:
        is_in_note = bool(line.text) and (is_in_note or line.kind == "note" or bool(field_in(line)))
        is_text = line.text.strip() and not is_in_note and not RULE.fullmatch(line.text)
        if is_text and line.kind != "code" and (above.key is not None or _asks(line.text)):
            return True
    return bool(_starts(lines, above))


def _parted(
    gap: list[Line],
    above: _TypedQuestion | None,
    listed: ChoiceList | None,
    line: int,
    style: Style,
    is_last: bool = False,
) -> Iterator[_TypedQuestion]:
    """The question above, now whole; any without choices; and the one that the gap leads to."""
    starts = _starts(gap, above) or [len(gap) if is_last else _stem_start(gap, above)]
    # A heading that asks is the stem, even if numbered lines follow it.
    asking = [
        at for at, one in enumerate(gap[: starts[0]]) if one.kind == "heading" and _asks(one.text)
    ]
    starts = asking[-1:] if asking and not is_last else starts
    if above:
        _close(above, gap[: starts[0]], style)
        yield above
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        stem = gap[start:end]
        first = next((one for one in stem if one.text.strip()), None)
        if first or not is_last:
            question = _TypedQuestion(
                stem, None if end else listed, first.number if first else line
            )
            question.number = _number_in(first) if first else None
            yield question


def _stem_start(gap: list[Line], above: _TypedQuestion | None) -> int:
    """Where a stem without a number starts: below the notes, rules and titles above it."""
    last = max((at for at, line in enumerate(gap) if line.text.strip()), default=0)
    if gap and gap[last].kind == "heading" and role_of(gap[last]) != "choices":
        return last
    has_blank = not all(line.text for line in gap[:last])
    # Up to the next blank line, text goes on with the last choice or with a note.
    goes_on = bool(above and above.key is None)
    start, is_below_key = 0, above is not None
    for at, line in enumerate(gap[:last]):
        is_below_key = is_below_key and bool(line.text)
        is_note = line.kind == "note" or _is_note(line) or (is_below_key and _is_shouted(line))
        if line.kind == "heading" and role_of(line) != "explanation":
            start, goes_on = at, False
        elif _is_rule(line):
            if not any(_asks(one.text) for one in gap[max(start, at - 5) : at]):
                start, goes_on = at + 1, False
        elif not line.text.strip():
            if at == start or (at == start + 1 and _is_title(gap[start])):
                start = at + 1
            goes_on = at > 0 and field_in(gap[at - 1]) == ("explanation", "")
        elif at == start and (is_note or (goes_on and has_blank)):
            start, goes_on = at + 1, goes_on or role_of(line) == "explanation"
    return start


def _has_value(line: Line) -> bool:
    return bool((field_in(line) or ("", ""))[1])


def _is_rule(line: Line) -> bool:
    return line.kind != "code" and bool(RULE.fullmatch(line.text))


def _is_note(line: Line) -> bool:
    """A line such as `Explanation: …` or `SCORE: 5`."""
    role = role_of(line)
    is_detail = role in DETAILS and role not in ("passage", "code", "image")
    return is_detail or (role is not None and bool(_SETTING.match(line.text)))


def _is_shouted(line: Line) -> bool:
    """A field with an unknown name in capitals, as programs add them to Aiken."""
    return role_of(line) == "" and line.text.partition(":")[0].isupper() and not asks(line.text)


def _is_title(line: Line) -> bool:
    text = line.text.strip()
    is_short = len(text) < 60 and text[-1:].isalnum() and not _asks(text)
    return is_short and line.kind in ("text", "bold")


def _without_title(lines: list[Line]) -> list[Line]:
    """A closing title opens the next section, and is no note on the question above it."""
    end = max((at for at, line in enumerate(lines) if line.text), default=0)
    is_apart = end > 0 and not lines[end - 1].text and not _is_note(lines[end])
    return lines[:end] if is_apart and _is_title(lines[end]) else lines


def _close(question: _TypedQuestion, lines: list[Line], style: Style) -> None:
    """Give a question the lines below its choices."""
    last = question.listed.choices[-1] if question.listed and question.key is None else None
    role = "explanation"
    notes: dict[str, list[str]] = defaultdict(list)
    # If the choice before it goes on with code, so does the last, even after a blank line.
    has_code = last and question.listed and "\n" in question.listed.choices[0].text
    for line, following in pairwise([*_without_title(lines), Line(0, "")]):
        named = field_in(line)
        if named and (named[0] in ("key", "choices") or _is_note(line) or _is_shouted(line)):
            role, last = named[0], None
            notes[role].append(named[1])
        elif _is_rule(line) or line.kind == "heading":
            role, last = "", None
        elif last and style == "letters" and choice_in(line, style):
            question.fault = "the choices' letters skip or repeat"
        elif last and (_goes_on(line) or (has_code and not line.text and following.kind == "code")):
            last.text += f"\n{line.text}"
        else:
            last = None if last and last.text else last
            notes[role].append(line.text)
    for role, texts in notes.items():
        question.notes[role] = "\n".join([question.notes.get(role, ""), *texts]).strip()


def _goes_on(line: Line) -> bool:
    """A blank line, a quote, a link or a comment ends the last choice."""
    is_text = line.kind in ("text", "bold") and line.text.strip()[:1] not in "[</"
    return is_text or line.kind == "code"


def _stem_of(question: _TypedQuestion, is_numbered: bool) -> str:
    lines = list(
        dropwhile(lambda line: not line.text.strip(), filterfalse(_is_rule, question.stem))
    )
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
    is_label = rest[:1] in "—–([" or (len(rest.split()) < 4 and rest[-1:].isalnum())
    is_asked_below = not _asks(rest) and any(asks(line.text) for line in lines[1:])
    return (not rest and bool(found["word"])) or (
        first.kind == "heading" and is_label and is_asked_below
    )


def _is_beside_stem(line: Line) -> bool:
    """A line above or below the stem that is no part of it, such as `Options:` or `Points: 2`."""
    if line.kind == "code":
        return False
    role, value = field_in(line) or (None, "")
    if role in ("subjects", "difficulty", "type") and not asks(value):
        return True
    return not line.text or (role == "choices" and not value) or bool(_SETTING.match(line.text))


def _record(question: _TypedQuestion, style: Style, has_marks: bool, is_numbered: bool) -> Record:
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


def _key_of(question: _TypedQuestion, texts: list[str], style: Style) -> str | None:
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
    question: _TypedQuestion, stem: str, style: Style, has_marks: bool
) -> RecordError | None:
    if not stem:
        return RecordError("there are choices or an ANSWER line but no question")
    if not question.listed and any(choice_in(line, "letters") for line in question.stem[1:]):
        return RecordError("the choices do not start at A, or there is only one")
    if style == "bullets" and any(choice_in(line, style) for line in question.stem[1:]):
        return RecordError("there is a stray choice above the question")
    if not question.listed and question.key is None:
        return RecordError("a question without choices", "unsupported")
    if question.key is None and not has_marks:
        return RecordError("the key (the ANSWER line) is missing")
    fault = question.fault or (question.listed and question.listed.fault)
    return RecordError(fault) if fault else None
