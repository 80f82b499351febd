"""Kill apply and rollback at random moments, and run them again. Target: no fault.

    python -m benchmarks.apply_kills [ROUNDS [SEED]]

A moment is one of the queries that WordPress makes in a whole run. Every fourth round has MyISAM
tables, where a kill undoes nothing. Every second one loses its journal.
"""

import random
import sys
from pathlib import Path

from tests.support.site import kills
from tests.support.site.host import Host
from tests.support.site.plans import create, run, save_plan, seed, update

CREATED, UPDATED = 205, 6  # just over one transaction


def make_steps(bench):
    steps = [create(number, subjects=("fresh", "old")) for number in range(CREATED)]
    for position, post in enumerate(bench.posts[:UPDATED]):
        values = {"choices": ("none", f"all {post.id}"), "correct_idx": 1, "subjects": ("fresh",)}
        steps.insert(position * 40, update(bench, post, **values))
    return steps


def kill_and_resume(victim, moment, command, plan, site, steps, expected, loses_journal):
    status = kills.run_and_kill(victim, moment, command, plan, site)
    kills.assert_none_half_made(site, steps)
    if loses_journal:
        Path(f"{plan}.journal").unlink(missing_ok=True)
    report = run(command, plan, site)
    assert not report.findings, report.findings
    bench = kills.assert_holds(site, expected)
    assert ("fresh" in bench.slug_by_id.values()) == (command == "apply")
    return f"exit {status:2}, {report.metrics[f'{command}.already_done']:3} were done"


def main(rounds=20, random_seed=1):
    chance = random.Random(random_seed)
    faults = 0
    with Host() as host:
        original, trial = host.site(), host.site()
        bench = seed(original, 4 * UPDATED, subjects=("old",))
        steps = make_steps(bench)
        plan = save_plan(original.path / "plan.json", original, steps, {"fresh": "Fresh"})
        before = kills.contents(bench)
        expected = {"apply": kills.after_steps(before, steps), "rollback": before}
        trial.copy_from(original)
        queries = {
            command: kills.count_queries(trial, lambda name=command: run(name, plan, trial))
            for command in expected
        }
        for number in range(rounds):
            site = host.site()
            site.copy_from(original)
            engine, whole = "InnoDB", steps
            if number % 4 == 3:
                site.use_myisam()
                engine, whole = "MyISAM", [step for step in steps if step.action == "create"]
            victim = kills.VICTIMS[number % 3]
            for command, result in expected.items():
                moment = chance.randint(1, queries[command])
                try:
                    outcome = kill_and_resume(
                        victim, moment, command, plan, site, whole, result, number % 2 == 0
                    )
                except AssertionError as error:
                    faults += 1
                    outcome = f"FAULT: {error!r}"
                place = f"query {moment:5} of {queries[command]:5}"
                print(f"{command:8} {engine} {victim:10} {place}: {outcome}", flush=True)
            site.remove()
    print(f"{rounds} kills each of apply and rollback: {faults} faults")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
