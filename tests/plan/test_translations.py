"""From the sheet for a translator to translations on the site."""

from pathlib import Path

import openpyxl
import pytest

from qwsync import api
from qwsync.api._languages import TranslateOptions, write_to_translate
from qwsync.audit.translations import outdated
from qwsync.decisions import Decisions, Verdict
from qwsync.plan.history import SiteHistory
from qwsync.plan.translations import imported_translations
from tests.plan.desk import actions
from tests.plan.operating import Operator
from tests.plan.tables import read_table, save_table
from tests.support.cli import assert_refused, qwsync
from tests.support.site.plans import read_site
from tests.support.translations import PAINTER, RIVER, saying

BERRY = {
    "en": ("Which of these berries is black when ripe?", "Strawberry|Blackberry|Gooseberry"),
    "de": ("Welche dieser Früchte wird bei der Reife schwarz?", "Erdbeere|Brombeere|Stachelbeere"),
}
GERMAN = {texts["en"][0]: texts["de"] for texts in (RIVER, PAINTER, BERRY)}
V1_SHEET = Path(__file__).parents[1] / "formats" / "v2" / "to-translate.csv"


@pytest.fixture
def stocked(desk):
    desk.stock(
        [
            saying(1, PAINTER["en"], subject_ids=(2,)),
            saying(2, RIVER["en"], subject_ids=(1, 3)),
            saying(3, BERRY["en"], correct_idx=1, difficulties=("hard",), subject_ids=(1, 3)),
        ]
    )
    return desk


def to_translate(desk, fill_gaps=False, lang="de"):
    path, options = desk.folder / "todo.csv", TranslateOptions(lang, None, fill_gaps, 2, None)
    results = write_to_translate(desk.bench, None, options, "csv", path, desk.config)
    return read_table(path), results.metrics


def filled(row):
    stem, choices = GERMAN[row["Original question"]]
    options = {f"Option {at}": text for at, text in zip("ABCD", choices.split("|"), strict=False)}
    return row | options | {"Question": stem, "Explanation": "So steht es im Lexikon."}


def reported_outdated(desk):
    imported = imported_translations(desk.bench, SiteHistory(desk.bench))
    return list(outdated(desk.bench, imported, Decisions(verdicts=desk.verdicts)))


def test_the_rows_that_complete_a_subject_come_first(stocked):
    rows, metrics = to_translate(stocked, lang="German")
    assert [row["Original A"] for row in rows] == ["Danube", "Strawberry", "Picasso"]
    assert metrics["export.become_playable"] == ["maths", "history"]
    assert to_translate(stocked, fill_gaps=True)[0] == rows[:2]


def test_no_row_is_for_a_translated_question_a_copy_or_a_wrong_label(stocked):
    more = [
        saying(4, RIVER["de"], lang="de"),
        saying(5, BERRY["en"], correct_idx=1),
        saying(6, PAINTER["de"]),
    ]
    stocked.stock([*stocked.bench.posts, *more])
    assert [row["qwsync_original"].split(":")[1] for row in to_translate(stocked)[0]] == ["3"]


def test_a_translation_gets_all_but_its_text_from_the_original(stocked):
    rows, _ = to_translate(stocked)
    sheet = save_table([rows[0], filled(rows[1]) | {"Original answer": "A"}, rows[2]])
    report = stocked.apply(stocked.plan(sheet, publish=True))
    (made,) = (one.after for one in report.plan.changes)
    assert (made.answer, made.lang, made.difficulty) == ("Brombeere", "de", "hard")
    assert (made.subjects, report.files[0].empty) == (("history", "maths"), 2)
    assert actions(stocked.plan(sheet)) == ["skip"]
    assert len(to_translate(stocked)[0]) == 2
    corrected = save_table([filled(rows[1]) | {"Question": "Welche Beere ist reif schwarz?"}])
    assert [one.names for one in stocked.plan(corrected).plan.changes] == [["stem"]]


def test_an_untouched_sheet_is_only_counted(stocked):
    report = stocked.plan(save_table(to_translate(stocked)[0]))
    assert (report.actions, report.findings, report.files[0].empty) == ([], [], 3)


