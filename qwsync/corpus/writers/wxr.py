"""Questions as drafts for WordPress's importer."""

import re
from collections.abc import Sequence
from pathlib import Path

from qwsync.core.marks import WRITTEN_META, import_mark
from qwsync.core.question import Question
from qwsync.corpus.writers.interface import Home, Outgoing, Writer
from qwsync.corpus.writers.moodle_xml import xml_refusal
from qwsync.wordpress.wxr import Term
from qwsync.wordpress.wxr_writer import Draft, wxr_of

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
