"""`screen templates`: quality on labelled texts, false alarms on real stems, and growth in time.

    python -m benchmarks.templates [quality] [stems] [growth] [shapes]

`shapes`, which is not run by default, times more varied, very long and identical texts.
"""

import gzip
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from benchmarks.measure import QWSYNC, SHARED_DATA, run
from qwsync import api
from qwsync.screens.templates.lists import read_list
from qwsync.screens.templates.texts import runs_of, tokens_of

LABELS = SHARED_DATA / "templates" / "dev.jsonl"
LIST = SHARED_DATA / "templates" / "templates.txt"
TRIVIA = SHARED_DATA / "trivia" / "opentriviaqa.jsonl.gz"


def quality(folder):
    training = {"train": LABELS, "forest": folder / "forest.json"}
    cases = {
        "list, no mining": (0.70, {"templates": LIST, "mine": False}),
        "list and mining": (0.80, {"templates": LIST}),
        "mining alone": (0.60, {}),
        "forest, out of fold": (0.70, {"templates": LIST, "mine": False, **training}),
    }
    for name, (least_recall, options) in cases.items():
        metrics = api.screen_templates(evaluate=LABELS, **options).metrics
        precision, recall = metrics["templates.precision"], metrics["templates.recall"]
        verdict = "met" if precision >= 0.97 and recall >= least_recall else "MISSED"
        print(
            f"{name:<22}precision {precision:.2f} recall {recall:.2f}  "
            f"target 0.97, {least_recall:.2f}: {verdict}"
        )


def stems(folder):
    table = write(folder, ({"prompt": "", "text": stem, "kind": "stem"} for stem in trivia_stems()))
    metrics = api.screen_templates(responses=table, templates=LIST).metrics
    flagged, texts = metrics["templates.flagged"], metrics["templates.texts"]
    print(f"trivia stems flagged: {flagged} of {texts:,} (target: at most 5)")


def growth(folder):
    rows = list(varied_rows(100_000))
    print(f"{'10,000 texts, list alone, plain cdist':<44}{plain_cdist(rows[:10_000]):7.2f} s CPU")
    small = timed(folder, "10,000 texts, list and mining", rows[:10_000])
    large = timed(folder, "100,000 texts, list and mining", rows)
    print(f"10 times the texts take {large.cpu / small.cpu:.1f} times the CPU")


def shapes(folder):
    rng, real = random.Random(1), trivia_stems()
    rows = [{**row, "text": f"{row['text']} {rng.choice(real)}"} for row in varied_rows(10_000)]
    timed(folder, "10,000 texts, each with an added sentence", rows)
    words = " ".join(real).split()
    for size in (5_000, 15_000):
        texts = [" ".join(rng.choices(words, k=size)) for _ in range(2)]
        rows = [
            {"prompt": " ".join(rng.choices(words, k=size)), "text": texts[number % 2]}
            for number in range(6)
        ]
        timed(folder, f"6 texts and prompts of {size:,} words", rows)
    text = max((row["text"] for row in labelled_rows()), key=len)
    for count in (2_000, 20_000):
        rows = [{"prompt": f"Say what {number} is.", "text": text} for number in range(count)]
        timed(folder, f"{count:,} identical texts", rows)


def varied_rows(count):
    """The labelled texts, each with a prompt and a typo of its own."""
    rng, rows, real = random.Random(1), labelled_rows(), trivia_stems()
    for _ in range(count):
        row = rng.choice(rows)
        at = rng.randrange(len(row["text"]))
        text = f"{row['text'][:at]}{rng.choice('aeinrst')}{row['text'][at:]}"
        yield {"prompt": row["prompt"] and rng.choice(real), "text": text, "kind": row["kind"]}


def plain_cdist(rows):
    """Only the comparison of every window with every window of the list."""
    known = [" ".join(w) for piece in read_list(LIST).pieces for w in runs_of(piece.tokens, 5)]
    started = time.process_time()
    for start in range(0, len(rows), 100):
        tokens = (tokens_of(row["text"]) for row in rows[start : start + 100])
        windows = [" ".join(window) for one in tokens for window in runs_of(one, 5)]
        cdist(windows, known, scorer=Levenshtein.normalized_distance, score_cutoff=0.25)
    return time.process_time() - started


def timed(folder, name, rows):
    options = ["--responses", write(folder, rows), "--templates", LIST, "--format", "json"]
    cost = run([*QWSYNC, "screen", "templates", *options], allowed=(0,))
    print(f"{name:<44}{cost}", flush=True)
    return cost


def labelled_rows():
    return [json.loads(line) for line in LABELS.read_text(encoding="utf-8").splitlines()]


def trivia_stems():
    with gzip.open(TRIVIA, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["stem"] for line in lines]


def write(folder, rows):
    path = folder / "texts.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, stems, growth, shapes)}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or ("quality", "stems", "growth"):
            parts[chosen](Path(scratch))
