"""Kill apply and rollback at random moments, and run them again. Target: no fault.

    python -m benchmarks.apply_kills [ROUNDS [SEED]]

A moment is one of the queries that WordPress makes in a whole run. Every second round loses its
journal, every fourth has MyISAM tables, and every fifth has more questions than one transaction.
Two rounds in five change subjects, on a site whose index holds slugs.
"""

import os
import random
import sys

from tests.support.site.host import Host
from tests.support.site.kills import VICTIMS, Course, SubjectCourse


def play(number, course, site, chance):
    """Kill one apply and one rollback. Returns the number of faults."""
    victim = VICTIMS[number % 3]
    engine = "MyISAM" if number % 4 == 3 else "InnoDB"
    course.set_up(site, engine)
    faults = 0
    for command, queries in course.queries.items():
        moment = chance.randint(1, queries)
        try:
            status, report = course.kill_and_resume(
                victim, moment, command, site, engine, loses_journal=number % 2 == 0
            )
            outcome = f"exit {status:2}, {report.metrics[f'{command}.already_done']:3} were done"
        except AssertionError as error:
            faults += 1
            outcome = f"FAULT: {error!r}"
        print(f"{command:8} {engine} {victim:10} at {moment:4}/{queries:4}: {outcome}", flush=True)
    return faults


def main(rounds=20, seed=1):
    chance = random.Random(seed)
    faults = 0
    with Host() as host:
        os.environ["PHP_INI_SCAN_DIR"] = host.cache_compiled_php()
        small, large, subjects = Course(host, 12), Course(host, 230), SubjectCourse(host)
        courses = (small, subjects, small, subjects, large)
        for number in range(rounds):
            site = host.site()
            faults += play(number, courses[number % 5], site, chance)
            site.remove()
    print(f"{rounds} kills each of apply and rollback: {faults} faults")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
