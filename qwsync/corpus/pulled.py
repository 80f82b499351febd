"""The question files of a folder that `pull` made. Each holds one question, exactly."""

import codecs
import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qwsync.core.fields import Fields
from qwsync.core.question import FileRef
from qwsync.core.words import excerpt, listed
from qwsync.corpus import vocabulary
from qwsync.corpus.formats.yaml_records import yaml_documents
from qwsync.corpus.formats.yaml_text import YamlLine, entry, item, short_list
from qwsync.corpus.records import MEGABYTE, BadFileError

MARKER = ".qwsync/folder.json"
QUESTIONS = "questions"
SUBJECTS = "subjects.yaml"
MAX_BYTES = 16 * MEGABYTE

_TEXTS = ("id", "status", "lang", "difficulty", "source", "title", "stem", "explanation")
_KEYS = (*_TEXTS, "type", "subjects", "choices", "answer", "answer_number")
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
# Such as "Who sang the #1 hit?", of which YAML keeps three words.
_CUT_BY_COMMENT = re.compile(r"""^(?:\w+:| *-) +[^\s"'|>][^#\n]*(?<! ) #[0-9]""", re.MULTILINE)
_ID_LINE = re.compile(rb"""^id: *["']?([^\s"']+)""", re.MULTILINE)
_USUAL_WORDS: dict[str, Callable[[str], Any]] = {
    "status": vocabulary.status,
    "lang": vocabulary.language,
    "difficulty": vocabulary.difficulty,
    "type": lambda text: vocabulary.question_type(text) or text,
}
_NO_QUESTIONS = ("readme", "thumbs.db", "desktop.ini")

KnownFiles = Mapping[str, tuple[str, Fields]]  # the id and the fields, by `blob_id`


@dataclass(slots=True, eq=False)
class QuestionFile:
    path: str  # from the folder, with forward slashes
    blob: str = ""  # see blob_id
    id: str = ""
    fields: Fields | None = None  # with "" for no status, and the subjects as they are typed
    problem: str = ""  # why there are no fields

    @property
    def name(self) -> str:
        """The path for people, even where its bytes are no UTF-8."""
        return os.fsencode(self.path).decode(errors="backslashreplace")

    @property
    def ref(self) -> FileRef:
        return FileRef(f"{self.name}:1")


def is_pulled(folder: Path) -> bool:
    return os.path.isfile(folder / MARKER)  # noqa: PTH113 - Path.is_file raises on odd names


def holds_pulled_questions(folder: Path) -> bool:
    return folder.name == QUESTIONS and is_pulled(folder.parent)


def blob_id(data: bytes) -> str:
    """The start of git's name for these bytes, whichever line ends a checkout gave them."""
    data = data.replace(b"\r\n", b"\n")
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()[:16]


def read_question_files(folder: Path, known: KnownFiles) -> tuple[list[QuestionFile], list[str]]:
    """In the order of their paths, and the names of the other files among them.

    What can't be listed or opened is a file with a problem. What is `known` is not parsed again.
    """
    exists = os.path.lexists(folder / QUESTIONS)
    found = sorted(_files_under(str(folder), known) if exists else (), key=lambda file: file.path)
    others = [file.name for file in found if not (file.fields or file.problem)]
    return [file for file in found if file.fields or file.problem], others


def _files_under(root: str, known: KnownFiles) -> Iterator[QuestionFile]:
    folders = [QUESTIONS]
    while folders:
        path = folders.pop()
        try:
            with os.scandir(f"{root}/{path}") as listing:
                entries = [one for one in listing if not one.name.startswith(".")]
        except OSError as error:
            yield QuestionFile(path, problem=f"it can't be listed ({error.strerror})")
            continue
        for one in entries:
            inner, is_yaml = f"{path}/{one.name}", one.name.lower().endswith((".yaml", ".yml"))
            if one.is_dir(follow_symlinks=False):
                folders.append(inner)
            elif is_yaml and one.is_file(follow_symlinks=False):
                yield _read(one.path, inner, known)
            elif is_yaml or one.is_dir():
                yield QuestionFile(
                    inner, problem="it is a link or a device; put the file itself here"
                )
            elif not one.name.lower().startswith(_NO_QUESTIONS):
                yield QuestionFile(inner)


def _read(location: str, path: str, known: KnownFiles) -> QuestionFile:
    data = b""
    try:
        data = load_bytes(location)
        blob = blob_id(data)
        return QuestionFile(path, blob, *(known.get(blob) or parse_question(decoded(data))))
    except BadFileError as error:
        ids = set(_ID_LINE.findall(data))
        only = ids.pop().decode(errors="replace") if len(ids) == 1 else ""
        return QuestionFile(path, id=only, problem=str(error))


