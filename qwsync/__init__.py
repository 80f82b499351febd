"""qwsync. The Python API is `qwsync.api`; every other module is private."""

from qwsync.core.versions import RELEASE as __version__  # noqa: N811

__all__ = ["__version__"]
