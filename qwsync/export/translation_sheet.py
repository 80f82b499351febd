"""The sheet for a translator: each question that a language lacks, beside empty cells."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from qwsync.audit.languages import Stock
from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.core.validator import violations
from qwsync.core.words import excerpt, listed
from qwsync.corpus import vocabulary
from qwsync.corpus.formats.sheet import Sheet, write_csv, write_xlsx
from qwsync.corpus.model import TranslationStamp
from qwsync.corpus.translated import BESIDE, LETTERS, SITE, STAMP, stamp_text
from qwsync.files import replacing
from qwsync.match.languages.codes import language_of, usual_spellings
from qwsync.plan.translations import original_of, text_digest

_FEWEST_CHOICE_COLUMNS = 4
_FOR_THE_READER = {"Original answer": 9, "Helps to complete": 24}


@dataclass(frozen=True)
class TranslationJob:
    lang: str
    from_lang: str

    @classmethod
    def of(cls, stock: Stock, typed: str, typed_source: str | None) -> "TranslationJob":
        """Both languages as the bank spells them."""
        labels = Counter(post.lang for post in stock.bench.scanned if post.lang)
        lang = _spelt_as_usual("--translate", typed, labels, stock)
        source = stock.source_for(lang)
        if typed_source is not None:
            source = _spelt_as_usual("--from-lang", typed_source, labels, stock)
        if source is None or source.lower() == lang.lower():
            raise QwsyncError(f"There is no other language than {lang} to translate from.")
        if source.lower() not in map(str.lower, labels):
            others = listed([excerpt(label, 20) for label, _ in labels.most_common()])
            raise QwsyncError(f"No question is in {source}. Give --from-lang one of: {others}.")
        return cls(lang, source)


def _spelt_as_usual(flag: str, typed: str, labels: Counter[str], stock: Stock) -> str:
    label, plugin = vocabulary.language(typed.strip()), stock.plugin
    if label not in labels and "-" not in label:
        label = language_of(label)
    label = usual_spellings({label: 0} | labels, plugin.default_lang).get(label, label)
    if not plugin.lang_pattern.fullmatch(label):
        raise QwsyncError(f'{flag} "{excerpt(typed, 40)}" is no language code such as de or pt-BR.')
    return label


def write_translation_sheet(
    stock: Stock,
    job: TranslationJob,
    originals: Sequence[Question],
    fill_gaps: bool,
    form: str,
    path: Path,
    results: Results,
) -> Results:
    # The site can count a question that breaks a rule, but its translation would be rejected.
    valid = [one for one in originals if not violations(one, stock.plugin)]
    completing, gained = stock.completing(job.lang, job.from_lang, valid)
    first = {one.ref for one in completing}
    questions = completing + ([] if fill_gaps else [one for one in valid if one.ref not in first])

    widest = max([_FEWEST_CHOICE_COLUMNS, *(len(one.choices) for one in questions)])
    to_fill = {"Question": 50} | {f"Option {letter}": 20 for letter in LETTERS[:widest]}
    to_fill["Explanation"] = 45
    columns = {name: width for own, width in to_fill.items() for name in (BESIDE[own], own)}
    site, opened = stock.bench.origin.home_url or "", set(gained)
    rows = (
        [*_cells(one, job.lang, widest, opened if one.ref in first else ()), site]
        for one in questions
    )
    sheet = Sheet(
        "Translate", columns | _FOR_THE_READER | {STAMP: 32, SITE: 28}, rows, len(questions)
    )
    with replacing(path) as partial:
        (write_xlsx if form == "xlsx" else write_csv)(sheet, partial)

    results.measure("export.written", len(questions))
    results.measure("export.left_out", len(originals) - len(valid))
    results.measure("export.translate", job.lang)
    results.measure("export.from_lang", job.from_lang)
    results.measure("export.count", stock.request.count)
    results.measure("export.completing", len(completing))
    results.measure("export.become_playable", gained)
    return results


def _cells(question: Question, lang: str, widest: int, opened: Collection[str]) -> list[str]:
    assert question.correct_idx is not None
    original, key = original_of(question), question.correct_idx
    stamp = TranslationStamp(
        original.post_id, lang, len(question.choices), key, text_digest(original)
    )
    spare = [""] * (widest - len(question.choices))
    texts = (original.stem, *original.choices, *spare, original.explanation)
    return [
        *(cell for text in texts for cell in (text, "")),
        LETTERS[key],
        ", ".join(slug for slug in question.subjects if slug in opened),
        stamp_text(stamp),
    ]
