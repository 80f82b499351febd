"""Planning 10,000 and 100,000 records beside merely reading them. Target: linear growth.

python -m benchmarks.plan_growth [SIZE...]
"""

import itertools
import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, SHARED_DATA, run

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


def commands(pack, output):
    bench = SHARED_DATA / "reference/bench.sql.gz"
    plan = [*QWSYNC, "plan", pack, "--bench", bench, "-o", output, "--create-subjects", "--publish"]
    return {
        "inventory": [*QWSYNC, "inventory", pack, "--bench", bench],
        "plan": plan,
        "plan --fill-gaps": [*plan, "--fill-gaps"],
    }


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000]
    first = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            pack, output = Path(folder, "pack.jsonl"), Path(folder, "plan.json")
            pack.write_text("".join(json.dumps(record) + "\n" for record in records(size)))
            for name, command in commands(pack, output).items():
                output.unlink(missing_ok=True)
                cost = run(command)
                growth = cost.cpu / first.setdefault(name, cost).cpu / (size / sizes[0])
                print(f"{size:>9,} {name:<18}{cost}  CPU per record x{growth:.2f}", flush=True)


if __name__ == "__main__":
    main()
