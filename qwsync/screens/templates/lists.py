"""Where templates come from (a built-in list, the operator's, and mining), and stored files."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from qwsync.config import Pinned, describe_problems
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Value
from qwsync.core.versions import require_known_version
from qwsync.core.words import excerpt
from qwsync.corpus.files import open_source
from qwsync.corpus.records import MAX_FILE_BYTES, MEGABYTE, lines_of
from qwsync.files import is_vacant, write_text
from qwsync.screens.templates.texts import (
    STEM,
    SubTemplate,
    Text,
    Tokens,
    cut_template,
    runs_of,
    tokens_of,
)

FORMAT_VERSION = 1


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise QwsyncError(f"{path} is not a regular file. Name a file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise QwsyncError(f"{path} is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
        return path.read_bytes()
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}.") from None


class StoredFile(Value):
    """A JSON file that names its kind, so that a forest is never taken for a history."""

    KIND: ClassVar[str]
    IF_DAMAGED: ClassVar[str]

    @classmethod
    def load(cls, path: Path) -> Self:
        content = cls._content(path)
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            problems = describe_problems(error)
            raise QwsyncError(f"{path} is damaged ({problems}). {cls.IF_DAMAGED}") from None

    @classmethod
    def require_replaceable(cls, path: Path) -> None:
        if not is_vacant(path):
            cls._content(path)

    def save(self, path: Path) -> None:
        head = {"format": self.KIND, "format_version": FORMAT_VERSION}
        write_text(path, json.dumps(head | self.model_dump(mode="json")) + "\n")

    @classmethod
    def _content(cls, path: Path) -> dict[str, object]:
        try:
            content = json.loads(read_bytes(path))
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("format") != cls.KIND:
            raise QwsyncError(
                f"{path} is not a {cls.KIND}, or is damaged, and was left as it is. "
                "Name another file."
            )
        require_known_version(content.get("format_version"), FORMAT_VERSION, str(path))
        return content


RUN = 6  # tokens
LEAST_PROMPTS = 3
MOST_PHRASES = 500  # of one kind

_MOST_CANDIDATES = 4 * MOST_PHRASES


@dataclass(frozen=True, slots=True)
class Phrase:
    tokens: Tokens
    prompts: int  # each run that it was joined from occurs under at least this many
    example: Text

    @property
    def wording(self) -> str:
        return " ".join(self.tokens)

    @property
    def piece(self) -> SubTemplate:
        return SubTemplate(self.tokens, f'mined phrase "{excerpt(self.wording, 60)}"')


def mine(texts: Sequence[Text]) -> dict[str, list[Phrase]]:
    """Each kind's phrases, the most frequent first."""
    kinds: dict[str, list[Text]] = defaultdict(list)
    for text in texts:
        if len(text.tokens) >= RUN:
            kinds[text.kind].append(text)
    return {kind: _mine_kind(members) for kind, members in kinds.items()}


def _mine_kind(texts: Sequence[Text]) -> list[Phrase]:
    phrases: dict[Tokens, Phrase] = {}
    times: Counter[Tokens] = Counter()
    for text, spread in zip(texts, _spreads(texts), strict=True):
        for phrase in _joined(text, spread):
            phrases.setdefault(phrase.tokens, phrase)
            times[phrase.tokens] += 1
    ranked = sorted(phrases.values(), key=lambda one: (-times[one.tokens], -one.prompts))
    kept = _uncontained(_with_new_runs(ranked))[:MOST_PHRASES]
    return sorted(kept, key=lambda phrase: -phrase.prompts)