@pytest.mark.parametrize(
    ("cells", "action", "words"),
    [
        ({"Option B": ""}, "reject", "lacks Option B"),
        ({"Question": ""}, "reject", "lacks Question"),
        ({"Option D": "Kirsche"}, "reject", "no choice for Option D"),
        ({"qwsync_original": "3"}, "reject", "was changed"),
        ({"qwsync_site": "https://other.example"}, "reject", "other.example"),
        ({"Question": BERRY["en"][0]}, "review", "still the text of the original"),
        ({"Explanation": "Count on by one."}, "review", "explanation is still"),
        ({"Explanation": ""}, "create", "translates post 3"),
    ],
)
def test_a_row_that_is_not_quite_filled(stocked, cells, action, words):
    row = filled(to_translate(stocked)[0][1]) | cells
    (outcome,) = stocked.plan(save_table([row])).actions
    assert (outcome.action, words in outcome.reason) == (action, True), outcome


@pytest.mark.parametrize(
    ("changes", "action"),
    [
        ({"stem": "Which of these berries is red?"}, "review"),
        ({"choices": ("Strawberry", "Elderberry", "Gooseberry")}, "reject"),
        ({"status": "trash"}, "reject"),
    ],
)
def test_an_original_that_changed_after_the_export(stocked, changes, action):
    sheet = save_table([filled(to_translate(stocked)[0][1])])
    stocked.edit(3, **changes)
    assert actions(stocked.plan(sheet)) == [action]


def test_the_key_follows_its_choice_if_the_original_was_shuffled(stocked):
    sheet = save_table([filled(to_translate(stocked)[0][1])])
    stocked.edit(3, choices=("Blackberry", "Gooseberry", "Strawberry"), correct_idx=0)
    stocked.decide(stocked.plan(sheet).plan.set_aside[0], "import")
    assert stocked.plan(sheet).plan.changes[0].after.answer == "Brombeere"


@pytest.mark.parametrize(
    ("choices", "typed", "action"),
    [
        ("Picasso|Matisse|Dalí", "Matisse|Picasso|Dalí", "review"),
        ("Picasso|Matisse|Dalí", "Pablo Picasso|Dalí|Matisse", "create"),
        ("True|False", "Falsch|Wahr", "review"),
        ("True|False", "Richtig|Falsch", "create"),
    ],
)
def test_an_answer_typed_beside_another_choice_is_held(desk, choices, typed, action):
    desk.stock(
        [
            saying(
                1, (PAINTER["en"][0], choices), type="boolean" if "True" in choices else "multiple"
            )
        ]
    )
    options = {f"Option {at}": text for at, text in zip("ABC", typed.split("|"), strict=False)}
    row = to_translate(desk)[0][0] | options | {"Question": PAINTER["de"][0]}
    (outcome,) = desk.plan(save_table([row])).actions
    assert (outcome.action, "another order" in outcome.reason) == (action, action == "review")


def test_drafts_are_forecast_in_their_language_and_published_later(stocked):
    sheet = save_table([filled(row) for row in to_translate(stocked, fill_gaps=True)[0]])
    drafted = stocked.plan(sheet, count=2, lang_is_given=False)
    assert (drafted.plan.request.lang, drafted.gained_if_published) == ("de", ["history", "maths"])
    assert "for quizzes in de" in api.render(drafted, "text")
    assert stocked.plan(sheet).plan.request.lang == "en"
    stocked.apply(drafted)
    published = stocked.plan(sheet, count=2, publish=True, lang_is_given=False)
    assert (actions(published), published.gained) == (["publish"] * 2, ["history", "maths"])


def test_a_sheet_is_known_under_retyped_headings_and_without_its_stamps(stocked):
    row = filled(to_translate(stocked)[0][1])
    retyped = {name.replace("_", " ").title(): cell for name, cell in row.items()}
    assert stocked.plan(save_table([retyped])).actions[0].reason == "translates post 3"
    del row["qwsync_original"]
    (finding,) = stocked.plan(save_table([row])).findings
    assert 'lost the column "qwsync_original"' in finding.message


