"""A cell's value as its number format shows it, in English conventions."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_SECTIONS = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_NUMBER_TOKENS = re.compile(rf"{_LITERAL}|(?i:general)|[0#?.][0#?.,]*(?:[Ee][+-]0+)?|.", re.S)
_DATE_TOKENS = re.compile(rf"{_LITERAL}|(?i:am/pm|y+|m+|d+|h+|s+)|.", re.S)
_FRACTION = re.compile(r"([#0]+\\? +)?[?#0]+/([?#]{1,4}|[1-9][0-9]{0,3})")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)
# Excel shows this built-in format in the reader's own locale, so no order of it is the true one.
_LOCALE_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}


def displayed(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    sections = [section for section in _SECTIONS.findall(number_format[:255]) if section]
    if isinstance(value, int | float):
        return _number(value, sections or ["General"]).strip()
    if isinstance(value, date | time | timedelta) and sections:
        return _moment(value, _LOCALE_DATES.get(sections[0], sections[0])).strip()
    return str(value)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")


def _general(number: Decimal) -> str:
    return f"{number.normalize():f}" if -10 < number.adjusted() < 21 else f"{number.normalize():E}"


def _number(value: float, sections: list[str]) -> str:
    number = Decimal(f"{value:.15g}")
    if not number.is_finite():
        return str(value)
    at = 1 if number < 0 else 2 if number == 0 else 0
    section = sections[at] if at < len(sections) else sections[0]
    sign = "-" if number < 0 and len(sections) == 1 else ""
    number = abs(number)
    if fraction := _FRACTION.search(section):
        return sign + _fraction(number, bool(fraction[1]), fraction[2])
    tokens = _NUMBER_TOKENS.findall(section)
    number *= 100 ** tokens.count("%")
    masks = [token for token in tokens if token[0] in "0#?." and token != "."]
    if len(masks) > 1:
        return sign + _spread(number, tokens, masks)
    shown = []
    for token in tokens:
        if token in masks:
            shown.append(_digits(number, token))
        else:
            shown.append(_general(number) if token.lower() in ("general", "@") else _literal(token))
    return sign + "".join(shown)


def _digits(number: Decimal, mask: str) -> str:
    mask, _, exponent = mask.upper().partition("E")
    if exponent:
        power = number.adjusted() if number else 0
        return f"{_digits(number.scaleb(-power), mask)}E{power:+0{len(exponent)}d}"
    unscaled = mask.rstrip(",")
    number = number.scaleb(-3 * (len(mask) - len(unscaled)))
    whole_mask, _, decimals_mask = unscaled.partition(".")
    rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(decimals_mask)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(whole_mask.count("0"))
    if "," in whole_mask and len(whole) > 3:
        whole = f"{int(whole):,}"
    decimals = decimals.rstrip("0").ljust(decimals_mask.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole


def _spread(number: Decimal, tokens: list[str], masks: list[str]) -> str:
    """Digits dealt out from the right, as in `000-0000`."""
    digits = _digits(number, "".join(masks))
    shown = []
    remaining = len(masks)
    for token in reversed(tokens):
        if token not in masks:
            shown.append(_literal(token))
            continue
        remaining -= 1
        width = len(token) if remaining else len(digits)
        shown.append(digits[-width:])
        digits = digits[:-width]
    return "".join(reversed(shown))


def _fraction(number: Decimal, mixed: bool, denominator_mask: str) -> str:
    if denominator_mask.isdigit():
        denominator = int(denominator_mask)
        numerator = round(number * denominator)
    else:
        nearest = Fraction(number).limit_denominator(10 ** len(denominator_mask) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if mixed else (0, numerator)
    if not numerator:
        return str(whole)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _moment(value: date | time | timedelta, section: str) -> str:
    if isinstance(value, timedelta):
        moment, elapsed = datetime(1900, 1, 1) + value % timedelta(days=1), value.total_seconds()
    elif isinstance(value, time):
        moment, elapsed = datetime.combine(date(1900, 1, 1), value), 0
    else:
        moment, elapsed = datetime.fromisoformat(value.isoformat()), 0
    tokens = _DATE_TOKENS.findall(section)
    codes = [token.lower() for token in tokens]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    numbers = {"d": moment.day, "h": hour, "s": moment.second, "y": moment.year % 100}
    words = {"yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    shown = []
    for at, code in enumerate(codes):
        if code in words:
            shown.append(moment.strftime(words[code]))
        elif unit := {"[h": 3600, "[m": 60, "[s": 1}.get(code[:2] if len(code) < 5 else ""):
            shown.append(str(int(elapsed // unit)).zfill(len(code) - 2))
        elif code[0] in "dhsym":
            month_or_minute = moment.minute if _is_minutes(codes, at) else moment.month
            shown.append(str(numbers.get(code[0], month_or_minute)).zfill(min(len(code), 2)))
        else:
            shown.append(_literal(tokens[at]))
    return "".join(shown)


def _is_minutes(codes: list[str], at: int) -> bool:
    """`m` means minutes after hours or before seconds, and else the month."""
    units = [code.lstrip("[")[:1] for code in codes]
    before = [unit for unit in units[:at] if unit and unit in "dhsym"]
    after = [unit for unit in units[at + 1 :] if unit and unit in "dhsym"]
    return before[-1:] == ["h"] or after[:1] == ["s"]
