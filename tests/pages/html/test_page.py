"""What holds for the whole page in Chromium: it is safe, fits a phone and needs no script."""

from qwsync import api
from qwsync.core.report import Finding
from tests.support.bench_files import WXR, saved
from tests.support.benches import audit, bench
from tests.support.browser import OPEN_FOLDS, PHONE, texts, visit
from tests.support.html_reports import (
    MARKUP,
    crowded_report,
    report_full_of,
    saved_page,
    small_report,
)


def messages(page):
    return texts(page, "#findings .rows td:nth-child(3)")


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
    while page.is_visible("#findings .show-more"):
        page.click("#findings .show-more")
    assert len(messages(page)) == len(damaged.findings)
    page.fill("[name=subject]", "script")
    assert "<script>alert(1)</script>" in page.inner_text("#subjects")
    assert page.locator("script, img, iframe").count() == 2


def test_nothing_is_wider_than_a_phone(show, damaged, tmp_path):
    export = api.audit(bench=saved(tmp_path, WXR))
    for report in (damaged, export, audit(bench([], [])), report_full_of("W" * 300)):
        page = show(report, viewport=PHONE)
        page.eval_on_selector_all("details", OPEN_FOLDS)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_every_link_within_the_page_has_a_target(show, damaged):
    lost = "links => links.map(a => a.hash).filter(hash => !document.querySelector(hash))"
    for report in (damaged, audit(bench([], [])), report_full_of("text")):
        assert show(report).eval_on_selector_all("a[href^='#']", lost) == []


def test_without_javascript_the_rows_are_the_same_and_the_controls_hidden(show):
    def rows(page):
        return [row.removesuffix(" Copy IDs query") for row in texts(page, ".findings tbody tr")]

    report = report_full_of("text")
    draft = Finding(rule="near", severity="warning", message="Draft or gone", refs=("2", "3"))
    more = {"findings": [*report.findings, draft], "post_statuses": {1: "publish", 2: "draft"}}
    report = report.model_copy(update=more)
    plain = show(report, java_script_enabled=False)
    assert len(rows(plain)) == 2
    assert rows(plain) == rows(show(report))
    assert not plain.is_visible("#findings .filters")


def test_the_last_of_ten_thousand_findings_can_be_found(show):
    page = show(crowded_report(10_000))
    assert page.inner_text("#findings [role=status]") == "10,000 findings; the first 20 shown."
    page.fill("[name=q]", "batch 4999")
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
    assert (page.is_visible("#pair-30"), page.is_visible("#findings .filters")) == (True, False)
    assert len(messages(page)) == 60


def test_without_javascript_no_post_or_subject_is_hidden(show, reference):
    page = show(reference, java_script_enabled=False)
    assert any(refs.endswith("346 1811 1867") for refs in texts(page, "#next .refs"))
    assert len(texts(page, "#subjects tbody tr")) == 456
