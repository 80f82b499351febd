"""The items that wait for a verdict: held records, a site's pairs and translations, and flags."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from qwsync.audit.duplicates import PairRow, group_by_fingerprint, report_pairs, unexplained
from qwsync.config import Config, FlawSettings
from qwsync.core.bench import Bench, Post
from qwsync.core.fields import Fields, post_fields, question_of
from qwsync.core.question import PostRef, Ref
from qwsync.core.report import Results
from qwsync.core.rules.languages import TRANSLATION_OUTDATED, WRONG_LANGUAGE
from qwsync.core.rules.matching import SAME_FINGERPRINT
from qwsync.core.words import excerpt
from qwsync.decisions import Decisions, Verdict, VerdictWord
from qwsync.match.pairs import find_pairs, wording_key
from qwsync.plan.changes import Counterpart, CreateQuestion, Plan, SetAside

if TYPE_CHECKING:
    from qwsync.audit.language_report import Surveyor

# What each verdict says of a record that a plan holds.
_OF_A_RECORD: dict[VerdictWord, str] = {
    "keep both": "they are two questions",
    "same": "they are one question",
    "replace": "they are one, and the post gets the record's wording",
    "import": "go ahead with it",
    "file": "file it under that subject",
    "skip": "leave the site as it is",
}
_TWO_QUESTIONS: dict[VerdictWord, str] = {"keep both": _OF_A_RECORD["keep both"]}
_PAIRS = {"conflict": "conflict", "near": "near duplicates", "duplicate": "duplicates"}


@dataclass(frozen=True)
class Item:
    """The terminal shows it as one page, and a sheet as one row."""

    kind: str  # a plan's action, or a rule
    reason: str
    ref: Ref
    fields: Fields | None  # None where no question could be read, and for a subject
    other: Counterpart | None
    key: str | None  # in decisions.toml; None where no verdict can settle it
    verdicts: dict[VerdictWord, str]  # each with what it says
    moot_after: tuple[str, ...] = ()  # keys whose verdict `same` drops one of its sides

    @property
    def wording(self) -> str | None:
        """What `replace` prefers."""
        if "replace" not in self.verdicts or self.fields is None:
            return None
        return wording_key(question_of("", self.fields))

    def is_moot(self, verdicts: Mapping[str, Verdict]) -> bool:
        return any(verdicts[key].verdict == "same" for key in self.moot_after if key in verdicts)

    def verdict(self, word: VerdictWord) -> Verdict:
        sides = (self.fields, self.other and self.other.fields)
        about = tuple(excerpt(one.stem, 200) for one in sides if one)
        wording = self.wording if word == "replace" else None
        return Verdict(verdict=word, about=about or (self.ref,), wording=wording)


def calls_for_fix(kind: str, word: VerdictWord) -> bool:
    """Of a site's item. Every other verdict counts at once, and leaves nothing to change."""
    return word in ("same", "replace") and kind != TRANSLATION_OUTDATED.id


def still_open(items: Iterable[Item], decisions: Decisions) -> list[Item]:
    """Copies of a question share a key, so the first stands for them all."""
    firsts: dict[str, Item] = {}
    for item in items:
        if item.key and item.key not in decisions.verdicts and not item.is_moot(decisions.verdicts):
            firsts.setdefault(item.key, item)
    return list(firsts.values())


def left_out_by(plan: Plan) -> list[Item]:
    """What it holds or rejects."""
    return [_of_step(step) for step in plan.set_aside if step.action != "skip"]


def held_by(plan: Plan) -> list[Item]:
    """Each held record, followed by the pairs that would hold it once it is let in."""
    held = [step for step in plan.set_aside if step.verdict_key]
    key_of = {step.ref: str(step.verdict_key) for step in held}
    firsts, items = set(key_of.values()), []
    for step in held:
        items.append(_of_step(step))
        for item in (_of_step(one) for one in step.further if one.verdict_key not in firsts):
            keys = tuple(key_of[ref] for ref in _refs(item) if ref in key_of)
            items.append(replace(item, reason=f"also a {item.reason}", moot_after=keys))
    return items


def _of_step(step: SetAside) -> Item:
    verdicts = {word: says for word, says in _OF_A_RECORD.items() if word in step.verdicts}
    return Item(
        step.action,
        step.reason,
        step.ref,
        step.record,
        step.counterpart,
        step.verdict_key,
        verdicts,
    )


def flags_of_plan(plan: Plan, settings: FlawSettings, decisions: Decisions) -> list[Item]:
    """The faults of the questions that it creates."""
    new = {one.ref: one.after for one in plan.changes if isinstance(one, CreateQuestion)}
    return list(_flags(new, settings, decisions, style=()))


def _flags(
    by_ref: dict[Ref, Fields], settings: FlawSettings, decisions: Decisions, style: Collection[str]
) -> Iterator[Item]:
    """`style` are the rules of style that count too."""
    from qwsync.screens.flaws.screen import find_flags

    questions = [question_of(ref, fields) for ref, fields in by_ref.items()]
    refs: dict[str, Ref] = {ref: ref for ref in by_ref}
    for flag in find_flags(questions, settings):
        rule, ref = flag.check.rule, refs[flag.question.ref]
        if (rule.id in style or not rule.is_style) and not flag.is_dismissed(decisions):
            verdicts: dict[VerdictWord, str] = {"fine": "no flaw, until the text changes"}
            reason = f"{flag.in_words} {rule.why}"
            yield Item(rule.id, reason, ref, by_ref[ref], None, flag.key, verdicts)


