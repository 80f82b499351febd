"""The planners that merge, move, rename, create, delete and roll up subjects."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from qwsync.core.bench import HIDDEN_STATUSES, Post, Subject
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import post_fields
from qwsync.core.fingerprint import decode_entities
from qwsync.core.question import FileRef, PostRef
from qwsync.core.words import counted, excerpt, listed
from qwsync.plan.changes import DeleteSubject, Plan, SetAside, SubjectFields
from qwsync.plan.checks import Storage
from qwsync.plan.edits import subject_named
from qwsync.plan.forecast import simulate
from qwsync.plan.history import SiteHistory
from qwsync.plan.report import PlanMaker, PlanReport
from qwsync.plan.subjects import SubjectResolver, alias_line, make_slug, name_key, name_problem
from qwsync.plan.wanted import Wanted, WantedQuestion, WantedSubject, subject_tree


class TidyReport(PlanReport):
    aliases: dict[str, str]  # for `[subjects.aliases]`, so that old packs still import

    @property
    def template(self) -> str:
        return "subjects_plan"

    @property
    def alias_lines(self) -> list[str]:
        return [alias_line(text, slug) for text, slug in self.aliases.items()]


class Tidying:
    """Call one method. Subjects are given by slug or name. A repeated command plans nothing."""

    def __init__(self, maker: PlanMaker) -> None:
        if not maker.bench.origin.has_all_types:
            raise QwsyncError(
                "An export of one post type has neither unused subjects nor parents. "
                "Export All content, or use a dump or the live site."
            )
        self._maker, self._bench = maker, maker.bench
        self._tree = subject_tree(maker.bench)
        self._history = SiteHistory(maker.bench)
        self._wanted = Wanted()
        self._notes: list[str] = []

    def merge(self, texts: Sequence[str], into: str) -> TidyReport:
        target, sources = self._named(into), self._remaining(texts)
        for source in sources.values():
            self._require_outside(target, source, "merged into")
            self._want(source.slug, None, f"merge into {target.slug}")
        for child in self._bench.subjects:
            if child.parent in sources and child.id not in sources:
                moved = replace(self._tree[child.slug], parent=target.slug)
                self._want(child.slug, moved, f"follow its parent into {target.slug}")
        for post in self._questions():
            if merged := [sources[at].slug for at in post.subject_ids if at in sources]:
                self._refile(post, f"move from {listed(merged)} to {target.slug}", [target.slug])
        return self._report(["merge", *texts, "--into", into], heir=target.slug)

    def move(self, text: str, under: str | None) -> TidyReport:
        subject, parent = self._named(text), None if under is None else self._named(under)
        if parent:
            self._require_outside(parent, subject, "moved under")
        moved = replace(self._tree[subject.slug], parent=parent.slug if parent else None)
        self._want(
            subject.slug, moved, f"move under {parent.slug}" if parent else "move to the top"
        )
        return self._report(["move", text, *(["--under", under] if under else ["--top"])])

    def rename(self, text: str, name: str | None, slug: str | None) -> TidyReport:
        new_slug = None if slug is None else _slug_of(slug)
        old = make_slug(unquote(text))
        is_done = old not in self._tree and self._history.former_slugs.get(old) == new_slug
        subject = self._named(new_slug if new_slug and is_done else text)
        now = self._tree[subject.slug]
        new_name = now.name if name is None else _name_of(name)
        renamed = SubjectFields(new_slug or now.slug, new_name, now.parent)
        if name is not None:
            self._require_storable(renamed)
        rival = self._tree.get(renamed.slug) if renamed.slug != now.slug else None
        if name_key(renamed.name) != name_key(now.name):
            rival = rival or self._namesake(renamed)
        if rival:
            raise QwsyncError(
                f"The subject {rival.slug}, “{rival.name}”, is there already. To make the two one, "
                f"use qwsync subjects merge {now.slug} --into {rival.slug}."
            )
        self._want(now.slug, renamed, "rename")
        return self._report(["rename", text, *_given(name=name, slug=slug)])

    def create(self, name: str, under: str | None, slug: str | None) -> TidyReport:
        parent = None if under is None else self._named(under).slug
        new = SubjectFields(_slug_of(name if slug is None else slug), _name_of(name), parent)
        self._require_storable(new)
        if same := self._namesake(new):
            if slug is not None and same.slug != new.slug:
                raise QwsyncError(
                    f"“{same.name}” is there already, as {same.slug}. To change its slug, use "
                    f"qwsync subjects rename {same.slug} --slug {new.slug}."
                )
            self._skip(same.slug, "is there already")
        elif other := self._tree.get(new.slug):
            place = f"under {other.parent}" if other.parent else "at the top"
            raise QwsyncError(
                f"The slug {new.slug} belongs to “{other.name}”, {place}. Give another with --slug."
            )
        else:
            self._want(new.slug, new, f"create “{new.name}”")
        return self._report(["create", name, *_given(under=under, slug=slug)])

    def delete(self, texts: Sequence[str]) -> TidyReport:
        going = self._remaining(texts)
        filed = Counter(at for post in self._questions() for at in post.subject_ids)
        children = Counter(one.parent for one in self._bench.subjects if one.id not in going)
        for one in going.values():
            holds = [counted(filed[one.id], "question")] * bool(filed[one.id])
            holds += [counted(children[one.id], "child", "children")] * bool(children[one.id])
            if holds:
                raise QwsyncError(
                    f"{one.slug} has {listed(holds)}, counting drafts and the trash. Keep them in "
                    f"another subject with qwsync subjects merge {one.slug} --into SLUG."
                )
            self._want(one.slug, None, "delete: it is empty")
        return self._report(["delete", *texts])

    def delete_empty(self) -> TidyReport:
        used = {at for post in self._questions() for at in post.subject_ids}
        used = used.union(*(self._bench.ancestor_ids[at] for at in used))
        for one in self._bench.subjects:
            if one.id not in used:
                self._want(one.slug, None, "delete: its branch has no question")
        return self._report(["delete", "--empty"])

    def roll_up(self) -> TidyReport:
        bench = self._bench
        if self._maker.config.plugin.nested_pools:
            self._notes.append("With plugin.nested_pools, a subject has its descendants' questions")
            return self._report(["roll-up"])
        for post in (post for post in bench.posts if post.status not in HIDDEN_STATUSES):
            above = {up for at in post.subject_ids for up in bench.ancestor_ids[at]}
            if slugs := sorted(bench.slug_by_id[at] for at in above.difference(post.subject_ids)):
                self._refile(post, f"file under {listed(slugs)} too", slugs)
        return self._report(["roll-up"])

    def _named(self, text: str) -> Subject:
        return subject_named(text, self._bench)

    def _remaining(self, texts: Sequence[str]) -> dict[int, Subject]:
        """By term ID. One that a plan has deleted is skipped; any other unknown one is a slip."""
        found, deleted = {}, dict(self._deleted())
        for text in texts:
            gone = deleted.get(unquote(text).strip().lower())
            # Its name may be that of another subject, which was not meant.
            if gone and gone not in self._tree:
                self._skip(gone, "is gone already")
            else:
                subject = self._named(text)
                found[subject.id] = subject
        return found

    def _deleted(self) -> Iterator[tuple[str, str]]:
        """Each text that stood for a subject that a plan deleted, with its slug."""
        in_use = {one.name.lower() for one in self._bench.subjects}
        for plan, _ in self._history.applied():
            for one in plan.subject_changes:
                if isinstance(one, DeleteSubject):
                    yield unquote(one.slug), one.slug
                    if one.before.name.lower() not in in_use:
                        yield one.before.name.lower(), one.slug

    def _questions(self) -> Iterator[Post]:
        return (post for post in self._bench.posts if post.status != "auto-draft")

    def _require_outside(self, target: Subject, subject: Subject, verb: str) -> None:
        if target == subject:
            raise QwsyncError(f"{subject.slug} can't be {verb} itself.")
        if subject.id in self._bench.ancestor_ids[target.id]:
            raise QwsyncError(
                f"{subject.slug} can't be {verb} its descendant {target.slug}. "
                f"Move {target.slug} out of it first."
            )

    def _require_storable(self, fields: SubjectFields) -> None:
        if problem := name_problem(fields, Storage(self._bench)):
            raise QwsyncError(f"Choose another name: {problem}.")

    def _namesake(self, fields: SubjectFields) -> SubjectFields | None:
        """Among its siblings."""
        siblings = (one for one in self._tree.values() if one.parent == fields.parent)
        return next((one for one in siblings if name_key(one.name) == name_key(fields.name)), None)

    def _want(self, slug: str, fields: SubjectFields | None, reason: str) -> None:
        if fields == self._tree.get(slug):
            self._skip(slug, "is so already")
        else:
            self._wanted.subjects[slug] = WantedSubject(fields, reason)

    def _skip(self, slug: str, reason: str) -> None:
        self._wanted.questions.append(SetAside(FileRef(f"subject:{slug}"), "skip", reason))
        self._notes.append(f"{slug} {reason}")

    def _refile(self, post: Post, reason: str, more: Sequence[str]) -> None:
        """It also leaves the subjects that are to go."""
        fields, wanted = post_fields(self._bench, post), self._wanted.subjects
        kept = (slug for slug in fields.subjects if slug not in wanted or wanted[slug].fields)
        after = replace(fields, subjects=tuple(sorted({*kept, *more})))
        self._wanted.questions.append(WantedQuestion(PostRef(post.id), reason, after, post.id))

    def _report(self, words: list[str], heir: str | None = None) -> TidyReport:
        report = self._maker.report(shlex.join(["subjects", *map(excerpt, words)]), self._wanted)
        parts = {**dict(report), "command": f"subjects {words[0]}", "notes": self._notes}
        return TidyReport(**parts, aliases=self._aliases(report.plan, heir))

    def _aliases(self, plan: Plan, heir: str | None) -> dict[str, str]:
        """The texts that mean a changed subject today, and would no longer mean what it becomes."""
        bench, config = self._bench, self._maker.config
        becomes = {
            one.slug: heir if isinstance(one, DeleteSubject) else one.after.slug
            for one in plan.subject_changes
            if one.slug in self._tree
        }
        if not any(becomes.values()):
            return {}
        known, former = config.subjects.aliases, self._history.former_slugs
        now = SubjectResolver(bench.subjects, known, None, former)
        then = SubjectResolver(simulate(bench, plan.changes, config.plugin).subjects, known)
        names = [self._tree[slug].name for slug in becomes]
        aliases: dict[str, tuple[str, str]] = {}  # an alias holds for any case
        for text in (*known, *map(unquote, [*becomes, *former]), *names):
            old = now.resolve(text)
            new = becomes.get(old) if isinstance(old, str) else None
            is_old_slug = text == unquote(str(old)) and new != old
            if new and (is_old_slug or then.resolve(text) != new or text in then.guesses):
                aliases.setdefault(text.casefold(), (text, unquote(new)))
        return dict(aliases.values())


def _name_of(text: str) -> str:
    return " ".join(decode_entities(text).split())


def _slug_of(text: str) -> str:
    slug = make_slug(unquote(text))
    if slug in ("", "0"):  # WordPress takes 0 for none
        raise QwsyncError(f"“{excerpt(text)}” gives no slug. Give one with letters, as --slug.")
    return slug


def _given(**flags: str | None) -> list[str]:
    return [word for flag, text in flags.items() if text for word in (f"--{flag}", text)]
