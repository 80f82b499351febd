"""The Jinja environment of every page, with the filters and functions that templates use."""

from collections.abc import Callable, Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from qwsync.audit.sufficiency import nearest_to_playable, shortfall_in_words
from qwsync.core.invocation import INVOCATION, command_line, on_this_bench
from qwsync.core.question import file_of
from qwsync.core.report import Finding, Report, all_refs
from qwsync.core.rules import all_rules, area_title, rules_by_area
from qwsync.core.words import counted, excerpt, listed, ref_in_words
from qwsync.pages import escape


def figure(value: object) -> str:
    """A metric as people read it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        items = [" ".join(map(str, item)) if isinstance(item, list) else item for item in value]
        return listed(items) or "none"
    return str(value)


def percent(share: float) -> str:
    return f"{share:.1%}"


def under(values: Mapping[str, object], prefix: str) -> list[tuple[str, str]]:
    """Each key that starts with the prefix, as (the rest of the key, the key)."""
    return [(key.removeprefix(prefix), key) for key in values if key.startswith(prefix)]


def of(key: str, values: Mapping[str, object]) -> object:
    return values[key]


def refs_of(report: Report, rule_id: str) -> tuple[str, ...]:
    return all_refs(finding for finding in report.findings if finding.rule == rule_id)


def placed(finding: Finding) -> str:
    """The message, with the posts or rows that it is about if it does not name them itself."""
    own_words = finding.message.partition("“")[0]  # a quoted question can hold any number
    if not finding.refs or file_of(finding.refs[0]) in own_words:
        return finding.message
    return f"{finding.message} ({listed(finding.refs, 3)})"


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (
        counted,
        escape.verbatim,
        excerpt,
        figure,
        listed,
        of,
        percent,
        placed,
        refs_of,
        under,
        ref_in_words,
    )
}
GLOBALS: dict[str, object] = {
    "area_title": area_title,
    "command_line": command_line,
    "on_this_bench": on_this_bench,
    "invocation": INVOCATION.get,
    "nearest_to_playable": nearest_to_playable,
    "rules": all_rules(),
    "rules_by_area": rules_by_area(),
    "shortfall_in_words": shortfall_in_words,
}


def new_environment(finalize: Callable[[object], object], *, is_html: bool = False) -> Environment:
    environment = Environment(
        loader=PackageLoader("qwsync.pages"),
        autoescape=is_html,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=finalize,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(GLOBALS)
    return environment
