"""`languages` from 10,000 questions to 100,000, and what the label check adds to an audit.

Targets: at most 12 times the time, in 1.5 GB; the check adds at most a quarter.
Give another smaller size as an argument. `--quality` scores the shared bank instead.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks import synthetic
from benchmarks.measure import QWSYNC, compare
from tests.support.site.host import Host
from tests.support.translations import (
    planted,
    scores_on,
    scores_on_the_shared_bank,
    shared_questions,
)

_WITHOUT_LABEL_CHECK = """
from qwsync.audit import labels
from qwsync.cli import main
labels._measure_wrong_labels = lambda *arguments: {}
main()
"""
_OTHER_LETTERS = {
    "de": str.maketrans("aeioubdgkmnprst", "ouaeitsrpnmkgdb"),
    "fr": str.maketrans("aeioubdgkmnprst", "iouaekmnprstbdg"),
}


def with_translations(count):
    """Half of the English questions get each other language, in which half of the words differ."""
    rng = random.Random(1)
    for one in synthetic.questions(count):
        yield one
        for lang in _OTHER_LETTERS:
            if one.lang == "en" and rng.random() < 0.5:
                words = [_translated(word, lang) for word in one.words]
                choices = tuple(_translated(choice, lang) for choice in one.choices)
                stem = synthetic.FRAMES[lang][one.frame].format(*words)
                yield replace(one, stem=stem, choices=choices, lang=lang)


def _translated(text, lang):
    return text.translate(_OTHER_LETTERS[lang]) if sum(text.encode()) % 2 else text


def speed(small):
    with Host() as host, tempfile.TemporaryDirectory() as folder:
        dumps = {}
        for count in (small, 10 * small):
            site = synthetic.fill_with(host.site(), islice(with_translations(count), count))
            dumps[count] = site.dump(Path(folder, f"{count}.sql"))
        subprocess.run([*QWSYNC, "languages", "--bench", dumps[small]], capture_output=True)
        runs = {f"languages, {n:,}": [*QWSYNC, "languages", "--bench", dumps[n]] for n in dumps}
        first, second = compare(runs, rounds=1).values()
        print(f"CPU x{second.cpu / first.cpu:.2f}\n")
        for count, dump in dumps.items():
            audit = ["audit", "--bench", dump]
            without = [sys.executable, "-c", _WITHOUT_LABEL_CHECK, *audit]
            runs = {
                f"audit without the label check, {count:,}": without,
                f"whole audit, {count:,}": [*QWSYNC, *audit],
            }
            first, second = compare(runs).values()
            print(f"CPU x{second.cpu / first.cpu:.2f}\n")


def halves(seed):
    """The shared bank mended, split in two, and given other faults. Each half has its truth."""
    rng, want = random.Random(seed), planted()
    mended = {
        one.ref: replace(
            one,
            lang=want["wrong_lang"].get(one.ref, one.lang),
            correct_idx=want["wrong_key"].get(one.ref, one.correct_idx),
        )
        for one in shared_questions("translations/bank.jsonl.gz")
    }
    alone = mended.keys() - {ref for group in want["groups"] for ref in group}
    groups = want["groups"] + [[ref] for ref in sorted(alone)]
    rng.shuffle(groups)
    for half in (groups[::2], groups[1::2]):
        bank = {ref: mended[ref] for group in half for ref in group}
        keys = [rng.choice(group) for group in half if len(group) > 1 and rng.random() < 0.1]
        labels = [ref for ref in bank if rng.random() < 0.05]
        for ref in keys:
            moved = (bank[ref].correct_idx + rng.randint(1, 3)) % 4
            bank[ref] = replace(bank[ref], correct_idx=moved)
        for ref in labels:
            others = sorted({"de", "en", "es", "fr"} - {bank[ref].lang})
            bank[ref] = replace(bank[ref], lang=rng.choice(others))
        truth = {"groups": half, "wrong_key": dict.fromkeys(keys), "wrong_lang": labels}
        yield rng.sample(list(bank.values()), len(bank)), truth


def scores_on_half(questions, truth, embed):
    names = ("stem", "choices", "correct_idx", "lang", "difficulty")
    lines = (json.dumps({name: getattr(one, name) for name in names}) for one in questions)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "half.jsonl")).write_text("\n".join(lines), "utf-8")
        return scores_on(path, questions, truth, embed)


def quality():
    for embed in (False, True):
        print("--embed" if embed else "spelling alone")
        varied = [scores_on_half(*half, embed) for seed in range(3) for half in halves(seed)]
        for task, (precision, recall, f1) in scores_on_the_shared_bank(embed).items():
            low, *_, high = sorted(one[task][2] for one in varied)
            print(
                f"  {task:<8} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}; "
                f"{low:.3f} to {high:.3f} on {len(varied)} halves with other faults"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=10_000)
    parser.add_argument("--quality", action="store_true")
    arguments = parser.parse_args()
    quality() if arguments.quality else speed(arguments.size)
