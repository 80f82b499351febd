"""Every row of the merge, each on a question of its own: for a folder, and for another site."""

import csv

import pytest

from qwsync import api
from qwsync.core.errors import QwsyncError
from tests.support.syncing import (
    Checkout,
    apply,
    clone_site,
    edit_site,
    on_site,
    question,
    rules_of,
    seed,
    url_of,
    work_in,
)

DELETED, TRASHED = {"status": "deleted"}, {"status": "trash"}
MINE, THEIRS = {"explanation": "mine"}, {"explanation": "theirs"}
# By question: our change, the site's, and what the plan does.
ROWS = {
    "ours": (MINE, None, "update"),
    "theirs": (None, THEIRS, "skip"),
    "two-fields": (MINE, {"difficulty": "hard"}, "update"),
    "subjects": ({"subjects": ["art", "maths"]}, {"subjects": ["music"]}, "update"),
    "agreed": (MINE, MINE, "skip"),
    "conflict": (MINE | {"lang": "de"}, THEIRS | {"difficulty": "hard"}, "review"),
    "removed": (DELETED, None, "update"),
    "trashed-there": (None, TRASHED, "skip"),
    "deleted-there": (None, DELETED, "skip"),
    "removed-changed": (DELETED, THEIRS, "review"),
    "changed-trashed": (MINE, TRASHED, "review"),
    "changed-deleted": (MINE, DELETED, "review"),
    "untouched": (None, None, "skip"),
}
GONE = {"removed", "trashed-there", "deleted-there"}
CONFLICTS = {name for name, row in ROWS.items() if row[2] == "review"}


class FolderSide:
    prefer, name = "files", "file"

    def __init__(self, site, make_site, tmp_path):
        self.folder = Checkout(tmp_path / "bank", site)
        self.folder.pull()
        self.refs = {name: self._ref(path) for name, path in self.folder.files().items()}
        self.plan = self.folder.plan

    def _ref(self, path):
        return f"{path.relative_to(self.folder.path)}:1"

    def change(self, changes, new=()):
        for name, change in changes.items():
            if change == DELETED:
                self.folder.files()[name].unlink()
            else:
                self.folder.edit(name, **change)
        self.refs |= {name: self._ref(self.folder.add(name)) for name in new}


class SiteSide:
    prefer = name = "source"

    def __init__(self, site, make_site, tmp_path):
        self.site, self.output = site, tmp_path / "plan.json"
        self.staging = clone_site(site, make_site())
        api.snapshot(output="base.sqlite", bench=url_of(site))
        rows = site.sql("SELECT post_title, ID FROM wp_posts WHERE post_type = 'qw_question'")
        self.ids = {title.split()[0]: post_id for title, post_id in rows}

    @property
    def refs(self):
        return {name: f"source:{post_id}" for name, post_id in self.ids.items()}

    def change(self, changes, new=()):
        edits = [{"id": self.ids[name], **change} for name, change in changes.items()]
        ids = edit_site(self.staging, *edits, *map(question, new))
        self.ids |= dict(zip(new, ids[len(edits) :], strict=True))

    def plan(self, **options):
        self.output.unlink(missing_ok=True)
        source, bench = url_of(self.staging), url_of(self.site)
        return api.plan(
            from_=source, base="base.sqlite", bench=bench, output=self.output, **options
        )


def diverge(kind, site, make_site, tmp_path):
    ids = seed(site, *ROWS)
    site.wp("term", "create", "qw_subject", "maths")
    side = kind(site, make_site, tmp_path)
    side.change({name: row[0] for name, row in ROWS.items() if row[0]}, new=["new"])
    edit_site(site, *({"id": ids[name], **row[1]} for name, row in ROWS.items() if row[1]))
    return side, ids


