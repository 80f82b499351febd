"""Finding a subject, a post or a finding, keeping the filters, and printing, in Chromium."""

import pytest

from qwsync.core.bench import Subject
from qwsync.core.report import Finding
from tests.support.benches import audit, bench, post
from tests.support.browser import PHONE, copied_by, printed, texts
from tests.support.html_reports import crowded_report, published, report_full_of, small_report

FINDINGS = [
    Finding(rule="missing_meta", severity="error", message="Cherry", refs=("100",)),
    Finding(rule="duplicate", severity="error", message="Apple pie", refs=("35", "9")),
    Finding(rule="empty_explanation", severity="warning", message="Bean pie", refs=("357",)),
]


def messages(page):
    return texts(page, "#findings .rows td:nth-child(3)")


def subjects(page):
    return texts(page, "#subjects .rows th bdi")


def tally(page, section="findings"):
    return page.inner_text(f"#{section} [role=status]")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.fixture
def earth():
    """For a quiz of 2: Oceans is playable in en, Earth by roll-up, and Cafés in de."""
    tree = [
        Subject(4, "coffee", "Cafés"),
        Subject(1, "earth", "Earth"),
        Subject(3, "seas", "Oceans", 1),
        Subject(2, "volcanoes", "Volcanoes", 1),
    ]
    stock = [(2, "en", "easy"), (3, "en", "easy"), (3, "en", "hard"), (3, "en", "hard")]
    stock += [(4, "de", "easy"), (4, "de", "hard")]
    posts = [
        post(at, subject_ids=(term,), lang=lang, difficulties=(level,))
        for at, (term, lang, level) in enumerate(stock, start=1)
    ]
    return audit(bench(posts, tree), count=2)


def test_subjects_are_a_tree_that_sorts_and_closes(show, earth):
    page = show(earth)
    assert texts(page, "#subjects .rows tr") == [
        "Earth 2 0 0 1 easy, 1 harder +4 questions Would be playable",
        "Oceans 1 2 ✓ Playable",
        "Volcanoes 1 0 1 harder",
        "Cafés 0 0 1 easy, 1 harder 2 from de Would be playable",
    ]
    page.click("#subjects th >> text=Subject")
    assert subjects(page) == ["Cafés", "Earth", "Oceans", "Volcanoes"]
    press(page, "Enter")
    assert subjects(page) == ["Earth", "Volcanoes", "Oceans", "Cafés"]
    page.locator(".toggle").press("Enter")
    assert subjects(page) == ["Earth", "Cafés"]
    assert tally(page, "subjects") == "4 subjects in en, 2 of them in closed branches."
    page.select_option("[name=show]", "all")
    page.click("#subjects th >> text=Harder")
    assert subjects(page)[0] == "Oceans"


def test_each_language_leads_to_its_subjects_and_its_gains(show, earth):
    page = show(earth)
    assert texts(page, "#languages tbody tr") == ["en 4 questions 1 +1 +1", "de 2 questions 1 0 +1"]
    page.click("#languages tbody tr:first-child td:nth-child(3) a")
    assert subjects(page) == ["Earth"]
    page.click("#languages tbody tr:nth-child(2) td a")
    assert (subjects(page), page.input_value("[name=lang]")) == (["Cafés"], "de")
    page.click("#languages tbody tr:nth-child(2) td:last-child a")
    assert texts(page, "#subjects .rows tr") == [
        "Oceans in Earth 0 0 1 easy, 1 harder 2 from en Would be playable"
    ]
    assert page.inner_text("#translation").startswith(
        "Translating about 2 questions from en makes 1 subject playable in de."
    )


@pytest.mark.parametrize(
    ("typed", "found"),
    [("cafe", ["Cafés"]), ("SEAS", ["Oceans"]), ("earth", ["Earth", "Oceans", "Volcanoes"])],
)
def test_a_subject_is_found_by_name_slug_or_parent(show, earth, typed, found):
    page = show(earth)
    page.fill("[name=subject]", typed)
    assert subjects(page) == found