def test_two_rows_for_one_original(stocked):
    row = filled(to_translate(stocked)[0][1])
    sheet = save_table([row, row | {"Question": "Was davon ist im Herbst ganz schwarz?"}])
    assert actions(stocked.plan(sheet)) == ["create", "reject"]


@pytest.mark.parametrize("settled_by", ["verdict", "rewording"])
def test_a_reworded_original_outdates_its_translation(stocked, settled_by):
    stocked.apply(stocked.plan(save_table([filled(to_translate(stocked)[0][1])])))
    stocked.edit(3, stem=BERRY["en"][0].upper(), difficulties=("easy",))
    assert reported_outdated(stocked) == []
    stocked.edit(3, stem="Which of these berries is darkest?")
    (finding,) = reported_outdated(stocked)
    assert f"“{BERRY['en'][0]}” → “Which of these berries is darkest?”" in finding.message
    if settled_by == "verdict":
        stocked.verdicts[finding.message[-17:-1]] = Verdict(verdict="same")
    else:
        stocked.edit(int(finding.refs[0]), stem="Welche dieser Beeren ist am dunkelsten?")
    assert reported_outdated(stocked) == []


def test_a_sheet_of_version_1_is_still_planned_and_a_newer_one_refused(stocked):
    (change,) = stocked.plan(V1_SHEET).plan.changes
    assert (change.after.answer, change.translates.post_id) == ("Brombeere", 3)
    newer = stocked.folder / "newer.csv"
    newer.write_bytes(V1_SHEET.read_bytes().replace(b"v1:", b"v2:"))
    assert [one.rule for one in stocked.plan(newer).findings] == ["file_unreadable"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--fill-gaps -o t.xlsx", "--translate"),
        ("--translate de -o t.gift", "xlsx or CSV"),
        ("--translate d! -o t.xlsx", "no language code"),
        ("--translate de --from-lang it -o t.xlsx", "No question is in it"),
        ("--translate de --from-lang DE -o t.xlsx", "no other language"),
    ],
)
def test_refusals(flags, words, tmp_path):
    from qwsync.demo.folder import lay_out

    lay_out(tmp_path)
    assert_refused(qwsync("export", *flags.split()), words)


def test_on_the_site_the_forecast_subjects_become_playable(site, tmp_path):
    operator = Operator(site, tmp_path)
    ids = [
        site.add_question(texts["en"][0], texts["en"][1].split("|"), **more)
        for texts, more in (
            (RIVER, {"subjects": ["nature"]}),
            (BERRY, {"subjects": ["nature", "food"], "difficulty": "hard", "correct_idx": 1}),
            (PAINTER, {"subjects": ["art"]}),
        )
    ]
    sheet = tmp_path / "todo.xlsx"
    exported = api.export(
        output=sheet, bench=operator.bench, translate="de", fill_gaps=True, count=2
    )
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.rows
    for cells in rows:
        by_heading = {top.value: cell for top, cell in zip(header, cells, strict=True)}
        for heading, text in filled({"Original question": cells[0].value}).items():
            by_heading[heading].value = text
    book.save(sheet)
    planned = operator.plan(sheet, publish=True, count=2)
    operator.apply(planned)

    report = api.languages(bench=operator.bench, count=2)
    playable = {one.lang: one.playable for one in report.languages}
    assert playable["de"] == exported.metrics["export.become_playable"] == ["nature"]
    bench = read_site(site)
    german = [bench.question(post) for post in bench.posts if post.lang == "de"]
    assert [one.answer for one in german] == ["Donau", "Brombeere"]
    assert ([link.certain for link in report.links], report.findings) == ([True, True], [])

    site.wp("post", "update", str(ids[0]), "--post_content=Which river flows through Vienna?")
    site.wp("post", "meta", "update", german[1].ref, "qw_correct_idx", "0")
    found = {one.rule: set(one.refs) for one in api.languages(bench=operator.bench).findings}
    assert found == {
        "translation_outdated": {str(ids[0]), german[0].ref},
        "translation_key_differs": {str(ids[1]), german[1].ref},
    }
