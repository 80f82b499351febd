"""The planner for repairs: an outcome for each faulty post, with a safe answer or without."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from qwsync.audit.index import about_ids, about_posts, find_drift
from qwsync.audit.labels import measure_labels
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Post
from qwsync.core.fields import post_fields
from qwsync.core.question import PostRef, Question
from qwsync.core.report import Finding, Results, Rule
from qwsync.core.rules import all_rules
from qwsync.core.rules import bench as rules
from qwsync.core.rules.flaws import UNORDERED_NUMBERS
from qwsync.core.rules.matching import DUPLICATE
from qwsync.core.rules.plans import ANSWERS_CONFLICT
from qwsync.core.validator import MAX_EXPLANATION, violations
from qwsync.core.words import listed
from qwsync.corpus.model import Library
from qwsync.decisions import Decisions
from qwsync.match.duplicates import duplicate_groups
from qwsync.match.pairs import find_pairs, pair_key, wording_key
from qwsync.plan.changes import Condition, SetAside, StaysPublished
from qwsync.plan.checks import Storage, active_markup
from qwsync.plan.packs import packs_of
from qwsync.plan.quizzes import SavedQuizzes
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion

# Saving a scheduled post schedules it anew, and an auto-draft is the editor's blank form.
_UNSAFE_TO_SAVE = ("future", "auto-draft")


@dataclass
class _Case:
    """What is done about one post, and what is left."""

    post: Post | None  # as it will be
    done: list[str] = field(default_factory=list)
    left: list[tuple[Rule, str]] = field(default_factory=list)
    needs: tuple[Condition, ...] = ()


class RepairPlanner:
    def __init__(
        self,
        bench: Bench,
        local: Sequence[Question],
        plugin: Plugin,
        decisions: Decisions,
        sort_numbers: bool = False,
    ) -> None:
        self._bench, self._plugin, self._decisions = bench, plugin, decisions
        self._posts = {post.id: post for post in bench.posts}
        self._cases: dict[int, _Case] = {}
        # Labels come first, since the right one can make a question valid, or a duplicate.
        self._mend_labels()
        self._published = [bench.question(self._as_planned(post)) for post in bench.published]
        # The search for near pairs is dear, and only a verdict makes one of them a repair.
        self._pairs = find_pairs(self._published, near=decisions.joins_any_pair)
        self._mend_index()
        self._unpublish_duplicates()
        self._fill_explanations(local)
        if sort_numbers:
            self._sort_numbers()
        self._list_violations()
        self._list_conflicts()

    def wanted(self) -> Wanted:
        return Wanted([self._outcome(*entry) for entry in sorted(self._cases.items())])

    def findings(self) -> list[Finding]:
        """What the plan leaves, under the audit's rules."""
        left: dict[Rule, dict[int, Post | None]] = defaultdict(dict)
        for post_id, case in sorted(self._cases.items()):
            for rule, _ in case.left:
                left[rule][post_id] = case.post
        findings = []
        for rule, posts in left.items():
            if rule in rules.DRIFT_RULES:
                findings += about_ids(rule, list(posts), self._bench.posts)
            else:
                findings += about_posts(rule, [post for post in posts.values() if post])
        return findings

    def _case(self, post_id: int) -> _Case:
        if post_id not in self._cases:
            post = self._posts.get(post_id)
            self._cases[post_id] = _Case(post and replace(post))
        return self._cases[post_id]

    def _outcome(self, post_id: int, case: _Case) -> Outcome:
        left = "; ".join(dict.fromkeys(why for _, why in case.left))
        fields = post_fields(self._bench, case.post) if case.post else None
        if not case.done or fields is None:
            return SetAside(PostRef(post_id), "review", left, fields)
        reason = "; ".join(case.done) + (f". Still to do by hand: {left}" if left else "")
        return WantedQuestion(PostRef(post_id), reason, fields, post_id, needs=case.needs)

    def _as_planned(self, post: Post) -> Post:
        case = self._cases.get(post.id)
        return case.post if case and case.post else post

    def _mend_labels(self) -> None:
        bench, found = self._bench, Results()
        right = measure_labels(bench.questions, bench, self._plugin, self._decisions, found)
        rule_of = {ref: one.rule for one in found.findings for ref in one.refs}
        for ref, label in right.items():
            case = self._case(int(ref))
            assert case.post is not None
            case.post.lang = label
            case.done.append(f"label it {label}, for {rule_of[ref]}")

    def _mend_index(self) -> None:
        if self._bench.tables is None:
            return
        for rule, ids in find_drift(self._bench, self._bench.tables).items():
            for case in map(self._case, dict.fromkeys(ids)):
                if case.post is None or case.post.status in _UNSAFE_TO_SAVE:
                    state = f"its status is {case.post.status}" if case.post else "it is gone"
                    why = f"{rule.id}: the post can't be saved, as {state}; rebuild the index"
                    case.left.append((rule, why))
                else:
                    case.done.append(f"save again for {rule.id}")
        for row in self._bench.tables.index:
            post = self._posts.get(row.question_id)
            if post and post.status == "publish" and row.valid != self._is_valid(post):
                flag = "valid" if row.valid else "invalid"
                self._case(post.id).done.append(f"save again, as the index wrongly says {flag}")

    def _is_valid(self, post: Post) -> bool:
        return not violations(post, self._plugin)

    def _unpublish_duplicates(self) -> None:
        """Of copies, and of questions with the verdict `same`, one stays published.

        It is the one that `replace` prefers, else the earliest that a saved quiz lists, else the
        earliest.
        """
        quizzes = SavedQuizzes(self._bench)
        earlier: dict[int, int] = {}

        def kept(post_id: int) -> int:
            while post_id in earlier:
                post_id = earlier[post_id]
            return post_id

        for pair in self._pairs:
            key, sides = pair_key(pair.a, pair.b), (pair.a, pair.b)
            verdict = self._decisions.verdict(key)
            if verdict == "same" or (pair.relation == "duplicate" and verdict != "keep both"):
                ids = {kept(PostRef(one.ref).id): wording_key(one) for one in sides}
                first, *later = sorted(
                    ids,
                    key=lambda at: (
                        not self._decisions.prefers(key, ids[at]),
                        at not in quizzes.of_question,
                        at,
                    ),
                )
                earlier |= dict.fromkeys(later, first)
        for post_id in earlier:
            self._unpublish(self._case(post_id), self._posts[kept(post_id)])

    def _unpublish(self, case: _Case, first: Post) -> None:
        assert case.post is not None
        if self._is_valid(case.post) and not self._is_valid(self._as_planned(first)):
            why = f"duplicate of post {first.id}, which is invalid: mend that one, or unpublish it"
            case.left.append((DUPLICATE, why))
            return
        case.post.status = "draft"
        kept = post_fields(self._bench, first)
        case.needs = (StaysPublished(first.id, kept.stem, kept.answer, kept.lang),)
        lost = [
            self._bench.slug_by_id[i] for i in case.post.subject_ids if i not in first.subject_ids
        ]
        note = f", which is not in {listed(lost)}" if lost else ""
        case.done.append(f"move to draft as a duplicate of post {first.id}{note}")

    def _fill_explanations(self, local: Sequence[Question]) -> None:
        storage = Storage(self._bench)
        for post, records in _unexplained(self._bench, local):
            case = self._case(post.id)
            if problem := _why_not_filled(records, storage):
                case.left.append((rules.EMPTY_EXPLANATION, f"empty_explanation: {problem}"))
            elif case.post:
                case.post.explanation = records[0].explanation
                case.done.append(f"fill the explanation from {records[0].ref}")

    def _sort_numbers(self) -> None:
        from qwsync.screens.flaws.numbers import with_sorted_numbers
        from qwsync.screens.flaws.screen import find_flags, only

        for flag in find_flags(self._bench.questions, only(UNORDERED_NUMBERS.id)):
            if flag.is_dismissed(self._decisions):
                continue
            case = self._case(int(flag.question.ref))
            assert case.post is not None
            in_order = with_sorted_numbers(self._bench.question(case.post))
            if in_order.choices == flag.question.choices:
                why = "unordered_numbers: its text names a choice's place, or order gives it away"
                case.left.append((UNORDERED_NUMBERS, why))
            else:
                case.post.choices, case.post.correct_idx = in_order.choices, in_order.correct_idx
                case.done.append("sort the numbers")

    def _list_violations(self) -> None:
        for post in self._bench.scanned:
            for rule_id in violations(self._as_planned(post), self._plugin):
                self._case(post.id).left.append((all_rules()[rule_id], f"breaks {rule_id}"))

    def _list_conflicts(self) -> None:
        for pair in self._pairs:
            if pair.relation == "conflict" and not self._decisions.verdict(
                pair_key(pair.a, pair.b)
            ):
                why = f"conflict with post {pair.a.ref}: only an editor can say which key is right"
                self._case(int(pair.b.ref)).left.append((ANSWERS_CONFLICT, why))


