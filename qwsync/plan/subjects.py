"""Which of the site's subjects a pack means."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from qwsync.core.bench import Subject
from qwsync.core.fingerprint import decode_entities
from qwsync.core.words import excerpt, listed
from qwsync.plan.model import NewSubject
from qwsync.plan.slugs import make_slug, name_key, symbols

_MOST_NAME_LENGTH = 200
_CLOSEST = 3


@dataclass(frozen=True)
class Unresolved:
    text: str
    reason: str
    candidates: tuple[str, ...]  # slugs, likeliest first

    @property
    def alias_line(self) -> str:
        """For `[subjects.aliases]`. A JSON string is a TOML string too."""
        sides = (self.text, self.candidates[0] if self.candidates else "SLUG")
        return " = ".join(json.dumps(side, ensure_ascii=False) for side in sides)


class SubjectResolver:
    def __init__(self, terms: Sequence[Subject], aliases: Mapping[str, str], create: bool) -> None:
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
                self._by_ending["-".join(words[start:])].append(term)
        self._new_by_name: dict[str, NewSubject] = {}
        self.new: dict[str, NewSubject] = {}  # by slug; a plan keeps those that it uses
        self.outcomes: dict[str, str | Unresolved] = {}  # by the pack's text

    def resolve(self, text: str) -> str | Unresolved:
        """The slug, as the site stores it or will."""
        if text not in self.outcomes:
            self.outcomes[text] = self._resolve(text)
        return self.outcomes[text]

    def _resolve(self, text: str) -> str | Unresolved:
        alias = self._aliases.get(text, self._aliases.get(text.casefold()))
        if alias is not None:
            return self._follow_alias(text, alias)
        slugs = tuple(term.slug for term in self._candidates(text))
        if len(slugs) == 1:
            return slugs[0]
        if slugs:
            reason = f"the subject “{excerpt(text)}” fits several terms: {listed(slugs)}"
            return Unresolved(text, reason, slugs)
        if self._create:
            return self._new_term(text)
        return self._unknown(text, text, f"unknown subject “{excerpt(text)}”")

    def _follow_alias(self, text: str, alias: str) -> str | Unresolved:
        if term := self._by_slug.get(unquote(alias).lower()):
            return term.slug
        # Not created: a slip in the config should not become a subject.
        problem = f"the alias of “{excerpt(text)}” names {alias}, which is no subject of the site"
        return self._unknown(text, alias, problem)

    def _candidates(self, text: str) -> list[Subject]:
        as_slug = self._by_slug.get(unquote(text))
        if as_slug:
            return [as_slug]
        slug = make_slug(text)
        made = self._by_slug.get(unquote(slug))
        return (
            _with_symbols_of(text, [made] if made else [])
            or self._by_name.get(name_key(text))
            or self._in_group(text)
            or _with_symbols_of(text, self._by_ending.get(slug, []))
        )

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

    def _new_term(self, text: str) -> str | Unresolved:
        # A percent-encoded slug, as an export of another site has it, names its term in clear.
        name = " ".join(decode_entities(unquote(text)).split())
        base = make_slug(name)
        # WordPress would strip a tag from the name, and takes the slug 0 for none.
        if base in ("", "0") or len(name) > _MOST_NAME_LENGTH or "<" in name:
            return self._unknown(text, text, f"“{excerpt(text)}” can't be a subject's name")
        if name_key(name) not in self._new_by_name:
            slug, number = base, 1
            while unquote(slug) in self._by_slug or self._is_another_new(slug, name):
                number += 1
                slug = f"{base}-{number}"
            term = self.new.setdefault(slug, NewSubject(slug=slug, name=name))
            self._new_by_name[name_key(name)] = term
        return self._new_by_name[name_key(name)].slug

    def _is_another_new(self, slug: str, name: str) -> bool:
        return slug in self.new and symbols(self.new[slug].name) != symbols(name)

    def _unknown(self, text: str, wanted: str, problem: str) -> Unresolved:
        found = process.extract(
            unquote(make_slug(wanted)), self._by_slug.keys(), scorer=fuzz.WRatio, limit=_CLOSEST
        )
        closest = tuple(self._by_slug[slug].slug for slug, _, _ in found)
        reason = f"{problem} (closest: {listed(closest)})" if closest else problem
        return Unresolved(text, reason, closest)


def _with_symbols_of(text: str, terms: Iterable[Subject]) -> list[Subject]:
    """`C#` made a slug is `c`, which may well be the slug of `C++`."""
    return [term for term in terms if symbols(term.name) == symbols(text)]
