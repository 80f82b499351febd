"""What GIFT and Moodle XML share: text formats, weighted answers, matching items, categories."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import nh3

from qwsync.core.fingerprint import decode_entities
from qwsync.corpus.records import (
    IMAGE,
    MAX_CELL_LENGTH,
    NO_KEY,
    SEVERAL,
    TOO_LONG,
    RecordError,
    entities_decoded,
)

_BLOCKS = {"p", "div", "br", "hr", "li", "tr", "pre", "blockquote", *(f"h{n}" for n in range(1, 7))}
_KEPT = _BLOCKS | {"td", "th", "sup"}
_MEDIA = re.compile(r"<(?:img|svg|video|audio|object|embed|iframe)[\s/>]", re.I)
_SURELY_HTML = re.compile(
    r"</(?:p|div|span|b|i|u|em|strong|su[bp]|a|li|td|pre|code|font|h[1-6])>|\w\W{0,3}<br ?/?>", re.I
)
_EMBEDDED_FILE = re.compile(r"(?<==[\"'])data:[^\"'<>]*")
_TAG = re.compile(r"<(/?)(\w+)[^<>]*>")
_SUPERSCRIPT = re.compile(r"<sup>([^<>]*)</sup>")
_PREFORMATTED = re.compile(r"(<pre>.*?</pre>)", re.S)
_SPACES = re.compile(r"(?:\s|&nbsp;)+")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_ON_THE_LINE = {"", "st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "a", "®", "™"}


def shown_text(text: str, form: str) -> str:
    """A stem or a choice, which is no question without its picture."""
    if _is_html(text, form) and _MEDIA.search(text):
        raise RecordError(IMAGE, "unsupported")
    return plain(text, form)


def plain(text: str, form: str) -> str:
    """`form` is `html`, `moodle` (text that may hold HTML), or one that is kept as typed."""
    if "data:" in text and _is_html(text, form):
        text = _EMBEDDED_FILE.sub("", text)
    if len(text) > MAX_CELL_LENGTH:
        raise RecordError(TOO_LONG)
    if _is_html(text, form):
        return _from_html(text if form == "html" else text.replace("\n", "<br>"))
    return (entities_decoded(text) if form == "moodle" else text).strip()


def _is_html(text: str, form: str) -> bool:
    """A lone `<b>` in text of no stated format is what the question is about."""
    return form == "html" or (form == "moodle" and bool(_SURELY_HTML.search(text)))


def _from_html(html: str) -> str:
    if "<" not in html:
        return " ".join(decode_entities(html).split())
    # What nh3 returns is well-formed and has only these tags, so patterns can take it apart.
    tidy = _SUPERSCRIPT.sub(_raised, nh3.clean(html, tags=_KEPT, attributes={"*": set()}))
    lines = []
    for piece in _PREFORMATTED.split(tidy):
        if piece.startswith("<pre>"):
            lines.append(_TAG.sub(_gap, piece).strip("\n"))
        else:
            flowing = _TAG.sub(_gap, _SPACES.sub(" ", piece))
            lines += (" ".join(line.split()) for line in flowing.split("\n"))
    return decode_entities("\n".join(filter(None, lines))).strip()


def _gap(tag: re.Match[str]) -> str:
    if tag[2] == "sup":
        return "" if tag[1] else "^"
    return "\n" if tag[2] in _BLOCKS else " "


def _raised(superscript: re.Match[str]) -> str:
    """Ten squared must not turn into 102."""
    text = superscript[1].strip()
    if text in _ON_THE_LINE:
        return superscript[1]
    if all(ord(character) in _RAISED for character in text):
        return superscript[1].translate(_RAISED)
    return f"^{text}" if len(text) == 1 else f"^({text})"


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
