"""A killed run, two at once, a disk without room."""

import itertools
import os
import re
import resource
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from qwsync.audit import status_folder as folder_module
from qwsync.audit.history import load_history
from qwsync.core.errors import QwsyncError
from tests.support import needs
from tests.support.benches import post
from tests.support.cli import qwsync

SOUND = [post(1)]
TWINS = [post(1), replace(post(1), id=2)]
DISK_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.utime"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_whole(folder):
    """No page is cut short, and every link leads to a page."""
    for page in folder.glob("*.md"):
        text = page.read_text()
        assert ("## History" if page.name == "now.md" else "## Open recommendations") in text
        for target in re.findall(r"\]\((.+?)\)", text):
            assert (folder / target).is_file()
    load_history(folder / ".qwsync" / "history.json")


def add_note(folder, note):
    now = folder / "now.md"
    now.write_text(now.read_text().replace("<!-- notes:end", f"{note}\n<!-- notes:end"))


def is_killed_at(step, work):
    """Do the work in a child process, which gets SIGKILL before its nth use of the disk."""
    child = os.fork()
    if child == 0:
        steps = itertools.count()

        def watch(event, _):
            if event in DISK_EVENTS and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_run_killed_at_any_step_is_finished_by_the_next(run, folder, tmp_path, is_first_run):
    run(SOUND)
    add_note(folder, "Before the kill.")
    start = folder.rename(tmp_path / "start")
    for step in itertools.count():
        shutil.rmtree(folder, ignore_errors=True)
        if not is_first_run:
            shutil.copytree(start, folder)
        if not is_killed_at(step, lambda: run(TWINS)):
            break
        assert_whole(folder)
        if not is_first_run:
            add_note(folder, "After the kill.")

        assert run(TWINS).fails(), f"the new duplicate went unreported at step {step}"
        assert_whole(folder)
        pages = [page.read_text() for page in sorted(folder.glob("2*.md"))]
        assert [page.count("**Superseded**") for page in pages] == [1, 0][is_first_run:]
        assert len(list(folder.glob("2*.json"))) == len(pages)
        assert (
            is_first_run or "Before the kill.\nAfter the kill." in (folder / "now.md").read_text()
        )
        assert not run(TWINS).fails()
    assert step > 15


def test_a_write_that_finds_no_room_changes_nothing(run, folder):
    run(SOUND)
    add_note(folder, "A long note. " * 3000)
    before = contents(folder)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    # The first stops the history, and the second now.md, which is written last.
    for room in (100, 30_000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            with pytest.raises(QwsyncError, match="Cannot write the status folder"):
                run(TWINS)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert contents(folder) == before
    assert run(TWINS).fails()


def test_runs_at_once_write_one_page_and_report_once(folder):
    arguments = ("status", "--bench", needs.shared_data("damaged/bench.sql.gz"), "--dir", folder)
    with ThreadPoolExecutor() as pool:
        codes = list(pool.map(lambda _: qwsync(*arguments).code, range(3)))
    assert sorted(codes) == [0, 0, 1]
    assert len(list(folder.glob("2*.md"))) == 1
    assert_whole(folder)


def test_a_run_gives_up_on_a_folder_that_stays_locked(run, folder, monkeypatch):
    monkeypatch.setattr(folder_module, "LOCK_WAIT_SECONDS", 0.05)
    with folder_module.Folder(folder).locked(), pytest.raises(QwsyncError, match="Another"):
        run(SOUND)
