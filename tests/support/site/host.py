"""A MariaDB server that installs WordPress once, and copies that install for each new site."""

import re
import secrets

from tests.support.site.database import MariaDB
from tests.support.site.wordpress import STANDIN, Site

TEMPLATE_PREFIX = "wp_"


class Host(MariaDB):
    def __init__(self):
        super().__init__()
        try:
            self._template = self._install()
        except BaseException:
            self.stop()
            raise

    def site(self, prefix="wp_", charset="utf8mb4", db_charset=None):
        """`charset` is the tables'. `db_charset` is DB_CHARSET, and by default the same."""
        site = Site(self, prefix, charset, db_charset or charset.replace("utf8mb3", "utf8"))
        with site.connect() as connection, connection.cursor() as cursor:
            for table in self._template.tables():
                self._copy_table(cursor, table, prefix, charset)
            # WordPress puts the table prefix into some of its keys, too.
            for table, column in (("options", "option_name"), ("usermeta", "meta_key")):
                cursor.execute(
                    f"UPDATE {prefix}{table} SET {column} = CONCAT(%s, SUBSTRING({column}, %s))"
                    f" WHERE {column} IN ('wp_user_roles', 'wp_capabilities', 'wp_user_level')",
                    [prefix, len(TEMPLATE_PREFIX) + 1],
                )
            cursor.execute(
                f"UPDATE {prefix}options SET option_value = %s"
                " WHERE option_name IN ('home', 'siteurl')",
                [f"https://{site.database}.example"],
            )
        return site

    def cache_compiled_php(self):
        """Returns a PHP_INI_SCAN_DIR under which a boot costs a third. Not for timing anything."""
        folder = self.folder / "php"
        folder.mkdir()
        settings = ["enable_cli=1", "file_cache_only=1", f"file_cache={folder}"]
        (folder / "cache.ini").write_text("".join(f"opcache.{line}\n" for line in settings))
        return f":{folder}"  # The empty entry keeps PHP's usual folder.

    def _install(self):
        site = Site(self, TEMPLATE_PREFIX, "utf8mb4", "utf8mb4")
        site.wp(
            "core",
            "install",
            "--url=https://template.example",
            "--title=Test bench",
            "--admin_user=admin",
            f"--admin_password={secrets.token_hex(8)}",
            "--admin_email=admin@template.example",
            "--skip-email",
        )
        site.wp("plugin", "activate", STANDIN.name)
        site.wp("site", "empty", "--yes")
        # A boot with nothing else to do leaves the transients and cron events of a site in use.
        site.php("")
        return site

    def _copy_table(self, cursor, table, prefix, charset):
        source = f"{self._template.database}.{table}"
        name = prefix + table.removeprefix(TEMPLATE_PREFIX)
        cursor.execute(f"SHOW CREATE TABLE {source}")
        definition = cursor.fetchone()[1].replace(f"`{table}`", f"`{name}`", 1)
        if charset != "utf8mb4":
            definition = re.sub(r"CHARSET=\w+( COLLATE=\w+)?", f"CHARSET={charset}", definition)
        cursor.execute(definition)
        cursor.execute(f"INSERT INTO {name} SELECT * FROM {source}")
