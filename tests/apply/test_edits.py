"""Bulk edits and saved quizzes on the real site."""

import random
from collections import Counter

import pytest

from qwsync import api
from qwsync.core.rules.bench import DRIFT_RULES
from tests.support.cli import qwsync
from tests.support.needs import shared_data
from tests.support.site import kills
from tests.support.site.plans import run, seed

STORED = (
    "SELECT ID, post_status, post_title, post_content, post_date FROM wp_posts",
    "SELECT post_id, meta_key, meta_value FROM wp_postmeta WHERE meta_key NOT LIKE '\\_%'",
    "SELECT * FROM wp_terms JOIN wp_term_taxonomy USING (term_id)",
    "SELECT * FROM wp_termmeta",
    "SELECT object_id, term_taxonomy_id FROM wp_term_relationships",
    "SELECT * FROM wp_qwizz_question_index",
    "SELECT * FROM wp_qwizz_question_subjects",
)


def stored(site):
    return Counter((at, row) for at, query in enumerate(STORED) for row in site.sql(query))


def over_mysql(site):
    return site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")


@pytest.fixture(scope="module")
def damaged(site_host):
    """Its index holds slugs, and many of its questions are broken. Counts and index are redone."""
    site = site_host.site()
    site.load_bench(shared_data("damaged/bench.sql.gz"))
    site.php(
        "foreach (['qw_subject', 'qw_difficulty'] as $t) wp_update_term_count_now("
        "get_terms(['taxonomy' => $t, 'fields' => 'tt_ids', 'hide_empty' => false]), $t);"
        "QuizWizz\\QuestionIndex::rebuild();"
    )
    yield site
    site.remove()


EDITS = {
    "draft": {"set": {"status": "draft"}},
    "trash": {"set": {"status": "trash"}},
    "publish": {"set": {"status": "publish"}},
    "fields": {"set": {"difficulty": "hard", "lang": "de", "source": "a\\b", "explanation": "É"}},
    "subjects": {"add_subject": 0, "remove_subject": 1},
    "replace": {"replace": ("e", "é\\'")},
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_gives_its_forecast_and_is_undone_even_through_kills(damaged, tmp_path, kind):
    bench, plan, chance = over_mysql(damaged), tmp_path / "plan.json", random.Random(kind)
    audit = api.audit(bench=bench, near=False)
    largest = [slug for slug, _ in audit.metrics["subject.top20"]]
    edit = {key: largest[one] if isinstance(one, int) else one for key, one in EDITS[kind].items()}
    named = {int(ref) for one in audit.findings for ref in one.refs if ref.isdecimal()}
    ids = [*chance.sample(sorted(named), 20), *chance.sample(sorted(audit.post_statuses), 20)]
    ids += [post_id for post_id, status in audit.post_statuses.items() if status != "publish"]
    query = f"id:{','.join(map(str, ids))} status:publish,draft,trash"
    before = stored(damaged)

    planned = api.edit(query, bench=bench, output=plan, **edit)
    assert len(planned.plan.changes) > 3
    kills.run_and_kill("php", chance.randint(40, 80), "apply", plan, damaged)
    assert run("apply", plan, damaged).findings == []
    after = api.audit(bench=bench, near=False).metrics
    assert {key: after[key] for key in planned.plan.forecast} == planned.plan.forecast
    assert {after[f"drift.{rule.id}"] for rule in DRIFT_RULES} == {0}
    assert not api.edit(query, bench=bench, output="again.json", **edit).plan.changes

    kills.run_and_kill("connection", chance.randint(40, 80), "rollback", plan, damaged)
    assert run("rollback", plan, damaged).findings == []
    restored = stored(damaged)
    assert (before - restored, restored - before) == ({}, {})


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
