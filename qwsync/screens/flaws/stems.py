"""Flaws in the wording of the stem."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around

# Some sources lose the space after a full stop, so a capitalised word may follow at once.
_SENTENCE_END = re.compile(
    r"(?:(?<=[.?!])|(?<=[.?!][\"”]))(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St)\.)\s*(?=[A-Z][a-z ])|\n"
)
_ASKS = re.compile(r"\?|\bwhich (?:one )?of\b|\bof the following\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"[^\"]{0,300}\"|“[^“”]{0,300}”")
_NEGATIVE = re.compile(
    r"\b(?:(?<!or )not(?! only|-)|except|false(?! positive| negative)|incorrect|untrue"
    r"|cannot|never|least (?:likely|accurate|appropriate)|(?-i:LEAST)"
    r"|(?:is|are|was|were|do|does|did|has|have|ca|could|would|should)n['’]?t|won['’]t)\b",
    re.IGNORECASE,
)
_TRUE_OR_FALSE = re.compile(r"\btrue(?: or | ?/ ?)false\b\??", re.IGNORECASE)
# A negative in a premise, or in what "why" takes as given, does not turn the question round.
_PREMISE = re.compile(
    r"\b(?:if|given that|assuming|although|because|since|so that|but|why|(?<=\w )when)\b[^,;:?]*",
    re.IGNORECASE,
)
_BLANK = re.compile(
    r"(?<![\w\\])_++(?![\w{])|_{3,}|＿{2,}|[\[(<]blank[\])>]|（\s*）|(?<=\s)\.{5,}", re.IGNORECASE
)
_NOW = re.compile(
    r"\b(?:currently|(?<!- )(?<!\()presently|at present"
    r"|(?<!up )(?<!-)to date(?=\W*$|[,.?]| is\b| has\b)"
    r"|(?<!at the )(?<!and )(?:latest|newest|most recent)(?! common| in\b)|as of (?:now|today)"
    r"|so far(?=[.?]|$)|(?:the|['’]s) (?:current|reigning) "
    r"(?:[\w.]+ ){0,2}(?:president|minister|chancellor|king|queen|monarch|pope|leader|governor"
    r"|mayor|ceo|coach|manager|captain|host|champions?|holder|record|population|version))\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
# An invented case, a story and a quoted speaker each have their own "now".
_OWN_TIME = re.compile(
    r"^An? |\. An? |\bI(?: |, )[a-z]|-year-old"
    r"|\b(?i:suppose|assume|if|would|should|patient|client|according to"
    r"|(?:in|of) the (?:\w+ )?(?:novel|book|movie|film|episode|story|song))\b"
)
_LONGEST_TIMELY = 400  # a longer stem is a passage or a case


def negative_stem(question: Question) -> str | None:
    if not _NEGATIVE.search(question.stem):
        return None
    sentence = _asking_sentence(_TRUE_OR_FALSE.sub("…", question.stem))
    without_premises = _PREMISE.sub(lambda premise: " " * len(premise[0]), sentence)
    for match in _NEGATIVE.finditer(sentence):
        word, start = match[0], match.start()
        is_stressed = word.isupper() or word.lower() == "except"
        in_title = word.istitle() and start > 0
        if is_stressed or not (in_title or without_premises[start] == " "):
            return around(match)
    return None


def fill_in_blank(question: Question) -> str | None:
    return around(_BLANK.search(question.stem))


def time_bound(question: Question) -> str | None:
    stem = question.stem
    if len(stem) > _LONGEST_TIMELY or not _NOW.search(stem):
        return None
    if _YEAR.search(stem) or _OWN_TIME.search(stem):
        return None
    return around(_NOW.search(_asking_sentence(stem)))


def _asking_sentence(stem: str) -> str:
    """The last sentence that asks, or else the last of all, with its quotations left out."""
    sentences = [_QUOTED.sub("…", one) for one in _SENTENCE_END.split(stem) if one.strip()]
    asking = list(filter(_ASKS.search, sentences))
    return (asking or sentences)[-1]
