"""The one error that qwsync raises on purpose, and the import of optional packages."""

import importlib
import re
from types import ModuleType

_URL_PASSWORD = re.compile(r"(\w:/{1,2}[^\s:/]*:)\S{1,500}@")  # a Path keeps only one slash


class QwsyncError(Exception):
    """The job could not be done. The message names the cause and the fix, and holds no secret."""

    def __init__(self, message: str) -> None:
        # A URL that was given in place of a file name would be quoted with its password.
        super().__init__(_URL_PASSWORD.sub(r"\1***@", message))


def import_extra(module: str, extra: str, needed_by: str) -> ModuleType:
    """Import an optional module, or say how to install the extra that brings it.

    For example: `import_extra("scipy.stats", "learn", "The drift test")`.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = (error.name or module).partition(".")[0]
        raise QwsyncError(
            f"{needed_by} needs the Python package {package}, which could not be imported. "
            f"In the qwsync checkout, run: pip install '.[{extra}]'"
        ) from None
