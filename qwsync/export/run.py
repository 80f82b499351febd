"""What goes into the export of a bench, and of a plan."""

from collections import defaultdict
from pathlib import Path

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.fields import post_digest, question_of
from qwsync.core.marks import ImportMark
from qwsync.core.report import Results
from qwsync.corpus.formats import writer_of
from qwsync.corpus.writing import Home, Outgoing
from qwsync.export.questions import export_questions
from qwsync.export.report import ExportReport
from qwsync.export.review_sheet import write_review
from qwsync.plan.model import Plan


def export_bench(bench: Bench, form: str, path: Path, plugin: Plugin) -> ExportReport:
    """An auto-draft is the editor's blank form, and no question."""
    posts = [post for post in bench.posts if post.status not in ("trash", "auto-draft")]
    offered = [
        Outgoing(
            bench.question(post),
            post_digest(bench, post),
            post.status,
            post.guid,
            post.written.text if post.written else None,
        )
        for post in posts
    ]
    trashed = [str(post.id) for post in bench.posts if post.status == "trash"]
    doubled = [str(post.id) for post in posts if len(post.difficulties) > 1]
    names = {subject.slug: subject.name for subject in bench.subjects}
    results = export_questions(
        offered,
        {"in the trash": trashed},
        Home(bench.origin.home_url or "", names, plugin.correct_idx_base),
        writer_of(form),
        path,
        changed={"of several difficulties, none is written": doubled},
    )
    results.findings += bench.origin.findings
    return _report(results, "bench", form, path)


def export_plan(plan: Plan, form: str, path: Path, plugin: Plugin) -> ExportReport:
    if form == "wxr":
        return _report(_export_creations(plan, path, plugin), "creations", form, path)
    return _report(write_review(plan, form, path), "review", form, path)


def _export_creations(plan: Plan, path: Path, plugin: Plugin) -> Results:
    """With the marks that `apply` leaves, so that later plans know the posts as qwsync's."""
    offered = []
    left_out = defaultdict(list)
    for step in plan.writes:
        if step.action == "create" and step.after and step.key:
            question = question_of(step.ref, step.after.fields)
            question.source = step.source
            digest, guid = step.after.digest, ImportMark(step.key, plan.id).guid
            offered.append(Outgoing(question, digest, guid=guid, written=digest))
        else:
            left_out[f"the importer can't {step.action} an existing post"].append(step.ref)
    names = {subject.slug: subject.name for subject in plan.new_subjects}
    home = Home(plan.home_url, names, plugin.correct_idx_base)
    return export_questions(offered, left_out, home, writer_of("wxr"), path)


def _report(results: Results, content: str, form: str, path: Path) -> ExportReport:
    writer = writer_of(form)
    return ExportReport.of(
        results,
        path=str(path),
        content=content,
        form=form,
        title=writer.title,
        cannot_hold=writer.cannot_hold,
    )
