"""Render a report. Text and Markdown come from templates/<command>.<txt|md>.j2."""

import json
from functools import cache

from jinja2 import Environment

from qwsync.audit.report import AuditReport
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Metric, Report
from qwsync.pages import escape
from qwsync.pages.environment import new_environment

_SUFFIXES = {"text": "txt", "md": "md"}


def render(report: Report, form: str) -> str:
    """The report as `text`, `md`, `json` or `keys`; an audit also as `html`."""
    if form == "json":
        return report.model_dump_json(indent=1) + "\n"
    if form == "keys":
        return _keys(report)
    if form == "html" and isinstance(report, AuditReport):
        from qwsync.pages.html.page import render_html

        return render_html(report)
    if form not in _SUFFIXES:
        raise QwsyncError(
            f"A report of {report.command} has no form {form!r}. "
            "Use text, md, json or keys; an audit also has html."
        )
    name = report.command.replace(" ", "_")
    return render_template(f"{name}.{_SUFFIXES[form]}.j2", report=report, m=report.metrics)


def render_template(name: str, **values: object) -> str:
    """Every `{{ value }}` is escaped for the template's form."""
    page = _environment(is_markdown=name.endswith(".md.j2")).get_template(name).render(values)
    return page.rstrip("\n") + "\n"


@cache
def _environment(is_markdown: bool) -> Environment:
    return new_environment(escape.markdown if is_markdown else escape.terminal)


def _keys(report: Report) -> str:
    lines = [f"{key}={_key_value(value)}" for key, value in report.metrics.items()]
    lines += [f"{key}=not evaluated ({why})" for key, why in report.not_evaluated.items()]
    return "".join(escape.terminal(line) + "\n" for line in lines)


def _key_value(value: Metric) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
