"""A bench from a WXR export: one file, or a folder of its numbered files."""

import re
import sys
from contextlib import closing
from pathlib import Path

from qwsync.bench.rows import (
    DIFFICULTY_TAXONOMY,
    META_KEYS,
    QUESTION_TYPE,
    QUIZ_TYPE,
    SUBJECT_TAXONOMY,
    PostRow,
    SiteRows,
    TermRow,
)
from qwsync.core.bench import Details, Origin, PostDates
from qwsync.core.errors import QwsyncError
from qwsync.core.marks import UNDO_META
from qwsync.core.rules import files as rules
from qwsync.core.words import counted, listed
from qwsync.files import read_chunks
from qwsync.wordpress.wxr import Dropped, Term, WxrItem, WxrSite, parse_wxr

_TAXONOMIES = (DIFFICULTY_TAXONOMY, SUBJECT_TAXONOMY)
_EXPORT_NAME = re.compile(r"[^.].*\.(?:xml|wxr)(?:\.gz)?", re.IGNORECASE)
_PART_NAME = re.compile(r"(?P<export>.+)\.(?P<number>[0-9]{3})\.xml(?:\.gz)?")


def read_wxr(path: Path, details: bool) -> SiteRows:
    files = _exports_in(path) if path.is_dir() else _parts_with(path)
    if not files:
        raise QwsyncError(
            f"The folder {path} holds no .xml file. As a bench, a folder is a WXR export; "
            "name a dump or a snapshot by its file."
        )
    if missing := _missing_parts(files):
        raise QwsyncError(
            f"The export {path} lacks {listed(missing)}. Put all its numbered files in one folder."
        )
    export = _Export(path.resolve().name, Details() if details else None)
    for file in files:
        export.read(file)
    rows = export.finish()
    if not rows.questions and not rows.origin.has_all_types:
        raise QwsyncError(
            f"{path} holds no questions and is limited to other content. Export all content."
        )
    return rows


def _exports_in(folder: Path) -> list[Path]:
    try:
        files = sorted(folder.iterdir())
    except OSError as error:
        raise QwsyncError(f"Cannot read {folder}: {error.strerror}.") from None
    return [file for file in files if _EXPORT_NAME.fullmatch(file.name) and file.is_file()]


def _parts_with(file: Path) -> list[Path]:
    """The file or, if it is one of an export's numbered files, all of them."""
    if not (own := _PART_NAME.fullmatch(file.name)):
        return [file]
    parts = {other: _PART_NAME.fullmatch(other.name) for other in _exports_in(file.parent)}
    return [other for other, part in parts.items() if part and part["export"] == own["export"]]


def _missing_parts(files: list[Path]) -> list[str]:
    numbers: dict[str, set[int]] = {}
    for file in files:
        if part := _PART_NAME.fullmatch(file.name):
            numbers.setdefault(part["export"], set()).add(int(part["number"]))
    return [
        f"{export}.{number:03}.xml"
        for export, present in numbers.items()
        for number in range(max(present))
        if number not in present
    ]


