"""Bulk edits, changes to subjects and saved quizzes on the real site."""

import random

import pytest

from qwsync import api
from tests.support.cli import qwsync
from tests.support.site import curation
from tests.support.site.curation import over_mysql
from tests.support.site.plans import run, seed

# benchmarks/curation.py kills every kind.
KILLED = ("trash", "replace", "merge", "rename")


@pytest.fixture(scope="module")
def damaged(site_host):
    site = curation.load_damaged(site_host.site())
    yield site, curation.some_questions(site, random.Random(0))
    site.remove()


@pytest.mark.parametrize("kind", curation.COMMANDS)
def test_a_change_gives_its_forecast_once_and_is_undone(damaged, kind):
    (site, query), chance = damaged, random.Random(kind)
    victims = {"apply": "php", "rollback": "connection"}
    kill_by = {command: (one, chance.randint(40, 80)) for command, one in victims.items()}
    curation.round_trip(site, kind, query, kill_by if kind in KILLED else None)


def save_quiz(site, *post_ids):
    ids = ",".join(map(str, post_ids))
    quiz = "'post_type' => 'qw_quiz', 'post_status' => 'publish', 'post_title' => 'Quiz'"
    site.php(f"wp_insert_post([{quiz}, 'meta_input' => ['items' => [{ids}]]]);")


def test_no_route_takes_a_question_from_a_quiz_without_a_verdict(site, tmp_path):
    first, second, *others = [post.id for post in seed(site, 8).posts]
    edit = {"query": f"id:{first}", "bench": over_mysql(site), "set": "status=draft"}
    api.edit(**edit, output="early.json")
    save_quiz(site, first, second)
    with pytest.raises(api.QwsyncError, match="saved quiz"):
        run("apply", "early.json", site)

    assert api.edit(**edit, output="plan.json").metrics["plan.review"] == 1
    api.export("plan.json", output="review.csv")
    sheet = tmp_path / "review.csv"
    head, row = sheet.read_text("utf-8-sig").split("\n", 1)
    sheet.write_text(f"{head}\nimport{row}")
    api.decide(sheet)
    typed = qwsync(
        "edit", f"id:{first}", "--set", "status=draft", "--wp", site.wp_command, "-o", "plan.json"
    )
    assert "“publish” → “draft”" in typed.out
    assert run("apply", "plan.json", site).findings == []

    (shown,) = api.show(first, bench=over_mysql(site)).questions
    assert [one.action for one in shown.plans] == ["created", "changed"] and shown.quizzes
    assert shown.plans[1].command == f"edit id:{first} --set status=draft"
    assert len(api.find(f"plan:{shown.plans[0].id[:8]}", bench=over_mysql(site)).refs) == 8
    assert api.find(f"plan:{shown.plans[1].id}", bench=over_mysql(site)).refs == []

    undone = run("rollback", site.path / "seed.json", site)
    assert "saved quiz" in api.render(undone, "text")
    assert api.find("status:trash", bench=over_mysql(site)).refs == list(map(str, others))
