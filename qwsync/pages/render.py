"""Render a report. Text and Markdown come from templates/<command>.j2.

Where the two forms are different pages, there are <command>.txt.j2 and <command>.md.j2.
"""

import json
import re
from functools import cache

from jinja2 import Environment

from qwsync.audit.report import AuditReport
from qwsync.core.errors import QwsyncError
from qwsync.core.invocation import INVOCATION
from qwsync.core.question import file_of
from qwsync.core.report import Metric, Report
from qwsync.pages import escape
from qwsync.pages.environment import new_environment
from qwsync.pages.layout import MarkdownLayout, PageLayout, TextLayout
from qwsync.pages.terminal import fitted

_SUFFIXES = {"text": "txt", "md": "md"}
_MOST_SEARCHED = 2_000


def render(report: Report, form: str) -> str:
    """The report as `text`, `md`, `json` or `keys`; an audit or a plan also as `html`."""
    if form == "json":
        return report.model_dump_json(indent=1) + "\n"
    if form == "ids" and hasattr(report, "refs"):
        return "".join(escape.terminal(ref) + "\n" for ref in report.refs)
    if form == "keys":
        return _keys(report)
    if form == "html" and isinstance(report, AuditReport):
        from qwsync.pages.html.audit import render_audit

        return render_audit(report)
    if form == "html":
        from qwsync.pages.html.plan import render_plan
        from qwsync.plan.report import PlanReport

        if isinstance(report, PlanReport):
            return render_plan(report)
    if form not in _SUFFIXES:
        raise QwsyncError(
            f"A report of {report.command} has no form {str(form)!r}. "
            "Use text, md, json or keys; an audit and a plan also have html."
        )
    return render_template(f"{report.template}.{_SUFFIXES[form]}.j2", report=report)


def render_template(name: str, report: Report | None = None, **values: object) -> str:
    """`name` ends in .txt.j2 or .md.j2, and every `{{ value }}` is escaped for that form.

    With a report, the template also gets its metrics as `m`, and the parts of a page as `page`.
    """
    stem, suffix, _ = name.rsplit(".", 2)
    layout = MarkdownLayout if suffix == "md" else TextLayout
    if report is not None:
        values |= {"report": report, "m": report.metrics, "page": layout(report)}
    text = _environment(layout).select_template([name, f"{stem}.j2"]).render(values)
    text = re.sub(r"\n{3,}", "\n\n", text).strip("\n")
    if layout is TextLayout:
        text = fitted(text, INVOCATION.get().columns, _paths_in(report))
    return text + "\n"


def _paths_in(report: Report | None) -> set[str]:
    """The question files that its lists name. A page shows only the start of a long list."""
    refs: set[str] = set()
    for _, value in report or ():
        for entry in value[:_MOST_SEARCHED] if isinstance(value, list) else ():
            refs.update(getattr(entry, "refs", ())[:_MOST_SEARCHED])
            refs.update(getattr(entry, name, None) or "" for name in ("path", "ref", "a", "b"))
    return {file_of(ref).partition("#")[0] for ref in refs if ref and not ref.isdecimal()}


@cache
def _environment(layout: type[PageLayout]) -> Environment:
    environment = new_environment(escape.spaced_markdown if layout.is_markdown else layout.escape)
    environment.filters["code"] = layout.code
    if layout is TextLayout:
        environment.filters["verbatim"] = layout.code
    return environment


def _keys(report: Report) -> str:
    lines = [f"{key}={_key_value(value)}" for key, value in report.metrics.items()]
    lines += [f"{key}=not evaluated ({why})" for key, why in report.not_evaluated.items()]
    return "".join(escape.terminal(line) + "\n" for line in lines)


def _key_value(value: Metric) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
