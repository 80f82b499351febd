"""Edits and changes to subjects on the real test site.

Each kind is applied and rolled back with a kill at a random query of either. Then the reference
corpora are imported, rolled up and filed by `suggest`. Target: at least 80 playable subjects.
"""

import argparse
import json
import random
import subprocess
import tempfile
from contextlib import chdir

from benchmarks.measure import QWSYNC, SHARED_DATA
from qwsync import api
from tests.support.site import curation, kills
from tests.support.site.host import Host


def killed(site, kinds, rounds, chance):
    query = curation.some_questions(curation.load_damaged(site), chance)
    for kind in kinds:
        curation.round_trip(site, kind, query)  # a first run takes more queries than later ones
        last = curation.round_trip(site, kind, query)
        for _ in range(rounds):
            kill_by = {
                command: (chance.choice(kills.VICTIMS), chance.randint(1, queries - 10))
                for command, queries in last.items()
            }
            curation.round_trip(site, kind, query, kill_by)
        print(f"{kind}: {2 * rounds} kills, and all is as before", flush=True)


def playable(site, sample, chance):
    """Through the command line. `sample` suggestions are printed, for someone to judge."""

    def typed(*words):
        command = [*QWSYNC, *words, "--wp", site.wp_command, "--format", "json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)

    site.load_bench(SHARED_DATA / "reference/bench.sql.gz")
    corpora = ["plan", SHARED_DATA / "reference/corpora", "--publish"]
    corpora += ["--assume-lang", "en", "--assume-difficulty", "normal"]
    key = "suff.subjects_can_satisfy"
    for words in (corpora, ["subjects", "roll-up"], ["subjects", "suggest", "--accept-all"]):
        planned = typed(*words, "-o", "plan.json")
        assert not typed("apply", "plan.json", "--yes")["findings"]
        audit = typed("audit", "--no-near")["metrics"]
        assert audit[key] == planned["metrics"][f"forecast.{key}"]
        published = audit["count.qw_question.publish"]
        print(f"{planned['command']}: {published:,} published, {audit[key]} playable", flush=True)
    again = typed(*corpora, "-o", "again.json")["metrics"]
    print(f"plan again: {again['plan.create']} to create, {again['plan.update']} to update")
    rows = chance.sample(planned["suggestions"], sample)
    shown = api.find("all", bench=curation.over_mysql(site)).questions
    questions = {one.ref: one for one in shown}
    for row in rows:
        one = questions[row["ref"]]
        print(f"{row['subject']}: {one.stem} ({one.choices[one.correct_idx]})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="of kills; 0 skips them")
    parser.add_argument("--kinds", nargs="+", choices=curation.COMMANDS, default=curation.COMMANDS)
    parser.add_argument("--no-import", action="store_true")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with Host() as host, tempfile.TemporaryDirectory() as folder, chdir(folder):
        if options.rounds:
            killed(host.site(), options.kinds, options.rounds, chance)
        if not options.no_import:
            playable(host.site(), options.sample, chance)


if __name__ == "__main__":
    main()
