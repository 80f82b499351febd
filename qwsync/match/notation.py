"""One way of writing for what has several: `thirty-two` and `32`, `U. S.` and `United States`."""

import re

_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty
""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_PLACES = """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
""".split()  # noqa: SIM905
# I, V and X alone are more often a word or a letter.
_ROMAN = "- - ii iii iv - vi vii viii ix - xi xii xiii xiv xv xvi xvii xviii xix xx".split()  # noqa: SIM905
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_VALUES = {word: value for value, word in enumerate(_SMALL)}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS, start=2)}
_PLACE_VALUES = {word: value for value, word in enumerate(_PLACES, start=1)}


def _as_place(value: int) -> str:
    ending = "th" if 10 < value % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{ending}"


# The numbers that are one word, in digits.
NUMBERS = {word: str(value) for word, value in (_VALUES | _SCALES).items()}
NUMBERS |= {word: _as_place(value) for word, value in _PLACE_VALUES.items()}
NUMBERS |= {word: str(value) for value, word in enumerate(_ROMAN) if word != "-"}

_UNIT = "|".join(_SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_UNIT}))?|{'|'.join(_SMALL)})\b"
# In `one hundred and two hundred`, the `two` starts another number.
_BELOW_1000 = (
    rf"(?:(?:{_BELOW_100}[- ])?hundred(?:[- ](?:and )?{_BELOW_100}(?! hundred))?|{_BELOW_100})"
)
_LARGE = r"[- ](?:thousand|million|billion)\b"
_SEVERAL_WORDS = re.compile(
    rf"\b(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_PLACES[:9])})\b"
    rf"|\b(?<![.,])\d{{1,3}}(?:\.\d{{1,3}})?{_LARGE}"
    rf"|\b{_BELOW_1000}(?:{_LARGE}(?: (?:and )?{_BELOW_1000})?){{0,3}}\b",
    re.IGNORECASE,
)


def _in_digits(number: re.Match[str]) -> str:
    done, part = 0.0, 0.0
    for word in re.split("[- ]", number[0].lower()):
        if word in _PLACE_VALUES:
            return _as_place(round(part) + _PLACE_VALUES[word])
        if word == "hundred":
            part = (part or 1) * 100
        elif word in _SCALES:
            done, part = done + (part or 1) * _SCALES[word], 0
        else:
            part += float(word) if word[0].isdigit() else _VALUES.get(word, 0)
    return str(round(done + part))


def _world_war(name: re.Match[str]) -> str:
    return f"World War {2 if re.search('II|2|Second|Two', name[0]) else 1}"


_INITIALS = re.compile(r"\.(?<=\b[A-Z]\.)(?:(?=[A-Z]\b)| (?=[A-Z]\.))")
_UNITED = re.compile("United (?:(S)tates(?: of America)?|(K)ingdom)")
_WORLD_WAR = re.compile(
    r"\b(?:(?:WW ?|World War )(?:II?|[12]|One|Two)\b|(?:First|Second) World War)"
)


def in_one_notation(text: str) -> str:
    """Each pattern waits for a piece of its text, which is far quicker to look for."""
    text = _INITIALS.sub("", text)
    if "United " in text:
        text = _UNITED.sub(r"U\1\2", text)
    if "WW" in text or "World War" in text:
        text = _WORLD_WAR.sub(_world_war, text)
    if "%" in text or "per cent" in text:
        text = re.sub(r"(?<=\d) ?%(?! ?\d)|\bper cent\b", " percent", text)
    if "ty-" in text or "illion" in text or "undred" in text or "ousand" in text:
        text = _SEVERAL_WORDS.sub(_in_digits, text)
    return text
