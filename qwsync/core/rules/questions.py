"""Queries, edits and saved quizzes."""

from qwsync.core.report import Rule

NO_MATCH = Rule(
    "no_match",
    "warning",
    what="No question matches the query.",
    why="The command had nothing to work on.",
    fix="Try the query with qwsync find. The trash matches only with status:trash.",
)
EDIT_REJECTED = Rule(
    "edit_rejected",
    "error",
    what="An edit would make a question invalid, or the site could not store it.",
    why="That question is left out of the plan. The others can be applied without it.",
    fix="Change the edit, or mend the question first.",
)
QUIZ_QUESTION_MISSING = Rule(
    "quiz_question_missing",
    "error",
    what="A published quiz lists a question that is not published.",
    why="Players get a shorter quiz, or an error.",
    fix="Publish the question again, or take it out of the quiz.",
)
HELD_FOR_QUIZ = Rule(
    "held_for_quiz",
    "warning",
    what="A step would take away a question or subject that a saved quiz lists.",
    why="The quiz would lose it unnoticed, so the step is left out.",
    fix="Take it out of the quiz, or answer `import` in `qwsync decide PLAN`. Plan again.",
)
