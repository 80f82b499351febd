"""The tutorial's commands, typed into a shell beside a real site, print what the page shows."""

import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from qwsync.demo.site import sample_rows
from tests.support.cli import assert_no_crash
from tests.support.needs import PROJECT

TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d")


def steps():
    """Each command of the page, with the lines that follow it."""
    page = (PROJECT / "docs/tutorial.md").read_text("utf-8")
    for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield step.partition("\n")[::2]


def load_sample(site):
    """Give a real site the rows of the demo's bench, with its faults."""

    def insert(table, columns, rows):
        with site.connect() as connection, connection.cursor() as cursor:
            cursor.execute("SET sql_mode = ''")  # WordPress has text columns with no default
            marks = ", ".join(["%s"] * len(columns.split(",")))
            cursor.executemany(f"REPLACE INTO wp_{table} ({columns}) VALUES ({marks})", list(rows))

    rows = sample_rows()
    for table in "terms", "term_taxonomy", "term_relationships":
        site.sql(f"DELETE FROM wp_{table}")
    site.sql(
        "UPDATE wp_options SET option_value = %s WHERE option_name IN ('home', 'siteurl')",
        [rows.origin.home_url],
    )
    insert("terms", "term_id, name, slug", ((t.term_id, t.name, t.slug) for t in rows.terms))
    insert(
        "term_taxonomy",
        "term_taxonomy_id, term_id, taxonomy, parent",
        ((t.term_taxonomy_id, t.term_id, t.taxonomy, t.parent) for t in rows.terms),
    )
    insert(
        "posts",
        "ID, post_type, post_status, post_title, post_content",
        ((p.id, "qw_question", p.status, p.title, p.content) for p in rows.questions),
    )
    insert("postmeta", "meta_id, post_id, meta_key, meta_value", rows.meta)
    insert("term_relationships", "object_id, term_taxonomy_id", rows.links)
    for table in rows.index, rows.subject_rows:
        values = zip(*table.columns.values(), strict=True)
        insert(table.name.removeprefix("wp_"), ", ".join(table.columns), values)


def is_shown_by(shown, printed):
    """A line of just `…` stands for any lines."""
    parts = re.split(r"^…\n", TIME.sub("*", shown), flags=re.MULTILINE)
    return re.fullmatch(".*".join(map(re.escape, parts)), TIME.sub("*", printed), re.DOTALL)


def test_the_tutorial_leads_from_a_dump_to_an_import_and_back(site, tmp_path):
    load_sample(site)
    shutil.copy(files("qwsync.demo") / "corpora/history-pack.csv", "history-pack.csv")
    wp = tmp_path / "bin/wp"
    wp.parent.mkdir()
    wp.write_text(f'#!/bin/sh\nexec {site.wp_command} "$@"\n')
    wp.chmod(0o755)
    path = os.pathsep.join([str(wp.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    live = (
        "SELECT COUNT(*) FROM wp_posts WHERE post_type = 'qw_question' AND post_status = 'publish'"
    )
    published = []
    for command, shown in steps():
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            env=os.environ | {"PATH": path},
            input="",
            capture_output=True,
            encoding="utf-8",
        )
        assert_no_crash(done.stdout)
        assert done.returncode in (0, 1), done.stdout
        assert is_shown_by(shown, done.stdout), f"$ {command}\n{done.stdout}"
        published.append(site.sql(live)[0][0])
    assert published[0] == published[-1] < max(published)
