"""The stand-in plugin, and the test site that it runs on."""

import json
import os
import subprocess

import pytest

from tests.support import needs

INDEX = "SELECT * FROM wp_qwizz_question_index ORDER BY 1"
SUBJECT_ROWS = "SELECT * FROM wp_qwizz_question_subjects ORDER BY 1, 2"
SOUND = {
    "type": "multiple",
    "question": "Which is a prime?",
    "choices": ["7", "8", "9"],
    "correct_idx": 0,
    "explanation": "",
    "lang": "en",
    "difficulty": "easy",
}
VERDICTS = [
    ({}, []),
    ({"question": "é" * 2000, "explanation": "é" * 4000, "choices": ["é" * 1000, "0"]}, []),
    ({"choices": ["C", "C++", "C#"], "correct_idx": "2", "lang": "zh-Hant-TW"}, []),
    ({"choices": list("abcdefgh"), "explanation": None}, []),
    ({"type": "poll"}, ["type"]),
    ({"type": "boolean"}, ["choices"]),
    ({"question": " \u00a0\n"}, ["question"]),
    ({"question": "x" * 2001}, ["question"]),
    ({"choices": None}, ["choices"]),
    ({"choices": {"1": "a", "2": "b"}}, ["choices"]),
    ({"choices": ["a"]}, ["choices"]),
    ({"choices": list("abcdefghi")}, ["choices"]),
    ({"choices": ["a", 2]}, ["choices"]),
    ({"choices": ["a", " "]}, ["choices"]),
    ({"choices": ["a", "x" * 1001]}, ["choices"]),
    ({"choices": ["École  A", " école a"]}, ["choices"]),
    *(({"correct_idx": index}, ["correct_idx"]) for index in (3, -1, "1.0", "", None, True)),
    ({"explanation": "x" * 4001}, ["explanation"]),
    *(({"lang": lang}, ["lang"]) for lang in ("english", "en_GB", "en-x", "en\n", None)),
    ({"difficulty": "medium", "type": None}, ["type", "difficulty"]),
]


def faults(site, changes):
    questions = json.dumps([SOUND | change for change in changes])
    printed = site.php(f"""
        foreach (json_decode(<<<'JSON'\n{questions}\nJSON, true) as $question) {{
            $verdict = QuizWizz\\QuestionValidator::validate_array($question);
            $codes[] = $verdict === true ? [] : $verdict->get_error_codes();
        }}
        echo json_encode($codes);""")
    return [[code.removeprefix("qw_invalid_") for code in codes] for codes in json.loads(printed)]


def capacities(site, *requests):
    printed = site.php(f"""
        foreach (json_decode('{json.dumps(requests)}', true) as $request) {{
            $settings = QuizWizz\\ExposureSettings::get();
            $criteria = QuizWizz\\GenerationCriteria::from_array($request, $settings);
            $found[] = QuizWizz\\QuestionSelector::capacity($criteria);
        }}
        echo json_encode($found);""")
    return json.loads(printed)


def load(site, bench):
    site.load_bench(needs.shared_data(f"{bench}/bench.sql.gz"))
    return json.loads(needs.shared_data(f"{bench}/expected.json").read_text())


def test_the_index_follows_a_questions_life(site):
    question = site.add_question("Sky?", ["Blue", "Red"], status="draft", subjects=["air", "art"])
    assert site.sql(INDEX) == site.sql(SUBJECT_ROWS) == []
    site.wp("post", "update", question, "--post_status=publish")
    assert site.sql(INDEX) == [(question, "en", "easy", "multiple", 1)]
    assert len(site.sql(SUBJECT_ROWS)) == 2
    site.php(f"update_post_meta({question}, 'qw_correct_idx', 2);")
    assert site.sql(INDEX)[0][-1] == 1, "a change of meta alone is not a save"
    site.php(f"wp_update_post(['ID' => {question}]);")
    assert site.sql(INDEX)[0][-1] == 0
    site.wp("term", "delete", "qw_subject", "art", "--by=slug")
    assert len(site.sql(SUBJECT_ROWS)) == 1


@pytest.mark.parametrize("removal", ["wp_trash_post", "wp_delete_post"])
def test_a_removed_question_leaves_the_index(site, removal):
    gone, kept = (site.add_question(stem, ["a", "b"], subjects=["air"]) for stem in "AB")
    site.php(f"{removal}({gone});")
    assert [row[0] for row in site.sql(INDEX) + site.sql(SUBJECT_ROWS)] == [kept, kept]


