import csv
import gzip
import io
import json
import os
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from qwsync.config import CorporaSettings
from qwsync.core.errors import QwsyncError
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume
from qwsync.screens.contamination.examples import Renderer

RECORDS = [
    {"stem": "Où est {x}?", "choices": ["Ici", "Là"], "correct_idx": 1},
    {"stem": "Why?", "choices": ["So", "No"], "correct_idx": 0, "explanation": "Just so."},
]
LINES = [json.dumps(record) + "\n" for record in RECORDS]
HEADER = ["question", "option a", "option b", "answer"]


def examples(name, content=None, form=None, most=5000):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    [corpus] = read_paths([Path(name)], CorporaSettings(), Assume()).corpora
    return list(Renderer(form, most).of_file(corpus).examples)


@pytest.mark.parametrize(
    "content",
    [
        "".join(LINES).rstrip(),
        "\n".join(LINES).replace("\n", "\r\n").encode("utf-8-sig"),
        "".join(LINES).encode("utf-16"),
        gzip.compress("".join(LINES).encode(), mtime=0),
        "{broken\n".join(LINES),
    ],
    ids=["no last newline", "windows", "utf-16", "gzip", "a broken line"],
)
def test_json_lines_give_their_own_text(content):
    assert examples("pack.jsonl", content) == LINES


@settings(
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    st.lists(st.text('ab,;\t|"\n ', max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", "My quiz\n\n", "sep={}\n"]),
)
def test_a_table_gives_each_row_whole(middles, separator, above):
    def row(cells):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, lineterminator="\n").writerow(cells)
        return text.getvalue()

    rows = [row([f"Why {middle} {at}?", "So", "No", "So"]) for at, middle in enumerate(middles)]
    assert examples("pack.csv", above.format(separator) + row(HEADER) + "\n".join(rows)) == rows


def test_rows_keep_their_place_after_an_unclosed_quote():
    rows = ['"Why?,So,No,So\n', '"Emma" is by?,Austen,Eliot,Austen\n', '"A\nB?",So,No,So\n']
    assert examples("pack.csv", ",".join(HEADER) + "\n" + "".join(rows)) == rows[1:]


def test_aiken_and_gift_give_each_block():
    aiken = ["Why?\nA) So\nB) No\nANSWER: A\n", "Who?\nA) I\nB) You\nANSWER: B\n"]
    assert examples("pack.txt", "\n\n".join(aiken)) == aiken
    gift = ["::one:: Why? {\n=So\n\n~No\n}\n", "Who? {=I ~You}\n"]
    assert examples("pack.gift", "\n$CATEGORY: next\n\n// two\n".join(gift)) == gift


def test_other_formats_give_stem_and_answer():
    assert examples("pack.json", json.dumps(RECORDS)) == ["Où est {x}? Là\n", "Why? So\n"]
    book = Workbook()
    book.active.title = "csv"
    book.active.append(HEADER)
    book.active.append(["Why?", "So", "No", "So"])
    book.save("pack.xlsx")
    assert examples("pack.xlsx") == ["Why? So\n"]


def test_a_format_replaces_the_raw_text():
    form = r"{{Q}} {stem} ({choices})\nA: {answer} {explanation}"
    assert examples("pack.jsonl", "".join(LINES), form) == [
        "{Q} Où est {x}? (Ici, Là)\nA: Là \n",
        "{Q} Why? (So, No)\nA: So Just so.\n",
    ]


@pytest.mark.parametrize("form", ["", "stem", "{", "{}", "{key}", "{stem.upper}", "{stem:9}"])
def test_a_bad_format_is_refused(form):
    with pytest.raises(QwsyncError, match=r"--render.*\{answer\}"):
        Renderer(form, 10)


def test_only_the_first_examples_are_taken():
    assert examples("pack.jsonl", "".join(LINES), most=1) == LINES[:1]


def test_a_pipe_is_not_waited_for_a_second_time():
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_text, args=["".join(LINES)], daemon=True).start()
    with pytest.raises(QwsyncError, match="regular file"):
        examples("pipe")
