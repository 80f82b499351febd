"""`doctor`: whether a bench can be audited, and whether what qwsync assumes of it holds."""

from collections import Counter
from collections.abc import Iterator

from pydantic import Field

from qwsync.audit.conformance import measure_conformance
from qwsync.audit.sections import measure_stock
from qwsync.bench.checkup import NOT_READ, BenchRead, Checkup, Denial
from qwsync.bench.rows import INDEX_TABLE, SUBJECTS_TABLE, SiteRows
from qwsync.config import Config
from qwsync.core.assumptions import Assumption, Plugin, assumptions
from qwsync.core.bench import Bench, Post
from qwsync.core.capacity import Request
from qwsync.core.report import Finding, NotEvaluated, Report, Results
from qwsync.core.rules import live as rules
from qwsync.core.rules.bench import (
    CAPACITY_DISAGREEMENT,
    PLUGIN_TABLE_MISSING,
    RECOUNT_DIFFERS,
    VALIDATOR_DISAGREEMENT,
)
from qwsync.core.rules.live import ASSUMPTION_DOUBTFUL
from qwsync.core.validator import violations
from qwsync.core.words import counted, listed

# Fewer odd questions than this are taken for damage, not for a wrong assumption.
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


_FROM_A_READING = (
    "doctor.home_url",
    "doctor.prefix",
    "doctor.questions",
    "doctor.plugin_tables",
    "doctor.columns_identified",
    "doctor.narrow_tables",
    "doctor.validator_agrees",
    "doctor.selector_agrees",
    "doctor.doubts",
)
_TEXT_TABLES = ("posts", "postmeta", "terms")
_NOT_TOLD = NotEvaluated("the source does not say")
_NO_POOLS = NotEvaluated("needs both of the plugin's tables, with their columns identified")


class DoctorReport(Report):
    command: str = "doctor"
    assumptions: list[Assumption]
    bench: str = Field(exclude=True)
    detected: list[str] = Field(exclude=True)


def run_doctor(checkup: Checkup, request: Request, config: Config) -> DoctorReport:
    origin, outcome = checkup.origin, checkup.outcome
    results = Results(findings=list(origin.findings))
    results.measure("doctor.source", origin.kind)
    _check_rights(checkup.other_rights, results)
    columns_in_use = []
    if isinstance(outcome, Denial):
        results.measure("doctor.can_audit", False)
        results.findings.append(rules.GRANT_MISSING.finding(outcome.message))
        results.skip(_FROM_A_READING, NOT_READ)
    else:
        results.measure("doctor.can_audit", not outcome.column_faults)
        _check_reading(outcome, request, config.plugin, results)
        columns_in_use = outcome.columns_in_use
    return DoctorReport.of(
        results,
        assumptions=_all_assumptions(config.plugin, columns_in_use),
        bench=origin.label,
        detected=[sentence for sentence in origin.detected if sentence not in columns_in_use],
    )


def _check_rights(rights: list[str] | NotEvaluated, results: Results) -> None:
    results.measure("doctor.rights_beyond_select", rights)
    if isinstance(rights, list) and rights:
        message = f"The database user has {listed(rights)}. An audit needs only SELECT."
        results.findings.append(rules.GRANT_EXCESSIVE.finding(message))


def _check_reading(reading: BenchRead, request: Request, plugin: Plugin, results: Results) -> None:
    bench = reading.bench
    results.measure("doctor.home_url", bench.origin.home_url or _NOT_TOLD)
    prefix = bench.origin.prefix
    results.measure("doctor.prefix", _NOT_TOLD if prefix is None else prefix)
    results.measure("doctor.questions", len(bench.posts))
    _check_plugin_tables(reading, results)
    _check_charsets(reading.rows, results)
    _check_plugin_code(bench, request, plugin, results)
    doubts = find_doubts(bench, plugin)
    results.measure("doctor.doubts", len(doubts))
    results.findings += doubts


def _check_plugin_tables(reading: BenchRead, results: Results) -> None:
    rows = reading.rows
    if rows.origin.kind == "wxr":
        keys = ("doctor.plugin_tables", "doctor.columns_identified")
        results.skip(keys, NotEvaluated("a WXR export has no tables"))
        return
    tables = {INDEX_TABLE: rows.index, SUBJECTS_TABLE: rows.subject_rows}
    results.measure("doctor.plugin_tables", [table.name for table in tables.values() if table])
    absent = [(rows.origin.prefix or "") + name for name, table in tables.items() if not table]
    if absent:
        message = f"The bench lacks {listed(absent)}. Pools will come from terms, with no drift."
        results.findings.append(PLUGIN_TABLE_MISSING.finding(message))
    if absent and not reading.column_faults:
        results.measure("doctor.columns_identified", NotEvaluated("a plugin table is missing"))
    else:
        results.measure("doctor.columns_identified", not reading.column_faults)
    results.findings += map(rules.COLUMN_UNKNOWN.finding, reading.column_faults)


def _check_charsets(rows: SiteRows, results: Results) -> None:
    known = {name: rows.charsets[name] for name in _TEXT_TABLES if rows.charsets.get(name)}
    prefix = rows.origin.prefix or ""
    narrow = {prefix + name: charset for name, charset in known.items() if charset != "utf8mb4"}
    is_told = bool(narrow) or len(known) == len(_TEXT_TABLES)
    results.measure("doctor.narrow_tables", list(narrow) if is_told else _NOT_TOLD)
    if narrow:
        tables = listed([f"{name} ({charset})" for name, charset in narrow.items()])
        message = f"Emoji and some scripts may not be stored intact in {tables}."
        results.findings.append(rules.NARROW_CHARSET.finding(message))


def _check_plugin_code(bench: Bench, request: Request, plugin: Plugin, results: Results) -> None:
    """Of all that an audit finds, keep what says that qwsync and the site think differently."""
    audit = Results()
    measure_stock(bench, request, plugin, audit)
    measure_conformance(bench, plugin, audit)
    results.findings += [found for found in audit.findings if found.rule == RECOUNT_DIFFERS.id]
    for part, answer, rule in (
        ("validator", bench.plugin.rejected, VALIDATOR_DISAGREEMENT),
        ("selector", bench.plugin.capacities, CAPACITY_DISAGREEMENT),
    ):
        key = f"doctor.{part}_agrees"
        if isinstance(answer, NotEvaluated):
            results.measure(key, answer)
            if bench.origin.kind == "wp-cli":
                message = f"The plugin's {part} gave no answer: {answer.reason.rstrip('.')}."
                results.findings.append(rules.CODE_UNREACHABLE.finding(message))
        elif rule is CAPACITY_DISAGREEMENT and bench.tables is None:
            results.measure(key, _NO_POOLS)
        elif rule is VALIDATOR_DISAGREEMENT and not bench.scanned:
            results.measure(key, NotEvaluated("the bench has no question to ask about"))
        else:
            disagreements = [found for found in audit.findings if found.rule == rule.id]
            results.measure(key, not disagreements)
            results.findings += disagreements


def _all_assumptions(plugin: Plugin, columns_in_use: list[str]) -> list[Assumption]:
    columns = columns_in_use or ["The columns of the plugin's tables have their usual names."]
    return [
        Assumption(f"The site's default language is {plugin.default_lang}.", "plugin.default_lang"),
        Assumption(f"Its default quiz length is {plugin.default_count}.", "plugin.default_count"),
        *assumptions(plugin),
        Assumption("Its validator takes an array, and fails with a WP_Error or false.", None),
        *(Assumption(sentence, "plugin.columns") for sentence in columns),
    ]
