"""Editors on a real site, and writers in a real git clone."""

import json
import random
import re
import subprocess
from collections import Counter

import yaml

from qwsync import api
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.fields import post_fields
from tests.support import needs
from tests.support.site.wordpress import PHP_FILES, _php_value

# Made-up words would now and then be held as another language.
_ENGLISH = re.findall(
    r"\w+",
    """anchor apple badger barley basket beach blanket bread bridge brother bucket butter candle
    castle cheese church cloud copper daughter drawer eagle earth elbow farmer feather field flower
    forest garden ghost glove goat hammer harbour hedge honey horse island jacket kettle kitchen
    knife ladder leather lightning meadow mirror monkey morning mountain needle neighbour night
    orchard otter oyster pepper pillow pocket queen rabbit river saddle sailor shadow sheep shield
    shoulder silver smoke sparrow spider spoon stone straw summer sword teacher thread thunder tower
    uncle valley village wagon walnut weather whale wheat wheel whistle willow window winter
    wool""",
)


def url_of(site):
    return site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")


def words(seed, count):
    return " ".join(random.Random(seed).sample(_ENGLISH, count))


def question(name, **changes):
    """A question that is like no other. Its stem starts with its name."""
    return {
        "status": "publish",
        "lang": "en",
        "difficulty": "easy",
        "subjects": ["art"],
        "stem": f"{name} {words(name, 9)}?",
        "choices": [words(f"{name} {number}", 2) for number in range(3)],
        "explanation": "base",
        **changes,
    }


def edit_site(site, *edits):
    """An edit without an `id` makes a question. The status `deleted` removes one for good."""
    whole = [one if "id" in one else {"type": "multiple", "correct_idx": 0, **one} for one in edits]
    script = _php_value(str(PHP_FILES / "edit-questions.php"))
    return json.loads(site.php(f"$edits = {_php_value(whole)}; require {script};"))


def seed(site, *names):
    """Post IDs by name. They were last saved long ago, so that any edit has a later date."""
    ids = edit_site(site, *map(question, names))
    site.sql("UPDATE wp_posts SET post_modified = '2020-01-01', post_modified_gmt = post_modified")
    return dict(zip(names, ids, strict=True))


def clone_site(site, empty):
    """`empty` becomes a copy of the site, under its own address."""
    home = empty.home_url
    empty.copy_from(site)
    empty.sql(
        "UPDATE wp_options SET option_value = %s WHERE option_name IN ('home', 'siteurl')", [home]
    )
    return empty


def read_bench(site):
    return load_bench(BenchSettings(url=url_of(site)), Config())


def on_site(site):
    """The fields of the questions that are not in the trash, by name."""
    bench = read_bench(site)
    live = [post_fields(bench, post) for post in bench.posts if post.status != "trash"]
    by_name = {fields.stem.split()[0]: fields for fields in live}
    assert len(by_name) == len(live), "a question was doubled"
    return by_name


def subjects_on(site):
    bench = read_bench(site)
    return {one.slug: (one.name, bench.slug_by_id.get(one.parent)) for one in bench.subjects}


def apply(report, site, force=True):
    done = api.apply(report.output, bench=api.Target(wp=site.wp_command), confirm=True, force=force)
    assert not done.fails(), done.findings
    return done


def work_in(report):
    """A plan's actions, without the skips."""
    return Counter(row.action for row in report.actions if row.action != "skip")


def rules_of(report):
    return {finding.rule for finding in report.findings}


class Checkout:
    """A pulled folder. `bench` is a site, or a file."""

    def __init__(self, path, bench):
        self.path, self.bench = path, url_of(bench) if hasattr(bench, "sql") else bench

    def pull(self, **options):
        return api.pull(self.path, **{"bench": self.bench, **options})

    def plan(self, **options):
        output = self.path.with_name(f"{self.path.name}.json")
        output.unlink(missing_ok=True)
        return api.plan(self.path, **{"output": output, "bench": self.bench, **options})

    def bytes(self):
        paths = (one for one in self.path.rglob("*") if one.is_file() and ".git" not in one.parts)
        return {str(one.relative_to(self.path)): one.read_bytes() for one in paths}

    def files(self):
        """Each question's file, by name."""
        paths = sorted(self.path.glob("questions/**/*.yaml"))
        by_name = {_values(path)["stem"].split()[0]: path for path in paths}
        assert len(by_name) == len(paths), "a question has two files"
        return by_name

    def file(self, name):
        paths = self.path.glob("questions/**/*.yaml")
        (path,) = (one for one in paths if _values(one)["stem"].split()[0] == name)
        return path

    def questions(self):
        return {name: _values(path) for name, path in self.files().items()}

    def edit(self, name, **changes):
        """Only the lines of these keys change."""
        path = self.file(name)
        lines = path.read_text().splitlines()
        for key, value in changes.items():
            (at,) = (at for at, line in enumerate(lines) if line.startswith(f"{key}:"))
            text = f"[{', '.join(value)}]" if key == "subjects" else value
            lines[at] = f"{key}: {text}"
        path.write_text("\n".join([*lines, ""]))

    def add(self, name, **changes):
        values = question(name, **changes)
        values["answer"] = values["choices"][0]
        path = self.path / "questions" / f"{name}.yaml"
        path.parent.mkdir(exist_ok=True)
        self.write(path, {key: value for key, value in values.items() if value})
        return path

    def write(self, path, values):
        path.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items()))

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@quiz.example"]
        command = [needs.program("git"), "-C", self.path, *identity, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    def commit(self):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def clone(self, path):
        self.commit()
        self.git("clone", "-q", ".", path)
        return Checkout(path, self.bench)

    def merge(self, other, check=True):
        self.commit()
        other.commit()
        self.git("pull", "-q", "--no-rebase", "--no-edit", other.path, "main", check=check)


def _values(path):
    return yaml.load(path.read_bytes(), yaml.CBaseLoader)
