"""What a spreadsheet does to a table is no edit, and what an editor does still is one."""

from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.plan.damage import is_converted, with_lost_characters
from tests.plan.desk import actions, changes_of
from tests.plan.tables import save_table
from tests.support.benches import post

BANK = [
    post(1, stem="What is π, roughly?", explanation="It is ≈ 3.14, as Ἀρχιμήδης knew."),
    post(2, stem="Who wrote “Nana”?", choices=("Émile Zola", "Colette", "Anaïs Nin"), lang="fr"),
    post(3, stem="Where is Łódź?", choices=("Polska", "Česko", "日本"), explanation="Voilà"),
    post(4, stem="Which is a grin?", choices=("😀", "😢", "🎲")),
    post(
        5, stem="What is half?", choices=("½", "⅓", "¼"), explanation="One\u00a0of two – no more."
    ),
]


def opened_as_1252(path, saved_as):
    text = path.read_bytes().decode("cp1252", "replace")
    path.write_bytes(text.encode(saved_as, "replace"))
    return path


def opened_in_excel(path):
    """Windows shows a byte that its code page lacks as a control character."""
    data = path.read_bytes().removeprefix(BOM_UTF8)
    shown = (bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)
    path.write_bytes("".join(shown).encode())
    return path


SAVINGS = {
    "as Windows-1252": lambda rows: save_table(rows, encoding="cp1252"),
    "as ASCII": lambda rows: save_table(rows, encoding="ascii"),
    "as Windows-1250": lambda rows: save_table(rows, encoding="cp1250"),
    "as Mac Roman": lambda rows: save_table(rows, encoding="mac-roman"),
    "opened as 1252": lambda rows: opened_as_1252(save_table(rows), "utf-8-sig"),
    "opened and saved as 1252": lambda rows: opened_as_1252(save_table(rows), "cp1252"),
    "opened as 1252 twice": lambda rows: opened_in_excel(opened_in_excel(save_table(rows))),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_wrong_encoding_is_no_edit_and_hides_none(desk, saving):
    desk.stock(BANK)
    rows = desk.table()
    report = desk.plan(SAVINGS[saving](rows))
    assert actions(report) == ["skip"] * 5 and not report.fails()
    assert "spreadsheet_damage" in {finding.rule for finding in report.findings}

    rows[0]["Question"] = "What is π, to two places?"
    rows[1]["Difficulty"] = "hard"
    rows[3]["Correct letter"] = "B"
    report = desk.plan(SAVINGS[saving](rows))
    assert changes_of(report) == [(1, ["stem"]), (2, ["difficulty"]), (4, ["choices"])]
    first, _, last = report.plan.changes
    assert (first.after.stem, last.after.choices) == (rows[0]["Question"], BANK[3].choices)


def test_new_text_in_a_table_that_was_opened_as_1252_is_not_written_garbled(desk):
    desk.stock(BANK)
    rows = desk.table()
    rows[3]["Explanation"] = "Café au lait"
    (change,) = desk.plan(SAVINGS["opened as 1252"](rows)).plan.changes
    assert change.after.explanation == "Café au lait"


def test_an_editor_can_change_a_letter_that_is_not_ascii(desk):
    desk.stock(BANK)
    rows = desk.table()
    rows[0]["Question"] = "What is τ, roughly?"
    rows[1]["Option A"] = "Emile Zola"
    assert changes_of(desk.plan(save_table(rows))) == [(1, ["stem"]), (2, ["choices"])]


def test_json_lines_take_a_number_as_it_is_typed(desk):
    desk.stock([post(1, choices=("1.50", "2"))])
    (row,) = desk.exported()
    assert actions(desk.plan(desk.pack([row | {"choices": ["1.5", "2"]}]))) == ["update"]
    assert actions(desk.plan(save_table([desk.table()[0] | {"Option A": "1.5"}]))) == ["skip"]


@pytest.mark.parametrize(
    ("stored", "cell"),
    [
        *(("007", "7"), ("1.50", "1.5"), ("1,000", "1000"), ("+5", "5"), ("50%", "50.00%")),
        *(("1e5", "1.00E+05"), ("123456789012", "1.23457E+11"), ("3.5", "3,5"), ("$5", "$5.00")),
        *(("1/2", "02-Jan"), ("1/2", "01/02/26"), ("3-4", "2026-03-04"), ("May 5", "05-May")),
        *(("1:30", "01:30:00"), ("3 pm", "3:00 PM"), ("True", "TRUE"), ("=1+", "#NAME?")),
        *(("July 4, 1776", "07/04/76"), ("March 2020", "Mar-20"), ("(5)", "-5"), ("50%", "0.5")),
        *(
            ("=1+1", "2"),
            ("-1/2", "-0.5"),
            ("20,000", "20"),
            ("3.141", "3141"),
            ("$5", "5"),
            ("1/10", "01. Okt"),
            ("1/2", "01-févr"),
            ("12-25", "Dez 25"),
        ),
    ],
)
def test_a_conversion_is_known(stored, cell):
    assert is_converted(stored, cell)


@pytest.mark.parametrize(
    ("stored", "cell"),
    [
        *(("1945", "1946"), ("3.14", "3.141"), ("1/2", "1/3"), ("50%", "50"), ("5", "-5")),
        *(("1/2/2020", "2/1/2020"), ("May 5", "May 6"), ("True", "False"), ("1:30", "1:45")),
        *(("1/2/1920", "1/2/2020"), ("May 5", "May 5, 1821"), ("1,500", "15"), ("1/2", "3-fold")),
    ],
)
def test_a_correction_is_no_conversion(stored, cell):
    assert not is_converted(stored, cell)


@given(st.text(st.characters(categories="LNPS") | st.sampled_from("ab ?"), max_size=12))
def test_any_text_is_known_again_after_a_wrong_encoding(text):
    saved = text.encode("cp1252", "replace").decode("cp1252")
    assert with_lost_characters(text, saved, is_unicode=False) == text
    assert with_lost_characters(text, text.encode().decode("cp1252", "replace"), True) == text
