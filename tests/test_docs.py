"""The docs name all that an operator can type or meet, and nothing that is not there."""

import ast
import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from qwsync import api
from qwsync.config import BenchSettings, Config, JudgeSettings, Pinned
from qwsync.core.rules import all_rules
from qwsync.pages.render import render_template
from tests.support.cli import commands
from tests.support.needs import PROJECT

DOCS = {path.name: path.read_text("utf-8") for path in (PROJECT / "docs").glob("*.md")}
PAGES = [PROJECT / "README.md", *PROJECT.glob("docs/*.md"), *PROJECT.glob("runbooks/*.md")]
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


COMMANDS = dict(commands())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_and_its_flags_are_on_its_page(command):
    index = DOCS["commands.md"]
    (row,) = re.findall(rf"^\|.*`qwsync {command}[ `].*$", index, re.MULTILINE)
    text = index + "".join(DOCS[name] for name in re.findall(r"\(([\w-]+\.md)\)", row))
    assert COMMANDS[command] - set(FLAG.findall(text)) == set()


def test_the_rules_page_is_current():
    assert DOCS["rules.md"] == render_template("rules.md.j2"), "Run `make rules`."
    assert set(re.findall(r"^\| `(\w+)`", DOCS["rules.md"], re.MULTILINE)) == set(all_rules())


def documented_keys():
    """Patterns for the keys in the docs' tables. After `a.b.c`, a bare `.d` stands for `a.b.d`."""
    for line in "\n".join(DOCS.values()).splitlines():
        whole = ""
        for key in re.findall(r"`([a-z_]*\.[\w.<>+ -]+)`", line):
            stems = [whole.rsplit(".", cut)[0] for cut in (1, 2)] if key[0] == "." else [""]
            whole = whole if key[0] == "." else key
            for stem in stems:
                yield re.sub(r"<[^>]*>", "[^.]*", re.escape(stem + key))


def keys_in_the_source():
    for path in (PROJECT / "qwsync").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_measure = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "measure"
            if is_measure and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value


def keys_of_the_demo(monkeypatch):
    monkeypatch.chdir(api.demo().folder)
    pack = "machine-written.csv"
    judge = {"provider": "openai", "model": "m", "base_url": "http://127.0.0.1:9", "dry_run": True}
    for report in (
        api.audit("corpora", screens=True),
        api.doctor(),
        api.read(pack),
        api.dupes("corpora"),
        api.plan(pack, output="plan.json"),
        api.fix(output="fix.json"),
        api.export(output="bank.csv"),
        api.status(dir="status"),
        api.screen_templates(pack),
        api.screen_review(pack, **judge),
    ):
        for key in (*report.metrics, *report.not_evaluated):
            # Forecasts and figures by language repeat other keys under a prefix.
            yield re.sub(r"^forecast(\.published)?\.|by_lang\.\w+\.", "", key)


def test_every_metric_is_documented(monkeypatch):
    known = re.compile("|".join(documented_keys()))
    keys = {*keys_in_the_source(), *keys_of_the_demo(monkeypatch)}
    assert not known.fullmatch("index.no_such_key")
    assert not " ".join(sorted(key for key in keys if not known.fullmatch(key)))


def settings_of(model):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from settings_of(type(field.default))
        else:
            yield name


def test_every_setting_is_documented():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", "".join(DOCS.values())))))
    models = (Config, BenchSettings, JudgeSettings, Pinned)
    assert {name for model in models for name in settings_of(model)} - words == set()


def test_every_name_of_the_api_is_documented():
    assert [name for name in api.__all__ if f"`{name}`" not in DOCS["api.md"]] == []


def test_the_api_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(api.demo().folder)
    exec(re.search(r"```python\n(.*?)```", DOCS["api.md"], re.DOTALL)[1])
    assert "['geography']" in capsys.readouterr().out


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_quotes_only_real_flags_and_files(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    for command, rest in re.findall(rf"qwsync ({'|'.join(COMMANDS)})\b([^`\n]*)", text):
        own_part = re.split(r"[|;>#]|&&", re.sub(r"\"[^\"]*\"|'[^']*'", "", rest))[0]
        assert set(FLAG.findall(own_part)) - COMMANDS[command] <= {"--help"}, (command, rest)
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", text):
        assert (page.parent / link).exists(), link
        assert not anchor or anchor in anchors_of(page.parent / link), (link, anchor)


def test_the_readme_links_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    names = [Path(page.parent.name, page.name).as_posix() for page in PAGES[1:]]
    assert [name for name in names if f"({name})" not in readme] == []
