"""Templated text."""

from qwsync.core.report import Rule

TEMPLATE_HEAVY = Rule(
    "template_heavy",
    "warning",
    what="A text is mostly stock wording, from the template list or shared with many other texts.",
    why="Padding that fits any question teaches nothing about this one, and players stop reading.",
    fix="Replace the quoted spans with what is particular to the question. If a mined phrase is "
    "honest wording, prune the list that --suggest writes, and use it with --templates --no-mine.",
)
TEMPLATE_ECHO = Rule(
    "template_echo",
    "warning",
    what="A text repeats its prompt and adds fewer than four words of its own.",
    why="An explanation that restates the question does not say why the key is right.",
    fix="Give the reason, or a fact that makes the answer easy to remember.",
)
TEMPLATE_DRIFT = Rule(
    "template_drift",
    "warning",
    what="The template list flags a clearly different share of new texts than of earlier ones.",
    why="Writers change their templates, so a falling rate may mean that the list is out of date.",
    fix="After a fall, run with --suggest FILE and add the new templates to the list. After a "
    "rise, read the flagged texts and find where they came from.",
)
