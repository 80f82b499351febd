"""The grammar of queries. core/search.py says which questions a query matches.

either = all ("or" all)*
all    = one ("and"? one)*
one    = "-"* ("(" either ")" | "all" | [field ":"] value ("," value)*)
"""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from qwsync.core.errors import QwsyncError
from qwsync.core.fields import FIELDS, Field
from qwsync.core.words import listed

MOST_TERMS = 200
MOST_DEPTH = 20
_SHOWN_AROUND = 40

# A term looks at one choice or subject at a time, and so is named in the singular.
TERM_FIELDS: dict[str, Field] = {
    name.removesuffix("s") if name in ("choices", "subjects") else name: field
    for name, field in FIELDS.items()
}
TERM_NAMES = (*TERM_FIELDS, "answer", "id", "under", "finding", "plan", "in")
# In these, a comma is part of the text.
_TEXT_TERMS = {"", "answer", "in"} | {
    name for name, field in TERM_FIELDS.items() if field.queried_by == "words"
}

_SPACE = re.compile(r"\s*")
_KEYWORD = re.compile(r"(or|and|all|not)(?![^\s()])", re.IGNORECASE)
_FIELD = re.compile(r"([A-Za-z_]+):")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"|[“„]([^“”]*+)[“”]', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')
_BARE_TEXT = re.compile(r'[^\s()"“„]+')
_BARE_MEMBER = re.compile(r'[^\s()"“„,]+')


class Word(NamedTuple):
    text: str
    start: int  # in the query
    end: int
    is_quoted: bool = False

    @property
    def means_empty(self) -> bool:
        return not self.is_quoted and self.text.lower() == "none"


@dataclass(frozen=True)
class QueryTerm:
    name: str  # empty for a word or phrase in any text
    values: tuple[Word, ...]  # any one of them will do


@dataclass(frozen=True)
class Negation:
    part: "Expression"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Expression", ...]  # none: every question


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Expression", ...]


Expression = QueryTerm | Negation | AllOf | AnyOf


class Query:
    def __init__(self, text: str) -> None:
        if not text.strip():
            raise QwsyncError("The query is empty. To mean every question, write: all")
        self.text = text
        parser = _Parser(self)
        self.expression = parser.whole()
        self._terms = parser.terms

    def values_of(self, name: str) -> Iterator[Word]:
        return (word for term in self._terms if term.name == name for word in term.values)

    def uses(self, name: str) -> bool:
        return any(self.values_of(name))

    def error(self, word: Word, problem: str) -> QwsyncError:
        """The problem, and the query with a mark under the word."""
        start = max(word.start - _SHOWN_AROUND, 0)
        end = min(word.end, word.start + _SHOWN_AROUND)
        line = re.sub(r"\s", " ", self.text[start : end + _SHOWN_AROUND])
        mark = " " * (word.start - start) + "^" * max(end - word.start, 1)
        return QwsyncError(f"{problem}\n  {line}\n  {mark}")

    def unknown(self, word: Word, noun: str, known: Collection[str], hint: str = "") -> QwsyncError:
        text = word.text[:_SHOWN_AROUND]
        return self.error(word, f"There is no {noun} “{text}”.{suggestion(text, known)}{hint}")


def suggestion(text: str, known: Collection[str]) -> str:
    """Sentences that name the nearest valid word, and all of them if they are few."""
    by_lower = {word.lower(): word for word in known}
    nearest = difflib.get_close_matches(text.lower(), by_lower, n=1, cutoff=0)
    sentence = f" The nearest is {by_lower[nearest[0]]}." if nearest else ""
    return f"{sentence} There are {listed([*known], 20)}." if 1 < len(known) <= 20 else sentence


