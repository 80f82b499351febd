"""Open a JSON file that qwsync wrote."""

import json
from pathlib import Path
from typing import Any

from qwsync.core.errors import QwsyncError


def read_json_object(path: Path, advice: str) -> dict[str, Any]:
    try:
        found = json.loads(path.read_bytes())
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise QwsyncError(f"{path} is damaged: it is not valid JSON ({error}). {advice}") from None
    if not isinstance(found, dict):
        raise QwsyncError(f"{path} does not hold a JSON object. {advice}")
    return found
