"""Choices that refer to numbered statements, or to each other."""

import re
from string import ascii_lowercase

from qwsync.core.question import Question
from qwsync.screens.english import STOPLIST, folded_words, says_all, says_none

_LONGEST = 120
_LABEL = r"\(?\b(?:[ivx]{2,4}|[a-iv1-9])\b\)?"
_JOIN = r"(?: ?[,;&+] ?(?:and |or )?| and | or | nor |,? but not )"
_LEAD = r"(?:both|either|neither|only|all|of|answers?|choices?|options?|statements?)"
_TAIL = r"(?:only|both|all|above|below|are|is|correct|true|right|false|incorrect|wrong|answers)"
_COMBINATION = re.compile(
    rf"(?P<lead>(?:{_LEAD}:? )*)(?P<labels>{_LABEL}(?:{_JOIN}{_LABEL})+)(?P<tail>(?:,? {_TAIL})*)"
)
_LABELS = re.compile(r"\b(?:[ivx]{2,4}|[a-iv1-9])\b")
_TRUTH = r"(?:(?:statement \w{1,3} is )?(?:true|false|(?:not )?wrong)|yes|no)"
_TRUTHS = re.compile(rf"{_TRUTH}(?:(?: ?[,;/] ?| and ){_TRUTH})+")
# Things whose real names are letters.
_LETTERED = re.compile(
    r"\b(?:vitamins?|blood|hepatitis|notes?|chords?|keys?|letters?|vowels?|grades?)\b", re.I
)
_NUMBERED_LIST = re.compile(r"(?<![\d.])1[.):] ?\D.{0,500}?(?<![\d.])2[.):]", re.DOTALL)
_COUNTING = re.compile(r"1, ?2, ?(?:and )?3(?:, ?(?:and )?4)?$")
_BOTH = re.compile(r"both (.+) and (.+)")
_BY_PLACE = re.compile(
    r"\b(?:of|all|none|both|neither) (?:the )?(?:(?:two|three|four) )?"
    r"(?:(?:answers?|choices?|options?|statements?) )?(?:(?:listed|mentioned|given) )?"
    r"(?:above|below)\b(?!-| \d| the\b| an?\b| average)"
    r"|^(?:the above|(?:same )?as (?:the )?above)\b|^both of the (?:first|last) two\W*$"
    r"|\bthe (?:first|second|third|last|previous|preceding|next)(?: two| three)? "
    r"(?:answers?|choices|options)\b",
    re.IGNORECASE,
)
_BY_LETTER = re.compile(r"\b(?i:answer|choice|option|same as|all except|all but) \(?[A-H]\b(?!-)")


def combined_choices(question: Question) -> str | None:
    for choice in question.choices:
        if len(choice) > _LONGEST or _is_one_word(choice):
            continue
        plain = _plain(choice)
        match = _COMBINATION.fullmatch(plain)
        if _TRUTHS.fullmatch(plain) or (match and _joins_statements(match, question)):
            return choice
        if _joins_other_choices(plain, question):
            return choice
    return None


def order_dependent(question: Question) -> str | None:
    return next((one for one in question.choices if _refers_to_places(one, question)), None)


def names_places(question: Question) -> bool:
    """Whether a choice names particular others, unlike "none of the above", which takes in all."""
    particular = (one for one in question.choices if not (says_all(one) or says_none(one)))
    return any(_refers_to_places(choice, question) for choice in particular)


def _refers_to_places(choice: str, question: Question) -> bool:
    if _is_one_word(choice):
        return False
    by_letter = _BY_LETTER.search(choice)
    if by_letter and by_letter[0].lower() not in question.stem.lower():
        return not all(map(_BY_LETTER.search, question.choices))
    return bool(_BY_PLACE.search(choice) or _places_named(choice, question))


def names_all_others(question: Question) -> str | None:
    """The choice that is "all of the above" by letter: "A, B and C" in place D."""
    last, others = question.choices[-1], len(question.choices) - 1
    takes_all = others > 2 and len(_places_named(last, question)) == others
    return last if takes_all and not re.search(r"(?i)\b(?:nor|not|false|wrong)\b", last) else None


def _is_one_word(choice: str) -> bool:
    """It then joins nothing and refers to nothing."""
    return choice.isalnum()


def _plain(choice: str) -> str:
    return " ".join(choice.lower().split()).removesuffix(".")


def _joins_statements(match: re.Match[str], question: Question) -> bool:
    """Whether the labels stand for statements: "2 and 3" can be roots, and "A and D" vitamins."""
    labels = _LABELS.findall(match["labels"])
    if len(set(labels)) < len(labels):
        return False
    has_words = bool(match["lead"] or match["tail"])
    if labels[0].isdecimal():
        counts_off = any(_COUNTING.match(choice) for choice in question.choices)
        return has_words or counts_off or _NUMBERED_LIST.search(question.stem) is not None
    is_roman = labels[0][0] in "iv"
    return (
        is_roman or not _LETTERED.search(question.stem) or bool(_places_named(match[0], question))
    )


def _joins_other_choices(plain: str, question: Question) -> bool:
    """As "Both speed and wavelength" does, beside "Speed only" and "Wavelength only"."""
    both = _BOTH.fullmatch(plain)
    if both is None:
        return False
    others = [folded_words(one, STOPLIST) for one in question.choices if _plain(one) != plain]
    first, second = (folded_words(part, STOPLIST) for part in both.groups())
    has_each = {
        (bool(words & (first - second)), bool(words & (second - first))) for words in others
    }
    return {(True, False), (False, True)} <= has_each


def _places_named(choice: str, question: Question) -> set[int]:
    """The places of the other choices that this one names by letter or number."""
    match = _COMBINATION.fullmatch(_plain(choice)) if len(choice) <= _LONGEST else None
    if match is None:
        return set()
    labels = _LABELS.findall(match["labels"])
    by_number = labels[0].isdecimal()
    if by_number and (not match["lead"] or _NUMBERED_LIST.search(question.stem)):
        return set()
    names = list("123456789" if by_number else ascii_lowercase)[: len(question.choices)]
    if not set(labels) <= set(names) or _stem_defines(labels, question.stem):
        return set()
    places = set(map(names.index, labels))
    # Beside the choices "A" and "B", "A and B" names things, wherever it stands.
    is_text = [not _is_about_labels(question.choices[place], labels) for place in places]
    return places if all(is_text) else set()


def _stem_defines(labels: list[str], stem: str) -> bool:
    """Whether the stem has its own B and C. A is an article too, so it proves nothing."""
    others = [label for label in labels if label != "a"]
    return all(re.search(rf"\b{label.upper()}\b|\b{label}\)", stem) for label in others)


def _is_about_labels(choice: str, labels: list[str]) -> bool:
    plain = _plain(choice)
    alone = re.fullmatch(r"(?:(?:only|type|group|vitamin) )?\(?([a-z]|ab)\d*\)?(?: only)?", plain)
    return bool(alone or _COMBINATION.fullmatch(plain[:_LONGEST])) or plain in labels
