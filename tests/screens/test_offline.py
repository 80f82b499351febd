"""The leak and flaw screens as operators run them, and on public exams."""

import csv
import gzip
import json
import random
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from benchmarks.flaw_quality import moved_keys, scores, split, tally
from benchmarks.leak_power import PADDING
from benchmarks.leak_speed import plain_gaps
from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import load_config
from qwsync.core.report import Results
from qwsync.core.rules import rules_by_area
from qwsync.decisions import Decisions
from qwsync.screens.offline import screen_bench
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import PROJECT, shared_data

STYLE = {"unordered_numbers", "negative_stem", "fill_in_blank"}


@pytest.fixture(scope="module")
def padded_rows():
    with gzip.open(
        shared_data("exams/mmlu-test.csv.gz"), "rt", encoding="utf-8", newline=""
    ) as file:
        rows = list(csv.DictReader(file))[::28][:500]
    return [row | {row["answer"]: row[row["answer"]].strip() + PADDING} for row in rows]


@pytest.fixture
def padded(padded_rows, tmp_path):
    with (tmp_path / "padded.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(padded_rows[0]))
        writer.writeheader()
        writer.writerows(padded_rows)
    return tmp_path / "padded.csv"


def write_pack(folder, records):
    path = folder / "pack.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def holds(value, expected, tolerance):
    if isinstance(expected, dict) and "any_of" in expected:
        return value in expected["any_of"]
    if isinstance(expected, dict):
        return expected["min"] <= value <= expected["max"]
    return value == (
        expected if isinstance(expected, str | list) else pytest.approx(expected, abs=tolerance)
    )


@pytest.mark.parametrize(
    "name", ["mmlu-test.csv.gz", "arc-challenge-test.csv.gz", "mmlu-padded-500"]
)
def test_public_exams_give_the_expected_figures(name, padded):
    expected = json.loads(shared_data("exams/expected.json").read_text())
    path = shared_data(f"exams/{name}") if name.endswith(".gz") else padded
    metrics, tolerance = api.screen_leaks(path, assume_lang="en").metrics, expected["tolerance"]
    wrong = {
        key: (metrics[key], value)
        for key, value in expected["sets"][name].items()
        if not holds(metrics[key], value, tolerance.get(key, tolerance["default"]))
    }
    assert wrong == {}


def test_gaps_equal_those_of_a_plain_loop(padded, padded_rows):
    metrics = api.screen_leaks(padded, assume_lang="en").metrics
    names = ("chars", "words", "echo", "abstract", "digit", "proper")
    gaps = [metrics[f"leak.{name}.gap"] for name in names]
    assert gaps == pytest.approx(plain_gaps(padded_rows), abs=1e-4)


def test_flaw_rules_agree_with_human_labels():
    tuning, held_out = split(shared_data("flaws/writing-dev.jsonl"))
    _, _, f1 = scores(tally(tuning + held_out)["pooled"])
    assert f1 >= 0.67


def test_a_leak_fails_the_command_unless_the_edge_is_raised(padded):
    command = ("screen", "leaks", padded, "--assume-lang", "en")
    result = qwsync(*command)
    assert result.code == 1
    assert "the longest choice scores 95%; chance is 25%" in result.out
    assert "Twenty questions show only gross leaks" in result.out
    lenient = qwsync(*command, "--min-edge", "0.9", "--format", "json")
    assert (lenient.code, lenient.json["metrics"]["leak.verdict"]) == (0, "slight")
    assert list(lenient.json)[3:] == ["metrics", "not_evaluated", "findings"]
    assert_refused(qwsync(*command, "--min-edge", "10"), "--min-edge", "0 to 1")


def test_the_audit_shows_the_chart_and_counts_broken_questions():
    report = api.audit(bench=shared_data("damaged/bench.sql.gz"), screens=True, near=False)
    m = report.metrics
    assert m["leak.left_out"] == m["flaw.left_out"] > 0
    assert m["leak.items"] + m["leak.true_false"] + m["leak.left_out"] == m["conformance.scanned"]
    page = api.render(report, "md")
    assert "    Characters         key   ████" in page
    assert "`flaw.equivalent_choices`" in page
    # Its sums and years mostly have the key between the wrong choices.
    assert "\nLeaks       leak" in api.render(report, "text")


def test_a_guesser_who_beats_chance_is_a_leak(tmp_path, padded):
    rng, records = random.Random(0), []
    for number in range(100, 220):
        choices = rng.sample([str(number + 199), str(number + 200), str(number + 201)], 3)
        key = choices.index(str(number + 200))
        records.append({"stem": f"{number} + 200?", "choices": choices, "correct_idx": key})
    report = api.screen_leaks(write_pack(tmp_path, records))
    assert (report.metrics["leak.verdict"], report.fails()) == ("leak", True)
    assert [finding.rule for finding in report.findings] == ["leak_guesser"]
    for form in ("text", "md"):
        assert "never reads a stem scores 100%; chance is 33%" in api.render(report, form)
    assert not api.screen_leaks(write_pack(tmp_path, records), min_edge=0.7).fails()
    assert "leak_guesser" not in {finding.rule for finding in api.screen_leaks(padded).findings}


@pytest.mark.parametrize(("status", "severity"), [("publish", "error"), ("draft", "warning")])
def test_on_a_bench_only_the_flaws_of_published_questions_are_errors(status, severity):
    config, results = load_config(None), Results()
    bench = load_bench(config.bench(api.Target(shared_data("damaged/bench.sql.gz"))), config)
    posts = [replace(post, status=status) for post in bench.scanned]
    screen_bench(replace(bench, posts=posts), config.flaws, Decisions(), results)
    found = [one for one in results.findings if one.rule == "equivalent_choices"]
    assert {one.severity for one in found} == {severity}


def test_style_is_counted_in_plans_and_audits_and_listed_by_the_screen(tmp_path):
    bench, corpora = shared_data("reference/bench.sql.gz"), shared_data("reference/corpora")
    assumed = {"assume_lang": "en", "assume_difficulty": "normal"}
    plan = api.plan(corpora, bench=bench, output=tmp_path / "p", create_subjects=True, **assumed)
    assert plan.metrics["flaw.items"] > 5000
    assert 0 < plan.metrics["flaw.faulty"] < 0.05 * plan.metrics["flaw.items"]
    audit = api.audit(bench=bench, screens=True, near=False)
    for report in (plan, audit):
        assert not STYLE & {finding.rule for finding in report.findings}
        for form in ("text", "md"):
            page = api.render(report, form)
            assert page.count(f"{report.metrics['flaw.style']:,} with a matter of style") == 1
    listed = {one.refs for one in api.screen_flaws(bench=bench).findings if one.rule in STYLE}
    assert len(listed) == audit.metrics["flaw.style"] > 0


def test_moved_keys_of_the_reference_bench_are_found():
    found, moved, false_alarms = moved_keys(shared_data("reference/bench.sql.gz"))
    assert found >= 0.99 * moved > 1500
    assert false_alarms == 0


def test_rules_are_turned_off_in_the_config(tmp_path):
    pack = write_pack(tmp_path, [{"stem": "Half?", "choices": ["0.5", "1/2"], "correct_idx": 0}])
    assert qwsync("screen", "flaws", pack, cwd=tmp_path).code == 1
    (tmp_path / "qwsync.toml").write_text('[flaws]\noff = ["equivalent_choices"]')
    result = qwsync("screen", "flaws", pack, cwd=tmp_path)
    assert result.code == 0
    assert "turned off" in result.out
    (tmp_path / "qwsync.toml").write_text('[flaws]\noff = ["equivalent"]')
    assert_refused(qwsync("screen", "flaws", pack, cwd=tmp_path), "flaws.off", "equivalent_choices")


@pytest.mark.parametrize("screen", [api.screen_leaks, api.screen_flaws])
@pytest.mark.parametrize(
    ("choices", "count"), [(["True", "False"], 25), (["a", "b", "c"], 1), (["a", "b"], 120)]
)
def test_pages_give_each_reason_and_keep_text_as_text(screen, choices, count, tmp_path):
    markup = "<b>x</b> | [y](http://z) \x1b[31m"
    record = {"choices": choices, "correct_idx": 0}
    records = [
        record | {"stem": f"{n} ___ {markup}", "subjects": [markup if n % 2 else "plain"]}
        for n in range(count)
    ]
    report = screen(write_pack(tmp_path, records))
    html = MarkdownIt().enable("table").render(api.render(report, "md"))
    assert "<b>" not in html
    assert "<a " not in html
    text = api.render(report, "text")
    assert "\x1b" not in text
    assert report.not_evaluated.get("leak.verdict", "") in text
    assert all(reason in html for reason in report.not_evaluated.values())


@pytest.mark.parametrize("area", ["leaks", "flaws"])
def test_every_rule_is_documented(area):
    page = (PROJECT / "docs" / f"screen-{area}.md").read_text(encoding="utf-8")
    assert [rule_id for rule_id in rules_by_area()[area] if f"`{rule_id}`" not in page] == []
