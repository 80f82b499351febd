"""Write a bench, or a plan's new questions, in any format, and list whatever does not read back."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from qwsync.config import CorporaSettings, Pinned
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Post
from qwsync.core.fields import question_of
from qwsync.core.marks import ImportMark
from qwsync.core.question import FileRef, Question
from qwsync.core.report import NotEvaluated, Results, Rule
from qwsync.core.rules import export as rules
from qwsync.core.words import counted, listed
from qwsync.corpus.formats import writer_of
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume, LeftOut
from qwsync.corpus.records import tidied
from qwsync.corpus.writing import Home, Outgoing, Writer, texts_in
from qwsync.files import replacing
from qwsync.plan.changes import CreateQuestion, CreateSubject, Plan
from qwsync.plan.history import SiteHistory
from qwsync.plan.tables import stamp_for

RefsByReason = Mapping[str, list[str]]
_FIELDS = {
    "stem": "stem",
    "choices": "list of choices",
    "answer": "answer",
    "explanation": "explanation",
    "type": "type",
    "lang": "language",
    "difficulty": "difficulty",
    "subjects": "list of subjects",
}


def write_bench(
    bench: Bench, form: str, path: Path, plugin: Plugin, chosen: list[Post] | None = None
) -> Results:
    """An auto-draft is the editor's blank form, and no question. The trash must be `chosen`."""
    trashed = [str(post.id) for post in bench.posts if post.status == "trash" and chosen is None]
    if chosen is None:
        chosen = [post for post in bench.posts if post.status != "trash"]
    posts = [post for post in chosen if post.status != "auto-draft"]
    history_length = SiteHistory(bench).length
    offered = [
        Outgoing(
            bench.question(post),
            stamp_for(bench, post, history_length),
            post.status,
            post.guid,
            post.written.text if post.written else None,
        )
        for post in posts
    ]
    doubled = [str(post.id) for post in posts if len(post.difficulties) > 1]
    names = {subject.slug: subject.name for subject in bench.subjects}
    results = write_questions(
        offered,
        {"in the trash": trashed},
        Home(bench.origin.home_url or "", names, plugin.correct_idx_base),
        writer_of(form),
        path,
        changed={"of several difficulties, none is written": doubled},
    )
    results.findings += bench.origin.findings
    return results


def write_creations(plan: Plan, path: Path, plugin: Plugin) -> Results:
    """As WXR, with the marks that `apply` leaves, so that later plans know the posts as ours."""
    offered = []
    left_out: dict[str, list[str]] = defaultdict(list)
    for change in plan.question_changes:
        if isinstance(change, CreateQuestion):
            digest, guid = change.after.digest, ImportMark(change.key, plan.id).guid
            question = question_of(change.ref, change.after)
            offered.append(Outgoing(question, digest, guid=guid, written=digest))
        else:
            left_out[f"the importer can't {change.action} an existing post"].append(change.ref)
    names = {one.slug: one.after.name for one in plan.changes if isinstance(one, CreateSubject)}
    home = Home(plan.home_url, names, plugin.correct_idx_base)
    return write_questions(offered, left_out, home, writer_of("wxr"), path)


def write_questions(
    offered: Sequence[Outgoing],
    left_out: RefsByReason,
    home: Home,
    writer: Writer,
    path: Path,
    changed: RefsByReason | None = None,
) -> Results:
    """`left_out` and `changed` hold what the caller knows of already."""
    results, kept = Results(), []
    left_out = defaultdict(list, left_out)
    for one in offered:
        if reason := _broken_unicode(one.question) or writer.refusal(one.question):
            left_out[reason].append(one.question.ref)
        else:
            kept.append(one)
    with replacing(path) as partial:
        starts = writer.write(kept, home, partial)
        read = _read_back(partial, starts, home, writer)
    results.measure("export.written", len(kept))
    results.measure("export.left_out", _list(results, rules.EXPORT_LEFT_OUT, "left out", left_out))
    if isinstance(read, NotEvaluated):
        results.measure("export.changed", read)
        results.findings.append(rules.EXPORT_UNCHECKED.finding(f"{path}: {read.reason}."))
    else:
        changes = _changes(kept, read, writer, changed or {})
        results.measure("export.changed", _list(results, rules.EXPORT_CHANGED, "changed", changes))
    for name in writer.lacks:
        if count := sum(bool(getattr(one.question, name)) for one in kept):
            lost = f"the {_FIELDS[name]} of {counted(count, 'question')}"
            message = f"{writer.title} has no place for {lost}."
            results.findings.append(rules.EXPORT_FIELD_LOST.finding(message))
    return results


def _broken_unicode(question: Question) -> str | None:
    try:
        "".join(texts_in(question)).encode()
    except UnicodeEncodeError:
        return "a text has half a Unicode character"
    return None


def _read_back(
    path: Path, starts: Sequence[int], home: Home, writer: Writer
) -> dict[int, Question | LeftOut] | NotEvaluated:
    """What each question became, by its position among those written."""
    if not starts:
        return {}
    counts_from_1 = writer.counts_as_site and home.correct_idx_base == 1
    pinned = Pinned(key_reading="from_1" if counts_from_1 else None)
    library = read_paths([path], CorporaSettings(mapping={"*": pinned}), Assume())
    entries = library.entries
    if not entries and not library.skipped[0].records:
        return NotEvaluated(f"the file can't be read back, as {library.skipped[0].reason}")
    return {bisect_right(starts, FileRef(one.ref).number) - 1: one for one in entries}


def _changes(
    kept: Sequence[Outgoing],
    read: Mapping[int, Question | LeftOut],
    writer: Writer,
    known: RefsByReason,
) -> RefsByReason:
    written = {one.question.ref for one in kept}
    changes = defaultdict(list)
    for reason, refs in known.items():
        changes[reason] = [ref for ref in refs if ref in written]
    for position, one in enumerate(kept):
        if change := _change(one.question, read.get(position), writer):
            changes[change].append(one.question.ref)
    return changes


def _change(original: Question, read: Question | LeftOut | None, writer: Writer) -> str | None:
    if not isinstance(read, Question):
        return f"no question is read back: {read.reason if read else 'the stem is empty'}"
    pairs = {
        name: (getattr(original, name) or "", getattr(read, name) or "")
        for name in _FIELDS
        if name not in writer.lacks
    }
    differing = [name for name, (before, after) in pairs.items() if before != after]
    if not differing:
        return None
    if all(_tidy(pairs[name][0]) == pairs[name][1] for name in differing):
        return "reading trims the text, or changes its line ends"
    return f"reading gives another {listed([_FIELDS[name] for name in differing])}"


def _tidy(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
    return tidied(value) if isinstance(value, str) else tuple(map(tidied, value))


def _list(results: Results, rule: Rule, outcome: str, groups: RefsByReason) -> int:
    """Add a finding for each reason, and return the number of questions."""
    for reason, refs in groups.items():
        if refs:
            message = f"{counted(len(refs), 'question')} {outcome} ({listed(refs, 5)}): {reason}."
            results.findings.append(rule.finding(message, refs))
    return len({ref for refs in groups.values() for ref in refs})
