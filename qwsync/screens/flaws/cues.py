"""Flaws that point to the key."""

import re
from statistics import fmean

from qwsync.core.question import Question
from qwsync.screens.english import (
    STOPLIST,
    content_words,
    fold,
    folded_among,
    folded_words,
    says_all,
    says_none,
)
from qwsync.screens.material import is_true_false

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{_CJK}]")
_WORD_START = re.compile(rf"(?<![^\W{_CJK}])(?<!\d[.,])")
_WORD_END = re.compile(rf"(?![^\W{_CJK}]|[.,]\d)")
_TELLING = re.compile(rf"[{_CJK}]{{2}}|^\d{{4}}$|\d ?[a-z]")
# A capital A is a name, as in "vitamin A", and "a or an" gives nothing away.
_FINAL_ARTICLE = re.compile(r"(?:^|[\w,] )(?<!\ba or )(?<!\ban or )(an?|AN)$")
_VOWEL_SOUND = re.compile(
    r"hour|honest|hono|heir|(?!eu|ewe|one$|once|uni(?![mn]|de)|u[^aeioun][aeiou]|ukr)[aeiou]"
)
LONG_KEY_MARGIN = 20  # characters, or about four words


def longest_key(question: Question, margin: int = LONG_KEY_MARGIN) -> str | None:
    """Short choices are compared by ratio, and sentences by how much more there is to read."""
    key = (question.answer or "").strip()
    if len(key) < min(10, margin):
        return None
    wrong = [len(choice.strip()) for choice in question.wrong_choices]
    longest, usual = max(wrong), fmean(wrong)
    dwarfs_all = len(key) >= max(1.5 * longest, longest + 10)
    stands_out = len(key) > longest and len(key) >= max(1.2 * usual, usual + margin)
    return key if dwarfs_all or stands_out else None


def stem_word_in_key(question: Question) -> str | None:
    key = question.answer or ""
    shared = folded_among(folded_words(key, STOPLIST), question.stem, STOPLIST)
    if not shared:
        return None
    in_stem = folded_words(question.stem, STOPLIST)
    rivals = [folded_words(choice, STOPLIST) & in_stem for choice in question.wrong_choices]
    if len(shared) <= max(map(len, rivals)):
        return None
    own = shared.difference(*rivals)
    words = dict.fromkeys(word for word in content_words(key, STOPLIST) if fold(word) in own)
    return ", ".join(words) or None


def key_in_stem(question: Question) -> str | None:
    key, stem = _bare(question.answer or ""), " ".join(question.stem.casefold().split())
    if not _stands_in(key, stem) or is_true_false(question):
        return None
    # A small number, a letter or "no" turns up in a stem by chance.
    if not (content_words(key, STOPLIST) or _TELLING.search(key)):
        return None
    # Where the stem has other numbers too, as a sum does, the key does not stand out.
    if key[0].isdecimal() and re.search(r"\d", stem.replace(key, "")):
        return None
    for choice in map(_bare, question.wrong_choices):
        # "Not guilty, because…" is in the stem as much as a bare "Guilty" is.
        first_clause = re.split("[,.;:] ", choice, maxsplit=1)[0]
        if _stands_in(first_clause, stem) or _stands_in(key, choice):
            return None
    return question.answer


def article_cue(question: Question) -> str | None:
    end = question.stem.rstrip(" \t\r\n:.…_?-")[-40:]
    ending = _FINAL_ARTICLE.search(end, max(0, len(end) - len(", an")))
    if ending is None or _article_for(question.answer or "") != ending[1].lower():
        return None
    other = "a" if ending[1].lower() == "an" else "an"
    ruled_out = (choice for choice in question.wrong_choices if _article_for(choice) == other)
    return next((f"{ending[1]} {choice}" for choice in ruled_out), None)


def _bare(choice: str) -> str:
    text = " ".join(choice.casefold().split()).rstrip(".。")
    return text.partition(" ")[2] if text.startswith(("the ", "a ", "an ")) else text


def _stands_in(part: str, text: str) -> bool:
    """As whole words or numbers, in the scripts that put spaces between them."""
    if not part:
        return False
    at = text.find(part)
    while at >= 0:
        starts = _UNSPACED.match(part[0]) or _WORD_START.match(text, at)
        if starts and (_UNSPACED.match(part[-1]) or _WORD_END.match(text, at + len(part))):
            return True
        at = text.find(part, at + 1)
    return False


def _article_for(choice: str) -> str | None:
    """By sound. None where spelling does not tell, or the choice takes no article."""
    word = re.match(r"\s*([A-Za-z][a-z]+)\b", choice)
    if word is None or word[1].lower() in ("an", "the") or says_all(choice) or says_none(choice):
        return None
    return "an" if _VOWEL_SOUND.match(word[1].lower()) else "a"