def load_bytes(location: str | Path) -> bytes:
    try:
        with open(location, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs as much again
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise BadFileError(f"it is over the limit of {MAX_BYTES // MEGABYTE} MB")
            return file.readall()
    except OSError as error:
        raise BadFileError(f"it can't be opened ({error.strerror})") from None


def decoded(data: bytes) -> str:
    """No code page is guessed: saving in one loses characters, which would pass for an edit."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16") if is_wide else data.decode().removeprefix("\ufeff")
    except UnicodeError:
        raise BadFileError("it is not UTF-8; save it again as UTF-8") from None


def one_document(text: str) -> object:
    if marker := _CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise BadFileError(f"it has git's conflict markers at line {line}; finish the merge")
    documents = yaml_documents(text)
    if len(documents) != 1:
        raise BadFileError("it has several YAML documents" if documents else "it is empty")
    return documents[0]


def parse_question(text: str) -> tuple[str, Fields]:
    """The id, or "", and the fields."""
    typed = one_document(text)
    values = {key.lower(): one for key, one in typed.items()} if isinstance(typed, dict) else {}
    if isinstance(typed, dict) and len(values) < len(typed):
        raise BadFileError("it has a key twice, in different case; remove one")
    if "stem" not in values:
        raise BadFileError("it is not one question: it needs the keys stem, choices and answer")
    if unknown := [f"“{excerpt(key, 30)}”" for key in values if key not in _KEYS]:
        raise BadFileError(
            f"it has the unknown key {listed(unknown)}; the keys are {listed(_KEYS, 20)}"
        )
    for key, value in values.items():
        is_text = isinstance(value, str) or (key, value) == ("type", [])
        if not is_text and key not in ("subjects", "choices"):
            raise BadFileError(f"its {key} is not text; put it in quotes")
    choices = _texts(values, "choices")
    for cut in _CUT_BY_COMMENT.finditer(text):
        if cut[0].split(maxsplit=1)[1][:-3] in (*values.values(), *choices):
            line = text.count("\n", 0, cut.start()) + 1
            raise BadFileError(f"the # in line {line} starts a comment; put the text in quotes")
    type_ = values.get("type", _usual_type(choices))
    fields = Fields(
        stem=values["stem"],
        type=None if type_ == [] else sys.intern(type_),
        choices=choices,
        correct_idx=_key(values, choices),
        explanation=values.get("explanation", ""),
        lang=sys.intern(values.get("lang", "")) or None,
        difficulty=sys.intern(values.get("difficulty", "")) or None,
        subjects=tuple(sorted(map(sys.intern, _texts(values, "subjects")))),
        status=sys.intern(values.get("status", "")),
        source=sys.intern(values.get("source", "")) or None,
        title=values.get("title"),
    )
    return values.get("id", ""), fields


def _texts(values: dict[str, object], key: str) -> tuple[str, ...]:
    value = values.get(key) or []
    if key == "subjects" and isinstance(value, str):
        return tuple(filter(None, map(str.strip, value.split(","))))
    if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
        raise BadFileError(f"its {key} are not a list of texts; put text with a colon in quotes")
    return tuple(value)


def _key(values: dict[str, str], choices: tuple[str, ...]) -> int | None:
    """The number only tells equal choices apart, so one that is out of date does no harm."""
    if "answer" not in values:
        return None
    places = [at for at, choice in enumerate(choices) if choice == values["answer"]]
    if not places:
        alike = [at for at, one in enumerate(choices) if one.lower() == values["answer"].lower()]
        if len(alike) == 1:  # such as true for True
            return alike[0]
        answer = excerpt(values["answer"], 40)
        raise BadFileError(f"its answer “{answer}” is none of its choices; copy one exactly")
    return next((at for at in places if str(at + 1) == values.get("answer_number")), places[0])


def in_usual_words(typed: Fields, *versions: Mapping[str, object]) -> Fields:
    """`Easy` as easy, and `English` as en. A value that one of `versions` has stays as it is."""
    for name, usual in _USUAL_WORDS.items():
        text = getattr(typed, name)
        if text and usual(text) != text and all(one.get(name) != text for one in versions):
            typed = replace(typed, **{name: usual(text)})
    return typed


def _usual_type(choices: tuple[str, ...]) -> str:
    is_boolean = len(choices) == 2 and {one.lower() for one in choices} == {"true", "false"}
    return "boolean" if is_boolean else "multiple"


def question_lines(question_id: str, fields: Fields) -> list[YamlLine]:
    head = {"status": fields.status, "lang": fields.lang, "difficulty": fields.difficulty}
    lines = [entry("", key, value) for key, value in {"id": question_id, **head}.items() if value]
    if fields.type != _usual_type(fields.choices):
        lines.append(
            short_list("type", ()) if fields.type is None else entry("", "type", fields.type)
        )
    lines.append(short_list("subjects", fields.subjects))
    if fields.source:
        lines.append(entry("", "source", fields.source))
    if fields.title is not None:
        lines.append(entry("", "title", fields.title))
    lines.append(entry("", "stem", fields.stem))
    lines.append(entry("", "choices") if fields.choices else short_list("choices", ()))
    lines += [item("  ", choice) for choice in fields.choices]
    if fields.correct_idx is not None:
        lines.append(entry("", "answer", fields.answer))
        if fields.choices.index(fields.answer) != fields.correct_idx:
            lines.append(entry("", "answer_number", str(fields.correct_idx + 1)))
    return [*lines, entry("", "explanation", fields.explanation)]
