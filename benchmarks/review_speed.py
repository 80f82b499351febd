"""Questions a minute with a judge that takes 1 s a reply, beside one call at a time.

Every check runs, every choice is explained, the cache is cold, and one key in ten is wrong, which
takes two more calls. Target: 100 a minute with --concurrency 8.
"""

import json
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, run
from tests.support.judge import ScriptedJudge
from tests.support.judge_minds import record, write_pack

QUESTIONS_BY_CONCURRENCY = {1: 10, 8: 120}


def full_question(number):
    return record(
        number,
        correct_idx=1 if number % 10 == 0 else 0,
        passage=f"Riddle {number} goes on for a while. " * 40,
        grade="3",
        standard="CCSS.ELA-LITERACY.RL.3.1",
        choice_explanations=[f"Read line {line} once more." for line in range(4)],
    )


def review(concurrency, count):
    with tempfile.TemporaryDirectory() as scratch, ScriptedJudge(delay=1) as judge:
        folder = Path(scratch)
        pack = write_pack([full_question(number) for number in range(count)], folder / "pack.jsonl")
        flags = ["--benchmark", pack, "--concurrency", str(concurrency), "--out", folder]
        cost = run([*QWSYNC, "screen", "review", pack, *judge.flags(), *flags], cwd=folder)
        metrics = json.loads((folder / "summary_report.json").read_text())["metrics"]
    assert (metrics["review.questions"], metrics["review.cached"]) == (count, 0)
    assert not any(value for key, value in metrics.items() if key.endswith(".not_applicable"))
    name = f"--concurrency {concurrency}: {count} questions, {metrics['review.calls']} calls"
    print(f"{name:<44}{cost}  {60 * count / cost.wall:4.0f} a minute", flush=True)


def main():
    for concurrency, count in QUESTIONS_BY_CONCURRENCY.items():
        review(concurrency, count)


if __name__ == "__main__":
    main()
