"""Questions that repeat or contradict each other."""

from qwsync.core.rules.rule import Rule

DUPLICATE = Rule(
    "duplicate",
    "error",
    what="Questions have the same stem and the same answer.",
    why="One quiz can ask it twice, and the pool looks larger than it is.",
    fix="Keep one and move the others to draft. Don't delete them: saved quizzes may name them.",
)
SAME_FINGERPRINT = Rule(
    "same_fingerprint",
    "warning",
    what="Stems share a fingerprint, but the questions are not plain duplicates.",
    why="A fingerprint ignores symbols, answers and language, so this may be no fault at all.",
    fix="Read them side by side, and keep both if they ask different things.",
)
