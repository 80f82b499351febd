"""The fields of a question on a site, and the one table that says what each of them is."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

from qwsync.core.bench import Bench, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.question import DIFFICULTIES, TYPES, Question

STATUSES = ("publish", "draft", "pending", "private", "trash")  # those that a plan can set


@dataclass(frozen=True, slots=True)
class Fields:
    stem: str
    type: str | None
    choices: tuple[str, ...]
    correct_idx: int | None  # from 0, whatever the site counts from
    explanation: str  # "" for none
    lang: str | None
    difficulty: str | None
    subjects: tuple[str, ...]  # slugs as the site stores them, sorted
    status: str = "draft"
    source: str | None = None
    title: str | None = None  # an editor's label; None while the title is a copy of the stem

    @property
    def answer(self) -> str:
        return "" if self.correct_idx is None else self.choices[self.correct_idx]

    @property
    def digest(self) -> str:
        """Equal to `post_digest` of a post that holds exactly these fields."""
        difficulties = (self.difficulty,) if self.difficulty else ()
        return _digest(self, difficulties, self.subjects)


@dataclass(frozen=True)
class Field:
    """The unit of every edit, merge and undo."""

    name: str
    stored_as: Literal["columns", "meta", "terms"]
    keys: Mapping[str, str]  # for each attribute of Fields: its column, meta key or taxonomy
    # A query looks for words in the text, or compares the whole value, or any one member.
    queried_by: Literal["words", "value", "member"]
    values: tuple[str, ...] = ()  # all that it can be set to, where there is such a list

    @cached_property
    def value(self) -> Callable[[Fields], Any]:
        """What is compared. Choices and key are one value, since neither means much alone."""
        return attrgetter(*self.keys)

    def with_value(self, fields: Fields, value: Any) -> Fields:
        parts = value if len(self.keys) > 1 else (value,)
        return replace(fields, **dict(zip(self.keys, parts, strict=True)))

    def texts(self, fields: Fields) -> tuple[str, ...]:
        """What a query searches. Empty where the field is."""
        held = getattr(fields, self.name)
        return held if isinstance(held, tuple) else (held,) if held else ()

    def set_to(self, fields: Fields, text: str) -> Fields:
        """The fields after someone typed `text` for this one, which must hold a single text."""
        if self.name in ("choices", "subjects"):
            raise QwsyncError(f"the {self.name} can't be set to one text")
        if self.values and text not in self.values:
            raise QwsyncError(f"the {self.name} “{text}” is not one of {', '.join(self.values)}")
        return self.with_value(
            fields, text if self.name in ("stem", "explanation") else text or None
        )

    def shown(self, fields: Fields) -> str:
        key = fields.correct_idx if self.name == "choices" else None
        texts = enumerate(self.texts(fields))
        return " / ".join(f"✓ {text}" if at == key else text for at, text in texts)


FIELDS = {
    field.name: field
    for field in (
        Field("stem", "columns", {"stem": "post_content"}, "words"),
        Field("type", "meta", {"type": "qw_type"}, "value", TYPES),
        Field(
            "choices", "meta", {"choices": "qw_choices", "correct_idx": "qw_correct_idx"}, "words"
        ),
        Field("explanation", "meta", {"explanation": "qw_explanation"}, "words"),
        Field("lang", "meta", {"lang": "qw_lang"}, "value"),
        Field("difficulty", "terms", {"difficulty": "qw_difficulty"}, "value", DIFFICULTIES),
        Field("subjects", "terms", {"subjects": "qw_subject"}, "member"),
        Field("status", "columns", {"status": "post_status"}, "value", STATUSES),
        Field("source", "meta", {"source": "qw_source"}, "value"),
        Field("title", "columns", {"title": "post_title"}, "words"),
    )
}
# The question itself, without what only its post has.
CONTENT = ("stem", "type", "choices", "explanation", "lang", "difficulty", "subjects")


def changed_fields(before: Fields, after: Fields, names: Iterable[str] = FIELDS) -> list[str]:
    if before == after:
        return []
    return [name for name in names if FIELDS[name].value(before) != FIELDS[name].value(after)]


def fields_of(
    question: Question, status: str = "draft", source: str | None = None, slugs: Sequence[str] = ()
) -> Fields:
    """Without `slugs`, the subjects stay as the question names them."""
    return Fields(
        stem=question.stem,
        type=question.type,
        choices=question.choices,
        correct_idx=question.correct_idx,
        explanation=question.explanation or "",
        lang=question.lang,
        difficulty=question.difficulty,
        subjects=tuple(sorted(slugs or question.subjects)),
        status=status,
        source=source or question.source or None,
    )


def question_of(ref: str, fields: Fields) -> Question:
    return Question(
        ref,
        fields.stem,
        fields.choices,
        fields.correct_idx,
        fields.type,
        fields.explanation or None,
        fields.lang,
        fields.difficulty,
        fields.subjects,
        fields.source,
    )


def post_fields(bench: Bench, post: Post) -> Fields:
    """A broken key, list of choices or pair of difficulties is left out."""
    fields = fields_of(bench.question(post), post.status)
    return fields if post.title is None else replace(fields, title=post.title)


def post_digest(bench: Bench, post: Post) -> str:
    """Covers all of CONTENT, however broken. The marks and tables of version 1 hold it."""
    subjects = [bench.slug_by_id[term_id] for term_id in post.subject_ids]
    return _digest(post, post.difficulties, subjects)


def _digest(item: Fields | Post, difficulties: Sequence[str], subjects: Iterable[str]) -> str:
    # Sites and exported tables store digests: this layout must never change.
    values = [
        item.stem,
        item.type or "",
        item.choices,
        item.correct_idx,
        item.explanation or "",
        item.lang or "",
        difficulties,
        sorted(subjects),
    ]
    return hashlib.sha256(json.dumps(values, default=repr).encode()).hexdigest()[:32]
