"""What the HTML report says and draws, read from its markup."""

import json
import re
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from qwsync import api
from qwsync.audit.inventory import Relation
from qwsync.core.bench import Subject
from qwsync.pages.html.charts import stacked
from qwsync.pages.html.page import linkable_site
from qwsync.pages.render import render
from tests.support.bench_files import CLOSING, DUMP, WXR, saved
from tests.support.benches import audit, bench, post
from tests.support.cli import qwsync
from tests.support.html_reports import (
    crowded_report,
    file_row,
    pair,
    report_full_of,
    small_report,
    with_method,
)
from tests.support.needs import shared_data


def page_of(report):
    return BeautifulSoup(render(report, "html"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def texts(page, selector):
    return [words(element) for element in page.select(selector)]


def spans(element):
    rects = sorted(element.select("rect"), key=lambda rect: float(rect["x"].rstrip("%")))
    return [(rect["class"][0], rect["x"], rect["width"]) for rect in rects]


def stocked(easy, hard):
    levels = ["easy"] * easy + ["hard"] * hard
    return bench([post(at, difficulties=(level,)) for at, level in enumerate(levels, start=1)])


def test_the_reference_bench_shows_its_figures():
    reference = shared_data("reference")
    done = qwsync(
        "audit", reference / "corpora", "--bench", reference / "bench.sql.gz", "--format", "html"
    )
    page = BeautifulSoup(done.out, "html.parser")
    assert done.code == 1
    assert words(page.h1).endswith(" to fix. 2 of 456 subjects can fill a quiz.")
    assert texts(page, ".card b")[1:] == ["2 of 456", "679", "5,341"]
    assert "Mona Lisa" in texts(page, "#next li")[0]
    nearest = texts(page, "#playable tbody tr")[:2]
    assert nearest == ["Science & Nature 7 3 needs 2 harder", "History 3 14 needs 2 easy"]
    overlap = texts(page, "#corpora .legend span")
    assert overlap == ["318 only on the bench", "360 in both", "5,341 only in the files"]
    assert "questions.json 02 DOCS 205 of 229" in texts(page, ".files tr")
    assert [link["href"] for link in page.select("#pair-1 a")] == [
        f"https://quiz.example/wp-admin/post.php?action=edit&post={post_id}"
        for post_id in (357, 1915)
    ]


def test_a_gap_ends_at_the_playable_line():
    easy, harder = page_of(audit(stocked(easy=2, hard=40))).select("#playable .bar")
    assert spans(easy) == [("main", "0.0%", "25.0%"), ("gap", "25.0%", "37.5%")]
    assert spans(harder) == [("main", "0.0%", "100.0%")]
    assert easy.line["x1"] == harder.line["x1"] == "62.5%"
    assert (len(easy.select(".cut")), len(harder.select(".cut"))) == (0, 1)


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({"count": 5}, "Maths 2 3 needs 1 easy"),
        ({"count": 4}, "Maths 2 3 ✓ Playable"),
        ({"count": 1}, "Maths 2 3 ✓ Playable"),
    ],
)
def test_a_subject_is_held_to_the_quiz_asked_for(options, row):
    assert texts(page_of(audit(stocked(2, 3), **options)), "#playable tbody tr") == [row]


def test_a_disabled_subject_is_listed_but_not_as_playable():
    page = page_of(audit(stocked(2, 3), count=4, plugin={"disabled_subjects": ["maths"]}))
    assert texts(page, "#playable tbody tr") == []
    assert texts(page, "#subjects noscript tr")[1:] == ["Maths Disabled"]
    assert texts(page, "#languages td") == ["0", "0", "0"]


def test_a_fixed_difficulty_has_one_bar(tmp_path):
    page = page_of(api.audit(bench=saved(tmp_path, DUMP), difficulty="hard", count=3))
    assert texts(page, ".subjects th")[:3] == ["Subject", "Hard", "Still needs"]
    assert texts(page, "#subjects noscript tr")[1:] == ["Sums & more 3 hard"]


def test_subjects_of_one_name_have_their_slugs_too():
    twins = [Subject(1, "art-music", "Music"), Subject(2, "pop-music", "Music")]
    page = page_of(audit(bench([post(1)], twins)))
    assert texts(page, "#subjects noscript [scope=row]") == [
        "Music (art-music)",
        "Music (pop-music)",
    ]


def test_an_empty_bench_is_not_called_sound():
    page = page_of(audit(bench([], [])))
    assert words(page.h1) == "No published questions. No subject can fill a quiz."
    assert not page.select(".bar")


def test_what_an_export_cannot_tell_is_not_drawn_as_zero(tmp_path):
    questions_only = re.sub(rb"(?s)<wp:term>.*</wp:term>", b"", WXR)
    report = api.audit(bench=saved(tmp_path, questions_only))
    page = page_of(report)
    assert "subject.hist.0" in report.not_evaluated
    assert "None" not in texts(page, "#pools th")
    assert "subject.hist.0" in words(page.select_one("#not-evaluated"))
    assert texts(page, ".card b")[1] == "0"


