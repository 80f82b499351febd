"""The canary: the test's power, its false alarms on reshuffles, and scoring beside a plain loop."""

import argparse
import random
import tempfile
import time
from pathlib import Path

import torch

from benchmarks.measure import SHARED_DATA
from qwsync.screens.contamination.examples import ExampleFile
from qwsync.screens.contamination.trial import ContaminationOptions, OrderTest
from qwsync.screens.models.causal import CausalModel
from tests.support.canary import CONTEXT, COPIES, SET_SIZE, TRIVIA, example, train_canary
from tests.support.plain_scoring import PlainScorer


def trial(examples, **options):
    return OrderTest(
        ExampleFile("canary", tuple(examples), len(examples)), ContaminationOptions(**options)
    )


def power(sets, model):
    for copies, examples in sets.items():
        print(f"{copies:2} copies: sharded p = {trial(examples).p(model):.2g}", flush=True)


def beside_a_plain_loop(examples, model, plain):
    for name, groups in {
        "10 shards": list(trial(examples).orders_by_shard())[:10],
        "whole file": list(trial(examples, test="permutation", permutations=3).orders_by_shard()),
    }.items():
        started = time.process_time()
        expected = [plain.score(one, CONTEXT, CONTEXT // 2) for group in groups for one in group]
        between = time.process_time()
        scores = [score for group in groups for score in model.score(group)]
        plain_cpu, cpu = between - started, time.process_time() - between
        gap = max(abs(one - other) for one, other in zip(scores, expected, strict=True))
        print(
            f"{name}: plain loop {plain_cpu:.2f} s CPU, qwsync {cpu:.2f} s; "
            f"scores differ by {gap:.1e} at most (target: 1e-3)",
            flush=True,
        )


class Remembering:
    """Scores an order once in all the tests."""

    def __init__(self, model):
        self._model, self._known = model, {}

    def score(self, orders):
        if new := [order for order in orders if order not in self._known]:
            self._known.update(zip(new, self._model.score(new), strict=True))
        return [self._known[order] for order in orders]


def reshuffled(examples, block, seed):
    rng = random.Random(seed)
    blocks = [examples[at : at + block] for at in range(0, len(examples), block)]
    return [text for texts in blocks for text in rng.sample(texts, len(texts))]


def false_alarms(examples, model, reshuffles, block, permutations):
    """A reshuffled set has no order to remember, so about 5% of its p-values are under 0.05."""
    alarms = sum(
        trial(reshuffled(examples, block, seed), permutations=permutations, seed=seed).p(model)
        < 0.05
        for seed in range(reshuffles)
    )
    print(
        f"10 copies, reshuffled in blocks of {block}, {permutations} shuffles a shard: {alarms} of "
        f"{reshuffles} give p < 0.05, or {alarms / reshuffles:.1%} (target: at most 9%)",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reshuffles", type=int, default=200)
    parser.add_argument(
        "--permutations",
        type=int,
        default=2,
        help="shuffles a shard, for whole reshuffles; the command's 25 take eight times as long",
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        canary = train_canary(SHARED_DATA / TRIVIA, Path(folder))
        sets = {copies: list(map(example, canary.records(copies))) for copies in COPIES}
        model = CausalModel(str(canary.model))
        power(sets, model)
        beside_a_plain_loop(sets[10], model, PlainScorer(canary.model))
        # Shards of 5 have 120 orders each, so the usual 25 shuffles are cheap while they stay put.
        false_alarms(sets[10], Remembering(model), arguments.reshuffles, 5, 25)
        false_alarms(sets[10], model, arguments.reshuffles, SET_SIZE, arguments.permutations)


if __name__ == "__main__":
    main()
