"""Flaws in the wording of a stem or a choice."""

import re

from qwsync.core.question import Question
from qwsync.screens.english import ABSOLUTE_TERMS, VAGUE_TERMS, says_all, says_none, words_of
from qwsync.screens.flaws.references import names_all_others
from qwsync.screens.material import is_true_false

_REACH = 30


def around(match: re.Match[str] | None) -> str | None:
    if match is None:
        return None
    text = match.string
    start, end = max(match.start() - _REACH, 0), match.end() + _REACH
    before, after = text[start : match.start()], text[match.end() : end]
    if start > 0:
        before = "…" + before.split(" ", 1)[-1]
    if end < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before + match[0] + after


# "Of all" and "how many" claim nothing; nor do "not always", "all night" and "more often".
_HARMLESS_BEFORE = re.compile(
    r"(?:\b(?:how|as|so|too|more|less|most|at|after|above|first of)|not|n['’]t) $", re.IGNORECASE
)
_HARMLESS_AFTER = re.compile(
    r" (?:\w*day|night|week|month|year|right|over|of which)\b", re.IGNORECASE
)
_INTERVAL = re.compile(r"every (?:\d|(?:other|two|three|four|five|six|ten)\b)", re.IGNORECASE)
_WORD = re.compile(r"[\w'’-]+")


def all_of_the_above(question: Question) -> str | None:
    return next(filter(says_all, question.choices), None) or names_all_others(question)


def none_of_the_above(question: Question) -> str | None:
    return next(filter(says_none, question.choices), None)


def absolute_term(question: Question) -> str | None:
    return _telling_term(ABSOLUTE_TERMS, question)


def vague_term(question: Question) -> str | None:
    return _telling_term(VAGUE_TERMS, question)


def _telling_term(terms: frozenset[str], question: Question) -> str | None:
    """A term that every choice has sets none of them apart."""
    if terms.isdisjoint(words_of(" ".join(question.choices).lower())):
        return None
    found = [terms.intersection(words_of(choice.lower())) for choice in question.choices]
    everywhere = frozenset.intersection(*found)
    for choice, own in zip(question.choices, found, strict=True):
        telling = own - everywhere
        # A choice such as "Never" or "Sometimes" is an answer in itself, and qualifies no claim.
        if not telling or len(choice.split()) == 1 or says_all(choice) or says_none(choice):
            continue
        for word in _WORD.finditer(choice):
            if word[0].lower() in telling and not _is_harmless(word):
                return around(word)
    return None


def _is_harmless(word: re.Match[str]) -> bool:
    """In an idiom, or in a title such as Some Like It Hot."""
    text, start, end = word.string, word.start(), word.end()
    if _HARMLESS_BEFORE.search(text, max(start - 10, 0), start) or _HARMLESS_AFTER.match(text, end):
        return True
    return bool(_INTERVAL.match(text, start)) or (word[0].istitle() and _is_title(text[:200]))


def _is_title(text: str) -> bool:
    words = words_of(text)
    return len(words) > 1 and all(word[0].isupper() for word in words if len(word) > 3)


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
# Each pattern for stems has a hint: a piece of every branch, which is far quicker to find.
_HINT_OF_NEGATIVE = re.compile(
    r"n(?:ot|ever|['’]?t\b|o longer|val)|except|false|correct|untrue|kely|all but|wrong"
    "|accurate|least"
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
_HINT_OF_BLANK = re.compile(r"_|＿|（|…|\( |\.\.\.|---|blank| gap")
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
_HINT_OF_NOW = re.compile(
    "current|present|to date|latest|newest|recent|as of|so far| now|year|season|cumbent|reigning"
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
# In an invented case, a story or a quotation, "currently" does not mean today.
_OWN_TIME = re.compile(
    r"^An? |\. An? |\bI(?: |, )[a-z]|-year-old"
    r"|\b(?i:suppose|assume|if|would|should|patient|client|according to"
    r"|(?:in|of) the (?:\w+ )?(?:novel|book|movie|film|episode|story|song))\b"
)
_LONGEST_TIMELY = 400  # a longer stem is a passage or a case


def negative_stem(question: Question) -> str | None:
    if not (_HINT_OF_NEGATIVE.search(question.stem.casefold()) and _NEGATIVE.search(question.stem)):
        return None
    sentence = _asking_sentence(_TRUE_OR_FALSE.sub("…", question.stem))
    # A passage that the choices continue asks nothing, so no negative in it turns a question round.
    is_passage = (
        sentence.rstrip().endswith(".")
        and not _ASKS.search(sentence)
        and _SENTENCE_END.search(question.stem.strip())
        and not is_true_false(question)
    )
    without_premises = _PREMISE.sub(lambda premise: " " * len(premise[0]), sentence)
    for match in _NEGATIVE.finditer(sentence):
        word, start = match[0], match.start()
        is_stressed = word.isupper() or word.lower() == "except"
        if is_stressed or not (is_passage or _is_in_title(match) or without_premises[start] == " "):
            return around(match)
    return None


def _is_in_title(negative: re.Match[str]) -> bool:
    """As in "Who wrote Never Let Me Go?", but not in "Which Is Not A Tree?"."""
    start = negative.start()
    if start == 0 or negative[0][0].islower():
        return False
    return not _ASKING_VERB.search(negative.string, max(start - 20, 0), start)


def fill_in_blank(question: Question) -> str | None:
    stem = question.stem
    return around(_BLANK.search(stem)) if _HINT_OF_BLANK.search(stem.casefold()) else None


def time_bound(question: Question) -> str | None:
    stem = question.stem
    if len(stem) > _LONGEST_TIMELY or not _HINT_OF_NOW.search(stem.casefold()):
        return None
    if not _NOW.search(stem) or _YEAR.search(stem) or _OWN_TIME.search(stem):
        return None
    return around(_NOW.search(_asking_sentence(stem)))


def _asking_sentence(stem: str) -> str:
    """The last sentence that asks, or else the last of all, with its quotations left out."""
    sentences = [_QUOTED.sub("…", one) for one in _SENTENCE_END.split(stem) if one.strip()]
    asking = list(filter(_ASKS.search, sentences))
    return (asking or sentences)[-1]


# How the bytes that continue a UTF-8 character look in cp1252 or Latin-1.
_TAIL = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", errors="ignore") + "]"
_PUNCTUATION = "[“”‘’«»‹›…–—\xa0®™]"
# Sound text has such pairs too („Fuß“, « été », “IRMÃ”), so the patterns check their neighbours.
_GARBLED = re.compile(
    "|".join(
        (
            "\ufffd|â€|ï¿½|ï»¿|(?<=[a-z])Ã",
            f"Â{_TAIL}|â{_TAIL}{{2}}|ï¬{_TAIL}|ðŸ",
            f"(?<![A-Z])Ã{_TAIL}|(?<=[a-z])[ÄÅ]{_TAIL}",
            f"[ÃÄÅÎÏ](?!{_PUNCTUATION}){_TAIL}",
            f"(?:[Î-Ñ×-Ù]{_TAIL}){{2}}",  # Greek, Cyrillic, Hebrew, Arabic
            f"(?:[à-í]{_TAIL}{{2}}){{2}}",  # the scripts of Asia
        )
    )
)


def mojibake(question: Question) -> str | None:
    for text in (question.stem, *question.choices, question.explanation or ""):
        if not text.isascii() and (match := _GARBLED.search(text)):
            return around(match)
    return None
