"""Hold every step that would take from a saved quiz a question or subject that it lists."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from qwsync.core.bench import Bench, Post
from qwsync.core.fields import Fields, post_fields
from qwsync.core.question import FileRef, Ref
from qwsync.core.report import Finding
from qwsync.core.rules.questions import HELD_FOR_QUIZ
from qwsync.core.words import counted, listed
from qwsync.decisions import Decisions
from qwsync.plan.changes import SetAside
from qwsync.plan.likeness import short_hash
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion, subject_tree


class QuizLoss(NamedTuple):
    quizzes: list[int]
    what: str  # in words, such as `post 357`
    key: str  # of its verdict, which a further quiz makes void

    def __str__(self) -> str:
        lead = "the saved quiz" if len(self.quizzes) == 1 else "the saved quizzes"
        return f"{lead} {listed(self.quizzes)} would lose {self.what}"


class SavedQuizzes:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.of_question: dict[int, list[int]] = defaultdict(list)
        self._of_subject: dict[int, list[int]] = defaultdict(list)
        for quiz_id, contents in sorted((bench.quiz_contents or {}).items()):
            for post_id in contents.questions:
                self.of_question[post_id].append(quiz_id)
            for term_id in contents.subjects:
                self._of_subject[term_id].append(quiz_id)

    def loss_of_question(self, post: Post, status: str) -> QuizLoss | None:
        """If the post were given this status."""
        quizzes = self.of_question.get(post.id)
        is_taken = status != post.status and (post.status == "publish" or status == "trash")
        if not quizzes or not is_taken:
            return None
        return QuizLoss(quizzes, f"post {post.id}", short_hash("quiz", quizzes, post.id, status))

    def loss_of_subject(self, term_id: int, slug: str | None) -> QuizLoss | None:
        """If the term were given this slug, or deleted."""
        quizzes, now = self._of_subject.get(term_id), self._bench.slug_by_id.get(term_id)
        if not quizzes or now in (slug, None):
            return None
        return QuizLoss(quizzes, f"the subject {now}", short_hash("quiz", quizzes, now, slug))


class QuizHolds:
    """`wanted` is what a planner wants, without the losses that no verdict allows."""

    def __init__(self, bench: Bench, wanted: Wanted, decisions: Decisions) -> None:
        self.allowed: list[str] = []  # the keys of the losses that verdicts allow
        self._bench, self._decisions = bench, decisions
        self._held: list[tuple[Ref, QuizLoss]] = []
        self._quizzes = SavedQuizzes(bench)
        self.wanted = self._without_losses(wanted) if bench.quiz_contents else wanted

    @property
    def findings(self) -> list[Finding]:
        if not self._held:
            return []
        quizzes = sorted({quiz for _, loss in self._held for quiz in loss.quizzes})
        message = (
            f"{counted(len(self._held), 'step waits', 'steps wait')} for a verdict, because of "
            f"{counted(len(quizzes), 'saved quiz', 'saved quizzes')}: {listed(quizzes)}. "
            "The verdict import goes ahead."
        )
        return [HELD_FOR_QUIZ.finding(message, [ref for ref, _ in self._held])]

    def _without_losses(self, wanted: Wanted) -> Wanted:
        staying = self._subjects_that_stay(wanted)
        posts = {post.id: post for post in self._bench.posts}
        emptied = {slug: loss for slug, loss in staying.items() if not wanted.subjects[slug].fields}
        questions = [
            self._outcome(one, posts[one.post_id], emptied)
            if isinstance(one, WantedQuestion) and one.post_id
            else one
            for one in wanted.questions
        ]
        questions += [
            self._set_aside(FileRef(f"subject:{slug}"), wanted.subjects[slug].reason, loss, None)
            for slug, loss in staying.items()
        ]
        subjects = {slug: one for slug, one in wanted.subjects.items() if slug not in staying}
        return replace(wanted, questions=questions, subjects=subjects)

    def _subjects_that_stay(self, wanted: Wanted) -> dict[str, QuizLoss]:
        """A subject that stays keeps its parent, and one that was to go also keeps its children."""
        staying = {}
        for subject in self._bench.subjects:
            if one := wanted.subjects.get(subject.slug):
                loss = self._quizzes.loss_of_subject(
                    subject.id, one.fields.slug if one.fields else None
                )
                if loss and not self._is_allowed(loss):
                    staying[subject.slug] = loss
        tree = subject_tree(self._bench)
        going = {slug for slug, one in wanted.subjects.items() if one.fields is None}
        tied = self._tied_by_questions(wanted, going)
        waiting = list(staying)
        while waiting:
            slug = waiting.pop()
            for other in sorted({tree[slug].parent or "", *tied[slug]} & going - staying.keys()):
                staying[other] = staying[slug]
                waiting.append(other)
        for slug, one in wanted.subjects.items():
            parent = tree[slug].parent if slug in tree else None
            if one.fields and parent in going and parent in staying:
                staying.setdefault(slug, staying[parent])
        return staying

    def _tied_by_questions(self, wanted: Wanted, going: set[str]) -> dict[str, set[str]]:
        """If one of a question's subjects stays, the question is held, and so needs the others."""
        edited = {one.post_id for one in wanted.questions if isinstance(one, WantedQuestion)}
        tied: dict[str, set[str]] = defaultdict(set)
        for post in self._bench.posts if going else ():
            if post.id in edited:
                slugs = going.intersection(self._bench.slug_by_id[at] for at in post.subject_ids)
                for slug in slugs:
                    tied[slug] |= slugs
        return tied

    def _outcome(self, one: WantedQuestion, post: Post, emptied: dict[str, QuizLoss]) -> Outcome:
        """The questions of a subject that stays are not moved out of it either."""
        loss = self._quizzes.loss_of_question(post, one.fields.status)
        if loss is None or self._is_allowed(loss):
            slugs = (self._bench.slug_by_id[term_id] for term_id in post.subject_ids)
            left = (slug for slug in slugs if slug in emptied and slug not in one.fields.subjects)
            loss = emptied.get(next(left, ""))
        if loss is None:
            return one
        return self._set_aside(one.ref, one.reason, loss, post_fields(self._bench, post))

    def _is_allowed(self, loss: QuizLoss) -> bool:
        is_allowed = self._decisions.verdict(loss.key) == "import"
        if is_allowed:
            self.allowed.append(loss.key)
        return is_allowed

    def _set_aside(self, ref: Ref, step: str, loss: QuizLoss, fields: Fields | None) -> SetAside:
        reason = f"{step}: {loss}" if step else str(loss)
        if self._decisions.verdict(loss.key) == "skip":
            return SetAside(ref, "skip", f"{reason}; the verdict is skip")
        self._held.append((ref, loss))
        return SetAside(ref, "review", reason, fields, None, loss.key, ("import", "skip"))
