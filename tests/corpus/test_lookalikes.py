"""Files that look like something else, and would be misread without a word."""

import json
from pathlib import Path

import pytest

from qwsync.config import CorporaSettings
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume

HEADER = "Question,A,B,C,Answer\n"
SOUND = '{"q": "Sound?", "choices": ["x", "y"], "correct_idx": 0}'


@pytest.mark.parametrize(
    "fields",
    [
        '"choices": ["x", "y"], "correct_idx": 0, "correct_idx": 1',
        '"choices": ["x", "y"], "choices": ["y", "x"], "correct_idx": 0',
        '"choices": {"A": "x", "B": "y", "B": "z"}, "answer": "B"',
        '"choices": [{"text": "x", "correct": false, "correct": true}, {"text": "y"}]',
        '"q": "Other?", "choices": ["x", "y"], "correct_idx": 0',
    ],
)
@pytest.mark.parametrize("frame", ["[{}, {}]", "{}\n{}"])
def test_a_field_given_twice_costs_its_record(read, fields, frame):
    outcome = read(frame.format(SOUND, f'{{"q": "Which?", {fields}}}'))
    assert outcome.asked == [("Sound?", ["x", "y"], "x")]
    assert "is given twice" in outcome.left_out[0]


def test_a_harmless_repeat_costs_nothing(read):
    assert read(SOUND[:-1] + ', "correct_idx": 0, "note": 1, "note": 2}').answers == ["x"]


def test_questions_under_a_repeated_name_do_not_vanish(read):
    twice = f'{{"1": {SOUND}, "1": {SOUND.replace("Sound", "Other")}}}'
    assert read(twice).rules == ["file_unreadable"]
    lines = read(f"{SOUND}\n{twice}")
    assert (lines.answers, lines.rules) == (["x"], ["record_unreadable"])


def test_a_second_header_holds_for_the_rows_below_it(read):
    outcome = read(HEADER + "One?,x,y,z,B\n\nQuestion,Answer,A,B,C\nTwo?,A,p,q,C\n")
    assert outcome.asked == [("One?", ["x", "y", "z"], "y"), ("Two?", ["p", "q", "C"], "p")]
    assert not outcome.left_out


@pytest.mark.parametrize("stem", ["Which asks?", "Question: which asks?"])
def test_a_question_about_headings_is_no_header(read, stem):
    assert read(f"{HEADER}{stem},Question,Answer,Option,A\n").answers == ["Question"]


def test_a_table_may_quote_aiken(read):
    stem = "Which format is this?\nA. x\nB. y\nANSWER: A"
    assert read(f'{HEADER}"{stem}",p,q,r,C\n').asked == [(stem, ["p", "q", "r"], "r")]


@pytest.mark.parametrize("choices", [["1. Mai", "2. Mai", "3. Mai"], ["1: 2", "2: 3", "3: 4"]])
def test_dates_and_ratios_keep_their_numbers(read, choices):
    assert read(f"{HEADER}Which?,{','.join(choices)},A\n").asked[0][1] == choices


def test_a_key_written_as_a_float_can_be_a_choices_text(read):
    assert read(HEADER + "1+1?,2,3,1,2.0\n3*4?,7,12,9,12.0\n").answers == ["2", "12"]


def test_a_letter_with_its_text_in_brackets(read):
    outcome = read(HEADER + "One?,x,y,z,B (y)\nTwo?,x,y,z,B (z)\n")
    assert (outcome.answers, outcome.left_out) == (["y"], ["unreadable: the key names no choice"])


@pytest.mark.parametrize(
    ("cells", "wrong"),
    [
        ("Who&#039;s it?,Dal&iacute;,\"['O&#039;Hara', '&amp;lt;']\"", {"O'Hara", "&lt;"}),
        ("V2hvJ3MgaXQ/,RGFsw60=,TWlyw7M=|TXVuY2g=", {"Miró", "Munch"}),
    ],
)
def test_open_trivia_db_saved_as_a_table(read, cells, wrong):
    ((stem, choices, answer),) = read(f"question,correct_answer,incorrect_answers\n{cells}").asked
    assert (stem, set(choices), answer) == ("Who's it?", {"Dalí", *wrong}, "Dalí")


@pytest.mark.parametrize(
    "header",
    ["Frage;Möglichkeit 1;Möglichkeit 2;Richtig", "3. Frage:;1. Antwort;2. Antwort;Lösung"],
)
def test_numbered_headings(read, header):
    assert read(f"{header}\nWo?;da;hier;2\n").asked == [("Wo?", ["da", "hier"], "hier")]


@pytest.mark.parametrize(
    ("text", "flag"), [("antwort", "korrekt"), ("texte", "correcte"), ("texto", "correcta")]
)
def test_flagged_choices_in_other_languages(read, text, flag):
    choices = [{text: "x", flag: False}, {text: "y", flag: True}]
    assert read(json.dumps([{"q": "Which?", "choices": choices}])).answers == ["y"]


def test_the_lines_of_an_overlong_cell_are_no_rows(read):
    cell = "Inner?,p,q,r,A\n" * 10_000
    outcome = read(f'{HEADER}"{cell}",x,y,z,A\nNext?,x,y,z,B\n')
    assert outcome.answers == ["y"]
    assert outcome.left_out == ["unreadable: a value is over the limit of 100,000 characters"]


def test_rows_after_an_unclosed_quote_are_read(read):
    outcome = read(f'{HEADER}"Open?,x,y,z,A\nOne?,x,y,z,B\n"Two\nlines?",x,y,z,C\n')
    assert [stem for stem, _, _ in outcome.asked] == ["One?", "Two\nlines?"]
    assert outcome.left_out == ["unreadable: a quotation mark is not closed"]


@pytest.mark.parametrize("name", ["plan.json", "review.csv"])
def test_what_qwsync_wrote_about_questions_is_no_question_file(read, name):
    stored = Path(__file__).parents[1] / "formats/v1" / name
    assert read(stored.read_bytes(), name).rules == ["file_without_questions"]


@pytest.mark.parametrize("folder", ["docs", "qwsync", "runbooks", "sql", "tests/corpus"])
def test_the_projects_own_files_hold_no_question(folder):
    settings = CorporaSettings(exclude=["demo"])  # its sample pack is a question file
    library = read_paths([Path(__file__).parents[2] / folder], settings, Assume())
    assert library.skipped and (library.corpora, library.findings) == ([], [])
