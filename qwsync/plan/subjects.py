"""Which of the site's subjects a text means, and the slug that a new one gets."""

import html
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from rapidfuzz import fuzz, process

from qwsync.core.bench import Subject
from qwsync.core.fields import Fields
from qwsync.core.fingerprint import decode_entities
from qwsync.core.words import excerpt, listed
from qwsync.plan.changes import SubjectFields
from qwsync.plan.checks import Storage

_MOST_NAME_LENGTH = 200
_CLOSEST = 3
_LIKELY_SCORE = 75  # of 100; a slug less like the text is no answer to paste into the config
_BETWEEN_GROUP_AND_NAME = re.compile(r"[:>/|–—]| - ")
_MOST_SLUG_BYTES = 190  # of WordPress's 200, which leaves room for `-2`
_LATIN_LETTERS = str.maketrans(
    {"ß": "s", "æ": "ae", "œ": "oe", "ø": "o", "ð": "d", "đ": "d", "þ": "th", "ł": "l", "ı": "i"}
)
_BETWEEN_WORDS = re.compile(r"[\s./–—‑-]+")
_COMBINING_ACCENTS = re.compile("[\u0300-\u036f]")
_NAME_PARTS = re.compile(r"[+#]|[^\s+#&,.:;/_()–—-]+")


@dataclass(frozen=True)
class Unresolved:
    text: str
    reason: str
    candidates: tuple[str, ...]  # slugs, likeliest first

    @property
    def alias_line(self) -> str:
        return alias_line(self.text, self.candidates[0] if self.candidates else "SLUG")


def alias_line(text: str, slug: str) -> str:
    """For `[subjects.aliases]`. A JSON string is a TOML string too."""
    return " = ".join(json.dumps(side, ensure_ascii=False) for side in (text, slug))


class SubjectResolver:
    def __init__(
        self,
        terms: Sequence[Subject],
        aliases: Mapping[str, str],
        create: Storage | None = None,
        former_slugs: Mapping[str, str] | None = None,
    ) -> None:
        """With `create`, a text that fits no term names a new one, if the site can store it."""
        self._former_slugs = former_slugs or {}
        self._aliases = {text.casefold(): slug for text, slug in aliases.items()} | dict(aliases)
        self._create = create
        self._by_id = {term.id: term for term in terms}
        self._by_slug = {unquote(term.slug).lower(): term for term in terms}
        self._by_name: dict[str, list[Subject]] = defaultdict(list)
        self._by_ending: dict[str, list[Subject]] = defaultdict(list)
        for term in terms:
            self._by_name[name_key(term.name)].append(term)
            words = term.slug.split("-")
            for start in range(1, len(words)):
                if self._is_group("-".join(words[:start]), term):
                    self._by_ending["-".join(words[start:])].append(term)
        self._new_by_name: dict[str, SubjectFields] = {}
        self.new: dict[str, SubjectFields] = {}  # by slug; a plan keeps those that it uses
        self.outcomes: dict[str, str | Unresolved] = {}  # by the pack's text
        self.guesses: dict[str, str] = {}  # those that match less than a whole name or slug

    def _is_group(self, start: str, term: Subject) -> bool:
        """Whether the rest of a slug names its subject, as in `games-chess`.

        In `film-tv-science-fiction`, `fiction` does not: it is half of the name Science Fiction.
        """
        parent = self._by_id.get(term.parent)
        if parent and parent.slug == start:
            return True
        if term.name == term.slug:  # no name tells where the group ends
            return "-" not in start or start in self._by_slug
        name = make_slug(_BETWEEN_GROUP_AND_NAME.split(term.name)[-1])
        last_word_and_rest = start.rpartition("-")[2] + term.slug.removeprefix(start)
        return not f"-{name}".endswith(f"-{last_word_and_rest}")

    def resolved(self, fields: Fields, kept: Iterable[str] = ()) -> tuple[Fields, list[str]]:
        """The fields with the site's slugs, and why any subject has none."""
        slugs, problems = self.slugs_for(fields.subjects, kept)
        return fields if slugs == fields.subjects else replace(fields, subjects=slugs), problems

    def slugs_for(
        self, subjects: Sequence[str], kept: Iterable[str] = ()
    ) -> tuple[tuple[str, ...], list[str]]:
        """The slugs in `kept` stand for themselves, whatever an alias says.

        Where there is a problem, the subjects stay as they are.
        """
        outcomes = [text if text in kept else self.resolve(text) for text in subjects]
        if problems := [one.reason for one in outcomes if isinstance(one, Unresolved)]:
            return tuple(subjects), problems
        return tuple(sorted({one for one in outcomes if isinstance(one, str)})), []

    def resolve(self, text: str) -> str | Unresolved:
        """The slug, as the site stores it or will."""
        if text not in self.outcomes:
            self.outcomes[text] = self._resolve(text)
        return self.outcomes[text]

    def _resolve(self, text: str) -> str | Unresolved:
        alias = self._aliases.get(text, self._aliases.get(text.casefold()))
        if alias is not None:
            return self._follow_alias(text, alias)
        whole = self._whole_matches(text)
        slugs = tuple(term.slug for term in whole or self._partial_matches(text))
        if len(slugs) == 1:
            if not whole:
                self.guesses[text] = slugs[0]
            return slugs[0]
        if slugs:
            reason = f"the subject “{excerpt(text)}” fits several terms: {listed(slugs)}"
            return Unresolved(text, reason, slugs)
        if self._create:
            return self._new_term(text, self._create)
        return self._unknown(text, text, f"unknown subject “{excerpt(text)}”")

    def _follow_alias(self, text: str, alias: str) -> str | Unresolved:
        if term := self._by_slug.get(unquote(alias).lower()):
            return term.slug
        # Not created: a slip in the config should not become a subject.
        problem = f"the alias of “{excerpt(text)}” names {alias}, which is no subject of the site"
        return self._unknown(text, alias, problem)

    def _whole_matches(self, text: str) -> list[Subject]:
        if as_slug := self._by_slug.get(unquote(text)):
            return [as_slug]
        made = self._by_slug.get(unquote(make_slug(text)))
        by_slug = _with_symbols_of(text, [made] if made else [])
        return by_slug or self._by_name.get(name_key(text), [])

    def _partial_matches(self, text: str) -> list[Subject]:
        slug = make_slug(text)
        if renamed := self._by_slug.get(unquote(self._former_slugs.get(slug, "")).lower()):
            return [renamed]
        return self._in_group(text) or _with_symbols_of(text, self._by_ending.get(slug, []))

    def _in_group(self, text: str) -> list[Subject]:
        """Open Trivia DB's `Group: Name`. Among equal names the group decides."""
        group, colon, name = text.partition(":")
        named = self._by_name.get(name_key(name), []) if colon else []
        return [term for term in named if self._is_under(term, group)] or named

    def _is_under(self, term: Subject, group: str) -> bool:
        parent = self._by_id.get(term.parent)
        if parent and name_key(parent.name) == name_key(group):
            return True
        return term.slug.startswith(f"{make_slug(group)}-")

    def _new_term(self, text: str, storage: Storage) -> str | Unresolved:
        # A percent-encoded slug, as an export of another site has it, names its term in clear.
        name = " ".join(decode_entities(unquote(text)).split())
        base = make_slug(name)
        if problem := name_problem(SubjectFields(base, name), storage):
            return self._unknown(text, text, problem)
        if name_key(name) not in self._new_by_name:
            slug, number = base, 1
            while unquote(slug) in self._by_slug or self._is_another_new(slug, name):
                number += 1
                slug = f"{base}-{number}"
            term = self.new.setdefault(slug, SubjectFields(slug=slug, name=name))
            self._new_by_name[name_key(name)] = term
        return self._new_by_name[name_key(name)].slug

    def _is_another_new(self, slug: str, name: str) -> bool:
        return slug in self.new and symbols(self.new[slug].name) != symbols(name)

    def _unknown(self, text: str, wanted: str, problem: str) -> Unresolved:
        made = unquote(make_slug(wanted))
        found = process.extract(made, self._by_slug.keys(), scorer=fuzz.WRatio, limit=_CLOSEST)
        closest = {self._by_slug[slug].slug: score for slug, score, _ in found}
        reason = f"{problem} (closest: {listed(list(closest))})" if closest else problem
        words = {word for word in made.split("-") if len(word) > len("the")}
        likely = tuple(
            slug
            for slug, score in closest.items()
            if score >= _LIKELY_SCORE or not words.isdisjoint(slug.split("-"))
        )
        return Unresolved(text, reason, likely)


