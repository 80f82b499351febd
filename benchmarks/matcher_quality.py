"""How well "an import stops" agrees with model-labelled pairs, within the trivia bank.

python -m benchmarks.matcher_quality [--embed]       the figures, for each set of pairs
python -m benchmarks.matcher_quality --fit           the weights of likeness.py, cross-validated
python -m benchmarks.matcher_quality --sample SEED   also 60 near pairs of the bank, to read
"""

import argparse
import csv
import json
import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.dupes import read_trivia
from benchmarks.measure import SHARED_DATA
from qwsync.config import load_config
from qwsync.core.question import Question
from qwsync.match import likeness
from qwsync.match.embeddings import embedder
from qwsync.match.entries import Bank
from qwsync.match.near import NearJudge, candidates
from qwsync.match.pairs import find_pairs

STOPS = ("duplicate", "near", "conflict")
FOLDS = 5


class Labelled(NamedTuple):
    part: str  # see pair_labels.csv
    a: str
    b: str
    stops: bool


def trivia():
    return [
        Question(one["id"], one["stem"], tuple(one["choices"]), one["correct_idx"])
        for one in read_trivia()
    ]


def labelled_pairs():
    lines = (SHARED_DATA / "pairs" / "dev.jsonl").read_text("utf-8").splitlines()
    rows = [("dev", p["a"]["id"], p["b"]["id"], p["relation"]) for p in map(json.loads, lines)]
    lines = Path(__file__).with_name("pair_labels.csv").read_text("utf-8").splitlines()
    rows += csv.reader(line for line in lines if not line.startswith("#"))
    sure = [row for row in rows if row[3] != "arguable" and not row[3].endswith("?")]
    with_arguable = [("fresh+?", *row[1:]) for row in rows if row[0] == "fresh"]
    return [
        Labelled(part, a, b, label.rstrip("?") in STOPS)
        for part, a, b, label in sure + with_arguable
    ]


def stops(pairs, labelled):
    """Whether the matcher stops at each labelled pair. A group's first member stands for it."""
    first = {pair.b.ref: pair.a.ref for pair in pairs if pair.relation == "duplicate"}
    held = {frozenset((pair.a.ref, pair.b.ref)) for pair in pairs if pair.relation in STOPS}
    groups = (frozenset((first.get(p.a, p.a), first.get(p.b, p.b))) for p in labelled)
    return [len(both) == 1 or both in held for both in groups]


def quality(found, labelled, part):
    """Precision, recall and F1."""
    outcomes = Counter((f, p.stops) for f, p in zip(found, labelled, strict=True) if p.part == part)
    hits, wrong, missed = outcomes[True, True], outcomes[True, False], outcomes[False, True]
    return hits / (hits + wrong), hits / (hits + missed), 2 * hits / (2 * hits + wrong + missed)


def show(name, found, labelled):
    for part, size in Counter(pair.part for pair in labelled).items():
        figures = "precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(
            *quality(found, labelled, part)
        )
        print(f"{name:<30}{part:<8}{size:>4} pairs  {figures}")


def likenesses(questions, labelled):
    """That of each labelled pair; None where the search does not offer it, or a rule refuses."""
    bank = Bank(questions, {})
    judge = NearJudge(questions, {}, bank, None)
    offered = {
        frozenset((questions[a.at].ref, questions[b.at].ref)): (a, b) for a, b in candidates(bank)
    }
    entries = (offered.get(frozenset((pair.a, pair.b))) for pair in labelled)
    return [both and judge.likeness(*both) for both in entries]


def fit(questions, labelled, embed):
    """The weights must also serve small banks, where rarity says less, so each pair is seen in
    the whole bank, in a twelfth of it and alone."""
    from sklearn.linear_model import LogisticRegression

    by_ref = {one.ref: one for one in questions}
    refs = {ref for pair in labelled for ref in (pair.a, pair.b)}
    smaller = [one for at, one in enumerate(questions) if one.ref in refs or at % 30 == 0]
    found = likenesses(questions, labelled) + likenesses(smaller, labelled)
    found += [likenesses([by_ref[p.a], by_ref[p.b]], [p])[0] for p in labelled]
    rows = np.flatnonzero([bool(one and one.signs) for one in found])
    bank_of, pair_of = np.divmod(rows, len(labelled))
    signs = np.array([found[row].signs for row in rows])
    truth = np.array([pair.stops for pair in labelled])[pair_of]
    a, b = (embed([by_ref[labelled[at][side]].stem for at in pair_of]) for side in (1, 2))
    cosines = (a * b).sum(axis=1)

    def fitted(columns, among):
        model = LogisticRegression(C=3, max_iter=1000)
        model.fit(columns[among, 1:], truth[among], 0.5 ** bank_of[among])
        return np.append(model.intercept_, model.coef_).round(2)

    def weights_and_odds(among):
        weights = fitted(signs, among)
        both = np.column_stack([signs[:, 0], signs @ weights, cosines])
        with_meaning = fitted(both, among)
        return weights, with_meaning, np.array([signs @ weights, both @ with_meaning])

    near = np.array([[one is not None for one in found]] * 2)
    bars = [[likeness.BAR], [likeness.BAR_WITH_MEANING]]
    for fold in range(FOLDS):
        inside = pair_of % FOLDS == fold
        near[:, rows[inside]] = weights_and_odds(~inside)[2][:, inside] >= bars
    for name, verdicts in zip(("cross-validated", "the same with --embed"), near, strict=True):
        show(name, verdicts[: len(labelled)].tolist(), labelled)
    weights, with_meaning, _ = weights_and_odds(rows >= 0)
    print(f"WEIGHTS = {likeness.Signs(*weights.tolist())}")
    print(f"WITH_MEANING = {tuple(with_meaning.tolist())}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--embed", action="store_true")
    parser.add_argument("--sample", type=int, metavar="SEED")
    args = parser.parse_args()

    questions, labelled = trivia(), labelled_pairs()
    embed = embedder(load_config(None), args.embed or args.fit)
    if args.fit:
        fit(questions, [pair for pair in labelled if "fresh" not in pair.part], embed)
        return
    pairs = find_pairs(questions, embed=embed)
    print(f"{len(questions):,} questions: {dict(Counter(pair.relation for pair in pairs))}")
    show("as shipped", stops(pairs, labelled), labelled)
    if args.sample is not None:
        near = [pair for pair in pairs if pair.relation == "near"]
        for number, pair in enumerate(random.Random(args.sample).sample(near, 60), start=1):
            print(f"\n{number}. {pair.score}")
            for question in pair.a, pair.b:
                print(f"  {' '.join(question.stem.split())} [{question.answer}]")


if __name__ == "__main__":
    main()
