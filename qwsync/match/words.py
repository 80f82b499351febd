"""Cut a text into the terms and symbols that the matcher compares."""

import re
import sys
import unicodedata
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from qwsync.match.keys import readable
from qwsync.match.notation import NUMBERS, in_one_notation


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Word frequencies would find these in a large bank, but not in a file of twenty questions.
FILLERS = _words(
    """
    a about according also am an and approximately are as at be became become been being belong by
    called can commonly considered could did do does during famous following for from had has have
    he her here him his how i if in into is it its known listed many me much my name named of often
    on ones or our popular refer referred s she so sometimes such term than that the their them
    then there these they this those title titled to used was we well were what whats when where
    which while who whom whose will with word would you your
    als das dem den der des ein eine einem einen einer eines folgenden fur heisst im ist lautet
    mit sind und vom von wann welche welchem welchen welcher welches wer wie wird wo wurde zu zum
    au ce dans de du en est et l la le les qu que quel quelle quelles quels qui sont un une
    cual cuales del el es las los por quien una
    और का कि किस की के को कौन क्या था थी थे ने पर में सा सी से है हैं
    的 是 了 吗 呢
    """
)
NEGATIONS = _words(
    """
    not no never except neither nor cannot cant isnt arent wasnt werent dont doesnt didnt hasnt
    havent hadnt wont wouldnt couldnt shouldnt false incorrect untrue without non
    nicht nie niemals kein keine keinem keinen keiner keines ausser ohne falsch
    pas jamais aucun aucune sauf nunca ningun ninguna ninguno excepto
    nao niet geen ikke inte degil δεν لا ليس ليست לא
    не नहीं न 不 没 沒 非 无 無 未
    """
)
SUPERLATIVES = _words(
    """
    largest smallest highest lowest longest shortest deepest widest oldest youngest heaviest
    lightest hottest coldest fastest slowest closest farthest brightest richest
    """
)
# Each word stands for the first of its run.
_SYNONYMS = """
    0 none, film movie movies flick, tv television, show series sitcom, country nation nations,
    us usa, largest biggest, highest tallest, closest nearest, fastest quickest, large big huge,
    color colour colours, center centre, gray grey, dr doctor, mount mt, st saint, jr junior,
    vs versus, bc bce, km kilometer kilometers kilometre kilometres, meter metre metres,
    cm centimeter centimeters centimetre centimetres, kg kilogram kilograms, lb lbs pound pounds,
    ft foot feet, liter litre litres, woman women female, man men male, child children kid kids,
    write wrote written author authored, sing sang sung, win won winner, make made, band group,
    play portray portrays portrayed, start begin begins began, say said, locate situated,
    build built constructed, die died dies, buy bought purchased, speak spoke spoken, mean meaning,
    car cars automobile automobiles, song track, actor actress, novel book books, main primary
"""
SYNONYMS = {word: run.split()[0] for run in _SYNONYMS.split(",") for word in run.split()[1:]}
SYNONYMS |= NUMBERS


_OPERAND = r"(?:\b\d+(?:\.\d+)?[a-z]?\b|\b[a-z]\b)"
_HAS_SYMBOL = re.compile(r"[-+*/=<>^×÷·√≤≥≠±|&%!#♯♭\\~∪∩]")
_FORMULA = re.compile(
    rf"""</?\w+>                                                  # <b>
      | \b\w+(?:\+\+|[\#♯♭]|\+(?!\s*[\w(]))                       # C++, F♯, AB+
      | \b\w{{1,2}}-(?![\w\s]) | \b\w{{1,2}}-$                    # AB-
      | \b\d+!(?=.)                                               # 5!
      | (?:(?<![\w)])[-√])? \({{0,9}} {_OPERAND}
        (?: \)* \s? (?:[-+*/=<>^×÷·≤≥≠±|&%∪∩]|!=){{1,3}} \s? [-(√]* {_OPERAND} )+ \)*
      | (?<![\w)])[-√]\w+                                         # -5
      | [+*=<>^×÷≤≥≠±|~∪∩]+ | &&+ | \\[a-z]+                      # any other operator, \times
    """,
    re.VERBOSE,
)
_SPAN_OF_YEARS = re.compile(r"\(?\d{4}[-/]\d{2,4}\)?|-[a-z]{4,}")


