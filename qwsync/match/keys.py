"""Stems and answers reduced to what must be equal for two questions to be duplicates.

Operators' verdicts are stored under a hash of these keys. A change to what they return makes
stored verdicts miss, so it needs a new format version of decisions.toml.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable

from qwsync.core.fingerprint import decode_entities, plain_text
from qwsync.core.question import Question

_TAG = re.compile(r"<!--(?:(?!<!--).)*?-->|<(/?)([A-Za-z][A-Za-z0-9]*)\b[^<>]*>", re.DOTALL)
# NFKC alone would read 2² as 22 and 1½ as 11/2.
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿ]+")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_PLAIN = {
    "‐‑‒–−": "-",
    "‘’‚‛′": "'",
    "⁄": "/",
    "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff": "",
}
_PLAIN_FOR = {lookalike: plain for several, plain in _PLAIN.items() for lookalike in several}
_LOOKALIKE = re.compile(f"[{''.join(_PLAIN_FOR)}]")

_LETTER = r"[^\W\d_]"
# Each branch follows the mark that it judges, which lets the search skip all other characters.
_SENTENCE_PUNCTUATION = re.compile(
    rf"""[-.,:;!?'"`“”„‟«»‹›「」『』《》¿¡—。、।॥،؟](?:
        (?<=[^-.,:!'])
      | (?<=[.,:])(?!\d) | (?<=[^\d\s][.,:]) | (?<=\s[,:])        # not in 1.5, .5 or 3:4
      | (?<=')(?!'{{0,3}}\()                                       # not in f'(x)
      | (?<=!)$ | (?<=[^\d)]!)(?![=\w(])                          # not in 5! or !=
      | (?<={_LETTER}{{2}}-)(?=\w) | (?<=\w-)(?={_LETTER}{{2}})   # not in 2-2, x-y, -5 or AB-
      | (?<={_LETTER}{{3}}\s-)(?=\s) | (?<=\s-)(?=\s{_LETTER}{{4}})
    )""",
    re.VERBOSE,
)
_BETWEEN_DIGITS = re.compile(r" (?<=\d ) *(?=\d)")
_NON_LETTERS = re.compile(r"\W+")
_ASCII_NON_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_BLANK = re.compile("__+")
_TRUTH_WORDS = {
    "true": "true yes wahr richtig ja vrai oui verdadero sí 对 是 正确 सही हाँ",
    "false": "false no falsch nein faux non falso 错 否 错误 गलत नहीं",
}
TRUTH_VALUES = {word: value for value, words in _TRUTH_WORDS.items() for word in words.split()}
_ABOUT_CHOICES = re.compile(
    "(all|none|both|neither)(of)?(the)?(these|them|those|above|listed|answers|choices|options)+"
    "|all|both|neither|alle|beide|(alle|keine[rs]?)(davon|(der)?(oben)?genannten|antworten)"
    "|(toutes|aucune)(de)?(ces|les)réponses|(todas|ninguna)(de)?lasanteriores"
    "|以上[都皆全均].{1,3}|(उपरोक्त|उपर्युक्त|इनमेंसे)(सभी|कोईनहीं)"
)


def readable(text: str) -> str:
    """A text as a visitor sees it, on one line and with one spelling for each symbol."""
    if "<" in text:
        text = _without_markup(text)
    if "&" in text:
        text = decode_entities(text)
    if not text.isascii():
        text = _RAISED.sub(lambda run: f"^{run[0]}", text.replace("´", "'"))
        text = unicodedata.normalize("NFKC", _FRACTION.sub(lambda sign: f" {sign[0]}", text))
        text = _LOOKALIKE.sub(lambda sign: _PLAIN_FOR[sign[0]], text)
    if text.isprintable() and "  " not in text:  # the same, and quicker
        return text.strip()
    return " ".join(text.split())


def _without_markup(text: str) -> str:
    """A tag that is never closed stays: it is a picture, or what the question asks about."""
    closed = {name.lower() for slash, name in _TAG.findall(text) if slash}

    def shown(tag: re.Match[str]) -> str:
        name = (tag[2] or "").lower()
        if name == "br" or (name in closed and name in ("p", "div", "li")):
            return " "
        if name == "sup" and name in closed and not tag[1]:
            return "^"
        return "" if not name or name in closed else tag[0]

    return _TAG.sub(shown, text)


def text_key(text: str) -> str:
    """A text without its case, spacing, quotes and sentence punctuation."""
    key = _SENTENCE_PUNCTUATION.sub(" ", readable(text).casefold())
    if "__" in key:
        key = _BLANK.sub("_", key)
    return _BETWEEN_DIGITS.sub("\t", key).replace(" ", "")


def rough_key(text: str) -> bytes:
    """Equal wherever text keys are, and far quicker to make."""
    return _letters(readable(text) if "<" in text else plain_text(text))


def _letters(text: str) -> bytes:
    letters = text.casefold().encode(errors="replace").translate(None, _ASCII_NON_LETTERS)
    return letters if letters.isascii() else _NON_LETTERS.sub("", letters.decode()).encode()


def stems_alike(stems: Iterable[tuple[int, str]], wanted: Container[int]) -> set[int]:
    """A quick first cut: the posts that may share a text key or a fingerprint with a wanted one.

    A wanted post is among them only if another is like it. A post may come with several stems.
    """
    first_with: dict[bytes, int] = {}
    repeats: dict[bytes, set[int]] = {}
    for post_id, stem in stems:
        # The two differ over tags that are never closed.
        for text in (plain_text(stem), readable(stem)) if "<" in stem else (plain_text(stem),):
            letters = _letters(text)
            if (first := first_with.setdefault(letters, post_id)) != post_id:
                repeats.setdefault(letters, {first}).add(post_id)
    groups = (group for group in repeats.values() if any(member in wanted for member in group))
    return {member for group in groups for member in group}


def is_about_choices(key: str) -> bool:
    """Whether a text key is that of `All of these` or its like."""
    return _ABOUT_CHOICES.fullmatch(key) is not None


def choice_keys(question: Question) -> list[str]:
    """A key for each choice, as an answer.

    `All of these` means nothing without the other choices. Where choices differ only in case or
    punctuation (`Co`, `CO`), that difference is what is asked, so they stay as typed.
    """
    typed = [choice.strip() for choice in question.choices]
    plain = {choice: text_key(choice) for choice in typed}
    spellings = Counter(plain.values())

    def as_answer(choice: str) -> str:
        key = plain[choice]
        if is_about_choices(key):
            return "\n".join([key, *sorted(spellings.keys() - {key})])
        return key if key and spellings[key] == 1 else choice

    return [as_answer(choice) for choice in typed]


def answer_key(question: Question) -> str | None:
    """None for a question whose key is broken."""
    return None if question.correct_idx is None else choice_keys(question)[question.correct_idx]
