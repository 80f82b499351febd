"""LaTeX typed into JSON with single backslashes."""

import re

# The closing quote is optional so that an unclosed string is passed once, not once per quote.
_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]|(.|\n))')
_LATEX_N = r"n(?:eq?|u|abla|ot|otin|eg|leq|geq|mid|ewline)(?![a-zA-Z])"
_AS_TYPED = re.compile(rf'(\\(?=[bfrt][a-z]|{_LATEX_N}))|\\(?:u[0-9a-fA-F]{{4}}|["\\/bfnrt])|(\\)')
_SUSPECT = re.compile(
    r"\\(?:\\|((?:[bf][a-z]|(?:t(?:imes|heta|ext[a-z]*|anh?|au|o|ilde|riangle|frac)"
    r"|r(?:ho|ight[a-z]*|angle)|n(?:eq|abla|otin))(?![a-zA-Z]))))"
)


def repair(text: str) -> tuple[str, list[int], list[int]]:
    """The text as valid JSON needs it, the lines repaired, and those that are valid but suspect."""
    if not _is_illegal(text) and not any(_SUSPECT.findall(text)):
        return text, [], []
    lines = text.split("\n")
    repaired, suspect = [], []
    for at, line in enumerate(lines):
        if "\\" not in line:
            continue
        if _is_illegal(line):
            lines[at] = _STRING.sub(_repair_string, line)
        if lines[at] != line:
            repaired.append(at + 1)
        if any(_SUSPECT.findall(lines[at])):
            suspect.append(at + 1)
    return "\n".join(lines), repaired, suspect


def _is_illegal(text: str) -> bool:
    return any(_ESCAPE.findall(text))


def _repair_string(string: re.Match[str]) -> str:
    if not _is_illegal(string[0]):
        return string[0]
    return _AS_TYPED.sub(lambda found: "\\\\" if found.lastindex else found[0], string[0])
