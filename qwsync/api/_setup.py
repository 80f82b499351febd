"""Setting up and looking up: `init`, `doctor` and `explain`."""

import difflib
import re
from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, as_target, without_password
from qwsync.audit.doctor import DoctorReport, run_doctor
from qwsync.bench.checkup import check_up
from qwsync.config import BenchSettings, Config, config_path, load_config, starter_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Rule
from qwsync.core.rules import all_rules
from qwsync.files import write_text
from qwsync.wordpress.process import redact

__all__ = ["doctor", "explain", "init"]


def init(bench: BenchArg = None, *, config: PathArg | None = None) -> Path:
    """Write a new config file and return its path. An existing one is never replaced."""
    path = config_path(config)
    if path.exists():
        raise QwsyncError(f"{path} exists already. Edit it, or move it away first.")
    given = Config().optional_bench(as_target(bench))
    write_text(path, starter_config(given and _without_secrets(given), path.parent))
    return path


def _without_secrets(bench: BenchSettings) -> BenchSettings:
    if bench.url:
        from qwsync.bench.mysql.address import parse_address

        parse_address(bench)  # refuses a malformed URL, where a password could be anywhere
        return bench.model_copy(update={"url": without_password(bench.url)})
    if ":" in (bench.ssh or "").removeprefix("ssh://").rpartition("@")[0]:
        raise QwsyncError("--ssh takes no password. Give user@host, and log in with a key.")
    literal_words = re.sub(r"\S*\$\S+", "", bench.wp or "")
    if redact(literal_words) != literal_words:
        raise QwsyncError(
            "The --wp command seems to hold a secret, which must not go into a file. "
            "Write it as an environment variable, such as $DB_PASSWORD."
        )
    return bench


def explain(rule: str) -> Rule:
    """A rule by its id, or by the metric key that counts it."""
    rules = all_rules()
    for name in (rule, rule.rpartition(".")[2]):
        if name in rules:
            return rules[name]
    close = difflib.get_close_matches(rule, rules) or sorted(rules)
    raise QwsyncError(f"There is no rule {rule!r}. Try one of: {', '.join(close)}.")


def doctor(bench: BenchArg = None, *, config: PathArg | None = None) -> DoctorReport:
    """Check that a bench can be audited, and list what qwsync assumes. Nothing is written."""
    settings = load_config(config)
    request = settings.request(None, None, "prog", "mixed")
    checkup = check_up(settings.bench(as_target(bench)), settings, request)
    return run_doctor(checkup, request, settings)