def of_bench(
    bench: Bench,
    posts: Sequence[Post],
    rules: Collection[str],
    config: Config,
    decisions: Decisions,
    surveyor: "Surveyor | None",
) -> list[Item]:
    """The pairs and flags of some posts. A post that one of `rules` names gives no others.

    Without a `surveyor`, no two posts are compared, which leaves the flags.
    """
    chosen: dict[Ref, Fields] = {PostRef(post.id): post_fields(bench, post) for post in posts}
    items: list[Item] = []
    if surveyor and chosen:
        pairs = (*_pairs(bench, config, decisions), *_translations(bench, surveyor))
        items += (one for one in pairs if any(ref in chosen for ref in _refs(one)))
    items += _wrong_labels(bench, chosen, config.plugin.default_lang)
    items += _flags(chosen, config.flaws, decisions, style=rules)
    named = {ref for item in items if item.kind in rules for ref in _refs(item)}
    return [item for item in items if item.kind in rules or named.isdisjoint(_refs(item))]


def _wrong_labels(bench: Bench, chosen: Mapping[Ref, Fields], default_lang: str) -> Iterator[Item]:
    from qwsync.match.languages.labels import Labeller

    questions = bench.questions
    for one in Labeller((one.lang for one in questions), default_lang).wrong(questions):
        if (ref := PostRef(one.question.ref)) in chosen:
            reason = f"Its text {one.in_words}. `qwsync fix` labels it {one.label}."
            verdicts: dict[VerdictWord, str] = {"fine": "the label is right"}
            yield Item(WRONG_LANGUAGE.id, reason, ref, chosen[ref], None, one.key, verdicts)


def _refs(item: Item) -> list[Ref]:
    return [item.ref, item.other.ref] if item.other else [item.ref]


def _pairs(bench: Bench, config: Config, decisions: Decisions) -> Iterator[Item]:
    posts = {str(post.id): post for post in bench.scanned}
    published = {str(post.id) for post in bench.published}
    found = find_pairs(bench.questions)
    rows = report_pairs(found, published, True, decisions, Results())
    for relation, name in _PAIRS.items():
        for row in rows:
            if row.relation == relation:
                about = relation, f"{name}: {row.reason}", row.key, _verdicts_on(row)
                yield _of_posts(bench, posts[row.b], posts[row.a], *about)
    by_key = {row.key: row for row in rows}
    groups = group_by_fingerprint(bench, config.fingerprint)
    for (first, *_), in_doubt in unexplained(bench, groups, found, decisions):
        for key, post in in_doubt.items():
            # `fix` can join only what the matcher pairs.
            verdicts = _verdicts_on(by_key[key]) if key in by_key else _TWO_QUESTIONS
            rule = SAME_FINGERPRINT
            yield _of_posts(bench, post, first, rule.id, rule.what, key, verdicts)


def _verdicts_on(row: PairRow) -> dict[VerdictWord, str]:
    verdicts = _TWO_QUESTIONS.copy()
    verdicts["same"] = f"they are one, and post {row.a} is to stay"
    if not row.is_exact:
        verdicts["replace"] = f"they are one, and post {row.b} is to stay"
    return verdicts


def _translations(bench: Bench, surveyor: "Surveyor") -> Iterator[Item]:
    """A finding names the post in doubt first, and a verdict is on its link with one other."""
    from qwsync.audit.translations import differing_details, differing_keys, outdated, outdated_key
    from qwsync.match.languages.links import link_key

    posts, imported = {str(post.id): post for post in bench.scanned}, surveyor.imported or ()
    survey = surveyor.survey(bench.questions, bench, Results())
    questions = {one.ref: one for one in survey.questions}
    by_post = {str(one.post_id): one for one in imported}
    for finding in (
        *differing_keys(survey.found, imported),
        *differing_details(survey.found.sure_groups),
        *outdated(bench, imported, surveyor.decisions),
    ):
        first, *others = (questions[ref] for ref in finding.refs)
        reason = finding.message.rpartition(" (verdict key")[0]
        for other in others:
            verdicts: dict[VerdictWord, str] = {"keep both": "neither translates the other"}
            key = link_key(first, other)
            if finding.rule == TRANSLATION_OUTDATED.id:
                verdicts = {"same": "the translation is still right"}
                key = outdated_key(by_post[first.ref], first, other)
            sides = posts[first.ref], posts[other.ref]
            yield _of_posts(bench, *sides, finding.rule, reason, key, verdicts)


def _of_posts(
    bench: Bench,
    post: Post,
    other: Post,
    kind: str,
    reason: str,
    key: str,
    verdicts: dict[VerdictWord, str],
) -> Item:
    beside = Counterpart(PostRef(other.id), post_fields(bench, other))
    return Item(kind, reason, PostRef(post.id), post_fields(bench, post), beside, key, verdicts)
