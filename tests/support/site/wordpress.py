"""One WordPress site: its own folder and database, sharing the cached core files."""

import base64
import json
import os
import re
import shlex
import shutil
from pathlib import Path

from tests.support.site import downloads
from tests.support.site.database import Database
from tests.support.site.processes import IS_ROOT, program, run

PHP_FILES = Path(__file__).parent / "php"
STANDIN = Path(__file__).resolve().parents[3] / "docker" / "quizwizz-standin"
BENCH_TABLES = (
    "posts",
    "postmeta",
    "terms",
    "term_taxonomy",
    "term_relationships",
    "qwizz_question_index",
    "qwizz_question_subjects",
)


def _php_value(value):
    encoded = base64.b64encode(json.dumps(value).encode()).decode()
    return f"json_decode(base64_decode('{encoded}'), true)"


class Site(Database):
    def __init__(self, server, prefix, charset, db_charset):
        super().__init__(server, charset)
        self.prefix = prefix
        self.path = server.folder / self.database
        files = downloads.wordpress_files()
        self._wp = [program("php"), str(files / downloads.WP_CLI), f"--path={self.path}"]
        if IS_ROOT:
            self._wp.append("--allow-root")
        self.wp_command = shlex.join(self._wp)
        self._constants = {
            "DB_NAME": self.database,
            "DB_USER": "root",
            "DB_PASSWORD": "",
            "DB_HOST": f"localhost:{server.socket}",
            "DB_CHARSET": db_charset,
            "DB_COLLATE": "",
            "DISABLE_WP_CRON": True,
            "WP_HTTP_BLOCK_EXTERNAL": True,
        }
        self._lay_out(files)
        self._write_config()

    @property
    def home_url(self):
        query = f"SELECT option_value FROM {self.prefix}options WHERE option_name = 'home'"
        return self.sql(query)[0][0]

    def wp(self, *args, stdin=None):
        data = stdin.encode() if isinstance(stdin, str) else stdin or b""
        return run([*self._wp, *args], stdin=data).decode(errors="replace")

    def php(self, code):
        """Run PHP inside WordPress. The opening tag is optional, and $wpdb is in scope."""
        code = code.lstrip().removeprefix("<?php")
        return self.wp("eval-file", "-", stdin=f"<?php global $wpdb; {code}")

    def define(self, name, value):
        self._constants[name] = value
        self._write_config()

    def add_mu_plugin(self, name, php):
        """The opening tag is optional. Text before one is kept, as a careless plugin's would be."""
        path = self.path / "wp-content" / "mu-plugins" / f"{name.removesuffix('.php')}.php"
        path.write_text(php if "<?php" in php else f"<?php\n{php}", encoding="utf-8")
        return path

    def add_question(
        self,
        stem,
        choices,
        correct_idx=0,
        *,
        status="publish",
        lang="en",
        difficulty="easy",
        subjects=(),
        explanation="",
        type=None,
    ):
        """Subjects are slugs, created as needed. True and False make a boolean question."""
        is_boolean = sorted(str(choice).lower() for choice in choices) == ["false", "true"]
        question = {
            "stem": stem,
            "status": status,
            "terms": {
                "qw_difficulty": [difficulty] if difficulty else [],
                "qw_subject": list(subjects),
            },
            "meta": {
                "qw_type": type or ("boolean" if is_boolean else "multiple"),
                "qw_choices": choices,
                "qw_correct_idx": correct_idx,
                "qw_explanation": explanation,
                "qw_lang": lang,
                "qw_source": "manual",
            },
        }
        script = _php_value(str(PHP_FILES / "add-question.php"))
        printed = self.php(f"$question = {_php_value(question)}; require {script};")
        return int(re.search(r"^created (\d+)$", printed, re.MULTILINE)[1])

    def export_wxr(self, path, *extra_args):
        path = Path(path)
        path.write_bytes(run([*self._wp, "export", "--stdout", *extra_args]))
        return path

    def expire_transients(self):
        """Make the next boot want to write, as it does on a site that has been idle."""
        self.sql(
            f"UPDATE {self.prefix}options SET option_value = '1'"
            " WHERE option_name REGEXP '^_(site_)?transient_timeout_'"
        )

    def use_myisam(self):
        """Tables with no transactions, as old sites have."""
        for table in (*BENCH_TABLES, "termmeta"):
            self.sql(f"ALTER TABLE {self.prefix}{table} ENGINE=MyISAM")

    def copy_from(self, other):
        """Become a copy of another site with the same prefix, home URL included."""
        for table in other.tables():
            self.sql(f"TRUNCATE {table}")
            self.sql(f"INSERT INTO {table} SELECT * FROM {other.database}.{table}")

    def load_bench(self, dump_path):
        source = Database(self.server)
        try:
            source.load_dump(dump_path)
            self._take_bench(source)
        finally:
            source.drop()

    def remove(self):
        self.drop()
        shutil.rmtree(self.path, ignore_errors=True)

    def _take_bench(self, source):
        tables = source.tables()
        (prefix,) = [name.removesuffix("postmeta") for name in tables if name.endswith("postmeta")]
        for table in BENCH_TABLES:
            ours = self.prefix + table
            self.sql(f"DROP TABLE IF EXISTS {ours}")
            if prefix + table in tables:
                self.sql(f"RENAME TABLE {source.database}.{prefix}{table} TO {ours}")
        options = f"{self.prefix}options"
        # WordPress keeps the old terms' hierarchy in an option.
        self.sql(f"DELETE FROM {options} WHERE option_name = 'qw_subject_children'")
        if f"{prefix}options" in tables:
            self.sql(
                f"UPDATE {options} ours"
                f" JOIN {source.database}.{prefix}options theirs"
                " ON BINARY ours.option_name = BINARY theirs.option_name"
                " SET ours.option_value = theirs.option_value"
                " WHERE ours.option_name IN ('home', 'siteurl')"
            )

    def _lay_out(self, files):
        core = Path(os.environ.get("QWSYNC_TEST_WORDPRESS") or files / downloads.CORE)
        content = self.path / "wp-content"
        (content / "mu-plugins").mkdir(parents=True)
        for script in core.glob("*.php"):
            shutil.copy(script, self.path)
        for shared in ("wp-admin", "wp-includes", "wp-content/themes"):
            (self.path / shared).symlink_to(core / shared)
        shutil.copytree(STANDIN, content / "plugins" / STANDIN.name)
        (content / "plugins" / downloads.IMPORTER).symlink_to(files / downloads.IMPORTER)
        shutil.copy(PHP_FILES / "no-network.php", content / "mu-plugins")

    def _write_config(self):
        lines = ["<?php"]
        for name, value in self._constants.items():
            lines.append(f"define('{name}', {_php_value(value)});")
        lines.append(f"$table_prefix = '{self.prefix}';")
        lines.append("defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');")
        lines.append("require_once ABSPATH . 'wp-settings.php';\n")
        (self.path / "wp-config.php").write_text("\n".join(lines))
