import tomllib

import pytest

from qwsync.core.bench import Subject
from qwsync.plan.checks import Storage
from qwsync.plan.subjects import SubjectResolver, Unresolved
from tests.plan.desk import actions, record
from tests.support.benches import bench

TERMS = [
    Subject(number, slug, name)
    for number, (slug, name) in enumerate(
        [
            ("games-chess", "The royal game"),
            ("food-drink", "Food & Drink"),
            ("nature", "Science & Nature"),
            ("entertainment-music", "Music"),
            ("school-music", "Music"),
            ("flicks", "Film"),
            ("history-rome", "Ancient Rome"),
            ("cities-rome", "The city of Rome"),
            ("cafe", "Coffee houses"),
            ("%e6%95%b0%e5%ad%a6", "Maths"),
            ("c", "C++"),
            ("c-2", "C#"),
        ],
        1,
    )
]
ANY_TEXT = Storage(bench([]))


def resolve(text, aliases=None, create=False):
    return SubjectResolver(TERMS, aliases or {}, ANY_TEXT if create else None).resolve(text)


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("food-drink", "food-drink"),
        ("Food & Drink", "food-drink"),
        ("Food &amp; Drink", "food-drink"),
        ("food and drink", "food-drink"),
        ("SCIENCE AND NATURE", "nature"),
        ("Entertainment: Music", "entertainment-music"),
        ("Entertainment: Film", "flicks"),
        ("Café", "cafe"),
        ("数学", "%e6%95%b0%e5%ad%a6"),
        ("%E6%95%B0%E5%AD%A6", "%e6%95%b0%e5%ad%a6"),
        ("chess", "games-chess"),
        ("Chess", "games-chess"),
        ("C++", "c"),
        ("C#", "c-2"),
    ],
)
def test_a_subject_is_found(text, slug):
    assert resolve(text) == slug


def test_an_alias_comes_first_and_must_name_a_subject():
    assert resolve("Nature", {"nature": "flicks"}) == "flicks"
    outcome = resolve("pawns", {"pawns": "games-ches"}, create=True)
    assert "games-ches," in outcome.reason and outcome.candidates[0] == "games-chess"


def test_no_unlike_subject_is_offered_as_an_alias():
    assert resolve("Volcanoes").alias_line == '"Volcanoes" = "SLUG"'


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("text", "candidates"),
    [("rome", ("history-rome", "cities-rome")), ("music", ("entertainment-music", "school-music"))],
)
def test_several_candidates_are_named(text, candidates, create):
    outcome = resolve(text, create=create)
    assert outcome.candidates == candidates
    assert all(slug in outcome.reason for slug in candidates)


@pytest.mark.parametrize("text", ["ess", 'Chess "960"\\', "C"])
def test_the_printed_alias_line_settles_an_unknown_subject(text):
    outcome = resolve(text)
    assert isinstance(outcome, Unresolved)
    assert resolve(text, tomllib.loads(outcome.alias_line)) == outcome.candidates[0]


def test_new_terms_get_one_slug_each():
    resolver = SubjectResolver(TERMS, {}, ANY_TEXT)
    texts = ["Rock & Roll", "rock and roll", "rock-roll", "F#", "F", "C", "Épée", "Бег"]
    slugs = ["rock-roll"] * 3 + ["f", "f-2", "c-3", "epee", "%d0%b1%d0%b5%d0%b3"]
    assert list(map(resolver.resolve, texts)) == slugs
    for text in ("???", "0", "<b>x</b>", "x" * 201):
        assert isinstance(resolver.resolve(text), Unresolved)


def test_an_unknown_subject_costs_its_record_alone(desk):
    pack = desk.pack([record(1, subjects=["Volcanoes"]), record(2, subjects=["chess"]), record(3)])
    report = desk.plan(pack)
    assert actions(report) == ["reject", "create", "create"]
    assert "Volcanoes" in report.actions[0].reason
    assert report.plan.changes[0].after.subjects == ("games-chess",)


def test_only_subjects_that_a_written_question_uses_are_created(desk):
    records = [record(1, subjects=["Volcanoes"]), record(2, subjects=["Caves"], difficulty="x")]
    report = desk.plan(desk.pack(records), create_subjects=True)
    assert [(one.slug, one.after.name) for one in report.plan.subject_changes] == [
        ("volcanoes", "Volcanoes")
    ]
    assert report.metrics["forecast.subject.terms"] == 4


GROUPED = [
    Subject(1, "film-tv", "Film & TV"),
    Subject(2, "film-tv-science-fiction", "Science Fiction", 1),
    Subject(3, "games-board-games", "Board Games"),
    Subject(4, "geography-south-america", "Geography: South America"),
    Subject(5, "sports-table-tennis", "sports-table-tennis"),
    Subject(6, "music-hard-rock", "Hard rock"),
    Subject(7, "games-chess", "Chess"),
]


@pytest.mark.parametrize("text", ["Fiction", "games", "America", "tennis", "Rock", "tv"])
def test_half_a_name_is_a_new_subject(text):
    assert SubjectResolver(GROUPED, {}, ANY_TEXT).resolve(text) == text.lower()


def test_every_match_by_less_than_a_whole_name_is_a_guess():
    resolver = SubjectResolver(GROUPED, {"pawns": "games-chess"})
    guesses = ["South America", "table-tennis", "Entertainment: Board Games"]
    for text in (*guesses, "Science fiction", "chess", "pawns", "film-tv"):
        assert isinstance(resolver.resolve(text), str)
    assert list(resolver.guesses) == guesses
