"""qwsync.toml: its settings, the choice of a bench or a judge from it, and the starter file."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    Field,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from qwsync.core.assumptions import Plugin, Settings
from qwsync.core.capacity import Request, one_language
from qwsync.core.errors import QwsyncError
from qwsync.core.fingerprint import Variant
from qwsync.core.rules.flaws import FLAW_RULES
from qwsync.core.versions import require_known_version
from qwsync.core.words import listed

FORMAT_VERSION = 1
FILE_NAME = "qwsync.toml"

Model = TypeVar("Model", bound=BaseModel)


def load_toml(path: Path, model: type[Model], newest_version: int) -> Model:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise QwsyncError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise QwsyncError(f"{path} is not valid TOML: {error}.") from None
    # People write these files by hand, so one without a version is taken as the first.
    require_known_version(table.get("format_version", 1), newest_version, str(path))
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise QwsyncError(f"{path}: {describe_problems(error)}. See docs/config.md.") from None


def describe_problems(error: ValidationError) -> str:
    """Name each bad key without its value, which can be a secret."""
    problems = []
    for problem in error.errors(include_input=False)[:5]:
        key = ".".join(map(str, problem["loc"]))
        unknown = problem["type"] == "extra_forbidden"
        message = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
        problems.append(f"{key}: {message}" if key else message)
    return "; ".join(problems)


KeyReading = Literal["label", "text", "from_0", "from_1"]


class Pinned(Settings):
    """Where some files keep each field, by heading or JSON path. The rest is detected."""

    stem: str | None = None
    choices: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    key: str | None = None
    key_reading: KeyReading | None = None
    type: str | None = None
    explanation: str | None = None
    lang: str | None = None
    difficulty: str | None = None
    subjects: str | None = None
    source: str | None = None
    id: str | None = None
    passage: str | None = None
    grade: str | None = None
    standard: str | None = None
    choice_explanations: tuple[str, ...] = ()


class CorporaSettings(Settings):
    exclude: tuple[str, ...] = ()
    mapping: dict[str, Pinned] = {}  # noqa: RUF012 - pydantic copies defaults

    def excludes(self, path: str) -> bool:
        return any(_matches(path, glob) for glob in self.exclude)

    def pinned(self, path: str) -> Pinned:
        """The mapping of the first glob that matches."""
        return next((pin for glob, pin in self.mapping.items() if _matches(path, glob)), Pinned())


def _matches(path: str, glob: str) -> bool:
    """A glob may start at any folder of the path, and `*` crosses folders."""
    parts = PurePosixPath(path).parts
    glob = glob.removeprefix("./").removeprefix("**/").rstrip("/")
    return path == glob or any(
        fnmatchcase("/".join(parts[start:]), pattern)
        for start in range(len(parts))
        for pattern in (glob, glob.replace("/**/", "/"))
    )


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class JudgeSettings(Settings):
    provider: Literal["anthropic", "openai"]
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: str | None = None
    temperature: Amount | None = None
    max_tokens: PositiveInt | None = None
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    send_schema: bool = True
    price_in: Amount | None = None  # per million tokens
    price_out: Amount | None = None
    timeout: float = Field(default=300, gt=0, le=86_400)  # seconds

    @field_validator("base_url")
    @classmethod
    def _is_plain_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if "@" in url or "?" in url or "#" in url:
            raise ValueError("it may hold no login or query; name a key in a judge's api_key_env")
        if not _is_http_url(url):
            raise ValueError("give a URL such as http://localhost:8080/v1")
        return url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        # Messages show the name, so a key that was pasted here must not pass for one.
        if name is not None and not (name.isidentifier() and name == name.upper()):
            raise ValueError("give the name of an environment variable, in capitals, not the key")
        return name

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.price_in is None) != (self.price_out is None):
            raise ValueError("give both prices, in and out, or neither")
        if self.provider == "anthropic" and self.temperature is not None:
            raise ValueError("Anthropic takes no temperature")
        if self.provider == "anthropic" and self.max_tokens_field == "max_completion_tokens":
            raise ValueError("Anthropic takes no max_completion_tokens")
        return self


@dataclass(frozen=True)
class JudgeChoice:
    """Picks judges as the flags say. `--price-in` and `--price-out` override every judge's."""

    configured: Mapping[str, JudgeSettings]
    price_in: float | None = None
    price_out: float | None = None

    def main(
        self, name: str | None, provider: str | None, model: str | None, base_url: str | None
    ) -> JudgeSettings | None:
        if provider is None and model is None and base_url is None:
            return self.named(name)
        if name is not None:
            # A mix could send the named judge's key to another URL.
            raise QwsyncError("Give either --judge, or --provider, --model and --base-url.")
        if provider is None or model is None:
            raise QwsyncError("A judge needs both --provider anthropic|openai and --model NAME.")
        return self._priced({"provider": provider, "model": model, "base_url": base_url})

    def named(self, name: str | None) -> JudgeSettings | None:
        if name is None:
            return None
        if name not in self.configured:
            known = listed(list(self.configured)) or "none"
            raise QwsyncError(f"qwsync.toml has no [judges.{name}]; it has {known}.")
        return self._priced(self.configured[name].model_dump())

    def _priced(self, fields: dict[str, object]) -> JudgeSettings:
        if (self.price_in is None) != (self.price_out is None):
            raise QwsyncError("Give both --price-in and --price-out, or neither.")
        if self.price_in is not None:
            fields |= {"price_in": self.price_in, "price_out": self.price_out}
        try:
            return JudgeSettings.model_validate(fields)
        except ValidationError as error:
            raise QwsyncError(f"The judge is not usable. {describe_problems(error)}.") from None


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        return False


