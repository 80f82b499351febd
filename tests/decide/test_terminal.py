"""`decide` through a real pseudo-terminal."""

import re
import shlex
import shutil
import signal
from pathlib import Path

import pytest

from qwsync import api
from qwsync.decisions import load_decisions
from qwsync.plan.file import write_plan
from tests.plan.desk import Desk, record
from tests.support.benches import post
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data
from tests.support.terminal import PROMPT, Terminal

PLAIN = {"TERM": "dumb"}


def stored():
    return [one.verdict for one in load_decisions(Path()).verdicts.values()]


def last_command(text):
    program, *words = shlex.split(text.splitlines()[-1])
    assert program == "qwsync"
    return words


def plan_conflicts(*known):
    desk = Desk(Path.cwd())
    desk.stock([post(n, stem=r["stem"], choices=r["choices"]) for n, r in enumerate(known, 1)])
    pack = desk.pack([one | {"correct_idx": 1} for one in known])
    write_plan(desk.plan(pack).plan, Path("plan.json"))


def test_the_reference_plan_is_settled_in_spite_of_ctrl_c():
    shutil.copytree(shared_data("reference/corpora"), "my corpora")
    bench = shared_data("reference/bench.sql.gz")
    planned = qwsync("plan", "my corpora", "--bench", bench, "-o", "p.json", "--format", "json")
    before = planned.json["metrics"]
    assert before["plan.review"] > 30 and before["flaw.faulty"] < 0.05 * before["plan.create"]
    with Terminal("decide", "p.json") as terminal:
        terminal.read()
        terminal.type("kkkkk\x03k")
        while (page := terminal.read()).endswith(PROMPT):
            pass
        assert (terminal.process.returncode, stored()) == (130, ["keep both"] * 5)
        assert terminal.mode == terminal.mode_before
    with Terminal("decide", "p.json") as terminal:
        page = terminal.read()
        while page.endswith(PROMPT):
            page = terminal.press("k")
            assert max(map(len, page.splitlines())) <= 80 or not page.endswith(PROMPT)
        assert terminal.process.returncode == 0
    after = qwsync(*last_command(page), "--format", "json").json["metrics"]
    assert after["plan.review"] == 0
    assert after["plan.create"] == before["plan.create"] + before["plan.review"]


def test_keys_move_change_and_undo():
    plan_conflicts(record(1), record(2), record(3))
    with Terminal("decide", "plan.json") as terminal:
        assert "1 of 3, 0 decided" in terminal.read()
        # An arrow's sequence, F4's (which ends in S), Enter and unknown keys decide nothing.
        assert "2 of 3, 0 decided" in terminal.press("\x1b[A\x1bOS\rzbn")
        assert "3 of 3, 1 decided" in terminal.press("R")
        assert stored() == ["replace"]
        assert "[r]eplace (your verdict)" in terminal.press("b")
        terminal.press("s")
        assert stored() == ["same"]
        terminal.press("\x1b[D")
        assert "2 of 3, 0 decided" in terminal.press("u")
        assert stored() == []
        terminal.press("k")
        assert re.search(r"Still without one +2", terminal.press("q"))
        assert (terminal.process.returncode, stored()) == (0, ["keep both"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_loses_no_verdict(how):
    plan_conflicts(record(1), record(2))
    with Terminal("decide", "plan.json") as terminal:
        terminal.read()
        terminal.press("s")
        terminal.process.send_signal(how)
        terminal.read()
    assert stored() == ["same"]


def test_a_question_is_shown_whole_and_cannot_act_on_the_terminal():
    words = " ".join(f"word{n}" for n in range(150))
    hostile = "\x1b]0;title\x07 \x1b[2J \x9b31m \x08\r \u202e [red]:smile:[/red]"
    plan_conflicts(record(1, stem=f"{words} {hostile}?", choices=["a\x1bc", "b\x1b[H", "c"]))
    with Terminal("decide", "plan.json", env=PLAIN) as terminal:
        page = terminal.read()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", page.partition("1 of 1")[2])
    assert all(len(re.findall(rf"word{n}\b", page)) == 2 for n in range(150))
    assert "[red]:smile:[/red]" in page
    assert "⟦The charter says so⟧" in page and "⟦Count on by one⟧" in page
    assert "⟦draft⟧" in page and "⟦publish⟧" in page


def test_without_a_terminal_the_sheet_is_named():
    plan_conflicts(record(1))
    result = qwsync("decide", "plan.json", stdin="k\n")
    assert_refused(result, "no terminal", "qwsync decide review.xlsx")
    assert stored() == []
    assert "Wrote 1 row" in qwsync(*shlex.split(result.err.splitlines()[-2])[1:]).out


def test_a_benchs_pair_is_settled_by_the_closing_command(monkeypatch):
    monkeypatch.chdir(api.demo().folder)
    (near,) = (one for one in api.dupes().pairs if one.relation == "near")
    with Terminal("decide", "--where", "finding:near") as terminal:
        assert "1 of 1" in terminal.read()
        closing = terminal.press("r")
    actions = qwsync(*last_command(closing), "--format", "json").json["actions"]
    reasons = {one["ref"]: one["reason"] for one in actions}
    assert f"draft as a duplicate of post {near.b}" in reasons[near.a]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["plan.json", "--where", "all", "--to-sheet", "r.csv"], "either a plan"),
        (["plan.json", "--to-sheet", "plan.json"], ".xlsx or .csv"),
        (["review.csv", "--flags"], "nothing beside it"),
        (["site.sql.gz"], "qwsync decide --bench site.sql.gz"),
    ],
)
def test_a_mixed_up_command_is_refused(arguments, words):
    assert_refused(qwsync("decide", *arguments), words)
