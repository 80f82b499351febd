"""The `languages` report: labels, links between translations, and what each language can play."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import comb
from typing import TYPE_CHECKING

from pydantic import Field

from qwsync.audit.labels import measure_labels
from qwsync.audit.languages import LanguageStanding, Stock, SubjectPool, Versions, measure_languages
from qwsync.audit.translations import (
    ImportedTranslation,
    differing_details,
    differing_keys,
    outdated,
)
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.capacity import Pool, Request, Shortfall
from qwsync.core.collector import collector_paused
from qwsync.core.question import Question
from qwsync.core.report import NotEvaluated, Report, Results, Value
from qwsync.core.words import listed
from qwsync.corpus.model import Library, Skipped
from qwsync.decisions import Decisions
from qwsync.match.duplicates import duplicate_groups
from qwsync.match.languages.labels import Labeller
from qwsync.match.languages.links import Translations, find_translations, link_key

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

_NO_HISTORY = NotEvaluated("needs the site's history, which files and WXR exports don't hold")
_COLUMNS = 6  # languages in the table of subjects


class LinkRow(Value):
    a: str
    b: str
    certain: bool  # qwsync imported it, or a verdict confirms it
    key: str  # under which decisions.toml holds a verdict on it


@dataclass(frozen=True)
class SubjectLine:
    slug: str
    pools: list[SubjectPool | None]  # by language


class LanguagesReport(Report):
    command: str = "languages"
    languages: list[LanguageStanding]
    groups: list[list[str]]
    links: list[LinkRow]
    request: Request = Field(exclude=True)
    skipped: list[Skipped] = Field(exclude=True)

    @property
    def columns(self) -> list[LanguageStanding]:
        return [one for one in self.languages if one.subjects][:_COLUMNS]

    @property
    def subject_lines(self) -> list[SubjectLine]:
        """Those nearest to playable in any language come first."""
        pools = [{one.slug: one for one in of.subjects} for of in self.columns]
        slugs = dict.fromkeys(slug for of_language in pools for slug in of_language)
        lines = [SubjectLine(slug, [one.get(slug) for one in pools]) for slug in slugs]
        return sorted(lines, key=lambda line: sorted(self.lack(one).total for one in line.pools))

    def lack(self, pool: SubjectPool | None) -> Shortfall:
        return pool.shortfall if pool else Pool().shortfall(self.request)


@dataclass
class Survey:
    """The questions under their right labels, and which of them translate each other."""

    questions: list[Question]
    relabelled: dict[str, str]  # by ref
    found: Translations

    def versions(self) -> Versions:
        languages: dict[str, set[str]] = defaultdict(set)
        for group in self.found.groups:
            labels = {(one.lang or "").lower() for one in group}
            languages.update((one.ref, labels) for one in group)
        first_copy: dict[str, str] = {}
        for copies in duplicate_groups(self.questions):
            shared = set[str]().union(*(languages[one.ref] for one in copies))
            languages.update((one.ref, shared) for one in copies)
            first_copy.update((one.ref, copies[0].ref) for one in copies)
        right_label = {ref: label.lower() for ref, label in self.relabelled.items()}
        return Versions(languages, first_copy, right_label)


@dataclass(frozen=True)
class Surveyor:
    plugin: Plugin
    decisions: Decisions
    embed: "Embed | None"
    imported: Sequence[ImportedTranslation] | None  # None where the site's history is unknown

    def survey(self, questions: list[Question], bench: Bench | None, results: Results) -> Survey:
        right = measure_labels(questions, bench, self.plugin, self.decisions, results)
        questions = [replace(q, lang=right[q.ref]) if q.ref in right else q for q in questions]
        known = [one.refs for one in self.imported or ()]
        found = find_translations(questions, known, self.decisions, self.embed)
        if found.not_compared:
            pairs = listed([f"{a} with {b}" for a, b in found.not_compared])
            why = f"spelling can't link {pairs}, which have different scripts; add --embed"
            results.measure("translation.across_scripts", NotEvaluated(why))
        return Survey(questions, right, found)


@collector_paused()
def run_languages(
    library: Library, stock: Stock | None, request: Request, surveyor: Surveyor
) -> LanguagesReport:
    bench, results = stock.bench if stock else None, Results(findings=list(library.findings))
    questions = list(bench.questions) if bench else []
    results.findings += bench.origin.findings if bench else []
    questions += list(_labelled_records(library, questions, surveyor.plugin))
    results.measure("lang.unlabelled", sum(not one.lang for one in questions))
    survey = surveyor.survey(questions, bench, results)
    found, imported = survey.found, surveyor.imported

    results.measure("translation.groups", len(found.groups))
    for name, findings in (
        ("key_differs", list(differing_keys(found, imported or ()))),
        ("differs", list(differing_details(found.sure_groups))),
        ("outdated", list(outdated(bench, imported or (), surveyor.decisions)) if bench else []),
    ):
        results.measure(f"translation.{name}", len(findings))
        results.findings += findings
    if imported is None:
        results.measure("translation.outdated", _NO_HISTORY)
    in_use = {one.lang.lower() for one in survey.questions if one.lang}
    if len(found.not_compared) == comb(len(in_use), 2) > 0 and not found.groups:
        keys = ("translation.groups", "translation.key_differs", "translation.differs")
        results.skip(keys, NotEvaluated(results.not_evaluated["translation.across_scripts"]))
    return LanguagesReport.of(
        results,
        languages=measure_languages(
            questions, stock, results, survey.versions() if stock else None
        ),
        groups=[[one.ref for one in group] for group in found.groups],
        links=[
            LinkRow(a=one.a.ref, b=one.b.ref, certain=one.is_certain, key=link_key(one.a, one.b))
            for one in found.links
        ],
        request=request,
        skipped=library.skipped,
    )


def _labelled_records(
    library: Library, on_bench: Sequence[Question], plugin: Plugin
) -> Iterator[Question]:
    """A record that names no language gets the one that a plan would give it."""
    files = [corpus.questions for corpus in library.originals]
    in_use = [one.lang for questions in (on_bench, *files) for one in questions]
    labeller = Labeller(in_use, plugin.default_lang)
    for questions in files:
        labels = iter(labeller.guess([one for one in questions if not one.lang]))
        yield from (one if one.lang else replace(one, lang=next(labels)) for one in questions)
