"""Text pages fit their screen, and lose nothing to it."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from qwsync import api
from qwsync.cli import main
from qwsync.core.invocation import INVOCATION
from qwsync.pages.terminal import LITERAL, fitted
from tests.plan.desk import Desk, record, write_pack
from tests.support.benches import post
from tests.support.cli import assert_refused, commands, qwsync
from tests.support.terminal import Terminal

TEXTS = st.text("ab/ .-`中é", max_size=150)


def visible(text):
    return "".join(text.split())


@given(TEXTS, st.integers(40, 120))
def test_wrapping_keeps_every_character_within_the_width(text, width):
    page = fitted(text, width)
    assert visible(page) == visible(text)
    assert max(map(cell_len, page.split("\n"))) <= width


@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=4), st.integers(40, 120))
def test_so_does_a_table(rows, width):
    text = "\n".join(map("\t".join, rows))
    page = fitted(text, width)
    assert sorted(visible(page)) == sorted(visible(text))
    assert max(map(cell_len, page.split("\n"))) <= width


def test_a_folder_is_named_once_unless_files_would_look_alike():
    paths = ["questions/new/a b.csv", "questions/new/c.csv", "questions/old/c.csv"]
    command = f"qwsync read {paths[1]}"
    page = "\n".join([*paths, f"{paths[0]}:7 again", f"{LITERAL}{command}{LITERAL}"])
    assert fitted(page, 80, paths).split("\n") == [
        "questions/new/a b.csv",
        "…/new/c.csv",
        "…/old/c.csv",
        "…/a b.csv:7 again",
        command,
    ]


def test_lines_that_read_alike_are_counted_and_quote_their_question(tmp_path):
    desk = Desk(tmp_path)
    desk.stock([*(post(n, explanation="") for n in range(1, 35)), post(35, lang="?!")])
    page = api.render(desk.fix(), "text")
    assert "post 1 “What is 1 + 1?”" in page and "31 more like these" in page
    assert "post 4 " not in page and "post 35 " in page


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["qwsync", *words])
        monkeypatch.setattr("gc.set_threshold", lambda *_: None)
        token = INVOCATION.set(INVOCATION.get())
        with pytest.raises(SystemExit) as stop:
            main()
        INVOCATION.reset(token)
        printed = capsys.readouterr()
        assert stop.value.code in (0, 1, None), printed.err
        return printed.out

    return run


def test_every_page_of_the_demo_fits_80_columns(run, monkeypatch):
    monkeypatch.chdir(api.demo().folder)
    monkeypatch.setenv("COLUMNS", "80")
    for command in (
        *("audit corpora --screens", "inventory corpora", "dupes corpora", "doctor", "log"),
        *("read machine-written.csv", "find all corpora", "show 302", "languages corpora"),
        *("plan corpora -o p.json", "fix corpora -o f.json", "export -o bank.csv"),
        *("edit all --set difficulty=hard -o e.json", "subjects list", "subjects suggest"),
        *("subjects roll-up -o r.json", "status corpora --dir pages", "explain record_held"),
        *(f"screen {name} machine-written.csv" for name in ("leaks", "flaws", "templates")),
        *("pull bank", "diff live site.sqlite"),
    ):
        lines = run(*command.split()).splitlines()
        too_long = [line for line in lines if len(line) > 80 and line.split()[0] != "qwsync"]
        assert lines and not too_long, command
        assert not [line for line in lines if re.search("[\x00-\x1f\ufffd]| …$", line)], command


def test_a_finding_is_wrapped_only_for_a_screen():
    line = "error   duplicate: " + "a long message " * 20
    assert fitted(line, None) == line
    assert max(map(len, fitted(line, 100).splitlines())) <= 100


def test_the_terminals_own_width_counts(monkeypatch):
    with Terminal("explain", "record_held", columns=50) as terminal:
        assert 40 < max(map(len, terminal.read().splitlines())) <= 50


def test_closing_commands_work_as_printed_and_hold_no_secret(site, run):
    write_pack(Path("pack.jsonl"), [record(1)])
    secret = f"env GREETING=hunter2 {site.wp_command}"
    page = run("plan", "pack.jsonl", "--wp", secret, "-o", "my plan.json")
    assert page.endswith("qwsync apply 'my plan.json' --wp COMMAND\n")
    assert "hunter2" not in Path("my plan.json").read_text()
    api.init(bench=api.Target(wp=site.wp_command))
    config = Path("qwsync.toml")
    config.write_text(config.read_text().replace("# writable", "writable"))
    page = run("plan", "pack.jsonl", "-o", "my plan.json")
    for expected in ("is applied", "is rolled back"):
        page = run(*shlex.split(page.splitlines()[-1])[1:], "--yes")
        assert expected in page


def test_every_report_can_go_to_a_file_but_not_to_a_sheet():
    assert not [name for name, flags in commands() if "--format" in flags and "-o" not in flags]
    assert_refused(qwsync("screen", "flaws", "-o", "flags.xlsx"), "decide --to-sheet flags.xlsx")
