"""A pulled folder against a bench in a file: what it keeps, and what it never loses."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from qwsync import api
from qwsync.bench.rows import TermRow
from qwsync.bench.snapshot import write_snapshot
from qwsync.core.bench import Details
from qwsync.core.errors import QwsyncError
from qwsync.demo.site import sample_rows
from tests.support import needs
from tests.support.cli import assert_refused, qwsync
from tests.support.syncing import Checkout, rules_of, work_in


def snapshot(path, change=lambda rows: None):
    rows = replace(sample_rows(), details=Details())
    change(rows)
    write_snapshot(rows, path)
    return path


def reword(rows):
    rows.questions = [row._replace(title="", content=f"{row.content}!") for row in rows.questions]


@pytest.fixture
def folder(tmp_path):
    checkout = Checkout(tmp_path / "bank", snapshot(tmp_path / "site.sqlite"))
    checkout.pull()
    return checkout


def paths(folder):
    return sorted(folder.path.glob("questions/geography/*.yaml"))


@pytest.mark.parametrize("name", ["reference", "damaged"])
def test_pull_then_plan_is_empty_and_a_second_pull_changes_nothing(name, site, tmp_path):
    site.load_bench(needs.shared_data(f"{name}/bench.sql.gz"))
    folder, tables = Checkout(tmp_path / "bank", site), site.checksums()
    first = qwsync("pull", folder.path, "--wp", site.wp_command, "--format", "json")
    ((count,),) = site.sql(
        "SELECT COUNT(*) FROM wp_posts WHERE post_type = 'qw_question'"
        " AND post_status NOT IN ('trash', 'auto-draft')"
    )
    assert (first.code, first.json["metrics"]["pull.written"]) == (0, count)
    before = folder.bytes()
    times = [path.stat().st_mtime_ns for path in folder.path.rglob("*")]
    report = folder.plan()
    assert (report.plan.changes, report.findings, report.metrics["plan.skip"]) == ([], [], count)
    assert folder.pull().metrics["pull.written"] == 0
    assert (folder.bytes(), site.checksums()) == (before, tables)
    assert [path.stat().st_mtime_ns for path in folder.path.rglob("*")] == times
    assert len({path.casefold() for path in before}) == len(before)


def test_moving_a_file_or_losing_its_id_changes_no_question(folder):
    first, second, *_ = paths(folder)
    first.rename(folder.path / "questions" / "Moved.YML")
    before = folder.bytes()
    assert not work_in(folder.plan())
    folder.pull()
    assert folder.bytes() == before
    second.write_text(second.read_text().partition("\n")[2])
    assert not work_in(folder.plan())
    folder.pull()
    assert folder.bytes() == before


@pytest.mark.parametrize("name", ["a-copy.yaml", "../backup/{}"])
def test_a_copy_never_overwrites_its_original(name, folder):
    original = paths(folder)[0]
    copy = original.parent / name.format(original.name)
    copy.parent.mkdir(exist_ok=True)
    text = original.read_text()
    copy.write_text(re.sub("explanation:.*", "explanation: Of the copy.", text))
    report = folder.plan()
    assert (work_in(report), rules_of(report)) == ({}, {"id_repeated"})
    copy.write_text(re.sub("stem:.*", "stem: Which word does a llama never spit at?", text))
    original.write_text(re.sub("explanation:.*", "explanation: Of the original.", text))
    edit, creation = sorted(folder.plan().plan.changes, key=lambda change: change.action)[::-1]
    assert (edit.names, edit.after.explanation) == (["explanation"], "Of the original.")
    assert "llama" in creation.after.stem
    before = folder.bytes()
    folder.pull()
    assert folder.bytes() == before


def test_two_edited_copies_are_both_held(folder):
    original = paths(folder)[0]
    for name in ("one", "two"):
        text = re.sub("explanation:.*", f"explanation: {name}", original.read_text())
        original.with_name(f"{name}.yaml").write_text(text)
    original.unlink()
    report = folder.plan()
    assert (work_in(report), report.plan.changes, report.fails()) == ({"reject": 2}, [], True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "it is empty"),
        (lambda data: data[:30], "not one question"),
        (lambda data: b"\0" * 100, "not valid"),
        (lambda data: data + b"hint: none\n", "unknown key “hint”"),
        (lambda data: data + b"# caf\xe9\n", "not UTF-8"),
        (lambda data: data.replace(b"answer: ", b"answer: not "), "none of its choices"),
        (lambda data: data.replace(b"stem: ", b"stem: Quick: "), "at line"),
        (lambda data: data.replace(b"stem: ", b"stem: !!python/name:os.system "), "not text"),
        (lambda data: b"<<<<<<< HEAD\n%b=======\n%b>>>>>>> x\n" % (data, data), "conflict markers"),
    ],
)
def test_an_unreadable_file_is_an_error_and_no_deletion(damage, cause, folder, tmp_path):
    path = paths(folder)[0]
    data = damage(path.read_bytes())
    path.write_bytes(data)
    report = folder.plan()
    assert (report.plan.changes, work_in(report), report.fails()) == ([], {"reject": 1}, True)
    (finding,) = report.findings
    assert path.name in finding.message
    assert cause in finding.message
    pulled = folder.pull(bench=snapshot(tmp_path / "later.sqlite", reword), prefer="site")
    assert (pulled.fails(), pulled.deleted, path.read_bytes()) == (True, [], data)
    assert pulled.metrics["pull.written"] == report.metrics["plan.skip"]


def test_a_folder_behind_a_link_is_no_deletion_and_is_not_written_to(folder, tmp_path):
    subject = folder.path / "questions" / "geography"
    subject.symlink_to(subject.rename(tmp_path / "outside"))
    report = folder.plan()
    assert (report.plan.changes, rules_of(report)) == ([], {"sync_file_unreadable"})
    shutil.rmtree(folder.path / ".qwsync" / "sites")
    for path in (tmp_path / "outside").iterdir():
        path.unlink()
    with pytest.raises(QwsyncError, match="behind a link"):
        folder.pull()
    assert not list((tmp_path / "outside").iterdir())


def test_a_wrong_or_emptied_folder_or_bench_deletes_nothing(folder, tmp_path):
    bench = ["--bench", folder.bench]
    (tmp_path / "empty").mkdir()
    assert not api.plan("empty", output="empty.json", bench=folder.bench).plan.changes
    assert_refused(qwsync("pull", tmp_path, *bench), "not a folder that `pull` made")
    assert not (tmp_path / ".qwsync").exists()
    with pytest.raises(QwsyncError, match="Plan all of"):
        api.plan(paths(folder)[0], output="part.json", bench=folder.bench)
    before = folder.bytes()
    with pytest.raises(QwsyncError, match="has none of the"):
        folder.pull(bench=snapshot(tmp_path / "new.sqlite", lambda rows: rows.questions.clear()))
    assert folder.bytes() == before
    (folder.path / "subjects.yaml").unlink()
    assert not folder.plan().plan.changes
    shutil.rmtree(folder.path / "questions")
    assert_refused(qwsync("plan", folder.path, *bench, "-o", "plan.json"), "lost all")


def test_a_damaged_or_newer_base_is_refused(folder):
    base = next(folder.path.glob(".qwsync/sites/*/questions/*/*.json"))
    base.write_text(base.read_text().replace('"post"', '"new":1,"post"'))
    with pytest.raises(QwsyncError, match=f"{base.name} is damaged"):
        folder.plan()
    (folder.path / ".qwsync" / "folder.json").write_text('{"format_version": 2}')
    with pytest.raises(QwsyncError, match="newer qwsync"):
        folder.pull()


# Pulls in a child that is killed just before its nth write, for each n that it is given.
KILLER = """
import os, sys
from qwsync import api
api.pull
for line in sys.stdin:
    if not os.fork():
        left = int(line)
        def dying(write):
            def call(*arguments):
                global left
                left -= 1
                return write(*arguments) if left else os.kill(os.getpid(), 9)
            return call
        os.replace, os.unlink = dying(os.replace), dying(os.unlink)
        api.pull(sys.argv[1], bench=sys.argv[2])
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.parametrize("is_first", [True, False])
def test_a_killed_pull_loses_nothing_and_the_next_one_finishes(is_first, tmp_path):
    def few(rows):
        del rows.questions[3:]

    def later(rows):
        reword(rows)
        rows.questions = rows.questions[1:4]
        rows.terms = [one._replace(slug=one.slug.replace("geography", "geo")) for one in rows.terms]

    start, folder = tmp_path / "start", Checkout(tmp_path / "bank", snapshot(tmp_path / "b", later))
    start.mkdir()
    if not is_first:
        api.pull(start, bench=snapshot(tmp_path / "a", few))
    command = [sys.executable, "-c", KILLER, folder.path, folder.bench]
    ends = []
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, bufsize=1) as killer:
        for writes in range(1, 100):
            shutil.rmtree(folder.path, ignore_errors=True)
            shutil.copytree(start, folder.path)
            print(writes, file=killer.stdin)
            status = int(killer.stdout.readline())
            report = folder.plan()
            assert (report.plan.changes, report.fails()) == ([], False)
            assert not folder.pull().findings
            ends.append(folder.bytes())
            if status == 0:
                break
    assert 10 < len(ends) < 99
    assert all(end == ends[-1] for end in ends)


