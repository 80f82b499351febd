"""An operator and editors work on one site at random, and runs are killed.

After every run, no editor's work may be lost and no question doubled. The site is a `ModelSite`
or a `RealSite`. What is expected is worked out from the site's rows alone, never from its history.
"""

import hashlib
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.fields import post_fields
from tests.support.site.plans import EMPTY_TRASH, read_site
from tests.support.site.wordpress import PHP_FILES

SUBJECTS = ("red", "green", "blue")
_RECORDS = 5
_WATCHED = ("stem", "explanation", "title", "source", "status")
_COLUMNS = {"stem": "post_content", "title": "post_title", "status": "post_status"}


@dataclass(eq=False)
class MadePlan:
    path: str
    time: int
    sets: tuple[str, ...] = ()  # the fields that the operator asked to overwrite
    is_fix: bool = False
    reverted: dict = field(default_factory=dict)  # by editors: (post ID, field) and its value


class MixedWork:
    def __init__(self, site, seed, command="wp", read=None):
        self.site, self.chance = site, random.Random(seed)
        self.target = api.Target(wp=command)
        self.read = read or (lambda: load_bench(BenchSettings(wp=command), Config()))
        self.diary, self.tally = [], Counter()
        self.records = {number: _record(number) for number in range(_RECORDS)}
        self.plans = []
        self.edits = {}  # (post ID, field): the editor's value, and when it was set
        self.subjects = {}  # post ID: those that editors added
        self.withdrawn = set()  # the answers of questions that editors took off the site
        self.imports = set()  # the posts that qwsync created, and has not rolled back
        self.undoable = []  # the plan, post ID, field, old and new value of each change seen

    def play(self, moves):
        weights = {
            self.write_pack: 4,
            self.plan_pack: 4,
            self.plan_edit: 3,
            self.plan_fix: 1,
            self.apply: 4,
            self.rollback: 4,
            self.editor_writes: 3,
            self.editor_moves: 2,
            self.editor_reverts: 2,
            self.editor_copies: 1,
            self.empty_trash: 1,
        }
        for move in self.chance.choices(list(weights), list(weights.values()), k=moves):
            self.diary.append(move.__name__)
            try:
                move()
            except AssertionError as error:
                raise AssertionError("\n".join([*self.diary, str(error)])) from error
        return self.tally

    def questions(self):
        bench = self.read()
        return {post.id: post_fields(bench, post) for post in bench.posts}

    def say(self, *words):
        self.diary[-1] += " " + " ".join(map(str, words))

    def write_pack(self):
        record = self.chance.choice(list(self.records.values()))
        record |= self.chance.choice(
            [
                {"explanation": f"Writer's note {len(self.diary)}."},
                {"subjects": self.chance.sample(SUBJECTS[:2], 1), "difficulty": "hard"},
                {
                    "choices": [*record["choices"][:2], f"Di {len(self.diary)}"],
                    "difficulty": "easy",
                },
            ]
        )
        self.say(record)

    def plan_pack(self):
        chosen = self.chance.sample(list(self.records.values()), self.chance.randint(2, _RECORDS))
        Path("pack.jsonl").write_text("".join(json.dumps(one) + "\n" for one in chosen))
        self._plan(api.plan, "pack.jsonl", publish=self.chance.random() < 0.6)

    def plan_edit(self):
        if ids := list(self.questions()):
            status = self.chance.choice(["publish", "draft", "trash"])
            note = f"Operator's note {len(self.diary)}."
            values = self.chance.choice([{"status": status}, {"explanation": note, "source": note}])
            chosen = ",".join(map(str, self.chance.sample(ids, min(2, len(ids)))))
            self._plan(api.edit, f"id:{chosen} status:publish,draft,trash", set=values)

    def plan_fix(self):
        self._plan(api.fix)

    def _plan(self, planner, *arguments, **options):
        path = f"plan-{len(self.diary)}.json"
        report = planner(*arguments, bench=self.target, output=path, **options)
        self.plans.append(
            MadePlan(path, len(self.diary), tuple(options.get("set", ())), planner is api.fix)
        )
        self.say(path, options, [f"{row.action}: {row.reason}" for row in report.actions])
        if not report.plan.changes:
            self.plans.pop()
        elif self.chance.random() < 0.5:
            self.diary.append("apply")
            self._run("apply", self.plans[-1], force=True)

    def apply(self):
        if self.plans:
            self._run("apply", self._recent_plan(), force=True)

    def rollback(self):
        if self.plans:
            self._run("rollback", self._recent_plan())

    def _recent_plan(self):
        return self.plans[-min(len(self.plans), self.chance.choice([1, 1, 1, 2, 2, 3, 5]))]

    def _run(self, command, plan, **options):
        before, is_killed = self.questions(), self.chance.random() < 0.45
        Path(f"{plan.path}.journal").unlink(missing_ok=True)
        self.site.kill_after(self.chance.random() if is_killed else None)
        outcome = self._outcome(command, plan, options)
        self.site.kill_after(None)
        if outcome == "killed" and self.chance.random() < 0.5:
            outcome = self._outcome(command, plan, options)
            assert outcome == "finished", "a killed run could not be resumed"
        self._check(command, plan, before, self.questions())

    def _outcome(self, command, plan, options):
        try:
            report = getattr(api, command)(plan.path, bench=self.target, confirm=True, **options)
        except api.QwsyncError as error:
            outcome = "killed" if "safe to run" in str(error) else "refused"
            assert outcome == "killed" or "The plan is stale" in str(error), error
            self.say(plan.path, outcome, repr(str(error)[:200]))
        else:
            outcome = "finished"
            self.say(plan.path, [one.message for one in report.findings])
            assert not report.metrics[f"{command}.failed"], "a write or its read-back failed"
        self.tally[f"{command} {outcome}"] += 1
        return outcome

    def _check(self, command, plan, before, after):
        is_apply = command == "apply"
        changed = [
            (post_id, name, getattr(before[post_id], name), getattr(now, name))
            for post_id, now in after.items()
            for name in _WATCHED
            if post_id in before and getattr(before[post_id], name) != getattr(now, name)
        ]
        self.say(changed, "new:", sorted(after.keys() - before.keys()))
        self.tally["fields written"] += len(changed)
        assert before.keys() <= after.keys(), "a post was deleted"
        for post_id, name, old, _ in changed:
            value, time = self.edits.pop((post_id, name), (None, 0))
            was_asked_for = is_apply and name in plan.sets and plan.time > time
            assert not time or value != old or was_asked_for, f"{post_id} lost an editor's {name}"
            is_redone = is_apply and plan.reverted.get((post_id, name), ()) == old
            assert not is_redone, f"the {name} of {post_id} was changed again after a revert"
        edited = {post_id for post_id, _ in self.edits}
        for post_id, now in after.items():
            is_removed = post_id in before and now.status == "trash" != before[post_id].status
            assert not is_removed or "status" in plan.sets or post_id not in edited, (
                f"{post_id} went"
            )
            assert self.subjects.get(post_id, set()) <= set(now.subjects), "a subject was lost"

        live_before, live = (_live(one) for one in (before, after))
        for answer, copies in live.items():
            if copies > live_before[answer] and "status" not in plan.sets and not plan.is_fix:
                assert answer not in self.withdrawn, f"{answer} is live again"
            if is_apply or not (plan.is_fix or "status" in plan.sets):
                assert copies <= max(1, live_before[answer]), f"{answer} is doubled"
        kept = Counter(now.stem for now in after.values() if now.status != "trash")
        for post_id in after.keys() - before.keys():
            assert kept[after[post_id].stem] == 1, f"{post_id} doubles another post"
        trashed = {n for n, name, _, new in changed if (name, new) == ("status", "trash")}
        self.imports = (self.imports | after.keys() - before.keys()) - trashed
        if "status" in plan.sets:
            self.withdrawn -= {after[n].answer for n, name, _, _ in changed if name == "status"}
        if is_apply:
            self.undoable += [(plan, *change) for change in changed]
        else:
            plan.reverted.clear()
            self.undoable = [one for one in self.undoable if one[0] is not plan]

    def _pick(self):
        """A whole question, since that is what editors work on."""
        whole = [(n, one) for n, one in self.questions().items() if one.difficulty and one.answer]
        return self.chance.choice(whole) if whole else (None, None)

    def _set(self, post_id, now, name, value, subject=None):
        columns = {_COLUMNS[name]: value} if name in _COLUMNS else {}
        if name == "stem" and now.title is None:
            columns["post_title"] = value
        self.site.edit(post_id, columns, {} if columns else {f"qw_{name}": value}, subject)
        self.edits.pop((post_id, name), None)
        self.tally["editors' edits"] += 1
        self.say(post_id, name, value, subject or "")

    def editor_writes(self):
        post_id, now = self._pick()
        if now and now.status != "trash":
            name = self.chance.choice(["stem", "explanation", "explanation", "title"])
            value = (
                f"{now.stem} Think ({len(self.diary)})."
                if name == "stem"
                else f"Editor's {len(self.diary)}."
            )
            subject = self.chance.choice([None, "blue"])
            self._set(post_id, now, name, value, subject)
            self.edits[post_id, name] = (value, len(self.diary))
            self.subjects.setdefault(post_id, set()).update(filter(None, [subject]))

    def editor_moves(self):
        post_id, now = self._pick()
        if now:
            others = sorted({"publish", "draft", "trash"} - {now.status})
            status = "draft" if now.status == "trash" else self.chance.choice(others)
            self._set(post_id, now, "status", status)
            if status == "trash" or now.status == "publish":
                self._note_withdrawn(post_id, now)
            else:
                self.withdrawn.discard(now.answer)

    def _note_withdrawn(self, post_id, now):
        others = (one for n, one in self.questions().items() if n != post_id)
        if post_id in self.imports and all(one.answer != now.answer for one in others):
            self.withdrawn.add(now.answer)

    def editor_reverts(self):
        if self.undoable:
            plan, post_id, name, old, new = self.undoable.pop()
            now = self.questions().get(post_id)
            if now and getattr(now, name) == new and old and "trash" not in (old, now.status):
                self._set(post_id, now, name, old)
                plan.reverted[post_id, name] = old

    def editor_copies(self):
        record = self.chance.choice(list(self.records.values()))
        columns = {"post_status": self.chance.choice(["publish", "draft"])}
        columns |= dict.fromkeys(("post_title", "post_content"), record["stem"])
        meta = {f"qw_{name}": record[name] for name in ("choices", "correct_idx", "lang")}
        self.site.add(columns, meta | {"qw_type": "multiple", "qw_explanation": "Own."}, ["easy"])
        self.withdrawn.discard(record["choices"][0])
        self.say(columns)

    def empty_trash(self):
        self.site.empty_trash()


