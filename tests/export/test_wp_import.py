"""Exported WXR through WordPress's own importer."""

import re
from dataclasses import replace
from pathlib import Path

from qwsync import api
from qwsync.core.fields import post_fields
from qwsync.export.questions import write_creations
from tests.plan.desk import Desk, actions, record, write_pack
from tests.support.site.plans import read_site, run

TEXTS = ["a < b & c > d", "\\frac{1}{2} \\\\ 'x' \"y\"", "é😀𠮷", "]]> &amp;", "a\n\nb", 's:1:"a";']


def wp_import(site, path):
    site.wp("plugin", "activate", "wordpress-importer")
    return site.wp("import", str(Path(path).absolute()), "--authors=skip")


def test_a_plan_arrives_intact_and_later_plans_know_it(site):
    records = [
        record(n, stem=f"{text} {record(n)['stem']}", choices=[text, f"no {n}"], explanation=text)
        for n, text in enumerate(TEXTS)
    ]
    records += [record(n, stem="Which is it?", subjects=["Food & Drink"]) for n in (10, 11)]
    pack, target = write_pack(Path("pack.jsonl"), records), api.Target(wp=site.wp_command)
    plan = api.plan(pack, bench=target, output="plan.json", create_subjects=True).plan
    assert api.export("plan.json", output="pack.xml").metrics["export.written"] == len(records)
    wp_import(site, "pack.xml")

    bench = read_site(site)
    assert [post_fields(bench, one) for one in bench.posts] == [
        s.after for s in plan.question_changes
    ]
    assert {one.status for one in bench.posts} == {"draft"}
    assert [subject.name for subject in bench.subjects] == ["Food & Drink"]
    later = api.plan(pack, bench=target, output="later.json", publish=True)
    assert actions(later) == ["publish"] * len(records)
    assert not run("apply", "later.json", site).findings
    assert len(read_site(site).tables.index) == len(records)
    left_out = api.export("later.json", output="none.xml").metrics["export.left_out"]
    assert left_out == len(records)


def test_a_bench_moves_to_another_site(site, make_site):
    site.add_question("Two\r\nlines?", ["a\r\nb", "c"], 1, subjects=["maths"], explanation="x\ry")
    site.add_question("Same title?", ["True", "False"], difficulty="hard")
    site.add_question("Same title?", ["Yes", "No"])
    api.export(bench=api.Target(wp=site.wp_command), output="bank.wxr")
    other = make_site()
    wp_import(other, "bank.wxr")
    before, after = read_site(site), read_site(other)
    assert [post_fields(after, one) for one in after.posts] == [
        replace(post_fields(before, one), status="draft") for one in before.posts
    ]


def test_dates_are_distinct_and_stay_with_their_question(tmp_path):
    def dates(numbers):
        desk = Desk(tmp_path)
        plan = desk.plan(desk.pack([record(number) for number in numbers])).plan
        write_creations(plan, tmp_path / "pack.xml", desk.config.plugin)
        return re.findall("<wp:post_date>(.*)</", Path("pack.xml").read_text())

    every = dates(range(50))
    assert len(set(every)) == 50
    assert dates([30, 7]) == [every[30], every[7]]