class _Parser:
    def __init__(self, query: Query) -> None:
        self.terms: list[QueryTerm] = []
        self._query, self._text = query, query.text
        self._at = 0
        self._depth = 0

    def whole(self) -> Expression:
        expression = self._either()
        if self._next():
            raise self._error("This bracket closes nothing. To search for one, put it in quotes.")
        return expression

    def _either(self) -> Expression:
        parts = [self._all()]
        while self._take("or"):
            parts.append(self._all())
        return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))

    def _all(self) -> Expression:
        parts = [self._one()]
        while self._take("and") or self._next() not in ("", ")", "or"):
            parts.append(self._one())
        return parts[0] if len(parts) == 1 else AllOf(tuple(parts))

    def _one(self) -> Expression:
        is_negated = False
        while self._take("-"):
            is_negated = not is_negated
            if not self._text[self._at : self._at + 1].strip():
                self._at -= 1
                raise self._error("A minus belongs right before what it excludes.")
        part = self._positive()
        return Negation(part) if is_negated else part

    def _positive(self) -> Expression:
        token = self._next()
        if token in ("or", "and"):
            raise self._error(f"“{token}” needs a term on each side. As a word, put it in quotes.")
        if token in ("", ")"):
            ending = self._text[: self._at].split()[-1:]
            raise self._error(
                f"A term is missing{f' after “{ending[0][-20:]}”' if ending else ''}."
            )
        if token == "not" and self._precedes_field_or_bracket():
            raise self._error("To exclude, write a minus for “not”. As a word, put it in quotes.")
        if token == "(":
            return self._group()
        return AllOf(()) if self._take("all") else self._term()

    def _precedes_field_or_bracket(self) -> bool:
        rest = self._text[self._at + len("not") :].lstrip()
        return rest.startswith("(") or bool(_FIELD.match(rest))

    def _group(self) -> Expression:
        opening = self._at
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise self._error(f"Brackets may nest {MOST_DEPTH} deep at most.")
        self._take("(")
        inside = self._either()
        if not self._take(")"):
            self._at = opening
            raise self._error("This bracket is never closed.")
        self._depth -= 1
        return inside

    def _term(self) -> QueryTerm:
        if len(self.terms) == MOST_TERMS:
            raise self._error(f"A query may have {MOST_TERMS} terms. List values as in id:1,2,3.")
        name = ""
        if field := _FIELD.match(self._text, self._at):
            name = field[1].lower()
            if name not in TERM_NAMES:
                hint = " To search for text with a colon, put it in quotes."
                raise self._query.unknown(Word(field[1], *field.span(1)), "field", TERM_NAMES, hint)
            self._at = field.end()
        values = [self._value(name)]
        while name not in _TEXT_TERMS and self._text.startswith(",", self._at):
            self._at += 1
            values.append(self._value(name))
        self.terms.append(QueryTerm(name, tuple(values)))
        return self.terms[-1]

    def _value(self, name: str) -> Word:
        bare = _BARE_TEXT if name in _TEXT_TERMS else _BARE_MEMBER
        if found := _QUOTED.match(self._text, self._at):
            text = found[2] if found[1] is None else _ESCAPE.sub(r"\1", found[1])
            word = Word(text, *found.span(), is_quoted=True)
        elif found := bare.match(self._text, self._at):
            word = Word(found[0], *found.span())
        elif self._text.startswith(('"', "“", "„"), self._at):
            raise self._error("This quote is never closed.")
        else:
            self._at -= 1
            raise self._error(f"“{name}:” needs a value, with no space before it.")
        if not word.text.strip():
            raise self._query.error(word, "The quotes are empty. For an empty field, write none.")
        if name == "id" and not re.fullmatch("[0-9]{1,19}", word.text):
            raise self._query.error(word, f"“{word.text[:_SHOWN_AROUND]}” is no post ID.")
        self._at = word.end
        return word

    def _next(self) -> str:
        """Move to the next token, and return it if it is a keyword, or else its first character."""
        space = _SPACE.match(self._text, self._at)
        self._at = space.end() if space else self._at
        keyword = _KEYWORD.match(self._text, self._at)
        return keyword[0].lower() if keyword else self._text[self._at : self._at + 1]

    def _take(self, token: str) -> bool:
        if self._next() != token:
            return False
        self._at += len(token)
        return True

    def _error(self, problem: str) -> QwsyncError:
        start = self._at
        keyword = _KEYWORD.match(self._text, start)
        return self._query.error(Word("", start, keyword.end() if keyword else start + 1), problem)
