"""The Python API: one function per command. Each loads on first use, to keep start-up quick."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qwsync.api._apply import apply as apply
    from qwsync.api._apply import rollback as rollback
    from qwsync.api._audit import audit as audit
    from qwsync.api._audit import inventory as inventory
    from qwsync.api._demo import demo as demo
    from qwsync.api._doctor import doctor as doctor
    from qwsync.api._dupes import dupes as dupes
    from qwsync.api._export import decide as decide
    from qwsync.api._export import export as export
    from qwsync.api._plan import fix as fix
    from qwsync.api._plan import plan as plan
    from qwsync.api._read import read as read
    from qwsync.api._screen_contamination import screen_contamination as screen_contamination
    from qwsync.api._screen_offline import screen_flaws as screen_flaws
    from qwsync.api._screen_offline import screen_leaks as screen_leaks
    from qwsync.api._screen_review import screen_review as screen_review
    from qwsync.api._screen_templates import screen_templates as screen_templates
    from qwsync.api._setup import explain as explain
    from qwsync.api._setup import init as init
    from qwsync.api._snapshot import snapshot as snapshot
    from qwsync.api._status import status as status
    from qwsync.config import Target as Target
    from qwsync.core.errors import QwsyncError as QwsyncError
    from qwsync.pages.render import render as render

_HOMES = {
    "QwsyncError": "core.errors",
    "Target": "config",
    "apply": "api._apply",
    "audit": "api._audit",
    "decide": "api._export",
    "demo": "api._demo",
    "doctor": "api._doctor",
    "dupes": "api._dupes",
    "explain": "api._setup",
    "export": "api._export",
    "fix": "api._plan",
    "init": "api._setup",
    "inventory": "api._audit",
    "plan": "api._plan",
    "read": "api._read",
    "render": "pages.render",
    "rollback": "api._apply",
    "screen_contamination": "api._screen_contamination",
    "screen_flaws": "api._screen_offline",
    "screen_leaks": "api._screen_offline",
    "screen_review": "api._screen_review",
    "screen_templates": "api._screen_templates",
    "snapshot": "api._snapshot",
    "status": "api._status",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"qwsync.{_HOMES[name]}"), name)
