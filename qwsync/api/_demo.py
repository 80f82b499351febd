"""`demo`: each command that needs no server and no model, run on the sample."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from qwsync.api._audit import audit
from qwsync.api._change import export, fix, plan
from qwsync.api._inputs import PathArg
from qwsync.api._languages import languages
from qwsync.api._read import dupes
from qwsync.api._screens import screen_flaws, screen_leaks, screen_templates
from qwsync.api._status import run_status
from qwsync.api._subjects import subjects_roll_up
from qwsync.api._sync import pull
from qwsync.audit.report import AuditReport
from qwsync.config import FILE_NAME
from qwsync.core.report import Report
from qwsync.demo.folder import CORPORA, MACHINE_WRITTEN, TRANSLATIONS, lay_out
from qwsync.files import write_text
from qwsync.pages.render import render

__all__ = ["demo"]


@dataclass(frozen=True)
class DemoRun:
    folder: Path
    audit: AuditReport
    pages: dict[Path, str]  # each file to look at, and what it is


def demo(folder: PathArg = "qwsync-demo") -> DemoRun:
    """Write the sample bench and corpora to a folder, and every page that qwsync makes of them."""
    home = Path(folder)
    lay_out(home)
    # From inside, so that the commands that the pages quote work there.
    with chdir(home):
        report = audit(CORPORA, config=FILE_NAME)
        written = _write_pages(report)
    return DemoRun(home, report, {home / name: what for name, what in written.items()})


def _write_pages(audited: AuditReport) -> dict[str, str]:
    written = {}

    def page(name: str, report: Report, what: str) -> None:
        write_text(Path(name), render(report, name.rpartition(".")[2]))
        written[name] = what

    page("audit.html", audited, "the audit, with charts: open this first")
    page("audit.md", audited, "the audit page")
    page("dupes.md", dupes(CORPORA, config=FILE_NAME), "related questions, side by side")
    imported = plan(CORPORA, output="plan.json", publish=True, config=FILE_NAME)
    page("plan.html", imported, "what importing the corpora would do")
    page("plan.md", imported, "the same plan, as Markdown")
    page("fix.md", fix(CORPORA, output="fix.json", config=FILE_NAME), "the safe repairs")
    rolled_up = subjects_roll_up(output="roll-up.json", config=FILE_NAME)
    page("roll-up.md", rolled_up, "one more playable subject, with no new question")
    surveyed = languages(TRANSLATIONS, config=FILE_NAME)
    page("languages.md", surveyed, f"what each language can play, and the faults of {TRANSLATIONS}")
    for name, screen, what in (
        ("leaks.md", screen_leaks, "keys that give themselves away"),
        ("flaws.md", screen_flaws, "faults of writing"),
        ("templates.md", screen_templates, "padded explanations"),
    ):
        page(name, screen(MACHINE_WRITTEN, config=FILE_NAME), f"{what}, in {MACHINE_WRITTEN}")

    export(output="bank.xlsx", config=FILE_NAME)
    written["bank.xlsx"] = "the bench as a workbook, to edit and plan back"
    pull("bank", config=FILE_NAME)
    written["bank"] = "the bench as a file for each question, to keep in git and plan back"
    export(output="todo.xlsx", translate="de", fill_gaps=True, config=FILE_NAME)
    written["todo.xlsx"] = "what to translate, to open a subject in German"
    # Not through `status`, which would tell the operator's real webhook about the sample.
    run_status(Path("status"), lambda _: audited, {}, None)
    written["status/now.md"] = "the status page that cron would keep"
    return written
