"""Finding what saved quizzes list, in the layouts that plugins use."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.bench.dump import site as dump_site
from qwsync.bench.quizzes import quiz_contents
from qwsync.bench.rows import PostRow, SiteRows
from qwsync.core.bench import Origin, QuizContents, Subject
from tests.support.bench_files import CLOSING, DUMP, read, saved

QUESTIONS = (1, 2, 10, 30, 101, 102, 103)
SUBJECTS = [Subject(10, "art", "Art"), Subject(30, "war", "War"), Subject(7, "%c3%a9", "É")]


def contents(*meta, status="publish"):
    rows = SiteRows(
        Origin("dump", "test.sql"),
        questions=[PostRow(post_id, "publish", "", "", "") for post_id in QUESTIONS],
        quizzes={500: status, 501: "draft"},
        quiz_meta=[row if len(row) == 3 else (500, *row) for row in meta],
    )
    return quiz_contents(rows, SUBJECTS)


@pytest.mark.parametrize(
    ("key", "value", "questions", "subjects"),
    [
        ("items", "101,102", {101, 102}, ()),
        ("items", " 101 , 102, ", {101, 102}, ()),
        ("items", "[101]", {101}, ()),
        ("items", '["101","102",999]', {101, 102, 999}, ()),
        ("items", 'a:2:{i:0;i:101;i:1;s:3:"102";}', {101, 102}, ()),
        ("items", "a:2:{i:1;i:101;i:2;i:103;}", {101, 103}, ()),
        ("items", 's:20:"a:1:{i:0;s:3:"101";}";', {101}, ()),
        ("items", '{"101": 500, "102": 500}', {101, 102}, ()),
        ("items", '[{"id": 101, "points": 10}, {"id": 102, "points": 30}]', {101, 102}, ()),
        ("s", '{"rounds": [{"q": [101]}, {"q": "102,103"}], "seconds": 30}', {101, 102, 103}, ()),
        ("s", 'a:1:{s:4:"json";s:9:"[101,102]";}', {101, 102}, ()),
        ("qw_questions", "101,998,999", {101, 998, 999}, ()),
        ("qw_question_ids", "101", {101}, ()),
        ("topics", "art,war,gone", (), {10, 30}),
        ("topics", '["\\u00e9"]', (), {7}),
        ("qw_subject", "art", (), {10}),
        ("qw_subjects", "10,30", (), {10, 30}),
        ("qw_subjects", '{"art": 1, "war": 2}', (), {10, 30}),
        ("s", '{"categories": {"ids": [10]}}', (), {10}),
        ("s", '{"subjects": [{"id": 10, "amount": 30}]}', (), {10}),
        ("by_subject", '{"art": {"questions": [10, 30]}}', {10, 30}, {10}),
        ("items", "10,30", {10, 30}, ()),
    ],
)
def test_a_list_is_found(key, value, questions, subjects):
    assert contents((key, value)) == {500: QuizContents(set(questions), set(subjects))}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("qw_count", "10"),
        ("num_questions", "10"),
        ("subject_count", "10"),
        ("theme", "art"),
        ("sizes", "10,640,480"),
        ("intro", "Love, war and more"),
        ("s", '{"count": 10, "seconds": 30}'),
        ("qw_subjects", "101,102"),
        ("_wp_old_slug", "art,war"),
        ("items", "a:2:{i:0;i:101;"),
        ("items", "[" * 5000),
    ],
)
def test_other_meta_is_no_list(key, value):
    assert contents((key, value)) == {}


def test_a_key_that_repeats_is_a_list():
    assert contents(("item", "101"), ("item", "102"))[500].questions == {101, 102}


def test_a_list_stays_known_when_its_questions_are_deleted():
    found = contents((500, "items", "998,999"), (501, "items", "101,102"))
    assert found[500].questions == {998, 999}


def test_a_quiz_in_the_trash_lists_nothing():
    assert contents(("items", "101,102"), status="trash") == {}


_KEYS = st.sampled_from(["a", "rounds", "data", "0", "400"])


@given(
    st.recursive(
        st.sampled_from([[101, 102], ["101", "102"], "101,102"]),
        lambda inner: st.one_of(
            inner.map(lambda one: [one]),
            inner.map(json.dumps),
            st.builds(lambda key, one: {key: one, "seconds": 30}, _KEYS, inner),
        ),
        max_leaves=5,
    )
)
def test_a_list_is_found_at_any_depth(value):
    assert contents(("settings", json.dumps(value)))[500].questions == {101, 102}


@pytest.mark.parametrize("most", [dump_site.MOST_OTHER_META, 0])
def test_a_dump_with_more_meta_than_is_kept_is_read_again(tmp_path, monkeypatch, most):
    monkeypatch.setattr(dump_site, "MOST_OTHER_META", most)
    more = b"".join(
        b"INSERT INTO `wp_postmeta` VALUES (%d,%d,'items','[7]');\n" % pair
        for pair in ((20, 99), (21, 8))
    )
    dump = DUMP.replace(b"INSERT INTO `wp_posts`", more + b"INSERT INTO `wp_posts`") + CLOSING
    assert read(saved(tmp_path, dump)).quiz_contents == {8: QuizContents({7})}
