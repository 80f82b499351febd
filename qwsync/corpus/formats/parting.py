"""Part the lines of a typed test into its questions.

The lists of choices are found first. The lines between two lists are then shared out: the key and
notes to the question above, and the stem to the one below.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from qwsync.corpus.formats.typed_lines import (
    NUMBERED,
    RULE,
    ChoiceList,
    Line,
    Style,
    choice_in,
    choice_lists,
    field_in,
    is_bare_label,
    is_note,
    is_rule,
    is_shouted,
    line_asks,
    role_of,
)


@dataclass
class TypedQuestion:
    stem: list[Line]
    listed: ChoiceList | None
    line: int
    number: int | None = None
    key: str | None = None
    notes: dict[str, str] = field(default_factory=dict)
    fault: str | None = None


def questions_in(lines: list[Line], style: Style) -> Iterator[TypedQuestion]:
    above: TypedQuestion | None = None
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


def with_notes(lines: list[Line]) -> list[Line]:
    """Where blank lines part the questions, the lines right below a key are notes on it."""
    keys = [at for at, line in enumerate(lines) if role_of(line) == "key"]
    tails = []
    spans = list(pairwise([*keys, len(lines)]))
    for start, limit in spans:
        end = next((at for at in range(start, limit) if not lines[at].text), limit)
        following = next((lines[at : at + 1] for at in range(end, limit) if lines[at].text), [])
        if not any(choice_in(line, "letters") for line in lines[start + 1 : end] + following):
            tails += [range(start + 1, end)] if end < limit or limit == len(lines) else []
    notes = {at for tail in tails for at in tail} if len(tails) * 3 >= len(keys) * 2 else set()

    def is_field(at: int) -> bool:
        return role_of(lines[at]) is not None and not choice_in(lines[at], "letters")

    # A field right below the last key opens no stem, so neither does its like below the others.
    fields = [list(takewhile(is_field, range(a + 1, b))) for a, b in spans]
    names = {_name_of(lines[at]) for at in fields[-1]} if fields else ()
    notes |= {at for run in fields for at in run if _name_of(lines[at]) in names}
    return [
        line._replace(kind="note") if at in notes and line.kind in ("text", "bold") else line
        for at, line in enumerate(lines)
    ]


def _name_of(field: Line) -> str:
    return field.text.partition(":")[0]


def _keys_in(
    gap: list[Line], above: TypedQuestion | None, is_followed: bool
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


def _starts(gap: list[Line], above: TypedQuestion | None) -> list[int]:
    """The lines that open a question by their number, or by the word Question."""
    expected = above.number + 1 if above and above.number is not None else None
    numbers = [_number_in(line) for line in gap]
    present, starts = set(numbers), []
    for at, (line, number) in enumerate(zip(gap, numbers, strict=True)):
        found = NUMBERED.match(line.text) if line.kind != "code" else None
        before = gap[at - 1] if at else Line(0, "")
        _, value = field_in(before) or ("", "")
        opens_paragraph = not before.text or before.kind == "heading" or bool(value)
        opens_paragraph |= _is_title(before) and line_asks(line.text)
        opens_paragraph |= not above and number == 1  # right below the instructions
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


def _opens_question(lines: list[Line], above: TypedQuestion) -> bool:
    if above.key is not None and not above.listed:
        return True
    is_in_note = False
    for line in lines:
        is_in_note = bool(line.text) and (is_in_note or line.kind == "note" or bool(field_in(line)))
        is_text = line.text.strip() and not is_in_note and not RULE.fullmatch(line.text)
        if is_text and line.kind != "code" and (above.key is not None or line_asks(line.text)):
            return True
    return bool(_starts(lines, above))


def _parted(
    gap: list[Line],
    above: TypedQuestion | None,
    listed: ChoiceList | None,
    line: int,
    style: Style,
    is_last: bool = False,
) -> Iterator[TypedQuestion]:
    """The question above, now whole; any without choices; and the one that the gap leads to."""
    starts = _starts(gap, above) or [len(gap) if is_last else _stem_start(gap, above)]
    # A heading that asks is the stem, even if numbered lines follow it.
    asking = [
        at
        for at, one in enumerate(gap[: starts[0]])
        if one.kind == "heading" and line_asks(one.text)
    ]
    starts = asking[-1:] if asking and not is_last else starts
    if above:
        _close(above, gap[: starts[0]], style)
        yield above
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        stem = gap[start:end]
        first = next((one for one in stem if one.text.strip()), None)
        if first or not is_last:
            question = TypedQuestion(stem, None if end else listed, first.number if first else line)
            question.number = _number_in(first) if first else None
            yield question


def _stem_start(gap: list[Line], above: TypedQuestion | None) -> int:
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
        is_remark = line.kind == "note" or is_note(line) or (is_below_key and is_shouted(line))
        if line.kind == "heading" and role_of(line) != "explanation":
            start, goes_on = at, False
        elif is_rule(line):
            if not any(line_asks(one.text) for one in gap[max(start, at - 5) : at]):
                start, goes_on = at + 1, False
        elif not line.text.strip():
            if at == start or (at == start + 1 and _is_title(gap[start])):
                start = at + 1
            goes_on = at > 0 and field_in(gap[at - 1]) == ("explanation", "")
        elif at == start and (is_remark or (goes_on and has_blank)):
            start, goes_on = at + 1, goes_on or role_of(line) == "explanation"
    return start


def _is_title(line: Line) -> bool:
    text = line.text.strip()
    is_short = len(text) < 60 and text[-1:].isalnum() and not line_asks(text)
    return is_short and line.kind in ("text", "bold")


def _without_title(lines: list[Line]) -> list[Line]:
    """A closing title opens the next section, and is no note on the question above it."""
    end = max((at for at, line in enumerate(lines) if line.text), default=0)
    is_apart = end > 0 and not lines[end - 1].text and not is_note(lines[end])
    return lines[:end] if is_apart and _is_title(lines[end]) else lines


def _close(question: TypedQuestion, lines: list[Line], style: Style) -> None:
    """Give a question the lines below its choices."""
    last = question.listed.choices[-1] if question.listed and question.key is None else None
    role = "explanation"
    notes: dict[str, list[str]] = defaultdict(list)
    # If the choice before it goes on with code, so does the last, even after a blank line.
    has_code = last and question.listed and "\n" in question.listed.choices[0].text
    for line, following in pairwise([*_without_title(lines), Line(0, "")]):
        named = field_in(line)
        if named and (named[0] in ("key", "choices") or is_note(line) or is_shouted(line)):
            role, last = named[0], None
            notes[role].append(named[1])
        elif is_rule(line) or line.kind == "heading":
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
