"""The Python API: one function per command. A name in a module's `__all__` is public."""

import ast
import importlib
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from qwsync.core.errors import QwsyncError as QwsyncError

if TYPE_CHECKING:
    from qwsync.api._apply import *
    from qwsync.api._audit import *
    from qwsync.api._change import *
    from qwsync.api._decide import *
    from qwsync.api._demo import *
    from qwsync.api._inputs import *
    from qwsync.api._languages import *
    from qwsync.api._model_screens import *
    from qwsync.api._questions import *
    from qwsync.api._read import *
    from qwsync.api._screens import *
    from qwsync.api._setup import *
    from qwsync.api._status import *
    from qwsync.api._subjects import *
    from qwsync.api._sync import *
else:

    @cache
    def _homes():
        """Each name's module, read from the source: importing them all would slow every command."""
        homes = {"QwsyncError": "qwsync.core.errors"}
        for path in Path(__file__).parent.glob("_[a-z]*.py"):
            for names in re.findall(
                r"^__all__ = (\[[^]]*])", path.read_text("utf-8"), re.MULTILINE
            ):
                homes |= dict.fromkeys(ast.literal_eval(names), f"{__name__}.{path.stem}")
        return homes

    def __getattr__(name):
        if name == "__all__":
            return sorted(_homes())
        if name not in _homes():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_homes()[name]), name)
