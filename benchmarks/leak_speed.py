"""`screen leaks` on all of MMLU beside a plain loop for the six gaps. Target: at most 4 times."""

import csv
import gzip
import os
import re
import sys

from benchmarks.measure import QWSYNC, SHARED_DATA, compare
from qwsync.screens.english import STOPLIST

MMLU = SHARED_DATA / "exams/mmlu-test.csv.gz"
ABSTRACT = ("tion", "sion", "ment", "ness", "ity", "ism", "ance", "ence", "ology", "acy")
WORD, DIGIT = re.compile(r"[^\W\d_]{3,}"), re.compile(r"\d")


def content(text):
    return [word for word in WORD.findall(text) if word.lower() not in STOPLIST]


def folded(word):
    word = word.lower()
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word


def features(choice, in_stem):
    words = content(choice)
    distinct = {folded(word) for word in words}
    return (
        len(choice.strip()),
        len(words),
        len(distinct & in_stem) / len(distinct) if distinct else 0,
        any(word.lower().endswith(ABSTRACT) for word in words),
        bool(DIGIT.search(choice)),
        any(word[0].isupper() for word in words),
    )


def plain_gaps(rows):
    """The mean gaps of chars, words, echo, abstract, digit and proper. Tests check ours by it."""
    totals = [0.0] * 6
    for row in rows:
        in_stem = {folded(word) for word in content(row["stem"])}
        values = {letter: features(row[letter], in_stem) for letter in "abcd"}
        key = values.pop(row["answer"])
        for at in range(6):
            totals[at] += key[at] - sum(wrong[at] for wrong in values.values()) / 3
    return [total / len(rows) for total in totals]


def main():
    if sys.argv[1:] == ["--plain"]:
        with gzip.open(MMLU, "rt", encoding="utf-8", newline="") as file:
            print(plain_gaps(list(csv.DictReader(file))))
        return
    commands = {
        "a plain loop for the six gaps": [sys.executable, "-m", "benchmarks.leak_speed", "--plain"],
        "qwsync screen leaks": [*QWSYNC, "screen", "leaks", MMLU, "--assume-lang", "en"],
    }
    compare(commands, rounds=5, env={**os.environ, "OMP_NUM_THREADS": "1"})


if __name__ == "__main__":
    main()
