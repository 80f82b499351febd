"""A URL's TLS options, under the names that MySQL's client and PyMySQL give them."""

import ssl
from typing import Any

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


def tls_arguments(options: dict[str, str]) -> dict[str, Any]:
    """Arguments for `pymysql.connect`. With `ssl` among them, TLS is a must."""
    mode = _mode(options)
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


def _mode(options: dict[str, str]) -> str:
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
    return "required" if "ssl_cert" in options else "preferred"
