"""Flaws in the wording of the stem."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around

# Some sources lose the space after a full stop, so a capitalised word may follow at once.
_SENTENCE_END = re.compile(
    r"(?:(?<=[.?!])|(?<=[.?!][\"”]))(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St)\.)\s*(?=[A-Z][a-z ])|\n"
)
_ASKS = re.compile(
    r"\?|\bwhich (?:one )?of\b|\bof the following\b|^(?:select|choose|pick|identify) the\b", re.I
)
_QUOTED = re.compile(r"\"[^\"]{0,300}\"|“[^“”]{0,300}”|(?<!\S)['‘]\w.{0,100}?['’](?!\w)")
_NEGATIVE = re.compile(
    r"\b(?:(?<!or )not(?! only| gate| operator|-)|except"
    r"|(?<!\ba )false(?! positive| negative)|incorrect(?:ly)?"
    r"|untrue|cannot|never|unlikely to|no longer|with the exception of|all but (?:one|which)"
    r"|(?:is|are) (?:wrong|inaccurate|invalid)(?=\W*$| about)|a false (?:statement|claim)"
    r"|(?<!\bat )(?:least(?! possible)(?= \w+(?:ly|ate|ive|ant|ent|ble|ful)\b)|(?-i:LEAST))"
    r"|(?:is|are|was|were|do|does|did|has|have|had|ca|could|would|should)n['’]?t|won['’]t)\b",
    re.IGNORECASE,
)
_ASKING_VERB = re.compile(r"(?i)\b(?:which|these|following) (?:is|are|was|were|does|did) $")
_TRUE_OR_FALSE = re.compile(r"\btrue(?: or | ?/ ?)false\b\??", re.IGNORECASE)
# A negative in a premise, or in what "why" takes as given, does not turn the question round.
_PREMISE = re.compile(
    r"\b(?:if|given that|assuming|although|because|since|so that|but|why|(?<=\w )when)\b[^,;:?]*",
    re.IGNORECASE,
)
_BLANK = re.compile(
    r"(?<![\w\\])_++(?![\w{]| character| symbol)|_{3,}|(?:\\_){3,}|＿{2,}"
    r"|[\[(<]blank[\])>]|\bfill in the (?:blank|gap)|（\s*）|(?<= )\( +\)"
    r"|\.{5,}|…{2,}|(?<= )-{3,}+(?=[ .,?]|$)|(?<=[a-z] )(?:\.{3,4}|…)(?= [a-z]+[^\"”]{0,60}$)",
    re.IGNORECASE,
)
_NOW = re.compile(
    r"\b(?:currently|(?<!- )(?<!\()presently|at present"
    r"|(?<!up )(?<!-)to date(?=\W*$|[,.?]| is\b| has\b)"
    r"|(?<!at the )(?<!and )(?:latest|newest|most recent)(?! common| in\b)|as of (?:now|today)"
    r"|(?:so far|right now)(?=[.?]|$)|as of this writing"
    r"|(?:this|last) (?:year|season)['’]s|last year(?=\?)"
    r"|who is the (?:current|present|incumbent)|(?:the|['’]s) (?:current|reigning|incumbent) "
    r"(?:[\w.]+ ){0,2}(?:president|minister|chancellor|king|queen|monarch|pope|leader|governor"
    r"|mayor|ceo|coach|manager|captain|host|champions?|holder|record|population|version"
    r"|capital|currency|owner|\w{3,}est))\b",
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
        if is_stressed or not (_is_in_title(match) or without_premises[start] == " "):
            return around(match)
    return None


def _is_in_title(negative: re.Match[str]) -> bool:
    """As in "Who wrote Never Let Me Go?", but not in "Which Is Not A Tree?"."""
    start = negative.start()
    if start == 0 or negative[0][0].islower():
        return False
    return not _ASKING_VERB.search(negative.string, max(start - 20, 0), start)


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
