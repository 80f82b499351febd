"""qwsync.toml, and the choice of a bench from it or from the command line."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveFloat, PrivateAttr, model_validator

from qwsync.core.assumptions import Plugin, Settings
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.fingerprint import Variant
from qwsync.core.words import listed
from qwsync.settings.corpora import CorporaSettings
from qwsync.settings.judges import JudgeSettings
from qwsync.settings.plans import SubjectSettings
from qwsync.settings.screens import FlawSettings
from qwsync.settings.toml import load_toml

FORMAT_VERSION = 1
FILE_NAME = "qwsync.toml"


@dataclass(frozen=True)
class Target:
    """A bench, as the flags `--bench`, `--wp`, `--ssh` and `--prefix` give it."""

    bench: str | Path | None = field(default=None, repr=False)
    wp: str | None = field(default=None, repr=False)
    ssh: str | None = None
    prefix: str | None = None


class BenchSettings(Settings):
    """One bench: exactly one of `url`, `file` and `wp`. The first and last can hold secrets."""

    url: str | None = Field(default=None, repr=False)
    file: Path | None = None
    wp: str | None = Field(default=None, repr=False)
    ssh: str | None = None
    prefix: str | None = None
    my_cnf: Path | None = None
    writable: bool = False
    reindex_command: str | None = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _has_one_route(self) -> Self:
        if sum(route is not None for route in (self.url, self.file, self.wp)) != 1:
            raise ValueError("give exactly one of url, file and wp")
        if self.ssh and not self.wp:
            raise ValueError("ssh needs wp, the command to run there")
        return self


class Config(Settings):
    format_version: int = FORMAT_VERSION
    default_bench: str | None = None
    fingerprint: Variant = "space"
    timeout: PositiveFloat = Field(default=60, le=86_400)  # seconds that a site may stay silent
    benches: Mapping[str, BenchSettings] = {}
    plugin: Plugin = Plugin()
    corpora: CorporaSettings = CorporaSettings()
    subjects: SubjectSettings = SubjectSettings()
    flaws: FlawSettings = FlawSettings()
    judges: Mapping[str, JudgeSettings] = {}

    _folder: Path = PrivateAttr(default_factory=Path)

    @model_validator(mode="after")
    def _default_exists(self) -> Self:
        if self.default_bench is not None and self.default_bench not in self.benches:
            raise ValueError("default_bench must name one of the [benches.NAME] tables")
        return self

    @property
    def folder(self) -> Path:
        """Where the config is, or would be. Paths in it are relative to this."""
        return self._folder

    def request(self, lang: str | None, count: int | None, difficulty: str, type_: str) -> Request:
        count = self.plugin.default_count if count is None else count
        return Request(lang or self.plugin.default_lang, count, difficulty, type_)

    def bench(self, target: Target) -> BenchSettings:
        bench = self.optional_bench(target)
        if bench is None:
            raise QwsyncError(
                "No bench is given. Pass --bench NAME|URL|FILE or --wp COMMAND, "
                f"or set default_bench in {FILE_NAME}. To try qwsync without one: qwsync demo."
            )
        return bench

    def optional_bench(self, target: Target) -> BenchSettings | None:
        """The bench that the flags name, else the default one, else None."""
        if target.wp is not None and target.bench is not None:
            raise QwsyncError("Give either --bench or --wp, not both.")
        if target.ssh is not None and target.wp is None:
            raise QwsyncError("--ssh needs --wp, the command to run there, such as --wp wp.")
        if target.wp is not None:
            if not target.wp.strip():
                raise QwsyncError("--wp is empty. Give the command that runs WP-CLI.")
            return BenchSettings(wp=target.wp, ssh=target.ssh, prefix=target.prefix, writable=True)
        given = self.default_bench if target.bench is None else target.bench
        if given is None:
            return None
        bench = self._named_or_direct(str(given))
        return bench.model_copy(update={"prefix": target.prefix}) if target.prefix else bench

    def _named_or_direct(self, given: str) -> BenchSettings:
        if given in self.benches:
            bench = self.benches[given]
            paths = {"file": bench.file, "my_cnf": bench.my_cnf}
            located = {key: self.folder / path.expanduser() for key, path in paths.items() if path}
            return bench.model_copy(update=located)
        if re.match(r"[A-Za-z][\w+.-]*://", given):
            return BenchSettings(url=given)
        if given and os.path.exists(given):  # noqa: PTH110 - Path.exists raises on odd names
            return BenchSettings(file=Path(given))
        # A mistyped URL can hold a password.
        shown = "The --bench value" if "@" in given else f"--bench {given}"
        names = f" (it has {listed(list(self.benches))})" if self.benches else ""
        raise QwsyncError(
            f"{shown} is not an existing file, a mysql:// URL or a bench of {FILE_NAME}{names}."
        )


def config_path(given: Path | str | None = None) -> Path:
    return Path(given or os.environ.get("QWSYNC_CONFIG") or FILE_NAME)


def load_config(given: Path | str | None = None) -> Config:
    """Read the given file, else $QWSYNC_CONFIG, else ./qwsync.toml, which need not exist."""
    path = config_path(given)
    if not given and path == Path(FILE_NAME) and not path.exists():
        return Config()
    config = load_toml(path, Config, FORMAT_VERSION)
    config._folder = path.parent
    return config
