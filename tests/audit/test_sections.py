from dataclasses import replace

import pytest

from qwsync.audit.inventory import StemSet, find_relations, percent
from qwsync.core.bench import Capacities, PluginAnswers, Recount, Subject
from qwsync.pages.render import render
from tests.support.benches import audit, bench, post


def findings(report, rule):
    return [(f.severity, f.refs) for f in report.findings if f.rule == rule]


def test_a_fault_is_an_error_when_published_and_a_warning_in_a_draft():
    posts = [post(n, lang="x", status=s) for n, s in enumerate(["publish", "draft", "pending"], 1)]
    report = audit(bench(posts))
    assert findings(report, "lang_invalid") == [("error", ("1",)), ("warning", ("2",))]
    assert report.metrics["rule.lang_invalid"] == 2


def test_a_shared_fingerprint_alone_is_no_error():
    report = audit(bench([post(1, stem="What is 2+2?"), post(2, stem="What is 2-2?")]))
    assert report.metrics["dup.groups_publish_only"] == 1
    assert not report.fails()
    assert report.fails("warning")


def test_without_plugin_tables_pools_come_from_valid_posts():
    posts = [post(1), post(2, difficulties=("hard",)), post(3, correct_idx=9)]
    report = audit(replace(bench(posts), tables=None), count=2)
    assert report.metrics["subject.top20"] == [["maths", 2]]
    assert report.metrics["suff.can_satisfy_slugs"] == ["maths"]
    assert {"index.rows", "index.lang.en", "drift.field_mismatch"} <= report.not_evaluated.keys()


def test_pools_are_flat_and_subjects_enabled_unless_the_config_says_otherwise():
    subjects = [Subject(1, "algebra", "Algebra", parent=2), Subject(2, "maths", "Maths")]

    def playable(**plugin):
        report = audit(bench([post(1)], subjects), count=1, plugin=plugin)
        return report.metrics["suff.can_satisfy_slugs"]

    assert playable() == ["algebra"]
    assert playable(nested_pools=True) == ["algebra", "maths"]
    assert playable(disabled_subjects=["algebra"]) == []


def test_disagreements_in_either_direction_are_reported():
    site = bench([post(1), post(2, lang="x")])
    site.plugin = PluginAnswers({1: "qw_too_many"}, Capacities(1, {"maths": 7}))
    site.origin.recount = Recount("COUNT(*)", 3)
    report = audit(site)
    assert findings(report, "validator_disagreement") == [("error", ("1",)), ("error", ("2",))]
    assert report.metrics["suff.capacity_disagreements"] == 1
    assert findings(report, "recount_differs")


@pytest.mark.parametrize(
    ("slug", "is_probe"),
    [
        ("qw-svg-probe-4lhqftjo", True),
        ("test", True),
        ("test-2", True),
        ("space-probe", False),
        ("test-cricket", False),
        ("temples", False),
    ],
)
def test_only_scratch_subjects_are_called_probes(slug, is_probe):
    report = audit(bench([], [Subject(1, slug, slug)]))
    assert any(item.key.startswith("probe") for item in report.recommendations) == is_probe


def stems(path, numbers, repeats=0):
    return StemSet(path, frozenset(map(str, numbers)), repeats)


def test_a_stem_in_very_many_files_is_one_relation_and_still_counts_in_pairs():
    packs = [stems(f"pack {number}", ["stock", number]) for number in range(1000)]
    relations = find_relations([*packs, stems("both", ["stock", 1, 2])])
    assert [(one.kind, len(one.files), one.shared) for one in relations] == [
        ("subset_chain", 2, 2),
        ("subset_chain", 2, 2),
        ("overlap", 1001, 1),
    ]
    assert relations[-1].text == "1 stem is in each of pack 0, pack 1, pack 2 and 998 more."
    assert len(find_relations(packs[:100])) == 100 * 99 // 2


def test_relations_between_files():
    sets = [
        stems("small", range(30)),
        stems("large", range(90)),
        stems("twin", range(90)),
        stems("middle", range(60), repeats=2),
        stems("almost", [*range(24), -1]),
        stems("apart", range(200, 210)),
    ]
    found = [(r.kind, r.files, r.shared) for r in find_relations(sets) if r.kind != "overlap"]
    assert found == [
        ("same_questions", ("large", "twin"), 90),
        ("subset_chain", ("small", "middle", "large"), 30),
        ("near_subset", ("almost", "small"), 24),
        ("internal_duplicates", ("middle",), 2),
    ]


@pytest.mark.parametrize(("part", "whole", "share"), [(2, 32, 6.2), (3, 2000, 0.2), (0, 0, 0.0)])
def test_shares_round_halves_to_even(part, whole, share):
    assert percent(part, whole) == share


def test_an_empty_bench_gets_the_advice_of_a_thin_one():
    [thin], [empty] = (audit(bench(posts)).recommendations for posts in ([post()], []))
    assert "they lack 5 easy, 5 normal or hard" in empty.text
    assert empty.key == thin.key


def test_flaws_come_after_the_pools_and_style_gets_no_advice():
    report = audit(bench([post(choices=("2", "9", "4", "None"))]), screens=True)
    assert [one.key for one in report.recommendations] == ["thin_pool", "none_of_the_above"]


def test_a_long_list_of_unevaluated_keys_is_cut_with_a_count():
    skipped = {f"x.{number}": "no source has it" for number in range(20)}
    page = render(audit(bench([post()])).model_copy(update={"not_evaluated": skipped}), "md")
    assert "`x.14`, `x.15` and 4 more: no source has it." in page
