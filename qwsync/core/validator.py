"""Our copy of the plugin's validator. The rule ids are explained in rules/validator.py."""

from collections.abc import Sequence
from typing import Any

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Post
from qwsync.core.question import DIFFICULTIES, TYPES, Question

MAX_STEM = 2000
MAX_CHOICE = 1000
MAX_EXPLANATION = 4000
MIN_CHOICES, MAX_CHOICES = 2, 8


def violations(item: Post | Question, plugin: Plugin) -> list[str]:
    """The id of every rule that a post, or a record about to be imported, breaks."""
    broken = []
    if item.type not in TYPES:
        broken.append("type_invalid")
    if not item.stem.strip() or len(item.stem) > MAX_STEM:
        broken.append("stem_empty_or_over_2000")
    if item.choices is None:
        broken.append("choices_not_list")
    elif not _are_clearly_fine(item.choices, item.type):
        broken += _choice_violations(item.choices, item.type, plugin)
    if not _key_fits(item.correct_idx, item.choices):
        broken.append("correct_idx_missing_or_out_of_range")
    if item.explanation and len(item.explanation) > MAX_EXPLANATION:
        broken.append("explanation_over_4000")
    if not item.lang or not plugin.lang_pattern.fullmatch(item.lang):
        broken.append("lang_invalid")
    return broken + _difficulty_violations(item)


def _are_clearly_fine(choices: Sequence[Any], type_: str | None) -> bool:
    """A stricter test than `_choice_violations`, which takes a third of its time."""
    try:
        joined = "\0".join(choices)
    except TypeError:
        return False
    squeezed = "".join(joined.lower().split()).split("\0")
    most = 2 if type_ == "boolean" else MAX_CHOICES
    return (
        MIN_CHOICES <= len(choices) == len(squeezed) == len(set(squeezed)) <= most
        and all(squeezed)
        and len(joined) <= MAX_CHOICE
    )


def _choice_violations(choices: Sequence[object], type_: str | None, plugin: Plugin) -> list[str]:
    broken = []
    texts = [choice for choice in choices if isinstance(choice, str)]
    cased = map(str.lower, texts) if plugin.choices_ignore_case else texts
    compared = set(map(" ".join, map(str.split, cased)))

    if len(texts) < len(choices):
        broken.append("choice_not_string")
    if not MIN_CHOICES <= len(choices) <= MAX_CHOICES or "" in compared:
        broken.append("choices_outside_2_8_or_empty")
    if type_ == "boolean" and len(choices) != 2:
        broken.append("boolean_not_exactly_2")
    if texts and max(map(len, texts)) > MAX_CHOICE:
        broken.append("choice_over_1000")
    if len(compared) < len(texts):
        broken.append("choices_not_distinct")
    return broken


def _key_fits(correct_idx: int | None, choices: Sequence[object] | None) -> bool:
    if correct_idx is None:
        return False
    return choices is None or 0 <= correct_idx < len(choices)


def _difficulty_violations(item: Post | Question) -> list[str]:
    if isinstance(item, Post):
        terms = item.difficulties
    else:
        terms = (item.difficulty,) if item.difficulty else ()
    if not terms:
        return ["no_difficulty_term"]
    if len(terms) > 1:
        return ["multiple_difficulty_terms"]
    return [] if terms[0] in DIFFICULTIES else ["difficulty_invalid"]
