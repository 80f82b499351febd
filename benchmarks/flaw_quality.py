"""The ten labelled flaw rules against published human labels. Target: a pooled F1 of 0.65.

The rules were tuned on one half of the file alone, so the other half shows how they do on new
questions. Keep it so: never read the held-out half's misses.
"""

import json
import zlib
from collections import Counter

from benchmarks.measure import SHARED_DATA
from qwsync.core.question import Question
from qwsync.screens.flaws.screen import CHECKS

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


def halves(path):
    """The records to tune on, and those held out."""
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    tuning, held_out = [], []
    for record in records:
        (held_out if zlib.crc32(record["stem"].encode()) % 2 else tuning).append(record)
    return tuning, held_out


def tally(records):
    """For each rule, how often each pair of (flagged, labelled as broken) occurs."""
    counts = {rule_id: Counter() for rule_id in LABELS}
    for record in records:
        question = Question(
            "", record["stem"], tuple(record["choices"]), record["correct_idx"], lang="en"
        )
        for check in CHECKS:
            label = record["labels"].get(LABELS.get(check.rule.id))
            if label is not None:
                counts[check.rule.id][check.find(question) is not None, label] += 1
    return counts | {"pooled": sum(counts.values(), Counter())}


def scores(count):
    """Precision, recall and F1."""
    hits = count[True, True]
    flagged, broken = hits + count[True, False], hits + count[False, True]
    return hits / (flagged or 1), hits / (broken or 1), 2 * hits / (flagged + broken or 1)


def main():
    tuning, held_out = halves(SHARED_DATA / "flaws/writing-dev.jsonl")
    parts = {"tuning half": tuning, "held-out half": held_out, "whole file": tuning + held_out}
    tallies = [tally(records) for records in parts.values()]
    print(f"{'precision, recall, F1':<22}" + "".join(f"{name:>22}" for name in parts))
    for rule_id in tallies[0]:
        cells = [" ".join(f"{one:.3f}" for one in scores(counts[rule_id])) for counts in tallies]
        print(f"{rule_id:<22}" + "".join(f"{cell:>22}" for cell in cells))


if __name__ == "__main__":
    main()
