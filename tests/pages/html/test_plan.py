"""A plan's page, in Chromium."""

from dataclasses import replace

import pytest

from qwsync.core.bench import Subject
from qwsync.core.fields import post_fields
from qwsync.core.question import FileRef, PostRef
from qwsync.pages.html import plan as plan_page
from qwsync.plan.changes import Counterpart, SetAside, SubjectFields
from qwsync.plan.wanted import Wanted, WantedQuestion, WantedSubject
from tests.plan.desk import Desk, record
from tests.plan.tables import save_table
from tests.plan.test_translations import filled, to_translate
from tests.support.benches import post
from tests.support.browser import PHONE, copied_by, texts
from tests.support.html_reports import MARKUP
from tests.support.translations import RIVER, saying


@pytest.fixture
def desk(tmp_path):
    """Maths can just fill a quiz."""
    desk = Desk(tmp_path)
    desk.stock([post(n, difficulties=("easy" if n <= 5 else "hard",)) for n in range(1, 11)])
    return desk


def edited(desk, post_id, **changes):
    fields = post_fields(desk.bench, desk.bench.posts[post_id - 1])
    return WantedQuestion(PostRef(post_id), "as asked", replace(fields, **changes), post_id)


def test_the_forecast_shows_now_after_and_once_published(show, desk):
    levels = ["easy", "hard"] * 5
    records = [record(n, difficulty=one, subjects=["history"]) for n, one in enumerate(levels)]
    report = desk.plan(desk.pack(records))
    page = show(report)
    assert texts(page, "h1") == ["10 changes to review. 1 subject becomes playable once published."]
    assert texts(page, ".forecast tbody tr")[:2] == ["Published 10 10 +10 20", "Drafts 0 +10 10 0"]
    assert texts(page, ".outlooks tr") == ["History 0 10 Playable if published"]
    assert texts(page, "#changes .stem") == [one["stem"] for one in records]
    apply = page.get_by_label("Copy the command").first
    assert copied_by(page, apply) == f"qwsync apply {report.output} --wp wp"


def test_a_lost_subject_is_the_headline(show, desk):
    page = show(desk.bulk_edit("id:1", status="draft"))
    assert texts(page, "h1 .error") == ["1 subject stops being playable."]
    assert texts(page, ".outlooks tr") == ["Maths 10 8 No longer playable"]
    assert texts(page, ".card")[:2] == [
        "Withdrawn 1 unpublished or trashed",
        "Playable subjects 0 after the plan; 1 now",
    ]


def test_a_repair_names_the_errors_that_it_clears_and_explains_what_it_holds(show, desk):
    twins = [post(number, stem="Who?", choices=("a", "b")) for number in (1, 2)]
    desk.stock([*twins, post(3, correct_idx=9), post(4, correct_idx=9)])
    index = desk.bench.tables.index
    index[2:] = [row._replace(valid=False) for row in index[2:]]
    page = show(desk.fix())
    assert texts(page, ".cleared .ref") == ["1", "2"]
    assert texts(page, "#held .note")[0].startswith("The key is missing")
    assert texts(page, "#next h3")[0] == "Mend by hand what has no safe answer"
    assert copied_by(page, page.locator("#held").get_by_label("as a query")) == "id:3,4"


def test_two_records_of_one_subject_do_not_differ_in_it(show, desk):
    first = record(0, subjects=["Chess"])
    page = show(desk.plan(desk.pack([first, first | {"correct_idx": 1}])))
    assert set(texts(page, "#held .tags")) == {"en easy Chess"}
    assert not page.locator("#held .differs").count()


def test_each_change_has_its_differences_marked(show, desk):
    questions = [
        edited(desk, 1, stem="What is 1 + 2?", choices=("3", "none", "many"), difficulty="hard"),
        edited(desk, 2, correct_idx=1, subjects=("history", "maths")),
    ]
    moved = WantedSubject(SubjectFields("games-chess", "Chess openings", "history"), "as asked")
    page = show(desk.want(Wanted(questions, {"games-chess": moved})))
    entries = page.locator("#changes article").all()
    assert [(texts(one, ".before mark"), texts(one, ".after mark")) for one in entries] == [
        ([], ["openings", "History"]),
        (["1", "2", "✓ key", "easy"], ["2", "3", "✓ key", "hard"]),
        (["✓ key"], ["✓ key", "History"]),
    ]
    assert entries[1].locator("a.ref").get_attribute("href").endswith("action=edit&post=1")
    page.fill("[name=change]", "post 2")
    page.reload()
    assert texts(page, "#changes .stem") == ["What is 2 + 1?"]
    page.click(".card >> text=Updates")
    assert (
        page.inner_text("#changes [role=status]") == "2 of 3 changes, filtered by kind “Updates”."
    )


def test_what_is_held_stands_beside_its_counterpart(show, desk):
    conflict = record(0, stem="What is 1 + 1?", choices=["2", "none", "many"], correct_idx=2)
    report = desk.plan(desk.pack([conflict, record(1, choices=["only"])]))
    page = show(report)
    assert texts(page, "h1") == ["Nothing to apply. 1 record is held."]
    assert texts(page, "#held .side .about")[1] == "Post 1 Published"
    assert texts(page, "#held .key") == ["many ✓ key", "2 ✓ key"]
    assert texts(page, "#next code")[-1] == f"qwsync decide {report.output}"
    assert texts(page, "#left-out .badge") == ["Rejected"]


def test_a_plan_too_large_for_the_page_says_so(show, desk, monkeypatch):
    monkeypatch.setattr(plan_page, "MOST_OF_A_KIND", 3)
    page = show(desk.bulk_edit("status:publish", explanation="New."))
    assert page.inner_text(".caution").startswith(
        "Updates: this page shows and searches the first 3 of 10."
    )
    assert page.inner_text("#changes [role=status]") == "3 of 10 changes."


def test_a_plan_is_text_fits_a_phone_and_needs_no_script(show, desk):
    def report_full_of(text):
        desk.stock([post(1)], [Subject(1, "maths", text)])
        change = edited(desk, 1, stem=text, choices=(text, "b"), explanation=text, source=text)
        other = Counterpart(PostRef(1), change.fields)
        held = SetAside(FileRef(f"{text}:1"), "review", text, change.fields, other)
        rejected = SetAside(FileRef(f"{text}:2"), "reject", text, change.fields)
        new = WantedSubject(SubjectFields("new", text, "maths"), text)
        return desk.want(Wanted([change, held, rejected], {"new": new}))

    for text in (MARKUP, "W" * 300):
        page = show(report_full_of(text), viewport=PHONE)
        assert texts(page, "#held .stem") == [text, text]
        assert page.locator("script, img, iframe").count() == 2
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    plain = show(report_full_of("text"), java_script_enabled=False)
    assert plain.locator("article:visible").count() == 4


def test_a_translation_stands_beside_its_original(show, desk):
    desk.stock([saying(2, RIVER["en"])])
    (row,), _ = to_translate(desk)
    page = show(desk.plan(save_table([filled(row)])))
    assert texts(page, "#changes .stem") == [RIVER["de"][0], RIVER["en"][0]]
    assert texts(page, "#changes .key") == ["Donau ✓ key", "Danube ✓ key"]
    assert texts(page, "#changes .side .about")[1] == "Post 2 Published"


def test_a_language_that_was_guessed_is_named(show, desk):
    stem, choices = RIVER["de"]
    unlabelled = record(0, stem=stem, choices=choices.split("|"), explanation="", lang=None)
    page = show(desk.plan(desk.pack([unlabelled])))
    assert texts(page, "#files li")[0].endswith("that their text shows: de (1).")