def formulas(text: str) -> set[str]:
    """Each run of operands and operators, without its spaces."""
    if text.isascii() and not _HAS_SYMBOL.search(text):
        return set()
    text = readable(text)
    if not _HAS_SYMBOL.search(text):
        return set()
    found = {formula.replace(" ", "") for formula in _FORMULA.findall(text.casefold())}
    return {formula for formula in found if not _SPAN_OF_YEARS.fullmatch(formula)}


NEGATION = "¬"

# Scripts without spaces: Thai, kana and Chinese characters.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# \w lacks the vowel signs of Arabic, Hebrew and the Indic scripts.
_WORD = r"\w\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|[{_WORD}]+")
_DECIMAL_MARK = re.compile(r"[.,]\d")
_ASCII_WORDS = bytes(code if _TOKEN.match(chr(code)) else ord(" ") for code in range(256))
_CHARACTER = re.compile(f"[{_UNSPACED}]")
# With the vowel signs of Hebrew and Arabic, which writers may leave out.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_THOUSANDS = re.compile(r",(?=\d{3}\b)")
_PLURAL = re.compile(r"(?<=..[^s])s$")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|er|or|e|y|ie|ied)$")
_LETTERS_THAT_NAME = ("A", "I", "L", "S")  # vitamin A, Elizabeth I
_TRUE_OR_FALSE = re.compile(r"true (?:or|/) ?false|true/false|yes or no\b", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """Words and numbers in their order and case. Where there are no spaces, each character."""
    text = in_one_notation(readable(text).replace("'", ""))
    text = text.removeprefix("A ")
    if "alse" in text or "ALSE" in text or "or no" in text:
        text = _TRUE_OR_FALSE.sub("", text)
    if text.isascii():
        if _DECIMAL_MARK.search(text):
            return _TOKEN.findall(text)
        return text.encode().translate(_ASCII_WORDS).decode().split()  # the same, and quicker
    if not _CHARACTER.search(text):
        return _TOKEN.findall(text)
    parts = _CHARACTER.sub(r" \g<0> ", text).split()
    return [
        token
        for part in parts
        for token in ([part] if _CHARACTER.match(part) else _TOKEN.findall(part))
    ]


class Terms(dict[str, str]):
    """The term of each token, filled on demand: empty for a filler, NEGATION for a negation."""

    def __missing__(self, token: str) -> str:
        # One string for all the spellings of a term keeps a large bank small.
        term = self[token] = sys.intern(_term(token))
        return term

    def of(self, words: Iterable[str]) -> set[str]:
        found = set(map(self.__getitem__, words))
        found.discard("")
        return found


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))


def _term(token: str) -> str:
    word = without_accents(token.casefold().strip("_"))
    if word in NEGATIONS:
        return NEGATION
    if not word or (word in FILLERS and token not in _LETTERS_THAT_NAME):
        return ""
    word = SYNONYMS.get(word, word)
    if word[0].isdigit():
        return _THOUSANDS.sub("", word)
    return _ENDING.sub("", _PLURAL.sub("", word)) or word


def spelled_alike(a: str, b: str) -> bool:
    """A slip of one letter, or two in a long word. `Zambia` is no slip for `Gambia`."""
    if a[:1] != b[:1] or (length := min(len(a), len(b))) < 5 or not (a + b).isalpha():
        return False
    slips = 2 if length >= 10 else 1
    return OSA.distance(a, b, score_cutoff=slips) <= slips


def abbreviated(words: list[str], others: list[str]) -> set[str]:
    """Each abbreviation among `words` that `others` spell out, and what it stands for."""
    found: set[str] = set()
    if short_forms := [w for w in filter(str.isupper, words) if 1 < len(w) < 7 and w not in others]:
        # `FBI` leaves out the `of`, and `DOS` may keep it.
        for kept in (others, [word for word in others if word not in FILLERS]):
            initials = "".join(word[0].upper()[0] for word in kept)
            for form in short_forms:
                if (at := initials.find(form)) >= 0:
                    found.update((form, *kept[at : at + len(form)]))
    return found


def same_root(a: str, b: str) -> bool:
    """`Japan` and `Japanese`, or two spellings of a word."""
    shorter, longer = (a, b) if len(a) < len(b) else (b, a)
    grows = len(shorter) >= 4 and longer.startswith(shorter) and longer.isalpha()
    return (grows and longer not in SUPERLATIVES) or spelled_alike(a, b)
