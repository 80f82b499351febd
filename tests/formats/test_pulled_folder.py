"""A folder of version 1, pulled from v2/site.sqlite. Never edit it."""

import shutil
from pathlib import Path

import pytest

from tests.support.syncing import Checkout, work_in

SAMPLES = Path(__file__).with_name("v2")


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SAMPLES / "bank", tmp_path / "bank")
    return Checkout(tmp_path / "bank", SAMPLES / "site.sqlite")


def test_its_files_still_say_what_the_site_holds(folder):
    for path in folder.path.glob("questions/*/*.yaml"):
        path.write_bytes(path.read_bytes() + b"# so that it is parsed\n")
    before, report = folder.bytes(), folder.plan()
    assert (work_in(report), report.metrics["plan.skip"], report.findings) == ({}, 5, [])
    assert (folder.pull().findings, folder.bytes()) == ([], before)


def test_its_base_still_tells_an_edit_from_a_conflict(folder):
    path = min(folder.path.glob("questions/*/*.yaml"))
    path.write_bytes(path.read_bytes().replace(b"\nstem: ", b"\nstem: Now say, "))
    assert work_in(folder.plan()) == {"update": 1}


def test_a_new_pull_gives_each_question_the_same_id(folder, tmp_path):
    new = Checkout(tmp_path / "new", folder.bench)
    paths = [str(one.relative_to(folder.path)) for one in folder.path.glob("questions/*/*")]
    assert new.pull().written == sorted(paths)  # which end with the ids
