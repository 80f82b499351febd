"""The main uses of the page in Firefox."""

import base64

import pytest

from tests.plan.desk import Desk
from tests.support.benches import post
from tests.support.browser import firefox, pdf_text
from tests.support.html_reports import pair, saved_page, small_report

PASTE = "\ue009v"  # Control, then v


@pytest.fixture(scope="module")
def running():
    with firefox() as driver:
        yield driver


@pytest.fixture
def driver(running, reference, tmp_path):
    running.get(saved_page(reference, tmp_path).as_uri())
    return running


def find(driver, selector):
    return driver.find_element("css selector", selector)


def texts(driver, selector):
    return [" ".join(one.text.split()) for one in driver.find_elements("css selector", selector)]


def unexplained(report):
    return next(one.refs for one in report.findings if one.rule == "empty_explanation")


def test_the_first_step_is_in_view_and_leads_to_its_pair(driver):
    height = driver.execute_script("return innerHeight")
    assert find(driver, "#next .command").rect["y"] < height
    find(driver, "#next .evidence").click()
    assert texts(driver, ".targeted .about") == ["Post 357 published", "Post 1915 published"]
    assert texts(driver, ".overlap caption")[1].startswith("504 stems shared")


def test_a_list_of_posts_opens_and_is_copied(driver, reference):
    step = "#next .step:has([data-filters='rule=empty_explanation'])"
    find(driver, f"{step} .more-refs").click()
    assert texts(driver, f"{step} a.ref") == list(unexplained(reference))
    find(driver, f"{step} [title='Copy as a query']").click()
    search = find(driver, "[name=q]")
    search.send_keys(PASTE)
    assert search.get_property("value") == "id:" + ",".join(unexplained(reference))


def test_a_subject_is_found_and_the_headings_stay_in_view(driver):
    find(driver, ".toggle").click()
    top = driver.execute_script(
        "document.querySelector('#subjects .rows tr:nth-child(50)').scrollIntoView();"
        "return document.querySelector('.subjects thead').getBoundingClientRect().top"
    )
    assert top == pytest.approx(find(driver, ".top").rect["height"], abs=1)
    find(driver, "[name=subject]").send_keys("volcan")
    assert texts(driver, "#subjects .rows th")[0] == "Volcanoes in Geography"


def test_filters_outlast_reload_and_back(driver):
    find(driver, "[name=q]").send_keys("#262")
    driver.refresh()
    assert texts(driver, "#findings .rows td:nth-child(2)") == ["empty_explanation"]
    find(driver, ".card").click()
    assert texts(driver, "#findings .rows td:nth-child(2)")[0] == "duplicate"
    driver.back()
    assert texts(driver, "#findings .rows td:nth-child(2)") == ["empty_explanation"]
    assert find(driver, "[name=q]").get_property("value") == "#262"


def test_paper_has_every_id_and_subject_and_names_the_filter(driver, reference, tmp_path):
    find(driver, "[name=q]").send_keys("#262")
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(driver.print_page()))
    paper = pdf_text(tmp_path / "page.pdf")
    assert "filteredbysearch“#262”" in paper
    assert min(map(paper.count, unexplained(reference))) >= 2
    assert "Volcanoes" in paper


def test_a_pair_says_which_post_is_a_draft_and_indentation_is_shown(running, tmp_path):
    report = small_report(
        pairs=[pair("1", "2", "if a:\n  b", "if a:\nb")], post_statuses={1: "draft", 2: "publish"}
    )
    running.get(saved_page(report, tmp_path).as_uri())
    assert texts(running, ".stem") == ["if a:↵ ··b", "if a:↵ b"]
    assert texts(running, ".side .about") == ["Post 1 draft", "Post 2 published"]


def test_a_plan_has_its_forecast_and_its_differences(running, tmp_path):
    desk = Desk(tmp_path)
    desk.stock([post(1), post(2)])
    report = desk.bulk_edit("status:publish", difficulty="hard")
    running.get(saved_page(report, tmp_path).as_uri())
    assert texts(running, ".forecast tbody tr")[0] == "Published 2 2"
    find(running, "[name=change]").send_keys("#2")
    assert texts(running, "#changes .stem, #changes mark") == ["What is 2 + 1?", "easy", "hard"]
