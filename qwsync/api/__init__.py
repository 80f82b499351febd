"""The Python API: one function per command. A name in a module's `__all__` is public."""

import importlib
from typing import TYPE_CHECKING

from qwsync.core.errors import QwsyncError as QwsyncError

if TYPE_CHECKING:
    from qwsync.api._audit import *
    from qwsync.api._change import *
    from qwsync.api._demo import *
    from qwsync.api._model_screens import *
    from qwsync.api._read import *
    from qwsync.api._screens import *
    from qwsync.api._setup import *
    from qwsync.api._status import *
else:
    # To keep start-up quick, these load on first use, in this order, until one has the name.
    _MODULES = (
        "_setup",
        "_read",
        "_audit",
        "_status",
        "_screens",
        "_change",
        "_model_screens",
        "_demo",
    )

    def __getattr__(name):
        modules = (importlib.import_module(f"{__name__}.{module}") for module in _MODULES)
        if name == "__all__":
            return sorted(["QwsyncError", *(one for module in modules for one in module.__all__)])
        if not name.startswith("_"):
            for module in modules:
                if name in module.__all__:
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
