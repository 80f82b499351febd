"""Whole pages, as a CommonMark renderer with tables sees them."""

import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from qwsync.api._status import run_status
from qwsync.audit.sections import Scope, run_audit
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import Subject
from qwsync.core.capacity import Request
from qwsync.decisions import Decisions, RecommendationNote
from qwsync.pages.escape import markdown, terminal
from tests.support import needs
from tests.support.benches import bench, post

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OUR_COMMENT = re.compile(r"(<!-- (qwsync status|notes:|Write between)[^>]*-->\s*)+")
OUR_LINK = re.compile(r"\d{4}-\d\d-\d\d(_\d+)?\.md")
PLAIN_INLINE = {"text", "code_inline", "softbreak", "strong_open", "strong_close", "link_close"}


@pytest.fixture(scope="module")
def damaged():
    return load_bench(BenchSettings(file=needs.shared_data("damaged/bench.sql.gz")), Config())


def texts_of(site):
    texts = {subject.name for subject in site.subjects}
    for one in site.posts:
        texts |= {one.stem, one.explanation, one.lang, *map(str, one.choices or ())}
    return sorted(text for text in texts if text and terminal(text).strip())


def assert_sound(page):
    lines, tokens = page.split("\n"), RENDERER.parse(page)
    in_tables = set()
    for token in tokens:
        if token.type == "table_open":
            rows = range(*token.map)
            in_tables.update(rows)
            # A renderer pads or cuts a row of the wrong width, so the source is what shows it.
            assert len({len(re.findall(r"(?<!\\)\|", lines[row])) for row in rows}) == 1
        if token.type == "html_block":
            assert OUR_COMMENT.fullmatch(token.content)
        for child in token.children or ():
            if child.type == "link_open":
                assert OUR_LINK.fullmatch(child.attrs["href"])
            else:
                assert child.type in PLAIN_INLINE, token.content
    assert in_tables
    assert in_tables == {row for row, line in enumerate(lines) if line.startswith("|")}


def pages_of(sites, folder, notes):
    for site in sites:
        report = run_audit(
            site, None, Request("en", 10), Config(), Scope(screens=True), Decisions(), "qwsync"
        )
        run_status(folder, lambda _, report=report: report, notes, None)
    return [page.read_text(encoding="utf-8") for page in folder.glob("*.md")]


def test_every_text_of_the_damaged_bench_fills_one_cell_as_itself(damaged):
    texts = texts_of(damaged)
    assert any("|" in text for text in texts)
    assert any("<script" in text for text in texts)
    table = "| a | b |\n|---|---|\n" + "".join(f"| {markdown(text)} | end |\n" for text in texts)
    assert_sound(table)
    cells = [token.children for token in RENDERER.parse(table) if token.type == "inline"][2:]
    shown = ["".join(child.content for child in cell) for cell in cells]
    assert shown == [cell for text in texts for cell in (terminal(text).strip(), "end")]


def test_the_status_pages_of_the_damaged_bench(damaged, tmp_path):
    empty = replace(bench([]), origin=damaged.origin)
    pages = pages_of([empty, damaged, replace(damaged, tables=None), empty], tmp_path, {})
    assert len(pages) == 5
    for page in pages:
        assert_sound(page)


def test_awkward_text_in_every_place_that_a_status_page_quotes(damaged, tmp_path):
    awkward = [text[:200] for text in texts_of(damaged) if re.search(r"[|<`*\[\\\n]", text)]
    assert awkward
    for number in range(0, len(awkward), 3):
        texts = awkward[number : number + 3]
        posts = [
            post(2 * at + twin, stem=text, lang=(text, "en")[twin], subject_ids=(at,))
            for at, text in enumerate(texts)
            for twin in (0, 1)
        ]
        site = bench(posts, [Subject(at, text, text) for at, text in enumerate(texts)])
        site.origin.home_url = texts[0]
        notes = {text: RecommendationNote(text=text) for text in texts}
        empty = replace(bench([]), origin=site.origin)
        for page in pages_of([empty, site], tmp_path / str(number), notes):
            assert_sound(page)
