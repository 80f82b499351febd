"""The questions of a WordPress export, and drafts for WordPress's importer."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from qwsync.config import KeyReading
from qwsync.core.errors import QwsyncError
from qwsync.core.marks import WRITTEN_META, import_mark
from qwsync.core.question import Question
from qwsync.core.rules.reading import WXR_TRASHED, XML_REPAIRED
from qwsync.core.words import counted
from qwsync.corpus.formats.moodle_xml import xml_refusal
from qwsync.corpus.formats.xml_text import ILLEGAL, repaired
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    MEGABYTE,
    BadFileError,
    NoCorpusError,
    Note,
    Part,
    Record,
    RecordError,
    Source,
)
from qwsync.corpus.writing import Home, Outgoing, Writer
from qwsync.wordpress.phpserial import Opaque, Unreadable, looks_serialized, unserialize
from qwsync.wordpress.wxr import Term, WxrItem, parse_wxr
from qwsync.wordpress.wxr_writer import Draft, wxr_of

_LAYOUT = Layout(
    stem="content",
    choices=["qw_choices"],
    keys=["qw_correct_idx"],
    details={
        "type": "qw_type",
        "explanation": "qw_explanation",
        "lang": "qw_lang",
        "difficulty": "qw_difficulty",
        "subjects": "qw_subject",
        "source": "qw_source",
        "id": "post_id",
    },
    extras=["status"],
)
_TEXT_META = ("qw_correct_idx", "qw_type", "qw_explanation", "qw_lang", "qw_source")
_LIST = re.compile(r'a:([0-9]{1,4}):\{i:0;s:(.*)";\}', re.S)
_NEXT_STRING = re.compile(r'";i:[0-9]+;s:(?=[0-9]+:")')
_STRING = re.compile(r'([0-9]{1,9}):"(.*)', re.S)


def read_wxr(source: Source) -> list[Part]:
    if "wordpress.org/export/" not in source.text:
        raise NoCorpusError("it is a feed, not a WordPress export")
    mended: list[int] = []
    try:
        items = (item for item in parse_wxr(_chunks(source), "it") if isinstance(item, WxrItem))
        records = [_record(item, mended) for item in items if item.type == "qw_question"]
    except QwsyncError as error:
        raise BadFileError(str(error).removesuffix(".")) from None
    if not records:
        raise NoCorpusError("it is a WordPress export without questions")
    if mended:
        what = f"{counted(len(mended), 'list')} of choices had lengths that line ends broke"
        source.notes.append(Note(XML_REPAIRED, f"{what}; they were repaired"))
    reading = source.pinned.key_reading or _base_of(records)
    if trashed := [record for record in records if record.values["status"] == "trash"]:
        for record in trashed:
            record.values, record.problem = _LAYOUT.blank_values(), None
        what = f"it holds {counted(len(trashed), 'question')} from the trash, left out here"
        source.notes.append(Note(WXR_TRASHED, what))
    return [Part("wxr", records, layout=_LAYOUT, key_reading=reading)]


def _base_of(records: list[Record]) -> KeyReading:
    """Keys count from 0, unless none is 0 and more than a slip or two lie just past the end."""
    keys = [(record.values["qw_correct_idx"], record.values["qw_choices"]) for record in records]
    past = sum(isinstance(choices, list) and key == str(len(choices)) for key, choices in keys)
    is_from_1 = past >= max(2, len(keys) / 20) and all(key != "0" for key, _ in keys)
    return "from_1" if is_from_1 else "from_0"


def _chunks(source: Source) -> Iterator[bytes]:
    """Illegal characters stay in until values are unserialized, as the lengths count them."""
    text = repaired(source)
    return (text[at : at + MEGABYTE].encode() for at in range(0, len(text), MEGABYTE))


def _record(item: WxrItem, mended: list[int]) -> Record:
    meta = dict(reversed(item.meta))  # of a repeated key, the first counts
    values: dict[str, object] = {name: _clean(_stored(meta.get(name, ""))) for name in _TEXT_META}
    values["content"] = _clean(item.content if item.content.strip() else item.title)
    values["post_id"], values["status"] = item.id, item.status
    for taxonomy in ("qw_difficulty", "qw_subject"):
        values[taxonomy] = [term.slug for term in item.terms if term.taxonomy == taxonomy]
    stored = meta.get("qw_choices", "")
    choices = _choices(stored)
    if choices is None and (choices := _with_lengths_repaired(stored.strip())):
        mended.append(item.position)
    values["qw_choices"] = [_clean(choice) for choice in choices or ()]
    is_broken = choices is None and values["content"]
    problem = RecordError("qw_choices is missing or is no readable list") if is_broken else None
    return Record(item.position, values, problem)


def _clean(value: object) -> object:
    return ILLEGAL.sub("", value) if isinstance(value, str) else value


def _stored(text: str) -> object:
    try:
        return unserialize(text) if looks_serialized(text) else text
    except Unreadable:
        return None


def _choices(stored: str) -> list[object] | None:
    value = _stored(stored)
    if isinstance(value, str):
        try:
            value = json.loads(value, parse_int=str, parse_float=str, strict=False)
        except (ValueError, RecursionError):
            return None
    if isinstance(value, list) and not any(isinstance(choice, Opaque) for choice in value):
        return value
    return None


def _with_lengths_repaired(stored: str) -> list[object] | None:
    """A list of strings whose stated lengths are off by no more than their line ends explain."""
    whole = _LIST.fullmatch(stored)
    strings = _NEXT_STRING.split(whole[2]) if whole else []
    if not whole or len(strings) != int(whole[1]):
        return None
    texts: list[object] = []
    for string in map(_STRING.fullmatch, strings):
        if not string:
            return None
        length, text = int(string[1]), string[2]
        if abs(length - len(text.encode())) > max(text.count("\n"), text.count("\r")):
            return None
        texts.append(text)
    return texts


# WordPress renumbers these Windows-1252 references in a post's content.
_RENUMBERED = re.compile(r"&#1(?:2[89]|[345][0-9]);")


def _refusal(question: Question) -> str | None:
    if _RENUMBERED.search(question.stem):
        return "the stem has a reference such as &#150;, which the importer would rewrite"
    return xml_refusal(question)


def _draft(one: Outgoing, home: Home) -> Draft:
    question = one.question
    meta = {
        "qw_type": question.type,
        "qw_choices": question.choices,
        "qw_correct_idx": str((question.correct_idx or 0) + home.correct_idx_base),
        "qw_explanation": question.explanation or "",
        "qw_lang": question.lang,
        "qw_source": question.source,
        WRITTEN_META: one.written,
    }
    terms = [
        Term("qw_subject", slug, home.subject_names.get(slug, slug)) for slug in question.subjects
    ]
    if question.difficulty:
        terms.append(Term("qw_difficulty", question.difficulty, question.difficulty.title()))
    post_id = int(question.ref) if question.ref.isdecimal() else 0
    mark = import_mark(one.guid)
    return Draft(
        type="qw_question",
        text=question.stem,
        identity=mark.key if mark and not post_id else f"{home.url}/?p={post_id}",
        guid=one.guid,
        meta={key: value for key, value in meta.items() if value is not None},
        terms=terms,
        id=post_id,
    )


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(wxr_of((_draft(one, home) for one in questions), home.url))
    return range(1, len(questions) + 1)


WXR = Writer(
    "WXR",
    _write,
    _refusal,
    "a control character, a subject's parent, or a status: every question is a draft",
    counts_as_site=True,
)
