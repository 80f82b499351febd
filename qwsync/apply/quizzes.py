"""What a run would take from a saved quiz without a verdict.

A quiz may have been saved since the plan was made, and a rollback has no verdicts at all.
"""

from qwsync.apply.state import PlanOnSite
from qwsync.plan.changes import (
    Change,
    DeleteSubject,
    EditQuestion,
    EditSubject,
    Inverse,
    RemoveQuestion,
    RemoveSubject,
    RevertQuestion,
)
from qwsync.plan.quizzes import QuizLoss, SavedQuizzes


class QuizGuard:
    def __init__(self, view: PlanOnSite) -> None:
        self._view = view
        self._quizzes = SavedQuizzes(view.site.bench)
        self._allowed = set(view.plan.quiz_verdicts if view.command == "apply" else ())

    @staticmethod
    def could_object(work: Change | Inverse) -> bool:
        """An edit that leaves the status alone takes nothing from any quiz."""
        edit = work.undoes if isinstance(work, RevertQuestion) else work
        return not isinstance(edit, EditQuestion) or "status" in edit.names

    def objection(self, work: Change | Inverse, target: int) -> str:
        """Why a step must not write to its post or term. Empty if it may."""
        loss = self._loss(work, target)
        if loss is None or loss.key in self._allowed:
            return ""
        if self._view.command == "apply":
            return f"{loss}, which no verdict allows"
        return f"{loss}; take it out of the quiz, and roll back again"

    def _loss(self, work: Change | Inverse, target: int) -> QuizLoss | None:
        match work:
            case EditQuestion():
                return self._of_question(target, work.before.status, work.after.status)
            case RevertQuestion(edit):
                return self._of_question(target, edit.after.status, edit.before.status)
            case RemoveQuestion(creation):
                return self._of_question(target, creation.after.status, "trash")
            case EditSubject() if work.before.slug != work.after.slug:
                return self._quizzes.loss_of_subject(target, work.after.slug)
            case DeleteSubject() | RemoveSubject():
                return self._quizzes.loss_of_subject(target, None)
        return None

    def _of_question(self, post_id: int, before: str, after: str) -> QuizLoss | None:
        """A status that someone has changed since is left alone in any case."""
        post = self._view.site.posts.get(post_id)
        if post is None or (post.status != before and after != "trash"):
            return None
        return self._quizzes.loss_of_question(post, after)
