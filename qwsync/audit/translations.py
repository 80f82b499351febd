"""Translations that disagree with each other, or that their original has left behind."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING

from qwsync.core.bench import Bench
from qwsync.core.fields import Fields
from qwsync.core.question import Original, Question
from qwsync.core.report import Finding
from qwsync.core.rules import languages as rules
from qwsync.core.words import excerpt, listed, ref_in_words, where_they_differ
from qwsync.decisions import Decisions, verdict_key
from qwsync.match.keys import readable, text_key

if TYPE_CHECKING:
    from qwsync.match.languages.links import Translations

_NUMBER = re.compile(r"\d{1,3}(?:[ ,.']\d{3})+(?!\d)|\d+")
_YEAR = re.compile(r"[12]\d{3}")
_SHOWN = 200  # characters of an old or a new text


@dataclass(frozen=True)
class ImportedTranslation:
    post_id: int
    created: Fields
    original: Original  # as the translator saw it

    @property
    def refs(self) -> tuple[str, str]:
        return str(self.original.post_id), str(self.post_id)


def differing_keys(
    found: "Translations", imported: Iterable[ImportedTranslation]
) -> Iterator[Finding]:
    doubts = dict(found.key_doubts)
    by_ref = {one.ref: one for group in found.sure_groups for one in group}
    of_original = defaultdict(list)
    for one in imported:
        of_original[one.refs[0]].append(one)
    for original, translations in of_original.items():
        meant = _answers_meant(original, translations, by_ref)
        for a, b in combinations(meant, 2):
            doubts[frozenset((a, b))] = float("inf") if meant[a] != meant[b] else 0.0

    for group in found.sure_groups:
        keyed = [one for one in group if one.answer is not None]
        if len(keyed) > 1 and (finding := _key_finding(keyed, doubts)):
            yield finding


def _answers_meant(
    original: str, translations: Sequence[ImportedTranslation], by_ref: Mapping[str, Question]
) -> dict[str, str]:
    """By ref, each answer in the original's words, where the choices are still as imported."""
    meant: dict[str, str] = {}
    for one in translations:
        today, source = by_ref.get(str(one.post_id)), by_ref.get(original)
        if not (today and source):
            continue
        typed, shown = one.created.choices, one.original.choices
        if today.answer in typed and source.answer in shown:
            meant |= {today.ref: shown[typed.index(today.answer)], original: source.answer}
    return meant


def _key_finding(group: list[Question], doubts: Mapping[frozenset[str], float]) -> Finding | None:
    def doubt(a: Question, b: Question) -> float:
        return min(doubts[frozenset((a.ref, b.ref))], 10)

    def with_others(one: Question) -> float:
        return fmean(doubt(one, other) for other in group if other is not one)

    odd = max(reversed(group), key=with_others)
    if with_others(odd) <= 1:
        return None
    others = [one for one in group if one is not odd]
    if len(others) > 1 and all(doubt(a, b) <= 1 for a, b in combinations(others, 2)):
        against = listed(list(map(_with_answer, others)))
        lead = f"The odd one out is {_with_answer(odd)}, against {against}"
    else:
        lead = f"The answers differ: {listed(list(map(_with_answer, group)))}"
    message = f"{lead}. “{excerpt(group[0].stem)}” {_verdict_keys(odd, others)}"
    return rules.TRANSLATION_KEY_DIFFERS.finding(message, [one.ref for one in (odd, *others)])


def _with_answer(question: Question) -> str:
    return f"{_named(question)} with “{excerpt(question.answer or '', 40)}”"


def _named(question: Question) -> str:
    return f"{ref_in_words(question.ref)} ({question.lang})"


def _verdict_keys(one: Question, others: Sequence[Question]) -> str:
    from qwsync.match.languages.links import link_key

    keys = [link_key(one, other) for other in others]
    return f"(verdict key{'s' * (len(keys) > 1)} {listed(keys)})"


