"""How often `screen leaks` fails random samples of real questions, beside the fixed-line check.

Target: within 8 points of each figure in TARGETS (false alarms: 2 points), or better; and under
3% of false alarms on random keys.
"""

import csv
import gzip
import json
import sys
from dataclasses import replace

import numpy as np

from benchmarks.measure import SHARED_DATA
from qwsync.core.question import Question
from qwsync.screens.leaks.features import measure
from qwsync.screens.leaks.randomisation import Tester

PADDING = " as standard textbooks explain with worked examples"
SIZES = (20, 50, 500)


def pad_key(question):
    choices = list(question.choices)
    choices[question.correct_idx] = question.answer.strip() + PADDING
    return replace(question, choices=tuple(choices))


def key_longest(question, sign=1):
    """A tie goes to any of the tied, or the keys would also crowd into the first place."""
    lengths = sign * np.array([len(choice.strip()) for choice in question.choices])
    return replace(
        question, correct_idx=int(RANDOM.choice(np.flatnonzero(lengths == lengths.max())))
    )


def key_shortest(question):
    return key_longest(question, sign=-1)


def swap_into_b(question):
    choices, key = list(question.choices), question.correct_idx
    choices[1], choices[key] = choices[key], choices[1]
    return replace(question, choices=tuple(choices), correct_idx=1)


RANDOM = np.random.default_rng(0)
# The change, the share of a sample that gets it, and by size the targets for MMLU, ARC and trivia.
TARGETS = {
    "untouched": (None, 0, [(0.7, 2.0, 0.7), (1.3, 4.2, 0.4), (0, 0, 0)]),
    "a fifth padded": (pad_key, 0.2, [(20, 61, 31), (70, 96, 88), (100, 100, 100)]),
    "half longest": (key_longest, 0.5, [(42, 52, 31), (97, 99, 97), (100, 100, 100)]),
    "half shortest": (key_shortest, 0.5, [(15, 15, 20), (83, 79, 85), (100, 100, 100)]),
    "half in place b": (swap_into_b, 0.5, [(78, 82, 78), (100, 100, 100), (100, 100, 100)]),
}


def exam(name):
    with gzip.open(SHARED_DATA / "exams" / name, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    questions = []
    for row in rows:
        choices = tuple(row[letter] for letter in "abcde" if row.get(letter))
        questions.append(Question("", row["stem"], choices, "abcde".index(row["answer"])))
    return questions


def four_choice_trivia():
    with gzip.open(SHARED_DATA / "trivia/opentriviaqa.jsonl.gz", "rt", encoding="utf-8") as file:
        records = [record for record in map(json.loads, file) if len(record["choices"]) == 4]
    return [Question("", one["stem"], tuple(one["choices"]), one["correct_idx"]) for one in records]


def failure_rates(tester, pool, size, share, samples):
    """Percentages for our test and the fixed line. Row `pool + n` is question n, changed."""
    ours = fixed = 0
    gaps = {feature: one.key - one.wrong for feature, one in tester.standings.items()}
    for _ in range(samples):
        rows = RANDOM.choice(pool, size, replace=False)
        rows[: round(size * share)] += pool
        ours += tester.trial(rows).overall == "leak"
        fixed += any(gap[rows].mean() > feature.line(size) for feature, gap in gaps.items())
    return 100 * ours / samples, 100 * fixed / samples


def power_table(pools):
    """Print a line for each change and size, and return the number of missed targets."""
    misses = 0
    print(f"{'% failed: ours (target) fixed line':<36}" + "".join(f"{name:>22}" for name in pools))
    for name, (change, share, targets) in TARGETS.items():
        testers = [
            Tester(measure(pool + (list(map(change, pool)) if change else []), "en"))
            for pool in pools.values()
        ]
        for size, of_size in zip(SIZES, targets, strict=True):
            line = f"{name + ',':<17}{size:>4} questions     "
            for tester, pool, target in zip(testers, pools.values(), of_size, strict=True):
                ours, fixed = failure_rates(tester, len(pool), size, share, 500 if change else 2000)
                missed = ours < target - 8 if change else ours > target + 2
                misses += missed
                line += f"{ours:8.1f} ({target:>3}) {fixed:5.1f}{' !' if missed else '  '}"
            print(line, flush=True)
    return misses


def random_keys(pool):
    """False alarms where keys are random, and wrong choices are added from other questions."""
    misses, texts = 0, [choice for question in pool for choice in question.choices]
    # The rate is highest, and nearest the target, at 20 questions: that gets the most samples.
    samples = {20: 4000, 50: 500, 500: 200}
    print(f"\n{'% of false alarms on random keys':<36}" + "".join(f"{size:>8}" for size in samples))
    for count in range(2, 11):
        questions = []
        stems = pool[::4]
        keys = RANDOM.permutation(len(stems)) % count
        for question, key in zip(stems, keys, strict=True):
            dealt = tuple(texts[at] for at in RANDOM.integers(len(texts), size=count))
            choices = (question.choices + dealt)[:count]
            questions.append(replace(question, choices=choices, correct_idx=int(key)))
        tester = Tester(measure(questions, "en"))
        rates = [
            failure_rates(tester, len(questions), size, 0, many)[0]
            for size, many in samples.items()
        ]
        misses += sum(rate >= 3 for rate in rates)
        print(f"{count:>2} choices{'':<26}" + "".join(f"{rate:8.1f}" for rate in rates), flush=True)
    return misses


def main():
    pools = {
        "MMLU": exam("mmlu-test.csv.gz"),
        "ARC": exam("arc-challenge-test.csv.gz"),
        "trivia": four_choice_trivia(),
    }
    misses = power_table(pools) + random_keys(pools["MMLU"])
    print(f"\nTargets missed: {misses}")
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