def can_fill_explanations(bench: Bench, library: Library) -> bool:
    """Whether `fix` would fill any from these files."""
    storage, unexplained = Storage(bench), _unexplained(bench, packs_of(library).questions)
    return any(_why_not_filled(records, storage) is None for _, records in unexplained)


def _unexplained(bench: Bench, local: Sequence[Question]) -> list[tuple[Post, list[Question]]]:
    """Each post that has no explanation, with its duplicates in the files that have one."""
    from qwsync.screens.flaws.explanations import only_names_the_answer

    empty = [post for post in bench.scanned if not (post.explanation or "").strip()]
    explained = [question for question in local if question.explanation] if empty else []
    matches: dict[str, list[Question]] = {}
    for group in duplicate_groups([*map(bench.question, empty), *explained]):
        theirs = (one for one in group if one.explanation and not one.ref.isdecimal())
        records = [one for one in theirs if not only_names_the_answer(one)]
        matches |= {question.ref: records for question in group}
    return [(post, matches.get(str(post.id), [])) for post in empty]


def _why_not_filled(records: Iterable[Question], storage: Storage) -> str | None:
    first_with = {record.explanation or "": record.ref for record in records}
    if not first_with:
        return "no local record has one that says more than the answer"
    if len(first_with) > 1:
        return f"{listed(list(first_with.values()), 3)} give different ones"
    ((text, ref),) = first_with.items()
    if len(text) > MAX_EXPLANATION:
        return f"that of {ref} is too long"
    if markup := active_markup(text):
        return f"that of {ref} has markup that could run in a browser ({markup})"
    return storage.problem("postmeta", [text])
