"""Find a site's table prefix among a database's table names."""

from collections.abc import Collection

from qwsync.bench.rows import CORE_TABLES, INDEX_TABLE
from qwsync.core.errors import QwsyncError
from qwsync.core.words import listed


def choose_prefix(tables: Collection[str], given: str | None, where: str) -> str:
    """The given prefix or the only one there is, once all its core tables are known to exist."""
    candidates = _candidates(tables)
    if given is not None and given not in candidates:
        others = f" It has {listed(candidates)}." if candidates else ""
        raise QwsyncError(f"{where} has no WordPress tables with the prefix {given}.{others}")
    if not candidates:
        raise QwsyncError(
            f"{where} has no WordPress tables. Check that it is the site's database, "
            "and that its tables may be read."
        )
    if given is None and len(candidates) > 1:
        with_plugin = [prefix for prefix in candidates if prefix + INDEX_TABLE in tables]
        hint = f" QuizWizz's tables are in {listed(with_plugin)}." if with_plugin else ""
        raise QwsyncError(
            f"{where} holds several sites: {listed(candidates, 30)}.{hint} Choose with --prefix."
        )
    prefix = candidates[0] if given is None else given
    missing = [prefix + table for table in CORE_TABLES if prefix + table not in tables]
    if missing:
        raise QwsyncError(
            f"{where} lacks {listed(missing)}, which an audit needs. If the site has it, "
            "grant SELECT on it, or include it in the dump."
        )
    return prefix


def _candidates(tables: Collection[str]) -> list[str]:
    """Prefixes with two or more of our tables: other plugins have tables like `wp_x_posts`."""
    ours = (*CORE_TABLES, INDEX_TABLE)
    prefixes = {
        table.removesuffix(name) for table in tables for name in ours if table.endswith(name)
    }
    scores = {prefix: sum(prefix + name in tables for name in ours) for prefix in prefixes}
    sites = [prefix for prefix, score in scores.items() if score > len(ours) // 2]
    return sorted(sites or [prefix for prefix, score in scores.items() if score >= 2])