def name_problem(subject: SubjectFields, storage: Storage) -> str | None:
    """WordPress would strip tags, percent codes and extra spaces, and takes the slug 0 for none."""
    name, stored = subject.name, html.escape(subject.name, quote=False)
    is_tidy = name == " ".join(name.split()) and not re.search("<|%[0-9a-fA-F]{2}", name)
    if subject.slug in ("", "0") or not 0 < len(stored) <= _MOST_NAME_LENGTH or not is_tidy:
        return f"“{excerpt(name)}” can't be a subject's name"
    return storage.problem("terms", [name])


def _with_symbols_of(text: str, terms: Iterable[Subject]) -> list[Subject]:
    """`C#` made a slug is `c`, which may well be the slug of `C++`."""
    return [term for term in terms if symbols(term.name) == symbols(text)]


def make_slug(text: str) -> str:
    """Close to what WordPress makes of a name, and a slug that it stores unchanged."""
    words = _BETWEEN_WORDS.split(_without_accents(text))
    kept = ("".join(filter(_belongs_in_slug, word)) for word in words)
    slug = ""
    for character in "-".join(filter(None, kept)):
        encoded = quote(character).lower()
        if len(slug) + len(encoded) > _MOST_SLUG_BYTES:
            break
        slug += encoded
    return slug.rstrip("-")


def name_key(text: str) -> str:
    """Without case, punctuation and `&` or `and`. `C`, `C++` and `C#` stay apart."""
    parts = _NAME_PARTS.findall(re.sub("['’]", "", _without_accents(text)))
    return " ".join(part for part in parts if part != "and")


def symbols(text: str) -> str:
    """The characters that tell names apart although a slug loses them."""
    return "".join(character for character in decode_entities(text) if character in "+#")


def _without_accents(text: str) -> str:
    lowered = unicodedata.normalize("NFC", decode_entities(text)).lower()
    letters = "".join(map(_base_letter, lowered.translate(_LATIN_LETTERS)))
    return _COMBINING_ACCENTS.sub("", letters)


def _base_letter(character: str) -> str:
    """Only Latin letters lose their accents."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


def _belongs_in_slug(character: str) -> bool:
    is_selector = "\ufe00" <= character <= "\ufe0f"
    return character == "_" or (unicodedata.category(character)[0] in "LMN" and not is_selector)
