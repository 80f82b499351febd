"""What each line of a typed test is: a choice, a key or a note, as people type them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from qwsync.corpus.choices import label_starts
from qwsync.corpus.layout import DETAILS
from qwsync.corpus.names import hints_at_key, is_right_answer, meaning_of
from qwsync.corpus.vocabulary import asks

Style = Literal["letters", "boxes", "numbers", "bullets"]

# A ruled line, perhaps with a title in it.
RULE = re.compile(
    r"\s*+(?:(?:[-=_*~#+─━—] ?){3,}+|[-=~─━]{3,}+[^?=\n-][^?\n]{0,60}?[-=~─━]{3,}+)\s*"
)
NUMBERED = re.compile(
    r"\s*+(?:(?P<word>(?:q|question|frage|pregunta|domanda|pergunta|quest[ãa]o|soal|câu|вопрос"
    r"|问题|(?-i:NO)(?=\.))\.?\s?(?:no\.?\s?)?[#№]?)(?P<after_word>[0-9]{1,4})\b\s?[.):：-]?"
    r"|(?:q|question|frage|pregunta|domanda|pergunta|вопрос)\s?[:.]|\?\s"
    r"|\(?(?P<number>[0-9]{1,4})(?:\s?[.):、．](?![0-9])|\s?-\s))\s*+",
    re.I,
)
SETTING = re.compile(
    r"\W{0,4}(?:(?:score|points?|marks?|weight|time)\s*[:=]\s*[0-9.,]+$|(?:hint|reference)\s*:)",
    re.I,
)
_TICKS = "✓✔✅☑√"
_TICKED = re.compile(rf"[xX{_TICKS}]|[(\[]\*")
_LONGEST_CHOICE = 100  # lines
_CAN_BE_CHOICE = ("text", "bold", "quote")
_BOX = r"[\[(](?:[ xX*✓]|(?=\]))[\])]"
_LEAD = rf"(?P<lead>\s*+(?:[-*+•=>{_TICKS}]\ufe0f?\s*+){{0,2}}(?:{_BOX}\s*+)?)"
_CHOICE: dict[Style, re.Pattern[str]] = {
    "letters": re.compile(
        rf"{_LEAD}[(\[]?(?P<label>[A-Za-zА-Еа-е])(?P<stop>\.\)|[.)\]、．）：:]|\s?[-–)]\s)"
        r"(?![A-Za-z]\.(?<=\..\.))\s*+(?P<text>.*)"
    ),
    "boxes": re.compile(rf"(?P<lead>\s*+(?:[-*+]|[0-9]+[.)])?\s*+{_BOX})(?:\s++|$)(?P<text>.*)"),
    "numbers": re.compile(rf"{_LEAD}\(?(?P<label>[1-9])(?P<stop>\)|\.(?![0-9]))\s*+(?P<text>.+)"),
    "bullets": re.compile(r"(?P<lead>\s*+[-*+•])\s*+(?P<text>.+)"),
}
_UNLABELLED = re.compile(r"(?P<lead>\+?)(?P<text>.*)", re.S)
STYLES = tuple(_CHOICE)
_MARK_BEFORE = re.compile(rf"[*{_TICKS}]\ufe0f?\s*+|\[[xX]\]\s++")
_MARK_AFTER = re.compile(
    rf"(?:\*{{1,3}}|(?<= )\+|[{_TICKS}]\ufe0f?(?: ?\(?correct(?: answer)?\)?)?"
    r"|(?<= )<(?:-+|[-=]+ ?correct.{0,7})"
    r"|[(\[](?:x|\*|\+|correct[ae]?|correct answer|right|answer|richtig)[)\]]|- correct)$",
    re.I,
)
_FIELD = re.compile(r"\W{0,6}?([^\W\d][\w ]{0,40}?)\s*+(?:[:：】]|=+>?|\s[-–]\s|->)\s*+(.*)")
_ANSWER_IS = re.compile(r"\W{0,6}(?:the )?(?:(?:correct |right )?answer is:?|ans\.)\s*+(.+)", re.I)
_BARE_LABEL = re.compile(r"\s*+[(\[]?[A-Ha-hА-Еа-е][.)\]]?\s*")


class Line(NamedTuple):
    number: int
    text: str
    # A "note" belongs to the question above it. Markdown also has "heading", "code", "quote", and
    # "bold" for a line that is all in bold.
    kind: str = "text"


@dataclass
class TypedChoice:
    text: str
    lead: str  # what stands before the label: indentation, a bullet, a box, a mark
    label: str
    stop: str
    is_bold: bool
    at: int  # among the lines


@dataclass
class ChoiceList:
    choices: list[TypedChoice] = field(default_factory=list)
    fault: str | None = None

    @property
    def start(self) -> int:
        return self.choices[0].at

    @property
    def end(self) -> int:
        return self.choices[-1].at + 1

    def marked(self) -> tuple[list[str], list[int]]:
        """The texts without marks, and the places of those that had one."""
        texts = [choice.text.strip() for choice in self.choices]
        leads = [choice.lead for choice in self.choices]
        marks = list(map(_mark_in, texts))
        ticked = [bool(_TICKED.search(lead)) for lead in leads]
        # What every choice has, such as a star for a bullet, is no mark.
        ways = [[lead.count(sign) for lead in leads] for sign in "*+=>"]
        ways += [[bool(mark) for mark in marks], [choice.is_bold for choice in self.choices]]
        differing = map(_above_the_least, ways)
        flags = next(filter(any, (ticked, *differing)), [])
        places = [at for at, flag in enumerate(flags) if flag]
        for at in places:
            if (mark := marks[at]) and not all(marks):
                texts[at] = (texts[at][: mark.start()] + texts[at][mark.end() :]).strip()
        return texts, places


def without_marks(lines: list[str]) -> tuple[list[str], list[int]]:
    """Choices without labels, and the places of those that had a mark."""
    parted = [found for line in lines if (found := _UNLABELLED.fullmatch(line))]
    choices = [TypedChoice(one["text"], one["lead"], "", "", False, 0) for one in parted]
    texts, places = ChoiceList(choices).marked()
    return [texts[at] if at in places else line for at, line in enumerate(lines)], places


def _above_the_least(counts: list[int]) -> list[bool]:
    least = min(counts)
    return [count > least for count in counts]


def _mark_in(text: str) -> re.Match[str] | None:
    if text.startswith("*") and text.endswith("*"):  # italics
        return None
    return _MARK_BEFORE.match(text) or _MARK_AFTER.search(text, max(1, len(text) - 30))


def place_of(label: str) -> int:
    label = label.lower()
    return int(label) - 1 if label.isdigit() else ord(label) - ord("a" if label < "а" else "а")


def choice_in(line: Line, style: Style, at: int = 0) -> TypedChoice | None:
    found = _CHOICE[style].fullmatch(line.text) if line.kind in _CAN_BE_CHOICE else None
    if not found or RULE.fullmatch(line.text):
        return None
    if style == "bullets" and role_of(line) in ("key", "explanation"):
        return None
    parts = found.groupdict()
    label, stop = parts.get("label", ""), parts.get("stop", "")
    return TypedChoice(found["text"], found["lead"], label, stop, line.kind == "bold", at)


def field_in(line: Line) -> tuple[str, str] | None:
    """The role and value of a line such as `ANSWER: B`. The role of an unknown name is empty."""
    if line.kind == "code":
        return None
    if said := _ANSWER_IS.fullmatch(line.text):
        return "key", said[1].strip()
    found = _FIELD.fullmatch(line.text)
    name, value = found.groups() if found else (line.text.strip(), "")
    meaning = meaning_of(name) if found or (0 < len(name) < 20 and name[-1].isalpha()) else None
    if meaning and (found or meaning.role in ("key", "explanation", "choices")):
        return meaning.role, value.strip()
    if not found:
        return None
    is_key = hints_at_key(name) and (len(value.strip(" .()")) == 1 or is_right_answer(name))
    return "key" if is_key else "", value.strip()


def role_of(line: Line) -> str | None:
    named = field_in(line)
    return named[0] if named else None


def line_asks(text: str) -> bool:
    """Unlike a stem in a table, a line above a list often ends in a colon without asking."""
    return asks(text.rstrip(":"))


def is_rule(line: Line) -> bool:
    return line.kind != "code" and bool(RULE.fullmatch(line.text))


def is_note(line: Line) -> bool:
    """A line such as `Explanation: …` or `SCORE: 5`."""
    role = role_of(line)
    is_detail = role in DETAILS and role not in ("passage", "code", "image")
    return is_detail or (role is not None and bool(SETTING.match(line.text)))


def is_shouted(line: Line) -> bool:
    """A field with an unknown name in capitals, as programs add them to Aiken."""
    return role_of(line) == "" and line.text.partition(":")[0].isupper() and not asks(line.text)


def is_bare_label(line: Line) -> bool:
    return line.kind != "code" and bool(_BARE_LABEL.fullmatch(line.text))


def with_a_line_for_each_choice(lines: list[Line]) -> Iterator[Line]:
    for at, line in enumerate(lines):
        cuts = _inline_choices(line, lines[max(0, at - 1) : at + 2])
        if not cuts:
            yield line
            continue
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            if text := line.text[start:end].strip():
                yield Line(line.number, text)


def _inline_choices(line: Line, around: list[Line]) -> list[int]:
    """Where the choices of `A. x  B. y  C. z` start, unless the lines around show one text."""
    first, cuts = label_starts(line.text if line.kind == "text" else "")
    if len(cuts) < 2:
        return []
    opens_line = not line.text[: cuts[0]].strip()
    is_in_columns = opens_line and all(line.text[:cut].endswith(("  ", "\t")) for cut in cuts[1:])
    is_alone = first == "a" and not any(choice_in(one, "letters") for one in around if one != line)
    return cuts if is_in_columns or (is_alone and len(cuts) > 2) else []


def choice_lists(lines: list[Line], style: Style) -> list[ChoiceList]:
    """Each run of choices. Labelled ones count up from their first label."""
    lists: list[ChoiceList] = []
    for at, line in enumerate(lines):
        choice = choice_in(line, style, at)
        if not choice:
            continue
        last = lists[-1] if lists and at - lists[-1].end < _LONGEST_CHOICE else None
        between = lines[last.end : at] if last else []
        if last and _continues(last, choice, between, style):
            _wrap(last, between)
            last.choices.append(choice)
        elif not choice.label or place_of(choice.label) == 0:
            if last and style == "numbers" and not between and len(last.choices) > 2:
                last.choices.pop()  # it was the next question's number
            elif last and _is_part_of_stem(last, choice, between):
                lists.pop()
            lists.append(ChoiceList([choice]))
    return [one for one in lists if len(one.choices) > 1 or _is_cut_short(one, lines, style)]


def _is_cut_short(single: ChoiceList, lines: list[Line], style: Style) -> bool:
    """Whether a lone choice ends a broken question, unlike `A. Lincoln led which country?`"""
    if style == "boxes" or (style == "bullets" and "+" in single.choices[0].lead):
        return True
    above, _, below = [*lines[max(0, single.start - 1) : single.end + 1], None, None][:3]
    is_below_stem = single.start > 0 and above and above.text and role_of(above) is None
    return style == "letters" and bool(is_below_stem) and not (below and below.text)


def _continues(last: ChoiceList, choice: TypedChoice, between: list[Line], style: Style) -> bool:
    if choice.label and place_of(choice.label) != len(last.choices):
        return False
    texts = [line for line in between if line.text and line.kind not in ("code", "quote")]
    if any(line.kind == "heading" or role_of(line) == "key" for line in texts):
        return False
    if style == "letters":
        return True
    if style == "numbers":
        is_spaced_alike = len(last.choices) < 2 or bool(between) == (
            last.choices[1].at > last.start + 1
        )
        return not texts and choice.stop == last.choices[0].stop and is_spaced_alike
    # Without labels, only an indented line right below a choice can be more of that choice.
    return all(line.text[0].isspace() and not NUMBERED.match(line.text) for line in texts) and (
        not texts or bool(between[0].text)
    )


def _wrap(last: ChoiceList, between: list[Line]) -> None:
    """Lines between two choices continue the first, but for a remark on it in a quote."""
    kept = [
        line
        for line in between
        if line.kind == "code" or not (RULE.fullmatch(line.text) or line.kind == "quote")
    ]
    if text := "\n".join(line.text for line in kept).rstrip():
        last.choices[-1].text += f"\n{text}"
        if any(choice_in(line, "letters") for line in kept):
            last.fault = "the choices' letters skip or repeat"
        elif not kept[0].text and any(line.text and line.kind != "code" for line in kept):
            last.fault = "there is stray text among the choices"


def _is_part_of_stem(last: ChoiceList, new: TypedChoice, between: list[Line]) -> bool:
    """Statements that are labelled otherwise than the choices below them belong to the stem."""
    first = last.choices[0]
    if (first.label, first.stop) == (new.label, new.stop):
        return False
    has_gap = not all(line.text for line in between) and any(line.text for line in between)
    is_keyed = any(role_of(line) == "key" for line in between)
    return not (has_gap or is_keyed or any(NUMBERED.match(line.text) for line in between))
