"""Choices that are one number, with or without a unit, and the flaws among them."""

import re
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from qwsync.core.question import Question
from qwsync.screens.english import ENGLISH, fold, language_of
from qwsync.screens.flaws.references import names_places

_LONGEST = 60
_POINT_LANGUAGES = {ENGLISH, "he", "hi", "ja", "ko", "th", "zh"}
_COMMA_LANGUAGES = {"cs", "da", "de", "fi", "fr", "it", "nl", "pl", "pt", "ru", "sv", "tr", "uk"}
_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_SMALL.split())}
_NUMBER_WORDS |= {word: str(10 * tens) for tens, word in enumerate(_TENS.split(), start=2)}
_SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SYMBOLS = {"−": "-", "–": "-", "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3"}
_PLAIN = str.maketrans(_SYMBOLS)
_FRACTION = re.compile(r"\\frac\{(\d+)\}\{(\d+)\}")
_QUANTITY = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?"
    r"(?:(?:(?P<whole>\d+) )?(?P<over>\d+) ?/ ?(?P<under>\d+)"
    r"|(?P<digits>[.,]?\d(?:[\d.,]*\d)?(?: \d{3})*))"
    r" ?(?P<unit>(?:\D|(?<=[a-z^])[23]\b)*)",
    re.IGNORECASE,
)


_SIGN_OF_A_NUMBER = re.compile(r"[\d½¼¾⅓⅔]")
_OPENS_WITH_NUMBER = re.compile(rf"\0[\s$]*(?:{'|'.join(_NUMBER_WORDS)})\b")


def may_have_numbers(question: Question) -> bool:
    """A quick look, which spares most questions the reading of each choice."""
    text = "\0" + "\0".join(question.choices).lower()
    return bool(_SIGN_OF_A_NUMBER.search(text) or _OPENS_WITH_NUMBER.search(text))


class Quantity(NamedTuple):
    value: Fraction
    unit: str


@lru_cache(maxsize=4096)
def quantity(choice: str, lang: str | None) -> Quantity | None:
    """None for any other text, and for a number that the language leaves ambiguous."""
    if len(choice) > _LONGEST:
        return None
    text = " ".join(choice.translate(_PLAIN).split()).removesuffix(".")
    if text.startswith("$") and text.endswith("$"):  # LaTeX
        text = text.strip("$")
    if "\\frac" in text:
        text = _FRACTION.sub(r" \1/\2", text).strip()
    if lang == ENGLISH:
        first, space, rest = text.partition(" ")
        if rest == rest.lower():  # "Two years", but not a name such as "Two Towers"
            text = _NUMBER_WORDS.get(first.lower(), first) + space + rest
    match = _QUANTITY.fullmatch(text)
    value = _value(match, lang) if match else None
    if match is None or value is None:
        return None
    unit = match["unit"]
    scale, _, rest = unit.partition(" ")
    if lang == ENGLISH and scale.lower() in _SCALES:
        value, unit = value * _SCALES[scale.lower()], rest
    return Quantity(-value if match["sign"] == "-" else value, match["currency"] + unit)


def _value(match: re.Match[str], lang: str | None) -> Fraction | None:
    if match["over"]:
        if int(match["under"]) == 0:
            return None
        return int(match["whole"] or 0) + Fraction(int(match["over"]), int(match["under"]))
    readings = set()
    if lang not in _COMMA_LANGUAGES:
        readings.add(_decimal(match["digits"], point=".", grouping=","))
    if lang not in _POINT_LANGUAGES:
        readings.add(_decimal(match["digits"], point=",", grouping="."))
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def _decimal(digits: str, point: str, grouping: str) -> Fraction | None:
    whole, _, decimals = digits.partition(point)
    # A leading zero marks a code, such as 007 or the bits 0101.
    if not re.fullmatch(rf"0?|[1-9]\d*|[1-9]\d{{0,2}}(?:[ {grouping}]\d{{3}})+", whole):
        return None
    if decimals and not decimals.isdecimal():
        return None
    return Fraction(int(re.sub(r"\D", "", whole) + decimals), 10 ** len(decimals))