def test_no_text_steers_a_path(tmp_path):
    texts = ["../../x", "/etc/x", "..", "CON", "con", "a\\..\\b", "Äpfel", "äpfel", "雪", "x" * 999]

    def hostile(rows):
        rows.terms += [TermRow(n, n, "qw_subject", t, t, 0) for n, t in enumerate(texts, 100)]
        rows.questions = [
            row._replace(content=text) for row, text in zip(rows.questions, texts, strict=False)
        ]
        rows.links = [(row.id, term) for term, row in enumerate(rows.questions, 100)]

    folder = Checkout(tmp_path / "deep" / "bank", snapshot(tmp_path / "site.sqlite", hostile))
    written = folder.pull().written
    assert len(set(written)) == len(texts)
    assert all(re.fullmatch(r"questions/[a-z0-9-]{1,60}/[a-z0-9-]{1,70}\.yaml", p) for p in written)
    assert not any(path.startswith("questions/con/") for path in written)
    assert (os.listdir(tmp_path / "deep"), len(os.listdir(tmp_path))) == (["bank"], 2)  # noqa: PTH208
    assert not folder.plan().plan.changes


def test_a_new_file_goes_into_the_folder_that_differs_only_in_case(tmp_path):
    folder = Checkout(
        tmp_path / "bank", snapshot(tmp_path / "a", lambda rows: rows.questions.pop(0))
    )
    folder.pull()
    (folder.path / "questions" / "geography").rename(folder.path / "questions" / "Geography")
    (written,) = folder.pull(bench=snapshot(tmp_path / "b")).written
    assert written.startswith("questions/Geography/")


