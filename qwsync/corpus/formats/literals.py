"""Questions as a JavaScript or Python literal, or as JSON inside other text such as a chat reply.

Each literal is rewritten token by token as JSON. Nothing is evaluated. A JSON5 parser would not do:
it can't find where a literal ends inside other text, and knows no template strings or `+`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from qwsync.corpus.formats import JAVASCRIPT
from qwsync.corpus.formats.backslashes import Backslashes
from qwsync.corpus.formats.json_records import NAMES_A_STEM, decoded
from qwsync.corpus.formats.nested import part_of
from qwsync.corpus.records import BadFileError, NoCorpusError, Part, Source, refusal

_OWN_ENDINGS = (*JAVASCRIPT, ".json", ".json5", ".jsonl", ".ndjson")
_ENDINGS_OF_PROSE = ("", ".txt", ".md", ".markdown", ".html", ".htm", ".py")
_LEAST_SHARE = 0.25  # of a text; a manual may quote a question, but a reply holds little else
_COMMENT = r"(?://|\#)[^\n]*+|/\*.*?(?:\*/|\Z)"
_START = re.compile(
    r"""\[(?=(?:\s|(?://|\#)[^\n]{0,200}+){0,200}+(?:[\[{]|/\*))"""
    r"""|\{(?=(?:\s|(?://|\#)[^\n]{0,200}+){0,200}+["']?[\w ]{1,40}+["']?\s?:)"""
)
_TOKEN = re.compile(
    rf"""(?:\s++|{_COMMENT})*+(?:
    (?P<string>"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\$]++|\\.|\$(?!\{{))*+`)
    |(?P<name>[\w$]++(?=\s*+:))
    |(?P<word>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?![\w.])|(?:[Tt]rue|[Ff]alse|null|None|undefined)\b)
    |(?P<mark>[\[\]{{}},:+]))""",
    re.S | re.X,
)
_WORDS = {"undefined": "null", "None": "null", "True": "true", "False": "false"}
_SPACE = re.compile(rf"(?:\s++|{_COMMENT})*+", re.S)
_IN_STRING = re.compile(r"""\\x([0-9a-fA-F]{2})|\\(['`$\n])|\\.|(["\n])""", re.S)


def read_literals(source: Source) -> list[Part] | None:
    is_own = source.ending in _OWN_ENDINGS
    if not is_own and source.ending not in _ENDINGS_OF_PROSE:
        return None
    text = source.text.replace("\r\n", "\n").replace("\r", "\n")
    scanner = _Scanner(text)
    documents, size = [], 0
    broken: list[int] = []  # where a literal with questions stops being one
    stop = None  # where the last list broke; its questions may come only after that
    for start, end, json_text in scanner.literals():
        if stop is not None and NAMES_A_STEM.search(text, stop, start):
            broken.append(stop)
        try:
            document, stop = decoded(json_text or ""), None
        except BadFileError:
            broken += [end] if NAMES_A_STEM.search(text, start, end) else []
            stop = end if text[start] == "[" else None
            continue
        if part_of(document, source.pinned):
            # An object with functions in it is no fault if its list of questions is whole.
            while broken and broken[-1] > start:
                broken.pop()
            documents.append([document] if isinstance(document, dict) else document)
            size += end - start
    if stop is not None and NAMES_A_STEM.search(text, stop):
        broken.append(stop)
    if broken and (is_own or documents):
        line = text.count("\n", 0, _past_space(text, broken[0])) + 1
        what = f"its list of questions is not plain data at line {line}; mend it there"
        error = NoCorpusError if source.ending == ".py" else BadFileError  # most are only programs
        source.near_miss = source.near_miss or error(refusal("JSON or a program's data", what))
        return None
    if not is_own and size < _LEAST_SHARE * len(text):
        return None
    part = part_of(documents, source.pinned)
    if not part:
        return None
    source.notes += scanner.backslashes.notes
    part.node = "python" if source.ending == ".py" else "javascript"
    return [part]


def document_in(source: Source) -> object:
    """For the readers of particular kinds of JSON. None if it is broken; `read_json` says how."""
    with suppress(BadFileError):
        return decoded(Backslashes().in_text(source.text))
    texts = [json_text for _, _, json_text in _Scanner(source.text).literals()]
    with suppress(BadFileError):
        return decoded(texts[0]) if len(texts) == 1 and texts[0] else None
    return None


def _past_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.backslashes = Backslashes()
        self._counted, self._line = 0, 1

    def literals(self) -> Iterator[tuple[int, int, str | None]]:
        """Where each literal starts and ends, and its JSON; None if it is broken at that end."""
        at = broken_until = 0
        while start := _START.search(self.text, at):
            if start[0] == "{" and start.start() < broken_until:
                at = start.end()
                continue
            end, json_text = self._literal(start.start())
            yield start.start(), end, json_text
            at = _past_space(self.text, end)
            if json_text is None and start[0] == "{":  # lists inside it may still be whole
                at, broken_until = start.end(), at

    def _literal(self, at: int) -> tuple[int, str | None]:
        tokens: list[str] = []
        depth = 0
        while found := _TOKEN.match(self.text, at):
            kind = found.lastgroup or ""
            token, last = found[kind], tokens[-1] if tokens else ""
            if kind == "string":
                token = self._string(token, found.start(kind))
                if last == "+" and tokens[-2].endswith('"'):
                    tokens[-2:], token = [tokens[-2][:-1]], token[1:]
            elif kind == "name":
                token = f'"{token}"'
            if kind != "mark" or token in "[{":
                if last not in ("", "[", "{", ",", ":", "+"):
                    break  # a comma is missing
            elif token in "]}" and last == ",":
                tokens.pop()
            tokens.append(_WORDS.get(token, token))
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            at = found.end()
            if not depth:
                return at, "".join(tokens)
        return at, None

    def _string(self, token: str, at: int) -> str:
        string = f'"{_IN_STRING.sub(_as_json, token[1:-1])}"'
        if "\\" not in string:
            return string
        if at > self._counted:
            self._line += self.text.count("\n", self._counted, at)
            self._counted = at
        return self.backslashes.in_string(string, self._line)


def _as_json(found: re.Match[str]) -> str:
    if found[1]:
        return f"\\u00{found[1]}"
    if found[2]:
        return found[2].strip("\n")
    return {'"': '\\"', "\n": "\\u000a"}.get(found[0], found[0])
