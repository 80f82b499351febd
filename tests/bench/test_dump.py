import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymysql.converters import escape_string

from qwsync.bench.dump.scanner import unquote
from qwsync.bench.load import read_file
from qwsync.core.errors import QwsyncError
from qwsync.files import CHUNK_BYTES
from tests.support.bench_files import (
    CLOSING,
    DUMP,
    audit_within_limits,
    audited,
    content,
    doubts,
    mutations,
    read,
    saved,
)
from tests.support.cli import assert_refused

TEXT = st.text(st.sampled_from("'\"\\\0\r\n\x1a(),;%_-/*#`") | st.characters(codec="utf-8"))


@pytest.fixture
def want(tmp_path):
    return content(read(saved(tmp_path, DUMP + CLOSING, "plain.sql")))


def test_the_sample(want):
    (post,), quizzes, (subject,), _, home = want
    assert (post.stem, post.choices, post.difficulty) == ("What's 1 + 1?", ("2", "),("), "easy")
    assert (quizzes, subject.name, home) == ({8: "draft"}, "Sums & more", "https://quiz.example")


def test_no_secret_is_kept(tmp_path):
    rows = read_file(saved(tmp_path, DUMP), None)
    assert "hunter2" not in repr((rows, list(rows.meta)))


def test_phpmyadmin(tmp_path, want):
    body = DUMP.partition(b"\n")[2].replace(b"\\'", b"''").replace(b'\\"', b'"')
    dump = b"-- phpMyAdmin SQL Dump\nSTART TRANSACTION;\n" + body.replace(b"','", b"', '")
    dump += b"ALTER TABLE `wp_posts`\n  ADD PRIMARY KEY (`ID`);\n"
    whole = read(saved(tmp_path, dump + b"COMMIT;\n"))
    assert (content(whole), doubts(whole)) == (want, [])
    with pytest.raises(QwsyncError, match="cut short"):
        read(saved(tmp_path, dump))


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"/*M!999999", b"/*!999999"),
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.decode().encode("utf-8-sig"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"'Sum'", b"0x53756d"),
        gzip.compress,
    ],
)
def test_other_forms_of_the_same_dump(tmp_path, want, resave):
    bench = read(saved(tmp_path, resave(DUMP + CLOSING)))
    assert (content(bench), doubts(bench)) == (want, [])


def test_several_sites_need_a_prefix(tmp_path):
    path = saved(tmp_path, DUMP + DUMP.replace(b"`wp_", b"`wp_2_").replace(b"1 + 1", b"2"))
    with pytest.raises(QwsyncError, match=r"wp_2_.*--prefix"):
        read(path)
    assert read(path, "wp_2_").posts[0].stem == "What's 2?"


@given(TEXT)
def test_a_literal_round_trips(text):
    doubled = text.replace("\\", "\\\\").replace("'", "''")
    for body in (escape_string(text), doubled):
        assert unquote(f"'{body}'".encode()) == text.encode()


def test_a_stem_round_trips(tmp_path):
    @given(TEXT)
    def check(text):
        dump = DUMP.replace(rb"What\'s 1 + 1?", escape_string(text).encode())
        assert read_file(saved(tmp_path, dump), None).questions[0].content == text

    check()


def test_a_chunk_may_end_anywhere(tmp_path, want):
    for offset in range(0, len(DUMP), 13):
        padding = b"-- ".ljust(CHUNK_BYTES - offset - 1, b"x") + b"\n"
        assert content(read(saved(tmp_path, padding + DUMP))) == want


def test_no_cut_passes_for_a_whole_dump(tmp_path, want):
    between = {end for m in re.finditer(rb";\n", DUMP) for end in (m.end() - 1, m.end())}
    for length in range(DUMP.index(b"CREATE") + 1, len(DUMP), 3):
        try:
            bench = read(saved(tmp_path, DUMP[:length]))
        except QwsyncError as error:
            assert "cut short" in str(error), length
        else:
            assert length in between and content(bench) == want


def test_mutated_dumps_give_a_report_or_an_error(tmp_path):
    assert 0 < audited(tmp_path, mutations(DUMP, 250)) < 250
    assert audited(tmp_path, mutations(gzip.compress(DUMP, mtime=0), 50)) < 10


def numbered(template, count):
    return b"".join(template % number for number in range(count))


HOSTILE = {
    "250 times": lambda: gzip.compress(DUMP) + gzip.compress(b";" * 10**7) * 200,
    "limit of 256": lambda: DUMP + b"INSERT INTO wp_terms VALUES (%s1);" % (b"1," * 10**5),
    "every 16 bytes": lambda: gzip.compress(DUMP + b";" * 4_000_000),
    "delimiters": lambda: DUMP + numbered(b"DELIMITER $%d\n", 1000),
    "plain values": lambda: DUMP + b"INSERT INTO wp_terms VALUES " + b"(" * 10**6 + b";",
}


@pytest.mark.parametrize("words", HOSTILE)
def test_a_dump_past_a_limit_is_refused(tmp_path, words):
    result, _ = audit_within_limits(saved(tmp_path, HOSTILE[words]()))
    assert_refused(result, words)


@pytest.mark.parametrize(
    ("limit", "statement"),
    [
        ("scanner._MAX_COMPILED_COLUMNS", b"INSERT wp_options VALUES -- %d\n(1,1);"),
        ("reader._MAX_PREFIXES", b"LOCK TABLES t%d_posts;"),
    ],
)
def test_costly_statements_are_rationed(tmp_path, monkeypatch, limit, statement):
    monkeypatch.setattr(f"qwsync.bench.dump.{limit}", 100)
    assert read(saved(tmp_path, DUMP + numbered(statement, 5) + CLOSING)).posts
    with pytest.raises(QwsyncError, match="limit of 100"):
        read(saved(tmp_path, DUMP + numbered(statement, 100)))


def test_a_row_may_span_many_chunks_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("qwsync.bench.dump.scanner.MAX_ROW_BYTES", 2 << 20)
    stem = b"x" * (1 << 20)
    assert stem.decode() in read(saved(tmp_path, DUMP.replace(b"1 + 1", stem))).posts[0].stem
    with pytest.raises(QwsyncError, match=r"wp_posts.*limit of 2 MiB"):
        read(saved(tmp_path, DUMP.replace(b"1 + 1", stem * 3)))


def test_other_tables_add_no_memory(tmp_path):
    row = b"(1,'%s')" % (b"it\\'s; a log line " * 20)
    others = b"INSERT INTO wp_log VALUES %s;\n" % b",".join([row] * 100_000)
    others += b"INSERT INTO wp_visits VALUES %s;\n" % row * 50_000
    others += b"INSERT INTO wp_files VALUES ('%s');\n" % (b"x" * (30 << 20))
    small, small_peak = audit_within_limits(saved(tmp_path, DUMP))
    large, large_peak = audit_within_limits(saved(tmp_path, others + DUMP))
    assert large.json["metrics"] == small.json["metrics"]
    assert large_peak < small_peak + 10
