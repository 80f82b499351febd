"""A record on its way to a step, and the checks that any text must pass to be written."""

from dataclasses import dataclass, replace
from typing import Any

from qwsync.core.assumptions import Plugin
from qwsync.core.fields import Fields, question_of
from qwsync.core.question import Question
from qwsync.core.validator import violations
from qwsync.core.words import listed
from qwsync.decisions import Decisions
from qwsync.plan.intake import Pack
from qwsync.plan.keys import ImportKey, short_hash
from qwsync.plan.markup import active_markup
from qwsync.plan.model import Action, Step
from qwsync.plan.storable import Storage
from qwsync.plan.subjects import SubjectResolver, Unresolved

_HINTS = {"lang_invalid": "--assume-lang", "no_difficulty_term": "--assume-difficulty"}


@dataclass(slots=True, eq=False)
class Record:
    pack: Pack
    question: Question
    key: ImportKey

    def step(self, action: Action, reason: str, **parts: Any) -> Step:
        ref, file = self.question.ref, self.pack.path
        return Step(ref=ref, action=action, reason=reason, file=file, **parts)


def texts_of(fields: Fields) -> tuple[str, ...]:
    return (fields.stem, *fields.choices, fields.explanation)


@dataclass
class Checks:
    plugin: Plugin
    storage: Storage
    subjects: SubjectResolver
    decisions: Decisions

    def resolved(self, fields: Fields) -> tuple[Fields, list[str]]:
        """The fields with the site's slugs, and why any subject has none."""
        outcomes = [self.subjects.resolve(text) for text in fields.subjects]
        problems = [one.reason for one in outcomes if isinstance(one, Unresolved)]
        if problems:
            return fields, problems
        slugs = {one for one in outcomes if isinstance(one, str)}
        return replace(fields, subjects=tuple(sorted(slugs))), []

    def problems(self, fields: Fields, source: str = "") -> list[str]:
        """Why the site could not take these fields, whose subjects are resolved."""
        broken = violations(question_of("", fields), self.plugin)
        new = self.subjects.new
        found = (
            f"breaks {listed([_with_hint(rule, fields) for rule in broken])}" if broken else None,
            self.storage.problem("posts", [fields.stem])
            or self.storage.problem("postmeta", [*fields.choices, fields.explanation, source]),
            self.storage.problem("terms", [new[s].name for s in fields.subjects if s in new]),
        )
        return [problem for problem in found if problem]

    def hold_for_markup(
        self, record: Record, fields: Fields, already_there: tuple[str, ...] = ()
    ) -> Step | None:
        texts = [text for text in texts_of(fields) if "<" in text and text not in already_there]
        found = next(filter(None, map(active_markup, texts)), None)
        if found is None:
            return None
        reason = f"has markup that could run in a browser: {found}"
        return self.hold(record, fields, reason, short_hash("markup", sorted(texts_of(fields))))

    def hold(
        self, record: Record, fields: Fields, reason: str, key: str, **parts: Any
    ) -> Step | None:
        """A review of one record, or what its verdict makes of it: None to go ahead."""
        verdict = self.decisions.verdict(key)
        if verdict == "import":
            return None
        if verdict == "skip":
            return record.step("skip", f"{reason}; the verdict is skip")
        verdicts = ("import", "skip")
        return record.step(
            "review", reason, record=fields, verdict_key=key, verdicts=verdicts, **parts
        )


def rejected(record: Record, fields: Fields, problems: list[str]) -> Step:
    return record.step("reject", "; ".join(problems), record=fields)


def _with_hint(rule: str, fields: Fields) -> str:
    is_given = rule == "lang_invalid" and fields.lang
    return (
        f"{rule} (none is given: see {_HINTS[rule]})" if rule in _HINTS and not is_given else rule
    )
