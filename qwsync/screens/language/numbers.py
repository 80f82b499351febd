"""Choices that are one number, with or without a unit."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from qwsync.screens.language.words import ENGLISH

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
