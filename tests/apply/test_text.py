"""Text arrives byte for byte, or not at all."""

import random
from pathlib import Path

import pytest

from qwsync import api
from qwsync.core.fields import post_fields
from tests.support.site.plans import create, read_site, run, save_plan, update

PLAN = Path("plan.json")
AWKWARD = [
    *("\\", "\\\\", "\\frac{1}{2}", "\\'", '\\"', "\\0", "'", '"', "`", "%s", "%%", "%1$s", "{$x}"),
    *("<", ">", "&", "a < b & c > d", "&amp;", "&#150;", "&#x1f600;", "<int>", "</p>", "]]>"),
    *("<script>x</script>", '<a href="x" target="_blank">', "<!--more-->", "<!-- wp:x /-->", "[x]"),
    *("\n", "\r\n", "\r", "\t", " ", "\xa0", "\x00", "\x1a", "\x1f", "\u2028", "\ufeff", "\u200d"),
    *("😀", "👩‍👩‍👧", "𠮷", "中文", "עברית", "हिन्दी", "e\u0301", "Wordpress", ":)", "0"),
]
LOOKS_SERIALIZED = ['s:1:"a";', "a:0:{}", "N;", "b:0;", "i:7;", 'O:8:"stdClass":0:{}', "0"]


def any_text(chance):
    def piece():
        if chance.random() < 0.8:
            return chance.choice(AWKWARD)
        return chr(chance.choice([chance.randrange(0xD800), chance.randrange(0xE000, 0x110000)]))

    pieces = [piece() for _ in range(chance.randint(1, 8))]
    pieces.insert(chance.randint(0, len(pieces)), f"n{chance.getrandbits(40)}")
    return "".join(pieces)


def any_texts(chance):
    choices = (any_text(chance), any_text(chance), chance.choice(LOOKS_SERIALIZED))
    explanation = chance.choice([any_text(chance), any_text(chance), *LOOKS_SERIALIZED[::3]])
    return {"stem": any_text(chance), "choices": choices, "explanation": explanation}


def assert_stored(site, steps):
    bench = read_site(site)
    assert [post_fields(bench, post) for post in bench.posts] == [s.after for s in steps]
    titles = [title for (title,) in site.sql("SELECT post_title FROM wp_posts ORDER BY ID")]
    assert titles == [step.after.stem for step in steps]
    return bench


@pytest.mark.parametrize("kses", [False, True])
def test_any_text_is_created_updated_and_restored_exactly(site, kses):
    chance = random.Random(kses)
    if kses:
        site.define("DISALLOW_UNFILTERED_HTML", True)
        site.sql("UPDATE wp_options SET option_value = 1 WHERE option_name = 'use_balanceTags'")
        site.wp_command += " --user=admin"
        probe = "echo has_filter('content_save_pre', 'wp_filter_post_kses');"
        assert site.wp("eval", probe, "--user=admin") == "10"
    created = [create(number, **any_texts(chance)) for number in range(80)]
    created += [create(900 + at, explanation=text) for at, text in enumerate(LOOKS_SERIALIZED)]
    assert run("apply", save_plan(PLAN, site, created), site).findings == []
    bench = assert_stored(site, created)

    # Every second one changes only its status, which passes its text through the filters too.
    updated = [
        update(bench, post, "draft", **(any_texts(chance) if post.id % 2 else {}))
        for post in bench.posts
    ]
    assert run("apply", save_plan(PLAN, site, updated), site, force=True).findings == []
    assert_stored(site, updated)
    assert run("rollback", PLAN, site).findings == []
    assert_stored(site, created)


@pytest.mark.parametrize(
    ("charset", "db_charset", "fits", "does_not"),
    [
        ("utf8mb3", "utf8", "中文", "😀"),
        ("latin1", "utf8mb4", "café €", "中文"),
        ("latin1", "latin1", "café 😀", None),
    ],
    ids=["utf8mb3", "true-latin1", "raw-utf8-in-latin1"],
)
def test_narrow_tables_get_only_what_they_can_hold(make_site, charset, db_charset, fits, does_not):
    site = make_site(charset=charset, db_charset=db_charset)
    steps = [create(1, stem=f"{fits}?", choices=(fits, "no"))]
    if does_not:
        steps += [create(2, stem=f"{does_not}?"), create(3, choices=(does_not, "no"))]
    report = run("apply", save_plan(PLAN, site, steps), site)
    failures = [(one.rule, one.refs, charset in one.message) for one in report.findings]
    assert failures == [("write_failed", (step.ref,), True) for step in steps[1:]]
    (post,) = read_site(site).posts
    assert (post.stem, post.choices) == (f"{fits}?", (fits, "no"))
    assert run("rollback", PLAN, site).findings == []


def test_a_question_that_a_plugin_alters_is_undone_and_the_rest_go_on(site):
    site.add_mu_plugin(
        "meddler",
        """
        add_filter('wp_insert_post_data', fn ($data) => str_replace('darn', '***', $data));
        add_filter('add_post_metadata', fn ($go, $id, $key, $value) =>
            $value === 'Dropped.' ? true : $go, 10, 4);
        """,
    )
    steps = [create(1, stem="A darn stem?"), create(2, explanation="Dropped."), create(3)]
    report = run("apply", save_plan(PLAN, site, steps), site)
    assert [one.refs for one in report.findings] == [("pack.csv:1",), ("pack.csv:2",)]
    assert (report.metrics["apply.failed"], report.metrics["apply.verified"]) == (2, 1)
    assert "NOT fully applied" in api.render(report, "text")
    assert [post.stem for post in read_site(site).posts] == [steps[2].after.stem]
