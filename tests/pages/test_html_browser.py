"""The HTML report in Chromium."""

from contextlib import ExitStack

import pytest

from qwsync import api
from qwsync.core.report import Finding
from tests.support.bench_files import WXR, saved
from tests.support.benches import audit, bench
from tests.support.browser import PHONE, chromium, visit
from tests.support.html_reports import crowded_report, report_full_of, saved_page, small_report
from tests.support.needs import shared_data

MARKUP = (
    "\"'></script></style></title></svg><!--<script>alert(1)</script>"
    "<img src=x.png onerror=alert(2)><a href=javascript:alert(3)>{{ 7 * 7 }}&amp;"
)
OPEN_FOLDS = "folds => folds.forEach(fold => { fold.open = true })"
FINDINGS = [
    Finding(rule="missing_meta", severity="error", message="Cherry", refs=("100",)),
    Finding(rule="duplicate", severity="error", message="Apple pie", refs=("35", "9")),
    Finding(rule="empty_explanation", severity="warning", message="Bean pie", refs=("357",)),
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. The test fails if the page logs, asks or fetches anything."""
    visits = []
    with ExitStack() as stack:

        def open_page(report, **options):
            visits.append(
                stack.enter_context(visit(browser, saved_page(report, tmp_path), **options))
            )
            return visits[-1].page

        yield open_page
    assert [incident for one in visits for incident in one.incidents] == []


@pytest.fixture(scope="module")
def damaged():
    return api.audit(bench=shared_data("damaged/bench.sql.gz"), screens=True)


def messages(page):
    return page.locator("#finding-rows td:nth-child(3)").all_inner_texts()


def count_line(page):
    return page.inner_text("#finding-count")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_policy_stops_what_escaping_might_miss(browser, tmp_path):
    path = saved_page(small_report(), tmp_path)
    planted = "<script>document.title = 'ran'</script><img src=x.png><main>"
    path.write_text(path.read_text("utf-8").replace("<main>", planted), "utf-8")
    with visit(browser, path) as seen:
        assert seen.page.title() != "ran"
        refused = [one for one in seen.incidents if "Content Security Policy" in one]
    assert len(refused) == 2


def test_markup_stays_text_everywhere(show):
    def tags(page):
        page.eval_on_selector_all("details", OPEN_FOLDS)
        return page.eval_on_selector_all(
            "*", "all => all.map(one => [one.tagName, ...one.getAttributeNames()].join())"
        )

    page = show(report_full_of(MARKUP))
    assert messages(page) == [f"{MARKUP} Compare"]
    assert page.locator(".stem").first.inner_text() == MARKUP
    assert tags(page) == tags(show(report_full_of("plain/" * 4)))


def test_the_damaged_bench_runs_nothing(show, damaged):
    page = show(damaged)
    while page.is_visible("#more-findings"):
        page.click("#more-findings")
    assert len(messages(page)) == len(damaged.findings)
    assert "<script>alert(1)</script>" in page.inner_text("#playable")
    assert page.locator("script, img, iframe").count() == 2


def test_nothing_is_wider_than_a_phone(show, damaged, tmp_path):
    export = api.audit(bench=saved(tmp_path, WXR))
    for report in (damaged, export, audit(bench([], [])), report_full_of("W" * 300)):
        page = show(report, viewport=PHONE)
        page.eval_on_selector_all("details", OPEN_FOLDS)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_filtering_by_keyboard(show):
    page = show(small_report(findings=FINDINGS))
    page.focus("#filter-text")
    page.keyboard.type("PIE")
    assert (messages(page), count_line(page)) == (["Apple pie", "Bean pie"], "2 of 3 findings.")
    press(page, "Tab", "ArrowDown", "ArrowDown")
    assert messages(page) == ["Bean pie"]
    press(page, "Tab", "ArrowDown")
    assert (messages(page), count_line(page)) == ([], "0 of 3 findings.")


def test_sorting_by_keyboard(show):
    page = show(small_report(findings=FINDINGS))
    page.focus("#filter-rule")
    press(page, "Tab", "Enter")
    assert messages(page) == ["Bean pie", "Cherry", "Apple pie"]
    press(page, "Tab", "Tab", "Space")
    assert messages(page) == ["Apple pie", "Bean pie", "Cherry"]
    press(page, "Tab", "Enter")
    assert messages(page) == ["Apple pie", "Cherry", "Bean pie"]
    press(page, "Enter")
    assert messages(page) == ["Bean pie", "Cherry", "Apple pie"]
    assert page.locator("th[aria-sort=descending]").all_inner_texts() == ["Where"]


def test_a_post_is_found_by_its_whole_id_however_far_down_the_list(show):
    refs = tuple(map(str, range(1000, 1100)))
    long = Finding(rule="empty_explanation", severity="warning", message="Many", refs=refs)
    page = show(small_report(findings=[*FINDINGS, long]))
    page.fill("#filter-text", "35")
    assert messages(page) == ["Apple pie"]
    page.fill("#filter-text", "1099")
    links = page.locator("#finding-rows a.ref")
    assert links.first.get_attribute("href").endswith("/wp-admin/post.php?action=edit&post=1099")
    page.get_by_role("button", name="+94 more").press("Enter")
    assert sorted(links.all_inner_texts()) == list(refs)


def test_only_new_findings(show):
    report = report_full_of("Fresh")
    page = show(report.model_copy(update={"findings": FINDINGS + report.findings}))
    page.get_by_label("New only").press("Space")
    assert messages(page) == ["Fresh Compare"]


def test_a_problem_leads_to_its_findings_and_those_to_the_rule(show):
    page = show(small_report(findings=FINDINGS))
    page.locator("#problems").get_by_text("Bean pie").press("Enter")
    assert messages(page) == ["Bean pie"]
    page.locator("#finding-rows").get_by_text("empty_explanation").press("Enter")
    assert page.is_visible("#rule-empty_explanation")


def test_every_link_within_the_page_has_a_target(show, damaged):
    lost = "links => links.map(a => a.hash).filter(hash => !document.querySelector(hash))"
    for report in (damaged, audit(bench([], [])), report_full_of("text")):
        assert show(report).eval_on_selector_all("a[href^='#']", lost) == []


def test_without_javascript_the_rows_are_the_same_and_the_controls_hidden(show):
    def rows(page):
        return [row.split() for row in page.locator("#finding-rows tr").all_inner_texts()]

    report = report_full_of("text")
    report = report.model_copy(update={"findings": FINDINGS + report.findings})
    plain = show(report, java_script_enabled=False)
    assert len(rows(plain)) == 4
    assert rows(plain) == rows(show(report))
    assert not plain.is_visible("#filters")


def test_the_last_of_ten_thousand_findings_can_be_found(show):
    page = show(crowded_report(10_000))
    assert count_line(page) == "10,000 findings; the first 25 shown."
    page.fill("#filter-text", "batch 4999")
    assert len(messages(page)) == 2
    assert page.locator("*").count() < 10_000


def test_paper_is_light_and_has_what_was_folded(show):
    page = show(crowded_report(60), color_scheme="dark")
    ink = "getComputedStyle(document.body).color"
    assert page.evaluate(ink) == "rgb(232, 235, 241)"
    assert not page.is_visible("#pair-30")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(ink) == "rgb(23, 27, 36)"
    assert (page.is_visible("#pair-30"), page.is_visible("#filters")) == (True, False)
    assert len(messages(page)) == 60
