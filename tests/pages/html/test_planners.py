"""The page of every command that writes a plan, on the demo's bench, in Chromium."""

import shlex
import shutil

import pytest
from typer.testing import CliRunner

from qwsync.cli.app import build_app
from tests.support.browser import texts
from tests.support.cli import commands, qwsync

# Each command line, with an entry that its page must have.
CASES = {
    "plan corpora": "Which empire did Mansa Musa rule?",
    "plan bank": "Name Music Music and Song",
    "plan --from site.sqlite": None,
    "fix": "Status publish draft",
    "edit id:101 --set difficulty=hard": "Difficulty easy hard",
    "subjects create Opera --under music": "Parent none Music",
    "subjects delete music": "Name Music none",
    "subjects merge history --into geography": "Subjects History Geography",
    "subjects move music --under history": "Parent none History",
    "subjects rename music --name Songs": "Name Music Songs",
    "subjects roll-up": "Subjects History General Knowledge, History",
    "subjects suggest": None,
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planners") / "qwsync-demo"
    assert qwsync("demo", cwd=folder.parent).code == 0
    tree = folder / "bank" / "subjects.yaml"
    tree.write_text(tree.read_text().replace("name: Music", "name: Music and Song"))
    return folder


@pytest.fixture
def page_of(made, show, tmp_path):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)

    def run(line):
        words = [*shlex.split(line), "-o", "new plan.json", "--format", "html"]
        done = CliRunner().invoke(build_app(), words, catch_exceptions=False)
        assert (tmp_path / "new plan.json").exists(), done.output
        return show(done.stdout)

    return run


@pytest.mark.parametrize("line", CASES)
def test_a_planner_has_a_page(page_of, line):
    page = page_of(line)
    assert page.title().startswith("Plan for quiz.example")
    if CASES[line]:
        assert CASES[line] in texts(page, "#changes tr, #changes .stem")
        assert "qwsync apply 'new plan.json' --wp wp" in texts(page, "#next code")


def test_no_planner_lacks_a_case():
    def help_of(name):
        return CliRunner().invoke(build_app(), [*name.split(), "--help"]).output

    offered = [name for name, _ in commands() if "|html" in help_of(name)]
    untried = [name for name in offered if not any(line.startswith(name) for line in CASES)]
    assert untried == ["audit"]


def test_a_merge_gives_its_aliases_and_says_why_it_does_less(page_of):
    page = page_of("subjects merge history --into geography")
    assert '[subjects.aliases] "history" = "geography"' in texts(page, "#next code")
    page = page_of("subjects move history --under general-knowledge")
    assert texts(page, "h1") == ["Nothing to apply."]
    assert "history" in page.inner_text(".caution")
