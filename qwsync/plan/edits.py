"""The planner for `edit`: one change to every question that a query matches."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from qwsync.core.bench import HIDDEN_STATUSES, Bench, Post, Subject
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import FIELDS, Fields, changed_fields, post_fields, question_of
from qwsync.core.query import suggestion
from qwsync.core.question import PostRef
from qwsync.core.report import Finding
from qwsync.core.rules.plans import RECORD_HELD
from qwsync.core.rules.questions import EDIT_REJECTED
from qwsync.core.search import folded
from qwsync.core.words import counted, excerpt, listed
from qwsync.match.keys import stems_alike
from qwsync.match.pairs import pair_key
from qwsync.plan.changes import Counterpart, SetAside
from qwsync.plan.checks import Checks, Storage, rejected
from qwsync.plan.likeness import identity_of
from qwsync.plan.report import PlanMaker, PlanReport
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion

SETTABLE = ("status", "difficulty", "lang", "source", "explanation")
_STATUSES = ("publish", "draft", "trash")


@dataclass(frozen=True)
class BulkEdit:
    values: Mapping[str, str]  # by field
    add_subjects: Sequence[str] = ()  # slugs or names
    remove_subjects: Sequence[str] = ()
    replacement: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        if not (self.values or self.add_subjects or self.remove_subjects or self.replacement):
            raise QwsyncError(
                "Say what to change: --set, --add-subject, --remove-subject or --replace."
            )
        if self.replacement and not self.replacement[0]:
            raise QwsyncError("--replace needs the text to look for, and then the new text.")
        for name, value in self.values.items():
            if name not in SETTABLE:
                hint = " Subjects take --add-subject and --remove-subject, and texts --replace."
                raise QwsyncError(f"--set takes no “{name}”.{suggestion(name, SETTABLE)}{hint}")
            known = _STATUSES if name == "status" else FIELDS[name].values
            if known and value not in known:
                raise QwsyncError(f"--set takes no {name} “{value}”.{suggestion(value, known)}")

    def __str__(self) -> str:
        """As flags, for the site's history."""
        flags: list[tuple[str, ...]] = [
            ("--set", f"{name}={value}") for name, value in self.values.items()
        ]
        flags += [("--add-subject", one) for one in self.add_subjects]
        flags += [("--remove-subject", one) for one in self.remove_subjects]
        flags += [("--replace", *self.replacement)] if self.replacement else []
        return shlex.join(excerpt(word) for flag in flags for word in flag)


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """From the values of --set."""
    values: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise QwsyncError(f"--set takes FIELD=VALUE, as in status=draft, not “{text}”.")
        name, value = name.strip().lower(), value.strip()
        value = value.lower() if name in ("status", "difficulty") else value
        if values.setdefault(name, value) != value:
            raise QwsyncError(f"--set gives the {name} two values. Keep one.")
    return values


def subject_named(text: str, bench: Bench) -> Subject:
    """By its slug or, failing that, by a name that no other subject has."""
    wanted = folded(text)
    by_slug = [
        one for one in bench.subjects if text.strip().lower() in (one.slug, unquote(one.slug))
    ]
    found = by_slug or [one for one in bench.subjects if folded(one.name) == wanted]
    slugs = [unquote(one.slug) for one in found or bench.subjects]
    if not found:
        raise QwsyncError(f"The site has no subject “{text}”.{suggestion(text, slugs)}")
    if len(found) > 1:
        raise QwsyncError(f"Several subjects are named “{text}”. Give a slug: {listed(slugs)}.")
    return found[0]


def report_edit(maker: PlanMaker, query: str, posts: Sequence[Post], edit: BulkEdit) -> PlanReport:
    checks = Checks(maker.config.plugin, Storage(maker.bench), maker.decisions)
    planner = _EditPlanner(maker.bench, posts, edit, checks)
    maker.results.findings += planner.findings()
    return maker.report(f"edit {shlex.quote(excerpt(query, 200))} {edit}", planner.wanted())


