"""The command that repeats an audit, for its page. It holds no secret."""

import re
import shlex
from pathlib import Path

from qwsync.config import Config, Target
from qwsync.core.capacity import Request
from qwsync.corpus.model import Assume
from qwsync.wordpress.process import redact

# A pasted password can hold any character, so it runs to the last @.
_URL_PASSWORD = re.compile(r"(://[^:/]*):.*@", re.DOTALL)


def without_password(url: str) -> str:
    return _URL_PASSWORD.sub(r"\1@", url)


def audit_command_line(
    paths: list[Path],
    target: Target,
    request: Request,
    assume: Assume,
    config: Config,
    switches: dict[str, bool],
    baseline: Path | str | None = None,
) -> str:
    bench = target.bench or (None if target.wp else config.default_bench)
    flags: dict[str, object] = {
        "--bench": bench and without_password(str(bench)),
        "--wp": target.wp and redact(target.wp),
        "--ssh": target.ssh and redact(target.ssh),
        "--prefix": target.prefix,
        "--assume-lang": assume.lang,
        "--assume-difficulty": assume.difficulty,
        "--baseline": baseline,
    }
    usual = Request(config.plugin.default_lang, config.plugin.default_count)
    for name, value in vars(request).items():
        if value != getattr(usual, name):
            flags[f"--{name}"] = value
    words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
    words += [switch for switch, is_on in switches.items() if is_on]
    return shlex.join(["qwsync", "audit", *map(str, paths), *words, "--format", "md"])
