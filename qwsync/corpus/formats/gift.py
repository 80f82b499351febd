"""GIFT, Moodle's text format: `::name::Stem {=right ~wrong#feedback ####explanation}`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from qwsync.core.question import Question
from qwsync.corpus.formats import moodle
from qwsync.corpus.formats.markup import plain, shown_text
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    HEAD_CHARACTERS,
    Part,
    Record,
    RecordError,
    Source,
    lines_of,
    tidied,
)
from qwsync.corpus.writing import (
    Home,
    Outgoing,
    Writer,
    is_true_false,
    unaskable,
    with_categories,
    write_blocks,
)

# No decoded text holds a surrogate, so these can stand for escaped characters while we parse.
_STAND_INS = {escaped: chr(0xD800 + at) for at, escaped in enumerate("\\:#={}~n")}
_MEANINGS = {ord(mark): "\n" if escaped == "n" else escaped for escaped, mark in _STAND_INS.items()}
_ESCAPE = re.compile(r"\\([\\:#={}~n])")
_CATEGORY = "$CATEGORY:"
_ID = re.compile(r"\[id:([^\[\]]+)\]")
_OPENS_ANSWERS = re.compile(r"\{\s*+(?:[=~#}]|$|(?:T|F|TRUE|FALSE)\s*+[#}])")
_NAME_ALONE = re.compile(r"::(?:(?!::).)*::")
_Lines = list[tuple[int, str]]


@dataclass(slots=True)
class Block:
    """One question, with a stand-in for each escaped character."""

    line: int
    text: str
    category: str
    id: str


def unescaped(text: str) -> str:
    return text if text.isascii() else text.translate(_MEANINGS)


def blocks_of(text: str) -> Iterator[Block]:
    category = id_ = ""
    for paragraph in _questions(_paragraphs(text)):
        kept = []
        for number, line in paragraph:
            if line.lstrip().startswith("//"):
                id_ = found[1] if (found := _ID.search(line)) else id_
            elif line.lstrip().upper().startswith(_CATEGORY):
                category = unescaped(line.lstrip()[len(_CATEGORY) :])
            else:
                kept.append((number, line))
        if kept:
            question = "\n".join(line for _, line in kept).strip()
            yield Block(kept[0][0], question, category, unescaped(id_))
            id_ = ""


def _paragraphs(text: str) -> Iterator[_Lines]:
    """A blank line ends a question, unless the answers plainly go on after it."""
    lines: _Lines = []
    after_blank = is_open = has_answers = False
    for number, raw in enumerate(lines_of(text), 1):
        line = _ESCAPE.sub(lambda escape: _STAND_INS[escape[1]], raw.rstrip())
        if not line:
            after_blank = True
            continue
        if after_blank and lines and not _goes_on(lines[-1][1], line, is_open, has_answers):
            yield lines
            lines, is_open, has_answers = [], False, False
        after_blank = False
        lines.append((number, line))
        if not line.lstrip().startswith("//") and ("{" in line or "}" in line):
            is_open, has_answers = line.rfind("{") > line.rfind("}"), True
    yield lines


def _goes_on(last: str, line: str, is_open: bool, has_answers: bool) -> bool:
    line = line.lstrip()
    if is_open:
        return line.startswith(("=", "~", "#", "}"))
    if has_answers or line.startswith("::"):
        return False
    return bool(_NAME_ALONE.fullmatch(last.strip())) or (
        line.startswith("{") and line.endswith(("{", "}"))
    )


def _questions(paragraphs: Iterator[_Lines]) -> Iterator[_Lines]:
    """Part questions that have no blank line between them."""
    for lines in paragraphs:
        bare = ["" if line.lstrip().startswith("//") else line for _, line in lines]
        last_opening = max((at for at, line in enumerate(bare) if "{" in line), default=0)
        start, has_answers = 0, False
        for at, line in enumerate(bare[:last_opening]):
            has_answers = has_answers or bool(_OPENS_ANSWERS.search(line))
            if has_answers and line.endswith(("}", "}.")):
                yield lines[start : at + 1]
                start, has_answers = at + 1, False
        yield lines[start:]


_LAYOUT = Layout(
    stem="text",
    choices=["answers"],
    details={"explanation": "####", "subjects": "$CATEGORY", "id": "[id:]"},
    extras=["name"],
)
_SURELY_GIFT = re.compile(
    r"\A::[^\n]*::|\{\s*+(?:[=~][^{}]*+|#\s*+[-=\d][^{}]*+)\}"
    r"|(?<![a-z\\_^])\{\s*+(?:T|F|TRUE|FALSE)\s*+[#}]|\w\{(?:TRUE|FALSE)[#}]| \w+\{[TF]\}\Z"
)
_NAME = re.compile(r"::(.*?)::", re.S)
_QUESTION = re.compile(r"([^{}]*+)\{([^{}]*+)\}([^{}]*+)")
_FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
_ANSWER = re.compile(r"([=~])\s*+(?:%(-?[0-9]{1,3}(?:[.,][0-9]*)?)%)?([^=~]*+)")
_TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_GAP = "_____"


def read_gift(source: Source) -> list[Part] | None:
    sample = list(islice(blocks_of(source.text[:HEAD_CHARACTERS]), 100))
    sure = sum(bool(_SURELY_GIFT.search(block.text)) for block in sample)
    # A manual may quote a question; a question file holds little else.
    if not sure or (sure * 3 < len(sample) and not source.name.lower().endswith(".gift")):
        return None
    return [moodle.part_of("gift", map(_record, blocks_of(source.text)), _LAYOUT, source)]


def _record(block: Block) -> Record:
    name = _NAME.match(block.text)
    record = Record(block.line, _LAYOUT.blank_values())
    record.values["name"] = unescaped(name[1]) if name else ""
    record.values["$CATEGORY"] = moodle.subjects_of(block.category)
    record.values["[id:]"] = block.id
    try:
        _fill(record, block.text[name.end() :] if name else block.text)
    except RecordError as error:
        record.problem = error
    return record


def _fill(record: Record, text: str) -> None:
    text, form = _with_format(text, "mixed")
    if "{" not in text and "}" not in text:
        record.values["text"] = plain(unescaped(text), form)
        raise RecordError("a description, with no answers in braces", "unsupported")
    parts = _QUESTION.fullmatch(text)
    if not parts:
        raise RecordError("there is not exactly one pair of braces; write others as \\{ and \\}")
    before, inside, after = parts.groups()
    answers, _, explanation = inside.rpartition("####") if "####" in inside else (inside, "", "")
    answers = answers.strip()
    truth = _TRUTH.get(answers.partition("#")[0].strip().upper())
    stem = _stem(before, after, can_have_gap=truth is None)
    record.values["text"] = stem = shown_text(unescaped(stem), form)
    record.values["####"] = _feedback(explanation, form)
    if not stem:
        raise RecordError("there are answers but no question")
    if truth is not None:
        record.values["answers"] = _true_false(truth, answers, form)
    elif "~" in answers and not answers.startswith("#"):
        record.values["answers"] = moodle.single_choice(_answers(answers, form))
    elif answers.startswith("=") and "->" in answers:
        prompts = moodle.matching(stem, [_pair(pair, form) for pair in answers.split("=")[1:]])
        record.prompts = [{**record.values, "text": s, "answers": a} for s, a in prompts]
        raise RecordError("a matching question", "unsupported")
    else:
        kinds = {"": "an essay question", "#": "a numerical question"}
        raise RecordError(kinds.get(answers[:1], "a short-answer question"), "unsupported")


def _stem(before: str, after: str, can_have_gap: bool) -> str:
    if not after.strip() or after.lstrip().startswith("//"):
        return before
    if can_have_gap:
        return before + _GAP + after
    return before + after if any(map(str.isalnum, after)) else before


def _with_format(text: str, inherited: str) -> tuple[str, str]:
    stated = _FORMAT.match(text)
    return (
        (text[stated.end() :], stated[1].replace("moodle", "mixed"))
        if stated
        else (text, inherited)
    )


def _shown(text: str, inherited: str) -> str:
    text, form = _with_format(text, inherited)
    return shown_text(unescaped(text.strip()), form)


def _feedback(text: str, inherited: str) -> str:
    text, form = _with_format(text, inherited)
    return plain(unescaped(text.strip()), form)


def _answers(answers: str, form: str) -> list[moodle.WeightedAnswer]:
    if not answers.startswith(("=", "~")):
        raise RecordError("the first answer has no = or ~ before it")
    read = []
    for mark, weight, rest in _ANSWER.findall(answers):
        text, _, feedback = rest.partition("#")
        percent = float(weight.replace(",", ".")) if weight else 100 * (mark == "=")
        read.append(moodle.WeightedAnswer(_shown(text, form), percent, _feedback(feedback, form)))
    return read


def _true_false(truth: bool, answers: str, form: str) -> list[object]:
    """The feedback for a wrong answer comes first."""
    _, if_wrong, if_right, *_ = *answers.split("#", 2), "", ""
    feedback = {truth: _feedback(if_right, form), not truth: _feedback(if_wrong, form)}
    return moodle.single_choice(
        [
            moodle.WeightedAnswer(str(side), 100 * (side == truth), feedback[side])
            for side in (True, False)
        ]
    )


def _pair(pair: str, form: str) -> tuple[str, str]:
    prompt, _, answer = pair.partition("->")
    return _shown(prompt, form), unescaped(answer).strip()


_ESCAPES = str.maketrans({"\n": "\\n", **{mark: f"\\{mark}" for mark in "\\:#={}~"}})


def _escaped(text: str) -> str:
    escaped = tidied(text).translate(_ESCAPES)
    # Otherwise `%50%` would be a weight, and `[html]` a format.
    return f"[plain]{escaped}" if escaped.startswith(("%", "[")) else escaped


def _written(category: str | None, question: Question) -> str:
    lines = [f"$CATEGORY: {category}", ""] if category else []
    lines.append(f"::Question {question.ref}::[plain]{tidied(question.stem).translate(_ESCAPES)}{{")
    if is_true_false(question):
        lines[-1] += "FALSE" if question.correct_idx else "TRUE"
    else:
        for at, choice in enumerate(question.choices):
            if choice.strip():
                lines.append(f"\t{'=' if at == question.correct_idx else '~'}{_escaped(choice)}")
    if explanation := _escaped(question.explanation or ""):
        lines.append(f"\t####{explanation}")
    return "\n".join([*lines, "}", "", ""])


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_written(*filed) for filed in with_categories(questions)))


GIFT = Writer(
    "GIFT",
    _write,
    unaskable,
    "a language, difficulty, source, status or second subject",
    lacks=("lang", "difficulty"),
)
