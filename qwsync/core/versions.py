"""The release number, and the check that every stored file's format version goes through."""

from qwsync.core.errors import QwsyncError

RELEASE = "0.1.0"


def require_known_version(found: object, newest: int, what: str) -> int:
    """Return a stored file's format version, or refuse a file that this release can't open."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise QwsyncError(f"{what} has no valid format version. Was it written by qwsync?")
    if found > newest:
        raise QwsyncError(
            f"{what} has format version {found}, from a newer qwsync; this one ({RELEASE}) "
            f"reads up to version {newest}. Upgrade qwsync."
        )
    return found