def _live(questions):
    """By answer, the most published posts that have one stem."""
    stems = Counter((one.answer, one.stem) for one in questions.values() if one.status == "publish")
    live = Counter()
    for (answer, _), copies in stems.items():
        live[answer] = max(live[answer], copies)
    return live


def _record(number):
    word = "".join(chr(97 + byte % 26) for byte in hashlib.sha256(bytes([number])).digest()[:12])
    return {
        "id": str(number + 1),
        "stem": f"Who founded {word}?",
        "choices": [f"Ann {word[::-1]}", f"Bo {word[:4]}", f"Cy {word[4:8]}"],
        "correct_idx": 0,
        "explanation": "The charter says so.",
        "lang": "en",
        "difficulty": "normal",
        "subjects": ["red"],
    }


class RealSite:
    """A WordPress site with the interface of `ModelSite`."""

    def __init__(self, site):
        self._site = site
        site.add_mu_plugin("die", (PHP_FILES / "die.php").read_text())
        site.php(f"foreach ({list(SUBJECTS)} as $name) wp_insert_term($name, 'qw_subject');")

    def work(self, seed):
        return MixedWork(self, seed, self._site.wp_command, lambda: read_site(self._site))

    def _php(self, code, *values):
        text = json.dumps(values).encode().hex()
        self._site.php(f"$given = wp_slash(json_decode(hex2bin('{text}'), true)); {code}")

    def add(self, columns, meta, slugs):
        self._php(
            """[$columns, $meta, $slugs] = $given;
            $id = wp_insert_post(['post_type' => 'qw_question', 'meta_input' => $meta] + $columns);
            wp_set_object_terms($id, $slugs, 'qw_difficulty');
            wp_update_post(['ID' => $id]);""",
            columns,
            meta,
            slugs,
        )

    def edit(self, post_id, columns, meta, subject):
        self._php(
            """[$id, $columns, $meta, $subject] = $given;
            if ($subject) wp_set_object_terms($id, $subject, 'qw_subject', true);
            if (($columns['post_status'] ?? '') === 'trash') wp_trash_post($id);
            elseif (get_post_status($id) === 'trash') wp_untrash_post($id);
            else wp_update_post(['ID' => $id, 'meta_input' => $meta] + $columns);""",
            post_id,
            columns,
            meta,
            subject,
        )

    def empty_trash(self):
        self._site.php(EMPTY_TRASH)

    def kill_after(self, share):
        """PHP dies at one of the first queries that it makes under qwsync's lock."""
        (self._site.path / "die-at").write_text("0" if share is None else str(1 + int(share * 120)))
