"""`dupes` on the trivia bank beside datasketch's MinHash LSH, and on banks made to be slow.

python -m benchmarks.dupes [ROUNDS]
"""

import gzip
import json
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, SHARED_DATA, compare

TRIVIA = SHARED_DATA / "trivia" / "opentriviaqa.jsonl.gz"
SIZE = 50_000


def read_trivia():
    with gzip.open(TRIVIA, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def minhash_lsh():
    """Word sets, 128 permutations, threshold 0.5. `generator` is datasketch's fast path."""
    from datasketch import MinHash, MinHashLSH

    word_sets = (
        {word.encode() for word in re.findall(r"\w+", question["stem"].lower())}
        for question in read_trivia()
    )
    index = MinHashLSH(threshold=0.5, num_perm=128)
    pairs = 0
    for at, sketch in enumerate(MinHash.generator(word_sets, num_perm=128)):
        pairs += len(index.query(sketch))
        index.insert(at, sketch)
    print(pairs)


def hard_banks():
    stems = [question["stem"] for question in read_trivia()]
    true = {"choices": ["True", "False"], "correct_idx": 0}
    return {
        "all True": ({"stem": stems[n % len(stems)], **true} for n in range(SIZE)),
        "all True, one frame": (
            {"stem": f"The number {n % 250} is smaller than {250 + n // 250}.", **true}
            for n in range(SIZE)
        ),
        "copies of one question": [next(read_trivia())] * SIZE,
    }


def write_bank(path, questions):
    with path.open("w", encoding="utf-8") as file:
        for question in questions:
            fields = {name: question[name] for name in ("stem", "choices", "correct_idx")}
            file.write(json.dumps(fields) + "\n")


def main(rounds):
    def dupes(path):
        return [*QWSYNC, "dupes", str(path), "--format", "json"]

    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "datasketch MinHash LSH": [sys.executable, "-m", "benchmarks.dupes", "minhash"],
            "dupes: trivia": dupes(TRIVIA),
        }
        for number, (name, questions) in enumerate(hard_banks().items()):
            path = Path(folder, f"bank{number}.jsonl")
            write_bank(path, questions)
            commands[f"dupes: {SIZE:,} {name}"] = dupes(path)
        costs = compare(commands, rounds)
    baseline, trivia, *hard = costs.values()
    print(f"trivia / datasketch, CPU: {trivia.cpu / baseline.cpu:.2f} (aim: 0.6 or less)")
    slowest = max(cost.cpu for cost in hard)
    print(f"slowest made bank / trivia, CPU: {slowest / trivia.cpu:.2f} (aim: 3 or less)")


if __name__ == "__main__":
    if sys.argv[1:] == ["minhash"]:
        minhash_lsh()
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 2)
