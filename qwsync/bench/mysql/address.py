"""Where a database is and how to log in: from its URL, the environment and a my.cnf."""

import configparser
import ipaddress
import os
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from qwsync.config import BenchSettings
from qwsync.core.errors import QwsyncError
from qwsync.core.words import listed

# Each switch, when true, asks for a mode. The first that is true counts.
_SWITCHES = {
    "ssl_verify_identity": "verify_identity",
    "ssl_verify_cert": "verify_ca",
    "ssl_disabled": "disabled",
}
_MODES = ("disabled", "preferred", "required", "verify_ca", "verify_identity")
TLS_OPTIONS = ("ssl_mode", "ssl_ca", "ssl_cert", "ssl_key", *_SWITCHES)


PASSWORD_VARIABLE = "QWSYNC_DB_PASSWORD"
DEFAULT_PORT = 3306
_OPTIONS = ("unix_socket", *TLS_OPTIONS)
_FORM = "mysql://USER@HOST:PORT/DATABASE"

# A pasted password can hold @ : / ? and #, so it runs to the last @.
_AFTER_SCHEME = re.compile(
    r"(?:(?P<user>[^:/]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>\[[0-9A-Fa-f:.]+\]|[\w.-]*)(?::(?P<port>[0-9]{1,5}))?"
    r"/(?P<database>[^/?@]+)/?(?:\?(?P<query>[^@]*))?",
    re.DOTALL,
)
_OPTION_VALUE = re.compile(r"""(['"])(?P<quoted>.*?)\1\s*(?:#.*)?|(?P<bare>[^#]*?)\s*(?:#.*)?""")


@dataclass(frozen=True)
class Address:
    user: str | None
    host: str
    port: int
    socket: str | None
    database: str
    tls: dict[str, str]
    passwords: tuple[str, ...] = field(repr=False)  # to try in turn
    password_source: str | None

    @property
    def is_this_machine(self) -> bool:
        """Other names are not looked up: whoever answers the lookup could turn TLS off."""
        try:
            return bool(self.socket) or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @property
    def label(self) -> str:
        user = f"{self.user}@" if self.user else ""
        if self.socket:
            return f"mysql://{user}localhost/{self.database}?unix_socket={self.socket}"
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"mysql://{user}{host}:{self.port}/{self.database}"


def parse_address(bench: BenchSettings) -> Address:
    url = _match(bench.url or "")
    options = _options(url["query"] or "")
    my_cnf = bench.my_cnf or Path(os.path.expanduser("~/.my.cnf"))  # noqa: PTH111 - never raises
    client = _client_settings(my_cnf) if bench.my_cnf or os.access(my_cnf, os.R_OK) else {}

    passwords: tuple[str, ...]
    if url["password"]:
        # A % in it may be an escape, or just a %.
        passwords, source = (unquote(url["password"]), url["password"]), "the URL"
    elif os.environ.get(PASSWORD_VARIABLE):
        passwords, source = (os.environ[PASSWORD_VARIABLE],), PASSWORD_VARIABLE
    else:
        passwords, source = (client.get("password", ""),), str(my_cnf)

    # The URL says which server; a my.cnf only adds the socket of one on this machine.
    is_local = url["host"] in ("", "localhost") and not url["port"]
    return Address(
        user=unquote(url["user"] or "") or client.get("user"),
        host=url["host"].strip("[]") or "localhost",
        port=int(url["port"] or DEFAULT_PORT),
        socket=options.pop("unix_socket", client.get("socket") if is_local else None),
        database=unquote(url["database"]),
        tls=options,
        passwords=tuple(dict.fromkeys(passwords)),
        password_source=source if passwords[0] else None,
    )


def _match(url: str) -> re.Match[str]:
    """No message here repeats the URL: in a malformed one, the password could be anywhere."""
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() in ("http", "https"):
        raise QwsyncError(
            "A site can't be audited through its web address: the REST API shows neither the "
            "plugin's tables nor its meta. Make a dump with `wp db export site.sql` or "
            "phpMyAdmin's Export, and pass --bench site.sql."
        )
    if scheme.lower().removesuffix("+pymysql") not in ("mysql", "mariadb"):
        raise QwsyncError(f"A bench's URL starts with mysql:// or mariadb://, as in {_FORM}.")
    found = _AFTER_SCHEME.fullmatch(rest)
    if not found or int(found["port"] or 0) > 65_535:
        raise QwsyncError(f"The bench's URL must name a server and a database, as in {_FORM}.")
    return found


def _options(query: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    options = {name.lower().replace("-", "_"): unquote(value) for name, _, value in pairs}
    options.pop("charset", None)  # Common in such URLs. We always read utf8mb4.
    for name in options:
        if name not in _OPTIONS:
            raise QwsyncError(f"The URL's option {name} is unknown. It takes {listed(_OPTIONS)}.")
    return options


def _client_settings(path: Path) -> dict[str, str]:
    parser = configparser.RawConfigParser(allow_no_value=True, strict=False, delimiters=("=",))
    try:
        lines = map(str.strip, path.read_text("utf-8-sig", "surrogateescape").splitlines())
        parser.read_file(line for line in lines if not line.startswith("!"))
    except OSError as error:
        raise QwsyncError(f"{path}: {error.strerror}. Check my_cnf in qwsync.toml.") from None
    except configparser.Error:  # Its message quotes the line, which may hold the password.
        raise QwsyncError(f"{path} is no option file. Put the settings under [client].") from None
    groups = [parser[name] for name in parser.sections() if name in ("client", "mysql")]
    return {name: _option_value(value or "") for group in groups for name, value in group.items()}


def _option_value(text: str) -> str:
    found = _OPTION_VALUE.fullmatch(text)
    assert found
    return re.sub(r"""\\([\\'"])""", r"\1", found["quoted"] or found["bare"] or "")


def tls_arguments(address: Address) -> dict[str, Any]:
    """Arguments for PyMySQL. With `ssl`, it stops before the login if there is no TLS."""
    options = address.tls
    mode = _mode(options, address.is_this_machine)
    if mode in ("disabled", "preferred"):
        return {"ssl_disabled": True} if mode == "disabled" else {}
    try:
        context = ssl.create_default_context(cafile=options.get("ssl_ca"))
        if "ssl_cert" in options:
            context.load_cert_chain(options["ssl_cert"], options.get("ssl_key"))
    except OSError as error:
        files = [options[name] for name in ("ssl_ca", "ssl_cert", "ssl_key") if name in options]
        raise QwsyncError(f"Could not load {listed(files)} for TLS: {error.strerror}.") from None
    # The certificates that MySQL makes for itself don't pass the strict checks.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = mode == "verify_identity"
    if mode == "required":
        context.verify_mode = ssl.CERT_NONE
    return {"ssl": context}


def _mode(options: dict[str, str], is_this_machine: bool) -> str:
    if "ssl_mode" in options:
        mode = options["ssl_mode"].lower()
        if mode not in _MODES:
            raise QwsyncError(f"The URL's ssl_mode must be one of {', '.join(_MODES)}.")
        return mode
    for switch, mode in _SWITCHES.items():
        value = options.get(switch, "false").lower()
        if value in ("true", "1"):
            return mode
        if value not in ("false", "0"):
            raise QwsyncError(f"The URL's {switch} must be true or false.")
    if "ssl_ca" in options:
        return "verify_ca" if "ssl_verify_identity" in options else "verify_identity"
    return "preferred" if is_this_machine and "ssl_cert" not in options else "required"
