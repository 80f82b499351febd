"""`subjects list`: its tree and its twins."""

import shlex

import pytest

from qwsync import api
from qwsync.audit.subjects import list_subjects
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Subject
from qwsync.core.capacity import Request
from tests.support.benches import bench, post
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data


def listing(subjects, filed=2):
    site = bench([post(subject_ids=(filed,))], subjects)
    return list_subjects(site, Request("en", 10), Plugin(), [], [])


def twins(report):
    return [(one.slug, one.into) for one in report.twins]


@pytest.mark.parametrize(
    ("one", "other", "are_twins"),
    [
        ("Maths", "Science: Mathematics", True),
        ("Tech", "Technology", True),
        ("Film & TV", "Television and Movies", True),
        ("The Beatles", "beatles", True),
        ("Pokémon", "Pokemon", True),
        ("Short Story", "Short Stories", True),
        ("Math", "Mathematicians", False),
        ("Ants", "Anthropology", False),
        ("World War I", "World War II", False),
        ("C", "C++", False),
        ("History: Europe", "Geography: Europe", False),
        ("?", "!", False),
    ],
)
def test_names_that_make_twins(one, other, are_twins):
    report = listing([Subject(1, "a", one), Subject(2, "b", other)])
    assert twins(report) == [("a", "b")] * are_twins


def test_namesakes_of_two_branches_are_no_twins_and_a_child_goes_into_its_parent():
    tops = [Subject(3, "x", "X"), Subject(4, "y", "Y")]
    assert not listing([Subject(1, "a", "Asia", 3), Subject(2, "b", "Asia", 4), *tops]).twins
    nested = listing([Subject(1, "a", "Asia", 3), Subject(2, "b", "Asia", 1), *tops])
    assert twins(nested) == [("b", "a")]


def test_the_tree_has_every_subject_once_even_in_a_ring():
    parents = {"a": 2, "b": 1, "c": 4, "d": 0, "e": 99}
    report = listing([Subject(at, s, s, parents[s]) for at, s in enumerate(parents, start=1)])
    assert [label for label, _, _ in report.tree] == ["d", "· c", "e", "a", "· b"]
    assert "| · c |" in api.render(report, "md")


def test_the_reference_bench_as_typed():
    dump = shared_data("reference/bench.sql.gz")
    listed = qwsync("subjects", "list", "--bench", dump, "--format", "json")
    audit = api.audit(bench=dump, near=False)
    assert listed.code == 0
    assert listed.json["subjects"] == [one.model_dump() for one in audit.subjects]
    (pair,) = listed.json["twins"]
    assert (pair["slug"], pair["into"]) == ("science-mathematics", "math")
    assert '"Mathematics" = "math"' in qwsync(*shlex.split(pair["command"])[1:]).out
    for words in (["move", "math"], ["delete"], ["rename", "math"]):
        assert_refused(qwsync("subjects", *words, "--bench", dump, "-o", "p.json"), "--")
