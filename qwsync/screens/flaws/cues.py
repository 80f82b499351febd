"""Flaws that point to the key."""

import re

from qwsync.core.question import Question
from qwsync.screens.language.stoplist import STOPLIST
from qwsync.screens.language.words import content_words, fold, folded_words


def longest_key(question: Question) -> str | None:
    key = (question.answer or "").strip()
    longest_wrong = max(len(choice.strip()) for choice in question.wrong_choices)
    return key if len(key) >= max(1.5 * longest_wrong, longest_wrong + 10) else None


def stem_word_in_key(question: Question) -> str | None:
    key = question.answer or ""
    in_stem = folded_words(question.stem, STOPLIST)
    shared = folded_words(key, STOPLIST) & in_stem
    if not shared:
        return None
    rivals = [folded_words(choice, STOPLIST) & in_stem for choice in question.wrong_choices]
    if len(shared) <= max(map(len, rivals)):
        return None
    own = shared.difference(*rivals)
    words = dict.fromkeys(word for word in content_words(key, STOPLIST) if fold(word) in own)
    return ", ".join(words) or None


def key_in_stem(question: Question) -> str | None:
    stem, key = question.stem.lower(), (question.answer or "").strip()
    if len(key) < 3 or not re.search(rf"\b{re.escape(key.lower())}\b", stem):
        return None
    return None if any(one.strip().lower() in stem for one in question.wrong_choices) else key


def article_cue(question: Question) -> str | None:
    article = question.stem.rstrip(" :.?_").rpartition(" ")[2]
    if article not in ("a", "an"):
        return None
    fits = [(one.strip()[:1].lower() in "aeiou") == (article == "an") for one in question.choices]
    if not fits[question.correct_idx or 0] or all(fits):
        return None
    return f"{article} {question.choices[fits.index(False)]}"
