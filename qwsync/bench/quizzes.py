"""Find the questions and subjects in the meta of saved quizzes, whose layout is not known.

A list whose members are mostly IDs of questions is a quiz's questions. The same goes for the slugs
of subjects, and for term IDs under a key that names subjects.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from qwsync.bench.rows import SiteRows
from qwsync.core.bench import HIDDEN_STATUSES, QuizContents, Subject
from qwsync.core.words import counted, listed
from qwsync.wordpress.phpserial import MAX_DEPTH, Unreadable, looks_serialized, unserialize

_WORDPRESS_KEYS = ("_edit_", "_wp_", "_thumbnail_id", "_oembed_")
_ID = re.compile(r"[0-9]{1,18}")
_NAMES_SUBJECTS = re.compile(r"subject|categor|(?<![a-z])cats?(?![a-z])")
_NAMES_QUESTIONS = re.compile(r"question(?:s|s?[_-]?ids?)$")
_NAMES_AN_AMOUNT = re.compile(r"(?<![a-z])(?:n|no|num|number|count|total|min|max|per)")
# In a list of objects, `points` and `order` are no IDs, whatever they hold.
_NAMES_A_MEMBER = re.compile(r"(?:id|question|post|slug|subject|term|category|value)s?$")

_Path = tuple[str, ...]  # the meta key and the keys below it, in lower case


class _Members(NamedTuple):
    path: _Path
    texts: list[str]
    is_list: bool = True  # else a single value, which only its key can explain


def quiz_contents(rows: SiteRows, subjects: Sequence[Subject]) -> dict[int, QuizContents] | None:
    """By quiz ID, for each quiz in which a list is found. None if the source can't tell."""
    if not rows.origin.has_all_types or (rows.quiz_meta is None and rows.quizzes):
        return None
    saved = _saved(rows)
    meta = [row for row in rows.quiz_meta or () if row[0] in saved]
    if not meta:
        return {}
    return _contents(meta, _Site(rows.stems.keys() | {one.id for one in rows.questions}, subjects))


def describe_quizzes(rows: SiteRows, contents: dict[int, QuizContents] | None) -> list[str]:
    """Sentences for `doctor` and the audit's method."""
    if contents is None:
        return ["The saved quizzes' contents are not known: this source does not hold them."]
    sentences = []
    if contents:
        sentences.append(
            f"Lists of questions or subjects were found in {_quizzes(len(contents))}, "
            "and plans hold any step that takes one away."
        )
    if unknown := sorted(_saved(rows) - contents.keys()):
        sentences.append(
            f"No list of questions or subjects was found in {_quizzes(len(unknown))} "
            f"({listed(unknown, 5)}), so those quizzes' contents are not known."
        )
    return sentences


def _quizzes(count: int) -> str:
    return counted(count, "saved quiz", "saved quizzes")


def _saved(rows: SiteRows) -> set[int]:
    return {quiz for quiz, status in rows.quizzes.items() if status not in HIDDEN_STATUSES}


def _contents(meta: Iterable[tuple[int, str, str]], site: "_Site") -> dict[int, QuizContents]:
    rows: dict[tuple[int, str], list[object]] = defaultdict(list)
    for quiz_id, key, value in meta:
        if not key.startswith(_WORDPRESS_KEYS):
            rows[quiz_id, key.lower()].append(value)
    found = [
        (quiz_id, members)
        for (quiz_id, key), values in sorted(rows.items(), key=lambda row: row[0])
        for members in _lists_in(values if len(values) > 1 else values[0], (key,), 0)
    ]
    # What holds questions in one quiz does so in all, even where most were deleted.
    places = {(quiz, members.path) for quiz, members in found if site.lists_questions(members)}
    paths = {path for _, path in places}
    contents: dict[int, QuizContents] = defaultdict(QuizContents)
    for quiz_id, members in found:
        ids = [int(text) for text in members.texts if _ID.fullmatch(text) and int(text)]
        if term_ids := site.subjects_in(members):
            contents[quiz_id].subjects.update(term_ids)
        is_implied = members.path in paths and (quiz_id, members.path) not in places
        if ids and (is_implied or site.lists_questions(members)):
            contents[quiz_id].questions.update(ids)
    return dict(contents)


