"""LaTeX with single backslashes in the strings of JSON, JavaScript and YAML.

JSON forbids `\\lim`, and reads `\\frac` and `\\times` as a form feed and a tab before some letters.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import starmap

from qwsync.core.rules.reading import BACKSLASH_REPAIRED, BACKSLASH_SUSPECT
from qwsync.corpus.records import UNCLEAR_ESCAPE, Note

# The closing quote is optional so that an unclosed string is passed once, not once per quote.
_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
# What follows the control character in these is no word.
_SURE = (
    r"[bf][a-z]|t(?:ext[a-z]{0,4}|ilde|t)\{|rm\{"
    r"|(?:t(?:imes|heta|herefore|anh|frac|riangle[a-z]*+)|r(?:ho|ight[a-z]*+|angle|floor|ceil|vert)"
    r"|n(?:eq|abla|otin|leq|geq|gtr|ewline|exists|subseteq|[el]arrow))(?![a-zA-Z])"
)
# These can also be a new line or a tab before a short word or a variable.
_DOUBTFUL = r"(?:n(?:e|u|i|eg|ot|less|mid)|t(?:o|an|au|op|ext)|rm)(?![^\W\d_])"
_ESCAPE = re.compile(
    rf"\\(?:(?P<sure>(?={_SURE}))|(?P<doubtful>(?={_DOUBTFUL}))"
    r'|u[0-9a-fA-F]{4}|["\\/bfnrt]|(?P<forbidden>))'
)
_IN_STRING = re.compile(rf"(?P<math>\$\$?|\\\\[()\[\]])|{_ESCAPE.pattern}")
_ENDS_A_LINE = re.compile(r"(?:[.:;?!,]|\\[nrt]) ?\Z")
# As in "e) fifth", "i.e.", "e-mail" and "i get".
_OPENS_A_LINE = re.compile(r"\\n(?:[eiu](?:[).:'’-]\s|[.'’-][a-z])|(?:i|less|mid)[ -][a-z]{2})")
_CONTROL = re.compile("[\a-\r\x1b]")
_YAML_ESCAPE = re.compile(r"\\\\|\\u00(07|0b|1b)(?=[a-z])")
_YAML_LETTERS = {"07": r"\a", "0b": r"\v", "1b": r"\e"}  # as in \alpha, \vec and \eta
_UNCLEAR = json.dumps(UNCLEAR_ESCAPE)[1:-1]


@dataclass
class Backslashes:
    """Mends strings, and remembers their lines."""

    forbidden: list[int] = field(default_factory=list)
    valid: list[int] = field(default_factory=list)

    def in_text(self, text: str) -> str:
        if "\\" not in text or not _kinds(text):
            return text
        return "\n".join(starmap(self._in_line, enumerate(text.split("\n"), 1)))

    def _in_line(self, number: int, line: str) -> str:
        if "\\" not in line:
            return line
        return _STRING.sub(lambda string: self.in_string(string[0], number), line)

    def in_string(self, string: str, line: int) -> str:
        """`string` is as JSON has it, with its quotes."""
        kinds = _kinds(string)
        if not kinds:
            return string
        mended = _mended(string, is_latex=kinds != {"doubtful"})
        lines = self.forbidden if "forbidden" in kinds else self.valid
        if mended != string and _UNCLEAR not in mended and lines[-1:] != [line]:
            lines.append(line)
        return mended

    def in_value(self, value: str, line: int) -> str:
        """`value` was in double quotes in YAML, which has still more escapes than JSON."""
        if not _CONTROL.search(value):
            return value
        quoted = json.dumps(value, ensure_ascii=False)
        string = _YAML_ESCAPE.sub(lambda found: _YAML_LETTERS.get(found[1], found[0]), quoted)
        return str(json.loads(self.in_string(string, line)))

    @property
    def notes(self) -> list[Note]:
        forbidden = "a backslash that JSON forbids was read as typed"
        valid = "LaTeX with single backslashes was read as typed, not as control characters"
        notes = (
            Note(BACKSLASH_REPAIRED, forbidden, tuple(self.forbidden)),
            Note(BACKSLASH_SUSPECT, valid, tuple(self.valid)),
        )
        return [note for note in notes if note.lines]


def without_lookalikes(line: str) -> str:
    """JSON in which no real line break or tab can be taken for the start of a LaTeX command."""

    def spelled_out(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        character = json.loads(f'"{found[0]}"')
        return f"\\u{ord(character):04x}"

    return re.sub(rf"\\\\|\\(?={_SURE}|{_DOUBTFUL})(.)", spelled_out, line)


def _kinds(text: str) -> set[str]:
    return {found.lastgroup for found in _ESCAPE.finditer(text) if found.lastgroup}


def _mended(string: str, is_latex: bool) -> str:
    is_escaped_well = "\\\\" in string  # its writer doubles the backslashes that are meant
    in_math = False
    last_dollar = string.rfind("$")

    def mend(found: re.Match[str]) -> str:
        nonlocal in_math
        if found.lastgroup == "math":
            in_math = not in_math and (found[0][0] != "$" or found.end() <= last_dollar)
        if found.lastgroup in ("sure", "forbidden"):
            return "\\\\"
        if found.lastgroup != "doubtful":
            return found[0]
        at = found.start()
        if _OPENS_A_LINE.match(string, at) or (is_escaped_well and not is_latex and not in_math):
            return found[0]
        if in_math:
            return "\\\\"
        if _ENDS_A_LINE.search(string[max(0, at - 3) : at]) and string[at - 1] != " ":
            return found[0]
        return "\\\\" if is_latex or string[at - 1] in ' "=(+-*/^_{' else _UNCLEAR

    return _IN_STRING.sub(mend, string)
