"""YAML, read like JSON. Every scalar is text, so `No`, `007` and `1:30` stay as typed."""

import re
from dataclasses import dataclass, field
from typing import Any

from qwsync.corpus.formats import NO_RECORD
from qwsync.corpus.formats.backslashes import Backslashes
from qwsync.corpus.formats.nested import part_of
from qwsync.corpus.records import (
    HEAD_CHARACTERS,
    MAX_NESTING,
    MAX_YAML_GROWTH,
    MEGABYTE,
    TOO_DEEP,
    BadCell,
    BadFileError,
    NoCorpusError,
    Part,
    RecordError,
    Source,
    refusal,
    unique_names,
)

_SIGN = re.compile(r"^[ -]*+(?:options|choices|answers|questions):(?: *+\r?$| \[)|^- \w+: ", re.M)
_NAMES_A_STEM = re.compile(r"^[ -]*+(?:question|stem|q|prompt|frage|pregunta)s?:", re.M | re.I)
_BLOCKS = ("|", ">")
_FENCED = re.compile(r"\A```\w*+(.*)```\s*+\Z", re.S)  # as copied from a chat
_TAGGED = BadCell("a value starts with !, which is a tag in YAML; put it in quotes")


def read_yaml(source: Source) -> list[Part] | None:
    is_named = source.ending in (".yaml", ".yml")
    if not is_named and (
        source.ending == ".md" or not _SIGN.search(source.text, 0, HEAD_CHARACTERS)
    ):
        return None
    backslashes = Backslashes()
    try:
        documents = yaml_documents(_FENCED.sub(r"\1", source.text), backslashes)
    except BadFileError as error:
        if is_named and _NAMES_A_STEM.search(source.text):
            raise BadFileError(refusal("YAML", str(error))) from None
        if is_named:
            source.near_miss = NoCorpusError(refusal("YAML", str(error)))
        return None
    document = documents[0] if len(documents) == 1 else documents
    if part := part_of(document, source.pinned):
        part.node = part.node if part.node.endswith("[]") else "yaml"
        source.notes += backslashes.notes
        return [part]
    if is_named and any(isinstance(one, list | dict) for one in documents):
        raise NoCorpusError(refusal("YAML", NO_RECORD))
    return None


@dataclass
class _Open:
    """A list or mapping whose end has not come yet."""

    event: Any
    size_before: int
    items: list[object] = field(default_factory=list)


def yaml_documents(text: str, backslashes: Backslashes | None = None) -> list[object]:
    """Built from the parser's events, so that no tag is obeyed and aliases can be counted."""
    import yaml

    stack = [_Open(None, 0)]
    anchors: dict[str, tuple[object, int, int]] = {}  # the value, its size and its depth
    size, most = 0, max(MEGABYTE, MAX_YAML_GROWTH * len(text))
    depths = [0]
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            before, depth = size, 0
            value: object
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(_Open(event, size))
                depths.append(0)
                _require(len(stack) - 1 <= MAX_NESTING, TOO_DEEP)
                size += 1
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                done, depth = stack.pop(), depths.pop() + 1
                is_list = isinstance(event, yaml.SequenceEndEvent)
                value = done.items if is_list else _mapping(done.items)
                event, before = done.event, done.size_before
            elif isinstance(event, yaml.ScalarEvent):
                # The line break that ends a block of text is no part of what people mean by it.
                value = event.value.removesuffix("\n") if event.style in _BLOCKS else event.value
                size += 1 + len(event.value)
                if backslashes and event.style == '"' and event.start_mark:
                    value = backslashes.in_value(event.value, event.start_mark.line + 1)
            elif isinstance(event, yaml.AliasEvent):
                _require(event.anchor in anchors, f"*{event.anchor} is no anchor; put it in quotes")
                value, grown, depth = anchors[event.anchor or ""]
                size += grown
                limit = f"its aliases make it over the limit of {MAX_YAML_GROWTH} times its size"
                _require(size <= most, limit)
                _require(len(stack) - 1 + depth <= MAX_NESTING, TOO_DEEP)
            else:
                continue
            if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
                value = _TAGGED
            if event.anchor:
                anchors[event.anchor] = (value, size - before, depth)
            stack[-1].items.append(value)
            depths[-1] = max(depths[-1], depth)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "a control character"
        fix = "mend it there, and put text with a colon in quotes"
        raise BadFileError(f"it is not valid{place} ({cause}); {fix}") from None
    return [document for document in stack[0].items if document != ""]


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise BadFileError(fault)


def _mapping(items: list[object]) -> dict[str, object]:
    names = [name if isinstance(name, str) else "?" for name in items[::2]]
    try:
        values = unique_names(list(zip(names, items[1::2], strict=True)))
    except RecordError as error:
        raise BadFileError(f"{error.reason}; rename or remove one") from None
    merged = values.pop("<<", [])
    for defaults in merged if isinstance(merged, list) else [merged]:
        if isinstance(defaults, dict):
            values = defaults | values
    return values
