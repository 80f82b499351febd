"""What the audit's page says first, and where its links lead, in Chromium."""

import json

import pytest

from qwsync import api
from qwsync.core.report import Finding
from tests.support.bench_files import DUMP, saved
from tests.support.browser import DESKTOP, OPEN_FOLDS, PHONE, copied_by, texts, visit
from tests.support.html_reports import pair, saved_page, small_report
from tests.support.site.web import WebServer

EDIT = "https://quiz.example/wp-admin/post.php?action=edit&post="


def test_overlaps_have_their_own_sizes_and_the_largest_come_first(show, tmp_path):
    stems = {
        "tiny": range(5),
        "inner": range(280),
        "outer": range(300),
        "left": range(1000, 1200),
        "right": range(1040, 1300),
        "pair": range(2000, 2002),
        "triple": range(2000, 2003),
    }
    (tmp_path / "files").mkdir()
    for name, numbers in stems.items():
        rows = [{"question": f"Who is {n}?", "choices": ["a", "b"], "answer": "a"} for n in numbers]
        (tmp_path / "files" / f"{name}.json").write_text(json.dumps(rows))
    page = show(api.audit("files", bench=saved(tmp_path, DUMP)))
    captions = [text.split(":")[0] for text in texts(page, ".overlap caption")]
    assert captions == [f"{size} stems shared" for size in (280, 160, 5, 2)]
    outer = page.locator(".overlap .bar").nth(1)
    drawn = outer.locator(".shared").bounding_box()["width"] / outer.bounding_box()["width"]
    assert drawn == pytest.approx(280 / 300, abs=0.01)


def test_the_references_files_are_in_the_order_of_their_overlap(show, reference):
    page = show(reference)
    assert texts(page, ".overlap caption")[1] == (
        "504 stems shared: all of the first is in the second"
    )
    assert texts(page, ".files .gauge")[:4] == ["205", "101", "101", "70"]


def test_the_headline_its_card_and_the_table_count_the_same_errors(show, damaged):
    errors = [finding for finding in damaged.findings if finding.severity == "error"]
    posts = {ref for finding in errors for ref in finding.refs}
    page = show(damaged)
    assert page.inner_text("h1").startswith(f"{len(errors)} errors to fix.")
    warnings = len(damaged.findings) - len(errors)
    card = f"Errors {len(errors)} in {len(posts)} posts; {warnings} warnings"
    assert texts(page, ".card")[0] == card
    assert "invalid published questions" not in page.inner_text("main")
    page.fill("[name=q]", "no such words")
    page.select_option("[name=rule]", "empty_explanation")
    page.click(".card >> text=Errors")
    assert page.inner_text("#findings [role=status]").startswith(f"{len(errors)} of ")
    assert set(texts(page, "#findings .rows .badge")) == {"Error"}


def test_errors_in_files_are_counted_apart_and_name_their_file_once(show):
    refs = ("packs/a.csv:2", "packs/a.csv:9", "b.csv:9")
    held = [
        Finding(rule="record_held", severity="error", message=f"{ref}: is near.", refs=(ref,))
        for ref in refs
    ]
    broken = Finding(rule="lang_invalid", severity="error", message="Broken", refs=("1",))
    page = show(small_report(findings=[*held, broken]))
    assert texts(page, ".card")[0] == "Errors 4 1 on the site, 3 in your files"
    assert texts(page, "#next .ref")[:3] == ["packs/a.csv:2", ":9", "b.csv:9"]
    assert texts(page, "#findings .rows tr")[0] == "Error record_held Is near. packs/a.csv:2"
    assert "`" not in page.inner_text("#next")


def test_a_card_opens_what_it_counts_or_nothing(show, damaged):
    page = show(damaged)
    page.click(".card >> text=No explanation")
    posts = [text.split()[0] for text in texts(page, "#findings .rows .ref")]
    assert sorted(posts, key=int) == ["89", "217", "401", "449"]
    page.click(".card >> text=Playable subjects")
    assert texts(page, "#subjects .needs") == ["✓ Playable"] * 6
    assert texts(show(small_report()), ".card[href] .label") == ["Published questions"]


def test_only_a_question_that_can_be_edited_is_linked(show, damaged):
    page = show(damaged)
    page.select_option("[name=rule]", "indexed_not_published")
    for posts in ("#next .step:has([data-filters$=indexed_not_published])", "#findings .rows"):
        assert texts(page, f"{posts} span.ref") == [
            "260 no such question",
            "400 trash",
            "476 no such question",
        ]
        assert texts(page, f"{posts} a.ref") == ["519 draft", "597 pending"]
    assert not page.locator(f"a[href='{EDIT}260'], a[href='{EDIT}476']").count()


def test_a_pair_says_which_post_is_the_only_live_one(show):
    report = small_report(
        pairs=[pair("1", "2", "Who?", "Who?")], post_statuses={1: "draft", 2: "publish"}
    )
    page = show(report)
    assert texts(page, ".side .about") == ["Post 1 Draft", "Post 2 Published"]
    assert page.inner_text(".caution").startswith("Only post 2 is published.")


