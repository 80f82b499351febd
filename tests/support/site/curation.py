"""Each kind of edit and change to subjects, from its command to its rollback.

The site is the damaged bench: its index holds slugs, and many of its questions are broken.
"""

import json
import shlex
from collections import Counter

from typer.testing import CliRunner

from qwsync import api
from qwsync.cli.app import build_app
from qwsync.core.rules.bench import DRIFT_RULES
from tests.support.needs import shared_data
from tests.support.site import kills
from tests.support.site.plans import run

COMMANDS = {
    "draft": "edit QUERY --set status=draft",
    "trash": "edit QUERY --set status=trash",
    "publish": "edit QUERY --set status=publish",
    "fields": "edit QUERY --set difficulty=hard --set lang=de --set 'source=a\\b' "
    "--set explanation=É",
    "re-file": "edit QUERY --add-subject craft-ovens --remove-subject yard-lanterns",
    "replace": 'edit QUERY --replace e "é\\\\\'"',
    "merge": "subjects merge craft-urns yard-barrels --into maths-hinges",
    "move": "subjects move yard-barrels --under misc-markup",
    "move to the top": "subjects move misc-markup --top",
    "rename": "subjects rename yard-barrels --name 'Fässer & \\Co' --slug бочки",
    "create": 'subjects create "Pots & l\'eau" --under craft-urns',
    "delete": "subjects delete misc-twin-a",
    "delete the empty": "subjects delete --empty",
    "roll-up": "subjects roll-up",
}
_STORED = (
    "SELECT ID, post_status, post_title, post_content, post_date FROM wp_posts",
    "SELECT post_id, meta_key, meta_value FROM wp_postmeta WHERE meta_key NOT LIKE '\\_%'",
    "SELECT * FROM wp_terms JOIN wp_term_taxonomy USING (term_id)",
    "SELECT * FROM wp_termmeta",
    "SELECT object_id, term_taxonomy_id FROM wp_term_relationships",
    "SELECT * FROM wp_qwizz_question_index",
    "SELECT * FROM wp_qwizz_question_subjects",
)


def over_mysql(site):
    return site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")


def load_damaged(site):
    """Some subjects get meta and a question of each status. Counts and index are redone."""
    site.load_bench(shared_data("damaged/bench.sql.gz"))
    site.php(
        "foreach (['yard-barrels', 'craft-urns', 'misc-twin-a'] as $slug) {"
        "  $id = get_term_by('slug', $slug, 'qw_subject')->term_id;"
        "  add_term_meta($id, 'icon', ['a' => 'é']);"
        "  wp_update_term($id, 'qw_subject', ['description' => \"About $slug\"]); }"
        "foreach (['trash', 'draft', 'pending', 'private', 'auto-draft'] as $status) {"
        "  $id = wp_insert_post(['post_type' => 'qw_question', 'post_status' => $status,"
        "    'post_title' => $status, 'post_content' => \"Is it $status?\"]);"
        "  wp_set_object_terms($id, ['yard-barrels', 'misc-markup'], 'qw_subject'); }"
        "foreach (['qw_subject', 'qw_difficulty'] as $t) wp_update_term_count_now("
        "  get_terms(['taxonomy' => $t, 'fields' => 'tt_ids', 'hide_empty' => false]), $t);"
        "QuizWizz\\QuestionIndex::rebuild();"
    )
    return site


def stored(site):
    return Counter((at, row) for at, query in enumerate(_STORED) for row in site.sql(query))


def some_questions(site, chance):
    """A query for faulty, ordinary and unpublished questions."""
    audit = api.audit(bench=over_mysql(site), near=False)
    named = {int(ref) for one in audit.findings for ref in one.refs if ref.isdecimal()}
    ids = [*chance.sample(sorted(named), 20), *chance.sample(sorted(audit.post_statuses), 20)]
    ids += [post_id for post_id, status in audit.post_statuses.items() if status != "publish"]
    return f"id:{','.join(map(str, ids))} status:publish,draft,trash"


def round_trip(site, kind, query, kill_by=None):
    """`kill_by` gives a victim and a moment for `apply` and for `rollback`.

    Returns how many queries each took to finish.
    """
    plan, before, queries = site.path / "plan.json", stored(site), {}
    words = [query if word == "QUERY" else word for word in shlex.split(COMMANDS[kind])]

    def finish(command):
        if kill_by:
            kills.run_and_kill(*kill_by[command], command, plan, site)
        kills.arm(site, 0)
        findings = run(command, plan, site).findings
        queries[command] = (site.path / "queries").stat().st_size
        assert not findings, findings

    planned = _typed(words, site, plan)
    finish("apply")
    assert stored(site) != before
    after = api.audit(bench=over_mysql(site), near=False).metrics
    forecast = {
        key.removeprefix("forecast."): value
        for key, value in planned.items()
        if key.startswith("forecast.")
    }
    assert {key: after[key] for key in forecast} == forecast and "index.rows" in forecast
    assert {after[f"drift.{rule.id}"] for rule in DRIFT_RULES} == {0}
    again = _typed(words, site, site.path / "again.json")
    assert again["plan.create"] == again["plan.publish"] == again["plan.update"] == 0

    finish("rollback")
    restored = stored(site)
    assert restored == before, (before - restored, restored - before)
    return queries


def _typed(words, site, plan):
    words = [*words, "--bench", site.mysql_url(), "-o", str(plan), "--format", "json"]
    env = {"QWSYNC_DB_PASSWORD": site.reader_password}
    done = CliRunner().invoke(build_app(words), words, env=env, catch_exceptions=False)
    return json.loads(done.stdout)["metrics"]