def test_a_pull_keeps_comments_and_line_ends(folder, tmp_path):
    path = paths(folder)[0]
    text = re.sub("(stem:.*)", r"# About the stem\n\1  # checked", path.read_text())
    path.write_bytes(f"{text}# The end\n".replace("\n", "\r\n").encode())
    folder.pull(bench=snapshot(tmp_path / "later.sqlite", reword))
    new = path.read_bytes().decode()
    assert re.search(r"\r\n# About the stem\r\nstem: .*!  # checked\r\n", new)
    assert new.endswith("\r\n# The end\r\n")


def test_a_new_file_needs_no_id_status_or_slug(folder):
    folder.add("new", status=None, lang=None, subjects=["Science & Nature"])
    assert work_in(folder.plan()) == {"reject": 1}
    (change,) = folder.plan(assume_lang="en").plan.changes
    new = change.after
    assert (new.status, new.lang, new.subjects) == ("draft", "en", ("science-nature",))
    folder.add("new", status=None, subjects=["Llamas"])
    assert "unknown subject “Llamas”" in folder.plan().findings[0].message
    subject, change = folder.plan(publish=True, create_subjects=True).plan.changes
    assert (subject.after.name, change.after.status) == ("Llamas", "publish")
    folder.add("new", status="live", subjects=[])
    assert "the status “live”" in folder.plan().findings[0].message


def test_an_edit_in_the_writers_own_words_is_planned_and_left_alone(folder):
    path = paths(folder)[0]
    text = path.read_text()
    typed = {"status": "Pending", "lang": "German", "difficulty": "Medium", "subjects": "History"}
    for key, value in typed.items():
        text = re.sub(f"{key}:.*", f"{key}: {value}", text)
    path.write_text(text)
    (change,) = folder.plan().plan.changes
    assert [getattr(change.after, key) for key in typed] == [
        "pending",
        "de",
        "normal",
        ("history",),
    ]
    assert (folder.pull().written, path.read_text()) == ([], text)


def test_a_new_file_in_another_language_than_it_says_is_held(folder):
    german = {
        "stem": "Welcher Fluss fließt durch die Hauptstadt von Österreich und mündet ins Meer?",
        "choices": ["Die Donau", "Der Rhein", "Die Elbe"],
        "subjects": ["history"],
    }
    folder.add("new", **german)
    report = folder.plan()
    assert (work_in(report), "wrong_language" in rules_of(report)) == ({"review": 1}, True)
    folder.add("new", lang="de", **german)
    assert work_in(folder.plan()) == {"create": 1}


def test_a_new_subject_is_known_by_the_slug_that_it_will_get(folder):
    with (folder.path / "subjects.yaml").open("a") as file:
        file.write("- slug: Modern Art\n  name: Modern art\n")
    folder.add("new", subjects=["modern-art"])
    subject, change = folder.plan().plan.changes
    assert change.after.subjects == (subject.after.slug,) == ("modern-art",)


def test_a_file_with_another_ending_is_named(folder):
    for name in ("new.yaml.txt", "README.md"):
        (folder.path / "questions" / name).write_text("stem: Is this read?")
    for report in (folder.plan(), folder.pull()):
        assert [(one.severity, one.refs) for one in report.findings] == [
            ("warning", ("questions/new.yaml.txt",))
        ]


def test_the_folder_is_a_corpus(folder):
    count = len(list(folder.path.glob("questions/*/*.yaml")))
    path = paths(folder)[0]
    path.write_text(re.sub("answer:.*", "", path.read_text()))
    report = api.read(folder.path / "questions")
    assert report.metrics["read.records"] == count
    assert f"{path}:1" in report.findings[0].refs
    audit = api.audit(folder.path, bench=folder.bench)
    assert not {"record_held", "record_rejected"} & rules_of(audit)
    assert [file.path for file in api.inventory(folder.path).files] == ["questions"]
    assert api.screen_flaws(folder.path).metrics["flaw.items"] == len(report.questions)
