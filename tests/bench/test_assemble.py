import pytest

from qwsync.bench.assemble import assemble, decode_choices, decode_integer, decode_text
from qwsync.bench.rows import PostRow, RawTable, SiteRows, TermRow
from qwsync.core.assumptions import Columns, Plugin
from qwsync.core.bench import IndexRow, Origin
from qwsync.core.errors import QwsyncError

INDEX = {"post_id": ["1"], "lang": ["en"], "difficulty": ["easy"], "qtype": ["multiple"]}


def rows(stem="Why?", meta=(), **fields):
    site = SiteRows(
        Origin("dump", "test.sql"),
        questions=[PostRow(1, "publish", "Title", stem, "")],
        terms=[TermRow(5, 9, "qw_subject", "Film &amp; TV", "%e6%98%a0", 0)],
        links=[(1, 9)],
        **fields,
    )
    site.meta.add(meta)
    return site


def with_tables(index, subject_rows):
    return rows(index=RawTable("wp_index", index), subject_rows=RawTable("wp_subj", subject_rows))


@pytest.mark.parametrize(
    ("stored", "choices"),
    [
        ('a:2:{i:0;s:2:"é";i:1;s:1:"b";}', ("é", "b")),
        ('["é", 2]', ("é", 2)),
        ('a:2:{i:0;s:1:"é";i:1;s:1:"b";}', None),
        ('a:2:{i:1;s:1:"a";i:2;s:1:"b";}', None),
        ('s:18:"a:1:{i:0;s:1:"a";}";', None),
        ('["a", NaN]', None),
        ('["a", "\\ud800"]', None),
        ('{"a": "b"}', None),
        ("[" * 100_000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_choices_decode_as_php_would(stored, choices):
    assert decode_choices(stored, accept_json=True) == choices


@pytest.mark.parametrize(
    ("stored", "number"),
    [("0", 0), ("-1", -1), ("i:2;", 2), ("1.5", None), ("", None), ("²", None)],
)
def test_keys_are_whole_numbers(stored, number):
    assert decode_integer(stored) == number


def test_text_that_looks_serialized_is_decoded_once():
    assert decode_text('s:4:"i:1;";') == "i:1;"
    assert decode_text("Note: a; b") == "Note: a; b"


def test_the_lowest_meta_id_wins_and_keys_match_by_case():
    meta = [(7, 1, "qw_lang", "fr"), (3, 1, "qw_lang", "de"), (1, 1, "QW_LANG", "es")]
    assert assemble(rows(meta=meta), Plugin()).posts[0].lang == "de"


def test_a_blank_content_leaves_the_title_as_stem():
    bench = assemble(rows(stem=" \n"), Plugin())
    assert (bench.posts[0].stem, bench.subjects[0].name) == ("Title", "Film & TV")


@pytest.mark.parametrize(
    "column",
    [{"term_id": ["5"]}, {"term_taxonomy_id": ["9"]}, {"slug": ["%e6%98%a0"]}, {"subject": ["映"]}],
)
def test_each_known_layout_gives_the_same_rows(column):
    site = with_tables(
        INDEX | {"IS_VALID": ["\x01"]}, {"id": ["77"], "question_id": ["1"]} | column
    )
    tables = assemble(site, Plugin()).tables
    assert tables.index == [IndexRow(1, "en", "easy", "multiple", True)]
    assert tables.subject_rows == [(1, 5)]


def test_an_unknown_column_names_the_setting_that_then_fixes_it():
    site = with_tables(INDEX | {"usable": ["0"]}, {"post_id": ["1"], "term_id": ["5"]})
    with pytest.raises(QwsyncError, match=r"wp_index .*qtype, usable.*plugin.columns.index_valid"):
        assemble(site, Plugin())
    assert not assemble(site, Plugin(columns=Columns(index_valid="usable"))).tables.index[0].valid


@pytest.mark.parametrize(
    ("charset", "stored", "stem", "choices"),
    [
        ("latin1", 'a:1:{i:0;s:5:"cafÃ©";}', "Où?", ("café",)),
        ("latin1", 'a:1:{i:0;s:7:"cafÃ©";}', "OÃ¹?", ("cafÃ©",)),
        ("utf8mb4", 'a:1:{i:0;s:5:"cafÃ©";}', "OÃ¹?", None),
    ],
)
def test_serialized_lengths_tell_raw_utf8_in_latin1(charset, stored, stem, choices):
    charsets = {"posts": charset, "postmeta": charset}
    site = rows("OÃ¹?", [(1, 1, "qw_choices", stored)], charsets=charsets)
    post = assemble(site, Plugin()).posts[0]
    assert (post.stem, post.choices) == (stem, choices)
