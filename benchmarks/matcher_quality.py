"""How well "an import stops" agrees with the model-labelled pairs, within the trivia bank.

python -m benchmarks.matcher_quality                 the figures
python -m benchmarks.matcher_quality --folds         also with the bars fitted to other pairs
python -m benchmarks.matcher_quality --sample SEED   also 60 near pairs of the bank, to read
"""

import argparse
import itertools
import json
import random
from collections import Counter
from unittest.mock import patch

from benchmarks.dupes import read_trivia
from benchmarks.measure import SHARED_DATA
from qwsync.core.question import Question
from qwsync.match import likeness
from qwsync.match.entries import Bank
from qwsync.match.near import NearJudge
from qwsync.match.pairs import find_pairs

STOPS = ("duplicate", "near", "conflict")
GRID = {
    "BAR": (0.24, 0.32, 0.4, 0.48),
    "FOR_RIVALS": (0, 0.2, 0.4),
    "FOR_RIVALS_AND_CLUES": (0, 0.4),
    "FOR_PARTIAL_ANSWER": (0, 0.2),
    "FOR_MISSING_NAMES": (0, 0.1, 0.3),
}


def trivia():
    return [
        Question(one["id"], one["stem"], tuple(one["choices"]), one["correct_idx"])
        for one in read_trivia()
    ]


def labelled_pairs():
    """Each as two refs and whether an import should stop."""
    lines = (SHARED_DATA / "pairs" / "dev.jsonl").read_text("utf-8").splitlines()
    return [(p["a"]["id"], p["b"]["id"], p["relation"] in STOPS) for p in map(json.loads, lines)]


def stops(pairs, labelled):
    """Whether the matcher stops at each labelled pair. A group's first member stands for it."""
    first = {pair.b.ref: pair.a.ref for pair in pairs if pair.relation == "duplicate"}
    held = {frozenset((pair.a.ref, pair.b.ref)) for pair in pairs if pair.relation in STOPS}
    groups = (frozenset((first.get(a, a), first.get(b, b))) for a, b, _ in labelled)
    return [len(both) == 1 or both in held for both in groups]


def quality(found, labelled):
    """Precision, recall and F1."""
    outcomes = Counter(zip(found, (stop for _, _, stop in labelled), strict=True))
    hits, wrong, missed = outcomes[True, True], outcomes[True, False], outcomes[False, True]
    return hits / (hits + wrong), hits / (hits + missed), 2 * hits / (2 * hits + wrong + missed)


def cross_validated(questions, labelled, folds=5):
    """Each fold is judged with the point of the grid that is best on the other folds.

    Pairs go straight to the judge, and the rules and word lists stay as they are.
    """
    bank = Bank(questions, {})
    entry = {questions[one.at].ref: one for one in bank.entries}
    tried = []
    for values in itertools.product(*GRID.values()):
        with patch.multiple(likeness, **dict(zip(GRID, values, strict=True))):
            judge = NearJudge(questions, {}, bank)
            tried.append([judge.link(entry[a], entry[b]) is not None for a, b, _ in labelled])

    def best_without(fold):
        others = [at % folds != fold for at in range(len(labelled))]
        training = list(itertools.compress(labelled, others))
        return max(tried, key=lambda found: quality(itertools.compress(found, others), training)[2])

    best = [best_without(fold) for fold in range(folds)]
    return [best[at % folds][at] for at in range(len(labelled))]


def show(name, found, labelled):
    print(
        "{:<28}precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(name, *quality(found, labelled))
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--folds", action="store_true")
    parser.add_argument("--sample", type=int, metavar="SEED")
    args = parser.parse_args()

    questions, labelled = trivia(), labelled_pairs()
    pairs = find_pairs(questions)
    print(f"{len(questions):,} questions: {dict(Counter(pair.relation for pair in pairs))}")
    show(f"{len(labelled)} labelled pairs", stops(pairs, labelled), labelled)
    if args.folds:
        show("5-fold cross-validation", cross_validated(questions, labelled), labelled)
    if args.sample is not None:
        near = [pair for pair in pairs if pair.relation == "near"]
        for number, pair in enumerate(random.Random(args.sample).sample(near, 60), start=1):
            print(f"\n{number}. {pair.score}")
            for question in pair.a, pair.b:
                print(f"  {' '.join(question.stem.split())} [{question.answer}]")


if __name__ == "__main__":
    main()
