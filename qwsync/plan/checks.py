"""What any text must pass to be written: the validator, the site's tables, and a markup screen."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import nh3

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.fields import Fields, question_of
from qwsync.core.fingerprint import decode_entities
from qwsync.core.question import Ref
from qwsync.core.validator import violations
from qwsync.core.words import listed
from qwsync.decisions import Decisions
from qwsync.plan.changes import Counterpart, SetAside
from qwsync.plan.likeness import short_hash
from qwsync.wordpress.phpserial import SERVER_LATIN1

_HINTS = {
    "lang_invalid": ", and its text shows none plainly: see --assume-lang",
    "no_difficulty_term": ": see --assume-difficulty",
}
_WHOLE_UNICODE = ("utf8mb4", "utf16", "utf16le", "utf32", "binary")
_BASIC_PLANE = ("utf8", "utf8mb3", "ucs2")

# What the allowlist removes is often no markup at all, as in `List<int>` or `a<b and c>d`.
# A removal counts when a browser would have acted on it.
_ELEMENT = re.compile(
    r"<(?:script|style|i?frame|frameset|fencedframe|portal|object|embed|applet|svg|math|link|meta"
    r"|base|form|template|no(?:script|embed|frames)|plaintext|xmp|textarea)(?![^\s/>])"
)
_ATTRIBUTE = re.compile(
    r"(?<![a-z])(?:on[a-z]{3,40}|href|src|srcset|srcdoc|style|action|formaction|poster|background)"
    r"(?=\s*=)"
)
_SCHEME = re.compile(r"(?:javascript|vbscript|data):")
_IGNORED_IN_URLS = re.compile(r"[\t\n\r]")
# The page around a text would close a tag that it leaves open.
_REST_OF_PAGE = "\"'>"


@dataclass
class Checks:
    plugin: Plugin
    storage: "Storage"
    decisions: Decisions

    def problems(self, fields: Fields, before: Fields | None = None) -> list[str]:
        """Why the site could not take these fields. An edit may leave old faults, unless it
        publishes the question."""
        broken = violations(question_of("", fields), self.plugin)
        if before and not fields.status == "publish" != before.status:
            known = violations(question_of("", before), self.plugin)
            broken = [rule for rule in broken if rule not in known]
        if before is None:
            broken = [_with_hint(rule, fields) for rule in broken]
        meta = [*fields.choices, fields.explanation, fields.source or ""]
        found = (
            f"breaks {listed(broken)}" if broken else None,
            self.storage.problem("posts", [fields.stem, fields.title or ""])
            or self.storage.problem("postmeta", meta),
        )
        return [problem for problem in found if problem]

    def hold_for_markup(
        self, ref: Ref, fields: Fields, before: Fields | None = None
    ) -> SetAside | None:
        """Markup that the question has already is no reason."""
        known = _texts_of(before) if before else ()
        texts = [text for text in _texts_of(fields) if "<" in text and text not in known]
        found = next(filter(None, map(active_markup, texts)), None)
        if found is None:
            return None
        reason = f"has markup that could run in a browser: {found}"
        return self.hold(ref, fields, reason, short_hash("markup", sorted(_texts_of(fields))))

    def hold(
        self, ref: Ref, fields: Fields, reason: str, key: str, other: Counterpart | None = None
    ) -> SetAside | None:
        """A review of one record, or what its verdict makes of it: None to go ahead."""
        verdict = self.decisions.verdict(key)
        if verdict in ("import", "fine"):
            return None
        if verdict == "skip":
            return SetAside(ref, "skip", f"{reason}; the verdict is skip")
        return SetAside(ref, "review", reason, fields, other, key, ("import", "skip"))


def rejected(ref: Ref, fields: Fields, problems: list[str]) -> SetAside:
    return SetAside(ref, "reject", "; ".join(problems), fields)


def _texts_of(fields: Fields) -> tuple[str, ...]:
    return (fields.stem, *fields.choices, fields.explanation)


def _with_hint(rule: str, fields: Fields) -> str:
    is_given = rule == "lang_invalid" and fields.lang
    return f"{rule} (none is given{_HINTS[rule]})" if rule in _HINTS and not is_given else rule


class Storage:
    """Which characters the site's tables can store."""

    def __init__(self, bench: Bench) -> None:
        self.is_known = all(bench.charsets.get(table) for table in ("posts", "postmeta"))
        self._charsets = {
            table: charset
            for table, charset in bench.charsets.items()
            if charset and not (bench.holds_raw_utf8 and charset == "latin1")
        }

    def problem(self, table: str, texts: Iterable[str]) -> str | None:
        charset = self._charsets.get(table, "utf8mb4")
        for text in texts:
            if text.isascii():
                continue
            for character in dict.fromkeys(text):
                if not _fits(character, charset):
                    shown = f" ({character})" if character.isprintable() else ""
                    code = f"U+{ord(character):04X}{shown}"
                    return f"the site's {table} table is {charset} and can't store {code}"
        return None


def _fits(character: str, charset: str) -> bool:
    if charset in _WHOLE_UNICODE:
        return True
    if charset in _BASIC_PLANE:
        return character <= "\uffff"
    if charset == "latin1":
        return character in SERVER_LATIN1
    try:
        codecs.encode(character, charset)
    except UnicodeError:
        return False
    except LookupError:  # a character set that Python lacks
        return character.isascii()
    return True


def active_markup(text: str) -> str | None:
    """The first thing that nh3's allowlist removes and a browser would run or load."""
    if "<" not in text:
        return None
    allowed = nh3.clean(text + _REST_OF_PAGE, link_rel=None)
    removed = _active_parts(text, decode_entities(text)) - _active_parts(allowed, allowed)
    return next(iter(removed), None)


def _active_parts(markup: str, decoded: str) -> Counter[str]:
    decoded = decoded.lower()
    parts = Counter(f"{element}>" for element in _ELEMENT.findall(markup.lower()))
    parts.update(_SCHEME.findall(_IGNORED_IN_URLS.sub("", decoded)))
    parts.update(f"{attribute}=" for attribute in _ATTRIBUTE.findall(decoded))
    return parts
