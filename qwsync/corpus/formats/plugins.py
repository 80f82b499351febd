"""The exports of other WordPress quiz plugins: WP-Pro-Quiz and LearnDash, LifterLMS, Sensei."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from qwsync.corpus.formats.literals import document_in
from qwsync.corpus.formats.markup import plain, shown_text
from qwsync.corpus.formats.nested import objects_in
from qwsync.corpus.formats.xml_text import elements_of, parsed
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import IMAGE, Part, Record, RecordError, Source, text_of

_CODE = re.compile(r"<(?:pre|code)[\s>]", re.I)


def _unsupported(kind: object) -> RecordError:
    return RecordError(f'a question of the type "{str(kind)[:30]}"', "unsupported")


def _add_description(record: Record, stem: str, description: object) -> None:
    """Text that the plugin shows below the stem. Code belongs to the stem; prose is a passage."""
    html = text_of(description)
    text = shown_text(html, "mixed")
    if _CODE.search(html) or not record.values[stem]:
        record.values[stem] = f"{record.values[stem]}\n{text}".strip()
    else:
        record.values["passage"] = text


_ONLY_POINTS = ("answerPointsActivated", "answerPointsDiffModusActivated", "disableCorrect")
_PRO_QUIZ = Layout(
    "questionText",
    choices=["answers"],
    details={"explanation": "correctMsg", "subjects": "category"},
    extras=["title"],
)


def read_wp_pro_quiz(source: Source) -> list[Part]:
    return [Part("wp-pro-quiz", _pro_quiz_records(source), layout=_PRO_QUIZ)]


def _pro_quiz_records(source: Source) -> Iterator[Record]:
    for line, xml in elements_of(source, "question", "wpProQuiz"):
        record = Record(line, _PRO_QUIZ.blank_values())
        try:
            question = parsed(xml)
            record.values["title"] = question.findtext("title")
            record.values["category"] = [question.findtext("category", "")]
            stem = question.findtext("questionText", "")
            record.values["questionText"] = shown_text(stem, "mixed")
            why = (question.findtext(name, "") for name in ("correctMsg", "incorrectMsg"))
            record.values["correctMsg"] = plain(next(filter(str.strip, why), ""), "mixed")
            if (kind := question.get("answerType", "single")) not in ("single", "multiple"):
                raise _unsupported(kind)
            if all(question.findtext(name) == "true" for name in _ONLY_POINTS):
                raise RecordError("its choices give points, and none is right", "unsupported")
            answers = question.iterfind("answers/answer")
            record.values["answers"] = list(map(_pro_quiz_choice, answers))
        except RecordError as error:
            record.problem = error
        yield record


def _pro_quiz_choice(answer: Element) -> dict[str, object]:
    """The plugin shows an answer as typed, unless it is marked as HTML."""
    is_html = answer.find("answerText[@html='true']") is not None
    text = shown_text(answer.findtext("answerText", ""), "html" if is_html else "plain")
    return {"text": text, "correct": answer.get("correct", "false")}


_LIFTER = Layout(
    "title",
    choices=["choices"],
    details={"explanation": "clarifications", "id": "id", "passage": "passage"},
)


def read_lifterlms(source: Source) -> list[Part] | None:
    if '"llms_question"' not in source.text and '"LifterLMS' not in source.text:
        return None
    questions = _lifter_questions(document_in(source))
    records = [_lifter_record(number, one) for number, one in enumerate(questions, 1)]
    return [Part("lifterlms", records, layout=_LIFTER)] if records else None


def _lifter_questions(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.get("question_type", "group") != "group":
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _lifter_questions(item)


def _lifter_record(number: int, question: dict[str, Any]) -> Record:
    record = Record(number, _LIFTER.blank_values() | {"id": question.get("id")})
    try:
        record.values["title"] = shown_text(text_of(question.get("title")), "mixed")
        if question.get("description_enabled") != "no":
            _add_description(record, "title", question.get("content"))
        if question.get("clarifications_enabled") != "no":
            why = text_of(question.get("clarifications"))
            record.values["clarifications"] = plain(why, "mixed")
        image = question.get("image")
        is_shown = isinstance(image, dict) and image.get("enabled") != "no"
        has_image = is_shown and (question["image"].get("src") or question["image"].get("id"))
        if has_image or question["question_type"] == "picture_choice":
            raise RecordError(IMAGE, "unsupported")
        if question["question_type"] not in ("choice", "true_false"):
            raise _unsupported(question["question_type"])
        record.values["choices"] = [
            {
                "text": shown_text(text_of(choice.get("choice")), "mixed"),
                "correct": choice.get("correct", False),
            }
            for choice in objects_in(question.get("choices"))
        ]
    except RecordError as error:
        record.problem = error
    return record


_SENSEI_ANSWER = re.compile(r'(?:\A|,)\s*+["“]?(right|wrong):', re.I)


def is_sensei(header: Sequence[object], rows: Iterable[Sequence[object]]) -> bool:
    """Sensei's table has all the choices in its Answer column, each after Right: or Wrong:."""
    names = [str(heading).lower() for heading in header]
    if "question" not in names or "answer" not in names:
        return False
    at = names.index("answer")
    cells = (str(row[at]) for row in rows if at < len(row))
    return "random answer order" in names or any(len(_SENSEI_ANSWER.findall(c)) > 1 for c in cells)


def from_sensei(row: Record) -> Record:
    """A row of Sensei's table, under names that the mapper knows."""
    cells = {name.lower(): value for name, value in row.values.items()}
    names = ("id", "categories", "feedback", "question", "choices", "passage")
    record = Record(row.number, {name: cells.get(name) for name in names}, row.problem)
    try:
        record.values["question"] = shown_text(text_of(cells.get("question")), "mixed")
        record.values["feedback"] = plain(text_of(cells.get("feedback")), "mixed")
        _add_description(record, "question", cells.get("description"))
        kind, answer = text_of(cells.get("type")).lower(), text_of(cells.get("answer"))
        if cells.get("media"):
            raise RecordError(IMAGE, "unsupported")
        if kind not in ("", "multiple-choice", "boolean"):
            raise _unsupported(kind)
        record.values["choices"] = _sensei_choices(kind, answer) if answer else None
    except RecordError as error:
        record.problem = record.problem or error
    return record


def _sensei_choices(kind: str, answer: str) -> list[dict[str, object]]:
    if kind == "boolean":
        right = {"1": "true", "0": "false"}.get(answer, answer.lower())
        return [{"text": text, "correct": text.lower() == right} for text in ("True", "False")]
    pieces = _SENSEI_ANSWER.split(answer)
    return [
        {
            "text": plain(text.strip(' \t\n"“”').replace("&quot;", '"'), "mixed"),
            "correct": mark.lower() == "right",
        }
        for mark, text in zip(pieces[1::2], pieces[2::2], strict=True)
    ]
