"""Moodle XML. Each question is parsed by itself, so that a broken one costs no other."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from qwsync.core.question import Question
from qwsync.corpus import vocabulary
from qwsync.corpus.formats import moodle
from qwsync.corpus.formats.markup import plain, shown_text
from qwsync.corpus.formats.xml_text import ILLEGAL, elements_of, inner_html, parsed
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    Part,
    Record,
    RecordError,
    Source,
    tidied,
)
from qwsync.corpus.writing import (
    Home,
    Outgoing,
    Writer,
    is_true_false,
    texts_in,
    unaskable,
    with_categories,
    write_blocks,
)

_LAYOUT = Layout(
    stem="questiontext",
    choices=["answer"],
    details={"explanation": "generalfeedback", "subjects": "category", "id": "idnumber"},
    extras=["name", "tags"],
)
_FORMATS = {"moodle_auto_format": "mixed", "plain_text": "plain"}


def read_moodle_xml(source: Source) -> list[Part]:
    return [moodle.part_of("moodle xml", _records(source), _LAYOUT, source)]


def _records(source: Source) -> Iterator[Record]:
    subjects: list[str] = []
    for line, xml in elements_of(source, "question", "quiz"):
        record = Record(line, _LAYOUT.blank_values())
        try:
            question = parsed(xml)
            if question.get("type") == "category":
                subjects = moodle.subjects_of(question.findtext("category/text", ""))
                continue
            record.values["category"] = subjects
            _fill(record, question)
        except RecordError as error:
            record.problem = error
        yield record


def _fill(record: Record, question: Element) -> None:
    values = record.values
    text, form = _text(question.find("questiontext"), "mixed")
    values["questiontext"] = stem = shown_text(text, form)
    values["generalfeedback"] = plain(*_text(question.find("generalfeedback"), form))
    values["name"] = question.findtext("name/text")
    values["idnumber"] = question.findtext("idnumber")
    values["tags"] = [tag.text for tag in question.iterfind("tags/tag/text")]
    kind = question.get("type", "")
    if kind in ("matching", "match"):
        pairs = [
            (shown_text(*_text(pair, form)), pair.findtext("answer/text", "").strip())
            for pair in question.iterfind("subquestion")
        ]
        prompts = moodle.matching(stem, pairs)
        record.prompts = [{**values, "questiontext": s, "answer": a} for s, a in prompts]
    if not kind:
        raise RecordError("a <question> has no type, which Moodle XML requires")
    if kind not in ("multichoice", "multichoiceset", "truefalse"):
        other = f'a question of the type "{kind[:30]}"'
        raise RecordError(vocabulary.unsupported_type(kind) or other, "unsupported")
    answers = [_answer(answer, form) for answer in question.iterfind("answer")]
    if not stem and answers:
        raise RecordError("there are answers but no question")
    if stem:
        values["answer"] = moodle.single_choice(
            _true_first(answers) if kind == "truefalse" else answers
        )


def _text(element: Element | None, inherited: str) -> tuple[str, str]:
    """An element's text and its format."""
    if element is None:
        return "", inherited
    form = element.get("format", inherited)
    inner = element.find("text")
    if inner is None:
        return element.text or "", _FORMATS.get(form, form)
    # HTML that was typed without CDATA arrives as elements.
    return (
        (inner_html(inner), "html") if len(inner) else (inner.text or "", _FORMATS.get(form, form))
    )


def _answer(answer: Element, form: str) -> moodle.WeightedAnswer:
    try:
        percent = float(answer.get("fraction", "0").replace(",", "."))
    except ValueError:
        raise RecordError("an answer's fraction is not a number") from None
    feedback = plain(*_text(answer.find("feedback"), form))
    return moodle.WeightedAnswer(shown_text(*_text(answer, form)), percent, feedback)


def _true_first(answers: list[moodle.WeightedAnswer]) -> list[moodle.WeightedAnswer]:
    """Moodle writes `true` and `false`, in either order; people sometimes only the right one."""
    by_truth = {vocabulary.truth(answer.text, initials=True): answer for answer in answers}
    if None in by_truth or len(by_truth) < len(answers):
        return answers
    return [
        by_truth.get(side, moodle.WeightedAnswer("", 0))._replace(text=str(side))
        for side in (True, False)
    ]


_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n'


def _element(name: str, text: str, attributes: str = ' format="plain_text"') -> str:
    return f"  <{name}{attributes}><text>{escape(tidied(text))}</text></{name}>\n"


def _written(category: str | None, question: Question) -> str:
    kind = "truefalse" if is_true_false(question) else "multichoice"
    parts = []
    if category:
        parts += ['<question type="category">\n', _element("category", category, "")]
        parts.append("</question>\n")
    parts += [
        f'<question type="{kind}">\n',
        _element("name", f"Question {question.ref}", ""),
        _element("questiontext", question.stem),
        _element("generalfeedback", question.explanation or ""),
    ]
    if kind == "multichoice":
        parts.append("  <single>true</single>\n  <shuffleanswers>false</shuffleanswers>\n")
    for at, choice in enumerate(question.choices):
        if choice.strip():
            marks = f' fraction="{100 * (at == question.correct_idx)}" format="plain_text"'
            parts.append(
                _element("answer", choice.lower() if kind == "truefalse" else choice, marks)
            )
    return "".join([*parts, "</question>\n"])


def xml_refusal(question: Question) -> str | None:
    forbidden = any(map(ILLEGAL.search, texts_in(question)))
    return "a text has a control character, which XML forbids" if forbidden else unaskable(question)


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    blocks = (_written(*filed) for filed in with_categories(questions))
    return write_blocks(path, blocks, _HEAD, "</quiz>\n")


MOODLE_XML = Writer(
    "Moodle XML",
    _write,
    xml_refusal,
    "a language, difficulty, source, status, second subject or control character",
    lacks=("lang", "difficulty"),
)
