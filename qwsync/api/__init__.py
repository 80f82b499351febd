"""The Python API: one function per command. Each loads on first use, to keep start-up quick."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qwsync.api._audit import audit as audit
    from qwsync.api._audit import inventory as inventory
    from qwsync.api._doctor import doctor as doctor
    from qwsync.api._read import read as read
    from qwsync.api._setup import demo as demo
    from qwsync.api._setup import explain as explain
    from qwsync.api._setup import init as init
    from qwsync.api._snapshot import snapshot as snapshot
    from qwsync.core.errors import QwsyncError as QwsyncError
    from qwsync.pages.render import render as render
    from qwsync.settings.config import Target as Target

_HOMES = {
    "QwsyncError": "core.errors",
    "Target": "settings.config",
    "audit": "api._audit",
    "demo": "api._setup",
    "doctor": "api._doctor",
    "explain": "api._setup",
    "init": "api._setup",
    "inventory": "api._audit",
    "read": "api._read",
    "render": "pages.render",
    "snapshot": "api._snapshot",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"qwsync.{_HOMES[name]}"), name)
