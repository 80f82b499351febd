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
from qwsync.corpus.layout import layout_of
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
from qwsync.corpus.vocabulary import asks

_LINES_A_QUESTION = range(3, 13)
_BARE_LABEL = re.compile("^([A-Ha-h]) ")
_FIELD = re.compile(r"([^\W\d][\w ]{0,30}?)\s*+[:=]\s*+(.*)")
_Lines = list[tuple[int, str]]


def read_blocks(source: Source) -> list[Part] | None:
    if source.ending not in ("", ".txt", ".text", ".dat", ".md", ".csv", ".quiz"):
        return None
    numbered = enumerate(map(str.strip, lines_of(source.text)), 1)
    lines = [(number, "" if RULE.fullmatch(text) else text) for number, text in numbered]
    filled = [line for line in lines if line[1]]
    records: Iterable[Record] | None = _named_fields(filled, source) or _tagged(filled, source)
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
                yield [filled[at : at + step] for at in range(start, len(filled), step)]


def _opens_with_stem(block: _Lines) -> bool:
    stem, *rest = (text for _, text in block[block[0][1].isdecimal() :])  # past a number
    return asks(stem) or all(len(text) * 2 < len(stem) for text in rest)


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
    rows = [Row(block[0][0], list(texts)) for block, texts in zip(blocks, each, strict=True)]
    usual = mode(map(len, whole)) if whole else 0
    full = [{str(at): text for at, text in enumerate(one)} for one in whole if len(one) == usual]
    last_lines = columns_of(full[:SAMPLE_RECORDS])[-4:]
    # With no key to end the choices, a closing remark would move up among those of a short block.
    if (
        usual > 4
        and min(one.length for one in last_lines) > 1
        and last_lines[-1] in odd_ones(last_lines)
    ):
        for row in rows:
            if 2 < len(row.cells) < usual:
                row.problem = "there are fewer lines than in other questions"
    return rows


def _tag_and_text(line: str) -> tuple[str, str]:
    tag, *rest = line.split(None, 1)
    return tag, "".join(rest)


def _tagged(lines: _Lines, source: Source) -> list[Record] | None:
    """Lines that each open with a short tag, such as `#Q …`, `^ …`, `A …` and `B …`."""
    parted = [(number, *_tag_and_text(text)) for number, text in lines]
    uses = Counter(tag for _, tag, _ in parted[:SAMPLE_RECORDS] if len(tag) < 3)
    first = parted[0][1] if parted else ""
    tags = {tag for tag, count in uses.items() if count * 2 >= uses[first] > 1}
    if first not in tags or sum(uses[tag] for tag in tags) * 3 < len(parted[:SAMPLE_RECORDS]) * 2:
        return None
    records: list[Record] = []
    name = first
    for number, tag, text in parted:
        if tag == first:
            records.append(Record(number, {}))
        values = records[-1].values
        if tag in tags or (len(tag) == len(name) == 1 and ord(tag) == ord(name) + 1):
            if tag in values:
                records[-1].problem = RecordError(f"two lines start with {tag}")
            name, values[tag] = tag, text
        else:
            values[name] = f"{values[name]}\n{tag} {text}"[: MAX_CELL_LENGTH + 1]
    return records if are_questions(records[:SAMPLE_RECORDS], source.pinned) else None


def _named_fields(lines: _Lines, source: Source) -> list[Record] | None:
    """Lines such as `Question: …`, `Option 1: …` and `Answer: …`."""
    head = [_FIELD.fullmatch(text) for _, text in lines[:SAMPLE_RECORDS]]
    names = list(dict.fromkeys(found[1] for found in head if found))
    if sum(map(bool, head)) < 0.8 * len(head) or not layout_of(names, source.pinned).is_complete:
        return None
    records: list[Record] = []
    name = ""
    for number, text in lines:
        found = _FIELD.fullmatch(text)
        meaning = meaning_of(found[1].rstrip("0123456789 ")) if found else None
        if found and meaning and meaning.role == "stem":
            name = "question"
            records.append(Record(number, {name: found[2]}))
        elif records and found:
            values = records[-1].values
            name = repeated(found[1], len(values)) if found[1] in values else found[1]
            values[name] = found[2]
        elif records:
            records[-1].values[name] = f"{records[-1].values[name]}\n{text}"[: MAX_CELL_LENGTH + 1]
    return records or None
