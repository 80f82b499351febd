"""subjects.yaml, both ways."""

import yaml

from qwsync.decisions import Decisions
from qwsync.plan.changes import SubjectFields
from qwsync.sync.sides import Referee
from qwsync.sync.trees import merge_trees
from tests.support.syncing import (
    Checkout,
    apply,
    edit_site,
    on_site,
    question,
    subjects_on,
    work_in,
)

EDITED = """\
# Ask before you add one.
- slug: arts  # was art
  name: art
  children:
    - slug: music
      name: Music & Song
    - slug: история
      name: История
- slug: sport
  name: sport
"""


def test_edits_to_the_tree_go_both_ways(site, tmp_path):
    edit_site(site, *(question(name, subjects=[name]) for name in ("art", "music", "sport")))
    site.wp("term", "create", "qw_subject", "empty")
    folder = Checkout(tmp_path / "bank", site)
    folder.pull()
    file, terms = (
        folder.path / "subjects.yaml",
        site.sql("SELECT term_id FROM wp_terms WHERE slug = 'art'"),
    )
    file.write_text(EDITED.partition("- slug: sport")[0])
    (refused,) = (row for row in folder.plan().actions if row.action == "reject")
    assert (refused.ref, "subjects merge sport" in refused.reason) == ("subject:sport", True)

    file.write_text(EDITED)
    folder.edit("music", subjects=["music", "история"])
    before = folder.bytes()
    folder.pull()
    assert folder.bytes() == before
    apply(folder.plan(), site)
    history = "%d0%b8%d1%81%d1%82%d0%be%d1%80%d0%b8%d1%8f"
    assert subjects_on(site) == {
        "arts": ("art", None),
        "music": ("Music & Song", "arts"),
        history: ("История", "arts"),
        "sport": ("sport", None),
    }
    assert site.sql("SELECT term_id FROM wp_terms WHERE slug = 'arts'") == terms
    assert on_site(site)["music"].subjects == (history, "music")
    assert not work_in(folder.plan())

    file.write_text(EDITED.replace("Music & Song", "Song"))  # again, with no pull between
    site.wp("term", "update", "qw_subject", "sport", "--by=slug", "--slug=games", "--name=Games")
    assert [str(one) for one in folder.plan().plan.changes] == ["rename music to “Song” (music)"]
    assert not folder.pull().findings
    assert file.read_text().startswith("# Ask before you add one.\n- slug: arts  # was art\n")
    assert yaml.safe_load(file.read_text())[1] == {"slug": "games", "name": "Games"}
    filed = {name: values["subjects"] for name, values in folder.questions().items()}
    assert filed == {"art": ["arts"], "music": ["music", "история"], "sport": ["games"]}

    site.wp("term", "update", "qw_subject", "music", "--by=slug", "--name=Tunes")
    before = folder.bytes()
    assert [one.ref for one in folder.pull().conflicts] == ["subject:music"]
    assert (folder.bytes(), work_in(folder.plan())) == (before, {"review": 1})
    folder.pull(prefer="site")
    assert "Tunes" in file.read_text()

    file.write_text("- slug: arts\n")
    report = folder.plan()
    assert (report.plan.changes, report.fails(), folder.pull().fails()) == ([], True, True)
    assert file.read_text() == "- slug: arts\n"


def tree(**parents):
    return {slug: SubjectFields(slug, slug, parent) for slug, parent in parents.items()}


def test_changes_that_are_impossible_together_are_conflicts():
    referee, base = Referee(None, Decisions()), tree(a=None, b=None)
    for ours, theirs, held in (
        (tree(a="b", b=None), tree(a=None, b="a"), "a"),
        (tree(a=None), tree(a=None, b=None, c="b"), "b"),
        (tree(a=None, b=None, c="b"), tree(a=None), "c"),
    ):
        merged = merge_trees(base, ours, theirs, referee)
        assert (merged.tree, list(merged.conflicts)) == (theirs, [held])
