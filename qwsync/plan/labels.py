"""The languages of a plan's records: found from the text where none is named, else checked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from qwsync.audit.labels import misspelt_labels
from qwsync.core.fields import Fields
from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.core.rules.languages import WRONG_LANGUAGE
from qwsync.core.words import counted, listed
from qwsync.match.languages.labels import Labeller, WrongLabel
from qwsync.plan.changes import SetAside
from qwsync.plan.checks import Checks
from qwsync.plan.likeness import ImportKey
from qwsync.plan.links import PackRecord


class RecordLabels:
    def __init__(
        self, records: Sequence[PackRecord], in_use: Iterable[str | None], checks: Checks
    ) -> None:
        """Gives each record that names no language the one that its text shows."""
        self._checks = checks
        named = (record.question.lang for record in records if record.question)
        self._labeller = Labeller([*in_use, *named], checks.plugin.default_lang)
        self._wrong: dict[str, WrongLabel] = {}  # by ref
        self._held: dict[str, list[str]] = defaultdict(list)  # refs, by the reason
        self._questions: list[Question] = []
        self.given: dict[str, Counter[str]] = defaultdict(Counter)  # by file
        unlabelled = (one for one in records if one.question and not one.question.lang)
        # A row that names its post says nothing with an empty cell.
        for of_file in _by_file(one for one in unlabelled if not (one.row and one.row.post_id)):
            self._give_labels(of_file)

    def _give_labels(self, records: list[PackRecord]) -> None:
        questions = [record.question for record in records if record.question]
        labels = self._labeller.guess(questions)
        for record, question, label in zip(records, questions, labels, strict=True):
            if label:
                record.question = replace(question, lang=label)
                record.key = ImportKey.of(record.question)
                self.given[record.pack.path][label] += 1

    def check(self, records: Iterable[PackRecord]) -> None:
        for of_file in _by_file(records):
            questions = [record.question for record in of_file if record.question]
            self._questions += questions
            wrong = self._labeller.wrong_in_file(questions)
            self._wrong |= {one.question.ref: one for one in wrong}

    def hold(self, record: PackRecord, fields: Fields) -> SetAside | None:
        if (wrong := self._wrong.get(record.ref)) is None:
            return None
        reason = f"{WRONG_LANGUAGE.id}: its text {wrong.in_words}"
        held = self._checks.hold(record.ref, fields, reason, wrong.key)
        if held and held.action == "review":
            self._held[wrong.in_words].append(record.ref)
        return held

    def findings(self) -> list[Finding]:
        found = misspelt_labels(self._questions, self._labeller.usual)
        for in_words, refs in self._held.items():
            message = f"The text of {counted(len(refs), 'record')} ({listed(refs, 3)}) {in_words}."
            found.append(WRONG_LANGUAGE.finding(message, refs, "warning"))
        return found


def _by_file(records: Iterable[PackRecord]) -> list[list[PackRecord]]:
    by_pack = defaultdict(list)
    for record in records:
        by_pack[record.pack].append(record)
    return list(by_pack.values())
