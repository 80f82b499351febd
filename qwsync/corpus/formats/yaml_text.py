"""Write YAML that people edit and git merges: a line for each value, and their comments kept.

A library's emitter folds lines, escapes emoji and takes a millisecond for each question.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_UNPRINTABLE = "\0-\t\v-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_NEEDS_QUOTES = re.compile(rf"""^[-?:,\[\]{{}}#&*!|>'"%@` ]|[: ]$|: | #|[\n{_UNPRINTABLE}]""")
# qwsync reads these as text, but other programs would not.
_LOOKS_TYPED = re.compile(
    r"|y|n|yes|no|on|off|true|false|null|~|=|<<|\+?\.(inf|nan)|[0-9]{4}-[0-9].*"
    r"|\+?([.0-9][0-9_.:]*(e[-+]?[0-9]+)?|0[box][0-9a-f_]+)",
    re.IGNORECASE,
)
_SPECIAL_IN_BRACKETS = re.compile(r"[,\[\]{}?:]")
_SPOILS_A_BLOCK = re.compile(rf"^\s|\s$| \n|[{_UNPRINTABLE}]")
_ESCAPED = re.compile(rf'["\\\n{_UNPRINTABLE}]')
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_COMMENT_OR_BREAK = re.compile(r"#[^\r\n]*|\r\n?|\n")


class YamlLine(NamedTuple):
    text: str  # a block of text adds its own lines
    values: tuple[str, ...]  # the key and the values in it, by which a comment finds it again


def entry(indent: str, key: str, value: str | None = None) -> YamlLine:
    """`indent` may end with a list's dash. Without a value, the lines that follow hold it."""
    if value is None:
        return YamlLine(f"{indent}{key}:", (key,))
    return YamlLine(f"{indent}{key}: {_scalar(value, len(indent) + 2)}", (key, value))


def item(indent: str, value: str) -> YamlLine:
    return YamlLine(f"{indent}- {_scalar(value, len(indent) + 2)}", (value,))


def short_list(key: str, values: Sequence[str]) -> YamlLine:
    shown = (_quoted(one) if _SPECIAL_IN_BRACKETS.search(one) else _inline(one) for one in values)
    return YamlLine(f"{key}: [{', '.join(shown)}]", (key, *values))


def _scalar(text: str, depth: int) -> str:
    if "\n" in text and not _SPOILS_A_BLOCK.search(text):
        return "\n".join(["|-", *(line and " " * depth + line for line in text.split("\n"))])
    return _inline(text)


def _inline(text: str) -> str:
    return _quoted(text) if _NEEDS_QUOTES.search(text) or _LOOKS_TYPED.fullmatch(text) else text


def _quoted(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return _SHORT_ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"

    return f'"{_ESCAPED.sub(escape, text)}"'


def yaml_text(lines: Sequence[YamlLine], earlier: str = "") -> str:
    """The lines as a file, with the comments and line ends of the valid YAML that it replaces."""
    texts = _with_comments(lines, earlier) if "#" in earlier else (line.text for line in lines)
    text = "".join(f"{one}\n" for one in texts)
    return text.replace("\n", "\r\n") if "\r\n" in earlier else text


@dataclass
class _Commented:
    values: list[str] = field(default_factory=list)
    above: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)


def _with_comments(lines: Sequence[YamlLine], earlier: str) -> Iterator[str]:
    *old, end = _commented_lines(earlier)
    comments: dict[int, _Commented] = defaultdict(_Commented)
    for line, at in zip(old, _new_places(old, lines), strict=True):
        comments[at].above += line.above
        comments[at].beside += line.beside
    for at, new in enumerate(lines):
        first, newline, rest = new.text.partition("\n")
        indent = " " * (len(first) - len(first.lstrip(" ")))
        yield from (indent + comment for comment in comments[at].above)
        yield "  ".join([first, *comments[at].beside]) + newline + rest
    yield from (*comments[len(lines)].above, *comments[len(lines)].beside, *end.above)


def _new_places(old: Iterable[_Commented], lines: Sequence[YamlLine]) -> Iterator[int]:
    """The line with the same values, else the only one with the same key, else the next one."""
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        for values in {line.values, line.values[:1]}:
            places[values].append(at)
    at = -1
    for values in (tuple(line.values) for line in old):
        found = [one for one in (places[values], places[values[:1]]) if len(one) == 1]
        at = found[0][0] if found else min(at + 1, len(lines))
        yield at


def _commented_lines(text: str) -> list[_Commented]:
    """The lines that hold values, and last an empty one. A comment is a # outside any value."""
    import yaml

    lines, position = [_Commented()], 0

    def take_comments(end: int) -> None:
        for found in _COMMENT_OR_BREAK.findall(text, position, end):
            line = lines[-1]
            if found.startswith("#"):
                (line.beside if line.values else line.above).append(found.rstrip())
            elif line.values:
                lines.append(_Commented())

    for token in yaml.scan(text, yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken):
            take_comments(token.start_mark.index)
            lines[-1].values.append(token.value)
            if token.style in ("|", ">"):  # its first line can hold a comment
                position = token.start_mark.index
                take_comments(text.find("\n", position) + 1)
            position = token.end_mark.index
    take_comments(len(text))
    return [*lines, _Commented()] if lines[-1].values else lines
