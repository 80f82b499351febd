"""QTI 1.2, as Canvas, Blackboard, Brightspace and ILIAS export it, alone or in a zip package."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from qwsync.corpus.formats import moodle
from qwsync.corpus.formats.markup import plain, shown_text
from qwsync.corpus.formats.xml_text import elements_of, inner_html, parsed, root_of
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import HEAD_CHARACTERS, IMAGE, Part, Record, RecordError, Source

_LAYOUT = Layout(
    "presentation",
    choices=["response_label"],
    details={"explanation": "itemfeedback", "id": "ident"},
    extras=["title"],
)
_PREFIX = re.compile(r"xmlns:([A-Za-z][\w.-]{0,40})\s*=")
_TEXTS = ("mattext", "matemtext", "mat_formattedtext")
_MEDIA = ("matimage", "mataudio", "matvideo")
_OTHER_RESPONSES = ("response_str", "response_num", "response_xy", "response_grp")
_GENERAL_FEEDBACK = ("general_fb", "general", "correct_fb", "correct", "response_allcorrect")


def read_qti(source: Source) -> list[Part]:
    return [Part("qti", _records(source), layout=_LAYOUT)]


def read_qti_package(source: Source) -> list[Part] | None:
    members = source.members(lambda name: name.lower().endswith((".xml", ".qti", ".dat")))
    return [
        Part("qti", list(_records(member)), sheet=member.name, layout=_LAYOUT)
        for member in members
        if b"questestinterop" in member.data and root_of(member) == "questestinterop"
    ] or None


def _records(source: Source) -> Iterator[Record]:
    # An item is parsed by itself, so it needs the prefixes that the root declares.
    prefixes = sorted(set(_PREFIX.findall(source.text, 0, HEAD_CHARACTERS)) - {"xml"})[:20]
    declared = "".join(f' xmlns:{prefix}="{prefix}"' for prefix in prefixes)
    for line, xml in elements_of(source, "item", "questestinterop"):
        record = Record(line, _LAYOUT.blank_values())
        try:
            item = parsed(xml and f"<items{declared}>{xml}</items>")[0]
            for element in item.iter():
                element.tag = element.tag.rpartition("}")[2]
            _fill(record, item)
        except RecordError as error:
            record.problem = error
        yield record


def _fill(record: Record, item: Element) -> None:
    record.values |= {"ident": item.get("ident"), "title": item.get("title")}
    shown = item.find("presentation")
    if shown is None:
        raise RecordError("the item has no presentation")
    record.values["presentation"] = stem = _text(shown)
    feedback = {one.get("ident", "").lower(): one for one in item.iter("itemfeedback")}
    general = (_text(feedback[n], is_shown=False) for n in _GENERAL_FEEDBACK if n in feedback)
    record.values["itemfeedback"] = next(filter(None, general), "")
    responses = list(shown.iter("response_lid"))
    is_single = len(responses) == 1 and responses[0].get("rcardinality") != "Ordered"
    if not is_single or any(element.tag in _OTHER_RESPONSES for element in shown.iter()):
        raise RecordError("an item that is not answered by picking one choice", "unsupported")
    if not stem:
        raise RecordError("there are answers but no question")
    scores = _scores(item)
    top = max(scores.values(), default=0)
    is_multiple = responses[0].get("rcardinality") == "Multiple"
    answers = []
    for label in responses[0].iter("response_label"):
        score = scores.get(label.get("ident", ""), 0)
        is_right = score > 0 and (is_multiple or score == top)
        answers.append(moodle.WeightedAnswer(_text(label), 100 * is_right))
    record.values["response_label"] = moodle.single_choice(answers)


def _text(element: Element, is_shown: bool = True) -> str:
    """The texts below an element, but for those of its choices."""
    texts = []
    for child in element:
        if child.tag in _MEDIA and is_shown:
            raise RecordError(IMAGE, "unsupported")
        if child.tag in _TEXTS:
            kind = child.get("texttype", child.get("type", "")).lower()
            form = "html" if "html" in kind or len(child) else "plain" if kind else "mixed"
            text = inner_html(child) if len(child) else child.text or ""
            texts.append((shown_text if is_shown else plain)(text, form))
        elif child.tag not in ("response_label", "altmaterial"):
            texts.append(_text(child, is_shown))
    return "\n".join(filter(None, texts))


def _scores(item: Element) -> dict[str, float]:
    """What picking each choice earns, by its ident."""
    scores: dict[str, float] = defaultdict(float)
    for condition in item.iter("respcondition"):
        # Blackboard gives no number, but names the condition.
        is_named_right = condition.get("title", "").lower() == "correct"
        score = max(map(_points, condition.iter("setvar")), default=0) or is_named_right
        for ident in _picked(condition):
            scores[ident] = max(scores[ident], score)
    return scores


def _points(setvar: Element) -> float:
    if setvar.get("action") == "Subtract" or "incorrect" in setvar.get("varname", "").lower():
        return 0
    try:
        return float(setvar.text or 0)
    except ValueError:
        return float("max" in (setvar.text or "").lower())  # SCORE.max


def _picked(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "varequal":
            yield (child.text or "").strip()
        elif child.tag != "not":
            yield from _picked(child)