def test_volcanoes_is_found_among_456_and_the_headings_stay_in_view(show, reference):
    page = show(reference)
    page.click("#subjects .toggle >> text=Geography")
    page.locator("#subjects .rows tr").nth(60).scroll_into_view_if_needed()
    top, headings = (page.locator(one).bounding_box() for one in (".top", ".subjects thead"))
    assert headings["y"] == pytest.approx(top["height"], abs=1)
    page.fill("[name=subject]", "volcan")
    assert texts(page, "#subjects .rows tr")[0] == "Volcanoes in Geography 0 1 5 easy, 4 harder"
    page.click("#languages >> text=+18")
    gained = [one for one in reference.subjects if one.playable_rolled_up > one.playable]
    assert sorted(subjects(page)) == sorted(one.name for one in gained)


def test_a_tree_that_loops_loses_no_subject(show):
    loop = [Subject(1, "a", "A", 2), Subject(2, "b", "B", 3), Subject(3, "c", "C", 2)]
    page = show(audit(bench([post(1)], [*loop, Subject(4, "d", "D", 4)])))
    assert sorted(subjects(page)) == ["A", "B", "C", "D"]


def test_subjects_go_by_name_everywhere(show, reference):
    page = show(reference)
    page.select_option("[name=rule]", "thin_pool")
    page.eval_on_selector_all("details:not(.screen-only)", "all => all.map(one => one.open = true)")
    text = page.inner_text("main")
    assert "questions first to Science & Nature (2 normal or hard)" in text
    assert "with what each lacks: Science & Nature" in text
    assert "science-nature" not in text
    assert texts(page, "#pair-1 .tags")[0] == "en easy Painting"


def test_every_list_of_posts_opens_and_can_be_copied(show, reference):
    (ids,) = [one.refs for one in reference.findings if one.rule == "empty_explanation"]
    page = show(reference)
    page.select_option("[name=rule]", "empty_explanation")
    lists = page.locator(".refs", has_text="+34 more").element_handles()
    assert len(lists) == 2
    assert " more." not in " ".join(messages(page) + texts(page, "#next li"))
    for one in lists:
        assert copied_by(page, one.query_selector("text=IDs")) == ",".join(ids)
        assert copied_by(page, one.query_selector("text=query")) == "id:" + ",".join(ids)
        one.query_selector("text=+34 more").press("Enter")
        assert [link.inner_text() for link in one.query_selector_all("a")] == list(ids)


def test_the_posts_of_the_filtered_findings_can_be_copied(show):
    page = show(small_report(findings=FINDINGS))
    page.fill("[name=q]", "pie")
    assert copied_by(page, page.get_by_label("Copy their posts as a query")) == "id:9,35,357"


def test_paper_has_every_id_and_subject_and_names_the_filter(show, reference, tmp_path):
    (ids,) = [one.refs for one in reference.findings if one.rule == "empty_explanation"]
    page = show(reference)
    page.select_option("[name=rule]", "empty_explanation")
    paper = printed(page, tmp_path)
    total = len(reference.findings)
    assert f"1of{total}findings,filteredbyrule“empty_explanation”." in paper
    assert min(map(paper.count, ids)) >= 2, "under Do next and under Findings"
    assert "+34" not in paper
    assert [one.name for one in reference.subjects if one.name.replace(" ", "") not in paper] == []
    assert page.get_by_text("+34 more").count() == 2, "the screen is as it was"


def test_paper_says_what_it_leaves_out(show):
    many = Finding(rule="near", severity="error", message="", refs=tuple(map(str, range(2001))))
    report = crowded_report(600, subjects=600)
    page = show(report.model_copy(update={"findings": [many, *report.findings]}))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tally(page) == "601 findings; the first 500 printed."
    assert tally(page, "subjects") == "600 subjects in en; the first 500 printed."
    assert texts(page, "#findings .more-refs") == ["+1 more"]


def test_search_takes_what_people_type(show):
    cafe = Finding(rule="near", severity="warning", message="Café Straße 615", refs=("7", "a#b:2"))
    broken = Finding(rule="lang_invalid", severity="error", message="Broken", refs=("615",))
    page = show(small_report(findings=[broken, *FINDINGS[1:], cafe]))
    for typed, found in {
        "post 615": ["Broken"],
        "#615": ["Broken"],
        "Post #615 ": ["Broken"],
        "id:615,357": ["Broken", "Bean pie"],
        "615": ["Broken", cafe.message],
        "35": ["Apple pie"],
        "error": ["Broken", "Apple pie"],
        "errors pie": ["Apple pie"],
        "cafe": [cafe.message],
        '"CAFÉ strasse"': [cafe.message],
        "a#b:2": [cafe.message],
        "empty explanation": ["Bean pie"],
        "(": [],
    }.items():
        page.fill("[name=q]", typed)
        assert messages(page) == found, typed


