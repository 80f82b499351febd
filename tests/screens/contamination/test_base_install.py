"""qwsync without its extras."""

import shlex
import tomllib
from pathlib import Path

import pytest
import typer

from qwsync.cli.app import build_app
from tests.support.cli import assert_refused, qwsync
from tests.support.completions import Counting, serving
from tests.support.judge import ScriptedJudge
from tests.support.needs import PROJECT

OPTIONAL = ("torch", "transformers", "scipy", "sklearn", "tokenizers", "huggingface_hub")
PACK = "corpora/history-pack.csv"
OFFLINE = [
    "init",
    "doctor",
    "audit corpora --screens --format html",
    "snapshot -o copy.sqlite",
    "inventory corpora",
    f"read {PACK}",
    "dupes corpora",
    "show 302",
    "find all corpora",
    "edit id:302 --set difficulty=hard -o edit.json",
    "subjects suggest corpora",
    "languages corpora",
    "pull pulled",
    "diff live copy.sqlite",
    "log",
    "fix -o repairs.json",
    "plan corpora -o plan.json",
    "export plan.json -o review.xlsx",
    "decide review.xlsx",
    "status corpora --dir status",
    "explain contamination_detected",
    "screen leaks corpora",
    "screen flaws corpora",
    "screen templates corpora",
]
TESTED_APART = {"demo", "apply", "rollback", "review", "contamination"}


@pytest.fixture
def bare(tmp_path):
    """Runs a command in a Python that can import none of the optional packages."""
    hook = tmp_path / "hook"
    hook.mkdir()
    (hook / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({OPTIONAL}))\n"
    )
    return lambda line, cwd=None: qwsync(*shlex.split(line), cwd=cwd, env={"PYTHONPATH": str(hook)})


def write_pack():
    Path("pack.csv").write_text(
        "question,option a,option b,answer,language,difficulty\nWhy is it so?,Aye,Nay,Aye,en,easy\n"
    )


def test_the_base_install_asks_for_no_optional_package():
    needed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert not [one for one in needed if one.startswith((*OPTIONAL, "scikit-learn"))]


def test_no_command_is_left_out():
    commands = typer.main.get_command(build_app()).commands
    names = {*commands, *commands["screen"].commands} - {"screen"}
    assert names == TESTED_APART | {line.removeprefix("screen ").split()[0] for line in OFFLINE}


def test_the_offline_commands_work(bare, tmp_path):
    assert bare("demo").code == 0
    [config] = tmp_path.glob("*/qwsync.toml")
    for line in OFFLINE:
        result = bare(line, cwd=tmp_path if line == "init" else config.parent)
        assert result.code in (0, 1), (line, result.err)


def test_review_works(bare):
    write_pack()
    with ScriptedJudge() as judge:
        flags = f"--provider openai --model any --base-url {judge.url} --format json"
        assert bare(f"screen review pack.csv {flags}").json["metrics"]["review.questions"] == 1


def test_apply_and_rollback_work(bare, site):
    write_pack()
    bench = f"--wp {shlex.quote(site.wp_command)} --format json"
    assert bare(f"plan pack.csv -o plan.json {bench}").json["metrics"]["plan.create"] == 1
    for command in ("apply", "rollback"):
        result = bare(f"{command} plan.json --yes {bench}")
        assert result.code == 0, result


def test_the_contamination_test_names_the_extra_to_install(bare):
    write_pack()
    command = "screen contamination pack.csv --model any"
    assert_refused(bare(command), "torch", "pip install '.[lm]'")
    with serving(Counting()) as server:
        assert_refused(bare(f"{command} --base-url {server.url}"), "scipy", "'.[learn]'")