def _spreads(texts: Sequence[Text]) -> list[NDArray[np.intp]]:
    """For each run of each text, the number of prompts that it occurs under."""
    hashes = [_run_hashes(text) for text in texts]
    sizes = [len(one) for one in hashes]
    numbers: dict[Tokens, int] = {}
    groups = np.repeat([numbers.setdefault(text.group, len(numbers)) for text in texts], sizes)
    distinct, runs = np.unique(np.concatenate(hashes), return_inverse=True)
    pairs = np.sort(runs * len(numbers) + groups)
    distinct_pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    spread = np.bincount(distinct_pairs // len(numbers))
    spread[distinct == 0] = 0
    return np.split(spread[runs], np.cumsum(sizes)[:-1])


def _run_hashes(text: Text) -> NDArray[np.int64]:
    """0 stands for a run that the text's own prompt holds."""
    quoted = set(runs_of(tokens_of(text.prompt), RUN))
    return np.array([0 if run in quoted else hash(run) for run in runs_of(text.tokens, RUN)])


def _joined(text: Text, spread: NDArray[np.intp]) -> Iterator[Phrase]:
    """The text's frequent runs, with those that overlap joined."""
    starts = np.flatnonzero(spread >= LEAST_PROMPTS)
    if starts.size:
        for chain in np.split(starts, np.flatnonzero(np.diff(starts) >= RUN) + 1):
            yield Phrase(text.tokens[chain[0] : chain[-1] + RUN], int(spread[chain].min()), text)


def _with_new_runs(ranked: Sequence[Phrase]) -> list[Phrase]:
    """Without this, the many fragments of one template would crowd out the rarer templates."""
    seen: set[Tokens] = set()
    kept = []
    for phrase in ranked:
        if not seen.issuperset(runs_of(phrase.tokens, RUN)):
            seen.update(runs_of(phrase.tokens, RUN))
            kept.append(phrase)
            if len(kept) == _MOST_CANDIDATES:
                break
    return kept


def _uncontained(phrases: Sequence[Phrase]) -> list[Phrase]:
    holders: dict[Tokens, list[str]] = {phrase.tokens[:RUN]: [] for phrase in phrases}
    for phrase in phrases:
        padded = f" {phrase.wording} "
        for opening in holders.keys() & runs_of(phrase.tokens, RUN):
            holders[opening].append(padded)

    def is_contained(phrase: Phrase) -> bool:
        padded = f" {phrase.wording} "
        return any(padded in other and padded != other for other in holders[phrase.tokens[:RUN]])

    return [phrase for phrase in phrases if not is_contained(phrase)]


LIST_VERSION = 1
MOST_CHARACTERS = 500_000

_VERSION_LINE = re.compile(r"\s*#\s*qwsync templates (\d{1,9})\b")
_BUILT_IN = (
    "The correct answer is {answer}. This is the correct answer because {reason}.",
    "The other options are incorrect. The other choices are not correct.",
    "None of the other options is correct. All the other answers are wrong.",
    "This question tests your knowledge of {topic}.",
    "This question tests your understanding of {topic}.",
    "It is important to note that {claim}. It is worth noting that {claim}.",
    "It is important to remember that {claim}.",
    "Understanding this concept is essential for {purpose}.",
    "This is a fundamental concept in {subject}.",
    "Refer to the course material for more information.",
    "No explanation is available for this question.",
    "As an AI language model, I {excuse}.",
    "I hope this helps! Let me know if you have any other questions.",
    "Read the question carefully and choose the best answer from the options below.",
    "There are many advantages and disadvantages to {topic}.",
    "In this essay I will discuss both sides and give my own opinion.",
)


@dataclass(frozen=True)
class TemplateList:
    pieces: list[SubTemplate]
    idle_lines: list[int]  # of the operator's file: too short to match anything


def read_list(path: Path | None) -> TemplateList:
    """The operator's templates come first, so that a finding names their line."""
    pieces, idle_lines = [], []
    name, text = (path.name, _text(path)) if path else ("", "")
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if line and not line.startswith("#"):
            found = cut_template(line, f"{name}:{number}")
            pieces += found
            if not found:
                idle_lines.append(number)
    for line in _BUILT_IN:
        pieces += cut_template(line, "built-in list")
    return TemplateList(pieces, idle_lines)


def _text(path: Path) -> str:
    source = open_source(path, Pinned())
    if source.is_zip:
        raise QwsyncError(f"{path} is not plain text. Save it as text, one template a line.")
    if stated := _VERSION_LINE.match(source.text):
        require_known_version(int(stated[1]), LIST_VERSION, str(path))
    lines = lines_of(source.text)
    if sum(len(line) for line in lines if not line.startswith("#")) > MOST_CHARACTERS:
        raise QwsyncError(
            f"{path} is over the limit of {MOST_CHARACTERS:,} characters of templates. Prune it."
        )
    return source.text if source.data else ""


def require_no_edits_lost(path: Path) -> None:
    """Suggestions replace only earlier suggestions that nobody has pruned."""
    if is_vacant(path):
        return
    text = read_bytes(path).decode(errors="replace")
    if text != _with_head(text.partition("\n\n")[2]):
        raise QwsyncError(
            f"{path} is not an unedited list of suggestions, and was left as it is. "
            "Give --suggest another file."
        )


def write_suggestions(path: Path, mined: Mapping[str, Sequence[Phrase]]) -> None:
    entries = [_entry(kind, phrase) for kind, phrases in mined.items() for phrase in phrases]
    write_text(path, _with_head("\n".join(entries) or "# No wording recurs often enough.\n"))


def _entry(kind: str, phrase: Phrase) -> str:
    count = f"{phrase.prompts:,} {'stems' if kind == STEM else 'prompts'}"
    example = f"{excerpt(phrase.example.ref, 200)}: {excerpt(phrase.example.text, 160)}"
    return f"# {excerpt(kind)}, {count}. Example, {example}\n{phrase.wording}\n"


def _with_head(body: str) -> str:
    checksum = hashlib.sha256(body.encode()).hexdigest()[:12]
    return (
        f"# qwsync templates {LIST_VERSION}\n"
        f"# Mined phrases (checksum {checksum}). Delete those that are honest wording,\n"
        f"# then pass this file to --templates.\n\n{body}"
    )
