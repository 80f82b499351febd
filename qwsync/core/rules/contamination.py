"""Contamination. Each rule is about whether a model prefers a file's order to shuffles of it."""

from qwsync.core.report import Rule

DETECTED = Rule(
    "contamination_detected",
    "error",
    what="A model prefers a file's order to shuffles of it, and the control model does not.",
    why="The file was probably in its training data, so its answers to these questions may be "
    "memory, wrong keys included.",
    fix="Judge this file with another model, or this model on questions that were never published.",
)
SUSPECTED = Rule(
    "contamination_suspected",
    "warning",
    what="A model prefers a file's order to shuffles of it, and no control model was measured.",
    why="It may have memorised the file. But any model prefers an order that follows a topic or "
    "a pattern.",
    fix="Run the test again with --control and a model that cannot have seen the file.",
)
INCONCLUSIVE = Rule(
    "contamination_inconclusive",
    "warning",
    what="A model prefers a file's order to shuffles of it, and so does the control model.",
    why="The order probably follows a topic or a pattern, which hides whether it was memorised.",
    fix="This file can't be tested. Shuffle a pack once before you publish it, and keep that copy.",
)
TOO_FEW_PERMUTATIONS = Rule(
    "contamination_too_few_permutations",
    "warning",
    what="The permutation test has too few shuffles to give an adjusted p under --alpha.",
    why="It finds nothing, whatever the model has seen.",
    fix="Raise --permutations, or use --test sharded.",
)
