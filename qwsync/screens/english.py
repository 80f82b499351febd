"""How the leak and flaw screens read words, and the English ones that they look for."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

_FUNCTION_WORDS = """
    about above across after again against all along already also although always among and another
    any anyone anything are aren around because been before behind being below beside between beyond
    both but can cannot could couldn did didn does doesn doing don down during each either else even
    ever every except few for from further had has have having her here hers herself him himself his
    how however into isn its itself just least less many may might more most much must myself
    neither never none nor not now off often once one only onto other others our ours out over own
    per rather same shall she should since some such than that the their theirs them themselves then
    there therefore these they this those though through thus too toward towards under unless until
    upon very via was wasn were what when where whereas whether which while who whom whose why will
    with within without would yet you your yours
"""
_EXAM_WORDS = """
    answer answers best called choice choices choose correct describe described describes example
    false following incorrect known likely option options question questions select statement
    statements true
"""
STOPLIST = frozenset(f"{_FUNCTION_WORDS} {_EXAM_WORDS}".split())


_ABSOLUTE = """
    absolutely all always certainly completely definitely entirely every everybody everyone
    everything everywhere exclusively forever fully invariably never nobody none solely totally
    wholly
"""
_VAGUE = """
    commonly frequently generally infrequently largely mainly many maybe mostly normally
    occasionally often perhaps possibly rarely seldom several some sometimes somewhat typically
    usually
"""
ABSOLUTE_TERMS = frozenset(_ABSOLUTE.split())
VAGUE_TERMS = frozenset(_VAGUE.split())

_CHOICES = r"(?:answers?|choices?|options?|statements?|responses?|alternatives?)"
_HERE = (
    r"(?:above|below|here|listed|(?:afore)?mentioned|given|named|preceding|previous|foregoing"
    r"|following)"
)
_THE_OTHERS = (
    rf"(?:(?:of )?(?:the |these |those )?(?:other )?(?:{_CHOICES} )?{_HERE}(?: {_HERE})?"
    rf"(?: {_CHOICES})?|of (?:the|these|those) (?:\w+ )?{_HERE}(?: \w+){{0,2}}"
    rf"|(?:of )?these(?: {_CHOICES})?|of those|of (?:them|the others)"
    r"|of the (?:other )?(?:two|three|four)"
    rf"|(?:of )?(?:the )?(?:other )?{_CHOICES})"
)
_HOLD = (
    r"(?:(?:are|is) (?:\w+ )?(?:correct|true|right|valid|possible|false|incorrect|wrong)|appl\w+)"
)
_ALL = re.compile(
    r"(?:all|both|(?:any|each|every one|every)(?= ))(?: two| three| four)?"
    rf"(?: {_THE_OTHERS})?(?: {_HOLD})?"
    r"|(?:all|any|each) (?:of (?:the )?these|of them"
    r"|(?:of )?the (?:above|(?:other )?(?:answers|options)))\b.*"
    rf"|everything {_HERE}(?: {_HERE})?|they all (?:are|do|did|were)"
    r"|(?:they|these) are all (?:correct|true|right)|(?:\w+ ){1,4}all of the above"
)
_NONE = re.compile(
    rf"(?:none|neither|not any|not one)(?: one)?(?: {_THE_OTHERS})?(?: {_HOLD})?"
    r"|(?:none|neither) of (?:the above|(?:the )?these|them"
    r"|the (?:other )?(?:answers|options|choices))\b.*"
    rf"|no (?:correct|right) {_CHOICES}(?: \w+){{0,2}}|no {_CHOICES} {_HOLD}"
    rf"|nothing (?:of the )?{_HERE}|(?:\w+ ){{1,4}}none of the above"
    r"|there is no (?:correct|right) answer"
    r"|(?:(?:the )?(?:correct |right )?answer (?:is )?)?not listed(?: here| above)?"
)
_OPENING = re.compile(r"\W*(?:[a-h][.)] ?)?(?:all|any|each|both|every|they|these|no|neither)")
_OWN_LETTER = re.compile(r"^\s*\(?[a-h][.)]")


def says_all(choice: str) -> bool:
    """Whether a choice is "all of the above", in any wording."""
    return _is_phrase(_ALL, choice)


def says_none(choice: str) -> bool:
    return _is_phrase(_NONE, choice)


def _is_phrase(pattern: re.Pattern[str], choice: str) -> bool:
    text = choice.lower()
    # A quick test that spares most choices the full patterns.
    if not (_OPENING.match(text) or "above" in text or "answer" in text):
        return False
    words = re.findall(r"\w+", _OWN_LETTER.sub("", text))
    return pattern.fullmatch(" ".join(words)) is not None


ENGLISH = "en"

# To `\w`, the vowel signs of scripts such as Hindi and Thai are no letters.
MARKS = "".join(
    mark for mark in map(chr, range(0x300, 0x1100)) if unicodedata.category(mark).startswith("M")
)
_WORD = re.compile(rf"(?:[^\W\d_]|[{MARKS}]){{3,}}")
_ASCII_WORD = re.compile("[A-Za-z]{3,}")  # the same words, several times as fast


@lru_cache(maxsize=256)
def language_of(tag: str | None) -> str | None:
    """`en` for `en`, `en-GB` and `en_US`; None where no language is given."""
    return re.split("[-_]", (tag or "").strip().lower())[0] or None


def stoplist_of(lang: str | None) -> frozenset[str]:
    return STOPLIST if lang == ENGLISH else frozenset()


def words_of(text: str) -> list[str]:
    """Every run of three or more letters, as written."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _WORD.findall(unicodedata.normalize("NFC", text))


def content_words(text: str, stoplist: frozenset[str]) -> list[str]:
    return [word for word in words_of(text) if word.lower() not in stoplist]


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """Lower case, and the singular as far as a final `s` tells it."""
    word = word.lower()
    if len(word) >= 5 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) >= 4 and word.endswith("s") and not word.endswith("ss"):
        return word[:-1]
    return word


def folded_words(text: str, stoplist: frozenset[str]) -> set[str]:
    """The distinct folded content words."""
    return set(map(fold, set(words_of(text.lower())) - stoplist))


def folded_among(words: Collection[str], text: str, stoplist: frozenset[str]) -> set[str]:
    """Those of some folded words that a text has."""
    # Folding changes only a word's end, so most texts need not be cut into words.
    lowered = text.lower()
    if text.isascii() and not [word for word in words if word[:-1] in lowered]:
        return set()
    return folded_words(lowered, stoplist).intersection(words)
