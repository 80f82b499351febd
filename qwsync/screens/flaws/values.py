"""Flaws among numeric choices."""

import re
from collections import defaultdict
from fractions import Fraction

from qwsync.core.question import Question
from qwsync.screens.language.numbers import Quantity, quantity
from qwsync.screens.language.words import fold, language_of

_BEFORE_NUMBER = re.compile(r"[^\d$€£¥]*[\s~≈](?=[-−$€£¥]?\d)")
_RANGE_END = re.compile(r"(?<=\d)%?(?: ?[-–] ?| to )[$€£¥]?\d(?:[\d.,]*\d)?")
_SINGULARS = {"feet": "foot", "inche": "inch"}  # as `fold` leaves them
_ORDINAL = re.compile(r"^(?:st|nd|rd|th)\b")
# Questions about how a value is written offer it in several forms on purpose.
_ABOUT_FORM = re.compile(
    r"\b(?:simplest|simplif\w+|lowest terms|reduced?|significant|sig figs?|precis\w+|notation"
    r"|decimal places?|round\w*|nearest|written|mixed number|improper|signature|version|vision"
    r"|output|prints?|python|java\w*|met(?:er|re) is|what date"
    r"|gekürzt\w*)\b|最简|有效数字",
    re.IGNORECASE,
)


def unordered_numbers(question: Question) -> str | None:
    lang = language_of(question.lang)
    by_unit: dict[tuple[str, str], list[Fraction]] = defaultdict(list)
    for choice in question.choices:
        # Sentences that differ only in their number count too.
        frame = _BEFORE_NUMBER.match(choice)
        lead = frame[0] if frame else ""
        number = quantity(_RANGE_END.sub("", choice.removeprefix(lead)), lang)
        if number is not None:
            by_unit[lead.lower(), _plain_unit(number.unit)].append(number.value)
    for values in by_unit.values():
        if sorted(values) not in (values, values[::-1]):
            return "; ".join(question.choices)
    return None


def _plain_unit(unit: str) -> str:
    """One spelling for "hour" and "hours", and for "st", "nd" and "rd"."""
    words = map(fold, _ORDINAL.sub("th", unit).split())
    return " ".join(_SINGULARS.get(word, word).removesuffix("s") for word in words)


def equivalent_choices(question: Question) -> str | None:
    lang = language_of(question.lang)
    seen: dict[Quantity | str, str] = {}
    for choice in question.choices:
        # Case stays: Aa and AA are two genotypes.
        text = " ".join(choice.split())
        value = _value_of(text, lang) or text
        earlier = seen.get(value)
        if text and (earlier == text or (earlier and not _ABOUT_FORM.search(question.stem))):
            return f"{earlier} = {text}"
        seen[value] = text
    return None


def _value_of(choice: str, lang: str | None) -> Quantity | None:
    number = quantity(choice, lang)
    if number is not None and number.unit in ("%", "percent", "per cent"):
        return Quantity(number.value / 100, "")
    return number