class _Export:
    def __init__(self, label: str, details: Details | None) -> None:
        self._rows = SiteRows(Origin("wxr", label, has_auto_drafts=False), details=details)
        self._lists_terms = False
        self._listed: dict[tuple[str, str], Term] = {}  # by taxonomy and slug
        self._used: dict[tuple[str, str], tuple[int, Term]] = {}  # with the number links use
        self._files: dict[int, Path] = {}  # by post ID
        self._meta_rows = 0
        self._quiz_meta: list[tuple[int, str, str]] = []
        self._dropped: list[str] = []

    def read(self, file: Path) -> None:
        with closing(read_chunks(file)) as chunks:
            for record in parse_wxr(chunks, str(file)):
                match record:
                    case WxrItem() if record.type in (QUESTION_TYPE, QUIZ_TYPE):
                        self._add_post(record, file)
                    case Term():
                        self._lists_terms = True
                        if record.taxonomy in _TAXONOMIES:
                            self._listed[record.taxonomy, record.slug] = record
                    case Dropped():
                        self._dropped.append(f"{record.reason} ({file.name})")
                    case WxrSite():
                        self._add_site(record, file)

    def finish(self) -> SiteRows:
        rows = self._rows
        # A full export lists every term; one that is limited to a post type lists none.
        lists_ours = bool(self._listed) or not self._used
        rows.origin.has_all_types = self._lists_terms and lists_ours
        rows.terms = self._term_rows()
        rows.quiz_meta = [row for row in self._quiz_meta if row[1] not in META_KEYS]
        if self._dropped:
            left_out = counted(len(self._dropped), "entry", "entries")
            message = f"{left_out} of the export could not be used: {listed(self._dropped, 5)}."
            rows.origin.findings.append(rules.WXR_DROPPED.finding(message))
        return rows

    def _add_site(self, site: WxrSite, file: Path) -> None:
        origin = self._rows.origin
        if origin.home_url and site.url and site.url != origin.home_url:
            raise QwsyncError(
                f"{file.parent} holds exports of two sites, {origin.home_url} and {site.url}. "
                "Keep each export in a folder of its own."
            )
        origin.home_url = origin.home_url or site.url
        if site.not_utf8:
            message = f"Some text in {file.name} is not UTF-8, and was read as latin1."
            origin.findings.append(rules.FILE_NOT_UTF8.finding(message))

    def _add_post(self, item: WxrItem, file: Path) -> None:
        if item.id is None or not item.status:
            self._dropped.append(f"item {item.position} has no post ID or status ({file.name})")
        elif self._files.get(item.id, file) != file:
            raise QwsyncError(
                f"Post {item.id} is in both {self._files[item.id]} and {file}, so they are two "
                "exports. Keep each export in a folder of its own."
            )
        elif item.id in self._files:
            self._dropped.append(f"post {item.id} comes a second time ({file.name})")
        else:
            self._files[item.id] = file
            if item.type == QUIZ_TYPE:
                self._rows.quizzes[item.id] = item.status
                self._quiz_meta += [(item.id, key, value) for key, value in item.meta]
            else:
                self._add_question(item.id, item)

    def _add_question(self, post_id: int, item: WxrItem) -> None:
        rows = self._rows
        content = item.title if item.content == item.title else item.content  # one string, shared
        status = sys.intern(item.status)
        rows.questions.append(PostRow(post_id, status, item.title, content, item.guid))
        # An export has no meta IDs, but keeps their order.
        numbered = enumerate(item.meta, self._meta_rows + 1)
        rows.meta.add((number, post_id, key, value) for number, (key, value) in numbered)
        self._meta_rows += len(item.meta)
        numbers = {self._number(term) for term in item.terms if term.taxonomy in _TAXONOMIES}
        rows.links += [(post_id, number) for number in sorted(numbers)]
        if rows.details is not None:
            _add_details(rows.details, post_id, item)

    def _number(self, term: Term) -> int:
        """Stands for the `term_taxonomy_id`, which no export has."""
        return self._used.setdefault((term.taxonomy, term.slug), (len(self._used) + 1, term))[0]

    def _term_rows(self) -> list[TermRow]:
        terms = {key: term for key, (_, term) in self._used.items()} | self._listed
        # A term that only items name has no ID of its own.
        highest = max((term.id or 0 for term in terms.values()), default=0)
        ids = {key: term.id or highest + self._number(term) for key, term in terms.items()}
        return [
            TermRow(
                term_id=ids[key],
                term_taxonomy_id=self._number(term),
                taxonomy=term.taxonomy,
                name=term.name,
                slug=term.slug,
                parent=ids.get((term.taxonomy, term.parent_slug), 0),
            )
            for key, term in terms.items()
        ]


def _add_details(details: Details, post_id: int, item: WxrItem) -> None:
    """An export has no options, and so none of the site's history."""
    details.dates[post_id] = PostDates(*item.dates)
    keys = (key for key, _ in item.meta if key.startswith(UNDO_META))
    details.undo_marks += [(post_id, key.removeprefix(UNDO_META)) for key in keys]
