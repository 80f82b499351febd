"""The ten labelled flaw rules against published human labels. Target: a pooled F1 of 0.67.

The rules were written with three quarters of the file in view, so the last quarter shows how they
do on new questions. Keep it so: never read the held-out quarter's misses.

The last line cross-validates the one fitted threshold, that of `longest_key`. It is optimistic,
because the wording of the rules has seen most of each fold.
"""

import json
import zlib
from collections import Counter
from dataclasses import replace
from functools import partial

from benchmarks.measure import SHARED_DATA
from qwsync.bench.load import load_bench
from qwsync.config import FlawSettings, Target, load_config
from qwsync.core.question import Question
from qwsync.screens.flaws.cues import LONG_KEY_MARGIN, longest_key
from qwsync.screens.flaws.screen import CHECKS, find_flags

LABELS = {
    "all_of_the_above": "no_all_of_the_above",
    "none_of_the_above": "no_none_of_the_above",
    "combined_choices": "avoid_k_type",
    "longest_key": "equal_length_options",
    "absolute_term": "no_absolute_terms",
    "vague_term": "no_vague_terms",
    "negative_stem": "avoid_negatives",
    "fill_in_blank": "no_fill_in_blank",
    "unordered_numbers": "ordered_options",
    "stem_word_in_key": "avoid_repetition",
}
FOLDS = 5
MARGINS = range(10, 45, 5)


def fold_of(record, folds):
    return zlib.crc32(record["stem"].encode()) % folds


def split(path):
    """The records to tune on, and those held out."""
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    tuning, held_out = [], []
    for record in records:
        (held_out if fold_of(record, 4) == 3 else tuning).append(record)
    return tuning, held_out


def tally(records, margin=LONG_KEY_MARGIN):
    """For each rule, how often each pair of (flagged, labelled as broken) occurs."""
    finders = {check.rule.id: check.find for check in CHECKS}
    finders["longest_key"] = partial(longest_key, margin=margin)
    counts = {rule_id: Counter() for rule_id in LABELS}
    for record in records:
        question = Question(
            "", record["stem"], tuple(record["choices"]), record["correct_idx"], lang="en"
        )
        for rule_id, name in LABELS.items():
            if (label := record["labels"].get(name)) is not None:
                counts[rule_id][finders[rule_id](question) is not None, label] += 1
    return counts | {"pooled": sum(counts.values(), Counter())}


def cross_validated(records):
    """Each fold is scored with the margin that does best on the other folds."""
    pooled = Counter()
    for fold in range(FOLDS):
        others = [record for record in records if fold_of(record, FOLDS) != fold]
        f1 = {margin: scores(tally(others, margin)["pooled"])[2] for margin in MARGINS}
        own = [record for record in records if fold_of(record, FOLDS) == fold]
        pooled += tally(own, max(f1, key=f1.get))["pooled"]
    return pooled


def scores(count):
    """Precision, recall and F1."""
    hits = count[True, True]
    flagged, broken = hits + count[True, False], hits + count[False, True]
    return hits / (flagged or 1), hits / (broken or 1), 2 * hits / (flagged + broken or 1)


def moved_keys(dump):
    """Move each key that its explanation names to each wrong choice in turn.

    Gives how many moves `key_contradicts_explanation` finds, the moves, and its flags without any.
    """
    config = load_config(None)
    bench = load_bench(config.bench(Target(dump)), config)
    questions = list(map(bench.question, bench.scanned))
    moved = [
        replace(one, correct_idx=place)
        for one in questions
        if one.answer.casefold().rstrip(".") in (one.explanation or "").casefold()
        for place in range(len(one.choices))
        if place != one.correct_idx
    ]
    others = FlawSettings(off=[check.rule.id for check in CHECKS[1:]])
    return (
        len(list(find_flags(moved, others))),
        len(moved),
        len(list(find_flags(questions, others))),
    )


def main():
    tuning, held_out = split(SHARED_DATA / "flaws/writing-dev.jsonl")
    parts = {"tuning part": tuning, "held-out quarter": held_out, "whole file": tuning + held_out}
    tallies = [tally(records) for records in parts.values()]
    print(f"{'precision, recall, F1':<22}" + "".join(f"{name:>22}" for name in parts))
    for rule_id in tallies[0]:
        cells = [" ".join(f"{one:.3f}" for one in scores(counts[rule_id])) for counts in tallies]
        print(f"{rule_id:<22}" + "".join(f"{cell:>22}" for cell in cells))
    print("cross-validated", *(f"{one:.3f}" for one in scores(cross_validated(tuning + held_out))))
    found, moved, false_alarms = moved_keys(SHARED_DATA / "reference/bench.sql.gz")
    print(f"moved keys found: {found:,} of {moved:,}; untouched questions flagged: {false_alarms}")


if __name__ == "__main__":
    main()
