"""Symbols that change what is asked: `2+2` and `2-2`, `C++` and `C#`."""

import re

from qwsync.match.keys import readable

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
    text = readable(text)
    if not _HAS_SYMBOL.search(text):
        return set()
    found = {formula.replace(" ", "") for formula in _FORMULA.findall(text.casefold())}
    return {formula for formula in found if not _SPAN_OF_YEARS.fullmatch(formula)}