def test_filters_outlast_reload_and_back(show):
    page = show(small_report(findings=FINDINGS))
    page.fill("[name=q]", "pie")
    page.click("#findings th >> text=Finding")
    page.click("#findings th >> text=Finding")
    page.fill("[name=subject]", "ma?ths & co")
    page.reload()
    assert messages(page) == ["Bean pie", "Apple pie"]
    assert page.input_value("[name=subject]") == "ma?ths & co"
    page.click(".card >> text=Errors")
    assert messages(page) == ["Cherry", "Apple pie"]
    page.go_back()
    assert (messages(page), page.input_value("[name=q]")) == (["Bean pie", "Apple pie"], "pie")
    page.goto("about:blank")
    page.go_back()
    assert messages(page) == ["Bean pie", "Apple pie"]
    page.click("#findings >> text=Clear filters")
    assert tally(page) == "3 findings."


def test_an_address_that_is_sent_on_opens_at_its_list_and_ignores_what_is_gone(show, damaged):
    page = show(damaged)
    url = page.url
    page.goto("about:blank")
    page.goto(f"{url}#findings?q=%23615&rule=no_longer&sort=-x&lang=%&show=constructor")
    assert tally(page).endswith("findings, filtered by search “#615”.")
    assert page.locator("#findings").bounding_box()["y"] < 200
    assert len(subjects(page)) == 20


def test_section_links_are_large_enough_for_a_finger(show, damaged):
    links = show(damaged, viewport=PHONE).locator("nav a").all()
    assert min(link.bounding_box()["height"] for link in links) >= 44


def test_filtering_by_keyboard(show):
    page = show(small_report(findings=FINDINGS))
    page.focus("[name=q]")
    page.keyboard.type("PIE")
    assert (messages(page), tally(page)) == (
        ["Apple pie", "Bean pie"],
        "2 of 3 findings, filtered by search “PIE”.",
    )
    press(page, "Tab", "ArrowDown", "ArrowDown")
    assert messages(page) == ["Bean pie"]
    press(page, "Tab", "ArrowDown")
    assert messages(page) == []
    assert tally(page) == (
        "0 of 3 findings, filtered by search “PIE” and severity “Warnings” and rule “duplicate”."
    )


def test_sorting_by_keyboard(show):
    page = show(small_report(findings=FINDINGS))
    page.focus("[name=rule]")
    press(page, "Tab", "Tab", "Tab", "Enter")
    assert messages(page) == ["Bean pie", "Cherry", "Apple pie"]
    press(page, "Tab", "Tab", "Space")
    assert messages(page) == ["Apple pie", "Bean pie", "Cherry"]
    press(page, "Tab", "Enter")
    assert messages(page) == ["Apple pie", "Cherry", "Bean pie"]
    press(page, "Enter")
    assert messages(page) == ["Bean pie", "Cherry", "Apple pie"]
    assert page.locator("#findings th[aria-sort=descending]").all_inner_texts() == ["Where"]


def test_a_post_is_found_by_its_whole_id_however_far_down_the_list(show):
    refs = tuple(map(str, range(1000, 1100)))
    long = Finding(rule="empty_explanation", severity="warning", message="Many", refs=refs)
    page = show(small_report(findings=[*FINDINGS, long], post_statuses=published(refs)))
    page.fill("[name=q]", "35")
    assert messages(page) == ["Apple pie"]
    page.fill("[name=q]", "1099")
    links = page.locator("#findings .rows a.ref")
    assert links.first.get_attribute("href").endswith("/wp-admin/post.php?action=edit&post=1099")
    page.locator("#findings").get_by_role("button", name="+94 more").press("Enter")
    assert sorted(links.all_inner_texts()) == list(refs)


def test_only_new_findings(show):
    report = report_full_of("Fresh")
    page = show(report.model_copy(update={"findings": FINDINGS + report.findings}))
    page.get_by_label("New only").press("Space")
    assert messages(page) == ["Fresh Compare"]


def test_a_finding_leads_to_its_rule(show):
    page = show(small_report(findings=FINDINGS))
    page.locator("#findings .rows").get_by_text("empty_explanation").press("Enter")
    assert page.is_visible("#rule-empty_explanation")
