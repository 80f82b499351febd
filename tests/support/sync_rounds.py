"""Random rounds of work in two clones and on a site, checked against what each of them did.

A round starts with all three equal. They edit, add and delete, then apply, pull and merge in a
random order with more edits in between, and at last settle their conflicts and sync.
"""

import random
from collections import Counter, defaultdict

import yaml

from tests.support.syncing import Checkout, apply, edit_site, on_site, question, read_bench, seed

_FIELDS = ("stem", "explanation", "difficulty", "subjects")
_SUBJECTS = ("art", "maths", "music", "sport")
_SIZE = 12
_GONE = "gone"


class Rounds:
    def __init__(self, site, folder, seed_number):
        self.site, self.rng, self.counts = site, random.Random(seed_number), Counter()
        seed(site, *(f"q{number}" for number in range(_SIZE)))
        edit_site(site, question("filed", subjects=_SUBJECTS))
        first = Checkout(folder / "one", site)
        first.pull()
        self.clones = [first, first.clone(folder / "two")]
        self._serial = _SIZE

    def play(self):
        self._story = []
        try:
            self._play()
        except AssertionError as error:
            error.add_note("\n".join(self._story))
            raise

    def _tell(self, actor, what):
        self._story.append(f"{'site' if actor is self.site else actor.path.name}: {what}")

    def _play(self):
        self._start = self._of_site()
        self._wrote = defaultdict(dict)  # by question and field: each actor's values, in order
        self._conflicts = set()  # the questions on which git or qwsync reported one
        self._busy = self.rng.sample(sorted(self._start), min(5, len(self._start)))
        for actor in (*self.clones, self.site):
            self._work(actor)
        for _ in range(self.rng.randint(2, 6)):
            clone = self.rng.choice(self.clones)
            step = self.rng.choice((self._push, self._push, self._pull, self._merge, self._rework))
            step(clone)
        self._converge()
        self._check()

    def _of_site(self):
        return {
            name: {key: getattr(one, key) for key in _FIELDS} | {"subjects": list(one.subjects)}
            for name, one in on_site(self.site).items()
        }

    def _of_clone(self, clone):
        values = clone.questions().items()
        return {name: {key: one[key] for key in _FIELDS} for name, one in values}

    def _work(self, actor):
        edits = {}
        for name in self.rng.sample(self._busy, self.rng.randint(0, 2)):
            field = _GONE if self.rng.random() < len(self._start) / 70 else self.rng.choice(_FIELDS)
            edits[name] = self._edit(actor, name, field)
        if self.rng.random() < 0.5:
            self._serial += 1
            name = f"q{self._serial}"
            edits[name] = None
            self._wrote[name, "new"][actor] = [True]
        self._carry_out(actor, edits)

    def _rework(self, clone):
        """A second edit of what it has already changed or added, applied or not."""
        present, edits = {path.read_text() for path in clone.path.glob("questions/**/*.yaml")}, {}
        for (name, field), actors in list(self._wrote.items()):
            has_one_file = sum(f"{name} " in text for text in present) == 1
            if clone in actors and field in ("stem", "explanation", "new") and has_one_file:
                edits[name] = self._edit(clone, name, "explanation" if field == "new" else field)
                break
        self._carry_out(clone, edits)

    def _edit(self, actor, name, field):
        self._serial += 1
        start = self._start.get(name) or question(name)
        value = {
            "stem": f"{question(name)['stem']} {self._serial}",
            "explanation": f"text {self._serial}",
            "difficulty": self.rng.choice(
                sorted({"easy", "normal", "hard"} - {start["difficulty"]})
            ),
            "subjects": sorted(set(start["subjects"]) ^ {self.rng.choice(_SUBJECTS)}),
            _GONE: True,
        }[field]
        self._wrote[name, field].setdefault(actor, []).append(value)
        self.counts["deletions" if field == _GONE else "edits"] += 1
        return {field: value}

    def _carry_out(self, actor, edits):
        self._tell(actor, edits)
        self.counts["additions"] += list(edits.values()).count(None)
        if actor is self.site:
            live = (post for post in read_bench(actor).posts if post.status != "trash")
            ids = {post.stem.split()[0]: post.id for post in live}
            removal = {"status": self.rng.choice(("trash", "deleted"))}
            changes = [
                {"id": ids[name], **(removal if _GONE in edit else edit)}
                if edit
                else question(name)
                for name, edit in edits.items()
            ]
            edit_site(actor, *changes)
            return
        for name, edit in edits.items():
            if edit is None:
                actor.add(name)
            elif _GONE in edit:
                actor.file(name).unlink()
            else:
                actor.edit(name, **edit)

    def _push(self, clone):
        report = clone.plan()
        self._tell(
            clone, [one for one in report.actions if one.action != "skip"] or "plans nothing"
        )
        assert not report.fails(), report.findings
        for held in (one for one in report.plan.set_aside if one.action == "review"):
            assert held.reason.startswith("conflict"), held.reason
            self._note_conflict((held.record or held.counterpart.fields).stem, "qwsync")
        if report.plan.changes:
            apply(report, self.site)
            self.counts["applies"] += 1

    def _pull(self, clone):
        report = clone.pull()
        self._tell(clone, f"pulls {report.written}, {report.deleted}, {report.conflicts}")
        for conflict in report.conflicts:
            stems = {post.id: post.stem for post in read_bench(self.site).posts}
            path = clone.path / conflict.ref.rpartition(":")[0]
            stem = stems.get(conflict.post) or yaml.safe_load(path.read_text())["stem"]
            self._note_conflict(stem, "qwsync")

    def _note_conflict(self, stem, by):
        name = stem.split()[0]
        self.counts[f"conflicts in {by}"] += name not in self._conflicts
        self._conflicts.add(name)

    def _merge(self, clone):
        """Where git stops, do as a careful person would: take each side's changed fields."""
        (other,) = (one for one in self.clones if one is not clone)
        self._tell(clone, "merges")
        clone.merge(other, check=False)
        for path in clone.git("diff", "--name-only", "--diff-filter=U").splitlines():
            assert path.startswith("questions/"), f"git has a conflict in {path}"
            texts = (clone.git("show", f":{stage}:{path}", check=False) for stage in (1, 2, 3))
            old, ours, theirs = (yaml.load(text, yaml.CBaseLoader) or {} for text in texts)
            merged = {**ours, **{key: new for key, new in theirs.items() if new != old.get(key)}}
            merged = {**(ours or theirs), **merged}
            self._note_conflict(merged["stem"], "git")
            clone.write(clone.path / path, merged)
        clone.commit()
        assert clone.git("merge-base", "HEAD", "FETCH_HEAD") == other.git("rev-parse", "HEAD")

    def _converge(self):
        first, second = self.rng.sample(self.clones, 2)
        self._merge(first)
        self._pull(first)
        self._prefer = self.rng.choice(("site", "files"))
        self._tell(first, f"prefers the {self._prefer}")
        assert not first.pull(prefer=self._prefer).fails()
        self._push(first)
        assert not first.pull().findings
        self._merge(second)
        assert not second.pull().written
        report = second.plan()
        assert not (report.plan.changes or report.findings), report.actions

    def _check(self):
        end = self._of_site()
        assert [self._of_clone(clone) for clone in self.clones] == [end, end]
        for name in self._start.keys() | end.keys() | {name for name, _ in self._wrote}:
            wrote = {field: by for (one, field), by in self._wrote.items() if one == name}
            actors = {actor for by in wrote.values() for actor in by}
            if name in self._conflicts:
                assert len(actors) > 1 or _is_reworked(wrote), f"{name}: a false conflict"
                self.counts["conflicts with a writer's own uncommitted edit"] += len(actors) == 1
            elif _GONE in wrote:
                assert wrote.keys() == {_GONE}, f"{name}: a deletion beat an edit unasked"
                assert name not in end, f"{name}: a deletion was lost"
            assert name in end or _GONE in wrote, f"{name} was lost"
            if name in end:
                self._check_fields(name, end[name], wrote)

    def _check_fields(self, name, end, wrote):
        start = self._start.get(name) or question(name)
        for field in _FIELDS:
            histories = list(wrote.get(field, {}).values())
            lasts = [values[-1] for values in histories] or [start[field]]
            # A file that was applied and edited again before its commit is in conflict elsewhere.
            is_overruled = self._prefer == "site" and _is_reworked(wrote)
            if name in self._conflicts and (len(histories) > 1 or _GONE in wrote or is_overruled):
                allowed = [start[field], *(value for values in histories for value in values)]
                assert field == "subjects" or end[field] in allowed, (name, field)
            elif field == "subjects":
                toggled = {slug for last in lasts for slug in set(last) ^ set(start[field])}
                assert set(end[field]) == set(start[field]) ^ toggled, f"{name}: subjects were lost"
            else:
                # A second edit may follow a pull that showed the other's value.
                rivals = [values[-1] for values in histories if len(values) > 1] or lasts
                assert set(rivals) == {end[field]}, f"{name}: an edit of the {field} was lost"


def _is_reworked(wrote):
    is_repeated = any(len(values) > 1 for by in wrote.values() for values in by.values())
    return is_repeated or ("new" in wrote and len(wrote) > 1)