def differing_details(groups: Iterable[list[Question]]) -> Iterator[Finding]:
    for first, *others in groups:
        differing = [
            (other, ways) for other in others if (ways := list(_differences(first, other)))
        ]
        if differing:
            parts = [f"{_named(other)} has {listed(ways)}" for other, ways in differing]
            theirs = [other for other, _ in differing]
            message = (
                f"Beside {_named(first)}, {'; '.join(parts)}. “{excerpt(first.stem)}” "
                f"{_verdict_keys(first, theirs)}"
            )
            yield rules.TRANSLATION_DIFFERS.finding(message, [one.ref for one in (first, *theirs)])


def _differences(first: Question, other: Question) -> Iterator[str]:
    if first.difficulty and other.difficulty and first.difficulty != other.difficulty:
        yield f"the difficulty {other.difficulty} for {first.difficulty}"
    # A file names subjects in its own words, or not at all, and the bench by their slugs.
    on_bench = [one.ref.isdecimal() for one in (first, other)]
    is_comparable = all(on_bench) or (not any(on_bench) and first.subjects and other.subjects)
    if is_comparable and set(first.subjects) != set(other.subjects):
        theirs, ours = (listed(one.subjects, 5) or "none" for one in (other, first))
        yield f"the subjects {theirs} for {ours}"
    only_ours, only_theirs = _own_numbers(first, other), _own_numbers(other, first)
    # A small number on one side alone may be a word or a Roman numeral on the other.
    if (only_ours and only_theirs) or any(map(_YEAR.fullmatch, only_ours + only_theirs)):
        theirs, ours = (listed(one) or "no number" for one in (only_theirs, only_ours))
        yield f"{theirs} for {ours} in its stem"


def _own_numbers(question: Question, other: Question) -> list[str]:
    """The `80` of `the 80s` is the `1980` of another language."""
    ours, theirs = _numbers(question.stem), _numbers(other.stem)
    decades = {number[2:] for number in theirs if _YEAR.fullmatch(number)}
    return sorted(
        number
        for number in ours - theirs - decades
        if not (_YEAR.fullmatch(number) and number[2:] in theirs)
    )


def _numbers(stem: str) -> set[str]:
    found = _NUMBER.findall(readable(stem))
    return {"".join(str(int(sign)) for sign in one if sign.isdecimal()) for one in found}


def outdated(
    bench: Bench, imported: Iterable[ImportedTranslation], decisions: Decisions
) -> Iterator[Finding]:
    posts = {post.id: post for post in bench.scanned}
    dates = bench.details.dates if bench.details else {}
    for one in imported:
        if one.post_id not in posts or one.original.post_id not in posts:
            continue
        translation, original = (
            bench.question(posts[at]) for at in (one.post_id, one.original.post_id)
        )
        changes = _changes(one.original, original)
        key = outdated_key(one, translation, original)
        if not changes or decisions.verdict(key) == "same":
            continue
        saved = [
            dates[at].modified if at in dates else "" for at in (one.post_id, one.original.post_id)
        ]
        if _changes(one.created, translation) and saved[0] >= saved[1]:
            continue  # an editor has reworded the translation since
        shown = "; ".join(f"its {name} {_old_and_new(old, new)}" for name, old, new in changes)
        message = (
            f"{_named(translation).capitalize()} translates post {original.ref}, which has "
            f"changed: {shown} (verdict key {key})"
        )
        yield rules.TRANSLATION_OUTDATED.finding(message, [translation.ref, original.ref])


def outdated_key(one: ImportedTranslation, translation: Question, original: Question) -> str:
    changes = _changes(one.original, original)
    return verdict_key("outdated", translation.stem, *(new for _, _, new in changes))


def _changes(then: Original | Fields, now: Question) -> list[tuple[str, str, str]]:
    """Each part's name, old text and new text. Punctuation and the order of choices don't count."""
    parts = (
        ("question", [then.stem], [now.stem]),
        ("choices", then.choices, now.choices),
        ("explanation", [then.explanation], [now.explanation or ""]),
    )
    return [
        (name, " / ".join(old), " / ".join(new))
        for name, old, new in parts
        if sorted(map(text_key, old)) != sorted(map(text_key, new))
    ]


def _old_and_new(old: str, new: str) -> str:
    texts = where_they_differ((old, new), _SHOWN)
    return " → ".join(f"“{excerpt(text, _SHOWN)}”" for text in texts)