# Words before the number, as in "about 5" and "Rs.200".
_BEFORE_NUMBER = re.compile(r"[^\d$€£¥]*(?:[\s~≈=₹]|(?<=[A-Za-z]{2})\.)(?=[-−$€£¥]?\d)")
_LEAD_WORD = re.compile(r"[^\s.]+")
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
_CITES_A_PLACE = re.compile(
    r"(?i:\b(?:option|choice|answer|antwort|réponse|respuesta)s?(?: is| ist| est| es)? ?:? )[A-J]\b"
    r"|\b[A-J](?:\)| is (?:the )?(?:correct|right|wrong|incorrect|answer))|^[A-J][.:] "
    r"|(?i:\b(?:option|choice) \d\b|\b(?:first|second|third|fourth|last) (?:option|choice|answer))",
    re.MULTILINE,
)
_ASKS_FOR_AN_END = re.compile(
    r"\bwhich (?:of (?:these|the following) |one )?(?:(?:number|fraction|decimal|value)s? )?"
    r"(?:is|has) (?:the )?(?:largest|biggest|greatest|highest|smallest|least|lowest)\b",
    re.IGNORECASE,
)


def unordered_numbers(question: Question) -> str | None:
    for series in _series(question):
        values = list(series.values())
        if sorted(values) not in (values, values[::-1]):
            return "; ".join(question.choices)
    return None


def with_sorted_numbers(question: Question) -> Question:
    """The question with its numeric choices rising. The key and explanations follow their choice.

    Other choices, such as "None of these", keep their places. A question comes back as it is if
    it names a choice by letter or place, or if the order would give its key away.
    """
    is_cited = _CITES_A_PLACE.search(f"{question.stem}\n{question.explanation or ''}")
    if is_cited or names_places(question) or _ASKS_FOR_AN_END.search(question.stem):
        return question
    order = list(range(len(question.choices)))
    for series in _series(question):
        for place, taken_from in zip(series, sorted(series, key=series.__getitem__), strict=True):
            order[place] = taken_from
    context = question.context
    if context and context.choice_explanations:
        texts = dict(enumerate(context.choice_explanations))
        context = replace(context, choice_explanations=tuple(map(texts.get, order)))
    key = None if question.correct_idx is None else order.index(question.correct_idx)
    choices = tuple(question.choices[place] for place in order)
    return replace(question, choices=choices, correct_idx=key, context=context)


def _series(question: Question) -> list[dict[int, Fraction]]:
    """The values by place, for each group of choices that differ only in their number."""
    if not may_have_numbers(question):
        return []
    lang = language_of(question.lang)
    groups: dict[tuple[str, str], dict[int, Fraction]] = defaultdict(dict)
    for place, choice in enumerate(question.choices):
        frame = _BEFORE_NUMBER.match(choice)
        lead = frame[0] if frame else ""
        number = quantity(_RANGE_END.sub("", choice.removeprefix(lead)), lang)
        if number is not None:
            wording = " ".join(_LEAD_WORD.findall(lead.lower()))
            groups[wording, _plain_unit(number.unit)][place] = number.value
    return list(groups.values())


def _plain_unit(unit: str) -> str:
    """One spelling for "hour" and "hours", and for "st", "nd" and "rd"."""
    words = map(fold, _ORDINAL.sub("th", unit).replace(".", "").split())
    return " ".join(_SINGULARS.get(word, word).removesuffix("s") for word in words)


def equivalent_choices(question: Question) -> str | None:
    lang, has_numbers = language_of(question.lang), may_have_numbers(question)
    seen: dict[Quantity | str, str] = {}
    for choice in question.choices:
        # Case stays: Aa and AA are two genotypes.
        text = " ".join(choice.split())
        value = (has_numbers and _value_of(text, lang)) or text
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
