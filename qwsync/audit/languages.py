"""What is playable in each language, and what translating would gain."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from qwsync.audit.state import Pools
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request, Shortfall
from qwsync.core.gaps import fill_gaps
from qwsync.core.question import Question
from qwsync.core.report import Results, Value
from qwsync.core.words import counted, listed
from qwsync.match.languages.codes import usual_spellings


@dataclass(frozen=True)
class Versions:
    """What is known of the questions' other versions. All is by ref, and labels in lower case."""

    languages: Mapping[str, Collection[str]] = field(default_factory=dict)
    first_copy: Mapping[str, str] = field(default_factory=dict)  # of duplicates
    right_label: Mapping[str, str] = field(default_factory=dict)  # where a question has another


class SubjectPool(Value):
    """One subject in one language."""

    slug: str
    easy: int
    harder: int
    capacity: int
    playable: bool
    needs_easy: int
    needs_harder: int

    @property
    def shortfall(self) -> Shortfall:
        return Shortfall(self.needs_easy, self.needs_harder)


class Gain(Value):
    """The fewest translations that make subjects playable."""

    from_lang: str
    questions: int
    subjects: list[str]
    is_estimate: bool  # made without looking for the translations that there are


class LanguageStanding(Value):
    lang: str
    questions: int  # published, or in a file
    drafts: int = 0
    playable: list[str] | None = None  # None without a bench
    subjects: list[SubjectPool] = []  # noqa: RUF012 - pydantic copies it. Those with a question
    gain: Gain | None = None

    @property
    def gain_in_words(self) -> str:
        if (gain := self.gain) is None:
            return ""
        return (
            f"Translating {'about ' * gain.is_estimate}{counted(gain.questions, 'question')} "
            f"from {gain.from_lang} into {self.lang} makes "
            f"{counted(len(gain.subjects), 'subject')} playable: {listed(gain.subjects)}."
        )


@dataclass(frozen=True)
class Stock:
    """A bench, with its pools for one kind of quiz."""

    bench: Bench
    pools: Pools
    request: Request
    plugin: Plugin

    def subjects_in(self, lang: str) -> list[SubjectPool]:
        found = []
        for subject in self.bench.subjects:
            pool = self.pools.of(subject.id, lang)
            needs = pool.shortfall(self.request)
            found.append(
                SubjectPool(
                    slug=subject.slug,
                    easy=pool.easy,
                    harder=pool.harder,
                    capacity=pool.capacity(self.request),
                    playable=not needs.total and subject.slug not in self.plugin.disabled_subjects,
                    needs_easy=needs.easy,
                    needs_harder=needs.harder,
                )
            )
        return found

    def source_for(self, lang: str) -> str | None:
        """The language to translate from: the quiz's, or else the one with most questions."""
        others = [one for one in self._counted if one != lang.lower()]
        asked = self.request.lang.lower()
        return max(others, key=lambda one: (one == asked, len(self._counted[one])), default=None)

    def completing(
        self,
        lang: str,
        source: str,
        originals: Sequence[Question],
        among: Collection[str] | None = None,
    ) -> tuple[list[Question], list[str]]:
        """The fewest originals whose translations make subjects playable, and those subjects."""
        short = {
            one.slug: one.shortfall
            for one in self.subjects_in(lang)
            if one.shortfall.total and one.slug not in self.plugin.disabled_subjects
            if among is None or one.slug in among
        }
        filling = fill_gaps(
            originals, short, self.bench.subjects, replace(self.request, lang=source), self.plugin
        )
        gained = [slug for slug in short if slug not in filling.lacking]
        return [originals[at] for at in sorted(filling.chosen)], gained

    def originals(self, source: str, lang: str, versions: Versions) -> list[Question]:
        """The questions that players get in `source`, and that have no version in `lang`."""
        source, lang = source.lower(), lang.lower()
        distinct: dict[str, Question] = {}
        for one in self._counted.get(source, []):
            is_in_source = versions.right_label.get(one.ref, source) == source
            if is_in_source and lang not in versions.languages.get(one.ref, ()):
                distinct.setdefault(versions.first_copy.get(one.ref, one.ref), one)
        return list(distinct.values())

    def gain(self, lang: str, versions: Versions | None) -> Gain | None:
        if (source := self.source_for(lang)) is None:
            return None
        among = None
        if versions is None:
            # Only these can be completed however many of their questions are translated already.
            among = {one.slug for one in self.subjects_in(source) if one.playable}
        originals = self.originals(source, lang, versions or Versions())
        chosen, gained = self.completing(lang, source, originals, among)
        if not gained:
            return None
        label, is_estimate = chosen[0].lang or source, versions is None
        return Gain(
            from_lang=label, questions=len(chosen), subjects=gained, is_estimate=is_estimate
        )

    @cached_property
    def _counted(self) -> dict[str, list[Question]]:
        """By language, the published questions that count in a pool."""
        found = defaultdict(list)
        rows = self.pools.rows
        for post, question in zip(self.bench.scanned, self.bench.questions, strict=True):
            if post.id in rows and post.lang and post.status == "publish":
                found[post.lang.lower()].append(question)
        return dict(found)


def measure_languages(
    questions: Sequence[Question],
    stock: Stock | None,
    results: Results,
    versions: Versions | None = None,
) -> list[LanguageStanding]:
    """The largest language comes first. As on the site, a label's case does not count."""
    posts = stock.bench.scanned if stock else []
    draft_refs = {str(post.id) for post in posts if post.status != "publish"}
    labels = Counter(one.lang for one in questions if one.lang)
    drafts = Counter(one.lang.lower() for one in questions if one.lang and one.ref in draft_refs)
    misspelt = usual_spellings(labels, stock.plugin.default_lang if stock else "")
    sizes: Counter[str] = Counter()
    shown: dict[str, str] = {}
    for label in sorted(labels, key=lambda one: (one in misspelt, one)):
        sizes[shown.setdefault(label.lower(), label)] += labels[label]

    standings = []
    for label, size in sizes.items():
        held_back = drafts[label.lower()]
        standing = LanguageStanding(lang=label, questions=size - held_back, drafts=held_back)
        if stock:
            subjects = [one for one in stock.subjects_in(label) if one.easy + one.harder]
            is_worthwhile = len(sizes) > 1 and label not in misspelt
            update = {
                "playable": [one.slug for one in subjects if one.playable],
                "subjects": subjects,
                "gain": stock.gain(label, versions) if is_worthwhile else None,
            }
            standing = standing.model_copy(update=update)
        standings.append(standing)
    standings.sort(key=lambda one: (-one.questions, one.lang))
    for standing in standings:
        results.measure(f"lang.questions.{standing.lang.lower()}", standing.questions)
    return standings
