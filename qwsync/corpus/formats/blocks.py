"""Plain text with a field on each line: the stem, unlabelled choices and a key.

Each question's lines are taken for the cells of a row, and read like a table without a header.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import mode

from qwsync.corpus.columns import columns_of, odd_ones, share
from qwsync.corpus.formats.nested import are_questions
from qwsync.corpus.formats.table import Row, unnamed_records
from qwsync.corpus.formats.typed_lines import NUMBERED, RULE, without_marks
from qwsync.corpus.names import meaning_of, repeated
from qwsync.corpus.records import (
    MAX_CELL_LENGTH,
    SAMPLE_RECORDS,
    Part,
    Record,
    RecordError,
    Source,
    lines_of,
)
from qwsync.corpus.vocabulary import asks, is_stock_choice

_LINES_A_QUESTION = range(3, 13)
_BARE_LABEL = re.compile("^([A-Ha-h]) ")
_FIELD = re.compile(r"([^\W\d][\w ]{0,30}?)\s*+[:=]\s*+(.*)")
_TAG = re.compile(r"(\S\S?)(?:\s++|$)(.*)")
_Lines = list[tuple[int, str]]


def read_blocks(source: Source) -> list[Part] | None:
    if source.ending not in ("", ".txt", ".text", ".dat", ".md", ".csv", ".quiz"):
        return None
    numbered = enumerate(map(str.strip, lines_of(source.text)), 1)
    lines = [(number, "" if RULE.fullmatch(text) else text) for number, text in numbered]
    filled = [line for line in lines if line[1]]
    records = _tagged(filled, _FIELD, source) or _tagged(filled, _TAG, source)
    for blocks in _ways_to_part(lines, filled) if records is None else ():
        rows = _rows(blocks)
        if len(rows) > 1 and (records := unnamed_records(rows, source.pinned)):
            break
    return [Part("text", records)] if records else None


def _ways_to_part(lines: _Lines, filled: _Lines) -> Iterator[list[_Lines]]:
    """At blank lines, or else after every so many lines."""
    if not any(asks(text) for _, text in filled[:SAMPLE_RECORDS]):
        return
    blocks = [list(block) for has_text, block in groupby(lines, lambda x: bool(x[1])) if has_text]
    if len(blocks) > 1 and len(blocks[0]) == len(blocks[1]) + 1 and blocks[0][0][1].isdecimal():
        blocks[:1] = [blocks[0][:1], blocks[0][1:]]  # the count of the questions
    yield blocks
    for start in range(3):  # a title or a count may come first
        for step in _LINES_A_QUESTION:
            firsts = range(start, min(len(filled), SAMPLE_RECORDS * step), step)
            if (len(filled) - start) % step or len(firsts) < 2:
                continue
            if share(_opens_with_stem(filled[at : at + step]) for at in firsts) > 0.5:
                blocks = [filled[at : at + step] for at in range(start, len(filled), step)]
                if not any(map(_is_out_of_step, blocks)):
                    yield blocks


def _opens_with_stem(block: _Lines) -> bool:
    stem, *rest = (text for _, text in block[block[0][1].isdecimal() :])  # past a number
    return asks(stem) or all(len(text) * 2 < len(stem) for text in rest)


def _is_out_of_step(block: _Lines) -> bool:
    """A question with more or fewer lines has put a choice first, or a stem among the choices."""
    return is_stock_choice(block[0][1]) or sum(text.endswith("?") for _, text in block[2:]) == 1


def _rows(blocks: list[_Lines]) -> list[Row]:
    """Running numbers go. Labels and marks of any kind become those that tables have."""
    each = [[text for _, text in block] for block in blocks]
    whole = [texts for texts in each if len(texts) > 2]
    numbered = [NUMBERED.match(texts[0]) for texts in whole]
    if all(found and found.end() < len(found.string) for found in numbered):
        for texts in whole:
            texts[0] = NUMBERED.sub("", texts[0], count=1)
    if all((texts[1][:2] + texts[2][:2]).lower() == "a b " for texts in whole):
        for texts in whole:
            texts[1:] = [_BARE_LABEL.sub(r"\1) ", text) for text in texts[1:]]
    if share(len(without_marks(texts[1:])[1]) == 1 for texts in whole[:SAMPLE_RECORDS]) >= 0.8:
        for texts in whole:
            choices, marked = without_marks(texts[1:])
            texts[1:] = [f"*{text}" if at in marked else text for at, text in enumerate(choices)]
    usual = mode(map(len, whole)) if whole else 0
    full = [{str(at): text for at, text in enumerate(one)} for one in whole if len(one) == usual]
    last = columns_of(full[:SAMPLE_RECORDS])[-4:]
    # With no key to end the choices, a closing remark would move up among those of a short block.
    has_remark = usual > 4 and min(one.length for one in last) > 1 and last[-1] in odd_ones(last)
    fault = "there are fewer lines than in other questions" if has_remark else None
    return [
        Row(block[0][0], list(texts), fault if 2 < len(texts) < usual else None)
        for block, texts in zip(blocks, each, strict=True)
    ]


def _tag_and_text(line: str, pattern: re.Pattern[str]) -> tuple[str, str]:
    found = pattern.fullmatch(line)
    meaning = found and meaning_of(found[1].rstrip("0123456789 "))
    is_stem = pattern is _FIELD and meaning and meaning.role == "stem"
    return ("question" if is_stem else found[1], found[2]) if found else ("", line)


def _tagged(lines: _Lines, pattern: re.Pattern[str], source: Source) -> Iterable[Record] | None:
    """Lines that each open with a name, as in `Option 1: …`, or with a tag such as `#Q` or `^`."""
    head = [_tag_and_text(text, pattern)[0] for _, text in lines[:SAMPLE_RECORDS]]
    uses = Counter(filter(None, head))
    first = name = "question" if "question" in uses else "".join(head[:1])
    tags = {tag for tag in uses if uses[tag] * 2 >= uses[first] > 1 or pattern is _FIELD}
    if first not in tags or sum(uses[tag] for tag in tags) * 3 < len(head) * 2:
        return None
    records: list[Record] = []
    for number, line in lines[head.index(first) :]:
        tag, text = _tag_and_text(line, pattern)
        records += [Record(number, {})] if tag == first else []
        values = records[-1].values
        is_next = len(tag) == len(name) == 1 and ord(tag) == ord(name) + 1
        if tag in tags or is_next or (tag and pattern is _FIELD):
            if tag in values and len(tag) < 3:
                records[-1].problem = RecordError(f"two lines start with {tag}")
            name = repeated(tag, len(values)) if tag in values else tag
            values[name] = text
        else:
            values[name] = f"{values[name]}\n{line}"[: MAX_CELL_LENGTH + 1]
    return records if are_questions(records[:SAMPLE_RECORDS], source.pinned) else None
