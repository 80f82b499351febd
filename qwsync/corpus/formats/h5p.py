"""H5P: a content.json, or the .h5p package that holds it. Its editor writes every text as HTML."""

import re
from collections.abc import Iterator
from typing import Any

from qwsync.corpus.formats.literals import document_in
from qwsync.corpus.formats.markup import plain, shown_text
from qwsync.corpus.formats.nested import objects_in
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    IMAGE,
    NoCorpusError,
    Part,
    Record,
    RecordError,
    Source,
    refusal,
    text_of,
)

_LAYOUT = Layout("question", choices=["answers"], keys=["correct"], wrong=["other answers"])
_SIGN = re.compile(
    r'"(?:library"\s*+:\s*+"H5P\.|(?:tipsAndFeedback|subContentId|timeoutCorrect|trueText)"'
    r'|(?:behaviour|overallFeedback)"\s*+:\s*+[{\[])'
)
_HTML_STEM = re.compile(r'"question"\s*+:\s*+"<(?:p|div)>')
_OTHER_TASKS = (
    *("Blanks", "AdvancedBlanks", "DragQuestion", "DragText", "MarkTheWords", "Essay", "Summary"),
    *("MultiMediaChoice", "ImageHotspotQuestion", "OpenEndedQuestion", "FreeTextQuestion"),
    *("SortParagraphs", "Dictation", "Crossword", "SimpleMultiChoice"),
)
_Params = dict[str, Any]


def read_h5p(source: Source) -> list[Part] | None:
    is_named = source.name.endswith("content.json") and _HTML_STEM.search(source.text)
    return _parts(source) if is_named or _SIGN.search(source.text) else None


def read_h5p_package(source: Source) -> list[Part] | None:
    for member in source.members(lambda name: name.endswith("content/content.json")):
        if parts := _parts(member):
            return parts
        lacking = "it has no multiple-choice, single-choice or true/false question"
        raise NoCorpusError(refusal("an H5P file", f"{lacking}; export one that has"))
    return None


def _parts(source: Source) -> list[Part] | None:
    tasks = _tasks(document_in(source), "")
    records = [_record(number, *task) for number, task in enumerate(tasks, 1)]
    return [Part("h5p", records, layout=_LAYOUT)] if records else None


def _tasks(value: object, kind: str) -> Iterator[tuple[str, _Params]]:
    """Each task, at any depth. The outermost has no library, so its shape has to tell."""
    if isinstance(value, list):
        for item in value:
            yield from _tasks(item, "")
    if not isinstance(value, dict):
        return
    if "params" in value:
        named = re.match(r"H5P\.(\w+)", str(value.get("library")))
        yield from _tasks(value["params"], named[1] if named else kind)
    elif kind in _OTHER_TASKS:
        yield kind, value
    elif any("answers" in one for one in objects_in(value.get("choices"))):
        yield from (("SingleChoiceSet", one) for one in objects_in(value["choices"]))
    elif "question" in value and (kind == "TrueFalse" or {"l10n", "correct"} <= value.keys()):
        yield "TrueFalse", value
    elif kind == "MultiChoice" or ("question" in value and objects_in(value.get("answers"))):
        yield "MultiChoice", value
    else:
        yield from _tasks(list(value.values()), "")


def _record(number: int, kind: str, params: _Params) -> Record:
    record = Record(number, _LAYOUT.blank_values())
    try:
        if kind in _OTHER_TASKS:
            raise RecordError(f"an H5P task of the type {kind}", "unsupported")
        record.values["question"] = _shown(params.get("question"))
        if _has_file(params.get("media")):
            raise RecordError(IMAGE, "unsupported")
        answers = params.get("answers")
        if kind == "TrueFalse":
            record.values["correct"] = params.get("correct")
        elif kind == "MultiChoice":
            record.values["answers"] = list(map(_choice, objects_in(answers)))
        elif isinstance(answers, list) and answers:  # the format puts the right one first
            right, *wrong = map(_shown, answers)
            record.values |= {"correct": right, "other answers": wrong}
    except RecordError as error:
        record.problem = error
    return record


def _shown(value: object) -> str:
    return shown_text(text_of(value), "html")


def _choice(answer: _Params) -> dict[str, object]:
    tips = answer.get("tipsAndFeedback")
    feedback = tips.get("chosenFeedback") if isinstance(tips, dict) else None
    return {
        "text": _shown(answer.get("text")),
        "correct": answer.get("correct", False),
        "feedback": plain(text_of(feedback), "html"),
    }


def _has_file(media: object) -> bool:
    if isinstance(media, dict):
        return bool(media.get("path")) or any(map(_has_file, media.values()))
    return isinstance(media, list) and any(map(_has_file, media))
