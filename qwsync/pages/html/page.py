"""Put the page together, with its styles and script inside it."""

import hashlib
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment

from qwsync.audit.report import AuditReport
from qwsync.pages.environment import new_environment
from qwsync.pages.escape import terminal
from qwsync.pages.html import findings
from qwsync.pages.html.changes import change_charts
from qwsync.pages.html.corpora import corpus_charts
from qwsync.pages.html.pairs import comparisons
from qwsync.pages.html.screens import screen_charts
from qwsync.pages.html.site import is_post, linkable_site
from qwsync.pages.html.subjects import subject_charts

_STYLES = ("base.css", "layout.css", "charts.css", "findings.css", "print.css")
_SCRIPTS = ("findings.js", "folds.js")


@dataclass(frozen=True)
class Inlined:
    """Our own CSS or JavaScript. The page's policy allows it, and nothing else, by its hash."""

    text: str

    @property
    def digest(self) -> str:
        return "sha256-" + b64encode(hashlib.sha256(self.text.encode()).digest()).decode()


def render_html(report: AuditReport) -> str:
    request, pairs = report.method.request, comparisons(report.pairs, report.findings)
    page = _environment().get_template("html/audit.html.j2")
    return page.render(
        report=report,
        m=report.metrics,
        request=request,
        site=linkable_site(report.method.home_url),
        problems=findings.problems(report.findings),
        rows=findings.rows(report, pairs),
        pairs=pairs,
        subjects=subject_charts(report),
        corpora=corpus_charts(report),
        changes=change_charts(report.deltas, request.count) if report.deltas else None,
        screens=screen_charts(report),
        style=_inlined(_STYLES),
        script=_inlined(_SCRIPTS),
    )


def _inlined(names: tuple[str, ...]) -> Inlined:
    folder = files("qwsync.pages") / "templates" / "html"
    return Inlined("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


@cache
def _environment() -> Environment:
    environment = new_environment(_printable, is_html=True)
    environment.tests["post"] = is_post
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def _printable(value: object) -> object:
    """Escaping leaves control characters and right-to-left overrides in. Markup is our own."""
    return value if hasattr(value, "__html__") else terminal(value)