class SubjectSettings(Settings):
    aliases: Mapping[str, str] = {}  # a pack's name for a subject: the site's slug


class EmbeddingSettings(Settings):
    """Each model is a name on the Hugging Face hub, or a folder."""

    enabled: bool = False
    model: str = Field(default="Xenova/all-MiniLM-L6-v2", min_length=1)
    multilingual_model: str = Field(
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1
    )


class FlawSettings(Settings):
    off: tuple[str, ...] = ()  # rule ids

    @field_validator("off")
    @classmethod
    def _names_rules(cls, off: tuple[str, ...]) -> tuple[str, ...]:
        known = [rule.id for rule in FLAW_RULES]
        for number, rule_id in enumerate(off, start=1):
            if rule_id not in known:
                raise ValueError(f"entry {number} is none of the flaw rules: {', '.join(known)}")
        return off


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
    moved: Mapping[str, str] = {}  # a site's former address: its new one
    plugin: Plugin = Plugin()
    corpora: CorporaSettings = CorporaSettings()
    subjects: SubjectSettings = SubjectSettings()
    embeddings: EmbeddingSettings = EmbeddingSettings()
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
        lang = one_language(lang) if lang else self.plugin.default_lang
        return Request(lang, count, difficulty, type_)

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


_EXAMPLE_BENCH = """\
# default_bench = "live"

# Give each bench one of wp, url and file.
# [benches.live]
# wp = "wp --path=/srv/site"
# ssh = "deploy@quiz.example"
# url = "mysql://reader@127.0.0.1/wordpress"
# file = "site.sql.gz"
"""
_REST = """\
# writable = true  # lets `apply` and `rollback` change this bench

[plugin]
# Mirror the site's own settings here.
default_lang = "en"
default_count = 10

[corpora]
# Globs of files to leave out, such as "archive/**".
exclude = []
"""


def starter_config(bench: BenchSettings | None, folder: Path) -> str:
    head = (
        f"# Every key is described in qwsync's docs/config.md.\nformat_version = {FORMAT_VERSION}\n"
    )
    if bench is None:
        return head + _EXAMPLE_BENCH + _REST
    import tomlkit  # which no command but `init` should wait for

    table = bench.model_dump(include={"url", "wp", "ssh", "prefix"}, exclude_none=True)
    if bench.file:
        absolute = bench.file.is_absolute()
        table["file"] = str(bench.file) if absolute else os.path.relpath(bench.file, folder)
    return head + tomlkit.dumps({"default_bench": "live", "benches": {"live": table}}) + _REST
