"""What GIFT and Moodle XML share: weighted answers, matching items, categories, languages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from qwsync.core.rules.reading import ONE_LANGUAGE_READ
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    NO_KEY,
    SEVERAL,
    Note,
    Part,
    Record,
    RecordError,
    Source,
)

MOST_PAIRS = 200
_NO_SUBJECT = re.compile(r"\$\w+\$|top|Default for .*|", re.S)


class WeightedAnswer(NamedTuple):
    text: str
    percent: float
    feedback: str = ""


def single_choice(answers: Sequence[WeightedAnswer]) -> list[object]:
    """The choices with the one that earns full marks flagged. Part marks count as wrong."""
    full = sum(answer.percent >= 100 for answer in answers)
    if full > 1 or (not full and sum(answer.percent > 0 for answer in answers) > 1):
        raise RecordError(SEVERAL, "unsupported")
    if not full:
        raise RecordError(NO_KEY)
    return [
        {"text": answer.text, "correct": answer.percent >= 100, "feedback": answer.feedback}
        for answer in answers
    ]


def matching(stem: str, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, list[object]]]:
    """A stem and choices for each prompt. A pair without a prompt only adds a wrong choice."""
    if len(pairs) > MOST_PAIRS:
        return []
    answers = dict.fromkeys(answer for _, answer in pairs)
    return [
        (f"{stem}\n{prompt}", [{"text": text, "correct": text == right} for text in answers])
        for prompt, right in pairs
        if prompt
    ]


def subjects_of(category: str) -> list[str]:
    """The last step of a category's path, unless Moodle made it up. `//` stands for a slash."""
    last = re.split(r"(?<!/)/(?!/)", category.strip().rstrip("/"))[-1].replace("//", "/").strip()
    return [] if _NO_SUBJECT.fullmatch(last) else [last]


_VERSION = re.compile(r"\{mlang ([\w, -]{1,60})\}((?:(?!\{mlang).)*+)\{mlang\}", re.S)
_VERSIONS = re.compile(rf"{_VERSION.pattern}(?:\s*+{_VERSION.pattern})*+", re.S)


def part_of(node: str, records: Iterable[Record], layout: Layout, source: Source) -> Part:
    """The records, with one language of each text that Moodle would show by language."""
    if "multilang" not in source.text and "mlang " not in source.text:
        return Part(node, records, layout=layout)
    layout = replace(layout, details=layout.details | {"lang": "multilang"})
    return Part(node, _in_one_language(records, layout.stem or "", source), layout=layout)


def _in_one_language(records: Iterable[Record], stem: str, source: Source) -> Iterator[Record]:
    offered: dict[str, None] = {}
    for record in records:
        versions = _VERSION.findall(str(record.values[stem])) or _VERSION.findall(
            str(record.values)
        )
        langs = [lang for names, _ in versions for lang in _codes(names) if lang != "other"]
        offered |= dict.fromkeys(langs)
        wanted = _codes(source.lang or "")[0]
        has_default = source.lang and any("other" in names for names, _ in versions)
        lang = wanted if wanted in langs or has_default else next(iter(langs), "")
        for values in (record.values, *record.prompts):
            values.update({name: _picked(value, lang) for name, value in values.items()})
            values["multilang"] = source.lang if lang == wanted else lang
        yield record
    if len(offered) > 1 and not source.lang:
        note = f"it has texts in {', '.join(list(offered)[:8])}, and the first of each was read"
        source.notes.append(Note(ONE_LANGUAGE_READ, f"{note}; pick one with --assume-lang"))


def _codes(names: str) -> list[str]:
    return [re.split("[-_]", name.strip().lower())[0] for name in names.split(",")]


def _picked(value: object, lang: str) -> object:
    def pick(group: re.Match[str]) -> str:
        versions: list[tuple[str, str]] = _VERSION.findall(group[0])
        for wanted in (lang, "other"):
            if texts := [text for names, text in versions if wanted in _codes(names)]:
                return " ".join(text.strip() for text in texts)
        return versions[0][1].strip()

    if isinstance(value, list):
        return [_picked(item, lang) for item in value]
    if isinstance(value, dict):
        return {name: _picked(item, lang) for name, item in value.items()}
    return _VERSIONS.sub(pick, value) if isinstance(value, str) else value