class _Site:
    def __init__(self, question_ids: Collection[int], subjects: Sequence[Subject]) -> None:
        self._question_ids = question_ids
        self._by_slug = {unquote(one.slug).lower(): one.id for one in subjects}
        self._by_slug_or_id = self._by_slug | {str(one.id): one.id for one in subjects}

    def lists_questions(self, members: _Members) -> bool:
        key = members.path[-1]
        ids = [int(text) for text in members.texts if _ID.fullmatch(text)]
        known = sum(post_id in self._question_ids for post_id in ids)
        if _NAMES_QUESTIONS.search(key) and not _NAMES_AN_AMOUNT.search(key):
            return known > 0 or key.endswith(("id", "ids"))
        if "question" not in key and (_NAMES_SUBJECTS.search(key) or self.subjects_in(members)):
            return False
        return members.is_list and 2 * known > len(members.texts)

    def subjects_in(self, members: _Members) -> list[int]:
        *above, key = members.path
        if _NAMES_SUBJECTS.search(key):
            is_named = not _NAMES_AN_AMOUNT.search(key)
        else:
            is_named = "question" not in key and any(map(_NAMES_SUBJECTS.search, above))
            is_named = is_named and (members.is_list or bool(_NAMES_A_MEMBER.search(key)))
        known = self._by_slug_or_id if is_named else self._by_slug
        texts = (unquote(text).lower() for text in members.texts)
        term_ids = [known[text] for text in texts if text in known]
        is_mostly = 2 * len(term_ids) > len(members.texts)
        return term_ids if is_mostly and (is_named or members.is_list) else []


def _lists_in(value: object, path: _Path, depth: int) -> Iterator[_Members]:
    value = _decoded(value)
    if depth > MAX_DEPTH:
        return
    if isinstance(value, dict):
        keys = list(map(str, value))
        if all(map(_ID.fullmatch, keys)):
            # PHP keeps the gaps that removed members leave. Large keys are IDs themselves.
            if keys and min(map(int, keys)) > len(keys):
                yield _Members(path, keys)
            value = list(value.values())
        else:
            if _NAMES_SUBJECTS.search(path[-1]):
                yield _Members(path, keys)  # as in {"history": 5, "art": 5}
            for key, member in zip(keys, value.values(), strict=True):
                yield from _lists_in(member, (*path, key.lower()), depth + 1)
    if isinstance(value, list):
        yield from _lists_among(list(map(_decoded, value)), path, depth)
    elif text := _text(value):
        yield _Members(path, [text], is_list=False)


def _lists_among(members: list[object], path: _Path, depth: int) -> Iterator[_Members]:
    yield _Members(path, list(filter(None, map(_text, members))))
    columns: dict[_Path, list[str]] = defaultdict(list)
    for member in members:
        if isinstance(member, list | dict):
            for inner in _lists_in(member, path, depth + 1):
                if inner.is_list:
                    yield inner
                elif _NAMES_A_MEMBER.search(inner.path[-1]):
                    columns[inner.path] += inner.texts
    yield from (_Members(column, texts) for column, texts in columns.items())


def _decoded(value: object) -> object:
    """WordPress serializes a serialized text again, and a form posts JSON as a text."""
    while isinstance(value, str):
        try:
            if looks_serialized(value):
                value = unserialize(value)
            elif value.lstrip().startswith(("[", "{", '"')):
                value = json.loads(value)
            else:
                return value.split(",") if "," in value else value
        except (Unreadable, ValueError, RecursionError):
            return None
    return value


def _text(value: object) -> str:
    return str(value).strip() if type(value) in (str, int) else ""