def test_a_baseline_shows_the_change_and_marks_a_finding_that_grew(tmp_path):
    def dump(*post_ids):
        rows = ",".join(f"({n},'qw_question','publish','','Why {n}?','')" for n in post_ids)
        columns = "`ID`,`post_type`,`post_status`,`post_title`,`post_content`,`guid`"
        more = f"INSERT INTO `wp_posts` ({columns}) VALUES {rows};"
        return saved(tmp_path, DUMP + more.encode() + CLOSING)

    baseline = tmp_path / "then.json"
    baseline.write_text(render(api.audit(bench=dump(20)), "json"), encoding="utf-8")
    page = page_of(api.audit(bench=dump(20, 21), baseline=baseline))
    assert "Published questions 2 3 +1" in texts(page, "#changes .chart tr")
    is_new = {row[1]: row[4] for row in json.loads(page.select_one("#page-data").text)["findings"]}
    assert (is_new["published_not_indexed"], is_new["thin_pool"]) == (True, False)


def test_the_screens_chart_the_key_and_only_real_flaws():
    report = api.audit(bench=shared_data("reference/bench.sql.gz"), screens=True, near=False)
    page, first = page_of(report), report.contrasts[0]
    row = page.select(".verdicts tr")[1]
    assert words(row) == f"{first.label} {first.key:.2f} {first.wrong:.2f} {first.verdict}"
    flagged = [int(text) for text in texts(page, ".flaws .gauge")]
    assert flagged[0] == report.metrics["flaw.stem_word_in_key"]
    assert max(flagged) <= report.metrics["flaw.faulty"]


def test_shared_stems_line_up():
    overlap = Relation(kind="overlap", files=("a", "b"), shared=20, text="")
    files = [file_row("a", 40), file_row("b", 80)]
    report = report_full_of("x").model_copy(update={"files": files, "relations": [overlap]})
    a, b = page_of(report).select(".overlap .bar")
    assert spans(a) == [("rest", "0.0%", "20.0%"), ("shared", "20.0%", "20.0%")]
    assert spans(b) == [("shared", "20.0%", "20.0%"), ("rest", "40.0%", "60.0%")]


def test_a_pair_marks_the_words_that_differ():
    pairs = [pair("1", "2", "Who wrote Emma?", "Who first wrote Ulysses?")]
    page = page_of(small_report(pairs=pairs))
    assert [texts(side, "mark") for side in page.select(".side")] == [
        ["Emma"],
        ["first", "Ulysses"],
    ]


@given(st.lists(st.integers(0, 10**7), max_size=3), st.integers(0, 10**7))
def test_a_bar_stays_in_its_box_and_hides_nothing(values, scale):
    bar = stacked([("main", value) for value in values], scale)
    assert all(0 <= part.x < part.x + part.width <= 100.01 for part in bar.segments)
    assert bar.overflows or len(bar.segments) == sum(value > 0 for value in values)


@pytest.mark.parametrize(
    ("home_url", "linked"),
    [
        ("HTTP://quiz.example:8080/blog/", "http://quiz.example:8080/blog"),
        ("https://ann:secret@quiz.example/?a=1#b", "https://quiz.example"),
        ('https://quiz.example/a "b', "https://quiz.example/a%20%22b"),
        ("https://bücher.example", "https://bücher.example"),
        ("javascript:alert(1)//https://quiz.example", None),
        ("java\nscript://quiz.example/%0aalert(1)", None),
        ("data:text/html,hello", None),
        ("//quiz.example", None),
        ("https://", None),
        ("https://[", None),
        ('https://quiz.example" onclick="alert(1)', None),
        (None, None),
    ],
)
def test_only_a_web_address_is_linked(home_url, linked):
    page = page_of(with_method(crowded_report(2), home_url=home_url))
    outward = {link["href"] for link in page.select("a[href]:not([href^='#'])")}
    prefix = linked and f"{linked}/wp-admin/post.php?action=edit&post="
    assert outward == ({linked, f"{prefix}100000", f"{prefix}100001"} if linked else set())
    assert json.loads(page.select_one("#page-data").text)["editPrefix"] == prefix
    assert "secret" not in str(page)


@given(st.sampled_from(["", "https://", "https://a.b/", " http:"]), st.text())
def test_any_home_url_gives_a_web_address_or_none(start, rest):
    site = linkable_site(start + rest)
    if site:
        parts = urlsplit(site.edit_prefix)
        assert parts.scheme in ("http", "https")
        assert parts.path.endswith("/wp-admin/post.php")


def test_control_characters_do_not_reach_the_page():
    text = render(report_full_of("a\x00\x1b\u202e\ud800b"), "html")
    assert not set(text) & set("\x00\x1b\u202e\ud800")


def test_ten_thousand_findings_are_all_there_in_under_5_mb():
    text = render(crowded_report(10_000), "html")
    page = BeautifulSoup(text, "html.parser")
    assert len(text.encode()) < 5_000_000
    assert len(json.loads(page.select_one("#page-data").text)["findings"]) == 10_000
    assert "4,900 more pairs" in words(page.select_one("#pairs"))
