"""Apply 2,000 questions onto 9,069, beside a tuned PHP loop. Target: at most 0.9 times.

    python -m benchmarks.apply_speed [ROUNDS [NEW]]

qwsync's time holds its start, its checks, and its reading of the bench before and after.
"""

import json
import shlex
import statistics
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks import measure
from tests.support.site.host import Host
from tests.support.site.plans import create, read_site, save_plan, seed

PRESENT, NEW = 9069, 2000
SUBJECTS = [f"subject-{number}" for number in range(40)]
WORDS = ["river", "king", "metal", "planet", "novel", "opera", "island", "treaty"]

# One call; draft, terms, publish; 200 a transaction; deferred term counts; a slug for each post.
TUNED_LOOP = """<?php
global $wpdb;
$ids = array_column(get_terms(['hide_empty' => false]), 'term_id', 'slug');
wp_defer_term_counting(true);
foreach (array_chunk(json_decode(file_get_contents($args[0]), true), 200, true) as $batch) {
    $wpdb->query('START TRANSACTION');
    foreach ($batch as $number => $q) {
        $id = wp_insert_post(wp_slash([
            'post_type' => 'qw_question', 'post_status' => 'draft', 'post_name' => "q-$number",
            'post_title' => $q['stem'], 'post_content' => $q['stem'],
            'meta_input' => [
                'qw_type' => $q['type'], 'qw_choices' => $q['choices'],
                'qw_correct_idx' => $q['correct_idx'], 'qw_explanation' => $q['explanation'],
                'qw_lang' => $q['lang'], 'qw_source' => 'pack',
            ],
        ]));
        wp_set_object_terms($id, [$ids[$q['difficulty']]], 'qw_difficulty');
        wp_set_object_terms($id, [$ids[$q['subjects'][0]]], 'qw_subject');
        wp_update_post(['ID' => $id, 'post_status' => 'publish']);
    }
    $wpdb->query('COMMIT');
    wp_cache_flush();
}
wp_defer_term_counting(false);
"""

# Copies of question 1 with their own stems and subjects: far quicker than saving each.
FILL = (
    "INSERT INTO wp_posts (ID, post_type, post_status, post_name, post_title, post_content,"
    " post_excerpt, to_ping, pinged, post_content_filtered)"
    " SELECT seq, 'qw_question', 'publish', CONCAT('old-', seq), stem, stem, '', '', '', ''"
    " FROM (SELECT seq, CONCAT('Which of these is known as ', MD5(seq), '?') stem FROM {ids}) s",
    "INSERT INTO wp_postmeta (post_id, meta_key, meta_value) SELECT seq, meta_key, meta_value"
    " FROM {ids}, wp_postmeta WHERE post_id = 1 AND meta_key LIKE 'qw%' ORDER BY seq",
    "INSERT INTO wp_term_relationships (object_id, term_taxonomy_id)"
    " SELECT seq, term_taxonomy_id FROM {ids}, wp_term_taxonomy JOIN wp_terms USING (term_id)"
    " WHERE slug IN (CONCAT('subject-', seq % 40), 'normal')",
)


def make_bench(host):
    site = host.site()
    seed(site, 1, subjects=tuple(sorted(SUBJECTS)))
    site.wp("term", "create", "qw_difficulty", "hard")
    site.wp("term", "create", "qw_difficulty", "easy")
    for statement in FILL:
        site.sql(statement.format(ids=f"seq_2_to_{PRESENT}"))
    site.wp("qwizz", "reindex")
    return site


def new_question(number):
    words = " ".join(WORDS[number // 8**place % 8] for place in range(4))
    stem = f"Which name is given to the {words} of the year {number}?"
    return create(number, stem=stem, subjects=(SUBJECTS[number % 40],))


def server_seconds(host):
    fields = Path(f"/proc/{host.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def main(rounds=1, new=NEW):
    with Host() as host:
        original, site = make_bench(host), host.site()
        steps = [new_question(number) for number in range(new)]
        plan = save_plan(site.path / "plan.json", original, steps)
        loop, data = site.path / "loop.php", site.path / "questions.json"
        loop.write_text(TUNED_LOOP)
        data.write_text(json.dumps([asdict(step.after) for step in steps]))
        commands = {
            "tuned PHP loop": [*shlex.split(site.wp_command), "eval-file", loop, data],
            "qwsync apply": [*measure.QWSYNC, "apply", plan, "--wp", site.wp_command, "--yes"],
        }
        runs = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                site.copy_from(original)
                started = server_seconds(host)
                cost = measure.run(command, allowed=(0,))
                runs[name].append((cost.wall, cost.cpu, server_seconds(host) - started))
                assert sum(row.valid for row in read_site(site).tables.index) == PRESENT + new
    medians = {name: list(map(statistics.median, zip(*runs[name], strict=True))) for name in runs}
    base_wall, *base_cpu = medians["tuned PHP loop"]
    for name, (wall, cpu, server) in medians.items():
        print(
            f"{name:<16}{wall:6.2f} s wall x{wall / base_wall:.2f}   {cpu:6.2f} s CPU"
            f" + {server:5.2f} in the database x{(cpu + server) / sum(base_cpu):.2f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
