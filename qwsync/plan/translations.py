"""What becomes of a translator's rows, and the links to originals that a site remembers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from qwsync.audit.translations import ImportedTranslation
from qwsync.core.bench import Bench, Post, same_address
from qwsync.core.fields import fields_of
from qwsync.core.question import Original, Question
from qwsync.core.words import excerpt
from qwsync.corpus.model import TranslationRow
from qwsync.corpus.records import tidied
from qwsync.match.keys import TRUTH_VALUES, text_key
from qwsync.plan.changes import CreateQuestion, SetAside
from qwsync.plan.checks import Checks, rejected
from qwsync.plan.damage import without_mojibake
from qwsync.plan.history import SiteHistory
from qwsync.plan.likeness import ImportKey, short_hash
from qwsync.plan.links import KnownPosts, PackRecord, PostLink

VIA_TRANSLATION = "translation"
_TRANSLATED = ("stem", "choices", "explanation")
_FEWEST_WORDS = 4  # of an explanation that can't be the same in two languages


def original_of(question: Question) -> Original:
    return Original(int(question.ref), question.stem, question.choices, question.explanation or "")


def text_digest(original: Original) -> str:
    """Sheets store it, so the way that it is made must never change."""
    return short_hash(original.stem, original.choices, original.explanation)


def imported_translations(bench: Bench, history: SiteHistory) -> Iterator[ImportedTranslation]:
    for post in bench.posts:
        if post.guid.startswith("urn:qwsync:") and post.status != "trash":
            for _, change in history.changes_to(post.id)[:1]:
                if isinstance(change, CreateQuestion) and change.translates:
                    yield ImportedTranslation(post.id, change.after, change.translates)


class TranslationLinker:
    """A translator gives the texts. All else is the original's, as it is on the bench today."""

    def __init__(self, known: KnownPosts, checks: Checks, moved: Mapping[str, str]) -> None:
        self._known, self._checks, self._moved = known, checks, moved
        self._first_rows: dict[tuple[int, str], str] = {}

    def link(self, record: PackRecord, row: TranslationRow) -> PostLink | SetAside | None:
        """Completes the record. None: it is a new question."""
        assert record.question
        post, lang = self._known.posts.get(row.stamp.post_id), row.stamp.lang
        if problem := self._problem(row, post):
            return rejected(record.ref, fields_of(record.question), [problem])
        assert post
        first = self._first_rows.setdefault((post.id, lang), record.ref)
        if first != record.ref:
            problem = f"{first} translates post {post.id} too; keep one of them"
            return rejected(record.ref, fields_of(record.question), [problem])

        original = self._known.bench.question(post)
        is_current = text_digest(original_of(original)) == row.stamp.digest
        stem, *choices, explanation = map(without_mojibake, row.typed)
        key = original.correct_idx if is_current else _key_among(row.shown[1:-1], original)
        earlier = self._imported.get((post.id, lang))
        if key is None and not earlier:
            problem = f"the answer of post {post.id} has changed since the export; export it again"
            return rejected(record.ref, fields_of(record.question), [problem])
        record.question = question = replace(
            original,
            ref=record.ref,
            stem=stem,
            choices=tuple(choices),
            correct_idx=row.stamp.key if key is None else key,
            explanation=explanation,
            lang=lang,
        )
        record.key, record.via = ImportKey.of(question), VIA_TRANSLATION
        shown = original.choices if is_current else row.shown[1:-1]
        if held := self._hold_for_moved_answer(record, question, post, shown):
            return held
        if earlier and earlier.stem == stem:
            return self._correction(question, earlier)
        if held := self._hold_for_untranslated(record, question, post):
            return held
        if earlier:
            return self._correction(question, earlier)
        record.translates = original_of(original)
        if is_current:
            return None
        record.translates = Original(post.id, row.shown[0], row.shown[1:-1], row.shown[-1])
        reason = f"the text of post {post.id} has changed since the export"
        return self._hold(record, question, post, reason, text_digest(original_of(original)))

    def _problem(self, row: TranslationRow, post: Post | None) -> str | None:
        here = self._known.bench.origin.home_url or ""
        if row.site and not same_address(row.site, here, self._moved):
            return f"the sheet was exported from {row.site}, not from this site"
        if post is None or post.status == "trash":
            return f"its original, post {row.stamp.post_id}, has been removed from the site"
        return None

    def _correction(self, question: Question, post: Post) -> PostLink:
        fields = fields_of(question)
        return PostLink(post, fields, self._known.imported_base(post, fields), _TRANSLATED)

    def _hold_for_untranslated(
        self, record: PackRecord, question: Question, post: Post
    ) -> SetAside | None:
        """Choices can stay the same, as names do."""
        explanation = question.explanation or ""
        is_long = len(explanation.split()) >= _FEWEST_WORDS
        if text_key(question.stem) == text_key(post.stem):
            name = "question"
        elif is_long and text_key(explanation) == text_key(post.explanation or ""):
            name = "explanation"
        else:
            return None
        reason = f"its {name} is still the text of the original, post {post.id}"
        return self._hold(record, question, post, reason, "untranslated")

    def _hold_for_moved_answer(
        self, record: PackRecord, question: Question, post: Post, originals: Sequence[str]
    ) -> SetAside | None:
        """The key goes by position, so a choice beside the wrong original would be marked."""
        key, typed = question.correct_idx or 0, _comparable(question.choices)
        shown = _comparable(originals)
        if typed[key] == shown[key] or not (typed[key] in shown or shown[key] in typed):
            return None
        reason = (
            f"its choices seem to be in another order than those of post {post.id}: the answer "
            f"“{excerpt(originals[key], 40)}” has become “{excerpt(question.answer or '', 40)}”"
        )
        return self._hold(record, question, post, reason, "order")

    def _hold(
        self, record: PackRecord, question: Question, post: Post, reason: str, about: str
    ) -> SetAside | None:
        fields = fields_of(question)
        key = short_hash(about, fields.lang, fields.stem, fields.choices, fields.explanation)
        return self._checks.hold(record.ref, fields, reason, key, self._known.counterpart(post))

    @cached_property
    def _imported(self) -> dict[tuple[int, str | None], Post]:
        """By its original and its language."""
        found = imported_translations(self._known.bench, self._known.history)
        return {
            (one.original.post_id, one.created.lang): self._known.posts[one.post_id]
            for one in found
        }


def _comparable(choices: Sequence[str]) -> list[str]:
    """`Wahr` and `True` become the same, as a name or a number is."""
    keys = list(map(text_key, choices))
    return [TRUTH_VALUES.get(key, key) for key in keys] if len(keys) == 2 else keys


def _key_among(choices: tuple[str, ...], original: Question) -> int | None:
    answer = tidied(original.answer or "")
    return choices.index(answer) if answer and answer in choices else None
