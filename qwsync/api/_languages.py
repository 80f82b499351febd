"""`languages`, and the sheet for a translator."""

from dataclasses import dataclass
from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target, read_library
from qwsync.audit.language_report import LanguagesReport, Surveyor, run_languages
from qwsync.audit.languages import Stock
from qwsync.audit.state import find_pools
from qwsync.audit.sufficiency import require_language
from qwsync.bench.load import load_bench
from qwsync.config import Config, load_config
from qwsync.core.bench import Bench, Post
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume, Library
from qwsync.decisions import load_decisions
from qwsync.export.translation_sheet import TranslationJob, write_translation_sheet
from qwsync.match.embeddings import Embed, embedder
from qwsync.plan.history import SiteHistory
from qwsync.plan.translations import imported_translations

__all__ = ["languages"]


def languages(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    embed: bool | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> LanguagesReport:
    """Say what each language can play, and find wrong labels and translations that disagree.

    `lang` is the language to translate from.
    """
    settings = load_config(config)
    files, source = as_paths(paths), settings.optional_bench(as_target(bench))
    if not files and source is None:
        raise QwsyncError("Nothing to look at. Give question files, --bench or --wp.")
    request = settings.request(lang, count, difficulty, type)
    model = embedder(settings, embed, multilingual=True)
    assume = Assume(assume_lang, assume_difficulty)
    library = read_library(files, settings, assume) if files else Library()
    site = load_bench(source, settings, details=True) if source else None
    stock = _stock(site, request, settings) if site else None
    return run_languages(library, stock, request, surveyor_of(site, settings, model))


def _stock(site: Bench, request: Request, settings: Config) -> Stock:
    require_language(site, request, settings.plugin)
    return Stock(site, find_pools(site, request, settings.plugin), request, settings.plugin)


def surveyor_of(site: Bench | None, settings: Config, model: Embed | None) -> Surveyor:
    imported = None
    if site and site.details and site.origin.kind != "wxr":
        imported = list(imported_translations(site, SiteHistory(site)))
    return Surveyor(settings.plugin, load_decisions(settings.folder), model, imported)


@dataclass(frozen=True)
class TranslateOptions:
    lang: str | None
    from_lang: str | None
    fill_gaps: bool
    count: int | None
    embed: bool | None

    def check(self, form: str, of_plan: bool) -> None:
        if self.lang is None:
            if self != TranslateOptions(None, None, False, None, None):
                raise QwsyncError(
                    "--from-lang, --fill-gaps, --count and --embed go with --translate LANG."
                )
        elif of_plan:
            raise QwsyncError("--translate takes a bench's questions. Give a bench, not a plan.")
        elif form not in ("xlsx", "csv"):
            raise QwsyncError(f"A sheet to translate is xlsx or CSV, not {form}.")


def write_to_translate(
    site: Bench,
    posts: list[Post] | None,
    options: TranslateOptions,
    form: str,
    file: Path,
    settings: Config,
) -> Results:
    """With `posts`, only those are offered."""
    stock = _stock(site, settings.request(None, options.count, "prog", "mixed"), settings)
    job = TranslationJob.of(stock, options.lang or "", options.from_lang)
    surveyor = surveyor_of(site, settings, embedder(settings, options.embed, multilingual=True))
    surveyed = Results()
    survey = surveyor.survey(site.questions, site, surveyed)
    results = Results(findings=list(site.origin.findings))
    if sorted([job.lang.lower(), job.from_lang.lower()]) in map(sorted, survey.found.not_compared):
        key = "translation.across_scripts"
        results.not_evaluated[key] = surveyed.not_evaluated[key]
    originals = stock.originals(job.from_lang, job.lang, survey.versions())
    if posts is not None:
        chosen = {str(post.id) for post in posts}
        originals = [one for one in originals if one.ref in chosen]
    return write_translation_sheet(stock, job, originals, options.fill_gaps, form, file, results)
