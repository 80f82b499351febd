"""Look in a bench's data for signs that a setting under `[plugin]` is wrong."""

from collections import Counter
from collections.abc import Iterator

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Post
from qwsync.core.report import Finding, NotEvaluated
from qwsync.core.rules.live import ASSUMPTION_DOUBTFUL
from qwsync.core.validator import violations
from qwsync.core.words import counted, listed

# One or two odd questions are damage, which is for the audit to report.
FEWEST_SIGNS = 3


def find_doubts(bench: Bench, plugin: Plugin) -> list[Finding]:
    return [
        *_about_the_key(bench, plugin),
        *_about_the_validator(bench, plugin),
        *_about_the_language(bench, plugin),
        *_about_disabled_subjects(bench, plugin),
    ]


def _about_the_key(bench: Bench, plugin: Plugin) -> Iterator[Finding]:
    """With the wrong base, keys fall off one end of the choices and never reach the other."""
    keyed = [post for post in bench.scanned if post.choices]
    if plugin.correct_idx_base == 0:
        outside = [post for post in keyed if post.correct_idx == len(post.choices or ())]
        at_other_end = sum(post.correct_idx == 0 for post in keyed)
    else:
        outside = [post for post in keyed if post.correct_idx == -1]
        at_other_end = sum(post.correct_idx == len(post.choices or ()) - 1 for post in keyed)
    if len(outside) >= FEWEST_SIGNS and len(outside) > at_other_end:
        other_base = 1 - plugin.correct_idx_base
        yield ASSUMPTION_DOUBTFUL.finding(
            f"Keys seem to count from {other_base}: that of {counted(len(outside), 'question')} "
            f"is one step outside its choices. Try plugin.correct_idx_base = {other_base}.",
            [post.id for post in outside],
        )


def _about_the_validator(bench: Bench, plugin: Plugin) -> Iterator[Finding]:
    """Questions that the plugin accepts, and qwsync rejects by a rule that it only assumes."""
    accepted = _accepted_by_plugin(bench)
    signs: dict[str, list[Post]] = {}
    signs["a language that does not match. Widen plugin.lang_pattern"] = [
        post for post in accepted if post.lang and not plugin.lang_pattern.fullmatch(post.lang)
    ]
    if plugin.choices_ignore_case:
        by_case = plugin.model_copy(update={"choices_ignore_case": False})
        signs["choices that differ only in case. Try plugin.choices_ignore_case = false"] = [
            post for post in accepted if _repeats(post, plugin) and not _repeats(post, by_case)
        ]
    if not plugin.json_choices:
        signs["choices that are no PHP-serialized list. Try plugin.json_choices = true"] = [
            post for post in accepted if post.choices is None
        ]
    for sign, posts in signs.items():
        if len(posts) >= FEWEST_SIGNS:
            message = f"The plugin accepts {counted(len(posts), 'question')} with {sign}."
            yield ASSUMPTION_DOUBTFUL.finding(message, [post.id for post in posts])


def _accepted_by_plugin(bench: Bench) -> list[Post]:
    """By its validator where that answered, else by the flag in its index."""
    rejected = bench.plugin.rejected
    if not isinstance(rejected, NotEvaluated):
        return [post for post in bench.scanned if post.id not in rejected]
    index = bench.tables.index if bench.tables else []
    valid = {row.question_id for row in index if row.valid}
    return [post for post in bench.published if post.id in valid]


def _repeats(post: Post, plugin: Plugin) -> bool:
    return "choices_not_distinct" in violations(post, plugin)


def _about_the_language(bench: Bench, plugin: Plugin) -> Iterator[Finding]:
    langs = Counter(post.lang for post in bench.published if post.lang)
    if langs and plugin.default_lang not in langs:
        ((commonest, _),) = langs.most_common(1)
        yield ASSUMPTION_DOUBTFUL.finding(
            f"No published question is in {plugin.default_lang}; the commonest language is "
            f"{commonest}. Set plugin.default_lang to the site's own default."
        )


def _about_disabled_subjects(bench: Bench, plugin: Plugin) -> Iterator[Finding]:
    unknown = sorted(set(plugin.disabled_subjects) - set(bench.slug_by_id.values()))
    if unknown and bench.origin.has_all_types:
        yield ASSUMPTION_DOUBTFUL.finding(
            f"The bench has no subject {listed(unknown)}. Correct plugin.disabled_subjects."
        )