class _EditPlanner:
    def __init__(self, bench: Bench, posts: Sequence[Post], edit: BulkEdit, checks: Checks) -> None:
        self._bench, self._edit, self._checks = bench, edit, checks
        self._added = {subject_named(text, bench).slug for text in edit.add_subjects}
        self._removed = {subject_named(text, bench).slug for text in edit.remove_subjects}
        if both := self._added & self._removed:
            raise QwsyncError(f"{listed(sorted(both))} can't be both added and removed.")
        self._shown_anew: dict[int, Fields] = {}  # what may now repeat another question
        self._outcomes = {post.id: self._outcome(post) for post in posts}
        self._hold_duplicates()

    def wanted(self) -> Wanted:
        return Wanted(list(self._outcomes.values()))

    def findings(self) -> Iterator[Finding]:
        aside = [one for one in self._outcomes.values() if isinstance(one, SetAside)]
        by_reason = defaultdict(list)
        for one in (one for one in aside if one.action == "reject"):
            by_reason[one.reason].append(one.ref)
        for reason, refs in by_reason.items():
            message = f"{counted(len(refs), 'question')} ({listed(refs, 5)}): {reason}."
            yield EDIT_REJECTED.finding(message, refs)
        if held := [one.ref for one in aside if one.action == "review"]:
            message = f"{counted(len(held), 'question waits', 'questions wait')} for a verdict."
            yield RECORD_HELD.finding(message, held)

    def _outcome(self, post: Post) -> Outcome:
        ref, before = PostRef(post.id), post_fields(self._bench, post)
        after = self._edited(before)
        names = changed_fields(before, after)
        if not names:
            return SetAside(ref, "skip", "the edit changes nothing in it")
        if post.status == "auto-draft":
            return SetAside(ref, "skip", "an auto-draft is the editor's blank form")
        # Fields leave out what is broken, so writing them would lose it.
        if "choices" in names and before.correct_idx is None:
            return rejected(ref, before, ["its key or one of its choices is broken"])
        if problems := self._checks.problems(after, before):
            return rejected(ref, after, problems)
        if held := self._checks.hold_for_markup(ref, after, before):
            return held
        comes_out = "status" in names and (after.status == "publish" or before.status == "trash")
        if after.status != "trash" and (comes_out or {"stem", "choices", "lang"} & set(names)):
            self._shown_anew[post.id] = after
        return WantedQuestion(ref, f"change the {listed(names)}", after, post.id)

    def _edited(self, fields: Fields) -> Fields:
        if self._edit.replacement:
            old, new = self._edit.replacement
            fields = replace(
                fields,
                stem=fields.stem.replace(old, new),
                choices=tuple(choice.replace(old, new) for choice in fields.choices),
                explanation=fields.explanation.replace(old, new),
            )
        for name, value in self._edit.values.items():
            fields = FIELDS[name].set_to(fields, value)
        if self._added or self._removed:
            subjects = self._added.union(fields.subjects) - self._removed
            fields = replace(fields, subjects=tuple(sorted(subjects)))
        return fields

    def _hold_duplicates(self) -> None:
        """Only questions that will share a stem, or do so now, are compared."""
        if not self._shown_anew:
            return
        present = (
            post
            for post in self._bench.posts
            if post.status not in HIDDEN_STATUSES or post.id in self._shown_anew
        )
        posts = {post.id: post for post in present}
        stems = [(post.id, post.stem) for post in posts.values()]
        stems += [(post_id, fields.stem) for post_id, fields in self._shown_anew.items()]
        rivals = {
            at: _Rival(at, post_fields(self._bench, posts[at]), self._outcomes.get(at))
            for at in sorted(stems_alike(stems, self._shown_anew))
        }
        # A question that is held stays as it is, and another's edit may then repeat it.
        while self._hold_among(rivals):
            pass

    def _hold_among(self, rivals: dict[int, "_Rival"]) -> bool:
        """Whether any is held. Of two that become alike, the earlier goes ahead."""
        is_any_held = False
        standing: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for post_id, one in sorted(rivals.items(), key=lambda rival: rival[0] in self._shown_anew):
            alike = standing[one.identity[:2]]
            others = (rivals[other] for other in alike) if post_id in self._shown_anew else ()
            aside = next(filter(None, (self._hold(one, other) for other in others)), None)
            if aside:
                self._outcomes[post_id], rivals[post_id] = aside, _Rival(one.post_id, one.before)
                del self._shown_anew[post_id]
                is_any_held = True
            else:
                alike.append(post_id)
        return is_any_held

    def _hold(self, one: "_Rival", other: "_Rival") -> SetAside | None:
        if not one.comes_to_repeat(other):
            return None
        ref, reason = PostRef(one.post_id), f"would be a duplicate of post {other.post_id}"
        key = pair_key(question_of("", one.after), question_of("", other.after))
        verdict = self._checks.decisions.verdict(key)
        if verdict == "keep both":
            return None
        if verdict == "same":
            return SetAside(ref, "skip", f"{reason}; the verdict is same")
        counterpart = Counterpart(PostRef(other.post_id), other.after)
        return SetAside(ref, "review", reason, one.after, counterpart, key, ("keep both", "same"))


class _Rival:
    """A question before and after the edit."""

    def __init__(self, post_id: int, before: Fields, outcome: Outcome | None = None) -> None:
        self.post_id, self.before = post_id, before
        self.after = outcome.fields if isinstance(outcome, WantedQuestion) else before
        self.identity = identity_of(self.after)
        self._former = identity_of(before)

    def comes_to_repeat(self, other: "_Rival") -> bool:
        """Two copies that are there already are no reason, unless both become published."""
        now, then = (
            {self.before.status, other.before.status},
            {self.after.status, other.after.status},
        )
        if "trash" in then or not self.identity.matches(other.identity):
            return False
        return (
            "trash" in now or then == {"publish"} != now or not self._former.matches(other._former)
        )
