"""Tell which findings of two runs are the same, though rows have moved and groups have grown."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from qwsync.core.question import file_of
from qwsync.core.report import Finding
from qwsync.core.rules import reading, rules_by_area
from qwsync.core.words import listed
from qwsync.corpus.model import Library

# The other reading rules name lines of text, whose numbers are not those of records.
_ABOUT_RECORDS = (reading.RECORD_UNREADABLE.id, reading.RECORD_UNSUPPORTED.id, reading.KEY_MIXED.id)


def record_keys(library: Library, findings: Iterable[Finding]) -> dict[str, str]:
    """A digest of the stem of each record in a finding, to recognise it in another row later."""
    named = {ref for finding in findings for ref in finding.refs}
    return {
        entry.ref: digest(entry.stem)
        for corpus in library.corpora
        for entry in corpus.entries
        if entry.ref in named and entry.stem
    }


def digest(text: str) -> str:
    words = " ".join(text.split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]


def is_relation(rule_id: str) -> bool:
    """Whether a finding's refs belong together, as duplicates do, or are each at fault alone."""
    return rule_id in rules_by_area()["matching"]


@dataclass(frozen=True)
class Findings:
    """One run's findings, with what tells its records apart."""

    items: Sequence[Finding]
    record_keys: Mapping[str, str]

    def identity(self, rule_id: str, ref: str) -> str:
        by_line = rule_id in rules_by_area()["reading"] and rule_id not in _ABOUT_RECORDS
        key = None if by_line else self.record_keys.get(ref)
        return f"{file_of(ref)}@{key}" if key else file_of(ref)

    def identities(self, finding: Finding) -> list[str]:
        # A leak is a trait of a whole set, and its refs are only the clearest examples.
        if not finding.refs or finding.rule in rules_by_area()["leaks"]:
            return [""]
        return [self.identity(finding.rule, ref) for ref in finding.refs]


def new_in(now: Findings, then: Findings) -> list[Finding]:
    """A warning that became an error is new; an error that became a warning is not."""
    errors = Findings([one for one in then.items if one.severity == "error"], then.record_keys)
    known = {"error": _Known(errors), "warning": _Known(then)}
    narrowed = (known[one.severity].without_known(one, now, "New") for one in now.items)
    return [one for one in narrowed if one]


def gone_from(then: Findings, now: Findings) -> list[Finding]:
    known = _Known(now)
    narrowed = (known.without_known(one, then, "Gone") for one in then.items)
    return [one for one in narrowed if one]


class _Known:
    """One run's findings, to be ticked off against those of another."""

    def __init__(self, findings: Findings) -> None:
        # Counted, because rows without a stem and findings without refs look alike.
        self._left: Counter[tuple[str, str]] = Counter()
        self._groups: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._members: dict[int, Counter[str]] = {}
        for number, finding in enumerate(findings.items):
            identities = findings.identities(finding)
            if is_relation(finding.rule):
                self._members[number] = Counter(identities)
                for identity in identities:
                    self._groups[finding.rule, identity].add(number)
            else:
                self._left.update((finding.rule, identity) for identity in identities)

    def without_known(self, finding: Finding, run: Findings, label: str) -> Finding | None:
        """The finding cut down to the refs that are not known, if it has any."""
        identities = run.identities(finding)
        left = self._left
        if is_relation(finding.rule):
            left = self._closest_group(finding.rule, identities)
        unknown = []
        for place, identity in enumerate(identities):
            if left[finding.rule, identity] > 0:
                left[finding.rule, identity] -= 1
            else:
                unknown.append(place)
        if not unknown:
            return None
        if len(unknown) == len(identities):
            return finding
        refs = tuple(finding.refs[place] for place in unknown)
        message = f"{label} for {listed(refs)}. {finding.message}"
        return finding.model_copy(update={"refs": refs, "message": message})

    def _closest_group(self, rule_id: str, identities: list[str]) -> Counter[tuple[str, str]]:
        """The members that the best fitting known group shares, if they are two or more."""
        groups = sorted((self._groups.get((rule_id, one), set()) for one in identities), key=len)
        # The largest set can be skipped: a group that shares two members is in another set too.
        candidates = sorted(set().union(*groups[:-1]))
        wanted = Counter(identities)
        overlaps = (_shared(wanted, self._members[number]) for number in candidates)
        best = max(overlaps, key=Counter.total, default=Counter[str]())
        if best.total() < 2:
            return Counter()
        return Counter({(rule_id, identity): count for identity, count in best.items()})


def _shared(one: Counter[str], other: Counter[str]) -> Counter[str]:
    # `&` walks its left side, and one large group can meet many small ones.
    return one & other if len(one) < len(other) else other & one
