"""The fields of a question that a site stores, and the digest that tells when they change."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from qwsync.core.bench import Bench, Post
from qwsync.core.question import Question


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

    @property
    def answer(self) -> str:
        return "" if self.correct_idx is None else self.choices[self.correct_idx]

    @property
    def digest(self) -> str:
        """Equal to `post_digest` of a post that holds exactly these fields."""
        difficulties = (self.difficulty,) if self.difficulty else ()
        return _digest(self, difficulties, self.subjects)


def fields_of(question: Question) -> Fields:
    """The subjects stay as the question names them."""
    return Fields(
        stem=question.stem,
        type=question.type,
        choices=question.choices,
        correct_idx=question.correct_idx,
        explanation=question.explanation or "",
        lang=question.lang,
        difficulty=question.difficulty,
        subjects=tuple(sorted(question.subjects)),
    )


def question_of(ref: str, fields: Fields) -> Question:
    return Question(
        ref=ref,
        stem=fields.stem,
        choices=fields.choices,
        correct_idx=fields.correct_idx,
        type=fields.type,
        explanation=fields.explanation or None,
        lang=fields.lang,
        difficulty=fields.difficulty,
        subjects=fields.subjects,
    )


def post_fields(bench: Bench, post: Post) -> Fields:
    """A broken key or list of choices is left out, so compare posts by `post_digest`."""
    return fields_of(bench.question(post))


def post_digest(bench: Bench, post: Post) -> str:
    """Covers every field, however broken, but not the status. Edits of meta and terms leave a
    post's date alone, so this is the only sign of one."""
    subjects = [bench.slug_by_id[term_id] for term_id in post.subject_ids]
    return _digest(post, post.difficulties, subjects)


def _digest(item: Fields | Post, difficulties: Sequence[str], subjects: Iterable[str]) -> str:
    # Plans, exported sheets and sites store digests: this layout must never change.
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