def test_stems_that_differ_late_or_in_indentation_look_different(show):
    start = "A long passage goes on. " * 40
    pairs = [
        pair("1", "2", f"{start}Who won?", f"{start}Who lost?"),
        pair("1", "2", "if a:\n    b\n    c", "if a:\n    b\nc"),
    ]
    page = show(small_report(pairs=pairs))
    assert texts(page, "#pair-1 .stem mark") == ["won", "lost"]
    assert page.locator("#pair-2 .stem").all_inner_texts() == [
        "if a:\n    b↵\n····c",
        "if a:\n    b↵\nc",
    ]


@pytest.mark.parametrize(
    ("verdict", "score", "badge"),
    [("leak", 0.57, "Leak"), ("ok", 0.57, "Unsure"), ("ok", 0.27, "Ok")],
)
def test_nothing_is_green_above_a_guesser_who_beats_chance(show, damaged, verdict, score, badge):
    metrics = damaged.metrics | {"leak.verdict": verdict, "leak.guesser.score": score}
    page = show(damaged.model_copy(update={"metrics": metrics}))
    assert texts(page, "#screens h3 .badge") == [badge]
    assert page.locator("#screens .badge.good").count() == (badge == "Ok")
    assert page.get_by_text("See what fails").count() == (badge == "Leak")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_the_first_step_and_its_command_are_on_the_first_screen(show, damaged, viewport):
    page = show(damaged, viewport=viewport)
    box = page.locator("#next .command").first.bounding_box()
    assert box["y"] + box["height"] < viewport["height"]
    assert "What is wrong" not in page.inner_text("main")


def test_each_step_has_its_command_and_leads_to_its_evidence(show, damaged):
    page = show(damaged)
    page.eval_on_selector_all("details", OPEN_FOLDS)
    by_id = {one.id: one for one in damaged.to_do}
    ids = [one.split()[0] for one in texts(page, "#next .id")]
    assert sorted(ids) == sorted(by_id)
    commands = page.eval_on_selector_all(
        "#next .step",
        "all => all.map(one => one.closest('ol > li').querySelector('.command code').textContent)",
    )
    assert commands == [by_id[one].command for one in ids]
    assert copied_by(page, page.get_by_label("Copy the command").first) == commands[0]
    for link, advice in zip(page.locator(".evidence").all(), map(by_id.get, ids), strict=True):
        link.dispatch_event("click")
        if advice.kind == "thin_pool":
            assert page.input_value("[name=show]") == "roll-up"
        elif advice.kind != advice.key:
            assert texts(page, ".pair.targeted .ref") == list(advice.refs)
        else:
            assert set(texts(page, "#findings .rows td:nth-child(2)")) == {advice.kind}


def test_steps_that_one_command_serves_stand_together_and_errors_come_first(show, damaged):
    page = show(damaged)
    page.eval_on_selector_all("details", OPEN_FOLDS)
    together = page.locator("#next .group").first.locator(".step").count()
    assert texts(page, "#next h3")[0] == f"Error One command for {together} items"
    assert together >= 5, "the five kinds of drift"
    order = ["Error", "Warning", "Advice"]
    severities = texts(page, "#next .badge")
    assert severities == sorted(severities, key=order.index)
    steps = list(zip(severities, texts(page, "#next .command code"), strict=True))
    assert len(steps) == len(set(steps))


def test_the_steps_about_subjects_have_their_commands(show, reference):
    page = show(reference)
    page.eval_on_selector_all("details", OPEN_FOLDS)
    (probe,) = texts(page, "#next .step:has-text('leftover probe') code")
    assert probe.startswith("qwsync subjects delete qw-svg-probe-4lhqftjo ")
    step = page.locator("#next .step", has_text="A roll-up makes 20 playable")
    assert texts(step, ".badge") == ["Warning"]
    assert step.locator("code").inner_text().startswith("qwsync subjects roll-up ")
    step.locator(".evidence").click()
    assert page.inner_text("#subjects [role=status]").startswith("18 of 456 subjects")


def test_an_error_without_a_recommendation_is_a_step_too(show):
    message = "The subject maths can no longer fill a quiz of 10 in en: its capacity is now 2."
    report = small_report()
    lost = Finding(rule="playable_lost", severity="error", message=message)
    page = show(report.model_copy(update={"findings": [lost, *report.findings]}))
    assert texts(page, "#next h3")[0] == message.replace("maths", "Maths")
    assert texts(page, "#next .command code")[0] == "qwsync explain playable_lost"


def test_an_edit_link_opens_the_question_on_the_real_site(browser, site, tmp_path):
    post_id = site.add_question("Which planet is red?", ["Mars", "Venus"], subjects=["space"])
    site.wp("user", "update", "admin", "--user_pass=only-for-this-test", "--skip-email")
    with WebServer(site) as server:
        report = api.audit(bench=site.dump(tmp_path / "site.sql"))
        with visit(browser, saved_page(report, tmp_path), reaches=server.url) as seen:
            page = seen.page
            page.fill("[name=q]", f"post {post_id}")
            page.click("#findings .rows a.ref")
            # The login form moves the focus to its first field, and would do so amid the typing.
            page.wait_for_selector("#user_login:focus")
            page.fill("#user_login", "admin")
            page.fill("#user_pass", "only-for-this-test")
            page.click("#wp-submit")
            assert page.input_value("#post_ID") == str(post_id)
            assert page.input_value("#content") == "Which planet is red?"