@pytest.mark.parametrize("kind", [FolderSide, SiteSide])
def test_plan(kind, site, make_site, tmp_path):
    side, ids = diverge(kind, site, make_site, tmp_path)
    report = side.plan()
    rows = {row.ref: row for row in report.actions}
    done = {name: rows.get(ref) or rows[str(ids[name])] for name, ref in side.refs.items()}
    expected = {name: row[2] for name, row in ROWS.items()} | {"new": "create"}
    assert {name: row.action for name, row in done.items()} == expected
    assert f"explanation: base “base”, {side.name} “mine”, site “theirs”" in done["conflict"].reason
    assert report.metrics["plan.site_ahead"] == 3
    assert "The site is ahead on 3 questions" in api.render(report, "text")
    with pytest.raises(QwsyncError, match="30%"):
        apply(report, site, force=False)  # four of ten, with the deletion

    apply(report, site)
    now = on_site(site)
    assert now.keys() == {*ROWS, "new"} - GONE - {"changed-trashed", "changed-deleted"}
    assert [now[name].explanation for name in ("ours", "theirs")] == ["mine", "theirs"]
    assert (now["two-fields"].explanation, now["two-fields"].difficulty) == ("mine", "hard")
    assert now["subjects"].subjects == ("maths", "music")
    assert (now["conflict"].explanation, now["conflict"].lang) == ("theirs", "en")
    assert work_in(side.plan()) == {"review": 4}

    # With no pull and no new base: a second edit, an edit back, and an edit of the new question.
    reworded = question("new")["stem"].replace("?", " again?")
    again = {"ours": {"explanation": "again"}, "two-fields": {"explanation": "base"}}
    side.change(again | {"new": {"stem": reworded}})
    assert work_in(side.plan()) == {"update": 3, "review": 4}

    apply(side.plan(prefer=side.prefer), site)
    now = on_site(site)
    assert now.keys() == {*ROWS, "new"} - GONE - {"removed-changed"}
    assert [now[name].explanation for name in again] == ["again", "base"]
    assert now["new"].stem == reworded
    settled = now["conflict"]
    assert (settled.explanation, settled.lang, settled.difficulty) == ("mine", "de", "hard")
    assert now["changed-trashed"].explanation == now["changed-deleted"].explanation == "mine"
    assert not work_in(side.plan())


@pytest.mark.parametrize("prefer", ["site", "files"])
def test_pull(prefer, site, make_site, tmp_path):
    side, _ = diverge(FolderSide, site, make_site, tmp_path)
    folder, tables = side.folder, site.checksums()
    before = {name: path.read_bytes() for name, path in folder.files().items()}
    report = folder.pull()
    assert [report.metrics[f"pull.{key}"] for key in ("written", "deleted", "conflicts")] == [
        3,
        2,
        4,
    ]
    assert report.fails()
    assert rules_of(report) == {"sync_conflict"}
    files, now = folder.files(), folder.questions()
    assert before.keys() - files.keys() == {"trashed-there", "deleted-there"}
    changed = {name for name, path in files.items() if path.read_bytes() != before[name]}
    assert changed == {"theirs", "two-fields", "subjects"}
    assert (now["two-fields"]["explanation"], now["two-fields"]["difficulty"]) == ("mine", "hard")
    assert now["subjects"]["subjects"] == ["maths", "music"]
    assert work_in(folder.plan()) == {"update": 4, "create": 1, "review": 4}

    assert not folder.pull(prefer=prefer).fails()
    assert site.checksums() == tables
    now = folder.questions()
    settled = [now["conflict"][key] for key in ("explanation", "lang", "difficulty")]
    assert settled == ["theirs" if prefer == "site" else "mine", "de", "hard"]
    kept = {"removed-changed"} if prefer == "site" else {"changed-trashed", "changed-deleted"}
    assert CONFLICTS & now.keys() == {"conflict", *kept}

    apply(folder.plan(), site)
    assert folder.pull().written == ["questions/new.yaml"]  # it gets its id
    there = {name: fields.explanation for name, fields in on_site(site).items()}
    assert there == {name: values["explanation"] for name, values in now.items()}
    assert not work_in(folder.plan())


@pytest.mark.parametrize("is_table", [False, True])
def test_a_verdict_settles_only_the_fields_in_conflict(is_table, site, tmp_path):
    ids = seed(site, "take", "leave")
    folder = Checkout(tmp_path / "bank", site)
    folder.pull()
    table = tmp_path / "bank.csv"
    api.export(output=table, bench=folder.bench)
    edit_site(site, *({"id": one, "difficulty": "hard", **THEIRS} for one in ids.values()))
    for name in ids:
        folder.edit(name, lang="de", **MINE)
    table.write_text(table.read_text().replace(",base,multiple,en,", ",mine,multiple,de,"))

    def plan(**options):
        (tmp_path / "plan.json").unlink(missing_ok=True)
        path = table if is_table else folder.path
        return api.plan(path, output="plan.json", bench=folder.bench, **options)

    for prefer, text in (("files", "mine"), ("site", "theirs")):
        afters = [change.after for change in plan(prefer=prefer).plan.changes]
        assert [(one.explanation, one.lang) for one in afters] == [(text, "de")] * 2
    report = plan()
    assert "file “mine”, site “theirs”" in report.actions[0].reason
    api.export(report.output, output="review.csv")
    sheet = tmp_path / "review.csv"
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        keys = {
            row["Record's question"].split()[0]: row["qwsync_key"] for row in csv.DictReader(file)
        }
    sheet.write_text(f"Verdict,qwsync_key\nimport,{keys['take']}\nskip,{keys['leave']}\n")
    api.decide(sheet)
    apply(plan(), site)
    assert not work_in(plan())  # the verdicts still hold
    assert is_table or not folder.pull().fails()
    now = {name: (f.explanation, f.lang, f.difficulty) for name, f in on_site(site).items()}
    assert now == {"take": ("mine", "de", "hard"), "leave": ("theirs", "de", "hard")}