def test_with_indexing_off_only_reindex_indexes(site):
    site.define("QW_STANDIN_NO_INDEXING", True)
    question = site.add_question("Is ice cold?", ["True", "False"], difficulty="hard")
    assert site.sql(INDEX) == []
    assert "Indexed 1 " in site.wp("qwizz", "reindex")
    assert site.sql(INDEX) == [(question, "en", "hard", "boolean", 1)]


def test_validator(site):
    changes = [change for change, _ in VERDICTS]
    assert list(zip(changes, faults(site, changes), strict=True)) == VERDICTS


def test_the_validator_can_be_made_to_disagree(site):
    site.define("QW_STANDIN_MAX_CHOICES", 2)
    assert faults(site, [{}, {"choices": ["a", "b"]}]) == [["choices"], []]


def test_reindexing_the_reference_bench_changes_nothing(site):
    load(site, "reference")
    before = site.sql(INDEX), site.sql(SUBJECT_ROWS)
    site.wp("qwizz", "reindex")
    assert (site.sql(INDEX), site.sql(SUBJECT_ROWS)) == before


def test_reindexing_the_damaged_bench_marks_its_faults_and_keeps_its_layout(site):
    refs = load(site, "damaged")["refs"]
    broken = {post for key, posts in refs.items() if key.startswith("rule.") for post in posts}
    rows_before = set(site.sql(SUBJECT_ROWS))
    site.wp("qwizz", "reindex")
    indexed = {row[0]: row[-1] for row in site.sql(INDEX)}
    assert {post for post, valid in indexed.items() if not valid} == broken & indexed.keys()
    drifted = {post for key, posts in refs.items() if key.startswith("drift.") for post in posts}
    changed = {post for post, _slug in rows_before ^ set(site.sql(SUBJECT_ROWS))}
    assert set(refs["drift.subject_mismatch"]) <= changed <= drifted


def test_capacity_on_the_reference_bench(site):
    metrics = load(site, "reference")["metrics"]
    slugs, expected = zip(*metrics["suff.top12_prog_capacity"], strict=True)
    found = capacities(site, {}, *({"categories": [slug]} for slug in slugs))
    assert found == [metrics["suff.any_capacity"], *expected]
    site.define("QW_STANDIN_CAPACITY_BIAS", -1)
    assert capacities(site, {}) == [metrics["suff.any_capacity"] - 1]


def test_capacity_follows_the_request(site):
    site.sql("""INSERT INTO wp_qwizz_question_index VALUES
        (1, 'en', 'easy', 'multiple', 1), (2, 'en', 'easy', 'multiple', 1),
        (3, 'en', 'hard', 'boolean', 1), (4, 'en', 'hard', 'multiple', 0),
        (5, 'fr', 'normal', 'multiple', 1)""")
    requests = [{}, {"type": "multiple"}, {"lang": "fr"}, {"difficulty": "easy"}]
    assert capacities(site, *requests, {"categories": ["unknown"]}) == [3, 1, 0, 2, 0]


def test_the_selector_fails_on_subject_rows_by_slug(site):
    load(site, "damaged")
    with pytest.raises(RuntimeError, match="term_id"):
        capacities(site, {"categories": ["yard-lanterns"]})


def test_text_is_stored_exactly(site):
    text = " \\frac{a}{b} < 1 & 'c' &#150; 😀\r\n"
    question = site.add_question(text, [text, "b"], explanation=text)
    stored = site.php(f"""
        $post = get_post({question});
        echo json_encode([$post->post_title, $post->post_content, $post->qw_choices[0]]);""")
    assert json.loads(stored) == [text] * 3


@pytest.mark.parametrize(
    ("db_charset", "stored"), [("latin1", b"caf\xc3\xa9"), ("utf8mb4", b"caf\xe9")]
)
def test_a_site_with_another_prefix_and_charset(make_site, db_charset, stored):
    site = make_site(prefix="x7_", charset="latin1", db_charset=db_charset)
    site.add_question("café", ["a", "b"])
    assert site.sql("SELECT BINARY post_title FROM x7_posts") == [(stored,)]
    assert site.php("echo user_can(1, 'unfiltered_html');") == "1"
    assert site.home_url != make_site().home_url


def test_a_boot_writes_only_once_transients_have_expired(site):
    site.php("")  # the first boots of a site also schedule its cron events
    site.php("")
    before = site.checksums()
    site.php("")
    assert site.checksums() == before
    site.expire_transients()
    before = site.checksums()
    site.php("")
    assert site.checksums()["wp_options"] != before["wp_options"]


def test_wp_cli_runs_over_ssh(site, sshd):
    command = ["ssh", sshd.destination, f"{site.wp_command} option get home"]
    printed = subprocess.check_output(command, env=os.environ | sshd.env, input="", text=True)
    assert printed == f"{site.home_url}\n"
