"""`find`, `show`, `edit` and `--where` on the real site, beside plain SQL."""

import json

import pytest

from qwsync import api
from qwsync.api import _questions, _where
from qwsync.bench.load import load_bench
from qwsync.config import Config
from qwsync.core.bench import HIDDEN_STATUSES
from qwsync.core.errors import QwsyncError
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data
from tests.support.site.curation import over_mysql

QUIZ = 409


@pytest.fixture(scope="module")
def reference(site_host):
    site = site_host.site()
    site.load_bench(shared_data("reference/bench.sql.gz"))
    site.php(
        "wp_trash_post(64); wp_update_post(['ID' => 68, 'post_status' => 'draft']);"
        "update_post_meta(69, 'qw_lang', 'pt-BR'); wp_set_object_terms(75, [], 'qw_subject');"
        f"update_post_meta({QUIZ}, 'qw_setup', ['seconds' => 100, 'items' => [68, 1915, 101]]);"
    )
    yield site
    site.remove()


@pytest.fixture(scope="module")
def sources(reference, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    api.snapshot(over_mysql(reference), folder / "site.sqlite")
    return {
        "mysql": api.Target(over_mysql(reference)),
        "wp-cli": api.Target(wp=reference.wp_command),
        "dump": api.Target(reference.dump(folder / "site.sql")),
        "wxr": api.Target(reference.export_wxr(folder / "site.xml")),
        "snapshot": api.Target(folder / "site.sqlite"),
    }


def meta(key, condition):
    where = f"meta_key = '{key}' AND meta_value {condition}"
    return f"ID IN (SELECT post_id FROM wp_postmeta WHERE {where})"


def filed(taxonomy, condition):
    return (
        "ID IN (SELECT object_id FROM wp_term_relationships JOIN wp_term_taxonomy"
        f" USING (term_taxonomy_id) JOIN wp_terms USING (term_id) WHERE taxonomy = '{taxonomy}'"
        f" AND {condition})"
    )


def anywhere(text):
    like = f"LIKE '%{text}%'"
    return f"(post_content {like} OR {meta('qw_choices', like)} OR {meta('qw_explanation', like)})"


_BRANCH = (
    "WITH RECURSIVE branch AS (SELECT term_id FROM wp_terms WHERE slug = 'history' UNION"
    " SELECT t.term_id FROM wp_term_taxonomy t JOIN branch ON t.parent = branch.term_id)"
    " SELECT term_id FROM branch"
)
_KEYED = (
    "ID IN (SELECT c.post_id FROM wp_postmeta c JOIN wp_postmeta k USING (post_id)"
    " WHERE c.meta_key = 'qw_choices' AND k.meta_key = 'qw_correct_idx'"
    """ AND c.meta_value REGEXP CONCAT('i:', k.meta_value, ';s:[0-9]+:"[^"]*false'))"""
)
SQL = {
    "all": "TRUE",
    "WORLD war": f"{anywhere('world')} AND {anywhere('war')}",
    '"of the"': anywhere("of the"),
    "pokemon or é": f"{anywhere('pokemon')} OR {anywhere('e')}",
    "stem:river": "post_content LIKE '%river%'",
    "choice:paris": meta("qw_choices", "LIKE '%paris%'"),
    "answer:false": _KEYED,
    "explanation:the": meta("qw_explanation", "LIKE '%the%'"),
    "explanation:none": "NOT " + meta("qw_explanation", "<> ''"),
    "id:64,68,357,409": "ID IN (64, 68, 357, 409)",
    "status:draft,trash": "post_status IN ('draft', 'trash')",
    "-status:publish": "post_status <> 'publish'",
    "lang:de,pt*": meta("qw_lang", "REGEXP '^(de$|pt)'"),
    "type:boolean": meta("qw_type", "= 'boolean'"),
    "difficulty:easy,hard": filed("qw_difficulty", "slug IN ('easy', 'hard')"),
    "source:*quiz": meta("qw_source", "LIKE '%quiz'"),
    "subject:history": filed("qw_subject", "(slug = 'history' OR name = 'history')"),
    "subject:Painting": filed("qw_subject", "name = 'Painting'"),
    "subject:none": "NOT " + filed("qw_subject", "TRUE"),
    "under:history": filed("qw_subject", f"term_id IN ({_BRANCH})"),
    "finding:empty_explanation": "NOT " + meta("qw_explanation", "<> ''"),
    "finding:duplicate,quiz_question_missing": "ID IN (357, 1915, 68)",
    "(type:boolean or river) -difficulty:easy": (
        f"({meta('qw_type', '= ' + repr('boolean'))} OR {anywhere('river')})"
        f" AND NOT {filed('qw_difficulty', 'slug = ' + repr('easy'))}"
    ),
}


@pytest.mark.parametrize("source", ["mysql", "wp-cli", "dump", "wxr", "snapshot"])
def test_each_term_gives_what_sql_gives(reference, sources, source, monkeypatch):
    bench = load_bench(Config().bench(sources[source]), Config())
    monkeypatch.setattr(_where, "load_bench", lambda *_, **__: bench)  # read each source once
    for query, condition in SQL.items():
        shown = "TRUE" if query.startswith("status:") else f"post_status NOT IN {HIDDEN_STATUSES}"
        rows = reference.sql(
            f"SELECT ID FROM wp_posts WHERE post_type = 'qw_question' AND {shown}"
            f" AND ({condition}) ORDER BY ID"
        )
        assert rows, query
        assert api.find(query, bench=sources[source]).refs == [str(one) for (one,) in rows], query


def test_find_as_typed(sources):
    bench = ["--bench", sources["snapshot"].bench]
    assert qwsync("find", *bench, "-oxygen mona lisa", "--format", "ids").out == "357\n1915\n"
    report = qwsync("find", "-source:x id:357", *bench, "--format=json").json
    (question,) = report["questions"]
    assert (question["status"], question["source"]) == ("publish", "world-quiz")
    assert report["metrics"] == {"find.questions": 1}
    nothing = qwsync("find", "id:64", *bench)
    assert nothing.code == 0 and "No question matches" in nothing.out
    assert "add status:trash" in nothing.out
    assert_refused(qwsync("find", "a finding:duplicat", *bench), "nearest is duplicate", "^^^")


def test_a_rule_that_could_not_be_checked_is_refused(sources):
    with pytest.raises(QwsyncError, match="not evaluated"):
        api.find("-finding:published_not_indexed", bench=sources["wxr"])


def test_files_are_searched_and_compared(sources, tmp_path):
    record = {"choices": ["Raphael", "Leonardo da Vinci"], "correct_idx": 1, "lang": "en"}
    stems = ["WHO painted the Mona Lisa", "Who drew the Vitruvian Man?"]
    (tmp_path / "a pack.jsonl").write_text(
        "".join(json.dumps(record | {"stem": one}) + "\n" for one in stems)
    )
    bench = sources["snapshot"]
    assert api.find('in:"a pack.jsonl"', bench=bench).refs == ["357", "1915"]
    assert api.find("vitruvian finding:no_difficulty_term", "a pack.jsonl").refs == [
        "a pack.jsonl:2"
    ]
    both = api.find("finding:duplicate", "a pack.jsonl", bench=bench)
    assert both.refs == ["357", "1915", "a pack.jsonl:1"]
    rejected = api.find("vitruvian finding:record_rejected", "a pack.jsonl", bench=bench)
    assert rejected.refs == ["a pack.jsonl:2"]
    assert api.screen_flaws("a pack.jsonl", where="vitruvian").metrics["flaw.items"] == 1


def test_where_narrows_an_export_and_every_screen(sources, tmp_path):
    given = {"bench": sources["snapshot"], "where": "mona lisa"}
    assert api.export(output="two.jsonl", **given).metrics["export.written"] == 2
    assert api.read("two.jsonl").metrics["read.questions"] == 2
    judge = {"provider": "openai", "model": "m", "dry_run": True}
    for where, count in (("mona lisa", 2), ("id:1", 0)):
        given["where"] = where
        reports = {
            "flaw.items": api.screen_flaws(**given),
            "leak.items": api.screen_leaks(**given),
            "templates.texts": api.screen_templates(**given),
            "review.questions": api.screen_review(**given, **judge),
        }
        for key, report in reports.items():
            assert report.metrics[key] == (2 * count if key == "templates.texts" else count)
            assert ("no_match" in [one.rule for one in report.findings]) == (count == 0)
            assert api.render(report, "text")


def test_show_gives_a_question_whole(reference):
    result = qwsync("show", 357, "1574,68", "--wp", reference.wp_command)
    for text in (
        "Leonardo da Vinci  ✓",
        "Subjects: art-painting",
        "duplicate: Posts 357 and 1915",
        "near: Posts 1574 and 1591",
        f"quiz_question_missing: The published quiz {QUIZ}",
        "https://quiz.example/wp-admin/post.php?action=edit&post=357",
    ):
        assert text in result.out
    assert "Not evaluated" not in result.out
    with pytest.raises(QwsyncError, match="409 is a quiz"):
        api.show(QUIZ, bench=over_mysql(reference))


@pytest.mark.parametrize("route", ["mysql", "wp-cli", "dump"])
def test_show_on_a_large_bench_finds_what_the_audit_finds(make_site, monkeypatch, route):
    dump = shared_data("damaged/bench.sql.gz")
    target = api.Target(dump)
    if route != "dump":
        site = make_site()
        site.load_bench(dump)
        target = (
            api.Target(over_mysql(site)) if route == "mysql" else api.Target(wp=site.wp_command)
        )
    monkeypatch.setattr(_questions, "MOST_COMPARED_IN_PASSING", 10)
    audit = api.audit(bench=dump, near=False)
    firsts = {one.refs[0] for one in audit.findings if one.refs and one.refs[0].isdecimal()}
    ids = [ref for ref in firsts if int(ref) in audit.post_statuses]
    shown = api.show(ids, bench=target)
    assert "near" in shown.not_evaluated and len(ids) > 20
    rules = {one.rule for one in audit.findings} - shown.not_evaluated.keys()

    def named(report):
        found = (one for one in report.findings if one.rule in rules)
        return {(one.rule, one.severity, ref) for one in found for ref in one.refs if ref in ids}

    assert named(shown) == named(audit)


def test_the_method_and_doctor_say_which_quizzes_are_not_known(sources):
    for detected in (
        api.audit(bench=sources["snapshot"], near=False).method.detected,
        api.doctor(bench=sources["dump"]).detected,
    ):
        assert "found in 1 saved quiz," in " ".join(detected)
        assert "22 saved quizzes" in " ".join(detected) and "not known" in " ".join(detected)
