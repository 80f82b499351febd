"""The one error that qwsync raises on purpose."""


class QwsyncError(Exception):
    """The job could not be done. The message names the cause and the fix, and holds no secret."""
