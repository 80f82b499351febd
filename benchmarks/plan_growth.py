"""Planning 10,000 and 100,000 records, beside the released version and merely reading them.

Targets: linear growth, and at 100,000 half the released version's time, in 500 MB.

python -m benchmarks.plan_growth [SIZE...]
"""

import itertools
import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, SHARED_DATA, check_out_release, compare

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SUBJECTS = ["history", "Geography", "chess", "Entertainment: Music", "Food & Drink"]


def records(size):
    """Words and answers of natural frequencies. Of each 50, one is a copy and one a rewording."""
    rng = random.Random(size)
    words = ["".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(size)]
    weights = list(itertools.accumulate(1 / rank for rank in range(20, size + 20)))
    for number in range(size):
        if number % 50 not in (48, 49):
            stem = f"Which {' '.join(rng.choices(words, cum_weights=weights, k=7))}?"
            choices = [rng.choices(words, cum_weights=weights)[0], *rng.sample(words, 3)]
            rng.shuffle(order := [0, 1, 2, 3])
        yield {
            "id": number,
            "stem": f"Today, {stem}" if number % 50 == 49 else stem,
            "choices": [choices[at] for at in order],
            "correct_idx": order.index(0),
            "explanation": "It says so in the book.",
            "lang": "en",
            "difficulty": rng.choice(["easy", "normal", "hard"]),
            "subjects": [rng.choice(SUBJECTS), f"Topic {rng.randrange(size // 50)}"],
        }


def commands(pack, released):
    bench = ["--bench", SHARED_DATA / "reference/bench.sql.gz"]
    plan = [
        "plan",
        pack,
        *bench,
        "-o",
        pack.with_name("plan.json"),
        "--create-subjects",
        "--publish",
    ]
    return {
        "released plan": [*released, *plan],
        "plan": [*QWSYNC, *plan],
        "plan --fill-gaps": [*QWSYNC, *plan, "--fill-gaps"],
        "inventory": [*QWSYNC, "inventory", pack, *bench],
    }


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000]
    with tempfile.TemporaryDirectory() as folder:
        released, pack = check_out_release(folder), Path(folder, "pack.jsonl")
        for size in sizes:
            pack.write_text("".join(json.dumps(record) + "\n" for record in records(size)))
            print(f"\n{size:,} records")
            # A plan that is in the way would be read first.
            compare(commands(pack, released), before=lambda: _remove_plans(Path(folder)))


def _remove_plans(folder):
    for plan in folder.glob("plan*.json"):
        plan.unlink()


if __name__ == "__main__":
    main()
